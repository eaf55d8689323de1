#include "targets/tonal/fit/report.h"

#include "base/text.h"

#include <math.h>

static const double FAITHFUL = 0.92, CLOSE = 0.75, ROUGH = 0.4;

enum { NAME_WIDTH = 22 };

static bool is_same_row(const fitted_sound *fitted, unsigned index)
{
    for (unsigned i = 0; index && i < FIT_PARTS; i++) {
        const GArray *part = fitted->parts[i];
        if (part && memcmp(fit_frame_at(part, index), fit_frame_at(part, index - 1),
                           sizeof(fit_frame)) != 0)
            return false;
    }
    return index && (int)index != fitted->loop.start;
}

// As the key `frames` takes them.
static json_t *describe_rows(const fit_chip *chip, const fitted_sound *fitted)
{
    json_t *rows = json_array(), *row = NULL;
    for (unsigned i = 0, first = 0; i < fitted_frames(fitted); i++) {
        if (is_same_row(fitted, i)) {
            json_object_set_new(row, "hold", json_integer(i - first + 1));
            continue;
        }
        first = i;
        json_array_append_new(rows, row = chip->describe_frame(fitted, i));
        if ((int)i == fitted->loop.start)
            json_object_set_new(row, "loop", json_true());
    }
    return rows;
}

// Why the chip cannot make the sound, or NULL. A simplified fit does not show what it could do.
static const char *obstacle_of(const fit_job *job)
{
    const fitted_sound *best = job->fits[0];
    fit_content content = (best ? best : job->sound->fitted)->content;
    if (best && best->closeness >= FAITHFUL) // as a recording of the chip's own music is
        return NULL;
    return content == CONTENT_SPEECH   ? "it sounds like a voice, and the chip has no vowels"
           : content == CONTENT_CHORDS ? "it has several pitches at once, as chords and music do"
           : best && best->closeness > 0 && best->closeness < ROUGH
               ? "the chip has no sound near it"
               : NULL;
}

static const char *verdict_of(const fit_job *job)
{
    double closeness = job->sound->fitted->closeness;
    return obstacle_of(job)     ? "beyond the chip"
           : closeness >= CLOSE ? "close"
           : closeness >= ROUGH ? "rough"
           : closeness > 0      ? "too simple"
                                : "silent";
}

static void warn_of_losses(const fit_job *job, double seconds, diagnostics *diag)
{
    const machine_sound *sound = job->sound;
    const fitted_sound *fitted = sound->fitted;
    const char *name = sound->declared->name, *machine = MACHINE_NAMES[sound->machine];
    const char *title = MACHINE_TITLES[sound->machine];
    position at = sound->keys.file.items[0].from.at;
    if (fitted->warning)
        report_warning(diag, at, "%s: %s", job->recipe.path, fitted->warning);
    if (sound->keys.file.count > 1 && !job->shop->chip.plays_variants)
        report_warning(diag, at,
                       "this driver for the %s has no variants, so '%s' is always its first file; "
                       "name one in its %s block, or make each a sound",
                       title, name, machine);
    if (fitted->is_cut && !GIVEN(sound->keys.fit.length))
        report_warning(diag, at,
                       "'%s' lasts %.1f s, and the %s plays its first %.1f s; choose with 'fit: "
                       "{length: ...}', or give music a MIDI file or 'notes' in its %s block",
                       name, fitted->source_seconds, title, seconds, machine);
    if (obstacle_of(job))
        report_warning(diag, at,
                       "'%s' is beyond the %s: %s; listen to its fit, and then give it another "
                       "source in its %s block, or keep the fit with 'keyon fit'",
                       name, title, obstacle_of(job), machine);
}

// Its bytes are those of the whole sound.
static void add_first_variant(target_build *build, json_t *entry, json_t *fit, const char *name)
{
    json_t *bytes = json_object_get(entry, "bytes");
    json_object_set(fit, "bytes", bytes);
    json_object_set_new(entry, "fit", fit);
    g_string_append(build->budget, "  ");
    text_append_padded(build->budget, name, NAME_WIDTH);
    g_string_append_printf(build->budget, " %6d", (int)json_integer_value(bytes));
}

static void add_later_variant(target_build *build, json_t *entry, json_t *fit, unsigned variant)
{
    if (variant == 1)
        json_object_set_new(entry, "later-fits", json_array());
    json_array_append_new(json_object_get(entry, "later-fits"), fit);
    g_autofree char *label = g_strdup_printf("  variant %u", variant + 1);
    g_string_append_printf(build->budget, "  %-*s %6s", NAME_WIDTH, label, "");
}

static void report_fit(target_build *build, const fit_job *job, diagnostics *diag)
{
    const fitted_sound *fitted = job->sound->fitted;
    const char *name = job->sound->declared->name;
    double seconds = fitted_frames(fitted) / job->shop->chip.frame_rate;
    int parts = !!fitted->parts[0] + !!fitted->parts[1];
    json_t *entry = json_object_get(json_object_get(build->report, "sounds"), name);
    json_t *fit =
        json_pack("{s:f, s:s, s:i, s:i, s:f, s:b, s:o}", "closeness",
                  round(1000 * fitted->closeness) / 1000, "verdict", verdict_of(job), "parts",
                  parts, "simplify", job->simplify, "source-seconds", fitted->source_seconds, "cut",
                  fitted->is_cut, "frames", describe_rows(&job->shop->chip, fitted));
    if (obstacle_of(job))
        json_object_set_new(fit, "why", json_string(obstacle_of(job)));
    if (job->variant)
        add_later_variant(build, entry, fit, job->variant);
    else
        add_first_variant(build, entry, fit, name);
    g_string_append_printf(build->budget, " %5d %8u %8.0f%%  %s", parts, job->simplify,
                           100 * fitted->closeness, verdict_of(job));
    if (fitted->is_cut)
        g_string_append_printf(build->budget, "; the first %.1fs of %.1fs", seconds,
                               fitted->source_seconds);
    g_string_append_c(build->budget, '\n');
    warn_of_losses(job, seconds, diag);
}

void report_fits(target_build *build, const fit_job *jobs, unsigned count, diagnostics *diag)
{
    g_string_append_printf(build->budget, "\n  %-*s  Bytes Parts Simplify Closeness\n", NAME_WIDTH,
                           "Fitted recording");
    unsigned simplified = 0;
    for (unsigned i = 0; i < count; i++) {
        report_fit(build, &jobs[i], diag);
        simplified += jobs[i].simplify && !GIVEN(jobs[i].sound->keys.fit.simplify);
    }
    if (simplified)
        g_string_append_printf(build->budget,
                               "  To fit the memory, %u of %u %s simplified, the longest first\n",
                               simplified, count, simplified == 1 ? "was" : "were");
}
