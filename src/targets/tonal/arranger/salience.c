// Rates a voice, beat by beat, as a melody, a bass line or an accompaniment.
#include "targets/tonal/arranger/lines.h"

#include <math.h>

// What a voice is like over a few bars. Shares run from 0 to 1.
typedef struct character {
    double key, decibels;
    double rate;          // notes a second while it plays
    double pitch_classes; // how many it uses
    double steps, leaps;  // shares of its intervals; the rest repeat a note or are middling
    double rhythm;        // the share of notes that differ in length from the last
    double thickness;     // how many notes its source strikes at once
    double ostinato;      // the share that come again a bar or half a bar away
    double doubled;       // the share that another line already plays
    double held;          // the share of the time that it sounds
} character;

typedef struct traits {
    unsigned thickness;
    bool recurs;
} traits;

static bool strikes(const source *from, int pulse, int key)
{
    for (unsigned i = source_find(from, pulse);
         i < from->notes->len && draft_note_at(from, i)->start == pulse; i++) {
        if (draft_note_at(from, i)->key == key)
            return true;
    }
    return false;
}

static traits *traits_of(const draft *self, const GArray *voice)
{
    traits *all = g_new(traits, voice->len);
    const beat_map *beats = &self->beats;
    for (unsigned i = 0, bar = 0; i < voice->len; i++) {
        const line_note *note = line_at(voice, i);
        const source *from = note->origin->from;
        while (bar + 2 < beats->bars->len && bar_start(beats, bar + 1) <= note->start)
            bar++;
        int length = bar_start(beats, bar + 1) - bar_start(beats, bar);
        all[i].thickness = source_find(from, note->start + 1) - source_find(from, note->start);
        all[i].recurs = strikes(from, note->start - length, note->key) ||
                        strikes(from, note->start + length, note->key);
    }
    return all;
}

static character character_of(const draft *self, const GArray *voice, const traits *each,
                              unsigned first, unsigned end)
{
    enum { WIDEST_STEP = 3, NARROWEST_LEAP = 8, LONGEST_REST = PULSES_A_BEAT };
    character sum = {0};
    unsigned pitch_classes = 0, count = 0;
    int span = 0, last_gap = 0;
    for (unsigned i = first, next; i < end; i = next, count++) {
        next = line_next(voice, i);
        const line_note *note = line_at(voice, i), *after = line_at(voice, MIN(next, end - 1));
        int interval = abs(after->key - note->key), length = note->end - note->start;
        int gap = next < end ? after->start - note->start : length;
        for (unsigned k = i; k < next; k++)
            pitch_classes |= 1U << pitch_class(line_at(voice, k)->key);
        sum.key += note->key;
        sum.decibels += note->origin->decibels;
        sum.steps += interval > 0 && interval <= WIDEST_STEP;
        sum.leaps += interval >= NARROWEST_LEAP;
        sum.rhythm += i > first && next < end && gap != last_gap;
        sum.thickness += each[i].thickness;
        sum.ostinato += each[i].recurs;
        sum.doubled += note->origin->taken_for == ROLE_DOUBLING;
        sum.held += MIN(gap, length);
        span += MIN(gap, length + LONGEST_REST);
        last_gap = gap;
    }
    return (character){
        .key = sum.key / count,
        .decibels = sum.decibels / count,
        .rate = count * pulses_in(&self->beats, line_at(voice, first)->start, 1) / span,
        .pitch_classes = __builtin_popcount(pitch_classes),
        .steps = sum.steps / count,
        .leaps = sum.leaps / count,
        .rhythm = sum.rhythm / count,
        .thickness = sum.thickness / count,
        .ostinato = sum.ostinato / count,
        .doubled = sum.doubled / count,
        .held = sum.held / span,
    };
}

// In octaves.
static double outside(double value, double least, double most)
{
    return fmax(0, fmax(log2(least / value), log2(value / most)));
}

// A tune is loud, high, singable and does not go round and round. Anything is better than silence,
// except to play the bass twice.
static double as_melody(character is)
{
    double height = (fmin(is.key, 76) - 60) / 9 - fmax(0, is.key - 88) / 9;
    double shape = 0.35 * fmin(is.pitch_classes, 7) + 1.2 * is.steps - 0.8 * is.leaps +
                   1.0 * is.rhythm - 1.5 * is.ostinato - 0.9 * outside(is.rate, 1.2, 6);
    double rating = 7 - 2 * (is.pitch_classes < 2) + is.decibels / 5 + height + shape -
                    0.45 * fmin(is.thickness - 1, 3);
    return fmax(rating, 1 + rating / 20) - (is.doubled > 0.8 && is.key < 58 ? 12 : 0);
}

static double as_bass(character is)
{
    return (58 - fmax(is.key, 36)) / 4 + is.decibels / 12 + 1 + 0.8 * is.held +
           0.3 * fmin(is.pitch_classes, 3) - 0.6 * outside(is.rate, 1, 6) -
           0.3 * fmin(is.thickness - 1, 3);
}

// Chords say most about the harmony, and a voice that another line has says nothing.
static double as_harmony(character is)
{
    return 5 + is.decibels / 8 + 1.5 * is.held + 0.5 * fmin(is.thickness - 1, 2) +
           0.2 * fmin(is.pitch_classes, 5) - fmax(0, 52 - is.key) / 6 - 9 * is.doubled * is.doubled;
}

// The share of the song in which a voice plays. One that never stops is likely to be accompanying.
static double presence(const float *ratings, unsigned count)
{
    unsigned playing = 0;
    for (unsigned i = 0; i < count; i++)
        playing += isfinite(ratings[i]) != 0;
    return (double)playing / count;
}

void rate_voice(const draft *self, const GArray *voice, role wanted, float *ratings)
{
    static double (*const RATE[])(character) = {as_melody, as_bass, as_harmony};
    static const double CONTEXT_SECONDS = 3.5, BREATH_SECONDS = 2.2, RESTING = 0.7, CONSTANT = 1;
    g_autofree traits *each = traits_of(self, voice);
    unsigned first = 0, end = 0, next = 0, count = beat_count(&self->beats);
    int sounds_until = G_MININT / 2;
    for (unsigned beat = 0; beat < count; beat++) {
        int start = (int)beat * PULSES_A_BEAT, stop = start + PULSES_A_BEAT;
        for (; next < voice->len && line_at(voice, next)->start < stop; next++)
            sounds_until = line_at(voice, next)->end;
        bool sounds = sounds_until > start;
        bool breathes = next < voice->len && line_at(voice, next)->start - sounds_until <
                                                 pulses_in(&self->beats, start, BREATH_SECONDS);
        ratings[beat] = -INFINITY;
        if (!sounds && !breathes)
            continue;
        double context = pulses_in(&self->beats, start, CONTEXT_SECONDS);
        while (first + 1 < next && line_at(voice, first)->start < start - context)
            first++;
        while (end < voice->len && line_at(voice, end)->start < stop + context)
            end++;
        ratings[beat] =
            (float)(RATE[wanted](character_of(self, voice, each, first, end)) - RESTING * !sounds);
    }
    double constancy = wanted == ROLE_MELODY ? CONSTANT * presence(ratings, count) : 0;
    double leaning = voice->len ? source_leaning(self, line_at(voice, 0)->origin->from, wanted) : 0;
    for (unsigned beat = 0; beat < count; beat++)
        ratings[beat] += (float)(leaning - constancy);
}
