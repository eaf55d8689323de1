// Steps a song's curves during its waits. However they are damaged, it stays inside the song.
#include "engine/song.h"

// Returns whether the slot changed.
KEYON_INLINE bool step_curve(keyon_curve *curve, keyon_slot *slot)
{
    if (curve->op == SONG_BEND_CURVE) {
        uint32_t change = keyon_song_number(&curve->next);
        keyon_slot_bend(slot, change);
        return change;
    }
    uint32_t value = *curve->next++;
    bool is_level = curve->op == SONG_LEVEL_CURVE;
    uint8_t *field = is_level ? &slot->level : &slot->pan;
    value = (is_level ? song_scaled_level(value, curve->base) : value + curve->base) & UINT8_MAX;
    bool has_changed = value != *field;
    *field = value;
    return has_changed;
}

static void step_curves(keyon_song *song)
{
    keyon_curve *end = song->curves + song->curve_count;
    for (keyon_curve *curve = song->curves; curve < end;) {
        keyon_slot *slot = &song->slots[curve->slot];
        bool is_whole = curve->next < song->events_end;
        if (is_whole && step_curve(curve, slot))
            keyon_slot_request(song, slot, KEYON_SLOT_UPDATE);
        if (is_whole && --curve->steps_left)
            curve++;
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
