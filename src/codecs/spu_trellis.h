// The second part of the SPU and XA search: a trellis on the best few headers of each block.
//
// A state is the last few choices between rounding down and up, so it has two parents and needs
// one comparison. Survivors carry over from block to block.
#pragma once

#include "codecs/spu_greedy.h"

enum {
    SPU_NORMAL_TRIED = 4,
    SPU_MOST_TRIED = 8,
    SPU_MOST_VECTORS = SPU_SEARCH_MOST_STATES * SPU_MOST_TRIED / LANES,
};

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

LANES_INLINE spu_children spu_branch(spu_model model, const block_source *source, int i,
                                     const header_set *headers, const spu_column *from, int v)
{
    ints step = load(headers->step + v * LANES % HEADERS), history = from->history[v];
    ints target = aim(model, source, i, history);
    ints guess = predict(model, history, load(headers->filter + v * LANES % HEADERS));
    ints down = guess + least(most((target - guess) & -step, step * -8), step * 6);
    spu_children children;
    UNROLLED for (int up = 0; up < 2; up++)
    {
        ints frame = decoded(model, up ? down + step : down);
        floats error = to_floats(frame - target);
        children.cost[up] = from->cost[v] + error * error;
        children.history[up] = paired(frame, history);
    }
    return children;
}

LANES_INLINE void spu_advance(spu_model model, int states, int tried, const block_source *source,
                              int i, const header_set *headers, const spu_column *from,
                              spu_column *to)
{
    int half = states * tried / LANES / 2;
    UNROLLED for (int v = 0; v < half; v++)
    {
        spu_children low = spu_branch(model, source, i, headers, from, v);
        spu_children high = spu_branch(model, source, i, headers, from, v + half);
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

LANES_INLINE void trellis_block(spu_model model, int states, int tried, const block_source *source,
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
        spu_advance(model, states, tried, source, i, headers, &even, &odd);
        spu_advance(model, states, tried, source, i + 1, headers, &odd, &even);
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
        block_source source;
        load_block(model, pcm, &source);
        choose_steps(model, &source, &trial.headers);
        greedy_block(model, &source, survivors.history[best * tried], &trial);
        shortlist(model, &trial, tried, &headers, bytes);
        // A state's cost is only ever a little under the best state's, so all stay positive.
        float floor = survivors.cost[best * tried] * 0.999f;
        if (source.is_quiet && states == SPU_NORMAL_STATES)
            trellis_block(quiet(model), states, tried, &source, &headers, floor, &survivors);
        else
            trellis_block(model, states, tried, &source, &headers, floor, &survivors);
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
        trellis_run(model, SPU_NORMAL_STATES, SPU_NORMAL_TRIED, pcm, blocks, paths);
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
