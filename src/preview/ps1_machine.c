// The PlayStation's driver, compiled for the host, on the SPU model.
#include "desktop/spu_board.h"
#include "preview/cd_input.h"
#include "preview/game.h"
#include "ps1/ps1.h"

#include <keyon/disc.h>

typedef struct ps1_machine {
    spu_board board;
    preview_game game;
    keyon_disc_player disc_player;
    cd_input cd;
} ps1_machine;

// Interrupts are taken only between the game's calls, so there is nothing to hold off.
static uint32_t lock(void *context)
{
    (void)context;
    return 0;
}

static bool boot(void *state, const machine_setup *setup)
{
    ps1_machine *machine = state;
    spu_board_reset(&machine->board, SPU_ROUND_CONSOLE);
    spu_chip_leave_as_bios(&machine->board.chip);
    machine->board.trace = setup->trace;
    keyon_config config = {.link = &KEYON_PS1_LINK, .link_context = &machine->board, .lock = lock};
    preview_game *game = &machine->game;
    if (!preview_game_init(game, setup, config) ||
        !preview_game_add_disc(game, PS1_DISC_SECTORS_PER_SECOND,
                               (keyon_stream_config){.uses_interrupts = true}))
        return false;
    keyon_enable_disc_audio(&game->audio, &machine->disc_player);
    cd_input_connect(&machine->cd, &game->drive);
    return scene_player_start(&game->player) == KEYON_OK;
}

static void perform(void *state, const scene_event *event)
{
    scene_player_perform(&((ps1_machine *)state)->game.player, event);
}

static void render(void *state, int16_t *samples, uint32_t frames)
{
    ps1_machine *machine = state;
    for (uint32_t done = 0, step; done < frames; done += step) {
        step = preview_game_advance(&machine->game, frames - done);
        const int16_t *cd = cd_input_read(&machine->cd, step);
        for (uint32_t at = done; at < done + step;) {
            spu_chip *chip = &machine->board.chip;
            at += spu_chip_render(chip, cd ? cd + 2 * (size_t)(at - done) : NULL,
                                  samples + 2 * (size_t)at, done + step - at);
            if (chip->irq)
                keyon_spu_interrupt(&machine->game.audio);
        }
    }
}

static void inspect(void *state, machine_view *view)
{
    ps1_machine *machine = state;
    preview_game *game = &machine->game;
    const keyon_engine *engine = &keyon_ps1_of_client(keyon_client_of(&game->audio))->engine;
    engine_image image = {&KEYON_ENGINE_LAYOUT, 0, (uintptr_t)engine, KEYON_SPU_VOICES};
    preview_game_inspect(game, &image, view);
    const uint16_t *registers = machine->board.chip.registers;
    for (uint32_t i = 0; i < view->voice_count; i++) {
        uint32_t step = registers[(i * KEYON_SPU_VOICE_STRIDE + KEYON_SPU_PITCH) / 2];
        view->voices[i].millihertz = machine_millihertz_of_step(step, KEYON_SPU_PITCH_BITS);
    }
}

const machine_type PS1_MACHINE = {sizeof(ps1_machine), boot, perform, render, inspect};
