#include "chips/band_limiter.h"

enum {
    PHASE_BITS = 4,
    BETWEEN_BITS = BAND_LIMITER_TIME_BITS - PHASE_BITS,
    STEP_POINTS = BAND_LIMITER_TAPS << PHASE_BITS,
    STEP_HEIGHT = 1 << 14,
    LEAK = 512, // a high-pass filter at 14 Hz for 44,100 samples a second
};

// The first half of the integral of a sinc with its cutoff at 0.43 of the sample rate, under a
// Kaiser window (beta 6.5). The second half is its mirror image.
static const int16_t HALF_STEP[STEP_POINTS / 2 + 1] = {
    0,    0,     0,     1,     1,     1,     1,     1,     1,     0,     0,    0,    -1,   -2,
    -2,   -3,    -4,    -5,    -6,    -7,    -8,    -9,    -10,   -10,   -10,  -10,  -10,  -10,
    -9,   -7,    -6,    -4,    -2,    1,     3,     6,     9,     12,    14,   17,   19,   20,
    21,   22,    21,    20,    19,    16,    13,    9,     4,     -1,    -7,   -13,  -19,  -25,
    -31,  -36,   -41,   -45,   -47,   -49,   -50,   -48,   -46,   -42,   -36,  -29,  -21,  -11,
    0,    11,    22,    34,    46,    56,    66,    75,    81,    86,    88,   88,   84,   79,
    70,   59,    45,    29,    11,    -8,    -29,   -49,   -70,   -90,   -108, -124, -137, -147,
    -154, -156,  -153,  -146,  -135,  -118,  -97,   -72,   -44,   -13,   21,   55,   90,   124,
    156,  185,   210,   230,   244,   252,   253,   246,   231,   208,   179,  142,  98,   50,
    -3,   -58,   -115,  -172,  -226,  -277,  -322,  -360,  -390,  -409,  -417, -413, -397, -367,
    -325, -271,  -206,  -130,  -47,   43,    137,   232,   326,   415,   498,  570,  629,  673,
    699,  705,   689,   652,   591,   508,   403,   277,   134,   -25,   -195, -373, -553, -731,
    -901, -1057, -1193, -1302, -1379, -1418, -1413, -1359, -1251, -1086, -860, -571, -217, 201,
    683,  1228,  1832,  2492,  3204,  3962,  4758,  5588,  6442,  7313,  8192};

static int32_t step_at(uint32_t point)
{
    if (point >= STEP_POINTS)
        return STEP_HEIGHT;
    return point <= STEP_POINTS / 2 ? HALF_STEP[point]
                                    : STEP_HEIGHT - HALF_STEP[STEP_POINTS - point];
}

void band_limiter_set(band_limiter *filter, uint32_t time, int32_t level)
{
    int32_t change = level - filter->level;
    if (change == 0)
        return;
    filter->level = level;
    uint32_t lead = (1 << BAND_LIMITER_TIME_BITS) - time;
    int32_t between = (int32_t)(lead & ((1 << BETWEEN_BITS) - 1)), reached = 0;
    for (uint32_t tap = 0; tap <= BAND_LIMITER_TAPS; tap++) {
        uint32_t point = (tap << PHASE_BITS) + (lead >> BETWEEN_BITS);
        int32_t low = step_at(point);
        int32_t height = low + (step_at(point + 1) - low) * between / (1 << BETWEEN_BITS);
        filter->changes[(filter->next + tap) % BAND_LIMITER_RING] += change * (height - reached);
        reached = height;
    }
}

int16_t band_limiter_take(band_limiter *filter)
{
    int32_t *change = &filter->changes[filter->next++ % BAND_LIMITER_RING];
    filter->sum += *change - filter->sum / LEAK;
    *change = 0;
    int32_t sample = filter->sum / STEP_HEIGHT;
    return (int16_t)(sample > INT16_MAX ? INT16_MAX : sample < INT16_MIN ? INT16_MIN : sample);
}
