// The four-point interpolator that every voice plays through.
#include "chips/spu_internal.h"

#ifdef HAS_WIDE_LOOPS
#include <immintrin.h>
#endif

// As the psx-spx project publishes it.
const int16_t spu_gaussian[512] = {
    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,    -1,
    -1,    -1,    -1,    0,     0,     0,     0,     0,     0,     0,     1,     1,     1,
    1,     2,     2,     2,     3,     3,     3,     4,     4,     5,     5,     6,     7,
    7,     8,     9,     9,     10,    11,    12,    13,    14,    15,    16,    17,    18,
    19,    21,    22,    24,    25,    27,    28,    30,    32,    33,    35,    37,    39,
    41,    44,    46,    48,    51,    53,    56,    58,    61,    64,    67,    70,    73,
    77,    80,    84,    87,    91,    95,    99,    103,   107,   111,   116,   120,   125,
    130,   135,   140,   145,   150,   156,   161,   167,   173,   179,   186,   192,   199,
    205,   212,   219,   227,   234,   242,   250,   257,   266,   274,   283,   291,   300,
    309,   319,   328,   338,   348,   358,   369,   379,   390,   401,   412,   424,   436,
    448,   460,   473,   485,   498,   512,   525,   539,   553,   567,   582,   597,   612,
    627,   643,   659,   675,   692,   708,   726,   743,   761,   779,   797,   816,   835,
    854,   874,   894,   914,   935,   956,   977,   999,   1020,  1043,  1066,  1089,  1112,
    1136,  1160,  1184,  1209,  1234,  1260,  1286,  1312,  1339,  1366,  1394,  1422,  1450,
    1479,  1508,  1537,  1567,  1598,  1628,  1660,  1691,  1723,  1756,  1789,  1822,  1856,
    1890,  1924,  1959,  1995,  2031,  2067,  2104,  2141,  2179,  2217,  2256,  2295,  2334,
    2374,  2415,  2456,  2497,  2539,  2582,  2624,  2668,  2712,  2756,  2801,  2846,  2892,
    2938,  2985,  3032,  3079,  3128,  3176,  3225,  3275,  3325,  3376,  3427,  3479,  3531,
    3584,  3637,  3691,  3745,  3799,  3855,  3910,  3967,  4023,  4081,  4138,  4197,  4255,
    4315,  4374,  4435,  4495,  4557,  4619,  4681,  4744,  4807,  4871,  4935,  5000,  5065,
    5131,  5197,  5264,  5332,  5399,  5468,  5536,  5606,  5676,  5746,  5817,  5888,  5959,
    6032,  6104,  6177,  6251,  6325,  6400,  6475,  6550,  6626,  6702,  6779,  6856,  6934,
    7012,  7091,  7170,  7249,  7329,  7409,  7490,  7571,  7653,  7735,  7817,  7900,  7983,
    8066,  8150,  8234,  8319,  8404,  8489,  8575,  8661,  8748,  8834,  8922,  9009,  9097,
    9185,  9273,  9362,  9451,  9541,  9630,  9720,  9811,  9901,  9992,  10083, 10174, 10266,
    10358, 10450, 10542, 10635, 10727, 10820, 10913, 11007, 11100, 11194, 11288, 11382, 11476,
    11571, 11665, 11760, 11855, 11950, 12045, 12140, 12236, 12331, 12427, 12522, 12618, 12714,
    12809, 12905, 13001, 13097, 13193, 13289, 13385, 13481, 13577, 13673, 13769, 13865, 13961,
    14056, 14152, 14248, 14343, 14439, 14534, 14630, 14725, 14820, 14915, 15010, 15104, 15199,
    15293, 15387, 15481, 15575, 15669, 15762, 15855, 15948, 16041, 16133, 16226, 16317, 16409,
    16500, 16592, 16682, 16773, 16863, 16953, 17042, 17131, 17220, 17308, 17396, 17484, 17571,
    17658, 17744, 17830, 17916, 18001, 18086, 18170, 18254, 18337, 18420, 18502, 18584, 18665,
    18746, 18826, 18905, 18985, 19063, 19141, 19219, 19295, 19372, 19447, 19522, 19597, 19671,
    19744, 19816, 19888, 19959, 20030, 20100, 20169, 20238, 20306, 20373, 20439, 20505, 20570,
    20634, 20698, 20760, 20822, 20884, 20944, 21004, 21063, 21121, 21178, 21235, 21290, 21345,
    21399, 21452, 21505, 21556, 21607, 21657, 21706, 21754, 21801, 21848, 21893, 21938, 21982,
    22025, 22066, 22107, 22148, 22187, 22225, 22262, 22299, 22334, 22369, 22402, 22435, 22467,
    22498, 22527, 22556, 22584, 22611, 22637, 22662, 22686, 22709, 22731, 22752, 22772, 22791,
    22809, 22826, 22842, 22857, 22872, 22885, 22897, 22908, 22918, 22927, 22935, 22942, 22948,
    22953, 22957, 22960, 22962, 22963};

void spu_make_weights(spu_chip *spu)
{
    for (int phase = 0; phase < 256; phase++) {
        spu->weights[phase][0] = spu_gaussian[255 - phase];
        spu->weights[phase][1] = spu_gaussian[511 - phase];
        spu->weights[phase][2] = spu_gaussian[256 + phase];
        spu->weights[phase][3] = spu_gaussian[phase];
    }
}

#ifdef HAS_WIDE_LOOPS
#define WIDE_STEP __attribute__((target("avx2,bmi2"))) static inline

// Plain loads, since gathers are very slow on some CPUs.
WIDE_STEP __m256i load_four(const int16_t *const from[4])
{
    __m256i each[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        each[i] = _mm256_broadcastq_epi64(_mm_loadl_epi64((const __m128i_u *)from[i]));
    return _mm256_blend_epi32(_mm256_blend_epi32(each[0], each[1], 0x0C),
                              _mm256_blend_epi32(each[2], each[3], 0xC0), 0xF0);
}

// Four frames' products, less the bits that rounding drops, added in pairs.
WIDE_STEP __m256i weigh_four(const spu_chip *spu, const int16_t *in, size_t position, size_t pitch,
                             __m256i dropped)
{
    const int16_t *samples_from[4], *weights_from[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++, position += pitch) {
        samples_from[i] = in + (position >> FRACTION_BITS);
        weights_from[i] = spu->weights[position >> 4 & 255];
    }
    __m256i samples = load_four(samples_from), weights = load_four(weights_from);
    __m256i lost = _mm256_and_si256(_mm256_mullo_epi16(samples, weights), dropped);
    return _mm256_sub_epi32(_mm256_madd_epi16(samples, weights),
                            _mm256_madd_epi16(lost, _mm256_set1_epi16(1)));
}

// Eight frames at a time. Returns how many it did.
WIDE_STEP uint32_t interpolate_wide(const spu_chip *spu, const int16_t *in, size_t position,
                                    size_t pitch, int16_t dropped, int16_t *out, uint32_t frames)
{
    __m256i bits = _mm256_set1_epi16(dropped);
    for (uint32_t left = frames / 8; left > 0; left--, out += 8, position += 8 * pitch) {
        __m256i sums = _mm256_hadd_epi32(weigh_four(spu, in, position, pitch, bits),
                                         weigh_four(spu, in, position + 4 * pitch, pitch, bits));
        sums = _mm256_srai_epi32(sums, 15);
        __m128i packed =
            _mm_packs_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
        _mm_storeu_si128((__m128i_u *)out, _mm_shuffle_epi32(packed, _MM_SHUFFLE(3, 1, 2, 0)));
    }
    return frames / 8 * 8;
}
#endif

void spu_interpolate(const spu_chip *spu, const int16_t *in, uint32_t fraction, uint32_t pitch,
                     int16_t *out, uint32_t frames)
{
    // The console drops 14 bits from each product; Mednafen adds them whole.
    int16_t dropped = spu->rounding == SPU_ROUND_CONSOLE ? 0x3FFF : 0;
    uint32_t done = 0;
#ifdef HAS_WIDE_LOOPS
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        done = interpolate_wide(spu, in, fraction, pitch, dropped, out, frames);
#endif
    for (; done < frames; done++) {
        uint32_t position = fraction + pitch * done;
        const int16_t *samples = in + (position >> FRACTION_BITS);
        const int16_t *weights = spu->weights[position >> 4 & 255];
        int32_t sum = 0;
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            sum += samples[i] * weights[i] & ~dropped;
        out[done] = (int16_t)(sum >> 15);
    }
}
