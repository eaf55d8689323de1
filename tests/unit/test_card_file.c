// The sound test's memory-card file, on a card in memory that can lose power at any byte.
#include "support/unit.h"

#include "soundtest/ps1/card_file.c" // NOLINT(bugprone-suspicious-include): it is built only for the console

enum { RECORD_BYTES = 128 };

typedef struct memory_card {
    uint8_t frames[BLOCKS * BLOCK_FRAMES][CARD_FRAME_BYTES];
} memory_card;

static memory_card card;
static bool is_absent, ignores_writes;
static int bytes_until_cut;

platform_store_result card_read_frame(uint32_t frame, uint8_t *data)
{
    if (is_absent || bytes_until_cut == 0)
        return PLATFORM_STORE_ABSENT;
    memcpy(data, card.frames[frame], CARD_FRAME_BYTES);
    return PLATFORM_STORE_OK;
}

platform_store_result card_write_frame(uint32_t frame, const uint8_t *data)
{
    for (int i = 0; i < CARD_FRAME_BYTES && bytes_until_cut != 0 && !ignores_writes;
         i++, bytes_until_cut--)
        card.frames[frame][i] = data[i];
    return PLATFORM_STORE_OK;
}

static void set_entry(uint32_t block, uint8_t entry_state, uint32_t next)
{
    uint8_t *entry = memset(card.frames[block], 0, CARD_FRAME_BYTES);
    entry[0] = entry_state;
    write_le16(entry + ENTRY_NEXT, next);
    entry[CARD_FRAME_BYTES - 1] = xor_of(entry);
}

// Other games' saves fill the first `used` blocks.
static void insert_card(uint32_t used)
{
    memset(&card, 0x5A, sizeof card);
    memcpy(card.frames[0], (uint8_t[]){'M', 'C'}, 2);
    memset(card.frames[FIRST_BROKEN_LIST_FRAME], 0xFF, BROKEN_LIST_FRAMES * sizeof card.frames[0]);
    for (uint32_t block = 1; block < BLOCKS; block++)
        set_entry(block, block <= used ? STATE_FIRST : STATE_FREE, NO_NEXT);
    is_absent = ignores_writes = false;
    bytes_until_cut = -1;
    card_file_choose("castaway");
}

static void next_frame(void)
{
}

static platform_store_result save(uint8_t value)
{
    uint8_t record[RECORD_BYTES];
    return platform_save(memset(record, value, sizeof record), sizeof record, next_frame);
}

// The value that was saved, or minus the reason that there is none.
static int load(void)
{
    uint8_t record[CARD_FILE_MOST_BYTES];
    uint32_t size = sizeof record;
    platform_store_result result = platform_load(record, &size, next_frame);
    if (result != PLATFORM_STORE_OK)
        return -(int)result;
    assert_int_equal(size, RECORD_BYTES);
    assert_memory_equal(record, record + 1, RECORD_BYTES - 1);
    return record[0];
}

static void assert_only_block_changed(const memory_card *before, uint32_t block)
{
    for (uint32_t frame = 0; frame < BLOCKS * BLOCK_FRAMES; frame++) {
        if (!block || (frame != block && frame / BLOCK_FRAMES != block))
            assert_true(memcmp(card.frames[frame], before->frames[frame], CARD_FRAME_BYTES) == 0);
    }
}

TEST(each_project_gets_back_its_last_save)
{
    insert_card(3);
    assert_int_equal(load(), -PLATFORM_STORE_EMPTY);
    for (int value = 1; value < 5; value++) {
        card_file_choose("castaway");
        assert_int_equal(save(value), PLATFORM_STORE_OK);
        card_file_choose("other");
        assert_int_equal(save(value + 100), PLATFORM_STORE_OK);
        assert_int_equal(load(), value + 100);
        card_file_choose("castaway");
        assert_int_equal(load(), value);
    }
}

TEST(a_cut_at_any_byte_leaves_the_old_settings_or_the_new)
{
    static memory_card before;
    for (int earlier = 0; earlier < 3; earlier++) {
        insert_card(3);
        for (int value = 1; value <= earlier; value++)
            save(value);
        before = card;
        platform_store_result result = PLATFORM_STORE_ABSENT;
        for (int cut = 0; result != PLATFORM_STORE_OK; cut++) {
            card = before;
            bytes_until_cut = cut;
            result = save(9);
            bytes_until_cut = -1;
            int found = load();
            bool is_old = earlier ? found == earlier : found < 0;
            assert_true(found == 9 || (is_old && result != PLATFORM_STORE_OK));
            assert_only_block_changed(&before, 4);
            assert_int_equal(save(10), PLATFORM_STORE_OK);
            assert_int_equal(load(), 10);
            assert_only_block_changed(&before, 4);
        }
    }
}

static void assert_refused(platform_store_result reason)
{
    static memory_card before;
    before = card;
    assert_int_equal(save(1), reason);
    assert_only_block_changed(&before, 0);
}

TEST(a_card_that_cannot_take_it_says_why_and_is_left_alone)
{
    insert_card(15);
    assert_refused(PLATFORM_STORE_FULL);
    insert_card(3);
    is_absent = true;
    assert_refused(PLATFORM_STORE_ABSENT);
    insert_card(3);
    card.frames[0][0] = 0;
    assert_refused(PLATFORM_STORE_UNFORMATTED);
    insert_card(3);
    card.frames[2][ENTRY_NAME] ^= 1;
    assert_refused(PLATFORM_STORE_DAMAGED);
    insert_card(3);
    set_entry(3, STATE_FIRST, 3); // runs on into block 4, which is marked free
    assert_refused(PLATFORM_STORE_DAMAGED);
    insert_card(3);
    ignores_writes = true;
    assert_refused(PLATFORM_STORE_DAMAGED);
}

TEST(passes_over_deleted_saves_and_broken_frames)
{
    static memory_card before;
    insert_card(3);
    set_entry(4, STATE_FREE + 1, NO_NEXT);
    write_le32(card.frames[FIRST_BROKEN_LIST_FRAME], 5 * BLOCK_FRAMES + 7);
    before = card;
    assert_int_equal(save(1), PLATFORM_STORE_OK);
    assert_only_block_changed(&before, 6);
}

TEST(a_damaged_slot_gives_way_to_the_other)
{
    insert_card(0);
    save(1);
    save(2);
    card.frames[BLOCK_FRAMES + FIRST_SLOT_FRAME][SLOT_RECORD] ^= 1;
    assert_int_equal(load(), 1);
    card.frames[BLOCK_FRAMES + FIRST_SLOT_FRAME + SLOT_FRAMES][SLOT_RECORD] ^= 1;
    assert_int_equal(load(), -PLATFORM_STORE_DAMAGED);
}

TEST(a_save_follows_even_the_highest_sequence_number)
{
    insert_card(0);
    save(1);
    uint8_t record[RECORD_BYTES] = {0};
    write_slot(&(visit){.each_frame = next_frame, .block = 1}, 0, UINT32_MAX, record,
               sizeof record);
    assert_int_equal(load(), 0);
    assert_int_equal(save(7), PLATFORM_STORE_OK);
    assert_int_equal(load(), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_project_gets_back_its_last_save),
        cmocka_unit_test(a_cut_at_any_byte_leaves_the_old_settings_or_the_new),
        cmocka_unit_test(a_card_that_cannot_take_it_says_why_and_is_left_alone),
        cmocka_unit_test(passes_over_deleted_saves_and_broken_frames),
        cmocka_unit_test(a_damaged_slot_gives_way_to_the_other),
        cmocka_unit_test(a_save_follows_even_the_highest_sequence_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
