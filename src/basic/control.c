// Decisions, loops and jumps. Each kind of loop has its own stack, as in BASIC.
#include "basic/interpreter.h"

static const char ELSE[] = {(char)TOKEN_ELSE, '\0'};

unsigned basic_find_line(interpreter *in, int32_t number)
{
    void *index = NULL;
    basic_require_known(in);
    if (!g_hash_table_lookup_extended(in->numbered_lines, GINT_TO_POINTER(number), NULL, &index))
        basic_fail(in, in->statement, "there is no line %d; add it, or name another", number);
    basic_spend(in, WORK_LINE_PASSED, GPOINTER_TO_UINT(index));
    return GPOINTER_TO_UINT(index);
}

static void jump(interpreter *in, code_pointer to)
{
    in->next = to;
    in->statement_goes_on = true;
}

static bool has_room(interpreter *in, unsigned count)
{
    if (count == BASIC_MOST_NESTED)
        basic_fail(in, in->statement, "%d of these have begun and none has ended; check the jumps",
                   count);
    return count < BASIC_MOST_NESTED;
}

static void go_to_line(interpreter *in, int32_t number, bool returns)
{
    code_pointer line = basic_line_start(in, basic_find_line(in, number));
    if (returns && has_room(in, in->gosub_count))
        in->gosubs[in->gosub_count++] = in->next;
    if (!returns && line <= in->statement && in->statement < basic_line_start(in, G_MAXUINT))
        basic_note_loop(in, line);
    jump(in, line);
}

void basic_goto(interpreter *in)
{
    go_to_line(in, basic_evaluate_integer(in), false);
}

void basic_gosub(interpreter *in)
{
    go_to_line(in, basic_evaluate_integer(in), true);
}

// A subroutine that was pasted by itself has nowhere to return to.
void basic_return(interpreter *in)
{
    if (in->gosub_count)
        jump(in, in->gosubs[--in->gosub_count]);
    else
        in->has_stopped = true;
}

// After THEN or ELSE.
static void take_branch(interpreter *in)
{
    in->statement_goes_on = true;
    if (g_ascii_isdigit(basic_peek(in)))
        basic_goto(in);
}

void basic_if(interpreter *in)
{
    bool holds = basic_evaluate_integer(in) != 0;
    basic_accept(in, TOKEN_THEN);
    if (in->unknown && basic_pass_over_branches(in))
        return;
    basic_require_known(in);
    if (!holds)
        basic_skip_to(in, ELSE);
    if (holds || basic_accept(in, TOKEN_ELSE))
        take_branch(in);
}

void basic_on(interpreter *in)
{
    static const char ITEM_ENDS[] = {',', ':', (char)TOKEN_ELSE, '\0'};
    if (basic_accept(in, TOKEN_ERROR)) {
        if (!basic_accept(in, TOKEN_OFF))
            basic_skip_to(in, "");
        return;
    }
    int32_t choice = basic_evaluate_integer(in);
    basic_require_known(in);
    bool returns = basic_accept(in, TOKEN_GOSUB);
    if (!returns && basic_peek(in) != TOKEN_PROC)
        basic_expect(in, TOKEN_GOTO, "GOTO or GOSUB");
    for (int32_t item = 1; item != choice; item++) {
        basic_skip_to(in, ITEM_ENDS);
        if (basic_accept(in, ','))
            continue;
        basic_skip_to(in, ELSE);
        if (basic_accept(in, TOKEN_ELSE))
            take_branch(in);
        else
            basic_fail(in, in->statement, "ON has no choice %d; add one, or an ELSE", choice);
        return;
    }
    bool is_call = basic_accept(in, TOKEN_PROC);
    int32_t number = is_call ? (basic_call(in), 0) : basic_evaluate_integer(in);
    basic_skip_to(in, ":");
    if (!is_call)
        go_to_line(in, number, returns);
}

static double evaluate_as(interpreter *in, value_type type)
{
    return basic_convert(in, basic_evaluate(in), type).number;
}

void basic_for(interpreter *in)
{
    for_loop loop = {.counter = basic_read_reference(in, true)};
    basic_expect(in, '=', "'='");
    basic_store(in, loop.counter, basic_evaluate(in));
    value_type type = basic_fetch(in, loop.counter).type == TYPE_INTEGER ? TYPE_INTEGER : TYPE_REAL;
    basic_expect(in, TOKEN_TO, "TO");
    loop.limit = evaluate_as(in, type);
    loop.step = basic_accept(in, TOKEN_STEP) ? evaluate_as(in, type) : 1;
    basic_require_known(in);
    if (!basic_at_statement_end(in))
        basic_fail_expecting(in, "STEP, a colon or the line's end");
    basic_find_statement(in);
    jump(in, loop.body = in->next);
    basic_spend(in, WORK_FOR, 1);
    if (has_room(in, in->for_count))
        in->fors[in->for_count++] = loop;
}

// Naming an outer loop's counter abandons the loops within it.
static void find_loop(interpreter *in)
{
    if (!basic_starts_reference(basic_peek(in)))
        return;
    reference named = basic_read_reference(in, false);
    while (in->for_count && in->fors[in->for_count - 1].counter.variable != named.variable)
        in->for_count--;
}

// Lines that were taken from the middle of a loop end where it would go round.
static void end_without_loop(interpreter *in, const char *opening)
{
    if (in->is_excerpt && in->call_count == 0)
        in->has_stopped = true;
    basic_fail(in, in->statement, "this has no %s; add one, or remove it", opening);
}

void basic_next(interpreter *in)
{
    do {
        find_loop(in);
        if (in->for_count == 0) {
            end_without_loop(in, "FOR");
            return;
        }
        const for_loop *loop = &in->fors[in->for_count - 1];
        value counter = basic_fetch(in, loop->counter);
        bool is_integer = counter.type == TYPE_INTEGER;
        double sum = counter.number + loop->step;
        if (!is_integer)
            basic_spend_on_aligning(in, counter.number, loop->step);
        counter = is_integer ? basic_integer((int64_t)sum) : basic_real(in, sum);
        basic_store(in, loop->counter, counter);
        basic_require_known(in);
        basic_spend(in, is_integer ? WORK_INTEGER_NEXT : WORK_REAL_NEXT, 1);
        if (loop->step < 0 ? counter.number >= loop->limit : counter.number <= loop->limit) {
            basic_note_loop(in, loop->body);
            jump(in, loop->body);
            return;
        }
        in->for_count--;
    } while (basic_accept(in, ','));
}

void basic_repeat(interpreter *in)
{
    if (has_room(in, in->repeat_count))
        in->repeats[in->repeat_count++] = in->next;
    in->statement_goes_on = true;
}

void basic_until(interpreter *in)
{
    if (in->repeat_count == 0) {
        end_without_loop(in, "REPEAT");
        return;
    }
    code_pointer body = in->repeats[in->repeat_count - 1];
    bool is_over = basic_evaluate_integer(in) != 0;
    basic_require_known(in);
    if (!is_over) {
        basic_note_loop(in, body);
        jump(in, body);
    } else if (in->repeat_count) {
        in->repeat_count--;
    }
}
