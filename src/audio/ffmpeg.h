// FFmpeg's libraries, which are loaded when a file first needs them. Linking them would make every
// command five times slower to start, and would tie Keyon to the licence of one build of them.
#pragma once

#include "audio/clip.h"

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/cpu.h>
#include <libavutil/opt.h>
#include <libswresample/swresample.h>

typedef struct ffmpeg_calls {
#define CALL(library, name) __typeof__(name) *(name);
#include "audio/ffmpeg_calls.def"
#undef CALL
} ffmpeg_calls;

// Filled by ffmpeg_load(), which any thread may call.
extern ffmpeg_calls ffmpeg;

bool ffmpeg_load(GError **error);
