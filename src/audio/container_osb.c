#include "audio/osb.h"
#include "audio/recording.h"
#include "base/bytes.h"

#include <math.h>

enum {
    TAG_BYTES = 4,
    HEADER_VERSION = 4,
    HEADER_SIZE = 8,
    HEADER_COUNT = 12,
    HEADER_BYTES = 16,
    ENTRY_BYTES = 0x38, // in version 1; those of version 2 begin alike
    MIDDLE_C = 60,
};

static bool is_osb(byte_span file)
{
    return span_has_text(file, 0, "SOSB");
}

static bool check_header(byte_span file, GError **error)
{
    if (file.size < HEADER_BYTES)
        return audio_fail(error, "the bank ends inside its header; copy or export it again");
    uint32_t version = read_le32(file.data + HEADER_VERSION);
    uint32_t size = read_le32(file.data + HEADER_SIZE);
    uint32_t count = read_le32(file.data + HEADER_COUNT);
    if (version != 1 && version != 2)
        return audio_fail(error, "the bank has version %u, but only 1 and 2 are known", version);
    if (size > file.size)
        return audio_fail(error, "the bank has %zu of its %u bytes; copy or export it again",
                          file.size, size);
    if (count == 0 || count > (file.size - HEADER_BYTES) / 4)
        return audio_fail(error, "the bank claims %u sounds, which cannot be; export it again",
                          count);
    return true;
}

static bool read_entry(recording *out, byte_span file, const uint8_t *image, int index,
                       GError **error)
{
    static const sample_codec codecs[] = {SAMPLE_PCM16, SAMPLE_PCM8, SAMPLE_AICA, SAMPLE_AICA};
    static const size_t bits[] = {16, 8, 4, 4};
    uint32_t reg[AICA_CHANNEL_REGISTERS];
    for (int i = 0; i < AICA_CHANNEL_REGISTERS; i++)
        reg[i] = read_le16(image + 2 * i);
    uint32_t format = reg[AICA_CONTROL] >> AICA_FORMAT_SHIFT & AICA_FORMAT_MASK;
    size_t start = (reg[AICA_CONTROL] & AICA_ADDRESS_HIGH_MASK) << 16 | reg[AICA_ADDRESS_LOW];
    size_t frames = reg[AICA_LOOP_END];
    size_t bytes = round_up(frames * bits[format], 8) / 8;
    if (frames == 0 || start + bytes > file.size)
        return audio_fail(
            error, "the sample of sound %d is empty or lies outside the bank; export it again",
            index);
    int octave = (int)((reg[AICA_PITCH] >> AICA_OCTAVE_SHIFT & 15) ^ 8) - 8;
    double rate = ldexp(AICA_RATE * (1 + (reg[AICA_PITCH] & AICA_FRACTION_MASK) / 1024.0), octave);
    sample *codes = out->encoded = sample_new(codecs[format], 1, bytes, rate);
    memcpy(codes->data[0], file.data + start, bytes);
    codes->frames = frames;
    if ((reg[AICA_CONTROL] & AICA_LOOP) && reg[AICA_LOOP_START] < frames) {
        codes->loop_start = reg[AICA_LOOP_START];
        codes->loop_end = frames;
    }
    return true;
}

static bool read_osb(recording *out, byte_span file, const container_options *options,
                     GError **error)
{
    if (!check_header(file, error))
        return false;
    out->entries = (int)read_le32(file.data + HEADER_COUNT);
    int index = options->entry;
    if (index < 0 || index >= out->entries)
        return audio_fail(error, "the bank has no sound %d; choose from 0 to %d", index,
                          out->entries - 1);
    size_t at = read_le32(file.data + HEADER_BYTES + 4 * (size_t)index);
    if (at + ENTRY_BYTES > file.size || !span_has_text(file, at, "SOSP"))
        return audio_fail(error, "the entry of sound %d is damaged; export the bank again", index);
    return read_entry(out, file, file.data + at + TAG_BYTES, index, error);
}

static void append_entry(GByteArray *out, const osb_entry *entry, uint32_t address)
{
    append_data(out, "SOSP", TAG_BYTES);
    append_le16(out, entry->reg[AICA_CONTROL] | address >> 16);
    append_le16(out, address);
    for (int i = AICA_LOOP_START; i < AICA_CHANNEL_REGISTERS; i++)
        append_le16(out, entry->reg[i]);
    append_le16(out, entry->loop_passes);
    append_le16(out, MIDDLE_C); // with no fine tuning; the pitch register already has the rate
    append_zeros(out, 4);
    append_le32(out, entry->reg[AICA_LOOP_END]);
    append_data(out, "ENDP", TAG_BYTES);
}

GBytes *osb_write(const osb_entry *entries, size_t count)
{
    GByteArray *out = g_byte_array_new();
    size_t first_entry = HEADER_BYTES + 4 * count;
    size_t first_sample = first_entry + ENTRY_BYTES * count;
    append_data(out, "SOSB", TAG_BYTES);
    append_le32(out, 1);
    append_le32(out, 0);
    append_le32(out, (uint32_t)count);
    for (size_t i = 0; i < count; i++)
        append_le32(out, (uint32_t)(first_entry + ENTRY_BYTES * i));

    g_autoptr(GByteArray) samples = g_byte_array_new();
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    for (const osb_entry *entry = entries; entry < entries + count; entry++) {
        uint8_t *data = entry->encoded->data[entry->channel];
        uint32_t address = GPOINTER_TO_UINT(g_hash_table_lookup(addresses, data));
        if (address == 0) {
            append_data(samples, "SOSD", TAG_BYTES);
            address = (uint32_t)first_sample + samples->len;
            g_hash_table_insert(addresses, data, GUINT_TO_POINTER(address));
            append_data(samples, data, entry->encoded->bytes);
            sample_append_guard(entry->encoded, entry->channel, samples);
            append_padding(samples, 4);
            append_data(samples, "ENDD", TAG_BYTES);
        }
        append_entry(out, entry, address);
    }
    append_data(out, samples->data, samples->len);
    append_data(out, "ENDB", TAG_BYTES);
    write_le32(out->data + HEADER_SIZE, out->len);
    return g_byte_array_free_to_bytes(out);
}

const container OSB_CONTAINER = {.name = "osb",
                                 .extensions = {".osb"},
                                 .codec = SAMPLE_AICA,
                                 .most_channels = 1,
                                 .keeps_loop = true,
                                 .recognise = is_osb,
                                 .read = read_osb};
