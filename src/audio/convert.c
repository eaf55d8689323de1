#include "audio/convert.h"

#include "audio/edit.h"
#include "audio/loop_marks.h"
#include "audio/recording.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "codecs/xa_adpcm.h"

#include <math.h>

enum { AICA_MOST_FRAMES = 65534 }; // that KallistiOS plays from one buffer

#define MOST_COMPENSATION_DB 12.0 // more than the filter can need

static recording *read_or_report(const char *path, const container_options *options,
                                 diagnostics *diag)
{
    g_autoptr(GError) error = NULL;
    recording *file = recording_read(path, options, &error);
    if (!file)
        report_error(diag, WHOLE_FILE(path), "%s", error->message);
    return file;
}

static void report_any_warning(const char *path, const char *warning, diagnostics *diag)
{
    if (warning)
        report_warning(diag, WHOLE_FILE(path), "%s", warning);
}

static bool write_one(const char *output, GBytes *bytes, const char *input, diagnostics *diag)
{
    g_autoptr(GPtrArray) files = output_list_new();
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    output_list_add(files, output, bytes);
    g_ptr_array_add(inputs, (void *)input);
    return write_outputs(files, inputs, diag);
}

static void append_count(GString *text, size_t count, const char *after)
{
    g_autofree char *digits = text_with_thousands(count);
    g_string_append_printf(text, "%s%s", digits, after);
}

static GString *describe(const char *path, const char *format, sample_shape shape)
{
    GString *text = g_string_new("");
    g_string_printf(text, "%s: %s, ", path, format);
    append_count(text, (size_t)lround(shape.rate), " Hz, ");
    if (shape.channels > 2)
        append_count(text, (size_t)shape.channels, " channels, ");
    else
        g_string_append(text, shape.channels == 1 ? "mono, " : "stereo, ");
    append_count(text, shape.frames, " samples");
    g_string_append_printf(text, " (%.3f s), ", (double)shape.frames / shape.rate);
    if (!shape.loop_end)
        return g_string_append(text, "no loop");
    g_string_append(text, "loop from ");
    append_count(text, shape.loop_start, " to ");
    append_count(text, shape.loop_end, "");
    return text;
}

static void show_encoding(int percent, void *context G_GNUC_UNUSED)
{
    progress_show("Encoding", (size_t)percent, 100);
}

static sample_recipe complete_recipe(const encode_request *request, sample_shape source)
{
    sample_recipe recipe = request->recipe;
    recipe.codec = request->format->codec;
    recipe.stream = request->format->stream;
    recipe.progress.show = show_encoding;
    recipe.keeps_rate = true;
    recipe.headroom_db = recipe.compensate ? MOST_COMPENSATION_DB : 0;
    if (!recipe.channels)
        recipe.channels = MIN(source.channels, request->format->most_channels);
    if (recipe.channels > 2 && !request->recipe.channels && recipe.channels < source.channels)
        recipe.channels = 2;
    // Nothing in a bare file says that it is stereo.
    if (!request->recipe.channels && !request->format->recognise)
        recipe.channels = 1;
    if (!recipe.rate && recipe.codec == SAMPLE_XA)
        recipe.rate = source.rate <= XA_ADPCM_HALF_RATE ? XA_ADPCM_HALF_RATE : XA_ADPCM_FULL_RATE;
    if (!recipe.rate)
        recipe.rate = CLAMP(source.rate, SAMPLE_LEAST_RATE, CONVERT_MOST_RATE);
    if (recipe.codec == SAMPLE_XA && recipe.loop.kind == SAMPLE_LOOP_OWN)
        recipe.loop.kind = SAMPLE_LOOP_NONE;
    return recipe;
}

// The file as `info` will see it, which counts the blocks that its format adds.
static sample_shape written_shape(const container *format, GBytes *bytes, const sample *codes)
{
    byte_span file;
    file.data = g_bytes_get_data(bytes, &file.size);
    container_options bare = {.rate = container_header_rate(codes), .channels = codes->channels};
    g_autoptr(recording) written = g_new0(recording, 1);
    format->read(written, file, &bare, NULL);
    sample_shape shape = recording_shape(written);
    if (!format->keeps_loop) {
        shape.loop_start = codes->loop_start;
        shape.loop_end = codes->loop_end;
    }
    return shape;
}

static void append_remarks(GString *text, const encode_request *request, sample_shape source,
                           const sample *codes)
{
    if (codes->passed_through)
        g_string_append_printf(text, "The codes were copied, not encoded again%s.\n",
                               request->recipe.compensate ? ", so they are not compensated" : "");
    if (codes->channels < source.channels && !request->recipe.side)
        g_string_append_printf(text, "Its %d channels were mixed to %s.\n", source.channels,
                               codes->channels == 1 ? "mono" : "stereo");
    if (codes->loop_repeats > 1)
        g_string_append_printf(text,
                               "The loop holds %d passes of the source's, to fill whole "
                               "blocks in tune.\n",
                               codes->loop_repeats);
    size_t guard_frames = codes->codec == SAMPLE_AICA ? 2 * SAMPLE_GUARD_BYTES : 0;
    if (codes->loop_end && source.loop_end && source.loop_end + guard_frames < source.frames &&
        request->recipe.loop.kind == SAMPLE_LOOP_OWN)
        g_string_append_printf(text,
                               "The %.3f s after the loop were left out; --no-loop keeps them.\n",
                               (double)(source.frames - source.loop_end) / source.rate);
    if ((codes->loop_end || source.loop_end) && !request->format->keeps_loop)
        g_string_append(text, "This format cannot say where a loop is; your player must know.\n");
    if (codes->codec == SAMPLE_AICA && codes->frames > AICA_MOST_FRAMES)
        g_string_append(text,
                        "One AICA voice holds 65,534 samples; stream this, or lower --rate.\n");
    double given_up = 20 * log10(codes->gain);
    if (request->recipe.compensate && !codes->passed_through)
        g_string_append_printf(text, "Treble compensation gave up %.2f dB of gain", given_up);
    else if (given_up >= 0.005)
        g_string_append_printf(text, "To avoid clipping, it gave up %.2f dB of gain", given_up);
    else
        return;
    g_string_append_printf(text, "; play it at %.3f times the volume to restore it.\n",
                           codes->gain);
}

static void append_entries(GString *text, int entries)
{
    if (entries > 1)
        g_string_append_printf(text, "The source holds %d sounds; --entry 0 to %d chooses one.\n",
                               entries, entries - 1);
}

char *convert_encode(const encode_request *request, diagnostics *diag)
{
    const char *input = request->recipe.path;
    container_options reading = recipe_reading_options(&request->recipe);
    reading.entry = request->options.entry;
    g_autoptr(recording) file = read_or_report(input, &reading, diag);
    if (!file)
        return NULL;
    sample_shape source = recording_shape(file);
    sample_recipe recipe = complete_recipe(request, source);
    g_autoptr(GError) error = NULL;
    show_encoding(0, NULL);
    g_autoptr(sample) codes = sample_from_recording(&recipe, file, &error);
    show_encoding(100, NULL);
    if (!codes) {
        report_error(diag, WHOLE_FILE(input), "%s", error->message);
        return NULL;
    }
    report_any_warning(input, codes->warning, diag);

    // The source's name, so that the same input gives the same bytes whatever the output is called.
    g_autofree char *name = g_path_get_basename(input);
    g_autofree char *ascii = g_str_to_ascii(g_strdelimit(name, ".", '\0'), "C");
    container_options options = request->options;
    options.name = ascii;
    GByteArray *contents = g_byte_array_new();
    request->format->write(codes, &options, contents);
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(contents);
    if (!write_one(request->output, g_bytes_ref(bytes), input, diag))
        return NULL;

    GString *text = describe(request->output, request->format->name,
                             written_shape(request->format, bytes, codes));
    g_string_append(text, ", ");
    append_count(text, g_bytes_get_size(bytes), " bytes");
    g_string_append_printf(text, isfinite(codes->snr_db) ? ", SNR %.1f dB\n" : "\n", codes->snr_db);
    append_remarks(text, request, source, codes);
    append_entries(text, file->entries);
    return g_string_free(text, false);
}

static char *describe_file(const char *path, const char *format, sample_shape shape, int entries)
{
    GString *text = g_string_append_c(describe(path, format, shape), '\n');
    append_entries(text, entries);
    return g_string_free(text, false);
}

// `decode` and `info` convert nothing, which whoever gives these may not expect.
static void warn_of_ignored(const char *path, const container_options *options, sample_shape shape,
                            diagnostics *diag)
{
    if (options->rate && options->rate != shape.rate)
        report_warning(diag, WHOLE_FILE(path), "--rate was ignored, since the file gives its own");
    if (options->channels && options->channels != shape.channels)
        report_warning(diag, WHOLE_FILE(path),
                       "--channels was ignored; it is only for a bare AICA file");
}

char *convert_decode(const char *input, const container_options *options, const char *output,
                     diagnostics *diag)
{
    g_autoptr(recording) file = read_or_report(input, options, diag);
    if (!file)
        return NULL;
    sample_shape shape = recording_shape(file);
    warn_of_ignored(input, options, shape, diag);
    g_autoptr(clip) audio = recording_take_clip(file);
    if (file->encoded && file->encoded->aica_rule != AICA_ADPCM_CONSOLE)
        clip_warn(audio,
                  "its ADPCM was made for an emulator's rounding, and is decoded so; a "
                  "Dreamcast would drift from this until 'keyon encode' has encoded it again");
    float peak = clip_peak(audio);
    clip_warn_if_loop_turns(audio);
    if (peak > 1 && clip_is_rarely_over(audio, 1))
        clip_limit(audio, 1);
    else if (peak > 1)
        clip_warn(audio, "it exceeds full scale, so it was turned down by %.2f dB",
                  20 * log10f(peak));
    report_any_warning(input, audio->warning, diag);
    if (audio->frames * audio->channels > INT32_MAX - UINT16_MAX) {
        report_error(diag, WHOLE_FILE(input), "it would exceed a WAV file's 4 GiB; split it");
        return NULL;
    }
    if (!write_one(output, clip_to_wav(audio), input, diag))
        return NULL;
    return describe_file(output, "wav", shape, file->entries);
}

static char *describe_in_json(const recording *file)
{
    sample_shape shape = recording_shape(file);
    json_t *loop = shape.loop_end ? json_pack("{sI sI}", "start", (json_int_t)shape.loop_start,
                                              "end", (json_int_t)shape.loop_end)
                                  : json_null();
    json_t *about = json_pack(
        "{ss sI si sI sf so si}", "format", file->format, "rate", (json_int_t)lround(shape.rate),
        "channels", shape.channels, "samples", (json_int_t)shape.frames, "seconds",
        (double)shape.frames / shape.rate, "loop", loop, "entries", file->entries);
    return text_from_json(about, JSON_REAL_PRECISION(9));
}

char *convert_describe(const char *input, const container_options *options, bool as_json,
                       diagnostics *diag)
{
    g_autoptr(recording) file = read_or_report(input, options, diag);
    if (!file)
        return NULL;
    warn_of_ignored(input, options, recording_shape(file), diag);
    report_any_warning(input, file->encoded ? file->encoded->warning : file->audio->warning, diag);
    return as_json ? describe_in_json(file)
                   : describe_file(input, file->format, recording_shape(file), file->entries);
}
