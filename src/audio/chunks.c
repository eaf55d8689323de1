#include "audio/chunks.h"

#include "audio/clip.h"
#include "base/bytes.h"
#include "codecs/pcm.h"

#include <math.h>

enum {
    FILE_HEADER_BYTES = 12,
    CHUNK_HEADER_BYTES = 8,
    RF64_DATA_SIZE_AT = 28,
    FORMAT_BYTES = 16,
    WAV_EXTENSIBLE = 0xFFFE,
    SPEAKERS_AT = 20,
    SUB_FORMAT_AT = 24,
    MIDDLE_C = 60,
    // Programs that write to a pipe cannot go back to give a size, and put one of these.
    UNKNOWN_SIZE_SOX = 0x7F000000, // or a little more
};

static bool is_rf64(byte_span file)
{
    return span_has_text(file, 0, "RF64") && span_has_text(file, 8, "WAVEds64");
}

bool is_riff(byte_span file, const char *type)
{
    return span_has_text(file, 0, "RIFF") && span_has_text(file, 8, type);
}

bool is_wav(byte_span file)
{
    return is_riff(file, "WAVE") || is_rf64(file);
}

bool is_wave64(byte_span file)
{
    return span_has_text(file, 0, "riff.");
}

// 0 if a pipe left it open.
static uint64_t read_wide_size(byte_span file, size_t at)
{
    if (file.size < at + sizeof(uint64_t))
        return 0;
    uint64_t size = read_le32(file.data + at) | (uint64_t)read_le32(file.data + at + 4) << 32;
    return size < INT64_MAX ? size : 0;
}

bool is_aiff(byte_span file)
{
    return span_has_text(file, 0, "FORM") && span_has_text(file, 8, "AIF");
}

chunk_reader chunks_of(byte_span file)
{
    if (!span_has_text(file, 0, "RIFF") && !is_rf64(file) && !is_aiff(file))
        return (chunk_reader){.rest.data = file.data};
    return (chunk_reader){span_after(file, FILE_HEADER_BYTES), is_aiff(file),
                          is_rf64(file) ? read_wide_size(file, RF64_DATA_SIZE_AT) : 0};
}

static bool starts_with_id(byte_span span)
{
    size_t letters = 0;
    while (letters < MIN(span.size, 4) && g_ascii_isprint(span.data[letters]))
        letters++;
    return letters == 4;
}

static bool has_unknown_size(const chunk *found, byte_span rest)
{
    if (!chunk_is(*found, "data") && !chunk_is(*found, "SSND"))
        return false;
    if (found->claimed == 0)
        return !starts_with_id(rest);
    return found->claimed == UINT32_MAX ||
           (found->claimed >= UNKNOWN_SIZE_SOX && found->claimed <= (size_t)INT32_MAX + 1);
}

chunk chunk_next(chunk_reader *reader)
{
    if (reader->rest.size < CHUNK_HEADER_BYTES)
        return (chunk){.body.data = reader->rest.data};
    const uint8_t *header = reader->rest.data;
    byte_span rest = span_after(reader->rest, CHUNK_HEADER_BYTES);
    chunk found = {.id = (const char *)header,
                   .claimed = reader->big_endian ? read_be32(header + 4) : read_le32(header + 4)};
    if (has_unknown_size(&found, rest))
        found.claimed = reader->wide_data_size ? reader->wide_data_size : rest.size;
    found.body = (byte_span){rest.data, MIN(found.claimed, rest.size)};
    rest = span_after(rest, found.claimed);
    // A byte pads a chunk of odd size, but some programs leave it out.
    reader->rest = found.claimed % 2 && !starts_with_id(rest) ? span_after(rest, 1) : rest;
    return found;
}

chunk chunk_find(byte_span file, const char *id)
{
    chunk_reader reader = chunks_of(file);
    chunk found = chunk_next(&reader);
    while (found.id && g_ascii_strncasecmp(found.id, id, 4) != 0)
        found = chunk_next(&reader);
    return found;
}

// libsndfile would read what there is of a Wave64 file, in silence.
static bool check_wave64_whole(byte_span file, GError **error)
{
    enum { SIZE_AT = 16 };
    uint64_t claimed = is_wave64(file) ? read_wide_size(file, SIZE_AT) : 0;
    return claimed <= file.size ||
           audio_fail(error,
                      "the file is truncated: it has %zu of its %zu bytes; export or copy it again",
                      file.size, (size_t)claimed);
}

bool chunks_check_whole(byte_span file, GError **error)
{
    if (!is_wav(file) && !is_aiff(file))
        return check_wave64_whole(file, error);
    chunk audio = chunk_find(file, is_wav(file) ? "data" : "SSND");
    if (!audio.id)
        return audio_fail(error, "the file is truncated: it ends before its audio starts; "
                                 "export or copy it again");
    if (audio.claimed > audio.body.size)
        return audio_fail(error,
                          "the file is truncated: it has %zu of its %zu bytes of audio; export "
                          "or copy it again",
                          audio.body.size, audio.claimed);
    return true;
}

wav_format wav_format_of(byte_span file)
{
    byte_span body = chunk_find(file, "fmt ").body;
    if (body.size < FORMAT_BYTES)
        return (wav_format){0};
    wav_format format = {read_le16(body.data),      (int)read_le16(body.data + 2),
                         read_le32(body.data + 4),  read_le16(body.data + 12),
                         read_le16(body.data + 14), 0};
    if (format.tag == WAV_EXTENSIBLE && body.size >= SUB_FORMAT_AT + 2) {
        format.speakers = read_le32(body.data + SPEAKERS_AT);
        format.tag = read_le16(body.data + SUB_FORMAT_AT);
    }
    return format;
}

static void append_loop(GByteArray *out, uint32_t rate, size_t start, size_t end)
{
    append_data(out, "smpl", 4);
    append_le32(out, SMPL_BYTES);
    uint8_t *body = append_zeros(out, SMPL_BYTES);
    write_le32(body + SMPL_PERIOD_AT, 1000000000 / rate);
    write_le32(body + SMPL_NOTE_AT, MIDDLE_C);
    write_le32(body + SMPL_LOOP_COUNT_AT, 1);
    write_le32(body + SMPL_LOOP_FIRST_AT, (uint32_t)start);
    write_le32(body + SMPL_LOOP_LAST_AT, (uint32_t)end - 1);
}

size_t wav_append(GByteArray *out, wav_format format, size_t data_bytes, size_t loop_start,
                  size_t loop_end)
{
    append_data(out, "RIFF....WAVEfmt ", 16);
    append_le32(out, FORMAT_BYTES);
    append_le16(out, format.tag);
    append_le16(out, (uint32_t)format.channels);
    append_le32(out, format.rate);
    append_le32(out, format.rate * (uint32_t)format.channels * format.bits / 8);
    append_le16(out, format.block_bytes);
    append_le16(out, format.bits);
    append_data(out, "data", 4);
    append_le32(out, (uint32_t)data_bytes);
    size_t start = out->len;
    append_zeros(out, round_up(data_bytes, 2));
    if (loop_end)
        append_loop(out, format.rate, loop_start, loop_end);
    write_le32(out->data + 4, out->len - CHUNK_HEADER_BYTES);
    return start;
}

static GBytes *pcm16_wav(const int16_t *pcm, const clip *like)
{
    size_t count = like->frames * like->channels;
    wav_format format = {
        WAV_PCM, like->channels, (uint32_t)lround(like->rate), 2 * (unsigned)like->channels, 16, 0};
    GByteArray *out = g_byte_array_new();
    size_t start = wav_append(out, format, 2 * count, like->loop_start, like->loop_end);
    pcm16_encode(pcm, count, out->data + start);
    return g_byte_array_free_to_bytes(out);
}

GBytes *wav_from_pcm16(const int16_t *interleaved, size_t frames, int channels, int rate)
{
    return pcm16_wav(interleaved, &(clip){.frames = frames, .channels = channels, .rate = rate});
}

GBytes *clip_to_wav(const clip *self)
{
    g_autofree int16_t *pcm = g_new(int16_t, MAX(self->frames, 1) * self->channels);
    float gain = 1 / MAX(1, clip_peak(self));
    for (int channel = 0; channel < self->channels; channel++)
        clip_to_pcm16(self, channel, gain, pcm + channel, (size_t)self->channels);
    return pcm16_wav(pcm, self);
}
