// Every wave is a run of flat segments. They are sampled as they are, and each edge then gets the
// difference between a band-limited step and a sharp one.
#include "audio/synth.h"

#include <math.h>

enum {
    EDGE_REACH = 32, // samples that an edge touches on either side
    EDGE_PHASES = 64,
    EDGE_POINTS = 2 * EDGE_REACH * EDGE_PHASES,
    BUZZ_STEPS = 15,
    BUZZ_PATTERN = 0x7AC8, // the TIA's, first step lowest
    BUZZ_HIGH_STEPS = 8,
    NOISE_SEED = 2600,
};

#define CUTOFF 0.45        // of the sample rate; the window takes the rest to fall silent
#define RAMP_SECONDS 0.001 // keeps a layer's start and end from clicking

typedef struct oscillator {
    const synth_layer *layer;
    GRand *random;
    uint64_t segment;
    double level, segment_end; // the end is a phase, in periods
} oscillator;

typedef struct layer_buffer {
    float *samples;
    ptrdiff_t frames;
    bool wraps;
    const double *step; // from make_step()
} layer_buffer;

// The integral of a Blackman-windowed sinc, rising from 0 to 1.
static double *make_step(void)
{
    double *step = g_new0(double, EDGE_POINTS + 2);
    for (int i = 1; i <= EDGE_POINTS; i++) {
        double time = (i - 0.5) / EDGE_PHASES - EDGE_REACH, angle = G_PI * time / EDGE_REACH;
        double window = 0.42 + 0.5 * cos(angle) + 0.08 * cos(2 * angle);
        step[i] = step[i - 1] + window * sin(2 * G_PI * CUTOFF * time) / time;
    }
    for (int i = 1; i <= EDGE_POINTS; i++)
        step[i] /= step[EDGE_POINTS];
    step[EDGE_POINTS + 1] = 1;
    return step;
}

// The edge lies `lead` of a sample, 0 to 1, before sample `frame`.
static void add_edge(layer_buffer *out, ptrdiff_t frame, double lead, double height)
{
    int phase = (int)(lead * EDGE_PHASES);
    double between = lead * EDGE_PHASES - phase;
    for (int offset = -EDGE_REACH; offset < EDGE_REACH && height != 0; offset++) {
        const double *point = &out->step[(offset + EDGE_REACH) * EDGE_PHASES + phase];
        double smooth = point[0] + (point[1] - point[0]) * between;
        ptrdiff_t index = frame + offset;
        if (out->wraps)
            index = (index % out->frames + out->frames) % out->frames;
        if (index >= 0 && index < out->frames)
            out->samples[index] += (float)(height * (smooth - (offset >= 0)));
    }
}

// Levels are centred, so that no wave has a constant part.
static void next_segment(oscillator *wave)
{
    uint64_t index = wave->segment++, period = index / 2;
    double duty = wave->layer->duty;
    if (wave->layer->wave == SYNTH_BUZZ) {
        wave->level =
            (BUZZ_PATTERN >> index % BUZZ_STEPS & 1) - (double)BUZZ_HIGH_STEPS / BUZZ_STEPS;
        wave->segment_end = (double)wave->segment / BUZZ_STEPS;
        return;
    }
    bool first_half = index % 2 == 0;
    bool high = wave->layer->wave == SYNTH_NOISE ? g_rand_boolean(wave->random) : first_half;
    wave->level = high - duty;
    wave->segment_end = (double)period + (first_half ? duty : 1);
}

static double periods_in_frame(const synth_layer *layer, ptrdiff_t frame, double rate)
{
    double hertz = synth_layer_at(layer, layer->delay + ((double)frame + 0.5) / rate).hertz;
    return MIN(hertz, rate) / rate;
}

static double tuning_for_loop(const synth_layer *layer, ptrdiff_t frames, double rate)
{
    double periods = 0;
    for (ptrdiff_t frame = 0; frame < frames; frame++)
        periods += periods_in_frame(layer, frame, rate);
    // Just short of whole, so that the closing edge is never drawn twice.
    return (MAX(1, round(periods)) - 1e-7) / periods;
}

static void draw_wave(const synth_layer *layer, guint32 seed, double rate, layer_buffer *out)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    oscillator wave = {.layer = layer, .random = random};
    next_segment(&wave);
    double first_level = wave.level, phase = 0;
    double tuning = out->wraps ? tuning_for_loop(layer, out->frames, rate) : 1;
    for (ptrdiff_t frame = 0; frame < out->frames; frame++) {
        out->samples[frame] += (float)wave.level;
        double advance = tuning * periods_in_frame(layer, frame, rate);
        phase += advance;
        while (wave.segment_end <= phase) {
            double lead = (phase - wave.segment_end) / advance, before = wave.level;
            next_segment(&wave);
            add_edge(out, frame + 1, MIN(lead, 1), wave.level - before);
        }
    }
    if (out->wraps)
        add_edge(out, 0, 0, first_level - wave.level);
}

static void mix_layer(clip *mix, const synth_layer *layer, guint32 seed, const double *step)
{
    size_t start = MIN((size_t)lround(layer->delay * mix->rate), mix->frames - 1);
    size_t end = (size_t)lround((layer->delay + layer->length) * mix->rate);
    size_t frames = CLAMP(end, start + 1, mix->frames) - start;
    g_autofree float *samples = g_new0(float, frames);
    layer_buffer out = {samples, (ptrdiff_t)frames, mix->loop_end == frames, step};
    draw_wave(layer, seed, mix->rate, &out);
    for (size_t i = 0; i < frames; i++) {
        double gain = synth_layer_at(layer, layer->delay + (double)i / mix->rate).gain;
        double from_end = (double)MIN(i, frames - 1 - i) / mix->rate;
        if (!out.wraps && from_end < RAMP_SECONDS)
            gain *= from_end / RAMP_SECONDS;
        mix->samples[start + i] += (float)(gain * samples[i]);
    }
}

clip *synth_render(const synth *sound, double rate, bool loops)
{
    clip *mix = clip_new((size_t)MAX(1, lround(sound->length * rate)), 1, rate);
    mix->loop_end = loops ? mix->frames : 0;
    g_autofree double *step = make_step();
    for (unsigned i = 0; i < sound->layer_count; i++)
        mix_layer(mix, &sound->layers[i], NOISE_SEED + i, step);

    float peak = fmaxf(1, clip_peak(mix));
    for (size_t i = 0; i < mix->frames; i++)
        mix->samples[i] /= peak;
    return mix;
}

void synth_check_rate(const synth *sound, double rate, diagnostics *diag)
{
    enum { CHECKS_PER_SECOND = 1000 };
    unsigned ticks = synth_tick_count(sound, CHECKS_PER_SECOND);
    for (unsigned i = 0; i < sound->layer_count; i++) {
        const synth_layer *layer = &sound->layers[i];
        double highest = 0;
        for (unsigned tick = 0; tick < ticks && layer->wave != SYNTH_NOISE; tick++) {
            synth_point point = synth_layer_at_tick(layer, tick, CHECKS_PER_SECOND);
            highest = point.gain > 0 ? MAX(highest, point.hertz) : highest;
        }
        if (highest > CUTOFF * rate)
            report_warning(diag, layer->pitch_at,
                           "the pitch reaches %.0f Hz, which is silent at a rate of %.0f Hz; "
                           "lower it or raise 'rate'",
                           highest, rate);
    }
}
