// Trackers keep a pitch as a period, which falls as the pitch rises, and which slides add to. With
// linear slides it counts 64ths of a semitone. Otherwise it counts quarters of the Amiga's unit.
#include "music/module/player.h"

#include <math.h>

enum {
    SEMITONES = 12,
    LINEAR_SEMITONE = 64,
    LINEAR_OCTAVE = SEMITONES * LINEAR_SEMITONE,
    LINEAR_MIDDLE = 6 * LINEAR_OCTAVE,
    AMIGA_MIDDLE = 1712,
    AMIGA_UNIT = 4,
    FINETUNES = 128, // in a semitone
    AMIGA_LOWEST_KEY = KEY_MIDDLE - SEMITONES,
    AMIGA_KEYS = 3 * SEMITONES,
};

// The old trackers' periods are whole numbers, and not quite those of equal temperament.
static const double LOW_PERIODS[SEMITONES] = {1712, 1616, 1524, 1440, 1356, 1280,
                                              1208, 1140, 1076, 1016, 960,  907};
static const double AMIGA_PERIODS[AMIGA_KEYS] = {
    856, 808, 762, 720, 678, 640, 604, 570, 538, 508, 480, 453, 428, 404, 381, 360, 339, 320,
    302, 285, 269, 254, 240, 226, 214, 202, 190, 180, 170, 160, 151, 143, 135, 127, 120, 113};

static double tabled_period(int key)
{
    int octave = (int)floor((key - KEY_MIDDLE) / (double)SEMITONES);
    return ldexp(LOW_PERIODS[key - KEY_MIDDLE - SEMITONES * octave], -octave);
}

double period_of_key(const module *song, const module_voice *voice, int key)
{
    enum { FASTTRACKER_FINETUNE_STEP = 8 };
    int finetune = voice->finetune;
    if (song->format == FORMAT_XM && !song->habits.is_modplug)
        finetune &= -FASTTRACKER_FINETUNE_STEP;
    if (song->habits.is_scream_tracker)
        return fmax(floor(tabled_period(key) * USUAL_RATE / voice->rate), 1);
    if (song->format == FORMAT_MOD && !finetune) {
        unsigned index = (unsigned)(key - AMIGA_LOWEST_KEY);
        return index < AMIGA_KEYS ? AMIGA_PERIODS[index] * AMIGA_UNIT : tabled_period(key);
    }
    double octaves = (key - KEY_MIDDLE + (double)finetune / FINETUNES) / SEMITONES +
                     log2(voice->rate / USUAL_RATE);
    return song->habits.has_linear_slides ? fmax(LINEAR_MIDDLE - LINEAR_OCTAVE * octaves, 1)
                                          : AMIGA_MIDDLE * exp2(-octaves);
}

int key_of_period(const module *song, const module_voice *voice, double period)
{
    static const double ROUNDING = 1e-6;
    int low = 1, high = KEY_HIGHEST + 1;
    if (song->format == FORMAT_XM && !song->habits.is_modplug) // FastTracker takes the nearest
        period = period_transposed(song, period, -0.5);
    while (low < high) {
        int middle = (low + high) / 2;
        if (period_of_key(song, voice, middle) > period + ROUNDING)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double period_hertz(const module *song, double period)
{
    static const double PAL_CLOCK = 3546895;
    if (song->habits.has_linear_slides)
        return USUAL_RATE * exp2((LINEAR_MIDDLE - period) / LINEAR_OCTAVE);
    return (song->format == FORMAT_MOD ? PAL_CLOCK * AMIGA_UNIT : USUAL_RATE * AMIGA_MIDDLE) /
           fmax(period, 1);
}

double period_transposed(const module *song, double period, double semitones)
{
    return song->habits.has_linear_slides ? period - semitones * LINEAR_SEMITONE
                                          : period * exp2(-semitones / SEMITONES);
}

double period_within_amiga(const module *song, const module_voice *voice, double period)
{
    double shortest = AMIGA_PERIODS[AMIGA_KEYS - 1] * AMIGA_UNIT;
    double longest = AMIGA_PERIODS[0] * AMIGA_UNIT;
    if (song->format == FORMAT_MOD) {
        shortest = fmax(shortest, period_of_key(song, voice, AMIGA_LOWEST_KEY + AMIGA_KEYS - 1));
        longest = period_of_key(song, voice, AMIGA_LOWEST_KEY);
    }
    return CLAMP(period, shortest, longest);
}
