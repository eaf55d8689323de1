// Sounds as OSWORD 7 and 8 blocks and as BASIC, for games that stay with the operating system.
#include "base/endian.h"
#include "targets/bbc/program.h"
#include "targets/bbc/slots.h"
#include "targets/bbc/tables.h"

enum { LINE_STEP = 5, FIRST_LISTING_LINE = 20000, SOUND_WORDS = 4 };

// A sound's statements, in the order in which to make them.
typedef struct statements {
    unsigned envelope_count, sound_count;
    uint8_t envelopes[BBC_MOST_ENVELOPES][BBC_ENVELOPE_BLOCK_BYTES];
    int sounds[BBC_MOST_NOTES][SOUND_WORDS];
} statements;

typedef struct assembler_style {
    const char *label, *label_end, *bytes;
} assembler_style;

static const assembler_style CA65 = {"", ":", ".byte"}, BEEBASM = {".", "", "EQUB"};

// NULL for a sound that only the driver can play.
static statements *statements_of(const bbc_bank *bank, const bbc_slots *slots,
                                 const bbc_sound *sound)
{
    if (sound->kind >= BBC_TUNE || bbc_note_at(sound, 0)->voice == BBC_FRAMES)
        return NULL;
    statements *made = g_new0(statements, 1);
    bool is_defined[BBC_MOST_ENVELOPES] = {0};
    for (unsigned i = 0; i < sound->notes->len; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        unsigned voice = note->voice_index;
        bool has_envelope = note->voice == BBC_ENVELOPE;
        if (has_envelope && !is_defined[voice]) {
            is_defined[voice] = true;
            bbc_envelope_block(bank, slots, voice, made->envelopes[made->envelope_count++]);
        }
        int *words = made->sounds[made->sound_count++];
        words[0] = note->hold << 12 | note->sync << 8 | note->flush << 4 | note->channel;
        words[1] = has_envelope ? slots->numbers[voice] : -(int)voice;
        words[2] = note->pitch;
        words[3] = note->duration;
    }
    return made;
}

static void write_blocks(GString *text, const assembler_style *style, const char *symbol,
                         const statements *made)
{
    g_autofree char *name = g_ascii_strdown(symbol, -1);
    g_string_append_printf(text, "\nENVELOPE_COUNT_%s = %u\nSOUND_COUNT_%s = %u\n", symbol,
                           made->envelope_count, symbol, made->sound_count);
    g_string_append_printf(text, "%senvelopes_%s%s\n", style->label, name, style->label_end);
    for (unsigned i = 0; i < made->envelope_count; i++)
        bbc_append_bytes(text, style->bytes, made->envelopes[i], BBC_ENVELOPE_BLOCK_BYTES);
    g_string_append_printf(text, "%ssounds_%s%s\n", style->label, name, style->label_end);
    for (unsigned i = 0; i < made->sound_count; i++) {
        uint8_t block[2 * SOUND_WORDS];
        for (size_t word = 0; word < SOUND_WORDS; word++)
            write_le16(block + 2 * word, (uint32_t)made->sounds[i][word]);
        bbc_append_bytes(text, style->bytes, block, sizeof block);
    }
}

static void start_line(GString *text, unsigned *line)
{
    g_string_append_printf(text, "\n%u ", *line += LINE_STEP);
}

static void write_procedure(GString *text, unsigned *line, const char *symbol,
                            const statements *made)
{
    g_autofree char *name = g_ascii_strdown(symbol, -1);
    start_line(text, line);
    g_string_append_printf(text, "DEF PROCsnd_%s", name);
    for (unsigned i = 0; i < made->envelope_count; i++) {
        const uint8_t *block = made->envelopes[i];
        const bbc_envelope *envelope = (const bbc_envelope *)(block + 1);
        start_line(text, line);
        g_string_append_printf(
            text, "ENVELOPE %u,%u,%d,%d,%d,%u,%u,%u,%d,%d,%d,%d,%u,%u", block[0], envelope->period,
            envelope->slide[0], envelope->slide[1], envelope->slide[2], envelope->steps[0],
            envelope->steps[1], envelope->steps[2], envelope->rate[0], envelope->rate[1],
            envelope->rate[2], envelope->rate[3], envelope->target[0], envelope->target[1]);
    }
    for (unsigned i = 0; i < made->sound_count; i++) {
        const int *words = made->sounds[i];
        start_line(text, line);
        g_string_append_printf(text, "SOUND &%X,%d,%d,%d", words[0], words[1], words[2], words[3]);
    }
    start_line(text, line);
    g_string_append(text, "ENDPROC");
}

void bbc_add_mos_files(target_build *build, const bbc_bank *bank)
{
    static const char HEADING[] =
        "; Made by Keyon. To make a sound, pass each of its 14-byte envelopes to OSWORD 8,\n"
        "; and then each of its 8-byte sounds to OSWORD 7.\n";
    GString *ca65 = g_string_new(HEADING), *beebasm = g_string_new(HEADING);
    GString *listing = g_string_new("");
    unsigned line = FIRST_LISTING_LINE;
    g_string_printf(listing, "%u REM Made by Keyon", line);

    bbc_slots slots = bbc_choose_slots(bank);
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        g_autofree statements *made = statements_of(bank, &slots, sound);
        if (!made)
            continue;
        write_blocks(ca65, &CA65, sound->source->symbol, made);
        write_blocks(beebasm, &BEEBASM, sound->source->symbol, made);
        write_procedure(listing, &line, sound->source->symbol, made);
    }
    target_add_text_file(build, "-mos.inc", ca65);
    target_add_text_file(build, "-mos.asm", beebasm);
    target_add_text_file(build, "-mos.bas", g_string_append_c(listing, '\n'));
}
