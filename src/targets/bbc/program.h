// The driver assembled with a project's sounds, and what is made from it.
#pragma once

#include "targets/bbc/bank_file.h"

enum { BBC_DEFAULT_ORIGIN = 0x1900, BBC_DEFAULT_ZERO_PAGE = 0x70, BBC_MODE_7_SCREEN = 0x7C00 };

extern const target BBC_TARGET;

// Reads the bbc block's addresses. The settings' `update` and `uses_osword` decide which are safe.
void bbc_read_memory(const machine_keys *keys, bbc_settings *settings, diagnostics *diag);
// Whether `size` bytes from the origin fit, and keep clear of everything else.
bool bbc_check_memory(const bbc_settings *settings, int size, diagnostics *diag);

// Source for runtime/bbc/driver.s to include as "tables.s".
GString *bbc_write_tables(const bbc_bank *bank, const bbc_settings *settings);
void bbc_write_scripts(GString *text, const bbc_bank *bank);
// What the sound adds to the tables, or to its bank.
size_t bbc_sound_bytes(const bbc_bank *bank, const bbc_sound *sound);
// Appends OSWORD 8's block for one of the bank's envelopes, as a line of `directive`.
void bbc_append_envelope(GString *text, const char *directive, const bbc_bank *bank,
                         unsigned index);

// An assembler that holds the machine's source files. `settings` may differ from the bank's own.
asm6502 *bbc_assembler_new(const bbc_bank *bank, const bbc_settings *settings);
// Returns false after reporting a program that does not fit in memory.
bool bbc_assemble(asm6502 *assembler, const char *file, const bbc_settings *settings,
                  diagnostics *diag);
// 0 for a symbol that this driver lacks.
uint16_t bbc_address_of(const asm6502 *driver, const char *name);
// The driver's file, which stops short of its variables.
bbc_program bbc_program_of(const asm6502 *driver, const bbc_settings *settings);

// Plays each sound alone, for its length and its cost. Returns the cycles of a silent update.
unsigned bbc_measure(bbc_bank *bank, const bbc_program *program, const bbc_bank_files *files);
void bbc_report(target_build *build, const bbc_bank *bank, const asm6502 *driver,
                const bbc_bank_files *files, unsigned silent_cycles);

// The binary and the banks, and their symbols for ca65, BeebAsm and BASIC.
void bbc_add_driver_files(target_build *build, const bbc_bank *bank, const asm6502 *driver,
                          const bbc_bank_files *files);
// The caller frees it.
char *bbc_bank_file_name(const bbc_bank *bank, unsigned file);
// OSWORD 7 and 8 blocks, and a BASIC listing, for games that use no driver.
void bbc_add_mos_files(target_build *build, const bbc_bank *bank);

void bbc_add_scene_names(const target_build *build, scene_context *context);
void bbc_check_scene(const target_build *build, const scene *timeline, diagnostics *diag);

void bbc_write_soundtest(const target_build *build, const scene *timeline, const char *path,
                         GPtrArray *outputs, diagnostics *diag);
void bbc_write_self_check(const char *path, GPtrArray *outputs, diagnostics *diag);
