// A project compiled for the 2600: the driver with the features it uses, and its data.
#pragma once

#include "asm6502/asm6502.h"
#include "targets/vcs/music/music.h"
#include "targets/vcs/pages.h"

enum {
    VCS_VSYNC_CYCLES = 198, // what three lines leave when the RIOT's timer ends them
    VCS_RAM_PER_TRACK = 3,
    VCS_BORROW_RAM = 3,
    VCS_TUNE_TRACK = 2,
    VCS_MOST_RANK = 63,
};
// The cartridge also appears here, where a program that is too big for it can still be measured.
enum { VCS_LOWEST_ROM = 0x1000 };
enum { VCS_ROWS = 8, VCS_MOST_COLUMNS = 6 }; // of text on the screen; a column is two letters

extern const target VCS_TARGET;

// What the project asks for, whichever way its data is then packed.
typedef struct vcs_plan {
    bool is_pal;
    int ram;
    asm6502_dialect dialect;
    automatic short_messages;
    bool borrows;         // an effect may take channel 1 from a tune, which plays on unheard
    bool has_play;        // the driver has keyon_play, which chooses a channel by priority
    bool solos_end_duets; // starting a one-voice tune stops the second voice of the tune before
    vcs_routine routine;
    GPtrArray *sounds; // vcs_sound
    // With the music player the tunes are its songs, and the rest are effects. Otherwise all are
    // played by the effects driver.
    GPtrArray *songs, *effects;
    bool guards; // some song has a higher priority than another sound
    unsigned most_rom;
    position ram_at;
} vcs_plan;

typedef struct vcs_program {
    vcs_plan plan;
    vcs_layout *layout;  // of the effects
    vcs_music *music;    // NULL without songs
    GString *constants;  // source that dasm, ca65 and Keyon all read
    GString *tables;     // likewise, with the sound data
    unsigned pair_count; // of the sounds that have a second ID
    asm6502 *assembled;  // at VCS_LOWEST_ROM, with soundtest/vcs/perform.s after it
    unsigned code_bytes, routine_bytes, rom_bytes;
    int cycles;
} vcs_program;

// Reads the project's settings and sounds. The caller clears it, even after errors.
vcs_plan vcs_plan_read(const target_build *build, diagnostics *diag);
void vcs_plan_clear(vcs_plan *plan);
bool vcs_plan_has_driver(const vcs_plan *plan);
bool vcs_plan_is_song(const vcs_plan *plan, const vcs_sound *sound);
unsigned vcs_plan_tracks(const vcs_plan *plan);
// The track that a part always plays on, or VCS_ANY_CHANNEL.
int vcs_plan_track(const vcs_plan *plan, const vcs_sound *sound, unsigned part);
// From 1, in the order of the priorities.
unsigned vcs_plan_rank(const vcs_plan *plan, const vcs_sound *sound);

// NULL after errors.
vcs_program *vcs_program_new(const vcs_plan *plan, diagnostics *diag);
void vcs_program_free(vcs_program *program);
// An assembler that holds the program as "program.s" and knows its features.
asm6502 *vcs_program_assembler(const vcs_program *program);
// Whether keyon_tick is sure to return in time there. A routine of the game's may take any time.
bool vcs_program_runs_in_vsync(const vcs_program *program);
// The effects driver's tracks, each with a position and a wait; and all the RAM, less the stack.
unsigned vcs_program_driver_tracks(const vcs_program *program);
unsigned vcs_program_ram_bytes(const vcs_program *program);
// The ID that starts one of a sound's parts, or 0. A song has one ID for both.
uint8_t vcs_program_id(const vcs_program *program, const vcs_sound *sound, unsigned part);
// The ID that keyon_play starts along with the sound's own, or 0.
uint8_t vcs_program_second_id(const vcs_program *program, const vcs_sound *sound);

// source.c
GString *vcs_write_constants(const vcs_program *program);
GString *vcs_write_tables(const vcs_program *program);
void vcs_add_source_files(target_build *build, const vcs_program *program);

// budget.c
void vcs_report(target_build *build, const vcs_program *program);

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
