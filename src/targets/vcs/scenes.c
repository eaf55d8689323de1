// What the table of calls cannot tell of a scene for the 2600.
#include "targets/vcs/program.h"

void vcs_add_scene_names(const target_build *build, scene_context *context)
{
    const vcs_banks *banks = ((const vcs_program *)build->state)->plan.banks;
    for (unsigned i = 0; banks && i < banks->count; i++)
        g_ptr_array_add(context->names[SCENE_BANKS], (void *)banks->names[i]);
}

static const vcs_sound *find_sound(const vcs_plan *plan, int32_t index)
{
    unsigned i = 0;
    while (((const vcs_sound *)plan->sounds->pdata[i])->source->index != (unsigned)index)
        i++;
    return plan->sounds->pdata[i];
}

static unsigned controls_of(const scene_event *event)
{
    switch (event->op) {
    case SCENE_PLAY:
        return (event->values[VCS_PLAY_VOLUME] ? VCS_CONTROL_VOLUME : 0) |
               (event->values[VCS_PLAY_PITCH] ? VCS_CONTROL_PITCH : 0);
    case SCENE_SET:
        return event->values[0] == KEYON_VOLUME ? VCS_CONTROL_VOLUME : VCS_CONTROL_PITCH;
    case SCENE_PAUSE:
    case SCENE_RESUME:
        return VCS_CONTROL_PAUSE;
    case SCENE_MUTE:
    case SCENE_UNMUTE:
        return VCS_CONTROL_MUTE;
    default:
        return event->op == SCENE_FADE ? VCS_CONTROL_FADE : 0;
    }
}

static void check_controls(const vcs_plan *plan, const scene_event *event, position at,
                           diagnostics *diag)
{
    unsigned missing = controls_of(event) & ~plan->controls;
    for (unsigned bit = 0; VCS_CONTROL_NAMES[bit]; bit++) {
        if (missing >> bit & 1)
            report_error(diag, at,
                         "the 2600's driver is built without this; add '%s' to 'controls'",
                         VCS_CONTROL_NAMES[bit]);
    }
}

static void check_play(const vcs_plan *plan, const scene_event *event, vcs_bank_set loaded,
                       position at, diagnostics *diag)
{
    const vcs_sound *sound = find_sound(plan, event->sound);
    const char *name = sound->source->name;
    if (event->values[VCS_PLAY_CHANNEL] && sound->part_count > 1)
        report_error(diag, at, "'%s' takes both channels; remove 'channel'", name);
    else if (event->values[VCS_PLAY_CHANNEL] && vcs_plan_is_song(plan, sound))
        report_error(diag, at, "'%s' plays on the music player's track; remove 'channel'", name);
    if (sound->routine == VCS_GAME_ROUTINE)
        report_warning(diag, at, "'%s' calls the game's own routine, so it is silent here", name);
    if (plan->banks && !(event->options.flags & SCENE_FETCH_BANK) &&
        !(plan->banks->members[event->sound] & loaded))
        report_warning(
            diag, at,
            "at %.2f s no loaded bank has '%s', so it will not play; add 'load: %s' before it",
            event->at_ms / 1000.0, name, plan->banks->names[sound->bank]);
}

static void check_load(const vcs_banks *banks, vcs_bank_set loaded, position at, diagnostics *diag)
{
    for (unsigned i = 0; i < banks->sets->len; i++) {
        if (!(loaded & ~g_array_index(banks->sets, vcs_bank_set, i)))
            return;
    }
    report_warning(diag, at,
                   "the banks that are now loaded are not one of the project's sets, so the budget "
                   "has not counted their cycles; 'unload' one first, or join them by 'with'");
}

void vcs_check_scene(const target_build *build, const scene *timeline, diagnostics *diag)
{
    const vcs_plan *plan = &((const vcs_program *)build->state)->plan;
    vcs_bank_set loaded = vcs_plan_first_set(plan);
    for (unsigned i = 0; i < timeline->events->len; i++) {
        const scene_event *event = &g_array_index(timeline->events, scene_event, i);
        position at = g_array_index(timeline->origins, scene_origin, i).at;
        check_controls(plan, event, at, diag);
        loaded = vcs_banks_after(loaded, event);
        if (event->op == SCENE_PLAY)
            check_play(plan, event, loaded, at, diag);
        else if (event->op == SCENE_LOAD)
            check_load(plan->banks, loaded, at, diag);
    }
}
