#include "music/midi.h"

#include <string.h>

enum { RPN_BEND_RANGE, RPN_FINE_TUNING, RPN_COARSE_TUNING, RPN_NONE = 0x3FFF, NRPN = -1 };
enum { CENTRE = 64, WIDE_CENTRE = 0x2000 };

static uint8_t starting_value(unsigned controller)
{
    enum { STARTING_VOLUME = 100 };
    if (controller == CC_VOLUME)
        return STARTING_VOLUME;
    if (controller == CC_EXPRESSION || controller == CC_EXPRESSION_LOW ||
        (controller >= CC_NRPN_LOW && controller <= CC_RPN))
        return MIDI_VALUES - 1;
    bool is_centred = controller == CC_PAN || controller == CC_BALANCE ||
                      (controller >= CC_FIRST_SOUND && controller <= CC_LAST_SOUND);
    return is_centred ? CENTRE : 0;
}

// The bank, the mix, the sound controllers and the effects' depths.
static bool outlasts_reset(unsigned controller)
{
    unsigned high = controller < CC_SUSTAIN ? controller % CC_BANK_LOW : controller;
    return high == CC_BANK || high == CC_VOLUME || high == CC_BALANCE || high == CC_PAN ||
           (controller >= CC_FIRST_SOUND && controller <= CC_LAST_SOUND) ||
           (controller >= CC_REVERB && controller <= CC_LAST_EFFECT);
}

static void reset_controllers(midi_channel *channel)
{
    midi_controls *controls = &channel->controls;
    for (unsigned number = 0; number < MIDI_VALUES; number++)
        if (!outlasts_reset(number))
            controls->controllers[number] = starting_value(number);
    memset(controls->key_pressure, 0, sizeof controls->key_pressure);
    memset(controls->generators, 0, sizeof controls->generators);
    controls->pressure = 0;
    controls->bend = 0;
    channel->parameter = RPN_NONE;
}

void midi_channels_reset(midi_channels *all)
{
    for (unsigned i = 0; i < MIDI_CHANNELS; i++) {
        midi_channel *channel = &all->each[i];
        channel->controls = (midi_controls){.bend_range_cents = 200};
        for (unsigned number = 0; number < MIDI_VALUES; number++)
            channel->controls.controllers[number] = starting_value(number);
        channel->bank = channel->program = 0;
        channel->is_drums = channel->is_rhythm_part = i == MIDI_DRUM_CHANNEL;
        if (channel->is_drums && all->standard == MIDI_XG)
            channel->controls.controllers[CC_BANK] = XG_DRUM_BANK;
        channel->parameter = RPN_NONE;
    }
}

// The SoundFont specification's NRPN, which adds to a generator.
static bool is_generator_selected(const midi_channel *channel)
{
    enum { SOUNDFONT_NRPN = 120 };
    const uint8_t *controllers = channel->controls.controllers;
    return channel->parameter == NRPN && controllers[CC_NRPN] == SOUNDFONT_NRPN &&
           controllers[CC_NRPN_LOW] < GEN_COUNT && generator_step(controllers[CC_NRPN_LOW]);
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
    else if (is_generator_selected(channel))
        controls->generators[controls->controllers[CC_NRPN_LOW]] =
            ((high << 7 | low) - WIDE_CENTRE) * generator_step(controls->controllers[CC_NRPN_LOW]);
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
        if (!is_generator_selected(channel)) // whose low byte comes first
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
    case CC_MONO:
        channel->is_set[number] = true;
        break;
    case CC_SOUND_OFF:
    case CC_NOTES_OFF:
    case CC_BANK:
    case CC_SUSTAIN:
    case CC_SOSTENUTO:
        break;
    default:
        channel->is_set[number] |= value != starting_value(number) && !midi_may_mark_loop(number);
    }
}

void midi_channels_list_ignored(const midi_channels *all)
{
    static const char *const NAMES[MIDI_VALUES] = {
        [2] = "breath",      [5] = "portamento time", [32] = "bank, low byte", [65] = "portamento",
        [67] = "soft pedal", [71] = "resonance",      [72] = "release",        [73] = "attack",
        [74] = "brightness", [92] = "tremolo",        [93] = "chorus",         [94] = "detune",
        [95] = "phaser",     [126] = "mono mode",
    };
    for (unsigned number = 0; number < MIDI_VALUES; number++) {
        bool is_standard = number == CC_MODULATION || number == CC_VOLUME || number == CC_PAN ||
                           number == CC_EXPRESSION || number == CC_REVERB || number == CC_BALANCE;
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
        midi_channel_set_program(all, channel, event->number);
    else if (event->kind == MIDI_SYSEX || event->kind == MIDI_ESCAPE)
        midi_apply_system_exclusive(all, event);
    else if (event->kind == MIDI_CONTROLLER)
        set_controller(all, channel, event->number, event->value);
    else if (event->kind == MIDI_BEND)
        channel->controls.bend = (double)(event->value << 7 | event->number) / WIDE_CENTRE - 1;
    else if (event->kind == MIDI_KEY_PRESSURE)
        channel->controls.key_pressure[event->number] = event->value;
    else
        channel->controls.pressure = event->number;
}
