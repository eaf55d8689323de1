#include "audio/sample.h"

#include "audio/coding.h"
#include "audio/edit.h"
#include "base/endian.h"
#include "base/parallel.h"
#include "codecs/pcm.h"

#include <math.h>

enum { FRAMES_WORTH_A_THREAD = 1 << 17, FRAMES_WORTH_WATCHING = 1 << 17 };

sample *sample_new(sample_codec codec, int channels, size_t bytes, double rate)
{
    sample *self = g_new(sample, 1);
    *self = (sample){.codec = codec,
                     .channels = channels,
                     .bytes = bytes,
                     .rate = rate,
                     .gain = 1,
                     .snr_db = INFINITY};
    for (int plane = 0; plane < sample_planes(self); plane++)
        self->data[plane] = g_malloc0(MAX(bytes, 1));
    return self;
}

void sample_free(sample *self)
{
    if (!self)
        return;
    for (int channel = 0; channel < SAMPLE_MOST_CHANNELS; channel++) {
        g_free(self->data[channel]);
        g_free(self->run_ups[channel]);
    }
    g_free(self->warning);
    g_free(self);
}

clip *sample_decode(const sample *self)
{
    clip *audio = clip_new(self->frames, self->channels, self->rate);
    audio->loop_start = self->loop_start;
    audio->loop_end = self->loop_end;
    g_autofree int16_t *pcm = g_new(int16_t, MAX(self->frames, 1));
    for (int channel = 0; channel < self->channels; channel++) {
        coding_decode(self, channel, pcm);
        for (size_t i = 0; i < self->frames; i++)
            audio->samples[i * self->channels + channel] = pcm[i] / CLIP_FULL_SCALE;
    }
    return audio;
}

typedef struct encoding {
    sample *result;
    const sample_recipe *recipe;
    int16_t *pcm[SAMPLE_MOST_CHANNELS];
    double signal[SAMPLE_MOST_CHANNELS], noise[SAMPLE_MOST_CHANNELS];
    size_t frames_done; // in all channels
    int percent_shown;
} encoding;

static void count_frames(size_t frames, void *context)
{
    static GMutex lock;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    encoding *work = context;
    work->frames_done += frames;
    size_t total = work->result->frames * (size_t)work->result->channels;
    int percent = (int)MIN(work->frames_done * 100 / total, 99);
    if (percent > work->percent_shown)
        work->recipe->progress.show(percent, work->recipe->progress.context);
    work->percent_shown = percent;
}

static double loudest_power(const int16_t *pcm, const sample *self)
{
    size_t window = MIN(MAX((size_t)(self->rate / 10), 1), self->frames);
    double most = 0;
    for (size_t at = 0; at < self->frames; at += window)
        most = fmax(most, pcm_energy(pcm + at, MIN(window, self->frames - at)) / (double)window);
    return most / CLIP_FULL_SCALE / CLIP_FULL_SCALE;
}

static void encode_channel(size_t channel, void *context)
{
    encoding *work = context;
    bool is_watched = work->recipe->progress.show && work->result->frames >= FRAMES_WORTH_WATCHING;
    codec_progress progress = {is_watched ? count_frames : NULL, work};
    work->noise[channel] =
        coding_encode(work->result, (int)channel, work->pcm[channel], work->recipe, progress);
    work->signal[channel] = pcm_energy(work->pcm[channel], work->result->frames);
}

// Takes the frames in `work`, and gives its sample.
static sample *encode_channels(encoding *work)
{
    sample *result = work->result;
    if (sample_planes(result) > 1 && result->frames >= FRAMES_WORTH_A_THREAD) {
        parallel_for((size_t)result->channels, encode_channel, work);
    } else {
        for (int channel = 0; channel < result->channels; channel++)
            encode_channel((size_t)channel, work);
    }
    double signal = 0, noise = 0;
    for (int channel = 0; channel < result->channels; channel++) {
        signal += work->signal[channel];
        noise += work->noise[channel];
        result->loudest_power =
            fmax(result->loudest_power, loudest_power(work->pcm[channel], result));
        g_free(work->pcm[channel]);
    }
    result->snr_db = noise > 0 && signal > 0 ? 10 * log10(signal / noise) : INFINITY;
    coding_finish(result, work->recipe);
    return result;
}

sample *sample_laid_out(const sample_recipe *recipe, const sample_layout *plan, sample_shape shape)
{
    sample *result = sample_new(recipe->codec, shape.channels, plan->bytes, plan->rate);
    result->frames = plan->frames;
    result->loop_start = plan->loop_start;
    result->loop_end = plan->loop_end;
    result->loop_repeats = plan->loop_repeats;
    result->shape = shape;
    return result;
}

// An empty sample, and silent frames for it.
static encoding start_encoding(const sample_recipe *recipe, const sample_layout *plan,
                               sample_shape shape, const char *warning)
{
    sample *result = sample_laid_out(recipe, plan, shape);
    result->warning = g_strdup(warning);
    encoding work = {.result = result, .recipe = recipe};
    for (int channel = 0; channel < shape.channels; channel++)
        work.pcm[channel] = g_new0(int16_t, plan->frames);
    return work;
}

static sample *encode_clip(recording *source, const sample_recipe *recipe, double rate,
                           GError **error)
{
    g_autoptr(clip) audio = recording_take_clip(source);
    if (!edit_clip(audio, recipe, error))
        return NULL;
    sample_shape shape = shape_of(audio);
    sample_layout plan = sample_layout_at(recipe, &shape, rate);
    if (!waveform_make(audio, &plan, recipe, error))
        return NULL;
    float peak = clip_peak(audio);
    if (!(peak <= CLIP_MOST_PEAK)) {
        audio_fail(error, "its samples reach %.3g, where full scale is 1; normalize it", peak);
        return NULL;
    }
    encoding work = start_encoding(recipe, &plan, shape, audio->warning);
    work.result->gain = MAX(peak, 1);
    for (int channel = 0; channel < audio->channels; channel++)
        clip_to_pcm16(audio, channel, 1 / MAX(peak, 1), work.pcm[channel], 1);
    g_clear_pointer(&audio, clip_free); // a long recording takes gigabytes
    return encode_channels(&work);
}

static bool leaves_frames_alone(const sample_recipe *recipe, const clip *audio, double rate)
{
    bool loops = recipe->loop.kind == SAMPLE_LOOP_OWN ? audio->loop_end
                                                      : recipe->loop.kind != SAMPLE_LOOP_NONE;
    return !loops && rate == audio->rate &&
           recipe_channels(recipe, audio->channels) == audio->channels && recipe->trim_db >= 0 &&
           recipe->normalize == SAMPLE_LEVEL_KEEP && !recipe->compensate;
}

// The same result as encode_clip(), where going by way of floats would take half of the time.
static sample *encode_pcm16(const recording *source, const sample_recipe *recipe)
{
    sample_shape shape = recording_shape(source);
    shape.loop_start = shape.loop_end = 0;
    sample_layout plan = sample_layout_at(recipe, &shape, shape.rate);
    encoding work = start_encoding(recipe, &plan, shape, source->audio->warning);
    if (shape.channels == 1)
        pcm16_decode(source->pcm16, shape.frames, work.pcm[0]);
    for (int channel = 0; shape.channels > 1 && channel < shape.channels; channel++) {
        for (size_t i = 0; i < shape.frames; i++)
            work.pcm[channel][i] =
                (int16_t)read_le16(source->pcm16 + 2 * (i * shape.channels + channel));
    }
    return encode_channels(&work);
}

sample *sample_from_recording(const sample_recipe *recipe, recording *source, GError **error)
{
    sample *result = pass_through(source, recipe);
    if (result) {
        g_autofree int16_t *pcm = g_new(int16_t, MAX(result->frames, 1));
        for (int channel = 0; channel < result->channels; channel++) {
            coding_decode(result, channel, pcm);
            result->loudest_power = fmax(result->loudest_power, loudest_power(pcm, result));
        }
        return result;
    }
    double rate = recipe_rate(recipe, recording_shape(source).rate);
    return source->pcm16 && leaves_frames_alone(recipe, source->audio, rate)
               ? encode_pcm16(source, recipe)
               : encode_clip(source, recipe, rate, error);
}

recording *recipe_read_source(const sample_recipe *recipe, GError **error)
{
    if (recipe->path) {
        container_options bare = recipe_reading_options(recipe);
        recording *file = recording_read(recipe->path, &bare, error);
        if (file && file->entries > 1)
            audio_warn(&file->encoded->warning,
                       "it holds %d sounds, and only the first is used; take one out with 'keyon "
                       "encode --entry'",
                       file->entries);
        return file;
    }
    recording *source = g_new0(recording, 1);
    if (recipe->spu_blocks)
        source->encoded = spu_sample_of_blocks(recipe->spu_blocks, recipe->clip->rate);
    else
        source->audio = clip_copy(recipe->clip);
    return source;
}

sample *sample_make(const sample_recipe *recipe, GError **error)
{
    g_autoptr(recording) source = recipe_read_source(recipe, error);
    return source ? sample_from_recording(recipe, source, error) : NULL;
}
