// The game that a PlayStation's or a Dreamcast's preview stands in for: each frame it makes the
// scene's calls and ticks the driver.
#pragma once

#include "common/scene_player.h"
#include "engine/engine.h"

typedef struct preview_game {
    scene_player player;
    uint64_t frame;
    uint32_t samples_to_next_frame;
    keyon audio;
    uint32_t tables[KEYON_MOST_TABLE_WORDS];
} preview_game;

// Starts the driver with `config`, to which it adds the tables. Features can be enabled next, and
// then scene_player_start() loads the first banks.
bool preview_game_init(preview_game *game, const machine_setup *setup, keyon_config config);

// Runs a frame of the game if one is due. Returns how many of `samples` pass before the next.
uint32_t preview_game_advance(preview_game *game, uint32_t samples);

void preview_game_inspect(preview_game *game, const keyon_engine *engine, machine_view *view);
