#include "check/explain.h"
#include "soundtest/check/code.h"
#include "targets/target.h"

#include <string.h>

enum { LEAST_DIGITS = 6 }; // the machine, a byte of outcomes and the checksum

// Word processors and web pages add quotes and hidden marks, and turn dashes and spaces into
// others.
static bool is_separator(gunichar character)
{
    return !g_unichar_isgraph(character) || g_unichar_ispunct(character);
}

// A line of the serial port's log may be pasted whole.
static const char *without_label(const char *text)
{
    const char *label = strstr(text, "@code");
    return label ? label + strlen("@code") : text;
}

// The text without its separators, in capitals, with digits for the letters that look like them.
static char *plain_digits(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(without_label(text), -1);
    GString *digits = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        if (!is_separator(g_utf8_get_char(at)))
            g_string_append_unichar(digits, g_utf8_get_char(at));
    }
    g_string_ascii_up(digits);
    return g_strdelimit(g_strdelimit(g_string_free(digits, false), "O", '0'), "IL", '1');
}

bool check_code_is_likely(const char *text)
{
    g_autofree char *digits = plain_digits(text);
    size_t length = strlen(digits), hex = 0;
    for (size_t i = 0; i < length; i++)
        hex += g_ascii_isxdigit(digits[i]);
    bool is_path = g_regex_match_simple("[/\\\\]|\\.\\w", text, G_REGEX_RAW, 0);
    return !is_path && length >= LEAST_DIGITS && 4 * hex >= 3 * length;
}

static const target *machine_of(uint8_t first_byte, const target *const *machines)
{
    while (*machines && (*machines)->checks->machine != first_byte / 16)
        machines++;
    return *machines;
}

static bool unpack_results(const uint8_t *bytes, const check_list *list, check_result *results)
{
    const uint8_t *value = bytes + check_values_offset(list);
    for (uint32_t i = 0; i < list->count; i++) {
        const check_measure *measure = &list->items[i].measure;
        uint32_t outcome = bytes[1 + i / CHECK_OUTCOMES_A_BYTE] >> check_outcome_shift(i) & 3;
        uint32_t byte = measure->what ? *value++ : CHECK_BYTE_NO_VALUE;
        results[i] = (check_result){.outcome = outcome};
        if (outcome != CHECK_NOT_RUN && byte != CHECK_BYTE_NO_VALUE) {
            results[i].has_value = true;
            results[i].value = measure->least + byte * MAX(measure->step, 1);
        }
        if (outcome > CHECK_FAIL ||
            (results[i].has_value && measure->names && !check_choice_name(measure, byte)))
            return false;
    }
    return true;
}

static bool report_mistyped(const char *text, const char *why, diagnostics *diag)
{
    return report_error(diag, NOWHERE,
                        "'%s' is no file, and as a self-check's code it %s; compare it with the "
                        "screen",
                        text, why);
}

bool check_code_read(const char *text, const target *const *machines, check_report *report,
                     diagnostics *diag)
{
    g_autofree char *digits = plain_digits(text), *why = NULL;
    size_t length = strspn(digits, "0123456789ABCDEF"), size = length / 2;
    if (digits[length]) {
        g_autofree char *character = g_utf8_substring(digits + length, 0, 1);
        why = g_strdup_printf("cannot hold '%s', only 0 to 9 and A to F", character);
        return report_mistyped(text, why, diag);
    }
    if (length < LEAST_DIGITS)
        return report_mistyped(text, "is too short", diag);

    g_autofree uint8_t *bytes = g_malloc0(size);
    for (size_t i = 0; i < 2 * size; i++)
        bytes[i / 2] = (uint8_t)(bytes[i / 2] * 16 + g_ascii_xdigit_value(digits[i]));
    bool is_whole = length % 2 == 0 && check_code_crc(bytes, size - 1) == bytes[size - 1];
    const target *machine = machine_of(bytes[0], machines);
    bool is_known = machine && machine->checks->version == bytes[0] % 16;
    if (is_whole && !is_known)
        return report_error(diag, NOWHERE,
                            "the code '%s' is from the self-check of another release; give it to "
                            "the keyon that made the program",
                            text);
    if (is_known && length != 2 * (size_t)check_code_size(machine->checks)) {
        why = g_strdup_printf("has %zu digits, where the %s's has %u", length,
                              MACHINE_TITLES[machine->id], 2 * check_code_size(machine->checks));
        return report_mistyped(text, why, diag);
    }
    *report = (check_report){.machine = machine};
    if (!is_whole || !unpack_results(bytes, machine->checks, report->results))
        return report_mistyped(text, "has a wrong digit", diag);
    return true;
}
