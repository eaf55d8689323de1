#include "audio/recording.h"

#include "audio/edit.h"
#include "base/endian.h"
#include "base/files.h"
#include "base/word_list.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

enum { MOST_CHANNELS = 64, LEAST_RATE = 100 };

bool fail_as_empty(GError **error)
{
    return audio_fail(error, "the file is empty: it has no samples; export it again");
}

bool fail_as_damaged(double seconds, GError **error)
{
    return audio_fail(error,
                      "the file is truncated or damaged: its audio breaks off after %.2f s; export "
                      "or copy it again",
                      seconds);
}

bool fail_as_too_long(double seconds, GError **error)
{
    return audio_fail(error, "it lasts %.0f minutes, and the limit is 2 hours; split it",
                      ceil(seconds / 60));
}

bool check_audio_size(size_t frames, int channels, double rate, GError **error)
{
    if (channels < 1 || channels > MOST_CHANNELS)
        return audio_fail(error, "the header gives %d channels, not 1 to %d; export the file again",
                          channels, MOST_CHANNELS);
    if (rate < LEAST_RATE || rate > CLIP_MOST_RATE)
        return audio_fail(error,
                          "the header gives a rate of %.0f Hz, not %d to %d Hz; export the file "
                          "again",
                          rate, LEAST_RATE, CLIP_MOST_RATE);
    if (frames == 0)
        return fail_as_empty(error);
    return (double)frames <= rate * CLIP_MOST_SECONDS ||
           fail_as_too_long((double)frames / rate, error);
}

static bool check_numbers(const clip *audio, GError **error)
{
    if (isfinite(clip_peak(audio)))
        return true;
    size_t at = 0;
    while (isfinite(audio->samples[at]))
        at++;
    size_t frame = at / audio->channels;
    return audio_fail(error,
                      "sample %zu (at %.3f s) is %s; find the effect that made it, and export the "
                      "file again",
                      frame, (double)frame / audio->rate,
                      isnan(audio->samples[at]) ? "NaN (not a number)" : "infinite");
}

bool path_names_recording(const char *path)
{
    return path_has_any_extension(
        path, WORDS(".wav", ".wave", ".w64", ".rf64", ".bwf", ".aif", ".aiff", ".aifc", ".caf",
                    ".au", ".snd", ".voc", ".iff", ".8svx", ".flac", ".wv", ".ape", ".ogg", ".oga",
                    ".opus", ".mp2", ".mp3", ".m4a", ".mp4", ".aac", ".wma", ".webm", ".mka",
                    ".adx", ".vag", ".vagi", ".spu", ".xa", ".aica", ".adpcm", ".osb"));
}

static GMappedFile *map_file(const char *path, GError **error)
{
    GStatBuf status;
    GMappedFile *file = NULL;
    if (g_stat(path, &status) != 0)
        audio_fail(error, "cannot read it: %s", g_strerror(errno));
    else if (!S_ISREG(status.st_mode))
        audio_fail(error, "this is %s; name an audio file",
                   S_ISDIR(status.st_mode) ? "a directory" : "not an ordinary file");
    else if (status.st_size == 0)
        audio_fail(error, "the file is empty; export or copy it again");
    else
        file = g_mapped_file_new(path, false, error);
    return file;
}

static bool read_encoded(recording *self, const container *format, byte_span file,
                         const container_options *options, GError **error)
{
    self->format = format->name;
    if (!format->read(self, file, options, error))
        return false;
    const sample *codes = self->encoded;
    return check_audio_size(codes->frames, codes->channels, codes->rate, error);
}

static bool read_file(recording *self, const char *path, const container_options *options,
                      GError **error)
{
    GMappedFile *mapped = self->file = map_file(path, error);
    if (!mapped)
        return false;
    byte_span file = {(const uint8_t *)g_mapped_file_get_contents(mapped),
                      g_mapped_file_get_length(mapped)};
    if (!chunks_check_whole(file, error))
        return false;
    const container *format = options->format ? options->format : container_of_file(path, file);
    if (format)
        return read_encoded(self, format, file, options, error);
    return plain_audio_read(self, path, file, options->wants_loop, error) &&
           (self->pcm16 || check_numbers(self->audio, error));
}

recording *recording_read(const char *path, const container_options *options, GError **error)
{
    g_autoptr(recording) self = g_new0(recording, 1);
    self->entries = 1;
    if (!read_file(self, path, options, error))
        return NULL;
    if (options->entry < self->entries)
        return g_steal_pointer(&self);
    audio_fail(error, "it holds one sound, so there is no entry %d", options->entry);
    return NULL;
}

container_options recipe_reading_options(const sample_recipe *recipe)
{
    return (container_options){.rate = recipe->rate,
                               .channels = recipe->side ? 2 : recipe->channels,
                               .wants_loop = recipe->loop.kind == SAMPLE_LOOP_ALWAYS};
}

bool recipe_check_header(const sample_recipe *recipe, byte_span file)
{
    const char *path = recipe->path;
    const container *format = container_of_file(path, file);
    if (!format)
        return plain_audio_check_header(path, file);
    g_autoptr(recording) codes = g_new0(recording, 1);
    container_options bare = recipe_reading_options(recipe);
    return read_encoded(codes, format, file, &bare, NULL);
}

void recording_free(recording *self)
{
    if (!self)
        return;
    clip_free(self->audio);
    sample_free(self->encoded);
    g_clear_pointer(&self->file, g_mapped_file_unref);
    g_free(self);
}

sample_shape recording_shape(const recording *self)
{
    const sample *codes = self->encoded;
    if (!codes)
        return shape_of(self->audio);
    return (sample_shape){codes->rate, codes->frames, codes->loop_start, codes->loop_end,
                          codes->channels};
}

static void widen_pcm16(clip *audio, const uint8_t *pcm16)
{
    clip_replace_samples(audio, clip_new(audio->frames, audio->channels, audio->rate));
    float *restrict to = audio->samples;
    for (size_t i = 0, count = audio->frames * audio->channels; i < count; i++)
        to[i] = (int16_t)read_le16(pcm16 + 2 * i) / CLIP_FULL_SCALE;
}

clip *recording_take_clip(recording *self)
{
    if (self->pcm16)
        widen_pcm16(self->audio, g_steal_pointer(&self->pcm16));
    g_clear_pointer(&self->file, g_mapped_file_unref);
    if (!self->encoded)
        return g_steal_pointer(&self->audio);
    sample *codes = self->encoded;
    if (codes->codec == SAMPLE_AICA)
        codes->aica_rule = aica_adpcm_guess_rule(codes->data, codes->channels, codes->frames);
    clip *decoded = sample_decode(codes);
    decoded->warning = g_strdup(codes->warning);
    return decoded;
}
