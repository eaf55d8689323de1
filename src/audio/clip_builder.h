// Gathers FFmpeg's frames into a clip. A joined file can change its rate and channels, and all is
// converted to those of its start.
#pragma once

#include "audio/ffmpeg.h"

// Starts zeroed.
typedef struct clip_builder {
    clip *audio; // NULL until there is a frame
    size_t room; // frames
    AVChannelLayout layout;
    int rate; // the clip's; if 0, the first frame sets it
    SwrContext *converter;
    AVChannelLayout from_layout;
    int from_rate, from_format;
} clip_builder;

bool clip_builder_add(clip_builder *self, const AVFrame *frame, GError **error);
// Brings the clip up to date, since resampling holds some frames back.
void clip_builder_flush(clip_builder *self);
double clip_builder_seconds(const clip_builder *self);

void clip_builder_clear(clip_builder *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(clip_builder, clip_builder_clear)
