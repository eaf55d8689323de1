// AICA ADPCM: bare, and in the two kinds of WAV file that KallistiOS takes.
#include "audio/loop_marks.h"
#include "audio/recording.h"
#include "base/bytes.h"

enum { CODE_BITS = 4, MOST_CHANNELS = 2 };

// One channel follows the other.
static sample *read_planes(byte_span data, int channels, double rate)
{
    sample *codes = sample_new(SAMPLE_AICA, channels, data.size / channels, rate);
    codes->frames = codes->bytes * 2;
    for (int channel = 0; codes->bytes && channel < channels; channel++)
        memcpy(codes->data[channel], data.data + channel * codes->bytes, codes->bytes);
    return codes;
}

// Each byte is a frame, with the left channel in its low half.
static sample *read_interleaved(byte_span data, double rate)
{
    sample *codes = sample_new(SAMPLE_AICA, 2, data.size / 2, rate);
    codes->frames = codes->bytes * 2;
    for (size_t i = 0; i < codes->bytes; i++) {
        int first = data.data[2 * i], second = data.data[2 * i + 1];
        codes->data[0][i] = (uint8_t)((first & 0x0F) | second << 4);
        codes->data[1][i] = (uint8_t)(first >> 4 | (second & 0xF0));
    }
    return codes;
}

// The three largest codes grow the step so fast that audio can hold few of them: under a fifth,
// unless the step is at its ceiling. In PCM and in compressed data they are three eighths.
static bool looks_like_other_data(byte_span file)
{
    enum { LEAST_BYTES = 1024, LEAST_LARGE_SIZE = 5, SIZE_MASK = 7 };
    size_t large = 0;
    for (size_t i = 0; i < file.size; i++) {
        large += (file.data[i] & SIZE_MASK) >= LEAST_LARGE_SIZE;
        large += (file.data[i] >> CODE_BITS & SIZE_MASK) >= LEAST_LARGE_SIZE;
    }
    return file.size >= LEAST_BYTES && large > 2 * file.size / 4;
}

static bool read_bare(recording *out, byte_span file, const container_options *options,
                      GError **error)
{
    int channels = CLAMP(options->channels, 1, MOST_CHANNELS);
    if (!check_audio_size(file.size / channels * 2, channels, container_bare_rate(options), error))
        return false;
    out->encoded = read_planes(file, channels, 0);
    if (!container_give_rate(out->encoded, options, error))
        return false;
    if (looks_like_other_data(file))
        audio_warn(&out->encoded->warning,
                   "its name makes it bare AICA ADPCM, but its bytes look like "
                   "something else; if it is PCM, export it as WAV");
    return true;
}

static void write_bare(const sample *codes, const container_options *options G_GNUC_UNUSED,
                       GByteArray *out)
{
    for (int channel = 0; channel < codes->channels; channel++) {
        append_data(out, codes->data[channel], codes->bytes);
        if (codes->loop_end)
            sample_append_guard(codes, channel, out);
    }
}

static bool is_yamaha_wav(byte_span file)
{
    unsigned tag = wav_format_of(file).tag;
    return tag == WAV_YAMAHA_PLANAR || tag == WAV_YAMAHA_INTERLEAVED;
}

static bool read_wav(recording *out, byte_span file, const container_options *options,
                     GError **error)
{
    wav_format format = wav_format_of(file);
    if (format.channels < 1 || format.channels > MOST_CHANNELS)
        return audio_fail(error, "the header gives %d channels, but Yamaha ADPCM has one or two",
                          format.channels);
    byte_span data = chunk_find(file, "data").body;
    if (!check_audio_size(data.size / format.channels * 2, format.channels, format.rate, error))
        return false;
    sample *codes = format.channels == 2 && format.tag == WAV_YAMAHA_INTERLEAVED
                        ? read_interleaved(data, format.rate)
                        : read_planes(data, format.channels, format.rate);
    clip marks = {.frames = codes->frames, .rate = codes->rate};
    g_auto(file_tags) tags = file_tags_new();
    loop_marks_read(file, &tags, options->wants_loop, &marks);
    clip_warn_if_loop_turns(&marks);
    codes->loop_start = marks.loop_start;
    codes->loop_end = marks.loop_end;
    codes->warning = marks.warning;
    out->encoded = codes;
    return true;
}

// Mono has the tag that ffmpeg also reads. Stereo has KallistiOS's own, because the two disagree
// about which half of an interleaved byte is the left channel.
static void write_wav(const sample *codes, const container_options *options, GByteArray *out)
{
    wav_format format = {codes->channels == 1 ? WAV_YAMAHA_INTERLEAVED : WAV_YAMAHA_PLANAR,
                         codes->channels,
                         container_header_rate(codes),
                         1,
                         CODE_BITS,
                         0};
    g_autoptr(GByteArray) planes = g_byte_array_new();
    write_bare(codes, options, planes);
    size_t start = wav_append(out, format, planes->len, codes->loop_start, codes->loop_end);
    memcpy(out->data + start, planes->data, planes->len);
}

const container AICA_CONTAINER = {.name = "aica",
                                  .extensions = {".aica", ".adpcm", ".raw"},
                                  .codec = SAMPLE_AICA,
                                  .most_channels = MOST_CHANNELS,
                                  .read = read_bare,
                                  .write = write_bare};

const container AICA_WAV_CONTAINER = {.name = "aica-wav",
                                      .extensions = {".wav"},
                                      .codec = SAMPLE_AICA,
                                      .most_channels = MOST_CHANNELS,
                                      .keeps_loop = true,
                                      .recognise = is_yamaha_wav,
                                      .read = read_wav,
                                      .write = write_wav};
