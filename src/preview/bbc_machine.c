#include "preview/bbc_machine.h"

#include "chips/sn76489.h"
#include "preview/garbage6502.h"

enum {
    CYCLES_PER_TICK = BBC_CPU_HERTZ / BBC_TICK_HERTZ,
    SAMPLES_PER_TICK = MACHINE_RATE / BBC_TICK_HERTZ,
    MOST_PENDING = 4096,
    GARBAGE_WRITES = 64,
    FIRST_BANK_FILE = 2,
};

typedef struct timed_write {
    uint32_t sample;
    uint8_t byte;
} timed_write;

typedef struct bbc_machine {
    machine_setup setup;
    const bbc_map *map;
    uint32_t sound_count;
    bbc_computer computer;
    sn76489 chip;
    // A call runs at once, and the chip gets each of its writes when the time comes.
    timed_write pending[MOST_PENDING];
    uint32_t written, heard;
    uint32_t sample, ticks, next_event, busy_until;
    uint32_t steals, refusals;
    uint8_t last_loaded[BBC_MOST_OVERLAYS + 1];
} bbc_machine;

bbc_call bbc_event_call(const scene_event *event, uint8_t id)
{
    const int32_t *values = event->values;
    bbc_call call = {values[BBC_VALUE_ENTRY], event->sound < 0 ? (uint8_t)values[BBC_VALUE_A] : id,
                     (uint8_t)(values[BBC_VALUE_VOLUME] - 1), (uint8_t)values[BBC_VALUE_Y]};
    if (event->op == SCENE_PLAY && values[BBC_VALUE_VOLUME])
        call.entry += BBC_PLAY_VOLUME - BBC_PLAY;
    return call;
}

static uint8_t owner_of(const bbc_machine *bbc, unsigned player)
{
    uint16_t address = bbc->map->players[player];
    return address ? bbc->computer.memory[address] : 0;
}

static bool is_loaded(const bbc_machine *bbc, uint8_t id)
{
    uint16_t overlays = bbc->map->sound_overlays;
    return !overlays || bbc->computer.memory[(uint16_t)(overlays + id)] != BBC_NOT_LOADED;
}

// Each overlay has the sideways RAM of its own number. As a game would, this first unloads what is
// there.
static void load_bank(bbc_machine *bbc, unsigned bank)
{
    unsigned overlay = bbc->map->banks[bank].overlay;
    if (!overlay || FIRST_BANK_FILE + bank >= bbc->setup.file_count)
        return;
    if (bbc->computer.sideways[overlay].size)
        bbc_computer_call(&bbc->computer,
                          (bbc_call){.entry = BBC_UNLOAD_BANK, .a = bbc->last_loaded[overlay]});
    bbc->last_loaded[overlay] = (uint8_t)bank;
    bbc_computer_load_bank(&bbc->computer, bbc->setup.files[FIRST_BANK_FILE + bank], overlay);
}

static void pass_on_write(bbc_machine *bbc)
{
    sn76489_write(&bbc->chip, bbc->pending[bbc->heard++ % MOST_PENDING].byte);
}

static void hear(void *context, uint64_t cycle, uint8_t byte)
{
    bbc_machine *bbc = context;
    uint32_t sample = (uint32_t)(cycle * MACHINE_RATE / BBC_CPU_HERTZ);
    if (bbc->written - bbc->heard == MOST_PENDING)
        pass_on_write(bbc);
    bbc->pending[bbc->written++ % MOST_PENDING] = (timed_write){sample, byte};
    if (bbc->setup.trace.write)
        bbc->setup.trace.write(bbc->setup.trace.context, sample, cycle, BBC_SOUND_PORT, byte);
}

static bool boot(void *state, const machine_setup *setup)
{
    bbc_machine *bbc = state;
    if (setup->file_count < FIRST_BANK_FILE || setup->files[1].size < sizeof(bbc_map))
        return false;
    bbc->setup = *setup;
    bbc->map = (const bbc_map *)setup->files[1].bytes;
    bbc->sound_count = (setup->files[1].size - sizeof(bbc_map)) / sizeof(struct bbc_map_sound);
    sn76489_reset(&bbc->chip);
    uint32_t seed = 0;
    for (unsigned i = 0; i < GARBAGE_WRITES; i++)
        sn76489_write(&bbc->chip, garbage_byte(&seed));
    bbc->computer.bus.hear = hear;
    bbc->computer.bus.listener = bbc;
    bbc_program program = {setup->files[0], bbc->map->origin, (bbc_update)bbc->map->update,
                           bbc->map->extras};
    bool is_installed = bbc_computer_boot(&bbc->computer, &program);
    for (unsigned bank = 0; is_installed && bank < BBC_MOST_BANKS; bank++) {
        if (bbc->map->banks[bank].starts_loaded)
            load_bank(bbc, bank);
    }
    while (bbc->heard != bbc->written) // listening starts once the driver has silenced the chip
        pass_on_write(bbc);
    return is_installed;
}

static void idle_until_now(bbc_machine *bbc)
{
    uint64_t now = (uint64_t)bbc->sample * CYCLES_PER_TICK / SAMPLES_PER_TICK;
    if (bbc->computer.cpu.cycles < now)
        bbc->computer.cpu.cycles = now;
}

static void start_sound(bbc_machine *bbc, const scene_event *event, bbc_call call)
{
    if (event->options.flags & SCENE_FETCH_BANK && !is_loaded(bbc, call.a))
        load_bank(bbc, bbc->map->sounds[event->sound].bank);
    uint8_t before[BBC_CHANNELS];
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        before[channel] = owner_of(bbc, channel);
    if (!bbc_computer_call(&bbc->computer, call)) {
        bbc->refusals++;
        incident_kind kind = is_loaded(bbc, call.a) ? INCIDENT_NO_VOICE : INCIDENT_NO_BANK;
        incident_tell(&bbc->setup.listener, (incident){kind, event->at_ms, event, event->sound, 0});
    }
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        bbc->steals += before[channel] && before[channel] != owner_of(bbc, channel);
}

static void perform(void *state, const scene_event *event)
{
    bbc_machine *bbc = state;
    bool has_sound = (uint32_t)event->sound < bbc->sound_count;
    bbc_call call = bbc_event_call(event, has_sound ? bbc->map->sounds[event->sound].id : 0);
    idle_until_now(bbc);
    if (event->op == SCENE_PLAY)
        start_sound(bbc, event, call);
    else if (call.entry == BBC_LOAD_BANK)
        load_bank(bbc, call.a);
    else if (call.entry == BBC_SET_COUNTER)
        bbc->computer.memory[bbc->map->counter] = call.a;
    else if (call.entry == BBC_KEEP_BUSY)
        bbc->busy_until = bbc->ticks + call.a;
    else if (call.entry < BBC_ENTRY_COUNT)
        bbc_computer_call(&bbc->computer, call);
}

static void update(bbc_machine *bbc)
{
    idle_until_now(bbc);
    bbc->ticks += bbc_ticks_per_update(bbc->computer.program.update);
    bbc_computer_update(&bbc->computer, bbc->ticks >= bbc->busy_until);
    while (bbc->next_event < bbc->setup.event_count && bbc->ticks >= bbc->busy_until &&
           bbc_event_tick(&bbc->setup.events[bbc->next_event]) < bbc->ticks)
        perform(bbc, &bbc->setup.events[bbc->next_event++]);
}

static void render(void *state, int16_t *samples, uint32_t frames)
{
    bbc_machine *bbc = state;
    for (uint32_t i = 0; i < frames; i++, bbc->sample++) {
        if (bbc->sample == bbc->ticks * SAMPLES_PER_TICK)
            update(bbc);
        while (bbc->heard != bbc->written &&
               bbc->pending[bbc->heard % MOST_PENDING].sample <= bbc->sample)
            pass_on_write(bbc);
        samples[2 * i] = samples[2 * i + 1] = sn76489_sample(&bbc->chip);
    }
}

// White noise counts as a square wave whose halves are random.
static uint32_t millihertz_of(const sn76489_registers *registers, unsigned chip_channel)
{
    uint32_t divider = registers->pitch[chip_channel];
    if (chip_channel == SN76489_NOISE) {
        uint32_t rate = divider & SN76489_NOISE_RATE;
        uint32_t steps = divider & SN76489_NOISE_WHITE ? 2 : SN76489_NOISE_BITS;
        divider =
            steps * (rate == SN76489_NOISE_FOLLOWS_TONE ? registers->pitch[SN76489_NOISE - 1]
                                                        : SN76489_FASTEST_NOISE_DIVIDER << rate);
    }
    return divider ? SN76489_TONE_HERTZ * 1000 / divider : 0;
}

static machine_voice view_channel(const bbc_machine *bbc, unsigned channel)
{
    unsigned attenuation = bbc->chip.registers.attenuation[SN76489_NOISE - channel];
    machine_voice voice = {.sound = -1, .level = (SN76489_SILENT - attenuation) * 17};
    voice.millihertz = millihertz_of(&bbc->chip.registers, SN76489_NOISE - channel);
    uint8_t id = owner_of(bbc, channel);
    if (!id && voice.level)
        id = owner_of(bbc, BBC_MUSIC_PLAYER); // VGM music plays on the channels that nothing owns
    for (uint32_t sound = 0; id && sound < bbc->sound_count; sound++) {
        if (bbc->map->sounds[sound].id == id) {
            voice.sound = (int32_t)sound;
            voice.priority = bbc->map->sounds[sound].priority;
        }
    }
    return voice;
}

static void inspect(void *state, machine_view *view)
{
    const bbc_machine *bbc = state;
    view->is_busy = bbc->next_event < bbc->setup.event_count;
    for (unsigned player = 0; player < BBC_PLAYERS; player++)
        view->is_busy |= owner_of(bbc, player) != 0;
    for (unsigned slot = 0; slot < bbc->map->listing_count; slot++)
        view->is_busy |= bbc->computer.memory[(uint16_t)(bbc->map->listings + slot)] != 0;
    view->steals = bbc->steals;
    view->refusals = bbc->refusals;
    view->has_crashed = bbc->computer.has_crashed;
    view->voice_count = BBC_CHANNELS;
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        view->voices[channel] = view_channel(bbc, channel);
}

const machine_type BBC_MACHINE = {sizeof(bbc_machine), boot, perform, render, inspect};
