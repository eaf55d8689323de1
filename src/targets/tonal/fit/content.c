#include "targets/tonal/fit/content.h"

#include <math.h>

// Chords: for this share of the sound, partials hold this share of the power, in several notes.
static const double CHORD_SHARE = 0.4, PARTIALS_SHARE = 0.5, LEAST_CHORD_SECONDS = 0.2;
// Music: it is long, and often has more than one note, though drums may hide them.
static const double MUSIC_SHARE = 0.25, MUSIC_PARTIALS_SHARE = 0.25, LEAST_MUSIC_SECONDS = 5;
// Speech: this share of it has a voice's pitch, which wanders while the vowels change.
static const double VOICED_SHARE = 0.3, LEAST_VOICED_SECONDS = 0.15, WANDERING_SHARE = 0.5;
static const double LOWEST_VOICE_HERTZ = 65, HIGHEST_VOICE_HERTZ = 450;
static const double LEAST_WANDER = 0.01, MOST_WANDER = 0.35; // in octaves
static const double VOWEL_CHANGE_DB = 2.2;

enum { CHORD_NOTES = 3, COMPARED_FRAMES = 4 }; // apart

static bool is_voiced(const analysed_frame *frame)
{
    return frame->hertz > LOWEST_VOICE_HERTZ && frame->hertz < HIGHEST_VOICE_HERTZ;
}

// Apart from any change of level.
static double vowel_change(const analysed_frame *from, const analysed_frame *to)
{
    double sum = 0, squares = 0;
    for (int i = 0; i < VOWEL_BANDS; i++) {
        double change = to->vowel[i] - from->vowel[i];
        sum += change / VOWEL_BANDS;
        squares += change * change / VOWEL_BANDS;
    }
    return sqrt(MAX(0, squares - sum * sum));
}

static bool is_speech(const analysis *heard, unsigned count, double total)
{
    double voiced = 0, compared = 0, wandering = 0, change = 0;
    unsigned voiced_frames = 0;
    for (unsigned i = 0; i < count; i++) {
        const analysed_frame *frame = &heard->frames[i];
        if (!is_voiced(frame))
            continue;
        voiced += frame->amplitude;
        voiced_frames++;
        if (i < COMPARED_FRAMES || !is_voiced(frame - COMPARED_FRAMES))
            continue;
        double octaves = fabs(log2(frame->hertz / frame[-COMPARED_FRAMES].hertz));
        compared += frame->amplitude;
        wandering += octaves > LEAST_WANDER && octaves < MOST_WANDER ? frame->amplitude : 0;
        change += frame->amplitude * vowel_change(frame - COMPARED_FRAMES, frame);
    }
    return voiced > VOICED_SHARE * total && wandering > WANDERING_SHARE * compared &&
           voiced_frames > LEAST_VOICED_SECONDS * heard->tones->chip->frame_rate &&
           change > VOWEL_CHANGE_DB * compared;
}

static bool has_chords(const analysis *heard, unsigned count, double total)
{
    double rate = heard->tones->chip->frame_rate, in_chords = 0, in_music = 0;
    unsigned chord_frames = 0;
    for (const analysed_frame *frame = heard->frames; frame < heard->frames + count; frame++) {
        bool is_chord = frame->steady.share > PARTIALS_SHARE && frame->steady.notes >= CHORD_NOTES;
        in_chords += is_chord ? frame->amplitude : 0;
        chord_frames += is_chord && frame->amplitude > total / count / 2;
        if (frame->steady.share > MUSIC_PARTIALS_SHARE && frame->steady.notes > 1)
            in_music += frame->amplitude;
    }
    return (in_chords > CHORD_SHARE * total && chord_frames > LEAST_CHORD_SECONDS * rate) ||
           (in_music > MUSIC_SHARE * total && count > LEAST_MUSIC_SECONDS * rate);
}

fit_content find_content(const analysis *heard, unsigned count)
{
    double total = 0;
    for (unsigned i = 0; i < count; i++)
        total += heard->frames[i].amplitude;
    return is_speech(heard, count, total)    ? CONTENT_SPEECH
           : has_chords(heard, count, total) ? CONTENT_CHORDS
                                             : CONTENT_PLAIN;
}
