// Outlining and encoding many samples, on all cores and through the cache.
#include "audio/cache.h"
#include "audio/coding.h"
#include "audio/edit.h"
#include "audio/loudness_profile.h"
#include "base/bytes.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "common/arithmetic.h"

typedef struct batch_work {
    const sample_batch *batch;
    cache *store;
    size_t percent_done; // summed over the jobs
} batch_work;

typedef struct job_progress {
    batch_work *work;
    int percent;
} job_progress;

static uint32_t checksum_of(const void *data, size_t bytes)
{
    return keyon_checksum(0, data, (uint32_t)(bytes / 4));
}

static bool make_outline(sample_job *job, bool measures_loudness)
{
    const sample_recipe *recipe = &job->recipe;
    sample_outline *outline = &job->outline;
    g_autoptr(recording) source = recipe_read_source(recipe, &job->error);
    if (!source)
        return false;
    g_autoptr(sample) passed = pass_through(source, recipe);
    if (passed) {
        *outline =
            (sample_outline){.layout = {passed->rate, passed->frames, passed->bytes,
                                        passed->loop_start, passed->loop_end, passed->loop_repeats},
                             .shape = passed->shape,
                             .passed_through = true,
                             .checksum = checksum_of(passed->data[0], passed->bytes)};
        return true;
    }
    g_autoptr(clip) audio = recording_take_clip(source);
    if (!edit_clip(audio, recipe, &job->error))
        return false;
    outline->shape = shape_of(audio);
    outline->layout = sample_layout_at(recipe, &outline->shape, recipe_rate(recipe, audio->rate));
    outline->checksum =
        checksum_of(audio->samples, audio->frames * audio->channels * sizeof(float));
    if (measures_loudness)
        measure_loudness_lost(audio, outline->loudness_lost);
    return true;
}

static sample *placeholder_for(const sample_outline *outline, const sample_recipe *recipe)
{
    sample *result = sample_laid_out(recipe, &outline->layout, outline->shape);
    memcpy(result->data[0], &outline->checksum, MIN(result->bytes, sizeof outline->checksum));
    result->restarts = coding_restarts(result, recipe);
    for (int channel = 0; channel < result->channels; channel++)
        result->run_ups[channel] = g_malloc0_n(result->restarts, AICA_ADPCM_RUN_UP_BYTES);
    return result;
}

static void outline_job(size_t index, void *context)
{
    const batch_work *work = context;
    sample_job *job = &work->batch->jobs[index];
    bool may_be_fitted = work->batch->fits_rates && !job->recipe.rate;
    g_auto(cache_key) key =
        cache_key_of(work->store, &job->recipe, may_be_fitted ? "fit-outline" : "outline");
    g_autoptr(GBytes) found = cache_read(&key);
    if (found && g_bytes_get_size(found) == sizeof job->outline) {
        memcpy(&job->outline, g_bytes_get_data(found, NULL), sizeof job->outline);
    } else if (make_outline(job, may_be_fitted)) {
        g_autoptr(GByteArray) entry = g_byte_array_new();
        append_data(entry, &job->outline, sizeof job->outline);
        cache_write(&key, entry);
    }
    if (!job->error)
        job->result = placeholder_for(&job->outline, &job->recipe);
}

static void advance_job(int percent, void *context)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    job_progress *job = context;
    job->work->percent_done += (size_t)(percent - job->percent);
    job->percent = percent;
    progress_show("Encoding", job->work->percent_done, 100 * job->work->batch->count);
}

// An entry is each plane's data and run-ups, then the warning, then the struct.
static GByteArray *sample_to_entry(const sample *self)
{
    GByteArray *entry = g_byte_array_new();
    for (int plane = 0; plane < sample_planes(self); plane++) {
        append_data(entry, self->data[plane], self->bytes);
        append_data(entry, self->run_ups[plane], self->restarts * AICA_ADPCM_RUN_UP_BYTES);
    }
    if (self->warning)
        append_data(entry, self->warning, strlen(self->warning));
    sample fields = *self;
    memset(fields.data, 0, sizeof fields.data);
    memset(fields.run_ups, 0, sizeof fields.run_ups);
    fields.warning = NULL;
    append_data(entry, &fields, sizeof fields);
    return entry;
}

// Takes the entry, whose memory becomes the first plane.
static sample *sample_from_entry(GBytes *entry)
{
    size_t size;
    uint8_t *at = g_bytes_unref_to_data(entry, &size), *end = at + size - sizeof(sample);
    sample *self = g_memdup2(end, sizeof *self);
    size_t run_up_bytes = self->restarts * AICA_ADPCM_RUN_UP_BYTES;
    for (int plane = 0; plane < sample_planes(self); plane++, at += self->bytes + run_up_bytes) {
        self->data[plane] = plane ? g_memdup2(at, self->bytes) : at;
        self->run_ups[plane] = g_memdup2(at + self->bytes, run_up_bytes);
    }
    self->warning = at < end ? g_strndup((const char *)at, (size_t)(end - at)) : NULL;
    return self;
}

static void encode_job(size_t index, void *context)
{
    batch_work *work = context;
    sample_job *job = &work->batch->jobs[index];
    job_progress progress = {work, 0};
    sample_recipe recipe = job->recipe;
    recipe.progress = (sample_progress){advance_job, &progress};
    g_auto(cache_key) key = cache_key_of(work->store, &job->recipe, "sample");
    g_autoptr(GBytes) found = cache_read(&key);
    job->cached = found && g_bytes_get_size(found) > sizeof(sample);
    job->result = job->cached ? sample_from_entry(g_steal_pointer(&found))
                              : sample_make(&recipe, &job->error);
    if (job->result && !job->cached && key.entry_path) {
        g_autoptr(GByteArray) entry = sample_to_entry(job->result);
        cache_write(&key, entry);
    }
    advance_job(100, &progress);
}

// False if any job failed.
static bool run_jobs(const sample_batch *batch, void (*run)(size_t index, void *work))
{
    g_autoptr(cache) store = cache_open(batch->count ? batch->cache_directory : NULL);
    parallel_for(batch->count, run, &(batch_work){.batch = batch, .store = store});
    bool succeeded = true;
    for (size_t i = 0; i < batch->count; i++) {
        sample_job *job = &batch->jobs[i];
        if (job->error && job->recipe.path)
            g_prefix_error(&job->error, "%s: ", job->recipe.path);
        succeeded &= !job->error;
    }
    return succeeded;
}

void sample_batch_outline(const sample_batch *batch)
{
    run_jobs(batch, outline_job);
}

bool sample_batch_encode(const sample_batch *batch)
{
    return run_jobs(batch, encode_job);
}

void sample_batch_clear(const sample_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        g_clear_pointer(&batch->jobs[i].result, sample_free);
        g_clear_error(&batch->jobs[i].error);
    }
}
