// Fits a project's songs to its memory, by compiling it with ever simpler arrangements.
#include "targets/tonal/arranger.h"

#include "targets/tonal/arranger/report.h"

#include <math.h>

// The second half is for the songs that fit the channels as they are.
enum { MOST_SQUEEZE = 2 * SIMPLEST + 1 };

typedef struct imported_song {
    machine_sound *sound;
    song_fit fit;
    double seconds; // with no limit but its own
} imported_song;

typedef struct fitter {
    target_build *build;
    target_compiler *compile;
    GArray *songs; // imported_song
} fitter;

static imported_song *song_at(const fitter *self, unsigned index)
{
    return &g_array_index(self->songs, imported_song, index);
}

// A `limit` of 0 leaves each song its own length.
static void set_songs(const fitter *self, unsigned squeeze, int limit)
{
    for (unsigned i = 0; i < self->songs->len; i++) {
        imported_song *song = song_at(self, i);
        song->fit.squeeze = squeeze;
        song->fit.limit = limit < song->seconds ? limit : 0;
    }
}

static bool compiles(const fitter *self, unsigned squeeze, int limit)
{
    set_songs(self, squeeze, limit);
    g_autoptr(diagnostics) unseen = diagnostics_new();
    g_autoptr(target_build) trial =
        target_build_new(self->build->target, self->build->proj, self->build->model);
    self->compile(trial, unseen);
    return diagnostics_error_count(unseen) == 0;
}

// Returns the longest's length. One that could not be read has none.
static double measure_songs(const fitter *self)
{
    double longest = 0;
    for (unsigned i = 0; i < self->songs->len; i++) {
        imported_song *song = song_at(self, i);
        song->seconds = json_number_value(json_object_get(song->fit.report, "seconds"));
        longest = fmax(longest, song->seconds);
    }
    return longest;
}

// In whole seconds, below `too_long`; 0 if none.
static int longest_that_fits(const fitter *self, unsigned squeeze, int too_long)
{
    int fits = 0;
    while (too_long - fits > MAX(1, fits / 50)) {
        int tried = (fits + too_long) / 2;
        *(compiles(self, squeeze, tried) ? &fits : &too_long) = tried;
    }
    return fits;
}

static void report_what_would_fit(const fitter *self, diagnostics *diag)
{
    int simplest = longest_that_fits(self, MOST_SQUEEZE, (int)ceil(measure_songs(self)));
    int fullest = longest_that_fits(self, 0, simplest + 1);
    unsigned cut = 0;
    for (unsigned i = 0; i < self->songs->len; i++)
        cut += song_at(self, i)->seconds > simplest;
    for (unsigned i = 0; simplest && i < self->songs->len; i++) {
        const imported_song *song = song_at(self, i);
        bool is_pinned = GIVEN(song->sound->keys.arrange.simplify);
        g_autofree char *in_full = fullest && fullest < simplest && !is_pinned
                                       ? g_strdup_printf(", or %d s in full detail", fullest)
                                       : NULL;
        if (song->seconds > simplest)
            report_error(diag, song->sound->declared->at,
                         "'%s' lasts %.0f s, and is too big for the %s%s; its first %d s would "
                         "fit%s%s; to take that much, add 'arrange: {length: %ds}'",
                         song->sound->declared->name, song->seconds,
                         MACHINE_TITLES[self->build->target->id],
                         is_pinned ? " with this 'simplify'" : " even at its simplest", simplest,
                         in_full ? in_full : "",
                         cut > 1 ? ", if the other songs were as short" : "", simplest);
    }
}

// Returns the least that compiles, or -1.
static int find_squeeze(const fitter *self)
{
    if (compiles(self, 0, 0))
        return 0;
    if (!compiles(self, MOST_SQUEEZE, 0))
        return -1;
    unsigned squeeze = 1;
    while (squeeze < MOST_SQUEEZE && !compiles(self, squeeze, 0))
        squeeze++;
    return (int)squeeze;
}

void compile_to_fit(target_build *build, target_compiler *compile, diagnostics *diag)
{
    g_autoptr(GArray) songs = g_array_new(false, false, sizeof(imported_song));
    for (unsigned i = 0; i < build->model->sound_count; i++) {
        machine_sound *sound = build->model->sounds[i];
        if (sound->source & (FROM_MIDI | FROM_MODULE))
            g_array_append_val(songs,
                               ((imported_song){sound, .fit.settings = &build->model->settings}));
    }
    fitter self = {build, compile, songs};
    for (unsigned i = 0; i < songs->len; i++)
        song_at(&self, i)->sound->fit = &song_at(&self, i)->fit;
    int squeeze = songs->len && !diagnostics_error_count(diag) ? find_squeeze(&self) : 0;
    set_songs(&self, squeeze < 0 ? MOST_SQUEEZE : (unsigned)squeeze, 0);
    compile(build, diag);
    if (squeeze < 0)
        report_what_would_fit(&self, diag);
    for (unsigned i = 0; i < songs->len; i++) {
        imported_song *song = song_at(&self, i);
        if (song->fit.report && !diagnostics_error_count(diag))
            report_arrangement(build, song->sound->declared->name, song->fit.report);
        json_decref(song->fit.report);
        song->sound->fit = NULL;
    }
}
