#include "audio/joined_files.h"

enum { OGG_FLAGS_AT = 5, OGG_STARTS_STREAM = 2, OGG_SEGMENT_COUNT_AT = 26, OGG_SEGMENTS_AT = 27 };

static size_t ogg_page_size(byte_span page)
{
    size_t segments = page.size > OGG_SEGMENT_COUNT_AT ? page.data[OGG_SEGMENT_COUNT_AT] : 0;
    size_t size = OGG_SEGMENTS_AT + segments;
    for (size_t at = OGG_SEGMENTS_AT; at < MIN(OGG_SEGMENTS_AT + segments, page.size); at++)
        size += page.data[at];
    return size;
}

// The pages that start a part's streams come before all its others.
static file_part first_ogg_part(byte_span file)
{
    bool is_past_starts = false;
    for (byte_span rest = file; span_has_text(rest, 0, "OggS");) {
        size_t size = ogg_page_size(rest);
        if (size > rest.size)
            return (file_part){file, true};
        bool starts_stream = rest.data[OGG_FLAGS_AT] & OGG_STARTS_STREAM;
        if (starts_stream && is_past_starts)
            return (file_part){.bytes = {file.data, file.size - rest.size}};
        is_past_starts = !starts_stream;
        rest = span_after(rest, size);
    }
    return (file_part){.bytes = file};
}

// The signature, and then the size of the block that always comes first.
static bool starts_flac(byte_span rest)
{
    return span_has_text(rest, 0, "fLaC") && rest.size >= 8 &&
           memcmp(rest.data + 5, "\0\0\x22", 3) == 0;
}

file_part first_part_of(byte_span file)
{
    if (!starts_flac(file))
        return first_ogg_part(file);
    size_t size = 1;
    while (size < file.size && !starts_flac(span_after(file, size)))
        size++;
    return (file_part){.bytes = {file.data, size}};
}
