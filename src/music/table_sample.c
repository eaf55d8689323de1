#include "music/table_sample.h"

#include <math.h>

enum {
    A4_CENTS = 6900,
    A4_HERTZ = 440,
    PEAK = INT16_MAX / 2, // as a `synth` layer at 0 dB
    HIGHEST_HARMONIC = 127,
    BUZZ_STEPS = 15,
    BUZZ_PATTERN = 0x7AC8, // the TIA's, first step lowest
    NOISE_SEED = 76489,
};

// A harmonic of a wave that is 2 from `rise` to `fall` of its period, and otherwise 0.
static double pulse_harmonic(unsigned harmonic, double phase, double rise, double fall)
{
    double turn = 2 * G_PI * harmonic;
    return 2 * (sin(turn * (phase - rise)) - sin(turn * (phase - fall))) / (G_PI * harmonic);
}

// The waves are scaled to be about as loud as one another.
static double harmonic_of(const chip_table *table, chip_wave wave, unsigned harmonic, double phase)
{
    double sine = sin(2 * G_PI * harmonic * phase) / harmonic, sum = 0;
    switch (wave) {
    case CHIP_PULSE:
        return 0.85 * pulse_harmonic(harmonic, phase, 0, table->duty);
    case CHIP_TRIANGLE:
        return harmonic % 2 ? (harmonic % 4 == 1 ? 1.4 : -1.4) * sine / harmonic : 0;
    case CHIP_SAW:
        return 0.9 * sine;
    case CHIP_BUZZ:
        for (unsigned step = 0; step < BUZZ_STEPS; step++) {
            if (BUZZ_PATTERN >> step & 1)
                sum += pulse_harmonic(harmonic, phase, (double)step / BUZZ_STEPS,
                                      (step + 1.0) / BUZZ_STEPS);
        }
        return sum;
    default:
        return harmonic % 2 ? sine * 4 / G_PI : 0;
    }
}

// Has only the harmonics that a cycle of this many frames can hold.
static double *draw_cycle(const chip_table *table, chip_wave wave, unsigned length)
{
    double *cycle = g_new0(double, length);
    for (unsigned harmonic = 1; 2 * harmonic < length && harmonic <= HIGHEST_HARMONIC; harmonic++) {
        for (unsigned i = 0; i < length; i++)
            cycle[i] += harmonic_of(table, wave, harmonic, (double)i / length);
    }
    return cycle;
}

static void append_frame(GArray *frames, double level)
{
    int16_t frame = (int16_t)CLAMP(lround(PEAK * level), -INT16_MAX, INT16_MAX);
    g_array_append_val(frames, frame);
}

static void append_cycles(GArray *frames, const chip_table *table, chip_wave wave, unsigned length,
                          unsigned count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(NOISE_SEED + frames->len);
    g_autofree double *cycle = wave == CHIP_NOISE ? NULL : draw_cycle(table, wave, length);
    double noise = 0;
    for (unsigned i = 0; i < count * length; i++) {
        if (i % length == 0 || i % length == length / 2)
            noise = g_rand_boolean(random) ? 1 : -1;
        append_frame(frames, cycle ? cycle[i % length] : noise);
    }
}

// Each octave has its own sample, of its A, so that high notes do not alias nor low ones dull.
static void render_tone(instrument *self, double pitch, sample_pool *pool)
{
    enum { A4_CYCLE = 56, RATE = A4_HERTZ * A4_CYCLE, LOWEST = -5, HIGHEST = 3 };
    static const double NOISE_LOOP_SECONDS = 0.5;
    static const char *const NAMES[] = {CHIP_WAVE_NAMES};
    const chip_table *table = self->table;
    int octave = (int)CLAMP(lround((pitch - A4_CENTS) / 1200), LOWEST, HIGHEST);
    unsigned cycle = (unsigned)ldexp(A4_CYCLE, -octave), rows = MAX(table->wave.count, 1);
    unsigned first_repeated = rows - MAX(table->wave.loop_rows, 1);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(int16_t));
    uint32_t loop_start = 0;
    chip_wave wave = CHIP_SQUARE;
    for (unsigned row = 0; row < rows; row++) {
        wave = table->wave.count ? (chip_wave)table->wave.rows[row] : CHIP_SQUARE;
        double seconds = table->row_seconds;
        if (row == first_repeated)
            loop_start = frames->len;
        if (row == first_repeated && row + 1 == rows)
            seconds = wave == CHIP_NOISE ? NOISE_LOOP_SECONDS : 0;
        append_cycles(frames, table, wave, cycle, MAX(1, (unsigned)lround(seconds * RATE / cycle)));
    }
    g_autofree char *name =
        g_strdup_printf("%s wave A%d", rows > 1 ? table->name : NAMES[wave], 4 + octave);
    self->root = A4_CENTS + 1200 * octave;
    self->sample = sample_pool_add(pool, &(sample_frames){name, (const int16_t *)frames->data,
                                                          frames->len, loop_start, .rate = RATE});
}

typedef struct drum_voice {
    const chip_table *table;
    GRand *random;
    double *cycles[CHIP_NOISE];
    double phase, noise, rumble;
} drum_voice;

enum { DRUM_RATE = 32000, DRUM_CYCLE = 512, DRUM_OVERSAMPLING = 4 };

static double drum_wave(drum_voice *voice, chip_wave wave, double hertz)
{
    // Noise loses what lies well below its pitch, or a cymbal would roar as well as hiss.
    static const double NOISE_CUTOFF = 0.4;
    double step = fmin(hertz, DRUM_RATE) / (DRUM_RATE * DRUM_OVERSAMPLING);
    if (floor(2 * (voice->phase + step)) != floor(2 * voice->phase) || !voice->noise)
        voice->noise = g_rand_boolean(voice->random) ? 1 : -1;
    voice->phase = fmod(voice->phase + step, 1);
    voice->rumble += (voice->noise - voice->rumble) * (1 - exp(-2 * G_PI * NOISE_CUTOFF * step));
    if (wave == CHIP_NOISE)
        return voice->noise - voice->rumble;
    if (!voice->cycles[wave])
        voice->cycles[wave] = draw_cycle(voice->table, wave, DRUM_CYCLE);
    return voice->cycles[wave][(unsigned)(voice->phase * DRUM_CYCLE)];
}

// Level and pitch glide from each of the table's frames to the next.
static void render_drum(instrument *self, sample_pool *pool)
{
    enum { TABLE_RATE = 100, STRIDE = DRUM_RATE / TABLE_RATE };
    const chip_table *table = self->table;
    g_autoptr(GRand) random = g_rand_new_with_seed(NOISE_SEED);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(int16_t));
    drum_voice voice = {table, .random = random};
    int length = (int)ceil(chip_table_seconds(table, INFINITY) * TABLE_RATE) + 1;
    for (int frame = 0; frame < length; frame++) {
        chip_state now = chip_table_at(table, (chip_moment){frame, TABLE_RATE, G_MAXINT, 0});
        chip_state next = chip_table_at(table, (chip_moment){frame + 1, TABLE_RATE, G_MAXINT, 0});
        double gain = pow(10, now.decibels / 20);
        double rise = (frame + 1 < length ? pow(10, next.decibels / 20) : 0) - gain;
        double bend = now.wave == next.wave ? next.cents - now.cents : 0;
        for (unsigned i = 0; i < STRIDE; i++) {
            double cents = table->drum_pitch + now.cents + bend * i / STRIDE, sum = 0;
            for (unsigned k = 0; k < DRUM_OVERSAMPLING; k++)
                sum += drum_wave(&voice, now.wave, A4_HERTZ * exp2((cents - A4_CENTS) / 1200));
            append_frame(frames, (gain + rise * i / STRIDE) * sum / DRUM_OVERSAMPLING);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(voice.cycles); i++)
        g_free(voice.cycles[i]);
    self->root = table->drum_pitch;
    self->sample =
        sample_pool_add(pool, &(sample_frames){table->name, (const int16_t *)frames->data,
                                               frames->len, frames->len, .rate = DRUM_RATE});
}

void instrument_render_table(instrument *self, double pitch, sample_pool *pool)
{
    if (self->table->is_drum)
        render_drum(self, pool);
    else
        render_tone(self, pitch, pool);
}
