#include "targets/tonal/fit/hearing.h"

#include <glib.h>
#include <math.h>

// The shares of the profile. Broad bands give timbre, and credit for a pitch that is only near.
// Registers, which are wider still, choose among pitches that are all far off.
static const float BROAD_SHARE = 0.35F, SHORT_SHARE = 0.27F, LONG_SHARE = 0.25F,
                   REGISTER_SHARE = 0.13F;
// Loudness grows more slowly than power, so the weak bands count for more than their power.
static const float BROAD_EXPONENT = 0.42F, NARROW_EXPONENT = 0.5F;
static const float RIPPLE_FLOOR = 1e-6F; // of the highest power

enum { RIPPLE_REACH = 20 }; // bins to each side, over which the slope is taken

// A triangle over some bins, with the ear's weights.
typedef struct band {
    int first, count;
    float *weights;
} band;

static band bands[PROFILE_SIZE];

double ear_weight(double hertz)
{
    const double lowest = 220, highest = 9000;
    return hertz * hertz / (hertz * hertz + lowest * lowest) / (1 + pow(hertz / highest, 4));
}

static band band_between(double low, double centre, double high, int size)
{
    double bin_hertz = (double)HEARING_RATE / size;
    int first = (int)MAX(0, low / bin_hertz) + 1, last = MIN((int)(high / bin_hertz), size / 2 - 1);
    band made = {first, MAX(last - first + 1, 0), g_new(float, MAX(last - first + 1, 1))};
    for (int i = 0; i < made.count; i++) {
        double hertz = (first + i) * bin_hertz, edge = hertz < centre ? low : high;
        made.weights[i] = (float)((hertz - edge) / (centre - edge) * ear_weight(hertz));
    }
    return made;
}

// Bands a bin apart, until that is less than `ratio` of their frequency.
static void make_narrow_bands(band *out, int count, int size, double ratio)
{
    double bin_hertz = (double)HEARING_RATE / size, low = 0, centre = bin_hertz;
    for (int i = 0; i < count; i++) {
        double high = centre + MAX(bin_hertz, centre * ratio);
        out[i] = band_between(low, centre, high, size);
        low = centre;
        centre = high;
    }
}

// Glasberg and Moore's scale of equivalent rectangular bandwidths.
static double hertz_of_erb(double number)
{
    return (pow(10, number / 21.4) - 1) / 0.00437;
}

static void make_broad_bands(band *out, int count, double spacing, double reach)
{
    for (int i = 0; i < count; i++) {
        double number = 1 + i * spacing;
        out[i] = band_between(hertz_of_erb(number - reach), hertz_of_erb(number),
                              hertz_of_erb(number + reach), SHORT_SIZE);
    }
}

static void *make_bands(void *unused G_GNUC_UNUSED)
{
    make_broad_bands(bands, BROAD_BANDS, 0.6, 1.6);
    make_broad_bands(bands + PROFILE_SIZE - REGISTER_BANDS, REGISTER_BANDS, 3.4, 7);
    make_narrow_bands(bands + BROAD_BANDS, SHORT_BANDS, SHORT_SIZE, 0.026);
    make_narrow_bands(bands + BROAD_BANDS + SHORT_BANDS, LONG_BANDS, LONG_SIZE, 0.021);
    return NULL;
}

static void fill_profile(const float *power, int first, int count, float exponent, float share,
                         float *profile)
{
    float total = 0;
    for (int i = first; i < first + count; i++) {
        float sum = 0;
        for (int k = 0; k < bands[i].count; k++)
            sum += bands[i].weights[k] * power[bands[i].first + k];
        profile[i] = powf(sum, exponent);
        total += profile[i] * profile[i];
    }
    for (int i = first; i < first + count; i++)
        profile[i] *= isnormal(total) ? sqrtf(share / total) : 0;
}

static void fill_ripple(const float *power, int count, float *ripple)
{
    float highest = 0, roots[SHORT_RIPPLE_SIZE], sums[SHORT_RIPPLE_SIZE + 1] = {0};
    for (int i = 0; i < count; i++)
        highest = MAX(highest, power[i]);
    for (int i = 0; i < count; i++) {
        roots[i] = sqrtf(sqrtf(power[i] + highest * RIPPLE_FLOOR));
        sums[i + 1] = sums[i] + roots[i];
    }
    for (int i = 0; i < count; i++) {
        int reach = MIN(RIPPLE_REACH, MIN(i, count - 1 - i));
        float slope = (sums[i + reach + 1] - sums[i - reach]) / (float)(2 * reach + 1);
        ripple[i] = slope > 0 ? (roots[i] - slope) / (roots[i] + slope) : 0;
    }
}

void hear_frame(const frame_spectra *spectra, heard_frame *heard)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, make_bands, NULL);
    fill_profile(spectra->short_power, 0, BROAD_BANDS, BROAD_EXPONENT, BROAD_SHARE, heard->profile);
    fill_profile(spectra->short_power, BROAD_BANDS, SHORT_BANDS, NARROW_EXPONENT, SHORT_SHARE,
                 heard->profile);
    fill_profile(spectra->long_power, BROAD_BANDS + SHORT_BANDS, LONG_BANDS, NARROW_EXPONENT,
                 LONG_SHARE, heard->profile);
    fill_profile(spectra->short_power, PROFILE_SIZE - REGISTER_BANDS, REGISTER_BANDS,
                 NARROW_EXPONENT, REGISTER_SHARE, heard->profile);
    fill_ripple(spectra->short_power, SHORT_RIPPLE_SIZE, heard->short_ripple);
    fill_ripple(spectra->long_power, LONG_RIPPLE_SIZE, heard->long_ripple);
}
