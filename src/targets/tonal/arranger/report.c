#include "targets/tonal/arranger/report.h"

#include "base/text.h"

#include <math.h>

static const char *const FATES[] = {"melody", "bass", "harmony", "drums", "doubled", "left-out"};
static const char *const SIMPLIFIED[] = {
    [EVEN_DRUMS] = "even levels and drums",
    [EVEN_BACKING] = "an even backing, and only the main drums",
    [NO_HARMONY] = "no harmony, and only the main drums",
    [NO_DRUMS] = "no harmony or drums, and near repeats made exact",
    [BASS_ON_BEATS] = "only the melody, and a bass note to a beat",
};

// The doubling_key() of each pitch that is played.
static GHashTable *find_played(const draft *self)
{
    GHashTable *played = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < self->sources->len; i++) {
        const source *from = source_at(self, i);
        for (unsigned k = 0; k < from->notes->len; k++) {
            if (draft_note_at(from, k)->played_as < ROLE_DRUMS)
                g_hash_table_add(played, doubling_key(draft_note_at(from, k)));
        }
    }
    return played;
}

static json_t *describe_source(const draft *self, const source *from, GHashTable *played)
{
    unsigned counts[G_N_ELEMENTS(FATES)] = {0}, total = 0;
    for (unsigned i = 0; i < from->notes->len; i++) {
        const draft_note *note = draft_note_at(from, i);
        if (self->is_cut && note->start >= self->length && note->played_as == ROLE_NONE)
            continue;
        total++;
        bool is_heard = note->played_as == ROLE_NONE && !from->is_drums &&
                        g_hash_table_contains(played, doubling_key(note));
        counts[is_heard ? ROLE_DOUBLING : note->played_as]++;
    }
    json_t *entry =
        json_pack("{s:i, s:s, s:i}", "number", from->index + 1, "name", from->name, "notes", total);
    if (!draft_is_module(self))
        json_object_set_new(entry, "channel", json_integer(from->first->channel + 1));
    json_object_set_new(entry, draft_is_module(self) ? "instrument" : "program",
                        json_integer(from->first->program + draft_is_module(self)));
    for (size_t i = 0; i < G_N_ELEMENTS(FATES); i++)
        json_object_set_new(entry, FATES[i], json_integer(counts[i]));
    return entry;
}

static double rounded_seconds(const score *song, uint32_t tick)
{
    return round(1000 * score_seconds(song, tick)) / 1000;
}

// Each stretch that a role takes from one source, with the instrument and octave that it starts in.
// In a song that is kept whole, a role's sources play together, and each has one stretch.
static json_t *describe_passages(const score *out, role wanted, bool is_whole)
{
    json_t *passages = json_array();
    g_autofree json_t **latest = g_new0(json_t *, out->track_names->len);
    unsigned track = 0;
    for (unsigned i = 0; i < out->notes->len; i++) {
        const score_note *note = score_note_at(out, i);
        if (note->program != wanted)
            continue;
        json_t *last = latest[note->track];
        if (!last || (!is_whole && note->track != track)) {
            double keys = note_state_at(note, 0)->pitch / CENTS_PER_SEMITONE - (int)note->key;
            last = json_pack("{s:i, s:f, s:s, s:i}", "source", note->track + 1, "start",
                             rounded_seconds(out, note->start), "instrument",
                             note->instrument.table->name, "octave", (int)lround(keys / OCTAVE));
            json_array_append_new(passages, latest[note->track] = last);
        }
        track = note->track;
        json_object_set_new(last, "end", json_real(rounded_seconds(out, note->end)));
    }
    return passages;
}

static json_t *describe_kit(const score *out)
{
    json_t *kit = json_object();
    for (unsigned i = 0; i < out->notes->len; i++) {
        const chip_table *table = score_note_at(out, i)->instrument.table;
        json_int_t hits = json_integer_value(json_object_get(kit, table->name));
        if (table->is_drum)
            json_object_set_new(kit, table->name, json_integer(hits + 1));
    }
    return kit;
}

json_t *describe_arrangement(const draft *self, const choices *chosen, const score *out,
                             bool is_whole)
{
    g_autoptr(GHashTable) played = find_played(self);
    json_t *sources = json_array();
    for (unsigned i = 0; i < self->sources->len; i++)
        json_array_append_new(sources, describe_source(self, source_at(self, i), played));
    double seconds = rounded_seconds(out, out->length);
    double uncut = self->is_cut ? rounded_seconds(self->song, self->song->length) : seconds;
    json_t *report = json_pack("{s:b, s:b, s:i, s:f, s:f, s:o}", "reduced", !is_whole, "plain",
                               chosen->is_plain, "simplify", (int)chosen->simple, "seconds",
                               seconds, "song-seconds", uncut, "sources", sources);
    for (role each = 0; each < ROLE_DRUMS; each++)
        json_object_set_new(report, ROLE_NAMES[each], describe_passages(out, each, is_whole));
    json_object_set_new(report, "drums", describe_kit(out));
    return report;
}

static int whole_at(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

static void append_time(GString *text, const json_t *object, const char *key)
{
    long seconds = lround(json_number_value(json_object_get(object, key)));
    g_string_append_printf(text, "%ld:%02ld", seconds / 60, seconds % 60);
}

static void write_heading(GString *text, const json_t *report)
{
    g_string_append(text, json_is_true(json_object_get(report, "reduced"))
                              ? "is arranged for the chip"
                              : "fits the channels as it is written");
    if (!json_equal(json_object_get(report, "seconds"), json_object_get(report, "song-seconds"))) {
        g_string_append(text, "; the first ");
        append_time(text, report, "seconds");
        g_string_append(text, " of ");
        append_time(text, report, "song-seconds");
    }
    if (json_is_true(json_object_get(report, "plain")))
        g_string_append(text, "; plain tones, with no instruments or drums");
    int simple = whole_at(report, "simplify");
    if (simple)
        g_string_append_printf(text, "; simplify %d: %s", simple, SIMPLIFIED[simple]);
    g_string_append_c(text, '\n');
}

// With the channel and the program, where a MIDI file's names are alike.
static char *label_of(const json_t *entry)
{
    enum { MOST_LETTERS = 21 };
    const char *name = json_string_value(json_object_get(entry, "name"));
    g_autofree char *start = g_utf8_substring(name, 0, MIN(MOST_LETTERS, g_utf8_strlen(name, -1)));
    for (char *each = start; *each; each++)
        *each = g_ascii_iscntrl(*each) ? ' ' : *each;
    GString *label = g_string_new("");
    g_string_printf(label, "%2d ", whole_at(entry, "number"));
    text_append_padded(label, start, MOST_LETTERS);
    if (json_object_get(entry, "channel"))
        g_string_append_printf(label, " %2d/%d", whole_at(entry, "channel"),
                               whole_at(entry, "program"));
    return g_string_free(label, false);
}

static void write_sources(GString *text, const json_t *sources)
{
    enum { LABEL_WIDTH = 31 };
    bool is_midi = json_object_get(json_array_get(sources, 0), "channel");
    g_string_append_printf(text,
                           "    %-*s  Notes  Melody    Bass Harmony   Drums Doubled Left out\n",
                           LABEL_WIDTH, is_midi ? "Source, with channel/program" : "Source");
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *entry = json_array_get(sources, i);
        g_autofree char *label = label_of(entry);
        g_string_append(text, "    ");
        text_append_padded(text, label, LABEL_WIDTH);
        g_string_append_printf(text, "%7d", whole_at(entry, "notes"));
        for (size_t k = 0; k < G_N_ELEMENTS(FATES); k++) {
            int count = whole_at(entry, FATES[k]), width = k == ROLE_NONE ? 9 : 8;
            if (count)
                g_string_append_printf(text, "%*d", width, count);
            else
                g_string_append_printf(text, "%*s", width, "-");
        }
        g_string_append_c(text, '\n');
    }
}

// Adds an item to a list that is wrapped under its heading.
static void append_item(GString *text, const char *heading, size_t index, const GString *item)
{
    enum { WIDTH = 96 };
    size_t column = strlen(strrchr(text->str, '\n') + 1);
    if (index == 0)
        g_string_append_printf(text, "    %-8s", heading);
    else
        g_string_append(text, column + item->len > WIDTH ? ",\n            " : ", ");
    g_string_append(text, item->str);
}

static void write_passages(GString *text, const char *heading, const json_t *passages)
{
    enum { MOST_SHOWN = 12 };
    g_autoptr(GString) item = g_string_new("");
    size_t count = json_array_size(passages);
    for (size_t i = 0; i < MIN(count, MOST_SHOWN); i++) {
        const json_t *passage = json_array_get(passages, i);
        append_time(g_string_truncate(item, 0), passage, "start");
        g_string_append_printf(item, " #%d on %s", whole_at(passage, "source"),
                               json_string_value(json_object_get(passage, "instrument")));
        if (whole_at(passage, "octave"))
            g_string_append_printf(item, " %+d oct", whole_at(passage, "octave"));
        append_item(text, heading, i, item);
    }
    g_string_printf(item, "and %zu more", count - MOST_SHOWN);
    if (count > MOST_SHOWN)
        append_item(text, heading, count, item);
    g_string_append(text, count ? "\n" : "");
}

static void write_kit(GString *text, json_t *kit)
{
    g_autoptr(GString) item = g_string_new("");
    size_t count = 0;
    for (void *each = json_object_iter(kit); each; each = json_object_iter_next(kit, each)) {
        const char *name = json_object_iter_key(each);
        g_string_printf(item, "%d %s", whole_at(kit, name), name);
        append_item(text, "drums", count++, item);
    }
    g_string_append(text, count ? "\n" : "");
}

void report_arrangement(target_build *build, const char *sound, json_t *report)
{
    json_t *entry = json_object_get(json_object_get(build->report, "sounds"), sound);
    json_object_set(entry, "arrangement", report);
    g_string_append_printf(build->budget, "\n  %s ", sound);
    write_heading(build->budget, report);
    write_sources(build->budget, json_object_get(report, "sources"));
    for (role each = 0; each < ROLE_DRUMS; each++)
        write_passages(build->budget, ROLE_NAMES[each], json_object_get(report, ROLE_NAMES[each]));
    write_kit(build->budget, json_object_get(report, "drums"));
}
