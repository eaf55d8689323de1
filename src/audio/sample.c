#include "audio/sample.h"

#include "audio/coding.h"
#include "audio/edit.h"
#include "audio/waveform.h"
#include "base/parallel.h"
#include "codecs/xa_adpcm.h"

#include <math.h>

enum { FRAMES_WORTH_A_THREAD = 1 << 17 };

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
    int16_t *decoded[SAMPLE_MOST_CHANNELS];
    double signal[SAMPLE_MOST_CHANNELS], noise[SAMPLE_MOST_CHANNELS];
    bool succeeded[SAMPLE_MOST_CHANNELS];
} encoding;

static void encode_channel(size_t channel, void *context)
{
    encoding *work = context;
    int16_t *pcm = work->pcm[channel];
    int16_t *decoded = work->decoded[channel];
    work->succeeded[channel] = coding_encode(work->result, (int)channel, pcm, work->recipe);
    coding_decode(work->result, (int)channel, decoded);
    uint64_t signal = 0, noise = 0;
    for (size_t i = 0; i < work->result->frames; i++) {
        uint16_t error = (uint16_t)abs(pcm[i] - decoded[i]);
        signal += (uint32_t)(pcm[i] * pcm[i]);
        noise += (uint32_t)error * error;
    }
    work->signal[channel] = (double)signal;
    work->noise[channel] = (double)noise;
}

// Frees the clip's samples as soon as it can, since a long recording takes gigabytes.
static bool encode_channels(sample *result, clip *audio, const sample_recipe *recipe)
{
    encoding work = {.result = result, .recipe = recipe};
    for (int channel = 0; channel < result->channels; channel++) {
        work.pcm[channel] = g_new0(int16_t, MAX(result->frames, audio->frames));
        clip_to_pcm16(audio, channel, (float)(1 / result->gain), work.pcm[channel], 1);
    }
    g_clear_pointer(&audio->samples, g_free);
    for (int channel = 0; channel < result->channels; channel++)
        work.decoded[channel] = g_new(int16_t, result->frames);

    if (sample_planes(result) > 1 && result->frames >= FRAMES_WORTH_A_THREAD) {
        parallel_for((size_t)result->channels, encode_channel, &work);
    } else {
        for (int channel = 0; channel < result->channels; channel++)
            encode_channel((size_t)channel, &work);
    }
    double signal = 0, noise = 0;
    bool succeeded = true;
    for (int channel = 0; channel < result->channels; channel++) {
        signal += work.signal[channel];
        noise += work.noise[channel];
        succeeded &= work.succeeded[channel];
        g_free(work.pcm[channel]);
        g_free(work.decoded[channel]);
    }
    result->snr_db = noise > 0 && signal > 0 ? 10 * log10(signal / noise) : INFINITY;
    return succeeded;
}

static sample *encode_clip(clip *audio, const sample_recipe *recipe, GError **error)
{
    double rate = recipe_rate(recipe, audio->rate);
    if (recipe->codec == SAMPLE_XA && rate != XA_ADPCM_FULL_RATE && rate != XA_ADPCM_HALF_RATE) {
        audio_fail(error, "XA has no rate of %.0f Hz; choose 37800 or 18900", rate);
        return NULL;
    }
    if (!edit_clip(audio, recipe, error))
        return NULL;
    sample_shape shape = shape_of(audio);
    layout plan = layout_plan(recipe, &shape, rate);
    if (!waveform_make(audio, &plan, recipe, error))
        return NULL;

    g_autoptr(sample) result = sample_new(recipe->codec, audio->channels, plan.bytes, plan.rate);
    result->frames = plan.frames;
    result->loop_start = plan.loop_start;
    result->loop_end = plan.loop_end;
    result->loop_repeats = plan.loop_repeats;
    result->gain = fmax(1, clip_peak(audio));
    result->shape = shape;
    result->warning = g_steal_pointer(&audio->warning);
    if (!encode_channels(result, audio, recipe)) {
        audio_fail(error, "its end is too loud or abrupt for ADPCM to join to what follows; fade "
                          "it, move the loop or use PCM");
        return NULL;
    }
    coding_finish(result, recipe);
    return g_steal_pointer(&result);
}

sample *sample_from_recording(const sample_recipe *recipe, recording *source, GError **error)
{
    sample *result = pass_through(source, recipe);
    if (result)
        return result;
    g_autoptr(clip) audio = recording_take_clip(source);
    result = encode_clip(audio, recipe, error);
    if (!result && recipe->path)
        g_prefix_error(error, "%s: ", recipe->path);
    return result;
}

recording *recipe_read_source(const sample_recipe *recipe, GError **error)
{
    if (recipe->path) {
        container_options bare = {.rate = recipe->rate, .channels = recipe->channels};
        return recording_read(recipe->path, &bare, error);
    }
    recording *source = g_new0(recording, 1);
    source->audio = clip_copy(recipe->clip);
    return source;
}

sample *sample_make(const sample_recipe *recipe, GError **error)
{
    g_autoptr(recording) source = recipe_read_source(recipe, error);
    return source ? sample_from_recording(recipe, source, error) : NULL;
}
