// An instance's life: played or refused, paused, stopped and finished.
#include "engine/stealing.h"

// Quick changes would otherwise fill every voice with ambience that is fading out.
enum { MOST_OLD_AMBIENCES = 2 };

void keyon_instances_init(keyon_engine *engine)
{
    for (uint32_t i = KEYON_MOST_INSTANCES; i--;) {
        keyon_instance *instance = &engine->instances[i];
        instance->index = i;
        instance->next_free = engine->free_instances;
        engine->free_instances = instance;
    }
    engine->instances_end = engine->instances;
    for (uint32_t port = 0; port < KEYON_ALL_PORTS; port++)
        keyon_copy_words((uint32_t *)engine->port_properties[port],
                         (const uint32_t *)KEYON_DEFAULT_PROPERTIES, KEYON_PROPERTY_COUNT);
    keyon_mailbox *mailbox = &engine->mailbox;
    mailbox->newest_handle = KEYON_FIRST_HANDLE - 1;
    mailbox->first_record = offsetof(keyon_engine, instances) - offsetof(keyon_engine, mailbox);
    mailbox->record_stride = sizeof(keyon_instance);
}

static void publish_outcome(keyon_engine *engine, keyon_handle handle, uint32_t outcome)
{
    engine->mailbox.outcomes[handle % KEYON_OUTCOMES] = (handle & -KEYON_OUTCOMES) | outcome;
}

keyon_instance *keyon_instance_find(keyon_engine *engine, keyon_handle handle)
{
    if (keyon_is_port(handle))
        handle = engine->mailbox.port_handles[handle - KEYON_PORT(0)];
    if (handle < KEYON_FIRST_HANDLE)
        return NULL;
    uint32_t outcome =
        keyon_outcome_of(keyon_opaque(engine->mailbox.outcomes[handle % KEYON_OUTCOMES]), handle);
    if (outcome < KEYON_OUTCOME_LIVE)
        return NULL;
    keyon_instance *first = &engine->instances[2 * (size_t)(outcome - KEYON_OUTCOME_LIVE)];
    for (; first < engine->instances + KEYON_MOST_INSTANCES; first++) {
        if (first->record.handle == handle)
            return first;
    }
    return NULL;
}

static void cut_voices(keyon_engine *engine, keyon_instance *instance)
{
    // A song manages its own voices, so they are not in `voices`.
    keyon_voice **listed = instance->voices;
    uint32_t count = listed[0] ? 1 + (listed[1] != NULL) : KEYON_MOST_VOICES;
    for (uint32_t i = 0; i < count; i++) {
        keyon_voice *voice = listed[0] ? listed[i] : &engine->voices[i];
        if (voice->owner == instance)
            keyon_voice_release(engine, voice, KEYON_RELEASE_CUT);
    }
}

static void free_instance(keyon_engine *engine, keyon_instance *instance)
{
    cut_voices(engine, instance);
    instance->record.handle = KEYON_NO_HANDLE;
    instance->moving = 0;
    instance->player->users--;
    instance->next_free = engine->free_instances;
    engine->free_instances = instance;
}

void keyon_instance_finish(keyon_engine *engine, keyon_instance *instance, uint32_t outcome)
{
    // A later handle may share this word of `outcomes`. A refusal there is kept, since the word is
    // the only record of it.
    keyon_handle handle = instance->record.handle;
    uint32_t other =
        keyon_opaque(engine->mailbox.outcomes[handle % KEYON_OUTCOMES]) % KEYON_OUTCOMES;
    if (other >= KEYON_OUTCOME_LIVE || keyon_state_of(other) != KEYON_REFUSED)
        publish_outcome(engine, handle, outcome);
    engine->mailbox.counters.steals += keyon_state_of(outcome) == KEYON_STOLEN;
    if (instance->record.state == KEYON_PLAYING)
        keyon_bus_count_playing(engine, instance->bus, -1);
    free_instance(engine, instance);
    if (instance->player->finished)
        instance->player->finished(instance->player, engine, instance);
}

bool keyon_instance_claim(keyon_engine *engine, keyon_instance *instance,
                          const keyon_sample *sample)
{
    bool may_steal = !(instance->flags & KEYON_SPARE_VOICES);
    bool is_stereo = sample->channels == 2;
    engine->refusal = KEYON_REFUSED_A_VOICE;
    if (is_stereo &&
        !keyon_voices_prepare_pair(engine, KEYON_POOL_EFFECTS, instance->priority, may_steal))
        return false;
    keyon_voice *first = NULL;
    for (uint32_t channel = 0; channel < sample->channels; channel++) {
        keyon_voice *voice = keyon_voice_claim(engine, instance, KEYON_POOL_EFFECTS,
                                               instance->priority, may_steal, first);
        if (!voice)
            return false;
        instance->voices[channel] = voice;
        voice->sample = sample;
        voice->channel = channel;
        voice->partner = first;
        if (first)
            first->partner = voice;
        first = voice;
    }
    return true;
}

static uint32_t count_passes(const keyon_sound *sound, uint32_t mode, uint32_t count)
{
    if (mode == KEYON_LOOPS_REPLACE)
        return count;
    if (!sound->passes)
        return 0;
    uint32_t passes = mode == KEYON_LOOPS_ADD ? sound->passes + count : sound->passes * count;
    return keyon_clamp(passes, 1, KEYON_MOST_PASSES);
}

static int32_t vary(keyon_engine *engine, uint32_t most)
{
    return most ? (int32_t)keyon_engine_random(engine, 2 * most + 1) - (int32_t)most : 0;
}

// Sets the starting properties. On a port those are the port's, so the options' volume, pitch and
// speed go into the sound itself, where later changes to the port leave them alone.
static void apply_options(keyon_engine *engine, keyon_instance *instance, const int32_t *values)
{
    int32_t *properties = instance->record.properties;
    int32_t volume = values[KEYON_PLAY_VOLUME] + KEYON_UNITY;
    int32_t speed = values[KEYON_PLAY_SPEED] + KEYON_UNITY;
    int32_t pitch = vary(engine, instance->sound->vary_pitch);
    uint32_t gain = keyon_transpose(instance->own_gain, vary(engine, instance->sound->vary_volume));
    gain = keyon_min(gain, KEYON_MOST_GAIN);
    if (instance->port) {
        gain = keyon_scale(gain, volume);
        pitch += values[KEYON_PLAY_PITCH];
    } else {
        properties[KEYON_VOLUME] = volume;
        properties[KEYON_PITCH] = values[KEYON_PLAY_PITCH];
        properties[KEYON_SPEED] = speed;
        speed = KEYON_UNITY;
    }
    uint32_t rate = keyon_scale_wide(keyon_transpose(instance->base_rate, pitch), speed);
    instance->base_rate = keyon_min(rate, KEYON_MOST_RATE);
    instance->gain = instance->own_gain = gain;

    int32_t pan = properties[KEYON_PAN] + instance->sound->pan + values[KEYON_PLAY_PAN];
    properties[KEYON_PAN] = keyon_clamp(pan, KEYON_LEFT, KEYON_RIGHT);
    keyon_instance_use_own_sends(instance);
    keyon_instance_apply_sends(engine, instance);
    if (values[KEYON_PLAY_FADE_MS])
        keyon_instance_fade(engine, instance, KEYON_PRESENCE, 0, KEYON_UNITY,
                            values[KEYON_PLAY_FADE_MS]);
}

static keyon_instance *new_instance(keyon_engine *engine, const keyon_bank *bank,
                                    const keyon_sound *sound, const int32_t *values)
{
    keyon_instance *instance = engine->free_instances;
    engine->free_instances = instance->next_free;
    if (instance == engine->instances_end)
        engine->instances_end++;
    keyon_zero(&instance->record, sizeof instance->record);
    instance->record.sound = sound->id;
    instance->voices[0] = instance->voices[1] = NULL;
    instance->bus = &engine->buses[sound->bus];
    instance->is_stopping = false;
    instance->port = values[KEYON_PLAY_PORT];
    instance->own_gain = KEYON_UNITY;
    instance->base_rate = 1 << KEYON_RATE_BITS;
    instance->priority =
        values[KEYON_PLAY_PRIORITY] ? values[KEYON_PLAY_PRIORITY] - 1u : sound->priority;
    instance->flags = values[KEYON_PLAY_FLAGS] | sound->flags;
    instance->passes =
        count_passes(sound, values[KEYON_PLAY_LOOP_MODE], values[KEYON_PLAY_LOOP_COUNT]);
    instance->sound = sound;
    instance->bank = bank;
    instance->player = engine->players[sound->kind];
    instance->player->users++;
    instance->player_state = NULL;
    const int32_t *properties =
        instance->port ? engine->port_properties[instance->port - 1] : KEYON_DEFAULT_PROPERTIES;
    keyon_copy_words((uint32_t *)instance->record.properties, (const uint32_t *)properties,
                     KEYON_PROPERTY_COUNT);
    return instance;
}

static void clear_port(keyon_engine *engine, uint32_t port, keyon_handle newcomer)
{
    keyon_instance *previous = keyon_instance_find(engine, KEYON_PORT(port - 1));
    if (previous) {
        engine->chosen_voices[0] = previous->voices[0];
        engine->chosen_voices[1] = previous->voices[1];
        keyon_instance_finish(engine, previous, KEYON_ENDED);
    }
    engine->mailbox.port_handles[port - 1] = newcomer;
}

static bool start_player(keyon_engine *engine, keyon_instance *instance)
{
    bool is_ambience = instance->flags & KEYON_IS_AMBIENCE;
    if (is_ambience)
        keyon_end_old_ambience(engine, MOST_OLD_AMBIENCES);
    if (instance->sound->limit && !keyon_make_room_within_limit(engine, instance)) {
        engine->refusal = KEYON_REFUSED_AT_LIMIT;
        return false;
    }
    while (!instance->player->start(instance->player, engine, instance)) {
        if (!is_ambience || !keyon_end_old_ambience(engine, 0))
            return false;
    }
    return true;
}

static void change_state(keyon_engine *engine, keyon_instance *instance, uint32_t state)
{
    bool paused = state == KEYON_PAUSED;
    instance->record.state = state;
    keyon_bus_count_playing(engine, instance->bus, paused ? -1 : 1);
    if (instance->player->set_paused) {
        instance->player->set_paused(instance->player, engine, instance);
        return;
    }
    for (uint32_t i = 0; i < 2 && instance->voices[i]; i++)
        keyon_voice_set_paused(engine, instance->voices[i], paused);
}

static uint32_t start_sound(keyon_engine *engine, const keyon_bank *bank, const keyon_sound *sound,
                            const keyon_command *command)
{
    const int32_t *values = command->values;
    if (values[KEYON_PLAY_PORT])
        clear_port(engine, values[KEYON_PLAY_PORT], command->handle);
    keyon_instance *instance = engine->free_instances && engine->players[sound->kind]
                                   ? new_instance(engine, bank, sound, values)
                                   : NULL;
    engine->refusal = KEYON_REFUSED;
    bool has_started = instance && start_player(engine, instance);
    engine->chosen_voices[0] = engine->chosen_voices[1] = NULL;
    if (!has_started) {
        if (instance)
            free_instance(engine, instance);
        engine->mailbox.counters.refusals++;
        return engine->refusal;
    }
    instance->record.state = KEYON_PLAYING;
    instance->record.handle = command->handle;
    keyon_bus_count_playing(engine, instance->bus, 1);
    apply_options(engine, instance, values);
    // A delayed sound takes what it needs now and waits paused, so a stream can fill its ring.
    int32_t delay_ms = values[KEYON_PLAY_DELAY_MS];
    bool starts_paused = instance->flags & KEYON_START_PAUSED;
    if (starts_paused || delay_ms)
        change_state(engine, instance, KEYON_PAUSED);
    instance->record.delay_ms = starts_paused ? -delay_ms : delay_ms;
    engine->has_delays |= delay_ms;
    return KEYON_OUTCOME_LIVE + instance->index / 2;
}

const keyon_sound *keyon_engine_find_sound(const keyon_engine *engine, uint32_t id,
                                           const keyon_bank **bank)
{
    const keyon_sound *sound = NULL;
    for (uint32_t slot = 0; !sound && slot < KEYON_MOST_LOADED_BANKS; slot++) {
        *bank = engine->banks[slot];
        sound = *bank ? keyon_bank_find_sound(*bank, id) : NULL;
    }
    return sound;
}

void keyon_instance_play(keyon_engine *engine, const keyon_bank *bank, const keyon_sound *sound,
                         const keyon_command *command)
{
    engine->mailbox.counters.missing_sounds += !sound;
    publish_outcome(engine, command->handle,
                    sound ? start_sound(engine, bank, sound, command) : KEYON_REFUSED_AS_MISSING);
    // The client reads this first, so it must not be seen before the outcome.
    __asm__ volatile("" ::: "memory");
    engine->mailbox.newest_handle = command->handle;
}

// A second stop can hasten the end, but not put it off.
static void fade_out(keyon_engine *engine, keyon_instance *instance, uint32_t ms)
{
    const keyon_ramp *ramp = &instance->ramps[KEYON_PRESENCE];
    if (keyon_is_fading_out(instance) && !keyon_is_before(engine->now_ms + ms, ramp->end_ms))
        return;
    int32_t presence = KEYON_UNITY;
    if (instance->moving & 1 << KEYON_PRESENCE)
        keyon_ramp_follow(ramp, engine->now_ms, &presence);
    keyon_instance_fade(engine, instance, KEYON_PRESENCE, presence, 0, ms);
}

void keyon_instance_stop(keyon_engine *engine, keyon_instance *instance, uint32_t fade_ms)
{
    keyon_voice **voices = instance->voices;
    if (instance->is_stopping && !fade_ms)
        return;
    bool is_unheard = instance->record.state == KEYON_PAUSED ||
                      (voices[0] && !fade_ms && !keyon_voice_is_started(voices[0]));
    if (is_unheard || !(fade_ms || instance->player->stop || voices[0])) {
        keyon_instance_finish(engine, instance, KEYON_ENDED);
    } else if (fade_ms) {
        fade_out(engine, instance, fade_ms);
    } else if (instance->player->stop) {
        instance->is_stopping = true;
        instance->player->stop(instance->player, engine, instance);
    } else {
        instance->is_stopping = true;
        keyon_voice_release(engine, voices[0], KEYON_RELEASE_NATURAL);
        if (voices[1])
            keyon_voice_release(engine, voices[1], KEYON_RELEASE_NATURAL);
    }
}

void keyon_instance_set_paused(keyon_engine *engine, keyon_instance *instance, bool paused)
{
    uint32_t state = paused ? KEYON_PAUSED : KEYON_PLAYING;
    int32_t delay_ms = instance->record.delay_ms;
    if (delay_ms)
        instance->record.delay_ms = (delay_ms < 0) == paused ? delay_ms : -delay_ms;
    else if (instance->record.state != state && !instance->is_stopping) // a release dies away
        change_state(engine, instance, state);
}

void keyon_instances_count_down(keyon_engine *engine, uint32_t elapsed_ms)
{
    engine->has_delays = false;
    KEYON_EACH_INSTANCE (instance, engine) {
        int32_t delay_ms = instance->record.delay_ms;
        if (!delay_ms || !instance->record.handle)
            continue;
        engine->has_delays = true;
        // Any fade-in waits too.
        keyon_ramp_postpone(&instance->ramps[KEYON_PRESENCE], elapsed_ms);
        if (delay_ms < 0)
            continue;
        delay_ms -= (int32_t)elapsed_ms;
        // It starts in the nearest tick.
        if (delay_ms <= (int32_t)elapsed_ms / 2) {
            change_state(engine, instance, KEYON_PLAYING);
            delay_ms = 0;
        }
        // The client must not see that the delay is over before it can see the new state.
        __asm__ volatile("" ::: "memory");
        instance->record.delay_ms = delay_ms;
        keyon_keep_up(engine);
    }
}

void keyon_instance_set_loops(keyon_engine *engine, keyon_instance *instance, uint32_t mode,
                              uint32_t count)
{
    uint32_t passes = count_passes(instance->sound, mode, count);
    if (passes == instance->passes)
        return;
    instance->passes = passes;
    if (instance->player->set_passes) {
        instance->player->set_passes(instance->player, engine, instance);
        return;
    }
    for (uint32_t i = 0; i < 2 && instance->voices[i]; i++) {
        keyon_voice *voice = instance->voices[i];
        voice->passes = keyon_stored_passes(instance->passes, voice->sample->loop_repeats);
        if (keyon_voice_is_started(voice))
            KEYON_CHIP(engine)->set_passes(engine, voice);
    }
}
