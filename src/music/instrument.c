#include "music/instrument.h"

#include <math.h>

instrument instrument_of_table(const chip_table *table)
{
    // The envelope only keeps a sample of the tone from clicking.
    return (instrument){table, .is_drum = table->is_drum,
                        .shape = {.attack = 0.002, .sustain = 1, .release = 0.03}};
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
    self->root = A4_CENTS + 1200 * octave;
    g_autofree char *name = g_strdup_printf("square wave A%d", 4 + octave);
    unsigned cycle = (unsigned)ldexp(A4_CYCLE, -octave);
    g_autofree int16_t *frames = g_new(int16_t, cycle);
    for (uint32_t i = 0; i < cycle; i++)
        frames[i] = (int16_t)lround(PEAK * square_wave(i, cycle));
    self->sample = sample_pool_add(pool, &(sample_frames){name, frames, cycle, 0, RATE, NULL});
}
