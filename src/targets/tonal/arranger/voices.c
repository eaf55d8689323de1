// Draws one voice out of a source that may play many notes at once.
#include "targets/tonal/arranger/lines.h"

#include <math.h>

enum { MOST_CHORD_KEYS = 3 };

// A note that is this much quieter than its neighbour is an echo, or an inner voice.
static const double BACKGROUND_DB = 7;

typedef struct voice_reader {
    const draft *self;
    const source *from;
    role wanted;
    int outward; // 1 for the top of the source, -1 for the bottom
    GArray *voice;
} voice_reader;

static void add(const voice_reader *in, draft_note *note, int end)
{
    g_array_append_val(in->voice, ((line_note){note->start, end, note->key, in->wanted, note}));
}

static bool is_free(const draft_note *note)
{
    return note->taken_for >= ROLE_COUNT;
}

// Of notes that start together. A grace note has been snapped to its main note, and gives way.
static draft_note *outer_note(const voice_reader *in, unsigned first, unsigned end)
{
    double loudest = -INFINITY;
    uint32_t latest = 0;
    for (unsigned i = first; i < end; i++) {
        const draft_note *note = draft_note_at(in->from, i);
        loudest = is_free(note) ? fmax(loudest, note->decibels) : loudest;
        latest = is_free(note) ? MAX(latest, note->start_tick) : latest;
    }
    draft_note *best = NULL;
    for (unsigned i = first; i < end; i++) {
        draft_note *note = draft_note_at(in->from, i);
        if (is_free(note) && note->decibels > loudest - BACKGROUND_DB && note->end_tick > latest &&
            (!best || (note->key - best->key) * in->outward > 0))
            best = note;
    }
    return best;
}

// Whether a note is another voice's, moving while this one holds.
static bool is_hidden(const voice_reader *in, const draft_note *note, const line_note *held)
{
    enum { FIFTH = 7 };
    static const double LEGATO_SECONDS = 0.06;
    double slack = pulses_in(&in->self->beats, note->start, LEGATO_SECONDS);
    int overlap = held->end - note->start, inward = (held->key - note->key) * in->outward;
    if (overlap <= slack)
        return false;
    if (note->decibels < held->origin->decibels - BACKGROUND_DB)
        return true;
    // A module's notes ring on, so their ends say little.
    bool is_outlasted = held->end + slack >= note->end && !draft_is_module(in->self);
    return inward > 0 &&
           (is_outlasted || (inward > FIFTH && 2 * overlap > note->end - note->start));
}

// Whether the voice is over an octave further out nearby, on the side that `direction` gives.
static bool is_far_inside(const voice_reader *in, unsigned index, int direction)
{
    enum { NEARBY = 2 * PULSES_A_BEAT };
    const line_note *note = line_at(in->voice, index);
    for (unsigned i = index + direction; i < in->voice->len; i += direction) {
        const line_note *other = line_at(in->voice, i);
        if (MAX(other->start - note->end, note->start - other->end) > NEARBY)
            break;
        if ((other->key - note->key) * in->outward > OCTAVE)
            return true;
    }
    return false;
}

// When one hand of a piano part rests, the other is not the same voice.
static GArray *without_other_hand(const voice_reader *in)
{
    GArray *kept = line_new();
    for (unsigned i = 0; i < in->voice->len; i++) {
        if (!is_far_inside(in, i, -1) || !is_far_inside(in, i, 1))
            g_array_append_vals(kept, line_at(in->voice, i), 1);
    }
    g_array_unref(in->voice);
    return kept;
}

// The highest notes that add to what the other lines play, or else just the highest.
static void add_chord(const voice_reader *in, unsigned first, unsigned end)
{
    draft_note *outer = outer_note(in, first, end), *chord[MOST_CHORD_KEYS];
    const line_note *held = in->voice->len ? line_at(in->voice, in->voice->len - 1) : NULL;
    if (!outer || (held && held->end > outer->start &&
                   outer->decibels < held->origin->decibels - BACKGROUND_DB))
        return;
    unsigned count = 0, pitch_classes = 0;
    int last = outer->end;
    for (unsigned i = first; i < end && count < MOST_CHORD_KEYS; i++) {
        draft_note *note = draft_note_at(in->from, i);
        unsigned bit = 1U << pitch_class(note->key);
        if (note->taken_for != ROLE_NONE || pitch_classes & bit ||
            note->decibels < outer->decibels - BACKGROUND_DB || note->end_tick <= outer->start_tick)
            continue;
        pitch_classes |= bit;
        chord[count++] = note;
        last = MAX(last, note->end);
    }
    if (count == 0)
        chord[count++] = outer;
    while (count--)
        add(in, chord[count], last);
}

GArray *voice_of(const draft *self, const source *from, role wanted)
{
    enum { FEW = 8 };
    voice_reader in = {self, from, wanted, wanted == ROLE_BASS ? -1 : 1, line_new()};
    for (unsigned first = 0, end; first < from->notes->len; first = end) {
        end = source_find(from, draft_note_at(from, first)->start + 1);
        draft_note *note = outer_note(&in, first, end);
        if (wanted == ROLE_HARMONY)
            add_chord(&in, first, end);
        else if (note &&
                 (!in.voice->len || !is_hidden(&in, note, line_at(in.voice, in.voice->len - 1))))
            add(&in, note, note->end);
    }
    bool has_two_hands = (from->notes->len - in.voice->len) * FEW > from->notes->len;
    return wanted != ROLE_HARMONY && has_two_hands ? without_other_hand(&in) : in.voice;
}
