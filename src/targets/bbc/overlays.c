#include "targets/bbc/overlays.h"

bool bbc_wants_bank_files(const project *proj, const machine_keys *keys)
{
    bool has_console =
        project_has_target(proj, MACHINE_PS1) || project_has_target(proj, MACHINE_DREAMCAST);
    return keys->bank_files.value == AUTOMATIC_AUTO ? !has_console
                                                    : keys->bank_files.value == AUTOMATIC_ON;
}

static bool is_taken_beside(const bbc_bank *bank, unsigned file, unsigned overlay)
{
    const GArray *sets = bank->banks->sets;
    for (unsigned i = 0; i < sets->len; i++) {
        const bank_set *set = &g_array_index(sets, bank_set, i);
        for (unsigned other = 0; other < file && bank_set_has(set, file); other++) {
            if (bank_set_has(set, other) && bank->overlay_of_bank[other] == overlay)
                return true;
        }
    }
    return false;
}

void bbc_read_banks(bbc_bank *bank, const machine_keys *keys, diagnostics *diag)
{
    bank->banks = project_read_banks(bank->proj, PROJECT_MOST_BANKS, diag);
    for (unsigned file = 0; file < bank->banks->count && bbc_wants_bank_files(bank->proj, keys);
         file++) {
        const project_bank *declared = &bank->banks->items[file];
        if (declared->is_always_loaded)
            continue;
        unsigned overlay = 1;
        while (is_taken_beside(bank, file, overlay))
            overlay++;
        if (overlay > BBC_MOST_OVERLAYS) {
            report_error(diag, declared->at,
                         "the BBC Micro's driver holds %d banks at once, and has no place left for "
                         "'%s'; join some, or make them 'always'",
                         BBC_MOST_OVERLAYS, declared->name);
            return;
        }
        bank->overlay_of_bank[file] = (uint8_t)overlay;
        bank->overlay_count = MAX(bank->overlay_count, overlay);
    }
}

unsigned bbc_first_bank_of(const bbc_bank *bank, const project_sound *sound)
{
    return bank_set_next(&bank->banks->members[sound->index], 0);
}

unsigned bbc_choose_overlay(const bbc_bank *bank, const project_sound *sound)
{
    unsigned overlay = bank->overlay_of_bank[bbc_first_bank_of(bank, sound)];
    EACH_BANK (file, &bank->banks->members[sound->index]) {
        if (bank->overlay_of_bank[file] != overlay)
            return 0;
    }
    return overlay;
}

bool bbc_file_has(const bbc_bank *bank, unsigned file, const bbc_sound *sound)
{
    return sound->overlay && bank_set_has(&bank->banks->members[sound->source->index], file);
}

unsigned bbc_listed_banks(const bbc_bank *bank)
{
    return bank->overlay_count ? bank->proj->keys.banks.count : 0;
}

bool bbc_starts_loaded(const bbc_bank *bank, unsigned file)
{
    return bank_set_has(&g_array_index(bank->banks->sets, bank_set, 0), file);
}

static bool uses_voice(const bbc_sound *sound, bbc_voice voice, unsigned index)
{
    for (unsigned i = 0; i < sound->notes->len; i++) {
        if (bbc_note_at(sound, i)->voice == voice && bbc_note_at(sound, i)->voice_index == index)
            return true;
    }
    return false;
}

unsigned bbc_overlay_of_voice(const bbc_bank *bank, bbc_voice voice, unsigned index)
{
    // osword.s remembers by their numbers which envelopes the operating system has.
    if (!bank->overlay_count || bank->settings.uses_osword)
        return 0;
    unsigned overlay = 0;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        if (!uses_voice(sound, voice, index))
            continue;
        if (!bbc_overlay_of_notes(sound) || (overlay && overlay != sound->overlay))
            return 0;
        overlay = sound->overlay;
    }
    return overlay;
}

bool bbc_file_has_voice(const bbc_bank *bank, unsigned file, bbc_voice voice, unsigned index)
{
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        if (bbc_file_has(bank, file, sound) && uses_voice(sound, voice, index))
            return bbc_overlay_of_voice(bank, voice, index) != 0;
    }
    return false;
}

static bbc_overlay room_for(const bbc_bank *bank, unsigned file)
{
    bbc_overlay room = {0};
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        const bbc_sound *sound = bbc_sound_at(bank, i);
        if (bbc_file_has(bank, file, sound) && bbc_overlay_of_notes(sound))
            room.note_count += sound->notes->len;
    }
    for (unsigned i = 0; i < bank->envelopes->len; i++)
        room.envelope_count += bbc_file_has_voice(bank, file, BBC_ENVELOPE, i);
    return room;
}

void bbc_lay_out_overlays(bbc_bank *bank, diagnostics *diag)
{
    bbc_overlay *overlays = bank->overlays;
    overlays[0] = (bbc_overlay){.first_note = 1, .note_count = bank->note_count};
    for (unsigned i = 0; i < bank->envelopes->len; i++)
        overlays[0].envelope_count += !bbc_overlay_of_voice(bank, BBC_ENVELOPE, i);
    unsigned notes = bank->note_count;
    for (unsigned file = 0; file < bbc_listed_banks(bank); file++) {
        bbc_overlay room = room_for(bank, file), *overlay = &overlays[bank->overlay_of_bank[file]];
        notes += MAX(overlay->note_count, room.note_count) - overlay->note_count;
        overlay->note_count = MAX(overlay->note_count, room.note_count);
        overlay->envelope_count = MAX(overlay->envelope_count, room.envelope_count);
        if (notes > BBC_MOST_NOTES) {
            report_error(
                diag, bank->banks->items[file].at,
                "with '%s' there can be %u SOUND statements, layers and tunes' note lengths "
                "at once, and the BBC Micro's driver holds %d; split the bank",
                bank->banks->items[file].name, notes, BBC_MOST_NOTES);
            return;
        }
    }
    for (unsigned i = 1; i <= bank->overlay_count; i++) {
        overlays[i].first_note = overlays[i - 1].first_note + overlays[i - 1].note_count;
        overlays[i].first_envelope =
            overlays[i - 1].first_envelope + overlays[i - 1].envelope_count;
    }
}
