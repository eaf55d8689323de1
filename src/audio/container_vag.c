// SPU blocks: bare, after a VAG header, and in chunks for streaming (VAGi).
#include "audio/recording.h"
#include "base/bytes.h"
#include "codecs/spu_adpcm.h"

enum {
    VERSION_AT = 0x04,
    INTERLEAVE_AT = 0x08, // the only little-endian field, with the channels
    SIZE_AT = 0x0C,
    RATE_AT = 0x10,
    STREAM_LOOP_AT = 0x14, // psxavenc's extension
    CHANNELS_AT = 0x1E,
    NAME_AT = 0x20,
    NAME_BYTES = 16,
    HEADER_BYTES = 0x30,
    VERSION = 0x20,
    SECTOR_BYTES = 2048, // to which a stream's header and chunks are padded
    DEFAULT_INTERLEAVE = 4096,
    DMA_BYTES = 64,
    LOOP_END = SPU_ADPCM_END | SPU_ADPCM_REPEAT,
    ALL_FLAGS = LOOP_END | SPU_ADPCM_LOOP_START,
    SONY_FILLER = 0x77,
};

static uint8_t *flags_of(uint8_t *blocks, size_t index)
{
    return blocks + index * SPU_ADPCM_BYTES + SPU_ADPCM_FLAGS_AT;
}

// Counts up to and including the first block with the end flag, or gives 0 if there is none.
static size_t blocks_to_end(const uint8_t *data, size_t blocks)
{
    for (size_t i = 0; i < blocks; i++) {
        if (data[i * SPU_ADPCM_BYTES + SPU_ADPCM_FLAGS_AT] & SPU_ADPCM_END)
            return i + 1;
    }
    return 0;
}

static bool has_only_codes(const uint8_t *block, uint8_t value)
{
    int at = SPU_ADPCM_CODES_AT;
    while (at < SPU_ADPCM_BYTES && block[at] == value)
        at++;
    return at == SPU_ADPCM_BYTES;
}

static sample *new_spu_sample(int channels, size_t blocks, double rate)
{
    sample *codes = sample_new(SAMPLE_SPU, channels, blocks * SPU_ADPCM_BYTES, rate);
    codes->frames = blocks * SPU_ADPCM_FRAMES;
    return codes;
}

static sample *read_flagged_blocks(const uint8_t *data, size_t blocks, double rate)
{
    sample *codes = new_spu_sample(1, blocks, rate);
    if (!blocks)
        return codes;
    memcpy(codes->data[0], data, codes->bytes);
    uint8_t *last = codes->data[0] + codes->bytes - SPU_ADPCM_BYTES;
    // A silent block that repeats itself only ends a one-shot. Sony's tools fill theirs with
    // sevens.
    if (last[SPU_ADPCM_FLAGS_AT] == ALL_FLAGS && has_only_codes(last, SONY_FILLER))
        memset(last + SPU_ADPCM_CODES_AT, 0, SPU_ADPCM_BYTES - SPU_ADPCM_CODES_AT);
    if ((last[SPU_ADPCM_FLAGS_AT] & LOOP_END) != LOOP_END ||
        (last[SPU_ADPCM_FLAGS_AT] == ALL_FLAGS && has_only_codes(last, 0)))
        return codes;
    codes->loop_end = codes->frames;
    for (size_t i = 0; i < blocks; i++) {
        if (*flags_of(codes->data[0], i) & SPU_ADPCM_LOOP_START)
            codes->loop_start = i * SPU_ADPCM_FRAMES;
    }
    return codes;
}

sample *spu_sample_of_blocks(GBytes *blocks, double rate)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(blocks, &size);
    size_t ended = blocks_to_end(data, size / SPU_ADPCM_BYTES);
    return read_flagged_blocks(data, ended ? ended : size / SPU_ADPCM_BYTES, rate);
}

static bool fail_truncated(size_t present, size_t claimed, GError **error)
{
    return audio_fail(error,
                      "the file is truncated: it has %zu of its %zu bytes; copy or encode it again",
                      present, claimed);
}

static bool read_bare(recording *out, byte_span file, const container_options *options,
                      GError **error)
{
    size_t blocks = file.size / SPU_ADPCM_BYTES, ended = blocks_to_end(file.data, blocks);
    if (!ended && file.size % SPU_ADPCM_BYTES)
        return fail_truncated(file.size, round_up(file.size, SPU_ADPCM_BYTES), error);
    blocks = ended ? ended : blocks;
    if (!check_audio_size(blocks * SPU_ADPCM_FRAMES, 1, container_bare_rate(options), error))
        return false;
    for (size_t i = 0; i < blocks; i++) {
        const uint8_t *block = file.data + i * SPU_ADPCM_BYTES;
        if (block[0] >> 4 >= SPU_ADPCM_FILTERS || block[SPU_ADPCM_FLAGS_AT] > ALL_FLAGS)
            return audio_fail(error, "this is not SPU audio: block %zu has no valid header", i);
    }
    out->encoded = read_flagged_blocks(file.data, blocks, 0);
    return container_give_rate(out->encoded, options, error);
}

static bool is_vag(byte_span file)
{
    return span_has_text(file, 0, "VAGp");
}

static bool read_vag(recording *out, byte_span file, const container_options *options G_GNUC_UNUSED,
                     GError **error)
{
    if (file.size < HEADER_BYTES)
        return fail_truncated(file.size, HEADER_BYTES, error);
    // Tools disagree on whether the size counts the header or the padding, so the end flag rules.
    byte_span body = span_after(file, HEADER_BYTES);
    size_t claimed = read_be32(file.data + SIZE_AT);
    size_t blocks = blocks_to_end(body.data, body.size / SPU_ADPCM_BYTES);
    if (!blocks && claimed > body.size && claimed != file.size)
        return fail_truncated(file.size, HEADER_BYTES + claimed, error);
    if (!blocks)
        blocks = (claimed ? MIN(claimed, body.size) : body.size) / SPU_ADPCM_BYTES;
    double rate = read_be32(file.data + RATE_AT);
    if (!check_audio_size(blocks * SPU_ADPCM_FRAMES, 1, rate, error))
        return false;
    out->encoded = read_flagged_blocks(body.data, blocks, rate);
    return true;
}

static bool is_vagi(byte_span file)
{
    return span_has_text(file, 0, "VAGi");
}

// Where the chunks of a stream are.
typedef struct interleaving {
    size_t header, interleave, stride;
} interleaving;

static size_t block_offset(interleaving chunks, int channel, size_t block)
{
    size_t at = block * SPU_ADPCM_BYTES;
    return chunks.header + at / chunks.interleave * chunks.stride +
           (size_t)channel * chunks.interleave + at % chunks.interleave;
}

static sample *read_chunks(byte_span file, interleaving chunks, int channels, size_t blocks)
{
    // Every chunk closes with an end flag. The last chunk's may come early.
    size_t per_chunk = chunks.interleave / SPU_ADPCM_BYTES;
    size_t last_chunk = blocks ? (blocks - 1) / per_chunk * per_chunk : 0;
    size_t ended =
        blocks_to_end(file.data + block_offset(chunks, 0, last_chunk), blocks - last_chunk);
    blocks = ended ? last_chunk + ended : blocks;

    sample *codes = new_spu_sample(channels, blocks, read_be32(file.data + RATE_AT));
    for (int channel = 0; channel < channels; channel++) {
        for (size_t i = 0; i < blocks; i++) {
            memcpy(codes->data[channel] + i * SPU_ADPCM_BYTES,
                   file.data + block_offset(chunks, channel, i), SPU_ADPCM_BYTES);
            *flags_of(codes->data[channel], i) = 0;
        }
    }
    size_t loop_block = read_be32(file.data + STREAM_LOOP_AT) / SPU_ADPCM_BYTES;
    if (loop_block && loop_block < blocks) {
        codes->loop_start = loop_block * SPU_ADPCM_FRAMES;
        codes->loop_end = codes->frames;
    }
    return codes;
}

static bool read_vagi(recording *out, byte_span file,
                      const container_options *options G_GNUC_UNUSED, GError **error)
{
    if (file.size < SECTOR_BYTES)
        return fail_truncated(file.size, SECTOR_BYTES, error);
    size_t interleave = read_le32(file.data + INTERLEAVE_AT);
    size_t blocks = read_be32(file.data + SIZE_AT) / SPU_ADPCM_BYTES;
    int channels = file.data[CHANNELS_AT] ? file.data[CHANNELS_AT] : 2;
    if (!interleave || interleave % SPU_ADPCM_BYTES || channels > SAMPLE_MOST_CHANNELS)
        return audio_fail(
            error,
            "the header gives %d channels in chunks of %zu bytes, but Keyon reads up to %d "
            "channels of whole blocks",
            channels, interleave, SAMPLE_MOST_CHANNELS);
    // psxavenc pads each chunk to a sector, and other tools do not.
    interleaving chunks = {SECTOR_BYTES, interleave, round_up(interleave * channels, SECTOR_BYTES)};
    size_t last = MAX(blocks, 1) - 1;
    size_t unpadded_end =
        SECTOR_BYTES + (last * SPU_ADPCM_BYTES / interleave + 1) * interleave * channels;
    if (file.size == unpadded_end || block_offset(chunks, channels - 1, last) >= file.size)
        chunks.stride = interleave * channels;
    size_t needed = block_offset(chunks, channels - 1, last) + SPU_ADPCM_BYTES;
    if (needed > file.size)
        return fail_truncated(file.size, needed, error);
    if (!check_audio_size(blocks * SPU_ADPCM_FRAMES, channels, read_be32(file.data + RATE_AT),
                          error))
        return false;
    out->encoded = read_chunks(file, chunks, channels, blocks);
    return true;
}

// By custom a file starts with a silent block, which clears the decoder's history.
static size_t leading_bytes(const sample *codes)
{
    return codes->passed_through ? 0 : SPU_ADPCM_BYTES;
}

static void write_bare(const sample *codes, const container_options *options G_GNUC_UNUSED,
                       GByteArray *out)
{
    size_t start = out->len;
    append_zeros(out, leading_bytes(codes));
    append_data(out, codes->data[0], codes->bytes);
    append_zeros(out, round_up(out->len - start, DMA_BYTES) - (out->len - start));
}

static uint8_t *append_header(const char *magic, size_t size, const sample *codes,
                              const container_options *options, GByteArray *out)
{
    uint8_t *header = append_zeros(out, HEADER_BYTES);
    memcpy(header, magic, 4); // NOLINT(bugprone-not-null-terminated-result)
    write_be32(header + VERSION_AT, VERSION);
    write_be32(header + SIZE_AT, (uint32_t)size);
    write_be32(header + RATE_AT, container_header_rate(codes));
    header[CHANNELS_AT] = (uint8_t)codes->channels;
    g_strlcpy((char *)header + NAME_AT, options->name ? options->name : "", NAME_BYTES);
    return header;
}

static void write_vag(const sample *codes, const container_options *options, GByteArray *out)
{
    append_header("VAGp", leading_bytes(codes) + codes->bytes, codes, options, out);
    write_bare(codes, options, out);
}

static void write_vagi(const sample *codes, const container_options *options, GByteArray *out)
{
    size_t interleave = options->interleave ? (size_t)options->interleave : DEFAULT_INTERLEAVE;
    size_t lead = leading_bytes(codes) / SPU_ADPCM_BYTES;
    if (codes->loop_end && !codes->loop_start) // the header cannot give a loop at 0
        lead = 1;
    size_t blocks = lead + codes->bytes / SPU_ADPCM_BYTES, per_chunk = interleave / SPU_ADPCM_BYTES;
    uint8_t *header = append_header("VAGi", blocks * SPU_ADPCM_BYTES, codes, options, out);
    write_le32(header + INTERLEAVE_AT, (uint32_t)interleave);
    if (codes->loop_end)
        write_be32(header + STREAM_LOOP_AT,
                   (uint32_t)(lead + codes->loop_start / SPU_ADPCM_FRAMES) * SPU_ADPCM_BYTES);
    append_padding(out, SECTOR_BYTES);

    interleaving chunks = {SECTOR_BYTES, interleave, interleave * codes->channels};
    size_t padded = round_up(blocks, per_chunk);
    append_zeros(out, padded / per_chunk * chunks.stride);
    for (int channel = 0; channel < codes->channels; channel++) {
        for (size_t i = 0; i < padded; i++) {
            uint8_t *block = out->data + block_offset(chunks, channel, i);
            if (i >= lead && i < blocks)
                memcpy(block, codes->data[channel] + (i - lead) * SPU_ADPCM_BYTES, SPU_ADPCM_BYTES);
            // The player points each chunk's jump at the next chunk.
            if ((i + 1) % per_chunk == 0 || (codes->loop_end && i + 1 == blocks))
                block[SPU_ADPCM_FLAGS_AT] = LOOP_END;
        }
    }
}

const container VAG_CONTAINER = {.name = "vag",
                                 .extensions = {".vag"},
                                 .codec = SAMPLE_SPU,
                                 .most_channels = 1,
                                 .keeps_loop = true,
                                 .recognise = is_vag,
                                 .read = read_vag,
                                 .write = write_vag};

const container VAGI_CONTAINER = {.name = "vagi",
                                  .extensions = {".vagi"},
                                  .codec = SAMPLE_SPU,
                                  .most_channels = SAMPLE_MOST_CHANNELS,
                                  .stream = true,
                                  .keeps_loop = true,
                                  .recognise = is_vagi,
                                  .read = read_vagi,
                                  .write = write_vagi};

const container SPU_CONTAINER = {.name = "spu",
                                 .extensions = {".spu"},
                                 .codec = SAMPLE_SPU,
                                 .most_channels = 1,
                                 .keeps_loop = true,
                                 .read = read_bare,
                                 .write = write_bare};
