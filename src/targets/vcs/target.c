// The Atari 2600 as one of Keyon's targets.
#include "soundtest/check/vcs/list.h"
#include "targets/studio.h"
#include "targets/tonal/fit.h"
#include "targets/vcs/program.h"

static void compile_project(target_build *build, diagnostics *diag)
{
    vcs_plan plan = vcs_plan_read(build, diag);
    // A project with errors may have names that would not assemble.
    vcs_program *program = diagnostics_error_count(diag) ? NULL : vcs_program_new(&plan, diag);
    vcs_plan_clear(&plan);
    if (!program)
        return;
    build->state = program;
    build->free_state = (GDestroyNotify)vcs_program_free;
    vcs_add_source_files(build, program);
    vcs_add_preview_files(build, program);
    vcs_report(build, program);
}

static void build_project(target_build *build, diagnostics *diag)
{
    compile_with_recordings(build, vcs_describe_chip, compile_project, diag);
}

static const vcs_sound *find_sound(const target_build *build, unsigned index)
{
    const GPtrArray *sounds = ((const vcs_program *)build->state)->plan.sounds;
    unsigned i = 0;
    while (((const vcs_sound *)sounds->pdata[i])->source->index != index)
        i++;
    return sounds->pdata[i];
}

static void check_scene(const target_build *build, const scene *timeline, diagnostics *diag)
{
    const vcs_plan *plan = &((const vcs_program *)build->state)->plan;
    for (unsigned i = 0; i < timeline->events->len; i++) {
        const scene_event *event = &g_array_index(timeline->events, scene_event, i);
        position at = g_array_index(timeline->origins, scene_origin, i).at;
        const vcs_sound *sound = event->op == SCENE_PLAY ? find_sound(build, event->sound) : NULL;
        if (sound && event->values[VCS_PLAY_CHANNEL] && sound->part_count > 1)
            report_error(diag, at, "'%s' takes both channels; remove 'channel'",
                         sound->source->name);
        else if (sound && event->values[VCS_PLAY_CHANNEL] && vcs_plan_is_song(plan, sound))
            report_error(diag, at, "'%s' plays on the music player's track; remove 'channel'",
                         sound->source->name);
        if (sound && sound->routine == VCS_GAME_ROUTINE)
            report_warning(diag, at, "'%s' calls the game's own routine, so it is silent here",
                           sound->source->name);
    }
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
    description->tone_frame_rate = vcs_frame_rate(vcs_timing_of(program->plan.is_pal));
    description->tone_most_volume = TIA_MOST_AUDV;
}

const target VCS_TARGET = {
    .id = MACHINE_VCS,
    .build = build_project,
    .scene_features = SCENE_6502 | SCENE_VCS,
    .check_scene = check_scene,
    .machine = &VCS_MACHINE,
    .register_name = register_name,
    .describe_for_studio = describe_for_studio,
    .soundtest_extensions = WORDS(".a26"),
    .soundtest = vcs_write_soundtest,
    .checks = &VCS_CHECKS,
    .self_check = vcs_write_self_check,
};
