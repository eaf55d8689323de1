// Buses. Each one's level is the product of the project's volume, the game's fader, the options
// menu's setting and any ducking.
#include "engine/engine.h"

void keyon_buses_init(keyon_engine *engine)
{
    for (keyon_bus *bus = engine->buses; bus < engine->buses + KEYON_MOST_BUSES; bus++) {
        keyon_bus_move(engine, bus, &bus->fader, KEYON_UNITY, 0);
        bus->setting = bus->duck = bus->fader;
        bus->level = bus->volume = KEYON_UNITY;
    }
}

void keyon_buses_set_volumes(keyon_engine *engine, const uint32_t *volumes, uint32_t count)
{
    for (uint32_t index = 0; index < KEYON_MOST_BUSES; index++) {
        uint32_t volume = index < count ? volumes[index] : KEYON_UNITY;
        engine->moving_buses |= (uint32_t)(engine->buses[index].volume != volume) << index;
        engine->buses[index].volume = volume;
    }
}

void keyon_bus_move(keyon_engine *engine, keyon_bus *bus, struct keyon_bus_factor *factor,
                    int32_t target, uint32_t ms)
{
    // The value is a tick behind any fade that this one replaces.
    keyon_ramp_follow(&factor->ramp, engine->now_ms, &factor->value);
    keyon_ramp_start(&factor->ramp, factor->value, target, engine->now_ms, ms);
    if (!ms)
        factor->value = target;
    engine->moving_buses |= 1u << (bus - engine->buses);
}

void keyon_bus_count_playing(keyon_engine *engine, keyon_bus *bus, int32_t change)
{
    uint32_t before = bus->playing;
    bus->playing += change;
    if (!before || !bus->playing)
        engine->ducks_are_stale = true;
}

// The deepest of the ducks in force wins.
static void update_duck(keyon_engine *engine, uint32_t index)
{
    const keyon_project *project = engine->project;
    const keyon_duck *ducks = KEYON_SPAN_ITEMS(const keyon_duck, project, project->ducks);
    const keyon_duck *deepest = NULL;
    for (const keyon_duck *duck = ducks; duck < ducks + project->ducks.count; duck++) {
        if (duck->target == index && engine->buses[duck->source].playing &&
            (!deepest || duck->level < deepest->level))
            deepest = duck;
    }
    keyon_bus *bus = &engine->buses[index];
    int32_t level = deepest ? (int32_t)deepest->level : KEYON_UNITY;
    int32_t heading_for = keyon_ramp_target(&bus->duck.ramp);
    if (level != heading_for)
        keyon_bus_move(engine, bus, &bus->duck, level,
                       deepest && level < heading_for ? deepest->attack_ms : bus->duck_release_ms);
    if (deepest)
        bus->duck_release_ms = deepest->release_ms;
}

static bool follow_factor(struct keyon_bus_factor *factor, uint32_t now_ms, uint32_t *level)
{
    bool is_moving = keyon_ramp_follow(&factor->ramp, now_ms, &factor->value);
    // A finished ramp is made flat, or it would run again when the clock wraps.
    if (!is_moving)
        keyon_ramp_start(&factor->ramp, 0, factor->value, now_ms, 0);
    *level = keyon_scale(*level, factor->value);
    return is_moving;
}

static void touch_instances(keyon_engine *engine, uint32_t buses)
{
    KEYON_EACH_INSTANCE (instance, engine) {
        if (instance->record.handle && buses >> instance->sound->bus & 1)
            keyon_instance_touch(engine, instance);
    }
}

void keyon_buses_advance(keyon_engine *engine)
{
    if (engine->ducks_are_stale && engine->project && engine->project->ducks.count) {
        for (uint32_t index = 1; index < engine->project->bus_keys.count; index++)
            update_duck(engine, index);
    }
    engine->ducks_are_stale = false;
    if (!engine->moving_buses)
        return;

    uint32_t changed =
        engine->moving_buses & 1 ? (1 << KEYON_MOST_BUSES) - 1 : engine->moving_buses;
    for (uint32_t rest = changed; rest; rest &= rest - 1) {
        uint32_t index = keyon_lowest_bit(rest);
        keyon_bus *bus = &engine->buses[index];
        if (engine->moving_buses >> index & 1) {
            bus->own_level = bus->volume;
            bool is_moving = follow_factor(&bus->fader, engine->now_ms, &bus->own_level);
            is_moving |= follow_factor(&bus->setting, engine->now_ms, &bus->own_level);
            is_moving |= follow_factor(&bus->duck, engine->now_ms, &bus->own_level);
            if (!is_moving)
                engine->moving_buses &= ~(1u << index);
        }
        bus->level = index ? keyon_scale(bus->own_level, engine->buses[0].level) : bus->own_level;
    }
    touch_instances(engine, changed);
}
