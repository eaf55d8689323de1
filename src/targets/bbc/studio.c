// The BBC Micro's memory and tones, for the studio.
#include "targets/bbc/studio.h"

#include "targets/bbc/bank.h"

void bbc_describe_for_studio(const target_build *build, studio_description *description)
{
    const bbc_bank *bank = build->state;
    description->memory_name = "Memory";
    description->memory_origin = bank->settings.origin;
    description->tone_frame_rate =
        (double)BBC_TICK_HERTZ / bbc_ticks_per_update(bank->settings.update);
    description->tone_most_volume = BBC_LOUDEST;
}
