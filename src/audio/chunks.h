// The chunks of RIFF and IFF files (WAV, AIFF, SoundFont, MIDI), and a WAV file's header.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct byte_span {
    const uint8_t *data;
    size_t size;
} byte_span;

static inline bool span_has_text(byte_span span, size_t at, const char *text)
{
    return at + strlen(text) <= span.size && memcmp(span.data + at, text, strlen(text)) == 0;
}

// What follows the first `count` bytes, which may be nothing.
static inline byte_span span_after(byte_span span, size_t count)
{
    count = MIN(count, span.size);
    return (byte_span){span.data + count, span.size - count};
}

typedef struct chunk {
    const char *id; // four letters, not terminated; NULL if there is no such chunk
    byte_span body;
    size_t claimed; // more than the body's size if the file is cut short
} chunk;

typedef struct chunk_reader {
    byte_span rest;
    bool big_endian;
    size_t wide_data_size; // RF64's, for a data chunk that gives none itself; or 0
} chunk_reader;

static inline bool chunk_is(chunk found, const char *id)
{
    return found.id && memcmp(found.id, id, 4) == 0;
}

// Whether it is a RIFF file of this type, such as "WAVE".
bool is_riff(byte_span file, const char *type);
bool is_wav(byte_span file);
bool is_wave64(byte_span file);
bool is_aiff(byte_span file);

// A reader of a RIFF, RF64 or AIFF file's chunks. In any other file it finds none.
chunk_reader chunks_of(byte_span file);
chunk chunk_next(chunk_reader *reader);
// The first whose name is `id`, in any case.
chunk chunk_find(byte_span file, const char *id);

// Fails if the file ends before its audio does.
bool chunks_check_whole(byte_span file, GError **error);

enum {
    WAV_PCM = 0x0001,
    WAV_FLOAT = 0x0003,
    WAV_YAMAHA_PLANAR = 0x0014, // as KallistiOS uses this tag
    WAV_YAMAHA_INTERLEAVED = 0x0020,
    WAV_MP3 = 0x0055,
};

typedef struct wav_format {
    unsigned tag; // for an extensible file, that of its sub-format; 0 if there is no format
    int channels;
    uint32_t rate;
    unsigned block_bytes, bits;
    uint32_t speakers; // an extensible file's mask, or 0
} wav_format;

wav_format wav_format_of(byte_span file);

// Appends a WAV file whose data is `data_bytes` zeros, and returns where they start in it.
// A `loop_end` of 0 means no loop.
size_t wav_append(GByteArray *out, wav_format format, size_t data_bytes, size_t loop_start,
                  size_t loop_end);

// Where the fields of a `smpl` chunk are.
enum {
    SMPL_PERIOD_AT = 8,
    SMPL_NOTE_AT = 12,
    SMPL_LOOP_COUNT_AT = 28,
    SMPL_LOOP_KIND_AT = 40,
    SMPL_LOOP_FIRST_AT = 44,
    SMPL_LOOP_LAST_AT = 48,
    SMPL_BYTES = 60, // with one loop
};
