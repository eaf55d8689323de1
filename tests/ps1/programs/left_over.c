// Part of the boot ROM: leaves the machine as something that ran before would.
#include "chips/spu_bios.h"
#include "ps1/format.h"
#include "soundtest/ps1/system.h"

// STARTS in tests/support/mednafen.py. Each builds on the one before it.
enum { FROM_RESET, AFTER_BIOS, IN_MID_PLAY, WITH_GARBAGE };

#define SPU(offset) PORT16(0xC00 + (offset))
#define INTERRUPTS_ENABLED PORT16(0x074)
#define SPU_DMA(index) PORT32(0x0C0 + 4 * (index)) // address, blocks, control
#define DMA_CHANNELS PORT32(0x0F0)
#define DMA_INTERRUPTS PORT32(0x0F4)
#define CD(index) PORT8(0x800 + (index))
#define PROGRAM_RAM ((uint32_t *)0x80010000u)

enum {
    PROGRAM_RAM_WORDS = 0x1F0000 / 4,
    SPU_TRANSFER_DATA = 0x1A8,
    DMA_RUNNING = 1 << 24,
    DMA_TO_SPU = DMA_RUNNING | 0x201,
    SPU_ON = KEYON_SPU_CONTROL_ENABLE | KEYON_SPU_CONTROL_UNMUTE,
};

static uint32_t state;

static uint32_t next_random(void)
{
    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

static void write_spu(void *chip, uint32_t offset, uint16_t value)
{
    (void)chip;
    SPU(offset) = value;
}

static void store_word(uint32_t address, uint16_t word)
{
    SPU(KEYON_SPU_TRANSFER_ADDRESS) = address / KEYON_SPU_ADDRESS_UNIT;
    SPU(SPU_TRANSFER_DATA) = word;
}

static void start_upload(uint32_t address, uint32_t bytes)
{
    SPU(KEYON_SPU_TRANSFER_ADDRESS) = address / KEYON_SPU_ADDRESS_UNIT;
    SPU(KEYON_SPU_CONTROL) |= KEYON_SPU_CONTROL_DMA_WRITE;
    DMA_CHANNELS |= 8 << 4 * 4;
    SPU_DMA(0) = (uintptr_t)PROGRAM_RAM;
    SPU_DMA(1) = bytes / 64 << 16 | 16;
    SPU_DMA(2) = DMA_TO_SPU;
}

// Has the channel that clears ordering tables finish, with its flag left set.
static void leave_a_dma_flag(void)
{
    DMA_INTERRUPTS = 0x00CC0000;
    DMA_CHANNELS |= 8 << 6 * 4;
    PORT32(0x0E0) = (uintptr_t)PROGRAM_RAM + 64;
    PORT32(0x0E4) = 4;
    PORT32(0x0E8) = 0x11000002;
    while (PORT32(0x0E8) & DMA_RUNNING) {
    }
}

static void leave_as_bios(void)
{
    spu_write_bios_registers(write_spu, 0);
    store_word(SPU_BIOS_LOOP_START, SPU_BIOS_START_HEADER);
    store_word(SPU_BIOS_LOOP_END, SPU_BIOS_END_HEADER);
    leave_a_dma_flag();
    DMA_CHANNELS = 0x9099;
    INTERRUPTS_ENABLED = 0x000C;
}

// As ADPCM this is noise whose blocks never mute a voice.
static void fill_both_memories(void)
{
    for (uint32_t i = 0; i < PROGRAM_RAM_WORDS; i++)
        PROGRAM_RAM[i] = next_random() | KEYON_SPU_FLAG_REPEAT << 8;
    MEMORY_BARRIER();
    start_upload(0, KEYON_SPU_RAM_BYTES);
    while (SPU_DMA(2) & DMA_RUNNING)
        system_idle();
}

static void send_to_drive(uint8_t command, uint32_t parameters, uint32_t count)
{
    CD(0) = 1;
    CD(3) = 0x1F;
    CD(2) = 0x1F;
    CD(0) = 0;
    for (; count; count--, parameters >>= 8)
        CD(2) = (uint8_t)parameters;
    CD(1) = command;
    CD(0) = 1;
    for (uint32_t turn = 0; turn < 20 * IDLES_PER_MS && !(CD(3) & 7); turn++)
        system_idle();
}

// It is left reading and muted, with an answer waiting and a parameter that no command followed.
static void set_drive_reading(void)
{
    enum { MUTE = 0x0B, MODE = 0x0E, LOCATE = 0x02, READ = 0x06, XA_AT_SINGLE_SPEED = 0x48 };
    send_to_drive(MUTE, 0, 0);
    send_to_drive(MODE, XA_AT_SINGLE_SPEED, 1);
    send_to_drive(LOCATE, 0x000200, 3);
    send_to_drive(READ, 0, 0);
    CD(0) = 0;
    CD(2) = 0x99;
}

static void set_voices_playing(void)
{
    for (uint32_t voice = 0; voice < KEYON_SPU_MAIN_LEFT; voice += KEYON_SPU_VOICE_STRIDE) {
        SPU(voice + KEYON_SPU_VOLUME_LEFT) = SPU(voice + KEYON_SPU_VOLUME_RIGHT) = 0x400;
        SPU(voice + KEYON_SPU_PITCH) = 0x400 + next_random() % 0x2000;
        SPU(voice + KEYON_SPU_START) = next_random() & 0xFFFE;
        SPU(voice + KEYON_SPU_ADSR_LOW) = KEYON_SPU_ADSR_GATE & 0xFFFF;
        SPU(voice + KEYON_SPU_ADSR_HIGH) = KEYON_SPU_SLOWEST_RELEASE;
    }
    SPU(KEYON_SPU_KEY_ON) = SPU(KEYON_SPU_KEY_ON + 2) = 0xFFFF;
    SPU(KEYON_SPU_REVERB_LEFT) = SPU(KEYON_SPU_REVERB_RIGHT) = 0x3000;
    SPU(KEYON_SPU_REVERB_BASE) = 0xC000;
    SPU(KEYON_SPU_CD_LEFT) = SPU(KEYON_SPU_CD_RIGHT) = 0x7FFF;
    SPU(KEYON_SPU_IRQ_ADDRESS) = 0x100; // in a capture area, so it soon rises
    SPU(KEYON_SPU_CONTROL) |= KEYON_SPU_CONTROL_IRQ;
    INTERRUPTS_ENABLED = 0x7FF;
}

// Voice 0 and the main volume are spared, so that the tests can hear when the noise is ended.
static void scramble_registers(void)
{
    for (uint32_t offset = KEYON_SPU_VOICE_STRIDE; offset < 0x200; offset += 2) {
        uint32_t value = next_random() >> 8;
        if (offset == KEYON_SPU_CONTROL)
            value |= SPU_ON | KEYON_SPU_CONTROL_REVERB;
        else if (offset == KEYON_SPU_KEY_OFF || offset == KEYON_SPU_KEY_ON)
            value &= ~1u;
        if (offset != KEYON_SPU_MAIN_LEFT)
            SPU(offset) = value;
    }
    for (uint32_t timer = 0x100; timer < 0x130; timer += 0x10) {
        PORT16(timer + 8) = next_random() | 0x1000;
        PORT16(timer + 4) = next_random();
    }
    PORT32(0x014) = 0x220931E1; // the SPU's bus timing, as after a read
    DMA_CHANNELS = next_random() & 0x77777777;
    SPU_DMA(2) = DMA_TO_SPU; // which cannot end while its channel is off
    for (uint32_t bank = 2; bank < 4; bank++) {
        CD(0) = bank; // the drive's mixer
        CD(2) = next_random();
        CD(3) = next_random() | 0x20;
    }
}

void leave_machine(uint32_t start, uint32_t seed);

void leave_machine(uint32_t start, uint32_t seed)
{
    state = seed * 0x9E3779B9u | 1;
    if (start >= AFTER_BIOS)
        leave_as_bios();
    if (start < IN_MID_PLAY)
        return;
    SPU(KEYON_SPU_REVERB_LEFT) = SPU(KEYON_SPU_REVERB_RIGHT) = 0;
    fill_both_memories();
    set_drive_reading();
    set_voices_playing();
    if (start == IN_MID_PLAY)
        start_upload(0x20000, 4 * KEYON_SPU_RAM_BYTES); // still under way when the program starts
    else
        scramble_registers();
}
