// FastTracker 2's modules.
#include "music/module/reader.h"

enum {
    TRACKER_AT = 38,
    VERSION_AT = 58,
    HEADER_SIZE_AT = 60,
    ORDER_COUNT_AT = 64,
    RESTART_AT = 66,
    CHANNEL_COUNT_AT = 68,
    PATTERN_COUNT_AT = 70,
    INSTRUMENT_COUNT_AT = 72,
    FLAGS_AT = 74,
    SPEED_AT = 76,
    TEMPO_AT = 78,
    ORDERS_AT = 80,
    LINEAR_SLIDES = 1,
    WIDE_FILTER = 0x1000,
    PATTERNS_FIRST_VERSION = 0x104, // earlier files have instruments, patterns, then sample data
};

enum {
    INSTRUMENT_NAME_AT = 4,
    SAMPLE_COUNT_AT = 27,
    KEY_MAP_AT = 33,
    POINTS_AT = 129, // these four hold the volume envelope's, and then the pan envelope's
    POINT_COUNTS_AT = 225,
    MARKED_POINTS_AT = 227,
    ENVELOPE_FLAGS_AT = 233,
    VIBRATO_AT = 235,
    FADE_AT = 239,
    USUAL_INSTRUMENT_SIZE = 263,
    NAME_SIZE = 22,
    KEYS = 96,
    LOWEST_KEY = 13,
};

enum {
    LOOP_START_AT = 4,
    LOOP_LENGTH_AT = 8,
    VOLUME_AT = 12,
    FINETUNE_AT = 13,
    SAMPLE_FLAGS_AT = 14,
    PAN_AT = 15,
    TRANSPOSITION_AT = 16,
    CODING_AT = 17,
    SAMPLE_NAME_AT = 18,
    SAMPLE_HEADER_SIZE = 40,
    LOOPS = 1,
    PING_PONG = 2,
    IS_16_BIT = 0x10,
    IS_STEREO = 0x20,
    MODPLUG_ADPCM = 0xAD,
};

typedef struct xm_reader {
    module_reader *common;
    module *song;
    size_t at;
    GArray *unread; // byte_span: the headers of the last samples, whose data is still to come
} xm_reader;

static module_cell read_cell(byte_span *data)
{
    enum { FIELDS = 5, PACKED = 0x80 };
    unsigned present = u8_at(*data, 0) & PACKED ? take_byte(data) : 0xFF, fields[FIELDS];
    for (unsigned i = 0; i < FIELDS; i++)
        fields[i] = present >> i & 1 ? take_byte(data) : 0;
    unsigned key = fields[0] && fields[0] <= KEYS ? fields[0] - 1 + LOWEST_KEY : KEY_NONE;
    return (module_cell){
        .key = fields[0] == KEYS + 1 ? KEY_OFF : key,
        .instrument = fields[1] == 0xFF ? 0 : fields[1],
        .column = xm_volume_column(fields[2]),
        .command = command_from_number(FORMAT_XM, fields[3], fields[4]),
    };
}

static bool read_patterns(xm_reader *reader)
{
    enum { ROWS_AT = 5, USUAL_ROWS = 64, BYTE_ROWS_VERSION = 0x102 };
    byte_span file = reader->common->file;
    bool has_byte_rows = le16_at(file, VERSION_AT) == BYTE_ROWS_VERSION;
    for (unsigned i = 0; i < le16_at(file, PATTERN_COUNT_AT); i++) {
        byte_span header = span_after(file, reader->at);
        unsigned rows = has_byte_rows ? u8_at(header, ROWS_AT) + 1 : le16_at(header, ROWS_AT);
        size_t size = le16_at(header, ROWS_AT + (has_byte_rows ? 1 : 2));
        byte_span data = span_part(header, le32_at(header, 0), size);
        reader->at += MAX(le32_at(header, 0), ROWS_AT) + size;
        if (!module_has_bytes(reader->common, reader->at, "patterns") ||
            !module_within(reader->common, rows, 0, MODULE_MOST_ROWS, "rows in a pattern"))
            return false;
        module_pattern *pattern = module_add_pattern(reader->song, i, rows ? rows : USUAL_ROWS);
        for (unsigned row = 0; row < pattern->rows; row++)
            for (unsigned channel = 0; channel < reader->song->channel_count; channel++)
                *pattern_cell(pattern, row, channel) = read_cell(&data);
    }
    return true;
}

static module_envelope read_envelope(byte_span header, envelope_kind kind)
{
    enum { POINTS = 12, POINT_SIZE = 4, IS_ON = 1, SUSTAINS = 2, HAS_LOOP = 4 };
    byte_span marks = span_after(header, MARKED_POINTS_AT + 3 * kind);
    unsigned flags = u8_at(header, ENVELOPE_FLAGS_AT + kind);
    module_envelope shape = {
        .count = MIN(u8_at(header, POINT_COUNTS_AT + kind), POINTS),
        .sustain_start = u8_at(marks, 0),
        .sustain_end = u8_at(marks, 0),
        .loop_start = u8_at(marks, 1),
        .loop_end = u8_at(marks, 2),
        .is_on = flags & IS_ON,
        .sustains = flags & SUSTAINS && u8_at(marks, 0) < POINTS,
        .loops = flags & HAS_LOOP && u8_at(marks, 1) <= u8_at(marks, 2),
    };
    for (unsigned i = 0; i < shape.count; i++) {
        size_t at = POINTS_AT + (kind * POINTS + i) * POINT_SIZE;
        shape.points[i].tick = (int)le16_at(header, at);
        shape.points[i].value = (int)u8_at(header, at + 2);
    }
    return shape;
}

static void add_sample(xm_reader *reader, byte_span header, byte_span instrument_header)
{
    static const module_wave WAVES[] = {WAVE_SINE, WAVE_SQUARE, WAVE_RAMP_UP, WAVE_RAMP_DOWN};
    module_sample *sample =
        module_add_sample(reader->song, span_part(header, SAMPLE_NAME_AT, NAME_SIZE));
    unsigned flags = u8_at(header, SAMPLE_FLAGS_AT);
    sample->is_stereo = flags & IS_STEREO;
    uint32_t frame_size = (flags & IS_16_BIT ? 2 : 1) * (sample->is_stereo ? 2 : 1);
    sample->length = le32_at(header, 0) / frame_size;
    uint32_t loop_start = le32_at(header, LOOP_START_AT) / frame_size;
    if (flags & (LOOPS | PING_PONG))
        sample->loop =
            (module_loop){loop_start, loop_start + le32_at(header, LOOP_LENGTH_AT) / frame_size,
                          flags & PING_PONG};
    sample->volume = (int)u8_at(header, VOLUME_AT);
    sample->finetune = s8_at(header, FINETUNE_AT);
    sample->pan = (int)u8_at(header, PAN_AT);
    sample->transposition = s8_at(header, TRANSPOSITION_AT);
    byte_span vibrato = span_after(instrument_header, VIBRATO_AT);
    sample->vibrato.wave = WAVES[u8_at(vibrato, 0) % G_N_ELEMENTS(WAVES)];
    sample->vibrato.sweep = (int)u8_at(vibrato, 1);
    sample->vibrato.depth = (int)u8_at(vibrato, 2);
    sample->vibrato.speed = (int)u8_at(vibrato, 3);
    g_array_append_val(reader->unread, header);
}

static bool read_unread_samples(xm_reader *reader)
{
    enum { OGG_TAG_AT = 4 };
    GPtrArray *samples = reader->song->samples;
    for (unsigned i = 0; i < reader->unread->len; i++) {
        byte_span header = g_array_index(reader->unread, byte_span, i);
        bool is_16_bit = u8_at(header, SAMPLE_FLAGS_AT) & IS_16_BIT;
        bool is_adpcm = u8_at(header, CODING_AT) == MODPLUG_ADPCM && !is_16_bit;
        size_t size = is_adpcm ? 16 + (le32_at(header, 0) + (size_t)1) / 2 : le32_at(header, 0);
        byte_span data = span_part(reader->common->file, reader->at, size);
        reader->at += size;
        if (span_has_text(data, OGG_TAG_AT, "OggS"))
            return report_error(reader->common->request->diag,
                                WHOLE_FILE(reader->common->request->path),
                                "this is an OggMod file (OXM), whose samples are Ogg Vorbis; open "
                                "it in OpenMPT and save it as a plain XM");
        if (!read_sample_data(reader->common,
                              samples->pdata[samples->len - reader->unread->len + i], data,
                              is_adpcm ? CODING_MODPLUG_ADPCM : CODING_DELTA, is_16_bit))
            return false;
    }
    g_array_set_size(reader->unread, 0);
    return true;
}

static bool read_instrument(xm_reader *reader)
{
    byte_span file = reader->common->file;
    size_t size = le32_at(file, reader->at) ? le32_at(file, reader->at) : USUAL_INSTRUMENT_SIZE;
    byte_span header = span_part(file, reader->at, size);
    unsigned count = le16_at(header, SAMPLE_COUNT_AT), first = reader->song->samples->len + 1;
    size_t samples_at = reader->at + size;
    reader->at = samples_at + (size_t)count * SAMPLE_HEADER_SIZE;
    if (!module_within(reader->common, first - 1 + count, 0, MODULE_MOST_SAMPLES, "samples") ||
        (count && !module_has_bytes(reader->common, reader->at, "instruments")))
        return false;
    module_instrument *added =
        module_add_instrument(reader->song, span_part(header, INSTRUMENT_NAME_AT, NAME_SIZE));
    for (unsigned i = 0; i < KEYS; i++)
        if (u8_at(header, KEY_MAP_AT + i) < count)
            added->map[LOWEST_KEY + i].sample = (uint16_t)(first + u8_at(header, KEY_MAP_AT + i));
    added->envelopes[OF_VOLUME] = read_envelope(header, OF_VOLUME);
    added->envelopes[OF_PAN] = read_envelope(header, OF_PAN);
    added->fade_step = 2 * (int)le16_at(header, FADE_AT);
    for (size_t i = 0; i < count; i++)
        add_sample(reader, span_part(file, samples_at + i * SAMPLE_HEADER_SIZE, SAMPLE_HEADER_SIZE),
                   header);
    // ModPlug signs its files as FastTracker, but writes an empty instrument at its full size.
    if (!count && size == USUAL_INSTRUMENT_SIZE && !le32_at(header, SAMPLE_COUNT_AT + 2) &&
        span_has_text(file, TRACKER_AT, "FastTracker v2.00"))
        reader->song->habits.is_modplug = true;
    return true;
}

static unsigned last_instrument_played(const module *song)
{
    unsigned last = 0;
    for (const module_pattern *each = song->patterns; each < song->patterns + MODULE_MOST_PATTERNS;
         each++)
        for (unsigned i = 0; i < each->rows * MODULE_MOST_CHANNELS; i++)
            last = MAX(last, each->cells[i].instrument);
    return last;
}

// Some files stop before their last, unused instruments.
static bool read_instruments(xm_reader *reader, bool has_data_after_each)
{
    unsigned needed = last_instrument_played(reader->song);
    for (unsigned i = 0; i < le16_at(reader->common->file, INSTRUMENT_COUNT_AT); i++) {
        if (i < needed &&
            !module_has_bytes(reader->common, reader->at + SAMPLE_COUNT_AT, "instruments"))
            return false;
        if (!read_instrument(reader) || (has_data_after_each && !read_unread_samples(reader)))
            return false;
    }
    return true;
}

// ModPlug also pads names with zeros where FastTracker has spaces, and adds chunks at the end.
static void find_tracker(const xm_reader *reader)
{
    enum { TITLE_AT = 17, TITLE_SIZE = 20 };
    byte_span file = reader->common->file;
    module_habits *habits = &reader->song->habits;
    bool says_fasttracker = span_has_text(file, TRACKER_AT, "FastTracker v2.00");
    if (says_fasttracker)
        habits->is_modplug |= memchr(file.data + TITLE_AT, 0, TITLE_SIZE) || reader->at < file.size;
    habits->is_modplug |= span_has_text(file, TRACKER_AT, "FastTracker v 2.00");
    habits->has_equal_power_pan =
        !habits->is_modplug && (says_fasttracker || span_has_text(file, TRACKER_AT, "OpenMPT") ||
                                span_has_text(file, TRACKER_AT, "Fasttracker II clone") ||
                                span_has_text(file, TRACKER_AT, "MilkyTracker 1"));
}

static bool read_header(module_reader *reader)
{
    static const double GAIN = 0.75;
    byte_span file = reader->file;
    module *song = reader->song;
    song->format = FORMAT_XM;
    song->gain = GAIN;
    song->channel_count = le16_at(file, CHANNEL_COUNT_AT);
    song->order_count = le16_at(file, ORDER_COUNT_AT);
    if (!module_has_bytes(reader, ORDERS_AT + song->order_count, "header") ||
        !module_within(reader, song->channel_count, 1, MODULE_MOST_CHANNELS, "channels") ||
        !module_within(reader, song->order_count, 1, MODULE_MOST_ORDERS, "positions") ||
        !module_within(reader, le16_at(file, PATTERN_COUNT_AT), 0, MODULE_MOST_PATTERNS,
                       "patterns") ||
        !module_within(reader, le16_at(file, INSTRUMENT_COUNT_AT), 0, MODULE_MOST_INSTRUMENTS,
                       "instruments"))
        return false;
    for (unsigned i = 0; i < song->order_count; i++)
        song->orders[i] = file.data[ORDERS_AT + i];
    song->restart = le16_at(file, RESTART_AT);
    song->habits.has_linear_slides = le16_at(file, FLAGS_AT) & LINEAR_SLIDES;
    song->habits.has_wide_filter = le16_at(file, FLAGS_AT) & WIDE_FILTER;
    if (le16_at(file, SPEED_AT))
        song->speed = (int)le16_at(file, SPEED_AT);
    if (le16_at(file, TEMPO_AT))
        song->tempo = (int)CLAMP(le16_at(file, TEMPO_AT), 32, 1000);
    return true;
}

bool read_xm(module_reader *common)
{
    if (!read_header(common))
        return false;
    g_autoptr(GArray) unread = g_array_new(false, false, sizeof(byte_span));
    xm_reader reader = {common, common->song,
                        HEADER_SIZE_AT + (size_t)le32_at(common->file, HEADER_SIZE_AT), unread};
    bool is_read = le16_at(common->file, VERSION_AT) >= PATTERNS_FIRST_VERSION
                       ? read_patterns(&reader) && read_instruments(&reader, true)
                       : read_instruments(&reader, false) && read_patterns(&reader) &&
                             read_unread_samples(&reader);
    find_tracker(&reader);
    return is_read;
}
