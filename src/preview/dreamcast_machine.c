// The Dreamcast's preview: the client on the host, and the shipped ARM program on the board's core.
#include "preview/dreamcast_board.h"
#include "preview/dreamcast_disc.h"
#include "preview/game.h"

typedef struct dreamcast_machine {
    dreamcast_board board;
    preview_game game;
} dreamcast_machine;

static bool boot(void *state, const machine_setup *setup)
{
    dreamcast_machine *machine = state;
    dreamcast_board_reset(&machine->board, setup->is_like_mame ? AICA_AS_MAME : AICA_AS_CONSOLE);
    machine->board.trace = setup->trace;
    keyon_config config = {.link = &KEYON_DREAMCAST_LINK, .link_context = &machine->board};
    if (!preview_game_init(&machine->game, setup, config) ||
        !preview_game_add_disc(&machine->game, DREAMCAST_DISC_SECTORS_PER_SECOND,
                               (keyon_stream_config){.link = &KEYON_DREAMCAST_STREAM_LINK}) ||
        scene_player_start(&machine->game.player) != KEYON_OK)
        return false;
    dreamcast_board_begin(&machine->board);
    return true;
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

static uint32_t millihertz_of(uint32_t pitch)
{
    enum { OCTAVES_BELOW = 8, FRACTION_BITS = 10 };
    uint32_t shift = (pitch >> AICA_OCTAVE_SHIFT ^ OCTAVES_BELOW) % (2 * OCTAVES_BELOW);
    uint32_t mantissa = 1 << FRACTION_BITS | (pitch & AICA_FRACTION_MASK);
    return machine_millihertz_of_step(mantissa << shift, FRACTION_BITS + OCTAVES_BELOW);
}

static void inspect(void *state, machine_view *view)
{
    dreamcast_machine *machine = state;
    const dreamcast_board *board = &machine->board;
    const uint8_t *ram = board->system.chip.ram;
    const keyon_aica_header *header = dreamcast_board_header(board);
    engine_image image = {(const keyon_engine_layout *)(ram + header->layout), (uintptr_t)ram,
                          header->engine, AICA_CHANNELS};
    preview_game_inspect(&machine->game, &image, view);
    view->overload = board->meter.overload;
    view->halted_at = board->system.cpu.has_faulted ? 1 + board->system.cpu.r[ARM7_PC] : 0;
    for (uint32_t i = 0; i < view->voice_count; i++)
        view->voices[i].millihertz = millihertz_of(board->system.chip.channels[i].reg[AICA_PITCH]);
}

const machine_type DREAMCAST_MACHINE = {sizeof(dreamcast_machine), boot, perform, render, inspect};
