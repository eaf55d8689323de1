// What a scene may name and do on the BBC Micro, beyond the table of calls.
#include "targets/bbc/overlays.h"
#include "targets/bbc/program.h"

void bbc_add_scene_names(const target_build *build, scene_context *context)
{
    const project_banks *banks = ((const bbc_bank *)build->state)->banks;
    for (unsigned i = 0; i < banks->count; i++)
        g_ptr_array_add(context->names[SCENE_BANKS], (void *)banks->items[i].name);
}

static void check_control(const bbc_bank *bank, unsigned entry, position at, diagnostics *diag)
{
    static const struct {
        const char *word;
        unsigned first, last;
    } CONTROLS[BBC_CONTROLS] = {
        {"volume", BBC_PLAY_VOLUME, BBC_PLAY_AFTER_VOLUME},
        {"bus-volume", BBC_SET_BUS_VOLUME, BBC_SET_BUS_VOLUME},
        {"fade", BBC_FADE, BBC_FADE_OUT},
    };
    for (unsigned i = 0; i < BBC_CONTROLS; i++) {
        if (entry >= CONTROLS[i].first && entry <= CONTROLS[i].last && !bank->settings.controls[i])
            report_error(
                diag, at,
                "the driver is built without this; add '%s' to 'controls' in the project's "
                "bbc block",
                CONTROLS[i].word);
    }
}

static void check_play(const bbc_bank *bank, const scene_event *play, const bank_set *loaded,
                       position at, diagnostics *diag)
{
    const project_sound *sound = &bank->proj->sounds[play->sound];
    if (bbc_choose_overlay(bank, sound) && !(play->options.flags & SCENE_FETCH_BANK) &&
        !bank_set_meets(&bank->banks->members[sound->index], loaded))
        report_warning(
            diag, at,
            "at %.2f s no loaded bank has '%s', so it will not play; add 'load: %s' before it",
            play->at_ms / 1000.0, sound->name,
            bank->banks->items[bbc_first_bank_of(bank, sound)].name);
}

static void load(const bbc_bank *bank, bank_set *loaded, unsigned file)
{
    for (unsigned other = 0; other < bank->banks->count; other++) {
        if (bank->overlay_of_bank[other] == bank->overlay_of_bank[file])
            bank_set_remove(loaded, other);
    }
    bank_set_add(loaded, file);
}

void bbc_check_scene(const target_build *build, const scene *timeline, diagnostics *diag)
{
    const bbc_bank *bank = build->state;
    bank_set loaded = g_array_index(bank->banks->sets, bank_set, 0);
    for (unsigned i = 0; i < timeline->events->len; i++) {
        const scene_event *event = &g_array_index(timeline->events, scene_event, i);
        position at = g_array_index(timeline->origins, scene_origin, i).at;
        bbc_call call = bbc_event_call(event, 0);
        if (event->op != SCENE_NO_CALL)
            check_control(bank, call.entry, at, diag);
        if (event->op == SCENE_PLAY)
            check_play(bank, event, &loaded, at, diag);
        else if (event->op == SCENE_LOAD)
            load(bank, &loaded, call.a);
        else if (event->op == SCENE_UNLOAD)
            bank_set_remove(&loaded, call.a);
    }
}
