// The Atari 2600 as one of Keyon's targets.
#include "targets/vcs/target.h"

#include "base/embedded.h"
#include "soundtest/check/vcs/list.h"
#include "targets/vcs/cartridge.h"
#include "targets/vcs/studio.h"

DECLARE_EMBEDDED(vcs_check_project);

typedef struct vcs_build {
    vcs_plan *plan;
    vcs_program *program;
} vcs_build;

static void free_state(void *data)
{
    vcs_build *state = data;
    g_clear_pointer(&state->program, vcs_program_free);
    g_clear_pointer(&state->plan, vcs_plan_free);
    g_free(state);
}

static void build_project(target_build *build, diagnostics *diag)
{
    vcs_build *state = build->state = g_new0(vcs_build, 1);
    build->free_state = free_state;
    state->plan = vcs_plan_read(build, diag);
    // A project with errors may have names that would not assemble.
    if (diagnostics_error_count(diag) || !(state->program = vcs_program_new(state->plan, diag)))
        return;
    vcs_add_source_files(build, state->program);
    vcs_add_preview_files(build, state->program);
    vcs_report(build, state->program);
}

static void write_soundtest(const target_build *build, const scene *timeline, const char *path,
                            GPtrArray *outputs, diagnostics *diag)
{
    const vcs_build *state = build->state;
    vcs_write_soundtest(build, state->program, timeline, path, outputs, diag);
}

static void write_self_check(const char *path, GPtrArray *outputs, diagnostics *diag)
{
    g_autoptr(project) proj = project_parse("keyon.yaml", EMBEDDED_TEXT(vcs_check_project), diag);
    g_autoptr(target_build) build = target_build_project(&VCS_TARGET, proj, diag);
    output_list_add(outputs, path, vcs_self_check(((vcs_build *)build->state)->program));
}

static const vcs_sound *find_sound(const target_build *build, unsigned index)
{
    const GPtrArray *sounds = ((const vcs_build *)build->state)->plan->sounds;
    unsigned i = 0;
    while (((const vcs_sound *)sounds->pdata[i])->source->index != index)
        i++;
    return sounds->pdata[i];
}

static void check_scene(const target_build *build, const scene *timeline, diagnostics *diag)
{
    for (unsigned i = 0; i < timeline->events->len; i++) {
        const scene_event *event = &g_array_index(timeline->events, scene_event, i);
        position at = g_array_index(timeline->origins, scene_origin, i).at;
        const vcs_sound *sound = event->op == SCENE_PLAY ? find_sound(build, event->sound) : NULL;
        if (sound && event->values[VCS_PLAY_CHANNEL] && sound->part_count > 1)
            report_error(diag, at, "'%s' takes both channels; remove 'channel'",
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

const target VCS_TARGET = {
    .id = MACHINE_VCS,
    .build = build_project,
    .scene_features = SCENE_6502 | SCENE_VCS,
    .check_scene = check_scene,
    .machine = &VCS_MACHINE,
    .register_name = register_name,
    .describe_for_studio = vcs_describe_for_studio,
    .soundtest_extensions = WORDS(".a26"),
    .soundtest = write_soundtest,
    .checks = &VCS_CHECKS,
    .self_check = write_self_check,
};
