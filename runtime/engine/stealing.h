// What gives way to a new sound: the lowest rank, then the least audible, then the oldest.
#pragma once

#include "engine/engine.h"

// A search among voices, instances or anything else that can be taken.
typedef struct keyon_least_missed {
    uint32_t rank; // start it at the highest that may be taken, and the rest at zero
    void *found;
    uint32_t level, age;
    uint32_t quietest; // the lowest level offered at this rank
} keyon_least_missed;

// Levels within 2 dB of the quietest count as equal, since like sounds differ by that much.
// `rank` is no higher than the search's.
KEYON_INLINE void keyon_offer(keyon_least_missed *search, void *item, uint32_t rank, uint32_t level,
                              uint32_t age)
{
    bool is_first = !search->found || rank < search->rank;
    if (is_first || level < search->quietest)
        search->quietest = level;
    uint32_t quiet = search->quietest + search->quietest / 4;
    if (is_first ||
        (level <= quiet && (search->level > quiet || keyon_is_before(age, search->age))))
        *search = (keyon_least_missed){rank, item, level, age, search->quietest};
}

enum { KEYON_RANK_FREE, KEYON_RANK_OWNERLESS, KEYON_RANK_OWNED };

// Each priority has two ranks. The lower is for a voice in its release and, among protected
// sounds, for one that is fading out.
KEYON_INLINE uint32_t keyon_rank_of(const keyon_voice *voice)
{
    if (!voice->owner)
        return voice->state == KEYON_VOICE_FREE ? KEYON_RANK_FREE : KEYON_RANK_OWNERLESS;
    bool is_ending = voice->state == KEYON_VOICE_RELEASING ||
                     (voice->priority == KEYON_PROTECTED && keyon_is_fading_out(voice->owner));
    return KEYON_RANK_OWNED + 2 * voice->priority + !is_ending;
}

KEYON_INLINE uint32_t keyon_highest_rank_for(uint32_t priority, bool may_steal)
{
    return may_steal ? KEYON_RANK_OWNED + 2 * priority + (priority != KEYON_PROTECTED)
                     : KEYON_RANK_OWNERLESS;
}

// `level` scaled by how loud the sound's recording is, with 8 bits of fraction.
KEYON_INLINE uint32_t keyon_level_as_heard(const keyon_instance *instance, uint32_t level)
{
    uint32_t steps = instance->sound->flags >> KEYON_QUIETNESS_SHIFT;
    return level * (steps & 1 ? 181 : 256) >> steps / 2;
}

// How loud it is, or is about to be. A paused sound comes just above a silent one.
uint32_t keyon_audibility(const keyon_instance *instance);

// As keyon_audibility(), with a short cut while its level is steady.
KEYON_INLINE uint32_t keyon_instance_audibility(const keyon_instance *instance)
{
    if (KEYON_UNLIKELY(instance->is_changing || instance->record.state == KEYON_PAUSED))
        return keyon_audibility(instance);
    return keyon_level_as_heard(instance, instance->level);
}

KEYON_INLINE uint32_t keyon_voice_audibility(const keyon_voice *voice)
{
    const keyon_instance *owner = voice->owner;
    if (!owner)
        return 0;
    if (!owner->voices[0]) // a song's note, which has no level until it is struck
        return keyon_level_as_heard(owner,
                                    keyon_voice_is_started(voice) ? voice->level : KEYON_UNITY);
    return keyon_instance_audibility(owner);
}

// The least missed of `voices` that ranks no higher than `highest_rank`, or NULL. It passes over
// those of `newcomer`'s own sound, if that is given. The search is long, so unless it is made from
// within keyon_keep_up() it should call that.
keyon_voice *keyon_least_missed_voice(keyon_engine *engine, const keyon_voice_set *voices,
                                      uint32_t highest_rank, const keyon_voice *newcomer,
                                      bool may_keep_up);
// At its sound's limit, ends another instance to make room. False if none gives way.
bool keyon_make_room_within_limit(keyon_engine *engine, const keyon_instance *newcomer);
// Ends the quietest ambience that is fading out, if more than `kept` are. Returns whether it did.
bool keyon_end_old_ambience(keyon_engine *engine, uint32_t kept);
