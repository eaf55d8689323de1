// Loading, refusing and unloading banks.
#include "support/runtime_rig.h"

#include <string.h>

enum { TONE = 1, HUM, SAME_HUM, PAIR };
enum { COMMON, BEACH, CAVE };

static const char PROJECT[] = "ps1: {reverb: room, reserve: 1KiB}\n"
                              "buses: {sfx: {ducks: {music: -6dB}}, music: {volume: -3dB}}\n"
                              "ambience: [hum]\n"
                              "banks:\n"
                              "  common: {sounds: [tone, same-hum], always: true}\n"
                              "  beach: [hum]\n"
                              "  cave: [pair]\n"
                              "sounds:\n"
                              "  tone: {file: tone.wav, loop: true, reverb: true, delay: 1ms}\n"
                              "  hum: {file: hum.wav, rate: 4000, loop: true}\n"
                              "  same-hum: {file: hum.wav, rate: 4000, loop: true, volume: -3dB}\n"
                              "  pair: {file: pair.wav, channels: 2}\n";

TEST(a_bank_loads_the_same_in_pieces_of_any_size_and_alignment)
{
    g_autoptr(rig) whole = rig_new(PROJECT);
    size_t size = g_bytes_get_size(rig_bank(whole, COMMON));
    g_autofree uint8_t *padded = g_malloc0(size + 2048);
    memcpy(padded + 1, g_bytes_get_data(rig_bank(whole, COMMON), NULL), size);
    const size_t pieces[] = {1, 3, 63, 64, 100, 2048};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        g_autoptr(rig) game = rig_compile(PROJECT, NULL);
        keyon_begin_bank(&game->audio);
        for (size_t done = 0; done < size; done += pieces[i])
            assert_int_equal(keyon_feed_bank(&game->audio, padded + 1 + done, pieces[i]), KEYON_OK);
        assert_int_equal(keyon_finish_bank(&game->audio), KEYON_OK);
        assert_memory_equal(game->tables, whole->tables, sizeof game->tables);
        assert_memory_equal(desktop_board(&game->audio)->chip.ram,
                            desktop_board(&whole->audio)->chip.ram, KEYON_SPU_RAM_BYTES);
    }
}

TEST(swapping_banks_leaves_the_others_playing)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    g_autoptr(rig) undisturbed = rig_new(PROJECT);
    keyon_play(&undisturbed->audio, SAME_HUM, NULL);
    rig_run(undisturbed, 12);
    keyon_play(&game->audio, SAME_HUM, NULL);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(rig_load(game, BEACH + i % 2), KEYON_OK);
        assert_int_equal(rig_load(game, BEACH + i % 2), KEYON_OK);
        assert_int_equal(rig_load(game, CAVE - i % 2), KEYON_ERROR_CONFLICT);
        keyon_play_options silent = KEYON_PLAY_DEFAULTS;
        silent.volume = 0;
        keyon_handle own = keyon_play(&game->audio, i % 2 ? PAIR : HUM, &silent);
        keyon_handle other = keyon_play(&game->audio, i % 2 ? HUM : PAIR, &silent);
        rig_run(game, 2);
        assert_int_equal(rig_state(game, own), KEYON_PLAYING);
        assert_int_equal(rig_state(game, other), KEYON_REFUSED);
        assert_int_equal(keyon_unload_bank(&game->audio, BEACH + i % 2), KEYON_OK);
        assert_int_equal(rig_state(game, own), KEYON_ENDED);
        rig_run(game, 1);
    }
    assert_memory_equal(game->left->data, undisturbed->left->data,
                        game->left->len * sizeof(int16_t));
    assert_int_equal(keyon_unload_bank(&game->audio, CAVE), KEYON_ERROR_NO_BANK);
}

// A level's load keeps the game from ticking, and then makes one tick very long.
TEST(an_unloaded_sound_dies_away_without_waiting_for_a_tick)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_play(&game->audio, SAME_HUM, NULL);
    rig_run(game, 3);
    keyon_unload_bank(&game->audio, COMMON);
    int16_t loading[2 * RIG_FRAME_SAMPLES];
    keyon_render(&game->audio, loading, RIG_FRAME_SAMPLES);
    assert_int_equal(rig_voice_register(game, 0, KEYON_SPU_ENVELOPE), 0);
    keyon_tick(&game->audio, 2000000);
    assert_int_equal(rig_counters(game).hardware_timeouts, 0);
    assert_int_equal(rig_counters(game).voices_in_use, 0);
}

TEST(a_load_that_leant_on_a_bank_fails_when_that_bank_goes)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    size_t size;
    const void *bytes = g_bytes_get_data(rig_bank(game, BEACH), &size);
    keyon_begin_bank(&game->audio);
    assert_int_equal(keyon_feed_bank(&game->audio, bytes, size), KEYON_OK);
    keyon_unload_bank(&game->audio, COMMON);
    assert_int_equal(keyon_finish_bank(&game->audio), KEYON_ERROR_CONFLICT);
    assert_int_equal(rig_load(game, BEACH), KEYON_OK);
}

TEST(any_damage_or_cut_is_refused_and_a_good_bank_still_loads)
{
    g_autoptr(rig) game = rig_compile(PROJECT, NULL);
    size_t size = g_bytes_get_size(rig_bank(game, COMMON));
    g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(rig_bank(game, COMMON), NULL), size);
    for (size_t at = 0; at < size; at += at < 1024 ? 1 : 61) {
        bytes[at] ^= 0x40;
        assert_int_equal(keyon_load_bank(&game->audio, bytes, size),
                         at / 4 == 1 ? KEYON_ERROR_VERSION : KEYON_ERROR_DAMAGED);
        bytes[at] ^= 0x40;
        g_autofree uint8_t *cut = g_memdup2(bytes, at);
        assert_int_equal(keyon_load_bank(&game->audio, cut, at), KEYON_ERROR_DAMAGED);
        assert_false(keyon_bank_is_loaded(&game->audio, COMMON));
    }
    assert_int_equal(rig_load(game, COMMON), KEYON_OK);
}

static void renew_checksums(uint32_t *words, const keyon_bank_header *good)
{
    keyon_bank_header *header = (keyon_bank_header *)words;
    const uint32_t *project_block = words + KEYON_WORDS_OF(*header);
    header->project_checksum = keyon_checksum(0, project_block, good->project_words);
    header->table_checksum =
        keyon_checksum(0, project_block + good->project_words, good->table_words);
    header->header_checksum = keyon_checksum(0, words, KEYON_WORDS_OF(*header) - 1);
}

// The sanitizers are the judges here.
TEST(wrong_tables_with_right_checksums_are_refused_or_harmless)
{
    g_autoptr(rig) game = rig_compile(PROJECT, NULL);
    size_t size;
    const keyon_bank_header *good = g_bytes_get_data(rig_bank(game, COMMON), &size);
    const uint32_t values[] = {0, 1, 70, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
    unsigned refused = 0, accepted = 0;
    for (uint32_t word = 0; word < 16 + good->project_words + good->table_words; word++) {
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            g_autofree uint32_t *words = g_memdup2(good, size);
            words[word] = values[i];
            renew_checksums(words, good);
            bool is_loaded = keyon_load_bank(&game->audio, words, size) == KEYON_OK;
            keyon_handle tone = keyon_play(&game->audio, TONE, NULL);
            keyon_set_loops(&game->audio, tone, KEYON_LOOPS_REPLACE, 2);
            keyon_select_ambience(&game->audio, 1, 10);
            for (int tick = 0; tick < 3; tick++) {
                keyon_tick(&game->audio, RIG_FRAME_US);
                rig_status(game, tone);
            }
            keyon_unload_bank(&game->audio, ((keyon_bank_header *)words)->bank);
            *(is_loaded ? &accepted : &refused) += 1;
        }
    }
    assert_true(refused > 200 && accepted > 200);
}

static keyon_result load_changed(rig *game, void (*change)(keyon_bank *tables))
{
    size_t size;
    const keyon_bank_header *good = g_bytes_get_data(rig_bank(game, 0), &size);
    g_autofree uint32_t *words = g_memdup2(good, size);
    keyon_unload_bank(&game->audio, 0);
    change((keyon_bank *)(words + KEYON_WORDS_OF(*good) + good->project_words));
    renew_checksums(words, good);
    return keyon_load_bank(&game->audio, words, size);
}

static void put_samples_over_tables(keyon_bank *tables)
{
    KEYON_SPAN_ITEMS(keyon_segment, tables, tables->segments)->address = KEYON_AICA_TABLES;
}

static void put_data_over_sounds(keyon_bank *tables)
{
    KEYON_SPAN_ITEMS(keyon_sound, tables, tables->sounds)->data = tables->sounds;
}

TEST(nothing_may_overwrite_what_has_been_checked)
{
    g_autoptr(rig) game = rig_new_dreamcast("sounds: {blip: {file: blip.wav}}");
    assert_int_equal(load_changed(game, put_samples_over_tables), KEYON_ERROR_DAMAGED);
    assert_int_equal(load_changed(game, put_data_over_sounds), KEYON_ERROR_DAMAGED);
    assert_int_equal(rig_load(game, 0), KEYON_OK);
}

// Flips bits in the first of the Dreamcast's DSP writes that `is_wanted` picks.
static keyon_result load_with_dsp_bits(rig *game, bool (*is_wanted)(uint32_t), uint32_t bits)
{
    size_t size;
    const keyon_bank_header *good = g_bytes_get_data(rig_bank(game, 0), &size);
    g_autofree uint32_t *words = g_memdup2(good, size);
    keyon_unload_bank(&game->audio, 0);
    keyon_project *block = (keyon_project *)(words + KEYON_WORDS_OF(*good));
    uint32_t *write = KEYON_SPAN_ITEMS(keyon_aica_project, block, block->chip)->dsp_writes + 1;
    while (!is_wanted(*write))
        write++;
    *write ^= bits;
    renew_checksums(words, good);
    return keyon_load_bank(&game->audio, words, size);
}

static bool places_delays(uint32_t write)
{
    return write >> 16 == AICA_DSP_RING;
}

static bool uses_delays(uint32_t write)
{
    return keyon_aica_write_uses_ram(write);
}

TEST(a_dsp_program_that_could_write_outside_its_delays_is_refused)
{
    g_autoptr(rig) game =
        rig_new_dreamcast("dreamcast: {echo: 100ms}\nsounds: {blip: {file: blip.wav}}");
    const uint32_t lower = 0x100, larger = 2 << AICA_DSP_RING_SIZE_SHIFT;
    const uint32_t to_a_return = (AICA_DSP_RING ^ AICA_RETURNS) << 16;
    const uint32_t to_a_channel = AICA_DSP_RING << 16;
    assert_int_equal(load_with_dsp_bits(game, places_delays, lower), KEYON_ERROR_DAMAGED);
    assert_int_equal(load_with_dsp_bits(game, places_delays, larger), KEYON_ERROR_DAMAGED);
    assert_int_equal(load_with_dsp_bits(game, places_delays, to_a_return), KEYON_ERROR_DAMAGED);
    assert_int_equal(load_with_dsp_bits(game, places_delays, to_a_channel), KEYON_ERROR_DAMAGED);
    assert_int_equal(load_with_dsp_bits(game, uses_delays, AICA_DSP_TABLE), KEYON_ERROR_DAMAGED);
    assert_int_equal(load_with_dsp_bits(game, uses_delays, 0), KEYON_OK);
}

TEST(a_bank_must_fit_what_the_game_lends)
{
    const keyon_config too_little[] = {{.table_words = 80},
                                       {.sound_ram_start = 0x18000},
                                       {.sound_ram_bytes = 0x40000},
                                       {.first_voice = 24, .voice_count = 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(too_little); i++) {
        g_autoptr(rig) game = rig_compile(PROJECT, &too_little[i]);
        assert_int_equal(rig_load(game, COMMON), KEYON_ERROR_MEMORY);
    }
}

TEST(another_projects_bank_loads_only_once_these_have_gone)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    g_autoptr(rig) other = rig_compile("sounds: {hum: {file: hum.wav, loop: true}}", NULL);
    size_t size;
    const void *bytes = g_bytes_get_data(rig_bank(other, 0), &size);
    keyon_play(&game->audio, TONE, NULL);
    rig_run(game, 3);
    assert_int_equal(keyon_load_bank(&game->audio, bytes, size), KEYON_ERROR_CONFLICT);
    keyon_unload_bank(&game->audio, COMMON);
    assert_int_equal(keyon_load_bank(&game->audio, bytes, size), KEYON_OK);
    rig_run(game, 3);
    assert_int_equal(rig_peak(game, 1), 0); // the reverb has gone with its project
    keyon_play(&game->audio, 1, NULL);
    rig_run(game, 3);
    assert_true(rig_peak(game, 1) > 14000);
}

TEST(shutdown_silences_everything_and_later_calls_do_nothing)
{
    g_autoptr(rig) game = rig_new(PROJECT);
    keyon_handle tone = keyon_play(&game->audio, TONE, NULL);
    rig_run(game, 5);
    keyon_shutdown(&game->audio);
    memset(game->tables, 0xFF, sizeof game->tables);
    uint32_t accesses = desktop_board(&game->audio)->accesses;
    keyon_play(&game->audio, TONE, NULL);
    assert_int_equal(rig_load(game, COMMON), KEYON_ERROR_MEMORY);
    rig_run(game, 2);
    assert_int_equal(rig_peak(game, 1), 0);
    assert_int_equal(rig_state(game, tone), KEYON_ENDED);
    assert_int_equal(desktop_board(&game->audio)->accesses, accesses);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bank_loads_the_same_in_pieces_of_any_size_and_alignment),
        cmocka_unit_test(swapping_banks_leaves_the_others_playing),
        cmocka_unit_test(an_unloaded_sound_dies_away_without_waiting_for_a_tick),
        cmocka_unit_test(a_load_that_leant_on_a_bank_fails_when_that_bank_goes),
        cmocka_unit_test(any_damage_or_cut_is_refused_and_a_good_bank_still_loads),
        cmocka_unit_test(wrong_tables_with_right_checksums_are_refused_or_harmless),
        cmocka_unit_test(nothing_may_overwrite_what_has_been_checked),
        cmocka_unit_test(a_dsp_program_that_could_write_outside_its_delays_is_refused),
        cmocka_unit_test(a_bank_must_fit_what_the_game_lends),
        cmocka_unit_test(another_projects_bank_loads_only_once_these_have_gone),
        cmocka_unit_test(shutdown_silences_everything_and_later_calls_do_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
