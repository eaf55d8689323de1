// Reads the notation, word by word, into a score.
#include "music/notes_score.h"
#include "yaml/listing.h"
#include "yaml/quantity.h"

#include "base/suggest.h"

#include <string.h>

enum {
    MOST_WORDS = 200000, // with repeats played out
    MOST_NESTING = 8,
    MOST_PASSES = 999,
    MOST_DOTS = 2,
    SHORTEST_LENGTH = 96,
    HIGHEST_PITCH = 127,
};

// What carries over from note to note within a voice.
typedef struct style {
    int64_t length;
    double gate, decibels;
    int transpose;
} style;

typedef struct voice {
    style manner;
    int64_t now;
    unsigned chord_start, chord_size; // its latest notes, for a tie; none after a rest
    bool has_begun;
} voice;

typedef struct repeat {
    const char *start;
    style manner;
    int pass;
} repeat;

typedef struct reader {
    const source_span *source;
    const char *text;
    diagnostics *diag;
    bool failed;
    const char *word, *next;
    score written;
    voice voices[SCORE_MOST_VOICES], *current;
    repeat repeats[MOST_NESTING];
    unsigned depth;
} reader;

static size_t word_offset(const reader *in)
{
    return (size_t)(in->word - in->text);
}

static position word_position(const reader *in)
{
    return span_position_at(in->source, word_offset(in));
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

static bool take_word(reader *in)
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
        SCORE_TICKS_PER_WHOLE % (divisor << dots) != 0)
        return fail(in, "has no such length; use /1, /2, /4, /8 and so on to /64, with up to two "
                        "dots, or /3, /6, /12 and so on for triplets");
    int64_t plain = SCORE_TICKS_PER_WHOLE / (int64_t)divisor;
    in->current->manner.length = 2 * plain - (plain >> dots);
    return true;
}

static score_note *chord_note(reader *in, unsigned place)
{
    return &g_array_index(in->written.notes, score_note, in->current->chord_start + place);
}

// Moves the voice on by the length at `text`, for which its latest chord goes on sounding.
static void hold_chord(reader *in, const char *text)
{
    voice *singer = in->current;
    if (!read_length(in, text))
        return;
    for (unsigned i = 0; i < singer->chord_size; i++)
        chord_note(in, i)->length += singer->manner.length;
    singer->now += singer->manner.length;
    in->written.length = MAX(in->written.length, singer->now);
}

static void read_chord(reader *in)
{
    voice *singer = in->current;
    singer->chord_start = in->written.notes->len;
    singer->chord_size = 0;
    const char *text = in->word;
    do {
        score_note note = {
            .start = singer->now,
            .gate = singer->manner.gate,
            .decibels = singer->manner.decibels,
            .voice = (unsigned)(singer - in->voices),
            .place_in_chord = singer->chord_size,
            .offset = (size_t)(text - in->text),
        };
        text = parse_note_name(text, &note.pitch);
        if (!text) {
            fail(in, "is not a note; write a letter, any # or b, and an octave, as in C4, F#5/8 "
                     "or C4+E4+G4, or r for a rest");
            return;
        }
        note.pitch += singer->manner.transpose;
        if (note.pitch < 0 || note.pitch > HIGHEST_PITCH)
            fail(in, "is outside C-1 to G9; change its octave or the 'transpose'");
        g_array_append_val(in->written.notes, note);
        singer->chord_size++;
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

static bool set_tempo(reader *in, const node *value)
{
    score_tempo change = {.start = in->current->now};
    if (!read_number(value, 10, 1000, &change.quarters_per_minute, in->diag))
        return false;
    g_array_append_val(in->written.tempos, change);
    return true;
}

static bool set_voice(reader *in, const node *value)
{
    int number;
    if (in->depth)
        return fail(in, "is inside a repeat; close the repeat first, and repeat each voice");
    if (!read_integer(value, 1, SCORE_MOST_VOICES, &number, in->diag))
        return false;
    in->current = &in->voices[number - 1];
    in->current->has_begun = true;
    return true;
}

static bool apply_setting(reader *in, const char *name, const node *value)
{
    style *manner = &in->current->manner;
    if (g_str_equal(name, "tempo"))
        return set_tempo(in, value);
    if (g_str_equal(name, "voice"))
        return set_voice(in, value);
    if (g_str_equal(name, "volume"))
        return read_decibels(value, -96, 0, &manner->decibels, in->diag);
    if (g_str_equal(name, "gate"))
        return read_ratio(value, 0.01, 1, &manner->gate, in->diag);
    return read_integer(value, -96, 96, &manner->transpose, in->diag);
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
        for (unsigned i = 0; i < SCORE_MOST_VOICES; i++)
            in->voices[i].manner = in->current->manner;
    }
}

static void mark_loop(reader *in)
{
    if (in->depth)
        fail(in, "is inside a repeat; move it outside");
    else if (in->written.loop_start >= 0 && in->written.loop_start != in->current->now)
        fail(in, "is not at the same time as the earlier mark; one mark serves all voices");
    else
        in->written.loop_start = in->current->now;
}

static void open_repeat(reader *in)
{
    if (in->depth == MOST_NESTING)
        fail(in, "is inside too many repeats; nest at most 8");
    else
        in->repeats[in->depth++] = (repeat){in->next, in->current->manner, 1};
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
    in->current->manner = innermost->manner;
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
    for (unsigned count = 0; take_word(in); count++) {
        if (count == MOST_WORDS) {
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

static bool check_score(const reader *in)
{
    if (in->written.notes->len == 0)
        return report_error(in->diag, in->source->at,
                            "this tune has no notes; write some, as in 'C4/8 E4 G4'");
    if (in->written.loop_start == in->written.length)
        return report_error(in->diag, in->source->at,
                            "'loop' has nothing after it; put it before the part that repeats");
    return true;
}

static bool check_parts(const tune *music, const source_span *text, unsigned most_parts,
                        diagnostics *diag)
{
    for (unsigned i = 0; i < music->notes->len; i++) {
        const tune_note *note = tune_note_at(music, i);
        if (note->part >= most_parts)
            return report_error(diag, span_position_at(text, note->offset),
                                "this tune needs %u channels and has %u; remove a voice or thin "
                                "its chords",
                                music->part_count, most_parts);
    }
    return true;
}

tune *notes_read(const source_span *text, unsigned most_parts, diagnostics *diag)
{
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(score_note));
    g_autoptr(GArray) tempos = g_array_new(false, false, sizeof(score_tempo));
    reader in = {.source = text, .diag = diag, .written = {notes, tempos, .loop_start = -1}};
    g_autofree char *listing =
        listing_read(&(node){.text = text->text, .source_start = text->source_start}, diag);
    if (!listing)
        return NULL;
    in.next = in.text = listing;
    for (unsigned i = 0; i < SCORE_MOST_VOICES; i++)
        in.voices[i].manner = (style){.length = SCORE_TICKS_PER_WHOLE / 4, .gate = 1};
    in.current = &in.voices[0];

    read_words(&in);
    if (in.failed || !check_score(&in))
        return NULL;
    g_autoptr(tune) music = score_perform(&in.written);
    return check_parts(music, text, most_parts, diag) ? g_steal_pointer(&music) : NULL;
}
