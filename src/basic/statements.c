// Choosing what each statement does, and those that need no file of their own.
#include "basic/interpreter.h"

#include <string.h>

static const char STATEMENT_ENDS[] = {':', (char)TOKEN_ELSE, '\0'};

static void assign(interpreter *in)
{
    code_pointer start = in->next;
    reference to = basic_read_reference(in, true);
    if (!basic_accept(in, '=')) {
        in->next = start;
        basic_fail_expecting(in, "a statement of BBC BASIC II; check its spelling");
    }
    basic_store(in, to, basic_evaluate(in));
}

static void set_time(interpreter *in)
{
    basic_expect(in, '=', "'='");
    uint32_t time = (uint32_t)basic_evaluate_integer(in);
    basic_require_known(in);
    basic_spend(in, WORK_SYSTEM_CALL, 1);
    in->time_zero = in->queues.tick - time;
}

// ---- DATA ----

static void restore(interpreter *in)
{
    bool has_line = !basic_at_statement_end(in);
    in->data = basic_line_start(in, has_line ? basic_find_line(in, basic_evaluate_integer(in)) : 0);
    in->is_within_data = false;
    in->has_placed_data = true;
}

// Only a DATA at the start of a line counts.
static bool find_item(interpreter *in)
{
    if (in->is_within_data) {
        basic_skip_to(in, ",");
        if (basic_accept(in, ','))
            return true;
        in->next++;
    }
    unsigned line = basic_line_at(in->program, basic_place(in, in->next));
    for (; line < in->program->lines->len; line++) {
        in->next = basic_line_start(in, line);
        basic_spend(in, WORK_LINE_PASSED, 1);
        if (basic_accept(in, TOKEN_DATA))
            return in->is_within_data = true;
    }
    return false;
}

static value read_item(interpreter *in, bool is_string)
{
    if (!is_string)
        return basic_evaluate(in);
    if (basic_accept(in, '"'))
        return basic_read_quoted(in);
    const char *start = (const char *)in->next;
    size_t length = 0;
    while (start[length] != ',' && start[length] != BASIC_LINE_END)
        length++;
    in->next += length;
    return basic_string(in, start, length);
}

// In the whole program, other READs might have come first.
static void check_first_read(interpreter *in)
{
    code_pointer start = basic_line_start(in, 0), end = basic_line_start(in, G_MAXUINT);
    bool has_other = false;
    for (code_pointer next = start; next < end; next++)
        has_other |= *next == TOKEN_READ && next != in->statement;
    if (has_other && in->is_excerpt)
        basic_warn(in, in->statement,
                   "this reads the program's first DATA, which may be meant for another READ; "
                   "start 'run' with a RESTORE, as in 'run: RESTORE 900:PROCtune'");
    in->has_placed_data = true;
}

static void read_data(interpreter *in)
{
    if (!in->has_placed_data)
        check_first_read(in);
    do {
        reference to = basic_read_reference(in, true);
        code_pointer resume = in->next;
        in->next = in->data;
        if (!find_item(in)) {
            // Many a tune ends like this.
            if (in->sounds->len) {
                basic_warn(in, in->statement, "the DATA runs out here, which ends the program");
                in->has_stopped = true;
            }
            basic_fail(in, in->statement, "there is no more DATA; add it, or a RESTORE");
            return;
        }
        bool is_string = to.variable ? to.variable->type == TYPE_STRING : *to.indirection == '$';
        basic_store(in, to, read_item(in, is_string));
        basic_spend(in, WORK_READ, 1);
        in->data = in->next;
        in->next = resume;
    } while (basic_accept(in, ','));
}

// ---- What makes no sound ----

static bool only_draws(uint8_t token)
{
    static const uint8_t TOKENS[] = {
        TOKEN_PRINT,    TOKEN_VDU,   TOKEN_MODE,  TOKEN_CLS,   TOKEN_CLG,   TOKEN_COLOUR,
        TOKEN_GCOL,     TOKEN_MOVE,  TOKEN_DRAW,  TOKEN_PLOT,  TOKEN_WIDTH, TOKEN_LIST,
        TOKEN_REPORT,   TOKEN_TRACE, TOKEN_HIMEM, TOKEN_LOMEM, TOKEN_PAGE,  TOKEN_PTR,
        TOKEN_BPUT,     TOKEN_CLOSE, TOKEN_NEW,   TOKEN_OLD,   TOKEN_AUTO,  TOKEN_CLEAR,
        TOKEN_RENUMBER, TOKEN_SAVE,
    };
    return memchr(TOKENS, token, sizeof TOKENS) != NULL;
}

bool basic_pass_over_branches(interpreter *in)
{
    code_pointer cause = in->unknown;
    for (uint8_t token; (token = basic_peek(in)) != BASIC_LINE_END && token != TOKEN_REM;) {
        if (basic_accept(in, ':') || basic_accept(in, TOKEN_ELSE) || basic_accept(in, TOKEN_THEN))
            continue;
        if (basic_accept(in, TOKEN_IF)) {
            basic_evaluate(in);
            continue;
        }
        if (basic_starts_reference(token)) {
            reference to = basic_read_reference(in, true);
            value doubtful = basic_fetch(in, to);
            doubtful.unknown = cause;
            basic_store(in, to, doubtful);
        } else if (!only_draws(token)) {
            return false;
        }
        basic_skip_to(in, STATEMENT_ENDS);
    }
    basic_skip_to(in, "");
    return true;
}

// Its functions still wait, read the keyboard, make sounds and use up random numbers.
static void pass_over_drawing(interpreter *in)
{
    static const char STOPS[] = {':',
                                 (char)TOKEN_ELSE,
                                 (char)TOKEN_RND,
                                 (char)TOKEN_FN,
                                 (char)TOKEN_GET,
                                 (char)TOKEN_GET_STRING,
                                 (char)TOKEN_INKEY,
                                 (char)TOKEN_INKEY_STRING,
                                 '\0'};
    basic_spend(in, WORK_DRAWING, 1);
    for (basic_skip_to(in, STOPS); !basic_at_statement_end(in); basic_skip_to(in, STOPS))
        basic_factor(in);
}

static void pass_over_line(interpreter *in)
{
    basic_skip_to(in, "");
}

static void pass_over_call(interpreter *in)
{
    basic_warn(in, in->statement,
               "machine code is not run, so any sound or wait in this CALL is left out");
    basic_skip_to(in, STATEMENT_ENDS);
}

static void pass_over_assembler(interpreter *in)
{
    code_pointer end = basic_line_start(in, G_MAXUINT);
    while (!in->has_stopped && in->next < end && !basic_accept(in, ']')) {
        basic_skip_to(in, ":]");
        in->next += *in->next != ']';
    }
    in->statement_goes_on = true;
}

static void star_command(interpreter *in)
{
    code_pointer start = in->next;
    pass_over_line(in);
    basic_system_command(in, (const char *)start, (size_t)(in->next - start));
}

static void oscli(interpreter *in)
{
    value command = basic_convert(in, basic_evaluate(in), TYPE_STRING);
    basic_system_command(in, command.text, command.length);
}

static void input(interpreter *in)
{
    basic_fail_on_keyboard(in, in->statement);
}

static void end(interpreter *in)
{
    in->has_stopped = true;
}

static void run_again(interpreter *in)
{
    if (in->statement < basic_line_start(in, G_MAXUINT))
        basic_fail(in, in->statement,
                   "RUN starts the program again, so it never ends; write END in its place, or "
                   "choose a procedure or lines with 'run'");
    in->next = basic_line_start(in, 0);
    in->is_excerpt = false;
    in->statement_goes_on = true;
}

static void call_procedure(interpreter *in)
{
    basic_call(in);
}

typedef void statement_runner(interpreter *in);

static statement_runner *const RUNNERS[UINT8_MAX + 1] = {
    [TOKEN_SOUND] = basic_sound,
    [TOKEN_ENVELOPE] = basic_envelope_statement,
    [TOKEN_LET] = assign,
    [TOKEN_TIME] = set_time,
    [TOKEN_DIM] = basic_dim,
    [TOKEN_READ] = read_data,
    [TOKEN_RESTORE] = restore,
    [TOKEN_IF] = basic_if,
    [TOKEN_ON] = basic_on,
    [TOKEN_FOR] = basic_for,
    [TOKEN_NEXT] = basic_next,
    [TOKEN_REPEAT] = basic_repeat,
    [TOKEN_UNTIL] = basic_until,
    [TOKEN_GOTO] = basic_goto,
    [TOKEN_GOSUB] = basic_gosub,
    [TOKEN_RETURN] = basic_return,
    [TOKEN_DEF] = basic_def,
    [TOKEN_PROC] = call_procedure,
    [TOKEN_LOCAL] = basic_local,
    [TOKEN_ENDPROC] = basic_endproc,
    ['='] = basic_end_function,
    [TOKEN_END] = end,
    [TOKEN_STOP] = end,
    [TOKEN_CHAIN] = end,
    [TOKEN_RUN] = run_again,
    [TOKEN_INPUT] = input,
    ['*'] = star_command,
    [TOKEN_OSCLI] = oscli,
    [TOKEN_CALL] = pass_over_call,
    ['['] = pass_over_assembler,
    [TOKEN_REM] = pass_over_line,
    ['#'] = pass_over_line,
    [TOKEN_DATA] = pass_over_line,
    [TOKEN_ELSE] = pass_over_line,
};

void basic_find_statement(interpreter *in)
{
    for (uint8_t token;
         !in->has_stopped && ((token = basic_peek(in)) == ':' || token == BASIC_LINE_END);
         in->next++)
        basic_spend(in, token == ':' ? WORK_SKIPPED_BYTE : WORK_LINE, 1);
}

void basic_run_statement(interpreter *in)
{
    basic_find_statement(in);
    if (in->has_stopped)
        return;
    uint8_t token = *in->next;
    in->statement = in->next;
    in->unknown = NULL;
    in->statement_goes_on = false;
    basic_spend(in, WORK_STATEMENT, 1);
    if (RUNNERS[token]) {
        in->next++;
        RUNNERS[token](in);
    } else if (only_draws(token)) {
        pass_over_drawing(in);
    } else if (basic_starts_reference(token)) {
        assign(in);
    } else {
        basic_fail_expecting(in, "a statement");
    }
    if (!in->statement_goes_on && !basic_at_statement_end(in))
        basic_fail_expecting(in, "a colon or the line's end");
}
