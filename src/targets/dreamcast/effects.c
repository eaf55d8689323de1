// The reverb is Jon Dattorro's plate ("Effect Design, Part 1", 1997) without its modulation: four
// diffusers feed a figure-of-eight tank, and each side is a sum of seven taps.
#include "targets/dreamcast/effects.h"

#include "project/quantity.h"
#include "targets/dreamcast/dsp_program.h"

#include <math.h>

enum { LEFT_OUTPUT, RIGHT_OUTPUT, ECHO_OUTPUT };
enum { ENTRY, FIRST_DELAY, MIDDLE, SECOND_DELAY, TANK_LINES };
enum { TAPS = 7, LARGEST_RING_WORDS = 0x10000 };

#define QUIETEST_DB (-45.0)
#define HALL_SCALE 1.37  // from the lengths below to samples; the hall then fills 64 KiB
#define INPUT_GAIN 0.25  // leaves room for the peaks inside the diffusers
#define OUTPUT_GAIN 0.95 // with the above, noise comes back about 6 dB down

static const char *const preset_names[] = {"off",          "room", "studio-small", "studio-medium",
                                           "studio-large", "hall", "space",        NULL};
static const dreamcast_reverb presets[] = {
    {0},
    {.size = 0.24, .seconds = 0.5, .pre_delay = 0.004, .damping = 6000},
    {.size = 0.24, .seconds = 0.8, .pre_delay = 0.006, .damping = 8000},
    {.size = 0.48, .seconds = 1.2, .pre_delay = 0.010, .damping = 7000},
    {.size = 0.48, .seconds = 1.7, .pre_delay = 0.020, .damping = 6000},
    {.size = 1.00, .seconds = 2.6, .pre_delay = 0.030, .damping = 5000},
    {.size = 1.00, .seconds = 6.0, .pre_delay = 0.040, .damping = 4000},
};

static const struct {
    int length;
    double gain;
} diffusers[] = {{142, 0.75}, {107, 0.75}, {379, 0.625}, {277, 0.625}};
static const int tank_lengths[2][TANK_LINES] = {{672, 4453, 1800, 3720}, {908, 4217, 2656, 3163}};
static const struct {
    int half, line, at, sign;
} taps[2][TAPS] = {
    {{1, FIRST_DELAY, 266, 1},
     {1, FIRST_DELAY, 2974, 1},
     {1, MIDDLE, 1913, -1},
     {1, SECOND_DELAY, 1996, 1},
     {0, FIRST_DELAY, 1990, -1},
     {0, MIDDLE, 187, -1},
     {0, SECOND_DELAY, 1066, -1}},
    {{0, FIRST_DELAY, 353, 1},
     {0, FIRST_DELAY, 3627, 1},
     {0, MIDDLE, 1228, -1},
     {0, SECOND_DELAY, 2673, 1},
     {1, FIRST_DELAY, 2111, -1},
     {1, MIDDLE, 335, -1},
     {1, SECOND_DELAY, 121, -1}},
};

typedef struct tank {
    const dreamcast_reverb *reverb;
    dsp_line lines[2][TANK_LINES];
    double decay; // applied four times a circuit
} tank;

static unsigned frames_in(double seconds)
{
    return MAX(2, (unsigned)lround(seconds * AICA_RATE));
}

// Odd lengths share fewer factors, which keeps the echoes from piling up.
static unsigned scaled(const dreamcast_reverb *reverb, int length)
{
    return (unsigned)lround(length * reverb->size * HALL_SCALE) | 1;
}

// Passes the sum through an all-pass filter.
static void diffuse(dsp_program *program, dsp_line line, unsigned length, double gain)
{
    dsp_operand input = dsp_new_temp(program);
    dsp_operand delayed = dsp_tap(program, line, length);
    dsp_store_temp(program, input);
    dsp_add(program, delayed, gain);
    dsp_store_line(program, line);
    dsp_load(program, delayed, 1 - gain * gain);
    dsp_add(program, input, -gain);
}

// Starts a sum with `x` through a one-pole low-pass.
static void load_damped(dsp_program *program, dsp_operand x, double gain, double hertz)
{
    double kept = exp(-2 * G_PI * hertz / AICA_RATE);
    dsp_operand state = dsp_new_temp(program);
    dsp_load(program, x, gain * (1 - kept));
    dsp_add(program, dsp_previous(state), kept);
    dsp_store_temp(program, state);
}

static tank new_tank(dsp_program *program, const dreamcast_reverb *reverb)
{
    tank self = {.reverb = reverb};
    unsigned circuit = 0;
    for (int half = 0; half < 2; half++) {
        for (int i = 0; i < TANK_LINES; i++) {
            unsigned length = scaled(reverb, tank_lengths[half][i]);
            self.lines[half][i] = dsp_new_line(program, length);
            circuit += length;
        }
    }
    self.decay = pow(10, -3.0 * circuit / 4 / AICA_RATE / reverb->seconds);
    return self;
}

static dsp_operand end_of(dsp_program *program, const tank *self, int half, int line)
{
    return dsp_tap(program, self->lines[half][line],
                   scaled(self->reverb, tank_lengths[half][line]));
}

static void add_tank_half(dsp_program *program, const tank *self, int half, dsp_operand input)
{
    const dsp_line *lines = self->lines[half];
    dsp_load(program, end_of(program, self, 1 - half, SECOND_DELAY), self->decay);
    dsp_add(program, input, 1);
    diffuse(program, lines[ENTRY], scaled(self->reverb, tank_lengths[half][ENTRY]), -0.7);
    dsp_store_line(program, lines[FIRST_DELAY]);
    load_damped(program, end_of(program, self, half, FIRST_DELAY), self->decay,
                self->reverb->damping);
    diffuse(program, lines[MIDDLE], scaled(self->reverb, tank_lengths[half][MIDDLE]), 0.5);
    dsp_store_line(program, lines[SECOND_DELAY]);
}

static void add_reverb(dsp_program *program, const dreamcast_reverb *reverb)
{
    unsigned wait = frames_in(reverb->pre_delay);
    dsp_line early = dsp_new_line(program, wait);
    dsp_load(program, dsp_bus(DREAMCAST_REVERB_BUS), INPUT_GAIN);
    dsp_store_line(program, early);
    load_damped(program, dsp_tap(program, early, wait), 1, 2 * reverb->damping);
    for (size_t i = 0; i < G_N_ELEMENTS(diffusers); i++) {
        unsigned length = scaled(reverb, diffusers[i].length);
        diffuse(program, dsp_new_line(program, length), length, diffusers[i].gain);
    }
    dsp_operand diffused = dsp_new_temp(program);
    dsp_store_temp(program, diffused);

    tank self = new_tank(program, reverb);
    for (int half = 0; half < 2; half++)
        add_tank_half(program, &self, half, diffused);

    double gain = OUTPUT_GAIN * sqrt(1 - pow(self.decay, 4)); // a longer tail holds more energy
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < TAPS; i++) {
            dsp_line line = self.lines[taps[side][i].half][taps[side][i].line];
            dsp_operand tap = dsp_tap(program, line, scaled(reverb, taps[side][i].at));
            (i == 0 ? dsp_load : dsp_add)(program, tap, gain * taps[side][i].sign);
        }
        dsp_store_output(program, LEFT_OUTPUT + side);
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
    dsp_load(program, delayed, 1);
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

static uint32_t nearest_send_level(double db)
{
    return (uint32_t)CLAMP(AICA_SEND_FULL + lround(db / 3), 0, AICA_SEND_FULL);
}

static void append_write(GArray *writes, uint32_t offset, uint32_t value)
{
    uint32_t word = offset << 16 | value;
    if (value != 0)
        g_array_append_val(writes, word);
}

static void append_return(GArray *writes, unsigned output, double db, uint32_t pan)
{
    append_write(writes, AICA_RETURNS + 4 * output,
                 nearest_send_level(db) << AICA_DIRECT_LEVEL_SHIFT | pan);
}

GArray *dreamcast_effects_writes(const dreamcast_effects *effects, uint32_t ring_address)
{
    GArray *writes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    dsp_program program = assemble(effects);
    if (program.ring_words == 0)
        return writes;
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

static dreamcast_reverb read_reverb(const node *value, diagnostics *diag)
{
    bool has_keys = value && value->kind == NODE_MAP;
    if (has_keys)
        node_check_keys(value, WORDS("preset", "volume", "decay", "pre-delay", "damping"), diag);
    const node *name = has_keys ? node_require(value, "preset", diag) : value;
    int preset = 0;
    if (!node_is_off(name))
        read_choice(name, preset_names, &preset, diag);
    dreamcast_reverb reverb = presets[preset];
    read_decibels(node_get(value, "volume"), QUIETEST_DB, 0, &reverb.level_db, diag);
    read_seconds(node_get(value, "decay"), 0.2, 30, &reverb.seconds, diag);
    read_seconds(node_get(value, "pre-delay"), 0, 0.25, &reverb.pre_delay, diag);
    read_hertz(node_get(value, "damping"), 500, 20000, &reverb.damping, diag);
    return reverb;
}

static dreamcast_echo read_echo(const node *value, diagnostics *diag)
{
    dreamcast_echo echo = {.feedback_db = -9};
    if (node_is_off(value))
        return echo;
    bool has_keys = value->kind != NODE_TEXT;
    if (has_keys && !node_check_keys(value, WORDS("delay", "feedback", "volume"), diag))
        return echo;
    read_seconds(has_keys ? node_require(value, "delay", diag) : value, 0.001, 1.48, &echo.seconds,
                 diag);
    read_decibels(node_get(value, "feedback"), QUIETEST_DB, -0.5, &echo.feedback_db, diag);
    read_decibels(node_get(value, "volume"), QUIETEST_DB, 0, &echo.level_db, diag);
    return echo;
}

dreamcast_effects dreamcast_effects_read(const node *settings, diagnostics *diag)
{
    const node *echo = node_get(settings, "echo");
    dreamcast_effects effects = {read_reverb(node_get(settings, "reverb"), diag),
                                 read_echo(echo, diag)};
    int excess = (int)assemble(&effects).ring_words - LARGEST_RING_WORDS;
    if (excess > 0) {
        const node *delay = echo->kind == NODE_TEXT ? echo : node_get(echo, "delay");
        report_error(diag, delay->at,
                     "an echo of %s does not fit beside the reverb in the DSP's 128 KiB; "
                     "shorten it to %dms or choose a smaller reverb",
                     delay->text,
                     (int)(1000 * (effects.echo.seconds - (excess + 1.0) / AICA_RATE)));
        effects.echo.seconds = 0;
    }
    return effects;
}
