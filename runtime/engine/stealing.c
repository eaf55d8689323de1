#include "engine/stealing.h"

uint32_t keyon_audibility(const keyon_instance *instance)
{
    // Its `level` may not have been worked out yet, or may be on its way up.
    uint32_t volume = instance->record.properties[KEYON_VOLUME];
    if (instance->moving & 1 << KEYON_VOLUME) {
        uint32_t target = keyon_ramp_target(&instance->ramps[KEYON_VOLUME]);
        volume = target > volume ? target : volume;
    }
    uint32_t gain = keyon_is_fading_out(instance) ? instance->gain / 2 : instance->own_gain;
    uint32_t level = keyon_scale(keyon_scale(gain, volume), instance->bus->level);
    if (instance->record.state == KEYON_PAUSED && instance->record.delay_ms <= 0)
        return level != 0;
    return keyon_level_as_heard(instance, keyon_min(level, KEYON_UNITY));
}

keyon_voice *keyon_least_missed_voice(keyon_engine *engine, const keyon_voice_set *voices,
                                      uint32_t highest_rank, const keyon_voice *newcomer,
                                      bool may_keep_up)
{
    keyon_least_missed search = {.rank = highest_rank};
    for (uint32_t word = 0; word < KEYON_VOICE_WORDS; word++) {
        keyon_voice *voice = &engine->voices[32 * word];
        for (uint32_t rest = voices->words[word]; rest; rest >>= 1, voice++) {
            if (may_keep_up && voice->index % 8 == 7)
                keyon_keep_up(engine);
            if (!(rest & 1) || (newcomer && voice->owner == newcomer->owner))
                continue;
            uint32_t rank = keyon_rank_of(voice);
            if (rank <= search.rank)
                keyon_offer(&search, voice, rank, keyon_voice_audibility(voice), voice->age);
        }
    }
    return search.found;
}

KEYON_INLINE void offer_instance(keyon_least_missed *search, keyon_instance *instance)
{
    uint32_t rank = keyon_is_leaving(instance) ? 0 : 1 + instance->priority;
    if (rank <= search->rank)
        keyon_offer(search, instance, rank, keyon_instance_audibility(instance),
                    instance->record.handle);
}

bool keyon_make_room_within_limit(keyon_engine *engine, const keyon_instance *newcomer)
{
    uint32_t count = 0;
    keyon_least_missed search = {.rank = 1 + keyon_min(newcomer->priority, KEYON_PROTECTED - 1)};
    if (newcomer->flags & KEYON_SPARE_VOICES)
        search.rank = 0;
    uint32_t sound = newcomer->record.sound;
    KEYON_EACH_INSTANCE (other, engine) {
        if (KEYON_UNLIKELY(other->record.sound == sound) && other->record.handle) {
            count++;
            offer_instance(&search, other);
        }
    }
    if (count < newcomer->sound->limit)
        return true;
    if (search.found)
        keyon_instance_finish(engine, search.found, search.rank ? KEYON_STOLEN : KEYON_ENDED);
    return search.found;
}

KEYON_OUT_OF_LINE bool keyon_end_old_ambience(keyon_engine *engine, uint32_t kept)
{
    uint32_t count = 0;
    keyon_least_missed search = {.rank = 0};
    KEYON_EACH_INSTANCE (other, engine) {
        if (other->record.handle && other->flags & KEYON_IS_AMBIENCE && keyon_is_leaving(other)) {
            count++;
            keyon_offer(&search, other, 0, keyon_audibility(other), other->record.handle);
        }
    }
    if (count > kept)
        keyon_instance_finish(engine, search.found, KEYON_ENDED);
    return count > kept;
}
