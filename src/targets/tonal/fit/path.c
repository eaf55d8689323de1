// A Viterbi search, whose states are every tone at every level.
#include "targets/tonal/fit/path.h"

#include <math.h>

// Against a likeness of at most 1.
static const float LEVEL_COST = 2.5F, SILENCE_COST = 0.15F, TONALITY_COST = 0.22F;
// A leap is heard as a fault even where bytes are free. A slide costs this for each octave.
static const float LEAP_COST = 0.14F, SLIDE_COST = 0.06F;
// Even the right noise is only this like a frame of noise, whose spectrum is ragged.
static const float NOISE_LIKENESS = 0.93F;

// One frame as the part that is being searched finds it.
typedef struct frame_view {
    const analysed_frame *heard;
    float scale;               // makes the loudest frame's amplitude 1
    float amplitude, loudness; // that are wanted, on that scale
    float other_amplitude, other_likeness, other_merit, other_tonality;
    const float *tonalities; // of each tone
    bool gives_way;
} frame_view;

// The best way into some state.
typedef struct origin {
    float cost;
    uint16_t state;
} origin;

typedef struct path_search {
    const fit_goal *goal;
    const palette *all;
    unsigned count;  // of the tones that it may use...
    uint16_t *tones; // ...which are these
    float *costs;    // of the best path to each state: a tone's levels, and then the next tone's
    origin *within,
        *into;       // for each tone: its cheapest level, and the cheapest way to change to it
    float *overlaps; // of each tone in the palette with...
    int overlapped;  // ...this one
} path_search;

// Loudness goes nearly as the square root of amplitude.
static float loudness_of(float power)
{
    return sqrtf(sqrtf(power));
}

static float amplitude_of(const palette *tones, part_step step)
{
    return tones->amplitudes[step.tone] * (float)tones->chip->swings[step.level];
}

static frame_view view_frame(const fit_goal *goal, unsigned index, const part_step *other)
{
    const analysed_frame *frames = goal->heard->frames, *heard = &frames[index];
    float loudest = frames[goal->loudest].amplitude, amplitude = heard->amplitude / loudest;
    frame_view view = {heard, 1 / (loudest * goal->gain), amplitude,
                       loudness_of(amplitude * amplitude),
                       .tonalities = goal->heard->tones->tonalities};
    if (other && other[index].level) {
        view.other_amplitude = view.scale * amplitude_of(goal->heard->tones, other[index]);
        view.other_likeness = heard->likeness[other[index].tone];
        view.other_tonality = view.tonalities[other[index].tone];
        view.other_merit = heard->merit[other[index].tone];
    }
    return view;
}

typedef struct mixture {
    float likeness, merit, loudness;
} mixture;

static inline mixture mix(const frame_view *view, unsigned tone, float own, float overlap)
{
    float other = view->other_amplitude;
    if (view->gives_way)
        other = sqrtf(MAX(0, view->amplitude * view->amplitude - own * own));
    float power = own * own + other * other;
    if (power < FLT_MIN)
        return (mixture){1 - SILENCE_COST, 0, 0};
    float likeness = own * view->heard->likeness[tone] + other * view->other_likeness;
    float merit = own * view->heard->merit[tone] + other * view->other_merit;
    float tonal = own * own * view->tonalities[tone] + other * other * view->other_tonality;
    float wrong = view->heard->tonality - tonal / power;
    return (mixture){likeness / sqrtf(power + 2 * own * other * overlap),
                     merit / (own + other) - TONALITY_COST * wrong * wrong, loudness_of(power)};
}

static float difference_of(const frame_view *view, mixture played)
{
    float wrong = played.loudness - view->loudness;
    return view->loudness * (1 - played.likeness - played.merit) + LEVEL_COST * wrong * wrong;
}

static origin cheaper(origin best, origin other, float extra)
{
    return other.cost + extra < best.cost ? (origin){other.cost + extra, other.state} : best;
}

// Carries each tone's best origin to its neighbour in one direction, within a wave.
static void slide(const path_search *self, int direction, float octave_cost)
{
    int count = (int)self->count;
    for (int i = direction > 0 ? 1 : count - 2; i >= 0 && i < count; i += direction) {
        unsigned to = self->tones[i], from = self->tones[i - direction];
        if (fit_tone_at(self->all->chip, to)->wave == fit_tone_at(self->all->chip, from)->wave)
            self->into[i] =
                cheaper(self->into[i], self->into[i - direction],
                        octave_cost * fabsf(self->all->octaves[to] - self->all->octaves[from]));
    }
}

// Returns the cheapest state of all.
static origin find_origins(const path_search *self, float loudness)
{
    const fit_chip *chip = self->all->chip;
    float price = self->goal->price;
    origin best = {INFINITY, 0};
    for (unsigned i = 0; i < self->count; i++) {
        origin within = {INFINITY, 0};
        for (unsigned state = i * FIT_LEVELS; state < (i + 1) * FIT_LEVELS; state++)
            within = cheaper(within, (origin){self->costs[state], (uint16_t)state}, 0);
        self->within[i] = within;
        self->into[i] = (origin){within.cost + price * chip->divider_bytes, within.state};
        best = cheaper(best, within, 0);
    }
    slide(self, 1, SLIDE_COST * loudness);
    slide(self, -1, SLIDE_COST * loudness);
    for (unsigned i = 0; i < self->count; i++) {
        self->into[i] =
            cheaper(self->into[i], best, price * chip->wave_bytes + LEAP_COST * loudness);
        self->into[i] = cheaper(self->into[i], self->within[i], price * chip->level_bytes);
    }
    return best;
}

static void advance(const path_search *self, const frame_view *view, bool must_sound,
                    uint16_t *came_from)
{
    // Taking off the least cost keeps the sums small enough for floats.
    float least = find_origins(self, view->loudness).cost;
    for (unsigned i = 0; i < self->count; i++) {
        uint16_t tone = self->tones[i];
        for (unsigned level = 0; level < FIT_LEVELS; level++) {
            unsigned state = i * FIT_LEVELS + level;
            origin way = cheaper((origin){self->costs[state], (uint16_t)state}, self->into[i], 0);
            float own = view->scale * amplitude_of(self->all, (part_step){tone, (uint16_t)level});
            self->costs[state] =
                way.cost - least + difference_of(view, mix(view, tone, own, self->overlaps[tone]));
            came_from[state] = way.state;
        }
        if (must_sound)
            self->costs[(size_t)i * FIT_LEVELS] = INFINITY;
    }
}

static mixture mix_steps(const fit_goal *goal, const frame_view *view, part_step own,
                         const part_step *other)
{
    const palette *tones = goal->heard->tones;
    float overlap = 0;
    for (size_t i = 0; other && i < PROFILE_SIZE; i++)
        overlap += tones->profiles[i * tones->count + own.tone] *
                   tones->profiles[i * tones->count + other->tone];
    return mix(view, own.tone, view->scale * amplitude_of(tones, own), overlap);
}

static float bytes_between(const fit_chip *chip, part_step from, part_step to)
{
    if (fit_tone_at(chip, from.tone)->wave != fit_tone_at(chip, to.tone)->wave)
        return chip->wave_bytes;
    return from.tone != to.tone     ? chip->divider_bytes
           : from.level != to.level ? chip->level_bytes
                                    : 0;
}

static void add_up(const fit_goal *goal, part_path *path, const part_step *other)
{
    for (unsigned i = 0; i < goal->count; i++) {
        frame_view view = view_frame(goal, i, other);
        path->difference +=
            difference_of(&view, mix_steps(goal, &view, path->steps[i], other ? &other[i] : NULL));
        if (i)
            path->changes += goal->price * bytes_between(goal->heard->tones->chip,
                                                         path->steps[i - 1], path->steps[i]);
    }
}

part_path find_path(const fit_goal *goal, unsigned waves, const part_step *other, bool gives_way)
{
    const palette *all = goal->heard->tones;
    g_autofree uint16_t *tones = g_new(uint16_t, all->count);
    unsigned count = 0;
    for (unsigned i = 0; i < all->count; i++) {
        if (waves >> fit_tone_at(all->chip, i)->wave & 1)
            tones[count++] = (uint16_t)i;
    }
    size_t states = (size_t)count * FIT_LEVELS;
    g_autofree float *costs = g_new0(float, states), *overlaps = g_new0(float, all->count);
    g_autofree origin *within = g_new(origin, count), *into = g_new(origin, count);
    g_autofree uint16_t *came_from = g_new0(uint16_t, states * goal->count);
    path_search self = {goal, all, count, tones, costs, within, into, overlaps, -1};
    for (unsigned i = 0; i < goal->count; i++) {
        frame_view view = view_frame(goal, i, other);
        view.gives_way = gives_way && view.other_amplitude > 0;
        if (view.other_amplitude > 0 && other[i].tone != self.overlapped) {
            self.overlapped = other[i].tone;
            palette_overlaps(all, other[i].tone, overlaps);
        }
        advance(&self, &view, i == goal->loudest && view.other_amplitude == 0,
                came_from + i * states);
    }

    part_path path = {g_new(part_step, goal->count), 0, 0};
    unsigned state = find_origins(&self, 0).state;
    for (unsigned i = goal->count; i-- > 0; state = came_from[i * states + state])
        path.steps[i] = (part_step){tones[state / FIT_LEVELS], state % FIT_LEVELS};
    add_up(goal, &path, other);
    return path;
}

double measure_closeness(const fit_goal *goal, const part_step *first, const part_step *second)
{
    double sum = 0, total = 0;
    for (unsigned i = 0; i < goal->count; i++) {
        frame_view view = view_frame(goal, i, second);
        mixture played = mix_steps(goal, &view, first[i], second ? &second[i] : NULL);
        float most = NOISE_LIKENESS + (1 - NOISE_LIKENESS) * view.heard->tonality;
        float likeness = MIN(1, played.likeness / most);
        // By amplitude, so that a tail which is too faint for the chip counts for little.
        double amplitude = played.loudness * played.loudness;
        sum += likeness * likeness * 2 * amplitude * view.amplitude;
        total += amplitude * amplitude + view.amplitude * view.amplitude;
    }
    return sum / total;
}
