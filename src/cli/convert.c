// The commands that work on one file, with no project: `encode`, `decode` and `info`.
#include "audio/convert.h"

#include "base/files.h"
#include "base/suggest.h"
#include "check/explain.h"
#include "cli/command.h"
#include "codecs/spu_adpcm.h"
#include "codecs/xa_adpcm.h"
#include "disc/sector.h"
#include "music/vab.h"
#include "project/key_reader.h"
#include "project/recipe.h"
#include "targets/bank_info.h"
#include "targets/target.h"

#include <math.h>

// NULL if --format is left out.
static const container *read_format(arguments *args, bool writable, diagnostics *diag)
{
    const char *name = argument(args, "format");
    const container *format = name ? container_named(name) : NULL;
    if (name && (!format || (writable && !format->write))) {
        g_auto(GStrv) names = container_names(writable);
        g_autofree char *advice = suggest(name, (const char *const *)names);
        usage_error(args, diag, "unknown format '%s'; %s", name, advice);
    }
    return format;
}

static void read_rate(arguments *args, double *rate, diagnostics *diag)
{
    read_hertz(OPTION_NODE("rate"), SAMPLE_LEAST_RATE, CONVERT_MOST_RATE, rate, diag);
    *rate = round(*rate);
}

static const container *read_output_format(arguments *args, const char *output, diagnostics *diag)
{
    const container *format =
        argument(args, "format") ? read_format(args, true, diag) : container_for_extension(output);
    if (!args->is_bad_usage && (!format || !format->write)) {
        g_auto(GStrv) names = container_names(true);
        g_autofree char *list = g_strjoinv(", ", names);
        usage_error(args, diag, "cannot tell the format from the name '%s'; give --format: %s",
                    output, list);
    }
    return args->is_bad_usage ? NULL : format;
}

// Reads an option as the project's key of that name is read.
static void read_as_key(const key_type *group, const char *name, const node *option, void *keys,
                        diagnostics *diag)
{
    key_read(&(key_reader){.diag = diag, .machines = ON_SAMPLED}, group,
             key_find(group, name, ON_SAMPLED), option, keys);
}

static void read_loop(arguments *args, loop_keys *keys, sample_loop *loop, diagnostics *diag)
{
    const node *times[] = {OPTION_NODE("loop-start"), OPTION_NODE("loop-end"),
                           OPTION_NODE("loop-length"), OPTION_NODE("crossfade")};
    const char *const *names = WORDS("start", "end", "length", "crossfade");
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        read_as_key(&loop_keys_TYPE, names[i], times[i], keys, diag);
        if (times[i])
            keys->from = node_span(times[i]);
    }
    bool never = argument(args, "no-loop"), finds = argument(args, "auto-loop");
    if (GIVEN(*keys) + never + finds > 1 || (never && argument(args, "loop")))
        usage_error(args, diag, "give only one of --no-loop, --auto-loop and a loop's times");
    else if (never || finds)
        loop->kind = never ? SAMPLE_LOOP_NONE : SAMPLE_LOOP_AUTO;
    else if (argument(args, "loop"))
        loop->kind = SAMPLE_LOOP_ALWAYS;
}

static void refuse_unless(bool applies, const char *const *options, arguments *args,
                          const container *format, diagnostics *diag)
{
    for (; !applies && *options; options++) {
        if (argument(args, *options))
            usage_error(args, diag, "--%s does not apply to the format '%s'; leave it out",
                        *options, format->name);
    }
}

static void read_container_options(arguments *args, encode_request *request, diagnostics *diag)
{
    const container *format = request->format;
    container_options *options = &request->options;
    refuse_unless(format->codec == SAMPLE_SPU, WORDS("compensate"), args, format, diag);
    refuse_unless(format == &VAGI_CONTAINER, WORDS("interleave"), args, format, diag);
    refuse_unless(format->codec == SAMPLE_XA, WORDS("sector-size", "xa-file", "xa-channel"), args,
                  format, diag);
    read_bytes(OPTION_NODE("interleave"), SPU_ADPCM_BYTES, 1 << 18, &options->interleave, diag);
    if (options->interleave % SPU_ADPCM_BYTES)
        usage_error(args, diag, "--interleave is %d, but must be a multiple of 16",
                    options->interleave);
    int raw = 0;
    read_choice(OPTION_NODE("sector-size"), WORDS("2336", "2352"), &raw, diag);
    options->sector_bytes = raw ? SECTOR_RAW_BYTES : SECTOR_BODY_BYTES;
    read_integer(OPTION_NODE("entry"), 0, UINT16_MAX, &options->entry, diag);
    read_integer(OPTION_NODE("xa-file"), 0, UINT8_MAX, &options->xa_file, diag);
    read_integer(OPTION_NODE("xa-channel"), 0, 31, &options->xa_channel, diag);
}

static void read_recipe(arguments *args, encode_request *request, diagnostics *diag)
{
    sample_recipe *recipe = &request->recipe;
    read_rate(args, &recipe->rate, diag);
    if (request->format->codec == SAMPLE_XA && recipe->rate && recipe->rate != XA_ADPCM_FULL_RATE &&
        recipe->rate != XA_ADPCM_HALF_RATE)
        usage_error(args, diag, "XA has no rate of %.0f Hz; choose 37800 or 18900", recipe->rate);
    sound_keys keys;
    key_set_defaults(&sound_keys_TYPE, NOWHERE, &keys);
    const node *channels = OPTION_NODE("channels"), *trim = &(node){.text = "true"};
    if (channels && !g_ascii_isalpha(*channels->text)) // a container may hold more than a voice
        read_integer(channels, 1, SAMPLE_MOST_CHANNELS, &keys.channels.value, diag);
    else
        read_as_key(&sound_keys_TYPE, "channels", channels, &keys, diag);
    read_as_key(&sound_keys_TYPE, "effort", OPTION_NODE("effort"), &keys, diag);
    read_as_key(&sound_keys_TYPE, "trim", argument(args, "trim") ? trim : NULL, &keys, diag);
    read_as_key(&sound_keys_TYPE, "normalize", OPTION_NODE("normalize"), &keys, diag);
    read_loop(args, &keys.loop, &recipe->loop, diag);
    recipe_from_keys(&keys, recipe, diag);
    recipe->compensate = argument(args, "compensate");
    if (recipe->channels > request->format->most_channels)
        usage_error(args, diag, "the format '%s' cannot hold %d channels; 'vagi' can",
                    request->format->name, recipe->channels);
}

static void run_encode(arguments *args, diagnostics *diag)
{
    encode_request request = {.recipe.path = args->operand,
                              .output = argument_or_error(args, "output", diag)};
    if (!request.output || !(request.format = read_output_format(args, request.output, diag)))
        return;
    read_recipe(args, &request, diag);
    read_container_options(args, &request, diag);
    args->is_bad_usage = diagnostics_error_count(diag);
    if (!args->is_bad_usage)
        print_and_free(convert_encode(&request, diag));
}

// Reads INPUT_OPTIONS. False after a usage error.
static bool read_input_options(arguments *args, container_options *options, diagnostics *diag)
{
    *options =
        (container_options){.format = read_format(args, false, diag), .may_guess_rate = true};
    read_rate(args, &options->rate, diag);
    const node *channels = OPTION_NODE("channels");
    if (node_is_text(channels, "mono") || node_is_text(channels, "stereo"))
        options->channels = node_is_text(channels, "mono") ? 1 : 2;
    else
        read_integer(channels, 1, 2, &options->channels, diag);
    read_integer(OPTION_NODE("entry"), 0, UINT16_MAX, &options->entry, diag);
    args->is_bad_usage = diagnostics_error_count(diag);
    return !args->is_bad_usage;
}

static void run_decode(arguments *args, diagnostics *diag)
{
    const char *output = wav_output_or_error(args, diag);
    container_options options;
    if (read_input_options(args, &options, diag))
        print_and_free(convert_decode(args->operand, &options, output, diag));
}

static void explain_code(arguments *args, diagnostics *diag)
{
    for (const command_option *option = args->command->options; option->name; option++) {
        if (option->value_name && argument(args, option->name))
            usage_error(args, diag, "--%s does not apply to a self-check's code; leave it out",
                        option->name);
    }
    check_report report;
    if (!args->is_bad_usage && check_code_read(args->operand, TARGETS, &report, diag))
        print_and_free(argument(args, "json") ? check_report_json(&report)
                                              : check_report_text(&report));
}

static bool is_code(const char *operand)
{
    return !g_file_test(operand, G_FILE_TEST_EXISTS) && check_code_is_likely(operand);
}

static void describe_bank(arguments *args, diagnostics *diag)
{
    enum { MOST_BYTES = 16 << 20 };
    g_autoptr(GBytes) file = read_input(args->operand, MOST_BYTES, NOWHERE, diag);
    if (file)
        print_and_free(bank_describe(file, args->operand, argument(args, "json"), diag));
}

static void describe_vab(arguments *args, diagnostics *diag)
{
    g_autoptr(vab) bank = vab_load(args->operand, diag);
    if (bank)
        print_and_free(vab_describe(bank, argument(args, "json")));
}

static void run_info(arguments *args, diagnostics *diag)
{
    container_options options;
    if (is_code(args->operand))
        explain_code(args, diag);
    else if (path_has_extension(args->operand, ".kyb"))
        describe_bank(args, diag);
    else if (path_is_vab(args->operand))
        describe_vab(args, diag);
    else if (read_input_options(args, &options, diag))
        print_and_free(convert_describe(args->operand, &options, argument(args, "json"), diag));
}

const command ENCODE_COMMAND = {
    .name = "encode",
    .usage = "IN -o OUT [--format F] [--rate HZ] [--effort fast|normal|best] [--compensate]",
    .summary = "Encode one recording for the PlayStation or the Dreamcast",
    .required_operand = "IN",
    .options =
        {
            {"output", 'o', "FILE", "its extension chooses the format"},
            {"format", 0, "F", "vag, vagi, spu, xa, aica or aica-wav"},
            {"rate", 0, "HZ", "default: the source's"},
            {"channels", 0, "N", "or left or right (default: the source's, if they fit)"},
            {"effort", 0, "E", "fast, normal or best (default: normal)"},
            {"compensate", 0, NULL,
             "boost the treble that the SPU loses; prints the gain given up"},
            {"loop", 0, NULL, "loop all of it, if the source has no loop of its own"},
            {"no-loop", 0, NULL, "ignore the source's loop"},
            {"auto-loop", 0, NULL, "find the best seam"},
            {"loop-start", 0, "TIME", "such as 1.5s or 66150samples"},
            {"loop-end", 0, "TIME", "exclusive; default: the source's end"},
            {"loop-length", 0, "TIME", "keep only a loop of this length"},
            {"crossfade", 0, "TIME", "blend the loop's seam"},
            {"trim", 0, NULL, "cut silence from both ends"},
            {"normalize", 0, "LEVEL", "a loudness such as -18LUFS, or a peak such as -1dB"},
            {"entry", 0, "N", "which of several sounds in the source, from 0"},
            {"interleave", 0, "BYTES", "vagi: of one channel in a chunk (default 4096)"},
            {"sector-size", 0, "BYTES", "xa: 2336 or 2352 (default: 2336)"},
            {"xa-file", 0, "N", "xa: the subheader's file number (default 0)"},
            {"xa-channel", 0, "N", "xa: the subheader's channel number (default 0)"},
        },
    .run = run_encode,
};

// clang-format off
#define INPUT_OPTIONS                                                                 \
    {"format", 0, "F", "of a file with no header: spu or aica (default: by extension)"}, \
    {"rate", 0, "HZ", "of a file with no header"},                                    \
    {"channels", 0, "N", "of a bare aica file"},                                      \
    {"entry", 0, "N", "which of several sounds in the file, from 0"}
// clang-format on

const command DECODE_COMMAND = {
    .name = "decode",
    .usage = "IN -o OUT.wav",
    .summary = "Decode a console's audio file as its chip would",
    .required_operand = "IN",
    .options = {{"output", 'o', "FILE", "a 16-bit WAV, with the loop"}, INPUT_OPTIONS},
    .run = run_decode,
};

const command INFO_COMMAND = {
    .name = "info",
    .usage = "(FILE | CODE) [--json]",
    .summary = "Describe an audio file or a bank, or explain a self-check's code",
    .required_operand = "FILE or CODE",
    .is_one_operand = is_code,
    .options = {{"json", 0, NULL, "for scripts"}, INPUT_OPTIONS},
    .run = run_info,
};
