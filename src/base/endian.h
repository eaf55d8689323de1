// Numbers in byte buffers, at any alignment. Freestanding.
#pragma once

#include <stdint.h>

static inline uint32_t read_le16(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8;
}

static inline uint32_t read_le32(const uint8_t *bytes)
{
    return read_le16(bytes) | read_le16(bytes + 2) << 16;
}

static inline uint32_t read_be16(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 8 | (uint32_t)bytes[1];
}

static inline uint32_t read_be32(const uint8_t *bytes)
{
    return read_be16(bytes) << 16 | read_be16(bytes + 2);
}

static inline void write_le16(uint8_t *bytes, uint32_t value)
{
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8);
}

static inline void write_le32(uint8_t *bytes, uint32_t value)
{
    write_le16(bytes, value);
    write_le16(bytes + 2, value >> 16);
}

static inline void write_be16(uint8_t *bytes, uint32_t value)
{
    bytes[0] = (uint8_t)(value >> 8);
    bytes[1] = (uint8_t)value;
}

static inline void write_be32(uint8_t *bytes, uint32_t value)
{
    write_be16(bytes, value >> 16);
    write_be16(bytes + 2, value);
}
