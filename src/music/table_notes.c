#include "music/table_notes.h"

#include "music/table_sample.h"

#include <math.h>

enum { STATE_RATE = 100, MOST_STATES = 2000000 };

static const double ENVELOPE_RANGE_DB = 96;
// The song player's own vibrato goes no deeper.
static const double DEEPEST_VIBRATO_CENTS = 290;

// The chips' envelopes have only one fall before the release, so where a table has both a decay and
// a fade, the note's states make the first.
static bool fades(const chip_envelope *shape)
{
    return shape->fade > 0 && shape->sustain > CHIP_SILENT_DB;
}

static envelope envelope_of(const chip_table *table)
{
    // The least that keeps a sample of the tone from clicking.
    static const double ATTACK = 0.002, RELEASE = 0.03;
    const chip_envelope *shape = &table->envelope;
    if (table->is_drum)
        return (envelope){.sustain = 1, .release = RELEASE};
    envelope result = {
        .attack = fmax(shape->attack, ATTACK),
        .sustain = shape->sustain > CHIP_SILENT_DB ? 1 + shape->sustain / ENVELOPE_RANGE_DB : 0,
        .release = fmax(shape->release * ENVELOPE_RANGE_DB / -CHIP_SILENT_DB, RELEASE),
    };
    if (fades(shape)) {
        result.hold = shape->decay;
        result.decay = shape->fade * ENVELOPE_RANGE_DB / (shape->sustain - CHIP_SILENT_DB);
        result.sustain = 0;
    } else if (shape->sustain < 0) {
        result.decay = shape->decay * ENVELOPE_RANGE_DB / -shape->sustain;
    }
    return result;
}

static double stepped_gain(const chip_table *table, chip_moment when)
{
    const chip_envelope *shape = &table->envelope;
    when.frame = MIN(when.frame, when.held - 1);
    double decibels = chip_column_at(&table->volume, table->row_seconds, when);
    if (decibels <= CHIP_SILENT_DB)
        return 0;
    double fallen = fmax(0, when.frame / when.rate - shape->attack);
    if (fades(shape))
        decibels += round(shape->sustain * (fallen < shape->decay ? fallen / shape->decay : 1));
    return pow(10, decibels / 20);
}

// From then on, its states would all be the same.
static double settling_seconds(const chip_table *table)
{
    if (table->arpeggio.steps.count > 1 || table->volume.loop_rows > 1 ||
        table->pitch.loop_rows > 1 || table->vibrato.cents > DEEPEST_VIBRATO_CENTS)
        return INFINITY;
    double row = fmax(1, round(table->row_seconds * STATE_RATE)) / STATE_RATE;
    double decay = fades(&table->envelope) ? table->envelope.attack + table->envelope.decay : 0;
    return fmax(fmax(decay, table->slide.seconds),
                row * MAX(table->volume.count, table->pitch.count));
}

static void add_states(const score *song, score_note *note)
{
    const chip_table *table = note->instrument.table;
    const note_state first = *note_state_at(note, 0);
    bool steps_vibrato = table->vibrato.cents > DEEPEST_VIBRATO_CENTS;
    double start = score_seconds(song, note->start);
    double held = score_seconds(song, MIN(note->release, song->length)) - start;
    double seconds = fmin(settling_seconds(table), chip_table_seconds(table, held));
    chip_moment when = {0, STATE_RATE, MAX(1, (int)lround(held * STATE_RATE)),
                        note->instrument.cents_before};
    for (; when.frame <= ceil(seconds * STATE_RATE); when.frame++) {
        double gain = stepped_gain(table, when);
        double cents = steps_vibrato ? chip_table_at(table, when).cents
                                     : chip_table_steps_and_slide(table, when);
        note_set_state(note,
                       &(note_state){score_tick_at(song, start + when.frame / when.rate),
                                     first.left * gain, first.right * gain, first.pitch + cents,
                                     steps_vibrato ? 0 : table->vibrato.cents});
    }
    note->instrument.vibrato_hertz = table->vibrato.hertz;
    note->instrument.vibrato_delay = table->vibrato.delay;
}

// Notes of one table and one octave share the work, since a score can have a million notes.
static void give_sample(score_note *note, double pitch, GHashTable *rendered, sample_pool *pool)
{
    enum { OCTAVES = 32, A_CENTS = 900 };
    instrument *played = &note->instrument;
    instrument *by_octave = g_hash_table_lookup(rendered, played->table);
    if (!by_octave)
        g_hash_table_insert(rendered, (void *)played->table,
                            by_octave = g_new0(instrument, OCTAVES));
    double octave = CLAMP(floor((pitch - A_CENTS) / 1200 + 0.5), -1, OCTAVES - 2);
    instrument *known = &by_octave[(int)octave + 1];
    if (!known->sample) {
        *known = *played;
        instrument_render_table(known, pitch, pool);
    }
    played->sample = known->sample;
    played->root = known->root;
}

bool score_play_tables_as_samples(score *song, sample_pool *pool, diagnostics *diag)
{
    g_autoptr(GHashTable) rendered = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    size_t states = 0;
    for (unsigned i = 0; i < song->notes->len; i++) {
        score_note *note = score_note_at(song, i);
        const chip_table *table = note->instrument.table;
        if (note->instrument.sample)
            continue;
        note->instrument.shape = envelope_of(table);
        double pitch = note_state_at(note, 0)->pitch;
        if (!table->is_drum && table->pitch.count)
            pitch += table->pitch.rows[table->pitch.count - 1];
        give_sample(note, pitch, rendered, pool);
        if (table->is_drum)
            note->release = SCORE_NEVER;
        else
            add_states(song, note);
        if ((states += note->states->len) > MOST_STATES)
            return report_error(diag, score_note_position(song, note),
                                "by this note the instruments have changed pitch or level two "
                                "million times; use 'loop' in place of long repeats");
    }
    return true;
}
