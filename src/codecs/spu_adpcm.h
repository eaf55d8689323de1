// The PlayStation's ADPCM: 28 frames in a block of a header, flags and 14 bytes of codes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "codecs/effort.h"
#include "codecs/progress.h"

enum {
    SPU_ADPCM_FRAMES = 28, // in a block
    SPU_ADPCM_BYTES = 16,  // in a block
    SPU_ADPCM_FLAGS_AT = 1,
    SPU_ADPCM_CODES_AT = 2,
    SPU_ADPCM_FILTERS = 5,
    SPU_ADPCM_MOST_SHIFT = 12,
};

enum {
    SPU_ADPCM_END = 1,        // jump to the repeat address after this block...
    SPU_ADPCM_REPEAT = 2,     // ...and keep sounding
    SPU_ADPCM_LOOP_START = 4, // this block becomes the repeat address
};

// Decoders round the two products of the prediction, a and b, in different ways.
typedef enum spu_adpcm_rounding {
    SPU_ADPCM_CONSOLE,  // ((a >> 5) + (b >> 5)) >> 1, fitted to captures from a console
    SPU_ADPCM_EMULATOR, // (a >> 6) + (b >> 6), in Mednafen and DuckStation
    SPU_ADPCM_XA,       // (a + b + 32) >> 6, as documented for the CD drive's decoder
} spu_adpcm_rounding;

// The last two frames decoded. Both are zero at key-on.
typedef struct spu_adpcm_history {
    int last;
    int before;
} spu_adpcm_history;

typedef struct spu_adpcm_options {
    codec_effort effort;
    bool xa; // XA's rounding and four filters, in place of the console's rounding and five
    // SPU only: the search minimises the error after the filter 1 + (w[0] / z + w[1] / z^2) / 256.
    int error_weights[2];
    codec_progress progress; // a loop counts some of its frames twice
} spu_adpcm_options;

// Encodes whole blocks, with no flags, for a decoder that holds `history`, and advances it.
// Returns the squared error.
double spu_adpcm_encode(const int16_t *pcm, size_t blocks, const spu_adpcm_options *options,
                        spu_adpcm_history *history, uint8_t *out);

// Encodes one block with filter 0, which decodes alike after any history, and sets `history`.
// Returns the squared error.
double spu_adpcm_encode_alone(const int16_t *pcm, spu_adpcm_history *history, uint8_t *out);

// Encodes, from `history`, a sound that jumps from its end to `loop_block`. The loop is encoded for
// the history that the jump leaves, and every pass after the first decodes alike, on the console
// and in emulators. The two frames before the loop should equal its last two. Sets no flags.
void spu_adpcm_encode_loop(const int16_t *pcm, size_t blocks, size_t loop_block,
                           const spu_adpcm_options *options, spu_adpcm_history history,
                           uint8_t *out);

// Decodes whole blocks, ignoring their flags, and advances `history`.
void spu_adpcm_decode(const uint8_t *data, size_t blocks, spu_adpcm_rounding rounding,
                      spu_adpcm_history *history, int16_t *pcm);

// Decodes likewise, and returns the squared difference from `pcm`.
double spu_adpcm_error(const int16_t *pcm, const uint8_t *data, size_t blocks,
                       spu_adpcm_rounding rounding, spu_adpcm_history *history);

// Decodes one block whose codes are given in the top bits of 16.
void spu_adpcm_decode_codes(uint8_t header, const int16_t codes[SPU_ADPCM_FRAMES],
                            spu_adpcm_rounding rounding, spu_adpcm_history *history, int16_t *pcm);
