#include "builds.h"

#include "listen/performance.h"
#include "targets/scenes.h"

enum { MOST_PLAYED = 4, PLAYED_FRAMES = MACHINE_RATE / 20 };

void write_input(const char *name, const void *data, size_t size)
{
    // A new file, because a cache may still know the old one by its status.
    remove(name);
    bool is_written = g_file_set_contents_full(name, size ? data : "", (gssize)size, 0, 0666, NULL);
    g_assert(is_written);
}

const target_build *fixed_build(const char *path, const char *machine)
{
    static GData *builds;
    g_autofree char *key = g_strconcat(path, machine, NULL);
    if (!g_datalist_get_data(&builds, key)) {
        g_autoptr(diagnostics) diag = diagnostics_new();
        project *proj = project_load(path, diag);
        target_build *build = target_build_project(target_named(machine, diag), proj, diag);
        if (!build)
            g_error("%s", diagnostics_text(diag, false));
        g_datalist_set_data(&builds, key, build);
    }
    return g_datalist_get_data(&builds, key);
}

static void play_first_sounds(const target_build *build, diagnostics *diag)
{
    g_autoptr(scene) timeline = NULL;
    for (unsigned i = 0; i < MIN(build->proj->sound_count, MOST_PLAYED); i++) {
        if (!(build->proj->sounds[i].machines >> build->target->id & 1))
            continue;
        g_autoptr(scene) one = target_scene_of_sound(build, build->proj->sounds[i].name, diag);
        g_assert(one);
        if (timeline)
            g_array_append_vals(timeline->events, one->events->data, one->events->len);
        else
            timeline = g_steal_pointer(&one);
    }
    if (!timeline)
        return;
    // The driver must take whatever the compiler passes.
    g_autoptr(performance) run = performance_start(build, timeline, NULL, diag);
    g_assert(run);
    int16_t samples[2 * PLAYED_FRAMES];
    performance_render(run, samples, PLAYED_FRAMES);
}

static void check_message(position at, bool is_error, const char *text, void *context)
{
    (void)is_error, (void)context;
    if (!at.file && strstr(text, "did not assemble"))
        g_error("%s", text);
}

static void make_sound_test(const target_build *build)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(GPtrArray) outputs = output_list_new();
    g_autofree char *path = g_strconcat("test", build->target->soundtest_extensions[0], NULL);
    build->target->soundtest(build, NULL, path, outputs, diag);
    diagnostics_for_each(diag, check_message, NULL);
}

bool build_and_play(const char *path, bool is_thorough)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(project) proj = project_load(path, diag);
    for (const target *const *machine = TARGETS; proj && *machine; machine++) {
        if (!project_has_target(proj, (*machine)->id))
            continue;
        g_autoptr(target_build) build = target_build_project(*machine, proj, diag);
        if (!build)
            continue;
        g_autofree char *report = json_dumps(build->report, 0);
        g_assert(report);
        play_first_sounds(build, diag);
        if (is_thorough)
            make_sound_test(build);
    }
    diagnostics_for_each(diag, check_message, NULL);
    g_assert(proj || diagnostics_error_count(diag));
    return !diagnostics_error_count(diag);
}
