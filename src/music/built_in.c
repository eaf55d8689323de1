#include "music/built_in.h"

#include "base/suggest.h"
#include "base/word_list.h"

#define ROWS(...)                                                                                  \
    {                                                                                              \
        G_N_ELEMENTS(((const double[]){__VA_ARGS__})), (const double[]){__VA_ARGS__}, 0            \
    }
#define TABLE(called, ...) (&(const chip_table){.name = (called), .row_seconds = 0.02, __VA_ARGS__})
#define DRUM(called, key, ...)                                                                     \
    TABLE(called, .is_drum = true, .drum_pitch = 100 * (key), __VA_ARGS__)
#define PULSE(part) .wave = ROWS(CHIP_PULSE), .duty = (part)
#define TOM(called, key)                                                                           \
    DRUM(called, key, .wave = ROWS(CHIP_TRIANGLE), .slide = {0.16, .from = 500, .to = -300},       \
         .envelope = {.decay = 0.1, .sustain = -8, .fade = 0.1})

// The drums come last, those that a listener would miss most first.
// An envelope is attack, decay, sustain, fade and release; a vibrato is depth, rate and delay.
static const chip_table *const TABLES[] = {
    &HELD_TONE,
    TABLE("lead", PULSE(0.25), .envelope = {0, 0.12, -4, 0, 0.12}, .vibrato = {25, 6.25, 0.2}),
    TABLE("glide", PULSE(0.25), .envelope = {0, 0.12, -4, 0, 0.12}, .vibrato = {25, 6.25, 0.2},
          .slide = {0.06, .is_from_before = true}),
    TABLE("flute", .wave = ROWS(CHIP_TRIANGLE), .envelope = {0.04, 0.2, -2, 0, 0.12},
          .vibrato = {18, 5, 0.25}),
    TABLE("reed", .envelope = {0.02, 0.1, -4, 0, 0.06}, .vibrato = {14, 5, 0.3}),
    TABLE("brass", .wave = ROWS(CHIP_SAW), .envelope = {0.03, 0.16, -4, 0, 0.1},
          .slide = {0.04, .from = -60}),
    TABLE("strings", .wave = ROWS(CHIP_SAW), .envelope = {0.1, 0.2, -2, 0, 0.3},
          .vibrato = {16, 5, 0.15}),
    TABLE("pad", .wave = ROWS(CHIP_TRIANGLE), .envelope = {0.25, 0.4, -4, 0, 0.6}),
    TABLE("organ", .pitch = ROWS(1200, 0), .envelope = {0, 0.04, -4, 0, 0.04}),
    TABLE("piano", PULSE(0.35), .envelope = {0, 0.16, -6, 2.4, 0.15}),
    TABLE("guitar", PULSE(0.2), .envelope = {0, 0.1, -6, 1.4, 0.1}),
    TABLE("harp", .wave = ROWS(CHIP_TRIANGLE), .envelope = {0, 0.12, -6, 1, 0.6}),
    TABLE("pluck", PULSE(0.2), .envelope = {0, 0.08, -10, 0.3, 0.15}),
    TABLE("bell", .pitch = ROWS(1200, 0), .envelope = {0, 0.1, -8, 1.2, 0.75}),
    TABLE("marimba", .wave = ROWS(CHIP_TRIANGLE), .pitch = ROWS(1200, 0),
          .envelope = {0, 0.06, -6, 0.24, 0.3}),
    TABLE("echo", .volume = ROWS(0, -2, -4, -8, -12, -16, -20, -24, -8, -10, -12, -16, -20, -24,
                                 -26, -28, -16, -18, -20, -24, -28, CHIP_SILENT_DB)),
    TABLE("sparkle", PULSE(0.125), .arpeggio = {ROWS(0, 1200), 0.04},
          .envelope = {0, 0.12, -6, 0.8, 0.2}),
    TABLE("major", .arpeggio = {ROWS(0, 400, 700)}, .envelope = {0, 0.2, -6, 0, 0.12}),
    TABLE("minor", .arpeggio = {ROWS(0, 300, 700)}, .envelope = {0, 0.2, -6, 0, 0.12}),
    TABLE("bass", .envelope = {0, 0.16, -4, 0, 0.05}),
    TABLE("pick-bass", PULSE(0.3), .envelope = {0, 0.1, -6, 1.2, 0.05}),
    TABLE("buzz-bass", .wave = ROWS(CHIP_BUZZ), .envelope = {0, 0.16, -4, 0, 0.05}),

    DRUM("snare", 96, .wave = ROWS(CHIP_NOISE, CHIP_SQUARE, CHIP_NOISE),
         .pitch = ROWS(0, -4000, 0, 0, 900), .volume = ROWS(0, 0, -4, -8, -14, -18, -24)),
    DRUM("kick", 36, .wave = ROWS(CHIP_NOISE, CHIP_TRIANGLE),
         .pitch = ROWS(4400, 1200, 500, 0, -300), .volume = ROWS(0, 0, 0, -4, -14)),
    DRUM("clap", 95, .wave = ROWS(CHIP_NOISE), .volume = ROWS(-2, -12, 0, -6, -14, -18, -24)),
    DRUM("crash", 108, .wave = ROWS(CHIP_NOISE), .pitch = ROWS(-900, 0),
         .envelope = {0, 0.14, -12, 0.7}, .volume = ROWS(-2)),
    TOM("low-tom", 45),
    TOM("tom", 53),
    TOM("high-tom", 60),
    DRUM("cowbell", 73, .pitch = ROWS(700, 0), .volume = ROWS(-4, -8, -12, -18, -24)),
    DRUM("rim", 72, .wave = ROWS(CHIP_NOISE, CHIP_SQUARE), .pitch = ROWS(2400, 0),
         .volume = ROWS(-4, -14)),
    DRUM("block", 79, .wave = ROWS(CHIP_TRIANGLE), .volume = ROWS(-2, -10, -20)),
    DRUM("open-hat", 117, .wave = ROWS(CHIP_NOISE), .envelope = {0, 0.06, -8, 0.3},
         .volume = ROWS(-8)),
    DRUM("ride", 114, .wave = ROWS(CHIP_NOISE), .envelope = {0, 0.04, -10, 0.6},
         .volume = ROWS(-10)),
    DRUM("hat", 117, .wave = ROWS(CHIP_NOISE), .volume = ROWS(-8, -18)),
    DRUM("shaker", 112, .wave = ROWS(CHIP_NOISE), .volume = ROWS(-18, -12, -22)),
    NULL,
};

static const chip_table *find_among(const chip_table *const *tables, const char *name)
{
    while (*tables && g_ascii_strcasecmp((*tables)->name, name) != 0)
        tables++;
    return *tables;
}

const chip_table *built_in_table(const char *name)
{
    return find_among(TABLES, name);
}

const chip_table *find_chip_table(const chip_table *const *own, const char *name)
{
    const chip_table *found = own ? find_among(own, name) : NULL;
    return found ? found : built_in_table(name);
}

static void add_names(GPtrArray *names, const chip_table *const *tables, bool of_drums)
{
    for (; tables && *tables; tables++) {
        if ((*tables)->is_drum == of_drums)
            word_list_add(names, WORDS((*tables)->name));
    }
}

GPtrArray *chip_table_names(const chip_table *const *own, bool of_drums)
{
    GPtrArray *names = word_list_new();
    add_names(names, own, of_drums);
    add_names(names, TABLES, of_drums);
    return names;
}

const chip_table *require_chip_table(const chip_table *const *own, source_span name,
                                     diagnostics *diag)
{
    const chip_table *found = find_chip_table(own, name.text);
    if (found)
        return found;
    g_autoptr(GPtrArray) names = chip_table_names(own, false);
    g_autoptr(GPtrArray) drums = chip_table_names(own, true);
    word_list_add(names, word_list_words(drums));
    report_unknown(diag, name, "instrument", word_list_words(names));
    return NULL;
}

const chip_table *built_in_drum_for_key(int key)
{
    // With the keys that GS and General MIDI 2 add at each end.
    enum { FIRST_KEY = 27 };
    static const char *const NAMES[] = {
        "rim",      "clap",    "shaker",   "shaker",   "rim",     "rim",      "block",   // 27
        "cowbell",  "kick",    "kick",     "rim",      "snare",   "clap",     "snare",   // 34
        "low-tom",  "hat",     "low-tom",  "hat",      "tom",     "open-hat", "tom",     // 41
        "high-tom", "crash",   "high-tom", "ride",     "crash",   "ride",     "shaker",  // 48
        "crash",    "cowbell", "crash",    "shaker",   "ride",    "high-tom", "tom",     // 55
        "high-tom", "tom",     "low-tom",  "high-tom", "tom",     "cowbell",  "cowbell", // 62
        "shaker",   "shaker",  "block",    "block",    "shaker",  "shaker",   "block",   // 69
        "block",    "block",   "high-tom", "tom",      "hat",     "ride",     "shaker",  // 76
        "shaker",   "ride",    "rim",      "low-tom",  "low-tom",                        // 83
    };
    unsigned index = (unsigned)(key - FIRST_KEY);
    return index < G_N_ELEMENTS(NAMES) ? built_in_table(NAMES[index]) : NULL;
}

unsigned drum_precedence(const chip_table *drum)
{
    for (unsigned i = 0; TABLES[i]; i++) {
        if (g_ascii_strcasecmp(TABLES[i]->name, drum->name) == 0)
            return i;
    }
    return 0;
}
