// The Amiga's modules. Keyon reads ProTracker's own layout, of which libxmp drops some effects.
// libxmp reads the many older and packed ones.
#include "base/endian.h"
#include "music/module/reader.h"

#include <math.h>
#include <xmp.h>

enum {
    SAMPLE_COUNT = 31,
    SAMPLES_AT = 20,
    SAMPLE_HEADER_SIZE = 30,
    ORDER_COUNT_AT = 950,
    RESTART_AT = 951,
    ORDERS_AT = 952,
    MOST_ORDERS = 128,
    TAG_AT = 1080,
    PATTERNS_AT = 1084,
    ROWS = 64,
    CELL_SIZE = 4,
    AMIGA_CHANNELS = 4,
};
enum { NAME_SIZE = 22, LENGTH_AT = 22, FINETUNE_AT = 24, VOLUME_AT = 25 };
enum { LOOP_START_AT = 26, LOOP_LENGTH_AT = 28 };

// 0 unless the tag is one of those for ProTracker's layout.
static unsigned channels_of(byte_span file)
{
    static const char *const FOUR[] = {"M.K.", "M!K!", "N.T.", NULL};
    static const char *const EIGHT[] = {"CD81", "OKTA", "OCTA", NULL};
    byte_span bytes = span_part(file, TAG_AT, 4);
    g_autofree char *tag = g_strndup((const char *)bytes.data, bytes.size);
    if (g_strv_contains(FOUR, tag))
        return AMIGA_CHANNELS;
    if (g_strv_contains(EIGHT, tag))
        return 8;
    char *rest;
    unsigned count = (unsigned)g_ascii_strtoull(tag, &rest, 10);
    return g_str_has_prefix(rest, "CH") && count <= MODULE_MOST_CHANNELS ? count : 0;
}

static module_cell read_cell(const uint8_t *bytes)
{
    static const double MIDDLE_PERIOD = 428;
    unsigned period = read_be16(bytes) & 0xFFF;
    long key = period ? KEY_MIDDLE + lround(12 * log2(MIDDLE_PERIOD / period)) : KEY_NONE;
    return (module_cell){
        .key = (uint8_t)MIN(key, KEY_HIGHEST),
        .instrument = (bytes[0] & 0x10) | bytes[2] >> 4,
        .command = command_from_number(FORMAT_MOD, bytes[2] & 0xF, bytes[3]),
    };
}

static bool read_sample(module_reader *reader, const uint8_t *header, size_t *at)
{
    module_sample *sample = module_add_sample(reader->song, (byte_span){header, NAME_SIZE});
    uint32_t length = 2 * read_be16(header + LENGTH_AT);
    uint32_t start = 2 * read_be16(header + LOOP_START_AT);
    uint32_t loop_length = 2 * read_be16(header + LOOP_LENGTH_AT);
    if (start + loop_length > length && start / 2 + loop_length <= length)
        start /= 2; // the first trackers counted it in bytes
    if (loop_length > 2)
        sample->loop = (module_loop){start, start + loop_length, .is_ping_pong = false};
    sample->length = length > 2 ? length : 0; // an empty sample has one word, or none
    sample->finetune = (((header[FINETUNE_AT] & 0xF) ^ 8) - 8) * 16;
    sample->volume = header[VOLUME_AT];
    if (length && !loop_length) // ProTracker would crash on this, so it did not write the file
        reader->song->habits.is_protracker = false;
    byte_span data = span_after(reader->file, *at);
    bool is_adpcm = length && span_has_text(data, 0, "ADPCM");
    *at += is_adpcm ? strlen("ADPCM") + 16 + length / 2 : sample->length;
    return read_sample_data(reader, sample, span_after(data, is_adpcm ? strlen("ADPCM") : 0),
                            is_adpcm ? CODING_MODPLUG_ADPCM : CODING_SIGNED, false);
}

// Patterns that only unplayed orders name are usually saved too. The file's size shows if not.
static unsigned count_patterns(const module *song, byte_span file)
{
    unsigned played = 0, named = 0;
    size_t other_bytes = PATTERNS_AT;
    for (unsigned i = 0; i < MOST_ORDERS; i++) {
        unsigned count = file.data[ORDERS_AT + i] + 1U;
        named = count <= MOST_ORDERS ? MAX(named, count) : named;
        played = i < song->order_count ? named : played;
    }
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        other_bytes +=
            2 * (size_t)read_be16(file.data + SAMPLES_AT + i * SAMPLE_HEADER_SIZE + LENGTH_AT);
    size_t pattern_size = (size_t)ROWS * song->channel_count * CELL_SIZE;
    return other_bytes + played * pattern_size == file.size ? played : named;
}

static bool read_protracker_layout(module_reader *reader)
{
    enum { NO_RESTART = 0x78, NOT_PROTRACKERS_LOOPS = 0x7F };
    const uint8_t *bytes = reader->file.data;
    module *song = reader->song;
    song->order_count = MIN(bytes[ORDER_COUNT_AT], MOST_ORDERS);
    song->restart = bytes[RESTART_AT] == NO_RESTART ? 0 : bytes[RESTART_AT];
    song->habits.is_protracker = bytes[TAG_AT] == 'M';
    song->habits.plays_before_loop = bytes[RESTART_AT] != NOT_PROTRACKERS_LOOPS;
    for (unsigned i = 0; i < song->order_count; i++)
        song->orders[i] = bytes[ORDERS_AT + i];
    unsigned patterns = count_patterns(song, reader->file);
    size_t at = PATTERNS_AT, cells = (size_t)ROWS * song->channel_count;
    if (!module_within(reader, song->order_count, 1, MOST_ORDERS, "positions") ||
        !module_has_bytes(reader, at + patterns * cells * CELL_SIZE, "patterns"))
        return false;
    for (unsigned i = 0; i < patterns; i++) {
        module_pattern *pattern = module_add_pattern(song, i, ROWS);
        for (unsigned cell = 0; cell < cells; cell++, at += CELL_SIZE)
            *pattern_cell(pattern, cell / song->channel_count, cell % song->channel_count) =
                read_cell(bytes + at);
    }
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        if (!read_sample(reader, bytes + SAMPLES_AT + i * SAMPLE_HEADER_SIZE, &at))
            return false;
    return true;
}

// False if it has more than a MOD can.
static bool copy_pattern(module *song, const struct xmp_module *loaded, unsigned index)
{
    enum { LAST_EFFECT = 0xF };
    const struct xmp_pattern *from = loaded->xxp[index];
    module_pattern *pattern = module_add_pattern(song, index, (unsigned)from->rows);
    for (unsigned channel = 0; channel < song->channel_count; channel++) {
        const struct xmp_track *track = loaded->xxt[from->index[channel]];
        for (int row = 0; row < MIN(from->rows, track->rows); row++) {
            const struct xmp_event *cell = &track->event[row];
            if (cell->note > KEY_HIGHEST || cell->vol || cell->fxt > LAST_EFFECT || cell->f2t)
                return false;
            *pattern_cell(pattern, (unsigned)row, channel) =
                (module_cell){cell->note, cell->ins,
                              .command = command_from_number(FORMAT_MOD, cell->fxt, cell->fxp)};
        }
    }
    return true;
}

static bool copy_sample(module_reader *reader, const struct xmp_module *loaded,
                        const struct xmp_instrument *from)
{
    module_sample *sample = module_add_sample(
        reader->song, (byte_span){(const uint8_t *)from->name, sizeof from->name});
    if (from->nsm < 1 || from->sub->sid < 0 || from->sub->sid >= loaded->smp)
        return true;
    const struct xmp_sample *data = &loaded->xxs[from->sub->sid];
    bool is_16_bit = data->flg & XMP_SAMPLE_16BIT;
    sample->volume = from->sub->vol;
    sample->finetune = CLAMP(from->sub->fin, INT8_MIN, INT8_MAX);
    sample->transposition = from->sub->xpo;
    sample->length = data->data && data->len > 2 ? (uint32_t)data->len : 0;
    if (data->flg & XMP_SAMPLE_LOOP)
        sample->loop =
            (module_loop){(uint32_t)data->lps, (uint32_t)data->lpe, .is_ping_pong = false};
    return !sample->length ||
           read_sample_data(reader, sample, (byte_span){data->data, sample->length << is_16_bit},
                            CODING_SIGNED, is_16_bit);
}

static bool copy_module(module_reader *reader, const struct xmp_module *loaded)
{
    module *song = reader->song;
    song->channel_count = (unsigned)loaded->chn;
    song->order_count = (unsigned)loaded->len;
    song->restart = (unsigned)loaded->rst;
    song->speed = MAX(loaded->spd, 1);
    song->tempo = MAX(loaded->bpm, 1);
    song->habits.is_protracker = true;
    for (unsigned i = 0; i < song->order_count; i++)
        song->orders[i] = loaded->xxo[i];
    bool is_mod = true;
    for (int i = 0; is_mod && i < MIN(loaded->pat, MODULE_MOST_PATTERNS); i++)
        is_mod = copy_pattern(song, loaded, (unsigned)i);
    for (int i = 0; is_mod && i < loaded->ins; i++) {
        is_mod = loaded->xxi[i].nsm <= 1 && !loaded->xxi[i].extra;
        if (!copy_sample(reader, loaded, &loaded->xxi[i]))
            return false;
    }
    return is_mod || report_error(reader->request->diag, WHOLE_FILE(reader->request->path),
                                  "this is not a MOD but another tracker's module (%s); open it in "
                                  "OpenMPT and save it as IT",
                                  loaded->type);
}

static bool read_other_layout(module_reader *reader)
{
    xmp_context context = xmp_create_context();
    // libxmp unpacks only files that it opens itself.
    int failure =
        span_has_text(reader->file, 0, "PP20")
            ? xmp_load_module(context, reader->request->path)
            : xmp_load_module_from_memory(context, reader->file.data, (long)reader->file.size);
    struct xmp_module_info info;
    if (!failure)
        xmp_get_module_info(context, &info);
    bool is_read = !failure && copy_module(reader, info.mod);
    xmp_free_context(context);
    if (failure)
        report_error(reader->request->diag, WHOLE_FILE(reader->request->path),
                     "this is not a MOD, S3M, XM or IT module, or its start is damaged or "
                     "truncated (it has %zu bytes); open it in OpenMPT and save it as one",
                     reader->file.size);
    return is_read;
}

typedef struct cell_survey {
    bool has_other_keys;  // than the three octaves that the Amiga's trackers offer
    unsigned highest_pan; // some songs use the low values of 8xx to signal to a demo
    bool has_full_pan;    // rather than 00 to 80, with A4 for surround
    bool has_left_pan;
} cell_survey;

static void survey_cell(cell_survey *found, module_cell *cell)
{
    unsigned value = cell->command.value;
    found->has_other_keys |=
        cell->key && (cell->key < KEY_MIDDLE - 12 || cell->key >= KEY_MIDDLE + 24);
    if (cell->command.effect == FX_COARSE_PAN)
        found->highest_pan = MAX(found->highest_pan, value << 4);
    if (cell->command.effect == FX_PAN) {
        found->highest_pan = MAX(found->highest_pan, value);
        found->has_left_pan |= value < PAN_CENTRE;
        found->has_full_pan |= value > 0x8F && value != 0xA4;
    }
}

static void drop_pan(cell_survey *found, module_cell *cell)
{
    (void)found;
    if (cell->command.effect == FX_PAN || cell->command.effect == FX_COARSE_PAN)
        cell->command.effect = FX_NONE;
}

static void double_pan(cell_survey *found, module_cell *cell)
{
    (void)found;
    if (cell->command.effect == FX_PAN)
        cell->command = command_from_letter(FORMAT_S3M, 'X' - '@', cell->command.value);
}

static void for_each_cell(module *song, void (*visit)(cell_survey *, module_cell *),
                          cell_survey *found)
{
    for (module_pattern *each = song->patterns; each < song->patterns + MODULE_MOST_PATTERNS;
         each++)
        for (unsigned i = 0; i < each->rows * MODULE_MOST_CHANNELS; i++)
            visit(found, &each->cells[i]);
}

// Many trackers wrote these files, and only the music shows which.
static void find_habits(module *song)
{
    enum { LEAST_REAL_PAN = 0x30 };
    cell_survey found = {0};
    for_each_cell(song, survey_cell, &found);
    module_habits *habits = &song->habits;
    bool has_pan = found.highest_pan >= LEAST_REAL_PAN;
    habits->swaps_samples = song->channel_count == AMIGA_CHANNELS && !found.has_other_keys;
    habits->is_protracker &= habits->swaps_samples;
    habits->has_amiga_limits = habits->is_protracker;
    habits->plays_before_loop &= habits->is_protracker && !has_pan;
    if (habits->is_protracker && !has_pan)
        for_each_cell(song, drop_pan, &found);
    else if (has_pan && found.has_left_pan && !found.has_full_pan)
        for_each_cell(song, double_pan, &found);
}

bool read_mod(module_reader *reader)
{
    module *song = reader->song;
    song->format = FORMAT_MOD;
    song->channel_count = channels_of(reader->file);
    if (!(song->channel_count ? read_protracker_layout(reader) : read_other_layout(reader)))
        return false;
    find_habits(song);
    // More channels are each mixed lower.
    song->gain = CLAMP((double)AMIGA_CHANNELS / song->channel_count, 0.5, 2);
    // Left, right, right, left; but half as far apart as on the Amiga, as modern players have it.
    for (unsigned i = 0; i < song->channel_count; i++)
        song->channels[i].pan += (i + 1) & 2 ? PAN_CENTRE / 2 : -PAN_CENTRE / 2;
    return true;
}
