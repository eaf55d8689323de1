// A bank as the driver's tables. runtime/bbc/notes.s and channels.s describe the columns.
#include "targets/bbc/program.h"

#include "base/note_names.h"
#include "chips/sn76489.h"
#include "targets/bbc/pitch.h"

#include <math.h>
#include <string.h>

enum {
    NOTE_FLUSH = 0x80,
    NOTE_FIXED = 0x40,
    NOTE_HOLD = 0x20,
    NOTE_SYNC_SHIFT = 3,
    NOTE_HOP_SHIFT = 1,
    NOTE_LAST = 0x01,
    VOICE_FRAMES = 0x02,
    CHANNEL_ANY = 0x80,
    FIRST_CHANNEL_SHIFT = 4,
    ENVELOPE_ROWS = 4,
    JUMP_BYTES = 3,
};

// A table of structures, which the driver wants as one array for each field.
typedef struct table {
    const char *const *columns;
    GByteArray *rows;
} table;

static table table_new(const char *const *columns)
{
    return (table){columns, g_byte_array_new()};
}

static void table_add(table *out, const uint8_t *row)
{
    g_byte_array_append(out->rows, row, g_strv_length((char **)out->columns));
}

// The first row has the index `first`.
static void table_finish(table *out, GString *text, unsigned first)
{
    unsigned width = g_strv_length((char **)out->columns), height = out->rows->len / width;
    g_autofree uint8_t *cells = g_malloc(height);
    for (unsigned column = 0; column < width; column++) {
        for (unsigned row = 0; row < height; row++)
            cells[row] = out->rows->data[row * width + column];
        g_string_append_printf(text, "%s = * - %u\n", out->columns[column], first);
        asm6502_append_bytes(text, ".byte", cells, height);
    }
    g_byte_array_unref(out->rows);
}

static uint8_t channel_byte(const bbc_sound *sound)
{
    if (sound->kind >= BBC_TUNE)
        return 0;
    if (sound->takes_any_channel)
        return CHANNEL_ANY;
    unsigned first = bbc_note_at(sound, 0)->channel, channels = bbc_sound_channels(sound);
    if (channels == 1u << first)
        return (uint8_t)first;
    unsigned byte = CHANNEL_ANY | first << FIRST_CHANNEL_SHIFT;
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        byte |= (channels >> channel & 1) << (BBC_CHANNELS - 1 - channel);
    return (uint8_t)byte;
}

static void write_sounds(GString *text, const bbc_bank *bank)
{
    table sounds = table_new(WORDS("sound_note", "sound_rank", "sound_channel", "sound_pitch"));
    table delays = table_new(WORDS("sound_delay"));
    table effects = table_new(
        WORDS("effect_count", "effect_step", "effect_wait", "effect_choices", "effect_mask"));
    table parities = table_new(WORDS("effect_is_odd"));
    table_add(&sounds, (uint8_t[]){0, 0, 0, 0});
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        const bbc_effect *effect = &sound->effect;
        unsigned spread = effect->longest_wait - effect->shortest_wait;
        table_add(&sounds,
                  (uint8_t[]){sound->first_note, sound->rank, channel_byte(sound), sound->pitch});
        if (sound->kind != BBC_SIMPLE)
            table_add(&delays, (uint8_t[]){sound->delay});
        if (sound->kind == BBC_EFFECT)
            table_add(&effects, (uint8_t[]){effect->count, effect->step, effect->shortest_wait,
                                            spread + 1, (1u << g_bit_storage(spread)) - 1});
        if (sound->kind == BBC_EFFECT && bbc_has_odd_steps(bank))
            table_add(&parities, (uint8_t[]){effect->is_odd});
    }
    table_finish(&sounds, text, 0);
    table_finish(&delays, text, 0);
    table_finish(&effects, text, 0);
    table_finish(&parities, text, 0);
}

static uint8_t voice_byte(const bbc_bank *bank, const bbc_note *note, bool uses_osword)
{
    unsigned index = note->voice_index;
    if (note->voice == BBC_STEADY)
        return uses_osword ? -index : (index + 1) * BBC_LEVELS_PER_STEP - 1;
    if (note->voice == BBC_FRAMES)
        return (bank->frames->len > BBC_FRAMES_IN_VOICE ? 0 : index * ENVELOPE_ROWS) | VOICE_FRAMES;
    return uses_osword ? index + 1 : (index + 1) * ENVELOPE_ROWS;
}

static uint8_t flags_byte(const bbc_sound *sound, unsigned index)
{
    const bbc_note *note = bbc_note_at(sound, index);
    bool is_last =
        sound->kind == BBC_TUNE || sound->listing_ticks || index + 1 == sound->notes->len;
    return (note->flush ? NOTE_FLUSH : 0) | (note->is_fixed ? NOTE_FIXED : 0) |
           (note->hold ? NOTE_HOLD : 0) | note->sync << NOTE_SYNC_SHIFT |
           (sound->listing_ticks ? note->channel << NOTE_HOP_SHIFT : 0) |
           (is_last ? NOTE_LAST : (note->channel ^ note[1].channel) << NOTE_HOP_SHIFT);
}

static void write_notes(GString *text, const bbc_bank *bank, bool uses_osword)
{
    table notes = table_new(WORDS("note_flags", "note_voice", "note_pitch", "note_duration",
                                  bank->frames->len > BBC_FRAMES_IN_VOICE ? "note_frames" : NULL));
    // Notes are numbered in the project's order, not in that of the sounds' IDs.
    for (unsigned i = 0; i < bank->proj->sound_count; i++) {
        unsigned id = bbc_bank_id(bank, &bank->proj->sounds[i]);
        const bbc_sound *sound = id ? bbc_sound_at(bank, id - 1) : NULL;
        for (unsigned index = 0; sound && index < sound->notes->len; index++) {
            const bbc_note *note = bbc_note_at(sound, index);
            table_add(&notes,
                      (uint8_t[]){flags_byte(sound, index), voice_byte(bank, note, uses_osword),
                                  note->pitch, note->duration, note->voice_index});
        }
    }
    table_finish(&notes, text, 1);
}

static void write_envelopes(GString *text, const bbc_bank *bank)
{
    table rows =
        table_new(WORDS("envelope_rate", "envelope_limit", "envelope_slide", "envelope_steps"));
    for (unsigned i = 0; i < bank->envelopes->len; i++) {
        const bbc_envelope *envelope = bbc_envelope_at(bank, i);
        unsigned period = envelope->period & ~BBC_PITCH_RUNS_ONCE;
        for (size_t row = 0; row < ENVELOPE_ROWS; row++) {
            unsigned goal = 1 + (row < G_N_ELEMENTS(envelope->target) ? envelope->target[row] : 0);
            uint8_t cells[] = {envelope->rate[row], goal ^ ((envelope->rate[row] - 1) & 0x80),
                               period > 1 ? period : 0, !(envelope->period & BBC_PITCH_RUNS_ONCE)};
            if (row < G_N_ELEMENTS(envelope->slide)) {
                cells[2] = (uint8_t)envelope->slide[row];
                cells[3] = envelope->steps[row];
            }
            table_add(&rows, cells);
        }
    }
    table_finish(&rows, text, ENVELOPE_ROWS);
}

static void write_dividers(GString *text, const bbc_settings *settings)
{
    table dividers = table_new(WORDS("divider_low", "divider_high"));
    for (unsigned pitch = 0; pitch < BBC_PITCHES; pitch++) {
        unsigned divider = bbc_divider(settings, pitch);
        table_add(&dividers, (uint8_t[]){divider | 0xF0, divider >> 4});
    }
    table_finish(&dividers, text, 0);
    g_string_append_printf(text, "detune: .byte 0, 0, %s\n",
                           settings->is_equal_tempered ? "0, 0" : "1, 2");
}

// Sequences keep to equal temperament, and bend these before they drop the low six bits.
static void write_semitones(GString *text, const bbc_bank *bank)
{
    enum { SCALE = 64 };
    bool is_needed = false;
    for (unsigned i = 0; i < bank->sounds->len; i++)
        is_needed |= bbc_sound_at(bank, i)->kind == BBC_SEQUENCE;
    if (!is_needed)
        return;
    table semitones = table_new(WORDS("semitone_low", "semitone_high"));
    for (int i = 0; i < BBC_SEMITONES; i++) {
        double divider = SN76489_TONE_HERTZ / note_to_hertz(BBC_LOWEST_NOTE + i);
        unsigned scaled = (unsigned)(SCALE * (divider + 0.5));
        table_add(&semitones, (uint8_t[]){scaled, scaled >> 8});
    }
    table_finish(&semitones, text, 0);
}

static void write_script(GString *text, const char *label, const bbc_script *script)
{
    g_string_append_printf(text, "%s:\n", label);
    asm6502_append_bytes(text, ".byte", script->bytes->data, script->bytes->len);
    if (script->loop_offset < 0)
        g_string_append(text, "        .byte 0, 0, 0\n");
    else
        g_string_append_printf(text, "        .byte 0\n        .word %s + %d\n", label,
                               script->loop_offset);
}

static void write_frames(GString *text, const bbc_bank *bank)
{
    asm6502_append_addresses(text, "frames", bank->frames->len);
    for (unsigned i = 0; i < bank->frames->len; i++) {
        g_autofree char *label = g_strdup_printf("frames_%u", i);
        write_script(text, label, &g_array_index(bank->frames, bbc_script, i));
    }
}

void bbc_append_envelope(GString *text, const char *directive, const bbc_bank *bank, unsigned index)
{
    uint8_t block[1 + sizeof(bbc_envelope)] = {bank->envelope_numbers[index]};
    memcpy(block + 1, bbc_envelope_at(bank, index), sizeof(bbc_envelope));
    asm6502_append_bytes(text, directive, block, sizeof block);
}

static void write_envelope_blocks(GString *text, const bbc_bank *bank)
{
    asm6502_append_addresses(text, "envelopes", bank->envelopes->len);
    for (unsigned i = 0; i < bank->envelopes->len; i++) {
        g_string_append_printf(text, "envelopes_%u:\n", i);
        bbc_append_envelope(text, ".byte", bank, i);
    }
}

static void write_music(GString *text, const bbc_bank *bank)
{
    unsigned count = 0;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        if (sound->kind < BBC_TUNE)
            continue;
        g_string_append_printf(text, "music_%u:\n", count);
        if (sound->kind == BBC_VGM) {
            for (unsigned stream = 0; stream < BBC_VGM_STREAMS; stream++)
                g_string_append_printf(text, "        .word script_%u_%u\n", count, stream);
            g_string_append_printf(text, "        .byte %u\n        .word %u\n", sound->vgm_rate,
                                   sound->is_endless ? 0 : sound->vgm_frames + 1);
        }
        for (unsigned script = 0; script < sound->scripts->len; script++) {
            g_autofree char *label = g_strdup_printf("script_%u_%u", count, script);
            write_script(text, label, &g_array_index(sound->scripts, bbc_script, script));
        }
        count++;
    }
    asm6502_append_addresses(text, "music", count);
}

// These have a row for each sound that is not music, and are left out if no sound needs them.
static void write_listings(GString *text, const bbc_bank *bank)
{
    static const char *const COLUMNS[] = {"listing_low", "listing_high", "listing_slot"};
    for (size_t column = 0; bank->slot_count && column < G_N_ELEMENTS(COLUMNS); column++) {
        g_string_append_printf(text, "%s = * - 1\n", COLUMNS[column]);
        for (unsigned i = 0; i < bank->sounds->len && bbc_sound_at(bank, i)->kind < BBC_TUNE; i++) {
            unsigned slot = bbc_sound_at(bank, i)->slot;
            if (!slot)
                g_string_append(text, "        .byte 0\n");
            else if (column + 1 < G_N_ELEMENTS(COLUMNS))
                g_string_append_printf(text, "        .byte %clisting_%u\n", "<>"[column], i);
            else
                g_string_append_printf(text, "        .byte FIRST_SLOT + %u\n", slot - 1);
        }
    }
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        g_autofree char *label = g_strdup_printf("listing_%u", i);
        if (sound->slot)
            write_script(text, label, &g_array_index(sound->scripts, bbc_script, 0));
    }
}

GString *bbc_write_tables(const bbc_bank *bank, const bbc_settings *settings)
{
    GString *text = g_string_new("");
    write_sounds(text, bank);
    write_notes(text, bank, settings->uses_osword);
    if (settings->uses_osword) {
        write_envelope_blocks(text, bank);
    } else {
        write_envelopes(text, bank);
        write_dividers(text, settings);
        write_semitones(text, bank);
        write_frames(text, bank);
    }
    write_music(text, bank);
    write_listings(text, bank);
    return text;
}

static size_t script_bytes(const GArray *scripts, unsigned index)
{
    return g_array_index(scripts, bbc_script, index).bytes->len + JUMP_BYTES + sizeof(uint16_t);
}

size_t bbc_sound_bytes(const bbc_bank *bank, const bbc_sound *sound)
{
    enum { SOUND_ROW = 4, NOTE_ROW = 4, ENVELOPE_BYTES = 4 * ENVELOPE_ROWS };
    static const size_t BY_KIND[] = {
        [BBC_EFFECT] = 6, [BBC_TUNE] = 1, [BBC_SEQUENCE] = 1, [BBC_VGM] = 6};
    size_t bytes = SOUND_ROW + BY_KIND[sound->kind] + NOTE_ROW * sound->notes->len;
    for (unsigned i = 0; i < sound->scripts->len; i++)
        bytes += script_bytes(sound->scripts, i);
    uint64_t counted = 0;
    for (unsigned i = 0; i < sound->notes->len; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        if (note->voice == BBC_FRAMES) {
            bytes += script_bytes(bank->frames, note->voice_index);
        } else if (note->voice == BBC_ENVELOPE && !(counted >> note->voice_index & 1)) {
            counted |= UINT64_C(1) << note->voice_index;
            bytes += ENVELOPE_BYTES;
        }
    }
    return bytes;
}
