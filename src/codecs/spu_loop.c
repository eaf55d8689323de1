// Encoding an SPU loop for the history that its own end leaves.
//
// The blocks of a loop form a ring, so somewhere one of them meets a history that it was not
// encoded for. The start is encoded again for the end's history, and joined to the earlier
// encoding at whichever block the two agree best.
#include "codecs/spu_adpcm.h"

#include <math.h>
#include <string.h>

enum {
    JOINTS = 32,           // blocks at the loop's start that are encoded again
    JUDGED_BLOCKS = 48,    // over which a joint's error is counted
    SHORT_LOOP_ROUNDS = 6, // a new start changes a short loop's end, so it is tried repeatedly
};

typedef struct ring {
    const int16_t *pcm;
    size_t blocks;
    const spu_adpcm_options *options;
    spu_adpcm_history entry[2]; // that the first pass meets, on the console and in emulators
} ring;

static spu_adpcm_history first_pass_end(const ring *loop, const uint8_t *data,
                                        spu_adpcm_rounding rounding)
{
    spu_adpcm_history history = loop->entry[rounding];
    spu_adpcm_error(loop->pcm, data, loop->blocks, rounding, &history);
    return history;
}

// The error of the later passes, or infinity if they differ from one another.
static double settled_error(const ring *loop, const uint8_t *data)
{
    double error = 0;
    for (int rounding = SPU_ADPCM_EMULATOR; rounding >= SPU_ADPCM_CONSOLE; rounding--) {
        spu_adpcm_history start = first_pass_end(loop, data, rounding), end = start;
        error = spu_adpcm_error(loop->pcm, data, loop->blocks, rounding, &end);
        if (end.last != start.last || end.before != start.before)
            return INFINITY;
    }
    return error;
}

// A long loop forgets its start, so only the blocks near the joint need to be heard.
static void join_long_loop(const ring *loop, uint8_t *data)
{
    spu_adpcm_history jump = first_pass_end(loop, data, SPU_ADPCM_CONSOLE), history = jump;
    uint8_t fresh[JOINTS * SPU_ADPCM_BYTES];
    spu_adpcm_encode(loop->pcm, JOINTS, loop->options, &history, fresh);

    size_t best = 0;
    double least = INFINITY, fresh_error = 0;
    for (size_t joint = 0; joint <= JOINTS; joint++) {
        const int16_t *pcm = loop->pcm + joint * SPU_ADPCM_FRAMES;
        size_t at = joint * SPU_ADPCM_BYTES;
        history = jump;
        double error =
            spu_adpcm_error(pcm, data + at, JUDGED_BLOCKS - joint, SPU_ADPCM_CONSOLE, &history);
        if (fresh_error + error < least) {
            least = fresh_error + error;
            best = at;
        }
        if (joint < JOINTS)
            fresh_error += spu_adpcm_error(pcm, fresh + at, 1, SPU_ADPCM_CONSOLE, &jump);
    }
    memcpy(data, fresh, best);
}

static void join_short_loop(const ring *loop, uint8_t *data)
{
    size_t bytes = loop->blocks * SPU_ADPCM_BYTES;
    uint8_t latest[JUDGED_BLOCKS * SPU_ADPCM_BYTES], fresh[sizeof latest];
    memcpy(latest, data, bytes);
    double least = settled_error(loop, data);
    for (int round = 0; round < SHORT_LOOP_ROUNDS; round++) {
        spu_adpcm_history history = first_pass_end(loop, latest, SPU_ADPCM_CONSOLE);
        spu_adpcm_encode(loop->pcm, loop->blocks, loop->options, &history, fresh);
        for (size_t at = 0; at < bytes; at += SPU_ADPCM_BYTES) {
            memcpy(latest + at, fresh + at, SPU_ADPCM_BYTES);
            double error = settled_error(loop, latest);
            if (error < least) {
                least = error;
                memcpy(data, latest, bytes);
            }
        }
    }
}

// Encodes a block with filter 0, which uses no history, and returns its squared error.
static double encode_without_history(const int16_t *pcm, uint8_t *out)
{
    double least = INFINITY;
    for (int bits = 0; bits <= SPU_ADPCM_MOST_SHIFT; bits++) {
        uint8_t block[SPU_ADPCM_BYTES] = {(uint8_t)(SPU_ADPCM_MOST_SHIFT - bits)};
        for (int i = 0; i < SPU_ADPCM_FRAMES; i++) {
            int code = (pcm[i] + (1 << bits >> 1)) >> bits;
            code = code < -8 ? -8 : code > 7 ? 7 : code;
            block[SPU_ADPCM_CODES_AT + i / 2] |= (uint8_t)((code & 15) << i % 2 * 4);
        }
        double error = spu_adpcm_error(pcm, block, 1, SPU_ADPCM_CONSOLE, &(spu_adpcm_history){0});
        if (error < least) {
            least = error;
            memcpy(out, block, sizeof block);
        }
    }
    return least;
}

double spu_adpcm_encode_alone(const int16_t *pcm, spu_adpcm_history *history, uint8_t *out)
{
    encode_without_history(pcm, out);
    return spu_adpcm_error(pcm, out, 1, SPU_ADPCM_CONSOLE, history);
}

// The last resort: one block that uses no history, where it costs least, settles any loop.
static void break_ring(const ring *loop, uint8_t *data)
{
    size_t cheapest = 0;
    double least = INFINITY;
    uint8_t block[SPU_ADPCM_BYTES];
    for (size_t i = 0; i < loop->blocks; i++) {
        double error = encode_without_history(loop->pcm + i * SPU_ADPCM_FRAMES, block);
        cheapest = error < least ? i : cheapest;
        least = fmin(error, least);
    }
    const int16_t *pcm = loop->pcm + cheapest * SPU_ADPCM_FRAMES;
    uint8_t *at = data + cheapest * SPU_ADPCM_BYTES;
    spu_adpcm_history history = {0};
    spu_adpcm_encode_alone(pcm, &history, at);
    spu_adpcm_encode(pcm + SPU_ADPCM_FRAMES, loop->blocks - cheapest - 1, loop->options, &history,
                     at + SPU_ADPCM_BYTES);
    spu_adpcm_encode(loop->pcm, cheapest, loop->options, &history, data);
}

void spu_adpcm_encode_loop(const int16_t *pcm, size_t blocks, size_t loop_block,
                           const spu_adpcm_options *options, spu_adpcm_history history,
                           uint8_t *out)
{
    ring loop = {
        pcm + loop_block * SPU_ADPCM_FRAMES, blocks - loop_block, options, {history, history}};
    spu_adpcm_encode(pcm, blocks, options, &history, out);
    for (int rounding = SPU_ADPCM_CONSOLE; rounding <= SPU_ADPCM_EMULATOR; rounding++)
        spu_adpcm_error(pcm, out, loop_block, rounding, &loop.entry[rounding]);

    uint8_t *data = out + loop_block * SPU_ADPCM_BYTES;
    if (loop.blocks > JUDGED_BLOCKS)
        join_long_loop(&loop, data);
    else
        join_short_loop(&loop, data);
    if (isinf(settled_error(&loop, data)))
        break_ring(&loop, data);
}
