// The effects that move a pitch, a volume or a pan by a step in each tick, or by one in the row.
#include "music/module/player.h"

#include <math.h>

enum { COARSE = 4, FINE_MARK = 0xF, FINEST_MARK = 0xE };

static void slide_pitch(module_player *player, module_voice *voice, int rise)
{
    if (!voice->period)
        return;
    voice->period -= rise;
    if (voice->period >= 1)
        return;
    voice->period = 1;
    voice->is_playing &= !has_letter_effects(player) || player->song->habits.has_linear_slides;
}

static bool portamento_shares_memory(const module_player *player)
{
    return is_format(player, FORMAT_IT) && !player->song->habits.has_compatible_portamento;
}

// ProTracker's slides remember nothing. FastTracker's each have a value of their own.
static unsigned recall_slide(const module_player *player, module_channel *channel,
                             module_command command)
{
    if (is_format(player, FORMAT_MOD))
        return command.value;
    bool is_shared = command.effect == FX_SLIDE_DOWN && !is_fasttracker(player);
    return recall(channel, is_shared ? FX_SLIDE_UP : command.effect, command.value);
}

static int coarse_pitch_step(const module_player *player, const module_channel *channel,
                             unsigned value)
{
    if (!has_letter_effects(player) || value >> 4 < FINEST_MARK)
        return channel->is_first_tick ? 0 : COARSE * (int)value;
    return channel->is_first_tick ? (int)(value & 0xF) * (value >> 4 == FINE_MARK ? COARSE : 1) : 0;
}

void apply_pitch_slide(module_player *player, module_channel *channel, module_command command)
{
    if (command.effect < FX_SLIDE_UP || command.effect > FX_FINEST_SLIDE_DOWN)
        return;
    unsigned value = recall_slide(player, channel, command);
    int step = channel->is_first_tick ? (int)value : 0;
    if (command.effect <= FX_SLIDE_DOWN)
        step = coarse_pitch_step(player, channel, value);
    else if (command.effect <= FX_FINE_SLIDE_DOWN)
        step *= COARSE;
    bool is_down = (command.effect - FX_SLIDE_UP) % 2;
    slide_pitch(player, &channel->voice, is_down ? -step : step);
}

void apply_portamento(module_player *player, module_channel *channel, unsigned value)
{
    double *period = &channel->voice.period;
    int step =
        COARSE *
        (int)recall(channel, portamento_shares_memory(player) ? FX_SLIDE_UP : FX_PORTAMENTO, value);
    channel->is_gliding = true;
    if (*period && channel->target && !channel->is_first_tick) {
        // Once FastTracker has risen to its target, it only ever falls to it.
        bool falls = *period < channel->target || channel->has_arrived;
        bool rises = !falls && *period > channel->target;
        *period =
            falls ? fmin(*period + step, channel->target) : fmax(*period - step, channel->target);
        channel->has_arrived |= rises && *period == channel->target && is_fasttracker(player);
    }
    if (*period == channel->target &&
        (is_format(player, FORMAT_IT) || is_format(player, FORMAT_MOD)))
        channel->target = 0;
}

// A value's high digit raises and its low digit lowers. In S3M and IT, an F in the other digit
// makes it a single step.
static int level_step(const module_player *player, unsigned value, bool is_first_tick)
{
    int up = (int)(value >> 4), down = (int)(value & 0xF);
    if (!has_letter_effects(player))
        return is_first_tick ? 0 : up ? up : -down;
    if (up && down == FINE_MARK)
        return is_first_tick ? up : 0;
    if (down && up == FINE_MARK)
        return is_first_tick ? -down : 0;
    if (is_first_tick || (up && down && is_format(player, FORMAT_IT)))
        return 0;
    return down ? -down : up;
}

static void add_within(int *value, int step, int most)
{
    *value = CLAMP(*value + step, 0, most);
}

static void slide_volume(const module_player *player, module_channel *channel, unsigned value)
{
    int step = level_step(player, value, channel->is_first_tick);
    bool is_steepest = has_letter_effects(player) && (value == 0xF0 || value == 0x0F);
    if (!step && channel->is_first_tick &&
        (is_steepest || player->song->habits.has_fast_volume_slides))
        step = level_step(player, value, false);
    add_within(&channel->voice.volume, step, FULL_VOLUME);
}

static void slide_pan(const module_player *player, module_channel *channel, unsigned value)
{
    int step = level_step(player, value, player->is_first_tick);
    step *= has_letter_effects(player) ? -COARSE : is_fasttracker(player) ? 1 : COARSE;
    add_within(&channel->voice.pan, step, PAN_RIGHT);
    if (step)
        channel->own_pan = UNSET;
}

void apply_level_slide(module_player *player, module_channel *channel, module_command command)
{
    module_voice *voice = &channel->voice;
    int fine = command.effect == FX_FINE_VOLUME_UP ? 1 : -1;
    switch (command.effect) {
    case FX_VOLUME_SLIDE:
        slide_volume(player, channel, recall_slide(player, channel, command));
        break;
    case FX_FINE_VOLUME_UP:
    case FX_FINE_VOLUME_DOWN:
        if (channel->is_first_tick)
            add_within(&voice->volume, fine * (int)recall_slide(player, channel, command),
                       FULL_VOLUME);
        break;
    case FX_PAN_SLIDE:
        slide_pan(player, channel, recall_slide(player, channel, command));
        break;
    case FX_CHANNEL_VOLUME_SLIDE:
        add_within(
            &voice->channel_volume,
            level_step(player, recall_slide(player, channel, command), player->is_first_tick),
            FULL_VOLUME);
        break;
    case FX_GLOBAL_VOLUME_SLIDE:
        add_within(
            &player->global_volume,
            level_step(player, recall_slide(player, channel, command), player->is_first_tick) *
                (is_format(player, FORMAT_IT) ? 1 : 2),
            FULL_GLOBAL_VOLUME);
        break;
    default:
        break;
    }
}

void apply_column_slide(module_player *player, module_channel *channel, module_command command)
{
    int value = command.value;
    if (command.effect == FX_PAN_LEFT && !value && is_fasttracker(player) && !player->is_first_tick)
        channel->voice.pan = 0;
    else if (command.effect == FX_PAN_LEFT || command.effect == FX_PAN_RIGHT)
        slide_pan(player, channel, (unsigned)(command.effect == FX_PAN_RIGHT ? value << 4 : value));
    if (command.effect < FX_VOLUME_UP || command.effect > FX_FINE_VOLUME_DOWN)
        return;
    if (!is_fasttracker(player))
        value = channel->column_memory = value ? (uint8_t)value : channel->column_memory;
    bool is_fine = command.effect >= FX_FINE_VOLUME_UP;
    bool is_down = (command.effect - FX_VOLUME_UP) % 2;
    // In a repeated row, IT takes a fine step here only once.
    if (is_fine ? channel->is_first_tick && player->tick < ticks_in_row(player)
                : !channel->is_first_tick)
        add_within(&channel->voice.volume, is_down ? -value : value, FULL_VOLUME);
}
