// What the budget, the JSON report and the ID header say about songs.
#include "base/text.h"
#include "targets/sampled/song/kind.h"

#include <math.h>

static const char *plural(unsigned count)
{
    return count == 1 ? "" : "s";
}

static json_t *json_names(const GPtrArray *names)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < names->len; i++)
        json_array_append_new(list, json_string(names->pdata[i]));
    return list;
}

// Up to the end of the first pass, for one that is endless.
static double seconds_of(const compiled_song *song)
{
    const score *music = song->music;
    uint32_t passes = song->sound->record.passes;
    double loop_end = score_seconds(music, music->loop_end);
    if (!passes)
        return loop_end;
    return score_seconds(music, song->end) +
           (passes - 1) * (loop_end - score_seconds(music, music->loop_start));
}

static void check_lengths(const sampled_build *build, const compiled_song *song)
{
    uint32_t most_frames = build->machine->songs->most_frames;
    for (unsigned i = 0; most_frames && i < song->sound->uses->len; i++) {
        unsigned encoding = g_array_index(song->sound->uses, sampled_use, i).encoding;
        if (sampled_result(build, encoding)->frames > most_frames)
            report_error(build->diag, song->at,
                         "the instrument sample '%s' is too long for the %s at any rate; "
                         "shorten or loop it",
                         g_array_index(build->encodings, sampled_encoding, encoding).name,
                         MACHINE_TITLES[build->out->target->id]);
    }
}

// The samples of some songs, each counted once.
typedef struct sample_tally {
    GHashTable *seen;
    size_t bytes;
    unsigned fitted;
    double lowest_rate, highest_rate;
} sample_tally;

static sample_tally new_tally(void)
{
    return (sample_tally){g_hash_table_new(NULL, NULL), .lowest_rate = INFINITY};
}

static void clear_tally(sample_tally *tally)
{
    g_hash_table_unref(tally->seen);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sample_tally, clear_tally)

static void tally_samples(sample_tally *tally, const sampled_build *build,
                          const compiled_song *song)
{
    for (unsigned i = 0; i < song->sound->uses->len; i++) {
        unsigned used = g_array_index(song->sound->uses, sampled_use, i).encoding;
        const sampled_encoding *encoding = &g_array_index(build->encodings, sampled_encoding, used);
        if (!g_hash_table_add(tally->seen, GUINT_TO_POINTER(encoding->same_as)))
            continue;
        tally->bytes += g_bytes_get_size(encoding->data);
        tally->fitted += g_array_index(build->jobs, sample_job, used).rate_before_fit != 0;
        tally->lowest_rate = fmin(tally->lowest_rate, sampled_result(build, used)->rate);
        tally->highest_rate = fmax(tally->highest_rate, sampled_result(build, used)->rate);
    }
}

static void describe_samples(const sampled_build *build, const compiled_song *song)
{
    g_auto(sample_tally) tally = new_tally();
    tally_samples(&tally, build, song);
    json_object_update_new(song->sound->details,
                           json_pack("{s:i, s:f, s:f}", "fitted", tally.fitted, "lowest-rate",
                                     tally.lowest_rate, "highest-rate", tally.highest_rate));
}

static void describe_song(const compiled_song *song)
{
    sampled_sound *sound = song->sound;
    const slot_plan *plan = &song->plan;
    sound->seconds = seconds_of(song);
    sound->is_endless = !sound->record.passes;
    g_string_append_printf(sound->summary, "    song %7.2f s%s  in %u shared sample%s",
                           sound->seconds, sound->is_endless ? "  loop" : "", sound->uses->len,
                           plural(sound->uses->len));
    json_object_update_new(sound->details,
                           json_pack("{s:i, s:i, s:i, s:i, s:i, s:i, s:f, s:o, s:o, s:o}",
                                     "polyphony", plan->peak_voices, "voices", plan->slot_count,
                                     "notes", song->music->notes->len, "shortened", plan->shortened,
                                     "instruments", sound->uses->len, "sequence-bytes",
                                     sound->data->len, "lowered-db", song->lowered_db + 0.0,
                                     "tracks", json_names(song->music->track_names), "markers",
                                     json_names(song->music->marker_names), "ignored",
                                     json_names(song->music->ignored)));
}

static uint32_t hash_names(const GPtrArray *names, uint32_t hash)
{
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *symbol = text_to_symbol(names->pdata[i]);
        hash = keyon_checksum(hash, (const uint32_t[]){sampled_name_key("part", symbol), i}, 2);
    }
    return hash;
}

void songs_describe(sampled_build *build)
{
    const song_collection *all = songs_of(build);
    for (unsigned i = 0; all && i < all->songs->len; i++) {
        compiled_song *song = all->songs->pdata[i];
        check_lengths(build, song);
        describe_song(song);
        describe_samples(build, song);
        song->sound->part_names_hash =
            hash_names(song->music->marker_names, hash_names(song->music->track_names, 0));
    }
}

// A name that gives no symbol, or one that is taken, has its number added.
static void define_ids(GString *header, GHashTable *taken, const char *prefix,
                       const compiled_song *song, const GPtrArray *names)
{
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *own = text_to_symbol(names->pdata[i]);
        GString *symbol = g_string_new("");
        g_string_printf(symbol, "%s_%s%s%s", prefix, song->sound->declared->symbol, *own ? "_" : "",
                        own);
        for (bool is_bare = !*own; is_bare || g_hash_table_contains(taken, symbol->str);
             is_bare = false)
            g_string_append_printf(symbol, "_%u", i);
        g_string_append_printf(header, "#define %s %u\n", symbol->str, i);
        g_hash_table_add(taken, g_string_free(symbol, false));
    }
}

void songs_write_header(const sampled_build *build, GString *header)
{
    const song_collection *all = songs_of(build);
    if (!all)
        return;
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_string_append(header, "\n/* The songs' tracks and markers; see keyon/song.h. */\n");
    for (unsigned i = 0; i < all->songs->len; i++) {
        const compiled_song *song = all->songs->pdata[i];
        define_ids(header, taken, "TRACK", song, song->music->track_names);
        define_ids(header, taken, "MARKER", song, song->music->marker_names);
    }
}

static void add_song_lines(GString *budget, const compiled_song *song)
{
    enum { NAME_WIDTH = 28 };
    const slot_plan *plan = &song->plan;
    const GPtrArray *ignored = song->music->ignored;
    g_autofree char *bytes = text_with_thousands(song->sound->data->len);
    g_string_append(budget, "    ");
    text_append_padded(budget, song->sound->declared->name, NAME_WIDTH);
    g_string_append_printf(budget, " %10s  peak of %u voice%s", bytes, plan->peak_voices,
                           plural(plan->peak_voices));
    if (plan->shortened)
        g_string_append_printf(budget, "; in %u, %u of its %u notes end early", plan->slot_count,
                               plan->shortened, song->music->notes->len);
    if (song->lowered_db > 0)
        g_string_append_printf(budget, "; turned down %.1f dB so as not to clip", song->lowered_db);
    for (unsigned i = 0; i < ignored->len; i++)
        g_string_append_printf(budget, "%s%s", i ? ", " : "\n      ignores ",
                               (const char *)ignored->pdata[i]);
    g_string_append_c(budget, '\n');
}

static void add_instrument_line(GString *budget, const sample_tally *tally, unsigned song_count)
{
    g_autofree char *text = text_with_thousands(tally->bytes);
    unsigned count = g_hash_table_size(tally->seen);
    g_string_append_printf(budget, "    %s %u sample%s of ",
                           song_count > 1 ? "They share" : "It has", count, plural(count));
    if (rint(tally->lowest_rate) != rint(tally->highest_rate))
        g_string_append_printf(budget, "%.0f to ", tally->lowest_rate);
    g_string_append_printf(budget, "%.0f Hz, in %s bytes", tally->highest_rate, text);
    if (tally->fitted)
        g_string_append_printf(budget, "; %u were fitted", tally->fitted);
    g_string_append(budget, ".\n");
}

static void add_bank_lines(GString *budget, const sampled_build *build, unsigned bank)
{
    g_auto(sample_tally) tally = new_tally();
    unsigned count = 0;
    for (unsigned i = 0; i < songs_of(build)->songs->len; i++) {
        const compiled_song *song = songs_of(build)->songs->pdata[i];
        if (!bank_set_has(&song->sound->banks, bank))
            continue;
        if (!count++)
            g_string_append_printf(budget, "  Songs of %s (their sequences are among the tables)\n",
                                   g_array_index(build->banks, sampled_bank, bank).name);
        add_song_lines(budget, song);
        tally_samples(&tally, build, song);
    }
    if (count)
        add_instrument_line(budget, &tally, count);
}

void songs_write_budget(const sampled_build *build, GString *budget)
{
    for (unsigned bank = 0; songs_of(build) && bank < build->banks->len; bank++)
        add_bank_lines(budget, build, bank);
}
