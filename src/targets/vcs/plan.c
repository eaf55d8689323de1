// The project's settings, and the features that its sounds call for.
#include "targets/vcs/program.h"

// Tunes without a priority of their own come before every effect.
enum { TUNE_PRIORITY = 256 };

void vcs_plan_clear(vcs_plan *plan)
{
    g_ptr_array_unref(plan->sounds);
    g_ptr_array_unref(plan->songs);
    g_ptr_array_unref(plan->effects);
    g_clear_pointer(&plan->banks, vcs_banks_unref);
}

bool vcs_plan_has_effect_tracks(const vcs_plan *plan)
{
    return plan->effects->len || !plan->songs->len;
}

const vcs_sound *vcs_plan_routine(const vcs_plan *plan)
{
    for (unsigned i = 0; i < plan->sounds->len; i++) {
        if (((const vcs_sound *)plan->sounds->pdata[i])->routine)
            return plan->sounds->pdata[i];
    }
    return NULL;
}

unsigned vcs_plan_voices(const vcs_plan *plan)
{
    unsigned voices = 1;
    for (unsigned i = 0; i < plan->songs->len; i++) {
        const vcs_sound *sound = plan->songs->pdata[i];
        voices = MAX(voices, vcs_sound_first_channel(sound) + sound->part_count);
    }
    return voices;
}

vcs_bank_set vcs_plan_first_set(const vcs_plan *plan)
{
    return plan->banks ? g_array_index(plan->banks->sets, vcs_bank_set, 0) : 1;
}

unsigned vcs_plan_bank_count(const vcs_plan *plan)
{
    return plan->banks ? plan->banks->count : 1;
}

bool vcs_plan_is_song(const vcs_plan *plan, const vcs_sound *sound)
{
    return plan->songs->len && sound->song;
}

unsigned vcs_plan_tracks(const vcs_plan *plan)
{
    return (vcs_plan_has_effect_tracks(plan) ? TIA_CHANNELS : 0) +
           (plan->borrows || plan->songs->len);
}

int vcs_plan_track(const vcs_plan *plan, const vcs_sound *sound, unsigned part)
{
    if (vcs_plan_is_song(plan, sound))
        return (int)vcs_plan_tracks(plan) - 1;
    int channel = sound->channel;
    if (sound->part_count > 1 || (sound->is_tune && channel == VCS_ANY_CHANNEL))
        channel = (int)part;
    return channel == 1 && sound->is_tune && plan->borrows ? VCS_TUNE_TRACK : channel;
}

static int priority_of(const vcs_plan *plan, const vcs_sound *sound)
{
    // With borrowing, tunes always outrank effects: an effect borrows a channel, and ends no tune.
    bool is_above_effects =
        sound->is_tune && !plan->songs->len && (plan->borrows || !sound->has_priority);
    return sound->priority + (is_above_effects ? TUNE_PRIORITY : 0);
}

unsigned vcs_plan_rank(const vcs_plan *plan, const vcs_sound *sound)
{
    bool is_counted[2 * TUNE_PRIORITY] = {0};
    unsigned rank = 1;
    for (unsigned i = 0; i < plan->sounds->len; i++) {
        int priority = priority_of(plan, plan->sounds->pdata[i]);
        rank += priority < priority_of(plan, sound) && !is_counted[priority];
        is_counted[priority] = true;
    }
    return rank;
}

static void read_sounds(vcs_plan *plan, const target_build *build, unsigned bank, diagnostics *diag)
{
    for (unsigned i = 0; i < build->model->sound_count; i++) {
        const machine_sound *model = build->model->sounds[i];
        const project_sound *source = model->declared;
        unsigned banks = plan->banks ? plan->banks->members[source->index] : 1;
        if (!(banks >> bank & 1))
            continue;
        vcs_sound *sound = vcs_sound_read(&(vcs_reader){
            .proj = build->proj,
            .model = model,
            .timing = vcs_timing_of(plan->region),
            .fitted_timing = vcs_first_timing(&build->model->settings),
            .allows_short_bytes = plan->short_messages == AUTOMATIC_ON,
            .decibels = project_sound_decibels(build->proj, model),
            .cents = model->keys.pitch.value,
            .diag = diag,
        });
        if (!sound)
            continue;
        sound->bank = bank;
        sound->has_copies = banks != 1U << bank;
        if (sound->routine && sound->has_copies)
            report_error(diag, source->at,
                         "'%s' is a routine, which has one ID; list it in one bank", source->name);
        else if (sound->routine && vcs_plan_routine(plan))
            report_error(diag, source->at,
                         "'%s' is a second routine, and the driver has one ID for that; keep one",
                         source->name);
        if (sound->written && sound->has_short_messages && plan->short_messages == AUTOMATIC_OFF)
            report_error(diag, source->at,
                         "'%s' has a VOLUME or a STEP; write updates instead, or "
                         "allow 'short-messages'",
                         source->name);
        g_ptr_array_add(plan->sounds, sound);
    }
}

static bool fits_pages(const vcs_plan *plan, unsigned bank)
{
    g_autoptr(diagnostics) ignored = diagnostics_new();
    g_autoptr(GPtrArray) sounds = vcs_sounds_of_bank(plan->sounds, bank);
    vcs_layout *layout = vcs_layout_new(sounds, plan->short_messages != AUTOMATIC_OFF, ignored);
    if (layout)
        vcs_layout_free(layout);
    return layout;
}

// The driver plays plain tunes while they fit, since it needs less RAM and time. Controls tell
// tunes from effects by their track, and so need the player.
static bool wants_player(const vcs_plan *plan, automatic setting)
{
    bool has_tune = false, needs_player = false;
    for (unsigned i = 0; i < plan->sounds->len; i++) {
        const vcs_sound *sound = plan->sounds->pdata[i];
        has_tune |= sound->song != NULL;
        needs_player |= sound->song && (sound->needs_player || plan->controls);
    }
    if (setting != AUTOMATIC_AUTO || !has_tune || needs_player)
        return has_tune && setting != AUTOMATIC_OFF;
    for (unsigned bank = 0; bank < vcs_plan_bank_count(plan); bank++)
        needs_player |= !fits_pages(plan, bank);
    return needs_player;
}

static void share_out_sounds(vcs_plan *plan, bool has_player)
{
    for (unsigned i = 0; i < plan->sounds->len; i++) {
        vcs_sound *sound = plan->sounds->pdata[i];
        g_ptr_array_add(has_player && sound->song ? plan->songs : plan->effects, sound);
    }
}

static void choose_player_features(vcs_plan *plan, const machine_keys *settings, diagnostics *diag)
{
    for (unsigned i = 0; i < plan->songs->len; i++)
        plan->guards |= vcs_plan_rank(plan, plan->songs->pdata[i]) > 1;
    plan->has_play = settings->auto_channel.value == AUTOMATIC_AUTO
                         ? plan->guards || plan->effects->len
                         : settings->auto_channel.value == AUTOMATIC_ON;
    if (settings->borrow.value == AUTOMATIC_OFF && plan->effects->len)
        report_warning(
            diag, settings->borrow.from.at,
            "effects always borrow the music player's channels; remove 'borrow', and give "
            "a tune a 'priority' to keep lesser effects out");
    if (plan->songs->len > VCS_MOST_SONGS)
        report_error(
            diag, ((vcs_sound *)plan->songs->pdata[VCS_MOST_SONGS])->source->at,
            "the music player has IDs for %d tunes; leave vcs out of some tunes' 'targets'",
            VCS_MOST_SONGS);
}

static void choose_features(vcs_plan *plan, const machine_keys *settings, diagnostics *diag)
{
    bool has_effect = false, has_duet = false, has_tune_on_1 = false, has_priority = false;
    for (unsigned i = 0; i < plan->sounds->len; i++) {
        const vcs_sound *sound = plan->sounds->pdata[i];
        has_effect |= !sound->is_tune;
        has_tune_on_1 |= sound->is_tune && (sound->part_count > 1 || sound->channel == 1);
        has_duet |= sound->part_count > 1 && sound->is_tune;
        has_priority |= sound->has_priority;
    }
    int borrow = settings->borrow.value, auto_channel = settings->auto_channel.value;
    plan->borrows = borrow == AUTOMATIC_AUTO ? has_effect && has_tune_on_1 : borrow == AUTOMATIC_ON;
    plan->has_play = auto_channel == AUTOMATIC_AUTO ? has_priority || plan->borrows
                                                    : auto_channel == AUTOMATIC_ON;
    plan->solos_end_duets = plan->borrows || (has_duet && !has_effect);
    if (plan->borrows && !plan->has_play)
        report_error(diag, settings->auto_channel.from.at,
                     "borrowing a channel from a tune needs 'auto-channel'; add 'borrow: false'");
}

static void check_sounds(const vcs_plan *plan, diagnostics *diag)
{
    bool has_too_many_ranks = false;
    for (unsigned i = 0; i < plan->sounds->len && !has_too_many_ranks; i++) {
        const vcs_sound *sound = plan->sounds->pdata[i];
        has_too_many_ranks = plan->has_play && vcs_plan_rank(plan, sound) > VCS_MOST_RANK;
        if (has_too_many_ranks)
            report_error(diag, sound->source->at,
                         "the 2600 tells %d priorities apart; give '%s' one that another sound has",
                         VCS_MOST_RANK, sound->source->name);
        if (plan->borrows && !sound->is_tune && vcs_plan_track(plan, sound, 0) == 0)
            report_warning(diag, sound->source->at,
                           "'%s' needs channel 0, which tunes do not lend, so it cannot play over "
                           "one; add 'channel: 1'",
                           sound->source->name);
    }
}

static void check_controls(const vcs_plan *plan, const machine_keys *settings, diagnostics *diag)
{
    position at = settings->vcs_controls.from.at;
    bool has_tune_as_messages = false;
    for (unsigned i = 0; i < plan->effects->len; i++)
        has_tune_as_messages |= ((const vcs_sound *)plan->effects->pdata[i])->song != NULL;
    if (plan->controls && has_tune_as_messages)
        report_error(diag, at,
                     "with 'controls', tunes need the music player; remove 'music-player'");
    else if (plan->controls && plan->borrows)
        report_error(diag, at,
                     "with 'controls', only the music player lends channels; add 'borrow: false'");
    else if (plan->controls & VCS_CONTROL_FADE && !plan->songs->len &&
             !diagnostics_error_count(diag))
        report_error(diag, at,
                     "'fade' is for tunes, and the project has none; remove it, or give a sound "
                     "'bus: music'");
}

vcs_plan vcs_plan_read(const target_build *build, vcs_region region, automatic music_player,
                       diagnostics *diag)
{
    const machine_keys *settings = &build->model->settings;
    vcs_plan plan = {
        .region = region,
        .ram = settings->ram.value,
        .ram_symbol = settings->ram.symbol,
        .banks = vcs_banks_read(build, diag),
        .dialect = (asm6502_dialect)settings->assembler.value,
        .short_messages = (automatic)settings->short_messages.value,
        .sounds = g_ptr_array_new_with_free_func((GDestroyNotify)vcs_sound_free),
        .songs = g_ptr_array_new(),
        .effects = g_ptr_array_new(),
        .most_rom = (unsigned)settings->rom.value,
        .ram_at = settings->ram.from.at,
    };
    for (unsigned i = 0; i < settings->vcs_controls.count; i++)
        plan.controls |= 1U << settings->vcs_controls.items[i].value;
    for (unsigned bank = 0; bank < vcs_plan_bank_count(&plan); bank++)
        read_sounds(&plan, build, bank, diag);
    share_out_sounds(&plan, wants_player(&plan, music_player));
    (plan.songs->len ? choose_player_features : choose_features)(&plan, settings, diag);
    check_sounds(&plan, diag);
    check_controls(&plan, settings, diag);
    return plan;
}
