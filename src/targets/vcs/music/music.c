// Tries the ways of storing the songs, and keeps the smallest.
#include "targets/vcs/music/music.h"

#include "base/embedded.h"
#include "targets/vcs/controls.h"

DECLARE_EMBEDDED(vcs_sources);

enum { MOST_THOROUGH_GAIN = 64 }; // in bytes, as a rule
enum { RAM_PER_CHANNEL = 5, MOST_STEP_PRICE = 256 };

// A quick try that is more than this many times too big is not worth a thorough one.
static const double WITHIN_REACH = 1.25;

// So that the player can be assembled for its size alone.
static const char *const PLAYERS_SYMBOLS[] = {
    "music",         "music_state",     "first_orders0",  "first_orders1", "leaps",
    "orders",        "pattern_lengths", "transpositions", "patterns",      "patterns_low",
    "patterns_high", "notes",           "shapes",         "tones",         "scale",
    "shape_lengths", "shape_steps",     "steps",          "bends",         "waveforms"};
enum { PLAYERS_VARIABLES = 2 };

typedef struct searcher {
    const GPtrArray *songs;
    vcs_music *best;
    vcs_notes *best_notes;
    GHashTable *code_sizes; // by the features that decide them
} searcher;

unsigned vcs_music_own_ram(const vcs_music_features *features)
{
    return features->leap || features->has_pointer;
}

unsigned vcs_music_channel_ram(const vcs_music_features *features)
{
    return features->voices * RAM_PER_CHANNEL;
}

void vcs_music_define(asm6502 *assembler, const vcs_music_features *features, unsigned first_id)
{
    asm6502_define(assembler, "SONGS", (int32_t)features->songs);
    asm6502_define(assembler, "FIRST_SONG", (int32_t)first_id);
    asm6502_define(assembler, "FIRST_ORDER0", (int32_t)features->first_orders[0]);
    asm6502_define(assembler, "FIRST_ORDER1", (int32_t)features->first_orders[1]);
    asm6502_define(assembler, "VOICES", (int32_t)features->voices);
    asm6502_define(assembler, "ENDS", features->ends);
    asm6502_define(assembler, "LOOPS", features->loops);
    asm6502_define(assembler, "LEAP", features->leap);
    asm6502_define(assembler, "POINTER", features->has_pointer);
    asm6502_define(assembler, "DICTIONARY", features->coding == VCS_DICTIONARY);
    asm6502_define(assembler, "ESCAPES", features->escapes);
    asm6502_define(assembler, "PACKED", features->coding == VCS_PACKED);
    asm6502_define(assembler, "SHAPE_BITS", (int32_t)features->shape_bits);
    asm6502_define(assembler, "SHAPE_MASK", (int32_t)features->shape_mask);
    asm6502_define(assembler, "WAVEFORMS", features->has_waveforms);
    asm6502_define(assembler, "TRANSPOSES", features->transposes);
    asm6502_define(assembler, "FIRST_DRUM", (int32_t)features->first_drum);
    asm6502_define(assembler, "JUMPS", features->jumps);
    asm6502_define(assembler, "BENDS", features->bends);
    asm6502_define(assembler, "WIDE_STEPS", features->has_wide_steps);
}

static unsigned measure_code(const vcs_music_features *features)
{
    g_autoptr(asm6502) assembler = asm6502_new();
    vcs_music_define(assembler, features, VCS_FIRST_SONG);
    vcs_define_controls(assembler, 0);
    asm6502_define(assembler, "GATE", false);
    asm6502_define(assembler, "EFFECTS", false);
    asm6502_define(assembler, "KEYON_STOP", VCS_ID_STOP);
    for (size_t i = 0; i < G_N_ELEMENTS(PLAYERS_SYMBOLS); i++) {
        g_autofree char *name = g_strconcat("keyon_", PLAYERS_SYMBOLS[i], NULL);
        asm6502_define(assembler, name, i < PLAYERS_VARIABLES ? VCS_RAM_START : VCS_ROM_START);
    }
    asm6502_add_files(assembler, EMBEDDED_TEXT(vcs_sources));
    asm6502_add_file(assembler, "main.s", ".include \"common.s\"\n.include \"music.s\"\n");
    asm6502_must_assemble(assembler, "main.s", VCS_ROM_START);
    return asm6502_bytes(assembler)->len;
}

static unsigned code_bytes(searcher *search, const vcs_music_features *uses)
{
    const bool choices[] = {uses->escapes, uses->has_pointer, uses->transposes,
                            uses->jumps,   uses->bends,       uses->has_wide_steps};
    unsigned bits = uses->shape_bits * VCS_CODINGS + uses->coding;
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        bits = 2 * bits + choices[i];
    void *key = GUINT_TO_POINTER(bits);
    if (!g_hash_table_contains(search->code_sizes, key))
        g_hash_table_insert(search->code_sizes, key, GUINT_TO_POINTER(measure_code(uses)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(search->code_sizes, key));
}

static unsigned size_of(const vcs_music *music)
{
    return music ? music->code_bytes + music->data_bytes : UINT_MAX;
}

// Returns the least size.
static unsigned try_tables(searcher *search, const vcs_notes *notes, const vcs_scale *scale,
                           const vcs_patterns *patterns)
{
    unsigned least = UINT_MAX;
    for (int coding = 0; coding < VCS_CODINGS; coding++) {
        g_autoptr(vcs_music) music = vcs_music_tabulate(notes, scale, patterns, coding);
        if (music)
            music->code_bytes = code_bytes(search, &music->features);
        least = MIN(least, size_of(music));
        if (size_of(music) < size_of(search->best)) {
            g_clear_pointer(&search->best, vcs_music_unref);
            search->best = g_steal_pointer(&music);
        }
    }
    return least;
}

// Longer repeats make shorter order lists, so a quick search goes on until those fit.
static unsigned try_patterns(searcher *search, const vcs_notes *notes, vcs_scale_kind kind,
                             bool is_thorough)
{
    static const unsigned SHORTEST_REPEATS[] = {8, 12, 16, 24, 32, 64, 127, 4, 5, 6, 7, 10};
    g_autoptr(vcs_scale) scale = vcs_scale_new(notes, kind);
    unsigned least = UINT_MAX;
    for (size_t i = 0; scale && i < G_N_ELEMENTS(SHORTEST_REPEATS); i++) {
        g_autoptr(vcs_patterns) patterns = vcs_patterns_new(notes, scale, SHORTEST_REPEATS[i]);
        if (!patterns)
            break;
        unsigned size = try_tables(search, notes, scale, patterns);
        least = MIN(least, size);
        if (!is_thorough && least != UINT_MAX)
            break;
    }
    return least;
}

static unsigned count_notes(const vcs_notes *notes)
{
    unsigned count = 0;
    for (unsigned i = 0; i < notes->lines->len; i++)
        count += vcs_line_at(notes, i)->notes->len;
    return count;
}

static void try_envelopes(searcher *search, bool is_wide)
{
    enum { PRICES_TRIED = 9 };
    unsigned last_steps = 0, last_notes = 0, least = UINT_MAX;
    // A step serves many notes, so each is first charged less than its size.
    double price = (1 + is_wide) / 16.0;
    for (int tries = 0; tries < PRICES_TRIED && price <= MOST_STEP_PRICE; price *= 2) {
        g_autoptr(vcs_notes) notes = vcs_notes_new(search->songs, is_wide, price);
        tries += notes != NULL;
        if (!notes || (notes->steps->len == last_steps && count_notes(notes) == last_notes))
            continue;
        last_steps = notes->steps->len;
        last_notes = count_notes(notes);
        unsigned before = size_of(search->best);
        unsigned size = try_patterns(search, notes, VCS_NO_SCALE, false);
        if (size < before) {
            g_clear_pointer(&search->best_notes, vcs_notes_free);
            search->best_notes = g_steal_pointer(&notes);
        }
        least = MIN(least, size);
        if (size > least * WITHIN_REACH)
            return; // dearer steps only make more notes
    }
}

vcs_music *vcs_music_new(const GPtrArray *songs, unsigned most_bytes)
{
    g_autoptr(GHashTable) code_sizes = g_hash_table_new(NULL, NULL);
    searcher search = {songs, .code_sizes = code_sizes};
    try_envelopes(&search, false);
    try_envelopes(&search, true);
    g_autoptr(vcs_notes) notes = search.best_notes;
    for (int kind = 0; notes && kind < VCS_SCALE_KINDS; kind++) {
        unsigned size = try_patterns(&search, notes, kind, false);
        if (size <= MIN(WITHIN_REACH * most_bytes, size_of(search.best) + MOST_THOROUGH_GAIN))
            try_patterns(&search, notes, kind, true);
    }
    return search.best;
}
