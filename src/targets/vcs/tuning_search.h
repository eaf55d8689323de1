// Finds the TIA's settings that play a tune's intervals most nearly in tune.
#pragma once

#include "targets/tonal/tune.h"
#include "targets/vcs/pitch.h"

// A pitch that the TIA can hold.
typedef struct tia_tone {
    double cents; // absolute
    uint8_t audc, audf;
    bool alternates; // with `audf` + 1, frame by frame
    uint8_t handicap;
} tia_tone;

// Sorted by pitch.
GArray *tia_tones(const vcs_palette *palette, vcs_timing timing, bool may_alternate);

// Notes that move by octaves together, if at all.
typedef struct tuning_group {
    bool is_movable;
    bool is_bass; // its single notes may then move too
    unsigned track;
} tuning_group;

// All of a group's notes that have one key and one choice of tones.
typedef struct tuning_pitch {
    unsigned group;
    int key;
    bool is_buzz;
    const tonal_note *first;
    const GArray *tones; // tia_tone: those that it may have. The caller sets this,
    double cents;        // and the pitch that is wanted before any shift
    double weight;
    GArray *intervals; // tuning_interval
} tuning_pitch;

// Two pitches that are heard together or in turn. Each of them lists it.
typedef struct tuning_interval {
    unsigned other;
    double weight;
    double melodic_weight; // the part of that in which one follows the other
} tuning_interval;

typedef struct tuning_problem {
    const tonal_tune *tune;
    GArray *groups, *pitches;
    GHashTable *group_indexes, *pitch_indexes;
} tuning_problem;

void tuning_problem_init(tuning_problem *problem, const tonal_tune *tune);
void tuning_problem_clear(tuning_problem *problem);
// Indexes, or -1.
int tuning_group_of(const tuning_problem *problem, const tonal_note *note);
int tuning_pitch_of(const tuning_problem *problem, int group, int key, bool is_buzz);

static inline tuning_group *tuning_group_at(const tuning_problem *problem, unsigned index)
{
    return &g_array_index(problem->groups, tuning_group, index);
}

static inline tuning_pitch *tuning_pitch_at(const tuning_problem *problem, unsigned index)
{
    return &g_array_index(problem->pitches, tuning_pitch, index);
}

typedef struct tuning_choice {
    tia_tone tone;
    int octaves;  // its group's, and any of its own
    double error; // in cents, from the written pitch with those and the shift
} tuning_choice;

typedef struct tuning_result {
    double shift; // in cents, of the whole tune
    int *group_octaves;
    tuning_choice *choices; // for each pitch
    double interval_error;  // the weighted mean, in cents
    double cost;
} tuning_result;

// The shifts to try, in cents.
typedef struct tuning_shifts {
    double middle, reach, step;
} tuning_shifts;

// With nothing moved or chosen.
tuning_result tuning_result_new(const tuning_problem *problem);
tuning_result tuning_search(const tuning_problem *problem, tuning_shifts shifts);
void tuning_result_clear(tuning_result *result);
double tuning_interval_error(const tuning_problem *problem, const tuning_choice *choices);
