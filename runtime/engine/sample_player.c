// Plays resident sounds. Once started they need nothing but the engine's defaults.
#include "engine/engine.h"

uint32_t keyon_choose_variant(keyon_engine *engine, keyon_sound *sound)
{
    if (sound->sample_count == 1)
        return 0;
    uint32_t last = sound->last_variant;
    uint32_t variant = keyon_engine_random(engine, sound->sample_count - (last != 0));
    return last && variant >= last - 1 ? variant + 1 : variant;
}

bool keyon_sample_player_start(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    (void)player;
    keyon_sound *sound = (keyon_sound *)instance->sound;
    uint32_t variant = keyon_choose_variant(engine, sound);
    const keyon_sample *sample = keyon_bank_sample(instance->bank, sound->first_sample + variant);
    if (!keyon_instance_claim(engine, instance, sample))
        return false;
    sound->last_variant = variant + 1;
    instance->own_gain = sample->gain;
    instance->record.sample_rate = instance->base_rate = sample->rate;
    instance->voices[0]->progress = &instance->record.progress;
    for (uint32_t channel = 0; channel < sample->channels; channel++) {
        instance->voices[channel]->passes =
            keyon_stored_passes(instance->passes, sample->loop_repeats);
        keyon_voice_start(engine, instance->voices[channel]);
    }
    return true;
}
