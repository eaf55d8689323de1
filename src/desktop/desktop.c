#include "desktop/desktop.h"

#include "ps1/ps1.h"

typedef struct desktop_state {
    keyon_ps1 driver;
    spu_board board;
} desktop_state;

_Static_assert(sizeof(desktop_state) <= KEYON_LINK_STATE_BYTES, "KEYON_STATE_BYTES is too small");

spu_board *desktop_board(keyon *audio)
{
    return &((desktop_state *)keyon_link_state(keyon_client_of(audio)))->board;
}

keyon_result keyon_init(keyon *audio, const keyon_config *config)
{
    keyon_config linked = config ? *config : (keyon_config){0};
    if (!linked.link) {
        spu_board_reset(desktop_board(audio), SPU_ROUND_CONSOLE);
        linked.link = &KEYON_PS1_LINK;
        linked.link_context = desktop_board(audio);
    }
    return keyon_init_with_link(audio, &linked);
}

void keyon_render(keyon *audio, int16_t *buffer, uint32_t samples)
{
    keyon_client *client = keyon_client_of(audio);
    uint32_t lock = keyon_lock(client);
    spu_board_render(desktop_board(audio), buffer, samples);
    keyon_unlock(client, lock);
}
