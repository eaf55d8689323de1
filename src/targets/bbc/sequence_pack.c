// Lays a sequence out: the addresses of its tracks and phrases, its rows, its phrases, its tracks.
#include "base/bytes.h"
#include "targets/bbc/sequence.h"

enum { SHORT_PHRASES = 0x100 - BBC_OP_PHRASE - BBC_CHANNELS, ADDRESS_BYTES = 2 };

typedef struct packer {
    const token_table *tokens;
    GByteArray *bytes;
    GArray *levels, *pitches; // the address of each row
    unsigned *phrases;        // the same
} packer;

// A token is its operation, below its operand.
void bbc_append_op(token_table *tokens, GArray *line, unsigned op, unsigned operand)
{
    static const uint8_t OPERAND_BYTES[] = {
        [BBC_OP_LENGTH] = 1, [BBC_OP_FRACTION] = 2, [BBC_OP_GATE] = 1,
        [BBC_OP_LEVELS] = 3, [BBC_OP_PITCHES] = 2,
    };
    token_append(tokens, line, op | operand << 8,
                 1 + (op < G_N_ELEMENTS(OPERAND_BYTES) ? OPERAND_BYTES[op] : 0));
}

// One that is too high belongs to a tune that will be refused for its size.
static void append_address(GByteArray *bytes, unsigned address)
{
    append_le16(bytes, address & UINT16_MAX);
}

static void append_token(const packer *out, unsigned token)
{
    unsigned op = token & UINT8_MAX, operand = token >> 8;
    append_u8(out->bytes, op);
    if (op == BBC_OP_LENGTH || op == BBC_OP_GATE) {
        append_u8(out->bytes, operand);
    } else if (op == BBC_OP_FRACTION) {
        append_u8(out->bytes, operand >> 8);
        append_u8(out->bytes, operand & UINT8_MAX);
    } else if (op == BBC_OP_LEVELS) {
        append_address(out->bytes, g_array_index(out->levels, unsigned, operand &UINT16_MAX));
        append_u8(out->bytes, operand >> 16);
    } else if (op == BBC_OP_PITCHES) {
        append_address(out->bytes, g_array_index(out->pitches, unsigned, operand));
    }
}

static void append_line(const packer *out, const GArray *line)
{
    const GArray *tokens = out->tokens->values;
    for (unsigned i = 0; i < line->len; i++) {
        unsigned symbol = g_array_index(line, unsigned, i);
        if (symbol < tokens->len) {
            append_token(out, g_array_index(tokens, unsigned, symbol));
        } else if (symbol - tokens->len < SHORT_PHRASES) {
            append_u8(out->bytes, BBC_OP_PHRASE + BBC_CHANNELS + symbol - tokens->len);
        } else {
            append_u8(out->bytes, BBC_OP_CALL);
            append_address(out->bytes, out->phrases[symbol - tokens->len]);
        }
    }
}

static void enter_in_table(const packer *out, size_t number)
{
    out->bytes->data[ADDRESS_BYTES * number] = (uint8_t)out->bytes->len;
    out->bytes->data[ADDRESS_BYTES * number + 1] = (uint8_t)(out->bytes->len >> 8);
}

static void append_phrases(const packer *out, const GPtrArray *phrases)
{
    for (unsigned i = 0; i < phrases->len; i++) {
        if (i < SHORT_PHRASES)
            enter_in_table(out, BBC_CHANNELS + i);
        out->phrases[i] = out->bytes->len;
        append_line(out, phrases->pdata[i]);
        append_u8(out->bytes, BBC_OP_RETURN);
    }
}

static void append_track(const packer *out, unsigned channel, const GPtrArray *lines, bool loops)
{
    const GArray *before = lines->pdata[(size_t)2 * channel], *loop = lines->pdata[2 * channel + 1];
    if (!loop->len)
        return;
    enter_in_table(out, channel);
    append_line(out, before);
    unsigned loop_address = out->bytes->len;
    append_line(out, loop);
    append_u8(out->bytes, loops ? BBC_OP_JUMP : BBC_OP_END);
    if (loops)
        append_address(out->bytes, loop_address);
}

GByteArray *bbc_pack_sequence(const bbc_sequence *sequence, const token_table *tokens,
                              GPtrArray *lines)
{
    static const call_prices PRICES = {
        BBC_CALL_DEPTH,
        SHORT_PHRASES,
        .short_call = 1,
        .long_call = 1 + ADDRESS_BYTES,
        .short_phrase = 1 + ADDRESS_BYTES,
        .long_phrase = 1,
    };
    g_autoptr(GPtrArray) phrases =
        find_repeats(lines, tokens->bytes->data, tokens->values->len, &PRICES);
    GByteArray *bytes = g_byte_array_new();
    for (unsigned i = 0; i < BBC_CHANNELS + MIN(phrases->len, SHORT_PHRASES); i++)
        append_address(bytes, 0);
    g_autoptr(GArray) levels = bbc_rows_append(sequence->levels, bytes);
    g_autoptr(GArray) pitches = bbc_rows_append(sequence->pitches, bytes);
    g_autofree unsigned *addresses = g_new0(unsigned, phrases->len + 1);
    packer out = {tokens, bytes, levels, pitches, addresses};
    // A phrase may call a later one, so a first attempt finds where each lies.
    unsigned start = bytes->len;
    append_phrases(&out, phrases);
    g_byte_array_set_size(bytes, start);
    append_phrases(&out, phrases);
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        append_track(&out, channel, lines, sequence->tune->loop_tick >= 0);
    return bytes;
}
