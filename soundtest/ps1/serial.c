#include "soundtest/ps1/serial.h"

#include "soundtest/common/font.h"
#include "soundtest/ps1/system.h"

#define SERIAL_DATA PORT8(0x040)
#define SERIAL_STATUS PORT16(0x044)
#define SERIAL_MODE PORT16(0x048)
#define SERIAL_CONTROL PORT16(0x04A)
#define SERIAL_BAUD PORT16(0x04E)

enum {
    STATUS_RECEIVED = 1 << 1,
    STATUS_ACKNOWLEDGING = 1 << 7,
    STATUS_ACKNOWLEDGED = 1 << 9,
    CONTROL_SEND = 1 << 0,
    CONTROL_SELECT = 1 << 1,
    CONTROL_CLEAR_FLAGS = 1 << 4,
    CONTROL_NOTE_ACKNOWLEDGE = 1 << 12,
    MODE_EIGHT_BITS = 0x0D,
    BAUD_250_KHZ = 0x88,

    ADDRESS_PAD = 0x01,
    ADDRESS_CARD = 0x81,
    PAD_POLL = 'B',
    CARD_READ = 'R',
    CARD_WRITE = 'W',
    CARD_GOOD = 'G',

    SETTLE_CLOCKS = CLOCK_PER_MS / 16,
    PATIENCE_CLOCKS = 2 * CLOCK_PER_MS, // Sony's cards take 1 ms over one byte of a read
};

const platform_labels PLATFORM_LABELS = {GLYPH_CROSS, GLYPH_CIRCLE, GLYPH_SQUARE, GLYPH_TRIANGLE,
                                         "L1 R1"};

static bool await_status(uint16_t bit, uint16_t wanted)
{
    // The turns bound the wait even if the timer has stopped.
    for (uint32_t start = system_clock(), turn = 0;; turn++) {
        // The time is read first, so that a long interrupt cannot pass for silence.
        bool is_late = system_clock() - start > PATIENCE_CLOCKS || turn > PATIENCE_CLOCKS;
        if ((SERIAL_STATUS & bit) == wanted)
            return true;
        if (is_late)
            return false;
    }
}

// Sends `bytes` and replaces each with its answer. Returns how many were exchanged: a device
// acknowledges every byte but its last.
static uint32_t exchange(uint8_t *bytes, uint32_t count)
{
    SERIAL_MODE = MODE_EIGHT_BITS;
    SERIAL_BAUD = BAUD_250_KHZ;
    SERIAL_CONTROL = CONTROL_SEND | CONTROL_SELECT | CONTROL_NOTE_ACKNOWLEDGE | CONTROL_CLEAR_FLAGS;
    (void)SERIAL_DATA; // drops a stale byte
    system_wait(SETTLE_CLOCKS);
    uint32_t done = 0;
    while (done < count) {
        SERIAL_DATA = bytes[done];
        if (!await_status(STATUS_RECEIVED, STATUS_RECEIVED))
            break;
        bytes[done++] = SERIAL_DATA;
        if (done == count || !await_status(STATUS_ACKNOWLEDGED, STATUS_ACKNOWLEDGED))
            break;
        await_status(STATUS_ACKNOWLEDGING, 0);
        SERIAL_CONTROL |= CONTROL_CLEAR_FLAGS;
    }
    SERIAL_CONTROL = 0;
    system_wait(SETTLE_CLOCKS);
    return done;
}

uint32_t platform_buttons(void)
{
    // By the pad's bits, which are low while a button is down.
    static const uint16_t MEANINGS[16] = {
        [4] = BUTTON_UP,      [5] = BUTTON_RIGHT,          [6] = BUTTON_DOWN,
        [7] = BUTTON_LEFT,    [10] = BUTTON_PREVIOUS_PAGE, [11] = BUTTON_NEXT_PAGE,
        [12] = BUTTON_OPTION, [13] = BUTTON_STOP,          [14] = BUTTON_PLAY,
        [15] = BUTTON_PAUSE,
    };
    uint8_t bytes[5] = {ADDRESS_PAD, PAD_POLL};
    if (exchange(bytes, sizeof bytes) < sizeof bytes)
        return 0;
    uint32_t buttons = 0;
    for (int bit = 0; bit < 16; bit++) {
        if (!(bytes[3 + bit / 8] >> bit % 8 & 1))
            buttons |= MEANINGS[bit];
    }
    return buttons;
}

// A frame travels with its number before it and the XOR of both after it.
enum { NUMBER_BYTES = 2, CHECKED_BYTES = NUMBER_BYTES + CARD_FRAME_BYTES };

static uint8_t check_byte(const uint8_t *numbered_frame)
{
    uint8_t check = 0;
    for (int i = 0; i < CHECKED_BYTES; i++)
        check ^= numbered_frame[i];
    return check;
}

static platform_store_result exchange_with_card(uint8_t *bytes, uint32_t count)
{
    uint32_t done = exchange(bytes, count);
    if (done <= 1)
        return PLATFORM_STORE_ABSENT;
    return done == count && bytes[count - 1] == CARD_GOOD ? PLATFORM_STORE_OK
                                                          : PLATFORM_STORE_DAMAGED;
}

platform_store_result card_read_frame(uint32_t frame, uint8_t *data)
{
    enum { ANSWER = 8 };
    uint8_t bytes[ANSWER + CHECKED_BYTES + 2] = {ADDRESS_CARD, CARD_READ, 0, 0, frame >> 8, frame};
    platform_store_result result = exchange_with_card(bytes, sizeof bytes);
    if (result != PLATFORM_STORE_OK)
        return result;
    const uint8_t *answer = bytes + ANSWER;
    if (answer[0] * 256u + answer[1] != frame || check_byte(answer) != answer[CHECKED_BYTES])
        return PLATFORM_STORE_DAMAGED;
    __builtin_memcpy(data, answer + NUMBER_BYTES, CARD_FRAME_BYTES);
    return PLATFORM_STORE_OK;
}

platform_store_result card_write_frame(uint32_t frame, const uint8_t *data)
{
    enum { REQUEST = 4 };
    uint8_t bytes[REQUEST + CHECKED_BYTES + 4] = {ADDRESS_CARD, CARD_WRITE, 0, 0,
                                                  frame >> 8,   frame};
    __builtin_memcpy(bytes + REQUEST + NUMBER_BYTES, data, CARD_FRAME_BYTES);
    bytes[REQUEST + CHECKED_BYTES] = check_byte(bytes + REQUEST);
    return exchange_with_card(bytes, sizeof bytes);
}
