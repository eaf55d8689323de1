// The effects that start a sample again, or from somewhere within it.
#include "music/module/player.h"

#include <math.h>

static void start_past_end(module_player *player, module_voice *voice, uint32_t offset)
{
    module_loop loop = voice->cursor.loop;
    if (is_format(player, FORMAT_S3M) && loop.end)
        voice_seek(player, voice, loop.start + (offset - loop.start) % (loop.end - loop.start));
    else if (is_format(player, FORMAT_IT) && !player->song->habits.has_old_effects)
        voice_seek(player, voice, 0);
    else if (loop.end && !is_fasttracker(player))
        voice_seek(player, voice, loop.start);
    else
        voice->is_playing = false;
}

void apply_offset(module_player *player, module_channel *channel, unsigned value)
{
    module_voice *voice = &channel->voice;
    int key = channel->cell.key;
    uint32_t offset = (recall(channel, FX_OFFSET, value) << 8) + channel->high_offset;
    bool adds_up = player->song->habits.is_protracker;
    channel->kept_offset = offset + (adds_up ? channel->kept_offset : 0);
    if (!is_key(key) || !voice->is_playing ||
        (voice->instrument && !voice->instrument->map[key].sample))
        return;
    uint32_t start = channel->kept_offset;
    if (adds_up) // ProTracker adds it both before and after it starts the note
        channel->kept_offset += offset;
    if (start < voice->cursor.end)
        voice_seek(player, voice, start);
    else
        start_past_end(player, voice, start);
}

static bool is_due_in_it(const module_player *player, module_channel *channel, int interval)
{
    bool has_note = !player->tick && channel->cell.key;
    bool is_due = !has_note && --channel->retrigger_count <= 0;
    if (has_note || is_due)
        channel->retrigger_count = interval;
    return is_due && channel->voice.is_playing;
}

static bool is_due_in_s3m(const module_player *player, module_channel *channel, int interval)
{
    int count = channel->retrigger_count++;
    return count && count % MAX(interval, 1) == 0 && channel->voice.fade &&
           (channel->voice.is_playing || !player->song->habits.swaps_samples);
}

// Rxy's count runs on from row to row.
static bool is_due_in_xm(const module_player *player, module_channel *channel, int interval)
{
    const module_cell *cell = &channel->cell;
    if (!player->tick && cell->instrument && cell->key <= KEY_HIGHEST)
        channel->retrigger_count = is_fasttracker(player);
    if (!player->tick && cell->column.effect == FX_VOLUME && cell->column.value &&
        is_fasttracker(player))
        return false;
    bool is_due = channel->retrigger_count >= interval && (player->tick || !is_key(cell->key));
    channel->retrigger_count = is_due ? 1 : channel->retrigger_count + 1;
    return is_due;
}

static bool is_due(const module_player *player, module_channel *channel, module_command command)
{
    int interval = command.value & 0xF;
    if (is_format(player, FORMAT_IT))
        return is_due_in_it(player, channel, interval);
    if (is_format(player, FORMAT_S3M))
        return is_due_in_s3m(player, channel, interval);
    if (command.effect == FX_MULTI_RETRIGGER)
        return is_due_in_xm(player, channel, interval);
    if (is_format(player, FORMAT_XM))
        return interval ? player->tick && player->tick % interval == 0 : !player->tick;
    int tick = player->tick % player->speed;
    return interval && tick % interval == 0 && (tick || !channel->cell.key);
}

static int changed_volume(int volume, unsigned how)
{
    static const int STEPS[16] = {0, -1, -2, -4, -8, -16, 0, 0, 0, 1, 2, 4, 8, 16, 0, 0};
    static const double FACTORS[16] = {[0x6] = 0.625, [0x7] = 0.5, [0xE] = 1.5, [0xF] = 2};
    int changed = FACTORS[how] ? (int)lround(volume * FACTORS[how]) : volume + STEPS[how];
    return CLAMP(changed, 0, FULL_VOLUME);
}

// XM remembers each digit apart.
static module_command recall_retrigger(const module_player *player, module_channel *channel,
                                       module_command command)
{
    unsigned value = command.value, last = channel->memory[FX_MULTI_RETRIGGER];
    if (is_format(player, FORMAT_XM))
        value |= (value & 0xF0 ? 0 : last & 0xF0) | (value & 0x0F ? 0 : last & 0x0F);
    command.value = (uint8_t)recall(channel, FX_MULTI_RETRIGGER, value);
    return command;
}

void apply_retrigger(module_player *player, module_channel *channel, module_command command)
{
    module_voice *voice = &channel->voice;
    if (command.effect == FX_MULTI_RETRIGGER)
        command = recall_retrigger(player, channel, command);
    if (!is_due(player, channel, command) || !channel->last_key)
        return;
    if (!is_fasttracker(player) || channel->cell.column.effect != FX_VOLUME)
        voice->volume = changed_volume(voice->volume, command.value >> 4);
    bool restarts_note = !has_letter_effects(player) || !voice->is_playing;
    voice_strike(player, voice);
    if (!restarts_note)
        return;
    voice->period = period_of_key(player->song, voice, voice->key);
    voice->is_released = false;
    restart_oscillators(player, channel);
    if (command.effect == FX_RETRIGGER) {
        voice_restart_envelopes(voice);
        voice->vibrato_depth = voice->vibrato_phase = 0;
    }
}
