// The first part of the SPU and XA search, in vectors: sixteen block headers are tried side by
// side, each rounding every frame to its nearest code. The fast effort takes the best.
#pragma once

#include "codecs/lanes.h"
#include "codecs/search.h"

enum {
    HEADERS = 16,
    PADDED_FRAMES = SPU_ADPCM_FRAMES + SPU_SEARCH_OVERRUN,
    HEADER_VECTORS = HEADERS / LANES,
    FLOAT_BIAS = 127,
    FLOAT_FRACTION_BITS = 23,
};

// What is constant through a search.
typedef struct spu_model {
    bool xa;
    bool weighted;
    int weight_last, weight_before;
    bool is_quiet; // this block is: see block_source
} spu_model;

// Each filter at the shift that its peak residual needs, and at shifts beside it.
static const int32_t header_filters[2][HEADERS] = {
    {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 2},
    {0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 0, 1, 3, 2}};
static const int32_t header_shift_offsets[2][HEADERS] = {
    {0, -1, 1, 0, -1, 1, 0, -1, 1, 0, -1, 1, 0, -1, 1, -2},
    {0, -1, 1, 0, -1, 1, 0, -1, 1, 0, -1, 1, -2, -2, -2, -2}};
static const int32_t lane_numbers[HEADERS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// A header in each lane.
typedef struct header_set {
    int32_t filter[HEADERS]; // its two coefficients, paired as a history is
    int32_t step[HEADERS];   // between the values of neighbouring codes
} header_set;

typedef struct greedy_trial {
    header_set headers;
    int32_t moves[SPU_ADPCM_FRAMES][HEADERS]; // code times step
    int32_t history[HEADERS];
    int32_t cost[HEADERS]; // a float, tagged with its lane
} greedy_trial;

// A history is one number, with the last frame in its low half.
LANES_INLINE int32_t pair(int last, int before)
{
    return (int32_t)((uint32_t)before << 16 | (uint16_t)last);
}

LANES_INLINE ints paired(ints last, ints before)
{
    return (ints)((words)before << 16) | (last & 0xFFFF);
}

LANES_INLINE ints round_products(spu_model model, ints last, ints before)
{
    return model.xa ? (last + (before + 32)) >> 6 : (last + (before & SPU_CONSOLE_MASK)) >> 6;
}

LANES_INLINE ints predict(spu_model model, ints history, ints filter)
{
    if (model.xa)
        return round_products(model, multiply_halves(history, filter), all(0));
    return round_products(model, multiply_halves(history, filter & 0xFFFF),
                          multiply_halves(history, filter & ~0xFFFF));
}

LANES_INLINE ints weigh(spu_model model, ints history)
{
    return multiply_halves(history, all(pair(model.weight_last, model.weight_before)));
}

LANES_INLINE void greedy_start(spu_model model, greedy_trial *trial)
{
    for (int lane = 0; lane < HEADERS; lane++) {
        int filter = header_filters[model.xa][lane];
        trial->headers.filter[lane] = pair(spu_filter_last[filter], spu_filter_before[filter]);
    }
}

// A block's frames, laid out so that each can be loaded straight into every lane.
typedef struct block_source {
    int32_t frame[PADDED_FRAMES];
    int32_t history[PADDED_FRAMES];  // the two frames before it
    int32_t weighted[PADDED_FRAMES]; // as spu_weighted_source() gives it
    // Under half of full scale. A path that overflowed would be so far out that it could not win,
    // so the decoder's clamp can be left out.
    bool is_quiet;
} block_source;

LANES_INLINE void load_block(spu_model model, const int16_t *pcm, block_source *source)
{
    ints peak = all(0);
    UNROLLED for (int i = 0; i < PADDED_FRAMES; i += LANES)
    {
        ints frame = load_shorts(pcm + i);
        ints history = paired(load_shorts(pcm + i - 1), load_shorts(pcm + i - 2));
        peak |= magnitude(frame);
        store(source->frame + i, frame);
        store(source->history + i, history);
        if (model.weighted)
            store(source->weighted + i, frame * (1 << SPU_WEIGHT_BITS) + weigh(model, history) +
                                            (1 << SPU_WEIGHT_BITS) / 2);
    }
    source->is_quiet = !any_bit_set(peak & ~(INT16_MAX / 2));
}

LANES_INLINE spu_model quiet(spu_model model)
{
    model.is_quiet = true;
    return model;
}

LANES_INLINE ints decoded(spu_model model, ints frame)
{
    return model.is_quiet ? frame : clamp16(frame);
}

// The value that would leave no weighted error at frame `i`, given the errors in the history.
LANES_INLINE ints aim(spu_model model, const block_source *source, int i, ints history)
{
    if (!model.weighted)
        return all(source->frame[i]);
    return (source->weighted[i] - weigh(model, history)) >> SPU_WEIGHT_BITS;
}

LANES_INLINE void choose_steps(spu_model model, const block_source *source, header_set *headers)
{
    UNROLLED for (int at = 0; at < HEADERS; at += LANES)
    {
        ints filter = load(headers->filter + at), peak = all(0);
        UNROLLED for (int i = 0; i < SPU_ADPCM_FRAMES; i++)
        {
            ints residual =
                (multiply_halves(all(source->history[i]), filter) >> 6) - source->frame[i];
            peak |= magnitude(residual);
        }
        ints top_bit = ((ints)to_floats(peak) >> FLOAT_FRACTION_BITS) - FLOAT_BIAS;
        ints shift = least(most(top_bit - 2, all(1)), all(SPU_ADPCM_MOST_SHIFT - 1));
        shift = most(shift + load(header_shift_offsets[model.xa] + at), all(0));
        store(headers->step + at, to_ints((floats)((shift + FLOAT_BIAS) << FLOAT_FRACTION_BITS)));
    }
}

// Rounds every frame to its nearest code, under every header. The time goes on the chain from one
// frame to the next, so the older frame's part of a prediction is worked out beside it.
LANES_INLINE void greedy_frames(spu_model model, const block_source *source, int32_t start,
                                greedy_trial *trial)
{
    ints last[HEADER_VECTORS], before[HEADER_VECTORS];
    floats cost[HEADER_VECTORS];
    UNROLLED for (int v = 0; v < HEADER_VECTORS; v++)
    {
        last[v] = all((int16_t)start);
        before[v] = all(start >> 16);
        cost[v] = all_floats(1);
    }
    const header_set headers = trial->headers;
    _Pragma("GCC unroll 2") for (int i = 0; i < SPU_ADPCM_FRAMES; i++)
    {
        UNROLLED for (int v = 0; v < HEADER_VECTORS; v++)
        {
            ints filter = load(headers.filter + v * LANES), step = load(headers.step + v * LANES);
            ints target = aim(model, source, i, paired(last[v], before[v]));
            ints guess = round_products(model, multiply_halves(last[v], filter & 0xFFFF),
                                        multiply_halves(before[v], (ints)((words)filter >> 16)));
            ints move = (target + (step >> 1) - guess) & -step;
            move = least(most(move, step * -8), step * 7);
            before[v] = last[v];
            last[v] = decoded(model, guess + move);
            floats error = to_floats(last[v] - target);
            cost[v] += error * error;
            store(trial->moves[i] + v * LANES, move);
        }
    }
    UNROLLED for (int v = 0; v < HEADER_VECTORS; v++)
    {
        store(trial->history + v * LANES, paired(last[v], before[v]));
        store(trial->cost + v * LANES, (ints)with_tag(cost[v], load(lane_numbers + v * LANES)));
    }
}

LANES_INLINE void greedy_block(spu_model model, const block_source *source, int32_t start,
                               greedy_trial *trial)
{
    if (source->is_quiet && !model.weighted)
        greedy_frames(quiet(model), source, start, trial);
    else
        greedy_frames(model, source, start, trial);
}

LANES_INLINE uint8_t header_byte(spu_model model, const greedy_trial *trial, int lane)
{
    int shift = SPU_ADPCM_MOST_SHIFT - __builtin_ctz((unsigned)trial->headers.step[lane]);
    return (uint8_t)(header_filters[model.xa][lane] << 4 | shift);
}

// Returns the weighted squared error.
LANES_INLINE double greedy_run(spu_model model, const int16_t *pcm, size_t blocks,
                               spu_adpcm_history *history, uint8_t *out)
{
    greedy_trial trial;
    greedy_start(model, &trial);
    int32_t start = pair(history->last, history->before);
    double error = 0;
    block_source source;
    load_block(model, pcm, &source);
    choose_steps(model, &source, &trial.headers);
    for (; blocks--; out += SPU_ADPCM_BYTES) {
        greedy_block(model, &source, start, &trial);
        // The next block's steps do not depend on this one's result, so they fill its waits.
        header_set next = trial.headers;
        pcm += blocks ? SPU_ADPCM_FRAMES : 0;
        load_block(model, pcm, &source);
        choose_steps(model, &source, &next);

        floats costs = (floats)load(trial.cost);
        for (int at = LANES; at < HEADERS; at += LANES)
            costs = least_floats(costs, (floats)load(trial.cost + at));
        float cost = least_lane(costs);
        int32_t best;
        memcpy(&best, &cost, sizeof best);
        error += cost - 1;
        int lane = best & (HEADERS - 1), bits = __builtin_ctz((unsigned)trial.headers.step[lane]);
        start = trial.history[lane];
        out[0] = header_byte(model, &trial, lane);
        out[SPU_ADPCM_FLAGS_AT] = 0;
        _Pragma("GCC unroll 14") for (int i = 0; i < SPU_ADPCM_FRAMES; i += 2)
        {
            int low = trial.moves[i][lane] & 15 << bits, high = trial.moves[i + 1][lane];
            out[SPU_ADPCM_CODES_AT + i / 2] = (uint8_t)((high * 16 + low) >> bits);
        }
        trial.headers = next;
    }
    *history = (spu_adpcm_history){(int16_t)start, start >> 16};
    return error;
}

LANES_INLINE spu_model weighted_model(const spu_adpcm_options *options)
{
    return (spu_model){.weighted = true,
                       .weight_last = options->error_weights[0],
                       .weight_before = options->error_weights[1]};
}

static LANES_TARGET double spu_greedy(const int16_t *pcm, size_t blocks,
                                      const spu_adpcm_options *options, spu_adpcm_history *history,
                                      uint8_t *out)
{
    if (options->xa)
        return greedy_run((spu_model){.xa = true}, pcm, blocks, history, out);
    if (options->error_weights[0] || options->error_weights[1])
        return greedy_run(weighted_model(options), pcm, blocks, history, out);
    return greedy_run((spu_model){0}, pcm, blocks, history, out);
}
