// The scripts that are in the driver's binary, and the tables of every script's address.
#include "targets/bbc/cells.h"
#include "targets/bbc/overlays.h"
#include "targets/bbc/program.h"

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

// With banks, an address also has its sideways ROM. Those of scripts in a bank are set as it loads.
static void write_addresses(GString *text, const bbc_bank *bank, const char *name, unsigned count)
{
    asm6502_append_addresses(text, name, count);
    if (bank->overlay_count)
        g_string_append_printf(text,
                               "%s_rom:\n.repeat %u * USE_PAGING\n.byte NOT_SIDEWAYS\n.endrepeat\n",
                               name, count);
}

static void write_unless_in_bank(GString *text, const bbc_bank *bank, const char *label,
                                 const bbc_script *script, unsigned overlay)
{
    if (!bank->overlay_count) {
        write_script(text, label, script);
        return;
    }
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (!overlay)
        bbc_append_script(bytes, script);
    g_string_append_printf(text, "%s:\n", label);
    asm6502_append_bytes(text, ".byte", bytes->data, bytes->len);
}

static void write_frames(GString *text, const bbc_bank *bank)
{
    write_addresses(text, bank, "frames", bank->frames->len);
    for (unsigned i = 0; i < bank->frames->len; i++) {
        g_autofree char *label = g_strdup_printf("frames_%u", i);
        write_unless_in_bank(text, bank, label, &g_array_index(bank->frames, bbc_script, i),
                             bbc_overlay_of_voice(bank, BBC_FRAMES, i));
    }
}

static void write_scripts(GString *text, const bbc_sound *sound)
{
    if (sound->kind == BBC_VGM) {
        for (unsigned stream = 0; stream < BBC_VGM_STREAMS; stream++)
            g_string_append_printf(text, "        .word script_%u_%u\n", sound->id, stream);
        g_string_append_printf(text, "        .byte %u\n        .word %u\n", sound->vgm_rate,
                               bbc_vgm_length(sound));
    }
    for (unsigned script = 0; script < sound->scripts->len; script++) {
        g_autofree char *label = g_strdup_printf("script_%u_%u", sound->id, script);
        write_script(text, label, &g_array_index(sound->scripts, bbc_script, script));
    }
}

static void write_music(GString *text, const bbc_bank *bank)
{
    unsigned count = 0;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        if (sound->kind < BBC_TUNE)
            continue;
        g_string_append_printf(text, "music_%u:\n", count++);
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        if (!bank->overlay_count)
            write_scripts(text, sound);
        else if (!sound->overlay)
            bbc_append_music(bytes, sound);
        asm6502_append_bytes(text, ".byte", bytes->data, bytes->len);
    }
    write_addresses(text, bank, "music", count);
}

// These have a row for each sound that is not music, from 0, and are left out if no sound needs
// them.
static void write_listings(GString *text, const bbc_bank *bank)
{
    if (!bank->slot_count)
        return;
    unsigned count = 0;
    g_string_append(text, "listing_slot:\n");
    for (; count < bank->sounds->len && bbc_sound_at(bank, count)->kind < BBC_TUNE; count++) {
        unsigned slot = bbc_sound_at(bank, count)->slot;
        g_string_append_printf(
            text, slot ? "        .byte FIRST_SLOT + %u - 1\n" : "        .byte %u\n", slot);
    }
    write_addresses(text, bank, "listing", count);
    for (unsigned i = 0; i < count; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        g_autofree char *label = g_strdup_printf("listing_%u", i);
        if (sound->slot)
            write_unless_in_bank(text, bank, label, &g_array_index(sound->scripts, bbc_script, 0),
                                 sound->overlay);
        else
            g_string_append_printf(text, "%s:\n", label);
    }
}

void bbc_write_scripts(GString *text, const bbc_bank *bank)
{
    write_frames(text, bank);
    write_music(text, bank);
    write_listings(text, bank);
}
