#include "soundtest/common/menu.h"

#include "soundtest/common/overview.h"

enum {
    TABS_ROW = 2,
    LIST_ROWS = 14,
    FOOTER_ROW = MENU_FIRST_ROW + LIST_ROWS + 1,
    MESSAGE_ROW = FOOTER_ROW + 1,
    HELP_ROW = SCREEN_ROWS - 1,
    REPEATING_BUTTONS = BUTTON_UP | BUTTON_DOWN | BUTTON_LEFT | BUTTON_RIGHT,
    FRAMES_BEFORE_REPEAT = 18,
    FRAMES_BEFORE_HASTE = 90,
    FRAMES_PER_REPEAT = 4,
};

static uint32_t no_rows(const menu *m)
{
    (void)m;
    return 0;
}

static void draw_counters(menu *m, pen *footer)
{
    (void)footer;
    overview_draw_counters(m->test, &m->text, MENU_FIRST_ROW);
}

static const menu_page COUNTERS_PAGE = {"Counters", .count_rows = no_rows,
                                        .draw_rest = draw_counters};
static const menu_page *const PAGES[MENU_PAGES] = {&SOUNDS_PAGE, &BUSES_PAGE, &AMBIENCE_PAGE,
                                                   &COUNTERS_PAGE};

void menu_alert(menu *m, const char *message)
{
    m->message = message;
    m->message_is_alert = true;
}

static void inform(menu *m, const char *message)
{
    m->message = message;
    m->message_is_alert = false;
}

static void draw_tabs(menu *m)
{
    pen p = pen_at(&m->text, 0, TABS_ROW, INK_DIM);
    for (uint32_t page = 0; page < MENU_PAGES; page++) {
        p.ink = page == m->page ? INK_CHOSEN : INK_DIM;
        pen_text(&p, PAGES[page]->title);
        pen_text(&p, "  ");
    }
    p = pen_at(&m->text, SCREEN_COLUMNS - 6, TABS_ROW, INK_DIM);
    pen_text(&p, PLATFORM_LABELS.pages);
}

static void draw_list(menu *m, const menu_page *page)
{
    uint32_t count = page->count_rows(m), chosen = m->chosen[m->page];
    uint32_t first = chosen > LIST_ROWS / 2 ? chosen - LIST_ROWS / 2 : 0;
    if (first + LIST_ROWS > count)
        first = count > LIST_ROWS ? count - LIST_ROWS : 0;
    for (uint32_t row = first; row < count && row < first + LIST_ROWS; row++) {
        pen p = pen_at(&m->text, 0, MENU_FIRST_ROW + row - first,
                       row == chosen ? INK_CHOSEN : INK_PLAIN);
        pen_text(&p, row == chosen ? "> " : "  ");
        page->draw_row(m, row, &p);
    }
    if (count > LIST_ROWS) {
        pen p = pen_at(&m->text, SCREEN_COLUMNS - 9, MENU_FIRST_ROW + LIST_ROWS, INK_DIM);
        pen_number(&p, chosen + 1, 4, ' ');
        pen_text(&p, "/");
        pen_number(&p, count, 0, ' ');
    }
}

static void draw_hint(pen *p, const char *label, const char *meaning)
{
    if (!meaning)
        return;
    p->ink = INK_TITLE;
    pen_text(p, label);
    p->ink = INK_DIM;
    pen_text(p, " ");
    pen_text(p, meaning);
    pen_text(p, "  ");
}

static void draw(menu *m)
{
    const menu_page *page = PAGES[m->page];
    overview_start_screen(m->test, &m->text);
    draw_tabs(m);
    draw_list(m, page);
    pen p = pen_at(&m->text, 0, FOOTER_ROW, INK_PLAIN);
    if (page->draw_rest)
        page->draw_rest(m, &p);
    p = pen_at(&m->text, 0, MESSAGE_ROW, m->message_is_alert ? INK_ALERT : INK_LIVE);
    pen_text(&p, m->message ? m->message : "");
    p = pen_at(&m->text, 0, HELP_ROW, INK_DIM);
    draw_hint(&p, PLATFORM_LABELS.play, page->help.play);
    draw_hint(&p, PLATFORM_LABELS.stop, page->help.stop);
    draw_hint(&p, PLATFORM_LABELS.pause, page->help.pause);
    draw_hint(&p, PLATFORM_LABELS.option, page->help.option);
    platform_show(&m->text);
}

static const char *store_trouble(platform_store_result result)
{
    static const char *const TEXTS[] = {
        [PLATFORM_NO_STORE] = "This sound test has nowhere to save.",
        [PLATFORM_STORE_ABSENT] = "No memory card in slot 1.",
        [PLATFORM_STORE_FULL] = "The memory card is full; free one block.",
        [PLATFORM_STORE_UNFORMATTED] = "The memory card is not formatted.",
        [PLATFORM_STORE_DAMAGED] = "The memory card or the save is damaged.",
    };
    return TEXTS[result];
}

void menu_save_settings(menu *m)
{
    uint8_t record[KEYON_SETTINGS_BYTES];
    keyon_result made = keyon_save_settings(m->audio, record);
    if (made != KEYON_OK) {
        menu_alert(m, keyon_result_text(made));
        return;
    }
    inform(m, "Saving. Leave the memory card in.");
    draw(m);
    platform_store_result result = platform_save(record, sizeof record, soundtest_next_frame);
    if (result == PLATFORM_STORE_OK)
        inform(m, "Settings saved.");
    else
        menu_alert(m, store_trouble(result));
}

static void restore_settings(menu *m)
{
    uint8_t record[4 * KEYON_SETTINGS_BYTES]; // a later version's may be longer
    uint32_t size = sizeof record;
    platform_store_result result = platform_load(record, &size, soundtest_next_frame);
    if (result == PLATFORM_NO_STORE || result == PLATFORM_STORE_EMPTY)
        return;
    if (result != PLATFORM_STORE_OK)
        menu_alert(m, store_trouble(result));
    else if (keyon_load_settings(m->audio, record, size) == KEYON_OK)
        inform(m, "Settings restored.");
    else
        menu_alert(m, "The saved settings are damaged or too new.");
}

void menu_start(menu *m, soundtest *test)
{
    *m = (menu){.test = test, .audio = test->player.audio, .controls = {100}};
    draw(m);
    restore_settings(m);
    if (test->notice)
        menu_alert(m, test->notice);
}

// The buttons that went down, and directions that have been held for a while.
static uint32_t take_presses(menu *m, uint32_t buttons)
{
    uint32_t pressed = buttons & ~m->held;
    m->frames_held = buttons == m->held ? m->frames_held + 1 : 0;
    m->held = buttons;
    bool repeats =
        m->frames_held >= FRAMES_BEFORE_HASTE ||
        (m->frames_held >= FRAMES_BEFORE_REPEAT && m->frames_held % FRAMES_PER_REPEAT == 0);
    return repeats ? buttons & REPEATING_BUTTONS : pressed;
}

static uint32_t turn(uint32_t index, uint32_t count, bool back, bool forward)
{
    return (index + count - back + forward) % count;
}

void menu_update(menu *m, uint32_t buttons)
{
    uint32_t pressed = take_presses(m, buttons);
    if (pressed)
        m->message = NULL;
    m->page = turn(m->page, MENU_PAGES, pressed & BUTTON_PREVIOUS_PAGE, pressed & BUTTON_NEXT_PAGE);
    const menu_page *page = PAGES[m->page];
    uint32_t count = page->count_rows(m), *chosen = &m->chosen[m->page];
    if (count && pressed) {
        *chosen = turn(*chosen, count, pressed & BUTTON_UP, pressed & BUTTON_DOWN);
        page->press(m, *chosen, pressed);
    }
    draw(m);
}
