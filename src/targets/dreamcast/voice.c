// From a sound's `envelope`, `filter` and `lfo` to the AICA's channel registers.
#include "chips/aica.h"
#include "targets/dreamcast/dreamcast.h"

#include <complex.h>
#include <math.h>

enum { LFO_RATES = 32 };

#define LEVELS 32.0            // of `sustain`, 3 dB apart, in the envelope's range
#define SHORTEST_RELEASE 0.011 // any faster, and stopping a loud bass note would click
#define OPEN_HERTZ 20000.0
#define DEEPEST_VIBRATO_CENTS 231.0
#define DEEPEST_TREMOLO_DB 24.0

// The 5-bit rate whose time is nearest. Key scaling is always off, so the chip doubles it.
static uint32_t nearest_rate(uint32_t (*microseconds)(uint32_t rate), double seconds)
{
    uint32_t rate = seconds > 0 ? 1 : AICA_RATE_FASTEST;
    for (; rate < AICA_RATE_FASTEST; rate++) {
        double slower = microseconds(2 * rate) / 1e6;
        double faster = microseconds(2 * rate + 2) / 1e6;
        if (seconds > (faster ? sqrt(slower * faster) : slower / 2))
            break;
    }
    return rate;
}

// The rate that covers a share of an envelope's range in the time that is asked for.
static uint32_t falling_rate(double share, seconds_key time, diagnostics *diag)
{
    double seconds = time.value;
    if (share <= 0)
        return AICA_RATE_FASTEST;
    uint32_t rate = nearest_rate(aica_decay_microseconds, seconds / share);
    double nearest = share * aica_decay_microseconds(2 * rate) / 1e6;
    // Neighbouring rates are closer than this, so the range has run out.
    if (GIVEN(time) && seconds > 0 && MAX(nearest, seconds) > 1.5 * MIN(nearest, seconds) &&
        fabs(nearest - seconds) > SHORTEST_RELEASE)
        report_warning(diag, time.from.at, "the nearest '%s' that the AICA has here is %.3gs",
                       time.from.name, nearest);
    return rate;
}

// Without a release of its own, it lasts as long as the filter's, so that that is heard.
static void read_envelope(dreamcast_voice *voice, const envelope_keys *keys, double filter_release,
                          diagnostics *diag)
{
    uint32_t level = (uint32_t)CLAMP(lround(-keys->sustain.value / 3), 0, 31);
    double share = level / LEVELS;
    uint32_t decay = 0, fade = 0;
    if (level > 0)
        decay = falling_rate(share, keys->decay, diag);
    else if (keys->fade.value > 0)
        decay = 1; // at a fast rate it would take a step first, and at zero MAME would never fade
    if (keys->fade.value > 0)
        fade = falling_rate(1 - share, keys->fade, diag);
    seconds_key time = keys->release;
    time.value = MAX(GIVEN(time) ? time.value : filter_release, SHORTEST_RELEASE);
    uint32_t release = falling_rate(1, time, diag);
    voice->reg[AICA_ENVELOPE_RATES] =
        (uint16_t)(fade << AICA_DECAY2_SHIFT | decay << AICA_DECAY1_SHIFT |
                   nearest_rate(aica_attack_microseconds, keys->attack.value));
    voice->reg[AICA_ENVELOPE_RELEASE] = (uint16_t)(AICA_KEY_SCALE_OFF << AICA_KEY_SCALE_SHIFT |
                                                   level << AICA_DECAY_LEVEL_SHIFT | release);
}

// The filter's gain at `hertz` with no resonance, for a frequency coefficient from 0 to 1.
static double filter_gain(double coefficient, double hertz)
{
    double complex delay = cexp(-2 * I * G_PI * hertz / AICA_RATE);
    double square = coefficient * coefficient;
    return square /
           cabs(1 - (2 - coefficient - square) * delay + (1 - coefficient) * delay * delay);
}

static double damping_of(uint32_t resonance)
{
    return aica_filter_damping(resonance) / 128.0;
}

// The register is that coefficient as a float: 4 bits of exponent, 8 of mantissa and one unused. A
// well damped filter that opened all the way would boost the highest treble by up to 28 dB.
static uint16_t cutoff_register(double hertz, double damping)
{
    uint16_t cutoff = 0;
    for (uint16_t bit = (AICA_CUTOFF_MASK + 1) / 2; bit > 1; bit /= 2) {
        int trial = cutoff | bit;
        double coefficient = ldexp(trial % 512 + 512, trial / 512 - 25);
        bool boosts_treble = coefficient * (coefficient + damping) > 2;
        if (!boosts_treble && (hertz >= OPEN_HERTZ || filter_gain(coefficient, hertz) < M_SQRT1_2))
            cutoff |= bit;
    }
    return MIN(cutoff, AICA_CUTOFF_OPEN);
}

static uint16_t cutoff_of(const dreamcast_voice *voice, hertz_key cutoff)
{
    return cutoff_register(cutoff.value, damping_of(voice->reg[AICA_LEVEL] & AICA_RESONANCE_MASK));
}

// Sets the cutoff that a phase heads for, and returns its rate. `move` may be NULL.
static uint32_t read_move(dreamcast_voice *voice, aica_phase phase, const filter_move_keys *move,
                          diagnostics *diag)
{
    uint16_t *goal = &voice->reg[AICA_CUTOFF + 1 + phase];
    *goal = goal[-1];
    if (!move || !GIVEN(*move))
        return phase == AICA_RELEASE ? 0 : AICA_RATE_FASTEST;
    *goal = cutoff_of(voice, move->to);
    return falling_rate(abs(*goal - goal[-1]) / (double)AICA_ENVELOPE_STEPS, move->over, diag);
}

static uint16_t nearest_resonance(double db)
{
    uint16_t resonance = 0;
    while (resonance < AICA_RESONANCE_MASK &&
           db > -10 * log10(damping_of(resonance) * damping_of(resonance + 1U)))
        resonance++;
    return resonance;
}

static void read_filter(dreamcast_voice *voice, const filter_keys *keys, diagnostics *diag)
{
    voice->reg[AICA_LEVEL] = nearest_resonance(keys->resonance.value);
    voice->reg[AICA_CUTOFF] = cutoff_of(voice, keys->cutoff);
    uint32_t rates[AICA_PHASES];
    for (aica_phase phase = AICA_ATTACK; phase < AICA_RELEASE; phase++)
        rates[phase] = read_move(
            voice, phase, phase < keys->sweep.count ? &keys->sweep.items[phase] : NULL, diag);
    rates[AICA_RELEASE] = read_move(voice, AICA_RELEASE, &keys->release, diag);
    voice->reg[AICA_FILTER_ATTACK] =
        (uint16_t)(rates[AICA_ATTACK] << AICA_FILTER_RATE_SHIFT | rates[AICA_DECAY1]);
    voice->reg[AICA_FILTER_RELEASE] =
        (uint16_t)(rates[AICA_DECAY2] << AICA_FILTER_RATE_SHIFT | rates[AICA_RELEASE]);
}

// Each of the seven depths is half the next.
static uint32_t lfo_depth(double amount, double deepest)
{
    if (amount == 0)
        return 0;
    return (uint32_t)MAX(1, AICA_LFO_DEPTH_MASK + lround(log2(fabs(amount) / deepest)));
}

static uint32_t lfo_rate(double hertz)
{
    uint32_t rate = 0;
    while (rate + 1 < LFO_RATES &&
           hertz > AICA_RATE / sqrt((double)aica_lfo_period(rate) * aica_lfo_period(rate + 1)))
        rate++;
    return rate;
}

static void read_lfo(dreamcast_voice *voice, const lfo_keys *keys, diagnostics *diag)
{
    if (!GIVEN(keys->vibrato) && !GIVEN(keys->tremolo))
        report_error(diag, keys->from.at, "this LFO moves nothing; give it 'vibrato' or 'tremolo'");
    uint32_t wave = (uint32_t)keys->wave.value;
    voice->reg[AICA_LFO] = (uint16_t)(lfo_rate(keys->rate.value) << AICA_LFO_RATE_SHIFT |
                                      wave << AICA_VIBRATO_WAVE_SHIFT |
                                      lfo_depth(keys->vibrato.value, DEEPEST_VIBRATO_CENTS)
                                          << AICA_VIBRATO_DEPTH_SHIFT |
                                      wave << AICA_TREMOLO_WAVE_SHIFT |
                                      lfo_depth(keys->tremolo.value, DEEPEST_TREMOLO_DB));
}

dreamcast_voice dreamcast_voice_read(const sound_keys *keys, diagnostics *diag)
{
    dreamcast_voice voice = {0};
    voice.reg[AICA_DIRECT] = AICA_SEND_FULL << AICA_DIRECT_LEVEL_SHIFT;
    voice.reg[AICA_LEVEL] = AICA_FILTER_OFF | AICA_RESONANCE_FLAT;
    for (int i = AICA_CUTOFF; i < AICA_FILTER_ATTACK; i++)
        voice.reg[i] = AICA_CUTOFF_OPEN;

    read_envelope(&voice, &keys->envelope, keys->filter.release.over.value, diag);
    if (GIVEN(keys->filter))
        read_filter(&voice, &keys->filter, diag);
    if (GIVEN(keys->lfo))
        read_lfo(&voice, &keys->lfo, diag);
    return voice;
}

uint32_t dreamcast_pitch_register(double hertz)
{
    int octave = (int)floor(log2(hertz / AICA_RATE));
    long steps = 1024L * octave + lround(ldexp(hertz / AICA_RATE, 10 - octave)) - 1024;
    return (uint32_t)(steps >> 10 & 15) << AICA_OCTAVE_SHIFT | (steps & AICA_FRACTION_MASK);
}
