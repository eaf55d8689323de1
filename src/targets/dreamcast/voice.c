#include "targets/dreamcast/voice.h"

#include "chips/aica.h"
#include "targets/sampled/sampled.h"
#include "yaml/quantity.h"

#include <complex.h>
#include <math.h>

enum { FILTER_MOVES = 3, LFO_RATES = 32 };

#define LEVELS 32.0            // of `sustain`, 3 dB apart, in the envelope's range
#define SHORTEST_RELEASE 0.011 // any faster, and stopping a loud bass note would click
#define OPEN_HERTZ 20000.0
#define DEEPEST_VIBRATO_CENTS 231.0
#define DEEPEST_TREMOLO_DB 24.0

// The 5-bit rate whose time is nearest. Key scaling is always off, so the chip doubles it.
static uint32_t nearest_rate(uint32_t (*microseconds)(uint32_t rate), double seconds)
{
    uint32_t rate = 1;
    for (; rate < AICA_RATE_FASTEST; rate++) {
        double slower = microseconds(2 * rate) / 1e6;
        double faster = microseconds(2 * rate + 2) / 1e6;
        if (seconds > (faster ? sqrt(slower * faster) : slower / 2))
            break;
    }
    return rate;
}

// The rate that covers a share of an envelope's range in the time that `value` asks for.
static uint32_t falling_rate(double share, double seconds, const node *value, diagnostics *diag)
{
    if (share <= 0)
        return AICA_RATE_FASTEST;
    uint32_t rate = nearest_rate(aica_decay_microseconds, seconds / share);
    double nearest = share * aica_decay_microseconds(2 * rate) / 1e6;
    // Neighbouring rates are closer than this, so the range has run out.
    if (value && seconds > 0 && MAX(nearest, seconds) > 1.5 * MIN(nearest, seconds) &&
        fabs(nearest - seconds) > SHORTEST_RELEASE)
        report_warning(diag, value->at, "the nearest '%s' that the AICA has here is %.3gs",
                       value->name, nearest);
    return rate;
}

// Without a release of its own, it lasts as long as the filter's, so that that is heard.
static void read_envelope(dreamcast_voice *voice, const node *keys, const node *filter_release,
                          diagnostics *diag)
{
    sampled_envelope shape = sampled_read_envelope(keys, diag);
    if (!node_get(keys, "release")) {
        // The filter's reader reports any mistake in this.
        g_autoptr(diagnostics) unheard = diagnostics_new();
        read_seconds(node_get(filter_release, "over"), 0, G_MAXDOUBLE, &shape.release, unheard);
    }
    uint32_t level = (uint32_t)CLAMP(lround(-shape.sustain_db / 3), 0, 31);
    double share = level / LEVELS;
    uint32_t decay = 0, fade = 0;
    if (level > 0)
        decay = falling_rate(share, shape.decay, node_get(keys, "decay"), diag);
    else if (shape.fade > 0)
        decay = 1; // at a fast rate it would take a step first, and at zero MAME would never fade
    if (shape.fade > 0)
        fade = falling_rate(1 - share, shape.fade, node_get(keys, "fade"), diag);
    uint32_t release =
        falling_rate(1, MAX(shape.release, SHORTEST_RELEASE), node_get(keys, "release"), diag);
    voice->reg[AICA_ENVELOPE_RATES] =
        (uint16_t)(fade << AICA_DECAY2_SHIFT | decay << AICA_DECAY1_SHIFT |
                   nearest_rate(aica_attack_microseconds, shape.attack));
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

static uint16_t read_cutoff(const dreamcast_voice *voice, const node *value, diagnostics *diag)
{
    double hertz = OPEN_HERTZ;
    if (!node_is_text(value, "open"))
        read_hertz(value, 20, AICA_RATE / 2.0, &hertz, diag);
    return cutoff_register(hertz, damping_of(voice->reg[AICA_LEVEL] & AICA_RESONANCE_MASK));
}

// Sets the cutoff that a phase heads for, and returns its rate.
static uint32_t read_move(dreamcast_voice *voice, aica_phase phase, const node *move,
                          diagnostics *diag)
{
    uint16_t *goal = &voice->reg[AICA_CUTOFF + 1 + phase];
    *goal = goal[-1];
    if (!move)
        return phase == AICA_RELEASE ? 0 : AICA_RATE_FASTEST;
    double seconds = 0;
    if (node_check_keys(move, WORDS("to", "over"), diag)) {
        *goal = read_cutoff(voice, node_require(move, "to", diag), diag);
        read_seconds(node_require(move, "over", diag), 0, 600, &seconds, diag);
    }
    return falling_rate(abs(*goal - goal[-1]) / (double)AICA_ENVELOPE_STEPS, seconds,
                        node_get(move, "over"), diag);
}

static uint16_t nearest_resonance(double db)
{
    uint16_t resonance = 0;
    while (resonance < AICA_RESONANCE_MASK &&
           db > -10 * log10(damping_of(resonance) * damping_of(resonance + 1U)))
        resonance++;
    return resonance;
}

static void read_filter(dreamcast_voice *voice, const node *filter, diagnostics *diag)
{
    if (node_is_off(filter))
        return;
    bool has_keys = filter->kind != NODE_TEXT;
    if (has_keys &&
        !node_check_keys(filter, WORDS("cutoff", "resonance", "sweep", "release"), diag))
        return;
    double resonance = 0;
    read_decibels(node_get(filter, "resonance"), -3, 20.25, &resonance, diag);
    voice->reg[AICA_LEVEL] = nearest_resonance(resonance);
    voice->reg[AICA_CUTOFF] =
        read_cutoff(voice, has_keys ? node_require(filter, "cutoff", diag) : filter, diag);

    const node *sweep = node_get(filter, "sweep");
    unsigned moves = node_list_count(sweep);
    if (moves > FILTER_MOVES) {
        report_error(diag, node_list_item(sweep, FILTER_MOVES)->at,
                     "the sweep has %u moves, but the chip makes at most %d; remove the rest",
                     moves, FILTER_MOVES);
    }
    uint32_t rates[AICA_PHASES];
    for (aica_phase phase = AICA_ATTACK; phase < AICA_RELEASE; phase++)
        rates[phase] =
            read_move(voice, phase, phase < moves ? node_list_item(sweep, phase) : NULL, diag);
    rates[AICA_RELEASE] = read_move(voice, AICA_RELEASE, node_get(filter, "release"), diag);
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

static void read_lfo(dreamcast_voice *voice, const node *lfo, diagnostics *diag)
{
    enum { TRIANGLE = 2 };
    if (node_is_off(lfo) ||
        !node_check_keys(lfo, WORDS("rate", "wave", "vibrato", "tremolo"), diag))
        return;
    double hertz = 1, cents = 0, db = 0;
    int wave = TRIANGLE;
    read_hertz(node_require(lfo, "rate", diag), 0.17, 172.3, &hertz, diag);
    read_choice(node_get(lfo, "wave"), WORDS("saw", "square", "triangle", "noise"), &wave, diag);
    read_cents(node_get(lfo, "vibrato"), 0, DEEPEST_VIBRATO_CENTS, &cents, diag);
    read_decibels(node_get(lfo, "tremolo"), -DEEPEST_TREMOLO_DB, DEEPEST_TREMOLO_DB, &db, diag);
    if (!node_get(lfo, "vibrato") && !node_get(lfo, "tremolo"))
        report_error(diag, lfo->at, "this LFO moves nothing; give it 'vibrato' or 'tremolo'");
    voice->reg[AICA_LFO] =
        (uint16_t)(lfo_rate(hertz) << AICA_LFO_RATE_SHIFT |
                   (uint32_t)wave << AICA_VIBRATO_WAVE_SHIFT |
                   lfo_depth(cents, DEEPEST_VIBRATO_CENTS) << AICA_VIBRATO_DEPTH_SHIFT |
                   (uint32_t)wave << AICA_TREMOLO_WAVE_SHIFT | lfo_depth(db, DEEPEST_TREMOLO_DB));
}

dreamcast_voice dreamcast_voice_read(const node *keys, diagnostics *diag)
{
    dreamcast_voice voice = {0};
    voice.reg[AICA_DIRECT] = AICA_SEND_FULL << AICA_DIRECT_LEVEL_SHIFT;
    voice.reg[AICA_LEVEL] = AICA_FILTER_OFF | AICA_RESONANCE_FLAT;
    for (int i = AICA_CUTOFF; i < AICA_FILTER_ATTACK; i++)
        voice.reg[i] = AICA_CUTOFF_OPEN;

    const node *envelope = node_get(keys, "envelope"), *filter = node_get(keys, "filter");
    read_envelope(&voice, envelope, node_get(filter, "release"), diag);
    read_filter(&voice, filter, diag);
    read_lfo(&voice, node_get(keys, "lfo"), diag);
    return voice;
}

uint32_t dreamcast_pitch_register(double hertz)
{
    int octave = (int)floor(log2(hertz / AICA_RATE));
    long steps = 1024L * octave + lround(ldexp(hertz / AICA_RATE, 10 - octave)) - 1024;
    return (uint32_t)(steps >> 10 & 15) << AICA_OCTAVE_SHIFT | (steps & AICA_FRACTION_MASK);
}
