// Steps a song's curves during its waits. However they are damaged, it stays inside the song.
#include "engine/song.h"

// Returns whether the slot changed.
KEYON_INLINE bool step_curve(const uint8_t **next, uint32_t state, keyon_slot *slot)
{
    uint32_t op = state >> KEYON_CURVE_OP_SHIFT & UINT8_MAX, base = state & UINT8_MAX;
    if (op == SONG_BEND_CURVE) {
        uint32_t change = keyon_song_number(next);
        keyon_slot_bend(slot, change);
        return change;
    }
    uint32_t value = *(*next)++;
    bool is_level = op == SONG_LEVEL_CURVE;
    uint8_t *field = is_level ? &slot->level : &slot->pan;
    value = (is_level ? song_scaled_level(value, base) : value + base) & UINT8_MAX;
    if (value == *field)
        return false;
    *field = value;
    return true;
}

static void step_curves(keyon_song *song)
{
    enum { ONE_STEP = 1 << KEYON_CURVE_STEPS_SHIFT };
    const uint8_t *events_end = song->events_end;
    keyon_curve *end = song->curves + song->curve_count;
    for (keyon_curve *curve = song->curves; curve < end;) {
        const uint8_t *next = curve->next;
        uint32_t state = curve->state - ONE_STEP;
        keyon_slot *slot = &song->slots[state >> KEYON_CURVE_SLOT_SHIFT & SONG_SLOT_MASK];
        bool is_whole = next < events_end;
        if (is_whole && step_curve(&next, state, slot))
            keyon_slot_request(song, slot, KEYON_SLOT_UPDATE);
        if (is_whole && state >= ONE_STEP)
            *curve++ = (keyon_curve){next, state};
        else
            *curve = *--end;
    }
    song->curve_count = (uint32_t)(end - song->curves);
}

bool keyon_song_wait_with_curves(keyon_song *song, int32_t ahead_us)
{
    do {
        if (!song->ticks_to_step) {
            step_curves(song);
            song->ticks_to_step = song->step_ticks;
        }
        uint32_t ticks = song->ticks_to_wait;
        if (!ticks)
            return true;
        if (song->curve_count)
            ticks = keyon_min(ticks, song->ticks_to_step);
        song->ticks_to_wait -= ticks;
        song->ticks_to_step -= ticks;
        keyon_song_delay(song, ticks);
    } while (song->due_us <= ahead_us + song->lead_us);
    return false;
}
