// A project's songs compiled for runtime/vcs/music.s: its tables, and what it is assembled with.
#pragma once

#include "asm6502/asm6502.h"
#include "targets/vcs/music/patterns.h"

enum { VCS_FIRST_SONG = VCS_ID_PLAYING + 2, VCS_MOST_SONGS = 30, VCS_LEAP_TABLE = -1 };

// How a note is stored.
typedef enum vcs_coding { VCS_TWO_BYTES, VCS_DICTIONARY, VCS_PACKED, VCS_CODINGS } vcs_coding;

// The player's source says what each means.
typedef struct vcs_music_features {
    unsigned songs, voices;
    bool ends, loops, has_pointer, transposes, jumps, bends, has_wide_steps, has_waveforms;
    vcs_coding coding;
    bool escapes;
    unsigned shape_bits, shape_mask;
    int leap;
    unsigned first_orders[TIA_CHANNELS], first_drum;
} vcs_music_features;

typedef enum vcs_table_kind { VCS_BYTES, VCS_LOW_BYTES, VCS_HIGH_BYTES } vcs_table_kind;

typedef struct vcs_table {
    const char *name, *comment;
    vcs_table_kind kind; // the last two hold offsets from the byte before keyon_notes
    GArray *values;      // unsigned
} vcs_table;

typedef struct vcs_music {
    vcs_music_features features;
    GArray *tables;                        // vcs_table
    unsigned data_bytes, code_bytes;       // the second as it would be with no effects
    unsigned order_totals[VCS_MOST_SONGS]; // the places that each song and those before it take
} vcs_music;

// `songs` holds trimmed vcs_song with the same number of parts. NULL if the tables cannot hold
// them. The search stops early if it has no hope of `most_bytes`. The result is a GLib rc-box.
vcs_music *vcs_music_new(const GPtrArray *songs, unsigned most_bytes);
void vcs_music_unref(vcs_music *music);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(vcs_music, vcs_music_unref)

void vcs_music_define(asm6502 *assembler, const vcs_music_features *features, unsigned first_id);
// After the byte of keyon_music, the player has up to one of its own, and then its channels' state.
unsigned vcs_music_own_ram(const vcs_music_features *features);
unsigned vcs_music_channel_ram(const vcs_music_features *features);

typedef struct vcs_packing {
    unsigned shape_bits, bank_bits;
    unsigned shape_count, pitch_count;
    uint8_t shapes[VCS_TABLE_SIZE], pitches[VCS_TABLE_SIZE];
} vcs_packing;

// packing.c. False if the notes do not fit a byte.
bool vcs_pack_notes(const GArray *stored, unsigned shape_count, vcs_packing *best);
uint8_t vcs_packed_note(const vcs_packing *packed, vcs_stored_note note);

static inline unsigned vcs_packing_mask(const vcs_packing *packed)
{
    return (1U << (packed->shape_bits + packed->bank_bits)) - 1;
}

// tables.c. NULL if one would overflow. Leaves `code_bytes` zero.
vcs_music *vcs_music_tabulate(const vcs_notes *notes, const vcs_scale *scale,
                              const vcs_patterns *patterns, vcs_coding coding);
void vcs_music_write_tables(GString *text, const vcs_music *music);
