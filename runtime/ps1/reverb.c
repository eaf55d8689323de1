// The reverb unit. A project without one leaves it, and its RAM, to the game.
#include "ps1/ps1.h"

static void set_reverb_volume(keyon_ps1 *ps1, uint32_t volume)
{
    keyon_spu_write(ps1, KEYON_SPU_REVERB_LEFT, volume);
    keyon_spu_write(ps1, KEYON_SPU_REVERB_RIGHT, volume);
}

void keyon_ps1_set_reverb(keyon_ps1 *ps1, const keyon_ps1_reverb *reverb)
{
    if (!reverb && !ps1->has_reverb)
        return;
    // The enable bit stops the unit's writes, but not its output.
    keyon_spu_change_control(ps1, KEYON_SPU_CONTROL_REVERB, 0);
    set_reverb_volume(ps1, 0);
    ps1->has_reverb = reverb != NULL;
    if (!reverb)
        return;

    keyon_spu_write_checked(ps1, KEYON_SPU_REVERB_BASE,
                            (KEYON_SPU_RAM_BYTES - reverb->bytes) / KEYON_SPU_ADDRESS_UNIT);
    for (uint32_t i = 0; i < KEYON_SPU_REVERB_REGISTERS; i++)
        keyon_spu_write(ps1, KEYON_SPU_REVERB_SETTINGS + 2 * i,
                        reverb->settings[i / 2] >> 16 * (i % 2) & 0xFFFF);
    keyon_spu_change_control(ps1, 0, KEYON_SPU_CONTROL_REVERB);
    set_reverb_volume(ps1, reverb->volume & 0x7FFF);
}
