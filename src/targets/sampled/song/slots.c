#include "targets/sampled/song/slots.h"

#include "engine/song_format.h"

#include <math.h>

typedef struct planner {
    const score *song;
    slot_plan plan;
    unsigned most_voices;
    unsigned occupants[SONG_MOST_SLOTS]; // indices into the plan
} planner;

static placed_note *occupant(const planner *state, unsigned slot)
{
    return slot_plan_note(&state->plan, state->occupants[slot]);
}

// What would be lost by silencing a note now: its level, and its level a moment later.
static double loss_if_silenced(const score *song, const score_note *note, uint32_t tick)
{
    static const double MOMENT = 0.08;
    uint32_t later = score_tick_at(song, score_seconds(song, tick) + MOMENT);
    return score_note_level(song, note, tick) +
           (later < note->end ? score_note_level(song, note, later) : 0);
}

// When a voice must be silenced so that it has faded by `tick`.
static uint32_t fade_start(const score *song, uint32_t tick)
{
    static const double FADE_SECONDS = 0.021; // a tick at 50 Hz
    uint32_t start = score_tick_at(song, score_seconds(song, tick) - FADE_SECONDS);
    return start - (start == tick && start > 0);
}

// Prefers the lowest slot, so that music that repeats makes events that repeat. A note that was cut
// off must have ended by `faded`, to have had time to die away.
static bool find_free_slot(const planner *state, uint32_t tick, uint32_t faded, unsigned *slot)
{
    for (*slot = 0; *slot < state->plan.slot_count; ++*slot)
        if (occupant(state, *slot)->end <= (occupant(state, *slot)->is_cut ? faded : tick))
            return true;
    return *slot < state->most_voices;
}

// False if every note that is sounding matters more than this one.
static bool find_slot(planner *state, const score_note *note, unsigned *slot)
{
    uint32_t faded = fade_start(state->song, note->start);
    if (find_free_slot(state, note->start, faded, slot) ||
        find_free_slot(state, note->start, note->start, slot))
        return true;
    state->plan.shortened++;
    double least = loss_if_silenced(state->song, note, note->start);
    for (unsigned i = 0; i < state->plan.slot_count; i++) {
        double loss = loss_if_silenced(state->song, occupant(state, i)->note, note->start);
        if (loss < least) {
            least = loss;
            *slot = i;
        }
    }
    if (*slot == state->most_voices)
        return false;
    placed_note *victim = occupant(state, *slot);
    victim->end = faded > victim->note->start ? faded : note->start;
    victim->is_cut = true;
    return true;
}

static void place(planner *state, const score_note *note)
{
    placed_note placed = {note, .end = note->end, .is_cut = note->is_cut,
                          .slot_reused = SCORE_NEVER};
    if (!find_slot(state, note, &placed.slot))
        return;
    if (placed.slot == state->plan.slot_count)
        state->plan.slot_count++;
    else
        occupant(state, placed.slot)->slot_reused = note->start;
    state->occupants[placed.slot] = state->plan.notes->len;
    g_array_append_val(state->plan.notes, placed);
}

static double level_at(const planner *state, uint32_t tick)
{
    double power = 0;
    for (unsigned slot = 0; slot < state->plan.slot_count; slot++)
        if (occupant(state, slot)->end > tick)
            power += pow(score_note_level(state->song, occupant(state, slot)->note, tick), 2);
    return sqrt(power);
}

static unsigned peak_voices(const score *song)
{
    g_autoptr(GArray) ends = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; i < song->notes->len; i++)
        g_array_append_val(ends, score_note_at(song, i)->end);
    g_array_sort(ends, compare_ticks);
    unsigned peak = 0, ended = 0;
    for (unsigned i = 0; i < song->notes->len; i++) {
        while (g_array_index(ends, uint32_t, ended) <= score_note_at(song, i)->start)
            ended++;
        peak = MAX(peak, i + 1 - ended);
    }
    return peak;
}

slot_plan slot_plan_make(const score *song, unsigned most_voices)
{
    planner state = {.song = song, .most_voices = MIN(most_voices, SONG_MOST_SLOTS)};
    state.plan.notes = g_array_new(false, false, sizeof(placed_note));
    state.plan.peak_voices = peak_voices(song);
    for (unsigned i = 0; i < song->notes->len; i++) {
        const score_note *note = score_note_at(song, i);
        place(&state, note);
        if (i + 1 == song->notes->len || note[1].start > note->start)
            state.plan.peak_level = fmax(state.plan.peak_level, level_at(&state, note->start));
    }
    return state.plan;
}
