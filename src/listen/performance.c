#include "listen/performance.h"

#include "audio/clip.h"
#include "base/progress.h"
#include "listen/troubles.h"

#include <inttypes.h>
#include <math.h>

enum {
    STEP_FRAMES = 2205,
    QUIET_LEVEL = 16, // a reverb's arithmetic can leave it a few steps from zero for ever
    QUIET_FRAMES_TO_END = MACHINE_RATE / 10,
    SHORTEST_ENDLESS_SECONDS = 4,
    LONGEST_TAIL_SECONDS = 12,
};

struct performance {
    const target *target;
    void *machine;
    machine_file *files;
    GString *trace;
    uint32_t done, length;
    bool ends_when_quiet;
    uint32_t quiet_frames;
    troubles *troubles;
};

static void trace_write(void *context, uint32_t sample, uint64_t cycle, uint32_t address,
                        uint32_t value)
{
    const performance *run = context;
    const char *name = run->target->register_name ? run->target->register_name(address) : NULL;
    g_string_append_printf(run->trace, "%" PRIu32 "\t%" PRIu64 "\t%04X\t%04X\t%s\n", sample, cycle,
                           address, value, name ? name : "-");
}

static machine_view inspect(const performance *run)
{
    machine_view view = {0};
    run->target->machine->inspect(run->machine, &view);
    return view;
}

static void hear_incident(void *context, const incident *what)
{
    const performance *run = context;
    machine_view view = inspect(run);
    troubles_add_incident(run->troubles, what, &view);
}

static void choose_length(performance *run, const target_build *build, const scene *timeline)
{
    double seconds = timeline->length_ms / 1000.0;
    if (timeline->length_ms == 0) {
        const scene_event *play =
            &g_array_index(timeline->events, scene_event, timeline->events->len - 1);
        const char *name = build->proj->sounds[play->sound].name;
        json_t *sound = json_object_get(json_object_get(build->report, "sounds"), name);
        double one_pass = json_number_value(json_object_get(sound, "seconds"));
        run->ends_when_quiet = !json_is_true(json_object_get(sound, "endless"));
        seconds = run->ends_when_quiet ? 2 * one_pass + LONGEST_TAIL_SECONDS
                                       : MAX(2 * one_pass, SHORTEST_ENDLESS_SECONDS);
    }
    run->length = (uint32_t)lround(seconds * MACHINE_RATE);
}

performance *performance_start(const target_build *build, const scene *timeline, GString *trace,
                               diagnostics *diag)
{
    g_autoptr(performance) run = g_new0(performance, 1);
    run->target = build->target;
    run->trace = trace;
    run->troubles = troubles_new(build, timeline);
    run->machine = g_malloc0(build->target->machine->state_size);
    run->files = g_new(machine_file, build->preview_files->len);
    for (unsigned i = 0; i < build->preview_files->len; i++) {
        GBytes *bytes = ((output_file *)build->preview_files->pdata[i])->bytes;
        run->files[i] = (machine_file){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    }
    choose_length(run, build, timeline);

    if (trace)
        g_string_append(trace, "sample\tcycle\taddress\tvalue\tregister\n");
    machine_setup setup = {
        .is_like_mame = g_getenv("KEYON_LIKE_MAME") != NULL,
        .files = run->files,
        .file_count = build->preview_files->len,
        .events = (const scene_event *)timeline->events->data,
        .event_count = timeline->events->len,
        .trace = {trace ? trace_write : NULL, run},
        .listener = {hear_incident, run},
    };
    if (run->target->machine->boot(run->machine, &setup))
        return g_steal_pointer(&run);
    report_error(diag, NOWHERE, "the %s driver refused this build; please report it as a bug",
                 MACHINE_TITLES[run->target->id]);
    return NULL;
}

void performance_free(performance *run)
{
    g_free(run->machine);
    g_free(run->files);
    troubles_free(run->troubles);
    g_free(run);
}

static void listen_to(performance *run, const int16_t *samples, uint32_t frames)
{
    int peak = 0;
    uint32_t clipped = 0, first_clipped = 0;
    for (uint32_t i = 0; i < 2 * frames; i++) {
        int level = ABS(samples[i]);
        peak = MAX(peak, level);
        // The SPU's main volume leaves a clipped sum just short of full scale.
        if (level >= INT16_MAX - 2 && !clipped++)
            first_clipped = run->done - frames + i / 2;
    }
    machine_view view = inspect(run);
    if (clipped)
        troubles_add_clipping(run->troubles, (uint32_t)(1000ULL * first_clipped / MACHINE_RATE),
                              clipped, &view);
    if (view.overload.number)
        troubles_add_overload(run->troubles, &view.overload);
    if (!run->ends_when_quiet)
        return;
    bool is_quiet = peak <= QUIET_LEVEL && !view.is_busy;
    run->quiet_frames = is_quiet ? run->quiet_frames + frames : 0;
    if (run->quiet_frames >= QUIET_FRAMES_TO_END)
        run->length = run->done;
}

uint32_t performance_render(performance *run, int16_t *samples, uint32_t frames)
{
    uint32_t filled = 0;
    while (filled < frames && run->done < run->length) {
        uint32_t step = MIN(MIN(frames - filled, run->length - run->done), STEP_FRAMES);
        int16_t *next = samples + 2 * (size_t)filled;
        run->target->machine->render(run->machine, next, step);
        run->done += step;
        filled += step;
        listen_to(run, next, step);
    }
    return filled;
}

GBytes *performance_to_wav(performance *run)
{
    g_autofree int16_t *samples = g_new(int16_t, 2 * (size_t)run->length + 1);
    while (performance_render(run, samples + 2 * (size_t)run->done, MACHINE_RATE))
        progress_show("Rendering", run->done, run->length);
    return wav_from_pcm16(samples, run->done, 2, MACHINE_RATE);
}

void performance_report(performance *run, diagnostics *diag)
{
    troubles_report(run->troubles, diag);
    machine_view view = inspect(run);
    if (view.halted_at)
        report_error(diag, NOWHERE,
                     "the driver stopped at 0x%X, on an instruction that the console's sound CPU "
                     "lacks; please report it as a bug",
                     view.halted_at - 1);
    if (view.has_crashed)
        report_error(diag, NOWHERE,
                     "the driver did not return from a call; please report it as a bug");
}
