// The system-exclusive messages of General MIDI, GS and XG, and what each standard means by a bank.
#include "music/midi.h"

#include <string.h>

enum { GM2_DRUM_BANK = 120, GM2_MELODY_BANK = 121, XG_EFFECTS_KIT_BANK = 126 };

void midi_channel_set_program(const midi_channels *all, midi_channel *channel, unsigned program)
{
    unsigned high = channel->controls.controllers[CC_BANK];
    bool is_xg = all->standard == MIDI_XG;
    channel->program = program;
    channel->bank = 0;
    if (high == GM2_DRUM_BANK || (is_xg && high >= XG_EFFECTS_KIT_BANK)) {
        channel->is_drums = true;
    } else if (high == GM2_MELODY_BANK || is_xg) {
        channel->is_drums = false;
        channel->bank = channel->controls.controllers[CC_BANK_LOW];
        channel->is_used[CC_BANK_LOW] = true;
        if (high && high != GM2_MELODY_BANK)
            score_ignore(all->song, "XG bank %u", high);
    } else {
        channel->is_drums = channel->is_rhythm_part;
        if (all->standard == MIDI_GS)
            channel->bank = high;
        else if (high && !channel->is_drums)
            score_ignore(all->song, "banks after a General MIDI reset");
    }
}

// What follows `pattern`, in a message to any device; NULL unless that is `count` bytes or more.
static const uint8_t *fields_after(const midi_event *event, const uint8_t *pattern, size_t size,
                                   size_t count)
{
    bool matches = event->size >= size + count && event->data[0] == pattern[0] &&
                   memcmp(event->data + 2, pattern + 2, size - 2) == 0;
    return matches ? event->data + size : NULL;
}

static bool apply_reset(midi_channels *all, const midi_event *event)
{
    static const struct {
        midi_standard standard;
        uint8_t size, bytes[7];
    } RESETS[] = {
        {MIDI_GM, 4, {0x7E, 0, 0x09, 1}},
        {MIDI_GM, 4, {0x7E, 0, 0x09, 3}}, // GM2, whose two banks are honoured at any time
        {MIDI_GS, 7, {0x41, 0, 0x42, 0x12, 0x40, 0, 0x7F}},
        {MIDI_GS, 7, {0x41, 0, 0x42, 0x12, 0, 0, 0x7F}}, // the SC-88's
        {MIDI_XG, 6, {0x43, 0, 0x4C, 0, 0, 0x7E}},
        {MIDI_XG, 6, {0x43, 0, 0x4C, 0, 0, 0x7F}},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(RESETS); i++) {
        if (fields_after(event, RESETS[i].bytes, RESETS[i].size, 0)) {
            all->standard = RESETS[i].standard;
            midi_channels_reset(all);
            return true;
        }
    }
    return false;
}

static void set_rhythm_part(const midi_channels *all, midi_channel *channel, bool is_rhythm)
{
    if (is_rhythm == channel->is_drums && is_rhythm == channel->is_rhythm_part)
        return;
    channel->is_rhythm_part = is_rhythm;
    channel->controls.controllers[CC_BANK] =
        is_rhythm && all->standard == MIDI_XG ? XG_DRUM_BANK : 0;
    midi_channel_set_program(all, channel, 0);
}

static bool apply_part_mode(midi_channels *all, const midi_event *event)
{
    static const uint8_t GS_SET[] = {0x41, 0, 0x42, 0x12, 0x40}, XG_SET[] = {0x43, 0, 0x4C, 0x08};
    enum { GS_PARTS = 0x10, GS_RHYTHM = 0x15, XG_MODE = 0x07 };
    enum { PART, PARAMETER, VALUE, FIELDS };
    const uint8_t *gs = fields_after(event, GS_SET, sizeof GS_SET, FIELDS);
    const uint8_t *xg = fields_after(event, XG_SET, sizeof XG_SET, FIELDS);
    if (gs && (gs[PART] & 0xF0) == GS_PARTS && gs[PARAMETER] == GS_RHYTHM) {
        unsigned block = gs[PART] & 0x0F; // GS numbers the drum channel first
        unsigned index = block ? block - (block <= MIDI_DRUM_CHANNEL) : MIDI_DRUM_CHANNEL;
        set_rhythm_part(all, &all->each[index], gs[VALUE]);
        return true;
    }
    if (!xg || xg[PART] >= MIDI_CHANNELS || xg[PARAMETER] != XG_MODE)
        return false;
    set_rhythm_part(all, &all->each[xg[PART]], xg[VALUE]);
    return true;
}

void midi_apply_system_exclusive(midi_channels *all, const midi_event *event)
{
    if (!apply_reset(all, event) && !apply_part_mode(all, event))
        score_ignore(all->song, "system-exclusive messages");
}
