#include "targets/tonal/tune.h"

#include "music/built_in.h"
#include "targets/tonal/arpeggio.h"
#include "targets/tonal/arranger.h"

#include <math.h>

// The start of a message about a note that has no place in a text to point to.
static char *note_prefix(const tonal_tune *tune, const tonal_note *note)
{
    const char *track = tune->song->track_names->pdata[note->written->track];
    return tune->song->text.text ? g_strdup("")
                                 : g_strdup_printf("'%s' at %.2f s: ", track, note->start);
}

void tonal_warn(const tonal_tune *tune, const tonal_note *note, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *prefix = note_prefix(tune, note);
    report_warning(tune->diag, score_note_position(tune->song, note->written), "%s%s", prefix,
                   text);
}

int tonal_frame_at(double seconds, double rate)
{
    return (int)lround(seconds * rate);
}

int tonal_tune_frames(const tonal_tune *tune, double rate)
{
    return MAX(1, tonal_frame_at(tune->seconds, rate));
}

tonal_loop tonal_tune_loop(const tonal_tune *tune, double rate)
{
    const score *song = tune->song;
    int start = tonal_frame_at(score_seconds(song, song->loop_start), rate);
    int end = tonal_frame_at(score_seconds(song, song->loop_end), rate);
    start = MIN(start, tonal_tune_frames(tune, rate) - 1);
    return (tonal_loop){song->has_loop ? start : TONAL_NO_LOOP, .end = MAX(end, start + 1)};
}

// Rounded, so that a level that was written in decibels comes back as that very number.
static double decibels_of(const note_state *state)
{
    return round(20e6 * log10(note_state_gain(state))) / 1e6;
}

static const note_state *written_state(const tonal_tune *tune, const tonal_note *note,
                                       double seconds)
{
    if (note->written->states->len == 1)
        return note_state_at(note->written, 0);
    uint32_t tick = score_tick_at(tune->song, CLAMP(seconds, note->start, note->end));
    return note_state_on(note->written, MIN(tick, score_tick_at(tune->song, note->end) - 1));
}

static double written_decibels(const tonal_tune *tune, const tonal_note *note, double seconds)
{
    return note->is_steady ? note->decibels : decibels_of(written_state(tune, note, seconds));
}

bool tonal_is_plain(const tonal_note *note)
{
    return (note->table == &HELD_TONE || note->table == &STRUCK_TONE) && !note->chord_size;
}

int tonal_held_frames(const tonal_note *note, double rate)
{
    // Keeps a length that lies between two frames from rounding either way by where it starts.
    static const double SLACK = 1e-7;
    return note->is_released ? MAX(1, tonal_frame_at(note->end - note->start + SLACK, rate))
                             : G_MAXINT;
}

// How far a written note has been bent from the semitone that stands for it.
static double bend_at(const tonal_tune *tune, const tonal_note *note, double seconds)
{
    double bend =
        written_state(tune, note, seconds)->pitch - note_state_at(note->written, 0)->pitch;
    return bend - CENTS_PER_SEMITONE * round(bend / CENTS_PER_SEMITONE);
}

chip_state tonal_state_at(const tonal_tune *tune, const tonal_note *note, int frame, double rate)
{
    int held = tonal_held_frames(note, rate);
    int before =
        tonal_frame_at(note->start - score_seconds(tune->song, note->written->start), rate);
    chip_moment when = {before + frame, rate, held == G_MAXINT ? held : before + held,
                        note->written->instrument.cents_before};
    chip_state state = chip_table_at(note->table, when);
    // Vibrato cannot be heard in an arpeggio, and would only keep its frames from repeating.
    if (note->chord_size)
        state.cents = chip_table_steps_and_slide(note->table, when);
    double seconds = note->start + (frame + 0.5) / rate;
    unsigned step = (unsigned)(frame / chip_arpeggio_frames(note->table, rate));
    state.cents += note->table->is_drum ? note->table->drum_pitch : note->key * CENTS_PER_SEMITONE;
    state.cents += note->chord_size ? note->chord[step % note->chord_size] * CENTS_PER_SEMITONE
                                    : bend_at(tune, note, seconds);
    state.decibels += written_decibels(tune, note, seconds);
    return state;
}

// Adds a note for each stretch of the written one between its changes of semitone.
static void add_notes(tonal_tune *tune, const score_note *written)
{
    const score *song = tune->song;
    double first = note_state_at(written, 0)->pitch / CENTS_PER_SEMITONE;
    uint32_t end = MIN(written->end, song->length);
    tonal_note *sounding = NULL;
    for (unsigned i = 0; i < written->states->len && note_state_at(written, i)->tick < end; i++) {
        const note_state *state = note_state_at(written, i);
        tonal_note note = {
            .written = written,
            .table = written->instrument.table,
            .start = score_seconds(song, state->tick),
            .end = score_seconds(song, end),
            .key = (int)(lround(first) + lround(state->pitch / CENTS_PER_SEMITONE - first)),
            .decibels = decibels_of(state),
            .is_steady = true,
            .is_slurred = sounding != NULL,
            .part = written->part,
        };
        if (sounding && sounding->key == note.key) {
            sounding->is_steady &= sounding->decibels == note.decibels;
            sounding->decibels = fmax(sounding->decibels, note.decibels);
            continue;
        }
        if (sounding)
            sounding->end = note.start;
        g_array_append_val(tune->notes, note);
        sounding = tonal_note_at(tune, tune->notes->len - 1);
    }
}

static int by_start(const void *a, const void *b)
{
    double first = ((const tonal_note *)a)->start, second = ((const tonal_note *)b)->start;
    return (first > second) - (first < second);
}

// Of drums that are struck together, keeps the one that would be missed most.
static void add_drum(tonal_tune *tune, const score_note *written)
{
    static const double TOGETHER_SECONDS = 0.01;
    const chip_table *table = written->instrument.table;
    tonal_note drum = {
        .written = written,
        .table = table,
        .start = score_seconds(tune->song, written->start),
        .key = (int)lround(table->drum_pitch / CENTS_PER_SEMITONE),
        .decibels = fmin(0, decibels_of(note_state_at(written, 0))),
        .is_steady = true,
        .part = written->part,
    };
    drum.end = drum.until = drum.start + chip_table_seconds(table, INFINITY);
    tonal_note *last = tune->drums->len ? tonal_drum_at(tune, tune->drums->len - 1) : NULL;
    if (last && drum.start - last->start < TOGETHER_SECONDS) {
        if (drum_precedence(table) < drum_precedence(last->table))
            *last = drum;
        return;
    }
    if (last)
        last->end = last->until = fmin(last->end, drum.start);
    g_array_append_val(tune->drums, drum);
}

static void gather_notes(tonal_tune *tune)
{
    for (unsigned i = 0; i < tune->song->notes->len; i++) {
        const score_note *written = score_note_at(tune->song, i);
        (written->instrument.is_drum ? add_drum : add_notes)(tune, written);
    }
    g_array_sort(tune->notes, by_start); // stable
}

static void find_endings(tonal_tune *tune)
{
    static const double SLACK = 1e-6;
    g_autofree const tonal_note **next = g_new0(const tonal_note *, tune->part_count);
    for (unsigned i = tune->notes->len; i-- > 0;) {
        tonal_note *note = tonal_note_at(tune, i);
        double struck = score_seconds(tune->song, note->written->start);
        double taken = next[note->part] ? next[note->part]->start : INFINITY;
        double silent = struck + chip_table_seconds(note->table, note->end - struck);
        note->is_released = note->end + SLACK < taken;
        note->until = CLAMP(silent, note->start, taken);
        next[note->part] = note;
    }
}

tonal_tune *tonal_tune_read(project *proj, const machine_sound *sound, unsigned channels,
                            diagnostics *diag)
{
    import_request request;
    if (!project_score_request(proj, sound, &request, diag))
        return NULL;
    request.wants_loop = tonal_wants_loop(&sound->keys);
    g_autoptr(tonal_tune) tune = g_new0(tonal_tune, 1);
    tune->notes = g_array_new(false, false, sizeof(tonal_note));
    tune->drums = g_array_new(false, false, sizeof(tonal_note));
    tune->diag = diag;
    tune->pool = request.pool = sample_pool_new();
    tune->song = score_import(sound->format, &request);
    if (tune->song && !tune->song->has_absolute_levels)
        arrange(tune, sound, channels, &request);
    const score *song = tune->song;
    if (!song)
        return NULL;
    tune->part_count = song->part_count;
    tune->seconds = score_seconds(song, song->length);
    gather_notes(tune);
    tonal_arpeggiate(tune, channels);
    find_endings(tune);
    return g_steal_pointer(&tune);
}

void tonal_tune_free(tonal_tune *tune)
{
    g_array_unref(tune->notes);
    g_array_unref(tune->drums);
    g_clear_pointer(&tune->song, score_free);
    sample_pool_free(tune->pool);
    g_free(tune);
}
