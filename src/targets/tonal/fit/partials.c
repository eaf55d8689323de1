#include "targets/tonal/fit/partials.h"

#include "targets/tonal/fit/hearing.h"

#include <glib.h>
#include <math.h>

enum { BINS = PARTIALS_SIZE / 2, SIDE = 20, LOBE = 2, MOST_PEAKS = 64, MOST_NOTES = 4 };
enum { MOST_HARMONIC = 32 };

static const float PROMINENCE = 20;     // over the bins around it, which noise seldom reaches
static const float FAINTEST = 1e-3F;    // of the highest bin
static const float UNEXPLAINED = 0.15F; // the share of the partials' power that needs no note
static const double MISTUNING = 0.008;

typedef struct peak {
    double hertz;
    float power;
} peak;

// Whether it stands out from at least a quarter of the bins on one side.
static bool stands_out(const float *power, int bin, int direction)
{
    int lower = 0, count = 0;
    for (int i = bin + direction; count < SIDE && i >= 0 && i < BINS; i += direction, count++)
        lower += power[i] * PROMINENCE < power[bin];
    return 4 * lower >= count;
}

static unsigned find_peaks(const float *power, peak *peaks)
{
    float highest = 0;
    for (int i = 0; i < BINS; i++)
        highest = MAX(highest, power[i]);
    unsigned count = 0;
    for (int i = SIDE / 2; i < BINS - LOBE && count < MOST_PEAKS; i++) {
        if (power[i] <= highest * FAINTEST || power[i] <= power[i - 1] || power[i] < power[i + 1] ||
            !stands_out(power, i, -1) || !stands_out(power, i, 1))
            continue;
        float sum = 0, moment = 0;
        for (int k = -LOBE; k <= LOBE; k++) {
            sum += power[i + k];
            moment += (float)k * power[i + k];
        }
        peaks[count++] = (peak){((float)i + moment / sum) * HEARING_RATE / PARTIALS_SIZE, sum};
    }
    return count;
}

static bool is_harmonic(double hertz, double fundamental)
{
    double number = round(hertz / fundamental);
    return number <= MOST_HARMONIC && fabs(number * fundamental / hertz - 1) < MISTUNING;
}

// Silences the peaks of the harmonic series that has the most power, and returns that.
static float remove_strongest_note(peak *peaks, unsigned count)
{
    double best = 0;
    float most = 0;
    for (unsigned i = 0; i < count; i++) {
        float sum = 0;
        for (unsigned k = 0; k < count; k++)
            sum += is_harmonic(peaks[k].hertz, peaks[i].hertz) ? peaks[k].power : 0;
        best = sum > most ? peaks[i].hertz : best;
        most = MAX(most, sum);
    }
    for (unsigned i = 0; i < count; i++)
        peaks[i].power = is_harmonic(peaks[i].hertz, best) ? 0 : peaks[i].power;
    return most;
}

partials find_partials(const float *power)
{
    peak peaks[MOST_PEAKS];
    unsigned count = find_peaks(power, peaks);
    float total = 0, in_peaks = 0;
    for (int i = 0; i < BINS; i++)
        total += power[i];
    for (unsigned i = 0; i < count; i++)
        in_peaks += peaks[i].power;
    partials found = {count ? MIN(1, in_peaks / total) : 0, 0};
    for (float left = in_peaks; left > UNEXPLAINED * in_peaks && found.notes < MOST_NOTES;
         found.notes++)
        left -= remove_strongest_note(peaks, count);
    return found;
}
