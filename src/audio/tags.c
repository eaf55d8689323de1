#include "audio/tags.h"

#include "base/endian.h"

#include <id3tag.h>
#include <ogg/ogg.h>
#include <stdlib.h>

enum {
    FLAC_BLOCK_HEADER_BYTES = 4,
    FLAC_LAST_BLOCK = 0x80,
    FLAC_COMMENTS = 4,
    OGG_READ_BYTES = 1 << 16,
    OGG_MOST_PAGE_BYTES = 65307,
    MP3_FIRST_FRAME_BYTES = 64, // enough to hold the name of its Xing header
};

static void add_tag(GHashTable *tags, const char *name, const char *value)
{
    GString *letters = g_string_new("");
    for (; *name; name++) {
        if (g_ascii_isalpha(*name))
            g_string_append_c(letters, g_ascii_toupper(*name));
    }
    g_hash_table_insert(tags, g_string_free(letters, false), g_strstrip(g_strdup(value)));
}

// Takes a string that follows its 32-bit length.
static char *read_string(byte_span *rest)
{
    if (rest->size < 4 || read_le32(rest->data) > rest->size - 4)
        return NULL;
    size_t length = read_le32(rest->data);
    char *text = g_strndup((const char *)rest->data + 4, length);
    *rest = span_after(*rest, 4 + length);
    return text;
}

static void read_comments(byte_span rest, GHashTable *tags)
{
    g_autofree char *vendor = read_string(&rest);
    if (!vendor)
        return;
    rest = span_after(rest, 4); // their count
    for (char *comment; (comment = read_string(&rest)); g_free(comment)) {
        g_auto(GStrv) parts = g_strsplit(comment, "=", 2);
        if (parts[0] && parts[1])
            add_tag(tags, parts[0], parts[1]);
    }
}

static void read_flac(byte_span file, GHashTable *tags)
{
    byte_span rest = span_after(file, strlen("fLaC"));
    for (bool is_last = false; !is_last && rest.size >= FLAC_BLOCK_HEADER_BYTES;) {
        int kind = rest.data[0] & ~FLAC_LAST_BLOCK;
        size_t size = read_be32(rest.data) & 0xFFFFFF;
        is_last = rest.data[0] & FLAC_LAST_BLOCK;
        rest = span_after(rest, FLAC_BLOCK_HEADER_BYTES);
        if (kind == FLAC_COMMENTS)
            read_comments((byte_span){rest.data, MIN(size, rest.size)}, tags);
        rest = span_after(rest, size);
    }
}

static bool next_page(ogg_sync_state *sync, byte_span *rest, ogg_page *page)
{
    for (int result; (result = ogg_sync_pageout(sync, page)) != 1;) {
        size_t count = MIN(rest->size, OGG_READ_BYTES);
        if (result < 0) // it skipped bytes that are not a page
            continue;
        if (!count)
            return false;
        memcpy(ogg_sync_buffer(sync, (long)count), rest->data, count);
        ogg_sync_wrote(sync, (long)count);
        *rest = span_after(*rest, count);
    }
    return true;
}

// The comments are the second packet.
static void read_ogg(byte_span rest, GHashTable *tags)
{
    ogg_sync_state sync;
    ogg_stream_state stream;
    ogg_page page;
    ogg_packet packet = {0};
    ogg_sync_init(&sync);
    ogg_stream_init(&stream, 0);
    for (int packets = 0; packets < 2 && next_page(&sync, &rest, &page);) {
        if (!packets && ogg_page_bos(&page))
            ogg_stream_reset_serialno(&stream, ogg_page_serialno(&page));
        ogg_stream_pagein(&stream, &page);
        while (packets < 2 && ogg_stream_packetout(&stream, &packet) == 1) {
            byte_span body = {packet.packet, (size_t)packet.bytes};
            const char *prefix = span_has_text(body, 0, "OpusTags") ? "OpusTags" : "\3vorbis";
            if (++packets == 2 && span_has_text(body, 0, prefix))
                read_comments(span_after(body, strlen(prefix)), tags);
        }
    }
    ogg_stream_clear(&stream);
    ogg_sync_clear(&sync);
}

bool ogg_is_cut_short(byte_span file)
{
    byte_span rest = span_after(file, file.size - MIN(file.size, 2 * (size_t)OGG_MOST_PAGE_BYTES));
    ogg_sync_state sync;
    ogg_page page;
    bool has_ended = false;
    ogg_sync_init(&sync);
    while (next_page(&sync, &rest, &page))
        has_ended = ogg_page_eos(&page);
    ogg_sync_clear(&sync);
    return !has_ended;
}

static char *id3_text(const struct id3_frame *frame, unsigned field)
{
    const id3_ucs4_t *text = id3_field_getstring(id3_frame_field(frame, field));
    return text ? (char *)id3_ucs4_utf8duplicate(text) : NULL;
}

static size_t id3_size(byte_span bytes)
{
    long size = span_has_text(bytes, 0, "ID3") ? id3_tag_query(bytes.data, bytes.size) : 0;
    return size > 0 && (size_t)size <= bytes.size ? (size_t)size : 0;
}

static void read_id3(byte_span bytes, GHashTable *tags)
{
    struct id3_tag *tag = id3_size(bytes) ? id3_tag_parse(bytes.data, bytes.size) : NULL;
    if (!tag)
        return;
    const struct id3_frame *frame;
    for (unsigned i = 0; (frame = id3_tag_findframe(tag, "TXXX", i)); i++) {
        char *name = id3_text(frame, 1), *value = id3_text(frame, 2);
        if (name && value)
            add_tag(tags, name, value);
        free(name);
        free(value);
    }
    id3_tag_delete(tag);
}

bool mp3_states_length(byte_span file)
{
    byte_span frame = span_after(file, id3_size(file));
    for (size_t at = 0; at < MP3_FIRST_FRAME_BYTES; at++) {
        if (span_has_text(frame, at, "Xing") || span_has_text(frame, at, "Info"))
            return true;
    }
    return false;
}

GHashTable *tags_read(byte_span file)
{
    GHashTable *tags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    read_id3(file, tags);
    read_id3(chunk_find(file, "id3 ").body, tags);
    file = span_after(file, id3_size(file));
    if (span_has_text(file, 0, "fLaC"))
        read_flac(file, tags);
    if (span_has_text(file, 0, "OggS"))
        read_ogg(file, tags);
    return tags;
}

uint32_t opus_input_rate(byte_span file)
{
    enum { HEAD_AT = 28, RATE_AT = HEAD_AT + 12 }; // the head is alone on the first page
    if (!span_has_text(file, 0, "OggS") || !span_has_text(file, HEAD_AT, "OpusHead") ||
        file.size < RATE_AT + sizeof(uint32_t))
        return 0;
    uint32_t rate = read_le32(file.data + RATE_AT);
    return rate ? rate : OPUS_RATE;
}
