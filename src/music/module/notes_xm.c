// What a key and an instrument number do in XM. The number, and not the key, resets a note's
// volume and envelopes.
#include "music/module/player.h"

enum { LOWEST_PITCH = 12, HIGHEST_PITCH = 131 }; // keys, after a sample's transposition

static void reset_level(module_voice *voice)
{
    voice->volume = voice->sample ? voice->sample->volume : 0;
    if (voice->sample) {
        voice->pan = voice->sample->pan;
        voice->is_surround = false;
    }
}

static void reset_envelopes(module_voice *voice)
{
    voice_restart_envelopes(voice);
    voice_restore(voice);
    voice->envelopes[OF_PAN].is_paused = false;
    voice->vibrato_depth = voice->vibrato_phase = 0;
}

static bool is_in_range(const module_player *player, const module_channel *channel, bool glides)
{
    const module_sample *sample =
        glides ? NULL
               : module_sample_for(player->song, channel->cell.instrument, channel->cell.key);
    int pitch = channel->cell.key + (sample ? sample->transposition : channel->voice.transposition);
    return pitch >= LOWEST_PITCH && pitch <= HIGHEST_PITCH;
}

static void strike(module_player *player, module_channel *channel, int key)
{
    module_voice *voice = &channel->voice;
    bool is_first = !voice->instrument && !voice->sample;
    if (channel->waiting_number) {
        voice->number = channel->waiting_number;
        voice->instrument = module_instrument_at(player->song, voice->number);
        voice->is_fading = false;
    }
    const module_sample *sample = module_sample_for(player->song, voice->number, key);
    if (sample || channel->waiting_number)
        voice->sample = sample;
    if (is_first)
        reset_level(voice);
    if (voice->sample) {
        voice->transposition = voice->sample->transposition;
        voice->finetune = voice->sample->finetune;
    }
    voice->key = CLAMP(key + voice->transposition, LOWEST_PITCH, HIGHEST_PITCH);
    voice->period = period_of_key(player->song, voice, voice->key);
    voice->is_released = false;
    voice->is_fresh = true;
    if (!is_fasttracker(player)) {
        channel->target = voice->period;
        channel->retrigger_count = channel->tremor.count = 0;
    }
    voice_strike(player, voice);
    restart_oscillators(player, channel);
}

static void play_key(module_player *player, module_channel *channel, int key, bool glides)
{
    module_voice *voice = &channel->voice;
    channel->last_key = key;
    bool changes_instrument = channel->waiting_number && channel->waiting_number != voice->number;
    if (!glides || (!is_fasttracker(player) && (!voice->is_playing || changes_instrument))) {
        double from = glides ? voice->period : 0;
        strike(player, channel, key);
        voice->period = from ? from : voice->period;
    } else if (voice->is_playing) {
        voice->key = CLAMP(key + voice->transposition, LOWEST_PITCH, HIGHEST_PITCH);
        channel->target = period_of_key(player->song, voice, voice->key);
        channel->has_arrived = false;
    } else if (!voice->instrument) {
        strike(player, channel, key);
        voice->is_playing = false;
    }
    channel->waiting_number = 0;
}

// With no volume envelope, the note stops at once.
static void play_key_off(module_player *player, module_channel *channel)
{
    module_voice *voice = &channel->voice;
    const module_cell *cell = &channel->cell;
    bool has_envelope = voice->instrument && voice->instrument->envelopes[OF_VOLUME].is_on;
    bool sets_volume =
        cell->instrument || cell->column.effect == FX_VOLUME || cell->command.effect == FX_VOLUME;
    if (!has_envelope && (!sets_volume || !is_fasttracker(player))) {
        voice->volume = 0;
        voice->is_fading |= player->tick == 0 && is_fasttracker(player);
        return;
    }
    if (is_fasttracker(player) && voice->sample && (cell->instrument || player->tick))
        reset_level(voice);
    if (is_fasttracker(player) && player->tick) // when delayed, it does the opposite
        reset_envelopes(voice);
    else
        voice_release(player, voice);
}

void play_xm_note(module_player *player, module_channel *channel, bool glides)
{
    module_voice *voice = &channel->voice;
    unsigned number = channel->cell.instrument;
    int key = channel->cell.key;
    bool is_delayed = player->tick && is_fasttracker(player);
    if (number)
        channel->waiting_number = number;
    if (is_fasttracker(player)) {
        if (channel->cell.command.effect == FX_KEY_OFF && !channel->cell.command.value)
            return;
        if (is_key(key) && !is_in_range(player, channel, glides))
            key = KEY_NONE;
        if (is_delayed && !key)
            key = channel->last_key;
        if (number) {
            channel->tremor.is_on = channel->tremor.is_heeded = false;
            channel->tremor.count = 0;
        }
    }
    if (key == KEY_OFF) {
        play_key_off(player, channel);
        return;
    }
    if (key)
        play_key(player, channel, key, glides);
    if (number && (key || voice->sample))
        reset_level(voice);
    if (number || is_delayed)
        reset_envelopes(voice);
}
