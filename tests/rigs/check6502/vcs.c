// A 2600 with its timer, joystick and sound. Of the picture it has only the bytes given to the two
// sprites, which it prints as 48 pixels a line.
#include "rig.h"

#include "base/endian.h"
#include "chips/band_limiter.h"
#include "chips/tia.h"
#include "preview/garbage6502.h"
#include "preview/vcs_machine.h"

#include <stdio.h>

enum { VSYNC = 0x00, WSYNC = 0x02, COLUP0 = 0x06, INPT4 = 0x0C, GRP0 = 0x1B, GRP1 = 0x1C };
enum { SWCHA = 0x280, TIMINT = 0x285, TIM1T = 0x294, T1024T = 0x297 };
enum { ROM_SELECT = 0x1000, RIOT_SELECT = 0x200, RAM_SELECT = 0x80, RESET_VECTOR = 0xFFC };
enum { STICK_UP = 0x10, STICK_DOWN = 0x20, FIRE = 0x80, TIMER_FLAG = 0x80 };
enum { DRIVER_BYTES = 128, SPRITE_BYTES = 6, POLL_THAT_ANSWERS = 2, LONGEST_SECONDS = 120 };

// clang-format off
typedef enum fault {
    NONE, LONG_LINE, STICKY_FLAG, SLOW_ROM, SLOW_TIMER, ONE_CHANNEL, WRONG_DIVIDER, STUCK_VOLUME,
    SHORT_NOISE, WIDE_REGISTERS, LINEAR_MIXER,
} fault;
static const char *const FAULTS[] = {
    "none", "long-line", "sticky-flag", "slow-rom", "slow-timer", "one-channel", "wrong-divider",
    "stuck-volume", "short-noise", "wide-registers", "linear-mixer", NULL,
};
// clang-format on

typedef struct console {
    rig *run;
    fault fault;
    m6502 cpu;
    uint8_t ram[VCS_RAM_SIZE];
    uint64_t wraps_at; // the cycle in which the timer passes from 0 to 255
    uint32_t interval;
    tia chip;
    band_limiter filter;
    uint64_t audio_cycle;
    GString *picture;
    uint8_t colour;
    unsigned sprite_writes; // since WSYNC
    unsigned frame, polled_frame, polls;
    char answer;
} console;

static int32_t clock_chip(console *vcs)
{
    int32_t level = tia_clock(&vcs->chip), volume = 0;
    for (int i = 0; i < TIA_CHANNELS; i++)
        volume += vcs->chip.channels[i].poly4 % 2 * vcs->chip.channels[i].audv;
    return vcs->fault == LINEAR_MIXER ? volume * TIA_FULL_SCALE / (2 * TIA_MOST_AUDV) : level;
}

static void render_until_now(console *vcs)
{
    uint64_t hertz = vcs_timing_of(VCS_NTSC).cpu_hertz;
    for (; vcs->audio_cycle < vcs->cpu.cycles; vcs->audio_cycle += TIA_CYCLES_PER_CLOCK) {
        uint64_t time = (vcs->audio_cycle * MACHINE_RATE << BAND_LIMITER_TIME_BITS) / hertz;
        while (vcs->run->samples->len < time >> BAND_LIMITER_TIME_BITS) {
            int16_t sample = band_limiter_take(&vcs->filter);
            g_array_append_val(vcs->run->samples, sample);
        }
        band_limiter_set(&vcs->filter, (uint16_t)time, clock_chip(vcs));
    }
}

static uint8_t as_the_chip_takes_it(const console *vcs, unsigned address, uint8_t value)
{
    bool is_audc = address < TIA_AUDF0, is_audv = address >= TIA_AUDV0;
    switch (vcs->fault) {
    case ONE_CHANNEL:
        return address == TIA_AUDV0 + 1 ? 0 : value;
    case WRONG_DIVIDER:
        return is_audc && value == 14 ? 6 : value;
    case STUCK_VOLUME:
        return is_audv ? value & ~4 : value;
    case SHORT_NOISE:
        return is_audc && value == 8 ? 1 : value;
    case WIDE_REGISTERS:
        return MIN(value, is_audv ? TIA_MOST_AUDV : TIA_MOST_AUDF);
    default:
        return value;
    }
}

// The program reads the joystick once a frame while it waits, and ignores what is down at first.
static void poll_joystick(console *vcs)
{
    vcs->polls = vcs->frame == vcs->polled_frame + 1 ? vcs->polls + 1 : 1;
    vcs->polled_frame = vcs->frame;
    vcs->answer = '-';
    if (vcs->polls == POLL_THAT_ANSWERS) {
        fputs(vcs->picture->str, stdout);
        vcs->answer = rig_next_answer(vcs->run);
    }
}

static uint8_t read_riot(console *vcs, unsigned address)
{
    uint64_t now = vcs->cpu.cycles;
    bool has_wrapped = now >= vcs->wraps_at;
    if (address == SWCHA)
        return (uint8_t) ~(vcs->answer == 'y' ? STICK_UP : vcs->answer == 'n' ? STICK_DOWN : 0);
    if (address == TIMINT)
        return has_wrapped || vcs->fault == STICKY_FLAG ? TIMER_FLAG : 0;
    uint64_t left = vcs->wraps_at - 1 - now;
    uint8_t count = (uint8_t)(has_wrapped ? left : left / vcs->interval);
    if (has_wrapped) // reading it clears the flag, which slows it again
        vcs->wraps_at = now + (count + 1ULL) * vcs->interval;
    return count;
}

// Set in the cycle in which it wraps, the timer goes on counting every cycle with its flag up.
static void set_timer(console *vcs, unsigned address, uint8_t count)
{
    static const uint32_t INTERVALS[] = {1, 8, 64, 1024};
    uint64_t now = vcs->cpu.cycles;
    bool is_wrapping = now >= vcs->wraps_at && (now - vcs->wraps_at) % 256 == 0;
    vcs->interval = INTERVALS[address - TIM1T];
    vcs->interval += vcs->fault == SLOW_TIMER && vcs->interval == 8 ? 3 : 0;
    vcs->wraps_at = is_wrapping ? now + count + 1 - 256 : now + 1 + (uint64_t)count * vcs->interval;
}

static uint8_t read_bus(void *context, uint16_t address)
{
    console *vcs = context;
    if (address & ROM_SELECT) {
        vcs->cpu.cycles += vcs->fault == SLOW_ROM && address % VCS_ROM_SIZE < DRIVER_BYTES;
        return vcs->run->image[address % VCS_ROM_SIZE];
    }
    if (address & RAM_SELECT)
        return address & RIOT_SELECT ? read_riot(vcs, address) : vcs->ram[address % VCS_RAM_SIZE];
    if (address != INPT4)
        return 0;
    poll_joystick(vcs);
    return vcs->answer == 'r' ? 0 : FIRE;
}

static void draw(console *vcs, uint8_t pixels)
{
    if (vcs->sprite_writes++ >= SPRITE_BYTES)
        return;
    for (int bit = 7; bit >= 0; bit--)
        g_string_append_c(vcs->picture, pixels >> bit & 1 && vcs->colour ? '#' : ' ');
    if (vcs->sprite_writes == SPRITE_BYTES)
        g_string_append_c(vcs->picture, '\n');
}

static void write_tia(console *vcs, unsigned address, uint8_t value)
{
    if (address == WSYNC) {
        unsigned line = TIA_CYCLES_PER_LINE + (vcs->fault == LONG_LINE);
        vcs->cpu.cycles += line - 1 - vcs->cpu.cycles % line;
        vcs->sprite_writes = 0;
    } else if (address == VSYNC && value) {
        vcs->frame++;
        g_string_truncate(vcs->picture, 0);
    } else if (address == COLUP0) {
        vcs->colour = value;
    } else if (address == GRP0 || address == GRP1) {
        draw(vcs, value);
    } else if (address >= TIA_AUDC0 && address < TIA_AUDIO_END) {
        render_until_now(vcs);
        tia_write(&vcs->chip, address, as_the_chip_takes_it(vcs, address, value));
    }
}

static void write_bus(void *context, uint16_t address, uint8_t value)
{
    console *vcs = context;
    if (address >= TIM1T && address <= T1024T)
        set_timer(vcs, address, value);
    else if (!(address & RAM_SELECT))
        write_tia(vcs, address % RAM_SELECT, value);
    else if (!(address & RIOT_SELECT))
        vcs->ram[address % VCS_RAM_SIZE] = value;
}

void run_vcs(rig *run)
{
    g_autoptr(GString) picture = g_string_new("");
    console vcs = {run, rig_fault(run, FAULTS), .interval = 1, .picture = picture};
    m6502_init(&vcs.cpu, (m6502_bus){read_bus, write_bus, &vcs});
    uint32_t seed = 1;
    garbage_fill(vcs.ram, sizeof vcs.ram, &seed);
    garbage_in_registers(&vcs.cpu, &seed);
    vcs.cpu.pc = (uint16_t)read_le16(run->image + RESET_VECTOR);
    uint64_t limit = (uint64_t)LONGEST_SECONDS * vcs_timing_of(VCS_NTSC).cpu_hertz;
    while (!run->is_over && vcs.cpu.cycles < limit)
        m6502_step(&vcs.cpu);
    render_until_now(&vcs);
}
