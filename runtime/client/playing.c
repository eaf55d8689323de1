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
        [KEYON_SEND] = {0, KEYON_UNITY},
        [KEYON_DIRECT] = {0, KEYON_UNITY},
        [KEYON_SEND_BUS] = {0, 15},
    };
    if (property >= KEYON_SEND && value == KEYON_OWN)
        return value;
    value = keyon_clamp(value, RANGES[property].least, RANGES[property].most);
    return property == KEYON_PITCH ? keyon_cents_to_pitch(value) : value;
}

static bool are_valid(const keyon_play_options *options)
{
    return options->priority >= KEYON_OWN && options->priority <= KEYON_PROTECTED &&
           (!options->port || keyon_is_port(options->port)) &&
           !(options->flags & ~KEYON_GAME_FLAGS) &&
           (uint32_t)options->loop_mode <= KEYON_LOOPS_REPLACE;
}

bool keyon_add_play_options(keyon_client *client, int32_t *values,
                            const keyon_play_options *options)
{
    if (!options)
        return true;
    if (!are_valid(options)) {
        client->bad_plays++;
        return false;
    }
    values[KEYON_PLAY_VOLUME] = to_engine_value(KEYON_VOLUME, options->volume) - KEYON_UNITY;
    values[KEYON_PLAY_PAN] = to_engine_value(KEYON_PAN, options->pan);
    values[KEYON_PLAY_PITCH] = to_engine_value(KEYON_PITCH, options->pitch);
    values[KEYON_PLAY_SPEED] = to_engine_value(KEYON_SPEED, options->speed) - KEYON_UNITY;
    values[KEYON_PLAY_PRIORITY] = options->priority - KEYON_OWN;
    if (options->port)
        values[KEYON_PLAY_PORT] = options->port - KEYON_PORT(0) + 1;
    values[KEYON_PLAY_FADE_MS] = keyon_min(options->fade_in_ms, KEYON_MOST_FADE_MS);
    values[KEYON_PLAY_FLAGS] = options->flags;
    values[KEYON_PLAY_LOOP_MODE] = options->loop_mode;
    values[KEYON_PLAY_LOOP_COUNT] = keyon_min(options->loop_count, KEYON_MOST_PASSES);
    return true;
}

bool keyon_make_play(keyon_client *client, keyon_command *command, uint32_t sound,
                     const keyon_play_options *options)
{
    keyon_zero(command, sizeof *command);
    command->op = KEYON_OP_PLAY;
    command->values[KEYON_PLAY_SOUND] = sound;
    if (client->features & KEYON_FEATURE_DELAYS)
        command->values[KEYON_PLAY_DELAY_MS] = keyon_delay_of_sound(client, sound);
    return keyon_add_play_options(client, command->values, options);
}

keyon_handle keyon_play(keyon *audio, uint32_t sound, const keyon_play_options *options)
{
    keyon_client *client = keyon_client_of(audio);
    keyon_command command;
    return keyon_make_play(client, &command, sound, options) ? keyon_send_play(client, &command)
                                                             : KEYON_NO_HANDLE;
}

keyon_result keyon_stop(keyon *audio, keyon_handle handle, uint32_t fade_ms)
{
    if (!keyon_is_handle(handle))
        return KEYON_ERROR_ARGUMENT;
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
