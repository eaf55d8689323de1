// What the readers of the four formats share.
#pragma once

#include "audio/chunks.h"
#include "music/module/module.h"

typedef struct module_reader {
    byte_span file;
    module *song;
    const import_request *request;
    size_t frames; // in all the samples so far
} module_reader;

// Each fills in the song, or returns false after reporting what is wrong.
bool read_mod(module_reader *reader);
bool read_s3m(module_reader *reader);
bool read_xm(module_reader *reader);
bool read_it(module_reader *reader);

// ---- module.c ----

// Trackers leave out the ends of headers, so these read zeros past the end.
static inline unsigned u8_at(byte_span span, size_t at)
{
    return at < span.size ? span.data[at] : 0;
}

static inline int s8_at(byte_span span, size_t at)
{
    return (int)(u8_at(span, at) ^ 0x80) - 0x80;
}

static inline unsigned le16_at(byte_span span, size_t at)
{
    return u8_at(span, at) | u8_at(span, at + 1) << 8;
}

static inline uint32_t le32_at(byte_span span, size_t at)
{
    return le16_at(span, at) | le16_at(span, at + 2) << 16;
}

static inline byte_span span_part(byte_span span, size_t at, size_t size)
{
    span = span_after(span, at);
    return (byte_span){span.data, MIN(span.size, size)};
}

static inline unsigned take_byte(byte_span *span)
{
    unsigned byte = u8_at(*span, 0);
    *span = span_after(*span, 1);
    return byte;
}

// These return false after an error that names the part.
bool module_has_bytes(const module_reader *reader, size_t end, const char *part);
bool module_within(const module_reader *reader, size_t count, size_t least, size_t most,
                   const char *things);

module_sample *module_add_sample(module *song, byte_span name);
module_instrument *module_add_instrument(module *song, byte_span name);
module_pattern *module_add_pattern(module *song, unsigned index, unsigned rows);
// For S3M and IT, whose lists have marks to skip and to end.
void module_read_orders(module *song, byte_span orders);

// ---- commands.c ----

// ProTracker's and FastTracker's effects, by number; Scream and Impulse Tracker's, by letter.
module_command command_from_number(module_format format, unsigned number, unsigned value);
module_command command_from_letter(module_format format, unsigned letter, unsigned value);
module_command xm_volume_column(unsigned byte);
module_command it_volume_column(unsigned byte);

// ---- sample_data.c ----

typedef enum sample_coding {
    CODING_SIGNED,
    CODING_UNSIGNED,
    CODING_DELTA,
    CODING_MODPLUG_ADPCM,
    CODING_IT214,
    CODING_IT215,
} sample_coding;

// Decodes a sample whose `length` and `is_stereo` are set, and shortens it to what `data` holds.
bool read_sample_data(module_reader *reader, module_sample *sample, byte_span data,
                      sample_coding coding, bool is_16_bit);
