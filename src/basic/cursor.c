// Reading the code, and saying what is wrong with it.
#include "basic/interpreter.h"

#include <string.h>

uint8_t basic_peek(interpreter *in)
{
    if (in->has_stopped)
        return BASIC_LINE_END;
    while (*in->next == ' ')
        in->next++;
    return *in->next;
}

bool basic_accept(interpreter *in, uint8_t token)
{
    if (basic_peek(in) != token)
        return false;
    in->next++;
    return true;
}

void basic_expect(interpreter *in, uint8_t token, const char *description)
{
    if (!basic_accept(in, token))
        basic_fail_expecting(in, description);
}

bool basic_at_statement_end(interpreter *in)
{
    uint8_t token = basic_peek(in);
    return token == ':' || token == BASIC_LINE_END || token == TOKEN_ELSE;
}

void basic_skip_to(interpreter *in, const char *stops)
{
    code_pointer start = in->next;
    for (bool is_quoted = false;
         *in->next != BASIC_LINE_END && (is_quoted || !strchr(stops, *in->next)); in->next++)
        is_quoted ^= *in->next == '"';
    basic_spend(in, WORK_SKIPPED_BYTE, (size_t)(in->next - start));
}

// EVAL's code is elsewhere, so its statement stands for it.
unsigned basic_place(const interpreter *in, code_pointer at)
{
    const GByteArray *code = in->program->code;
    uintptr_t place = (uintptr_t)at - (uintptr_t)code->data;
    return (unsigned)(place < code->len ? place : (uintptr_t)(in->statement - code->data));
}

code_pointer basic_line_start(const interpreter *in, unsigned index)
{
    const basic_program *program = in->program;
    unsigned end = program->command_start - 2; // the END that follows the last line
    return program->code->data +
           (index < program->lines->len ? basic_line_of(program, index)->start : end);
}

void basic_fail(interpreter *in, code_pointer at, const char *format, ...)
{
    if (in->has_stopped)
        return;
    in->has_stopped = in->has_failed = true;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!in->is_trial)
        basic_report(in->program, basic_place(in, at), true, in->diag, "%s", text);
}

// Each place has one warning, however often it is run.
void basic_warn(interpreter *in, code_pointer at, const char *format, ...)
{
    if (in->has_stopped || in->is_trial || !g_hash_table_add(in->warned_places, (void *)at))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    basic_report(in->program, basic_place(in, at), false, in->diag, "%s", text);
}

// The code as it would be listed, up to one of `stops`.
static char *spell(code_pointer next, const char *stops)
{
    enum { LONGEST = 40 };
    GString *text = g_string_new("");
    do {
        const char *keyword = basic_keyword(*next);
        if (keyword)
            g_string_append(text, keyword);
        else
            g_string_append_c(text, g_ascii_isprint(*next) ? (char)*next : '?');
        next++;
    } while (*next != BASIC_LINE_END && !strchr(stops, *next) && text->len < LONGEST);
    return g_string_free(text, false);
}

void basic_fail_expecting(interpreter *in, const char *description)
{
    if (basic_at_statement_end(in)) {
        basic_fail(in, in->next, "this statement stops short; it needs %s", description);
        return;
    }
    g_autofree char *found = spell(in->next, ",:");
    basic_fail(in, in->next, "found '%s' in place of %s", found, description);
}

void basic_fail_on_value(interpreter *in, const char *message)
{
    if (!in->unknown)
        basic_fail(in, in->statement, "%s", message);
}

void basic_require_known(interpreter *in)
{
    if (!in->unknown)
        return;
    char stops[UINT8_MAX] = " ,:;()+-*/^=<>";
    for (size_t token = TOKEN_AND, end = strlen(stops); token <= UINT8_MAX; token++)
        stops[end++] = (char)token;
    g_autofree char *name = spell(in->unknown, stops);
    const char *command = in->program->command.text ? in->program->command.text : "PROCzap";
    if (basic_is_name_character(*in->unknown) && in->unknown[strlen(name)] == '(')
        basic_fail(in, in->unknown,
                   "%s() has no DIM here, and the sound depends on it; start 'run' with the "
                   "procedure or lines that fill it, as in 'run: PROCinit:%s'",
                   name, command);
    else if (basic_is_name_character(*in->unknown))
        basic_fail(in, in->unknown,
                   "%s has no value here, and the sound depends on it; set it first, in the "
                   "listing or as in 'run: %s=%s:%s'",
                   name, name, g_str_has_suffix(name, "$") ? "\"C\"" : "1", command);
    else
        basic_fail(in, in->unknown,
                   "the sound depends on %s, which only the running game knows; write a value in "
                   "its place, or choose other lines with 'run'",
                   name);
}

void basic_descend(interpreter *in)
{
    if (++in->depth > BASIC_DEEPEST)
        basic_fail(in, in->statement,
                   "calls and brackets go over %d deep; see that each procedure comes to an end",
                   BASIC_DEEPEST);
}

void basic_fail_on_keyboard(interpreter *in, code_pointer at)
{
    basic_fail(in, at,
               "%s reads the keyboard, which a build cannot do; write a value in its place, or "
               "choose a procedure or lines with 'run'",
               basic_keyword(*at));
}
