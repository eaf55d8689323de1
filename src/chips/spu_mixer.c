// Renders the SPU a block at a time: voice by voice, then the CD input, reverb and main volume.
#include "chips/spu_internal.h"

enum { CAPTURE_CD = 0, CAPTURE_VOICES = 2, CAPTURE_AREAS = 4, NOISE_DIVIDER_FULL = 0x8000 };

typedef struct buses {
    int32_t mix[2][BLOCK_ROOM];
    int32_t send[2][BLOCK_ROOM]; // to the reverb
} buses;

static void run_noise(spu_chip *spu, int16_t *noise, uint32_t frames)
{
    uint32_t rate = spu->registers[REG_CONTROL] >> 8 & 0x3F;
    uint32_t pace = fewer(2u << rate / 4, NOISE_DIVIDER_FULL);
    uint32_t eighths = rate / 4 == 15 ? 8 : 4 + rate % 4;
    if (spu->noise_divider + pace * frames < NOISE_DIVIDER_FULL) {
        spu->noise_divider += pace * frames;
        fill_frames(noise, (int16_t)spu->noise, frames);
        return;
    }
    fill_frames(noise + frames, 0, LANES);
    for (uint32_t i = 0; i < frames; i++) {
        uint32_t bits = spu->noise;
        noise[i] = (int16_t)bits;
        spu->noise_divider += pace;
        if (spu->noise_divider < NOISE_DIVIDER_FULL)
            continue;
        spu->noise_divider = 0;
        spu->noise_counter += eighths;
        if (spu->noise_counter >= 8)
            spu->noise =
                (uint16_t)(bits << 1 | (~(bits >> 15 ^ bits >> 12 ^ bits >> 11 ^ bits >> 10) & 1));
        spu->noise_counter %= 8;
    }
}

static void capture(spu_chip *spu, uint32_t area, const int16_t *signal, uint32_t frames)
{
    // Blocks never straddle the end of an area.
    uint32_t address = area * CAPTURE_WORDS + spu->frame % CAPTURE_WORDS;
    __builtin_memcpy(spu->ram + address, signal, frames * sizeof *signal);
    if (watched_address(spu) - address < frames)
        spu->irq = true;
}

WIDE_LOOP static void add_scaled(int32_t *restrict bus, const int16_t *restrict signal,
                                 const int16_t *restrict levels, uint32_t frames)
{
    for (int32_t *end = bus + frames; bus < end; bus += LANES, signal += LANES, levels += LANES) {
#pragma GCC unroll 4
        for (int lane = 0; lane < LANES; lane++)
            bus[lane] += signal[lane] * levels[lane] >> 15;
    }
}

// A voice with reverb goes to `send` alone, which joins the mix later.
static void mix_voices(spu_chip *spu, buses *to, uint32_t frames)
{
    int16_t noise[BLOCK_ROOM], signal[BLOCK_ROOM] = {0}, levels[BLOCK_ROOM] = {0};
    run_noise(spu, noise, frames);
    bool unmuted = spu->registers[REG_CONTROL] & CONTROL_UNMUTE;
    for (uint32_t index = 0; index < SPU_CHIP_VOICES; index++) {
        bool audible = spu_voice_run(spu, index, noise, signal, frames) && unmuted;
        if (index == 1 || index == 3)
            capture(spu, CAPTURE_VOICES + index / 2, signal, frames);
        bool reverberant = register_pair(spu, REG_REVERBERANT) >> index & 1;
        for (uint32_t side = 0; side < 2; side++) {
            uint16_t setting = spu->registers[index * VOICE_REGISTERS + VOICE_VOLUME + side];
            spu_sweep_run(&spu->voices[index].volume[side], setting, spu->rounding, levels, frames);
            if (audible)
                add_scaled(reverberant ? to->send[side] : to->mix[side], signal, levels, frames);
        }
    }
    spu->key_on = spu->key_off = 0;
}

static void mix_cd(spu_chip *spu, const int16_t *cd, buses *to, uint32_t frames)
{
    uint16_t control = spu->registers[REG_CONTROL];
    for (uint32_t side = 0; side < 2; side++) {
        int16_t signal[BLOCK_ROOM] = {0}, levels[BLOCK_ROOM];
        for (uint32_t i = 0; cd && i < frames; i++)
            signal[i] = cd[2 * i + side];
        capture(spu, CAPTURE_CD + side, signal, frames);
        if (!cd || !(control & CONTROL_CD))
            continue;
        fill_frames(levels, (int16_t)spu->registers[REG_CD_VOLUME + side], frames);
        add_scaled(control & CONTROL_CD_REVERB ? to->send[side] : to->mix[side], signal, levels,
                   frames);
    }
}

WIDE_LOOP static void write_output(const buses *restrict sum,
                                   int16_t levels[restrict 2][BLOCK_ROOM], int16_t *restrict out,
                                   uint32_t frames)
{
    for (size_t first = 0; first < frames; first += LANES) {
        for (size_t i = first; i < first + LANES; i++) {
            out[2 * i] = (int16_t)clamp16_evenly(
                clamp16_evenly(sum->mix[0][i] + sum->send[0][i]) * levels[0][i] >> 15);
            out[2 * i + 1] = (int16_t)clamp16_evenly(
                clamp16_evenly(sum->mix[1][i] + sum->send[1][i]) * levels[1][i] >> 15);
        }
    }
}

static void render_block(spu_chip *spu, const int16_t *cd, int16_t *out, uint32_t frames)
{
    buses sum = {0};
    mix_voices(spu, &sum, frames);
    mix_cd(spu, cd, &sum, frames);
    spu_reverb_run(spu, sum.send, sum.mix, frames);
    int16_t levels[2][BLOCK_ROOM] = {0}, padded[2 * BLOCK_ROOM];
    for (uint32_t side = 0; side < 2; side++)
        spu_sweep_run(&spu->main_volume[side], spu->registers[REG_MAIN_VOLUME + side],
                      spu->rounding, levels[side], frames);
    write_output(&sum, levels, padded, frames);
    __builtin_memcpy(out, padded, frames * sizeof(int16_t[2]));
    spu->frame += frames;
}

// Shortens a block so that it ends no later than the frame which raises the IRQ.
static uint32_t frames_to_irq(const spu_chip *spu, uint32_t limit)
{
    uint32_t watched = watched_address(spu);
    if (watched == NO_ADDRESS)
        return limit;
    if (reverb_is_watched(spu))
        return 1;
    if (watched < CAPTURE_AREAS * CAPTURE_WORDS)
        limit = fewer(limit, (watched - spu->frame) % CAPTURE_WORDS + 1);
    for (uint32_t index = 0; index < SPU_CHIP_VOICES; index++)
        limit = spu_voice_frames_to_irq(spu, index, limit);
    return limit;
}

uint32_t spu_chip_render(spu_chip *spu, const int16_t *cd, int16_t *out, uint32_t frames)
{
    bool irq_before = spu->irq;
    uint32_t done = 0;
    if (frames > 0)
        spu_drain_fifo(spu);
    while (done < frames && spu->irq == irq_before) {
        uint32_t block =
            frames_to_irq(spu, fewer(frames - done, SPU_BLOCK - spu->frame % SPU_BLOCK));
        render_block(spu, cd ? cd + 2 * done : 0, out + 2 * done, block);
        done += block;
    }
    return done;
}
