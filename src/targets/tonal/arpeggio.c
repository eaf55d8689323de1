#include "targets/tonal/arpeggio.h"

#include <math.h>

static const double SLACK_SECONDS = 1e-6;

// A run of parts that belong to one track, as those of a voice's chords do.
typedef struct voice {
    unsigned first_part, part_count;
    unsigned channel_count;
} voice;

static GArray *find_voices(const tonal_tune *tune)
{
    g_autofree unsigned *tracks = g_new0(unsigned, tune->part_count);
    for (unsigned i = 0; i < tune->notes->len; i++)
        tracks[tonal_note_at(tune, i)->part] = tonal_note_at(tune, i)->written->track;
    GArray *voices = g_array_new(false, false, sizeof(voice));
    for (unsigned part = 0; part < tune->part_count; part++) {
        if (part == 0 || tracks[part] != tracks[part - 1])
            g_array_append_val(voices, ((voice){part, .channel_count = 1}));
        g_array_index(voices, voice, voices->len - 1).part_count++;
    }
    return voices;
}

// Each voice gets a channel, and the earliest get those to spare. A voice's last channel takes the
// rest of its chords, and the chip's last channel the rest of the voices.
static void merge_parts(tonal_tune *tune, unsigned channels)
{
    g_autoptr(GArray) voices = find_voices(tune);
    g_autofree unsigned *merged = g_new(unsigned, tune->part_count);
    unsigned spare = channels - MIN(channels, voices->len), first = 0;
    for (unsigned i = 0; i < voices->len; i++) {
        voice *each = &g_array_index(voices, voice, i);
        each->channel_count += MIN(spare, each->part_count - 1);
        spare -= each->channel_count - 1;
        for (unsigned k = 0; k < each->part_count; k++)
            merged[each->first_part + k] =
                MIN(first + MIN(k, each->channel_count - 1), channels - 1);
        first += each->channel_count;
    }
    for (unsigned i = 0; i < tune->notes->len; i++)
        tonal_note_at(tune, i)->part = merged[tonal_note_at(tune, i)->part];
    for (unsigned i = 0; i < tune->drums->len; i++) {
        tonal_note *drum = tonal_drum_at(tune, i);
        drum->part = drum->part < tune->part_count ? merged[drum->part] : channels;
    }
    tune->part_count = channels;
}

typedef struct sweep {
    const tonal_tune *tune;
    GPtrArray *sounding; // tonal_note, oldest first
    GArray *out;
    double now;
    bool has_warned_of_voices, has_warned_of_width;
} sweep;

static void set_chord(sweep *state, tonal_note *note)
{
    enum { KEYS = 128 };
    bool is_down[KEYS] = {0};
    for (unsigned i = 0; i < state->sounding->len; i++) {
        const tonal_note *member = state->sounding->pdata[i];
        is_down[CLAMP(member->key, 0, KEYS - 1)] = true;
        note->decibels = fmax(note->decibels, member->decibels);
        if (member->written->track != note->written->track && state->tune->song->text.text &&
            !state->has_warned_of_voices) {
            state->has_warned_of_voices = true;
            tonal_warn(state->tune, note,
                       "the chip has no channel left for this voice, so it shares one with "
                       "another, as an arpeggio; to leave a voice out, give it 'skip='");
        }
    }
    unsigned count = 0;
    for (int key = 0; key < KEYS; key++) {
        if (is_down[key] && count == 0)
            note->key = key;
        if (is_down[key] && count++ < TONAL_MOST_CHORD)
            note->chord[count - 1] = key - note->key;
    }
    if (count > TONAL_MOST_CHORD && !state->has_warned_of_width) {
        state->has_warned_of_width = true;
        tonal_warn(state->tune, note, "an arpeggio has only its lowest %d notes; thin this chord",
                   TONAL_MOST_CHORD);
    }
    note->chord_size = count > 1 ? MIN(count, TONAL_MOST_CHORD) : 0;
    note->is_steady = true;
}

// Adds a note for each stretch before `time` in which the same notes sound.
static void play_until(sweep *state, double time)
{
    GPtrArray *sounding = state->sounding;
    while (sounding->len && state->now + SLACK_SECONDS < time) {
        tonal_note note = *(tonal_note *)sounding->pdata[sounding->len - 1];
        note.is_slurred |= note.start + SLACK_SECONDS < state->now;
        note.start = state->now;
        note.end = time;
        for (unsigned i = 0; i < sounding->len; i++)
            note.end = fmin(note.end, ((tonal_note *)sounding->pdata[i])->end);
        if (sounding->len > 1)
            set_chord(state, &note);
        g_array_append_val(state->out, note);
        state->now = note.end;
        for (unsigned i = sounding->len; i-- > 0;) {
            if (((tonal_note *)sounding->pdata[i])->end <= state->now + SLACK_SECONDS)
                g_ptr_array_remove_index(sounding, i);
        }
    }
    state->now = time;
}

static int by_start_and_part(const void *a, const void *b)
{
    const tonal_note *first = a, *second = b;
    int order = (first->start > second->start) - (first->start < second->start);
    return order ? order : (int)first->part - (int)second->part;
}

void tonal_arpeggiate(tonal_tune *tune, unsigned channels)
{
    if (tune->part_count > channels)
        merge_parts(tune, channels);
    g_autoptr(GPtrArray) sounding = g_ptr_array_new();
    sweep state = {tune, sounding, .out = g_array_new(false, false, sizeof(tonal_note))};
    for (unsigned part = 0; part < tune->part_count; part++) {
        for (unsigned i = 0; i < tune->notes->len; i++) {
            tonal_note *note = tonal_note_at(tune, i);
            if (note->part == part) {
                play_until(&state, note->start);
                g_ptr_array_add(sounding, note);
            }
        }
        play_until(&state, INFINITY);
    }
    g_array_unref(tune->notes);
    tune->notes = state.out;
    g_array_sort(tune->notes, by_start_and_part);
}
