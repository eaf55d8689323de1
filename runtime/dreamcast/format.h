// The Dreamcast's parts of a bank, and its map of sound RAM:
//
//     ARM program, its variables and stack | the banks' tables | whatever the compiler places
#pragma once

#include "common/stream_protocol.h"
#include "dreamcast/registers.h"

#define KEYON_TARGET_DREAMCAST KEYON_FOURCC('D', 'C', ' ', ' ')

enum {
    KEYON_AICA_TABLES = 0x16000, // arm.ld checks that the program ends here
    KEYON_AICA_MOST_TABLE_WORDS = (AICA_RAM_BYTES - KEYON_AICA_TABLES) / 4,
    KEYON_AICA_TICK_US = 4000,
    KEYON_AICA_RUN_UP_WORDS = KEYON_RUN_UP_BYTES / 4,
    KEYON_AICA_STREAM_FORMATS = 1 << KEYON_PCM16 | 1 << KEYON_PCM8 | 1 << KEYON_AICA_ADPCM,
    KEYON_AICA_RESTART_GRID = 512, // frames; every restart point is on it
    KEYON_AICA_MOST_RING_FRAMES = 2048,
    KEYON_AICA_SMALLEST_RING = 1024, // bytes
};

// A sample's chip words: the channel's registers, two to a word with the first in the low half.
// The driver adds the address, loop, pitch, sends and attenuation.
typedef struct keyon_aica_sample {
    uint32_t control_and_lfo;
    uint32_t envelope;
    uint32_t filter[4]; // from AICA_LEVEL to AICA_FILTER_RELEASE
    // ADPCM cannot start in mid-data. So after each channel's data, padded to a word, comes a
    // run-up for every multiple of this many frames but zero: codes that take a fresh decoder to
    // the state that it has there. The last on the grid stands in for a multiple past the end.
    // Zero if there are none.
    uint32_t restart_frames;
} keyon_aica_sample;

enum { KEYON_AICA_SAMPLE_WORDS = KEYON_WORDS_OF(keyon_sample) + KEYON_WORDS_OF(keyon_aica_sample) };

// The project's chip words.
typedef struct keyon_aica_project {
    // Each voice of the effects' pool has a ring, for what its channel cannot play in place.
    uint32_t rings_address, ring_bytes;
    uint32_t dsp_writes[]; // a register's offset << 16 | its value
} keyon_aica_project;

// Not a register. As the offset of the first of `dsp_writes`, it says by how many bits the DSP's
// program expects the sends to be shifted down. Without it they are not.
enum { KEYON_AICA_SEND_SHIFT = 0xFFFF };

// Whether one of `dsp_writes` has a step read or write sound RAM.
KEYON_INLINE bool keyon_aica_write_uses_ram(uint32_t write)
{
    enum { THIRD_WORD = 8 };
    uint32_t offset = write >> 16;
    return offset >= AICA_DSP_PROGRAM && offset % (4 * AICA_DSP_STEP_WORDS) == THIRD_WORD &&
           write & (AICA_DSP_RING_READ | AICA_DSP_RING_WRITE);
}

// What the driver allows the chip, in the ARM's clocks, of which a sample has 512.
enum {
    KEYON_AICA_MONITOR_CLOCKS = 800, // to turn the monitor to another channel, as KallistiOS allows
    KEYON_AICA_KEY_CLOCKS = 1024,    // to take a key-off before the next key-on
};

// Follows the ARM's vectors, where the SH-4 can find it.
typedef struct keyon_aica_header {
    volatile uint32_t ticks_due;  // counted by the timer's interrupt
    volatile uint32_t ticks_done; // catches up at the end of each tick
    volatile uint32_t streams;    // the address of what the stream player shares
    volatile uint32_t mailbox;    // its address, once the engine is ready
    // For the preview, which watches the ARM from outside:
    volatile uint32_t task;   // a keyon_task
    volatile uint32_t engine; // its address
    volatile uint32_t layout; // the address of its keyon_engine_layout
} keyon_aica_header;

enum { KEYON_AICA_HEADER = 0x20 };

// The last words of the ARM's program, by which the SH-4 knows one that is not its own: Keyon's
// version, a byte to a number, and the sizes of what the two share.
#define KEYON_AICA_STAMP                                                                           \
    {                                                                                              \
        0x4B000100,                                                                                \
            sizeof(keyon_mailbox) << 16 | sizeof(keyon_record) << 8 | sizeof(keyon_stream_shared)  \
    }

// Frames in a word of samples, as a shift.
KEYON_INLINE uint32_t keyon_aica_word_shift(uint32_t format)
{
    return keyon_min(format, AICA_ADPCM) + 1;
}
