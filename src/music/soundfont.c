// Flattens a SoundFont's presets.
#include "music/soundfont_file.h"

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
    // Velocity, volume and expression to level, pressure and wheel to vibrato, pan, reverb, and
    // the bend times its range.
    static const soundfont_modulator STANDARD[] = {
        {0x502, GEN_ATTENUATION, .amount = 960},     {0x587, GEN_ATTENUATION, .amount = 960},
        {0x58B, GEN_ATTENUATION, .amount = 960},     {0x00D, GEN_VIBRATO_TO_PITCH, .amount = 50},
        {0x081, GEN_VIBRATO_TO_PITCH, .amount = 50}, {0x28A, GEN_PAN, .amount = 500},
        {0x0DB, GEN_REVERB, .amount = 200},          {0x20E, GEN_FINE_TUNE, 0x010, .amount = 12700},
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
    enum { LINKED = 0x8000 };
    unsigned bags = level + BAGS, generators = level + GENERATORS, modulators = level + MODULATORS;
    for (uint32_t i = field(font, bags, bag, BAG_GENERATOR);
         i < field(font, bags, bag + 1, BAG_GENERATOR); i++) {
        uint32_t number = field(font, generators, i, 0), amount = field(font, generators, i, 2);
        bool is_index = number == GEN_INSTRUMENT || number == GEN_SAMPLE;
        if (number < GEN_PITCH)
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
        else
            to->has_linked_modulators |= modulator.destination & LINKED;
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
    region.sample = soundfont_read_sample(font, (uint32_t)instrument->generators[GEN_SAMPLE]);
    for (unsigned i = 0; i < GEN_COUNT; i++) {
        if (i == GEN_KEY_RANGE || i == GEN_VELOCITY_RANGE)
            region.generators[i] = intersect_ranges(region.generators[i], preset->generators[i]);
        else if (preset_may_adjust(i))
            region.generators[i] += preset->generators[i];
    }
    region.has_linked_modulators |= preset->has_linked_modulators;
    region.modulators = g_array_copy(instrument->modulators);
    g_array_append_vals(region.modulators, preset->modulators->data, preset->modulators->len);
    return region;
}

soundfont_preset *soundfont_plain_preset(void)
{
    soundfont_region region = default_zone(INSTRUMENTS);
    region.sample.root_key = SOUNDFONT_MIDDLE_C;
    soundfont_preset *preset = g_new0(soundfont_preset, 1);
    preset->regions = g_array_append_vals(zone_array_new(), &region, 1);
    return preset;
}

static soundfont_preset *flatten_preset(const soundfont *font, uint32_t index)
{
    soundfont_preset *preset = g_new0(soundfont_preset, 1);
    preset->regions = zone_array_new();
    soundfont_copy_name(preset->name, record(font, PRESETS, index));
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
