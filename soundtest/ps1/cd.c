#include "ps1/cd.h"

#include "ps1/system.h"

// The first port selects which of four banks the other three write to.
#define CD_BANK PORT8(0x800)
#define CD_STATUS PORT8(0x800)
#define CD_COMMAND PORT8(0x801) // bank 0
#define CD_RESPONSE PORT8(0x801)
#define CD_PARAMETER PORT8(0x802)      // bank 0
#define CD_INTERRUPT_MASK PORT8(0x802) // bank 1
#define CD_REQUEST PORT8(0x803)        // bank 0
#define CD_INTERRUPT PORT8(0x803)      // bank 1
#define CD_BUS_DELAY PORT32(0x018)
#define COMMON_BUS_DELAY PORT32(0x020)
#define DMA_ADDRESS PORT32(0x0B0)
#define DMA_WORDS PORT32(0x0B4)
#define DMA_CONTROL PORT32(0x0B8)

enum {
    STATUS_HAS_RESPONSE = 1 << 5,
    STATUS_HAS_DATA = 1 << 6,
    REQUEST_DATA = 1 << 7,
    ALL_INTERRUPTS = 0x1F,
    DMA_RUNNING = 1 << 24,
    DMA_NOW = 1 << 28,
    CLOCK_PERIOD_US = 7740,
};

void keyon_cd_send(uint8_t command, const uint8_t *parameters, uint32_t count)
{
    CD_BANK = 0;
    for (uint32_t i = 0; i < count; i++)
        CD_PARAMETER = parameters[i];
    CD_COMMAND = command;
}

// The CPU stands still until it is over.
void keyon_cd_take_words(uint32_t *to, uint32_t count)
{
    while (!(CD_STATUS & STATUS_HAS_DATA)) {
    }
    DMA_ADDRESS = (uintptr_t)to;
    DMA_WORDS = count;
    DMA_CONTROL = DMA_RUNNING | DMA_NOW;
    while (DMA_CONTROL & DMA_RUNNING) {
    }
    MEMORY_BARRIER();
}

static void on_interrupt(void)
{
    uint8_t response[KEYON_CD_RESPONSE_BYTES] = {0};
    CD_BANK = 1;
    keyon_cd_answer answer = CD_INTERRUPT & 7;
    for (uint32_t i = 0; i < sizeof response && (CD_STATUS & STATUS_HAS_RESPONSE); i++)
        response[i] = CD_RESPONSE;
    if (answer == KEYON_CD_SECTOR_READY && keyon_cd_wants_sector()) {
        // Asked for before the acknowledgement, the data is surely this interrupt's.
        CD_BANK = 0;
        CD_REQUEST = 0;
        CD_REQUEST = REQUEST_DATA;
        CD_BANK = 1;
    }
    CD_INTERRUPT = ALL_INTERRUPTS;
    keyon_cd_on_answer(answer, response);
}

static void on_clock(void)
{
    keyon_cd_on_clock(CLOCK_PERIOD_US);
}

void cd_start(void)
{
    enum { FULL = 0x80, APPLY = 0x20 };
    CD_BUS_DELAY = 0x00020943; // as the BIOS sets them for its own reads
    COMMON_BUS_DELAY = 0x0000132C;
    CD_BANK = 1;
    CD_INTERRUPT = ALL_INTERRUPTS;
    CD_INTERRUPT_MASK = ALL_INTERRUPTS;
    // The drive's mixer: left to left, left to right, right to right, right to left.
    CD_BANK = 2;
    PORT8(0x802) = FULL;
    PORT8(0x803) = 0;
    CD_BANK = 3;
    PORT8(0x801) = FULL;
    PORT8(0x802) = 0;
    PORT8(0x803) = APPLY;

    system_on_interrupt(INTERRUPT_CD, on_interrupt);
    system_on_clock(on_clock);
}
