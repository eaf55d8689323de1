// Finds the pitch of a sample that has no one period, such as a chord or a bell, from its spectrum.
#include "targets/tonal/arranger/draft.h"

#include "base/note_names.h"

#include <math.h>

enum { LOWEST_CENTS = 2400, HIGHEST_CENTS = 10000, BIN_CENTS = 20, OCTAVE_CENTS = 1200 };
enum { BINS = (HIGHEST_CENTS - LOWEST_CENTS) / BIN_CENTS, MOST_FRAMES = 4096 };

// The share of the power that lies at one frequency, in cycles a frame: Goertzel's algorithm.
static double power_share(const float *frames, uint32_t available, double cycles)
{
    enum { PERIODS = 48 };
    uint32_t count = (uint32_t)fmin(available, PERIODS / cycles);
    double coefficient = 2 * cos(2 * G_PI * cycles), now = 0, before = 0, total = 0;
    for (uint32_t i = 0; i < count; i++) {
        double next = frames[i] + coefficient * now - before;
        before = now;
        now = next;
        total += frames[i] * frames[i];
    }
    double power = now * now + before * before - coefficient * now * before;
    return total > 0 ? 2 * power / count / total : 0;
}

static void measure_spectrum(const instrument_sample *sample, double rate, double *shares)
{
    float frames[MOST_FRAMES] = {0};
    bool loops = instrument_sample_loops(sample);
    uint32_t start = loops ? sample->loop_start : MIN(sample->length / 8, MOST_FRAMES / 4);
    uint32_t count = loops ? MOST_FRAMES : MIN(MOST_FRAMES, sample->length - start);
    for (uint32_t i = 0; i < count; i++)
        frames[i] = sample->frames[start + i % (sample->length - start)];
    for (int bin = 0; bin < BINS; bin++) {
        double key = (double)(LOWEST_CENTS + bin * BIN_CENTS) / CENTS_PER_SEMITONE;
        double cycles = note_to_hertz(key) / rate;
        shares[bin] = cycles < 0.5 ? power_share(frames, count, cycles) : 0;
    }
}

static double share_near(const double *shares, double cents)
{
    int middle = (int)lround((cents - LOWEST_CENTS) / BIN_CENTS);
    double most = 0;
    for (int bin = MAX(middle - 1, 0); bin <= MIN(middle + 1, BINS - 1); bin++)
        most = fmax(most, shares[bin]);
    return most;
}

// In the octaves round a pitch.
static double class_share(const double *shares, double cents)
{
    return fmax(share_near(shares, cents), fmax(share_near(shares, cents - OCTAVE_CENTS),
                                                share_near(shares, cents + OCTAVE_CENTS)));
}

// Of the major and minor triads that have the strongest partial, the one whose weakest note is
// strongest.
static heard_pitch find_triad(const double *shares, double strongest)
{
    static const double LEAST_SHARE = 0.08; // of the strongest
    enum { MINOR_THIRD = 3, MAJOR_THIRD = 4, FIFTH = 7 };
    heard_pitch best = {.cents = strongest};
    double most = LEAST_SHARE * share_near(shares, strongest);
    for (int third = MINOR_THIRD; third <= MAJOR_THIRD; third++) {
        const int steps[] = {0, third, FIFTH};
        for (size_t place = 0; place < G_N_ELEMENTS(steps); place++) {
            double root = strongest - steps[place] * CENTS_PER_SEMITONE, weakest = 1;
            for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
                weakest = fmin(weakest, class_share(shares, root + steps[i] * CENTS_PER_SEMITONE));
            if (weakest > most) {
                most = weakest;
                best = (heard_pitch){root, third};
            }
        }
    }
    return best;
}

// A period of a few frames, or of a slightly inharmonic sound, can be a semitone out. Returns the
// pitch of which `partial` is a low harmonic, if that is near.
static double refine_pitch(double by_period, double partial)
{
    enum { HARMONICS = 4, LEAST_CENTS = 15, MOST_CENTS = 170 };
    for (int harmonic = 1; harmonic <= HARMONICS; harmonic++) {
        double off = partial - OCTAVE_CENTS * log2(harmonic) - by_period;
        if (fabs(off) > LEAST_CENTS && fabs(off) < MOST_CENTS)
            return by_period + off;
    }
    return by_period;
}

heard_pitch hear_pitch(const instrument_sample *sample, double rate, double by_period)
{
    static const double LEAST_SHARE = 0.1, CLEAR_SHARE = 0.25, AUDIBLE_SHARE = 0.04;
    enum { FOURTH_HARMONIC_CENTS = 2450 };
    double shares[BINS];
    measure_spectrum(sample, rate, shares);
    int top = 0;
    for (int bin = 0; bin < BINS; bin++)
        top = shares[bin] > shares[top] ? bin : top;
    double strongest = LOWEST_CENTS + top * BIN_CENTS;
    if (by_period > 0 && shares[top] > CLEAR_SHARE)
        by_period = refine_pitch(by_period, strongest);
    double low_harmonics =
        fmax(share_near(shares, by_period), share_near(shares, by_period + OCTAVE_CENTS));
    if (shares[top] < LEAST_SHARE || (by_period > 0 && low_harmonics > AUDIBLE_SHARE * shares[top]))
        return (heard_pitch){.cents = by_period};
    heard_pitch heard = find_triad(shares, strongest);
    bool is_harmonic = by_period > 0 && strongest - by_period < FOURTH_HARMONIC_CENTS;
    return !heard.third && is_harmonic ? (heard_pitch){.cents = by_period} : heard;
}
