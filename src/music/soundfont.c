#include "music/soundfont.h"

#include "audio/chunks.h"
#include "audio/other_formats.h"
#include "base/endian.h"
#include "base/files.h"

enum { MOST_BYTES = 2000 << 20, CHUNK_HEADER = 8, ID_SIZE = 4, MIDDLE_C = 60 };

// Presets and instruments each have four tables, in this order.
enum { HEADERS, BAGS, MODULATORS, GENERATORS, TABLES_A_LEVEL };
enum { PRESETS = 0, INSTRUMENTS = TABLES_A_LEVEL, SAMPLES = 2 * TABLES_A_LEVEL, FRAMES, TABLES };

static const struct {
    const char *id;
    unsigned record_size;
} LAYOUT[TABLES] = {
    {"phdr", 38}, {"pbag", 4},  {"pmod", 10}, {"pgen", 4},  {"inst", 22},
    {"ibag", 4},  {"imod", 10}, {"igen", 4},  {"shdr", 46}, {"smpl", 2},
};

enum { PRESET_PROGRAM = 20, PRESET_BANK = 22, BAG_GENERATOR = 0, BAG_MODULATOR = 2 };
enum { SAMPLE_COMPRESSED = 0x10, SAMPLE_IN_ROM = 0x8000 };

struct soundfont {
    char *path;
    GBytes *bytes;
    struct {
        const uint8_t *records;
        uint32_t count; // with the record that closes the table
    } tables[TABLES];
    GHashTable *presets; // those flattened so far, by bank and program
};

static const uint8_t *record(const soundfont *font, unsigned table, uint32_t index)
{
    return font->tables[table].records + (size_t)index * LAYOUT[table].record_size;
}

static uint32_t field(const soundfont *font, unsigned table, uint32_t index, unsigned offset)
{
    return read_le16(record(font, table, index) + offset);
}

static unsigned first_bag_offset(unsigned level)
{
    return level == PRESETS ? PRESET_BANK + 2 : SOUNDFONT_NAME_SIZE;
}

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
            if (table != FRAMES && found.body.size % LAYOUT[table].record_size)
                return damaged(font, diag, LAYOUT[table].id, "ends in the middle of a record");
            font->tables[table].records = found.body.data;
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

static void copy_name(char *name, const uint8_t *text)
{
    for (unsigned i = 0; i < SOUNDFONT_NAME_SIZE && text[i]; i++)
        name[i] = g_ascii_isprint(text[i]) ? (char)text[i] : '?';
    g_strchomp(name);
}

static uint32_t sample_type(const soundfont *font, uint32_t index)
{
    return field(font, SAMPLES, index, LAYOUT[SAMPLES].record_size - 2);
}

static soundfont_sample read_sample(const soundfont *font, uint32_t index)
{
    const uint8_t *fields = record(font, SAMPLES, index) + SOUNDFONT_NAME_SIZE;
    soundfont_sample sample = {
        .start = read_le32(fields),
        .end = read_le32(fields + 4),
        .loop_start = read_le32(fields + 8),
        .loop_end = read_le32(fields + 12),
        .rate = read_le32(fields + 16),
        .root_key = fields[20] < 128 ? fields[20] : MIDDLE_C,
        .correction = (fields[21] ^ 0x80) - 0x80,
        .is_in_rom = sample_type(font, index) & SAMPLE_IN_ROM,
    };
    copy_name(sample.name, record(font, SAMPLES, index));
    return sample;
}

static bool check_samples(const soundfont *font, diagnostics *diag)
{
    enum { HIGHEST_RATE = 1000000 };
    for (uint32_t i = 0; i + 1 < font->tables[SAMPLES].count; i++) {
        if (sample_type(font, i) & SAMPLE_COMPRESSED)
            return report_error(diag, WHOLE_FILE(font->path),
                                "this SoundFont's samples are compressed (SF3); save it as .sf2");
        soundfont_sample sample = read_sample(font, i);
        bool is_outside = sample.start > sample.end || sample.end > font->tables[FRAMES].count;
        bool lacks_rate = sample.start < sample.end && (!sample.rate || sample.rate > HIGHEST_RATE);
        if (sample.is_in_rom || (!is_outside && !lacks_rate))
            continue;
        g_autofree char *cause =
            is_outside
                ? g_strdup_printf("puts sample '%s' outside the audio data", sample.name)
                : g_strdup_printf("gives sample '%s' a rate of %u Hz", sample.name, sample.rate);
        return damaged(font, diag, LAYOUT[SAMPLES].id, cause);
    }
    return true;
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
                            "this is not a SoundFont: %s; name an .sf2 file",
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
    return check_level(font, PRESETS, diag) && check_level(font, INSTRUMENTS, diag) &&
           check_samples(font, diag);
}

// A zone of a preset or of an instrument is held as a region that has no sample yet.
typedef soundfont_region zone;

static void zone_clear(void *data)
{
    g_array_unref(((zone *)data)->modulators);
}

static GArray *zone_array_new(void)
{
    GArray *zones = g_array_new(false, false, sizeof(zone));
    g_array_set_clear_func(zones, zone_clear);
    return zones;
}

// A modulator replaces one that differs from it only in amount.
static void put_modulator(GArray *modulators, const soundfont_modulator *added)
{
    for (unsigned i = 0; i < modulators->len; i++) {
        soundfont_modulator *old = &g_array_index(modulators, soundfont_modulator, i);
        if (old->source == added->source && old->destination == added->destination &&
            old->amount_source == added->amount_source) {
            *old = *added;
            return;
        }
    }
    g_array_append_val(modulators, *added);
}

static zone default_zone(unsigned level)
{
    enum { FULL_RANGE = 0x7F00, NONE = -1, SHORTEST = -12000 };
    // Velocity, volume and expression to level, pressure and wheel to vibrato, pan, and reverb.
    static const soundfont_modulator STANDARD[] = {
        {0x502, GEN_ATTENUATION, .amount = 960},     {0x587, GEN_ATTENUATION, .amount = 960},
        {0x58B, GEN_ATTENUATION, .amount = 960},     {0x00D, GEN_VIBRATO_TO_PITCH, .amount = 50},
        {0x081, GEN_VIBRATO_TO_PITCH, .amount = 50}, {0x28A, GEN_PAN, .amount = 500},
        {0x0DB, GEN_REVERB, .amount = 200},
    };
    zone made = {.modulators = g_array_new(false, false, sizeof(soundfont_modulator))};
    int *value = made.generators;
    value[GEN_KEY_RANGE] = value[GEN_VELOCITY_RANGE] = FULL_RANGE;
    value[level == PRESETS ? GEN_INSTRUMENT : GEN_SAMPLE] = NONE;
    if (level == PRESETS)
        return made;
    g_array_append_vals(made.modulators, STANDARD, G_N_ELEMENTS(STANDARD));
    value[GEN_CUTOFF] = 13500;
    value[GEN_SCALE_TUNING] = 100;
    value[GEN_KEY] = value[GEN_VELOCITY] = value[GEN_ROOT_KEY] = NONE;
    value[GEN_MOD_LFO] = value[GEN_VIBRATO] = SHORTEST;
    for (unsigned stage = STAGE_DELAY; stage <= STAGE_RELEASE; stage++)
        if (stage != STAGE_SUSTAIN)
            value[GEN_MOD_ENVELOPE + stage] = value[GEN_VOLUME_ENVELOPE + stage] = SHORTEST;
    return made;
}

static void apply_bag(const soundfont *font, unsigned level, uint32_t bag, zone *to)
{
    unsigned bags = level + BAGS, generators = level + GENERATORS, modulators = level + MODULATORS;
    for (uint32_t i = field(font, bags, bag, BAG_GENERATOR);
         i < field(font, bags, bag + 1, BAG_GENERATOR); i++) {
        uint32_t number = field(font, generators, i, 0), amount = field(font, generators, i, 2);
        bool is_index = number == GEN_INSTRUMENT || number == GEN_SAMPLE;
        if (number < GEN_COUNT)
            to->generators[number] = is_index ? (int)amount : (int16_t)amount;
    }
    for (uint32_t i = field(font, bags, bag, BAG_MODULATOR);
         i < field(font, bags, bag + 1, BAG_MODULATOR); i++) {
        soundfont_modulator modulator = {
            .source = field(font, modulators, i, 0),
            .destination = field(font, modulators, i, 2),
            .amount = (int16_t)field(font, modulators, i, 4),
            .amount_source = field(font, modulators, i, 6),
            .transform = field(font, modulators, i, 8),
        };
        if (modulator.destination < GEN_COUNT)
            put_modulator(to->modulators, &modulator);
    }
}

// The zones of a preset or instrument, each with the global zone's settings beneath its own.
static GArray *read_zones(const soundfont *font, unsigned level, uint32_t index)
{
    GArray *zones = zone_array_new();
    uint32_t first = field(font, level, index, first_bag_offset(level));
    uint32_t end = field(font, level, index + 1, first_bag_offset(level));
    bool has_global = false;
    for (uint32_t bag = first; bag < end; bag++) {
        zone made = default_zone(level);
        if (has_global)
            apply_bag(font, level, first, &made);
        apply_bag(font, level, bag, &made);
        if (made.generators[level == PRESETS ? GEN_INSTRUMENT : GEN_SAMPLE] >= 0) {
            g_array_append_val(zones, made);
        } else {
            has_global |= bag == first;
            zone_clear(&made);
        }
    }
    return zones;
}

static bool preset_may_adjust(unsigned number)
{
    if (number >= GEN_INSTRUMENT)
        return number == GEN_ATTENUATION || number == GEN_COARSE_TUNE || number == GEN_FINE_TUNE ||
               number == GEN_SCALE_TUNING;
    return number > GEN_START_COARSE && number != GEN_END_COARSE;
}

// A range of keys or velocities has its lowest in its low byte, and its highest in the next.
static int intersect_ranges(uint16_t a, uint16_t b)
{
    return MAX(a & 0xFF, b & 0xFF) | MIN(a & 0xFF00, b & 0xFF00);
}

static bool range_has(uint16_t range, unsigned value)
{
    return value >= (range & 0xFFU) && value <= range >> 8U;
}

bool region_covers(const soundfont_region *region, unsigned key, unsigned velocity)
{
    return range_has(region->generators[GEN_KEY_RANGE], key) &&
           range_has(region->generators[GEN_VELOCITY_RANGE], velocity);
}

static soundfont_region combine(const soundfont *font, const zone *preset, const zone *instrument)
{
    soundfont_region region = *instrument;
    region.sample = read_sample(font, (uint32_t)instrument->generators[GEN_SAMPLE]);
    for (unsigned i = 0; i < GEN_COUNT; i++) {
        if (i == GEN_KEY_RANGE || i == GEN_VELOCITY_RANGE)
            region.generators[i] = intersect_ranges(region.generators[i], preset->generators[i]);
        else if (preset_may_adjust(i))
            region.generators[i] += preset->generators[i];
    }
    region.modulators = g_array_copy(instrument->modulators);
    g_array_append_vals(region.modulators, preset->modulators->data, preset->modulators->len);
    return region;
}

soundfont_preset *soundfont_plain_preset(void)
{
    soundfont_region region = default_zone(INSTRUMENTS);
    region.sample.root_key = MIDDLE_C;
    soundfont_preset *preset = g_new0(soundfont_preset, 1);
    preset->regions = g_array_append_vals(zone_array_new(), &region, 1);
    return preset;
}

static soundfont_preset *flatten_preset(const soundfont *font, uint32_t index)
{
    soundfont_preset *preset = g_new0(soundfont_preset, 1);
    preset->regions = zone_array_new();
    copy_name(preset->name, record(font, PRESETS, index));
    g_autoptr(GArray) layers = read_zones(font, PRESETS, index);
    for (unsigned i = 0; i < layers->len; i++) {
        const zone *layer = &g_array_index(layers, zone, i);
        g_autoptr(GArray) splits =
            read_zones(font, INSTRUMENTS, (uint32_t)layer->generators[GEN_INSTRUMENT]);
        for (unsigned k = 0; k < splits->len; k++) {
            soundfont_region region = combine(font, layer, &g_array_index(splits, zone, k));
            g_array_append_val(preset->regions, region);
        }
    }
    return preset;
}

void soundfont_preset_free(void *data)
{
    g_array_unref(((soundfont_preset *)data)->regions);
    g_free(data);
}

const soundfont_preset *soundfont_find(soundfont *font, unsigned bank, unsigned program)
{
    void *key = GUINT_TO_POINTER(bank << 8 | program);
    soundfont_preset *preset = g_hash_table_lookup(font->presets, key);
    for (uint32_t i = 0; !preset && i + 1 < font->tables[PRESETS].count; i++) {
        if (field(font, PRESETS, i, PRESET_BANK) == bank &&
            field(font, PRESETS, i, PRESET_PROGRAM) == program) {
            preset = flatten_preset(font, i);
            g_hash_table_insert(font->presets, key, preset);
        }
    }
    return preset;
}

int16_t *soundfont_copy_frames(const soundfont *font, uint32_t start, uint32_t end)
{
    int16_t *frames = g_new(int16_t, end - start);
    for (uint32_t i = start; i < end; i++)
        frames[i - start] = (int16_t)field(font, FRAMES, i, 0);
    return frames;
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
    return read_font(font, diag) ? g_steal_pointer(&font) : NULL;
}

void soundfont_free(soundfont *font)
{
    g_hash_table_unref(font->presets);
    g_bytes_unref(font->bytes);
    g_free(font->path);
    g_free(font);
}
