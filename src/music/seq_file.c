// A SEQ is one track of MIDI events after a short header. A SEP is several, each with its size.
#include "audio/chunks.h"
#include "base/endian.h"
#include "music/seq.h"

enum {
    VERSION_AT = 4,
    SEQ_FIELDS_AT = 8, // as in a SEP, after its version and the first sequence's number
    TEMPO_AT = 2,      // among those fields
    METER_AT = 5,
    FIELD_BYTES = 7,
    NUMBER_BYTES = 2, // before the fields of a SEP's sequence
    SIZE_BYTES = 4,   // after them
    TEMPO_BYTES = 3,
    MOST_TICKS = 1 << 30,
    STATUS_BIT = 0x80,
};

typedef struct reader {
    position source;
    diagnostics *diag;
    const uint8_t *bytes;
    size_t at, end;
    uint8_t running;
} reader;

static bool damaged(const reader *in, const char *cause)
{
    return report_error(in->diag, in->source,
                        "the sequence is damaged at byte %zu: %s; copy or convert it again", in->at,
                        cause);
}

static bool has_bytes(const reader *in, size_t count)
{
    return count <= in->end - in->at || damaged(in, "it stops before its end mark");
}

static bool read_delta(reader *in, uint32_t *tick)
{
    enum { MOST_DIGITS = 4 };
    uint32_t delta = 0;
    for (unsigned i = 0; i < MOST_DIGITS; i++) {
        if (!has_bytes(in, 1))
            return false;
        uint8_t digit = in->bytes[in->at++];
        delta = delta << 7 | (digit & 0x7FU);
        if (!(digit & STATUS_BIT))
            return (*tick += delta) <= MOST_TICKS ||
                   damaged(in, "its times add up to over a billion ticks");
    }
    return damaged(in, "a time runs to more than four bytes");
}

static bool read_data_byte(reader *in, uint8_t *value)
{
    if (!has_bytes(in, 1))
        return false;
    *value = in->bytes[in->at++];
    return *value < STATUS_BIT || damaged(in, "a message has a value above 127");
}

static bool read_tempo(reader *in, midi_event *event)
{
    if (!has_bytes(in, TEMPO_BYTES))
        return false;
    event->data = in->bytes + in->at;
    event->size = TEMPO_BYTES;
    in->at += TEMPO_BYTES;
    return event->data[0] | event->data[1] | event->data[2] || damaged(in, "a tempo is zero");
}

// Unlike a MIDI file's, a meta event has no length, and takes part in running status.
static bool read_event(reader *in, midi_event *event)
{
    if (!has_bytes(in, 1))
        return false;
    if (in->bytes[in->at] & STATUS_BIT)
        in->running = in->bytes[in->at++];
    if (!in->running)
        return damaged(in, "data comes before any status byte");
    bool is_meta = in->running >= MIDI_SYSEX;
    event->kind = is_meta ? MIDI_META : in->running & 0xF0;
    event->channel = is_meta ? 0 : in->running & 0x0F;
    if (!read_data_byte(in, &event->number))
        return false;
    if (is_meta && event->number == META_TEMPO)
        return read_tempo(in, event);
    if (is_meta)
        return event->number == META_END_OF_TRACK ||
               damaged(in, "it has a system or meta event other than a tempo or its end");
    return event->kind == MIDI_PROGRAM || event->kind == MIDI_CHANNEL_PRESSURE ||
           read_data_byte(in, &event->value);
}

// libsnd never reads the meter, so a file that works may have any.
static bool read_fields(reader *in, size_t at, midi_file *file)
{
    enum { SHORTEST_BEAT_POWER = 6 };
    const uint8_t *meter = in->bytes + at + METER_AT;
    file->ticks_per_beat = read_be16(in->bytes + at);
    reader tempo_reader = *in;
    tempo_reader.at = at + TEMPO_AT;
    midi_event tempo = {.kind = MIDI_META, .number = META_TEMPO};
    if (!file->ticks_per_beat)
        return damaged(&tempo_reader, "it has no ticks to a beat");
    if (!read_tempo(&tempo_reader, &tempo))
        return false;
    g_array_append_val(file->events, tempo);
    midi_event signature = {
        .kind = MIDI_META, .number = META_TIME_SIGNATURE, .data = meter, .size = 2};
    if (meter[0] && meter[1] <= SHORTEST_BEAT_POWER)
        g_array_append_val(file->events, signature);
    return true;
}

static bool read_events(reader *in, midi_file *file)
{
    for (uint32_t tick = 0;;) {
        midi_event event = {0};
        if (!read_delta(in, &tick) || !read_event(in, &event))
            return false;
        event.tick = tick;
        g_array_append_val(file->events, event);
        file->key_presses += event.kind == MIDI_NOTE_ON && event.value;
        if (event.kind == MIDI_META && event.number == META_END_OF_TRACK)
            return true;
    }
}

// Leaves the reader at the chosen sequence's events, if there is one. Returns how many the SEP has.
static unsigned find_in_sep(reader *in, unsigned chosen, size_t *fields_at)
{
    size_t size = in->end;
    unsigned count = 0;
    // Padding has no ticks to a beat.
    for (size_t at = SEQ_FIELDS_AT;
         at + FIELD_BYTES + SIZE_BYTES <= size && read_be16(in->bytes + at);) {
        size_t start = at + FIELD_BYTES + SIZE_BYTES;
        size_t end = start + MIN(read_be32(in->bytes + at + FIELD_BYTES), size - start);
        if (++count == chosen) {
            *fields_at = at;
            in->at = start;
            in->end = end;
        }
        at = end + NUMBER_BYTES;
    }
    return count;
}

static bool check_header(const reader *in)
{
    byte_span file = {in->bytes, in->end};
    if (span_has_text(file, 0, "MThd"))
        return report_error(in->diag, in->source,
                            "this is a MIDI file, not a SEQ; end its name in .mid");
    if (!span_has_text(file, 0, "pQES") && !span_has_text(file, 0, "SEQp"))
        return report_error(in->diag, in->source,
                            "this is not Sony's SEQ or SEP: it does not start with 'pQES'; if it "
                            "is a game's own format, convert it to MIDI");
    if (file.size < SEQ_FIELDS_AT + FIELD_BYTES + SIZE_BYTES)
        return report_error(in->diag, in->source, "the file is truncated; copy it again");
    return true;
}

bool seq_file_read(midi_file *file, score *song, unsigned subsong, diagnostics *diag)
{
    enum { SEQ_VERSION = 1 };
    reader in = {song->text.at, diag, .at = SEQ_FIELDS_AT + FIELD_BYTES};
    in.bytes = g_bytes_get_data(song->file, &in.end);
    if (!check_header(&in))
        return false;
    size_t fields_at = SEQ_FIELDS_AT;
    bool is_sep = read_be32(in.bytes + VERSION_AT) != SEQ_VERSION;
    unsigned count = is_sep ? find_in_sep(&in, MAX(subsong, 1), &fields_at) : 1;
    if (count && subsong > count)
        return report_error(diag, in.source,
                            "it holds %u sequence%s, so there is no subsong %u; they count from 1",
                            count, count == 1 ? "" : "s", subsong);
    if (count > 1 && !subsong)
        score_ignore(song, "all but the first of %u sequences ('subsong' chooses)", count);
    file->track_count = 1;
    return read_fields(&in, fields_at, file) && read_events(&in, file);
}
