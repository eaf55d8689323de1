// The tick, and the commands that it takes from the queue.
#include "engine/engine.h"

enum { DEFAULT_SEED = 0x2545F491, BUS_SETTING_MS = 50 };

void keyon_engine_init(keyon_engine *engine, const keyon_chip *chip, uint32_t *tables)
{
    keyon_zero(engine, sizeof *engine);
    engine->chip = chip;
    engine->tables = tables;
    engine->random = DEFAULT_SEED;
    engine->sample_player.start = keyon_sample_player_start;
    engine->players[KEYON_KIND_SAMPLE] = &engine->sample_player;
    keyon_instances_init(engine);
    keyon_buses_init(engine);
}

// A linear congruential generator, whose top half is good and which takes any seed.
uint32_t keyon_engine_random(keyon_engine *engine, uint32_t count)
{
    engine->random = engine->random * 1664525u + 1013904223u;
    return (keyon_opaque(engine->random) >> 16) * count >> 16;
}

static void configure(keyon_engine *engine, const keyon_command *command)
{
    const keyon_project *project = (const keyon_project *)engine->tables;
    engine->project = project;
    engine->ducks_are_stale = true;
    keyon_buses_set_volumes(engine, NULL, 0);
    keyon_voices_configure(engine, (keyon_voice_range){command->values[0], command->values[1]});
    KEYON_CHIP(engine)->configure(engine, KEYON_SPAN_ITEMS(const uint32_t, project, project->chip),
                                  project->chip.count);
}

static void remove_bank(keyon_engine *engine, uint32_t slot)
{
    const keyon_bank *bank = engine->banks[slot];
    engine->banks[slot] = NULL;
    for (keyon_voice *voice = engine->voices; voice < engine->voices + KEYON_MOST_VOICES; voice++) {
        // Voices that were cut a moment ago may be reading this bank too.
        if (voice->owner ? voice->owner->bank == bank : voice->is_sounding)
            keyon_voice_release(engine, voice, KEYON_RELEASE_ABANDON);
    }
    KEYON_EACH_INSTANCE (instance, engine) {
        if (instance->record.handle && instance->bank == bank)
            keyon_instance_finish(engine, instance, KEYON_ENDED);
    }
}

// A new fade starts from the old one's value now. The record has the last tick's, from which a fade
// that is ordered in every frame would never move.
static void fade_property(keyon_engine *engine, keyon_instance *instance, uint32_t property,
                          int32_t target, uint32_t ms)
{
    int32_t *value = &instance->record.properties[property];
    const keyon_ramp *ramp = &instance->ramps[property];
    bool is_moving = instance->moving >> property & 1;
    if (is_moving ? keyon_ramp_is_repeated(ramp, target, engine->now_ms, ms) : *value == target)
        return;
    if (is_moving)
        keyon_ramp_follow(ramp, engine->now_ms, value);
    keyon_instance_fade(engine, instance, property, *value, target, ms);
}

static void set_send(keyon_engine *engine, keyon_instance *instance, uint32_t property,
                     int32_t value)
{
    int32_t *properties = instance->record.properties, before = properties[property];
    properties[property] = value;
    keyon_instance_use_own_sends(instance);
    if (properties[property] != before)
        keyon_instance_apply_sends(engine, instance);
}

static void command_instance(keyon_engine *engine, keyon_instance *instance,
                             const keyon_command *command)
{
    const int32_t *values = command->values;
    uint32_t property = command->detail;
    switch (command->op) {
    case KEYON_OP_STOP:
        keyon_instance_stop(engine, instance, values[0]);
        break;
    case KEYON_OP_PAUSE:
        keyon_instance_set_paused(engine, instance, values[0]);
        break;
    case KEYON_OP_LOOPS:
        keyon_instance_set_loops(engine, instance, values[0], values[1]);
        break;
    default:
        if (instance->port)
            engine->port_properties[instance->port - 1][property] = values[0];
        if (property < KEYON_FADING_PROPERTIES) {
            fade_property(engine, instance, property, values[0], values[1]);
        } else {
            set_send(engine, instance, property, values[0]);
        }
    }
}

static void command_bus(keyon_engine *engine, keyon_bus *bus, const keyon_command *command)
{
    if (command->op == KEYON_OP_FADE) {
        const int32_t *values = command->values;
        if (!keyon_ramp_is_repeated(&bus->fader.ramp, values[0], engine->now_ms, values[1]))
            keyon_bus_move(engine, bus, &bus->fader, values[0], values[1]);
    } else if (command->op == KEYON_OP_BUS_SETTING) {
        // A ramp keeps a mute from clicking. In silence there is none, or a new sound would blip.
        bool is_heard = engine->mailbox.counters.voices_in_use || bus->playing;
        keyon_bus_move(engine, bus, &bus->setting, command->values[0],
                       is_heard ? BUS_SETTING_MS : 0);
    } else {
        KEYON_EACH_INSTANCE (instance, engine) {
            if (instance->record.handle && (instance->bus == bus || bus == engine->buses))
                command_instance(engine, instance, command);
            keyon_keep_up(engine);
        }
    }
}

static void command_handle(keyon_engine *engine, const keyon_command *command)
{
    keyon_handle handle = command->handle;
    if (keyon_is_bus(handle)) {
        command_bus(engine, &engine->buses[handle - KEYON_BUS(0)], command);
        return;
    }
    keyon_instance *instance = keyon_instance_find(engine, handle);
    if (command->op >= KEYON_OP_PLAYER) {
        keyon_player *player = engine->players[command->op - KEYON_OP_PLAYER];
        if (player && player->command)
            player->command(player, engine,
                            instance && instance->player == player ? instance : NULL, command);
    } else if (command->op == KEYON_OP_RESET_PORT) {
        if (instance)
            keyon_instance_finish(engine, instance, KEYON_ENDED);
        keyon_copy_words((uint32_t *)engine->port_properties[handle - KEYON_PORT(0)],
                         (const uint32_t *)KEYON_DEFAULT_PROPERTIES, KEYON_PROPERTY_COUNT);
    } else if (instance) {
        command_instance(engine, instance, command);
    } else if (keyon_is_port(handle) && command->op == KEYON_OP_FADE) {
        engine->port_properties[handle - KEYON_PORT(0)][command->detail] = command->values[0];
    }
}

static void play(keyon_engine *engine, const keyon_command *command)
{
    const keyon_bank *bank;
    const keyon_sound *sound =
        keyon_engine_find_sound(engine, command->values[KEYON_PLAY_SOUND], &bank);
    keyon_instance_play(engine, bank, sound, command);
}

static void run_command(keyon_engine *engine, const keyon_command *command)
{
    switch (command->op) {
    case KEYON_OP_CONFIGURE:
        configure(engine, command);
        break;
    case KEYON_OP_FORGET_PROJECT:
        engine->project = NULL;
        KEYON_CHIP(engine)->configure(engine, NULL, 0);
        break;
    case KEYON_OP_BUS_VOLUMES:
        keyon_buses_set_volumes(engine, engine->tables + command->values[0], command->values[1]);
        break;
    case KEYON_OP_ADD_BANK:
        engine->banks[command->values[0]] = (keyon_bank *)(engine->tables + command->values[1]);
        break;
    case KEYON_OP_REMOVE_BANK:
        remove_bank(engine, command->values[0]);
        break;
    case KEYON_OP_SEED:
        // Spread out, so that seeds 1 and 2 do not start alike.
        engine->random = DEFAULT_SEED + (uint32_t)command->values[0] * 0x9E3779B9u;
        break;
    case KEYON_OP_PLAY:
        play(engine, command);
        break;
    default:
        command_handle(engine, command);
    }
}

void keyon_engine_run_commands(keyon_engine *engine)
{
    keyon_queue *queue = &engine->mailbox.queue;
    // Commands that arrive meanwhile wait for the next tick, which bounds this one.
    for (uint32_t at = queue->taken, end = queue->written; at != end; queue->taken = at) {
        union {
            keyon_command command;
            uint32_t words[KEYON_WORDS_OF(keyon_command)];
        } next;
        keyon_zero(&next, sizeof next);
        uint32_t count = 0;
        do
            next.words[count++] = queue->words[at++ % KEYON_QUEUE_WORDS];
        while (count < next.command.word_count);
        run_command(engine, &next.command);
        keyon_keep_up(engine);
    }
}

void keyon_engine_advance_clock(keyon_engine *engine, uint32_t elapsed_us)
{
    enum { LONGEST_STEP_US = 2000000000 }; // longer than any fade, and short of wrapping
    uint32_t us = engine->spare_us + keyon_min(elapsed_us, LONGEST_STEP_US);
    // The ARM has no divide, and for a short tick this product is the same.
    uint32_t ms = us < 16384 ? us * 8389 >> 23 : us / keyon_opaque(1000);
    engine->now_ms += ms;
    engine->spare_us = us - ms * 1000;
}

KEYON_INLINE void begin_task(keyon_engine *engine, keyon_task task)
{
    if (KEYON_CHIP(engine)->note_task)
        KEYON_CHIP(engine)->note_task(engine, task);
}

bool keyon_engine_tick(keyon_engine *engine, uint32_t elapsed_us)
{
    uint32_t last_ms = engine->now_ms;
    keyon_engine_advance_clock(engine, elapsed_us);
    KEYON_CHIP(engine)->poll(engine, elapsed_us);
    if (KEYON_UNLIKELY(engine->has_delays))
        keyon_instances_count_down(engine, engine->now_ms - last_ms);
    // On the ARM a call that finds nothing to do costs ten times its test.
    if (engine->mailbox.queue.taken != engine->mailbox.queue.written) {
        begin_task(engine, KEYON_TASK_COMMANDS);
        keyon_engine_run_commands(engine);
    }
    begin_task(engine, KEYON_TASK_FADES);
    if (engine->moving_buses || engine->ducks_are_stale)
        keyon_buses_advance(engine);
    if (engine->changing)
        keyon_instances_advance(engine);

    begin_task(engine, KEYON_TASK_PLAYERS);
    bool is_busy = false;
    for (uint32_t kind = KEYON_KIND_SAMPLE + 1; kind < KEYON_KIND_COUNT; kind++) {
        keyon_player *player = engine->players[kind];
        if (player && player->users && player->tick)
            is_busy |= player->tick(player, engine, elapsed_us);
    }
    begin_task(engine, KEYON_TASK_STARTS);
    if (engine->waiting_voices.words[0] | engine->waiting_voices.words[KEYON_VOICE_WORDS - 1])
        keyon_voices_start_waiting(engine);
    is_busy |= KEYON_CHIP(engine)->commit(engine);
    return is_busy || engine->changing || engine->moving_buses || engine->ducks_are_stale ||
           engine->has_delays;
}
