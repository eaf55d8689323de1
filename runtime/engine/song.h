// The song player. Events change slots; once a tick, the slots that changed are put on the chip.
#pragma once

#include "common/song_protocol.h"
#include "engine/song_chip.h"
#include "engine/song_format.h"

// A slot holds one sounding note. These are the jobs that it can have pending; a strike is a
// note-on.
enum {
    KEYON_SLOT_STRIKE = 1,
    KEYON_SLOT_UPDATE = 2,
    KEYON_SLOT_RELEASE = 4,
    KEYON_SLOT_DAMP = 8,
    KEYON_SLOT_FREE = 16,
    KEYON_SLOT_ENDINGS = KEYON_SLOT_RELEASE | KEYON_SLOT_DAMP | KEYON_SLOT_FREE,
};

typedef struct keyon_slot {
    keyon_voice *voice; // whose tag is this slot's index
    const song_tone *tone;
    int32_t pitch;
    uint32_t struck_at;
    uint8_t level, pan, vibrato;
    uint8_t pending;      // it is on the song's list while this is not zero
    uint8_t next_pending; // on that list; see keyon_pending_slot()
    uint8_t is_held, index;
} keyon_slot;

typedef struct keyon_curve {
    const uint8_t *next;
    uint32_t state; // four bytes that one load fetches: its base, and those below
} keyon_curve;
enum { KEYON_CURVE_OP_SHIFT = 8, KEYON_CURVE_SLOT_SHIFT = 16, KEYON_CURVE_STEPS_SHIFT = 24 };

typedef struct keyon_song {
    keyon_instance *instance; // NULL while this is free
    struct keyon_song_player *player;
    keyon_engine *engine;
    const song_header *header;
    const song_patch *patches;
    const song_tone *tones;
    const uint8_t *events, *events_end;
    const uint32_t *samples;
    uint32_t sample_words;

    const uint8_t *next; // NULL once it has stopped reading
    const uint8_t *after_repeat;
    uint32_t repeat_waits;
    int32_t due_us;  // until the next event, at the written tempo
    int32_t lead_us; // how early to start that event, if it is a large chord
    uint32_t tick_us, tick_fraction, due_fraction;
    uint32_t speed_fraction, time_fraction;
    uint32_t clock_us;  // real time, for vibrato
    uint8_t is_fresh;   // it starts in this tick, so the tick's time does not count
    uint8_t is_waiting; // for another song's cue
    uint8_t has_closed, is_leaving;

    // While curves run, a wait is taken a step at a time.
    const uint8_t *curve_values;
    uint32_t curve_count, step_ticks, ticks_to_step, ticks_to_wait;

    uint32_t pending;       // the first of the list
    uint32_t transposition; // KEYON_UNITY is none
    // Each tick updates a few slots in rotation. The two counts are of the updates still owed to a
    // change of level or pitch, and to vibrato.
    uint32_t next_visit, stale_visits, vibrato_visits;

    struct keyon_song *follower;
    uint32_t follow_cue, fade_out_ms, fade_in_ms;

    uint32_t moving_tracks;
    int32_t track_volumes[SONG_MOST_TRACKS];
    keyon_ramp track_ramps[SONG_MOST_TRACKS];
    keyon_slot slots[SONG_MOST_SLOTS];
    keyon_curve curves[SONG_MOST_CURVES];
} keyon_song;

typedef struct keyon_song_player {
    keyon_player player;
    const keyon_note_chip *chip;
    keyon_song songs[KEYON_MOST_SONGS];
} keyon_song_player;

// ---- song.c ----

void keyon_song_player_init(keyon_song_player *player, keyon_engine *engine,
                            const keyon_note_chip *chip);
// Starts the song that is waiting to follow this one, if any is.
void keyon_song_hand_over(keyon_song *song);

// ---- song_events.c ----

// Reads the events that are due within `ahead_us`. Returns false at the end of the song.
bool keyon_song_read(keyon_song *song, int32_t ahead_us);

KEYON_INLINE uint32_t keyon_song_number(const uint8_t **at)
{
    uint32_t number = *(*at)++;
    if (keyon_opaque(number) < 0x80)
        return number;
    number &= 0x7F;
    for (;;) {
        uint32_t digit = keyon_opaque(*(*at)++);
        number = number << 7 | (digit & 0x7F);
        if (digit < 0x80)
            return number;
    }
}

KEYON_INLINE void keyon_song_delay(keyon_song *song, uint32_t ticks)
{
    enum { LONGEST_WAIT_US = 1 << 27 };
    uint32_t fraction = song->due_fraction + ticks * song->tick_fraction;
    uint32_t us = ticks * song->tick_us + (fraction >> SONG_TICK_FRACTION_BITS);
    song->due_fraction = fraction & ((1 << SONG_TICK_FRACTION_BITS) - 1);
    song->due_us += (int32_t)keyon_min(us, LONGEST_WAIT_US);
}

KEYON_INLINE void keyon_slot_bend(keyon_slot *slot, uint32_t change)
{
    slot->pitch = (int32_t)((uint32_t)slot->pitch + (change >> 1 ^ -(change & 1)));
}

// ---- song_curves.c ----

// Goes on with `ticks_to_wait`. Returns whether the events after it are due within `ahead_us`.
bool keyon_song_wait_with_curves(keyon_song *song, int32_t ahead_us);

// ---- song_voices.c ----

// The list of pending slots is linked by their indices plus 1, which take less room than pointers.
KEYON_INLINE keyon_slot *keyon_pending_slot(keyon_song *song, uint32_t link)
{
    return &song->slots[link - 1];
}

KEYON_INLINE void keyon_slot_request(keyon_song *song, keyon_slot *slot, uint32_t work)
{
    if (!slot->pending) {
        slot->next_pending = song->pending;
        song->pending = slot->index + 1;
    }
    slot->pending |= work;
}

KEYON_INLINE const song_patch *keyon_song_patch(const keyon_song *song, const song_tone *tone)
{
    return &song->patches[tone->pitch_and_patch & (SONG_MOST_PATCHES - 1)];
}

// Does what the slots are waiting for.
void keyon_song_sound(keyon_song *song, uint32_t elapsed_us);
// Brings some slots' levels and vibrato up to date: all of them in each 16 ms.
void keyon_song_visit(keyon_song *song, uint32_t elapsed_us);

// ---- song_stealing.c ----

// Takes a note's voice from any song that does not outrank this one. The voice is not left to fade
// first, since the new note would be late.
keyon_voice *keyon_song_take_over_voice(keyon_song *song);
void keyon_slot_give_up_voice(keyon_song *song, keyon_slot *slot);
// Gives up every voice at once.
void keyon_song_silence(keyon_song *song);
