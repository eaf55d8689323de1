#include "audio/cache.h"
#include "base/bytes.h"
#include "base/parallel.h"
#include "codecs/aica_adpcm.h"

typedef struct preparation {
    const sample_batch *batch;
    cache *store;
    GMutex lock;
    size_t percent_done; // summed over the jobs
} preparation;

typedef struct job_progress {
    preparation *work;
    int percent;
} job_progress;

static void advance_job(int percent, void *context)
{
    job_progress *job = context;
    preparation *work = job->work;
    const sample_batch *batch = work->batch;
    g_mutex_lock(&work->lock);
    work->percent_done += (size_t)(percent - job->percent);
    job->percent = percent;
    if (batch->progress)
        batch->progress(work->percent_done, 100 * batch->count, batch->context);
    g_mutex_unlock(&work->lock);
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

static void run_job(sample_job *job, cache *store, job_progress *progress)
{
    sample_recipe recipe = job->recipe;
    recipe.progress = (sample_progress){advance_job, progress};
    g_auto(cache_key) key = cache_key_of(store, &job->recipe, "sample");
    g_autoptr(GBytes) found = cache_read(&key);
    job->cached = found && g_bytes_get_size(found) > sizeof(sample);
    job->result = job->cached ? sample_from_entry(g_steal_pointer(&found))
                              : sample_make(&recipe, &job->error);
    if (job->result && !job->cached && key.entry_path) {
        g_autoptr(GByteArray) entry = sample_to_entry(job->result);
        cache_write(&key, entry);
    }
}

static void prepare_one(size_t index, void *context)
{
    preparation *work = context;
    const sample_batch *batch = work->batch;
    job_progress progress = {work, 0};
    if (!batch->jobs[index].result && !batch->jobs[index].error)
        run_job(&batch->jobs[index], work->store, &progress);
    advance_job(100, &progress);
}

bool sample_prepare(const sample_batch *batch)
{
    g_autoptr(cache) store = cache_open(batch->count ? batch->cache_directory : NULL);
    preparation work = {.batch = batch, .store = store};
    g_mutex_init(&work.lock);
    parallel_for(batch->count, prepare_one, &work);
    g_mutex_clear(&work.lock);
    bool succeeded = true;
    for (size_t i = 0; i < batch->count; i++)
        succeeded &= !batch->jobs[i].error;
    return succeeded;
}

void sample_batch_clear(const sample_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        g_clear_pointer(&batch->jobs[i].result, sample_free);
        g_clear_error(&batch->jobs[i].error);
    }
}
