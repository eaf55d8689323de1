#include "preview/game.h"

#include "client/stream.h"

static void note_call(scene_player *player, const scene_event *event, keyon_result result)
{
    preview_game *game = (preview_game *)player;
    witness_call(&game->witness, player, &game->setup.listener, event, result);
}

bool preview_game_init(preview_game *game, const machine_setup *setup, keyon_config config)
{
    game->setup = *setup;
    game->player.audio = &game->audio;
    game->player.files = setup->files;
    game->player.events = setup->events;
    game->player.event_count = setup->event_count;
    game->player.performed = note_call;
    config.tables = game->tables;
    config.table_words = scene_manifest(setup)->table_words;
    return keyon_init(&game->audio, &config) == KEYON_OK;
}

bool preview_game_add_disc(preview_game *game, uint32_t sectors_per_second,
                           keyon_stream_config config)
{
    drive_model_init(&game->drive, &game->audio, &game->setup, sectors_per_second);
    game->player.drive = drive_model_for_scenes(&game->drive);
    config.memory = game->stream_memory;
    config.words = scene_manifest(&game->setup)->stream_words;
    return !config.words || keyon_enable_streams(&game->audio, &config) == KEYON_OK;
}

uint32_t preview_game_advance(preview_game *game, uint32_t samples)
{
    if (game->samples_to_next_frame == 0) {
        uint32_t rate = scene_manifest(&game->setup)->frame_rate;
        uint64_t now_us = game->frame * 1000000 / rate;
        uint64_t before_us = game->frame ? (game->frame - 1) * 1000000 / rate : 0;
        scene_player_run(&game->player, (uint32_t)(now_us / 1000));
        keyon_tick(&game->audio, (uint32_t)(now_us - before_us));
        witness_tick(&game->witness, &game->audio, &game->setup.listener,
                     (uint32_t)(now_us / 1000));
        game->frame++;
        game->samples_to_next_frame = MACHINE_RATE / rate;
    }
    samples = drive_model_advance(&game->drive, keyon_min(samples, game->samples_to_next_frame));
    game->samples_to_next_frame -= samples;
    return samples;
}

static void inspect_streams(preview_game *game, machine_view *view)
{
    const keyon_streams *streams = keyon_client_of(&game->audio)->streams;
    view->stream_count = streams ? streams->count : 0;
    for (uint32_t i = 0; i < view->stream_count; i++) {
        const keyon_stream_playlist *playlist = &streams->streamers[i].playlist;
        keyon_stream_status status;
        bool is_live = keyon_get_stream_status(&game->audio, playlist->handle, &status);
        int32_t sound = (int32_t)(playlist->entries[0].track_id % KEYON_TRACK_SOUNDS) - 1;
        view->streams[i] = (machine_stream){is_live && !playlist->source ? sound : -1,
                                            status.buffered_ms, status.capacity_ms};
    }
}

void preview_game_inspect(preview_game *game, const engine_image *engine, machine_view *view)
{
    keyon_counters counters;
    keyon_get_counters(&game->audio, &counters);
    view->steals = counters.steals;
    view->refusals = counters.refusals + counters.missing_sounds;
    view->underruns = counters.underruns;
    view->is_busy = counters.voices_in_use || game->player.next_event < game->setup.event_count;
    inspect_streams(game, view);
    engine_image_inspect(engine, view);
}
