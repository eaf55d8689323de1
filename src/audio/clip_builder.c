#include "audio/clip_builder.h"

#include "audio/recording.h"

static void start_clip(clip_builder *self, const AVFrame *frame)
{
    const AVChannelLayout *layout = &frame->ch_layout;
    self->rate = self->rate ? self->rate : frame->sample_rate;
    self->audio = clip_new(0, layout->nb_channels, self->rate);
    if (layout->order == AV_CHANNEL_ORDER_NATIVE) // whose mask is WAV's
        self->audio->speakers = (uint32_t)layout->u.mask;
    ffmpeg.av_channel_layout_copy(&self->layout, layout);
}

// A header may claim any length, so memory grows with what is really there.
static void convert(clip_builder *self, uint8_t **planes, int count)
{
    clip *audio = self->audio;
    int most = MAX(ffmpeg.swr_get_out_samples(self->converter, count), 0);
    if (audio->frames + (size_t)most > self->room) {
        self->room = 2 * self->room + (size_t)most;
        audio->samples = g_renew(float, audio->samples, self->room * audio->channels);
    }
    uint8_t *end = (uint8_t *)(audio->samples + audio->frames * audio->channels);
    count = ffmpeg.swr_convert(self->converter, &end, most, (const uint8_t **)planes, count);
    audio->frames += (size_t)MAX(count, 0);
}

void clip_builder_flush(clip_builder *self)
{
    if (self->converter)
        convert(self, NULL, 0);
    ffmpeg.swr_free(&self->converter);
}

static bool prepare_converter(clip_builder *self, const AVFrame *frame)
{
    if (self->converter && frame->sample_rate == self->from_rate &&
        frame->format == self->from_format &&
        ffmpeg.av_channel_layout_compare(&frame->ch_layout, &self->from_layout) == 0)
        return true;
    clip_builder_flush(self);
    self->from_rate = frame->sample_rate;
    self->from_format = frame->format;
    return ffmpeg.av_channel_layout_copy(&self->from_layout, &frame->ch_layout) == 0 &&
           ffmpeg.swr_alloc_set_opts2(&self->converter, &self->layout, AV_SAMPLE_FMT_FLT,
                                      self->rate, &self->from_layout, frame->format,
                                      self->from_rate, 0, NULL) == 0 &&
           ffmpeg.av_opt_set_double(self->converter, "rematrix_maxval", 1, 0) == 0 &&
           ffmpeg.swr_init(self->converter) == 0;
}

bool clip_builder_add(clip_builder *self, const AVFrame *frame, GError **error)
{
    if (!check_audio_size(1, frame->ch_layout.nb_channels, frame->sample_rate, error))
        return false;
    if (!self->audio)
        start_clip(self, frame);
    if (!prepare_converter(self, frame))
        return audio_fail(error, "its channels at %.2f s cannot be mixed; export it as WAV or FLAC",
                          clip_builder_seconds(self));
    convert(self, frame->extended_data, frame->nb_samples);
    double seconds = clip_builder_seconds(self);
    return seconds <= CLIP_MOST_SECONDS || fail_as_too_long(seconds, error);
}

double clip_builder_seconds(const clip_builder *self)
{
    return self->audio ? (double)self->audio->frames / self->rate : 0;
}

void clip_builder_clear(clip_builder *self)
{
    ffmpeg.swr_free(&self->converter);
    ffmpeg.av_channel_layout_uninit(&self->layout);
    ffmpeg.av_channel_layout_uninit(&self->from_layout);
    clip_free(self->audio);
}
