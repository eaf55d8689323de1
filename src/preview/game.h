// The game that a PlayStation's or a Dreamcast's preview stands in for: each frame it makes the
// scene's calls and ticks the driver.
#pragma once

#include "player/player.h"
#include "preview/drive.h"
#include "preview/engine_image.h"
#include "preview/witness.h"

typedef struct preview_game {
    scene_player player;
    machine_setup setup;
    uint64_t frame;
    uint32_t samples_to_next_frame;
    drive_model drive;
    witness witness;
    keyon audio;
    uint32_t tables[KEYON_MOST_TABLE_WORDS];
    uint32_t stream_memory[KEYON_STREAM_WORDS(KEYON_MOST_STREAMS, PREVIEW_MOST_STREAM_MAIN_RAM)];
} preview_game;

// Starts the driver with `config`, to which it adds the tables. Features can be enabled next, and
// then scene_player_start() loads the first banks.
bool preview_game_init(preview_game *game, const machine_setup *setup, keyon_config config);

// Gives the driver a drive of this speed, and enables streams if the project has them. `config`
// needs no memory.
bool preview_game_add_disc(preview_game *game, uint32_t sectors_per_second,
                           keyon_stream_config config);

// Runs a frame of the game if one is due. Returns how many of `samples` pass before the next, or
// before the drive does something.
uint32_t preview_game_advance(preview_game *game, uint32_t samples);

void preview_game_inspect(preview_game *game, const engine_image *engine, machine_view *view);
