// Tunes as TIA frames.
#include "targets/vcs/pitch.h"

#include "base/note_names.h"
#include "targets/tonal/tune.h"

#include <math.h>

enum { WARNING_CENTS = 50, WIDEST_TRANSPOSITION = 12, NEARLY_SQUARE = 3 };

static const vcs_palette PURE_TONES = {4,
                                       {{4, 0}, {12, 0}, {6, NEARLY_SQUARE}, {14, NEARLY_SQUARE}}};

typedef struct tune_writer {
    const vcs_reader *in;
    const tonal_tune *tune;
    vcs_palette palette;
    vcs_sound *sound;
} tune_writer;

static vcs_tuning tuning_of(const tune_writer *out, int note)
{
    vcs_tuning tuning = vcs_nearest_pitch(&out->palette, note_to_hertz(note + out->in->cents / 100),
                                          out->in->timing);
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

static double worst_cents_transposed(const tune_writer *out, int semitones)
{
    const GArray *tunings = out->sound->tunings;
    double worst = 0;
    for (unsigned i = 0; i < tunings->len; i++) {
        int note = g_array_index(tunings, vcs_tuning, i).note + semitones;
        worst = MAX(worst, fabs(tuning_of(out, note).cents));
    }
    return worst;
}

static void warn_of_tuning(const tune_writer *out)
{
    double worst = worst_cents_transposed(out, 0);
    if (worst <= WARNING_CENTS)
        return;
    int best = 0;
    for (int shift = -WIDEST_TRANSPOSITION; shift <= WIDEST_TRANSPOSITION; shift++) {
        if (worst_cents_transposed(out, shift) < worst_cents_transposed(out, best))
            best = shift;
    }
    const tonal_note *note = tonal_note_at(out->tune, 0);
    while (fabs(tuning_of(out, note->key).cents) < worst)
        note++;
    g_autofree char *advice =
        best ? g_strdup_printf("transposed by %+d semitones, no note would be more than %.0f out",
                               best, worst_cents_transposed(out, best))
             : g_strdup("choose another note, or other waveforms with 'audc'");
    tonal_warn(out->tune, note, "the TIA plays this note %+.0f cents out of tune; %s",
               tuning_of(out, note->key).cents, advice);
}

static unsigned frame_at_time(const tune_writer *out, double seconds)
{
    return (unsigned)tonal_frame_at(seconds, vcs_frame_rate(out->in->timing));
}

// Returns false if the note gets no frame of its own.
static bool place_note(const tune_writer *out, const tonal_note *note, const tonal_note *previous)
{
    GArray *frames = out->sound->parts[note->part];
    vcs_tuning tuning = tuning_of(out, note->key);
    record_tuning(out->sound->tunings, tuning);
    unsigned start = frame_at_time(out, note->start), end = frame_at_time(out, note->end);
    if (start >= frames->len)
        return false;
    bool is_free = vcs_frame_at(frames, start)->audv == 0;
    // Rounding must not close a gap that keeps two notes apart.
    const double least_gap = 1e-6;
    if (previous && note->start - previous->end > least_gap &&
        start > frame_at_time(out, previous->start) + 1)
        vcs_frame_at(frames, start - 1)->audv = 0;
    // A quiet note is still heard, unless the whole tune is turned down to nothing.
    uint8_t least = MIN(1, vcs_volume(pow(10, out->in->decibels / 20)));
    for (unsigned i = start; i < CLAMP(end, start + 1, frames->len); i++) {
        double middle = (i + 0.5) / vcs_frame_rate(out->in->timing);
        double decibels = tonal_decibels_at(out->tune, note, middle) + out->in->decibels;
        *vcs_frame_at(frames, i) =
            (vcs_frame){tuning.audc, tuning.audf, MAX(least, vcs_volume(pow(10, decibels / 20)))};
    }
    return is_free;
}

static void place_notes(const tune_writer *out)
{
    const tonal_note *previous[TIA_CHANNELS] = {0}, *crowded = NULL;
    for (unsigned i = 0; i < out->tune->notes->len; i++) {
        const tonal_note *note = tonal_note_at(out->tune, i);
        if (!place_note(out, note, previous[note->part]) && !note->is_slurred && !crowded)
            crowded = note;
        previous[note->part] = note;
    }
    if (crowded && vcs_sound_frames(out->sound) <= VCS_MOST_FRAMES)
        tonal_warn(out->tune, crowded,
                   "notes here are shorter than a frame, so some are lost; lower the tempo");
}

void vcs_read_tune(const vcs_reader *in, vcs_sound *sound)
{
    g_autoptr(tonal_tune) tune =
        tonal_tune_read(in->proj, in->model, vcs_sound_most_parts(sound), in->diag);
    tune_writer out = {in, tune, vcs_read_palette(in, PURE_TONES), sound};
    if (!tune)
        return;
    double rate = vcs_frame_rate(in->timing);
    // One that is too long is refused later.
    for (unsigned i = 0; i < tune->part_count; i++)
        vcs_sound_add_part(sound, MIN(tonal_tune_frames(tune, rate), VCS_MOST_FRAMES + 1));
    tonal_loop marked = tonal_tune_loop(tune, rate);
    sound->loop_frame = marked.start;
    sound->loop_end_frame = marked.end;
    place_notes(&out);
    for (unsigned i = 0; i < sound->part_count; i++)
        vcs_carry_tones_through_rests(sound->parts[i]);
    warn_of_tuning(&out);
}
