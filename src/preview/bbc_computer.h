// Just enough of a BBC Micro to run the driver's own bytes: a 6502, memory, the bus
// to the sound chip, and an operating system whose calls do nothing.
#pragma once

#include "chips/m6502.h"
#include "preview/bbc_bus.h"
#include "preview/machine.h"

enum { BBC_CPU_HERTZ = 2000000, BBC_TICK_HERTZ = 100, BBC_CHANNELS = 4, BBC_SOUND_PORT = 0xFE4F };

// The units of the driver's calls.
enum {
    BBC_COUNT_HERTZ = 50,
    BBC_LOUDEST = 15,
    BBC_PITCHES = 256,
    BBC_PITCHES_PER_SEMITONE = 4,
    BBC_LOWEST_NOTE = 47, // B2, the MIDI note at pitch 0
};

// As runtime/bbc/driver.s numbers them.
typedef enum bbc_update {
    BBC_UPDATE_TIMER,
    BBC_UPDATE_VSYNC,
    BBC_UPDATE_POLLED,
    BBC_UPDATE_MANUAL,
} bbc_update;

enum { BBC_BUS_SFX, BBC_BUS_MUSIC };
enum { BBC_SIDEWAYS = 0x8000, BBC_SIDEWAYS_BYTES = 0x4000, BBC_SIDEWAYS_ROMS = 16 };

// The driver's jump table, and then the entry points that only some drivers have.
typedef enum bbc_entry {
    BBC_INSTALL,
    BBC_UNINSTALL,
    BBC_PLAY,
    BBC_PLAY_PITCH,
    BBC_PLAY_AFTER,
    BBC_STOP,
    BBC_STOP_ALL,
    BBC_PLAYING,
    BBC_PAUSE,
    BBC_RESUME,
    BBC_SET_VOLUME,
    BBC_VOLUME_UP,
    BBC_VOLUME_DOWN,
    BBC_UPDATE,
    BBC_PLAY_VOLUME,
    BBC_PLAY_PITCH_VOLUME,
    BBC_PLAY_AFTER_VOLUME,
    BBC_SET_BUS_VOLUME,
    BBC_FADE,
    BBC_FADE_OUT,
    BBC_LOAD_BANK,
    BBC_UNLOAD_BANK,
    BBC_ENTRY_COUNT,
    BBC_JUMP_TABLE_ENTRIES = BBC_PLAY_VOLUME,
} bbc_entry;

typedef struct bbc_call {
    unsigned entry;
    uint8_t a, x, y;
} bbc_call;

// The address of each entry point beyond the jump table, or 0.
typedef struct bbc_extra_entries {
    uint16_t addresses[BBC_ENTRY_COUNT - BBC_JUMP_TABLE_ENTRIES];
} bbc_extra_entries;

typedef struct bbc_program {
    machine_file code;
    uint16_t origin;
    bbc_update update;
    bbc_extra_entries extras;
} bbc_program;

typedef struct bbc_computer {
    m6502 cpu;
    bbc_program program;
    bbc_bus bus;
    uint32_t seed; // of the garbage that it starts with
    bool has_crashed;
    uint8_t rom;                              // that is paged in
    machine_file sideways[BBC_SIDEWAYS_ROMS]; // the bank in each, if any
    uint8_t memory[0x10000];
} bbc_computer;

// Loads the driver into a machine full of garbage, with the keyboard left on the bus, and installs
// it. `computer` is zeroed, apart from its seed and its bus's listener.
bool bbc_computer_boot(bbc_computer *computer, const bbc_program *program);
// Calls a routine, unless an earlier one has crashed.
void bbc_computer_run(bbc_computer *computer, uint32_t address);
// Returns whether the driver has the entry point, and the carry flag came back clear.
bool bbc_computer_call(bbc_computer *computer, bbc_call call);
// Puts a bank's file, which must outlast its use, in sideways RAM and tells the driver. The clock
// stands still, since a real machine goes on taking interrupts meanwhile.
bool bbc_computer_load_bank(bbc_computer *computer, machine_file file, unsigned rom);
// Lets one interval of the update pass. A game that is not `polling` leaves a polled driver behind.
void bbc_computer_update(bbc_computer *computer, bool polling);

static inline unsigned bbc_ticks_per_update(bbc_update update)
{
    return update == BBC_UPDATE_VSYNC ? 2 : 1;
}
