#include "audio/loudness_profile.h"

#include "audio/spectrum.h"

#include <math.h>

enum { RATES_AN_OCTAVE = 16, WINDOW = 1024, BINS = WINDOW / 2, MOST_WINDOWS = 96 };

#define PASSBAND 0.475        // of the rate: where the resampler is 3 dB down
#define LOUDNESS_EXPONENT 0.3 // Stevens's law: ten decibels double the loudness
#define MASKED 1e-6 // the share of the strongest band's power under which nothing is heard

double fit_rate(int index)
{
    int step = 2 * RATES_AN_OCTAVE - index % RATES_AN_OCTAVE;
    return ldexp(SAMPLE_OUTPUT_RATE * step / (2.0 * RATES_AN_OCTAVE), -(index / RATES_AN_OCTAVE));
}

// The ear's sensitivity as a ratio of powers, from Terhardt's formula for the threshold of hearing.
// That is steeper at both ends than hearing is at a game's level, so half of it is taken.
static double sensitivity(double hertz)
{
    double khz = hertz / 1000;
    double threshold_db =
        3.64 * pow(khz, -0.8) - 6.5 * exp(-0.6 * pow(khz - 3.3, 2)) + 0.001 * pow(khz, 4);
    return pow(10, -threshold_db / 20);
}

// The width of the ear's filter there, after Glasberg and Moore.
static double bandwidth(double hertz)
{
    return 24.7 + 0.108 * hertz;
}

// Leaves in `bands` the weighted power in the ear's filter around each bin, and returns the most.
static double excite(const double *power, const double *weights, double bin_hertz, double *bands)
{
    double below[BINS + 1] = {0}, strongest = 0;
    for (int bin = 0; bin < BINS; bin++)
        below[bin + 1] = below[bin] + power[bin] * weights[bin];
    for (int bin = 0; bin < BINS; bin++) {
        int reach = (int)(bandwidth(bin * bin_hertz) / bin_hertz / 2);
        // Only downwards, so that a tone is lost when the cut-off passes it and no sooner.
        bands[bin] = below[MIN(bin + 2 * reach + 1, BINS)] - below[bin];
        strongest = MAX(strongest, bands[bin]);
    }
    return strongest;
}

void measure_loudness_lost(const clip *audio, float lost[FIT_RATE_COUNT])
{
    double bin_hertz = audio->rate / WINDOW, weights[BINS] = {0}, loudness[BINS] = {0};
    for (int bin = 1; bin < BINS; bin++)
        weights[bin] = sensitivity(bin * bin_hertz);

    size_t windows = MIN(audio->frames / (WINDOW / 2) + 1, MOST_WINDOWS);
    g_autoptr(spectrum) transform = spectrum_new(WINDOW);
    g_autofree double *bands = g_new(double, windows *BINS);
    double strongest = 0;
    for (size_t i = 0; i < windows; i++) {
        double power[BINS] = {0};
        spectrum_add_power(transform, audio, (2 * i + 1) * audio->frames / (2 * windows), power);
        strongest = fmax(strongest, excite(power, weights, bin_hertz, bands + i * BINS));
    }
    double floor = strongest * MASKED, floor_loudness = pow(floor, LOUDNESS_EXPONENT), total = 0;
    for (size_t i = 0; i < windows * BINS; i++) {
        double heard = bands[i] > floor ? pow(bands[i], LOUDNESS_EXPONENT) - floor_loudness : 0;
        heard /= bandwidth((double)(i % BINS) * bin_hertz);
        loudness[i % BINS] += heard;
        total += heard;
    }
    double above = 0;
    for (int index = 0, bin = BINS - 1; index < FIT_RATE_COUNT; index++) {
        for (; bin > 0 && bin * bin_hertz > fit_rate(index) * PASSBAND; bin--)
            above += loudness[bin];
        lost[index] = total > 0 ? (float)(above / total) : 0;
    }
}
