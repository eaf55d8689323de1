// The tables of a SoundFont file, for soundfont*.c alone.
#pragma once

#include "base/endian.h"
#include "music/soundfont.h"

// Presets and instruments each have four tables, in this order.
enum { HEADERS, BAGS, MODULATORS, GENERATORS, TABLES_A_LEVEL };
enum { PRESETS = 0, INSTRUMENTS = TABLES_A_LEVEL, SAMPLES = 2 * TABLES_A_LEVEL, AUDIO, TABLES };

enum { PRESET_PROGRAM = 20, PRESET_BANK = 22, BAG_GENERATOR = 0, BAG_MODULATOR = 2 };

struct soundfont {
    char *path;
    GBytes *bytes;
    struct {
        const uint8_t *records;
        uint32_t count; // with the record that closes the table
        unsigned record_size;
    } tables[TABLES];
    GHashTable *presets; // those flattened so far, by bank and program
    GHashTable *audio;   // the soundfont_audio that has been read, by the sample's index
};

static inline const uint8_t *record(const soundfont *font, unsigned table, uint32_t index)
{
    return font->tables[table].records + (size_t)index * font->tables[table].record_size;
}

static inline uint32_t field(const soundfont *font, unsigned table, uint32_t index, unsigned offset)
{
    return read_le16(record(font, table, index) + offset);
}

static inline unsigned first_bag_offset(unsigned level)
{
    return level == PRESETS ? PRESET_BANK + 2 : SOUNDFONT_NAME_SIZE;
}

// `name` starts as zeros.
void soundfont_copy_name(char *name, const uint8_t *text);
soundfont_sample soundfont_read_sample(const soundfont *font, uint32_t index);
