// Changes that keep most of a file's structure, and so get further than random bytes do.
#include "fuzz.h"

typedef struct edit {
    uint8_t *data;
    size_t size, room;
    GRand *random;
} edit;

typedef struct stretch {
    size_t start, size;
} stretch;

static size_t below(edit *self, size_t count)
{
    return count ? g_rand_int(self->random) % count : 0;
}

static void replace(edit *self, stretch old, const void *with, size_t size)
{
    if (self->size - old.size + size > self->room)
        return;
    g_autofree void *copy = g_memdup2(with, size);
    size_t end = old.start + old.size;
    memmove(self->data + old.start + size, self->data + end, self->size - end);
    if (size)
        memcpy(self->data + old.start, copy, size);
    self->size += size - old.size;
}

static bool is_digit(uint8_t byte)
{
    return g_ascii_isdigit(byte) || byte == '.';
}

static bool is_in_word(uint8_t byte)
{
    return !strchr(" \n,:[]{}", byte);
}

static bool is_in_line(uint8_t byte)
{
    return byte != '\n';
}

// The first run of such bytes at or after a random place.
static stretch some_run(edit *self, bool (*belongs)(uint8_t))
{
    size_t start = below(self, self->size);
    while (start < self->size && !belongs(self->data[start]))
        start++;
    size_t end = start;
    while (start && belongs(self->data[start - 1]))
        start--;
    while (end < self->size && belongs(self->data[end]))
        end++;
    return (stretch){start, end - start};
}

static void mutate_text(edit *self)
{
    static const char *const NUMBERS[] = {
        "0",   "1",   "2",    "3",     "-1",    "15",         "16",         "31",         "64",
        "127", "255", "256",  "0.001", "0.5",   "1000",       "32768",      "65536",      "1e-30",
        "1e9", "nan", "-128", "1e308", "48000", "2147483647", "4294967296", "-2147483648"};
    static const char *const WORDS[] = {"",    "[]",   "{}",    "[[]]", "[a, b]", "{a: b}", "''",
                                        "off", "true", "false", "auto", "all",    "\u00e9", "%s%n"};
    size_t kind = below(self, 8);
    bool (*belongs)(uint8_t) = kind < 3 ? is_digit : kind < 6 ? is_in_word : is_in_line;
    stretch old = some_run(self, belongs), other = some_run(self, belongs);
    if (kind < 4) {
        const char *text = kind < 3 ? NUMBERS[below(self, G_N_ELEMENTS(NUMBERS))]
                                    : WORDS[below(self, G_N_ELEMENTS(WORDS))];
        replace(self, old, text, strlen(text));
    } else {
        replace(self, old, self->data + other.start, kind == 7 ? 0 : other.size);
    }
}

// Headers and tables come first or last, so those places are favoured.
static size_t some_place(edit *self)
{
    size_t distance = below(self, self->size >> below(self, 4));
    return below(self, 4) ? distance : self->size - 1 - distance;
}

static void mutate_binary(edit *self)
{
    static const uint32_t EDGES[] = {0,          1,          2,          0x7F,      0x80,
                                     0xFF,       0x7FFF,     0x8000,     0xFFFF,    0x10000,
                                     0x7FFFFFFF, 0x80000000, 0xFFFFFFC0, 0xFFFFFFFF};
    size_t at = some_place(self), width = (size_t)1 << below(self, 3), kind = below(self, 16);
    size_t length = 1 + below(self, MIN(16, self->size - at));
    if (kind == 0) {
        self->size = at;
    } else if (kind == 1) {
        replace(self, (stretch){at, length}, NULL, 0);
    } else if (kind == 2) {
        replace(self, (stretch){some_place(self), 0}, self->data + at, length);
    } else if (kind < 6) {
        self->data[at] += below(self, 2) ? below(self, 9) - 4 : below(self, 256);
    } else if (width <= self->size - (at -= at % width)) {
        uint32_t value = EDGES[below(self, G_N_ELEMENTS(EDGES))];
        bool is_big_endian = kind > 12;
        for (size_t i = 0; i < width; i++)
            self->data[at + (is_big_endian ? width - 1 - i : i)] = (uint8_t)(value >> 8 * i);
    }
}

size_t mutate(uint8_t *data, size_t size, size_t room, bool is_text, GRand *random)
{
    edit self = {data, size, room, random};
    if (is_text)
        mutate_text(&self);
    else if (size)
        mutate_binary(&self);
    return self.size;
}
