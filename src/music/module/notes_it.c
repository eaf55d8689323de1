// What a key and an instrument number do in IT, where a channel can leave notes playing behind it.
#include "music/module/player.h"

#include <math.h>

enum { MOST_BACKGROUND_VOICES = 192 };

static void act_on(module_player *player, module_voice *voice, note_action action)
{
    if (action == ACTION_OFF)
        voice_release(player, voice);
    voice->is_fading |= action == ACTION_FADE;
    voice->is_playing &= action != ACTION_CUT;
}

static bool is_duplicate(const module_voice *voice, const module_instrument *played,
                         const module_sample *sample, int key)
{
    if (voice->instrument != played)
        return false;
    return played->duplicate_check == CHECK_INSTRUMENT ||
           (played->duplicate_check == CHECK_SAMPLE && voice->sample == sample) ||
           (played->duplicate_check == CHECK_KEY && voice->key == key);
}

static double loudness(const module_voice *voice)
{
    return voice->heard.left + voice->heard.right;
}

static void leave_behind(module_player *player, const module_voice *voice)
{
    GPtrArray *voices = player->background;
    if (voices->len == MOST_BACKGROUND_VOICES) {
        unsigned quietest = 0;
        for (unsigned i = 1; i < voices->len; i++)
            if (loudness(voices->pdata[i]) < loudness(voices->pdata[quietest]))
                quietest = i;
        g_ptr_array_remove_index(voices, quietest);
    }
    module_voice *left = g_memdup2(voice, sizeof *voice);
    g_ptr_array_add(voices, left);
    act_on(player, left, left->new_note_action);
}

static void make_way(module_player *player, module_voice *voice, unsigned number, int key)
{
    const module *song = player->song;
    const module_instrument *played = module_instrument_at(song, number);
    const module_sample *sample = module_sample_for(song, number, key);
    if (played && !sample)
        return;
    for (unsigned i = 0; played && i <= player->background->len; i++) {
        module_voice *other = i < player->background->len ? player->background->pdata[i] : voice;
        if (other->channel == voice->channel && is_duplicate(other, played, sample, key))
            act_on(player, other, played->duplicate_action);
    }
    if (voice->is_playing && voice->instrument && voice->volume)
        leave_behind(player, voice);
    voice->is_playing = false;
}

static void restart_envelopes(module_voice *voice, bool may_carry)
{
    for (unsigned kind = 0; voice->instrument && kind < ENVELOPE_KINDS; kind++)
        if (!may_carry || !voice->instrument->envelopes[kind].carries)
            voice->envelopes[kind].tick = 0;
}

static void take_filter(module_voice *voice)
{
    if (voice->instrument && voice->instrument->cutoff != UNSET)
        voice->cutoff = voice->instrument->cutoff;
    if (voice->instrument && voice->instrument->resonance != UNSET)
        voice->resonance = voice->instrument->resonance;
}

static double instrument_volume_of(const module_voice *voice, const module_sample *sample)
{
    int of_instrument = voice->instrument ? voice->instrument->global_volume : FULL_VOLUME;
    return (double)sample->global_volume * of_instrument / (FULL_VOLUME * FULL_VOLUME);
}

// A cell's key and number, as they turn out to act.
typedef struct note_request {
    int key;
    unsigned number;
    bool glides;
    bool was_playing; // before the old note made way
} note_request;

static void change_sample(module_player *player, module_channel *channel,
                          const module_sample *sample)
{
    module_voice *voice = &channel->voice;
    bool is_other = sample != voice->sample;
    voice->sample = sample;
    voice->rate = sample->rate;
    voice->vibrato_depth = voice->vibrato_phase = 0;
    channel->target = 0;
    if (is_other && voice->is_playing) {
        voice_strike(player, voice);
        voice->is_fresh |= !voice->instrument;
    }
}

static void change_instrument(module_player *player, module_channel *channel, note_request asked)
{
    const module_habits *habits = &player->song->habits;
    module_voice *voice = &channel->voice;
    unsigned number = channel->waiting_number;
    const module_instrument *next = module_instrument_at(player->song, number);
    const module_sample *sample = module_sample_for(player->song, number, channel->last_key);
    bool is_other = next != voice->instrument || !asked.was_playing;
    if (!channel->last_key)
        return;
    voice->instrument = next;
    voice->number = number;
    if (is_key(asked.key))
        channel->waiting_number = 0;
    if (!sample)
        return;
    bool is_other_sample = voice->sample && sample != voice->sample;
    if (is_other_sample && asked.glides && habits->has_compatible_portamento && asked.was_playing)
        sample = voice->sample;
    if (asked.number)
        voice->volume = sample->volume;
    if (next && !is_other && is_other_sample && !is_key(channel->cell.key))
        return;
    if (next && is_other)
        voice->new_note_action = next->new_note_action;
    bool is_ending = voice->is_fading || voice->is_released;
    if (!voice->is_playing ||
        (asked.glides ? habits->has_compatible_portamento : is_ending && habits->has_old_effects))
        restart_envelopes(voice, voice->fade && !is_other && !voice->is_released);
    bool keeps_old = asked.key == KEY_OFF && is_other_sample;
    if (!keeps_old)
        voice->instrument_volume = instrument_volume_of(voice, sample);
    if (asked.glides && sample == voice->sample && voice->is_playing)
        return;
    voice->is_released = voice->is_fading = false;
    for (unsigned kind = 0; kind < ENVELOPE_KINDS; kind++)
        voice->envelopes[kind].is_paused = voice->envelopes[kind].is_forced = false;
    take_filter(voice);
    if (!keeps_old)
        change_sample(player, channel, sample);
    else if (sample->pan != UNSET)
        voice->pan = sample->pan;
}

// An instrument's or a sample's pan lasts for the one note.
static void set_note_pan(module_channel *channel, const module_sample *sample, int key)
{
    module_voice *voice = &channel->voice;
    const module_instrument *played = voice->instrument;
    int pan = sample->pan == UNSET && played ? played->pan : sample->pan;
    int spread = played ? (key - played->pan_centre_key) * played->pan_spread / 2 : 0;
    channel->panbrello_height = 0;
    if (pan == UNSET && !spread)
        return;
    channel->own_pan = voice->pan;
    channel->own_surround = voice->is_surround;
    voice->is_surround &= pan == UNSET;
    voice->pan = CLAMP((pan == UNSET ? voice->pan : pan) + spread, 0, PAN_RIGHT);
}

static void strike(module_player *player, module_channel *channel, const module_sample *sample)
{
    enum { PAN_SALT = 1000 };
    module_voice *voice = &channel->voice;
    const module_instrument *played = voice->instrument;
    voice->sample = sample;
    voice->vibrato_depth = voice->vibrato_phase = 0;
    voice->is_fresh = true;
    voice_strike(player, voice);
    restart_envelopes(voice, !voice->is_fading || voice->fade);
    voice_restore(voice);
    restart_oscillators(player, channel);
    take_filter(voice);
    if (!played)
        return;
    voice->new_note_action = played->new_note_action;
    double swing = chance(player, voice->channel) * played->random_volume / 100;
    voice->instrument_volume = fmin(instrument_volume_of(voice, sample) * (1 + swing), 1);
    voice->pan_swing = (int)(chance(player, PAN_SALT + voice->channel) * played->random_pan * 4);
}

static void play_key(module_player *player, module_channel *channel, note_request asked)
{
    module_voice *voice = &channel->voice;
    const module_instrument *played = voice->instrument;
    const module_sample *sample =
        played ? module_sample_at(player->song, played->map[asked.key].sample) : voice->sample;
    if (sample || !played)
        voice->key = asked.key;
    if (!sample)
        return;
    bool glides = asked.glides && asked.was_playing;
    if (!glides)
        voice->rate = sample->rate;
    double period =
        period_of_key(player->song, voice, played ? played->map[asked.key].key : asked.key);
    set_note_pan(channel, sample, asked.key);
    if (!glides) {
        voice->period = period;
        strike(player, channel, sample);
        return;
    }
    channel->target = period;
    if (voice->is_fading && !voice->fade) { // it has only just faded out, and is taken up again
        voice_restart_envelopes(voice);
        voice_restore(voice);
    }
    if (player->song->habits.has_compatible_portamento && channel->cell.instrument)
        voice_restore(voice);
}

static void end_note(module_player *player, module_channel *channel, note_request asked)
{
    module_voice *voice = &channel->voice;
    if (asked.key == KEY_OFF)
        voice_release(player, voice);
    if (asked.key == KEY_OFF && asked.number && !asked.glides)
        voice->is_released = voice->is_fading = false;
    voice->is_fading |= asked.key == KEY_FADE && voice->instrument;
    if (asked.key == KEY_CUT) {
        voice->is_playing = false;
        voice->is_fading = true;
        voice->fade = 0;
    }
    voice->key = KEY_NONE;
}

// A number with no key restores the volume, and plays the last key again if it is another
// instrument's or the last note is over.
static void read_lone_number(module_player *player, module_channel *channel, note_request *asked)
{
    const module *song = player->song;
    module_voice *voice = &channel->voice;
    bool has_instruments = song->instruments->len;
    const module_sample *sample =
        has_instruments ? voice->sample : module_sample_at(song, asked->number);
    if (sample)
        voice->volume = sample->volume;
    bool is_other = has_instruments ? module_instrument_at(song, asked->number) != voice->instrument
                                    : sample != voice->sample;
    if (is_other || !voice->is_playing)
        asked->key = voice->key;
}

static note_request read_request(module_player *player, module_channel *channel, bool glides)
{
    const module *song = player->song;
    const module_habits *habits = &song->habits;
    module_voice *voice = &channel->voice;
    note_request asked = {channel->cell.key, channel->cell.instrument, glides, voice->is_playing};
    if (asked.number)
        channel->waiting_number = channel->last_number = asked.number;
    if (song->instruments->len && asked.key <= KEY_HIGHEST &&
        channel->last_number > song->instruments->len)
        return (note_request){0};
    if (!asked.number || is_key(asked.key))
        return asked;
    if (song->instruments->len &&
        (glides ? habits->has_compatible_portamento : habits->has_old_effects)) {
        voice_restart_envelopes(voice);
        voice->fade = FULL_FADE;
    }
    if (!asked.key) {
        read_lone_number(player, channel, &asked);
        return asked;
    }
    const module_sample *sample = module_sample_for(song, asked.number, channel->last_key);
    if (sample)
        voice->volume = sample->volume;
    if (!habits->has_old_effects || !voice->key)
        asked.number = 0;
    return asked;
}

void play_it_note(module_player *player, module_channel *channel, bool glides)
{
    module_voice *voice = &channel->voice;
    note_request asked = read_request(player, channel, glides);
    if (is_key(asked.key)) {
        channel->last_key = asked.key;
        if (!glides)
            make_way(player, voice, asked.number ? asked.number : voice->number, asked.key);
        if (channel->own_pan != UNSET) {
            voice->pan = channel->own_pan;
            voice->is_surround = channel->own_surround;
            channel->own_pan = UNSET;
        }
    }
    if (is_key(asked.key) ? channel->waiting_number : asked.number && voice->key)
        change_instrument(player, channel, asked);
    if (is_key(asked.key))
        play_key(player, channel, asked);
    else if (asked.key)
        end_note(player, channel, asked);
}

// S70 to S7C.
void control_it_instrument(module_player *player, module_channel *channel, unsigned value)
{
    enum { FIRST_OWN_ACTION = 3, FIRST_ENVELOPE_SWITCH = 7 };
    static const note_action PAST_ACTIONS[] = {ACTION_CUT, ACTION_OFF, ACTION_FADE};
    if (value < FIRST_OWN_ACTION) {
        for (unsigned i = 0; i < player->background->len; i++) {
            module_voice *voice = player->background->pdata[i];
            if (voice->channel == channel->voice.channel)
                act_on(player, voice, PAST_ACTIONS[value]);
        }
    } else if (value < FIRST_ENVELOPE_SWITCH) {
        channel->voice.new_note_action = value - FIRST_OWN_ACTION;
    } else if (value < FIRST_ENVELOPE_SWITCH + 2 * ENVELOPE_KINDS) {
        envelope_place *place = &channel->voice.envelopes[(value - FIRST_ENVELOPE_SWITCH) / 2];
        place->is_forced = (value - FIRST_ENVELOPE_SWITCH) % 2;
        place->is_paused = !place->is_forced;
    }
}
