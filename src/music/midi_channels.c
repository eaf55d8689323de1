#include "music/midi.h"

#include <string.h>

enum { RPN_BEND_RANGE, RPN_FINE_TUNING, RPN_COARSE_TUNING, RPN_NONE = 0x3FFF, NRPN = -1 };
enum { DRUM_CHANNEL = 9, CENTRE = 64, WIDE_CENTRE = 0x2000, XG_DRUM_BANK = 127 };

static void reset_controllers(midi_channel *channel)
{
    midi_controls *controls = &channel->controls;
    controls->controllers[CC_MODULATION] = controls->controllers[CC_SUSTAIN] = 0;
    controls->controllers[CC_EXPRESSION] = MIDI_VALUES - 1;
    controls->controllers[CC_RPN] = controls->controllers[CC_RPN_LOW] = MIDI_VALUES - 1;
    memset(controls->key_pressure, 0, sizeof controls->key_pressure);
    controls->pressure = 0;
    controls->bend = 0;
    channel->parameter = RPN_NONE;
}

void midi_channels_reset(midi_channels *all)
{
    for (unsigned i = 0; i < MIDI_CHANNELS; i++) {
        midi_channel *channel = &all->each[i];
        channel->controls = (midi_controls){
            .controllers = {[CC_VOLUME] = 100, [CC_PAN] = CENTRE},
            .bend_range_cents = 200,
        };
        channel->bank = channel->program = 0;
        channel->is_drums = i == DRUM_CHANNEL;
        reset_controllers(channel);
    }
}

static void enter_data(const midi_channels *all, midi_channel *channel)
{
    midi_controls *controls = &channel->controls;
    int high = controls->controllers[CC_DATA], low = controls->controllers[CC_DATA_LOW];
    if (channel->parameter == RPN_BEND_RANGE)
        controls->bend_range_cents = high * 100 + low;
    else if (channel->parameter == RPN_FINE_TUNING)
        controls->fine_cents = ((high << 7 | low) - WIDE_CENTRE) * 100.0 / WIDE_CENTRE;
    else if (channel->parameter == RPN_COARSE_TUNING)
        controls->coarse_cents = (high - CENTRE) * 100;
    else if (channel->parameter == NRPN)
        score_ignore(all->song, "non-registered parameters");
    else if (channel->parameter != RPN_NONE)
        score_ignore(all->song, "registered parameter %d", channel->parameter);
}

static void set_controller(midi_channels *all, midi_channel *channel, unsigned number,
                           uint8_t value)
{
    uint8_t *controllers = channel->controls.controllers;
    controllers[number] = value;
    switch (number) {
    case CC_DATA:
        controllers[CC_DATA_LOW] = 0;
        enter_data(all, channel);
        break;
    case CC_DATA_LOW:
        enter_data(all, channel);
        break;
    case CC_RPN:
    case CC_RPN_LOW:
        channel->parameter = controllers[CC_RPN] << 7 | controllers[CC_RPN_LOW];
        break;
    case CC_NRPN:
    case CC_NRPN_LOW:
        channel->parameter = NRPN;
        break;
    case CC_RESET:
        reset_controllers(channel);
        break;
    case CC_SOUND_OFF:
    case CC_NOTES_OFF:
    case CC_BANK:
    case CC_SUSTAIN:
    case CC_LOOP_START:
        break;
    default:
        channel->is_set[number] |= value != 0;
    }
}

static void set_program(const midi_channels *all, midi_channel *channel, unsigned program)
{
    channel->program = program;
    channel->bank = channel->controls.controllers[CC_BANK];
    if (all->is_xg) {
        channel->is_drums = channel->bank == XG_DRUM_BANK || channel == &all->each[DRUM_CHANNEL];
        channel->bank = channel->controls.controllers[CC_BANK_LOW];
        channel->is_used[CC_BANK_LOW] = true;
    }
}

// Whether a message is `pattern`, whatever device it is for.
static bool is_message(const midi_event *event, const uint8_t *pattern, size_t size)
{
    return event->size >= size && event->data[0] == pattern[0] &&
           memcmp(event->data + 2, pattern + 2, size - 2) == 0;
}

static void system_exclusive(midi_channels *all, const midi_event *event)
{
    static const uint8_t GM_ON[] = {0x7E, 0, 0x09}, XG_ON[] = {0x43, 0, 0x4C, 0, 0, 0x7E},
                         GS_ON[] = {0x41, 0, 0x42, 0x12, 0x40, 0, 0x7F},
                         GS_SET[] = {0x41, 0, 0x42, 0x12, 0x40};
    enum { GS_PARTS = 0x10, GS_RHYTHM = 0x15, GS_PART_FIELDS = 3 };
    bool is_xg = is_message(event, XG_ON, sizeof XG_ON);
    if (is_xg || is_message(event, GM_ON, sizeof GM_ON) || is_message(event, GS_ON, sizeof GS_ON)) {
        all->is_xg = is_xg;
        midi_channels_reset(all);
        return;
    }
    if (is_message(event, GS_SET, sizeof GS_SET) && event->size >= sizeof GS_SET + GS_PART_FIELDS) {
        const uint8_t *fields = event->data + sizeof GS_SET;
        unsigned block = fields[0] & 0x0F; // GS numbers the drum channel first
        unsigned index = block ? block - (block <= DRUM_CHANNEL) : DRUM_CHANNEL;
        if ((fields[0] & 0xF0) == GS_PARTS && fields[1] == GS_RHYTHM) {
            all->each[index].is_drums = fields[2];
            return;
        }
    }
    score_ignore(all->song, "system-exclusive messages");
}

void midi_channels_list_ignored(const midi_channels *all)
{
    static const char *const NAMES[MIDI_VALUES] = {
        [2] = "breath",      [5] = "portamento time", [8] = "balance",     [32] = "bank, low byte",
        [65] = "portamento", [66] = "sostenuto",      [67] = "soft pedal", [71] = "resonance",
        [72] = "release",    [73] = "attack",         [74] = "brightness", [92] = "tremolo",
        [93] = "chorus",     [94] = "detune",         [95] = "phaser",     [126] = "mono mode",
    };
    for (unsigned number = 0; number < MIDI_VALUES; number++) {
        bool is_standard = number == CC_MODULATION || number == CC_VOLUME || number == CC_PAN ||
                           number == CC_EXPRESSION || number == CC_REVERB;
        for (const midi_channel *channel = all->each; channel < all->each + MIDI_CHANNELS;
             channel++) {
            if (is_standard || !channel->is_set[number] || channel->is_used[number])
                continue;
            if (NAMES[number])
                score_ignore(all->song, "controller %u (%s)", number, NAMES[number]);
            else
                score_ignore(all->song, "controller %u", number);
        }
    }
}

void midi_channels_apply(midi_channels *all, const midi_event *event)
{
    midi_channel *channel = &all->each[event->channel];
    if (event->kind == MIDI_PROGRAM)
        set_program(all, channel, event->number);
    else if (event->kind == MIDI_SYSEX || event->kind == MIDI_ESCAPE)
        system_exclusive(all, event);
    else if (event->kind == MIDI_CONTROLLER)
        set_controller(all, channel, event->number, event->value);
    else if (event->kind == MIDI_BEND)
        channel->controls.bend = (double)(event->value << 7 | event->number) / WIDE_CENTRE - 1;
    else if (event->kind == MIDI_KEY_PRESSURE)
        channel->controls.key_pressure[event->number] = event->value;
    else
        channel->controls.pressure = event->number;
}
