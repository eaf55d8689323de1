// `render` and `play`, which differ only in where the samples go.
#include "cli/project_arguments.h"
#include "listen/performance.h"
#include "targets/scenes.h"

#include <math.h>

static bool read_what_to_play(arguments *args, uint32_t *length_ms, diagnostics *diag)
{
    if (!argument(args, "sound") == !argument(args, "scene"))
        return usage_error(args, diag, "give either --sound NAME or --scene FILE");
    double seconds = 0;
    if (!read_seconds(OPTION_NODE("length"), 0.001, SCENE_LONGEST_SECONDS, &seconds, diag))
        args->is_bad_usage = true;
    *length_ms = (uint32_t)lround(seconds * 1000);
    return !args->is_bad_usage;
}

// Plays to the speakers if `wav_path` is NULL.
static void perform(arguments *args, const char *wav_path, diagnostics *diag)
{
    uint32_t length_ms = 0;
    if (!read_what_to_play(args, &length_ms, diag))
        return;
    g_auto(selection) chosen = select_targets(args, diag);
    g_autoptr(target_build) build = begin_only_target(&chosen, args, diag);
    if (!build)
        return;
    const char *sound = argument(args, "sound"), *trace_path = argument(args, "trace");
    g_autoptr(scene) timeline = sound ? target_scene_of_sound(build, sound, diag)
                                      : target_load_scene(build, argument(args, "scene"), diag);
    check_writable(wav_path, diag);
    check_writable(trace_path, diag);
    if (!timeline || !target_finish_build(build, diag))
        return;
    if (length_ms)
        timeline->length_ms = length_ms;

    g_autoptr(GString) trace = trace_path ? g_string_new("") : NULL;
    g_autoptr(performance) run = performance_start(build, timeline, trace, diag);
    if (!run)
        return;
    g_autoptr(GPtrArray) outputs = output_list_new();
    if (wav_path)
        output_list_add(outputs, wav_path, performance_to_wav(run));
    else if (!speakers_play(run, diag))
        return;
    performance_report(run, diag);
    if (trace)
        output_list_add_text(outputs, trace_path, g_steal_pointer(&trace));
    write_outputs(outputs, chosen.proj->inputs, diag);
}

static void run_render(arguments *args, diagnostics *diag)
{
    const char *path = wav_output_or_error(args, diag);
    if (path)
        perform(args, path, diag);
}

static void run_play(arguments *args, diagnostics *diag)
{
    perform(args, NULL, diag);
}

// clang-format off
#define PERFORMANCE_OPTIONS                                                          \
    TARGET_OPTION,                                                                   \
    {"sound", 0, "NAME", "play one sound"},                                          \
    {"scene", 0, "FILE", "play a scene"},                                            \
    {"length", 0, "TIME", "stop after TIME (default: at the end, or two passes)"},   \
    {"trace", 0, "FILE", "list every write to the sound chip, with its time"}
// clang-format on

const command RENDER_COMMAND = {
    .name = "render",
    .usage = "[PROJECT] [--target T] (--sound NAME | --scene FILE) -o OUT.wav",
    .summary = "Write a WAV of the real driver playing on a model of the chip",
    .options = {PERFORMANCE_OPTIONS, {"output", 'o', "FILE", "a 44,100 Hz 16-bit stereo WAV"}},
    .run = run_render,
};

const command PLAY_COMMAND = {
    .name = "play",
    .usage = "[PROJECT] [--target T] (--sound NAME | --scene FILE)",
    .summary = "Play what 'render' would write, on the speakers",
    .options = {PERFORMANCE_OPTIONS},
    .run = run_play,
};
