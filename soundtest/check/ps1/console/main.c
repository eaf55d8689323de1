// The PlayStation's self-check, on the console.
#include "ps1/bus.h"
#include "soundtest/check/ps1/checks.h"
#include "soundtest/ps1/game.h"
#include "soundtest/ps1/system.h"

uint32_t ps1_check_clock(void)
{
    return system_clock();
}

void ps1_check_wait(uint32_t us)
{
    system_wait(us * CLOCK_PER_MS / 1000);
}

void ps1_check_start_read(uint32_t *to, uint32_t bytes)
{
    PORT32(KEYON_PS1_SPU_TIMING) = 0x220931E1; // with any other, reads are garbled
    PORT32(KEYON_PS1_DMA_ADDRESS) = (uintptr_t)to;
    PORT32(KEYON_PS1_DMA_BLOCKS) =
        bytes / (4 * KEYON_PS1_DMA_BLOCK_WORDS) << 16 | KEYON_PS1_DMA_BLOCK_WORDS;
    PORT32(KEYON_PS1_DMA_CONTROL) = KEYON_PS1_DMA_RUNNING | KEYON_PS1_DMA_IN_BLOCKS;
}

int main(void)
{
    const soundtest *test = game_start();
    const payload_bank *bank = PAYLOAD_ITEMS(payload_bank, test->payload, banks);
    ps1_check_game game = {test->player.audio, payload_text(test->payload, bank->offset),
                           bank->size};
    check_main(&(check_program){"PlayStation", &PS1_CHECKS, PS1_CHECK_FUNCTIONS, &game});
}
