// `notes` tunes as TIA frames.
#include "targets/vcs/pitch.h"

#include "base/note_names.h"
#include "music/notes.h"

#include <math.h>

enum { WARNING_CENTS = 50, WIDEST_TRANSPOSITION = 12, NEARLY_SQUARE = 3 };

static const vcs_palette PURE_TONES = {4,
                                       {{4, 0}, {12, 0}, {6, NEARLY_SQUARE}, {14, NEARLY_SQUARE}}};

typedef struct arranger {
    const vcs_reader *in;
    const source_span *text;
    vcs_palette palette;
    vcs_sound *sound;
} arranger;

static vcs_tuning tune_note_number(const arranger *music, int note)
{
    vcs_tuning tuning =
        vcs_tune(&music->palette, note_to_hertz(note + music->in->cents / 100), music->in->timing);
    tuning.note = note;
    return tuning;
}

static void record_tuning(GArray *tunings, vcs_tuning tuning)
{
    unsigned index = 0;
    while (index < tunings->len && g_array_index(tunings, vcs_tuning, index).note < tuning.note)
        index++;
    if (index == tunings->len || g_array_index(tunings, vcs_tuning, index).note != tuning.note)
        g_array_insert_val(tunings, index, tuning);
}

static double worst_cents_transposed(const arranger *music, int semitones)
{
    const GArray *tunings = music->sound->tunings;
    double worst = 0;
    for (unsigned i = 0; i < tunings->len; i++) {
        int note = g_array_index(tunings, vcs_tuning, i).note + semitones;
        worst = MAX(worst, fabs(tune_note_number(music, note).cents));
    }
    return worst;
}

static void warn_of_tuning(const arranger *music, const tune *score)
{
    double worst = worst_cents_transposed(music, 0);
    if (worst <= WARNING_CENTS)
        return;
    int best = 0;
    for (int shift = -WIDEST_TRANSPOSITION; shift <= WIDEST_TRANSPOSITION; shift++) {
        if (worst_cents_transposed(music, shift) < worst_cents_transposed(music, best))
            best = shift;
    }
    const tune_note *note = tune_note_at(score, 0);
    while (fabs(tune_note_number(music, note->pitch).cents) < worst)
        note++;
    g_autofree char *advice =
        best ? g_strdup_printf("transposed by %+d semitones, no note would be more than %.0f out",
                               best, worst_cents_transposed(music, best))
             : g_strdup("choose another note, or other waveforms with 'audc'");
    report_warning(music->in->diag, span_position_at(music->text, note->offset),
                   "the TIA plays this note %+.0f cents out of tune; %s",
                   tune_note_number(music, note->pitch).cents, advice);
}

static unsigned frame_at_time(const arranger *music, double seconds)
{
    return (unsigned)MIN(round(seconds * vcs_frame_rate(music->in->timing)), VCS_MOST_FRAMES + 1);
}

// Returns false if the note gets no frame of its own.
static bool place_note(const arranger *music, const tune_note *note, const tune_note *previous)
{
    GArray *frames = music->sound->parts[note->part];
    vcs_tuning tuning = tune_note_number(music, note->pitch);
    record_tuning(music->sound->tunings, tuning);
    double gain = pow(10, (note->decibels + music->in->decibels) / 20);
    vcs_frame frame = {tuning.audc, tuning.audf, MAX(1, vcs_volume(gain))};
    unsigned start = frame_at_time(music, note->start), end = frame_at_time(music, note->end);
    if (start >= frames->len)
        return false;
    bool is_free = vcs_frame_at(frames, start)->audv == 0;
    // Rounding must not close a gap that keeps two notes apart.
    const double least_gap = 1e-6;
    if (previous && note->start - previous->end > least_gap &&
        start > frame_at_time(music, previous->start) + 1)
        vcs_frame_at(frames, start - 1)->audv = 0;
    for (unsigned i = start; i < CLAMP(end, start + 1, frames->len); i++)
        *vcs_frame_at(frames, i) = frame;
    return is_free;
}

static void place_notes(const arranger *music, const tune *score)
{
    const tune_note *previous[TIA_CHANNELS] = {0}, *crowded = NULL;
    for (unsigned i = 0; i < score->notes->len; i++) {
        const tune_note *note = tune_note_at(score, i);
        if (!place_note(music, note, previous[note->part]) && !crowded)
            crowded = note;
        previous[note->part] = note;
    }
    if (crowded && vcs_sound_frames(music->sound) <= VCS_MOST_FRAMES)
        report_warning(music->in->diag, span_position_at(music->text, crowded->offset),
                       "notes here are shorter than a frame, so some are lost; lower the tempo");
}

void vcs_read_notes(const vcs_reader *in, vcs_sound *sound)
{
    arranger music = {in, &in->model->keys.notes.from, vcs_read_palette(in, PURE_TONES), sound};
    g_autoptr(tune) score = notes_read(music.text, vcs_sound_most_parts(sound), in->diag);
    if (!score)
        return;
    unsigned frame_count = MAX(1, frame_at_time(&music, score->seconds));
    for (unsigned i = 0; i < score->part_count; i++)
        vcs_sound_add_part(sound, frame_count);
    if (score->loops)
        sound->loop_frame = (int)MIN(frame_at_time(&music, score->loop_start), frame_count - 1);
    place_notes(&music, score);
    for (unsigned i = 0; i < sound->part_count; i++)
        vcs_carry_tones_through_rests(sound->parts[i]);
    warn_of_tuning(&music, score);
}
