// Tunes as TIA frames.
#include "targets/vcs/pitch.h"

#include "base/note_names.h"
#include "targets/vcs/song.h"
#include "targets/vcs/tempo.h"
#include "targets/vcs/tuning.h"

#include <math.h>

enum { NEARLY_SQUARE = 3 };

static const vcs_palette PURE_TONES = {4,
                                       {{4, 0}, {12, 0}, {6, NEARLY_SQUARE}, {14, NEARLY_SQUARE}}};
static const vcs_palette BUZZ = {1, {{1, 0}}}, NOISE = {1, {{8, 0}}};

// How long a drum may hide a note. In a rest it plays out.
enum { OVERLAY_FRAMES = 3 };

typedef struct tune_writer {
    const vcs_reader *in;
    const tonal_tune *tune;
    const vcs_tuner *tuner;
    unsigned part_count;
    // The tune is laid out twice: in frames of video for messages, and on its beats for the player.
    bool is_on_beats;
    const GArray *tempos;
    vcs_song *song;
} tune_writer;

static vcs_frame nearest_tone(const tune_writer *out, const vcs_palette *palette, chip_state state)
{
    double hertz = note_to_hertz((state.cents + out->in->cents) / CENTS_PER_SEMITONE);
    vcs_tuning tuning = vcs_nearest_pitch(palette, hertz, out->in->timing);
    return (vcs_frame){tuning.audc, tuning.audf, 0};
}

static vcs_frame frame_of_note(const tune_writer *out, const tonal_note *note, unsigned index)
{
    double rate = vcs_tempo_at(out->tempos, note->start)->rate;
    // A plain note lasts as long as its rounded times say, and is heard however quiet it is, unless
    // the whole tune is turned down to nothing.
    int frame =
        tonal_is_plain(note) ? MIN((int)index, tonal_held_frames(note, rate) - 1) : (int)index;
    uint8_t least = tonal_is_plain(note) ? MIN(1, vcs_volume(pow(10, out->in->decibels / 20))) : 0;
    chip_state state = tonal_state_at(out->tune, note, frame, rate);
    vcs_frame registers =
        state.wave == CHIP_NOISE ? nearest_tone(out, &NOISE, state)
        : !note->table->is_drum
            ? vcs_tuner_tone(out->tuner, note, state, index)
            : nearest_tone(out, state.wave == CHIP_BUZZ ? &BUZZ : &PURE_TONES, state);
    registers.audv = MAX(least, vcs_volume(pow(10, (state.decibels + out->in->decibels) / 20)));
    return registers;
}

static unsigned frame_at_time(const tune_writer *out, double seconds)
{
    return (unsigned)vcs_frame_of_time(out->tempos, seconds);
}

// On beats, notes of one length sound for the same number of frames wherever they start.
static unsigned end_of_note(const tune_writer *out, const tonal_note *note, const tonal_note *next)
{
    const double least_gap = 1e-6;
    unsigned start = frame_at_time(out, note->start), end = frame_at_time(out, note->until);
    bool has_gap = (next ? next->start : out->tune->seconds) - note->until > least_gap;
    if (has_gap && out->is_on_beats)
        end = start + (unsigned)tonal_frame_at(note->until - note->start + least_gap,
                                               vcs_tempo_at(out->tempos, note->start)->rate);
    // Rounding must not close a gap that keeps two notes apart.
    if (has_gap && next)
        end = MIN(end, MAX(frame_at_time(out, next->start), 1) - 1);
    return MAX(end, start + 1);
}

// Returns false if the note gets no frame of its own.
static bool place_note(const tune_writer *out, const tonal_note *note, const tonal_note *next)
{
    GArray *frames = out->song->parts[note->part];
    unsigned start = frame_at_time(out, note->start);
    if (start >= frames->len)
        return false;
    bool is_free = vcs_song_frame_at(frames, start)->registers.audv == 0;
    for (unsigned i = start, end = MIN(end_of_note(out, note, next), frames->len); i < end; i++)
        *vcs_song_frame_at(frames, i) = (vcs_song_frame){frame_of_note(out, note, i - start),
                                                         i == start, .key = (uint8_t)note->key};
    return is_free;
}

static const tonal_note *next_in_part(const tonal_tune *tune, unsigned index)
{
    unsigned part = tonal_note_at(tune, index)->part;
    while (++index < tune->notes->len) {
        if (tonal_note_at(tune, index)->part == part)
            return tonal_note_at(tune, index);
    }
    return NULL;
}

static void place_notes(const tune_writer *out)
{
    const tonal_note *crowded = NULL;
    for (unsigned i = 0; i < out->tune->notes->len; i++) {
        const tonal_note *note = tonal_note_at(out->tune, i);
        if (!place_note(out, note, next_in_part(out->tune, i)) && !note->is_slurred && !crowded)
            crowded = note;
    }
    if (crowded && !out->is_on_beats && out->song->length <= VCS_MOST_FRAMES)
        tonal_warn(out->tune, crowded,
                   "notes here are shorter than a frame, so some are lost; lower the tempo");
}

static void place_drum(const tune_writer *out, const tonal_note *drum)
{
    GArray *frames = out->song->parts[MIN(drum->part, out->part_count - 1)];
    unsigned start = frame_at_time(out, drum->start), at = start;
    double rate = vcs_tempo_at(out->tempos, drum->start)->rate;
    unsigned end = start + (unsigned)MAX(1, ceil((drum->until - drum->start) * rate));
    for (; at < MIN(end, frames->len); at++) {
        vcs_song_frame *frame = vcs_song_frame_at(frames, at);
        vcs_frame struck = frame_of_note(out, drum, at - start);
        bool has_note = frame->key != VCS_NO_KEY && frame->registers.audv;
        if (has_note && (at - start >= OVERLAY_FRAMES || !struck.audv))
            break;
        *frame = (vcs_song_frame){struck, .is_onset = at == start};
    }
    if (at < frames->len && vcs_song_frame_at(frames, at)->key != VCS_NO_KEY)
        vcs_song_frame_at(frames, at)->is_onset = true;
}

static void mark_leaps(const tune_writer *out)
{
    const vcs_tempo *tempo = &g_array_index(out->tempos, vcs_tempo, 0);
    const vcs_tempo *last = tempo + out->tempos->len - 1;
    for (unsigned i = 0; i < out->song->length; i++) {
        while (tempo < last && tempo[1].frame <= (int)i)
            tempo++;
        vcs_song_frame_at(out->song->parts[0], i)->leap = tempo->leap;
    }
}

static tonal_loop marked_loop(const tune_writer *out, int length)
{
    const score *song = out->tune->song;
    int start = MIN((int)frame_at_time(out, score_seconds(song, song->loop_start)), length - 1);
    int end = (int)frame_at_time(out, score_seconds(song, song->loop_end));
    return (tonal_loop){song->has_loop ? start : VCS_NO_LOOP, .end = MAX(end, start + 1)};
}

static vcs_song *lay_out(tune_writer out, bool is_on_beats)
{
    double rate = vcs_frame_rate(out.in->timing);
    g_autoptr(GArray) tempos =
        is_on_beats ? vcs_tempos_on_beats(out.tune, rate) : vcs_tempos_of_video(rate);
    out.is_on_beats = is_on_beats;
    out.tempos = tempos;
    // One that is too long is refused later.
    unsigned length = CLAMP(frame_at_time(&out, out.tune->seconds), 1, VCS_MOST_FRAMES + 1);
    out.song = vcs_song_new(out.part_count, length);
    out.song->marked = marked_loop(&out, (int)length);
    place_notes(&out);
    for (unsigned i = 0; i < out.tune->drums->len; i++)
        place_drum(&out, tonal_drum_at(out.tune, i));
    mark_leaps(&out);
    return out.song;
}

// Drums take a channel that no notes have, unless the score says which part they interrupt.
static unsigned count_parts(const tonal_tune *tune, unsigned most)
{
    unsigned count = MAX(tune->part_count, 1);
    for (unsigned i = 0; i < tune->drums->len; i++) {
        if (tonal_drum_at(tune, i)->part >= tune->part_count)
            count = MIN(tune->part_count + 1, most);
    }
    return count;
}

void vcs_read_tune(const vcs_reader *in, vcs_sound *sound)
{
    unsigned most_parts = vcs_sound_most_parts(sound);
    g_autoptr(tonal_tune) tune = tonal_tune_read(in->proj, in->model, most_parts, in->diag);
    if (!tune)
        return;
    g_autoptr(vcs_tuner) tuner = vcs_tuner_new(in, tune);
    tune_writer out = {in, tune, tuner, .part_count = count_parts(tune, most_parts)};
    g_autoptr(vcs_song) in_video = lay_out(out, false);
    vcs_song_copy_to_sound(in_video, sound);
    sound->song = lay_out(out, true);
    sound->needs_player = tune->drums->len > 0;
    for (unsigned i = 0; i < tune->notes->len; i++)
        sound->needs_player |= !tonal_is_plain(tonal_note_at(tune, i));
    vcs_tuner_describe(tuner, sound);
}
