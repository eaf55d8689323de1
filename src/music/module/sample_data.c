// The ways in which trackers store a sample's frames.
#include "music/module/reader.h"

// Each decoder fills one side, moves `data` on, and returns how many frames there were.

static uint32_t decode_plain(byte_span *data, int16_t *frames, uint32_t length,
                             sample_coding coding, bool is_16_bit)
{
    size_t size = is_16_bit ? 2 : 1;
    uint32_t count = (uint32_t)MIN(length, data->size / size);
    unsigned level = 0;
    for (uint32_t i = 0; i < count; i++) {
        unsigned code = is_16_bit ? le16_at(*data, i * size) : u8_at(*data, i) << 8;
        level = coding == CODING_DELTA ? level + code : code;
        frames[i] = (int16_t)(coding == CODING_UNSIGNED ? level ^ 0x8000 : level);
    }
    *data = span_after(*data, count * size);
    return count;
}

// A table of 16 steps, and then four bits for each frame.
static uint32_t decode_adpcm(byte_span *data, int16_t *frames, uint32_t length)
{
    byte_span codes = span_after(*data, 16);
    uint32_t count = (uint32_t)MIN(length, 2 * codes.size);
    unsigned level = 0;
    for (uint32_t i = 0; i < count; i++) {
        level += u8_at(*data, codes.data[i / 2] >> i % 2 * 4 & 0xF) << 8;
        frames[i] = (int16_t)level;
    }
    *data = span_after(codes, (count + 1) / 2);
    return count;
}

typedef struct bit_reader {
    byte_span bytes;
    size_t at;
} bit_reader;

static unsigned take_bits(bit_reader *bits, unsigned count)
{
    unsigned value = le32_at(bits->bytes, bits->at / 8) >> bits->at % 8 & ((1U << count) - 1);
    bits->at += count;
    return value;
}

// The width that a code changes to, or 0 if the code is a step. Narrow codes give up one value for
// this, middling ones a few at their ends, and the widest their top bit.
static unsigned width_change(bit_reader *bits, unsigned code, unsigned width, unsigned depth)
{
    enum { MOST_NARROW = 6 };
    unsigned top = 1U << (width - 1), choice;
    if (width > depth)
        return code & top ? (code ^ top) + 1 : 0;
    if (width > MOST_NARROW)
        choice = code - (top - depth / 2);
    else
        choice = code == top ? take_bits(bits, depth == 16 ? 4 : 3) : depth;
    if (choice >= depth)
        return 0;
    return choice + 1 < width ? choice + 1 : choice + 2;
}

static uint32_t decode_it_block(byte_span block, int16_t *frames, uint32_t length, unsigned depth,
                                bool sums_twice)
{
    bit_reader bits = {block, 0};
    unsigned width = depth + 1, sum = 0, second_sum = 0;
    uint32_t count = 0;
    while (count < length && width <= depth + 1 && bits.at + width <= 8 * block.size) {
        unsigned code = take_bits(&bits, width);
        unsigned next_width = width_change(&bits, code, width, depth);
        if (next_width) {
            width = next_width;
            continue;
        }
        unsigned sign = 1U << (width - 1);
        sum += (code ^ sign) - sign;
        second_sum += sum;
        frames[count++] = (int16_t)((sums_twice ? second_sum : sum) << (16 - depth));
    }
    return count;
}

// Impulse Tracker's compression: blocks that each unpack to 32 KiB.
static uint32_t decode_it(byte_span *data, int16_t *frames, uint32_t length, sample_coding coding,
                          bool is_16_bit)
{
    uint32_t count = 0, block_frames = is_16_bit ? 0x4000 : 0x8000;
    while (count < length && data->size > 2) {
        size_t size = le16_at(*data, 0);
        count += decode_it_block(span_part(*data, 2, size), frames + count,
                                 MIN(length - count, block_frames), is_16_bit ? 16 : 8,
                                 coding == CODING_IT215);
        *data = span_after(*data, 2 + size);
    }
    return count;
}

static uint32_t decode_side(byte_span *data, int16_t *frames, uint32_t length, sample_coding coding,
                            bool is_16_bit)
{
    if (coding == CODING_MODPLUG_ADPCM)
        return decode_adpcm(data, frames, length);
    if (coding == CODING_IT214 || coding == CODING_IT215)
        return decode_it(data, frames, length, coding, is_16_bit);
    return decode_plain(data, frames, length, coding, is_16_bit);
}

bool read_sample_data(module_reader *reader, module_sample *sample, byte_span data,
                      sample_coding coding, bool is_16_bit)
{
    uint32_t claimed = sample->length;
    uint32_t length = (uint32_t)MIN(claimed, 8 * data.size); // no coding has less than a bit each
    size_t total = (size_t)length * (sample->is_stereo ? 2 : 1);
    reader->frames += total;
    if (!module_within(reader, reader->frames, 0, MODULE_MOST_FRAMES, "frames of samples"))
        return false;
    sample->frames = g_new0(int16_t, total + 1);
    sample->length = decode_side(&data, sample->frames, length, coding, is_16_bit);
    uint32_t whole = sample->length;
    if (sample->is_stereo)
        whole = decode_side(&data, sample->frames + whole, whole, coding, is_16_bit);
    sample->missing = claimed - whole;
    return true;
}
