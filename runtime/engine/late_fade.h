// A sound from the disc is silent until the drive has sought it, so its fade-in has to wait.
#pragma once

#include "engine/engine.h"

// What is left of the instance's fade-in, which is all of it in the tick of its play; 0 if none.
KEYON_INLINE uint32_t keyon_fade_in_ms(const keyon_engine *engine, const keyon_instance *instance)
{
    bool is_fading_in = instance->moving & 1 << KEYON_PRESENCE && !keyon_is_fading_out(instance);
    return is_fading_in ? instance->ramps[KEYON_PRESENCE].end_ms - engine->now_ms : 0;
}
