// The project's settings, and the features that its sounds call for.
#include "targets/vcs/program.h"

enum { RAM_END = VCS_RAM_START + VCS_RAM_SIZE, RETURN_ADDRESS_BYTES = 2, DEEPEST_STACK_BYTES = 4 };

// Tunes without a priority of their own come before every effect.
enum { TUNE_PRIORITY = 256 };

unsigned vcs_plan_tracks(const vcs_plan *plan)
{
    return TIA_CHANNELS + plan->borrows;
}

unsigned vcs_plan_ram_bytes(const vcs_plan *plan)
{
    return vcs_plan_tracks(plan) * VCS_RAM_PER_TRACK + (plan->borrows ? VCS_BORROW_RAM : 0);
}

int vcs_plan_track(const vcs_plan *plan, const vcs_sound *sound, unsigned part)
{
    int channel = sound->channel;
    if (sound->part_count > 1 || (sound->is_tune && channel == VCS_ANY_CHANNEL))
        channel = (int)part;
    return channel == 1 && sound->is_tune && plan->borrows ? VCS_TUNE_TRACK : channel;
}

static int priority_of(const vcs_plan *plan, const vcs_sound *sound)
{
    // With borrowing, tunes always outrank effects: an effect borrows a channel, and ends no tune.
    bool is_above_effects = sound->is_tune && (plan->borrows || !sound->has_priority);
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

static void read_sounds(vcs_plan *plan, const target_build *build, diagnostics *diag)
{
    for (unsigned i = 0; i < build->model->sound_count; i++) {
        const machine_sound *model = build->model->sounds[i];
        const project_sound *source = model->declared;
        vcs_sound *sound = vcs_sound_read(&(vcs_reader){
            .proj = build->proj,
            .model = model,
            .timing = vcs_timing_of(plan->is_pal),
            .allows_short_bytes = plan->short_messages == AUTOMATIC_ON,
            .decibels = project_sound_decibels(build->proj, model),
            .cents = model->keys.pitch.value,
            .diag = diag,
        });
        if (!sound)
            continue;
        if (sound->routine && plan->routine)
            report_error(diag, source->at,
                         "'%s' is a second routine, and the driver has one ID for that; keep one",
                         source->name);
        if (sound->written && sound->has_short_messages && plan->short_messages == AUTOMATIC_OFF)
            report_error(diag, source->at,
                         "'%s' has a VOLUME or a STEP; write updates instead, or "
                         "allow 'short-messages'",
                         source->name);
        plan->routine = MAX(plan->routine, sound->routine);
        g_ptr_array_add(plan->sounds, sound);
    }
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

static void check_ram(const vcs_plan *plan, position at, diagnostics *diag)
{
    int stack = plan->has_play || plan->routine ? DEEPEST_STACK_BYTES : RETURN_ADDRESS_BYTES;
    int bytes = (int)vcs_plan_ram_bytes(plan), highest = RAM_END - stack - bytes;
    if (plan->ram > highest)
        report_error(diag, at,
                     "the driver's %d bytes from $%02X leave no room for its %d of stack; "
                     "use $%02X or lower",
                     bytes, plan->ram, stack, highest);
}

vcs_plan vcs_plan_read(const target_build *build, diagnostics *diag)
{
    const machine_keys *settings = &build->model->settings;
    vcs_plan plan = {
        .is_pal = settings->region.value == REGION_PAL,
        .ram = settings->ram.value,
        .dialect = (asm6502_dialect)settings->assembler.value,
        .short_messages = (automatic)settings->short_messages.value,
        .sounds = g_ptr_array_new_with_free_func((GDestroyNotify)vcs_sound_free),
    };
    read_sounds(&plan, build, diag);
    choose_features(&plan, settings, diag);
    check_sounds(&plan, diag);
    check_ram(&plan, settings->ram.from.at, diag);
    return plan;
}
