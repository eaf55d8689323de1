// What a key and an instrument number do in MOD and S3M, whose instruments are bare samples.
#include "music/module/player.h"

#include <math.h>

static bool has_frames(const module_sample *sample)
{
    return sample && sample->length;
}

static void take_sample(const module_player *player, module_voice *voice, unsigned number)
{
    voice->sample = module_sample_at(player->song, number);
    voice->number = number;
    if (voice->sample) {
        voice->rate = voice->sample->rate;
        voice->finetune = voice->sample->finetune;
        voice->transposition = voice->sample->transposition;
    }
}

// A note with no number starts from the last note's offset in ProTracker and Scream Tracker.
static void strike(module_player *player, module_channel *channel)
{
    module_voice *voice = &channel->voice;
    const module_habits *habits = &player->song->habits;
    if (channel->cell.instrument || !(habits->is_protracker || habits->is_scream_tracker))
        channel->kept_offset = 0;
    voice_strike(player, voice);
    if (voice->is_playing && channel->kept_offset)
        voice_seek(player, voice, fmin(channel->kept_offset, fmax(voice->cursor.end - 1.0, 0)));
    voice_restore(voice);
    restart_oscillators(player, channel);
    voice->is_fresh = true;
    channel->retrigger_count = 0;
}

// ProTracker takes a sample's settings at once, even if the note is delayed.
void start_mod_row(module_player *player, module_channel *channel)
{
    const module_sample *named = module_sample_at(player->song, channel->cell.instrument);
    if (!named || !player->song->habits.is_protracker)
        return;
    channel->kept_offset = 0;
    if (channel->cell.command.effect == FX_NOTE_DELAY && channel->cell.command.value &&
        channel->voice.is_playing) {
        channel->waiting_number = channel->cell.instrument;
        channel->voice.volume = named->volume;
        channel->voice.finetune = named->finetune;
    }
}

// The Amiga's chip takes a new address only when it has played what it has, and by then the
// tracker has given it the new sample's loop.
void swap_mod_sample(module_player *player, module_channel *channel)
{
    module_voice *voice = &channel->voice;
    const module_sample *next = module_sample_at(player->song, channel->waiting_number);
    if (!player->song->habits.swaps_samples || !next || next == voice->sample)
        return;
    voice->sample = next;
    voice->number = channel->waiting_number;
    voice_seek(player, voice, next->loop.start);
    voice->cursor.end = next->loop.end;
    voice->is_playing &= next->loop.end > 0;
}

void play_mod_note(module_player *player, module_channel *channel, bool glides)
{
    const module *song = player->song;
    module_voice *voice = &channel->voice;
    unsigned number = channel->cell.instrument;
    int key = channel->cell.key;
    const module_sample *named = module_sample_at(song, number);
    if (number)
        channel->waiting_number = number;
    if (named && (has_frames(named) || !key))
        voice->volume = named->volume;
    if (!key) {
        if (number && song->habits.swaps_samples && !has_frames(voice->sample)) {
            take_sample(player, voice, number);
            voice_strike(player, voice);
        }
        return;
    }
    const module_sample *next = module_sample_at(song, channel->waiting_number);
    if (glides && voice->is_playing) {
        if (next && next != voice->sample && song->habits.swaps_samples)
            voice->finetune = next->finetune;
    } else if (channel->waiting_number) {
        take_sample(player, voice, channel->waiting_number);
        channel->waiting_number = 0;
    }
    channel->last_key = key;
    voice->key = key + voice->transposition;
    double period = period_of_key(song, voice, voice->key);
    if (glides)
        channel->target = period;
    if (!glides || !voice->period)
        voice->period = period;
    if (!glides || !voice->is_playing)
        strike(player, channel);
}

// The new sample goes on from the old one's place.
static void swap_s3m_sample(module_player *player, module_voice *voice, unsigned number)
{
    const module_sample *old = voice->sample;
    take_sample(player, voice, number);
    if (!voice->is_playing) {
        voice_strike(player, voice);
    } else if (voice->sample != old) {
        voice_seek(player, voice, voice->cursor.position);
        voice->cursor.is_placed = false;
    }
}

void play_s3m_note(module_player *player, module_channel *channel, bool glides)
{
    const module *song = player->song;
    module_voice *voice = &channel->voice;
    unsigned number = channel->cell.instrument;
    int key = channel->cell.key;
    if (number)
        channel->waiting_number = number;
    if (key == KEY_CUT) {
        voice->volume = voice->fade = 0;
        voice->is_fading = true;
        return;
    }
    const module_sample *named = module_sample_at(song, number);
    if (has_frames(named))
        voice->volume = named->volume;
    if (!key) {
        if (number && song->habits.swaps_samples && voice->is_playing)
            swap_s3m_sample(player, voice, number);
        return;
    }
    // On a Gravis Ultrasound, a portamento takes a new sample's tuning but not its frames.
    bool keeps_sample = song->habits.is_scream_tracker && !song->habits.swaps_samples;
    const module_sample *next = module_sample_at(song, channel->waiting_number);
    if (glides && voice->is_playing && keeps_sample)
        voice->rate = has_frames(next) ? next->rate : voice->rate;
    else if (channel->waiting_number)
        swap_s3m_sample(player, voice, channel->waiting_number);
    channel->waiting_number = 0;
    channel->last_key = voice->key = key;
    channel->target = period_of_key(song, voice, key);
    if (!glides || !voice->period)
        voice->period = channel->target;
    voice_restore(voice);
    if (!glides)
        strike(player, channel);
}
