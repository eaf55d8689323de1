// Recordings as they were before encoding, for the page's comparison.
#include "studio/parts.h"

#include "audio/cache.h"
#include "audio/edit.h"
#include "audio/recording.h"
#include "base/bytes.h"
#include "base/parallel.h"
#include "base/progress.h"

#include <math.h>
#include <sndfile.h>

enum { LEAST_STATED_RATE = 8000, MOST_STATED_RATE = 48000, SECONDS_PAST_SEAM = 3 };

// The page matches the level, so every source can use nearly all 16 bits.
#define PEAK 0.9f

typedef struct source_work {
    const GArray *recordings;
    double most_seconds;
    cache *store;
    GPtrArray *results;
    int done;
    diagnostics *diag;
} source_work;

int studio_source_stated_rate(const sample *encoded)
{
    return (int)lround(CLAMP(encoded->shape.rate, LEAST_STATED_RATE, MOST_STATED_RATE));
}

typedef struct memory_file {
    GByteArray *bytes;
    sf_count_t position;
} memory_file;

static sf_count_t file_length(void *file)
{
    return ((memory_file *)file)->bytes->len;
}

static sf_count_t file_tell(void *file)
{
    return ((memory_file *)file)->position;
}

static sf_count_t file_seek(sf_count_t offset, int whence, void *file)
{
    sf_count_t origin = whence == SEEK_CUR ? file_tell(file) : file_length(file);
    return ((memory_file *)file)->position = offset + (whence == SEEK_SET ? 0 : origin);
}

static sf_count_t file_write(const void *data, sf_count_t count, void *context)
{
    memory_file *file = context;
    append_zeros(file->bytes, (size_t)MAX(file->position + count - file_length(file), 0));
    memcpy(file->bytes->data + file->position, data, (size_t)count);
    file->position += count;
    return count;
}

static GByteArray *to_flac(const clip *audio, int rate, GError **error)
{
    memory_file file = {g_byte_array_new(), 0};
    SF_VIRTUAL_IO calls = {file_length, file_seek, NULL, file_write, file_tell};
    SF_INFO info = {.samplerate = rate,
                    .channels = audio->channels,
                    .format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16};
    SNDFILE *writer = sf_open_virtual(&calls, SFM_WRITE, &info, &file);
    if (!writer) {
        audio_fail(error, "libsndfile cannot write FLAC: %s", sf_strerror(NULL));
        g_byte_array_unref(file.bytes);
        return NULL;
    }
    sf_command(writer, SFC_SET_CLIPPING, NULL, SF_TRUE); // a peak may lie in the headroom
    sf_writef_float(writer, audio->samples, (sf_count_t)audio->frames);
    sf_close(writer);
    return file.bytes;
}

static clip *excerpt_of(const clip *audio, double most_seconds)
{
    size_t past_seam = audio->loop_end ? (size_t)(SECONDS_PAST_SEAM * audio->rate) : 0;
    size_t frames = MIN(audio->frames + past_seam, (size_t)ceil(most_seconds * audio->rate));
    size_t channels = (size_t)audio->channels, own = MIN(frames, audio->frames) * channels;
    size_t period = (audio->loop_end - audio->loop_start) * channels;
    float peak = clip_peak(audio), gain = peak > 0 ? PEAK / peak : 1;
    clip *excerpt = clip_new(frames, audio->channels, audio->rate);
    for (size_t i = 0; i < frames * channels; i++)
        excerpt->samples[i] = i < own ? audio->samples[i] * gain : excerpt->samples[i - period];
    return excerpt;
}

static GByteArray *encode_source(const studio_recording *entry, double most_seconds, GError **error)
{
    g_autoptr(recording) file = recipe_read_source(entry->recipe, error);
    if (!file) {
        g_prefix_error(error, "%s: ", entry->recipe->path);
        return NULL;
    }
    g_autoptr(clip) audio = recording_take_clip(file);
    if (!edit_clip(audio, entry->recipe, error))
        return NULL;
    g_autoptr(clip) excerpt = excerpt_of(audio, most_seconds);
    return to_flac(excerpt, studio_source_stated_rate(entry->encoded), error);
}

static void make_source(size_t index, void *context)
{
    source_work *work = context;
    const studio_recording *entry = &g_array_index(work->recordings, studio_recording, index);
    g_autofree char *kind = g_strdup_printf("source-%.0fms", work->most_seconds * 1000);
    g_auto(cache_key) key = cache_key_of(work->store, entry->recipe, kind);
    GBytes *result = cache_read(&key);
    if (!result) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GByteArray) flac = encode_source(entry, work->most_seconds, &error);
        result = flac ? g_bytes_new(flac->data, flac->len) : NULL;
        if (flac)
            cache_write(&key, flac);
        else
            report_error(work->diag, entry->sound->at, "%s", error->message);
    }
    work->results->pdata[index] = result;
    progress_show("Packing sources", g_atomic_int_add(&work->done, 1) + 1, work->recordings->len);
}

GPtrArray *studio_sources_make(const GArray *recordings, double most_seconds, diagnostics *diag)
{
    g_autoptr(cache) store = cache_open(cache_default_directory());
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_set_size(results, (int)recordings->len);
    source_work work = {recordings, most_seconds, store, results, 0, diag};
    parallel_for(recordings->len, make_source, &work);
    return diagnostics_error_count(diag) ? NULL : g_steal_pointer(&results);
}
