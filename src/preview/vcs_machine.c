// Runs the driver at the start of each video frame, and feeds its timed writes to the TIA model.
#include "preview/vcs_machine.h"

#include "chips/band_limiter.h"
#include "chips/m6502.h"
#include "chips/tia.h"
#include "preview/garbage6502.h"

enum { ROM_SELECT = 0x1000, RAM_SELECT = 0x80, MOST_CALL_CYCLES = 8000, LEVEL_PER_VOLUME = 17 };
enum { MOST_WRITES = 3 * 3 * TIA_CHANNELS * VCS_MOST_BANKS };

typedef struct vcs {
    machine_setup setup;
    const uint8_t *rom;
    uint32_t bank, bank_count;
    uint16_t hotspot;
    const vcs_directory *directory;
    vcs_scene_state scene;
    vcs_timing timing;
    m6502 cpu;
    uint8_t ram[VCS_RAM_SIZE];
    tia chip;
    band_limiter filter;
    uint64_t audio_cycle; // of the TIA's next clock
    uint32_t frame, sample, next_event;
    uint32_t write_count, next_write;
    struct timed_write {
        uint64_t cycle;
        uint8_t address, value;
    } writes[MOST_WRITES]; // of this frame, until the TIA reaches their time
    uint32_t steals, refusals;
    bool has_crashed;
} vcs;

vcs_timing vcs_timing_of(vcs_region region)
{
    return (vcs_timing){region == VCS_NTSC ? 1193182 : 1182298, region == VCS_PAL ? 312 : 262};
}

static uint32_t frame_cycles(vcs_timing timing)
{
    return timing.lines * TIA_CYCLES_PER_LINE;
}

uint32_t vcs_frame_at_ms(vcs_timing timing, uint32_t ms)
{
    uint64_t frame = (uint64_t)frame_cycles(timing) * 1000;
    return (uint32_t)(((uint64_t)ms * timing.cpu_hertz + frame - 1) / frame);
}

uint16_t vcs_first_hotspot(uint32_t bank_count)
{
    return bank_count == 2 ? 0x1FF8 : bank_count == 4 ? 0x1FF6 : bank_count == 8 ? 0x1FF4 : 0x1FE0;
}

static uint8_t read_bus(void *context, uint16_t address)
{
    vcs *console = context;
    if (!(address & ROM_SELECT))
        return address & RAM_SELECT ? console->ram[address % VCS_RAM_SIZE] : 0;
    uint32_t selected = (uint32_t)(address - console->hotspot) % VCS_ROM_SIZE;
    if (selected < console->bank_count)
        console->bank = selected;
    return console->rom[console->bank * VCS_ROM_SIZE + address % VCS_ROM_SIZE];
}

static void write_bus(void *context, uint16_t address, uint8_t value)
{
    vcs *console = context;
    if (address & RAM_SELECT) {
        console->ram[address % VCS_RAM_SIZE] = value;
    } else if (address >= TIA_AUDC0 && address < TIA_AUDIO_END &&
               console->write_count < MOST_WRITES) {
        console->writes[console->write_count++] =
            (struct timed_write){console->cpu.cycles, (uint8_t)address, value};
    }
}

static uint8_t track_id(vcs *console, uint32_t track)
{
    return read_bus(console, (uint16_t)(console->directory->tracks_address + track));
}

static bool is_music_track(const vcs *console, uint32_t track)
{
    return console->directory->has_music && track + 1 == console->directory->track_count;
}

static int32_t sound_of_id(const vcs *console, uint32_t track, uint8_t id)
{
    uint8_t playing = is_music_track(console, track) ? VCS_SONG_PLAYING : VCS_ID_PLAYING;
    return console->directory->sound_of_id[id & ~playing] - 1;
}

// An effect's, or else the tune's that has the channel whenever no effect does.
static int32_t sound_on_channel(vcs *console, uint32_t channel)
{
    uint32_t last = console->directory->track_count - 1U;
    if (channel <= last && !is_music_track(console, channel) && track_id(console, channel))
        return sound_of_id(console, channel, track_id(console, channel));
    int32_t tune = sound_of_id(console, last, track_id(console, last));
    if (tune < 0 || !is_music_track(console, last))
        return channel == 1 ? tune : -1;
    return console->directory->sounds[tune].song_channels >> channel & 1 ? tune : -1;
}

static void call_routine(vcs *console, uint16_t address)
{
    console->cpu.s = console->directory->stack_top;
    if (!m6502_call(&console->cpu, address, MOST_CALL_CYCLES))
        console->has_crashed = true;
}

static void make_call(vcs *console, const scene_event *event, vcs_call call)
{
    const vcs_directory *directory = console->directory;
    uint8_t before[VCS_MOST_TRACKS] = {0};
    for (uint32_t track = 0; track < directory->track_count; track++)
        before[track] = track_id(console, track);
    for (uint32_t i = 0; i < sizeof call; i++)
        write_bus(console, (uint16_t)(directory->call_address + i), ((uint8_t *)&call)[i]);
    call_routine(console, directory->perform);

    if (!(console->cpu.p & M6502_CARRY)) {
        console->refusals++;
        incident_tell(&console->setup.listener,
                      (incident){INCIDENT_NO_VOICE, event->at_ms, event,
                                 event->op == SCENE_PLAY ? event->sound : -1, 0});
    }
    for (uint32_t track = 0; track < directory->track_count && event->op == SCENE_PLAY; track++)
        console->steals += sound_of_id(console, track, before[track]) >= 0 &&
                           track_id(console, track) != before[track];
}

static void perform(void *state, const scene_event *event)
{
    vcs *console = state;
    vcs_calls calls = vcs_calls_for_event(console->directory, &console->scene, event);
    for (uint32_t i = 0; i < calls.count; i++)
        make_call(console, event, calls.items[i]);
}

static void run_frame(vcs *console)
{
    for (; console->next_event < console->setup.event_count; console->next_event++) {
        const scene_event *event = &console->setup.events[console->next_event];
        if (vcs_frame_at_ms(console->timing, event->at_ms) > console->frame)
            break;
        perform(console, event);
    }
    console->write_count = console->next_write = 0;
    console->cpu.cycles = (uint64_t)console->frame++ * frame_cycles(console->timing);
    call_routine(console, console->directory->tick);
}

static int32_t run_audio_clock(vcs *console)
{
    if (console->audio_cycle % frame_cycles(console->timing) == 0)
        run_frame(console);
    for (; console->next_write < console->write_count; console->next_write++) {
        struct timed_write due = console->writes[console->next_write];
        if (due.cycle > console->audio_cycle)
            break;
        tia_write(&console->chip, due.address, due.value);
        const chip_trace *trace = &console->setup.trace;
        if (trace->write)
            trace->write(trace->context, console->sample, due.cycle, due.address, due.value);
    }
    console->audio_cycle += TIA_CYCLES_PER_CLOCK;
    return tia_clock(&console->chip);
}

static void render(void *state, int16_t *samples, uint32_t frames)
{
    vcs *console = state;
    uint64_t hertz = console->timing.cpu_hertz;
    for (uint32_t i = 0; i < frames; i++, console->sample++) {
        // Times here are in cycles times MACHINE_RATE, in which a sample lasts `hertz`.
        uint64_t start = console->sample * hertz, clock;
        while ((clock = console->audio_cycle * MACHINE_RATE) < start + hertz) {
            uint32_t time = (uint32_t)(((clock - start) << BAND_LIMITER_TIME_BITS) / hertz);
            band_limiter_set(&console->filter, time, run_audio_clock(console));
        }
        samples[2 * i] = samples[2 * i + 1] = band_limiter_take(&console->filter);
    }
}

// A game owes the driver no more than this: its RAM zeroed, decimal mode off and the TIA cleared.
static void start_as_a_game_would(vcs *console)
{
    uint32_t seed = 0;
    garbage_fill(console->ram, sizeof console->ram, &seed);
    garbage_in_registers(&console->cpu, &seed);
    console->cpu.p &= ~M6502_DECIMAL;
    for (uint32_t i = 0; i < console->directory->ram_size; i++)
        console->ram[(console->directory->tracks_address + i) % VCS_RAM_SIZE] = 0;
}

static bool boot(void *state, const machine_setup *setup)
{
    vcs *console = state;
    if (setup->file_count != 2 || setup->files[0].size < VCS_ROM_SIZE ||
        setup->files[1].size < sizeof(vcs_directory))
        return false;
    const vcs_directory *directory = (const vcs_directory *)setup->files[1].bytes;
    console->setup = *setup;
    console->rom = setup->files[0].bytes;
    console->directory = directory;
    console->bank_count = (uint32_t)(setup->files[0].size / VCS_ROM_SIZE);
    console->hotspot = vcs_first_hotspot(console->bank_count);
    console->scene.loaded = directory->first_set;
    console->timing = vcs_timing_of(directory->region);
    m6502_init(&console->cpu, (m6502_bus){read_bus, write_bus, console});
    start_as_a_game_would(console);
    size_t sounds_size = directory->sound_count * sizeof directory->sounds[0];
    return directory->track_count <= VCS_MOST_TRACKS &&
           setup->files[1].size == sizeof *directory + sounds_size;
}

static uint32_t millihertz_of(const vcs *console, const tia_channel *channel)
{
    uint32_t cycles = TIA_CYCLES_PER_CLOCK * TIA_PERIODS[channel->audc] * (channel->audf + 1U);
    return cycles ? console->timing.cpu_hertz * 1000 / cycles : 0;
}

static void inspect(void *state, machine_view *view)
{
    vcs *console = state;
    const vcs_directory *directory = console->directory;
    view->is_busy = console->next_event < console->setup.event_count;
    for (uint32_t track = 0; track < directory->track_count; track++)
        view->is_busy |= track_id(console, track) != 0;
    view->steals = console->steals;
    view->refusals = console->refusals;
    view->has_crashed = console->has_crashed;
    view->voice_count = TIA_CHANNELS;
    for (uint32_t channel = 0; channel < TIA_CHANNELS; channel++) {
        int32_t sound = sound_on_channel(console, channel);
        view->voices[channel] = (machine_voice){
            .sound = sound,
            .priority = sound < 0 ? 0 : directory->sounds[sound].priority,
            .level = console->chip.channels[channel].audv * LEVEL_PER_VOLUME,
            .millihertz = millihertz_of(console, &console->chip.channels[channel]),
        };
    }
}

const machine_type VCS_MACHINE = {sizeof(vcs), boot, perform, render, inspect};
