// PROC and FN. Parameters and LOCALs are ordinary variables whose old values are put back.
#include "basic/interpreter.h"

enum { MOST_PARAMETERS = 32, MOST_LOCALS = 4096 };

typedef struct local {
    reference variable;
    value outer;
} local;

typedef struct definition {
    code_pointer heading; // what follows the name
    bool is_called;
} definition;

GArray *basic_locals_new(void)
{
    return g_array_new(false, false, sizeof(local));
}

// `*next` follows PROC or FN, and moves past the name.
static char *take_name(code_pointer *next)
{
    code_pointer start = *next;
    while (basic_is_name_character(**next))
        ++*next;
    return g_strdup_printf("%s%.*s", basic_keyword(start[-1]), (int)(*next - start), start);
}

static bool is_call(uint8_t token)
{
    return token == TOKEN_PROC || token == TOKEN_FN;
}

static void index_line(interpreter *in)
{
    bool defines = basic_accept(in, TOKEN_DEF) && is_call(basic_peek(in));
    for (code_pointer next = in->next; *next != BASIC_LINE_END && *next != TOKEN_REM;) {
        if (!is_call(*next++))
            continue;
        char *name = take_name(&next);
        definition *known = g_hash_table_lookup(in->definitions, name);
        if (known)
            g_free(name);
        else
            g_hash_table_insert(in->definitions, name, known = g_new0(definition, 1));
        known->is_called |= !defines;
        known->heading = defines && !known->heading ? next : known->heading;
        defines = false;
    }
}

void basic_index_definitions(interpreter *in)
{
    for (unsigned i = 0; i < in->program->lines->len; i++) {
        in->next = basic_line_start(in, i);
        index_line(in);
    }
}

static reference read_local(interpreter *in)
{
    local saved = {.variable = basic_read_reference(in, true)};
    saved.outer = basic_fetch(in, saved.variable);
    if (in->locals->len == MOST_LOCALS)
        basic_fail(in, in->statement, "there are over %d LOCALs; keep them out of loops",
                   MOST_LOCALS);
    g_array_append_val(in->locals, saved);
    basic_spend(in, WORK_LOCAL, 1);
    return saved.variable;
}

void basic_local(interpreter *in)
{
    do {
        reference variable = read_local(in);
        basic_store(in, variable, (value){.type = basic_fetch(in, variable).type, .text = ""});
    } while (basic_accept(in, ','));
}

static unsigned read_arguments(interpreter *in, value *arguments)
{
    unsigned count = 0;
    if (!basic_accept(in, '('))
        return 0;
    do
        arguments[count++] = basic_evaluate(in);
    while (count < MOST_PARAMETERS && basic_accept(in, ','));
    basic_expect(in, ')', "')'");
    return count;
}

static void bind_parameters(interpreter *in, const char *name, const value *arguments,
                            unsigned given)
{
    unsigned count = 0;
    if (basic_accept(in, '(')) {
        do {
            reference parameter = read_local(in);
            if (count < given)
                basic_store(in, parameter, arguments[count]);
            count++;
        } while (basic_accept(in, ','));
        basic_expect(in, ')', "')'");
    }
    if (count != given)
        basic_fail(in, in->statement, "%s takes %u value%s in brackets, and has %u; give it those",
                   name, count, count == 1 ? "" : "s", given);
}

static void run_body(interpreter *in)
{
    in->call_count++;
    basic_descend(in);
    while (!in->has_stopped && !in->is_returning)
        basic_run_statement(in);
    in->is_returning = in->statement_goes_on = false;
    in->depth--;
    in->call_count--;
}

value basic_call(interpreter *in)
{
    code_pointer start = in->next - 1, statement = in->statement, unknown = in->unknown;
    g_autofree char *name = take_name(&in->next);
    const definition *called = g_hash_table_lookup(in->definitions, name);
    if (!called || !called->heading) {
        basic_fail(in, start, "%s has no DEF; check its name and its capitals, or add it", name);
        return basic_integer(0);
    }
    g_autofree value *arguments = g_new(value, MOST_PARAMETERS);
    unsigned count = read_arguments(in, arguments), outer_locals = in->locals->len;
    code_pointer resume = in->next;
    bool is_in_sound = in->is_in_sound;
    in->is_in_sound = false; // the function's own new variables are no mistake
    in->next = called->heading;
    bind_parameters(in, name, arguments, count);
    basic_spend(in, WORK_CALL, 1);
    in->result = basic_integer(0);
    run_body(in);

    for (unsigned i = in->locals->len; i-- > outer_locals;) {
        const local *saved = &g_array_index(in->locals, local, i);
        basic_store(in, saved->variable, saved->outer);
    }
    g_array_set_size(in->locals, outer_locals);
    in->next = resume;
    in->statement = statement;
    in->is_in_sound = is_in_sound;
    in->unknown = unknown ? unknown : in->result.unknown;
    return in->result;
}

// After DEF. Whether it heads a procedure that nothing calls, and then moves past its name.
static bool accept_uncalled_procedure(interpreter *in)
{
    if (!basic_accept(in, TOKEN_PROC))
        return false;
    g_autofree char *name = take_name(&in->next);
    const definition *found = g_hash_table_lookup(in->definitions, name);
    return !found || !found->is_called || in->is_excerpt;
}

// BASIC passes over the line. But a procedure that was pasted by itself is meant to be run.
void basic_def(interpreter *in)
{
    if (in->call_count || !accept_uncalled_procedure(in)) {
        basic_skip_to(in, "");
        return;
    }
    if (basic_accept(in, '(')) {
        do {
            bool is_excerpt = in->is_excerpt;
            in->is_excerpt = true; // so that a parameter which nothing has set is unknown
            basic_read_reference(in, true);
            in->is_excerpt = is_excerpt;
        } while (basic_accept(in, ','));
        basic_expect(in, ')', "')'");
    }
    in->is_in_uncalled_procedure = in->statement_goes_on = true;
}

// Procedures that were pasted together run in turn.
static void go_to_next_uncalled_procedure(interpreter *in)
{
    unsigned line = basic_line_at(in->program, basic_place(in, in->statement));
    while (++line < in->program->lines->len) {
        in->next = basic_line_start(in, line);
        if (basic_accept(in, TOKEN_DEF) && accept_uncalled_procedure(in))
            break;
    }
    in->next = basic_line_start(in, line);
    in->statement_goes_on = true;
}

void basic_endproc(interpreter *in)
{
    if (!basic_at_statement_end(in))
        basic_fail_expecting(in, "a colon or the line's end");
    else if (in->call_count)
        in->is_returning = true;
    else if (in->is_in_uncalled_procedure && !in->is_excerpt)
        go_to_next_uncalled_procedure(in);
    else
        in->has_stopped = true;
}

void basic_end_function(interpreter *in)
{
    in->has_stopped |= in->call_count == 0;
    in->result = basic_evaluate(in);
    in->is_returning = true;
}
