// Any file of audio that Keyon reads: a recording, or codes already made for a console.
#pragma once

#include "audio/container.h"

struct recording {
    const char *format; // a short name, such as "flac" or "vag"
    clip *audio;        // NULL if the file holds a console's codes
    sample *encoded;    // NULL if it holds plain audio
    // A 16-bit WAV's frames stay in the file, and out of `audio`, until they are needed as floats.
    GMappedFile *file;
    const uint8_t *pcm16;
    int entries; // how many sounds the file holds, of which this is one
};

recording *recording_read(const char *path, const container_options *options, GError **error);
void recording_free(recording *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recording, recording_free)

// Whether the extension is one that recordings have. recording_read() goes by the contents.
bool path_names_recording(const char *path);

// Reads the recipe's file, or copies its clip.
recording *recipe_read_source(const sample_recipe *recipe, GError **error);

// What the recipe says of how to read its file.
container_options recipe_reading_options(const sample_recipe *recipe);

// False if the recipe's file will be refused, as far as that can be told without decoding it.
bool recipe_check_header(const sample_recipe *recipe, byte_span file);

sample_shape recording_shape(const recording *self);

// Hands over the audio, decoding it if need be.
clip *recording_take_clip(recording *self);

// As sample_make(), from a file already read, whose contents it takes.
sample *sample_from_recording(const sample_recipe *recipe, recording *source, GError **error);

// Fills `self` from a WAV or whatever else FFmpeg decodes, with the file's loop.
bool plain_audio_read(recording *self, const char *path, byte_span file, bool wants_loop,
                      GError **error);
bool plain_audio_check_header(const char *path, byte_span file);

// Fails unless a file's header describes audio of a size that Keyon takes.
bool check_audio_size(size_t frames, int channels, double rate, GError **error);
bool fail_as_empty(GError **error);
bool fail_as_damaged(double seconds, GError **error);
bool fail_as_too_long(double seconds, GError **error);
