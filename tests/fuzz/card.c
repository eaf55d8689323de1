// The sound test's memory card. The input is the directory's entries, the start of the list of
// broken frames, and the first frame of each of the two slots, which every block has.
#include "fuzz.h"

#include "soundtest/ps1/card_file.c" // NOLINT(bugprone-suspicious-include): it is built only for the console

static uint8_t card[BLOCKS * BLOCK_FRAMES][CARD_FRAME_BYTES];

platform_store_result card_read_frame(uint32_t frame, uint8_t *data)
{
    memcpy(data, card[frame], CARD_FRAME_BYTES);
    return PLATFORM_STORE_OK;
}

// Another game's save, and the card's own header, are never written.
platform_store_result card_write_frame(uint32_t frame, const uint8_t *data)
{
    uint32_t block = frame < BLOCKS ? frame : frame / BLOCK_FRAMES;
    uint8_t name[NAME_BYTES] = {0};
    make_name(name);
    uint32_t state = read_le32(card[block]);
    g_assert(block && (same_bytes(card[block] + ENTRY_NAME, name, NAME_BYTES) ||
                       (state >= STATE_FREE && state <= STATE_LAST_DELETED)));
    memcpy(card[frame], data, CARD_FRAME_BYTES);
    return PLATFORM_STORE_OK;
}

// A check that the input leaves at zero is put right.
static void insert_card(const uint8_t *data, size_t size)
{
    enum { PIECE = 32, FRAMES = FIRST_BROKEN_LIST_FRAME + 1 };
    uint8_t pieces[FRAMES + 2][PIECE] = {0};
    memcpy(pieces, data, MIN(size, sizeof pieces));
    memset(card, 0, sizeof card);
    memset(card[FRAMES], 0xFF, sizeof card[0] * (BROKEN_LIST_FRAMES - 1));
    for (int frame = 0; frame < FRAMES; frame++) {
        memcpy(card[frame], pieces[frame], PIECE - 1);
        card[frame][CARD_FRAME_BYTES - 1] = xor_of(card[frame]) ^ pieces[frame][PIECE - 1];
    }
    for (int index = 0; index < 2; index++) {
        slot s = {0};
        memcpy(s.bytes, pieces[FRAMES + index], PIECE);
        uint32_t check = slot_check(&s, MIN(read_le32(s.bytes + SLOT_SIZE), CARD_FILE_MOST_BYTES));
        write_le32(s.bytes + SLOT_CHECK, read_le32(s.bytes + SLOT_CHECK) ^ check);
        for (uint32_t block = 1; block < BLOCKS; block++)
            memcpy(card[slot_frame(&(visit){.block = block}, index, 0)], s.bytes, PIECE);
    }
}

static void next_frame(void)
{
}

// What is saved is what is loaded next.
static void run_card(const uint8_t *data, size_t size)
{
    static const char SAVED[] = "the player's settings";
    card_file_choose("game");
    insert_card(data, size);
    uint8_t record[CARD_FRAME_BYTES];
    uint32_t record_size = sizeof record;
    accepted_inputs += platform_load(record, &record_size, next_frame) == PLATFORM_STORE_OK;
    if (platform_save(SAVED, sizeof SAVED, next_frame) != PLATFORM_STORE_OK)
        return;
    record_size = sizeof record;
    platform_store_result result = platform_load(record, &record_size, next_frame);
    g_assert(result == PLATFORM_STORE_OK && record_size == sizeof SAVED);
    g_assert(memcmp(record, SAVED, sizeof SAVED) == 0);
}

const harness CARD_HARNESS = {"card", run_card, false};
