// The controller in port A, polled over the Maple bus.
#include "soundtest/dreamcast/system.h"

#include "soundtest/common/platform.h"

#define MAPLE(offset) REGISTER32(0xA05F6C00 + (offset))

enum { DMA_ADDRESS = 0x04, TRIGGER = 0x10, ENABLE = 0x14, BUSY = 0x18, SPEED = 0x80, GUARD = 0x8C };

enum {
    ALL_OF_MAIN_RAM = 0x6155404F,
    TIMEOUT_1_MS = 50000,
    PORT_A_DEVICE = 0x20,
    GET_CONDITION = 9,
    HERE_IS_DATA = 8,
    CONTROLLER = 0x01000000,
    PHYSICAL_MASK = 0x1FFFFFFF,
    TRIGGER_PULLED = 0x80,
};
#define LAST_TRANSFER 0x80000000U

typedef struct transfer {
    uint32_t control, reply_address, header, function, unused[4];
    uint32_t reply_header, reply_function, condition;
} transfer;

extern volatile transfer maple_memory;

const platform_labels PLATFORM_LABELS = {"A", "B", "X", "Y", "L R"};

static const struct {
    uint32_t pad_bit, button;
} buttons[] = {{1 << 1, BUTTON_STOP},   {1 << 2, BUTTON_PLAY},  {1 << 4, BUTTON_UP},
               {1 << 5, BUTTON_DOWN},   {1 << 6, BUTTON_LEFT},  {1 << 7, BUTTON_RIGHT},
               {1 << 9, BUTTON_OPTION}, {1 << 10, BUTTON_PAUSE}};

static uint32_t down;

static void ask(void)
{
    maple_memory.control = LAST_TRANSFER | 1; // one word follows the header
    maple_memory.reply_address = (uintptr_t)&maple_memory.reply_header & PHYSICAL_MASK;
    maple_memory.header = 1 << 24 | PORT_A_DEVICE << 8 | GET_CONDITION;
    maple_memory.function = CONTROLLER;
    maple_memory.reply_header = 0;
    MAPLE(DMA_ADDRESS) = (uintptr_t)&maple_memory & PHYSICAL_MASK;
    MAPLE(BUSY) = 1;
}

void pad_start(void)
{
    MAPLE(GUARD) = ALL_OF_MAIN_RAM;
    MAPLE(TRIGGER) = 0;
    MAPLE(SPEED) = (uint32_t)TIMEOUT_1_MS << 16;
    MAPLE(ENABLE) = 1;
    ask();
}

// The buttons are active low; above them are the right trigger and the left.
static uint32_t buttons_in(uint32_t condition)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < sizeof buttons / sizeof *buttons; i++)
        found |= condition & buttons[i].pad_bit ? 0 : buttons[i].button;
    found |= condition >> 16 & TRIGGER_PULLED ? BUTTON_NEXT_PAGE : 0;
    found |= condition >> 24 & TRIGGER_PULLED ? BUTTON_PREVIOUS_PAGE : 0;
    return found;
}

// Reports the answer to the last frame's question, so that nothing waits for the bus.
uint32_t platform_buttons(void)
{
    if (!(MAPLE(BUSY) & 1)) {
        bool answered = (maple_memory.reply_header & 0xFF) == HERE_IS_DATA;
        down = answered ? buttons_in(maple_memory.condition) : 0;
        ask();
    }
    return down;
}
