// The bbc block's settings, and each sound in turn.
#include "targets/bbc/basic.h"
#include "targets/bbc/overlays.h"
#include "targets/bbc/pitch.h"
#include "targets/bbc/program.h"
#include "targets/bbc/sources.h"
#include "targets/tonal/level.h"

static void read_driver(const machine_keys *keys, bbc_settings *settings, diagnostics *diag)
{
    settings->uses_osword = keys->driver.value;
    settings->is_equal_tempered = keys->tuning.value;
    settings->update = (bbc_update)keys->update.value;
    if (settings->uses_osword && !GIVEN(keys->update))
        settings->update = BBC_UPDATE_POLLED;
    if (settings->uses_osword && settings->update <= BBC_UPDATE_VSYNC)
        report_error(diag, keys->update.from.at,
                     "OSWORD is not safe inside an interrupt; with 'driver: mos', use polled or "
                     "manual in place of %s",
                     keys->update.from.text);
    settings->allows_interrupts = keys->allow_interrupts.value && !settings->uses_osword;
    if (settings->allows_interrupts && settings->update <= BBC_UPDATE_VSYNC)
        report_error(
            diag, keys->allow_interrupts.from.at,
            "a driver that runs in an interrupt cannot allow others; set 'update' to polled "
            "or manual");
    if (settings->uses_osword && settings->is_equal_tempered)
        report_error(diag, keys->tuning.from.at,
                     "the operating system has its own tuning; remove 'tuning' or 'driver: mos'");
}

static void read_settings(const machine_keys *keys, bbc_bank *bank, diagnostics *diag)
{
    bbc_settings *settings = &bank->settings;
    settings->at = keys->from.at;
    read_driver(keys, settings, diag);
    for (unsigned i = 0; i < keys->bbc_controls.count; i++)
        settings->controls[keys->bbc_controls.items[i].value] = true;
    bbc_read_memory(keys, settings, diag);
    bbc_read_envelopes(&keys->envelopes.from, &bank->shared, diag);

    source_span ping = keys->volume_keys.ping.from;
    settings->ping_counts = bbc_counts(keys->volume_keys.every, 1, diag);
    settings->ping = ping.text ? project_find_sound(bank->proj, ping, diag) : NULL;
    if (settings->ping && !(settings->ping->machines & ON_BBC))
        report_error(diag, ping.at, "'%s' is not built for bbc; add that to its 'targets'",
                     ping.text);
}

static void read_sound(bbc_bank *bank, bbc_sound *sound, diagnostics *diag)
{
    sound->delay = bbc_counts(sound->model->keys.delay, 0, diag);
    if (sound->model->source & FROM_SCORE)
        bbc_compile_tune(bank, sound, diag);
    else if (sound->model->source == FROM_VGM)
        bbc_compile_vgm(bank, sound, diag);
    else
        bbc_compile_effect(bank, sound, diag);
    bool is_silent =
        sound->model->source != FROM_SYNTH && !bbc_soften(BBC_LOUDEST, sound->decibels);
    tonal_check_volume(sound->model, MACHINE_BBC, sound->decibels, is_silent, true, diag);
    sound->overlay = bbc_choose_overlay(bank, sound->source);
    bank->note_count += bbc_overlay_of_notes(sound) ? 0 : sound->notes->len;
}

static bool check_room(const bbc_bank *bank, const project_sound *latest, diagnostics *diag)
{
    const struct {
        unsigned count, most;
        const char *what;
    } limits[] = {
        {bank->sounds->len, BBC_MOST_SOUNDS, "sounds"},
        {bank->note_count, BBC_MOST_NOTES, "SOUND statements, layers and tunes' note lengths"},
        {bank->envelopes->len, BBC_MOST_ENVELOPES, "different envelopes"},
        {bank->frames->len, BBC_MOST_FRAMES, "different layers"},
        {bbc_count_variants(bank), BBC_MOST_VARIANTS, "variants"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (limits[i].count > limits[i].most)
            return report_error(diag, latest->at,
                                "with '%s' there are %u %s, and the BBC Micro's driver holds %u; "
                                "remove some, or make a project for each part of the game",
                                latest->name, limits[i].count, limits[i].what, limits[i].most);
    }
    return true;
}

bbc_bank *bbc_read_project(const target_build *build, diagnostics *diag)
{
    bbc_bank *bank = bbc_bank_new(build->proj);
    read_settings(&build->model->settings, bank, diag);
    bbc_read_banks(bank, &build->model->settings, diag);
    for (unsigned i = 0; i < build->model->sound_count; i++) {
        bbc_sound *sound = bbc_bank_add_sound(bank, build->model->sounds[i]);
        read_sound(bank, sound, diag);
        if (!check_room(bank, sound->source, diag))
            break;
    }
    bbc_bank_number(bank);
    bbc_choose_listing_slots(bank);
    if (!diagnostics_error_count(diag))
        bbc_lay_out_overlays(bank, diag);
    return bank;
}
