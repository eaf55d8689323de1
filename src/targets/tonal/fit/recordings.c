// Fits a project's recordings to its memory, by compiling it with ever simpler fits.
#include "base/parallel.h"
#include "base/progress.h"
#include "targets/tonal/fit/report.h"

#include <math.h>

// Makes one sound one degree simpler.
typedef struct saving {
    fit_job *job;
    unsigned simplify;
    double order;
} saving;

typedef struct fitter {
    target_build *build;
    target_compiler *compile;
    fit_job *jobs;
    unsigned count;
    int done;        // atomic
    GArray *savings; // saving, in the order in which they are made
} fitter;

static void run_job(size_t index, void *context)
{
    fitter *self = context;
    fit_job *job = &self->jobs[index];
    fit_job_run(job);
    job->sound->fitted = job->fits[job->simplify];
    progress_show("Fitting", (size_t)g_atomic_int_add(&self->done, 1) + 1, self->count);
}

static void run_jobs(fitter *self)
{
    self->done = 0;
    parallel_for(self->count, run_job, self);
}

static int compare_savings(const void *first, const void *second)
{
    const saving *a = first, *b = second;
    return (a->order > b->order) - (a->order < b->order);
}

// A sound that is twice as long is kept a degree simpler, so that music and ambience give way
// before effects do.
static void list_savings(fitter *self)
{
    for (fit_job *job = self->jobs; job < self->jobs + self->count; job++) {
        double seconds = fitted_frames(job->sound->fitted) / job->shop->chip.frame_rate;
        for (unsigned i = 1; !GIVEN(job->sound->keys.fit.simplify) && i <= SIMPLEST_FIT; i++)
            g_array_append_val(self->savings, ((saving){job, i, i - log2(seconds)}));
    }
    g_array_sort(self->savings, compare_savings);
}

static void make_savings(fitter *self, unsigned count)
{
    for (unsigned i = 0; i < self->count; i++)
        self->jobs[i].simplify = (unsigned)self->jobs[i].sound->keys.fit.simplify.value;
    for (unsigned i = 0; i < count; i++) {
        const saving *made = &g_array_index(self->savings, saving, i);
        made->job->simplify = made->simplify;
    }
    run_jobs(self);
}

static bool compiles(fitter *self, unsigned savings)
{
    make_savings(self, savings);
    g_autoptr(diagnostics) unseen = diagnostics_new();
    g_autoptr(target_build) trial =
        target_build_new(self->build->target, self->build->proj, self->build->model);
    compile_to_fit(trial, self->compile, unseen);
    return diagnostics_error_count(unseen) == 0;
}

// Leaves the sounds with the fewest savings that compile, or with all of them.
static void save_enough(fitter *self)
{
    list_savings(self);
    unsigned too_few = 0, enough = self->savings->len;
    if (!enough || compiles(self, 0) || !compiles(self, enough))
        return;
    while (enough - too_few > 1) {
        unsigned tried = (too_few + enough) / 2;
        *(compiles(self, tried) ? &enough : &too_few) = tried;
    }
    make_savings(self, enough);
}

static void report_errors(const fitter *self, diagnostics *diag)
{
    for (const fit_job *job = self->jobs; job < self->jobs + self->count; job++) {
        if (job->error)
            report_error(diag, job->sound->keys.file.items[0].from.at, "%s: %s", job->recipe.path,
                         job->error->message);
    }
}

static void fit_and_compile(fitter *self, diagnostics *diag)
{
    run_jobs(self);
    report_errors(self, diag);
    if (!diagnostics_error_count(diag))
        save_enough(self);
    compile_to_fit(self->build, self->compile, diag);
    if (!diagnostics_error_count(diag))
        report_fits(self->build, self->jobs, self->count, diag);
}

// Each file after the first is fitted as a copy of the sound, which `copies` then owns.
static void add_jobs(fitter *self, fit_workshop *shop, machine_sound *sound, GPtrArray *copies,
                     diagnostics *diag)
{
    unsigned count = shop->chip.plays_variants ? sound->keys.file.count : 1;
    machine_sound *variant = sound;
    for (unsigned i = 0; i < count; i++) {
        if (i > 0) {
            machine_sound *next = g_memdup2(variant, sizeof *variant);
            g_ptr_array_add(copies, next);
            next->keys.file.items = sound->keys.file.items + i;
            next->keys.file.count = 1;
            variant->next_variant = next;
            variant = next;
        }
        fit_job *job = &self->jobs[self->count];
        self->count += fit_job_init(job, shop, self->build, variant, diag);
        job->variant = i;
    }
}

void compile_with_recordings(target_build *build,
                             void (*describe)(const target_build *, fit_chip *),
                             target_compiler *compile, diagnostics *diag)
{
    unsigned count = 0;
    for (unsigned i = 0; i < build->model->sound_count; i++) {
        const machine_sound *sound = build->model->sounds[i];
        count += sound->source == FROM_RECORDING ? sound->keys.file.count : 0;
    }
    if (count == 0) {
        compile_to_fit(build, compile, diag);
        return;
    }
    g_autoptr(cache) store = cache_open(cache_default_directory());
    g_autoptr(GArray) tones = g_array_new(false, false, sizeof(fit_tone));
    g_autoptr(GArray) savings = g_array_new(false, false, sizeof(saving));
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    g_autofree fit_job *jobs = g_new(fit_job, count);
    fit_workshop shop = {.chip.tones = tones, .store = store, .palette = G_ONCE_INIT};
    describe(build, &shop.chip);
    fitter self = {build, compile, jobs, .savings = savings};
    for (unsigned i = 0; i < build->model->sound_count; i++) {
        machine_sound *sound = build->model->sounds[i];
        if (sound->source == FROM_RECORDING)
            add_jobs(&self, &shop, sound, copies, diag);
    }
    fit_and_compile(&self, diag);
    for (unsigned i = 0; i < self.count; i++)
        fit_job_clear(&jobs[i]);
    for (unsigned i = 0; i < build->model->sound_count; i++)
        build->model->sounds[i]->next_variant = NULL;
    if (shop.palette.retval)
        palette_free(shop.palette.retval);
}
