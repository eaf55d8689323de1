// Reads and checks a SoundFont's tables. A sample is checked only when a note plays it.
#include "music/soundfont_file.h"

#include "audio/chunks.h"
#include "audio/other_formats.h"
#include "base/files.h"

enum { MOST_BYTES = 2000 << 20, CHUNK_HEADER = 8, ID_SIZE = 4 };

static const struct {
    const char *id;
    unsigned record_size;
} LAYOUT[TABLES] = {
    {"phdr", 38}, {"pbag", 4},  {"pmod", 10}, {"pgen", 4},  {"inst", 22},
    {"ibag", 4},  {"imod", 10}, {"igen", 4},  {"shdr", 46}, {"smpl", 1},
};

static bool damaged(const soundfont *font, diagnostics *diag, const char *id, const char *cause)
{
    return report_error(
        diag, WHOLE_FILE(font->path),
        "the SoundFont is damaged: its '%s' chunk %s; save it again from its editor", id, cause);
}

static bool read_chunks(soundfont *font, byte_span file, diagnostics *diag)
{
    chunk_reader reader = chunks_of(file);
    for (chunk found; (found = chunk_next(&reader)).id;) {
        if (found.claimed > found.body.size) {
            char id[ID_SIZE + 1] = "";
            for (unsigned i = 0; i < ID_SIZE; i++)
                id[i] = g_ascii_isprint(found.id[i]) ? found.id[i] : '?';
            return damaged(font, diag, id, "runs past the end of the file");
        }
        // No chunk's name depends on its list, so a list is simply entered.
        if (chunk_is(found, "LIST"))
            reader.rest = span_after(file, (size_t)(found.body.data - file.data) + ID_SIZE);
        for (unsigned table = 0; table < TABLES; table++) {
            if (!chunk_is(found, LAYOUT[table].id))
                continue;
            if (found.body.size % LAYOUT[table].record_size)
                return damaged(font, diag, LAYOUT[table].id, "ends in the middle of a record");
            font->tables[table].records = found.body.data;
            font->tables[table].record_size = LAYOUT[table].record_size;
            font->tables[table].count = (uint32_t)(found.body.size / LAYOUT[table].record_size);
        }
    }
    return true;
}

static bool check_indices(const soundfont *font, unsigned table, unsigned offset, unsigned into,
                          diagnostics *diag)
{
    // The last bag is read as the end of the one before it. Other tables may lack a last record.
    uint32_t most = font->tables[into].count - (into % TABLES_A_LEVEL == BAGS), previous = 0;
    for (uint32_t i = 0; i < font->tables[table].count; i++) {
        uint32_t index = field(font, table, i, offset);
        if (index < previous || index > most)
            return damaged(font, diag, LAYOUT[table].id, "has an index out of order or range");
        previous = index;
    }
    return true;
}

static bool check_level(const soundfont *font, unsigned level, diagnostics *diag)
{
    unsigned link = level == PRESETS ? GEN_INSTRUMENT : GEN_SAMPLE, generators = level + GENERATORS;
    for (uint32_t i = 0; i < font->tables[generators].count; i++)
        if (field(font, generators, i, 0) == link &&
            field(font, generators, i, 2) + 1 >= font->tables[level + TABLES_A_LEVEL].count)
            return damaged(font, diag, LAYOUT[generators].id,
                           level == PRESETS ? "names an instrument that is not there"
                                            : "names a sample that is not there");
    return check_indices(font, level + HEADERS, first_bag_offset(level), level + BAGS, diag) &&
           check_indices(font, level + BAGS, BAG_GENERATOR, generators, diag) &&
           check_indices(font, level + BAGS, BAG_MODULATOR, level + MODULATORS, diag);
}

void soundfont_copy_name(char *name, const uint8_t *text)
{
    for (unsigned i = 0; i < SOUNDFONT_NAME_SIZE && text[i]; i++)
        name[i] = g_ascii_isprint(text[i]) ? (char)text[i] : '?';
    g_strchomp(name);
}

static bool read_font(soundfont *font, diagnostics *diag)
{
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(font->bytes, &size);
    if (!is_riff((byte_span){bytes, size}, "sfbk")) {
        g_autofree char *advice = other_format_advice((byte_span){bytes, size}, font->path);
        if (advice)
            return report_error(diag, WHOLE_FILE(font->path), "not a SoundFont: %s", advice);
        return report_error(diag, WHOLE_FILE(font->path),
                            "this is not a SoundFont: %s; name an .sf2 or .sf3 file",
                            size ? "it has no RIFF 'sfbk' header" : "the file is empty");
    }
    size_t stated = (size_t)read_le32(bytes + ID_SIZE) + CHUNK_HEADER;
    if (stated > size)
        return report_error(
            diag, WHOLE_FILE(font->path),
            "the SoundFont is truncated: it has %zu of its %zu bytes; copy it again", size, stated);
    if (!read_chunks(font, (byte_span){bytes, stated}, diag))
        return false;
    for (unsigned table = 0; table < TABLES; table++) {
        bool may_be_empty = table < SAMPLES && table % TABLES_A_LEVEL == MODULATORS;
        if (!font->tables[table].count && !may_be_empty)
            return damaged(font, diag, LAYOUT[table].id, "is missing or empty");
    }
    return check_level(font, PRESETS, diag) && check_level(font, INSTRUMENTS, diag);
}

const char *soundfont_path(const soundfont *font)
{
    return font->path;
}

soundfont *soundfont_load(const char *path, diagnostics *diag)
{
    GBytes *bytes = read_input(path, MOST_BYTES, WHOLE_FILE(path), diag);
    if (!bytes)
        return NULL;
    g_autoptr(soundfont) font = g_new0(soundfont, 1);
    font->path = g_strdup(path);
    font->bytes = bytes;
    font->presets = g_hash_table_new_full(NULL, NULL, NULL, soundfont_preset_free);
    font->audio = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return read_font(font, diag) ? g_steal_pointer(&font) : NULL;
}

void soundfont_free(soundfont *font)
{
    g_hash_table_unref(font->presets);
    g_hash_table_unref(font->audio);
    g_bytes_unref(font->bytes);
    g_free(font->path);
    g_free(font);
}
