// Finds when and why the Dreamcast's ARM is overloaded, from what its program leaves in sound RAM.
#pragma once

#include "dreamcast/format.h"
#include "engine/engine.h"
#include "preview/machine.h"

typedef struct load_meter {
    uint32_t idle_at;       // the frame at which it last had nothing to do
    uint32_t done, done_at; // the count of ticks done, and the frame at which that last changed
    uint32_t longest_tick;  // in frames, since it was idle
    uint32_t dropped;       // the driver's count
    uint32_t began_at, lasted_until;
    uint32_t readings[KEYON_TASK_COUNT]; // in each task, since it was idle
    uint32_t overload_readings[KEYON_TASK_COUNT];
    machine_overload overload;
} load_meter;

void load_meter_idle(load_meter *meter, uint32_t frame);
// Takes one reading. `dropped` is keyon_counters.overloads.
void load_meter_read(load_meter *meter, const keyon_aica_header *header, uint32_t dropped,
                     uint32_t frame);
