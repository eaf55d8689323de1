// Puts a song's slots on the chip's voices.
#include "engine/song.h"

enum {
    PITCH_TO_ENGINE = 1 << (KEYON_OCTAVE_BITS - SONG_OCTAVE_BITS),
    WIDEST_PITCH = 12 << SONG_OCTAVE_BITS,
    PAN_STEP = KEYON_RIGHT / (SONG_CENTRE - 1),
    VISITING_ROUND_BITS = 14, // about 16 ms
    SLOW_TICK_US = 25000,
    UPDATES_A_STRIKE = 2, // in the time that they take
};

// A triangle that starts upward from zero, in the engine's pitch.
KEYON_OUT_OF_LINE static int32_t vibrato_of(keyon_song *song, const keyon_slot *slot)
{
    enum { QUARTER_BITS = SONG_VIBRATO_PHASE_BITS - 2, QUARTER = 1 << QUARTER_BITS };
    const song_patch *patch = keyon_song_patch(song, slot->tone);
    uint32_t time = (song->clock_us - slot->struck_at) >> SONG_TIME_SHIFT;
    song->vibrato_visits = SONG_MOST_SLOTS;
    if (time <= patch->vibrato_delay)
        return 0;
    int32_t phase = ((time - patch->vibrato_delay) * patch->vibrato_step + QUARTER) % (4 * QUARTER);
    int32_t height = phase < 2 * QUARTER ? phase - QUARTER : 3 * QUARTER - phase;
    return height * slot->vibrato * PITCH_TO_ENGINE >> QUARTER_BITS;
}

KEYON_OUT_OF_LINE static void compute_voice(keyon_song *song, const keyon_slot *slot,
                                            keyon_voice *voice)
{
    const keyon_instance *instance = song->instance;
    const keyon_sample *sample = voice->sample;
    uint32_t level = keyon_scale(slot->level * slot->level >> 2, sample->gain);
    level = keyon_scale(level, song->track_volumes[slot->tone->track % SONG_MOST_TRACKS]);
    voice->level = keyon_min(keyon_scale(level, instance->level), KEYON_UNITY);

    int32_t pan = (slot->pan - SONG_CENTRE) * PAN_STEP + instance->record.properties[KEYON_PAN];
    voice->pan = keyon_clamp(pan, KEYON_LEFT, KEYON_RIGHT);

    int32_t pitch = keyon_clamp(slot->pitch, -WIDEST_PITCH, WIDEST_PITCH) * PITCH_TO_ENGINE;
    if (slot->vibrato)
        pitch += vibrato_of(song, slot);
    uint32_t rate = keyon_transpose(sample->rate, pitch);
    if (song->transposition != KEYON_UNITY)
        rate = keyon_scale_wide(rate, song->transposition);
    voice->rate = rate;
}

KEYON_OUT_OF_LINE static void update(keyon_song *song, const keyon_slot *slot)
{
    keyon_keep_up(song->engine);
    compute_voice(song, slot, slot->voice);
    KEYON_NOTE_CHIP(song->player)->update(song->engine, slot->voice);
}

// A quicker keyon_voice_claim(), since a chord may need twenty voices. It does not clear the fields
// that strike() sets.
KEYON_INLINE keyon_voice *take_free_voice(keyon_engine *engine)
{
    for (uint32_t word = 0; word < KEYON_VOICE_WORDS; word++) {
        uint32_t *free = &engine->free_voices.words[word];
        uint32_t spare = *free & engine->pools[KEYON_POOL_SONGS].words[word];
        if (!spare)
            continue;
        *free ^= spare & -spare;
        engine->mailbox.counters.voices_in_use++;
        keyon_voice *voice = &engine->voices[32 * word + keyon_lowest_bit(spare)];
        voice->is_paused = false;
        voice->partner = NULL;
        return voice;
    }
    return NULL;
}

// A free voice, or else one from a sound of lower priority, or else one from a song.
KEYON_OUT_OF_LINE static keyon_voice *find_voice(keyon_song *song, keyon_slot *slot)
{
    keyon_instance *instance = song->instance;
    keyon_voice *voice = take_free_voice(song->engine);
    if (!voice) {
        bool may_steal = instance->priority && !(instance->flags & KEYON_SPARE_VOICES);
        voice = keyon_voice_claim(song->engine, instance, KEYON_POOL_SONGS,
                                  instance->priority - may_steal, may_steal, NULL);
    }
    if (!voice)
        voice = keyon_song_take_over_voice(song);
    if (!voice)
        return NULL;
    voice->owner = instance;
    voice->priority = instance->priority;
    voice->tag = slot->index;
    return slot->voice = voice;
}

// Returns false if the note must wait for a stolen voice to die away.
KEYON_INLINE bool strike(keyon_song *song, keyon_slot *slot)
{
    keyon_engine *engine = song->engine;
    keyon_voice *voice = slot->voice ? slot->voice : find_voice(song, slot);
    if (!voice)
        return true;
    if (voice->state == KEYON_VOICE_CLAIMED && voice->is_sounding)
        return false;
    voice->state = KEYON_VOICE_PLAYING;
    voice->is_sounding = true;
    const song_tone *tone = slot->tone;
    const song_patch *patch = keyon_song_patch(song, tone);
    const int32_t *properties = song->instance->record.properties;
    voice->age = engine->claims++;
    voice->sample = (const keyon_sample *)(song->samples + patch->sample * song->sample_words);
    voice->send = (uint32_t)properties[KEYON_SEND] * tone->reverb >> 8;
    voice->direct = properties[KEYON_DIRECT];
    voice->send_bus = properties[KEYON_SEND_BUS];
    slot->struck_at = song->clock_us;
    compute_voice(song, slot, voice);
    KEYON_NOTE_CHIP(song->player)->strike(engine, voice, patch->envelope);
    return true;
}

KEYON_INLINE void change(keyon_song *song, keyon_slot *slot, uint32_t work)
{
    keyon_voice *voice = slot->voice;
    if (work & KEYON_SLOT_FREE || !keyon_voice_is_started(voice)) {
        keyon_slot_give_up_voice(song, slot);
        return;
    }
    if (work & KEYON_SLOT_ENDINGS) {
        voice->state = KEYON_VOICE_RELEASING;
        KEYON_NOTE_CHIP(song->player)->release(song->engine, voice, work & KEYON_SLOT_DAMP);
    }
    if (work & KEYON_SLOT_DAMP)
        slot->vibrato = 0;
    else if (work & KEYON_SLOT_UPDATE)
        update(song, slot);
}

// Strikes come first, so that they are not late and can take over voices that are to be freed.
// A note that both starts and ends in one tick is ended in the next. Updates that there is
// no time for wait too, and the oldest go first.
void keyon_song_sound(keyon_song *song, uint32_t elapsed_us)
{
    const keyon_note_chip *chip = KEYON_NOTE_CHIP(song->player);
    int32_t updates_left = chip->most_updates << (elapsed_us > SLOW_TICK_US);
    uint32_t link = song->pending, changes = 0;
    song->pending = 0;
    while (link) {
        keyon_slot *slot = keyon_pending_slot(song, link);
        uint32_t next = slot->next_pending;
        if (slot->pending & KEYON_SLOT_STRIKE) {
            uint32_t left = slot->pending & (strike(song, slot) ? KEYON_SLOT_ENDINGS : UINT8_MAX);
            slot->pending = 0;
            if (left)
                keyon_slot_request(song, slot, left);
            updates_left -= UPDATES_A_STRIKE;
        } else {
            slot->next_pending = changes;
            changes = link;
        }
        link = next;
    }
    if (chip->hasten)
        chip->hasten(song->engine);
    while (changes) {
        keyon_slot *slot = keyon_pending_slot(song, changes);
        uint32_t work = slot->pending;
        changes = slot->next_pending;
        slot->pending = 0;
        if (!slot->voice)
            continue;
        if (--updates_left < 0 && work == KEYON_SLOT_UPDATE)
            keyon_slot_request(song, slot, work);
        else
            change(song, slot, work);
    }
}

void keyon_song_visit(keyon_song *song, uint32_t elapsed_us)
{
    uint32_t count = song->header->slot_count, index = song->next_visit;
    uint32_t share = keyon_min(elapsed_us, 1 << VISITING_ROUND_BITS);
    uint32_t visits = keyon_min((count * share >> VISITING_ROUND_BITS) + 1, count);
    bool is_stale = song->stale_visits;
    song->stale_visits -= keyon_min(song->stale_visits, visits);
    song->vibrato_visits -= keyon_min(song->vibrato_visits, visits);
    for (; visits; visits--) {
        const keyon_slot *slot = &song->slots[index];
        if ((is_stale || slot->vibrato) && slot->voice && slot->struck_at != song->clock_us &&
            keyon_voice_is_started(slot->voice))
            update(song, slot);
        index = index + 1 < count ? index + 1 : 0;
    }
    song->next_visit = index;
}
