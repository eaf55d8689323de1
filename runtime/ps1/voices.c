// The SPU back end. An endless loop is the chip's own work: once it has started and been
// confirmed, nothing here needs a tick.
#include "ps1/ps1.h"

enum {
    KEY_ON_SETTLE_US = 3000, // even a ten-second attack has left zero by then
    PARKING_REGISTER = KEYON_PS1_PARKING / KEYON_SPU_ADDRESS_UNIT,
    MOST_KEY_ON_RETRIES = 3,
    CUT_TIMEOUT_US = 200000,
    DECLICK_RATE = KEYON_SPU_DECLICK_SHIFT << 2,
};

#define RELEASE_BITS                                                                               \
    (KEYON_SPU_ADSR_RELEASE(KEYON_SPU_SLOWEST_RELEASE) | KEYON_SPU_ADSR_RELEASE_EXPONENTIAL)

#define EACH_VOICE(index, voices)                                                                  \
    for (uint32_t rest = (voices), index; rest && ((index) = keyon_lowest_bit(rest), true);        \
         rest &= rest - 1)

KEYON_INLINE uint32_t voice_register(uint32_t index, uint32_t offset)
{
    return index * KEYON_SPU_VOICE_STRIDE + offset;
}

static void write_voice(keyon_ps1 *ps1, uint32_t index, uint32_t offset, uint32_t value)
{
    keyon_spu_write_checked(ps1, voice_register(index, offset), value);
}

static void write_adsr(keyon_ps1 *ps1, uint32_t index, uint32_t adsr)
{
    write_voice(ps1, index, KEYON_SPU_ADSR_LOW, adsr & 0xFFFF);
    write_voice(ps1, index, KEYON_SPU_ADSR_HIGH, adsr >> 16);
}

static uint32_t read_envelope(const keyon_ps1 *ps1, uint32_t index)
{
    return keyon_spu_read(ps1, voice_register(index, KEYON_SPU_ENVELOPE));
}

// ---- Position ----

// Keeps origin + pitch * clock unbroken across the change.
KEYON_INLINE void change_pitch(const keyon_ps1 *ps1, keyon_ps1_voice *state, uint32_t pitch)
{
    state->origin += (uint64_t)(int64_t)(int32_t)(state->pitch - pitch) * ps1->clock_us;
    state->pitch = pitch;
}

static uint64_t frames_reached(const keyon_ps1 *ps1, const keyon_ps1_voice *state)
{
    const uint64_t frames_per_step = 3030528924u; // 2^48 * 44,100 / 4,096 / 1,000,000
    uint64_t steps = state->origin + state->pitch * ps1->clock_us;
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
    uint64_t reached = frames_reached(ps1, state);
    if (!state->loop_end && reached > state->frames)
        reached = state->frames;
    keyon_progress progress = {(uint32_t)reached, (uint32_t)reached - state->first_frame};
    if (state->loop_end && reached >= state->loop_end)
        progress.position = state->loop_start + remainder_of(reached - state->loop_start,
                                                             state->loop_end - state->loop_start);
    return progress;
}

// ---- What the engine asks for ----

KEYON_INLINE void update_voice(keyon_engine *engine, keyon_voice *voice)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    if (voice->is_paused)
        return;
    uint32_t index = voice->index;
    keyon_spu_levels levels = keyon_spu_levels_of(voice);
    uint32_t left = levels.left, right = levels.right, pitch = levels.pitch;
    keyon_ps1_voice *state = &ps1->voices[index];
    state->left = left;
    state->right = right;
    if (pitch != state->pitch)
        change_pitch(ps1, state, pitch);
    // These are read back only once they have stopped changing.
    keyon_spu_write(ps1, voice_register(index, KEYON_SPU_VOLUME_LEFT), left);
    keyon_spu_write(ps1, voice_register(index, KEYON_SPU_VOLUME_RIGHT), right);
    keyon_spu_write(ps1, voice_register(index, KEYON_SPU_PITCH), pitch);
    ps1->written |= 1u << index;
}

KEYON_OUT_OF_LINE static void rewrite_voice(keyon_engine *engine, keyon_voice *voice)
{
    update_voice(engine, voice);
}

static void verify_voice(keyon_ps1 *ps1, uint32_t index)
{
    const keyon_ps1_voice *state = &ps1->voices[index];
    const uint32_t values[] = {state->left, state->right, state->pitch};
    for (uint32_t i = 0; i < KEYON_COUNT_OF(values); i++) {
        if (keyon_spu_read(ps1, voice_register(index, KEYON_SPU_VOLUME_LEFT + 2 * i)) !=
            values[i]) {
            ps1->engine.mailbox.counters.hardware_retries++;
            write_voice(ps1, index, KEYON_SPU_VOLUME_LEFT + 2 * i, values[i]);
        }
    }
}

static void set_sends(keyon_engine *engine, keyon_voice *voice)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    uint32_t bit = 1u << voice->index;
    uint32_t change = (ps1->reverberant ^ (voice->send && ps1->has_reverb ? bit : 0)) & bit;
    ps1->reverberant ^= change;
    ps1->sends_changed |= change;
}

static void set_passes(keyon_engine *engine, keyon_voice *voice)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    const keyon_ps1_voice *state = &ps1->voices[voice->index];
    uint32_t bit = 1u << voice->index;
    if (!state->loop_end)
        return;
    ps1->counted = voice->passes ? ps1->counted | bit : ps1->counted & ~bit;
    if (ps1->steered_out & bit) {
        ps1->steered_out &= ~bit;
        write_voice(ps1, voice->index, KEYON_SPU_REPEAT, state->repeat);
    }
}

static uint32_t block_address(const keyon_voice *voice, uint32_t frame)
{
    const keyon_sample *sample = voice->sample;
    return (sample->address + voice->channel * sample->channel_bytes +
            frame / KEYON_SPU_BLOCK_FRAMES * KEYON_SPU_BLOCK_BYTES) /
               KEYON_SPU_ADDRESS_UNIT &
           0xFFFF;
}

static void start_voice(keyon_engine *engine, keyon_voice *voice)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    const keyon_sample *sample = voice->sample;
    uint32_t index = voice->index, bit = 1u << index;
    keyon_ps1_voice *state = &ps1->voices[index];
    state->adsr = ((const keyon_ps1_sample *)keyon_sample_chip_words(sample))->adsr;
    state->frames = sample->frames;
    state->loop_start = sample->loop_start;
    state->loop_end = sample->loop_end;
    state->first_frame = voice->first_frame - voice->first_frame % KEYON_SPU_BLOCK_FRAMES;
    state->repeat = block_address(voice, sample->loop_start);
    state->retries = 0;

    write_voice(ps1, index, KEYON_SPU_START, block_address(voice, voice->first_frame));
    write_adsr(ps1, index, state->adsr);
    // A start inside the loop never passes the flag that would set this.
    bool is_inside_loop = state->loop_end && state->first_frame > state->loop_start;
    write_voice(ps1, index, KEYON_SPU_REPEAT, is_inside_loop ? state->repeat : PARKING_REGISTER);
    rewrite_voice(engine, voice);
    verify_voice(ps1, index);
    ps1->written &= ~bit;
    set_sends(engine, voice);
    set_passes(engine, voice);
    ps1->one_shots |= state->loop_end ? 0 : bit;
    ps1->to_start |= bit;
}

static void freeze(keyon_ps1 *ps1, uint32_t index)
{
    change_pitch(ps1, &ps1->voices[index], 0);
    write_voice(ps1, index, KEYON_SPU_PITCH, 0);
    ps1->written &= ~(1u << index);
    ps1->unverified &= ~(1u << index);
}

// A pitch of zero holds the wave where it is, and that level then has to be faded away. The
// envelope can fade it back as well, but only to full; a sweep leaves a shaped envelope alone.
static void set_paused(keyon_engine *engine, keyon_voice *voice)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    uint32_t index = voice->index, adsr = ps1->voices[index].adsr;
    ps1->unconfirmed &= ~(1u << index);
    if (voice->is_paused)
        freeze(ps1, index);
    else
        rewrite_voice(engine, voice);

    if (((adsr ^ KEYON_SPU_ADSR_GATE) & ~RELEASE_BITS) == 0) {
        adsr |= KEYON_SPU_ADSR_SUSTAIN(DECLICK_RATE);
        adsr |= voice->is_paused ? KEYON_SPU_ADSR_SUSTAIN_FALLING : 0;
    } else if (voice->is_paused) {
        uint32_t sweep = KEYON_SPU_VOLUME_SWEEP | KEYON_SPU_VOLUME_FALLING | DECLICK_RATE;
        write_voice(ps1, index, KEYON_SPU_VOLUME_LEFT, sweep);
        write_voice(ps1, index, KEYON_SPU_VOLUME_RIGHT, sweep);
        adsr |= KEYON_SPU_ADSR_ATTACK(KEYON_SPU_RATE_NEVER) |
                KEYON_SPU_ADSR_DECAY(KEYON_SPU_SLOWEST_DECAY) |
                KEYON_SPU_ADSR_SUSTAIN(KEYON_SPU_RATE_NEVER) |
                KEYON_SPU_ADSR_RELEASE(KEYON_SPU_SLOWEST_RELEASE);
    }
    write_adsr(ps1, index, adsr);
    ps1->paused = voice->is_paused ? ps1->paused | 1u << index : ps1->paused & ~(1u << index);
}

static void release_voice(keyon_engine *engine, keyon_voice *voice, keyon_release how)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    uint32_t index = voice->index, bit = 1u << index;
    ps1->keyed_off |= bit;
    ps1->unconfirmed &= ~bit;
    if (how == KEYON_RELEASE_NATURAL)
        return;
    if (how == KEYON_RELEASE_ABANDON)
        freeze(ps1, index);
    write_voice(ps1, index, KEYON_SPU_ADSR_HIGH, KEYON_SPU_ADSR_GATE >> 16);
    ps1->cut |= bit;
    ps1->counted &= ~bit;
    ps1->paused &= ~bit;
    ps1->voices[index].deadline_us = (uint32_t)ps1->clock_us + CUT_TIMEOUT_US;
}

// ---- Watching ----

static bool is_due(const keyon_ps1 *ps1, uint32_t index)
{
    return !keyon_is_before((uint32_t)ps1->clock_us, ps1->voices[index].deadline_us);
}

// Voices are silent before they start, so one that still is may have missed its key-on. If it is
// silent because it is over already, it has passed a flag that moved its repeat address.
static bool has_missed_key_on(const keyon_ps1 *ps1, uint32_t index)
{
    if (read_envelope(ps1, index) ||
        keyon_spu_read(ps1, voice_register(index, KEYON_SPU_REPEAT)) != PARKING_REGISTER)
        return false;
    // A steep envelope can be over sooner still. But parking sets the end bit; a key-on clears it.
    uint32_t ended = keyon_spu_read(ps1, KEYON_SPU_ENDED + (index >= 16 ? 2 : 0)) >> index % 16;
    return ended & 1 || !(ps1->voices[index].adsr & KEYON_SPU_ADSR_SUSTAIN_FALLING);
}

static void confirm_key_ons(keyon_ps1 *ps1)
{
    EACH_VOICE (index, ps1->unconfirmed) {
        if (!is_due(ps1, index))
            continue;
        ps1->unconfirmed &= ~(1u << index);
        if (!has_missed_key_on(ps1, index))
            continue;
        if (ps1->voices[index].retries++ == MOST_KEY_ON_RETRIES) {
            ps1->engine.mailbox.counters.hardware_timeouts++;
            ps1->keyed_off |= 1u << index;
            continue;
        }
        const keyon_voice *partner = ps1->engine.voices[index].partner;
        ps1->engine.mailbox.counters.hardware_retries++;
        ps1->to_start |= 1u << index | (partner ? 1u << partner->index : 0);
    }
}

// In the last pass the repeat address is pointed at the run-out, so the end is exact. The reckoning
// can drift, so that is done half way through, unless another tick might then come too late.
static void steer_out_loops(keyon_ps1 *ps1, uint32_t elapsed_us)
{
    EACH_VOICE (index, ps1->counted & ~ps1->to_start) {
        const keyon_ps1_voice *state = &ps1->voices[index];
        uint32_t length = state->loop_end - state->loop_start;
        uint64_t end = state->loop_start + (uint64_t)ps1->engine.voices[index].passes * length;
        uint32_t three_ticks = (keyon_min(elapsed_us, 1000000) >> 7) * state->pitch / 240;
        uint32_t lead = keyon_min(length, three_ticks > length / 2 ? three_ticks : length / 2);
        if (frames_reached(ps1, state) + lead <= end + KEYON_SPU_BLOCK_FRAMES)
            continue;
        write_voice(ps1, index, KEYON_SPU_REPEAT, KEYON_PS1_RUN_OUT / KEYON_SPU_ADDRESS_UNIT);
        ps1->counted &= ~(1u << index);
        ps1->steered_out |= 1u << index;
    }
}

static uint32_t find_ended(keyon_ps1 *ps1)
{
    uint32_t ended = 0, one_shots = ps1->one_shots & ~(ps1->unconfirmed | ps1->to_start);
    if (one_shots & 0xFFFF)
        ended = keyon_spu_read(ps1, KEYON_SPU_ENDED);
    if (one_shots >> 16)
        ended |= keyon_spu_read(ps1, KEYON_SPU_ENDED + 2) << 16;
    ended &= one_shots;
    EACH_VOICE (index, (ps1->keyed_off | ps1->steered_out) & ~(ps1->paused | ended)) {
        bool is_silent = !read_envelope(ps1, index);
        bool is_stuck = !is_silent && ps1->cut >> index & 1 && is_due(ps1, index);
        ps1->engine.mailbox.counters.hardware_timeouts += is_stuck;
        ended |= (uint32_t)(is_silent || is_stuck) << index;
    }
    return ended;
}

static void forget_voices(keyon_ps1 *ps1, uint32_t voices)
{
    uint32_t *masks[] = {&ps1->to_start,    &ps1->unconfirmed, &ps1->one_shots, &ps1->counted,
                         &ps1->steered_out, &ps1->keyed_off,   &ps1->cut,       &ps1->paused,
                         &ps1->written,     &ps1->unverified};
    for (uint32_t i = 0; i < KEYON_COUNT_OF(masks); i++)
        *masks[i] &= ~voices;
    ps1->to_park |= voices;
}

static void poll_voices(keyon_engine *engine, uint32_t elapsed_us)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    if (ps1->unconfirmed)
        confirm_key_ons(ps1);
    uint32_t ended = find_ended(ps1);
    if (ended)
        forget_voices(ps1, ended);
    EACH_VOICE (index, ended)
        keyon_voice_ended(engine, &engine->voices[index]);
    if (ps1->counted)
        steer_out_loops(ps1, elapsed_us);
}

// ---- Keys ----

// A voice never stops reading, and could trip the IRQ wherever it strayed.
static void aim_at_parking(keyon_ps1 *ps1, uint32_t voices)
{
    EACH_VOICE (index, voices) {
        write_voice(ps1, index, KEYON_SPU_VOLUME_LEFT, 0);
        write_voice(ps1, index, KEYON_SPU_VOLUME_RIGHT, 0);
        write_voice(ps1, index, KEYON_SPU_PITCH, 1 << KEYON_SPU_PITCH_BITS);
        write_voice(ps1, index, KEYON_SPU_START, PARKING_REGISTER);
    }
}

void keyon_ps1_park(keyon_ps1 *ps1, uint32_t voices)
{
    forget_voices(ps1, voices);
    ps1->to_park &= ~voices;
    aim_at_parking(ps1, voices);
    keyon_spu_write_keys(ps1, KEYON_SPU_KEY_ON, voices);
}

static bool commit_voices(keyon_engine *engine)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    EACH_VOICE (index, ps1->unverified & ~ps1->written)
        verify_voice(ps1, index);
    ps1->unverified = ps1->written;
    ps1->written = 0;
    if (ps1->sends_changed)
        keyon_spu_write_owned(ps1, KEYON_SPU_REVERBERANT, ps1->reverberant);
    ps1->sends_changed = 0;

    // Repeated until the voice is silent, in case one is lost.
    uint32_t starting = ps1->to_start & ~ps1->keyed_off, parking = ps1->to_park & ~starting;
    if (ps1->keyed_off | ps1->notes_off)
        keyon_spu_write_keys(ps1, KEYON_SPU_KEY_OFF, ps1->keyed_off | ps1->notes_off);
    if (starting | parking) {
        aim_at_parking(ps1, parking);
        keyon_spu_write_keys(ps1, KEYON_SPU_KEY_ON, starting | parking);
    }
    EACH_VOICE (index, starting) {
        keyon_ps1_voice *state = &ps1->voices[index];
        state->origin = -(state->pitch * ps1->clock_us);
        state->deadline_us = (uint32_t)ps1->clock_us + KEY_ON_SETTLE_US;
    }
    ps1->unconfirmed |= starting;
    ps1->to_start = ps1->to_park = ps1->notes_off = 0;
    uint32_t running_out = ps1->one_shots | ps1->counted | ps1->steered_out | ps1->keyed_off;
    return ps1->unverified | ps1->unconfirmed | (running_out & ~ps1->paused);
}

static void configure_chip(keyon_engine *engine, const uint32_t *words, uint32_t count)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    uint32_t before = ps1->owned;
    ps1->owned =
        engine->pools[KEYON_POOL_EFFECTS].words[0] | engine->pools[KEYON_POOL_SONGS].words[0];
    if (engine->project)
        forget_voices(ps1, before | ps1->owned);
    ps1->reverberant = 0;
    for (uint32_t offset = KEYON_SPU_MODULATED; offset <= KEYON_SPU_REVERBERANT; offset += 4)
        keyon_spu_write_owned(ps1, offset, 0);

    const keyon_ps1_reverb *reverb = (const keyon_ps1_reverb *)words;
    // The client has checked the project's reverb area against the game's sound RAM.
    bool has_reverb =
        count == KEYON_WORDS_OF(*reverb) && reverb->bytes &&
        reverb->bytes <= engine->project->reverb_bytes &&
        engine->project->reverb_address + engine->project->reverb_bytes == KEYON_SPU_RAM_BYTES;
    keyon_ps1_set_reverb(ps1, has_reverb ? reverb : NULL);
}

const keyon_chip KEYON_PS1_CHIP = {
    .voice_count = KEYON_SPU_VOICES,
    .configure = configure_chip,
    .poll = poll_voices,
    .start = start_voice,
    .update = update_voice,
    .set_sends = set_sends,
    .set_passes = set_passes,
    .set_paused = set_paused,
    .release = release_voice,
    .commit = commit_voices,
};
