#include "chips/cd_audio.h"

#include "base/endian.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    GROUPS = 18,
    GROUP_BYTES = 128,
    UNITS = 8, // in a group
    UNIT_SAMPLES = 28,
    UNIT_HEADERS_AT = 4,
    UNIT_CODES_AT = 16,
    CODING_STEREO = 0x01,
    CODING_HALF_RATE = 0x04,
    PHASES = 7, // 44,100 Hz has seven samples for six of 37,800 Hz
    TAPS = 29,
};

static const int16_t FILTERS[4][2] = {{0, 0}, {60, 0}, {115, -52}, {98, -55}};

// As psx-spx publishes them, newest sample first. Each row looks six sevenths of a sample later.
static const int16_t RESAMPLING[PHASES][TAPS] = {
    {0,    0,     0,     0,    0,     -2,  10,   -34, 65, -84, 52, 9,  -266, 1024, -2680,
     9036, 26516, -6016, 3021, -1571, 848, -365, 107, 10, -16, 17, -8, 3,    -1},
    {0,     0,     0,    -2,    0,   3,    -19, 60,  -75, 162, -227, 306, -67, -615, 3229,
     29883, -4532, 2488, -1471, 882, -424, 166, -27, 5,   6,   -8,   3,   -1,  0},
    {0,     0,    -1,   3,   -2,   -5,  31,  -74, 179, -402, 689, -926, 1272, -1446, 31033,
     -1446, 1272, -926, 689, -402, 179, -74, 31,  -5,  -2,   3,   -1,   0,    0},
    {0,    -1,  3,   -8,   6,   5,   -27, 166, -424, 882, -1471, 2488, -4532, 29883, 3229,
     -615, -67, 306, -227, 162, -75, 60,  -19, 3,    0,   -2,    0,    0,     0},
    {-1,   3,    -8, 17, -16, 10, 107, -365, 848, -1571, 3021, -6016, 26516, 9036, -2680,
     1024, -266, 9,  52, -84, 65, -34, 10,   -1,  0,     1,    0,     0,     0},
    {2,    -8,  16,  -35, 43, 26,  -235, 635, -1352, 2810, -5882, 21472, 15367, -4681, 2062,
     -839, 347, -68, -23, 70, -35, 17,   -5,  0,     0,    0,     0,     0,     0},
    {-5,  17,   -35, 70, -23, -68, 347, -839, 2062, -4681, 15367, 21472, -5882, 2810, -1352,
     635, -235, 26,  43, -35, 16,  -8,  2,    0,    0,     0,     0,     0,     0},
};

static int16_t saturate(int32_t value)
{
    return (int16_t)(value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value);
}

static void put_frame(cd_audio *cd, int16_t left, int16_t right)
{
    if (cd->written - cd->taken == CD_AUDIO_ROOM)
        return;
    int16_t *frame = cd->frames[cd->written++ % CD_AUDIO_ROOM];
    frame[0] = left;
    frame[1] = right;
}

static int16_t resample(const cd_audio *cd, int side)
{
    uint32_t row = (PHASES - cd->phase) % PHASES;
    uint32_t newest = cd->recent_count - 1 - row * (PHASES - 1) / PHASES;
    int32_t sum = 0;
    for (uint32_t tap = 0; tap < TAPS; tap++)
        sum += cd->recent[side][(newest - tap) % CD_AUDIO_RECENT] * RESAMPLING[row][tap] >> 15;
    return saturate(sum);
}

// `step` is the sevenths of a decoded frame that an output frame lasts.
static void put_xa_frame(cd_audio *cd, int16_t left, int16_t right, uint32_t step)
{
    cd->recent[0][cd->recent_count % CD_AUDIO_RECENT] = left;
    cd->recent[1][cd->recent_count++ % CD_AUDIO_RECENT] = right;
    for (; cd->phase < PHASES; cd->phase += step)
        put_frame(cd, resample(cd, 0), resample(cd, 1));
    cd->phase -= PHASES;
}

static void decode_unit(const uint8_t *group, uint32_t unit, int16_t *history, int16_t *out)
{
    uint32_t header = group[UNIT_HEADERS_AT + unit];
    const int16_t *filter = FILTERS[header >> 4 & 3];
    for (uint32_t i = 0; i < UNIT_SAMPLES; i++) {
        int32_t nibble =
            (int32_t)(read_le32(group + UNIT_CODES_AT + 4 * i) << (28 - 4 * unit)) >> 28;
        int32_t predicted = (history[0] * filter[0] + history[1] * filter[1] + 32) >> 6;
        history[1] = history[0];
        history[0] = out[i] = saturate((nibble * 0x1000 >> (header & 15)) + predicted);
    }
}

void cd_audio_put_xa(cd_audio *cd, const uint8_t *data, uint8_t coding)
{
    if (cd->written != cd->taken)
        return;
    uint32_t channels = coding & CODING_STEREO ? 2 : 1;
    uint32_t step = coding & CODING_HALF_RATE ? (PHASES - 1) / 2 : PHASES - 1;
    for (const uint8_t *group = data; group < data + GROUPS * GROUP_BYTES; group += GROUP_BYTES) {
        for (uint32_t unit = 0; unit < UNITS; unit += channels) {
            int16_t decoded[2][UNIT_SAMPLES];
            for (uint32_t side = 0; side < channels; side++)
                decode_unit(group, unit + side, cd->history[side], decoded[side]);
            for (uint32_t i = 0; i < UNIT_SAMPLES; i++)
                put_xa_frame(cd, decoded[0][i], decoded[channels - 1][i], step);
        }
    }
}

void cd_audio_put_pcm(cd_audio *cd, const uint8_t *bytes, uint32_t frames)
{
    for (; frames > 0; frames--, bytes += 4)
        put_frame(cd, (int16_t)read_le16(bytes), (int16_t)read_le16(bytes + 2));
}

void cd_audio_forget(cd_audio *cd)
{
    __builtin_memset(cd, 0, offsetof(cd_audio, frames));
}

void cd_audio_take(cd_audio *cd, int16_t *out, uint32_t frames)
{
    for (; frames > 0; frames--, out += 2) {
        bool has_frame = cd->taken != cd->written;
        for (int side = 0; side < 2; side++)
            out[side] = has_frame ? cd->frames[cd->taken % CD_AUDIO_ROOM][side] : 0;
        cd->taken += has_frame;
    }
}
