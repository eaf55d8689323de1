// Where each voice has got to, reckoned from its pitch and the game's clock.
#include "ps1/ps1.h"

void keyon_ps1_fold_clock(keyon_ps1 *ps1)
{
    uint32_t wraps = (uint32_t)(ps1->clock_us >> 32) - ps1->folded_wraps;
    ps1->folded_wraps += wraps;
    for (uint32_t index = 0; wraps && index < KEYON_SPU_VOICES; index++)
        ps1->voices[index].origin += (uint64_t)(ps1->voices[index].pitch * wraps) << 32;
}

uint64_t keyon_ps1_frames_reached(const keyon_ps1 *ps1, const keyon_ps1_voice *state)
{
    const uint64_t frames_per_step = 3030528924u; // 2^48 * 44,100 / 4,096 / 1,000,000
    uint64_t steps =
        state->origin + state->pitch * (ps1->clock_us - ((uint64_t)ps1->folded_wraps << 32));
    uint64_t scaled = (steps >> 32) * frames_per_step + ((uint32_t)steps * frames_per_step >> 32);
    return (scaled >> 16) + state->first_frame;
}

// The R3000 divides only 32 bits, and a loop can play for more than a day.
static uint32_t remainder_of(uint64_t value, uint32_t divisor)
{
    uint32_t left = (uint32_t)(value >> 32) % divisor;
    for (int shift = 24; shift >= 0; shift -= 8)
        left = (left << 8 | ((uint32_t)value >> shift & 0xFF)) % divisor;
    return left;
}

keyon_progress keyon_ps1_progress(const keyon_ps1 *ps1, uint32_t index)
{
    const keyon_ps1_voice *state = &ps1->voices[index];
    uint64_t reached = keyon_ps1_frames_reached(ps1, state);
    if (!state->loop_end && reached > state->frames)
        reached = state->frames;
    keyon_progress progress = {(uint32_t)reached, (uint32_t)reached - state->first_frame};
    if (state->loop_end && reached >= state->loop_end)
        progress.position = state->loop_start + remainder_of(reached - state->loop_start,
                                                             state->loop_end - state->loop_start);
    return progress;
}
