// Files built into the tool by keyon_embed() in CMake. A zero follows each, so text is a C string.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define DECLARE_EMBEDDED(symbol) extern const uint8_t symbol##_start[], symbol##_end[]
#define EMBEDDED_BYTES(symbol) (symbol##_start)
#define EMBEDDED_TEXT(symbol) ((const char *)symbol##_start)
#define EMBEDDED_SIZE(symbol) ((size_t)((uintptr_t)symbol##_end - (uintptr_t)symbol##_start))
