// Checks of the ADPCM decoder, which compare a voice's captured output with what it should be.
#include "chips/spu_internal.h"
#include "soundtest/check/ps1/probe.h"

// As list.c names them.
typedef enum rounding { AS_CONSOLE, AS_MEDNAFEN, TO_NEAREST, UNKNOWN_ROUNDING } rounding;

enum {
    // For the interpolator's own rounding and the envelope's. The rules differ by far more.
    TOLERANCE = 5,
    PHASE_STEP = 1 << KEYON_SPU_PITCH_BITS >> 3, // LAP_PITCH is seven of these
};

static int32_t predict(int32_t old, int32_t older, rounding rule)
{
    if (rule == AS_CONSOLE)
        return ((old >> 5) + (older >> 5)) >> 1;
    return rule == AS_MEDNAFEN ? (old >> 6) + (older >> 6) : (old + older + 32) >> 6;
}

// Twice, so that the first block follows the last.
static void decode(const ps1_lap *lap, rounding rule, int16_t samples[LAP_SAMPLES])
{
    static const int8_t WEIGHTS[][2] = {{0, 0}, {60, 0}, {115, -52}, {98, -55}, {122, -60}};
    int32_t old = 0, older = 0;
    for (uint32_t i = 0; i < 2 * LAP_SAMPLES; i++) {
        const uint8_t *block = lap->blocks[i / KEYON_SPU_BLOCK_FRAMES % LAP_BLOCKS];
        const int8_t *weights = WEIGHTS[block[0] >> 4];
        uint32_t nibble = block[2 + i % KEYON_SPU_BLOCK_FRAMES / 2] >> i % 2 * 4;
        int32_t prediction = predict(old * weights[0], older * weights[1], rule);
        older = old;
        old = clamp16(((int16_t)(nibble << 12) >> (block[0] & 15)) + prediction);
        samples[i % LAP_SAMPLES] = (int16_t)old;
    }
}

static int32_t interpolate(const int16_t samples[LAP_SAMPLES], uint32_t position)
{
    uint32_t first = position >> KEYON_SPU_PITCH_BITS, phase = position >> 4 & 255;
    const uint32_t taps[] = {255 - phase, 511 - phase, 256 + phase, phase};
    int32_t sum = 0;
    for (uint32_t i = 0; i < KEYON_COUNT_OF(taps); i++)
        sum += spu_gaussian[taps[i]] * samples[(first + i) % LAP_SAMPLES];
    return sum >> 15;
}

// The capture may begin anywhere in the lap.
static bool is_capture_of(const ps1_capture *capture, const int16_t samples[LAP_SAMPLES])
{
    for (uint32_t start = 0; start < LAP_SAMPLES << KEYON_SPU_PITCH_BITS; start += PHASE_STEP) {
        uint32_t same = 0;
        while (same < CAPTURE_FRAMES &&
               ps1_probe_distance(capture->frames[same],
                                  interpolate(samples, start + same * LAP_PITCH)) <= TOLERANCE)
            same++;
        if (same == CAPTURE_FRAMES)
            return true;
    }
    return false;
}

static rounding rounding_heard(const ps1_check_game *game, uint32_t first_filter)
{
    ps1_lap lap = ps1_probe_make_lap(first_filter);
    keyon_ps1 *ps1 = ps1_probe_play_lap(game, &lap, LAP_PITCH);
    ps1_check_wait(40000); // three laps
    ps1_capture capture;
    if (!ps1_probe_read(ps1, CAPTURE_OF_PROBE, capture.words, sizeof capture))
        return UNKNOWN_ROUNDING;
    rounding rule = AS_CONSOLE;
    for (int16_t samples[LAP_SAMPLES]; rule < UNKNOWN_ROUNDING; rule++) {
        decode(&lap, rule, samples);
        if (is_capture_of(&capture, samples))
            break;
    }
    return rule;
}

// Filter 0 needs no history, so the seam plays no part in this.
check_result ps1_check_adpcm(void *game)
{
    rounding rule = rounding_heard(game, 0);
    return check_measured(rule == AS_CONSOLE || rule == AS_MEDNAFEN, rule);
}

// Filter 4 remembers longest.
check_result ps1_check_loop_seam(void *game)
{
    return check_verdict(rounding_heard(game, 4) != UNKNOWN_ROUNDING);
}
