#include "soundtest/common/overview.h"

#include "common/bank_format.h"
#include "soundtest/common/pen.h"

static const struct counter {
    const char *name, *title;
    size_t offset;
} COUNTERS[] = {
    {"steals", "Voices stolen", offsetof(keyon_counters, steals)},
    {"refusals", "Sounds refused", offsetof(keyon_counters, refusals)},
    {"missing_sounds", "Sounds in no loaded bank", offsetof(keyon_counters, missing_sounds)},
    {"underruns", "Underruns", offsetof(keyon_counters, underruns)},
    {"full_queues", "Calls lost to a full queue", offsetof(keyon_counters, full_queues)},
    {"hardware_timeouts", "Waits for the chip that gave up",
     offsetof(keyon_counters, hardware_timeouts)},
    {"hardware_retries", "Lost writes made again", offsetof(keyon_counters, hardware_retries)},
    {"hardware_delays", "Late transfers or ticks", offsetof(keyon_counters, hardware_delays)},
    {"overloads", "Dropped for lack of time", offsetof(keyon_counters, overloads)},
};

static keyon_counters counters_of(const soundtest *test)
{
    keyon_counters counters;
    keyon_get_counters(test->player.audio, &counters);
    return counters;
}

static uint32_t count_in(const keyon_counters *counters, uint32_t index)
{
    return *(const uint32_t *)((const char *)counters + COUNTERS[index].offset);
}

void overview_start_screen(const soundtest *test, screen *text)
{
    uint32_t voices = counters_of(test).voices_in_use;
    __builtin_memset(text, 0, sizeof *text);
    pen p = pen_at(text, 0, 0, INK_TITLE);
    pen_text(&p, "KEYON  ");
    p.ink = INK_PLAIN;
    pen_field(&p, payload_text(test->payload, test->payload->name), SCREEN_COLUMNS - 17);
    p.ink = voices ? INK_LIVE : INK_DIM;
    pen_text(&p, " Voices");
    pen_number(&p, voices, 3, ' ');
}

void overview_draw_counters(const soundtest *test, screen *text, uint32_t row)
{
    keyon_counters counters = counters_of(test);
    for (uint32_t i = 0; i < KEYON_COUNT_OF(COUNTERS); i++) {
        pen p = pen_at(text, 2, row + i, INK_PLAIN);
        pen_field(&p, COUNTERS[i].title, SCREEN_COLUMNS - 12);
        p.ink = count_in(&counters, i) ? INK_ALERT : INK_DIM;
        pen_number(&p, count_in(&counters, i), 10, ' ');
    }
}

static void print_count(const char *name, uint32_t count)
{
    char digits[] = " 0x00000000\n";
    for (char *digit = digits + sizeof digits - 3; count; count /= 16)
        *digit-- = "0123456789abcdef"[count % 16];
    platform_print("@");
    platform_print(name);
    platform_print(digits);
}

void overview_print_counters(const soundtest *test)
{
    keyon_counters counters = counters_of(test);
    for (uint32_t i = 0; i < KEYON_COUNT_OF(COUNTERS); i++)
        print_count(COUNTERS[i].name, count_in(&counters, i));
    print_count("failed_calls", test->player.failed_calls);
}
