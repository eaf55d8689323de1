// Fades, and the level, pan and rate that an instance's properties come to. This is the hot path:
// a tick visits only the instances on the `changing` list.
#include "engine/engine.h"

const int32_t KEYON_DEFAULT_PROPERTIES[KEYON_PROPERTY_COUNT] = {
    [KEYON_VOLUME] = KEYON_UNITY,    [KEYON_SPEED] = KEYON_UNITY, [KEYON_LEFT_PAN] = KEYON_LEFT,
    [KEYON_RIGHT_PAN] = KEYON_RIGHT, [KEYON_SEND] = KEYON_OWN,    [KEYON_DIRECT] = KEYON_OWN,
    [KEYON_SEND_BUS] = KEYON_OWN,
};

enum { COMMON_RAMPS = (1 << KEYON_LEFT_PAN) - 1 };

void keyon_instance_touch(keyon_engine *engine, keyon_instance *instance)
{
    if (instance->is_changing)
        return;
    instance->is_changing = true;
    instance->next_changing = engine->changing;
    engine->changing = instance;
}

void keyon_instance_fade(keyon_engine *engine, keyon_instance *instance, uint32_t ramp,
                         int32_t from, int32_t to, uint32_t ms)
{
    keyon_ramp_start(&instance->ramps[ramp], from, to, engine->now_ms, ms);
    if (!ms && ramp < KEYON_FADING_PROPERTIES)
        instance->record.properties[ramp] = to;
    instance->moving |= 1u << ramp;
    instance->next_end_ms = engine->now_ms;
    keyon_instance_touch(engine, instance);
}

KEYON_OUT_OF_LINE void keyon_instance_use_own_sends(keyon_instance *instance)
{
    const keyon_sound *sound = instance->sound;
    int32_t *properties = instance->record.properties;
    if (properties[KEYON_SEND] == KEYON_OWN)
        properties[KEYON_SEND] = sound->send;
    if (properties[KEYON_DIRECT] == KEYON_OWN)
        properties[KEYON_DIRECT] = sound->direct;
    if (properties[KEYON_SEND_BUS] == KEYON_OWN)
        properties[KEYON_SEND_BUS] = sound->send_bus;
}

void keyon_instance_apply_sends(keyon_engine *engine, keyon_instance *instance)
{
    for (uint32_t i = 0; i < 2 && instance->voices[i]; i++)
        keyon_voice_update_sends(engine, instance->voices[i]);
    keyon_instance_touch(engine, instance);
}

// Within 0.25 dB of a quarter sine, whose square and its mirror's sum to one.
static uint32_t equal_power(uint32_t share)
{
    return keyon_scale(share, (3 * KEYON_UNITY - keyon_scale(share, share)) >> 1);
}

// The general case: ends ramps, and follows the rarer ones. Returns false if it has faded out.
KEYON_OUT_OF_LINE static bool follow_all_ramps(keyon_instance *instance, uint32_t now_ms)
{
    uint32_t next_end_ms = now_ms + KEYON_MOST_FADE_MS;
    int32_t presence = KEYON_OWN;
    for (uint32_t i = 0, rest = instance->moving; rest; i++, rest >>= 1) {
        const keyon_ramp *ramp = &instance->ramps[i];
        int32_t *value = i == KEYON_PRESENCE ? &presence : &instance->record.properties[i];
        if (!(rest & 1))
            continue;
        if (!keyon_ramp_follow(ramp, now_ms, value))
            instance->moving &= ~(1u << i);
        else if (keyon_is_before(ramp->end_ms, next_end_ms))
            next_end_ms = ramp->end_ms;
    }
    instance->next_end_ms = instance->moving & ~COMMON_RAMPS ? now_ms : next_end_ms;
    if (presence == KEYON_OWN)
        return true;
    uint32_t share =
        instance->flags & KEYON_EQUAL_POWER ? equal_power(presence) : (uint32_t)presence;
    instance->gain = keyon_scale(instance->own_gain, share);
    return presence || instance->moving & 1 << KEYON_PRESENCE;
}

KEYON_INLINE int32_t follow_ramp(keyon_instance *instance, uint32_t moving, uint32_t property,
                                 uint32_t now_ms)
{
    int32_t *value = &instance->record.properties[property];
    if (KEYON_LIKELY(moving & 1u << property))
        return *value = keyon_ramp_at(&instance->ramps[property], now_ms);
    return *value;
}

KEYON_OUT_OF_LINE static void update_pair(keyon_engine *engine, keyon_instance *instance)
{
    const int32_t *properties = instance->record.properties;
    uint32_t both = keyon_min(instance->level, KEYON_UNITY);
    for (uint32_t channel = 0; channel < 2; channel++) {
        int32_t away = channel ? -properties[KEYON_PAN] : properties[KEYON_PAN];
        uint32_t level = keyon_scale(both, KEYON_UNITY - (away > 0 ? away : 0));
        keyon_voice_update(engine, instance->voices[channel], level,
                           properties[KEYON_LEFT_PAN + channel], instance->rate);
    }
}

// Returns whether it is still moving.
KEYON_INLINE bool advance_instance(keyon_engine *engine, keyon_instance *instance, uint32_t now_ms)
{
    uint32_t moving = instance->moving;
    if (KEYON_UNLIKELY(!moving) && !instance->record.handle)
        return false;
    if (KEYON_UNLIKELY(moving && !keyon_is_before(now_ms, instance->next_end_ms))) {
        if (!follow_all_ramps(instance, now_ms)) {
            keyon_instance_finish(engine, instance, KEYON_ENDED);
            return false;
        }
        moving = instance->moving;
    }
    uint32_t volume = follow_ramp(instance, moving, KEYON_VOLUME, now_ms);
    uint32_t level = keyon_scale(keyon_scale(instance->gain, volume), instance->bus->level);
    int32_t pitch = follow_ramp(instance, moving, KEYON_PITCH, now_ms);
    uint32_t rate = keyon_transpose(instance->base_rate, pitch);
    rate = keyon_scale_wide(rate, follow_ramp(instance, moving, KEYON_SPEED, now_ms));
    int32_t pan = follow_ramp(instance, moving, KEYON_PAN, now_ms);
    instance->level = level;
    instance->rate = rate;

    keyon_voice *voice = instance->voices[0];
    if (KEYON_UNLIKELY(instance->voices[1]))
        update_pair(engine, instance);
    else if (KEYON_LIKELY(voice))
        keyon_voice_update(engine, voice, keyon_min(level, KEYON_UNITY), pan, rate);
    else if (instance->player->update)
        instance->player->update(instance->player, engine, instance);
    return moving;
}

void keyon_instances_advance(keyon_engine *engine)
{
    uint32_t now_ms = engine->now_ms;
    keyon_instance *instance = engine->changing;
    engine->changing = NULL;
    keyon_instance *still_changing = NULL, **last = &still_changing;
    for (keyon_instance *next; instance; instance = next) {
        next = instance->next_changing;
        keyon_keep_up(engine);
        if (KEYON_LIKELY(advance_instance(engine, instance, now_ms))) {
            *last = instance;
            last = &instance->next_changing;
        } else {
            instance->is_changing = false;
        }
    }
    // A player may have touched others meanwhile.
    *last = engine->changing;
    engine->changing = still_changing;
}
