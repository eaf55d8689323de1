#include "support/unit.h"

#include <string.h>

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    assert_null(document_parse("test.yaml", text, strlen(text), diag));
    assert_reported(diag, message);
}

TEST(duplicate_and_unknown_keys_are_positioned)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(document) doc = parse_yaml("rate: 1\nlopo: 2\nrate: 3\n", diag);
    assert_false(node_check_keys(document_root(doc), WORDS("rate", "loop"), diag));
    assert_reported(diag, "test.yaml:2:1: error: unknown key 'lopo'; did you mean 'loop'?");
    assert_reported(diag, "test.yaml:3:1: error: 'rate' is already given on line 1");
}

TEST(merged_defaults_yield_to_own_keys)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(document) doc = parse_yaml("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\n", diag);
    const node *merged = node_get(document_root(doc), "b");
    assert_string_equal(node_get(merged, "x")->text, "1");
    assert_string_equal(node_get(merged, "y")->text, "3");
    assert_nothing_reported(diag);
}

TEST(positions_reach_inside_block_text)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(document) doc = parse_yaml("tune: | # a b\r\n  a b\r\n\r\n  \u00e9 oops\r\n", diag);
    const node *tune = node_get(document_root(doc), "tune");
    source_span written = node_span(tune);
    position at = span_position_at(&written, (size_t)(strstr(tune->text, "oops") - tune->text));
    assert_int_equal(at.line, 4);
    assert_int_equal(at.column, 5);
}

TEST(common_slips_name_their_cause)
{
    assert_refused("a:\n\tb: 1\n", "test.yaml:2:1: error: YAML does not allow a tab here");
    assert_refused("a: 1\nb: caf\xe9 x\n", "test.yaml:2:");
    assert_refused("a: caf\xe9 x\n", "save the file as UTF-8");
    assert_refused("```yaml\na: 1\n", "Markdown fences");
    assert_refused("a:\u00a01\nb: 2\n", "no-break spaces");
    assert_refused("a: 1\n---\nb: 2\n", "a second document");
    assert_refused("a: &a [*a]\n", "names no earlier anchor");
}

TEST(limits_count_expanded_aliases)
{
    g_autoptr(GString) wide = g_string_new("a0: &a0 [x, x]\n");
    g_autoptr(GString) deep = g_string_new("a0: &a0 [x]\n");
    for (int i = 1; i < 70; i++) {
        g_string_append_printf(wide, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
        g_string_append_printf(deep, "a%d: &a%d [*a%d]\n", i, i, i - 1);
    }
    assert_refused(wide->str, "with aliases expanded");
    assert_refused(deep->str, "test.yaml:64:12: error: nested deeper than the limit of 64");
    g_autofree char *brackets = g_strnfill(100000, '[');
    assert_refused(brackets, "test.yaml:1:65: error: nested deeper");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(duplicate_and_unknown_keys_are_positioned),
        cmocka_unit_test(merged_defaults_yield_to_own_keys),
        cmocka_unit_test(positions_reach_inside_block_text),
        cmocka_unit_test(common_slips_name_their_cause),
        cmocka_unit_test(limits_count_expanded_aliases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
