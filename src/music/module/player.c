#include "music/module/player.h"

#include <math.h>

static void start_row(module_player *player)
{
    const module *song = player->song;
    const module_pattern *pattern = &song->patterns[song->orders[player->place.order]];
    for (unsigned i = 0; i < song->channel_count; i++)
        effects_start_row(player, &player->channels[i],
                          *pattern_cell(pattern, player->place.row, i));
    player->tick = 0;
    player->asked = (row_requests){UNSET, UNSET, UNSET, .repeats = 0};
}

module_player *module_player_new(const module *song, unsigned order)
{
    enum { OPEN_CUTOFF = 127 };
    g_autoptr(module_player) player = g_new0(module_player, 1);
    player->song = song;
    player->background = g_ptr_array_new_with_free_func(g_free);
    player->speed = song->speed;
    player->tempo = song->tempo;
    player->global_volume = song->global_volume;
    for (unsigned i = 0; i < song->channel_count; i++) {
        player->channels[i].own_pan = UNSET;
        player->channels[i].voice = (module_voice){
            .channel = i,
            .rate = USUAL_RATE,
            .volume = FULL_VOLUME,
            .channel_volume = song->channels[i].volume,
            .instrument_volume = 1,
            .pan = song->channels[i].pan,
            .is_surround = song->channels[i].is_surround,
            .cutoff = OPEN_CUTOFF,
        };
    }
    if (!order_start(player, order))
        return NULL;
    start_row(player);
    return g_steal_pointer(&player);
}

void module_player_free(module_player *player)
{
    g_ptr_array_unref(player->background);
    g_free(player);
}

void module_player_sound(module_player *player)
{
    const module *song = player->song;
    bool repeats_first_tick = has_letter_effects(player) || song->habits.is_protracker;
    player->is_first_tick =
        (repeats_first_tick ? player->tick % ticks_in_row(player) : player->tick) == 0;
    for (unsigned i = 0; i < song->channel_count; i++)
        if (!song->channels[i].is_muted || !song->habits.is_scream_tracker)
            effects_run(player, &player->channels[i]);
    for (unsigned i = 0; i < song->channel_count; i++) {
        module_channel *channel = &player->channels[i];
        voice_sound(player, &channel->voice, channel_modulation(player, channel));
    }
    for (unsigned i = 0; i < player->background->len; i++) {
        module_voice *voice = player->background->pdata[i];
        voice_sound(player, voice, (modulation){voice->period, voice->volume, .pan = 0});
    }
}

// A tracker mixes a whole number of frames in a tick, so at most tempos it runs a little fast.
double module_player_tick_seconds(const module_player *player)
{
    static const double TICK_BEATS = 2.5;
    return floor(TRACKER_MIXING_RATE * TICK_BEATS / player->tempo) / TRACKER_MIXING_RATE;
}

bool module_player_advance(module_player *player)
{
    const module *song = player->song;
    double seconds = module_player_tick_seconds(player);
    for (unsigned i = 0; i < song->channel_count; i++) {
        module_channel *channel = &player->channels[i];
        if (voice_advance(song, &channel->voice, seconds) && is_format(player, FORMAT_MOD))
            swap_mod_sample(player, channel);
    }
    for (unsigned i = player->background->len; i-- > 0;) {
        module_voice *voice = player->background->pdata[i];
        voice_advance(song, voice, seconds);
        if (!voice->is_playing)
            g_ptr_array_remove_index(player->background, i);
    }
    if (++player->tick < ticks_in_row(player) * (player->asked.repeats + 1))
        return true;
    if (!order_next_row(player))
        return false;
    start_row(player);
    return true;
}
