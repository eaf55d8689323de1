// The BBC Micro's controls, for the studio.
#include "targets/bbc/studio.h"

#include "preview/bbc_machine.h"
#include "targets/bbc/bank.h"

static const studio_action ACTIONS[] = {
    {.name = "play", .verb = "play", .event = {.op = SCENE_PLAY}},
    {.name = "stop", .verb = "stop", .event = {.op = SCENE_STOP}},
    {.name = "stop-all", .verb = "stop-all", .word = "true", .event = {.op = SCENE_STOP_ALL}},
    {.name = "master-steps",
     .verb = "volume",
     .event = {.op = BBC_SCENE_CALL, .values = {[BBC_VALUE_ENTRY] = BBC_SET_VOLUME}},
     .fields = {{"steps", BBC_VALUE_A, 1, 0, BBC_LOUDEST}}},
};

void bbc_describe_for_studio(const target_build *build, studio_description *description)
{
    const bbc_bank *bank = build->state;
    description->memory_name = "Memory";
    description->memory_origin = bank->settings.origin;
    description->tone_frame_rate =
        (double)BBC_TICK_HERTZ / bbc_ticks_per_update(bank->settings.update);
    description->tone_most_volume = BBC_LOUDEST;
    g_array_append_vals(description->actions, ACTIONS, G_N_ELEMENTS(ACTIONS));
}
