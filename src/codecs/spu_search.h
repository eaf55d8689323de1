// The SPU and XA search, in vectors.
//
// Sixteen block headers are tried side by side, each rounding every frame to its nearest code.
// The fast effort takes the best. The others run a trellis on the best few: a state is the last
// few choices between rounding down and up, so it has two parents and needs one comparison.
// Survivors carry over from block to block.
#pragma once

#include "codecs/lanes.h"
#include "codecs/search.h"

enum {
    HEADERS = 16,
    HEADER_VECTORS = HEADERS / LANES,
    SPU_MOST_TRIED = 8,
    SPU_MOST_VECTORS = SPU_SEARCH_MOST_STATES * SPU_MOST_TRIED / LANES,
    FLOAT_BIAS = 127,
    FLOAT_FRACTION_BITS = 23,
};

// What is constant through a search.
typedef struct spu_model {
    bool xa;
    bool weighted;
    int weight_last, weight_before;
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

// A history is one number, with the last frame in its high half.
LANES_INLINE int32_t pair(int last, int before)
{
    return (int32_t)((uint32_t)last << 16 | (uint16_t)before);
}

LANES_INLINE ints pushed(ints history, ints frame)
{
    return (ints)((words)history >> 16 | (words)frame << 16);
}

LANES_INLINE ints predict(spu_model model, ints history, ints filter)
{
    if (model.xa)
        return (multiply_halves(history, filter) + 32) >> 6;
    ints last = multiply_halves(history, filter & ~0xFFFF);
    ints before = multiply_halves(history, filter & 0xFFFF);
    return ((last >> 5) + (before >> 5)) >> 1;
}

// The value that would leave no weighted error at `pcm`, given the errors in the history.
LANES_INLINE ints aim(spu_model model, const int16_t *pcm, ints history)
{
    if (!model.weighted)
        return all(*pcm);
    ints decoded = multiply_halves(history, all(pair(model.weight_last, model.weight_before)));
    return (spu_weighted_source(pcm, model.weight_last, model.weight_before) - decoded) >>
           SPU_WEIGHT_BITS;
}

LANES_INLINE void greedy_start(spu_model model, greedy_trial *trial)
{
    for (int lane = 0; lane < HEADERS; lane++) {
        int filter = header_filters[model.xa][lane];
        trial->headers.filter[lane] = pair(spu_filter_last[filter], spu_filter_before[filter]);
    }
}

LANES_INLINE void choose_steps(spu_model model, const int16_t *pcm, header_set *headers)
{
    UNROLLED for (int at = 0; at < HEADERS; at += LANES)
    {
        ints filter = load(headers->filter + at), peak = all(0);
        UNROLLED for (int i = 0; i < SPU_ADPCM_FRAMES; i++)
        {
            ints guess = multiply_halves(all(pair(pcm[i - 1], pcm[i - 2])), filter) >> 6;
            ints residual = pcm[i] - guess;
            peak |= residual ^ (residual >> 31);
        }
        ints top_bit = ((ints)to_floats(peak) >> FLOAT_FRACTION_BITS) - FLOAT_BIAS;
        ints shift = least(most(top_bit - 2, all(1)), all(SPU_ADPCM_MOST_SHIFT - 1));
        shift = most(shift + load(header_shift_offsets[model.xa] + at), all(0));
        store(headers->step + at, to_ints((floats)((shift + FLOAT_BIAS) << FLOAT_FRACTION_BITS)));
    }
}

LANES_INLINE void greedy_block(spu_model model, const int16_t *pcm, int32_t start,
                               greedy_trial *trial)
{
    choose_steps(model, pcm, &trial->headers);
    ints history[HEADER_VECTORS], filter[HEADER_VECTORS], step[HEADER_VECTORS];
    floats cost[HEADER_VECTORS];
    UNROLLED for (int v = 0; v < HEADER_VECTORS; v++)
    {
        history[v] = all(start);
        filter[v] = load(trial->headers.filter + v * LANES);
        step[v] = load(trial->headers.step + v * LANES);
        cost[v] = all_floats(1);
    }
    for (int i = 0; i < SPU_ADPCM_FRAMES; i++) {
        UNROLLED for (int v = 0; v < HEADER_VECTORS; v++)
        {
            ints target = aim(model, pcm + i, history[v]);
            ints guess = predict(model, history[v], filter[v]);
            ints move = (target + (step[v] >> 1) - guess) & -step[v];
            move = least(most(move, step[v] * -8), step[v] * 7);
            ints frame = clamp16(guess + move);
            floats error = to_floats(frame - target);
            cost[v] += error * error;
            history[v] = pushed(history[v], frame);
            store(trial->moves[i] + v * LANES, move);
        }
    }
    UNROLLED for (int v = 0; v < HEADER_VECTORS; v++)
    {
        store(trial->history + v * LANES, history[v]);
        store(trial->cost + v * LANES, (ints)with_tag(cost[v], load(lane_numbers + v * LANES)));
    }
}

LANES_INLINE uint8_t header_byte(spu_model model, const greedy_trial *trial, int lane)
{
    int shift = SPU_ADPCM_MOST_SHIFT - __builtin_ctz((unsigned)trial->headers.step[lane]);
    return (uint8_t)(header_filters[model.xa][lane] << 4 | shift);
}

LANES_INLINE void greedy_run(spu_model model, const int16_t *pcm, size_t blocks,
                             spu_adpcm_history *history, uint8_t *out)
{
    greedy_trial trial;
    greedy_start(model, &trial);
    int32_t start = pair(history->last, history->before);
    for (; blocks--; pcm += SPU_ADPCM_FRAMES, out += SPU_ADPCM_BYTES) {
        greedy_block(model, pcm, start, &trial);
        int32_t best = INT32_MAX; // positive floats sort as integers do
        for (int lane = 0; lane < HEADERS; lane++)
            best = trial.cost[lane] < best ? trial.cost[lane] : best;
        int lane = best % HEADERS, bits = __builtin_ctz((unsigned)trial.headers.step[lane]);
        start = trial.history[lane];
        out[0] = header_byte(model, &trial, lane);
        out[SPU_ADPCM_FLAGS_AT] = 0;
        for (int i = 0; i < SPU_ADPCM_FRAMES; i += 2) {
            int low = trial.moves[i][lane] >> bits & 15;
            int high = trial.moves[i + 1][lane] >> bits & 15;
            out[SPU_ADPCM_CODES_AT + i / 2] = (uint8_t)(high << 4 | low);
        }
    }
    *history = (spu_adpcm_history){start >> 16, (int16_t)start};
}

// Repeats the `tried` best headers of a trial across the lanes, and gives their bytes.
LANES_INLINE void shortlist(spu_model model, const greedy_trial *trial, int tried,
                            header_set *headers, uint8_t *bytes)
{
    int32_t rank[HEADERS], ranked[HEADERS];
    for (int at = 0; at < HEADERS; at += LANES) {
        ints cost = load(trial->cost + at), better = all(0);
        UNROLLED for (int lane = 0; lane < HEADERS; lane++)
        {
            better -= (trial->cost[lane] - cost) >> 31;
        }
        store(rank + at, better);
    }
    for (int lane = 0; lane < HEADERS; lane++)
        ranked[rank[lane]] = lane;
    for (int lane = 0; lane < HEADERS; lane++) {
        headers->filter[lane] = trial->headers.filter[ranked[lane % tried]];
        headers->step[lane] = trial->headers.step[ranked[lane % tried]];
    }
    for (int i = 0; i < tried; i++)
        bytes[i] = header_byte(model, trial, ranked[i]);
}

// Lane `state * tried + header` of these arrays is one survivor.
typedef struct spu_column {
    ints history[SPU_MOST_VECTORS];
    floats cost[SPU_MOST_VECTORS];
    ints dropped[SPU_MOST_VECTORS]; // the choices that have left the state's number in this block
} spu_column;

typedef struct spu_children {
    ints history[2]; // rounded down, and up
    floats cost[2];
} spu_children;

LANES_INLINE spu_children spu_branch(spu_model model, const int16_t *pcm, const header_set *headers,
                                     const spu_column *from, int v)
{
    ints step = load(headers->step + v * LANES % HEADERS), history = from->history[v];
    ints target = aim(model, pcm, history);
    ints guess = predict(model, history, load(headers->filter + v * LANES % HEADERS));
    ints down = guess + least(most((target - guess) & -step, step * -8), step * 6);
    spu_children children;
    UNROLLED for (int up = 0; up < 2; up++)
    {
        ints frame = clamp16(up ? down + step : down);
        floats error = to_floats(frame - target);
        children.cost[up] = from->cost[v] + error * error;
        children.history[up] = pushed(history, frame);
    }
    return children;
}

LANES_INLINE void spu_advance(spu_model model, int states, int tried, const int16_t *block, int i,
                              const header_set *headers, const spu_column *from, spu_column *to)
{
    int half = states * tried / LANES / 2;
    UNROLLED for (int v = 0; v < half; v++)
    {
        spu_children low = spu_branch(model, block + i, headers, from, v);
        spu_children high = spu_branch(model, block + i, headers, from, v + half);
        ints high_dropped = from->dropped[v + half] | 1 << (SPU_ADPCM_FRAMES - 1 - i);
        ints history[2], cost[2], dropped[2];
        UNROLLED for (int up = 0; up < 2; up++)
        {
            choice high_wins = is_less(high.cost[up], low.cost[up]);
            cost[up] = (ints)least_floats(high.cost[up], low.cost[up]);
            history[up] = choose(high_wins, high.history[up], low.history[up]);
            dropped[up] = choose(high_wins, high_dropped, from->dropped[v]);
        }
        UNROLLED for (int part = 0; part < 2; part++)
        {
            int at = zip_position(v, tried, part);
            to->history[at] = zip(history[0], history[1], tried, part);
            to->cost[at] = (floats)zip(cost[0], cost[1], tried, part);
            to->dropped[at] = zip(dropped[0], dropped[1], tried, part);
        }
    }
}

// The survivors between blocks, each repeated for every header.
typedef struct spu_survivors {
    int32_t history[SPU_MOST_VECTORS * LANES];
    float cost[SPU_MOST_VECTORS * LANES];
    int32_t dropped[SPU_MOST_VECTORS * LANES];
} spu_survivors;

LANES_INLINE void trellis_block(spu_model model, int states, int tried, const int16_t *pcm,
                                const header_set *headers, float floor, spu_survivors *survivors)
{
    spu_column even, odd;
    UNROLLED for (int v = 0; v < states * tried / LANES; v++)
    {
        even.history[v] = load(survivors->history + v * LANES);
        even.cost[v] = (floats)load(survivors->cost + v * LANES) - floor;
        even.dropped[v] = all(0);
    }
    for (int i = 0; i < SPU_ADPCM_FRAMES; i += 2) {
        spu_advance(model, states, tried, pcm, i, headers, &even, &odd);
        spu_advance(model, states, tried, pcm, i + 1, headers, &odd, &even);
    }
    UNROLLED for (int v = 0; v < states * tried / LANES; v++)
    {
        store(survivors->history + v * LANES, even.history[v]);
        store(survivors->cost + v * LANES, (ints)even.cost[v]);
        store(survivors->dropped + v * LANES, even.dropped[v]);
    }
}

// Keeps each state's best header, notes the paths, and returns the best state.
LANES_INLINE int merge_headers(int states, int tried, const uint8_t *header_bytes,
                               spu_survivors *survivors, spu_path *paths)
{
    int32_t best = INT32_MAX;
    for (int state = 0; state < states; state++) {
        int first = state * tried;
        int32_t winner = INT32_MAX;
        UNROLLED for (int header = 0; header < tried; header++)
        {
            int32_t cost;
            memcpy(&cost, &survivors->cost[first + header], sizeof cost);
            cost = (cost & -tried) | header;
            winner = cost < winner ? cost : winner;
        }
        int at = first + (winner & (tried - 1));
        uint64_t choices = (uint64_t)survivors->dropped[at] * (unsigned)states + (unsigned)state;
        paths[state] = (spu_path){(uint32_t)choices, header_bytes[at - first],
                                  (uint8_t)(choices >> SPU_ADPCM_FRAMES)};
        int32_t history = survivors->history[at];
        float cost = survivors->cost[at];
        for (int header = 0; header < tried; header++) {
            survivors->history[first + header] = history;
            survivors->cost[first + header] = cost;
        }
        winner = (winner & -states) | state;
        best = winner < best ? winner : best;
    }
    return best & (states - 1);
}

LANES_INLINE void trellis_run(spu_model model, int states, int tried, const int16_t *pcm,
                              size_t blocks, spu_path *paths)
{
    spu_survivors survivors;
    for (int at = 0; at < states * tried; at++) {
        survivors.history[at] = pair(pcm[-1], pcm[-2]);
        survivors.cost[at] = at < tried ? 0 : UNREACHED_COST;
    }
    greedy_trial trial;
    greedy_start(model, &trial);
    int best = 0;
    for (size_t block = 0; block < blocks; block++, pcm += SPU_ADPCM_FRAMES) {
        header_set headers;
        uint8_t bytes[SPU_MOST_TRIED];
        greedy_block(model, pcm, survivors.history[best * tried], &trial);
        shortlist(model, &trial, tried, &headers, bytes);
        // A state's cost is only ever a little under the best state's, so all stay positive.
        float floor = survivors.cost[best * tried] * 0.999f;
        trellis_block(model, states, tried, pcm, &headers, floor, &survivors);
        best = merge_headers(states, tried, bytes, &survivors, paths + block * states);
    }
    // Gather the best paths at the end of the array, which is read before it is overwritten.
    spu_path *route = paths + blocks * (states - 1);
    for (size_t block = blocks; block--;) {
        route[block] = paths[block * states + best];
        best = route[block].origin;
    }
    memmove(paths, route, blocks * sizeof *paths);
}

LANES_INLINE void trellis_at_effort(spu_model model, codec_effort effort, const int16_t *pcm,
                                    size_t blocks, spu_path *paths)
{
    if (effort == EFFORT_BEST)
        trellis_run(model, SPU_SEARCH_MOST_STATES, SPU_MOST_TRIED, pcm, blocks, paths);
    else
        trellis_run(model, SPU_NORMAL_STATES, 4, pcm, blocks, paths);
}

LANES_INLINE spu_model weighted_model(const spu_adpcm_options *options)
{
    return (spu_model){.weighted = true,
                       .weight_last = options->error_weights[0],
                       .weight_before = options->error_weights[1]};
}

static LANES_TARGET void spu_greedy(const int16_t *pcm, size_t blocks,
                                    const spu_adpcm_options *options, spu_adpcm_history *history,
                                    uint8_t *out)
{
    if (options->xa)
        greedy_run((spu_model){.xa = true}, pcm, blocks, history, out);
    else if (options->error_weights[0] || options->error_weights[1])
        greedy_run(weighted_model(options), pcm, blocks, history, out);
    else
        greedy_run((spu_model){0}, pcm, blocks, history, out);
}

static LANES_TARGET void spu_trellis(const int16_t *pcm, size_t blocks,
                                     const spu_adpcm_options *options, spu_path *paths)
{
    if (options->xa)
        trellis_at_effort((spu_model){.xa = true}, options->effort, pcm, blocks, paths);
    else if (options->error_weights[0] || options->error_weights[1])
        trellis_at_effort(weighted_model(options), options->effort, pcm, blocks, paths);
    else
        trellis_at_effort((spu_model){0}, options->effort, pcm, blocks, paths);
}
