// A project compiled for the 2600: the driver with the features it uses, and its data.
#pragma once

#include "asm6502/asm6502.h"
#include "targets/vcs/controls.h"
#include "targets/vcs/music/music.h"
#include "targets/vcs/pages.h"

enum {
    VCS_VSYNC_CYCLES = 198, // what three lines leave when the RIOT's timer ends them
    VCS_BORROW_RAM = 3,
    VCS_TUNE_TRACK = 2,
    VCS_MOST_RANK = 63,
};
// The cartridge also appears here, where a program that is too big for it can still be measured.
enum { VCS_LOWEST_ROM = 0x1000 };
// Where every bank of Keyon's own cartridges has soundtest/vcs/switch.s, above the largest `rom`.
enum { VCS_SWITCH_ADDRESS = 0x1FB0, VCS_VECTOR_BYTES = 4 };
enum { VCS_ROWS = 8, VCS_MOST_COLUMNS = 6 }; // of text on the screen; a column is two letters

extern const target VCS_TARGET;

// The project's `banks`. It is a GLib rc-box.
typedef struct vcs_banks {
    unsigned count;
    const char *names[VCS_MOST_BANKS];
    vcs_bank_set *members; // by a sound's index
    GArray *sets;          // vcs_bank_set: those whose keyon_tick a game calls in one frame
} vcs_banks;

// What the project asks for, whichever way its data is then packed.
typedef struct vcs_plan {
    vcs_region region;
    int ram;                // with a symbol, only for Keyon's own cartridges
    const char *ram_symbol; // or NULL
    unsigned controls;
    vcs_banks *banks; // NULL if the program is one file
    asm6502_dialect dialect;
    automatic short_messages;
    bool borrows;         // an effect may take channel 1 from a tune, which plays on unheard
    bool has_play;        // the driver has keyon_play, which chooses a channel by priority
    bool solos_end_duets; // starting a one-voice tune stops the second voice of the tune before
    GPtrArray *sounds;    // vcs_sound, in order of bank
    // With the music player the tunes are its songs, and the rest are effects. Otherwise all are
    // played by the effects driver.
    GPtrArray *songs, *effects;
    bool guards; // some song has a higher priority than another sound
    unsigned most_rom;
    position ram_at;
} vcs_plan;

// The drivers and sounds that go in one bank of ROM.
typedef struct vcs_bank {
    unsigned index;
    vcs_layout *layout;  // of its effects; with no pages, it has no effects driver
    vcs_music *music;    // NULL without songs
    unsigned first_song; // among the plan's
    GString *tables;     // source that dasm, ca65 and Keyon all read, with the sound data
    asm6502 *assembled;  // at VCS_LOWEST_ROM
    unsigned code_bytes, routine_bytes, rom_bytes;
    int cycles;
} vcs_bank;

typedef struct vcs_variable {
    const char *name;
    unsigned offset;
    const char *comment;
} vcs_variable;

typedef struct vcs_program {
    vcs_plan plan;
    unsigned bank_count;
    vcs_bank banks[VCS_MOST_BANKS];
    vcs_bank test_bank;  // with `banks`: it has no sounds, and runs Keyon's own cartridges
    GArray *variables;   // vcs_variable
    unsigned ram_bytes;  // less the stack
    GString *constants;  // with `ram` as a number
    unsigned pair_count; // of the sounds that have a second ID
    int cycles;          // of the set of banks that takes the most
} vcs_program;

// The registers that the effects driver keeps in RAM, for its controls to act on.
typedef struct vcs_copies {
    bool audc, audf, audv;
} vcs_copies;

// plan.c. Reads the project's settings and sounds. The caller clears it, even after errors.
vcs_plan vcs_plan_read(const target_build *build, vcs_region region, automatic music_player,
                       diagnostics *diag);
void vcs_plan_clear(vcs_plan *plan);
bool vcs_plan_has_effect_tracks(const vcs_plan *plan);
// The sound that is a routine, or NULL.
const vcs_sound *vcs_plan_routine(const vcs_plan *plan);
// The channels that the music player writes to, in every bank.
unsigned vcs_plan_voices(const vcs_plan *plan);
unsigned vcs_plan_bank_count(const vcs_plan *plan);
vcs_bank_set vcs_plan_first_set(const vcs_plan *plan);
bool vcs_plan_is_song(const vcs_plan *plan, const vcs_sound *sound);
unsigned vcs_plan_tracks(const vcs_plan *plan);
// The track that a part always plays on, or VCS_ANY_CHANNEL.
int vcs_plan_track(const vcs_plan *plan, const vcs_sound *sound, unsigned part);
// From 1, in the order of the priorities.
unsigned vcs_plan_rank(const vcs_plan *plan, const vcs_sound *sound);

// program.c. NULL after errors.
vcs_program *vcs_program_new(const vcs_plan *plan, diagnostics *diag);
void vcs_program_free(vcs_program *program);
unsigned vcs_program_rom_bytes(const vcs_program *program);
// The bank that has soundtest/vcs/perform.s.
const vcs_bank *vcs_program_main_bank(const vcs_program *program);
// Whether keyon_tick is sure to return in time there.
bool vcs_program_runs_in_vsync(const vcs_program *program);
// The ID that starts one of a sound's parts, or 0. A song has one ID for both.
uint8_t vcs_program_id(const vcs_program *program, const vcs_sound *sound, unsigned part);
// The ID that keyon_play starts along with the sound's own, or 0.
uint8_t vcs_program_second_id(const vcs_program *program, const vcs_sound *sound);

// assemble.c. An assembler that holds the bank as "program.s" and knows its features.
asm6502 *vcs_bank_assembler(const vcs_program *program, const vcs_bank *bank);
// Fills in its tables, and all that follows from them.
void vcs_assemble_bank(const vcs_program *program, vcs_bank *bank);
extern const char *const VCS_CODE_FILES[]; // in the order of their code; ends in NULL

// banks.c. NULL if the program is one file, or after an error.
vcs_banks *vcs_banks_read(const target_build *build, diagnostics *diag);
void vcs_banks_unref(vcs_banks *banks);
GPtrArray *vcs_sounds_of_bank(const GPtrArray *sounds, unsigned bank);
int vcs_set_cycles(const vcs_program *program, vcs_bank_set set);
// As vcs_cartridge_image(), with the program's banks after that one.
GBytes *vcs_banked_image(const vcs_program *program, const asm6502 *test_bank, const char *entry,
                         const GByteArray *appended);

// variables.c
vcs_copies vcs_plan_copies(const vcs_plan *plan);
// Fills in `variables` and `ram_bytes`, once every bank has its music.
void vcs_place_variables(vcs_program *program);
// 0 for one that the program does not have.
uint8_t vcs_variable_address(const vcs_program *program, const char *name);

// source.c. With no `ram_symbol`, addresses are numbers.
GString *vcs_write_constants(const vcs_program *program, const char *ram_symbol);
// Those that are known only once it is assembled.
void vcs_put_frame_constants(GString *text, const vcs_program *program);
GString *vcs_write_tables(const vcs_program *program, const vcs_bank *bank);

// files.c. What ends the bank's labels.
char *vcs_bank_symbol(const vcs_program *program, const vcs_bank *bank);
char *vcs_bank_file_name(const project *proj, const vcs_program *program, const vcs_bank *bank);
// `programs` has one for each region.
void vcs_add_source_files(target_build *build, const GPtrArray *programs);

// scenes.c
void vcs_add_scene_names(const target_build *build, scene_context *context);
void vcs_check_scene(const target_build *build, const scene *timeline, diagnostics *diag);

// budget.c. It is of the first of the `programs`, with a line for each other.
void vcs_report(target_build *build, const GPtrArray *programs);

// cartridge.c. Where a capital or a digit is in the font. Anything else is a space.
int vcs_glyph(char letter);
// An assembler whose "main.s" is the program and then `file`, which may include the picture and
// the font of soundtest/vcs.
asm6502 *vcs_cartridge_assembler(const vcs_program *program, const char *file, int columns);
// 4K that start at the label `entry`. `appended` may be NULL.
GBytes *vcs_cartridge_image(const asm6502 *assembled, const char *entry,
                            const GByteArray *appended);
void vcs_add_preview_files(target_build *build, const vcs_program *program);
void vcs_write_soundtest(const target_build *build, const scene *timeline, const char *path,
                         GPtrArray *outputs, diagnostics *diag);

// self_check.c
void vcs_write_self_check(const char *path, GPtrArray *outputs, diagnostics *diag);
