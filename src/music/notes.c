// The importer of `notes`, a plain text notation. See docs/notes.md.
#include "base/suggest.h"
#include "music/notes_reader.h"
#include "yaml/quantity.h"

#include <string.h>

position notes_word_position(const notes_reader *in)
{
    return span_position_at(&in->song->text, (size_t)(in->word - in->text));
}

bool notes_fail(notes_reader *in, const char *problem)
{
    in->failed = true;
    return report_error(in->diag, notes_word_position(in), "'%.*s' %s", (int)(in->next - in->word),
                        in->word, problem);
}

// Text pasted from a web page or a word processor has no-break spaces.
static bool is_gap(const char *text)
{
    return *text == '|' || *text == ',' || g_unichar_isspace(g_utf8_get_char(text));
}

static void skip_gaps_and_comments(notes_reader *in)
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

static bool next_word(notes_reader *in)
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

static double tick_seconds(double quarters_per_minute)
{
    return 60 / quarters_per_minute / TICKS_PER_QUARTER;
}

static bool set_tempo(notes_reader *in, const node *value)
{
    double quarters_per_minute;
    if (!read_number(value, 10, 1000, &quarters_per_minute, in->diag))
        return false;
    score_tempo change = {in->current->now, .tick_seconds = tick_seconds(quarters_per_minute)};
    g_array_append_val(in->tempos, change);
    return true;
}

static bool set_voice(notes_reader *in, const node *value)
{
    int number;
    if (in->depth)
        return notes_fail(in, "is inside a repeat; close the repeat first, and repeat each voice");
    if (!read_integer(value, 1, MOST_VOICES, &number, in->diag))
        return false;
    in->current = &in->voices[number - 1];
    in->current->has_begun = true;
    return true;
}

static bool set_instrument(notes_reader *in, const node *value)
{
    const chip_table *table = notes_find_instrument(in, value->text);
    if (table)
        in->current->style.table = table;
    return table;
}

static bool set_skipped_machines(notes_reader *in, const node *value)
{
    g_auto(GStrv) names = g_strsplit(value->text, "+", 0);
    in->current->style.is_skipped = false;
    if (!*names)
        return notes_fail(in, "names no machine; write skip=vcs, skip=vcs+bbc or skip=none");
    for (char **name = names; *name && !g_str_equal(value->text, "none"); name++) {
        node one = {.name = value->name, .text = *name, .at = value->at};
        int machine;
        if (!read_choice(&one, in->request->machines, &machine, in->diag))
            return false;
        in->current->style.is_skipped |= (unsigned)machine == in->request->machine;
    }
    return true;
}

static bool apply_setting(notes_reader *in, const char *name, const node *value)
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
    if (g_str_equal(name, "instrument"))
        return set_instrument(in, value);
    if (g_str_equal(name, "skip"))
        return set_skipped_machines(in, value);
    return read_integer(value, -96, 96, &style->transpose, in->diag);
}

static const char *const SETTINGS[] = {"tempo",     "voice",      "volume", "gate",
                                       "transpose", "instrument", "skip",   NULL};

static void read_setting(notes_reader *in, const char *word, size_t name_length)
{
    g_autofree char *name = g_strndup(word, name_length);
    if (!g_strv_contains(SETTINGS, name)) {
        g_autofree char *advice = suggest(name, SETTINGS);
        g_autofree char *problem = g_strconcat("is not a setting; ", advice, NULL);
        notes_fail(in, problem);
        return;
    }
    node value = {.name = name, .text = word + name_length + 1, .at = notes_word_position(in)};
    in->failed |= !apply_setting(in, name, &value);
    // Settings at the head of a tune hold for every voice.
    if (!in->current->has_begun) {
        for (unsigned i = 0; i < MOST_VOICES; i++)
            in->voices[i].style = in->current->style;
    }
}

static void mark_loop(notes_reader *in)
{
    if (in->depth)
        notes_fail(in, "is inside a repeat; move it outside");
    else if (in->song->has_loop && in->song->loop_start != in->current->now)
        notes_fail(in, "is not at the same time as the earlier mark; one mark serves all voices");
    else
        in->song->loop_start = in->current->now;
    in->song->has_loop = true;
}

static void open_repeat(notes_reader *in)
{
    if (in->depth == MOST_NESTING)
        notes_fail(in, "is inside too many repeats; nest at most 8");
    else
        in->repeats[in->depth++] = (notes_repeat){in->next, in->current->style, 1};
}

static void close_repeat(notes_reader *in, const char *word)
{
    guint64 passes = 2;
    if (in->depth == 0) {
        notes_fail(in, "closes no repeat; open one with '('");
        return;
    }
    if (word[1] && (word[1] != 'x' ||
                    !g_ascii_string_to_unsigned(word + 2, 10, 1, MOST_PASSES, &passes, NULL)))
        notes_fail(in,
                   "is not a count; end a repeat with ')' to play it twice, or ')x1' to ')x999'");
    notes_repeat *innermost = &in->repeats[in->depth - 1];
    if (in->failed || innermost->pass++ >= (int)passes) {
        in->depth--;
        return;
    }
    in->next = innermost->start;
    in->current->style = innermost->style;
}

static void read_word(notes_reader *in)
{
    g_autofree char *word = g_ascii_strdown(in->word, in->next - in->word);
    const char *equals = strchr(word, '=');
    if (equals) {
        read_setting(in, word, (size_t)(equals - word));
        return;
    }
    in->current->has_begun = true;
    if (g_strv_contains(SETTINGS, g_strdelimit(word, ":", '\0')))
        notes_fail(in, "needs '=' and its value, with no spaces, as in tempo=120");
    else if (g_str_equal(word, "loop"))
        mark_loop(in);
    else if (word[0] == '(')
        open_repeat(in);
    else if (word[0] == ')')
        close_repeat(in, word);
    else
        notes_read_chord(in);
}

static void read_words(notes_reader *in)
{
    for (unsigned count = 0; next_word(in); count++) {
        if (count == MOST_WORDS || in->song->notes->len > SCORE_MOST_NOTES) {
            notes_fail(in, "is past the 200,000th note; use 'loop' in place of long repeats");
            return;
        }
        read_word(in);
    }
    if (in->depth) {
        in->next = in->repeats[in->depth - 1].start;
        in->word = in->next - 1;
        notes_fail(in, "is never closed; end the repeat with ')'");
    }
}

// Each voice that has notes becomes a track, with as many parts as its widest chord has notes.
static void number_parts(const notes_reader *in)
{
    score *song = in->song;
    unsigned first_parts[MOST_VOICES], tracks[MOST_VOICES];
    for (unsigned i = 0; i < MOST_VOICES; i++) {
        first_parts[i] = song->part_count;
        tracks[i] = song->track_names->len;
        song->part_count += in->voices[i].widest_chord;
        if (in->voices[i].widest_chord || in->voices[i].has_drums)
            g_ptr_array_add(song->track_names, g_strdup_printf("voice %u", i + 1));
    }
    for (unsigned i = 0; i < song->notes->len; i++) {
        score_note *note = score_note_at(song, i);
        bool has_part = in->voices[note->track].widest_chord;
        note->part = has_part ? note->part + first_parts[note->track] : song->part_count;
        note->track = tracks[note->track];
    }
}

// The notation has no time signature, so its bars are of four quarter notes.
static void set_time(const notes_reader *in)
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
    notes_reader in = {request,      .text = text, .next = text,
                       .diag = diag, .song = song, .tempos = tempos};
    for (unsigned i = 0; i < MOST_VOICES; i++)
        in.voices[i].style =
            (note_style){.length = TICKS_PER_QUARTER, .gate = 1, .table = &HELD_TONE};
    in.current = &in.voices[0];

    read_words(&in);
    if (in.failed)
        return false;
    if (song->notes->len == 0 && in.has_skipped)
        return report_error(diag, song->text.at,
                            "this tune skips every note on %s; leave that out of its 'targets'",
                            request->machines[request->machine]);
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
