// What lets the bank format grow: sections, required features, and the first of each.
#include "support/runtime_rig.h"

#include <math.h>
#include <string.h>

enum { TONE = 1, HUM };
enum { NEW_FEATURE = 1 << 20 };

static const char PROJECT[] = "buses: {sfx: {volume: -6dB}}\n"
                              "banks: {common: {sounds: tone, always: true}, level: hum}\n"
                              "sounds:\n"
                              "  tone: {file: tone.wav, loop: true, delay: 30ms}\n"
                              "  hum: {file: hum.wav, rate: 4000, loop: true, delay: 30ms}\n";

static rig *compile(void **state, const char *text)
{
    return *state ? rig_compile_dreamcast(text, NULL) : rig_compile(text, NULL);
}

// A copy of a bank to change.
typedef struct edited_bank {
    keyon_bank_header header;
    uint32_t words[];
} edited_bank;

static edited_bank *copy_bank(rig *game, unsigned bank)
{
    size_t size;
    const void *bytes = g_bytes_get_data(rig_bank(game, bank), &size);
    return g_memdup2(bytes, size);
}

static keyon_bank *tables_of(edited_bank *bank)
{
    return (keyon_bank *)(bank->words + bank->header.project_words);
}

static keyon_result load_edited(rig *game, edited_bank *bank)
{
    keyon_bank_header *header = &bank->header;
    header->project_checksum = keyon_checksum(0, bank->words, header->project_words);
    header->table_checksum = keyon_checksum(0, (uint32_t *)tables_of(bank), header->table_words);
    header->header_checksum = keyon_checksum(0, (uint32_t *)header, KEYON_WORDS_OF(*header) - 1);
    return keyon_load_bank(&game->audio, bank, header->total_bytes);
}

static keyon_section *sections_of(edited_bank *bank, bool of_project)
{
    return of_project ? (keyon_section *)((keyon_project *)bank->words + 1)
                      : (keyon_section *)(tables_of(bank) + 1);
}

// Puts an unknown section first in a block's list. The list grows over the first section's words,
// so those move to the padding at the block's end.
static void add_unknown_section(edited_bank *bank, bool of_project)
{
    keyon_bank_header *header = &bank->header;
    uint16_t *count = of_project ? &header->project_sections : &header->table_sections;
    uint32_t *block = of_project ? bank->words : (uint32_t *)tables_of(bank);
    uint32_t end = of_project ? header->project_words : header->table_words;
    keyon_section *list = sections_of(bank, of_project);
    uint32_t list_end = (uint32_t)((uint32_t *)(list + *count + 1) - block);
    for (keyon_section *each = list; each < list + *count; each++) {
        if (each->words.offset >= list_end)
            continue;
        end -= each->words.count;
        for (uint32_t i = 0; i < each->words.count; i++) {
            assert_int_equal(block[end + i], 0);
            block[end + i] = block[each->words.offset + i];
        }
        each->words.offset = end;
    }
    list[(*count)++] = list[0];
    list[0] = (keyon_section){KEYON_FOURCC('N', 'E', 'X', 'T'), {1, 5}};
}

static edited_bank *pad_tables(edited_bank *bank)
{
    uint32_t end = sizeof *bank + 4 * (bank->header.project_words + bank->header.table_words);
    uint8_t *bytes = g_realloc(bank, bank->header.total_bytes + KEYON_BANK_UNIT);
    bank = (edited_bank *)bytes;
    memmove(bytes + end + KEYON_BANK_UNIT, bytes + end, bank->header.total_bytes - end);
    memset(bytes + end, 0, KEYON_BANK_UNIT);
    bank->header.table_words += KEYON_BANK_UNIT_WORDS;
    bank->header.total_bytes += KEYON_BANK_UNIT;
    return bank;
}

static void play_tone(rig *game)
{
    if (game->dreamcast)
        dreamcast_board_begin(game->dreamcast);
    keyon_play(&game->audio, TONE, NULL);
    rig_run(game, 8);
}

TEST(sections_that_the_driver_does_not_know_change_nothing)
{
    g_autoptr(rig) plain = compile(state, PROJECT);
    assert_int_equal(rig_load(plain, 0), KEYON_OK);
    play_tone(plain);
    assert_true(rig_peak(plain, 1) > 4000);

    g_autoptr(rig) game = compile(state, PROJECT);
    g_autofree edited_bank *bank = pad_tables(copy_bank(game, 0));
    add_unknown_section(bank, true);
    add_unknown_section(bank, false);
    assert_int_equal(load_edited(game, bank), KEYON_OK);
    play_tone(game);
    assert_memory_equal(game->left->data, plain->left->data, plain->left->len * sizeof(int16_t));
}

// As a later Keyon might write it, with a kind of sound and chip words that are new.
static edited_bank *copy_with_new_feature(rig *game, unsigned index)
{
    edited_bank *bank = copy_bank(game, index);
    keyon_bank *tables = tables_of(bank);
    keyon_span names =
        keyon_find_section(tables + 1, bank->header.table_sections, KEYON_SECTION_FEATURES);
    KEYON_SPAN_ITEMS(keyon_feature_name, tables, names)
    [1] = (keyon_feature_name){NEW_FEATURE, "layered sounds"};
    KEYON_SPAN_ITEMS(keyon_sound, tables, tables->sounds)->kind = KEYON_KIND_COUNT;
    tables->sample_words++;
    bank->header.features ^= KEYON_FEATURE_DELAYS | NEW_FEATURE;
    return bank;
}

TEST(a_feature_that_the_driver_lacks_is_refused_by_name)
{
    g_autoptr(rig) game = compile(state, PROJECT);
    g_autofree edited_bank *first = copy_with_new_feature(game, 0);
    ((keyon_project *)first->words)->bus_keys.count = KEYON_MOST_BUSES + 1;
    assert_int_equal(load_edited(game, first), KEYON_ERROR_FEATURE);
    assert_string_equal(keyon_missing_feature(&game->audio), "layered sounds");
    assert_false(keyon_bank_is_loaded(&game->audio, 0));

    assert_int_equal(rig_load(game, 0), KEYON_OK);
    assert_string_equal(keyon_missing_feature(&game->audio), "");
    g_autofree edited_bank *second = copy_with_new_feature(game, 1);
    assert_int_equal(load_edited(game, second), KEYON_ERROR_FEATURE);
    assert_string_equal(keyon_missing_feature(&game->audio), "layered sounds");
    play_tone(game);
    assert_true(rig_peak(game, 1) > 4000);

    // Without the feature to explain them, the same tables are damaged.
    second->header.features ^= NEW_FEATURE;
    assert_int_equal(load_edited(game, second), KEYON_ERROR_DAMAGED);
}

TEST(a_section_must_lie_within_its_block)
{
    g_autoptr(rig) game = compile(state, PROJECT);
    for (int of_project = 2; of_project--;) {
        g_autofree edited_bank *bank = copy_bank(game, 0);
        keyon_span *words = &sections_of(bank, of_project)->words;
        uint32_t end = of_project ? bank->header.project_words : bank->header.table_words;
        words->count = end - words->offset + 1;
        assert_int_equal(load_edited(game, bank), KEYON_ERROR_DAMAGED);
        words->count--;
        assert_int_equal(load_edited(game, bank), KEYON_OK);
        keyon_unload_bank(&game->audio, 0);
    }
}

// ---- Buses' volumes ----

static rig *compile_mix(void **state, int master_db, int bus_db, int sound_db)
{
    g_autofree char *text =
        g_strdup_printf("buses: {master: {volume: %ddB}, sfx: {volume: %ddB}}\n"
                        "sounds: {tone: {file: tone.wav, loop: true, volume: %ddB}}\n",
                        master_db, bus_db, sound_db);
    return compile(state, text);
}

static int peak_of_tone(rig *game)
{
    assert_int_equal(rig_load(game, 0), KEYON_OK);
    play_tone(game);
    return rig_peak(game, 2);
}

TEST(a_bus_volume_is_in_the_project_block_and_not_in_the_samples)
{
    g_autoptr(rig) plain = compile_mix(state, 0, 0, -9);
    g_autofree edited_bank *unity = copy_bank(plain, 0);
    assert_int_equal(unity->header.features | unity->header.project_sections, 0);
    for (int db = -20; db <= 9; db += 29) {
        g_autoptr(rig) game = compile_mix(state, 0, db, -9);
        g_autofree edited_bank *bank = copy_bank(game, 0);
        assert_int_equal(bank->header.features, KEYON_FEATURE_BUS_VOLUMES);
        assert_int_equal(keyon_bank_sample(tables_of(bank), 0)->gain,
                         keyon_bank_sample(tables_of(unity), 0)->gain);
    }
}

TEST(decibels_sound_the_same_on_the_master_the_bus_or_the_sound)
{
    static const int MIXES[][3] = {{-6, 0, 0},   {0, -6, 0},    {-3, 6, -9},  {9, -3, -12},
                                   {0, -30, 24}, {-40, 10, 24}, {24, 12, -42}};
    g_autoptr(rig) plain = compile_mix(state, 0, 0, -6);
    int wanted = peak_of_tone(plain);
    for (size_t i = 0; i < G_N_ELEMENTS(MIXES); i++) {
        g_autoptr(rig) game = compile_mix(state, MIXES[i][0], MIXES[i][1], MIXES[i][2]);
        // The AICA's level has steps of up to 0.5 dB.
        assert_true(fabs(20 * log10((double)peak_of_tone(game) / wanted)) < (*state ? 0.55 : 0.1));
    }
}

TEST(a_bus_volume_goes_with_its_project)
{
    g_autoptr(rig) game = compile_mix(state, -6, -6, 0);
    g_autoptr(rig) other = compile_mix(state, 0, 0, 0);
    int quiet = peak_of_tone(game), loud = peak_of_tone(other);
    assert_true(3 * quiet < loud);
    keyon_unload_bank(&game->audio, 0);
    g_autofree edited_bank *bank = copy_bank(other, 0);
    assert_int_equal(load_edited(game, bank), KEYON_OK);
    keyon_play(&game->audio, TONE, NULL);
    rig_run(game, 8);
    assert_in_range(rig_peak(game, 2), loud * 0.99, loud * 1.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_CONSOLES(sections_that_the_driver_does_not_know_change_nothing),
        ON_BOTH_CONSOLES(a_feature_that_the_driver_lacks_is_refused_by_name),
        ON_BOTH_CONSOLES(a_section_must_lie_within_its_block),
        ON_BOTH_CONSOLES(a_bus_volume_is_in_the_project_block_and_not_in_the_samples),
        ON_BOTH_CONSOLES(decibels_sound_the_same_on_the_master_the_bus_or_the_sound),
        ON_BOTH_CONSOLES(a_bus_volume_goes_with_its_project),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
