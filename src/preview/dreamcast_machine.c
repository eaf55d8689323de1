// The Dreamcast's driver, compiled for the host, on the AICA model.
#include "preview/dreamcast_machine.h"

#include "preview/dreamcast_board.h"
#include "preview/game.h"

typedef struct dreamcast_machine {
    dreamcast_board board;
    preview_game game;
} dreamcast_machine;

static bool boot(void *state, const machine_setup *setup)
{
    dreamcast_machine *machine = state;
    dreamcast_board_reset(&machine->board, AICA_AS_CONSOLE);
    machine->board.trace = setup->trace;
    keyon_config config = {.link = &DREAMCAST_BOARD_LINK, .link_context = &machine->board};
    return preview_game_init(&machine->game, setup, config) &&
           scene_player_start(&machine->game.player) == KEYON_OK;
}

static void perform(void *state, const scene_event *event)
{
    scene_player_perform(&((dreamcast_machine *)state)->game.player, event);
}

static void render(void *state, int16_t *samples, uint32_t frames)
{
    dreamcast_machine *machine = state;
    for (uint32_t done = 0, step; done < frames; done += step) {
        step = preview_game_advance(&machine->game, frames - done);
        dreamcast_board_render(&machine->board, samples + 2 * (size_t)done, step);
    }
}

static void inspect(void *state, machine_view *view)
{
    dreamcast_machine *machine = state;
    preview_game_inspect(&machine->game, &machine->board.driver.engine, view);
}

const machine_type DREAMCAST_MACHINE = {sizeof(dreamcast_machine), boot, perform, render, inspect};
