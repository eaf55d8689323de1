// The SPU back end. An endless loop is the chip's own work: once it has started and been
// confirmed, nothing here needs a tick.
#include "ps1/ps1.h"

enum {
    KEY_ON_SETTLE_US = 3000, // even a ten-second attack has left zero by then
    CUT_TIMEOUT_US = 200000,
    DECLICK_RATE = KEYON_SPU_DECLICK_SHIFT << 2,
};

#define RELEASE_BITS                                                                               \
    (KEYON_SPU_ADSR_RELEASE(KEYON_SPU_SLOWEST_RELEASE) | KEYON_SPU_ADSR_RELEASE_EXPONENTIAL)

static void write_adsr(keyon_ps1 *ps1, uint32_t index, uint32_t adsr)
{
    keyon_spu_write_voice(ps1, index, KEYON_SPU_ADSR_LOW, adsr & 0xFFFF);
    keyon_spu_write_voice(ps1, index, KEYON_SPU_ADSR_HIGH, adsr >> 16);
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
        keyon_ps1_change_pitch(ps1, state, pitch);
    // These are read back only once they have stopped changing.
    keyon_spu_write(ps1, keyon_spu_voice_register(index, KEYON_SPU_VOLUME_LEFT), left);
    keyon_spu_write(ps1, keyon_spu_voice_register(index, KEYON_SPU_VOLUME_RIGHT), right);
    keyon_spu_write(ps1, keyon_spu_voice_register(index, KEYON_SPU_PITCH), pitch);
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
        if (keyon_spu_read(ps1, keyon_spu_voice_register(index, KEYON_SPU_VOLUME_LEFT + 2 * i)) !=
            values[i]) {
            ps1->engine.mailbox.counters.hardware_retries++;
            keyon_spu_write_voice(ps1, index, KEYON_SPU_VOLUME_LEFT + 2 * i, values[i]);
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
        keyon_spu_write_voice(ps1, voice->index, KEYON_SPU_REPEAT, state->repeat);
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

    keyon_spu_write_voice(ps1, index, KEYON_SPU_START, block_address(voice, voice->first_frame));
    write_adsr(ps1, index, state->adsr);
    keyon_spu_write_voice(ps1, index, KEYON_SPU_REPEAT,
                          keyon_ps1_starts_inside_loop(state) ? state->repeat
                                                              : KEYON_PS1_PARKING_REGISTER);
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
    keyon_ps1_change_pitch(ps1, &ps1->voices[index], 0);
    keyon_spu_write_voice(ps1, index, KEYON_SPU_PITCH, 0);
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

    if (((adsr ^ KEYON_SPU_ADSR_GATE) & ~(RELEASE_BITS | KEYON_SPU_ADSR_ATTACK(DECLICK_RATE))) ==
        0) {
        adsr |= KEYON_SPU_ADSR_SUSTAIN(DECLICK_RATE);
        adsr |= voice->is_paused ? KEYON_SPU_ADSR_SUSTAIN_FALLING : 0;
    } else if (voice->is_paused) {
        uint32_t sweep = KEYON_SPU_VOLUME_SWEEP | KEYON_SPU_VOLUME_FALLING | DECLICK_RATE;
        keyon_spu_write_voice(ps1, index, KEYON_SPU_VOLUME_LEFT, sweep);
        keyon_spu_write_voice(ps1, index, KEYON_SPU_VOLUME_RIGHT, sweep);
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
    // Until the key-off lands, a rising sustain would lift a paused voice back to full level.
    uint32_t adsr = KEYON_SPU_ADSR_GATE | KEYON_SPU_ADSR_SUSTAIN(KEYON_SPU_RATE_NEVER);
    keyon_spu_write_voice(ps1, index, KEYON_SPU_ADSR_HIGH, adsr >> 16);
    ps1->cut |= bit;
    ps1->counted &= ~bit;
    ps1->paused &= ~bit;
    ps1->voices[index].deadline_us = (uint32_t)ps1->clock_us + CUT_TIMEOUT_US;
}

// ---- Keys ----

// A voice never stops reading, and could trip the IRQ wherever it strayed.
static void aim_at_parking(keyon_ps1 *ps1, uint32_t voices)
{
    KEYON_EACH_VOICE (index, voices) {
        keyon_spu_write_voice(ps1, index, KEYON_SPU_VOLUME_LEFT, 0);
        keyon_spu_write_voice(ps1, index, KEYON_SPU_VOLUME_RIGHT, 0);
        keyon_spu_write_voice(ps1, index, KEYON_SPU_PITCH, 1 << KEYON_SPU_PITCH_BITS);
        keyon_spu_write_voice(ps1, index, KEYON_SPU_START, KEYON_PS1_PARKING_REGISTER);
    }
}

void keyon_ps1_park(keyon_ps1 *ps1, uint32_t voices)
{
    keyon_ps1_forget_voices(ps1, voices);
    ps1->to_park &= ~voices;
    aim_at_parking(ps1, voices);
    keyon_spu_write_keys(ps1, KEYON_SPU_KEY_ON, voices);
}

static bool commit_voices(keyon_engine *engine)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    KEYON_EACH_VOICE (index, ps1->unverified & ~ps1->written)
        verify_voice(ps1, index);
    ps1->unverified = ps1->written;
    ps1->written = 0;
    // By psx-spx, a voice's reverb bit may not outlast its sample.
    if (ps1->sends_changed | (ps1->to_start & ps1->reverberant))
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
    KEYON_EACH_VOICE (index, starting) {
        keyon_ps1_voice *state = &ps1->voices[index];
        state->origin = -((uint64_t)state->pitch * (uint32_t)ps1->clock_us);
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
    ps1->reverberant = 0;
    for (uint32_t offset = KEYON_SPU_MODULATED; offset <= KEYON_SPU_REVERBERANT; offset += 4)
        keyon_spu_write_owned(ps1, offset, 0);
    if (engine->project) {
        // At once, since the last program may have left them sounding, and again in the next tick,
        // whose keys could come within the same sample and replace these.
        keyon_ps1_park(ps1, before | ps1->owned);
        ps1->to_park |= before | ps1->owned;
    }

    keyon_ps1_set_reverb(ps1, count ? (const keyon_ps1_reverb *)words : NULL);
}

const keyon_chip KEYON_PS1_CHIP = {
    .voice_count = KEYON_SPU_VOICES,
    .first_key_voices = 0xFFFF,
    .configure = configure_chip,
    .poll = keyon_ps1_poll,
    .start = start_voice,
    .update = update_voice,
    .set_sends = set_sends,
    .set_passes = set_passes,
    .set_paused = set_paused,
    .release = release_voice,
    .commit = commit_voices,
};
