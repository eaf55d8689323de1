// A file in memory, opened by libavformat. Nothing that the file names can be opened through it.
#pragma once

#include "audio/chunks.h"
#include "audio/ffmpeg.h"

typedef struct demuxer {
    byte_span file;
    size_t position;
    AVIOContext *io;
    AVFormatContext *format;
    AVStream *stream; // the audio
    int audio_streams;
    bool is_guessed; // the format, from little but the name
    // libavformat steps over some damage, such as a bad Ogg page, and only logs that it did.
    bool has_logged_error;
} demuxer;

// `path` is only a hint of the format. The file must outlive the result.
demuxer *demuxer_open(byte_span file, const char *path, GError **error);
void demuxer_free(demuxer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(demuxer, demuxer_free)

bool demuxer_is(const demuxer *self, const char *format);

// What the header says, which may be wrong; 0 if it does not say.
double demuxer_stated_seconds(const demuxer *self);

// Whether there is audio at that time. It leaves the file at another place.
bool demuxer_reaches(demuxer *self, int seconds);

// These add to the `texts` of a file_tags.
void demuxer_read_tags(const demuxer *self, GHashTable *texts);
bool id3_read_tags(byte_span id3, GHashTable *texts, GError **error);
