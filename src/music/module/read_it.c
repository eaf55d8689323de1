// Impulse Tracker's modules. The layouts are those of its ITTECH.TXT.
#include "music/module/reader.h"

enum {
    ROWS_A_BEAT_AT = 30,
    ROWS_A_BAR_AT = 31,
    ORDER_COUNT_AT = 32,
    INSTRUMENT_COUNT_AT = 34,
    SAMPLE_COUNT_AT = 36,
    PATTERN_COUNT_AT = 38,
    VERSION_AT = 40,
    FORMAT_VERSION_AT = 42,
    FLAGS_AT = 44,
    SPECIAL_AT = 46,
    GLOBAL_VOLUME_AT = 48,
    MIX_VOLUME_AT = 49,
    SPEED_AT = 50,
    TEMPO_AT = 51,
    EDIT_TIME_AT = 60,
    CHANNEL_PANS_AT = 64,
    CHANNEL_VOLUMES_AT = 128,
    ORDERS_AT = 192,
    NAME_SIZE = 26,
    TOP_BIT = 0x80,
};
enum {
    USES_INSTRUMENTS = 0x04,
    LINEAR_SLIDES = 0x08,
    OLD_EFFECTS = 0x10,
    COMPATIBLE_PORTAMENTO = 0x20,
    WIDE_FILTER = 0x1000,
};
enum { HAS_HISTORY = 2, HAS_HIGHLIGHTS = 4, HAS_MACROS = 8 };

// A byte whose top bit says that it applies.
static int if_set(unsigned byte, int scale)
{
    return byte & TOP_BIT ? (int)(byte ^ TOP_BIT) * scale : UNSET;
}

static module_loop read_loop(byte_span points, bool is_on, bool is_ping_pong)
{
    return is_on ? (module_loop){le32_at(points, 0), le32_at(points, 4), is_ping_pong}
                 : (module_loop){0};
}

static sample_coding coding_of(unsigned conversion, bool is_compressed)
{
    enum { IS_SIGNED = 1, IS_DELTA = 4, MODPLUG_ADPCM = 0xFF };
    if (is_compressed)
        return conversion & IS_DELTA ? CODING_IT215 : CODING_IT214;
    if (conversion == MODPLUG_ADPCM)
        return CODING_MODPLUG_ADPCM;
    if (conversion & IS_DELTA)
        return CODING_DELTA;
    return conversion & IS_SIGNED ? CODING_SIGNED : CODING_UNSIGNED;
}

static bool read_sample(module_reader *reader, byte_span header)
{
    enum { LEVEL_AT = 17, KIND_AT = 18, VOLUME_AT = 19, NAME_AT = 20, CONVERSION_AT = 46 };
    enum { PAN_AT = 47, LENGTH_AT = 48, LOOP_AT = 52, RATE_AT = 60, SUSTAIN_AT = 64 };
    enum { DATA_AT = 72, VIBRATO_AT = 76 };
    enum { HAS_DATA = 1, IS_16_BIT = 2, IS_STEREO = 4, IS_COMPRESSED = 8, LOOPS = 0x10 };
    enum { SUSTAINS = 0x20, PING_PONG = 0x40, PING_PONG_SUSTAIN = 0x80 };
    enum { FM = 0x40, LEAST_RATE = 256, FIRST_STEREO_VERSION = 0x214 };
    module_sample *sample = module_add_sample(reader->song, span_part(header, NAME_AT, NAME_SIZE));
    unsigned kind = u8_at(header, KIND_AT), conversion = u8_at(header, CONVERSION_AT);
    sample->global_volume = (int)MIN(u8_at(header, LEVEL_AT), FULL_VOLUME);
    sample->volume = (int)u8_at(header, VOLUME_AT);
    sample->pan = MIN(if_set(u8_at(header, PAN_AT), 4), PAN_RIGHT);
    if (le32_at(header, RATE_AT))
        sample->rate = MAX(le32_at(header, RATE_AT), LEAST_RATE);
    sample->vibrato.speed = (int)u8_at(header, VIBRATO_AT);
    sample->vibrato.depth = (int)u8_at(header, VIBRATO_AT + 1) & ~TOP_BIT;
    sample->vibrato.sweep = (int)u8_at(header, VIBRATO_AT + 2);
    sample->vibrato.wave = u8_at(header, VIBRATO_AT + 3) % (WAVE_RAMP_UP + 1);
    sample->is_fm = conversion == FM;
    if (!(kind & HAS_DATA) || sample->is_fm)
        return true;
    sample->length = le32_at(header, LENGTH_AT);
    sample->is_stereo =
        kind & IS_STEREO && le16_at(reader->file, VERSION_AT) >= FIRST_STEREO_VERSION;
    sample->loop = read_loop(span_after(header, LOOP_AT), kind & LOOPS, kind & PING_PONG);
    sample->sustain =
        read_loop(span_after(header, SUSTAIN_AT), kind & SUSTAINS, kind & PING_PONG_SUSTAIN);
    return read_sample_data(reader, sample, span_after(reader->file, le32_at(header, DATA_AT)),
                            coding_of(conversion, kind & IS_COMPRESSED), kind & IS_16_BIT);
}

// An envelope's flags and its four marked points.
static module_envelope read_envelope_marks(unsigned flags, byte_span marks)
{
    enum { IS_ON = 1, LOOPS = 2, SUSTAINS = 4, CARRIES = 8 };
    return (module_envelope){
        .is_on = flags & IS_ON,
        .loops = flags & LOOPS,
        .sustains = flags & SUSTAINS,
        .carries = flags & CARRIES,
        .moves_filter = flags & TOP_BIT,
        .loop_start = u8_at(marks, 0),
        .loop_end = u8_at(marks, 1),
        .sustain_start = u8_at(marks, 2),
        .sustain_end = u8_at(marks, 3),
    };
}

static module_envelope read_envelope(byte_span data, envelope_kind kind)
{
    enum { POINTS_AT = 6, POINT_SIZE = 3 };
    module_envelope shape = read_envelope_marks(u8_at(data, 0), span_after(data, 2));
    shape.count = MIN(u8_at(data, 1), ENVELOPE_MOST_POINTS);
    for (size_t i = 0; i < shape.count; i++) {
        size_t at = POINTS_AT + i * POINT_SIZE;
        shape.points[i].value = s8_at(data, at) + (kind == OF_VOLUME ? 0 : ENVELOPE_MIDDLE);
        shape.points[i].tick = (int)le16_at(data, at + 1);
    }
    return shape;
}

// As versions before 2.00 wrote it.
static void read_old_instrument(module_instrument *added, byte_span header)
{
    enum { ENVELOPE_AT = 17, FADE_AT = 24, ACTION_AT = 26, CHECK_AT = 27, POINTS_AT = 504 };
    module_envelope *shape = &added->envelopes[OF_VOLUME];
    *shape = read_envelope_marks(u8_at(header, ENVELOPE_AT), span_after(header, ENVELOPE_AT + 1));
    for (size_t at = POINTS_AT; shape->count < ENVELOPE_MOST_POINTS && u8_at(header, at) != 0xFF;
         at += 2, shape->count++) {
        shape->points[shape->count].tick = (int)u8_at(header, at);
        shape->points[shape->count].value = (int)u8_at(header, at + 1);
    }
    added->fade_step = (int)le16_at(header, FADE_AT) * (FULL_FADE / 512);
    added->new_note_action = u8_at(header, ACTION_AT) % 4;
    added->duplicate_check = u8_at(header, CHECK_AT) ? CHECK_KEY : CHECK_NONE;
}

static void read_new_instrument(module_instrument *added, byte_span header)
{
    enum { ACTION_AT = 17, CHECK_AT = 18, DUPLICATE_ACTION_AT = 19, FADE_AT = 20, SPREAD_AT = 22 };
    enum { CENTRE_AT = 23, LEVEL_AT = 24, PAN_AT = 25, RANDOM_VOLUME_AT = 26, RANDOM_PAN_AT = 27 };
    enum { CUTOFF_AT = 58, RESONANCE_AT = 59, ENVELOPES_AT = 304, ENVELOPE_SIZE = 82 };
    static const note_action DUPLICATE_ACTIONS[] = {ACTION_CUT, ACTION_OFF, ACTION_FADE};
    added->new_note_action = u8_at(header, ACTION_AT) % 4;
    added->duplicate_check = u8_at(header, CHECK_AT) % 4;
    added->duplicate_action = DUPLICATE_ACTIONS[u8_at(header, DUPLICATE_ACTION_AT) % 3];
    added->fade_step = (int)le16_at(header, FADE_AT) * (FULL_FADE / 1024);
    added->pan_spread = s8_at(header, SPREAD_AT);
    added->pan_centre_key = (int)u8_at(header, CENTRE_AT) + 1;
    added->global_volume = (int)MIN(u8_at(header, LEVEL_AT) / 2, FULL_VOLUME);
    added->pan = MIN(if_set(u8_at(header, PAN_AT) ^ TOP_BIT, 4), PAN_RIGHT);
    added->random_volume = (int)MIN(u8_at(header, RANDOM_VOLUME_AT), 100);
    added->random_pan = (int)MIN(u8_at(header, RANDOM_PAN_AT), 64);
    added->cutoff = if_set(u8_at(header, CUTOFF_AT), 1);
    added->resonance = if_set(u8_at(header, RESONANCE_AT), 1);
    for (size_t kind = 0; kind < ENVELOPE_KINDS; kind++)
        added->envelopes[kind] =
            read_envelope(span_after(header, ENVELOPES_AT + kind * ENVELOPE_SIZE), kind);
}

static bool read_instrument(module_reader *reader, byte_span header)
{
    enum { NAME_AT = 32, MAP_AT = 64, NEW_FORMAT = 0x200 };
    module_instrument *added =
        module_add_instrument(reader->song, span_part(header, NAME_AT, NAME_SIZE));
    for (size_t i = 0; i < KEY_HIGHEST; i++) {
        if (u8_at(header, MAP_AT + 2 * i) < KEY_HIGHEST)
            added->map[i + 1].key = (uint8_t)(u8_at(header, MAP_AT + 2 * i) + 1);
        added->map[i + 1].sample = (uint16_t)u8_at(header, MAP_AT + 2 * i + 1);
    }
    if (le16_at(reader->file, FORMAT_VERSION_AT) < NEW_FORMAT)
        read_old_instrument(added, header);
    else
        read_new_instrument(added, header);
    return true;
}

static uint8_t key_of(unsigned byte)
{
    if (byte < KEY_HIGHEST)
        return (uint8_t)(byte + 1);
    return byte == 0xFF ? KEY_OFF : byte == 0xFE ? KEY_CUT : KEY_FADE;
}

// A mask's low bits say which fields follow, and its high bits which repeat the channel's last.
static module_cell read_cell(byte_span *data, unsigned mask, module_cell *last)
{
    enum { KEY = 1, INSTRUMENT = 2, COLUMN = 4, COMMAND = 8 };
    if (mask & KEY)
        last->key = key_of(take_byte(data));
    if (mask & INSTRUMENT)
        last->instrument = (uint8_t)take_byte(data);
    if (mask & COLUMN)
        last->column = it_volume_column(take_byte(data));
    if (mask & COMMAND) {
        unsigned letter = take_byte(data);
        last->command = command_from_letter(FORMAT_IT, letter, take_byte(data));
    }
    mask |= mask >> 4;
    return (module_cell){
        .key = mask & KEY ? last->key : KEY_NONE,
        .instrument = mask & INSTRUMENT ? last->instrument : 0,
        .column = mask & COLUMN ? last->column : (module_command){0},
        .command = mask & COMMAND ? last->command : (module_command){0},
    };
}

static bool read_pattern(module_reader *reader, unsigned index, size_t at)
{
    enum { HEADER_SIZE = 8, USUAL_ROWS = 64 };
    size_t size = at ? le16_at(reader->file, at) : 0;
    unsigned rows = at ? le16_at(reader->file, at + 2) : USUAL_ROWS;
    if (!module_has_bytes(reader, at + HEADER_SIZE + size, "patterns") ||
        !module_within(reader, rows, 0, MODULE_MOST_ROWS, "rows in a pattern"))
        return false;
    byte_span data = span_part(reader->file, at + HEADER_SIZE, size);
    module_pattern *pattern = module_add_pattern(reader->song, index, rows);
    module_cell last[MODULE_MOST_CHANNELS] = {0};
    unsigned masks[MODULE_MOST_CHANNELS] = {0};
    for (unsigned row = 0; row < rows; row++) {
        for (unsigned what; (what = take_byte(&data));) {
            unsigned channel = (what - 1) % MODULE_MOST_CHANNELS;
            if (what & TOP_BIT)
                masks[channel] = take_byte(&data);
            *pattern_cell(pattern, row, channel) = read_cell(&data, masks[channel], &last[channel]);
            reader->song->channel_count = MAX(reader->song->channel_count, channel + 1);
        }
    }
    return true;
}

// ModPlug signs its files with pairs of versions that Impulse Tracker never wrote.
static bool is_from_modplug(byte_span file)
{
    unsigned version = le16_at(file, VERSION_AT), format = le16_at(file, FORMAT_VERSION_AT);
    return !le32_at(file, EDIT_TIME_AT) &&
           ((version == 0x217 && format == 0x200) || (version == 0x214 && format == 0x202));
}

static void read_settings(module *song, byte_span file)
{
    enum { SURROUND = 100, LEAST_TEMPO = 31 };
    unsigned flags = le16_at(file, FLAGS_AT);
    song->habits = (module_habits){
        .has_linear_slides = flags & LINEAR_SLIDES,
        .is_modplug = is_from_modplug(file),
        .has_old_effects = flags & OLD_EFFECTS,
        .has_compatible_portamento = flags & COMPATIBLE_PORTAMENTO,
        .has_wide_filter = flags & WIDE_FILTER,
    };
    song->global_volume = (int)MIN(u8_at(file, GLOBAL_VOLUME_AT), FULL_GLOBAL_VOLUME);
    song->gain = MIN(u8_at(file, MIX_VOLUME_AT), 128) / 64.0;
    if (u8_at(file, SPEED_AT))
        song->speed = (int)u8_at(file, SPEED_AT);
    song->tempo = (int)MAX(u8_at(file, TEMPO_AT), LEAST_TEMPO);
    unsigned beat = u8_at(file, ROWS_A_BEAT_AT), bar = u8_at(file, ROWS_A_BAR_AT);
    if (le16_at(file, SPECIAL_AT) & HAS_HIGHLIGHTS && beat && bar >= beat) {
        song->rows_a_beat = beat;
        song->rows_a_bar = bar;
    }
    for (unsigned i = 0; i < MODULE_MOST_CHANNELS; i++) {
        unsigned pan = u8_at(file, CHANNEL_PANS_AT + i) & ~TOP_BIT;
        song->channels[i].is_muted = u8_at(file, CHANNEL_PANS_AT + i) & TOP_BIT;
        song->channels[i].is_surround = pan == SURROUND;
        song->channels[i].pan = pan <= 64 ? 4 * (int)pan : PAN_CENTRE;
        song->channels[i].volume = (int)MIN(u8_at(file, CHANNEL_VOLUMES_AT + i), FULL_VOLUME);
    }
}

// They follow the tables of pointers, any history of edits, and nine macros for MIDI itself.
static void read_macros(module *song, byte_span file, size_t at)
{
    enum { EDIT_SIZE = 8, MIDI_MACROS = 9, FIRST_FILTER_VERSION = 0x214 };
    unsigned special = le16_at(file, SPECIAL_AT);
    if (special & HAS_HISTORY)
        at += 2 + (size_t)le16_at(file, at) * EDIT_SIZE;
    byte_span macros = span_after(file, at + (size_t)MIDI_MACROS * MACRO_SIZE);
    if (special & HAS_MACROS && macros.size >= sizeof song->macros)
        memcpy(song->macros, macros.data, sizeof song->macros);
    if (le16_at(file, VERSION_AT) < FIRST_FILTER_VERSION)
        memset(song->macros, 0, sizeof song->macros);
}

static bool read_each(module_reader *reader, size_t pointers_at, size_t count, const char *part,
                      bool (*read)(module_reader *, byte_span))
{
    enum { SHORTEST_HEADER = 80 };
    for (size_t i = 0; i < count; i++) {
        size_t at = le32_at(reader->file, pointers_at + 4 * i);
        if (!module_has_bytes(reader, at + SHORTEST_HEADER, part) ||
            !read(reader, span_after(reader->file, at ? at : reader->file.size)))
            return false;
    }
    return true;
}

bool read_it(module_reader *reader)
{
    byte_span file = reader->file;
    size_t orders = le16_at(file, ORDER_COUNT_AT), samples = le16_at(file, SAMPLE_COUNT_AT);
    size_t instruments = le16_at(file, INSTRUMENT_COUNT_AT);
    size_t patterns = le16_at(file, PATTERN_COUNT_AT);
    size_t instruments_at = ORDERS_AT + orders, samples_at = instruments_at + 4 * instruments;
    size_t patterns_at = samples_at + 4 * samples, end = patterns_at + 4 * patterns;
    if (!module_has_bytes(reader, end, "header") ||
        !module_within(reader, orders, 1, MODULE_MOST_ORDERS + 1, "positions") ||
        !module_within(reader, instruments, 0, MODULE_MOST_INSTRUMENTS, "instruments") ||
        !module_within(reader, samples, 0, MODULE_MOST_SAMPLES, "samples") ||
        !module_within(reader, patterns, 0, MODULE_MOST_PATTERNS, "patterns"))
        return false;
    reader->song->format = FORMAT_IT;
    read_settings(reader->song, file);
    read_macros(reader->song, file, end);
    module_read_orders(reader->song, span_part(file, ORDERS_AT, orders));
    for (size_t i = 0; i < patterns; i++)
        if (!read_pattern(reader, (unsigned)i, le32_at(file, patterns_at + 4 * i)))
            return false;
    if (!(le16_at(file, FLAGS_AT) & USES_INSTRUMENTS))
        instruments = 0;
    if (!read_each(reader, instruments_at, instruments, "instruments", read_instrument) ||
        !read_each(reader, samples_at, samples, "samples", read_sample))
        return false;
    // A sample that was not saved is empty, and cuts a note. A key with none does nothing.
    while (reader->song->samples->len < UINT8_MAX)
        module_add_sample(reader->song, span_part(file, 0, 0));
    return true;
}
