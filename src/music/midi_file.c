#include "audio/chunks.h"
#include "base/endian.h"
#include "music/midi.h"

#include <string.h>

enum { MOST_TICKS = 1 << 30, HEADER_FIELDS = 6, STATUS_BIT = 0x80 };

typedef struct reader {
    midi_file *file;
    position source;
    diagnostics *diag;
    const uint8_t *bytes;
    size_t at, end;
    unsigned track;
} reader;

static bool damaged(const reader *in, const char *cause)
{
    return report_error(in->diag, in->source,
                        "track %u is damaged at byte %zu: %s; export the MIDI file again",
                        in->track + 1, in->at, cause);
}

static bool read_bytes(reader *in, size_t count, const uint8_t **bytes)
{
    *bytes = in->bytes + in->at;
    if (count > in->end - in->at)
        return damaged(in, "it ends in the middle of an event");
    in->at += count;
    return true;
}

static bool read_number(reader *in, uint32_t *number)
{
    enum { MOST_DIGITS = 4 };
    *number = 0;
    for (unsigned i = 0; i < MOST_DIGITS; i++) {
        const uint8_t *digit;
        if (!read_bytes(in, 1, &digit))
            return false;
        *number = *number << 7 | (*digit & 0x7FU);
        if (!(*digit & STATUS_BIT))
            return true;
    }
    return damaged(in, "a time or length runs to more than four bytes");
}

static bool read_data_byte(reader *in, uint8_t *value)
{
    const uint8_t *byte;
    if (!read_bytes(in, 1, &byte))
        return false;
    *value = *byte;
    return *byte < STATUS_BIT || damaged(in, "a message has a value above 127");
}

static bool read_meta(reader *in, midi_event *event)
{
    if (!read_data_byte(in, &event->number) || !read_number(in, &event->size) ||
        !read_bytes(in, event->size, &event->data))
        return false;
    const uint8_t *data = event->data;
    if (event->number == META_TEMPO && (event->size < 3 || !(data[0] | data[1] | data[2])))
        return damaged(in, "a tempo is zero or incomplete");
    enum { SHORTEST_BEAT_POWER = 6 };
    if (event->number == META_TIME_SIGNATURE &&
        (event->size < 2 || !data[0] || data[1] > SHORTEST_BEAT_POWER))
        return damaged(in, "a time signature has no beats, or ones shorter than 1/64");
    return true;
}

// Running status outlives meta events here: the standard says otherwise, but files rely on it.
static bool read_event(reader *in, uint8_t *running, midi_event *event)
{
    const uint8_t *first;
    if (!read_bytes(in, 1, &first))
        return false;
    event->kind = *first;
    if (*first == MIDI_META)
        return read_meta(in, event);
    if (*first == MIDI_SYSEX || *first == MIDI_ESCAPE)
        return read_number(in, &event->size) && read_bytes(in, event->size, &event->data);
    if (*first > MIDI_SYSEX)
        return damaged(in, "it has a system message that files cannot hold");
    if (*first & STATUS_BIT)
        *running = *first;
    else
        in->at--;
    if (!*running)
        return damaged(in, "data comes before any status byte");
    event->kind = *running & 0xF0;
    event->channel = *running & 0x0F;
    bool is_short = event->kind == MIDI_PROGRAM || event->kind == MIDI_CHANNEL_PRESSURE;
    return read_data_byte(in, &event->number) && (is_short || read_data_byte(in, &event->value));
}

static bool names_port(const midi_event *event)
{
    return event->kind == MIDI_META && event->number == META_PORT && event->size;
}

// A track's first port also has the events before it, since programs may be written first.
static void assign_ports(GArray *events, unsigned first)
{
    uint8_t port = 0;
    for (unsigned i = events->len; i-- > first;) {
        const midi_event *event = &g_array_index(events, midi_event, i);
        if (names_port(event))
            port = event->data[0];
    }
    for (unsigned i = first; i < events->len; i++) {
        midi_event *event = &g_array_index(events, midi_event, i);
        event->port = port = names_port(event) ? event->data[0] : port;
    }
}

static bool read_track(reader *in)
{
    uint32_t tick = 0;
    uint8_t running = 0;
    unsigned first = in->file->events->len;
    while (in->at < in->end) {
        uint32_t delta;
        if (!read_number(in, &delta))
            return false;
        tick += delta;
        if (tick > MOST_TICKS)
            return damaged(in, "its times add up to over a billion ticks");
        midi_event event = {.tick = tick, .track = in->track};
        if (!read_event(in, &running, &event))
            return false;
        g_array_append_val(in->file->events, event);
        in->file->key_presses += event.kind == MIDI_NOTE_ON && event.value;
        if (event.kind == MIDI_META && event.number == META_END_OF_TRACK)
            break;
    }
    assign_ports(in->file->events, first);
    return true;
}

static bool read_division(reader *in, const uint8_t *division)
{
    enum { DROP_FRAME = 29, DEFAULT_BEATS_A_SECOND = 2 };
    midi_file *file = in->file;
    file->is_timecode = division[0] & STATUS_BIT;
    int frames = 256 - division[0];
    double frame_rate = frames == DROP_FRAME ? 30000.0 / 1001 : frames;
    file->ticks_per_beat =
        file->is_timecode ? frame_rate * division[1] / DEFAULT_BEATS_A_SECOND : read_be16(division);
    return file->ticks_per_beat >= 1 ||
           report_error(in->diag, in->source,
                        "the header gives no ticks to a beat; export the MIDI file again");
}

static bool read_header(reader *in, chunk_reader *chunks)
{
    if (chunks->rest.size == 0)
        return report_error(in->diag, in->source, "the file is empty; export the MIDI file again");
    if (memcmp(chunks->rest.data, "MThd", MIN(chunks->rest.size, 4)) != 0)
        return report_error(in->diag, in->source,
                            "this is not a MIDI file: it does not start with 'MThd'; "
                            "export the song as a Standard MIDI File");
    chunk header = chunk_next(chunks);
    if (header.body.size < MAX(header.claimed, HEADER_FIELDS))
        return report_error(in->diag, in->source,
                            "the MIDI header is truncated; copy or export the file again");
    uint32_t format = read_be16(header.body.data);
    if (format > 1)
        return report_error(in->diag, in->source,
                            "this is a format %u MIDI file; export it as format 0 or 1", format);
    in->file->track_count = read_be16(header.body.data + 2);
    return read_division(in, header.body.data + 4);
}

static bool read_tracks(reader *in, chunk_reader *chunks)
{
    while (in->track < in->file->track_count) {
        in->at = (size_t)(chunks->rest.data - in->bytes);
        chunk found = chunk_next(chunks);
        if (!found.id)
            return report_error(in->diag, in->source,
                                "the file is truncated: it has %u of its %u tracks; "
                                "copy or export it again",
                                in->track, in->file->track_count);
        bool is_track = chunk_is(found, "MTrk");
        if (found.claimed > found.body.size && !is_track)
            return damaged(in, "it does not start with 'MTrk'");
        if (found.claimed > found.body.size)
            return report_error(in->diag, in->source,
                                "the file is truncated: track %u has %zu of its %zu bytes; "
                                "copy or export it again",
                                in->track + 1, found.body.size, found.claimed);
        in->at = (size_t)(found.body.data - in->bytes);
        in->end = in->at + found.body.size;
        if (is_track && !read_track(in))
            return false;
        in->track += is_track;
    }
    if (chunk_is(chunk_next(chunks), "MTrk"))
        report_warning(in->diag, in->source,
                       "the file has more tracks than the %u that its header gives, and they are "
                       "left out; export it again",
                       in->file->track_count);
    return true;
}

bool midi_file_read(midi_file *file, const score *song, diagnostics *diag)
{
    byte_span whole;
    whole.data = g_bytes_get_data(song->file, &whole.size);
    reader in = {.file = file, .source = song->text.at, .diag = diag, .bytes = whole.data};
    // A RIFF wrapper's sizes are not trusted: the MIDI file inside it has its own.
    const uint8_t *start = is_riff(whole, "RMID") ? chunk_find(whole, "data").body.data : in.bytes;
    chunk_reader chunks = {span_after(whole, (size_t)(start - in.bytes)), .big_endian = true};
    if (!read_header(&in, &chunks) || !read_tracks(&in, &chunks))
        return false;
    g_array_sort(file->events, compare_ticks); // stable
    return true;
}
