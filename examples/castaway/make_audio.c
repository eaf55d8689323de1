// make_audio DIRECTORY: synthesises the island's recordings, so that the example borrows none.
#include <math.h>
#include <sndfile.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 22050, FILTER_COUNT = 4 };

static const double TAU = 2 * M_PI, PEAK = 0.8;

// What a sound remembers from one sample to the next.
typedef struct memory {
    uint32_t random;
    double filters[FILTER_COUNT], phase;
} memory;

static double white(memory *state)
{
    state->random = state->random * 1664525u + 1013904223u;
    return (int32_t)state->random / 2147483648.0;
}

static double low_pass(double *level, double input, double hertz)
{
    return *level += (input - *level) * (1 - exp(-TAU * hertz / RATE));
}

// Rises slowly, breaks, and drains away, once in each period.
static double swell(double seconds, double period)
{
    double turn = fmod(seconds / period, 1);
    return turn < 0.35 ? pow(turn / 0.35, 3) : exp(-7 * (turn - 0.35)) * (1 - turn) / 0.65;
}

static double surf(memory *state, double seconds, double period, double foam_hertz)
{
    double height = swell(seconds + 1, period) + 0.6 * swell(seconds + 3, period * 1.37);
    double noise = white(state), cutoff = 250 + foam_hertz * height;
    double wash = low_pass(&state->filters[1], low_pass(&state->filters[0], noise, cutoff), cutoff);
    return wash * (0.35 + height) + 1.5 * low_pass(&state->filters[2], noise, 45);
}

static double ocean(memory *state, double seconds)
{
    return surf(state, seconds, 6.6, 1500);
}

static double calm(memory *state, double seconds)
{
    return surf(state, seconds, 4.1, 450);
}

static double stormy(memory *state, double seconds)
{
    double gust = 0.5 + 0.3 * sin(TAU * seconds / 4) + 0.2 * sin(TAU * seconds / 1.7);
    state->phase += (280 + 420 * gust) / RATE;
    double wind = low_pass(&state->filters[3], white(state), 30) * sin(TAU * state->phase);
    return surf(state, seconds, 3.1, 2600) + 7 * gust * wind;
}

static double bell(double seconds, double hertz)
{
    double turns = TAU * hertz * seconds;
    return fmin(seconds * 500, 1) *
           (sin(turns) * exp(-2.5 * seconds) + 0.4 * sin(2.76 * turns) * exp(-6 * seconds));
}

static double bells(memory *state, double seconds)
{
    static const int SEMITONES[] = {12, 11, 9, 7, 5, 4, 2, 0};
    const double beat = 0.75;
    double peal = 0;
    for (int back = 0; back < 4; back++) {
        int strike = (int)(seconds / beat) + 8 - back;
        peal += bell(seconds - (strike - 8) * beat, 523.25 * exp2(SEMITONES[strike % 8] / 12.0));
    }
    return calm(state, seconds) + 0.2 * peal;
}

static double step(memory *state, double seconds)
{
    double grain = white(state);
    double crunch = low_pass(&state->filters[0], grain * pow(fabs(white(state)), 4), 2500);
    double thud = 3 * low_pass(&state->filters[1], grain, 90);
    return (crunch + thud) * sin(M_PI * sqrt(seconds / 0.22)) * exp(-9 * seconds);
}

static double gull(memory *state, double seconds)
{
    double turn = fmod(seconds, 0.38) / 0.3;
    if (turn > 1 || seconds > 1.14)
        return 0;
    state->phase += (1250 + 650 * sin(M_PI * sqrt(turn)) - 150 * seconds) / RATE;
    double cry = sin(TAU * state->phase + 1.2 * sin(TAU * state->phase));
    return cry * sin(M_PI * turn) * (1 + 0.3 * sin(TAU * 70 * seconds)) * exp(-0.7 * seconds);
}

static double thunder(memory *state, double seconds)
{
    double cutoff = 110 + 1400 * exp(-3.5 * seconds);
    double roll = 1 + 25 * low_pass(&state->filters[2], white(state), 6);
    double noise = low_pass(&state->filters[0], white(state), cutoff);
    return low_pass(&state->filters[1], noise, cutoff) * roll * fmin(seconds * 60, 1) *
           (1 - seconds / 4);
}

typedef struct recording {
    const char *name;
    double seconds, level;
    double (*next_sample)(memory *state, double seconds);
} recording;

static int write_recording(const char *directory, const recording *sound, uint32_t seed)
{
    size_t count = (size_t)(sound->seconds * RATE);
    double *samples = calloc(count, sizeof *samples), peak = 0;
    memory state = {.random = seed};
    for (size_t i = 0; samples && i < count; i++) {
        samples[i] = sound->next_sample(&state, (double)i / RATE);
        peak = fmax(peak, fabs(samples[i]));
    }
    for (size_t i = 0; samples && i < count; i++)
        samples[i] *= PEAK * sound->level / peak;

    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/%s.wav", directory, sound->name);
    SF_INFO format = {
        .samplerate = RATE, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
    SNDFILE *file = samples ? sf_open(path, SFM_WRITE, &format) : NULL;
    int failed = !file || sf_write_double(file, samples, (sf_count_t)count) != (sf_count_t)count;
    if (failed)
        fprintf(stderr, "cannot write %s: %s\n", path, sf_strerror(file));
    sf_close(file);
    free(samples);
    return failed;
}

int main(int argc, char **argv)
{
    static const recording RECORDINGS[] = {
        {"ocean", 24, 0.9, ocean}, {"calm", 14, 0.45, calm}, {"stormy", 14, 1, stormy},
        {"bells", 7, 0.6, bells},  {"step1", 0.22, 1, step}, {"step2", 0.22, 1, step},
        {"step3", 0.22, 1, step},  {"gull", 1.5, 1, gull},   {"thunder", 4, 1, thunder},
    };
    int failed = argc != 2;
    for (uint32_t i = 0; !failed && i < sizeof RECORDINGS / sizeof *RECORDINGS; i++)
        failed = write_recording(argv[1], &RECORDINGS[i], 0x9E3779B9u * (i + 1));
    return failed;
}
