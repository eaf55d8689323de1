// Who gets which voice, and when it starts.
#include "engine/stealing.h"

KEYON_INLINE bool has_voice(const keyon_voice_set *set, uint32_t index)
{
    return set->words[KEYON_VOICE_WORDS > 1 ? index / 32 : 0] >> index % 32 & 1;
}

static bool is_within(keyon_voice_range range, uint32_t index)
{
    return index - range.first < range.count;
}

void keyon_voices_configure(keyon_engine *engine, keyon_voice_range limit)
{
    keyon_zero(engine->pools, sizeof engine->pools);
    keyon_zero(engine->voices, sizeof engine->voices);
    engine->mailbox.counters.voices_in_use = 0;
    for (uint32_t index = 0; index < KEYON_CHIP(engine)->voice_count; index++) {
        engine->voices[index].index = index;
        keyon_add_voice(&engine->free_voices, index);
        for (uint32_t pool = 0; pool < KEYON_POOL_COUNT; pool++) {
            if (is_within(engine->project->pools[pool], index) &&
                (!limit.count || is_within(limit, index)))
                keyon_add_voice(&engine->pools[pool], index);
        }
    }
}

static keyon_voice *find_free(keyon_engine *engine, keyon_pool pool)
{
    for (uint32_t word = 0; word < KEYON_VOICE_WORDS; word++) {
        uint32_t spare = engine->free_voices.words[word] & engine->pools[pool].words[word];
        if (spare)
            return &engine->voices[32 * word + keyon_lowest_bit(spare)];
    }
    return NULL;
}

// Voices that are keyed on by different writes can start a sample apart. So a stereo pair passes
// over a lone free voice of the first write.
static void keep_pair_together(keyon_engine *engine, keyon_pool pool)
{
    uint32_t spare = engine->free_voices.words[0] & engine->pools[pool].words[0];
    uint32_t low = spare & KEYON_CHIP(engine)->first_key_voices, high = spare ^ low;
    if (engine->chosen_voices[0] || low & (low - 1) || !(high & (high - 1)))
        return;
    engine->chosen_voices[0] = &engine->voices[keyon_lowest_bit(high)];
    engine->chosen_voices[1] = &engine->voices[keyon_lowest_bit(high & (high - 1))];
}

bool keyon_voices_prepare_pair(keyon_engine *engine, keyon_pool pool, uint32_t priority,
                               bool may_steal)
{
    uint32_t highest_rank = keyon_highest_rank_for(priority, may_steal), found = 0;
    for (uint32_t index = 0; found < 2 && index < KEYON_MOST_VOICES; index++)
        found += has_voice(&engine->pools[pool], index) &&
                 keyon_rank_of(&engine->voices[index]) <= highest_rank;
    if (KEYON_CHIP(engine)->first_key_voices)
        keep_pair_together(engine, pool);
    return found == 2;
}

static void tell_owner(keyon_engine *engine, keyon_instance *owner, keyon_voice *voice,
                       bool was_stolen)
{
    if (owner->player->voice_lost)
        owner->player->voice_lost(owner->player, engine, owner, voice, was_stolen);
    else
        keyon_instance_finish(engine, owner, was_stolen ? KEYON_STOLEN : KEYON_ENDED);
}

static keyon_voice *choose_voice(keyon_engine *engine, keyon_pool pool, uint32_t highest_rank,
                                 const keyon_voice *beside)
{
    keyon_voice *voice = engine->chosen_voices[beside != NULL];
    engine->chosen_voices[beside != NULL] = NULL;
    if (voice && !voice->owner && has_voice(&engine->pools[pool], voice->index))
        return voice;
    voice = find_free(engine, pool);
    return voice
               ? voice
               : keyon_least_missed_voice(engine, &engine->pools[pool], highest_rank, beside, true);
}

keyon_voice *keyon_voice_claim(keyon_engine *engine, keyon_instance *owner, keyon_pool pool,
                               uint32_t priority, bool may_steal, const keyon_voice *beside)
{
    keyon_voice *voice =
        choose_voice(engine, pool, keyon_highest_rank_for(priority, may_steal), beside);
    if (!voice)
        return NULL;
    keyon_instance *victim = voice->owner;
    if (victim) {
        keyon_voice_release(engine, voice, KEYON_RELEASE_CUT);
        tell_owner(engine, victim, voice, victim->priority != KEYON_PROTECTED);
    }
    engine->mailbox.counters.voices_in_use += voice->state == KEYON_VOICE_FREE;
    keyon_remove_voice(&engine->free_voices, voice->index);
    keyon_zero(&voice->sample, sizeof *voice - offsetof(keyon_voice, sample));
    voice->state = KEYON_VOICE_CLAIMED;
    voice->is_paused = false;
    voice->owner = owner;
    voice->priority = priority;
    voice->age = engine->claims++;
    voice->direct = KEYON_UNITY;
    return voice;
}

void keyon_voice_start(keyon_engine *engine, keyon_voice *voice)
{
    if (keyon_voice_is_started(voice))
        KEYON_CHIP(engine)->release(engine, voice, KEYON_RELEASE_CUT);
    voice->state = KEYON_VOICE_WAITING;
    keyon_add_voice(&engine->waiting_voices, voice->index);
}

void keyon_voices_start_waiting(keyon_engine *engine)
{
    for (uint32_t word = 0; word < KEYON_VOICE_WORDS; word++) {
        for (uint32_t rest = engine->waiting_voices.words[word]; rest; rest &= rest - 1) {
            keyon_voice *voice = &engine->voices[32 * word + keyon_lowest_bit(rest)];
            const keyon_voice *partner = voice->partner;
            if (voice->is_sounding || voice->is_paused ||
                (partner && partner->is_sounding && partner->state == KEYON_VOICE_WAITING))
                continue;
            keyon_remove_voice(&engine->waiting_voices, voice->index);
            voice->state = KEYON_VOICE_PLAYING;
            voice->is_sounding = true;
            KEYON_CHIP(engine)->start(engine, voice);
        }
    }
}

void keyon_voice_set_paused(keyon_engine *engine, keyon_voice *voice, bool paused)
{
    if (voice->is_paused == paused)
        return;
    voice->is_paused = paused;
    if (keyon_voice_is_started(voice))
        KEYON_CHIP(engine)->set_paused(engine, voice);
}

void keyon_voice_update_sends(keyon_engine *engine, keyon_voice *voice)
{
    const int32_t *properties = voice->owner->record.properties;
    voice->send = properties[KEYON_SEND];
    voice->direct = properties[KEYON_DIRECT];
    voice->send_bus = properties[KEYON_SEND_BUS];
    if (keyon_voice_is_started(voice))
        KEYON_CHIP(engine)->set_sends(engine, voice);
}

static void disown(keyon_engine *engine, keyon_voice *voice)
{
    voice->owner = NULL;
    voice->progress = NULL;
    keyon_remove_voice(&engine->waiting_voices, voice->index);
    voice->state = voice->is_sounding ? KEYON_VOICE_RELEASING : KEYON_VOICE_FREE;
    if (!voice->is_sounding) {
        keyon_add_voice(&engine->free_voices, voice->index);
        engine->mailbox.counters.voices_in_use--;
    }
}

void keyon_voice_release(keyon_engine *engine, keyon_voice *voice, keyon_release how)
{
    bool is_started = keyon_voice_is_started(voice);
    if (how == KEYON_RELEASE_NATURAL && (!is_started || voice->is_paused))
        how = KEYON_RELEASE_CUT;
    if (is_started || (voice->is_sounding && how == KEYON_RELEASE_ABANDON))
        KEYON_CHIP(engine)->release(engine, voice, how);
    if (how == KEYON_RELEASE_NATURAL)
        voice->state = KEYON_VOICE_RELEASING;
    else
        disown(engine, voice);
}

void keyon_voice_ended(keyon_engine *engine, keyon_voice *voice)
{
    voice->is_sounding = false;
    // If the present owner has not started it, what ended was the voice's previous sound.
    if (!keyon_voice_is_started(voice))
        return;
    keyon_instance *owner = voice->owner;
    disown(engine, voice);
    if (owner)
        tell_owner(engine, owner, voice, false);
}
