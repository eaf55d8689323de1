// Recordings are read by libsndfile, except for PCM and float WAVs: it refuses those whose format
// follows their data, and those with 64-bit integers.
#include "audio/recording.h"
#include "audio/tags.h"
#include "base/endian.h"
#include "base/word_list.h"

#include <sndfile.h>

enum { READ_FRAMES = 1 << 16, VORBIS_MOST_CHANNELS = 8 };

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

// Ogg puts the centre between left and right, and the subwoofer last.
static void put_in_wav_order(clip *audio)
{
    static const uint8_t sources[VORBIS_MOST_CHANNELS + 1][VORBIS_MOST_CHANNELS] = {
        [3] = {0, 2, 1},          [4] = {0, 1, 2, 3},          [5] = {0, 2, 1, 3, 4},
        [6] = {0, 2, 1, 5, 3, 4}, [7] = {0, 2, 1, 6, 5, 3, 4}, [8] = {0, 2, 1, 7, 5, 6, 3, 4}};
    if (audio->channels < 3 || audio->channels > VORBIS_MOST_CHANNELS)
        return;
    for (size_t i = 0; i < audio->frames; i++) {
        float *frame = audio->samples + i * audio->channels, before[VORBIS_MOST_CHANNELS];
        memcpy(before, frame, audio->channels * sizeof *frame);
        for (int channel = 0; channel < audio->channels; channel++)
            frame[channel] = before[sources[audio->channels][channel]];
    }
}

// A header may claim any length, so memory grows with what is really there.
static clip *read_frames(SNDFILE *file, const SF_INFO *info)
{
    clip *audio = clip_new(0, info->channels, info->samplerate);
    size_t room = 0, most = (size_t)info->samplerate * CLIP_MOST_SECONDS;
    for (sf_count_t count = 1; count > 0 && audio->frames <= most; audio->frames += count) {
        if (audio->frames + READ_FRAMES > room) {
            room = 2 * room + READ_FRAMES;
            audio->samples = g_renew(float, audio->samples, room * info->channels);
        }
        count = sf_readf_float(file, audio->samples + audio->frames * info->channels, READ_FRAMES);
        count = MAX(count, 0);
    }
    return audio;
}

static const char *format_name(int type)
{
    SF_FORMAT_INFO about = {.format = type};
    sf_command(NULL, SFC_GET_FORMAT_INFO, &about, sizeof about);
    switch (type) {
    case SF_FORMAT_MPEG:
        return "mp3";
    case SF_FORMAT_OGG:
        return "ogg";
    default:
        return about.extension ? about.extension : "audio";
    }
}

static bool explain_refusal(byte_span file, GError **error)
{
    if (span_has_text(file, 0, "version https://git-lfs"))
        return audio_fail(error, "this is a Git LFS pointer, not audio; run 'git lfs pull'");
    if (span_has_text(file, 4, "ftyp"))
        return audio_fail(error, "Keyon does not read MP4 or M4A; convert it to WAV or FLAC");
    if (span_has_text(file, 0, "MThd"))
        return audio_fail(error, "this is a MIDI file, not a recording; end its name in .mid and "
                                 "make it a sound's only 'file'");
    if (span_has_text(file, 8, "sfbk"))
        return audio_fail(error, "this is a SoundFont, not a recording; give it as the 'soundfont' "
                                 "of a MIDI file");
    if (is_wav(file) && wav_format_of(file).tag)
        return audio_fail(error, "cannot decode WAV format 0x%04X; export the file as PCM",
                          wav_format_of(file).tag);
    for (const char *const *magic = WORDS("RIFF", "FORM", "fLaC", "OggS", "ID3"); *magic; magic++) {
        if (span_has_text(file, 0, *magic))
            return audio_fail(error, "the file is truncated or damaged, or holds no audio that "
                                     "Keyon knows; export it again as WAV or FLAC");
    }
    return audio_fail(error, "this is not an audio file that Keyon knows; it reads WAV, AIFF, "
                             "FLAC, Ogg, MP3, VAG and XA");
}

// An MP3 that states no length has only an estimate. Seeking tests that without decoding.
static bool lasts_too_long(const char *path, const SF_INFO *estimate)
{
    sf_count_t most = (sf_count_t)estimate->samplerate * CLIP_MOST_SECONDS;
    if (estimate->frames <= most)
        return false;
    SF_INFO info = {0};
    g_autoptr(SNDFILE) file = sf_open(path, SFM_READ, &info);
    float frame[2];
    return file && sf_seek(file, most, SEEK_SET) == most && sf_readf_float(file, frame, 1) == 1;
}

// `stated` is left at zero if the file does not give its length.
static SNDFILE *open_with_libsndfile(const char *path, byte_span bytes, SF_INFO *info,
                                     size_t *stated, GError **error)
{
    g_autoptr(SNDFILE) file = sf_open(path, SFM_READ, info);
    if (!file) {
        explain_refusal(bytes, error);
        return NULL;
    }
    bool is_known = (info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG
                        ? mp3_states_length(bytes) || lasts_too_long(path, info)
                        : info->frames > 0 && info->frames < SF_COUNT_MAX;
    *stated = is_known ? (size_t)info->frames : 0;
    if (!check_audio_size(MAX(*stated, 1), info->channels, info->samplerate, error))
        return NULL;
    return g_steal_pointer(&file);
}

static clip *read_with_libsndfile(const char *path, byte_span bytes, const char **format,
                                  GError **error)
{
    SF_INFO info = {0};
    size_t stated = 0;
    g_autoptr(SNDFILE) file = open_with_libsndfile(path, bytes, &info, &stated, error);
    if (!file)
        return NULL;
    int type = info.format & SF_FORMAT_TYPEMASK;
    *format = format_name(type);

    g_autoptr(clip) audio = read_frames(file, &info);
    if (audio->frames < stated || (type == SF_FORMAT_OGG && ogg_is_cut_short(bytes))) {
        audio_fail(error,
                   "the file is truncated or damaged: its audio breaks off after %.2f s; export "
                   "or copy it again",
                   (double)audio->frames / audio->rate);
        return NULL;
    }
    if (!check_audio_size(audio->frames, audio->channels, audio->rate, error))
        return NULL;
    if (type == SF_FORMAT_OGG)
        put_in_wav_order(audio);
    return g_steal_pointer(&audio);
}

bool plain_audio_read(recording *self, const char *path, byte_span file, GError **error)
{
    wav_format wav = wav_format_of(file);
    if (is_plain_wav(wav))
        return read_plain_wav(self, chunk_find(file, "data").body, wav, error);
    self->audio = read_with_libsndfile(path, file, &self->format, error);
    return self->audio;
}

bool plain_audio_check_header(const char *path, byte_span file)
{
    wav_format wav = wav_format_of(file);
    if (is_plain_wav(wav))
        return check_audio_size(frames_in(chunk_find(file, "data").body, wav), wav.channels,
                                wav.rate, NULL);
    g_autoptr(SNDFILE) opened = open_with_libsndfile(path, file, &(SF_INFO){0}, &(size_t){0}, NULL);
    return opened;
}
