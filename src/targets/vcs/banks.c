// The project's `banks`, as banks of a cartridge's ROM.
#include "targets/vcs/program.h"

#include "base/bytes.h"
#include "base/embedded.h"
#include "project/banks.h"

DECLARE_EMBEDDED(vcs_sources);

// The consoles' banks divide sound RAM, which says nothing of how a cartridge is laid out.
static bool wants_banks(const target_build *build)
{
    const project *proj = build->proj;
    automatic setting = (automatic)build->model->settings.vcs_bank_files.value;
    bool has_console = false;
    for (unsigned i = 0; i < proj->target_count; i++)
        has_console |= (ON_SAMPLED >> proj->targets[i] & 1) != 0;
    return proj->keys.banks.count &&
           (setting == AUTOMATIC_AUTO ? !has_console : setting == AUTOMATIC_ON);
}

static vcs_bank_set narrow(const bank_set *set)
{
    return (vcs_bank_set)set->bits[0];
}

vcs_banks *vcs_banks_read(const target_build *build, diagnostics *diag)
{
    if (!wants_banks(build))
        return NULL;
    g_autoptr(project_banks) read = project_read_banks(build->proj, VCS_MOST_BANKS, diag);
    if (read->count > VCS_MOST_BANKS) {
        report_error(diag, read->items[VCS_MOST_BANKS].at,
                     "the 2600 can have %d banks of sounds, and this makes %u; join some",
                     VCS_MOST_BANKS, read->count);
        return NULL;
    }
    vcs_banks *banks = g_rc_box_new0(vcs_banks);
    banks->count = read->count;
    banks->members = g_new0(vcs_bank_set, build->proj->sound_count + 1);
    banks->sets = g_array_new(false, false, sizeof(vcs_bank_set));
    for (unsigned i = 0; i < read->count; i++)
        banks->names[i] = read->items[i].name;
    for (unsigned i = 0; i < build->proj->sound_count; i++)
        banks->members[i] = narrow(&read->members[i]);
    for (unsigned i = 0; i < read->sets->len; i++) {
        vcs_bank_set set = narrow(&g_array_index(read->sets, bank_set, i));
        g_array_append_val(banks->sets, set);
    }
    return banks;
}

static void clear_banks(void *data)
{
    vcs_banks *banks = data;
    g_free(banks->members);
    g_array_unref(banks->sets);
}

void vcs_banks_unref(vcs_banks *banks)
{
    g_rc_box_release_full(banks, clear_banks);
}

GPtrArray *vcs_sounds_of_bank(const GPtrArray *sounds, unsigned bank)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (unsigned i = 0; i < sounds->len; i++) {
        if (((const vcs_sound *)sounds->pdata[i])->bank == bank)
            g_ptr_array_add(chosen, sounds->pdata[i]);
    }
    return chosen;
}

int vcs_set_cycles(const vcs_program *program, vcs_bank_set set)
{
    int cycles = 0;
    for (unsigned i = 0; i < program->bank_count; i++)
        cycles += set >> i & 1 ? program->banks[i].cycles : 0;
    return cycles;
}

// ---- A cartridge of several banks, for the preview and the sound test ----

static GBytes *assemble_switch(const asm6502 *bank, unsigned bank_count, int32_t entry,
                               int32_t *reset)
{
    g_autoptr(asm6502) assembler = asm6502_new();
    asm6502_define(assembler, "HOTSPOT", vcs_first_hotspot(bank_count));
    asm6502_define(assembler, "ENTRY", entry);
    asm6502_define(assembler, "TICK", asm6502_value(bank, "keyon_tick"));
    asm6502_add_files(assembler, EMBEDDED_TEXT(vcs_sources));
    asm6502_must_assemble(assembler, "switch.s", VCS_SWITCH_ADDRESS);
    *reset = asm6502_value(assembler, "reset");
    return g_bytes_new(asm6502_bytes(assembler)->data, asm6502_bytes(assembler)->len);
}

static void pad_to(GByteArray *image, unsigned size)
{
    append_zeros(image, size - image->len);
}

GBytes *vcs_banked_image(const vcs_program *program, const asm6502 *test_bank, const char *entry,
                         const GByteArray *appended)
{
    unsigned count = 1U << g_bit_storage(program->bank_count);
    GByteArray *image = g_byte_array_new();
    for (unsigned i = 0; i < count; i++) {
        // Emulators take a bank that starts with filler for one that has RAM, so spares get code.
        bool has_sounds = i > 0 && i <= program->bank_count;
        const asm6502 *bank = has_sounds ? program->banks[i - 1].assembled : test_bank;
        int32_t reset;
        g_autoptr(GBytes) code =
            assemble_switch(bank, count, asm6502_value(test_bank, entry), &reset);
        append_data(image, asm6502_bytes(bank)->data, asm6502_bytes(bank)->len);
        if (appended && i == 0)
            append_data(image, appended->data, appended->len);
        pad_to(image, i * VCS_ROM_SIZE + VCS_SWITCH_ADDRESS % VCS_ROM_SIZE);
        append_data(image, g_bytes_get_data(code, NULL), g_bytes_get_size(code));
        pad_to(image, (i + 1) * VCS_ROM_SIZE - VCS_VECTOR_BYTES);
        append_le16(image, (uint32_t)reset);
        append_le16(image, (uint32_t)reset);
    }
    return g_byte_array_free_to_bytes(image);
}
