// Fits an ENVELOPE to a track: three slides of pitch, an attack and a decay.
#include "targets/bbc/pitch.h"
#include "targets/bbc/track.h"

#include <math.h>

enum {
    SECTIONS = 3,
    LONGEST_PERIOD = 127,
    TICKS_PER_DURATION = BBC_TICK_HERTZ / BBC_DURATION_HERTZ,
};

typedef struct goal {
    const bbc_settings *settings;
    bbc_track track;
    unsigned peak; // the first tick at its loudest
} goal;

typedef struct fit {
    bbc_envelope envelope;
    int pitch;
} fit;

static int pitch_at(const goal *wanted, unsigned tick)
{
    const bbc_moment *moment = &wanted->track.moments[MIN(tick, wanted->track.length - 1)];
    while (!moment->is_used)
        moment--;
    if (wanted->track.channel == BBC_NOISE_CHANNEL)
        return moment->pitch;
    return (int)bbc_pitch_within(wanted->settings, moment->pitch);
}

static int level_at(const goal *wanted, unsigned tick)
{
    int loudness = wanted->track.moments[tick].loudness;
    return loudness ? loudness * BBC_LEVELS_PER_STEP + BBC_LEVELS_PER_STEP / 2 : 0;
}

static int rate_for(int change, unsigned steps)
{
    return (int)CLAMP(lround((double)change / MAX(steps, 1)), -INT8_MAX, INT8_MAX);
}

// Each step aims at the middle of its time. Returns the note's own pitch, which is never heard,
// because the first step comes at once.
static int fit_pitch(const goal *wanted, unsigned period, unsigned steps, bbc_envelope *envelope)
{
    int first = pitch_at(wanted, period / 2), pitch = first;
    for (unsigned section = 0, done = 1; section < SECTIONS; section++) {
        unsigned count = MIN((steps - done) / (SECTIONS - section), UINT8_MAX - 1);
        done += count;
        int slide = rate_for(pitch_at(wanted, (done - 1) * period + period / 2) - pitch, count);
        // A pitch that passed either end would wrap round to the other.
        while (pitch + slide * (int)count < 0 || pitch + slide * (int)count >= BBC_PITCHES)
            slide += slide < 0 ? 1 : -1;
        envelope->slide[section] = (int8_t)slide;
        envelope->steps[section] = (uint8_t)(count + (section == 0));
        pitch += slide * (int)count;
    }
    return first - envelope->slide[0];
}

static fit fit_at_period(const goal *wanted, unsigned period)
{
    unsigned length = wanted->track.length, steps = (length + period - 1) / period;
    bbc_envelope envelope = {.period = (uint8_t)(BBC_PITCH_RUNS_ONCE | period)};
    int pitch = fit_pitch(wanted, period, steps, &envelope);
    int peak = level_at(wanted, wanted->peak), end = level_at(wanted, length - 1);
    unsigned attack = wanted->peak / period + 1;
    envelope.rate[0] = (int8_t)MIN((peak + (int)attack) / (int)attack, INT8_MAX);
    envelope.rate[1] = (int8_t)rate_for(end - peak, steps - attack);
    envelope.rate[3] = -INT8_MAX;
    envelope.target[0] = (uint8_t)peak;
    envelope.target[1] = (uint8_t)end;
    return (fit){envelope, pitch};
}

static double error_of(const goal *wanted, const fit *tried, unsigned period)
{
    const bbc_envelope *envelope = &tried->envelope;
    int pitch = tried->pitch, level = 0;
    unsigned section = 0, taken = 0;
    bool is_attacking = true;
    double sum = 0;
    for (unsigned tick = 0; tick < wanted->track.length; tick++) {
        if (tick % period == 0) {
            for (; section < SECTIONS && taken == envelope->steps[section]; section++)
                taken = 0;
            pitch += section < SECTIONS ? envelope->slide[section] : 0;
            taken++;
            level = is_attacking ? MIN(level + envelope->rate[0], envelope->target[0])
                                 : MAX(level + envelope->rate[1], envelope->target[1]);
            is_attacking &= level < envelope->target[0];
        }
        sum += pow((double)(pitch - pitch_at(wanted, tick)) / BBC_PITCHES_PER_SEMITONE, 2) +
               pow((double)(level - level_at(wanted, tick)) / BBC_LEVELS_PER_STEP, 2);
    }
    return sqrt(sum / wanted->track.length);
}

static uint8_t duration_of(unsigned ticks)
{
    return (uint8_t)MIN((ticks + TICKS_PER_DURATION / 2) / TICKS_PER_DURATION, BBC_FOREVER - 1);
}

double bbc_add_envelope_notes(bbc_bank *bank, bbc_sound *sound, bbc_track track)
{
    goal wanted = {&bank->settings, track, 0};
    for (unsigned tick = 0; tick < track.length; tick++) {
        if (track.moments[tick].loudness > track.moments[wanted.peak].loudness)
            wanted.peak = tick;
    }
    fit best = {0};
    double least_error = INFINITY;
    for (unsigned period = 1; period <= MIN(track.length, LONGEST_PERIOD); period++) {
        fit tried = fit_at_period(&wanted, period);
        double error = error_of(&wanted, &tried, period);
        if (error < least_error) {
            least_error = error;
            best = tried;
        }
    }

    bbc_note note = {
        .channel = (uint8_t)track.channel,
        .flush = true,
        .is_fixed = track.channel == BBC_NOISE_CHANNEL,
        .pitch = (uint8_t)best.pitch,
        .duration = duration_of(track.start),
    };
    if (note.duration) {
        g_array_append_val(sound->notes, note);
        note.flush = false;
    }
    note.voice = BBC_ENVELOPE;
    note.voice_index = bbc_bank_add_envelope(bank, best.envelope, 0);
    note.duration = MAX(duration_of(track.length), 1);
    g_array_append_val(sound->notes, note);
    return least_error;
}
