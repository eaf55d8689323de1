#include "targets/bbc/features.h"

#include "targets/bbc/cells.h"
#include "targets/bbc/overlays.h"

static void add_sound(bbc_features *uses, const bbc_sound *sound)
{
    unsigned channels = bbc_sound_channels(sound);
    uses->needs |= sound->needs;
    uses->any_channel |= sound->takes_any_channel;
    bool is_fed_whole = sound->kind < BBC_TUNE && !sound->listing_ticks;
    uses->several_notes |= is_fed_whole && sound->notes->len > 1;
    uses->several_channels |= is_fed_whole && channels & (channels - 1);
    for (unsigned i = 0; i < sound->notes->len; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        uses->queues |= !note->flush;
        uses->flushes |= note->flush;
        uses->syncs |= note->sync != 0;
        uses->holds |= note->hold;
    }
}

// After a flush, a note that holds or waits lets even a level envelope put its pitch back.
static bool has_slides(const bbc_bank *bank, const bbc_features *uses)
{
    for (unsigned i = 0; i < bank->envelopes->len; i++) {
        const int8_t *slide = bbc_envelope_at(bank, i)->slide;
        if (slide[0] || slide[1] || slide[2] || uses->holds || uses->syncs)
            return true;
    }
    return false;
}

static bool has_high_levels(const bbc_bank *bank)
{
    bool found = false;
    for (unsigned i = 0; i < bank->envelopes->len; i++) {
        const uint8_t *targets = bbc_envelope_at(bank, i)->target;
        found |= MAX(targets[0], targets[1]) > INT8_MAX;
    }
    return found;
}

static bool is_solo_note(const bbc_sound *sound, const bbc_sound *first)
{
    if (sound->kind != BBC_SIMPLE || sound->notes->len != 1 || sound->takes_any_channel ||
        sound->listing_ticks)
        return false;
    const bbc_note *note = bbc_note_at(sound, 0);
    return note->voice == BBC_STEADY && note->duration && !note->sync && !note->hold &&
           !note->is_fixed && note->pitch == sound->pitch && sound->rank == first->rank &&
           bbc_sound_channels(sound) == bbc_sound_channels(first);
}

static bbc_solo find_solo(const bbc_bank *bank, const bbc_settings *settings,
                          const bbc_features *uses)
{
    if (settings->uses_osword || settings->allows_interrupts ||
        settings->controls[BBC_CONTROL_VOLUME] || uses->buses || uses->banks || !bank->sounds->len)
        return BBC_NOT_SOLO;
    bool is_notes = !settings->is_equal_tempered, is_vgm = true;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        is_notes &= is_solo_note(bbc_sound_at(bank, i), bbc_sound_at(bank, 0));
        is_vgm &= bbc_sound_at(bank, i)->kind == BBC_VGM;
    }
    return is_vgm ? BBC_SOLO_VGM : is_notes ? BBC_SOLO_NOTES : BBC_NOT_SOLO;
}

bbc_features bbc_find_features(const bbc_bank *bank, const bbc_settings *settings)
{
    bbc_features uses = {
        .buses = settings->controls[BBC_CONTROL_BUS_VOLUME] || settings->controls[BBC_CONTROL_FADE],
        .banks = bank->overlay_count > 0,
    };
    for (unsigned i = 0; i < bank->sounds->len; i++)
        add_sound(&uses, bbc_sound_at(bank, i));
    uses.slides = has_slides(bank, &uses);
    uses.pitch_table = uses.slides || bank->frames->len || settings->is_equal_tempered;
    // A driver that is itself in sideways RAM, or whose buffer is, would page that out.
    uses.paging = uses.banks && settings->origin < BBC_SIDEWAYS &&
                  settings->vgm_buffer + BBC_VGM_BUFFER_BYTES <= BBC_SIDEWAYS;
    uses.solo = find_solo(bank, settings, &uses);
    if (uses.solo == BBC_SOLO_NOTES)
        uses.solo_channel = bbc_note_at(bbc_sound_at(bank, 0), 0)->channel;
    return uses;
}

// The ID that the first sound of this kind has, or would have.
static int first_of(const bbc_bank *bank, bbc_kind kind)
{
    unsigned index = 0;
    while (index < bank->sounds->len && bbc_sound_at(bank, index)->kind < kind)
        index++;
    return (int)index + 1;
}

static void define_players(asm6502 *assembler, const bbc_bank *bank, bbc_features uses)
{
    int effects = first_of(bank, BBC_EFFECT), tunes = first_of(bank, BBC_TUNE);
    int sequences = first_of(bank, BBC_SEQUENCE);
    int vgms = first_of(bank, BBC_VGM), end = (int)bank->sounds->len + 1;
    asm6502_define(assembler, "FIRST_EFFECT", effects);
    asm6502_define(assembler, "FIRST_TUNE", tunes);
    asm6502_define(assembler, "FIRST_SEQUENCE", sequences);
    asm6502_define(assembler, "FIRST_VGM", vgms);
    asm6502_define(assembler, "SOUND_END", end);
    asm6502_define(assembler, "USE_EFFECTS", tunes > effects);
    asm6502_define(assembler, "USE_TUNES", sequences > tunes);
    asm6502_define(assembler, "USE_ODD_WAITS", !!(uses.needs & BBC_NEEDS_ODD_WAITS));
    asm6502_define(assembler, "USE_LONG_NOTES", !!(uses.needs & BBC_NEEDS_LONG_NOTES));
    asm6502_define(assembler, "USE_TUNE_CALLS", !!(uses.needs & BBC_NEEDS_TUNE_CALLS));
    asm6502_define(assembler, "USE_SEQUENCES", vgms > sequences);
    asm6502_define(assembler, "USE_CLOCKED_NOISE", !!(uses.needs & BBC_NEEDS_CLOCKED_NOISE));
    asm6502_define(assembler, "CALL_DEPTH", BBC_CALL_DEPTH);
    asm6502_define(assembler, "USE_VGM", end > vgms);
    asm6502_define(assembler, "MANY_FRAMES", bbc_has_many_frames(bank));
    asm6502_define(assembler, "USE_FRAMES", bank->frames->len > 0);
}

void bbc_define_features(asm6502 *assembler, const bbc_bank *bank, const bbc_settings *settings)
{
    bbc_features uses = bbc_find_features(bank, settings);
    define_players(assembler, bank, uses);
    asm6502_define(assembler, "USE_QUEUES", uses.queues);
    asm6502_define(assembler, "USE_FLUSHES", uses.flushes);
    asm6502_define(assembler, "USE_SYNC", uses.syncs);
    asm6502_define(assembler, "USE_HOLDS", uses.holds);
    asm6502_define(assembler, "USE_SEVERAL_NOTES", uses.several_notes);
    asm6502_define(assembler, "USE_SEVERAL_CHANNELS", uses.several_channels);
    asm6502_define(assembler, "USE_ANY_CHANNEL", uses.any_channel);
    asm6502_define(assembler, "USE_ENVELOPES", bank->envelopes->len > 0);
    asm6502_define(assembler, "USE_HIGH_LEVELS", has_high_levels(bank));
    asm6502_define(assembler, "USE_ODD_STEPS", bbc_has_odd_steps(bank));
    asm6502_define(assembler, "USE_LOOPED_SWEEPS", bbc_has_looped_sweeps(bank));
    asm6502_define(assembler, "USE_VARIANTS", bbc_count_variants(bank) > 0);
    asm6502_define(assembler, "LISTING_SLOTS", (int32_t)bank->slot_count);
    asm6502_define(assembler, "ALLOW_INTERRUPTS", settings->allows_interrupts);
    asm6502_define(assembler, "USE_SLIDES", uses.slides);
    asm6502_define(assembler, "USE_PITCH_TABLE", uses.pitch_table);
    asm6502_define(assembler, "USE_PLAY_VOLUME", settings->controls[BBC_CONTROL_VOLUME]);
    asm6502_define(assembler, "USE_BUS_VOLUME", settings->controls[BBC_CONTROL_BUS_VOLUME]);
    asm6502_define(assembler, "USE_FADES", settings->controls[BBC_CONTROL_FADE]);
    asm6502_define(assembler, "USE_BANKS", uses.banks);
    asm6502_define(assembler, "USE_PAGING", uses.paging);
    asm6502_define(assembler, "BANK_COUNT", (int32_t)bbc_listed_banks(bank));
    asm6502_define(assembler, "IS_SOLO", uses.solo != BBC_NOT_SOLO);
    asm6502_define(assembler, "SOLO_CHANNEL", (int32_t)uses.solo_channel);
}
