#include "targets/tonal/layer.h"

#include <math.h>

tonal_layer *tonal_layer_new(const synth_layer *written, const tonal_grid *grid)
{
    tonal_layer *layer = g_malloc(sizeof *layer + grid->frame_count * sizeof *layer->frames);
    *layer = (tonal_layer){written, .start = grid->frame_count, .lowest = INFINITY};
    for (unsigned i = 0; i < grid->frame_count; i++) {
        synth_point point = synth_layer_at_tick(written, i / grid->frames_per_step,
                                                grid->rate / grid->frames_per_step);
        double hertz = layer->frames[i].hertz = point.hertz * exp2(grid->cents / 1200);
        layer->frames[i].level = point.gain > 0 ? grid->level(point.gain, grid->decibels) : 0;
        if (layer->frames[i].level) {
            layer->start = MIN(layer->start, i);
            layer->end = i + 1;
            layer->lowest = MIN(layer->lowest, hertz);
            layer->highest = MAX(layer->highest, hertz);
        }
    }
    return layer;
}

void tonal_layer_add_error(tonal_layer *layer, unsigned frame, double cents)
{
    if (layer->frames[frame].level && fabs(cents) > fabs(layer->worst_cents)) {
        layer->worst_cents = cents;
        layer->worst_hertz = layer->frames[frame].hertz;
    }
}
