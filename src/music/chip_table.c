#include "music/chip_table.h"

#include <glib.h>
#include <math.h>

const chip_table HELD_TONE = {.name = "plain"};
const chip_table STRUCK_TONE = {"struck", 0.04, .volume = {2, (const double[]){0, -4}}};

static int whole_frames(double seconds, double rate)
{
    return MAX(1, (int)lround(seconds * rate));
}

double chip_column_at(const chip_column *column, double row_seconds, chip_moment when)
{
    if (!column->count)
        return 0;
    unsigned row = (unsigned)(when.frame / whole_frames(row_seconds, when.rate));
    unsigned repeated = CLAMP(column->loop_rows, 1, column->count);
    unsigned first = column->count - repeated;
    return column->rows[row < first ? row : first + (row - first) % repeated];
}

int chip_arpeggio_frames(const chip_table *table, double rate)
{
    static const double USUAL_SECONDS = 0.03;
    return whole_frames(table->arpeggio.seconds ? table->arpeggio.seconds : USUAL_SECONDS, rate);
}

double chip_table_steps_and_slide(const chip_table *table, chip_moment when)
{
    double cents = chip_column_at(&table->pitch, table->row_seconds, when);
    const chip_column *steps = &table->arpeggio.steps;
    if (steps->count)
        cents += steps->rows[when.frame / chip_arpeggio_frames(table, when.rate) % steps->count];
    if (table->slide.seconds > 0) {
        double from = table->slide.is_from_before ? when.cents_before : table->slide.from;
        double done = fmin(1, (double)when.frame / whole_frames(table->slide.seconds, when.rate));
        cents += from + (table->slide.to - from) * done;
    }
    return cents;
}

static double vibrato_cents(const chip_table *table, chip_moment when)
{
    enum { SHORTEST_PERIOD = 4 };
    int frame = when.frame - (int)lround(table->vibrato.delay * when.rate);
    if (frame < 0 || table->vibrato.hertz <= 0)
        return 0;
    int period = MAX(SHORTEST_PERIOD, whole_frames(1 / table->vibrato.hertz, when.rate));
    return table->vibrato.cents * sin(2 * G_PI * (frame % period) / period);
}

// The attack's last frame is at full level, so that its first is never silent.
static double envelope_decibels(const chip_envelope *shape, chip_moment when)
{
    int attack = whole_frames(shape->attack, when.rate);
    if (when.frame + 1 < attack)
        return fmax(20 * log10((when.frame + 1.0) / attack), CHIP_SILENT_DB + 2);
    double seconds = (when.frame + 1 - attack) / when.rate;
    if (seconds < shape->decay)
        return shape->sustain * seconds / shape->decay;
    double faded = shape->fade > 0 ? (seconds - shape->decay) / shape->fade : 0;
    return shape->sustain + fmin(0, CHIP_SILENT_DB - shape->sustain) * faded;
}

static double decibels_at(const chip_table *table, chip_moment when)
{
    double fallen = 0;
    if (!table->is_drum && when.frame >= when.held) {
        double seconds = (when.frame - when.held + 1) / when.rate;
        fallen = CHIP_SILENT_DB * seconds / fmax(table->envelope.release, seconds);
        when.frame = MAX(when.held - 1, 0);
    }
    double decibels = envelope_decibels(&table->envelope, when) + fallen +
                      chip_column_at(&table->volume, table->row_seconds, when);
    return decibels > CHIP_SILENT_DB ? decibels : -INFINITY;
}

static unsigned row_count(const chip_table *table)
{
    return MAX(MAX(table->volume.count, table->pitch.count), MAX(table->wave.count, 1));
}

static double envelope_seconds(const chip_envelope *shape)
{
    if (shape->sustain <= CHIP_SILENT_DB)
        return shape->attack + shape->decay * CHIP_SILENT_DB / shape->sustain;
    return shape->fade > 0 ? shape->attack + shape->decay + shape->fade : INFINITY;
}

// A drum whose envelope never ends it stops after its last row.
static bool is_past_rows(const chip_table *table, chip_moment when)
{
    return table->is_drum && isinf(envelope_seconds(&table->envelope)) &&
           when.frame / whole_frames(table->row_seconds, when.rate) >= (int)row_count(table);
}

chip_state chip_table_at(const chip_table *table, chip_moment when)
{
    return (chip_state){
        .cents = chip_table_steps_and_slide(table, when) + vibrato_cents(table, when),
        .decibels = is_past_rows(table, when) ? -INFINITY : decibels_at(table, when),
        .wave = (chip_wave)chip_column_at(&table->wave, table->row_seconds, when),
    };
}

double chip_table_seconds(const chip_table *table, double held)
{
    double seconds = envelope_seconds(&table->envelope);
    if (!table->is_drum)
        return fmin(seconds, held + table->envelope.release);
    return isinf(seconds) ? row_count(table) * table->row_seconds : seconds;
}
