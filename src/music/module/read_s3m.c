// Scream Tracker 3's modules.
#include "music/module/reader.h"

enum {
    ORDER_COUNT_AT = 32,
    SAMPLE_COUNT_AT = 34,
    PATTERN_COUNT_AT = 36,
    FLAGS_AT = 38,
    VERSION_AT = 40,
    SAMPLE_CODING_AT = 42,
    GLOBAL_VOLUME_AT = 48,
    SPEED_AT = 49,
    TEMPO_AT = 50,
    MASTER_VOLUME_AT = 51,
    CLICK_REMOVAL_AT = 52,
    PAN_TABLE_MARK_AT = 53,
    CHANNELS_AT = 64,
    ORDERS_AT = 96,
    CHANNELS = 32,
    ROWS = 64,
    PARAGRAPH = 16, // the unit of the file's pointers
    AMIGA_LIMITS = 0x10,
    FAST_VOLUME_SLIDES = 0x40,
    IS_STEREO_SONG = 0x80,
    VERSION_3_00 = 0x1300,
    VERSION_3_20 = 0x1320,
};

enum {
    DATA_HIGH_AT = 13,
    DATA_AT = 14,
    LENGTH_AT = 16,
    LOOP_START_AT = 20,
    LOOP_END_AT = 24,
    VOLUME_AT = 28,
    PACKING_AT = 30,
    SAMPLE_FLAGS_AT = 31,
    RATE_AT = 32,
    GUS_ADDRESS_AT = 40,
    NAME_AT = 48,
    NAME_SIZE = 28,
    KIND_PCM = 1,
    LOOPS = 1,
    IS_STEREO = 2,
    IS_16_BIT = 4,
};

static bool read_sample(module_reader *reader, byte_span header)
{
    enum { SIGNED_SAMPLES = 1, MODPLUG_ADPCM = 4, LEAST_RATE = 1024 };
    module_sample *sample = module_add_sample(reader->song, span_part(header, NAME_AT, NAME_SIZE));
    unsigned flags = u8_at(header, SAMPLE_FLAGS_AT);
    sample->volume = (int)u8_at(header, VOLUME_AT);
    if (le32_at(header, RATE_AT))
        sample->rate = MAX(le32_at(header, RATE_AT), LEAST_RATE);
    sample->is_fm = u8_at(header, 0) == KIND_PCM + 1;
    if (u8_at(header, 0) != KIND_PCM)
        return true;
    sample->length = le32_at(header, LENGTH_AT);
    sample->is_stereo = flags & IS_STEREO;
    if (flags & LOOPS)
        sample->loop = (module_loop){le32_at(header, LOOP_START_AT), le32_at(header, LOOP_END_AT),
                                     .is_ping_pong = false};
    size_t at = (u8_at(header, DATA_HIGH_AT) << 16 | le16_at(header, DATA_AT)) * (size_t)PARAGRAPH;
    sample_coding coding =
        le16_at(reader->file, SAMPLE_CODING_AT) == SIGNED_SAMPLES ? CODING_SIGNED : CODING_UNSIGNED;
    if (u8_at(header, PACKING_AT) == MODPLUG_ADPCM)
        coding = CODING_MODPLUG_ADPCM;
    return read_sample_data(reader, sample, span_after(reader->file, at), coding,
                            flags & IS_16_BIT);
}

static unsigned key_of(unsigned byte)
{
    enum { CUT = 0xFE, FIRST_SPECIAL = 0xF0, LOWEST_KEY = 13 };
    if (byte >= FIRST_SPECIAL)
        return byte == CUT ? KEY_CUT : KEY_NONE;
    return MIN(LOWEST_KEY + 12 * (byte >> 4) + (byte & 0xF), KEY_HIGHEST);
}

static void read_pattern(module_pattern *pattern, byte_span data)
{
    enum { HAS_NOTE = 0x20, HAS_VOLUME = 0x40, HAS_EFFECT = 0x80, FIRST_PAN = 128 };
    for (unsigned row = 0; row < ROWS;) {
        unsigned what = take_byte(&data);
        module_cell *cell = pattern_cell(pattern, row, what % CHANNELS);
        row += !what;
        if (what & HAS_NOTE) {
            cell->key = (uint8_t)key_of(take_byte(&data));
            cell->instrument = (uint8_t)take_byte(&data);
        }
        if (what & HAS_VOLUME) {
            unsigned byte = take_byte(&data);
            bool is_pan = byte >= FIRST_PAN && byte <= FIRST_PAN + FULL_VOLUME;
            cell->column = it_volume_column(is_pan ? byte : MIN(byte, FULL_VOLUME));
        }
        if (what & HAS_EFFECT) {
            unsigned letter = take_byte(&data);
            cell->command = command_from_letter(FORMAT_S3M, letter, take_byte(&data));
        }
    }
}

static void read_channels(module *song, byte_span file, byte_span pans)
{
    enum { UNUSED = 0xFF, IS_MUTED = 0x80, IS_RIGHT = 8, SIDE = 0x4D, HAS_PANS = 252, SET = 0x20 };
    for (unsigned i = 0; i < CHANNELS; i++) {
        unsigned setting = u8_at(file, CHANNELS_AT + i);
        song->channels[i].is_muted = setting & IS_MUTED;
        if (setting != UNUSED)
            song->channel_count = i + 1;
        if (u8_at(file, MASTER_VOLUME_AT) & IS_STEREO_SONG)
            song->channels[i].pan += setting & IS_RIGHT ? SIDE : -SIDE;
        if (u8_at(file, PAN_TABLE_MARK_AT) == HAS_PANS && u8_at(pans, i) & SET)
            song->channels[i].pan = (int)(u8_at(pans, i) & 0xF) * PAN_RIGHT / 0xF;
    }
}

static void read_settings(module *song, byte_span file)
{
    enum { LEAST_TEMPO = 33 };
    unsigned version = le16_at(file, VERSION_AT), flags = le16_at(file, FLAGS_AT);
    // ModPlug gives Scream Tracker 3.20's version too.
    bool is_modplug = version == VERSION_3_20 && !u8_at(file, CLICK_REMOVAL_AT) &&
                      le16_at(file, ORDER_COUNT_AT) % 16 == 0 &&
                      !(flags & ~(AMIGA_LIMITS | FAST_VOLUME_SLIDES));
    enum { SCREAM_TRACKER = 1, IMPULSE_TRACKER = 3, OPENMPT = 5 };
    song->habits = (module_habits){
        .is_scream_tracker =
            (version >> 12 == SCREAM_TRACKER && !is_modplug) || version >> 12 == OPENMPT,
        .swaps_samples = version >> 12 == IMPULSE_TRACKER,
        .has_amiga_limits = flags & AMIGA_LIMITS,
        .has_fast_volume_slides = flags & FAST_VOLUME_SLIDES || version == VERSION_3_00,
    };
    if (version >> 12 == SCREAM_TRACKER && !is_modplug)
        memset(song->macros, 0, sizeof song->macros);
    if (u8_at(file, SPEED_AT) % UINT8_MAX)
        song->speed = (int)u8_at(file, SPEED_AT);
    if (u8_at(file, TEMPO_AT) >= LEAST_TEMPO)
        song->tempo = (int)u8_at(file, TEMPO_AT);
    if (u8_at(file, GLOBAL_VOLUME_AT) || version >= VERSION_3_20)
        song->global_volume = 2 * (int)MIN(u8_at(file, GLOBAL_VOLUME_AT), FULL_VOLUME);
}

// Scream Tracker's master volume acts only on a Sound Blaster, where mono is mixed lower.
static double gain_of(byte_span file, bool is_for_gus)
{
    enum { USUAL_MASTER_VOLUME = 48, LEAST_MASTER_VOLUME = 16 };
    static const double MONO_GAIN = 8.0 / 11;
    unsigned master = u8_at(file, MASTER_VOLUME_AT) & ~IS_STEREO_SONG;
    bool is_mono = !is_for_gus && !(u8_at(file, MASTER_VOLUME_AT) & IS_STEREO_SONG);
    master = master && !is_for_gus ? MAX(master, LEAST_MASTER_VOLUME) : USUAL_MASTER_VOLUME;
    return master / 64.0 * (is_mono ? MONO_GAIN : 1);
}

bool read_s3m(module_reader *reader)
{
    byte_span file = reader->file;
    module *song = reader->song;
    size_t orders = le16_at(file, ORDER_COUNT_AT), samples = le16_at(file, SAMPLE_COUNT_AT);
    size_t patterns = le16_at(file, PATTERN_COUNT_AT);
    size_t samples_at = ORDERS_AT + orders, patterns_at = samples_at + 2 * samples;
    if (!module_has_bytes(reader, patterns_at + 2 * patterns, "header") ||
        !module_within(reader, samples, 0, MODULE_MOST_INSTRUMENTS, "samples") ||
        !module_within(reader, patterns, 0, MODULE_MOST_PATTERNS, "patterns"))
        return false;
    song->format = FORMAT_S3M;
    read_settings(song, file);
    read_channels(song, file, span_after(file, patterns_at + 2 * patterns));
    module_read_orders(song, span_part(file, ORDERS_AT, orders));
    for (size_t i = 0; i < patterns; i++) {
        size_t at = le16_at(file, patterns_at + 2 * i) * (size_t)PARAGRAPH;
        if (at && !module_has_bytes(reader, at + MAX(le16_at(file, at), 2), "patterns"))
            return false;
        read_pattern(module_add_pattern(song, (unsigned)i, ROWS),
                     span_after(file, at ? at + 2 : file.size));
    }
    unsigned gus_addresses = 0;
    for (size_t i = 0; i < samples; i++) {
        size_t at = le16_at(file, samples_at + 2 * i) * (size_t)PARAGRAPH;
        byte_span header = span_after(file, at ? at : file.size);
        gus_addresses |= le16_at(header, GUS_ADDRESS_AT);
        if (!module_has_bytes(reader, at + NAME_AT, "samples") || !read_sample(reader, header))
            return false;
    }
    // Scream Tracker swaps samples on a Sound Blaster, and then saves this address for each.
    song->habits.swaps_samples |= song->habits.is_scream_tracker && gus_addresses == 1;
    song->gain = gain_of(file, song->habits.is_scream_tracker && gus_addresses > 1);
    return true;
}
