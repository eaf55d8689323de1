// Another machine's SN76489 has another clock, and Sega's a longer noise register, which lowers
// its periodic noise. That noise is the chip's bass, so it must be in tune.
#include "targets/bbc/vgm.h"

#include <math.h>

enum { NOISE_CLOCK = SN76489_NOISE - 1 }; // the tone that can clock the noise

#define IN_TUNE 0.01 // of a pitch: 17 cents

typedef struct tuning {
    double clock_ratio, buzz_ratio; // by which dividers grow
    bool zero_is_lowest;
    unsigned spare;               // the channel that last played NOISE_CLOCK's tone for it
    unsigned raised, out_of_tune; // frames
    double worst_error;           // of the periodic noise, as a ratio of pitches
} tuning;

static double retuned_divider(const tuning *change, unsigned divider)
{
    unsigned zero = change->zero_is_lowest ? SN76489_LARGEST_DIVIDER + 1 : 1;
    return (divider ? divider : zero) * change->clock_ratio;
}

// Goes up by octaves until it fits. Returns whether it had to.
static bool set_divider(sn76489_registers *registers, unsigned channel, double divider)
{
    bool is_too_low = round(divider) > SN76489_LARGEST_DIVIDER + 1;
    while (round(divider) > SN76489_LARGEST_DIVIDER + 1)
        divider /= 2;
    registers->pitch[channel] = (uint16_t)CLAMP(lround(divider), 1, SN76489_LARGEST_DIVIDER);
    return is_too_low;
}

// Moves any tone on NOISE_CLOCK to a silent channel. False if there is none.
static bool free_noise_clock(tuning *change, sn76489_registers *registers)
{
    if (!is_heard(registers, NOISE_CLOCK))
        return true;
    unsigned spare = is_heard(registers, change->spare) ? 1 - change->spare : change->spare;
    if (is_heard(registers, spare))
        return false;
    registers->pitch[spare] = registers->pitch[NOISE_CLOCK];
    registers->attenuation[spare] = registers->attenuation[NOISE_CLOCK];
    registers->attenuation[NOISE_CLOCK] = SN76489_SILENT;
    change->spare = spare;
    return true;
}

static unsigned nearest_fixed_rate(double divider)
{
    long octaves = lround(log2(divider / SN76489_FASTEST_NOISE_DIVIDER));
    return (unsigned)CLAMP(octaves, 0, SN76489_NOISE_FOLLOWS_TONE - 1);
}

// The fixed rates cannot be tuned, so periodic noise at one of them is clocked by the tone instead.
// `clock_divider` is the tone's, before it was retuned. Returns whether the noise went up an
// octave.
static bool retune_noise(tuning *change, sn76489_registers *registers, unsigned clock_divider)
{
    uint16_t *noise = &registers->pitch[SN76489_NOISE];
    unsigned rate = *noise & SN76489_NOISE_RATE, white = *noise & SN76489_NOISE_WHITE;
    bool is_fixed = rate != SN76489_NOISE_FOLLOWS_TONE;
    double given = retuned_divider(
        change, is_fixed ? (unsigned)SN76489_FASTEST_NOISE_DIVIDER << rate : clock_divider);
    double wanted = given * (white ? 1 : change->buzz_ratio);
    if (is_fixed) {
        *noise = (uint16_t)(white | nearest_fixed_rate(wanted));
        given = SN76489_FASTEST_NOISE_DIVIDER << nearest_fixed_rate(wanted);
    }
    double error = MAX(wanted / given, given / wanted);
    if (white || !is_heard(registers, SN76489_NOISE))
        return false;
    if (error > 1 + IN_TUNE && free_noise_clock(change, registers)) {
        *noise = SN76489_NOISE_FOLLOWS_TONE;
        return set_divider(registers, NOISE_CLOCK, wanted);
    }
    change->out_of_tune += error > 1 + IN_TUNE;
    change->worst_error = MAX(change->worst_error, error);
    return false;
}

static void retune_frame(tuning *change, sn76489_registers *registers)
{
    unsigned clock_divider = registers->pitch[NOISE_CLOCK];
    bool clocks_noise =
        is_heard(registers, SN76489_NOISE) &&
        (registers->pitch[SN76489_NOISE] & SN76489_NOISE_RATE) == SN76489_NOISE_FOLLOWS_TONE;
    bool is_raised = false;
    for (unsigned channel = 0; channel < SN76489_NOISE; channel++) {
        bool is_used = is_heard(registers, channel) || (channel == NOISE_CLOCK && clocks_noise);
        double divider = retuned_divider(change, registers->pitch[channel]);
        if (registers->pitch[channel] || is_used)
            is_raised |= set_divider(registers, channel, divider) && is_heard(registers, channel);
    }
    is_raised |= retune_noise(change, registers, clock_divider);
    change->raised += is_raised;
}

static void report_losses(const tuning *change, const vgm_log *log, unsigned rate)
{
    if (change->raised)
        report_warning(log->diag, log->at,
                       "'%s' goes below the BBC Micro's 122 Hz for %.2fs, where it plays an octave "
                       "up; transpose those notes to choose otherwise",
                       log->name, (double)change->raised / rate);
    if (change->out_of_tune)
        report_warning(log->diag, log->at,
                       "for %.2fs '%s' sounds three tones with periodic noise, which leaves none "
                       "to tune the noise, so it is up to %.1f semitones out; silence a tone there",
                       (double)change->out_of_tune / rate, log->name,
                       12 * log2(change->worst_error));
}

void vgm_retune(vgm_music *music, const vgm_log *log)
{
    tuning change = {.clock_ratio = SN76489_CLOCK / log->clock,
                     .buzz_ratio = (double)log->noise_bits / SN76489_NOISE_BITS,
                     .zero_is_lowest = log->zero_is_lowest};
    for (unsigned index = 0; index < music->frames->len; index++) {
        vgm_frame *frame = vgm_frame_at(music, index);
        retune_frame(&change, &frame->registers);
        frame->restarts_noise |= index && frame->registers.pitch[SN76489_NOISE] !=
                                              frame[-1].registers.pitch[SN76489_NOISE];
    }
    report_losses(&change, log, music->rate);
}
