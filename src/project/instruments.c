// From the `instruments` key to chip tables.
#include "project/instruments.h"

#include "base/note_names.h"
#include "music/built_in.h"
#include "yaml/document.h"

#include <math.h>
#include <string.h>

#define SET_IF_GIVEN(field, key) ((field) = GIVEN(key) ? (key).value : (field))

static void check_name(const chip_table *const *earlier, source_span name, bool is_drum,
                       diagnostics *diag)
{
    static const char ALLOWED[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_";
    int key;
    const char *after_note = parse_note_name(name.text, &key);
    g_autofree char *lower = g_ascii_strdown(name.text, -1);
    if (!g_ascii_isalpha(name.text[0]) || name.text[strspn(name.text, ALLOWED)])
        report_error(diag, name.at,
                     "'%.60s' cannot be written in a tune; start an instrument's name with a "
                     "Latin letter, and use only those, digits, - and _",
                     name.text);
    else if (is_drum &&
             ((after_note && !*after_note) || g_strv_contains(WORDS("r", "loop"), lower)))
        report_error(diag, name.at, "'%s' means something else in a tune; rename this drum",
                     name.text);
    else if (find_chip_table(earlier, lower) != built_in_table(lower))
        report_error(diag, name.at,
                     "there is already an instrument called '%s', since a tune takes no notice of "
                     "capitals; rename one",
                     lower);
}

static double *new_rows(project *proj, chip_column *column, unsigned count)
{
    double *rows = document_allocate(proj->doc, count * sizeof *rows);
    *column = (chip_column){count, rows, 0};
    return rows;
}

static void read_column(project *proj, chip_column *column, const number_key *items, unsigned count)
{
    double *rows = count ? new_rows(proj, column, count) : NULL;
    for (unsigned i = 0; i < count; i++)
        rows[i] = items[i].value;
}

static void read_rows(project *proj, const instrument_keys *keys, chip_table *table,
                      diagnostics *diag)
{
    read_column(proj, &table->volume, keys->volume.items, keys->volume.count);
    read_column(proj, &table->pitch, keys->pitch.items, keys->pitch.count);
    double *waves = keys->wave.count ? new_rows(proj, &table->wave, keys->wave.count) : NULL;
    for (unsigned i = 0; i < keys->wave.count; i++)
        waves[i] = keys->wave.items[i].value;
    if (GIVEN(keys->every) || !table->row_seconds)
        table->row_seconds = keys->every.value;
    if (GIVEN(keys->duty) || !table->duty)
        table->duty = keys->duty.value;

    unsigned longest = 0, repeated = (unsigned)keys->repeat.value;
    chip_column *columns[] = {&table->volume, &table->pitch, &table->wave};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        longest = MAX(longest, columns[i]->count);
        if (GIVEN(keys->repeat))
            columns[i]->loop_rows = repeated <= columns[i]->count ? repeated : 0;
    }
    if (GIVEN(keys->repeat) && longest < repeated)
        report_error(diag, keys->repeat.from.at,
                     "there are not %u rows to repeat; give 'volume', 'pitch' or 'wave' that many",
                     repeated);
    else if (GIVEN(keys->every) && longest < 2 && !table->is_drum)
        report_no_effect(diag, false, keys->every.from, "an instrument with no rows",
                         "give 'volume', 'pitch' or 'wave' a list, or move it into 'arpeggio'");
}

static void check_duty(const instrument_keys *keys, const chip_table *table, diagnostics *diag)
{
    for (unsigned i = 0; i < table->wave.count; i++) {
        if (table->wave.rows[i] == CHIP_PULSE)
            return;
    }
    if (GIVEN(keys->duty))
        report_error(diag, keys->duty.from.at, "only a pulse has a duty; add 'wave: pulse'");
}

static void read_envelope(const chip_envelope_keys *keys, chip_envelope *shape)
{
    SET_IF_GIVEN(shape->attack, keys->attack);
    SET_IF_GIVEN(shape->decay, keys->decay);
    SET_IF_GIVEN(shape->fade, keys->fade);
    SET_IF_GIVEN(shape->release, keys->release);
    if (GIVEN(keys->sustain))
        shape->sustain = fmax(keys->sustain.value, CHIP_SILENT_DB);
    else if (shape->decay > 0 && shape->sustain == 0)
        shape->sustain = CHIP_SILENT_DB;
}

static void read_vibrato(const chip_vibrato_keys *keys, chip_table *table)
{
    static const double USUAL_CENTS = 25;
    if (!GIVEN(*keys))
        return;
    if (!table->vibrato.hertz) {
        table->vibrato.cents = USUAL_CENTS;
        table->vibrato.hertz = keys->rate.value;
    }
    SET_IF_GIVEN(table->vibrato.cents, keys->depth);
    SET_IF_GIVEN(table->vibrato.hertz, keys->rate);
    SET_IF_GIVEN(table->vibrato.delay, keys->delay);
}

static void read_slide(const slide_keys *keys, chip_table *table)
{
    if (!GIVEN(*keys))
        return;
    if (GIVEN(keys->first) || GIVEN(keys->last) || !table->slide.seconds) {
        table->slide.from = keys->first.value;
        table->slide.to = keys->last.value;
        table->slide.is_from_before = !GIVEN(keys->first) && !GIVEN(keys->last);
    }
    if (GIVEN(keys->over) || !table->slide.seconds)
        table->slide.seconds = keys->over.value;
}

// One with nothing to end it would be a single row long.
static void read_drum(const instrument_keys *keys, chip_table *table)
{
    static const double USUAL_SECONDS = 0.15, A4_HERTZ = 440, A4_CENTS = 6900;
    if (!GIVEN(keys->drum))
        return;
    table->is_drum = true;
    table->drum_pitch = A4_CENTS + 1200 * log2(keys->drum.value / A4_HERTZ);
    chip_envelope *shape = &table->envelope;
    if (MAX(keys->volume.count, table->volume.count) < 2 && !shape->fade)
        shape->fade = USUAL_SECONDS;
}

static bool is_ever_heard(const chip_table *table)
{
    enum { RATE = 100 };
    double seconds = table->envelope.attack + CHIP_MOST_ROWS * table->row_seconds;
    for (chip_moment when = {0, RATE, G_MAXINT, 0}; when.frame <= seconds * RATE; when.frame++) {
        if (isfinite(chip_table_at(table, when).decibels))
            return true;
    }
    return false;
}

static const chip_table *read_instrument(project *proj, source_span name,
                                         const instrument_keys *keys, diagnostics *diag)
{
    const chip_table *model =
        GIVEN(keys->like) ? require_chip_table(proj->instruments, keys->like.from, diag) : NULL;
    chip_table *table = document_allocate(proj->doc, sizeof *table);
    *table = model ? *model : HELD_TONE;
    table->name = name.text;
    read_envelope(&keys->envelope, &table->envelope);
    read_drum(keys, table);
    read_rows(proj, keys, table, diag);
    check_duty(keys, table, diag);
    read_vibrato(&keys->vibrato, table);
    read_column(proj, &table->arpeggio.steps, keys->arpeggio.steps.items,
                keys->arpeggio.steps.count);
    SET_IF_GIVEN(table->arpeggio.seconds, keys->arpeggio.every);
    read_slide(&keys->slide, table);
    check_name(proj->instruments, name, table->is_drum, diag);
    if (!is_ever_heard(table))
        report_error(diag, name.at,
                     "'%.60s' never rises above %.0fdB, which is silence; raise its 'volume' or "
                     "'sustain', or give it a 'decay'",
                     name.text, CHIP_SILENT_DB);
    return table;
}

void project_gather_instruments(project *proj, diagnostics *diag)
{
    unsigned count = proj->keys.instruments.count;
    proj->instruments = document_allocate(proj->doc, (count + 1) * sizeof(chip_table *));
    for (unsigned i = 0; i < count; i++)
        proj->instruments[i] = read_instrument(proj, proj->keys.instruments.names[i].from,
                                               &proj->keys.instruments.items[i], diag);
}
