// A tone's spectra follow from one period of its wave, so no tone needs to be rendered.
#include "targets/tonal/fit/palette.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum { LINE_HERTZ = 2, LINES = HEARING_RATE / 2 / LINE_HERTZ, WHITE_LINE_HERTZ = 8 };
enum { LOBE_REACH = 5, LOBE_STEPS = 64 }; // in bins of a window's own length; and for each of those
enum { LONGEST_PITCHED_PATTERN = 93 };
static const double LOWEST_PITCH_HERTZ = 30, CLEAR_PITCH_HERTZ = 60;

typedef struct tone_maker {
    const fit_chip *chip;
    float lobe[LOBE_REACH * LOBE_STEPS + 1]; // how a Hann window spreads a line's power
    double harmonics[FIT_LONGEST_PATTERN];   // of the present wave, as a row of impulses
    float lines[LINES];
} tone_maker;

static double sinc(double x)
{
    return x == 0 ? 1 : sin(G_PI * x) / (G_PI * x);
}

static void find_harmonics(const fit_wave *wave, double *powers)
{
    double complex turns[FIT_LONGEST_PATTERN];
    for (unsigned i = 0; i < wave->length; i++)
        turns[i] = cexp(2 * G_PI * I * i / wave->length) / wave->length;
    for (unsigned k = 0; k < wave->length; k++) {
        double complex sum = 0;
        for (unsigned i = 0; i < wave->length; i++)
            sum += wave->is_high[i] ? turns[i * k % wave->length] : 0;
        powers[k] = 2 * creal(sum * conj(sum));
    }
}

// Returns the tone's mean square, as a recording's is measured.
static double find_lines(tone_maker *maker, const fit_tone *tone)
{
    unsigned length = maker->chip->waves[tone->wave].length;
    double spacing = length ? tone->step_hertz / length : WHITE_LINE_HERTZ, total = 0;
    double roll_off = maker->chip->roll_off_hertz;
    memset(maker->lines, 0, sizeof maker->lines);
    for (unsigned k = 1; k * spacing < (LINES - 1) * LINE_HERTZ; k++) {
        double hertz = k * spacing, held = sinc(hertz / tone->step_hertz);
        double power = length ? maker->harmonics[k % length] : spacing / tone->step_hertz / 2;
        power *= held * held / (roll_off > 0 ? 1 + hertz * hertz / (roll_off * roll_off) : 1);
        maker->lines[(int)(hertz / LINE_HERTZ + 0.5)] += (float)power;
        double passed = hertz * hertz / (hertz * hertz + LEVEL_CORNER_HERTZ * LEVEL_CORNER_HERTZ);
        total += power * passed * passed;
    }
    return total;
}

static void spread_lines(const tone_maker *maker, double window, int size, float *power)
{
    float stretch = (float)(window / size), reach = LOBE_REACH / stretch;
    for (int line = 0; line < LINES; line++) {
        if (maker->lines[line] == 0)
            continue;
        float centre = (float)(line * LINE_HERTZ * size) / HEARING_RATE;
        int last = MIN((int)(centre + reach), size / 2 - 1);
        for (int bin = (int)MAX(0, centre - reach + 1); bin <= last; bin++)
            power[bin] += maker->lines[line] *
                          maker->lobe[(int)(fabsf((float)bin - centre) * stretch * LOBE_STEPS)];
    }
}

static float tonality_of(const fit_wave *wave, const fit_tone *tone)
{
    if (wave->length == 0 || wave->length > LONGEST_PITCHED_PATTERN)
        return 0;
    double above = tone->step_hertz / wave->length - LOWEST_PITCH_HERTZ;
    return (float)CLAMP(above / (CLEAR_PITCH_HERTZ - LOWEST_PITCH_HERTZ), 0, 1);
}

// A wave so slow that its edges are heard as clicks has a rumble's spectrum, but not its sound.
static float rattle_of(const fit_wave *wave, const fit_tone *tone)
{
    const double smooth_edges_per_second = 160, handicap = 0.15;
    unsigned edges = 0;
    for (unsigned i = 0; i < wave->length; i++)
        edges += wave->is_high[i] != wave->is_high[(i + 1) % wave->length];
    double per_second = tone->step_hertz * (wave->length ? (double)edges / wave->length : 0.5);
    return (float)(handicap * MAX(0, 1 - per_second / smooth_edges_per_second));
}

static void set_column(const palette *self, float *table, unsigned tone, const float *values,
                       unsigned length)
{
    for (unsigned i = 0; i < length; i++)
        table[i * self->count + tone] = values[i];
}

static void add_tone(palette *self, tone_maker *maker, unsigned index)
{
    const fit_tone *tone = fit_tone_at(self->chip, index);
    const fit_wave *wave = &self->chip->waves[tone->wave];
    if (index == 0 || tone[-1].wave != tone->wave)
        find_harmonics(wave, maker->harmonics);
    self->amplitudes[index] = (float)sqrt(find_lines(maker, tone));
    self->tonalities[index] = tonality_of(wave, tone);
    self->handicaps[index] = tone->handicap + rattle_of(wave, tone);
    self->octaves[index] = (float)log2(tone->step_hertz);

    frame_spectra spectra = {0};
    spread_lines(maker, SHORT_WINDOW_FRAMES * HEARING_RATE / self->chip->frame_rate, SHORT_SIZE,
                 spectra.short_power);
    spread_lines(maker, LONG_SIZE, LONG_SIZE, spectra.long_power);
    heard_frame heard;
    hear_frame(&spectra, &heard);
    set_column(self, self->profiles, index, heard.profile, PROFILE_SIZE);
    for (unsigned i = 0; i < BROAD_BANDS; i++)
        self->broad_powers[i * self->count + index] = heard.profile[i] * heard.profile[i];
    set_column(self, self->short_ripples, index, heard.short_ripple, SHORT_RIPPLE_SIZE);
    set_column(self, self->long_ripples, index, heard.long_ripple, LONG_RIPPLE_SIZE);
}

palette *palette_new(const fit_chip *chip)
{
    size_t count = chip->tones->len;
    palette *self = g_new(palette, 1);
    *self = (palette){chip,
                      chip->tones->len,
                      g_new(float, PROFILE_SIZE *count),
                      g_new(float, SHORT_RIPPLE_SIZE *count),
                      g_new(float, LONG_RIPPLE_SIZE *count),
                      g_new(float, BROAD_BANDS *count),
                      g_new(float, count),
                      g_new(float, count),
                      g_new(float, count),
                      g_new(float, count)};
    g_autofree tone_maker *maker = g_new0(tone_maker, 1);
    maker->chip = chip;
    for (size_t i = 0; i < G_N_ELEMENTS(maker->lobe); i++) {
        double bins = ((double)i + 0.5) / LOBE_STEPS;
        maker->lobe[i] = (float)pow(sinc(bins) / (1 - bins * bins), 2);
    }
    for (unsigned i = 0; i < count; i++)
        add_tone(self, maker, i);
    return self;
}

void palette_free(palette *self)
{
    g_free(self->profiles);
    g_free(self->short_ripples);
    g_free(self->long_ripples);
    g_free(self->broad_powers);
    g_free(self->amplitudes);
    g_free(self->tonalities);
    g_free(self->handicaps);
    g_free(self->octaves);
    g_free(self);
}

void palette_compare(const palette *self, const float *table, const float *values, unsigned length,
                     float *restrict products)
{
    size_t count = self->count;
    memset(products, 0, count * sizeof *products);
    for (size_t i = 0; i < length; i++) {
        const float *row = table + i * count, value = values[i];
        for (size_t tone = 0; tone < count; tone++)
            products[tone] += value * row[tone];
    }
}

void palette_overlaps(const palette *self, unsigned tone, float *products)
{
    float profile[PROFILE_SIZE];
    for (unsigned i = 0; i < PROFILE_SIZE; i++)
        profile[i] = self->profiles[i * self->count + tone];
    palette_compare(self, self->profiles, profile, PROFILE_SIZE, products);
}
