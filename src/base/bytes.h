// Building binary files in a GByteArray.
#pragma once

#include "base/endian.h"

#include <glib.h>
#include <string.h>

static inline size_t round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

// Returns the new bytes, which stay valid until the array next grows.
static inline uint8_t *append_zeros(GByteArray *array, size_t count)
{
    size_t start = array->len;
    if (count == 0)
        return NULL;
    g_byte_array_set_size(array, (guint)(start + count));
    return memset(array->data + start, 0, count);
}

static inline void append_padding(GByteArray *array, size_t multiple)
{
    append_zeros(array, round_up(array->len, multiple) - array->len);
}

static inline void append_data(GByteArray *array, const void *data, size_t size)
{
    if (size)
        g_byte_array_append(array, data, (guint)size);
}

static inline void append_bytes(GByteArray *array, GBytes *bytes)
{
    append_data(array, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static inline void append_u8(GByteArray *array, uint32_t value)
{
    *append_zeros(array, 1) = (uint8_t)value;
}

static inline void append_le16(GByteArray *array, uint32_t value)
{
    write_le16(append_zeros(array, 2), value);
}

static inline void append_le32(GByteArray *array, uint32_t value)
{
    write_le32(append_zeros(array, 4), value);
}

// A hash table that owns its keys, which are GBytes.
static inline GHashTable *bytes_table_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}
