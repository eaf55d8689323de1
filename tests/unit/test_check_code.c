// The self-check's code, from a console's results to their explanation.
#include "check/explain.h"
#include "soundtest/check/code.h"
#include "soundtest/common/platform.h"
#include "support/unit.h"
#include "targets/target.h"

#include <string.h>

static const check_item ITEMS[] = {
    {"starts", "It starts", "It runs.", "Silence.", .heard = NULL},
    {"delay", "Delay", "It is short.", "Clicks.", .measure = {"the delay", "us", 100, 4}},
    {"rule", "Rounding", "Either.", "Drift.",
     .measure = {"the rule", .names = WORDS("console", "emulator")}},
    {"seek", "Seek", "It is quick.", "Gaps.", .measure = {"the seek", "ms"}},
    {"sides", "Sides", "Left is left.", "They swap.", .heard = "Left, then right"},
};
static const check_list LIST = {CHECK_BBC, 2, G_N_ELEMENTS(ITEMS), ITEMS};
static const target MACHINE = {.checks = &LIST};
static const target *const MACHINES[] = {&MACHINE, NULL};

static const check_result RESULTS[] = {
    {CHECK_PASS, false, 0},    {CHECK_FAIL, true, 140}, {CHECK_PASS, true, 1},
    {CHECK_NOT_RUN, false, 0}, {CHECK_FAIL, false, 0},
};
static const char CODE[] = "4264-800A-01FF-F8";

static char *refusal_of(const char *text)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    check_report report;
    assert_false(check_code_read(text, MACHINES, &report, diag));
    return diagnostics_text(diag, false);
}

static void assert_contains(char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("no '%s' in: %s", part, text);
    g_free(text);
}

static check_report report_of(const char *text)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    check_report report;
    check_code_read(text, MACHINES, &report, diag);
    assert_nothing_reported(diag);
    return report;
}

// CRC-8/SMBUS has this polynomial, starts from 0 and gives F4 for "123456789". Starting from FF is
// the same as inverting the first byte.
TEST(the_checksum_is_the_usual_crc_8)
{
    uint8_t digits[] = "123456789";
    digits[0] ^= CHECK_CRC_START;
    assert_int_equal(check_code_crc(digits, 9), 0xF4);
}

TEST(a_code_has_the_stated_layout)
{
    char text[CHECK_CODE_TEXT_BYTES];
    check_code_write(&LIST, RESULTS, text);
    assert_string_equal(text, CODE);
}

TEST(a_code_is_read_however_it_was_typed)
{
    for (const char *const *form =
             WORDS(CODE, "4264800a01ffF8", " 4264 8OOA\toIFF \u2013 F8\n", "`4264-800A-01FF-F8`.",
                   "@code 4264-800A-01FF-F8\r", "\u201C4264\u00A0800A\u200B01FF-F8\u201D");
         *form; form++) {
        assert_true(check_code_is_likely(*form));
        check_report report = report_of(*form);
        assert_ptr_equal(report.machine, &MACHINE);
        for (size_t i = 0; i < LIST.count; i++) {
            assert_int_equal(report.results[i].outcome, RESULTS[i].outcome);
            assert_int_equal(report.results[i].has_value, RESULTS[i].has_value);
            assert_int_equal(report.results[i].value, RESULTS[i].value);
        }
    }
}

TEST(every_wrong_digit_and_swapped_pair_is_caught)
{
    g_autoptr(GString) digits = g_string_new(CODE);
    g_string_replace(digits, "-", "", 0);
    for (size_t i = 0; i < digits->len; i++) {
        g_autofree char *typed = g_strdup(digits->str), *swapped = g_strdup(digits->str);
        for (const char *digit = "0123456789ABCDEF"; *digit; digit++) {
            typed[i] = *digit;
            if (*digit != digits->str[i])
                assert_contains(refusal_of(typed), "has a wrong digit");
        }
        if (i > 0 && swapped[i] != swapped[i - 1]) {
            swapped[i] = digits->str[i - 1];
            swapped[i - 1] = digits->str[i];
            assert_contains(refusal_of(swapped), "has a wrong digit");
        }
    }
}

TEST(a_refusal_names_the_slip)
{
    assert_contains(refusal_of("4264-800A-01F-F8"),
                    "has 13 digits, where the PlayStation's has 14");
    assert_contains(refusal_of("4264-8G0A-01FF-F8"), "cannot hold 'G'");
    assert_contains(refusal_of("4264-8\xFF"), "too short");
    assert_contains(refusal_of("42"), "too short");

    check_list newer = LIST;
    newer.version++;
    char text[CHECK_CODE_TEXT_BYTES];
    check_code_write(&newer, RESULTS, text);
    assert_contains(refusal_of(text), "another release");
    check_code_write(&LIST, (check_result[CHECK_MOST]){[2] = {CHECK_PASS, true, 2}}, text);
    assert_contains(refusal_of(text), "has a wrong digit");
}

TEST(a_missing_file_is_not_taken_for_a_code)
{
    for (const char *const *name = WORDS("facade.wav", "dead/beef", "explosion", "bad"); *name;
         name++)
        assert_false(check_code_is_likely(*name));
}

TEST(a_value_beyond_a_byte_is_given_as_a_bound)
{
    char text[CHECK_CODE_TEXT_BYTES];
    check_code_write(
        &LIST,
        (check_result[CHECK_MOST]){[1] = {CHECK_PASS, true, 7}, [3] = {CHECK_FAIL, true, ~0U}},
        text);
    check_report report = report_of(text);
    assert_contains(check_report_text(&report), "the delay: 100 us or less.");
    assert_contains(check_report_text(&report), "the seek: 254 ms or more.");
    assert_contains(check_report_json(&report), "\"bound\": \"or more\"");
}

TEST(only_failures_are_explained_at_length)
{
    check_report report = report_of(CODE);
    g_autofree char *text = check_report_text(&report);
    assert_string_equal(text, "PlayStation self-check: 2 passed, 2 failed, 1 not run\n"
                              "\n"
                              "PASS    It starts\n"
                              "FAIL    Delay\n"
                              "        Measured the delay: about 140 us.\n"
                              "        Keyon assumes: It is short.\n"
                              "        In a game: Clicks.\n"
                              "PASS    Rounding\n"
                              "        Measured the rule: emulator.\n"
                              "not run Seek\n"
                              "FAIL    Sides\n"
                              "        Not heard: Left, then right\n"
                              "        Keyon assumes: Left is left.\n"
                              "        In a game: They swap.\n");
}

TEST(every_machines_list_fits_the_screen_and_a_code)
{
    for (const target *const *machine = TARGETS; *machine; machine++) {
        const check_list *list = (*machine)->checks;
        assert_in_range(list->version, 1, 15);
        assert_in_range(list->count, 1, CHECK_MOST);
        assert_in_range(check_code_size(list), 3, CHECK_CODE_MOST_BYTES);
        for (const target *const *other = TARGETS; other < machine; other++)
            assert_int_not_equal((*other)->checks->machine, list->machine);
        for (const check_item *item = list->items; item < list->items + list->count; item++) {
            assert_in_range(strlen(item->title), 1, CHECK_TITLE_WIDTH);
            assert_true(!item->heard || strlen(item->heard) <= SCREEN_COLUMNS);
            assert_true(g_str_has_suffix(item->assumption, "."));
            assert_true(g_str_has_suffix(item->consequence, "."));
            for (const check_item *earlier = list->items; earlier < item; earlier++)
                assert_string_not_equal(earlier->name, item->name);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_is_the_usual_crc_8),
        cmocka_unit_test(a_code_has_the_stated_layout),
        cmocka_unit_test(a_code_is_read_however_it_was_typed),
        cmocka_unit_test(every_wrong_digit_and_swapped_pair_is_caught),
        cmocka_unit_test(a_refusal_names_the_slip),
        cmocka_unit_test(a_missing_file_is_not_taken_for_a_code),
        cmocka_unit_test(a_value_beyond_a_byte_is_given_as_a_bound),
        cmocka_unit_test(only_failures_are_explained_at_length),
        cmocka_unit_test(every_machines_list_fits_the_screen_and_a_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
