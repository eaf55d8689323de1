#include "check/explain.h"

#include "base/text.h"
#include "soundtest/check/code.h"
#include "targets/target.h"

#include <string.h>

enum { LINE_WIDTH = 80, INDENT = sizeof "not run" };

// A byte cannot hold every value, so its ends stand for all that lie beyond them.
static const char *bound_of(const check_measure *measure, uint32_t value)
{
    if (value == measure->least + CHECK_BYTE_OR_MORE * MAX(measure->step, 1))
        return "or more";
    return value == measure->least && value > 0 ? "or less" : NULL;
}

static void append_paragraph(GString *text, const char *label, const char *sentences)
{
    g_autofree char *whole = g_strconcat(label, " ", sentences, NULL);
    g_auto(GStrv) words = g_strsplit(whole, " ", -1);
    size_t column = LINE_WIDTH;
    for (char **word = words; *word; word++) {
        bool fits = column + 1 + strlen(*word) <= LINE_WIDTH;
        g_string_append_printf(text, "%s%*s%s", fits ? "" : "\n", fits ? 1 : INDENT, "", *word);
        column = (fits ? column + 1 : INDENT) + strlen(*word);
    }
}

static char *value_text(const check_measure *measure, uint32_t value)
{
    if (measure->names)
        return g_strdup_printf("%s: %s.", measure->what, check_choice_name(measure, value));
    const char *bound = bound_of(measure, value);
    return g_strdup_printf("%s: %s%u%s%s%s%s.", measure->what,
                           measure->step > 1 && !bound ? "about " : "", value,
                           measure->unit ? " " : "", measure->unit ? measure->unit : "",
                           bound ? " " : "", bound ? bound : "");
}

static void append_check(GString *text, const check_item *item, check_result result)
{
    g_string_append_printf(text, "\n%-*s%s", INDENT, check_outcome_text(result.outcome),
                           item->title);
    if (result.has_value) {
        g_autofree char *value = value_text(&item->measure, result.value);
        append_paragraph(text, "Measured", value);
    }
    if (result.outcome != CHECK_FAIL)
        return;
    if (item->heard)
        append_paragraph(text, "Not heard:", item->heard);
    append_paragraph(text, "Keyon assumes:", item->assumption);
    append_paragraph(text, "In a game:", item->consequence);
}

static int count_of(const check_report *report, check_outcome outcome)
{
    int count = 0;
    for (uint32_t i = 0; i < report->machine->checks->count; i++)
        count += report->results[i].outcome == outcome;
    return count;
}

char *check_report_text(const check_report *report)
{
    const check_list *list = report->machine->checks;
    GString *text = g_string_new("");
    g_string_printf(text, "%s self-check: %d passed, %d failed, %d not run\n",
                    MACHINE_TITLES[report->machine->id], count_of(report, CHECK_PASS),
                    count_of(report, CHECK_FAIL), count_of(report, CHECK_NOT_RUN));
    for (uint32_t i = 0; i < list->count; i++)
        append_check(text, &list->items[i], report->results[i]);
    g_string_append_c(text, '\n');
    return g_string_free(text, false);
}

static json_t *measured_json(const check_measure *measure, uint32_t value)
{
    if (measure->names)
        return json_pack("{s:s, s:s}", "what", measure->what, "value",
                         check_choice_name(measure, value));
    return json_pack("{s:s, s:I, s:s*, s:I, s:s*}", "what", measure->what, "value",
                     (json_int_t)value, "unit", measure->unit, "step",
                     (json_int_t)MAX(measure->step, 1), "bound", bound_of(measure, value));
}

static json_t *check_json(const check_item *item, check_result result)
{
    return json_pack("{s:s, s:s, s:o*, s:s*, s:s, s:s}", "title", item->title, "result",
                     check_outcome_word(result.outcome), "measured",
                     result.has_value ? measured_json(&item->measure, result.value) : NULL, "heard",
                     item->heard, "assumption", item->assumption, "consequence", item->consequence);
}

char *check_report_json(const check_report *report)
{
    const check_list *list = report->machine->checks;
    char code[CHECK_CODE_TEXT_BYTES];
    check_code_write(list, report->results, code);
    json_t *checks = json_object();
    for (uint32_t i = 0; i < list->count; i++)
        json_object_set_new(checks, list->items[i].name,
                            check_json(&list->items[i], report->results[i]));
    json_t *root =
        json_pack("{s:s, s:s, s:s, s:i, s:i, s:i, s:i, s:o}", "format", "self-check", "code", code,
                  "target", target_name(report->machine), "version", (int)list->version, "passed",
                  count_of(report, CHECK_PASS), "failed", count_of(report, CHECK_FAIL), "not-run",
                  count_of(report, CHECK_NOT_RUN), "checks", checks);
    return text_from_json(root, 0);
}
