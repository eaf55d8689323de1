// Steering the AICA's decoder to an exact state while it follows the source.
//
// One beam of states runs forwards from the start and another backwards from the goal. Any state
// that both hold at the same frame joins them. The beams widen until the join is good enough.
#include "codecs/memory.h"
#include "codecs/search.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FRAMES = 64,
    FIRST_WIDTH = 256,
    MOST_WIDTH = 16384,
    CHILDREN = 16,          // that a state may add to the next layer, on average
    SLOTS_PER_CHILD = 2,    // in the hash table
    MOST_PREDECESSORS = 16, // tried where a limit on the step lets many lead to one
    COST_CLASS_SHIFT = 16,
    COST_CLASSES = 1 << (31 - COST_CLASS_SHIFT),
};

#define GOOD_ENOUGH 2.0f // times the error of the codes being replaced

typedef struct node {
    float cost;
    int16_t level, step;
    uint16_t neighbour; // in the layer from which this one was grown
    uint8_t code;       // between the two
} node;

typedef struct layer {
    node *nodes;
    size_t count;
} layer;

typedef struct bridge {
    const int16_t *pcm;
    size_t frames, width;
    layer forward[MOST_FRAMES + 1], backward[MOST_FRAMES + 1]; // before each frame
    layer pool;                                                // candidates for the next layer
    uint32_t *slots;                                           // index into the pool, plus one
} bridge;

static size_t slot_count(const bridge *self)
{
    return self->width * CHILDREN * SLOTS_PER_CHILD;
}

static void empty_pool(bridge *self)
{
    self->pool.count = 0;
    memset(self->slots, 0, slot_count(self) * sizeof *self->slots);
}

static uint32_t *find_slot(const bridge *self, const node *wanted)
{
    size_t at = ((uint32_t)wanted->level << 15 ^ (uint32_t)wanted->step) * 0x9E3779B1u >> 8;
    for (;; at++) {
        uint32_t *slot = &self->slots[at & (slot_count(self) - 1)];
        if (!*slot || (self->pool.nodes[*slot - 1].level == wanted->level &&
                       self->pool.nodes[*slot - 1].step == wanted->step))
            return slot;
    }
}

static void offer(bridge *self, node candidate)
{
    uint32_t *slot = find_slot(self, &candidate);
    if (*slot && candidate.cost < self->pool.nodes[*slot - 1].cost) {
        self->pool.nodes[*slot - 1] = candidate;
    } else if (!*slot && self->pool.count < self->width * CHILDREN) {
        self->pool.nodes[self->pool.count++] = candidate;
        *slot = (uint32_t)self->pool.count;
    }
}

static uint32_t cost_class(const node *of)
{
    uint32_t bits;
    memcpy(&bits, &of->cost, sizeof bits);
    return bits >> COST_CLASS_SHIFT;
}

// Moves the pool's cheapest nodes to a layer.
static void keep_best(bridge *self, layer *to)
{
    uint32_t low = 0, high = COST_CLASSES;
    size_t below = 0;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        size_t count = 0;
        for (size_t i = 0; i < self->pool.count; i++)
            count += cost_class(&self->pool.nodes[i]) < middle;
        below = count <= self->width ? count : below;
        *(count <= self->width ? &low : &high) = middle;
    }
    size_t spare = self->width - below;
    to->count = 0;
    for (size_t i = 0; i < self->pool.count; i++) {
        uint32_t class = cost_class(&self->pool.nodes[i]);
        if (class > low || (class == low && !spare))
            continue;
        spare -= class == low;
        to->nodes[to->count++] = self->pool.nodes[i];
    }
    empty_pool(self);
}

static float squared(int value)
{
    return (float)value * (float)value;
}

static void offer_successors(bridge *self, size_t frame, uint16_t index)
{
    node from = self->forward[frame].nodes[index];
    for (int code = 0; code < 16; code++) {
        if (aica_move(from.step, code & AICA_SIZE_MASK) > AICA_MOST_MOVE)
            continue;
        aica_adpcm_state to = aica_next_state((aica_adpcm_state){from.level, from.step}, code);
        float cost = from.cost + squared(to.level - self->pcm[frame]);
        offer(self, (node){cost, (int16_t)to.level, (int16_t)to.step, index, (uint8_t)code});
    }
}

// A backward node's cost includes the error of its own level, which is the frame before's.
static void offer_predecessors(bridge *self, size_t frame, uint16_t index)
{
    node to = self->backward[frame + 1].nodes[index];
    int target = self->pcm[frame - 1];
    for (int size = 0; size <= AICA_SIZE_MASK; size++) {
        int first = (to.step * 256 + aica_growth[size] - 1) / aica_growth[size];
        if (first < AICA_ADPCM_LEAST_STEP || to.step == AICA_ADPCM_LEAST_STEP)
            first = AICA_ADPCM_LEAST_STEP;
        for (int step = first; step < first + MOST_PREDECESSORS; step++) {
            int move = aica_move(step, size);
            if (step > AICA_ADPCM_MOST_STEP || aica_next_step(step, size) != to.step ||
                move > AICA_MOST_MOVE)
                break;
            // Only the smallest move is worth trying away from the source.
            for (int away = 0; away <= (size == 0); away++) {
                int negative = (target > to.level) != away ? AICA_NEGATIVE : 0;
                int level = negative ? to.level + move : to.level - move;
                if (level == pcm_clamp(level))
                    offer(self, (node){to.cost + squared(level - target), (int16_t)level,
                                       (int16_t)step, index, (uint8_t)(size | negative)});
            }
        }
    }
}

static void grow_backward(bridge *self)
{
    empty_pool(self);
    for (size_t frame = self->frames - 1; frame > 0; frame--) {
        for (size_t i = 0; i < self->backward[frame + 1].count; i++)
            offer_predecessors(self, frame, (uint16_t)i);
        keep_best(self, &self->backward[frame]);
    }
}

static void trace(const bridge *self, size_t joint, node before, node after, uint8_t *codes)
{
    for (size_t frame = joint; frame--; before = self->forward[frame].nodes[before.neighbour])
        codes[frame] = before.code;
    for (size_t frame = joint; frame < self->frames; frame++) {
        codes[frame] = after.code;
        after = self->backward[frame + 1].nodes[after.neighbour];
    }
}

// Grows the forward beam. Writes the codes of any join that costs less than `least`, and returns
// the new least.
static float join_beams(bridge *self, float least, uint8_t *codes)
{
    for (size_t frame = 0; frame < self->frames; frame++) {
        for (size_t i = 0; i < self->forward[frame].count; i++)
            offer_successors(self, frame, (uint16_t)i);
        for (size_t i = 0; i < self->backward[frame + 1].count; i++) {
            node after = self->backward[frame + 1].nodes[i];
            uint32_t slot = *find_slot(self, &after);
            if (!slot)
                continue;
            node before = self->pool.nodes[slot - 1];
            float cost = before.cost + after.cost - squared(after.level - self->pcm[frame]);
            if (cost < least) {
                least = cost;
                trace(self, frame + 1, before, after, codes);
            }
        }
        if (frame + 1 < self->frames)
            keep_best(self, &self->forward[frame + 1]);
    }
    return least;
}

static float search(bridge *self, aica_adpcm_state state, aica_adpcm_state goal, float least,
                    uint8_t *codes)
{
    node *nodes = codec_allocate(self->width * (2 * (self->frames + 1) + CHILDREN) * sizeof *nodes);
    self->slots = codec_allocate(slot_count(self) * sizeof *self->slots);
    for (size_t i = 0; i <= self->frames; i++) {
        self->forward[i] = (layer){nodes + 2 * i * self->width, 0};
        self->backward[i] = (layer){nodes + (2 * i + 1) * self->width, 0};
    }
    self->pool.nodes = nodes + 2 * (self->frames + 1) * self->width;
    layer *first = &self->forward[0], *last = &self->backward[self->frames];
    first->nodes[first->count++] =
        (node){.level = (int16_t)state.level, .step = (int16_t)state.step};
    last->nodes[last->count++] = (node){.cost = squared(goal.level - self->pcm[self->frames - 1]),
                                        .level = (int16_t)goal.level,
                                        .step = (int16_t)goal.step};
    grow_backward(self);
    least = join_beams(self, least, codes);
    free(self->slots);
    free(nodes);
    return least;
}

bool aica_adpcm_close(const int16_t *pcm, size_t frames, aica_adpcm_state state,
                      aica_adpcm_state goal, uint8_t *data)
{
    size_t kept = frames > MOST_FRAMES ? frames - MOST_FRAMES : 0;
    bridge self = {.pcm = pcm + kept, .frames = frames - kept};
    aica_adpcm_decode(data, kept, &state, NULL);

    int16_t decoded[MOST_FRAMES];
    aica_adpcm_state end = state;
    aica_adpcm_decode(data + kept / 2, self.frames, &end, decoded);
    if (end.level == goal.level && end.step == goal.step)
        return true;
    float before = 0, least = INFINITY;
    for (size_t i = 0; i < self.frames; i++)
        before += squared(decoded[i] - self.pcm[i]);

    uint8_t codes[MOST_FRAMES];
    for (self.width = FIRST_WIDTH; self.width <= MOST_WIDTH; self.width *= 4) {
        float previous = least;
        least = search(&self, state, goal, least, codes);
        if (least <= before * GOOD_ENOUGH || least > previous / GOOD_ENOUGH)
            break;
    }
    if (isinf(least))
        return false;
    aica_pack(codes, self.frames, data + kept / 2);
    return true;
}
