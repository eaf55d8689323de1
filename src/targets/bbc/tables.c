// A bank as the driver's tables. runtime/bbc/notes.s and channels.s describe the columns.
#include "targets/bbc/program.h"

#include "base/bytes.h"
#include "base/note_names.h"
#include "chips/sn76489.h"
#include "targets/bbc/bank_file.h"
#include "targets/bbc/cells.h"
#include "targets/bbc/features.h"
#include "targets/bbc/overlays.h"
#include "targets/bbc/pitch.h"

#include <math.h>
#include <string.h>

enum {
    CHANNEL_ANY = 0x80,
    FIRST_CHANNEL_SHIFT = 4,
    JUMP_BYTES = 3,
    ENVELOPE_BYTES = BBC_ENVELOPE_CELLS * BBC_ENVELOPE_ROWS,
};

// A table of structures, which the driver wants as one array for each field.
typedef struct table {
    const char *const *columns;
    GByteArray *rows;
    unsigned unused_columns; // at the end of each row
} table;

static table table_new(const char *const *columns)
{
    return (table){columns, .rows = g_byte_array_new()};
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
    for (unsigned column = 0; column < width - out->unused_columns; column++) {
        for (unsigned row = 0; row < height; row++)
            cells[row] = out->rows->data[row * width + column];
        g_string_append_printf(text, "%s = * - %u\n", out->columns[column], first);
        asm6502_append_bytes(text, ".byte", cells, height);
    }
    g_byte_array_unref(out->rows);
}

// For the variant that starts at note `start`.
static uint8_t channel_byte(const bbc_sound *sound, unsigned start)
{
    if (sound->kind >= BBC_TUNE)
        return 0;
    if (sound->takes_any_channel)
        return CHANNEL_ANY;
    unsigned first = bbc_note_at(sound, start)->channel, channels = 1u << first;
    for (unsigned i = start + 1; i < sound->notes->len && !bbc_note_at(sound, i)->starts_variant;
         i++)
        channels |= 1u << bbc_note_at(sound, i)->channel;
    if (channels == 1u << first)
        return (uint8_t)first;
    unsigned byte = CHANNEL_ANY | first << FIRST_CHANNEL_SHIFT;
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        byte |= (channels >> channel & 1) << (BBC_CHANNELS - 1 - channel);
    return (uint8_t)byte;
}

// For runtime/bbc/variants.s.
static void write_variants(GString *text, const bbc_bank *bank)
{
    table firsts = table_new(WORDS("sound_variant"));
    table variants = table_new(WORDS("variant_note", "variant_channel", "variant_next"));
    for (unsigned i = 0, row = 1; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        unsigned count = bbc_sound_variants(sound);
        table_add(&firsts, (uint8_t[]){count > 1 ? row : 0});
        for (unsigned note = 0, turn = 0; count > 1 && turn < count; note++) {
            if (note > 0 && !bbc_note_at(sound, note)->starts_variant)
                continue;
            turn++;
            table_add(&variants, (uint8_t[]){note, channel_byte(sound, note), row + turn % count});
        }
        row += count > 1 ? count : 0;
    }
    table_finish(&firsts, text, 1);
    table_finish(&variants, text, 1);
}

static void write_sounds(GString *text, const bbc_bank *bank, const bbc_features *uses)
{
    table sounds = table_new(WORDS("sound_note", "sound_rank", "sound_channel", "sound_pitch"));
    table delays = table_new(WORDS("sound_delay"));
    table effects = table_new(
        WORDS("effect_count", "effect_step", "effect_wait", "effect_choices", "effect_mask"));
    table parities = table_new(WORDS("effect_is_odd"));
    table loops = table_new(WORDS("effect_passes", "effect_rewind"));
    table buses = table_new(WORDS("sound_bus")), overlays = table_new(WORDS("sound_overlay"));
    table_add(&sounds, (uint8_t[]){0, 0, 0, 0});
    append_zeros(buses.rows, uses->buses);
    append_zeros(overlays.rows, uses->banks);
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        const bbc_effect *effect = &sound->effect;
        unsigned spread = effect->longest_wait - effect->shortest_wait;
        table_add(&sounds, (uint8_t[]){sound->first_note, sound->rank, channel_byte(sound, 0),
                                       sound->pitch});
        if (uses->buses)
            append_u8(buses.rows, sound->model->bus == BUS_MUSIC || sound->is_music_listing
                                      ? BBC_BUS_MUSIC
                                      : BBC_BUS_SFX);
        if (uses->banks)
            append_u8(overlays.rows, sound->overlay ? BBC_NOT_LOADED : 0);
        if (sound->kind != BBC_SIMPLE)
            table_add(&delays, (uint8_t[]){sound->delay});
        if (sound->kind == BBC_EFFECT)
            table_add(&effects, (uint8_t[]){effect->count, effect->step, effect->shortest_wait,
                                            spread + 1, (1u << g_bit_storage(spread)) - 1});
        if (sound->kind == BBC_EFFECT && bbc_has_odd_steps(bank))
            table_add(&parities, (uint8_t[]){effect->is_odd});
        if (sound->kind == BBC_EFFECT && bbc_has_looped_sweeps(bank))
            table_add(&loops, (uint8_t[]){effect->loops ? effect->passes : 1,
                                          -effect->step * (int)effect->count});
    }
    table_finish(&sounds, text, 0);
    table_finish(&delays, text, 0);
    table_finish(&effects, text, 0);
    table_finish(&parities, text, 0);
    table_finish(&loops, text, 0);
    table_finish(&buses, text, 0);
    table_finish(&overlays, text, 0);
    if (bbc_count_variants(bank))
        write_variants(text, bank);
}

// For runtime/bbc/solo_notes.s.
static void write_solo_notes(GString *text, const bbc_bank *bank, const bbc_features *uses)
{
    table sounds = table_new(WORDS("sound_pitch", "sound_level", "sound_duration",
                                   uses->queues && uses->flushes ? "sound_flushes" : NULL));
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_note *note = bbc_note_at(bbc_sound_at(bank, i), 0);
        table_add(&sounds,
                  (uint8_t[]){note->pitch, note->voice_index, note->duration, note->flush});
    }
    table_finish(&sounds, text, 1);
}

// For runtime/bbc/solo_vgm.s.
static void write_solo_music(GString *text, const bbc_bank *bank)
{
    table ranks = table_new(WORDS("sound_rank")), delays = table_new(WORDS("sound_delay"));
    append_u8(ranks.rows, 0);
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        append_u8(ranks.rows, bbc_sound_at(bank, i)->rank);
        append_u8(delays.rows, bbc_sound_at(bank, i)->delay);
    }
    table_finish(&ranks, text, 0);
    table_finish(&delays, text, 0);
}

// The overlays' rows follow the binary's own, and start empty.
static void write_notes(GString *text, const bbc_bank *bank, bool uses_osword)
{
    table notes =
        table_new(WORDS("note_flags", "note_voice", "note_pitch", "note_duration", "note_frames"));
    bbc_envelope_places places = bbc_place_own_envelopes(bank);
    // Notes are numbered in the project's order, not in that of the sounds' IDs.
    for (unsigned i = 0; i < bank->proj->sound_count; i++) {
        unsigned id = bbc_bank_id(bank, &bank->proj->sounds[i]);
        if (id && !bbc_overlay_of_notes(bbc_sound_at(bank, id - 1)))
            bbc_append_notes(notes.rows, bank, bbc_sound_at(bank, id - 1), &places, uses_osword);
    }
    for (unsigned overlay = 1; overlay <= bank->overlay_count; overlay++)
        append_zeros(notes.rows, (size_t)bank->overlays[overlay].note_count * BBC_NOTE_CELLS);
    notes.unused_columns = !bbc_has_many_frames(bank);
    table_finish(&notes, text, 1);
}

static void write_envelopes(GString *text, const bbc_bank *bank)
{
    table rows =
        table_new(WORDS("envelope_rate", "envelope_limit", "envelope_slide", "envelope_steps"));
    for (unsigned i = 0; i < bank->envelopes->len; i++) {
        if (!bbc_overlay_of_voice(bank, BBC_ENVELOPE, i))
            bbc_append_envelope_rows(rows.rows, bbc_envelope_at(bank, i));
    }
    for (unsigned overlay = 1; overlay <= bank->overlay_count; overlay++)
        append_zeros(rows.rows, (size_t)bank->overlays[overlay].envelope_count * ENVELOPE_BYTES);
    table_finish(&rows, text, BBC_ENVELOPE_ROWS);
}

// For runtime/bbc/divider.s.
static void write_lowest_octave(GString *text, const bbc_settings *settings)
{
    enum { OCTAVE = 12 * BBC_PITCHES_PER_SEMITONE };
    table octave = table_new(WORDS("lowest_octave"));
    for (unsigned pitch = OCTAVE; pitch-- > 0;)
        table_add(&octave, (uint8_t[]){bbc_divider(settings, pitch)});
    table_finish(&octave, text, 0);
}

static void write_dividers(GString *text, const bbc_settings *settings)
{
    table dividers = table_new(WORDS("divider_low", "divider_high"));
    for (unsigned pitch = 0; pitch < BBC_PITCHES; pitch++) {
        unsigned divider = bbc_divider(settings, pitch);
        table_add(&dividers, (uint8_t[]){divider | 0xF0, divider >> 4});
    }
    table_finish(&dividers, text, 0);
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

static void write_banks(GString *text, const bbc_bank *bank, bool uses_osword)
{
    g_autoptr(bbc_bank_files) files = bbc_make_bank_files(bank, uses_osword);
    table banks = table_new(WORDS("bank_overlay", "bank_sum_low", "bank_sum_high"));
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++)
        table_add(&banks, (uint8_t[]){bbc_overlay_bit(bank->overlay_of_bank[file]),
                                      files->sums[file], files->sums[file] >> 8});
    table_finish(&banks, text, 0);
    g_string_append(text, "bank_stamp:\n");
    asm6502_append_bytes(text, ".byte", files->stamp, sizeof files->stamp);
}

static void write_channels_tables(GString *text, const bbc_bank *bank, const bbc_settings *settings,
                                  const bbc_features *uses)
{
    write_envelopes(text, bank);
    (uses->pitch_table ? write_dividers : write_lowest_octave)(text, settings);
    g_string_append_printf(text, "detune: .byte 0, 0, %s\n",
                           settings->is_equal_tempered ? "0, 0" : "1, 2");
    write_semitones(text, bank);
}

GString *bbc_write_tables(const bbc_bank *bank, const bbc_settings *settings)
{
    GString *text = g_string_new("");
    bbc_features uses = bbc_find_features(bank, settings);
    if (uses.solo == BBC_SOLO_NOTES) {
        write_solo_notes(text, bank, &uses);
        if (uses.solo_channel != BBC_NOISE_CHANNEL)
            write_lowest_octave(text, settings);
    } else if (uses.solo == BBC_SOLO_VGM) {
        write_solo_music(text, bank);
    } else {
        write_sounds(text, bank, &uses);
        write_notes(text, bank, settings->uses_osword);
        if (settings->uses_osword)
            write_envelope_blocks(text, bank);
        else
            write_channels_tables(text, bank, settings, &uses);
    }
    bbc_write_scripts(text, bank);
    if (uses.banks)
        write_banks(text, bank, settings->uses_osword);
    return text;
}

static size_t script_bytes(const GArray *scripts, unsigned index)
{
    return g_array_index(scripts, bbc_script, index).bytes->len + JUMP_BYTES + sizeof(uint16_t);
}

size_t bbc_sound_bytes(const bbc_bank *bank, const bbc_sound *sound)
{
    enum { SOUND_ROW = 4, NOTE_ROW = 4 };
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
