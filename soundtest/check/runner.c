#include "soundtest/check/runner.h"

#include "soundtest/check/code.h"
#include "soundtest/common/pen.h"

enum { FIRST_ROW = 1, MESSAGE_ROW = FIRST_ROW + CHECK_MOST, HELP_ROW, CODE_ROW };
_Static_assert(CODE_ROW == SCREEN_ROWS - 1, "the checks and the code must fill the screen");

enum { READING_US = 2000000, ANSWER_US = 10000000 };

static screen text;

static void draw_value(pen *p, const check_measure *measure, uint32_t value)
{
    const char *name = check_choice_name(measure, value);
    if (name) {
        pen_text(p, name);
        return;
    }
    pen_number(p, value, 0, ' ');
    pen_text(p, " ");
    pen_text(p, measure->unit ? measure->unit : "");
}

static void draw_check(const check_item *item, check_result result, uint32_t row, bool is_running)
{
    static const ink INKS[] = {
        [CHECK_NOT_RUN] = INK_DIM, [CHECK_PASS] = INK_LIVE, [CHECK_FAIL] = INK_ALERT};
    pen p = pen_at(&text, 0, row, is_running ? INK_CHOSEN : INKS[result.outcome]);
    pen_field(&p, is_running ? "..." : check_outcome_text(result.outcome), sizeof "not run");
    p.ink = is_running ? INK_CHOSEN : result.outcome == CHECK_NOT_RUN ? INK_DIM : INK_PLAIN;
    pen_field(&p, item->title, CHECK_TITLE_WIDTH + 1);
    if (result.has_value && !is_running)
        draw_value(&p, &item->measure, result.value);
}

// `running` may be past the list's end.
static void draw_page(const check_program *program, const check_result *results, uint32_t running,
                      const char *message)
{
    const check_list *list = program->list;
    __builtin_memset(&text, 0, sizeof text);
    pen p = pen_at(&text, 0, 0, INK_TITLE);
    pen_text(&p, "KEYON SELF-CHECK  ");
    pen_text(&p, program->machine_title);
    for (uint32_t i = 0; i < list->count; i++)
        draw_check(&list->items[i], results[i], FIRST_ROW + i, i == running);
    p = pen_at(&text, 0, MESSAGE_ROW, INK_CHOSEN);
    pen_text(&p, message);

    char code[CHECK_CODE_TEXT_BYTES];
    check_code_write(list, results, code);
    p = pen_at(&text, 0, CODE_ROW, INK_TITLE);
    pen_text(&p, code);
}

static void draw_button(pen *p, const char *label, const char *meaning)
{
    p->ink = INK_PLAIN;
    pen_text(p, label);
    p->ink = INK_DIM;
    pen_text(p, meaning);
}

// Shows the page until one of `wanted` is newly pressed, or the time is up and it returns 0.
static uint32_t await_press(uint32_t wanted, uint32_t patience_us)
{
    uint32_t held = UINT32_MAX;
    platform_show(&text);
    platform_next_frame(); // the time so far was not spent waiting
    for (uint32_t waited_us = 0; waited_us < patience_us; waited_us += platform_next_frame()) {
        uint32_t down = platform_buttons(), pressed = down & ~held & wanted;
        if (pressed)
            return pressed;
        held = down;
    }
    return 0;
}

static check_result listen(const check_program *program, const check_result *results,
                           uint32_t index)
{
    uint32_t answer = BUTTON_PAUSE;
    for (uint32_t pause_us = READING_US; answer & BUTTON_PAUSE; pause_us = 0) {
        draw_page(program, results, index, program->list->items[index].heard);
        await_press(0, pause_us);
        check_result played = program->functions[index](program->context);
        if (played.outcome != CHECK_PASS)
            return played;
        pen p = pen_at(&text, 0, HELP_ROW, INK_PLAIN);
        draw_button(&p, PLATFORM_LABELS.play, " I heard that   ");
        draw_button(&p, PLATFORM_LABELS.stop, " I did not   ");
        draw_button(&p, PLATFORM_LABELS.pause, " Play again");
        answer = await_press(BUTTON_PLAY | BUTTON_STOP | BUTTON_PAUSE, ANSWER_US);
    }
    return answer ? check_verdict(answer == BUTTON_PLAY) : CHECK_SKIPPED;
}

static void print_result(const check_item *item, check_result result)
{
    platform_print("@check ");
    platform_print(item->name);
    platform_print(" ");
    platform_print(check_outcome_word(result.outcome));
    if (result.has_value) {
        char number[sizeof " 4294967295"] = "", *digit = number + sizeof number - 1;
        do {
            *--digit = (char)('0' + result.value % 10);
        } while (result.value /= 10);
        *--digit = ' ';
        platform_print(digit);
    }
    platform_print("\n");
}

static void print_code(const check_list *list, const check_result *results)
{
    char code[CHECK_CODE_TEXT_BYTES];
    check_code_write(list, results, code);
    platform_print("@code ");
    platform_print(code);
    platform_print("\n");
}

static uint32_t first_listening_check(const check_list *list)
{
    uint32_t index = 0;
    while (index < list->count && !list->items[index].heard)
        index++;
    return index;
}

void check_run(const check_program *program, uint32_t first, check_result results[CHECK_MOST])
{
    const check_list *list = program->list;
    for (uint32_t i = first; i < list->count; i++) {
        if (i == first_listening_check(list))
            print_code(list, results);
        if (list->items[i].heard) {
            results[i] = listen(program, results, i);
        } else {
            draw_page(program, results, i, "Checking. Some checks make a noise.");
            await_press(0, 0);
            results[i] = program->functions[i](program->context);
        }
        print_result(&list->items[i], results[i]);
    }
    print_code(list, results);
    draw_page(program, results, list->count, "Done. Please send the code below.");
    pen p = pen_at(&text, 0, HELP_ROW, INK_PLAIN);
    draw_button(&p, PLATFORM_LABELS.play, " Listen again");
    platform_show(&text);
}

void check_main(const check_program *program)
{
    static check_result results[CHECK_MOST];
    check_run(program, 0, results);
    for (platform_print("@END\n");;) {
        if (await_press(BUTTON_PLAY, ANSWER_US))
            check_run(program, first_listening_check(program->list), results);
    }
}
