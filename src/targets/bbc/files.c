// The files that a game uses: the driver and its symbols, or else OSWORD blocks and BASIC.
#include "base/bytes.h"
#include "base/text.h"
#include "targets/bbc/features.h"
#include "targets/bbc/overlays.h"
#include "targets/bbc/program.h"

#include <string.h>

// BASIC's lines end at 32767, and a project may name 4,096 sounds.
enum { FIRST_MOS_LINE = 20000, MOS_LINE_STEP = 5, FIRST_SYMBOL_LINE = 28000 };
enum { DFS_NAME_LENGTH = 7 };

// The same thing in each of the three languages.
typedef struct listings {
    GString *ca65, *beebasm, *basic;
    unsigned line, line_step; // BASIC's
} listings;

static listings start_listings(const char *heading, unsigned line, unsigned line_step)
{
    return (listings){g_string_new(heading), g_string_new(heading), g_string_new(""), line,
                      line_step};
}

// Returns the BASIC, to append the line's text to.
static GString *start_line(listings *out)
{
    g_string_append_printf(out->basic, "%u ", out->line);
    out->line += out->line_step;
    return out->basic;
}

// ---- The driver ----

// BASIC would take a capital name that starts like a keyword for that keyword.
static void add_symbol(listings *out, const char *name, int value)
{
    g_autofree char *lower_case = g_ascii_strdown(name, -1);
    g_string_append_printf(out->ca65, "%-24s = $%02X\n", name, value);
    g_string_append_printf(out->beebasm, "%-24s = &%02X\n", name, value);
    g_string_append_printf(start_line(out), "%s%%=&%02X\n", lower_case, value);
}

static void add_bank_symbols(listings *out, const bbc_bank *bank, const bbc_bank_files *files)
{
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++) {
        g_autofree char *symbol = text_to_symbol(bank->banks->items[file].name);
        g_autofree char *number = g_strconcat("BANK_", symbol, NULL);
        g_autofree char *size = g_strconcat("BYTES_IN_", symbol, NULL);
        add_symbol(out, number, (int)file);
        add_symbol(out, size, files->files[file] ? (int)g_bytes_get_size(files->files[file]) : 0);
    }
}

static void add_symbol_files(target_build *build, const bbc_bank *bank, const asm6502 *driver,
                             const bbc_bank_files *files)
{
    listings out = start_listings("; Made by Keyon. Load the .bin file at keyon_start.\n",
                                  FIRST_SYMBOL_LINE, 1);
    g_string_append(start_line(&out), "DEF PROCkeyon:REM Made by Keyon\n");
    add_symbol(&out, "keyon_start", bank->settings.origin);
    const GPtrArray *symbols = asm6502_symbols(driver);
    for (unsigned i = 0; i < symbols->len; i++) {
        const asm6502_symbol *symbol = symbols->pdata[i];
        if (g_str_has_prefix(symbol->name, "keyon_"))
            add_symbol(&out, symbol->name, symbol->value);
    }
    if (bbc_find_features(bank, &bank->settings).buses) {
        add_symbol(&out, "BUS_SFX", BBC_BUS_SFX);
        add_symbol(&out, "BUS_MUSIC", BBC_BUS_MUSIC);
    }
    add_bank_symbols(&out, bank, files);
    // Every sound has a name here, so that one game's source serves all machines. 0 plays nothing.
    for (unsigned i = 0; i < bank->proj->sound_count; i++) {
        const project_sound *sound = &bank->proj->sounds[i];
        g_autofree char *name = g_strconcat("SND_", sound->symbol, NULL);
        add_symbol(&out, name, (int)bbc_bank_id(bank, sound));
    }
    g_string_append(start_line(&out), "ENDPROC\n");
    target_add_text_file(build, ".inc", out.ca65);
    target_add_text_file(build, ".asm", out.beebasm);
    target_add_text_file(build, ".bas", out.basic);
}

char *bbc_bank_file_name(const bbc_bank *bank, unsigned file)
{
    g_autofree char *symbol = text_to_symbol(bank->banks->items[file].name);
    g_autofree char *lower_case = g_ascii_strdown(symbol, -1);
    return g_strdup_printf("%s-%s.bank", bank->proj->name, lower_case);
}

// The start of the bank's name; or of one that is taken, less of it and a number.
static const char *name_on_disc(GHashTable *taken, const char *bank_name)
{
    g_autofree char *symbol = text_to_symbol(bank_name);
    char *name = g_strndup(symbol, DFS_NAME_LENGTH);
    for (unsigned number = 2; g_hash_table_contains(taken, name); number++) {
        g_autofree char *digits = g_strdup_printf("%u", number);
        g_free(name);
        name = g_strdup_printf("%.*s%s", DFS_NAME_LENGTH - (int)strlen(digits), symbol, digits);
    }
    g_hash_table_add(taken, name);
    return name;
}

// A bank may lie anywhere. Its .inf file suggests the first page after the driver.
static void add_bank_files(target_build *build, const bbc_bank *bank, const asm6502 *driver,
                           const bbc_bank_files *files)
{
    unsigned address = (unsigned)round_up((size_t)asm6502_value(driver, "keyon_end"), 256);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    name_on_disc(taken, "KEYON");
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++) {
        if (!files->files[file])
            continue;
        g_autofree char *name = bbc_bank_file_name(bank, file);
        g_autofree char *inf_name = g_strconcat(name, ".inf", NULL);
        char *entry = g_strdup_printf("$.%s FF%04X FF%04X %06zX\n",
                                      name_on_disc(taken, bank->banks->items[file].name), address,
                                      address, g_bytes_get_size(files->files[file]));
        output_list_add(build->files, name, g_bytes_ref(files->files[file]));
        output_list_add(build->files, inf_name, g_bytes_new_take(entry, strlen(entry)));
    }
}

void bbc_add_driver_files(target_build *build, const bbc_bank *bank, const asm6502 *driver,
                          const bbc_bank_files *files)
{
    machine_file code = bbc_program_of(driver, &bank->settings).code;
    g_autofree char *name = g_strconcat(build->proj->name, ".bin", NULL);
    output_list_add(build->files, name, g_bytes_new(code.bytes, code.size));

    GString *catalogue_entry = g_string_new("");
    g_string_printf(catalogue_entry, "$.KEYON FF%04X FF%04X %06X\n", bank->settings.origin,
                    bank->settings.origin, code.size);
    target_add_text_file(build, ".bin.inf", catalogue_entry);
    add_bank_files(build, bank, driver, files);
    add_symbol_files(build, bank, driver, files);

    g_autofree char *source = asm6502_source(driver, ASM6502_CA65, NULL);
    target_add_text_file(build, "-driver.s", g_string_new(source));
}

// ---- For games that stay with the operating system ----

static void add_envelope(listings *out, const bbc_bank *bank, unsigned index)
{
    const bbc_envelope *envelope = bbc_envelope_at(bank, index);
    bbc_append_envelope(out->ca65, ".byte", bank, index);
    bbc_append_envelope(out->beebasm, "EQUB", bank, index);
    g_string_append_printf(start_line(out), "ENVELOPE %u,%u,%d,%d,%d,%u,%u,%u,%d,%d,%d,%d,%u,%u\n",
                           bank->envelope_numbers[index], envelope->period, envelope->slide[0],
                           envelope->slide[1], envelope->slide[2], envelope->steps[0],
                           envelope->steps[1], envelope->steps[2], envelope->rate[0],
                           envelope->rate[1], envelope->rate[2], envelope->rate[3],
                           envelope->target[0], envelope->target[1]);
}

static void add_note(listings *out, const bbc_bank *bank, const bbc_note *note)
{
    int channel = note->hold << 12 | note->sync << 8 | note->flush << 4 | note->channel;
    int amplitude = note->voice == BBC_ENVELOPE ? bank->envelope_numbers[note->voice_index]
                                                : -(int)note->voice_index;
    uint8_t block[] = {channel, channel >> 8,   amplitude, amplitude >> 8, note->pitch,
                       0,       note->duration, 0};
    asm6502_append_bytes(out->ca65, ".byte", block, sizeof block);
    asm6502_append_bytes(out->beebasm, "EQUB", block, sizeof block);
    g_string_append_printf(start_line(out), "SOUND &%X,%d,%d,%d\n", channel, amplitude, note->pitch,
                           note->duration);
}

static void add_sound(listings *out, const bbc_bank *bank, const bbc_sound *sound)
{
    uint8_t envelopes[BBC_MOST_ENVELOPES]; // in order of first use
    unsigned count = 0;
    for (unsigned i = 0; i < sound->notes->len; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        if (note->voice == BBC_ENVELOPE && !memchr(envelopes, (int)note->voice_index, count))
            envelopes[count++] = (uint8_t)note->voice_index;
    }
    const char *symbol = sound->source->symbol;
    g_autofree char *name = g_ascii_strdown(symbol, -1);
    g_autofree char *counts = g_strdup_printf("\nENVELOPE_COUNT_%s = %u\nSOUND_COUNT_%s = %u\n",
                                              symbol, count, symbol, sound->notes->len);
    g_string_append_printf(out->ca65, "%senvelopes_%s:\n", counts, name);
    g_string_append_printf(out->beebasm, "%s.envelopes_%s\n", counts, name);
    g_string_append_printf(start_line(out), "DEF PROCsnd_%s\n", name);
    for (unsigned i = 0; i < count; i++)
        add_envelope(out, bank, envelopes[i]);

    g_string_append_printf(out->ca65, "sounds_%s:\n", name);
    g_string_append_printf(out->beebasm, ".sounds_%s\n", name);
    for (unsigned i = 0; i < sound->notes->len; i++)
        add_note(out, bank, bbc_note_at(sound, i));
    g_string_append(start_line(out), "ENDPROC\n");
}

void bbc_add_mos_files(target_build *build, const bbc_bank *bank)
{
    static const char HEADING[] =
        "; Made by Keyon. To make a sound, pass each of its 14-byte envelopes to OSWORD 8,\n"
        "; and then each of its 8-byte sounds to OSWORD 7.\n";
    listings out = start_listings(HEADING, FIRST_MOS_LINE, MOS_LINE_STEP);
    g_string_append(start_line(&out), "REM Made by Keyon\n");
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        // Only the driver can play music, frames or a timed listing.
        if (sound->kind < BBC_TUNE && !sound->listing_ticks &&
            bbc_note_at(sound, 0)->voice != BBC_FRAMES)
            add_sound(&out, bank, sound);
    }
    target_add_text_file(build, "-mos.inc", out.ca65);
    target_add_text_file(build, "-mos.asm", out.beebasm);
    target_add_text_file(build, "-mos.bas", out.basic);
}
