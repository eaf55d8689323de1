// The Dreamcast's sound processor: 64 channels of PCM, ADPCM or noise with interpolation, envelope,
// filter and LFO, then the DSP, the timers and the channel monitor.
//
// Left out:
// - The ARM. Its program runs natively and reaches the model through aica_chip_write.
// - Time within a sample, MIDI, the chip's own DMA, the CD input and the SH-4's interrupts.
// - The DSP's working registers cannot be read, and its ring always holds floats.
// - A channel that plays the DSP's ring may see it up to AICA_BLOCK frames late.
// - A loop that starts beyond its end, which the chip leaves undefined.
// The attack's curve, the filter's arithmetic and the LFO's periods are as Flycast has them.
#pragma once

#include "dreamcast/registers.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    AICA_BLOCK = 192, // frames worked out at a time
    AICA_ENVELOPE_STEPS = 1024,
    AICA_DSP_TEMPS = 128,
    AICA_DSP_INPUTS = 64,
};

typedef enum {
    AICA_AS_CONSOLE,
    // For comparison with MAME 0.251: its gains, linear attack and key scaling, late ADPCM, early
    // end and coarser pitch, with no filter, noise or DSP. The LFO and timers stay the console's.
    AICA_AS_MAME,
} aica_behaviour;

typedef struct aica_decoder {
    int32_t sample;
    int32_t step;
} aica_decoder;

// Where a channel is in its sample. It reads one sample ahead, to interpolate.
typedef struct aica_cursor {
    uint32_t position; // of `current`
    uint32_t ahead;    // of `next`
    uint32_t fraction; // of a sample
    int32_t current, next;
    aica_decoder decoder;
    aica_decoder decoder_at_loop;
    bool loop_entered;
    bool wrapping; // `next` came from the start of the loop
} aica_cursor;

// Levels have 16 fractional bits. The amplitude's is attenuation, the filter's is cutoff.
typedef struct aica_envelope {
    aica_phase phase;
    int32_t level;
} aica_envelope;

typedef struct aica_channel {
    uint16_t reg[AICA_CHANNEL_REGISTERS];
    bool active;
    bool looped;
    aica_cursor cursor;
    aica_envelope amplitude;
    aica_envelope cutoff;
    int64_t filter_remainder;
    int32_t filtered[2];
    uint32_t lfo_frames; // spent at this phase
    uint32_t lfo_phase;
    uint32_t noise;
} aica_channel;

typedef struct aica_dsp_step {
    int32_t coefficient;
    int32_t kept;            // all ones if it adds to the last sum
    uint32_t x_base, x_mask; // X is words[x_base + ((temp_read + cursor) & x_mask)]
    uint32_t temp_read, offset;
    uint32_t stores; // the bits of its first three words that make it move anything
    uint16_t flags;  // its third word
    uint8_t temp_write, input, latch, y_source, shifter;
    bool adds_address;
} aica_dsp_step;

typedef struct aica_dsp {
    bool stale;     // the registers have changed since `steps` was decoded
    bool is_simple; // every step only multiplies by its coefficient and adds to the sum
    uint32_t length;
    uint32_t cursor;
    aica_dsp_step steps[AICA_DSP_STEPS];
    int32_t words[AICA_DSP_TEMPS + AICA_DSP_INPUTS]; // the temporaries, then the inputs
    int32_t output[AICA_DSP_BUSES];
} aica_dsp;

typedef struct aica_chip {
    aica_behaviour behaviour;
    aica_channel channels[AICA_CHANNELS];
    uint16_t common[(AICA_REGISTERS_END - AICA_RETURNS) / 4];
    uint32_t timer_frames[AICA_TIMERS]; // since each last counted
    aica_dsp dsp;
    int32_t envelope_gain[AICA_ENVELOPE_STEPS]; // by attenuation; 32768 is unity
    _Alignas(uint32_t) uint8_t ram[AICA_RAM_BYTES];
} aica_chip;

void aica_chip_reset(aica_chip *chip, aica_behaviour behaviour);
void aica_chip_write(aica_chip *chip, uint32_t offset, uint32_t value);
uint32_t aica_chip_read(aica_chip *chip, uint32_t offset);

// Writes `frames` pairs of left and right at 44,100 Hz.
void aica_chip_render(aica_chip *chip, int16_t *out, uint32_t frames);

// Frames until an enabled timer interrupts the ARM: 0 if one is waiting, UINT32_MAX if none will.
uint32_t aica_chip_frames_to_interrupt(const aica_chip *chip);

// What the chip makes of a rate from 0 to 63, in microseconds; 0 where the level holds or, for the
// fastest attacks, jumps. A decay is the whole fall of 96 dB.
uint32_t aica_attack_microseconds(uint32_t rate);
uint32_t aica_decay_microseconds(uint32_t rate);

// Frames in one cycle of the LFO at a rate from 0 to 31.
uint32_t aica_lfo_period(uint32_t rate);
