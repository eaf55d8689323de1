#include "music/module/reader.h"

#define SAVE_AGAIN "save it again from a tracker"

static void sample_free(void *data)
{
    module_sample *sample = data;
    g_free(sample->name);
    g_free(sample->frames);
    g_free(sample);
}

static void instrument_free(void *data)
{
    g_free(((module_instrument *)data)->name);
    g_free(data);
}

// Z00 to Z7F set the filter's cutoff, and Z80 to Z8F its resonance.
static void set_usual_macros(module *song)
{
    enum { RESONANCES = 16, RESONANCE_STEP = 8 };
    g_strlcpy(song->macros[0], "F0F000z", MACRO_SIZE);
    for (unsigned i = 0; i < RESONANCES; i++)
        g_snprintf(song->macros[CHOSEN_MACROS + i], MACRO_SIZE, "F0F001%02X", i * RESONANCE_STEP);
}

static module *module_new(void)
{
    module *song = g_new0(module, 1);
    song->samples = g_ptr_array_new_with_free_func(sample_free);
    song->instruments = g_ptr_array_new_with_free_func(instrument_free);
    song->speed = 6;
    song->tempo = 125;
    song->global_volume = FULL_GLOBAL_VOLUME;
    song->gain = 1;
    song->rows_a_beat = 4;
    song->rows_a_bar = 16;
    for (unsigned i = 0; i < MODULE_MOST_CHANNELS; i++) {
        song->channels[i].pan = PAN_CENTRE;
        song->channels[i].volume = FULL_VOLUME;
    }
    set_usual_macros(song);
    return song;
}

void module_free(module *song)
{
    for (unsigned i = 0; i < MODULE_MOST_PATTERNS; i++)
        g_free(song->patterns[i].cells);
    g_ptr_array_unref(song->samples);
    g_ptr_array_unref(song->instruments);
    g_free(song);
}

const module_sample *module_sample_at(const module *song, unsigned number)
{
    return number && number <= song->samples->len ? song->samples->pdata[number - 1] : NULL;
}

const module_instrument *module_instrument_at(const module *song, unsigned number)
{
    return number && number <= song->instruments->len ? song->instruments->pdata[number - 1] : NULL;
}

const module_sample *module_sample_for(const module *song, unsigned number, int key)
{
    if (!song->instruments->len)
        return module_sample_at(song, number);
    const module_instrument *played = module_instrument_at(song, number);
    return played && is_key(key) ? module_sample_at(song, played->map[key].sample) : NULL;
}

bool module_has_bytes(const module_reader *reader, size_t end, const char *part)
{
    return end <= reader->file.size ||
           report_error(reader->request->diag, WHOLE_FILE(reader->request->path),
                        "the module is truncated in its %s: it has %zu bytes, and needs at least "
                        "%zu; copy it again",
                        part, reader->file.size, end);
}

bool module_within(const module_reader *reader, size_t count, size_t least, size_t most,
                   const char *things)
{
    return (count >= least && count <= most) ||
           report_error(
               reader->request->diag, WHOLE_FILE(reader->request->path),
               "the module has %zu %s, and Keyon reads %zu to %zu; if it is damaged, " SAVE_AGAIN,
               count, things, least, most);
}

// Trackers' character sets differ, and agree only on ASCII.
static char *name_of(byte_span text)
{
    char *name = g_strndup((const char *)text.data, text.size);
    for (char *letter = name; *letter; letter++)
        *letter = g_ascii_isprint(*letter) ? *letter : ' ';
    return g_strstrip(name);
}

module_sample *module_add_sample(module *song, byte_span name)
{
    module_sample *sample = g_new(module_sample, 1);
    *sample = (module_sample){
        .name = name_of(name), .rate = USUAL_RATE, .global_volume = FULL_VOLUME, .pan = UNSET};
    g_ptr_array_add(song->samples, sample);
    return sample;
}

module_instrument *module_add_instrument(module *song, byte_span name)
{
    module_instrument *added = g_new0(module_instrument, 1);
    added->name = name_of(name);
    added->global_volume = FULL_VOLUME;
    added->pan = added->cutoff = added->resonance = UNSET;
    for (unsigned key = 0; key <= KEY_HIGHEST; key++)
        added->map[key].key = (uint8_t)key;
    g_ptr_array_add(song->instruments, added);
    return added;
}

module_pattern *module_add_pattern(module *song, unsigned index, unsigned rows)
{
    song->patterns[index] =
        (module_pattern){rows, g_new0(module_cell, (size_t)rows * MODULE_MOST_CHANNELS)};
    return &song->patterns[index];
}

void module_read_orders(module *song, byte_span orders)
{
    song->order_count = (unsigned)MIN(orders.size, MODULE_MOST_ORDERS);
    for (unsigned i = 0; i < song->order_count; i++) {
        unsigned order = orders.data[i];
        song->orders[i] = order == 0xFF ? ORDER_END : order == 0xFE ? ORDER_SKIP : order;
    }
}

static void mend_loop(module_loop *loop, uint32_t length)
{
    loop->end = MIN(loop->end, length);
    if (loop->start >= loop->end)
        *loop = (module_loop){0};
}

static void mend_envelope(module_envelope *shape)
{
    shape->count = MIN(shape->count, ENVELOPE_MOST_POINTS);
    shape->is_on &= shape->count > 0;
    unsigned last = MAX(shape->count, 1) - 1;
    shape->loop_end = MIN(shape->loop_end, last);
    shape->loop_start = MIN(shape->loop_start, shape->loop_end);
    shape->sustain_end = MIN(shape->sustain_end, last);
    shape->sustain_start = MIN(shape->sustain_start, shape->sustain_end);
    for (unsigned i = 0; i < shape->count; i++) {
        shape->points[i].tick = i ? MAX(shape->points[i].tick, shape->points[i - 1].tick) : 0;
        shape->points[i].value = CLAMP(shape->points[i].value, 0, ENVELOPE_TOP);
    }
}

// Real files have loops past their samples' ends, and orders for patterns that were never saved.
static void mend(module *song)
{
    for (unsigned i = 0; i < song->samples->len; i++) {
        module_sample *sample = song->samples->pdata[i];
        mend_loop(&sample->loop, sample->length);
        mend_loop(&sample->sustain, sample->length);
        sample->volume = MIN(sample->volume, FULL_VOLUME);
    }
    for (unsigned i = 0; i < song->instruments->len; i++) {
        module_instrument *each = song->instruments->pdata[i];
        for (unsigned kind = 0; kind < ENVELOPE_KINDS; kind++)
            mend_envelope(&each->envelopes[kind]);
    }
    for (unsigned i = 0; i < song->order_count; i++)
        if (song->orders[i] < MODULE_MOST_PATTERNS && !song->patterns[song->orders[i]].rows)
            song->orders[i] = ORDER_SKIP;
    if (song->restart >= song->order_count)
        song->restart = 0;
}

// The contents decide, since games often name every module .mod.
static bool read_any(module_reader *reader)
{
    enum { S3M_TAG_AT = 44 };
    const char *start = (const char *)reader->file.data;
    if (g_ascii_strncasecmp(start, "Extended Module:", strlen("Extended Module:")) == 0)
        return read_xm(reader);
    if (span_has_text(reader->file, 0, "IMPM"))
        return read_it(reader);
    if (span_has_text(reader->file, S3M_TAG_AT, "SCRM"))
        return read_s3m(reader);
    if (span_has_text(reader->file, 0, "MThd"))
        return report_error(reader->request->diag, WHOLE_FILE(reader->request->path),
                            "this is a MIDI file; end its name in .mid");
    return read_mod(reader);
}

// ModPlug turns a song down by its number of channels, and its composers set their levels to suit.
static double modplug_gain(unsigned channels)
{
    static const uint8_t DIVISORS[] = {96,  96,  96,  112, 128, 136, 144, 152,
                                       160, 164, 168, 172, 176, 180, 184, 188};
    return 64.0 / DIVISORS[MIN(channels / 2, G_N_ELEMENTS(DIVISORS) - 1)];
}

module *module_load(GBytes *file, const import_request *request)
{
    g_autoptr(module) song = module_new();
    module_reader reader = {.song = song, .request = request};
    reader.file.data = g_bytes_get_data(file, &reader.file.size);
    if (!read_any(&reader))
        return NULL;
    mend(song);
    if (song->habits.is_modplug)
        song->gain *= modplug_gain(song->channel_count);
    return g_steal_pointer(&song);
}
