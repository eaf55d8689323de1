#include "support/unit.h"
#include "yaml/quantity.h"

typedef bool reader(const node *, double, double, double *, diagnostics *);

#define VALUE(written) (&(node){.name = "key", .text = (written)})

static void assert_reads(reader *read, const char *text, double expected)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    double number = -1;
    read(VALUE(text), -1e6, 1e6, &number, diag);
    assert_nothing_reported(diag);
    assert_float_equal(number, expected, 1e-4);
}

static void assert_refuses(reader *read, const char *text, const char *message)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    double number = 7;
    assert_false(read(VALUE(text), -100, 100, &number, diag));
    assert_reported(diag, message);
    assert_float_equal(number, 7, 0);
}

TEST(units_are_read_as_people_type_them)
{
    assert_reads(read_hertz, "44.1 kHz", 44100);
    assert_reads(read_hertz, "22050", 22050);
    assert_reads(read_hertz, "11025\u00a0Hz", 11025);
    assert_reads(read_decibels, "-6 db", -6);
    assert_reads(read_decibels, "\u22126dB", -6);
    assert_reads(read_decibels, "\u20136dB", -6);
    assert_reads(read_decibels, "+3DB", 3);
    assert_reads(read_seconds, "250ms", 0.25);
    assert_reads(read_seconds, "1.5 min", 90);
    assert_reads(read_seconds, "0", 0);
    assert_reads(read_cents, "-2st", -200);
    assert_reads(read_ratio, "150%", 1.5);
    assert_reads(read_pitch, "A4", 440);
    assert_reads(read_pitch, "Bb2", 116.54094);
    assert_reads(read_pitch, "c#5", 554.36526);
}

TEST(ambiguous_values_name_their_cause)
{
    assert_refuses(read_seconds, "20", "add the unit");
    assert_refuses(read_decibels, "0", "add the unit");
    assert_refuses(read_seconds, "1,5s", "decimals with a point");
    assert_refuses(read_seconds, "3 parsecs", "a time such as 2s");
    assert_refuses(read_seconds, "2min", "must be from -100s to 100s");
    assert_refuses(read_number, "nan", "takes a number");
    assert_refuses(read_number, "", "has no value");
}

TEST(whole_numbers_sizes_and_ranges)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    int number = 0, last = 0;
    const char *const spellings[] = {"240", "0xF0", "$f0", "&F0", "0240"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        assert_true(read_integer(VALUE(spellings[i]), 0, 255, &number, diag));
        assert_int_equal(number, 240);
    }
    assert_true(read_bytes(VALUE("1.5 KB"), 0, 9999, &number, diag));
    assert_int_equal(number, 1536);
    assert_true(read_range(VALUE("8 - 23"), 0, 23, &number, &last, diag));
    assert_int_equal(number, 8);
    assert_int_equal(last, 23);
    assert_false(read_range(VALUE("8-24"), 0, 23, &number, &last, diag));
    assert_false(read_integer(VALUE("2.5"), 0, 9, &number, diag));
    assert_reported(diag, "takes a whole number, not '2.5'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_are_read_as_people_type_them),
        cmocka_unit_test(ambiguous_values_name_their_cause),
        cmocka_unit_test(whole_numbers_sizes_and_ranges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
