// Vectors for the encoders' searches. The file that includes this picks an instruction set by
// defining LANES_AVX512 or LANES_AVX2; otherwise the vectors are the compiler's own.
// Every operation is exact or correctly rounded, so results do not depend on the choice.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(LANES_AVX512)
#include <immintrin.h>
#define LANES 16
#define LANES_TARGET __attribute__((target("avx512f,avx512bw")))
#define NATIVE(operation) _mm512_##operation
typedef __m512i native_ints;
#elif defined(LANES_AVX2)
#include <immintrin.h>
#define LANES 8
#define LANES_TARGET __attribute__((target("avx2")))
#define NATIVE(operation) _mm256_##operation
typedef __m256i native_ints;
#else
#define LANES 4
#define LANES_TARGET
#endif

// Sizes passed to these functions are constants, which inlining turns into fixed code.
#ifdef __SANITIZE_ADDRESS__ // whose checks make such code take minutes to compile
#define LANES_INLINE static inline LANES_TARGET
#else
#define LANES_INLINE static inline __attribute__((always_inline)) LANES_TARGET
#endif
#ifdef NATIVE
#define UNROLLED _Pragma("GCC unroll 8")
#else
#define UNROLLED _Pragma("GCC unroll 2")
#endif

typedef int32_t ints __attribute__((vector_size(LANES * 4)));
typedef uint32_t words __attribute__((vector_size(LANES * 4)));
typedef float floats __attribute__((vector_size(LANES * 4)));

#if defined(LANES_AVX512)
typedef __mmask16 choice;
#else
typedef ints choice;
#endif

enum { LANES_TABLE_SIZE = 32 };

LANES_INLINE ints all(int value)
{
    return (ints){0} + value;
}

LANES_INLINE floats all_floats(float value)
{
    return value - (floats){0};
}

LANES_INLINE ints load(const void *from)
{
    ints value;
    memcpy(&value, from, sizeof value);
    return value;
}

LANES_INLINE ints load_shorts(const int16_t *from)
{
#if defined(LANES_AVX512)
    return (ints)_mm512_cvtepi16_epi32(_mm256_loadu_si256((const __m256i *)from));
#elif defined(LANES_AVX2)
    return (ints)_mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)from));
#else
    return (ints){from[0], from[1], from[2], from[3]};
#endif
}

LANES_INLINE void store(void *to, ints value)
{
    memcpy(to, &value, sizeof value);
}

LANES_INLINE floats to_floats(ints value)
{
    return __builtin_convertvector(value, floats);
}

// Rounds towards zero.
LANES_INLINE ints to_ints(floats value)
{
    return __builtin_convertvector(value, ints);
}

LANES_INLINE choice is_less(floats a, floats b)
{
#if defined(LANES_AVX512)
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
#else
    return a < b;
#endif
}

LANES_INLINE ints choose(choice which, ints yes, ints no)
{
#if defined(LANES_AVX512)
    return (ints)_mm512_mask_blend_epi32(which, (native_ints)no, (native_ints)yes);
#elif defined(LANES_AVX2)
    return (ints)_mm256_blendv_ps((floats)no, (floats)yes, (floats)which);
#else
    return (which & yes) | (~which & no);
#endif
}

LANES_INLINE floats choose_floats(choice which, floats yes, floats no)
{
    return (floats)choose(which, (ints)yes, (ints)no);
}

LANES_INLINE ints least(ints a, ints b)
{
#ifdef NATIVE
    return (ints)NATIVE(min_epi32)((native_ints)a, (native_ints)b);
#else
    return choose(a < b, a, b);
#endif
}

LANES_INLINE ints most(ints a, ints b)
{
#ifdef NATIVE
    return (ints)NATIVE(max_epi32)((native_ints)a, (native_ints)b);
#else
    return choose(a > b, a, b);
#endif
}

LANES_INLINE floats least_floats(floats a, floats b)
{
#ifdef NATIVE
    return NATIVE(min_ps)(a, b);
#else
    return choose_floats(a < b, a, b);
#endif
}

LANES_INLINE floats most_floats(floats a, floats b)
{
#ifdef NATIVE
    return NATIVE(max_ps)(a, b);
#else
    return choose_floats(a > b, a, b);
#endif
}

LANES_INLINE ints magnitude(ints value)
{
#ifdef NATIVE
    return (ints)NATIVE(abs_epi32)((native_ints)value);
#else
    return (value ^ value >> 31) - (value >> 31);
#endif
}

LANES_INLINE ints clamp16(ints value)
{
    return least(most(value, all(INT16_MIN)), all(INT16_MAX));
}

// Treats each lane as two signed halves, and adds the products of the low and of the high ones.
LANES_INLINE ints multiply_halves(ints a, ints b)
{
#ifdef NATIVE
    return (ints)NATIVE(madd_epi16)((native_ints)a, (native_ints)b);
#else
    ints low = ((ints)((words)a << 16) >> 16) * ((ints)((words)b << 16) >> 16);
    return low + (a >> 16) * (b >> 16);
#endif
}

// Reads a table of LANES_TABLE_SIZE entries.
LANES_INLINE floats look_up(const float *table, ints index)
{
#if defined(LANES_AVX512)
    return _mm512_permutex2var_ps((floats)load(table), (native_ints)index,
                                  (floats)load(table + LANES));
#elif defined(LANES_AVX2)
    floats part[4];
    UNROLLED for (int i = 0; i < 4; i++)
    {
        part[i] = _mm256_permutevar8x32_ps((floats)load(table + i * LANES), (native_ints)index);
    }
    choice odd = (choice)((words)index << 28), upper = (choice)((words)index << 27);
    return choose_floats(upper, choose_floats(odd, part[3], part[2]),
                         choose_floats(odd, part[1], part[0]));
#else
    return (floats){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

LANES_INLINE ints look_up_eight(const int *table, ints index)
{
#if defined(LANES_AVX512)
    native_ints entries = _mm512_zextsi256_si512(_mm256_loadu_si256((const __m256i *)table));
    return (ints)_mm512_permutexvar_epi32((native_ints)index, entries);
#elif defined(LANES_AVX2)
    return (ints)_mm256_permutevar8x32_epi32((native_ints)load(table), (native_ints)index);
#else
    return (ints){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

// The lanes of `a` from its second on, and then the first of `b`.
LANES_INLINE floats next_lanes(floats a, floats b)
{
#if defined(LANES_AVX512)
    return (floats)_mm512_alignr_epi32((native_ints)b, (native_ints)a, 1);
#elif defined(LANES_AVX2)
    return _mm256_permutevar8x32_ps(_mm256_blend_ps(a, b, 1),
                                    _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 0));
#else
    return (floats){a[1], a[2], a[3], b[0]};
#endif
}

// Each lane holds 0 to 127.
LANES_INLINE void store_bytes(uint8_t *to, ints value)
{
#if defined(LANES_AVX512)
    _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8((native_ints)value));
#elif defined(LANES_AVX2)
    __m128i halves = _mm_packs_epi32(_mm256_castsi256_si128((native_ints)value),
                                     _mm256_extracti128_si256((native_ints)value, 1));
    _mm_storel_epi64((__m128i *)to, _mm_packs_epi16(halves, halves));
#else
    for (int lane = 0; lane < LANES; lane++)
        to[lane] = (uint8_t)value[lane];
#endif
}

// Half of what results from alternating runs of `run` lanes from `a` and `b`. The run is 1, 4 or 8.
LANES_INLINE ints zip(ints a, ints b, int run, int half)
{
    if (run >= LANES)
        return half ? b : a;
#if defined(LANES_AVX512)
    ints lane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    ints from = lane / (2 * run) * run + lane % run + lane / run % 2 * LANES + half * LANES / 2;
    return (ints)_mm512_permutex2var_epi32((native_ints)a, (native_ints)from, (native_ints)b);
#elif defined(LANES_AVX2)
    native_ints x = (native_ints)a, y = (native_ints)b;
    if (run == 1) {
        x = _mm256_unpacklo_epi32((native_ints)a, (native_ints)b);
        y = _mm256_unpackhi_epi32((native_ints)a, (native_ints)b);
    }
    return (ints)(half ? _mm256_permute2x128_si256(x, y, 0x31)
                       : _mm256_permute2x128_si256(x, y, 0x20));
#else
    return half ? (ints){a[2], b[2], a[3], b[3]} : (ints){a[0], b[0], a[1], b[1]};
#endif
}

// In an array of vectors that alternates runs from two others, where `half` of zip() on their
// vectors number `index` belongs.
LANES_INLINE int zip_position(int index, int run, int half)
{
    int vectors = run > LANES ? run / LANES : 1;
    return (index / vectors * 2 + half) * vectors + index % vectors;
}

LANES_INLINE bool any_bit_set(ints value)
{
#if defined(LANES_AVX512)
    return _mm512_test_epi32_mask((native_ints)value, (native_ints)value);
#elif defined(LANES_AVX2)
    return !_mm256_testz_si256((native_ints)value, (native_ints)value);
#else
    return value[0] | value[1] | value[2] | value[3];
#endif
}

LANES_INLINE float least_lane(floats value)
{
#if defined(LANES_AVX512)
    return _mm512_reduce_min_ps(value);
#else
    float lanes[LANES];
    memcpy(lanes, &value, sizeof lanes);
    UNROLLED for (int half = LANES / 2; half; half /= 2)
    {
        UNROLLED for (int lane = 0; lane < half; lane++)
        {
            lanes[lane] = lanes[lane + half] < lanes[lane] ? lanes[lane + half] : lanes[lane];
        }
    }
    return lanes[0];
#endif
}

// A number in the last four bits of a cost, so that finding the least cost finds it too.
LANES_INLINE floats with_tag(floats cost, ints tag)
{
    return (floats)(((ints)cost & ~15) | tag);
}
