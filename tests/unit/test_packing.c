// Random projects of banks and sets, in just the sound RAM that their fullest set needs.
#include "support/monkey.h"
#include "targets/sampled/sampled.h"

#include <string.h>

enum { MOST_SOUNDS = 14, MOST_BANKS = 7, STEPS = 60 };

typedef enum family {
    LEVELS,   // any sharing, but no `with`
    PAIRS,    // any banks two at a time, sharing only with the one that is always loaded
    ANYTHING, // any sharing and any sets
} family;

static void append_sounds(GString *text, GRand *random, int count)
{
    g_string_append(text, "sounds:\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "  s%d: {synth: {pitch: %dHz, length: %dms}, rate: 8000}\n", i,
                               200 + 50 * i, g_rand_int_range(random, 20, 500));
}

static void append_with(GString *text, GRand *random, family kind, int banks)
{
    int sets = kind == LEVELS ? 0 : g_rand_int_range(random, 0, 3);
    for (int set = 0; set < sets; set++) {
        g_string_append_printf(text, "%s[b%d", set ? ", " : ", with: [",
                               g_rand_int_range(random, 0, banks));
        if (kind == ANYTHING && !g_rand_int_range(random, 0, 4))
            g_string_append_printf(text, ", b%d", g_rand_int_range(random, 0, banks));
        g_string_append(text, set + 1 == sets ? "]]" : "]");
    }
}

// Sounds that no bank lists are always loaded, as is the first.
static char *random_project(GRand *random, family kind)
{
    int banks = g_rand_int_range(random, 2, MOST_BANKS + 1);
    int sounds = g_rand_int_range(random, banks + 1, MOST_SOUNDS + 1);
    GString *text = g_string_new("");
    append_sounds(text, random, sounds);
    g_string_append(text, "banks:\n  common: {sounds: [s0], always: true}\n");
    for (int bank = 0; bank < banks; bank++) {
        g_string_append_printf(text, "  b%d: {sounds: [s%d", bank, bank + 1);
        for (int sound = 0; sound < sounds; sound++) {
            bool may_have = kind != PAIRS || !sound || (sound - 1) % banks == bank;
            if (may_have && !g_rand_int_range(random, 0, 3))
                g_string_append_printf(text, ", s%d", sound);
        }
        g_string_append_c(text, ']');
        append_with(text, random, kind, banks);
        g_string_append(text, "}\n");
    }
    return g_string_free(text, false);
}

static json_int_t spare_bytes(const rig *game)
{
    json_t *memory = json_object_get(game->build->report, "memory");
    return json_integer_value(json_object_get(memory, "total")) -
           json_integer_value(json_object_get(memory, "used"));
}

// Each sound of each loaded bank points at its own data.
static void check_sound_ram(rig *game)
{
    const sampled_build *build = sampled_of(game->build);
    keyon_client *client = keyon_client_of(&game->audio);
    const uint8_t *ram = (const uint8_t *)desktop_board(&game->audio)->chip.ram;
    for (int slot = 0; slot < KEYON_MOST_LOADED_BANKS; slot++) {
        const keyon_bank *bank = keyon_loaded_tables(client, &client->banks[slot]);
        for (uint32_t i = 0; bank && i < bank->sounds.count; i++) {
            const keyon_sound *sound = KEYON_SPAN_ITEMS(const keyon_sound, bank, bank->sounds) + i;
            GBytes *data = g_array_index(build->encodings, sampled_encoding, sound->id - 1).data;
            assert_memory_equal(ram + keyon_bank_sample(bank, sound->first_sample)->address,
                                g_bytes_get_data(data, NULL), g_bytes_get_size(data));
        }
    }
}

// From set to set, keeping the banks that both have, and loading the rest in any order.
static void walk_through_sets(rig *game, GRand *random)
{
    const sampled_build *build = sampled_of(game->build);
    int banks = (int)build->banks->len;
    for (int step = 0; step < STEPS; step++) {
        const bank_set *set = &g_array_index(build->sets, bank_set,
                                             g_rand_int_range(random, 0, (int)build->sets->len));
        for (int bank = 0; bank < banks; bank++) {
            if (!bank_set_has(set, bank))
                keyon_unload_bank(&game->audio, bank);
        }
        for (int i = 0, first = g_rand_int_range(random, 0, banks); i < banks; i++) {
            if (bank_set_has(set, (first + i) % banks))
                assert_int_equal(rig_load(game, (first + i) % banks), KEYON_OK);
        }
        check_sound_ram(game);
    }
}

static void check_family(family kind, int spare_percent)
{
    for (guint32 seed = 0; seed < monkey_seed_count(40); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *text = random_project(random, kind);
        g_autoptr(rig) roomy = rig_compile(text, NULL);
        const sampled_build *build = sampled_of(roomy->build);
        json_int_t needed = build->samples_end - build->samples_start - spare_bytes(roomy);
        json_int_t reserve = (spare_bytes(roomy) - needed * spare_percent / 100) & -KEYON_BANK_UNIT;
        g_autofree char *tight = g_strdup_printf("ps1: {reserve: %lld}\n%s", reserve, text);
        g_autoptr(rig) game = rig_compile(tight, NULL);
        walk_through_sets(game, random);
    }
}

TEST(levels_that_share_sounds_fit_to_the_last_byte)
{
    check_family(LEVELS, 0);
}

TEST(any_pairs_of_banks_fit_to_the_last_byte)
{
    check_family(PAIRS, 0);
}

TEST(any_sharing_among_any_sets_fits_with_some_room_to_spare)
{
    check_family(ANYTHING, 25);
}

TEST(any_three_of_five_fighters_fit_beside_a_stage)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("ps1: {reserve: 450KiB}\nsounds:\n");
    for (int i = 0; i < 6; i++)
        g_string_append_printf(text, "  s%d: {synth: {pitch: %dHz, length: 550ms}}\n", i, 200 + i);
    g_string_append(text, "banks:\n  f0: [s0]\n  f1: [s1]\n  f2: [s2]\n  f3: [s3]\n  f4: [s4]\n"
                          "  stage: {sounds: [s5], with: [");
    for (unsigned fighters = 0; fighters < 32; fighters++) {
        if (__builtin_popcount(fighters) != 3)
            continue;
        g_string_append_c(text, '[');
        for (unsigned rest = fighters; rest; rest &= rest - 1)
            g_string_append_printf(text, "f%d,", __builtin_ctz(rest));
        g_string_append(text, "],");
    }
    g_autoptr(rig) game = rig_compile(g_string_append(text, "]}\n")->str, NULL);
    assert_true(spare_bytes(game) < 4096);
    walk_through_sets(game, random);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_that_share_sounds_fit_to_the_last_byte),
        cmocka_unit_test(any_pairs_of_banks_fit_to_the_last_byte),
        cmocka_unit_test(any_sharing_among_any_sets_fits_with_some_room_to_spare),
        cmocka_unit_test(any_three_of_five_fighters_fit_beside_a_stage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
