// The reverb is a feedback delay network (Jot and Chaigne, 1991): four diffusers feed eight delay
// lines, whose ends are mixed back into them and into the two sides. Every access to the ring takes
// time from the ARM, so each line is written once and read once.
#include "dreamcast/format.h"
#include "targets/dreamcast/dreamcast.h"
#include "targets/dreamcast/dsp_program.h"

#include <math.h>

enum { LEFT_OUTPUT, RIGHT_OUTPUT, ECHO_OUTPUT };
enum { LINES = 8, LARGEST_RING_WORDS = 0x10000 };
enum { SEND_SHIFT = 2 }; // sends to a bus wrap at full scale, so they go in 12 dB down

#define QUIETEST_DB (-45.0)
#define DIFFUSION 0.7
#define REVERB_GAIN 0.6 // with a preset's damping, white noise comes back about 9 dB down

// In the order of the key's words.
static const dreamcast_reverb presets[] = {
    {0},
    {.size = 0.24, .seconds = 0.5, .pre_delay = 0.004, .damping = 6000},
    {.size = 0.24, .seconds = 0.8, .pre_delay = 0.006, .damping = 8000},
    {.size = 0.48, .seconds = 1.2, .pre_delay = 0.010, .damping = 7000},
    {.size = 0.48, .seconds = 1.7, .pre_delay = 0.020, .damping = 6000},
    {.size = 1.00, .seconds = 2.6, .pre_delay = 0.030, .damping = 5000},
    {.size = 1.00, .seconds = 6.0, .pre_delay = 0.040, .damping = 4000},
};

// Lengths are in frames, for the hall, which then fills 64 KiB.
static const int diffuser_lengths[] = {229, 367, 613};
enum { TEMP_DIFFUSER = 97 }; // short enough for the DSP's own memory, at any size
// The first two lines are shortened to give the pre-delay, down to this.
enum { SHORTEST_FIRST_LINE = 353 };
static const int line_lengths[LINES] = {1861, 1999, 4783, 2801, 5647, 3371, 6257, 4099};
// Each side hears one of those two, and all the later lines with these signs. Of two lines of like
// length, the sides agree on one and differ on the other, so they have nothing in common.
static const int later_signs[2][LINES - 2] = {{-1, 1, -1, -1, 1, 1}, {1, 1, -1, 1, -1, 1}};
enum { DAMPED_FRAMES = 14800 }; // in which the damping's frequency loses 3 dB

typedef struct network {
    const dreamcast_reverb *reverb;
    unsigned lengths[LINES];
    dsp_line lines[LINES];
    dsp_operand ends[LINES];
} network;

static unsigned frames_in(double seconds)
{
    return MAX(DSP_SHORTEST_DELAY, (unsigned)lround(seconds * AICA_RATE));
}

// Odd lengths share fewer factors, which keeps the echoes from piling up.
static unsigned scaled(const dreamcast_reverb *reverb, int length)
{
    return (unsigned)lround(length * reverb->size) | 1;
}

// An all-pass filter has two halves, between which the sum goes into its delay.
static dsp_operand begin_diffusing(dsp_program *program, dsp_operand delayed)
{
    dsp_operand input = dsp_new_temp(program, 0);
    dsp_store_temp(program, input);
    dsp_add(program, delayed, DIFFUSION);
    return input;
}

static void end_diffusing(dsp_program *program, dsp_operand input, dsp_operand delayed)
{
    dsp_load(program, delayed, 1 - DIFFUSION * DIFFUSION);
    dsp_add(program, input, -DIFFUSION);
}

static void diffuse(dsp_program *program, const dreamcast_reverb *reverb)
{
    dsp_operand history = dsp_new_temp(program, TEMP_DIFFUSER);
    dsp_operand delayed = dsp_earlier(history, TEMP_DIFFUSER);
    dsp_operand input = begin_diffusing(program, delayed);
    dsp_store_temp(program, history);
    end_diffusing(program, input, delayed);
    for (size_t i = 0; i < G_N_ELEMENTS(diffuser_lengths); i++) {
        unsigned length = scaled(reverb, diffuser_lengths[i]);
        dsp_line line = dsp_new_line(program, length);
        delayed = dsp_tap(program, line, length);
        input = begin_diffusing(program, delayed);
        dsp_store_line(program, line);
        end_diffusing(program, input, delayed);
    }
}

// Makes the sum so far the input of a one-pole low-pass, which keeps this much from frame to frame.
static void smooth(dsp_program *program, double kept)
{
    dsp_operand state = dsp_new_temp(program, 1);
    dsp_add(program, dsp_earlier(state, 1), kept);
    dsp_store_temp(program, state);
}

// What such a filter must keep to be so many decibels down at a frequency.
static double kept_for_loss(double db, double hertz)
{
    double power = pow(10, -db / 10);
    double half_sum = (1 - power * cos(2 * G_PI * hertz / AICA_RATE)) / (1 - power);
    return half_sum - sqrt(half_sum * half_sum - 1);
}

static network new_network(dsp_program *program, const dreamcast_reverb *reverb)
{
    network self = {.reverb = reverb};
    unsigned longest = scaled(reverb, line_lengths[0]);
    unsigned first =
        CLAMP(frames_in(reverb->pre_delay), scaled(reverb, SHORTEST_FIRST_LINE), longest);
    for (int i = 0; i < LINES; i++) {
        unsigned length = scaled(reverb, line_lengths[i]) - (i < 2 ? longest - first : 0);
        self.lengths[i] = length;
        self.lines[i] = dsp_new_line(program, length);
        self.ends[i] = dsp_tap(program, self.lines[i], length);
    }
    return self;
}

static double line_gain(const network *self, int line)
{
    return pow(10, -3.0 * self->lengths[line] / AICA_RATE / self->reverb->seconds);
}

// The gain into the network that makes each line as loud as the bus, whatever the decay.
static double input_gain(const network *self)
{
    double kept = 0;
    for (int i = 0; i < LINES; i++)
        kept += pow(line_gain(self, i), 2) / LINES;
    return fmin(sqrt((1 - kept) / kept), 2);
}

static void add_outputs(dsp_program *program, const network *self)
{
    double gain = REVERB_GAIN * (1 << SEND_SHIFT) / sqrt(LINES - 1);
    for (int side = 0; side < 2; side++) {
        dsp_load(program, self->ends[side], gain);
        for (int i = 2; i < LINES; i++)
            dsp_add(program, self->ends[i], gain * later_signs[side][i - 2]);
        dsp_store_output(program, LEFT_OUTPUT + side);
    }
}

// Leaves the bus in the sum: darkened, delayed by what the first line cannot give, and diffused.
static void load_input(dsp_program *program, const network *self)
{
    const dreamcast_reverb *reverb = self->reverb;
    double kept = exp(-2 * G_PI * 2 * reverb->damping / AICA_RATE);
    dsp_load(program, dsp_bus(DREAMCAST_REVERB_BUS), input_gain(self) * (1 - kept));
    smooth(program, kept);
    int wait = (int)frames_in(reverb->pre_delay) - (int)self->lengths[0];
    if (wait >= DSP_SHORTEST_DELAY) {
        dsp_line early = dsp_new_line(program, (unsigned)wait);
        dsp_store_line(program, early);
        dsp_load(program, dsp_tap(program, early, (unsigned)wait), 1);
    }
    diffuse(program, reverb);
}

// Each line takes the end of the one before, less twice the mean of all the ends. That is a
// Householder reflection, which loses nothing.
static void add_reverb(dsp_program *program, const dreamcast_reverb *reverb)
{
    network self = new_network(program, reverb);
    add_outputs(program, &self);
    dsp_operand reflected = dsp_new_temp(program, 0), input = dsp_new_temp(program, 0);
    for (int i = 0; i < LINES; i++)
        (i == 0 ? dsp_load : dsp_add)(program, self.ends[i], -2.0 / LINES);
    dsp_store_temp(program, reflected);
    load_input(program, &self);
    dsp_add(program, reflected, 1);
    dsp_store_temp(program, input);

    for (int i = 0; i < LINES; i++) {
        double loss_db = 3.0 * self.lengths[i] / scaled(reverb, DAMPED_FRAMES);
        double kept = kept_for_loss(loss_db, reverb->damping);
        double gain = line_gain(&self, i) * (1 - kept);
        dsp_load(program, self.ends[(i + LINES - 1) % LINES], gain);
        dsp_add(program, input, gain);
        smooth(program, kept);
        dsp_store_line(program, self.lines[i]);
    }
}

static void add_echo(dsp_program *program, const dreamcast_echo *echo)
{
    dsp_line line = dsp_new_line(program, frames_in(echo->seconds));
    dsp_operand delayed = dsp_tap(program, line, frames_in(echo->seconds));
    double feedback = echo->feedback_db > QUIETEST_DB ? pow(10, echo->feedback_db / 20) : 0;
    dsp_load(program, dsp_bus(DREAMCAST_ECHO_BUS), 1);
    dsp_add(program, delayed, feedback);
    dsp_store_line(program, line);
    dsp_load(program, delayed, 1 << SEND_SHIFT);
    dsp_store_output(program, ECHO_OUTPUT);
}

static dsp_program assemble(const dreamcast_effects *effects)
{
    dsp_program program = {0};
    if (effects->reverb.size > 0)
        add_reverb(&program, &effects->reverb);
    if (effects->echo.seconds > 0)
        add_echo(&program, &effects->echo);
    dsp_finish(&program);
    return program;
}

// The ring's size as its register holds it.
static unsigned ring_size(const dsp_program *program)
{
    unsigned size = 0;
    while ((unsigned)AICA_DSP_RING_SMALLEST << size < 2 * program->ring_words)
        size++;
    return size;
}

uint32_t dreamcast_effects_ring_bytes(const dreamcast_effects *effects)
{
    dsp_program program = assemble(effects);
    return program.ring_words ? AICA_DSP_RING_SMALLEST << ring_size(&program) : 0;
}

static void append_write(GArray *writes, uint32_t offset, uint32_t value)
{
    uint32_t word = offset << 16 | value;
    if (value != 0)
        g_array_append_val(writes, word);
}

static void append_return(GArray *writes, unsigned output, double db, uint32_t pan)
{
    uint32_t level = (uint32_t)CLAMP(AICA_SEND_FULL + lround(db / 3), 0, AICA_SEND_FULL);
    append_write(writes, AICA_RETURNS + 4 * output, level << AICA_DIRECT_LEVEL_SHIFT | pan);
}

GArray *dreamcast_effects_writes(const dreamcast_effects *effects, uint32_t ring_address)
{
    GArray *writes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    dsp_program program = assemble(effects);
    if (program.ring_words == 0)
        return writes;
    append_write(writes, KEYON_AICA_SEND_SHIFT, SEND_SHIFT);
    append_write(writes, AICA_DSP_RING,
                 ring_size(&program) << AICA_DSP_RING_SIZE_SHIFT |
                     ring_address / AICA_DSP_RING_ALIGNMENT);
    for (unsigned i = 0; i < program.offset_count; i++)
        append_write(writes, AICA_DSP_OFFSETS + 4 * i, program.offsets[i]);
    // The DSP runs meanwhile, so the word that makes a step store anything comes last, and the
    // returns after all of them.
    static const unsigned word_order[AICA_DSP_STEP_WORDS] = {3, 1, 0, 2};
    for (unsigned i = 0; i < program.step_count; i++) {
        append_write(writes, AICA_DSP_COEFFICIENTS + 4 * i, program.coefficients[i]);
        for (unsigned k = 0; k < AICA_DSP_STEP_WORDS; k++) {
            append_write(writes, AICA_DSP_PROGRAM + 4 * (AICA_DSP_STEP_WORDS * i + word_order[k]),
                         program.steps[i][word_order[k]]);
        }
    }
    if (effects->reverb.size > 0) {
        append_return(writes, LEFT_OUTPUT, effects->reverb.level_db, AICA_PAN_HARD_LEFT);
        append_return(writes, RIGHT_OUTPUT, effects->reverb.level_db, AICA_PAN_HARD_RIGHT);
    }
    if (effects->echo.seconds > 0)
        append_return(writes, ECHO_OUTPUT, effects->echo.level_db, 0);
    return writes;
}

static dreamcast_reverb reverb_of(const dreamcast_reverb_keys *keys)
{
    dreamcast_reverb reverb = presets[keys->preset.value];
    reverb.level_db = keys->volume.value;
    reverb.seconds = GIVEN(keys->decay) ? keys->decay.value : reverb.seconds;
    reverb.pre_delay = GIVEN(keys->pre_delay) ? keys->pre_delay.value : reverb.pre_delay;
    reverb.damping = GIVEN(keys->damping) ? keys->damping.value : reverb.damping;
    return reverb;
}

dreamcast_effects dreamcast_effects_read(const machine_keys *settings, diagnostics *diag)
{
    const echo_keys *echo = &settings->echo;
    dreamcast_effects effects = {reverb_of(&settings->dreamcast_reverb),
                                 {echo->delay.value, echo->feedback.value, echo->volume.value}};
    int excess = (int)assemble(&effects).ring_words - LARGEST_RING_WORDS;
    if (excess > 0) {
        report_error(diag, echo->delay.from.at,
                     "an echo of %s does not fit beside the reverb in the DSP's 128 KiB; "
                     "shorten it to %dms or choose a smaller reverb",
                     echo->delay.from.text,
                     (int)(1000 * (effects.echo.seconds - (excess + 1.0) / AICA_RATE)));
        effects.echo.seconds = 0;
    }
    return effects;
}
