#include "targets/tonal/fit/search.h"

#include "targets/tonal/fit/content.h"
#include "targets/tonal/fit/path.h"

#include <math.h>

// The chips have few levels, so a recording that is quieter than this, against the chip's loudest,
// keeps only a share of the rest of the difference, down to a limit.
static const double TRUE_LEVEL_DB = -3, QUIET_SHARE = 0.25, QUIETEST_DB = -7;
static const double SILENT_AMPLITUDE = 2e-4; // -74 dB, which allows for dither
// A second part takes a channel from other sounds, so it must add this much closeness.
static const double SECOND_PART_GAIN = 0.09;

enum { SECOND_PART_BYTES = 6 };

static fit_goal goal_of(const analysis *heard, const search_request *request)
{
    const fit_chip *chip = heard->tones->chip;
    fit_goal goal = {heard, MIN(heard->count, (unsigned)ceil(request->seconds * chip->frame_rate)),
                     .price = (float)request->price};
    for (unsigned i = 0; i < goal.count; i++) {
        if (heard->frames[i].amplitude > heard->frames[goal.loudest].amplitude)
            goal.loudest = i;
    }
    double loudest = heard->frames[goal.loudest].amplitude, full = chip->swings[FIT_LEVELS - 1] / 2;
    if (loudest < SILENT_AMPLITUDE || request->decibels <= chip->silent_db)
        return goal;
    double decibels = MIN(0, 20 * log10(loudest / full));
    if (decibels < TRUE_LEVEL_DB)
        decibels = MAX(QUIETEST_DB, TRUE_LEVEL_DB + QUIET_SHARE * (decibels - TRUE_LEVEL_DB));
    double wanted = full * pow(10, MIN(0, decibels + request->decibels) / 20);
    goal.gain = (float)(MAX(wanted, chip->swings[1] / 2) / loudest);
    return goal;
}

static double cost_of(part_path path)
{
    return path.difference + path.changes;
}

static bool is_heard(const fit_goal *goal, const part_step *steps)
{
    for (unsigned i = 0; i < goal->count; i++) {
        if (steps[i].level)
            return true;
    }
    return false;
}

// The steps of a solo that fall to one part, which is silent in the rest. Where both parts have a
// wave, it is the first's.
static part_step *share_of(const fit_goal *goal, fit_choice choice, const part_step *solo,
                           unsigned part)
{
    part_step *steps = g_memdup2(solo, goal->count * sizeof *solo);
    for (unsigned i = 0; i < goal->count; i++) {
        unsigned wave = fit_tone_at(goal->heard->tones->chip, solo[i].tone)->wave;
        if ((choice.waves[0] >> wave & 1) == part)
            steps[i].level = 0;
    }
    return steps;
}

// The part that has more of a solo.
static unsigned leading_part(const fit_goal *goal, part_step *const *shares)
{
    double lead = 0;
    for (unsigned i = 0; i < goal->count; i++)
        lead +=
            goal->heard->frames[i].amplitude * (float)(!!shares[1][i].level - !!shares[0][i].level);
    return lead > 0;
}

// Adds a second part to the first's share of the solo, and then searches each again beside the
// other. False if that is no better.
static bool find_duet(const fit_goal *goal, fit_choice choice, part_step *const *shares,
                      part_path solo, part_path *duet)
{
    unsigned first = leading_part(goal, shares), second = 1 - first;
    part_path draft = find_path(goal, choice.waves[second], shares[first], true);
    g_autofree part_step *drafted = draft.steps;
    if (!is_heard(goal, drafted))
        return false;
    duet[first] = find_path(goal, choice.waves[first], drafted, false);
    duet[second] = find_path(goal, choice.waves[second], duet[first].steps, false);
    return is_heard(goal, duet[0].steps) && is_heard(goal, duet[1].steps) &&
           cost_of(duet[second]) + duet[first].changes + SECOND_PART_BYTES * goal->price <
               cost_of(solo);
}

// A rest keeps the tone before it, or else the first that is heard, which takes the fewest bytes.
static GArray *frames_of(const fit_goal *goal, const part_step *steps)
{
    GArray *frames = g_array_new(false, false, sizeof(fit_frame));
    unsigned held = 0;
    while (held + 1 < goal->count && !steps[held].level)
        held++;
    for (unsigned i = 0; i < goal->count; i++) {
        held = steps[i].level ? i : held;
        const fit_tone *tone = fit_tone_at(goal->heard->tones->chip, steps[held].tone);
        g_array_append_val(frames, ((fit_frame){tone->wave, tone->divider, steps[i].level}));
    }
    return frames;
}

static void find_parts(const fit_goal *goal, const search_request *request, fitted_sound *fitted)
{
    fit_choice choice = request->choice;
    // A solo has one tone at a time, which may be either part's.
    part_path solo = find_path(goal, choice.waves[0] | choice.waves[1], NULL, false);
    part_path duet[FIT_PARTS] = {0};
    part_step *shares[] = {share_of(goal, choice, solo.steps, 0),
                           share_of(goal, choice, solo.steps, 1)};
    fitted->closeness = measure_closeness(goal, solo.steps, NULL);
    double needed = fitted->closeness + (request->wants_two_parts ? 0 : SECOND_PART_GAIN);
    bool has_duet = needed < 1 && choice.waves[1] && request->most_parts > 1 &&
                    find_duet(goal, choice, shares, solo, duet);
    double together = has_duet ? measure_closeness(goal, duet[0].steps, duet[1].steps) : 0;
    has_duet = has_duet && together > needed;
    if (has_duet)
        fitted->closeness = together;
    for (unsigned i = 0; i < FIT_PARTS; i++) {
        const part_step *steps = has_duet ? duet[i].steps : shares[i];
        fitted->parts[i] = is_heard(goal, steps) ? frames_of(goal, steps) : NULL;
        g_free(duet[i].steps);
        g_free(shares[i]);
    }
    g_free(solo.steps);
}

static void drop_silent_end(fitted_sound *fitted)
{
    unsigned end = 1;
    for (unsigned part = 0; part < FIT_PARTS; part++) {
        for (unsigned i = 0; fitted->parts[part] && i < fitted->parts[part]->len; i++)
            end = fit_frame_at(fitted->parts[part], i)->level ? MAX(end, i + 1) : end;
    }
    for (unsigned part = 0; part < FIT_PARTS; part++) {
        if (fitted->parts[part])
            g_array_set_size(fitted->parts[part], end);
    }
}

void search_frames(const analysis *heard, const search_request *request, fitted_sound *fitted)
{
    fit_goal goal = goal_of(heard, request);
    if (goal.gain > 0) {
        find_parts(&goal, request, fitted);
    } else {
        g_autofree part_step *silence = g_new0(part_step, goal.count);
        fitted->parts[0] = frames_of(&goal, silence);
        fitted->closeness = heard->frames[goal.loudest].amplitude < SILENT_AMPLITUDE;
    }
    fitted->content = find_content(heard, goal.count);
    fitted->is_cut = goal.count < heard->count;
    fitted->loop.start = heard->loop_start < (int)goal.count ? heard->loop_start : 0;
    if (fitted->loop.start == TONAL_NO_LOOP)
        drop_silent_end(fitted);
    fitted->loop.end = (int)fitted_frames(fitted);
}
