#include "base/note_names.h"
#include "base/suggest.h"
#include "base/word_list.h"
#include "music/built_in.h"
#include "music/notes_reader.h"

#include <math.h>
#include <string.h>

// Reads "/8." or nothing.
static bool read_length(notes_reader *in, const char *text)
{
    if (!*text)
        return true;
    if (text[0] != '/' || !g_ascii_isdigit(text[1]))
        return notes_fail(in,
                          "has something other than a length after it; write a length as in C4/8");
    char *end;
    guint64 divisor = g_ascii_strtoull(text + 1, &end, 10);
    size_t dots = strspn(end, ".");
    if (end[dots] || dots > MOST_DOTS || divisor < 1 || divisor > SHORTEST_LENGTH ||
        TICKS_PER_WHOLE % (divisor << dots) != 0)
        return notes_fail(in,
                          "has no such length; use /1, /2, /4, /8 and so on to /64, with up to two "
                          "dots, or /3, /6, /12 and so on for triplets");
    uint32_t plain = TICKS_PER_WHOLE / (uint32_t)divisor;
    in->current->style.length = 2 * plain - (plain >> dots);
    return true;
}

// Moves the voice on by the length at `text`, for which its latest chord goes on sounding.
static void hold_chord(notes_reader *in, const char *text)
{
    notes_voice *line = in->current;
    if (!read_length(in, text))
        return;
    if (line->now / TICKS_PER_WHOLE >= MOST_WHOLES) {
        if (!in->failed)
            notes_fail(in, "is past the 50,000th whole note; use 'loop' in place of long repeats");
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

const chip_table *notes_find_instrument(notes_reader *in, const char *name)
{
    source_span written = {.text = name, .at = notes_word_position(in)};
    const chip_table *table = require_chip_table(in->request->instruments, written, in->diag);
    in->failed |= !table;
    if (table && table->is_drum)
        notes_fail(in, "names a drum; write that in place of a note, as in kick/8");
    return table && !table->is_drum ? table : NULL;
}

typedef struct chord {
    const chip_table *table;
    unsigned before_start, before_size; // the voice's notes that it follows
    unsigned pitched;
} chord;

// A slide starts from the same place in the chord before, or else from that chord's last note.
static double cents_before(const notes_reader *in, const chord *made, double pitch)
{
    enum { MOST_SEARCHED = 16 };
    double cents = 0;
    for (unsigned i = 0; i < MIN(made->before_size, MOST_SEARCHED); i++) {
        const score_note *note = score_note_at(in->song, made->before_start + i);
        if (note->instrument.is_drum)
            continue;
        if (note->part > made->pitched)
            break;
        cents = note_state_at(note, 0)->pitch - pitch;
    }
    return cents;
}

// Sets `track` to the voice's number and `part` to the place in the chord. number_parts() renumbers
// both once every voice is known.
static void add_note(notes_reader *in, chord *made, const chip_table *table, double pitch,
                     size_t place_in_word)
{
    notes_voice *line = in->current;
    in->has_skipped |= line->style.is_skipped;
    if (line->style.is_skipped)
        return;
    instrument played = instrument_of_table(table);
    if (table->slide.is_from_before && !table->is_drum)
        played.cents_before = cents_before(in, made, pitch);
    double side = pow(10, line->style.decibels / 20) / G_SQRT2;
    score_note *note =
        score_add_note(in->song, played, &(note_state){line->now, side, side, .pitch = pitch});
    note->track = (unsigned)(line - in->voices);
    note->part = table->is_drum ? 0 : made->pitched++;
    note->offset = (size_t)(in->word - in->text) + place_in_word;
    line->chord_size++;
    line->has_drums |= table->is_drum;
    line->widest_chord = MAX(line->widest_chord, made->pitched);
}

static void report_unknown_word(notes_reader *in, const char *name, const chip_table *table)
{
    enum { LONGEST_NOTE = 3 }; // without its octave, or with a wrong letter
    g_autoptr(GPtrArray) drums = chip_table_names(in->request->instruments, true);
    g_autofree char *advice = suggest(name, word_list_words(drums));
    g_autofree char *problem =
        table ? g_strdup_printf("is an instrument; choose it with instrument=%s, or for one note "
                                "as in C4@%s",
                                table->name, table->name)
        : strlen(name) >= LONGEST_NOTE && g_str_has_prefix(advice, "did you mean")
            ? g_strconcat("is not a note or a drum; ", advice, NULL)
            : g_strdup("is not a note; write a letter, any # or b, and an octave, as in C4, F#5/8 "
                       "or C4+E4+G4, or r for a rest, or a drum such as kick");
    notes_fail(in, problem);
}

// Reads the note or the drum at `text`, which is in `word`. Returns what follows it, or NULL.
static const char *read_member(notes_reader *in, chord *made, const char *word, const char *text)
{
    g_autofree char *name = g_strndup(text, strcspn(text, "+/"));
    int key;
    const char *end = parse_note_name(text, &key);
    bool is_note = end == text + strlen(name);
    const chip_table *table = is_note ? NULL : find_chip_table(in->request->instruments, name);
    if (table && table->is_drum) {
        add_note(in, made, table, table->drum_pitch, (size_t)(text - word));
        return text + strlen(name);
    }
    if (!end) {
        report_unknown_word(in, name, table);
        return NULL;
    }
    key += in->current->style.transpose;
    if (key < 0 || key > HIGHEST_PITCH)
        notes_fail(in, "is outside C-1 to G9; change its octave or the 'transpose'");
    add_note(in, made, made->table, key * CENTS_PER_SEMITONE, (size_t)(text - word));
    return end;
}

// Takes "@name" out of the word, and returns that instrument or else the voice's.
static const chip_table *take_instrument(notes_reader *in, char *word)
{
    char *mark = strchr(word, '@');
    if (!mark)
        return in->current->style.table;
    size_t size = strcspn(mark, "/");
    g_autofree char *name = g_strndup(mark + 1, size - 1);
    memmove(mark, mark + size, strlen(mark + size) + 1);
    if (strpbrk(name, "+@")) {
        notes_fail(in, "has an instrument inside a chord; name one after it, as in C4+E4@pad");
        return NULL;
    }
    return notes_find_instrument(in, name);
}

static bool is_rest(const notes_reader *in, const char *word)
{
    if (g_ascii_tolower(word[0]) != 'r' || g_ascii_isalpha(word[1]))
        return false;
    g_autofree char *name = g_strndup(word, strcspn(word, "+/"));
    const chip_table *table = word[1] ? find_chip_table(in->request->instruments, name) : NULL;
    return !table || !table->is_drum;
}

void notes_read_chord(notes_reader *in)
{
    notes_voice *line = in->current;
    g_autofree char *word = g_strndup(in->word, (size_t)(in->next - in->word));
    if (word[0] == '~') {
        if (line->now == 0)
            notes_fail(in, "has no note to hold; put it after one");
        else
            hold_chord(in, word + 1);
        return;
    }
    chord made = {.before_start = line->chord_start, .before_size = line->chord_size};
    line->chord_start = in->song->notes->len;
    line->chord_size = line->chord_length = 0;
    line->chord_gate = line->style.gate;
    if (is_rest(in, word)) {
        hold_chord(in, word + 1);
        return;
    }
    made.table = take_instrument(in, word);
    const char *text = made.table ? read_member(in, &made, word, word) : NULL;
    while (text && *text == '+')
        text = read_member(in, &made, word, text + 1);
    if (text)
        hold_chord(in, text);
}
