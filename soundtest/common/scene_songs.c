#include "soundtest/common/scene_songs.h"

static keyon_result switch_song(scene_player *player, const scene_event *event)
{
    const int32_t *values = event->values;
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.volume += values[SCENE_SWITCH_VOLUME];
    options.fade_in_ms = values[SCENE_SWITCH_FADE_IN_MS];
    keyon_handle from = player->slots[(uint32_t)values[SCENE_SWITCH_FROM] % SCENE_SLOT_COUNT];
    keyon_handle next =
        keyon_switch_song(player->audio, from, event->subject + 1, values[SCENE_SWITCH_CUE],
                          values[SCENE_SWITCH_FADE_OUT_MS], &options);
    player->slots[event->slot % SCENE_SLOT_COUNT] = next;
    return next ? KEYON_OK : KEYON_ERROR_QUEUE_FULL;
}

keyon_result scene_perform_song(scene_player *player, const scene_event *event)
{
    keyon_handle song = scene_player_handle(player, event);
    const int32_t *values = event->values;
    switch (event->op) {
    case SCENE_SONG_TEMPO:
        return keyon_fade_song_tempo(player->audio, song, values[0], values[1]);
    case SCENE_SONG_FADE_TRACK:
        return keyon_fade_song_track(player->audio, song, values[0], values[1], values[2]);
    case SCENE_SONG_SWITCH:
        return switch_song(player, event);
    default:
        return KEYON_ERROR_ARGUMENT;
    }
}
