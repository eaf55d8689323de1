// The importer of `notes`, a plain text notation. See docs/notes.md.
#include "base/suggest.h"
#include "music/importers.h"
#include "music/score.h"
#include "yaml/quantity.h"

#include <math.h>
#include <string.h>

enum {
    // Every usual length, with its dots, triplets and quintuplets, is a whole number of ticks.
    TICKS_PER_WHOLE = 256 * 9 * 5 * 7,
    TICKS_PER_QUARTER = TICKS_PER_WHOLE / 4,
    MOST_WHOLES = 50000, // keeps ticks within 32 bits
    MOST_VOICES = 8,
    DEFAULT_TEMPO = 120,
    MOST_WORDS = 200000, // with repeats played out
    MOST_NESTING = 8,
    MOST_PASSES = 999,
    MOST_DOTS = 2,
    SHORTEST_LENGTH = 96,
    HIGHEST_PITCH = 127,
};

// What carries over from note to note within a voice.
typedef struct note_style {
    uint32_t length;
    double gate, decibels;
    int transpose;
} note_style;

typedef struct voice {
    note_style style;
    uint32_t now;
    unsigned chord_start, chord_size; // its latest notes, for a tie; none after a rest
    uint32_t chord_length;
    double chord_gate;
    unsigned widest_chord;
    bool has_begun;
} voice;

typedef struct repeat {
    const char *start;
    note_style style;
    int pass;
} repeat;

typedef struct reader {
    const char *text;
    diagnostics *diag;
    bool failed;
    const char *word, *next;
    score *song;
    GArray *tempos; // score_tempo, in the order of writing
    voice voices[MOST_VOICES], *current;
    repeat repeats[MOST_NESTING];
    unsigned depth;
} reader;

static position word_position(const reader *in)
{
    return span_position_at(&in->song->text, (size_t)(in->word - in->text));
}

static bool fail(reader *in, const char *problem)
{
    in->failed = true;
    return report_error(in->diag, word_position(in), "'%.*s' %s", (int)(in->next - in->word),
                        in->word, problem);
}

// Text pasted from a web page or a word processor has no-break spaces.
static bool is_gap(const char *text)
{
    return *text == '|' || *text == ',' || g_unichar_isspace(g_utf8_get_char(text));
}

static void skip_gaps_and_comments(reader *in)
{
    for (;;) {
        if (in->next[0] == '#' && !g_ascii_isdigit(in->next[1]))
            in->next += strcspn(in->next, "\n");
        else if (is_gap(in->next))
            in->next = g_utf8_next_char(in->next);
        else
            return;
    }
}

static bool next_word(reader *in)
{
    skip_gaps_and_comments(in);
    in->word = in->next;
    if (*in->word == '\0')
        return false;
    do
        in->next = g_utf8_next_char(in->next);
    while (*in->word != '(' && !strchr("()", *in->next) && !is_gap(in->next));
    return true;
}

// Reads "/8." or nothing, up to the end of the word.
static bool read_length(reader *in, const char *text)
{
    if (text == in->next)
        return true;
    if (text[0] != '/' || !g_ascii_isdigit(text[1]))
        return fail(in, "has something other than a length after it; write a length as in C4/8");
    char *end;
    guint64 divisor = g_ascii_strtoull(text + 1, &end, 10);
    size_t dots = strspn(end, ".");
    if (end + dots != in->next || dots > MOST_DOTS || divisor < 1 || divisor > SHORTEST_LENGTH ||
        TICKS_PER_WHOLE % (divisor << dots) != 0)
        return fail(in, "has no such length; use /1, /2, /4, /8 and so on to /64, with up to two "
                        "dots, or /3, /6, /12 and so on for triplets");
    uint32_t plain = TICKS_PER_WHOLE / (uint32_t)divisor;
    in->current->style.length = 2 * plain - (plain >> dots);
    return true;
}

// Moves the voice on by the length at `text`, for which its latest chord goes on sounding.
static void hold_chord(reader *in, const char *text)
{
    voice *line = in->current;
    if (!read_length(in, text))
        return;
    if (line->now / TICKS_PER_WHOLE >= MOST_WHOLES) {
        if (!in->failed)
            fail(in, "is past the 50,000th whole note; use 'loop' in place of long repeats");
        return;
    }
    line->chord_length += line->style.length;
    for (unsigned i = 0; i < line->chord_size; i++) {
        score_note *note = score_note_at(in->song, line->chord_start + i);
        note->release = note->start + (uint32_t)(line->chord_length * line->chord_gate);
    }
    line->now += line->style.length;
    in->song->length = MAX(in->song->length, line->now);
}

// Sets `track` to the voice's number and `part` to the place in the chord. number_parts() renumbers
// both once every voice is known.
static void add_note(reader *in, int key, const char *text)
{
    voice *line = in->current;
    double side = pow(10, line->style.decibels / 20) / G_SQRT2;
    note_state state = {line->now, side, side, .pitch = key * CENTS_PER_SEMITONE};
    score_note *note = score_add_note(in->song, instrument_of_table(&HELD_TONE), &state);
    note->track = (unsigned)(line - in->voices);
    note->part = line->chord_size++;
    note->offset = (size_t)(text - in->text);
    line->widest_chord = MAX(line->widest_chord, line->chord_size);
}

static void read_chord(reader *in)
{
    voice *line = in->current;
    line->chord_start = in->song->notes->len;
    line->chord_size = line->chord_length = 0;
    line->chord_gate = line->style.gate;
    const char *text = in->word;
    do {
        int key;
        const char *end = parse_note_name(text, &key);
        if (!end) {
            fail(in, "is not a note; write a letter, any # or b, and an octave, as in C4, F#5/8 "
                     "or C4+E4+G4, or r for a rest");
            return;
        }
        key += line->style.transpose;
        if (key < 0 || key > HIGHEST_PITCH)
            fail(in, "is outside C-1 to G9; change its octave or the 'transpose'");
        add_note(in, key, text);
        text = end;
    } while (*text == '+' && text++);
    hold_chord(in, text);
}

static void read_tie(reader *in)
{
    if (in->current->now == 0)
        fail(in, "has no note to hold; put it after one");
    else
        hold_chord(in, in->word + 1);
}

static void read_rest(reader *in)
{
    in->current->chord_size = 0;
    hold_chord(in, in->word + 1);
}

static double tick_seconds(double quarters_per_minute)
{
    return 60 / quarters_per_minute / TICKS_PER_QUARTER;
}

static bool set_tempo(reader *in, const node *value)
{
    double quarters_per_minute;
    if (!read_number(value, 10, 1000, &quarters_per_minute, in->diag))
        return false;
    score_tempo change = {in->current->now, .tick_seconds = tick_seconds(quarters_per_minute)};
    g_array_append_val(in->tempos, change);
    return true;
}

static bool set_voice(reader *in, const node *value)
{
    int number;
    if (in->depth)
        return fail(in, "is inside a repeat; close the repeat first, and repeat each voice");
    if (!read_integer(value, 1, MOST_VOICES, &number, in->diag))
        return false;
    in->current = &in->voices[number - 1];
    in->current->has_begun = true;
    return true;
}

static bool apply_setting(reader *in, const char *name, const node *value)
{
    note_style *style = &in->current->style;
    if (g_str_equal(name, "tempo"))
        return set_tempo(in, value);
    if (g_str_equal(name, "voice"))
        return set_voice(in, value);
    if (g_str_equal(name, "volume"))
        return read_decibels(value, -96, 0, &style->decibels, in->diag);
    if (g_str_equal(name, "gate"))
        return read_ratio(value, 0.01, 1, &style->gate, in->diag);
    return read_integer(value, -96, 96, &style->transpose, in->diag);
}

static const char *const SETTINGS[] = {"tempo", "voice", "volume", "gate", "transpose", NULL};

static void read_setting(reader *in, const char *word, size_t name_length)
{
    g_autofree char *name = g_strndup(word, name_length);
    if (!g_strv_contains(SETTINGS, name)) {
        g_autofree char *advice = suggest(name, SETTINGS);
        g_autofree char *problem = g_strconcat("is not a setting; ", advice, NULL);
        fail(in, problem);
        return;
    }
    node value = {.name = name, .text = word + name_length + 1, .at = word_position(in)};
    in->failed |= !apply_setting(in, name, &value);
    // Settings at the head of a tune hold for every voice.
    if (!in->current->has_begun) {
        for (unsigned i = 0; i < MOST_VOICES; i++)
            in->voices[i].style = in->current->style;
    }
}

static void mark_loop(reader *in)
{
    if (in->depth)
        fail(in, "is inside a repeat; move it outside");
    else if (in->song->has_loop && in->song->loop_start != in->current->now)
        fail(in, "is not at the same time as the earlier mark; one mark serves all voices");
    else
        in->song->loop_start = in->current->now;
    in->song->has_loop = true;
}

static void open_repeat(reader *in)
{
    if (in->depth == MOST_NESTING)
        fail(in, "is inside too many repeats; nest at most 8");
    else
        in->repeats[in->depth++] = (repeat){in->next, in->current->style, 1};
}

static void close_repeat(reader *in, const char *word)
{
    guint64 passes = 2;
    if (in->depth == 0) {
        fail(in, "closes no repeat; open one with '('");
        return;
    }
    if (word[1] && (word[1] != 'x' ||
                    !g_ascii_string_to_unsigned(word + 2, 10, 1, MOST_PASSES, &passes, NULL)))
        fail(in, "is not a count; end a repeat with ')' to play it twice, or ')x1' to ')x999'");
    repeat *innermost = &in->repeats[in->depth - 1];
    if (in->failed || innermost->pass++ >= (int)passes) {
        in->depth--;
        return;
    }
    in->next = innermost->start;
    in->current->style = innermost->style;
}

static void read_word(reader *in)
{
    g_autofree char *word = g_ascii_strdown(in->word, in->next - in->word);
    const char *equals = strchr(word, '=');
    if (equals) {
        read_setting(in, word, (size_t)(equals - word));
        return;
    }
    in->current->has_begun = true;
    if (g_strv_contains(SETTINGS, g_strdelimit(word, ":", '\0')))
        fail(in, "needs '=' and its value, with no spaces, as in tempo=120");
    else if (g_str_equal(word, "loop"))
        mark_loop(in);
    else if (word[0] == '(')
        open_repeat(in);
    else if (word[0] == ')')
        close_repeat(in, word);
    else if (word[0] == '~')
        read_tie(in);
    else if (word[0] == 'r')
        read_rest(in);
    else
        read_chord(in);
}

static void read_words(reader *in)
{
    for (unsigned count = 0; next_word(in); count++) {
        if (count == MOST_WORDS || in->song->notes->len > SCORE_MOST_NOTES) {
            fail(in, "is past the 200,000th note; use 'loop' in place of long repeats");
            return;
        }
        read_word(in);
    }
    if (in->depth) {
        in->next = in->repeats[in->depth - 1].start;
        in->word = in->next - 1;
        fail(in, "is never closed; end the repeat with ')'");
    }
}

// Each voice that has notes becomes a track, with as many parts as its widest chord has notes.
static void number_parts(const reader *in)
{
    score *song = in->song;
    unsigned first_parts[MOST_VOICES], tracks[MOST_VOICES];
    for (unsigned i = 0; i < MOST_VOICES; i++) {
        first_parts[i] = song->part_count;
        tracks[i] = song->track_names->len;
        song->part_count += in->voices[i].widest_chord;
        if (in->voices[i].widest_chord)
            g_ptr_array_add(song->track_names, g_strdup_printf("voice %u", i + 1));
    }
    for (unsigned i = 0; i < song->notes->len; i++) {
        score_note *note = score_note_at(song, i);
        note->part += first_parts[note->track];
        note->track = tracks[note->track];
    }
}

// The notation has no time signature, so its bars are of four quarter notes.
static void set_time(const reader *in)
{
    g_array_sort(in->tempos, compare_ticks); // stable
    score_set_tempo(in->song, 0, tick_seconds(DEFAULT_TEMPO));
    for (unsigned i = 0; i < in->tempos->len; i++) {
        const score_tempo *change = &g_array_index(in->tempos, score_tempo, i);
        score_set_tempo(in->song, change->tick, change->tick_seconds);
    }
    for (uint32_t tick = 0; tick < in->song->length; tick += TICKS_PER_QUARTER)
        score_add_cue(in->song, tick, tick % TICKS_PER_WHOLE ? CUE_BEAT : CUE_BAR);
    in->song->loop_end = in->song->length;
}

bool score_from_notes(const import_request *request, score *song)
{
    diagnostics *diag = request->diag;
    g_autoptr(GArray) tempos = g_array_new(false, false, sizeof(score_tempo));
    const char *text = song->text.text;
    reader in = {.text = text, .next = text, .diag = diag, .song = song, .tempos = tempos};
    for (unsigned i = 0; i < MOST_VOICES; i++)
        in.voices[i].style = (note_style){.length = TICKS_PER_QUARTER, .gate = 1};
    in.current = &in.voices[0];

    read_words(&in);
    if (in.failed)
        return false;
    if (song->notes->len == 0)
        return report_error(diag, song->text.at,
                            "this tune has no notes; write some, as in 'C4/8 E4 G4'");
    if (song->has_loop && song->loop_start == song->length)
        return report_error(diag, song->text.at,
                            "'loop' has nothing after it; put it before the part that repeats");
    number_parts(&in);
    set_time(&in);
    song->has_absolute_levels = true;
    return !request->plays_samples || score_seconds(song, song->length) <= SCORE_MOST_SECONDS ||
           report_error(diag, song->text.at,
                        "this tune lasts over 2 hours; use 'loop' in place of long repeats");
}
