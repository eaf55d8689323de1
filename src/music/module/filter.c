// IT's resonant low-pass filter, and the MIDI macros through which a pattern sets it.
#include "music/module/player.h"

#include <math.h>

enum { OPEN_CUTOFF = 127 };

// The letters that stand for a byte in a macro. Negative for any other.
static int macro_variable(const module_player *player, const module_channel *channel, char letter)
{
    const module_voice *voice = &channel->voice;
    double level = voice->instrument_volume * voice->volume / FULL_VOLUME * voice->channel_volume /
                   FULL_VOLUME * player->global_volume / FULL_GLOBAL_VOLUME;
    switch (letter) {
    case 'z':
        return channel->cell.command.value & 0x7F;
    case 'n':
        return MAX(channel->last_key - 1, 0);
    case 'u':
    case 'v':
        return CLAMP((int)(level * 128), 1, 127);
    case 'x':
    case 'y':
        return MIN(voice->pan / 2, 127);
    case 'o':
        return channel->memory[FX_OFFSET];
    case 'h':
        return (int)voice->channel;
    default:
        return -1;
    }
}

// Returns the number of bytes.
static size_t expand_macro(const module_player *player, const module_channel *channel,
                           const char *text, uint8_t bytes[MACRO_SIZE])
{
    size_t count = 0;
    bool has_half = false;
    for (const char *at = text; at < text + MACRO_SIZE && *at; at++) {
        int variable = macro_variable(player, channel, *at);
        int digit = g_ascii_islower(*at) ? -1 : g_ascii_xdigit_value(*at);
        if (variable >= 0) {
            bytes[count++] = (uint8_t)variable;
            has_half = false;
        } else if (digit >= 0 && has_half) {
            bytes[count - 1] = (uint8_t)(bytes[count - 1] << 4 | digit);
            has_half = false;
        } else if (digit >= 0) {
            bytes[count++] = (uint8_t)digit;
            has_half = true;
        }
    }
    return count;
}

// F0 F0 00 sets the cutoff and F0 F0 01 the resonance. The rest is for MIDI devices.
void run_macro(module_player *player, module_channel *channel)
{
    enum { TO_FILTER = 0xF0, MESSAGE_SIZE = 4, FIRST_FIXED = 0x80 };
    module_command command = channel->cell.command;
    bool is_smooth = command.effect == FX_SMOOTH_MACRO;
    if (!is_smooth && (command.effect != FX_MACRO || !player->is_first_tick))
        return;
    unsigned index = command.value < FIRST_FIXED
                         ? channel->macro
                         : command.value - FIRST_FIXED + (unsigned)CHOSEN_MACROS;
    uint8_t bytes[MACRO_SIZE];
    size_t count = expand_macro(player, channel, player->song->macros[index], bytes);
    for (const uint8_t *at = bytes; at + MESSAGE_SIZE <= bytes + count; at++) {
        if (at[0] != TO_FILTER || at[1] != TO_FILTER || at[2] > 1 || at[3] > OPEN_CUTOFF)
            continue;
        int *setting = at[2] ? &channel->voice.resonance : &channel->voice.cutoff;
        int ticks_left = is_smooth ? ticks_in_row(player) - player->tick % ticks_in_row(player) : 1;
        *setting += (at[3] - *setting) / ticks_left;
    }
}

// A filter that is wide open is off for a new note. One that is opened under a note stays as it
// was.
void update_filter(const module *song, module_voice *voice, double sweep)
{
    static const double LOWEST_HERTZ = 130.8;
    double cutoff = voice->cutoff * sweep;
    if (cutoff < OPEN_CUTOFF || voice->resonance) {
        voice->heard.cutoff_hertz =
            LOWEST_HERTZ * exp2(cutoff / (song->habits.has_wide_filter ? 20 : 24));
        voice->heard.resonance = voice->resonance;
    } else if (voice->is_fresh) {
        voice->heard.cutoff_hertz = 0;
    }
}
