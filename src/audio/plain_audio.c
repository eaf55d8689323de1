// Who reads what:
// - PCM and float WAVs are read here, so that a 16-bit one is encoded straight from its file.
// - libsndfile reads other WAVs and AIFF. FFmpeg refuses those that a pipe left with no size, and
//   takes big-endian WAV for little-endian.
// - FFmpeg reads all the rest.
#include "audio/decoder.h"
#include "audio/other_formats.h"
#include "audio/recording.h"
#include "base/endian.h"

#include <sndfile.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SNDFILE, sf_close)

static float read_float(const uint8_t *bytes, unsigned width)
{
    union {
        uint32_t bits;
        float value;
    } narrow = {read_le32(bytes)};
    if (width == sizeof narrow)
        return narrow.value;
    union {
        uint64_t bits;
        double value;
    } wide = {narrow.bits | (uint64_t)read_le32(bytes + 4) << 32};
    return (float)wide.value;
}

// Only the top 32 bits of a wider sample matter to a float.
static float read_integer_sample(const uint8_t *bytes, unsigned width)
{
    uint32_t top = 0;
    for (unsigned i = 0; i < width; i++)
        top = top >> 8 | (uint32_t)bytes[i] << 24;
    if (width == 1) // 8-bit samples alone are unsigned
        top ^= 0x80000000;
    return (float)(int32_t)top * 0x1p-31f;
}

static unsigned sample_width(wav_format format)
{
    unsigned needed = (format.bits + 7) / 8;
    return format.channels ? MAX(needed, format.block_bytes / (unsigned)format.channels) : needed;
}

static bool is_plain_wav(wav_format format)
{
    unsigned width = sample_width(format);
    return (format.tag == WAV_PCM && width >= 1 && width <= 8) ||
           (format.tag == WAV_FLOAT && (width == 4 || width == 8));
}

static size_t frames_in(byte_span data, wav_format format)
{
    return data.size / sample_width(format) / (size_t)MAX(format.channels, 1);
}

static bool read_plain_wav(recording *self, byte_span data, wav_format format, GError **error)
{
    unsigned width = sample_width(format);
    size_t frames = frames_in(data, format);
    if (!check_audio_size(frames, format.channels, format.rate, error))
        return false;
    self->format = "wav";
    self->pcm16 = width == 2 ? data.data : NULL;
    self->audio = clip_new(width == 2 ? 0 : frames, format.channels, format.rate);
    self->audio->frames = frames;
    self->audio->speakers = format.speakers;
    for (size_t i = 0; width != 2 && i < frames * format.channels; i++)
        self->audio->samples[i] = format.tag == WAV_FLOAT
                                      ? read_float(data.data + i * width, width)
                                      : read_integer_sample(data.data + i * width, width);
    return true;
}

// NULL if the file is for FFmpeg. libsndfile only guesses the length of MPEG audio.
static SNDFILE *open_with_libsndfile(const char *path, byte_span file, SF_INFO *info)
{
    bool is_its_kind = (is_wav(file) && wav_format_of(file).tag != WAV_MP3) || is_wave64(file) ||
                       span_has_text(file, 0, "RIFX") || is_aiff(file);
    return is_its_kind ? sf_open(path, SFM_READ, info) : NULL;
}

// A header may claim any length, so memory grows with what is really there.
static bool read_with_libsndfile(recording *self, SNDFILE *file, const SF_INFO *info,
                                 GError **error)
{
    enum { READ_FRAMES = 1 << 16 };
    if (!check_audio_size((size_t)info->frames, info->channels, info->samplerate, error))
        return false;
    SF_FORMAT_INFO about = {.format = info->format & SF_FORMAT_TYPEMASK};
    sf_command(NULL, SFC_GET_FORMAT_INFO, &about, sizeof about);
    self->format = about.extension;
    clip *audio = self->audio = clip_new(0, info->channels, info->samplerate);
    size_t room = 0;
    for (sf_count_t count = 1; count > 0; audio->frames += (size_t)MAX(count, 0)) {
        if (audio->frames + READ_FRAMES > room) {
            room = 2 * room + READ_FRAMES;
            audio->samples = g_renew(float, audio->samples, room * info->channels);
        }
        count = sf_readf_float(file, audio->samples + audio->frames * info->channels, READ_FRAMES);
    }
    return audio->frames >= (size_t)info->frames ||
           fail_as_damaged((double)audio->frames / audio->rate, error);
}

// The contents are looked at first, or FFmpeg would take an archive for an MP3 that is in it.
static bool read_with_ffmpeg(recording *self, const char *path, byte_span file,
                             decoded_facts *facts, GError **error)
{
    g_autofree char *by_contents = other_format_advice(file, NULL);
    self->audio = by_contents ? NULL : decode_file(file, path, facts, error);
    self->format = facts->format;
    g_autofree char *advice = self->audio ? NULL : other_format_advice(file, path);
    if (!advice)
        return self->audio;
    g_clear_error(error);
    return audio_fail(error, "%s", advice);
}

static bool read_audio(recording *self, const char *path, byte_span file, decoded_facts *facts,
                       GError **error)
{
    wav_format wav = wav_format_of(file);
    if (is_plain_wav(wav))
        return read_plain_wav(self, chunk_find(file, "data").body, wav, error);
    SF_INFO info = {0};
    g_autoptr(SNDFILE) opened = open_with_libsndfile(path, file, &info);
    return opened ? read_with_libsndfile(self, opened, &info, error)
                  : read_with_ffmpeg(self, path, file, facts, error);
}

bool plain_audio_read(recording *self, const char *path, byte_span file, bool wants_loop,
                      GError **error)
{
    decoded_facts facts = {.tags = file_tags_new()};
    bool ok = read_audio(self, path, file, &facts, error);
    if (ok && is_wav(file) && chunk_find(file, "RIFF").id)
        clip_warn(self->audio, "another WAV file is joined to its end, and was left out; join "
                               "them in an editor, or with sox");
    if (ok)
        loop_marks_read(file, &facts.tags, wants_loop, self->audio);
    if (ok && self->audio->loop_end && facts.has_unknown_delay)
        clip_warn(self->audio, "this MP3 does not say how much silence its encoder added, so its "
                               "loop may be misplaced; use WAV, FLAC or Ogg");
    file_tags_clear(&facts.tags);
    return ok;
}

bool plain_audio_check_header(const char *path, byte_span file)
{
    wav_format wav = wav_format_of(file);
    if (is_plain_wav(wav))
        return check_audio_size(frames_in(chunk_find(file, "data").body, wav), wav.channels,
                                wav.rate, NULL);
    SF_INFO info = {0};
    g_autoptr(SNDFILE) opened = open_with_libsndfile(path, file, &info);
    return opened ? check_audio_size((size_t)info.frames, info.channels, info.samplerate, NULL)
                  : decoder_check_header(file, path);
}
