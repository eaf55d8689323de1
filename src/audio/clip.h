// A recording in memory.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { CLIP_MOST_SECONDS = 2 * 60 * 60, CLIP_MOST_RATE = 768000 };

#define CLIP_FULL_SCALE 32768.0f // the 16-bit value of a sample of 1.0
#define CLIP_MOST_PEAK 100       // beyond this, floats are on another scale altogether

// Errors from src/audio. A message gives the cause and the next step. Callers add the file's name.
#define AUDIO_ERROR (audio_error_quark())
GQuark audio_error_quark(void);

typedef enum loop_direction { LOOP_FORWARDS, LOOP_TO_AND_FRO, LOOP_BACKWARDS } loop_direction;

typedef struct clip {
    float *samples; // interleaved, in WAV's channel order; full scale is 1.0
    size_t frames;
    int channels;
    uint32_t speakers; // WAV's mask of where the channels go; 0 for the usual ones
    double rate;
    size_t loop_start;
    size_t loop_end; // exclusive; 0 when there is no loop
    loop_direction direction;
    char *warning; // something about the file that its user should know, or NULL
} clip;

// A silent clip with no loop.
clip *clip_new(size_t frames, int channels, double rate);
clip *clip_copy(const clip *source);
void clip_free(clip *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(clip, clip_free)

// The largest magnitude. It is not finite if any sample is not.
float clip_peak(const clip *self);

void clip_amplify(clip *self, float gain);
// Cuts off every magnitude above `limit`.
void clip_limit(clip *self, float limit);

// Whether a loop that ends at frame `end` is meant to end with the clip, as when its time was
// rounded up or a codec dropped the last frames.
bool clip_nearly_reaches(const clip *self, size_t end);

// One channel times `gain`, rounded to 16 bits, written to every `stride`th element of `pcm`.
// The products must not exceed full scale.
void clip_to_pcm16(const clip *self, int channel, float gain, int16_t *pcm, size_t stride);

// Adds to a clip's or a sample's warning.
void audio_warn(char **warning, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define clip_warn(self, ...) audio_warn(&(self)->warning, __VA_ARGS__)

// The clip as a 16-bit WAV file, with its loop in a `smpl` chunk. It is turned down if it would
// clip.
GBytes *clip_to_wav(const clip *self);

// Interleaved 16-bit frames as a WAV file.
GBytes *wav_from_pcm16(const int16_t *interleaved, size_t frames, int channels, int rate);

// Sets an AUDIO_ERROR and returns false.
bool audio_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
