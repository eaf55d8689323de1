// The Atari 2600 as one of Keyon's targets.
#include "soundtest/check/vcs/list.h"
#include "targets/studio.h"
#include "targets/tonal/fit.h"
#include "targets/vcs/program.h"

enum { MOST_REGIONS = VCS_PAL60 + 1 };

// Returns how many. The first is read last, so that what a sound reports of itself is the first's.
static unsigned read_plans(const target_build *build, automatic music_player, vcs_plan *plans,
                           diagnostics *diag)
{
    const machine_keys *settings = &build->model->settings;
    vcs_region regions[MOST_REGIONS] = {VCS_NTSC};
    unsigned count = 0, listed = 0;
    for (unsigned i = 0; i < settings->vcs_regions.count; i++) {
        int region = settings->vcs_regions.items[i].value;
        if (!(listed >> region & 1))
            regions[count++] = (vcs_region)region;
        listed |= 1U << region;
    }
    count = MAX(count, 1);
    for (unsigned i = count; i--;)
        plans[i] = vcs_plan_read(build, regions[i], music_player, diag);
    return count;
}

// A game starts its tunes in one way, so if one region needs the music player all have it.
static unsigned read_like_plans(const target_build *build, vcs_plan *plans, diagnostics *diag)
{
    automatic setting = (automatic)build->model->settings.music_player.value;
    unsigned count = read_plans(build, setting, plans, diag), with_player = 0;
    for (unsigned i = 0; i < count; i++)
        with_player += plans[i].songs->len > 0;
    if (with_player == 0 || with_player == count)
        return count;
    for (unsigned i = 0; i < count; i++)
        vcs_plan_clear(&plans[i]);
    return read_plans(build, AUTOMATIC_ON, plans, diag);
}

static void compile_project(target_build *build, diagnostics *diag)
{
    vcs_plan plans[MOST_REGIONS];
    unsigned count = read_like_plans(build, plans, diag);
    g_autoptr(GPtrArray) programs =
        g_ptr_array_new_with_free_func((GDestroyNotify)vcs_program_free);
    for (unsigned i = 0; i < count; i++) {
        // A project with errors may have names that would not assemble.
        vcs_program *program =
            diagnostics_error_count(diag) ? NULL : vcs_program_new(&plans[i], diag);
        vcs_plan_clear(&plans[i]);
        if (program)
            g_ptr_array_add(programs, program);
    }
    if (programs->len < count)
        return;
    vcs_add_source_files(build, programs);
    vcs_add_preview_files(build, programs->pdata[0]);
    vcs_report(build, programs);
    build->state = g_ptr_array_steal_index(programs, 0);
    build->free_state = (GDestroyNotify)vcs_program_free;
}

static void build_project(target_build *build, diagnostics *diag)
{
    compile_with_recordings(build, vcs_describe_chip, compile_project, diag);
}

static const char *register_name(uint32_t address)
{
    static const char *const NAMES[] = {"AUDC0", "AUDC1", "AUDF0", "AUDF1", "AUDV0", "AUDV1"};
    return address >= TIA_AUDC0 && address < TIA_AUDIO_END ? NAMES[address - TIA_AUDC0] : NULL;
}

static void describe_for_studio(const target_build *build, studio_description *description)
{
    const vcs_program *program = build->state;
    description->memory_name = "ROM";
    description->tone_frame_rate = vcs_frame_rate(vcs_timing_of(program->plan.region));
    description->tone_most_volume = TIA_MOST_AUDV;
}

const target VCS_TARGET = {
    .id = MACHINE_VCS,
    .build = build_project,
    .scene_features = SCENE_6502 | SCENE_VCS | SCENE_CONTROLS,
    .add_scene_names = vcs_add_scene_names,
    .check_scene = vcs_check_scene,
    .machine = &VCS_MACHINE,
    .register_name = register_name,
    .describe_for_studio = describe_for_studio,
    .soundtest_extensions = WORDS(".a26"),
    .soundtest = vcs_write_soundtest,
    .checks = &VCS_CHECKS,
    .self_check = vcs_write_self_check,
};
