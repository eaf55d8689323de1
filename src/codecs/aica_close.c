// Steering the AICA's decoder to an exact state while it follows the source.
//
// A backward pass finds, for every frame and every exact step size, the error still to come on the
// way to the goal's step. A beam of states, ranked with that, can only end on the right step. It
// is made wider until one of them also has the right level.
#include "codecs/memory.h"
#include "codecs/search.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FRAMES = 64,
    WIDE_FRAMES = 20, // at the end, where the beam must hold many levels
    NARROW_WIDTH = 64,
    FIRST_WIDTH = 512,
    MOST_WIDTH = 32768,
    STEP_MARGIN = 3, // steps up to this many times the largest in use are considered
    CODES = 16,
    KEY_CLASS_SHIFT = 16, // floats that agree above this bit count as equally good
};

#define GOOD_ENOUGH 1.5f // times the error of the codes being replaced

typedef struct node {
    float cost, key; // so far, and with what is still to come
    int16_t level, step;
    uint16_t parent;
    uint8_t code;
} node;

typedef struct layer {
    node *nodes;
    size_t count;
} layer;

typedef struct bridge {
    int target[MOST_FRAMES];
    size_t frames;
    aica_adpcm_state start, goal;
    int steps;      // one more than the largest considered
    float *to_come; // by frame and by the step before it
    node first;
    layer layers[MOST_FRAMES + 1];
    layer pool;      // candidates for the next layer
    uint32_t *slots; // a hash table of indices into the pool, plus one
} bridge;

static float squared(float value)
{
    return value * value;
}

static void look_back(bridge *self)
{
    float *next = self->to_come + self->frames * self->steps;
    for (int step = 0; step < self->steps; step++)
        next[step] = step == self->goal.step ? 0 : INFINITY;
    for (size_t frame = self->frames; --frame; next -= self->steps) {
        float distance = (float)abs(self->target[frame] - self->target[frame - 1]);
        for (int step = AICA_ADPCM_LEAST_STEP; step < self->steps; step++) {
            float spacing = (float)step / 4, least = INFINITY;
            for (int size = AICA_LAST_SMALL_SIZE; size <= AICA_SIZE_MASK; size++) {
                int after = aica_next_step(step, size);
                if (after >= self->steps || aica_move(step, size) > AICA_MOST_MOVE)
                    break;
                float error = distance - spacing * ((float)size + 0.5f);
                error = size == AICA_LAST_SMALL_SIZE && error < 0 ? 0 : error;
                float cost = squared(error) + squared(spacing) * AICA_ROUNDING_ERROR + next[after];
                least = cost < least ? cost : least;
            }
            next[step - self->steps] = least;
        }
    }
}

static void offer(bridge *self, int slot_bits, node candidate)
{
    uint32_t hash = ((uint32_t)candidate.level << 16 | (uint32_t)candidate.step) * 0x9E3779B1u;
    for (uint32_t at = hash >> (32 - slot_bits);; at = (at + 1) % (1u << slot_bits)) {
        if (!self->slots[at]) {
            self->pool.nodes[self->pool.count++] = candidate;
            self->slots[at] = (uint32_t)self->pool.count;
            return;
        }
        node *held = &self->pool.nodes[self->slots[at] - 1];
        if (held->level == candidate.level && held->step == candidate.step) {
            *held = candidate.cost < held->cost ? candidate : *held;
            return;
        }
    }
}

static void expand(bridge *self, size_t frame)
{
    const layer *from = &self->layers[frame];
    const float *to_come = self->to_come + (frame + 1) * self->steps;
    int slot_bits = 1;
    while ((size_t)1 << slot_bits < 2 * from->count * CODES)
        slot_bits++;
    memset(self->slots, 0, sizeof *self->slots << slot_bits);
    self->pool.count = 0;
    for (size_t i = 0; i < from->count; i++) {
        node parent = from->nodes[i];
        for (int code = 0; code < CODES; code++) {
            aica_adpcm_state to =
                aica_next_state((aica_adpcm_state){parent.level, parent.step}, code);
            if (to.step >= self->steps || isinf(to_come[to.step]) ||
                aica_move(parent.step, code & AICA_SIZE_MASK) > AICA_MOST_MOVE ||
                (frame + 1 == self->frames && to.level != self->goal.level))
                continue;
            float cost = parent.cost + squared((float)(to.level - self->target[frame]));
            offer(self, slot_bits,
                  (node){cost, cost + to_come[to.step], (int16_t)to.level, (int16_t)to.step,
                         (uint16_t)i, (uint8_t)code});
        }
    }
}

static uint32_t key_class(const node *of)
{
    uint32_t bits;
    memcpy(&bits, &of->key, sizeof bits);
    return bits >> KEY_CLASS_SHIFT;
}

// Moves the pool's best nodes to a layer, by a histogram of their keys.
static void keep_best(const layer *pool, size_t width, layer *to)
{
    enum { CLASSES = 2048 };
    uint32_t lowest = UINT32_MAX, counts[CLASSES] = {0}, last = 0;
    for (size_t i = 0; i < pool->count; i++)
        lowest = key_class(&pool->nodes[i]) < lowest ? key_class(&pool->nodes[i]) : lowest;
    for (size_t i = 0; i < pool->count; i++) {
        if (key_class(&pool->nodes[i]) - lowest < CLASSES)
            counts[key_class(&pool->nodes[i]) - lowest]++;
    }
    for (; last + 1 < CLASSES && counts[last] < width; last++)
        width -= counts[last];
    to->count = 0;
    for (size_t i = 0; i < pool->count; i++) {
        uint32_t class = key_class(&pool->nodes[i]) - lowest;
        if (class > last || (class == last && !width))
            continue;
        width -= class == last;
        to->nodes[to->count++] = pool->nodes[i];
    }
}

// Writes the codes of a way to the goal if it costs less than `least`, and returns the new least.
static float search(bridge *self, size_t width, float least, uint8_t *codes)
{
    size_t room = MOST_FRAMES * NARROW_WIDTH + (WIDE_FRAMES + CODES) * width;
    node *nodes = codec_allocate(room * sizeof *nodes), *unused = nodes + CODES * width;
    self->slots = codec_allocate(2 * width * CODES * sizeof *self->slots);
    self->pool.nodes = nodes;
    self->first = (node){.level = (int16_t)self->start.level, .step = (int16_t)self->start.step};
    self->layers[0] = (layer){&self->first, 1};
    for (size_t frame = 0; frame < self->frames; frame++) {
        expand(self, frame);
        self->layers[frame + 1].nodes = unused;
        keep_best(&self->pool, self->frames - frame <= WIDE_FRAMES ? width : NARROW_WIDTH,
                  &self->layers[frame + 1]);
        unused += self->layers[frame + 1].count;
    }
    const layer *last = &self->layers[self->frames];
    if (last->count && last->nodes[0].cost < least) {
        node at = last->nodes[0];
        least = at.cost;
        for (size_t frame = self->frames; frame--; at = self->layers[frame].nodes[at.parent])
            codes[frame] = at.code;
    }
    free(self->slots);
    free(nodes);
    return least;
}

// The goal's level is seldom quite the source's, so the target eases over to it.
static void set_target(bridge *self, const int16_t *pcm)
{
    float gap = (float)(self->goal.level - pcm[self->frames - 1]);
    for (size_t i = 0; i < self->frames; i++)
        self->target[i] = pcm[i] + (int)(gap * (float)(i + 1) / (float)self->frames);
}

bool aica_adpcm_close(const int16_t *pcm, size_t frames, aica_adpcm_state state,
                      aica_adpcm_state goal, uint8_t *data)
{
    size_t kept = frames > MOST_FRAMES ? frames - MOST_FRAMES : 0;
    aica_adpcm_decode(data, kept, &state, NULL);
    bridge self = {.frames = frames - kept, .start = state, .goal = goal};
    set_target(&self, pcm + kept);

    float before = 0, least = INFINITY;
    int largest = goal.step > state.step ? goal.step : state.step;
    for (size_t i = kept; i < frames; i++) {
        state = aica_next_state(state, data[i / 2] >> i % 2 * 4 & 15);
        before += squared((float)(state.level - pcm[i]));
        largest = state.step > largest ? state.step : largest;
    }
    if (state.level == goal.level && state.step == goal.step)
        return true;
    largest *= STEP_MARGIN;
    self.steps = 1 + (largest < AICA_ADPCM_MOST_STEP ? largest : AICA_ADPCM_MOST_STEP);
    self.to_come = codec_allocate((self.frames + 1) * self.steps * sizeof *self.to_come);
    look_back(&self);

    uint8_t codes[MOST_FRAMES] = {0};
    for (size_t width = FIRST_WIDTH; width <= MOST_WIDTH; width *= 4) {
        float previous = least;
        least = search(&self, width, least, codes);
        if (least <= before * GOOD_ENOUGH || !isinf(previous))
            break;
    }
    free(self.to_come);
    if (!isinf(least))
        aica_pack(codes, self.frames, data + kept / 2);
    return !isinf(least);
}

void aica_adpcm_fade_end(int16_t *pcm, size_t frames)
{
    float ceiling = AICA_ADPCM_LEAST_STEP / 4.0f, gain = 1, gains[MOST_FRAMES];
    size_t count = frames < MOST_FRAMES ? frames : MOST_FRAMES;
    pcm += frames - count;
    for (size_t i = count; i--; ceiling *= 256.0f / (float)aica_growth[0])
        gains[i] = ceiling / ((float)abs(pcm[i]) + 1);
    for (size_t i = 0; i < count; i++) {
        gain = gains[i] < gain ? gains[i] : gain;
        pcm[i] = (int16_t)((float)pcm[i] * gain);
    }
}
