#include "music/filter_sharing.h"

#include "audio/sample.h"

#include <math.h>
#include <string.h>

typedef struct thrift {
    double decibels; // by which a filter may be out
    double seconds;  // for which a loop may be written out to get that near
} thrift;

static const thrift AMPLE = {0.5, 12}, TIGHT = {1, 2}, OVER = {2, 0.5};
// A sweep that makes the instrument what it is gets this much, however short memory is.
static const thrift LEAST = {6, 4};

// The samples of all songs that have the same frames and want the same filter.
typedef struct variant {
    instrument_sample **samples;
    unsigned count;
    double energy, cents_sum, frames_played, loud_frames;

    struct variant *leader; // whose filter it gets; perhaps itself
    tone_filter baked;      // these three are a leader's
    double most_played, most_loud;
} variant;

static const instrument_sample *sample_of(const variant *each)
{
    return each->samples[0];
}

static const tone_filter *wanted_by(const variant *each)
{
    return sample_of(each)->has_filter ? &sample_of(each)->filter : NULL;
}

static const tone_filter *baked_for(const variant *each)
{
    return wanted_by(each->leader) ? &each->leader->baked : NULL;
}

static int by_content(const void *a, const void *b)
{
    const instrument_sample *first = *(void *const *)a, *second = *(void *const *)b;
    int order = strcmp(first->content, second->content);
    return order ? order : second->is_settled - first->is_settled;
}

static int compare_frames(const variant *first, const variant *second)
{
    return strcmp(sample_of(first)->unfiltered_content, sample_of(second)->unfiltered_content);
}

// The variants of one sample lie together, with those that should lead first.
static int by_frames_and_need(const void *a, const void *b)
{
    const variant *first = a, *second = b;
    int order = compare_frames(first, second);
    if (!order)
        order = sample_of(second)->is_settled - sample_of(first)->is_settled;
    return order ? order : (first->energy < second->energy) - (first->energy > second->energy);
}

static GArray *gather_variants(GPtrArray *samples)
{
    GArray *variants = g_array_new(false, true, sizeof(variant));
    g_ptr_array_sort(samples, by_content);
    instrument_sample **all = (instrument_sample **)samples->pdata;
    for (unsigned i = 0; i < samples->len; i++) {
        if (!i || !g_str_equal(all[i]->content, all[i - 1]->content))
            g_array_append_vals(variants, &(variant){.samples = all + i}, 1);
        variant *each = &g_array_index(variants, variant, variants->len - 1);
        each->count++;
        each->energy += all[i]->energy;
        each->cents_sum += all[i]->cents_sum;
        each->frames_played = fmax(each->frames_played, all[i]->frames_played);
        each->loud_frames = fmax(each->loud_frames, all[i]->loud_frames);
    }
    g_array_sort(variants, by_frames_and_need);
    return variants;
}

static void choose_leader(variant *each, GPtrArray *leaders, const timbre *plain, double decibels)
{
    each->leader = each;
    each->most_played = each->most_loud = 0;
    if (leaders->len && !sample_of(each)->is_settled) {
        filtered_timbre wanted;
        timbre_filter(plain, wanted_by(each), each->loud_frames, &wanted);
        for (unsigned i = 0; i < leaders->len; i++) {
            double distance = timbre_distance(&wanted, wanted_by(leaders->pdata[i]));
            if (distance < decibels) {
                decibels = distance;
                each->leader = leaders->pdata[i];
            }
        }
    }
    if (each->leader == each)
        g_ptr_array_add(leaders, each);
    each->leader->most_played = fmax(each->leader->most_played, each->frames_played);
    each->leader->most_loud = fmax(each->leader->most_loud, each->loud_frames);
}

// Stops a filter as early as will pass unheard, but no earlier than the loop's start.
static void bake(variant *leader, const timbre *plain, thrift allowed, uint32_t most_frames)
{
    static const double GROWTH = 1.3, LEAST_GROWTH_SECONDS = 0.02, FITTING_MARGIN = 0.9;
    const instrument_sample *played = sample_of(leader);
    leader->baked = played->filter;
    if (played->is_settled || !tone_filter_moves(&leader->baked) ||
        !instrument_sample_loops(played))
        return;
    double rate = played->rate * exp2(played->filter.pitch / 1200);
    double end = leader->most_loud / rate, latest = fmin(end, fmax(allowed.seconds, LEAST.seconds));
    if (most_frames) // beyond that the rate would have to fall below half the chip's
        latest = fmin(latest, most_frames * FITTING_MARGIN / fmin(rate, SAMPLE_OUTPUT_RATE / 2.0) -
                                  (played->length - played->loop_start) / rate);
    filtered_timbre wanted;
    timbre_filter(plain, &played->filter, leader->most_loud, &wanted);
    double seconds = played->loop_start / rate;
    tone_filter_hold(&leader->baked, seconds, end);
    while (seconds < latest &&
           timbre_distance(&wanted, &leader->baked) >
               fmax(allowed.decibels, seconds < allowed.seconds ? 0 : LEAST.decibels)) {
        seconds = fmin(latest, seconds * GROWTH + LEAST_GROWTH_SECONDS);
        tone_filter_hold(&leader->baked, seconds, end);
    }
}

static double stored_frames(const variant *leader)
{
    const instrument_sample *played = sample_of(leader);
    double rate = played->rate * exp2(leader->cents_sum / leader->energy / 1200);
    return instrument_sample_kept_frames(played, baked_for(leader), leader->most_played) *
           fmin(1, SAMPLE_OUTPUT_RATE / rate);
}

// Only a sample that has been filtered has been measured.
static const timbre *timbre_among(const variant *first, const variant *end)
{
    for (const variant *each = first; each < end; each++)
        if (wanted_by(each))
            return sample_of(each)->timbre;
    return NULL;
}

// Returns the frames that one sample's variants would then take.
static double plan_sample(variant *first, variant *end, thrift allowed, uint32_t most_frames)
{
    enum { MOST_LEADERS = 64 }; // after which a variant takes the nearest, however far that is
    const timbre *plain = timbre_among(first, end);
    g_autoptr(GPtrArray) leaders = g_ptr_array_new();
    for (variant *each = first; each < end; each++)
        choose_leader(each, leaders, plain,
                      leaders->len < MOST_LEADERS ? allowed.decibels : INFINITY);
    double frames = 0;
    for (unsigned i = 0; i < leaders->len; i++) {
        bake(leaders->pdata[i], plain, allowed, most_frames);
        frames += stored_frames(leaders->pdata[i]);
    }
    return frames;
}

// Returns the frames that they would take. It gives up once that is over `enough`.
static double plan(GArray *variants, thrift allowed, uint32_t most_frames, double enough)
{
    variant *all = &g_array_index(variants, variant, 0);
    double frames = 0;
    for (unsigned first = 0, end = 0; first < variants->len && frames <= enough; first = end) {
        while (end < variants->len && compare_frames(all + first, all + end) == 0)
            end++;
        frames += plan_sample(all + first, all + end, allowed, most_frames);
    }
    return frames;
}

// Far over budget, the copies would cost more in lowered rates than they are worth, or not fit at
// any rate. So the tolerance doubles until little more could be saved.
static void plan_thriftily(GArray *variants, thrift allowed, filter_budget budget)
{
    static const double FAR_OVER = 10, MOST_DECIBELS = 16, LITTLE_MORE = 1.15;
    double enough = budget.frames * FAR_OVER;
    if (plan(variants, allowed, budget.most_frames, enough) <= enough)
        return;
    thrift loosest = {MOST_DECIBELS, allowed.seconds};
    enough = fmax(enough, LITTLE_MORE * plan(variants, loosest, budget.most_frames, INFINITY));
    while (plan(variants, allowed, budget.most_frames, enough) > enough)
        allowed.decibels *= 2;
}

static void settle(const variant *each)
{
    const instrument_sample *leading = sample_of(each->leader);
    const timbre *plain = (wanted_by(each) ? sample_of(each) : leading)->timbre;
    double error_db = 0;
    if (wanted_by(each) || baked_for(each)) {
        filtered_timbre wanted;
        timbre_filter(plain, wanted_by(each), each->loud_frames, &wanted);
        error_db = timbre_distance(&wanted, baked_for(each));
    }
    for (unsigned i = 0; i < each->count; i++) {
        instrument_sample *played = each->samples[i];
        if (played->is_settled)
            continue;
        played->is_settled = true;
        played->has_filter = leading->has_filter;
        played->filter = each->leader->baked;
        played->timbre = plain;
        played->filter_error_db = error_db;
        played->content = leading->content;
    }
}

void share_filters(GPtrArray *samples, filter_budget budget)
{
    if (!samples->len)
        return;
    g_autoptr(GArray) variants = gather_variants(samples);
    if (plan(variants, AMPLE, budget.most_frames, budget.frames) > budget.frames &&
        plan(variants, TIGHT, budget.most_frames, budget.frames) > budget.frames)
        plan_thriftily(variants, OVER, budget);
    for (unsigned i = 0; i < variants->len; i++)
        settle(&g_array_index(variants, variant, i));
}
