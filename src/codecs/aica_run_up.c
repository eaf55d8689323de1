// Codes that take the AICA's decoder from key-on to a given state.
//
// A run-up idles, then makes a hump: the step climbs, and shrinks back to its least while the
// level homes in. The last few codes set the step, by the shortest way there is.
#include "codecs/memory.h"
#include "codecs/search.h"

#include <string.h>

enum {
    CLIMB_FRAMES = 4, // to a step of 4,192, from which the descent can cover the whole range
    DESCENT_FRAMES = 33,
};

// The last move on a shortest way from the least step to another.
typedef struct way {
    uint16_t from;
    uint8_t size;
} way;

typedef struct planner {
    way ways[AICA_ADPCM_MOST_STEP + 1];
    uint16_t queue[AICA_ADPCM_MOST_STEP];
    int descent_steps[DESCENT_FRAMES];
    int reach[DESCENT_FRAMES + 1]; // of the descent from each frame on
} planner;

static void plan(planner *self)
{
    memset(self->ways, 0, sizeof self->ways);
    self->queue[0] = self->ways[AICA_ADPCM_LEAST_STEP].from = AICA_ADPCM_LEAST_STEP;
    for (size_t next = 0, count = 1; next < count; next++) {
        for (int size = AICA_LAST_SMALL_SIZE; size <= AICA_SIZE_MASK; size++) {
            int step = aica_next_step(self->queue[next], size);
            if (self->ways[step].from)
                continue;
            self->ways[step] = (way){self->queue[next], (uint8_t)size};
            self->queue[count++] = (uint16_t)step;
        }
    }
    int step = AICA_ADPCM_LEAST_STEP;
    for (int i = 0; i < CLIMB_FRAMES; i++)
        step = aica_next_step(step, AICA_SIZE_MASK);
    for (int i = 0; i < DESCENT_FRAMES; i++, step = aica_next_step(step, 0))
        self->descent_steps[i] = step;
    self->reach[DESCENT_FRAMES] = 0;
    for (int i = DESCENT_FRAMES; i--;)
        self->reach[i] =
            self->reach[i + 1] + aica_move(self->descent_steps[i], AICA_LAST_SMALL_SIZE);
}

// A depth-first search for small codes that end on `goal`, trying the nearest first.
static bool descend(const planner *self, int frame, int level, int goal, uint8_t *codes)
{
    if (abs(goal - level) > self->reach[frame])
        return false;
    if (frame == DESCENT_FRAMES)
        return true;
    aica_adpcm_state state = {level, self->descent_steps[frame]};
    int towards = goal < level ? AICA_NEGATIVE : 0, nearest = abs(goal - level) * 4 / state.step;
    nearest = nearest > AICA_LAST_SMALL_SIZE ? AICA_LAST_SMALL_SIZE : nearest;
    for (int attempt = 0; attempt < 2 * (AICA_LAST_SMALL_SIZE + 1); attempt++) {
        int size = nearest ^ (attempt & AICA_LAST_SMALL_SIZE);
        codes[frame] =
            (uint8_t)(size | (attempt > AICA_LAST_SMALL_SIZE ? towards ^ AICA_NEGATIVE : towards));
        if (descend(self, frame + 1, aica_next_state(state, codes[frame]).level, goal, codes))
            return true;
    }
    return false;
}

static void write_run_up(const planner *self, aica_adpcm_state goal, uint8_t *out)
{
    uint8_t codes[AICA_ADPCM_RUN_UP_FRAMES] = {0};
    int tail = AICA_ADPCM_RUN_UP_FRAMES;
    // Backwards from the goal, always towards zero so that no level is clamped.
    while (goal.step != AICA_ADPCM_LEAST_STEP) {
        way last = self->ways[goal.step];
        int move = aica_next_state((aica_adpcm_state){0, last.from}, last.size).level;
        codes[--tail] = last.size | (goal.level < 0 ? AICA_NEGATIVE : 0);
        goal =
            (aica_adpcm_state){goal.level < 0 ? goal.level + move : goal.level - move, last.from};
    }
    int descent = tail - DESCENT_FRAMES;
    aica_adpcm_state state = AICA_ADPCM_KEY_ON;
    for (int i = 0; i < descent; i++) {
        int size = i < descent - CLIMB_FRAMES ? 0 : AICA_SIZE_MASK;
        codes[i] = (uint8_t)(size | (goal.level < state.level ? AICA_NEGATIVE : 0));
        state = aica_next_state(state, codes[i]);
    }
    descend(self, 0, state.level, goal.level, codes + descent);
    aica_pack(codes, AICA_ADPCM_RUN_UP_FRAMES, out);
}

void aica_adpcm_run_ups(const uint8_t *data, size_t frames, size_t interval, uint8_t *out)
{
    planner *self = codec_allocate(sizeof *self);
    plan(self);
    aica_adpcm_state state = AICA_ADPCM_KEY_ON;
    for (size_t at = 0; at < frames; at += interval, out += AICA_ADPCM_RUN_UP_BYTES) {
        write_run_up(self, state, out);
        if (frames - at > interval)
            aica_adpcm_decode(data + at / 2, interval, &state, NULL);
    }
    free(self);
}
