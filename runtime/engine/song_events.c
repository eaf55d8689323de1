// Reads a song's events. However they are damaged, it stays inside them and comes back.
#include "engine/song.h"

enum {
    MOST_JUMPS_A_TICK = 256,
    STALE_NOTE_US = 100000, // a note this late that is over already is not worth striking
};

KEYON_INLINE const uint8_t *read_note(keyon_song *song, keyon_slot *slot, const uint8_t *at)
{
    uint32_t number = keyon_song_number(&at);
    if (number >= song->header->tone_count)
        return song->events_end;
    const song_tone *tone = &song->tones[number];
    if ((uint32_t)tone->pitch_and_patch % SONG_MOST_PATCHES >= song->header->patch_count)
        return song->events_end;
    slot->tone = tone;
    slot->pitch = tone->pitch_and_patch >> SONG_PATCH_BITS;
    slot->pan = tone->pan;
    slot->vibrato = tone->vibrato;
    slot->level = *at;
    slot->is_held = true;
    keyon_slot_request(song, slot, KEYON_SLOT_STRIKE);
    slot->pending = KEYON_SLOT_STRIKE; // in place of the last note's ending
    return at + 1;
}

KEYON_INLINE void end_note(keyon_song *song, keyon_slot *slot, uint32_t ending)
{
    slot->is_held = false;
    keyon_slot_request(song, slot, ending);
    if (song->due_us < -STALE_NOTE_US)
        slot->pending &= ~KEYON_SLOT_STRIKE;
}

static void move_note(keyon_song *song, keyon_slot *from, keyon_slot *to)
{
    if (to->voice)
        keyon_voice_release(song->engine, to->voice, KEYON_RELEASE_CUT);
    to->voice = from->voice;
    to->tone = from->tone;
    to->pitch = from->pitch;
    to->struck_at = from->struck_at;
    to->level = from->level;
    to->pan = from->pan;
    to->vibrato = from->vibrato;
    to->is_held = from->is_held;
    if (to->voice)
        to->voice->tag = to->index;
    keyon_slot_request(song, to, KEYON_SLOT_UPDATE);
    to->pending = from->pending | KEYON_SLOT_UPDATE;
    from->voice = NULL;
    from->is_held = false;
    from->pending = from->pending ? KEYON_SLOT_UPDATE : 0;
}

KEYON_INLINE const uint8_t *read_change(keyon_song *song, uint32_t op, const uint8_t *at)
{
    keyon_slot *slot = &song->slots[*at++ & SONG_SLOT_MASK];
    if (op == SONG_BEND) {
        keyon_slot_bend(slot, keyon_song_number(&at));
    } else if (op == SONG_LEVEL) {
        slot->level = *at++;
    } else if (op == SONG_DAMP) {
        end_note(song, slot, KEYON_SLOT_DAMP);
    } else if (op == SONG_PAN) {
        slot->pan = *at++;
    } else if (op == SONG_VIBRATO) {
        slot->vibrato = *at++;
    } else {
        move_note(song, slot, &song->slots[*at++ & SONG_SLOT_MASK]);
    }
    keyon_slot_request(song, slot, KEYON_SLOT_UPDATE);
    return at;
}

// Returns whether the events after it are due within `ahead_us`.
KEYON_INLINE bool wait(keyon_song *song, uint32_t ticks, int32_t ahead_us)
{
    if (song->curve_count) {
        song->ticks_to_wait = ticks;
        return keyon_song_wait_with_curves(song, ahead_us);
    }
    keyon_song_delay(song, ticks);
    return song->due_us <= ahead_us + song->lead_us;
}

KEYON_OUT_OF_LINE static const uint8_t *skip_events(const keyon_song *song, const uint8_t *from,
                                                    uint32_t bytes)
{
    return from < song->events_end ? from + keyon_min(bytes, (uint32_t)(song->events_end - from))
                                   : from;
}

// `cues` has a bit for each keyon_song_cue that this is.
static void pass_cue(keyon_song *song, uint32_t cues)
{
    if (song->follower && cues >> song->follow_cue & 1)
        keyon_song_hand_over(song);
}

static const uint8_t *jump_back(keyon_song *song)
{
    keyon_record *record = &song->instance->record;
    record->player_words[KEYON_SONG_WORD_PASS]++;
    record->player_words[KEYON_SONG_WORD_PLACE] = song->header->loop_place;
    uint32_t since = song->due_us < 0 ? (uint32_t)-song->due_us >> SONG_TIME_SHIFT : 0;
    record->progress.position = song->header->loop_time + since;
    return skip_events(song, song->events, song->header->loop_offset);
}

KEYON_OUT_OF_LINE static uint32_t read_rare_number(const uint8_t **at)
{
    return keyon_song_number(at);
}

// A song that starts too many loses its latest.
static const uint8_t *start_curve(keyon_song *song, uint32_t op, const uint8_t *at)
{
    song->curve_count += song->curve_count < SONG_MOST_CURVES;
    song->ticks_to_step = song->step_ticks;
    keyon_curve *curve = &song->curves[song->curve_count - 1];
    curve->state = op << KEYON_CURVE_OP_SHIFT | (uint32_t)at[0] << KEYON_CURVE_SLOT_SHIFT |
                   (uint32_t)at[1] << KEYON_CURVE_STEPS_SHIFT;
    at += 2;
    if (op != SONG_BEND_CURVE)
        curve->state |= *at++;
    curve->next = skip_events(song, song->curve_values, read_rare_number(&at));
    return at;
}

// The rarer events, of which none is a note or a wait.
KEYON_OUT_OF_LINE static const uint8_t *read_rare_event(keyon_song *song, uint32_t op,
                                                        const uint8_t *at)
{
    const keyon_instance *instance = song->instance;
    uint32_t *words = song->instance->record.player_words, number;
    switch (op) {
    case SONG_TEMPO:
        song->tick_us = read_rare_number(&at);
        song->tick_fraction = read_rare_number(&at);
        return at;
    case SONG_CROWD:
        song->lead_us = *at << SONG_TIME_SHIFT;
        return at + 1;
    case SONG_BEAT:
    case SONG_BAR:
        number = words[KEYON_SONG_WORD_PLACE];
        words[KEYON_SONG_WORD_PLACE] = op == SONG_BAR ? song_next_bar(number) : number + 1;
        words[KEYON_SONG_WORD_BEATS]++;
        pass_cue(song, 1 << KEYON_ON_BEAT | (op == SONG_BAR) << KEYON_ON_BAR);
        return at;
    case SONG_MARKER:
        number = (words[KEYON_SONG_WORD_MARKER] >> KEYON_SONG_MARKER_BITS) + 1;
        words[KEYON_SONG_WORD_MARKER] =
            number << KEYON_SONG_MARKER_BITS | (read_rare_number(&at) + 1);
        pass_cue(song, 1 << KEYON_ON_MARKER);
        return at;
    case SONG_REPEAT:
        song->repeat_waits = read_rare_number(&at);
        number = read_rare_number(&at);
        song->after_repeat = at;
        return skip_events(song, song->events, number);
    case SONG_LOOP:
        number = read_rare_number(&at);
        if (instance->passes && words[KEYON_SONG_WORD_PASS] >= instance->passes)
            return skip_events(song, at, number);
        pass_cue(song, 1 << KEYON_ON_END);
        return at;
    case SONG_JUMP:
        return jump_back(song);
    case SONG_CLOSE:
        song->has_closed = true;
        keyon_song_hand_over(song);
        return at;
    case SONG_CURVES:
        song->step_ticks = read_rare_number(&at);
        number = read_rare_number(&at);
        song->curve_values = at;
        return skip_events(song, at, number);
    default:
        return op >= SONG_LEVEL_CURVE && song->curve_values ? start_curve(song, op, at)
                                                            : song->events_end;
    }
}

bool keyon_song_read(keyon_song *song, int32_t ahead_us)
{
    const uint8_t *at = song->next, *end = song->events_end;
    uint32_t jumps = 0;
    if (song->curve_count && !keyon_song_wait_with_curves(song, ahead_us))
        return true;
    song->lead_us = 0;
    while (at < end) {
        uint32_t op = keyon_opaque(*at++);
        if (op < SONG_COMMON_WAIT) {
            keyon_slot *slot = &song->slots[op & SONG_SLOT_MASK];
            if (op < SONG_RELEASE)
                at = read_note(song, slot, at);
            else
                end_note(song, slot, op < SONG_FREE ? KEYON_SLOT_RELEASE : KEYON_SLOT_FREE);
        } else if (op < SONG_LEVEL || op == SONG_WAIT) {
            uint32_t ticks = op == SONG_WAIT ? keyon_song_number(&at)
                                             : song->header->waits[op - SONG_COMMON_WAIT];
            if (song->repeat_waits && !--song->repeat_waits)
                at = song->after_repeat;
            if (!wait(song, ticks, ahead_us))
                break;
            song->lead_us = 0;
        } else if (op < SONG_WAIT) {
            at = read_change(song, op, at);
        } else {
            at = read_rare_event(song, op, at);
            if (!song->next) // it has handed over
                return true;
            if ((op == SONG_REPEAT || op == SONG_JUMP) && ++jumps == MOST_JUMPS_A_TICK)
                break;
        }
    }
    song->next = at;
    return at < end;
}
