// For each shift of the whole tune: puts each group in its best octave, starts from the nearest
// tones, and then changes one pitch at a time while that makes its intervals truer. All costs are
// in cents, so that each says how much mistuning something is worth.
#include "targets/vcs/tuning_search.h"

#include "base/note_names.h"

#include <math.h>

enum { OCTAVE_CENTS = 1200, BUZZ = 1, NEIGHBOURS = 3 };
enum { MOST_OPTIONS = 3 * 2 * NEIGHBOURS };

static const double OCTAVE_COST = 2.5;    // of moving a group
static const double FOLD_COST = 9;        // of moving one note of a bass line
static const double TIMBRE_COST = 5;      // of a step between a buzz and a pure tone
static const double SEMITONE_COST = 0.15; // of transposing
static const double DRIFT_SHARE = 0.25;   // of a note's own error, which keeps the key steady

static int by_pitch(const void *a, const void *b)
{
    double first = ((const tia_tone *)a)->cents, second = ((const tia_tone *)b)->cents;
    return (first > second) - (first < second);
}

static double cents_of(double hertz)
{
    return OCTAVE_CENTS * log2(hertz / note_to_hertz(0));
}

GArray *tia_tones(const vcs_palette *palette, vcs_timing timing, bool may_alternate)
{
    // Further apart than this, two pitches are heard as a rough trill and not as their mean.
    static const double WIDEST_HERTZ = 64;
    enum { ROUGHNESS = 5 };
    GArray *tones = g_array_new(false, false, sizeof(tia_tone));
    for (unsigned i = 0; i < palette->count; i++) {
        vcs_waveform wave = palette->waveforms[i];
        double top = (double)timing.cpu_hertz / TIA_CYCLES_PER_CLOCK / TIA_PERIODS[wave.audc];
        for (uint8_t audf = 0; audf <= (uint8_t)TIA_MOST_AUDF; audf++) {
            double hertz = top / (audf + 1), lower = top / (audf + 2);
            tia_tone tone = {cents_of(hertz), wave.audc, audf, false, wave.handicap};
            g_array_append_val(tones, tone);
            tone = (tia_tone){cents_of((hertz + lower) / 2), wave.audc, audf, true,
                              (uint8_t)(wave.handicap + ROUGHNESS)};
            if (may_alternate && audf < TIA_MOST_AUDF && hertz - lower <= WIDEST_HERTZ &&
                hertz < lower * 1.2)
                g_array_append_val(tones, tone);
        }
    }
    g_array_sort(tones, by_pitch);
    return tones;
}

// One note far out is worse than two that are half as far.
static double discord(double cents)
{
    return fabs(cents) + cents * cents / 150;
}

// A tune should be neither shrill nor a rumble, and should stay above its bass.
static double register_cost(double cents, bool is_bass)
{
    double lowest = is_bass ? 3100 : 5500, highest = is_bass ? 5500 : 8500;
    double semitones = fmax(0, fmax(lowest - cents, cents - highest)) / 100;
    return semitones + semitones * semitones / 6;
}

typedef struct option {
    tuning_choice choice;
    double handicap;
} option;

static unsigned add_options(const tuning_pitch *pitch, double shift, int octaves, double handicap,
                            option *options)
{
    const tia_tone *tones = &g_array_index(pitch->tones, tia_tone, 0);
    double wanted = pitch->cents + shift + octaves * OCTAVE_CENTS;
    unsigned low = 0, high = pitch->tones->len, count = 0;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (tones[middle].cents < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    for (unsigned i = low - MIN(low, NEIGHBOURS); i < MIN(low + NEIGHBOURS, pitch->tones->len); i++)
        options[count++] =
            (option){{tones[i], octaves, tones[i].cents - wanted}, handicap + tones[i].handicap};
    return count;
}

static const tuning_group *group_of(const tuning_problem *problem, const tuning_pitch *pitch)
{
    return tuning_group_at(problem, pitch->group);
}

static unsigned list_options(const tuning_problem *problem, const tuning_pitch *pitch, double shift,
                             int octaves, option *options)
{
    const tuning_group *group = group_of(problem, pitch);
    int reach = group->is_movable && group->is_bass;
    unsigned count = 0;
    for (int own = octaves - reach; own <= octaves + reach; own++) {
        double handicap = own == octaves ? 0 : FOLD_COST;
        if (group->is_movable)
            handicap += register_cost(pitch->cents + shift + own * OCTAVE_CENTS, group->is_bass);
        count += add_options(pitch, shift, own, handicap, options + count);
    }
    return count;
}

static double cost_alone(const option *each)
{
    return discord(each->choice.error) + each->handicap;
}

static option nearest_option(const option *options, unsigned count)
{
    const option *best = options;
    for (const option *each = options; each < options + count; each++)
        best = cost_alone(each) < cost_alone(best) ? each : best;
    return *best;
}

static void choose_octaves(const tuning_problem *problem, tuning_result *result)
{
    enum { LOWEST = -1, COUNT = 4 };
    g_autofree double *costs = g_new0(double, COUNT * problem->groups->len);
    option options[MOST_OPTIONS];
    for (unsigned i = 0; i < problem->pitches->len; i++) {
        const tuning_pitch *pitch = tuning_pitch_at(problem, i);
        for (int k = 0; k < COUNT && group_of(problem, pitch)->is_movable; k++) {
            option best = nearest_option(
                options, list_options(problem, pitch, result->shift, LOWEST + k, options));
            costs[COUNT * pitch->group + k] +=
                pitch->weight * (cost_alone(&best) + OCTAVE_COST * abs(LOWEST + k));
        }
    }
    for (unsigned group = 0; group < problem->groups->len; group++) {
        int best = -LOWEST;
        for (int k = 0; k < COUNT; k++)
            best = costs[COUNT * group + k] < costs[COUNT * group + best] ? k : best;
        result->group_octaves[group] = LOWEST + best;
    }
}

static double cost_of_intervals(const tuning_pitch *pitch, const tuning_choice *own,
                                const tuning_choice *all)
{
    double cost = 0;
    for (unsigned i = 0; i < pitch->intervals->len; i++) {
        const tuning_interval *interval = &g_array_index(pitch->intervals, tuning_interval, i);
        const tuning_choice *other = &all[interval->other];
        cost += interval->weight * discord(own->error - other->error);
        if ((own->tone.audc == BUZZ) != (other->tone.audc == BUZZ))
            cost += interval->melodic_weight * TIMBRE_COST;
    }
    return cost;
}

double tuning_interval_error(const tuning_problem *problem, const tuning_choice *choices)
{
    double sum = 0, weight = 0;
    for (unsigned i = 0; i < problem->pitches->len; i++) {
        const GArray *intervals = tuning_pitch_at(problem, i)->intervals;
        for (unsigned k = 0; k < intervals->len; k++) {
            const tuning_interval *interval = &g_array_index(intervals, tuning_interval, k);
            sum += interval->weight * fabs(choices[i].error - choices[interval->other].error);
            weight += interval->weight;
        }
    }
    return weight > 0 ? sum / weight : 0;
}

// Gives each pitch its best tone beside the others'. Returns whether any changed, and sets the
// cost.
static bool improve(const tuning_problem *problem, tuning_result *result)
{
    static const double FURTHEST_WORTH_TRYING = 60;
    bool has_changed = false;
    result->cost = 0;
    for (unsigned i = 0; i < problem->pitches->len; i++) {
        const tuning_pitch *pitch = tuning_pitch_at(problem, i);
        int octaves = result->group_octaves[pitch->group];
        option options[MOST_OPTIONS];
        unsigned count = list_options(problem, pitch, result->shift, octaves, options);
        option best = nearest_option(options, count);
        double least = INFINITY, shared = 0, limit = cost_alone(&best) + FURTHEST_WORTH_TRYING;
        for (const option *each = options; each < options + count; each++) {
            if (cost_alone(each) > limit)
                continue;
            double intervals = cost_of_intervals(pitch, &each->choice, result->choices);
            double cost = intervals + pitch->weight * (DRIFT_SHARE * discord(each->choice.error) +
                                                       each->handicap);
            if (cost < least) {
                least = cost;
                shared = intervals / 2;
                best = *each;
            }
        }
        has_changed |= best.choice.tone.cents != result->choices[i].tone.cents;
        result->choices[i] = best.choice;
        result->cost += least - shared + pitch->weight * OCTAVE_COST * abs(octaves) +
                        pitch->weight * SEMITONE_COST * fabs(result->shift) / 100;
    }
    return has_changed;
}

tuning_result tuning_result_new(const tuning_problem *problem)
{
    return (tuning_result){.group_octaves = g_new0(int, problem->groups->len),
                           .choices = g_new0(tuning_choice, problem->pitches->len),
                           .cost = INFINITY};
}

void tuning_result_clear(tuning_result *result)
{
    g_clear_pointer(&result->group_octaves, g_free);
    g_clear_pointer(&result->choices, g_free);
}

static void try_shift(const tuning_problem *problem, tuning_result *result, double to_beat)
{
    enum { MOST_SWEEPS = 5 };
    static const double HOPELESS = 1.25;
    choose_octaves(problem, result);
    for (unsigned i = 0; i < problem->pitches->len; i++) {
        const tuning_pitch *pitch = tuning_pitch_at(problem, i);
        option options[MOST_OPTIONS];
        int octaves = result->group_octaves[pitch->group];
        unsigned count = list_options(problem, pitch, result->shift, octaves, options);
        result->choices[i] = nearest_option(options, count).choice;
    }
    for (int sweep = 1; improve(problem, result) && sweep < MOST_SWEEPS; sweep++) {
        if (result->cost > HOPELESS * to_beat)
            break;
    }
}

tuning_result tuning_search(const tuning_problem *problem, tuning_shifts shifts)
{
    tuning_result best = tuning_result_new(problem), tried = tuning_result_new(problem);
    // Outwards from the middle, which wins a tie.
    for (int i = 0; abs(i) * shifts.step <= shifts.reach; i = i > 0 ? -i : 1 - i) {
        tried.shift = shifts.middle + i * shifts.step;
        try_shift(problem, &tried, best.cost);
        if (tried.cost < best.cost) {
            tuning_result beaten = best;
            best = tried;
            tried = beaten;
        }
    }
    tuning_result_clear(&tried);
    best.interval_error = tuning_interval_error(problem, best.choices);
    return best;
}
