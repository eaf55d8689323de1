// The calls that start and steer sounds. Ranges are enforced here, so the engine need not.
#include "client/client.h"

static int32_t to_engine_value(uint32_t property, int32_t value)
{
    static const struct {
        int32_t least, most;
    } RANGES[KEYON_PROPERTY_COUNT] = {
        [KEYON_VOLUME] = {0, KEYON_UNITY},
        [KEYON_PAN] = {KEYON_LEFT, KEYON_RIGHT},
        [KEYON_PITCH] = {-4800, 4800},
        [KEYON_SPEED] = {0, 4 * KEYON_UNITY - 1},
        [KEYON_LEFT_PAN] = {KEYON_LEFT, KEYON_RIGHT},
        [KEYON_RIGHT_PAN] = {KEYON_LEFT, KEYON_RIGHT},
        [KEYON_SEND] = {KEYON_OWN, KEYON_UNITY},
        [KEYON_DIRECT] = {KEYON_OWN, KEYON_UNITY},
        [KEYON_SEND_BUS] = {KEYON_OWN, 15},
    };
    value = keyon_clamp(value, RANGES[property].least, RANGES[property].most);
    return property == KEYON_PITCH ? keyon_cents_to_pitch(value) : value;
}

void keyon_add_play_options(int32_t *values, const keyon_play_options *options)
{
    values[KEYON_PLAY_VOLUME] = to_engine_value(KEYON_VOLUME, options->volume) - KEYON_UNITY;
    values[KEYON_PLAY_PAN] = to_engine_value(KEYON_PAN, options->pan);
    values[KEYON_PLAY_PITCH] = to_engine_value(KEYON_PITCH, options->pitch);
    values[KEYON_PLAY_SPEED] = to_engine_value(KEYON_SPEED, options->speed) - KEYON_UNITY;
    values[KEYON_PLAY_PRIORITY] =
        keyon_clamp(options->priority, KEYON_OWN, KEYON_PROTECTED) - KEYON_OWN;
    if (keyon_is_port(options->port))
        values[KEYON_PLAY_PORT] = options->port - KEYON_PORT(0) + 1;
    values[KEYON_PLAY_FADE_MS] = keyon_min(options->fade_in_ms, KEYON_MOST_FADE_MS);
    values[KEYON_PLAY_FLAGS] = options->flags;
    values[KEYON_PLAY_LOOP_MODE] = options->loop_mode;
    values[KEYON_PLAY_LOOP_COUNT] = keyon_min(options->loop_count, KEYON_MOST_PASSES);
}

keyon_handle keyon_play(keyon *audio, uint32_t sound, const keyon_play_options *options)
{
    keyon_command command;
    keyon_zero(&command, sizeof command);
    command.op = KEYON_OP_PLAY;
    command.values[KEYON_PLAY_SOUND] = sound;
    if (options)
        keyon_add_play_options(command.values, options);
    return keyon_send_play(keyon_client_of(audio), &command);
}

keyon_result keyon_stop(keyon *audio, keyon_handle handle, uint32_t fade_ms)
{
    keyon_send_stop(keyon_client_of(audio), handle, keyon_min(fade_ms, KEYON_MOST_FADE_MS));
    return KEYON_OK;
}

keyon_result keyon_pause(keyon *audio, keyon_handle handle)
{
    return keyon_send_short(keyon_client_of(audio), KEYON_OP_PAUSE, handle, true, 0);
}

keyon_result keyon_resume(keyon *audio, keyon_handle handle)
{
    return keyon_send_short(keyon_client_of(audio), KEYON_OP_PAUSE, handle, false, 0);
}

keyon_result keyon_reset_port(keyon *audio, keyon_handle port)
{
    if (!keyon_is_port(port))
        return KEYON_ERROR_ARGUMENT;
    return keyon_send_short(keyon_client_of(audio), KEYON_OP_RESET_PORT, port, 0, 0);
}

keyon_result keyon_fade(keyon *audio, keyon_handle handle, keyon_property property, int32_t target,
                        uint32_t ms)
{
    if ((uint32_t)property >= KEYON_PROPERTY_COUNT ||
        (keyon_is_bus(handle) && property != KEYON_VOLUME))
        return KEYON_ERROR_ARGUMENT;
    return keyon_send_short(keyon_client_of(audio), KEYON_OP_WITH(KEYON_OP_FADE, property), handle,
                            to_engine_value(property, target), keyon_min(ms, KEYON_MOST_FADE_MS));
}

keyon_result keyon_set(keyon *audio, keyon_handle handle, keyon_property property, int32_t value)
{
    return keyon_fade(audio, handle, property, value, 0);
}

keyon_result keyon_set_loops(keyon *audio, keyon_handle handle, keyon_loop_mode mode,
                             uint32_t count)
{
    if ((uint32_t)mode > KEYON_LOOPS_REPLACE)
        return KEYON_ERROR_ARGUMENT;
    return keyon_send_short(keyon_client_of(audio), KEYON_OP_LOOPS, handle, mode,
                            keyon_min(count, KEYON_MOST_PASSES));
}

keyon_result keyon_seed(keyon *audio, uint32_t seed)
{
    return keyon_send_short(keyon_client_of(audio), KEYON_OP_SEED, KEYON_NO_HANDLE, seed, 0);
}
