#include "preview/load_meter.h"

// The ARM is overloaded once it has been busy for a game's frame. Nobody hears a shorter burst.
enum { OVERLOAD_FRAMES = MACHINE_RATE / 60 };

static uint32_t milliseconds(uint32_t frames)
{
    return (uint32_t)((uint64_t)frames * 1000 / MACHINE_RATE);
}

void load_meter_idle(load_meter *meter, uint32_t frame)
{
    meter->idle_at = meter->done_at = frame;
    meter->longest_tick = 0;
    keyon_zero(meter->readings, sizeof meter->readings);
}

static void extend_overload(load_meter *meter, uint32_t frame)
{
    machine_overload *overload = &meter->overload;
    if (!overload->number || milliseconds(frame - meter->lasted_until) > MACHINE_OVERLOAD_GAP_MS) {
        *overload = (machine_overload){.number = overload->number + 1,
                                       .at_ms = milliseconds(meter->idle_at)};
        meter->began_at = meter->idle_at;
        keyon_zero(meter->overload_readings, sizeof meter->overload_readings);
    }
    meter->lasted_until = frame;
    overload->length_ms = milliseconds(frame - meter->began_at);
    if (milliseconds(meter->longest_tick) > overload->late_ms)
        overload->late_ms = milliseconds(meter->longest_tick);
    for (uint32_t task = 0; task < KEYON_TASK_COUNT; task++) {
        meter->overload_readings[task] += meter->readings[task];
        meter->readings[task] = 0;
    }
    for (uint32_t task = 0; task < KEYON_TASK_COUNT; task++) {
        if (meter->overload_readings[task] > meter->overload_readings[overload->task])
            overload->task = task;
    }
}

void load_meter_read(load_meter *meter, const keyon_aica_header *header, uint32_t dropped,
                     uint32_t frame)
{
    if (header->ticks_due == header->ticks_done)
        load_meter_idle(meter, frame);
    else
        meter->readings[header->task % KEYON_TASK_COUNT]++;
    if (frame - meter->done_at > meter->longest_tick)
        meter->longest_tick = frame - meter->done_at;
    if (frame - meter->idle_at >= OVERLOAD_FRAMES || dropped > meter->dropped)
        extend_overload(meter, frame);
    if (dropped > meter->dropped)
        meter->overload.dropped += dropped - meter->dropped;
    // The driver drops sounds only when refilling rings is too slow, and does so before the
    // readings would show that.
    if (meter->overload.dropped)
        meter->overload.task = KEYON_TASK_REFILLING;
    meter->dropped = dropped;
    if (header->ticks_done != meter->done)
        meter->done_at = frame;
    meter->done = header->ticks_done;
}
