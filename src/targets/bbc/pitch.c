#include "targets/bbc/pitch.h"

#include "base/note_names.h"
#include "chips/sn76489.h"

#include <math.h>

enum { SEMITONES = 12, PITCHES_PER_OCTAVE = SEMITONES * BBC_PITCHES_PER_SEMITONE };

unsigned bbc_divider(const bbc_settings *settings, unsigned pitch)
{
    if (settings->is_equal_tempered) {
        double note = BBC_LOWEST_NOTE + (double)pitch / BBC_PITCHES_PER_SEMITONE;
        return (unsigned)lround(SN76489_TONE_HERTZ / note_to_hertz(note));
    }
    // The lowest octave, and what each quarter of a semitone takes off it.
    static const unsigned DIVIDERS[SEMITONES] = {1008, 951, 898, 847, 800, 755,
                                                 712,  672, 635, 599, 565, 534};
    static const unsigned QUARTERS[SEMITONES] = {14, 13, 12, 12, 11, 10, 10, 9, 9, 8, 8, 7};
    unsigned semitone = pitch / BBC_PITCHES_PER_SEMITONE % SEMITONES;
    unsigned lowest = DIVIDERS[semitone] - pitch % BBC_PITCHES_PER_SEMITONE * QUARTERS[semitone];
    return lowest >> (pitch / PITCHES_PER_OCTAVE);
}

double bbc_cents_above(const bbc_settings *settings, unsigned channel, unsigned pitch,
                       unsigned semitone)
{
    double divider = bbc_divider(settings, pitch) + (settings->is_equal_tempered ? 0 : channel - 1);
    return 1200 * log2(SN76489_TONE_HERTZ / divider / note_to_hertz(BBC_LOWEST_NOTE + semitone));
}

unsigned bbc_pitch_within(const bbc_settings *settings, unsigned divider)
{
    unsigned low = 0, high = BBC_PITCHES - 1;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (bbc_divider(settings, middle) <= divider)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

unsigned bbc_counts(time_key time, unsigned least, diagnostics *diag)
{
    double rounded = round(duration_seconds(time.value, BBC_COUNT_HERTZ) * BBC_COUNT_HERTZ);
    if (rounded < least || rounded > UINT8_MAX)
        report_error(diag, time.from.at, "%s does not fit the 50 Hz counter; use %ums to 5.1s",
                     time.from.text, least * 1000 / BBC_COUNT_HERTZ);
    return (unsigned)CLAMP(rounded, least, UINT8_MAX);
}

int bbc_pitch_steps(double cents)
{
    return (int)lround(cents / 100 * BBC_PITCHES_PER_SEMITONE);
}
