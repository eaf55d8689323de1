// The driver assembled with a project's sounds, and what is made from it.
#pragma once

#include "targets/bbc/bank.h"

// Source for runtime/bbc/driver.s to include as "tables.s".
GString *bbc_write_tables(const bbc_bank *bank, const bbc_settings *settings);
// Appends lines of `directive` and decimal bytes.
void bbc_append_bytes(GString *text, const char *directive, const uint8_t *bytes, size_t count);
// What the sound adds to the tables.
size_t bbc_sound_bytes(const bbc_bank *bank, const bbc_sound *sound);

// An assembler that holds the driver's files. `settings` may differ from the bank's own.
asm6502 *bbc_assembler_new(const bbc_bank *bank, const bbc_settings *settings);
// Returns false after reporting a program that does not fit in memory.
bool bbc_assemble(asm6502 *assembler, const char *file, const bbc_settings *settings,
                  diagnostics *diag);
// The driver's file, which stops short of its variables.
bbc_program bbc_program_of(const asm6502 *driver, const bbc_settings *settings);

// Plays each sound alone, for its length and its cost. Returns the cycles of a silent update.
unsigned bbc_measure(bbc_bank *bank, const bbc_program *program);
void bbc_report(target_build *build, const bbc_bank *bank, const asm6502 *driver,
                unsigned silent_cycles);

// The operating system's number for each of the bank's envelopes. They share numbers if need be.
typedef struct bbc_slots {
    uint8_t numbers[BBC_MOST_ENVELOPES];
    unsigned count;
} bbc_slots;

bbc_slots bbc_choose_slots(const bbc_bank *bank);

enum { BBC_ENVELOPE_BLOCK_BYTES = 1 + sizeof(bbc_envelope) };
void bbc_envelope_block(const bbc_bank *bank, const bbc_slots *slots, unsigned index,
                        uint8_t block[BBC_ENVELOPE_BLOCK_BYTES]);

// Adds a file named after the project to the build. Takes over `text`.
void bbc_add_text_file(target_build *build, const char *suffix, GString *text);
// The binary, and its symbols for ca65, BeebAsm and BASIC.
void bbc_add_driver_files(target_build *build, const bbc_bank *bank, const asm6502 *driver);
// OSWORD 7 and 8 blocks, and a BASIC listing, for games that use no driver.
void bbc_add_mos_files(target_build *build, const bbc_bank *bank);

// A bootable disc image; NULL after errors. `timeline` may be NULL.
GBytes *bbc_soundtest(const bbc_bank *bank, const scene *timeline, diagnostics *diag);
