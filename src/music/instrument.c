#include "music/instrument.h"

#include <math.h>

const chip_table HELD_TONE = {1, 1, (const double[]){0}};
const chip_table STRUCK_TONE = {0.04, 2, (const double[]){0, -4}};

double chip_table_decibels(const chip_table *table, double seconds)
{
    return table->decibels[(unsigned)CLAMP(seconds / table->row_seconds, 0, table->row_count - 1)];
}

// Has only the harmonics that a cycle of this many frames can hold.
static double square_wave(unsigned frame, unsigned cycle)
{
    enum { HIGHEST_HARMONIC = 127 };
    double sum = 0;
    for (unsigned harmonic = 1; 2 * harmonic < cycle && harmonic <= HIGHEST_HARMONIC; harmonic += 2)
        sum += sin(2 * G_PI * harmonic * frame / cycle) / harmonic;
    return sum * 4 / G_PI;
}

// Each octave has its own sample, of its A, so that high notes do not alias nor low ones dull.
void instrument_render_table(instrument *self, double pitch, sample_pool *pool)
{
    enum { A4_CENTS = 6900, A4_CYCLE = 56, RATE = 440 * A4_CYCLE, LOWEST = -5, HIGHEST = 3 };
    enum { PEAK = INT16_MAX / 2 }; // as a `synth` layer at 0 dB
    int octave = (int)CLAMP(lround((pitch - A4_CENTS) / 1200), LOWEST, HIGHEST);
    const chip_table *table = self->table;
    self->root = A4_CENTS + 1200 * octave;
    g_autofree char *name = g_strdup_printf("square wave A%d", 4 + octave);
    unsigned cycle = (unsigned)ldexp(A4_CYCLE, -octave);
    double last_row = table->row_seconds * (table->row_count - 1);
    uint32_t loop_start = (uint32_t)ceil(last_row * RATE), length = loop_start + cycle;
    g_autofree int16_t *frames = g_new(int16_t, length);
    for (uint32_t i = 0; i < length; i++) {
        double gain = pow(10, chip_table_decibels(table, (i + 0.5) / RATE) / 20);
        frames[i] = (int16_t)lround(PEAK * gain * square_wave(i, cycle));
    }
    self->sample =
        sample_pool_add(pool, &(sample_frames){name, frames, length, loop_start, RATE, NULL});
}
