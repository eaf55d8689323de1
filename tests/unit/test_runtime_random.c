// Seeded random calls, with the driver's promises checked after every tick.
#include "support/runtime_rig.h"

#include <string.h>

enum { FIRST_VOICE = 10, VOICE_COUNT = 9, SOUND_COUNT = 7, CALLS = 1000000, HANDLES = 32 };
enum { GAME_RAM = 0x1040, GAME_RAM_BYTES = 4096, GAME_PATTERN = 0x5A };

static const char PROJECT[] =
    "ps1: {reverb: room, reserve: 4KiB}\n"
    "buses: {sfx: {ducks: {music: -6dB}}}\n"
    "ambience: {list: [hum, tone], tags: {day: shaped}}\n"
    "banks: {common: {sounds: [hum, tone, blip], always: true}, a: [pair, step], b: [shaped]}\n"
    "sounds:\n"
    "  hum: {file: hum.wav, rate: 4000, bus: music}\n"
    "  tone: {file: tone.wav, reverb: true, limit: 2}\n"
    "  blip: {file: blip.wav, steal: false}\n"
    "  pair: {file: pair.wav, channels: 2, loop-count: 2}\n"
    "  step: {file: [tone.wav, blip.wav], vary: {pitch: 12st, volume: 6dB}}\n"
    "  shaped: {file: tone.wav, loop: true, envelope: {attack: 20ms, release: 100ms}}\n";

typedef struct monkey {
    rig *game;
    GRand *random;
    keyon_handle handles[HANDLES];
    int32_t highest_played; // since the last tick
} monkey;

static int32_t below(monkey *self, int32_t count)
{
    return g_rand_int_range(self->random, 0, count);
}

// Mostly sensible, sometimes anything.
static int32_t some_value(monkey *self)
{
    return below(self, 8) ? below(self, KEYON_UNITY) : (int32_t)g_rand_int(self->random);
}

static keyon_handle some_handle(monkey *self)
{
    switch (below(self, 12)) {
    case 0:
        return KEYON_PORT(below(self, KEYON_ALL_PORTS + 1));
    case 1:
        return below(self, 8) ? g_rand_int(self->random) : KEYON_BUS(below(self, 18));
    default:
        return self->handles[below(self, HANDLES)];
    }
}

static void play(monkey *self)
{
    keyon_play_options options = {some_value(self),
                                  some_value(self),
                                  below(self, 2400) - 1200,
                                  some_value(self),
                                  below(self, 6),
                                  below(self, 2) * below(self, 100),
                                  below(self, 4) ? KEYON_NO_HANDLE : some_handle(self),
                                  below(self, 4) ? 0 : below(self, 8),
                                  below(self, 3),
                                  below(self, 3)};
    self->highest_played = MAX(self->highest_played, options.priority);
    self->handles[below(self, HANDLES)] =
        keyon_play(&self->game->audio, below(self, SOUND_COUNT + 1), &options);
}

static void make_rare_call(monkey *self)
{
    keyon *audio = &self->game->audio;
    self->highest_played = KEYON_PROTECTED;
    switch (below(self, 5)) {
    case 0:
        keyon_step_ambience(audio, some_value(self), below(self, 100));
        break;
    case 1:
        keyon_tag_ambience(audio, below(self, 3), below(self, 100));
        break;
    case 2:
        keyon_unload_bank(audio, below(self, 3));
        break;
    default:
        rig_load(self->game, below(self, 3));
    }
}

static void make_call(monkey *self)
{
    keyon *audio = &self->game->audio;
    int32_t choice = below(self, 200);
    if (choice < 50)
        play(self);
    else if (choice < 80)
        keyon_stop(audio, some_handle(self), below(self, 2) * below(self, 100));
    else if (choice < 90)
        keyon_pause(audio, some_handle(self));
    else if (choice < 110)
        keyon_resume(audio, some_handle(self));
    else if (choice < 170)
        keyon_fade(audio, some_handle(self), below(self, KEYON_PROPERTY_COUNT + 1),
                   some_value(self), below(self, 8) ? below(self, 100) : some_value(self));
    else if (choice < 180)
        keyon_set_loops(audio, some_handle(self), below(self, 4), some_value(self) % 4);
    else if (choice < 185)
        keyon_set_bus_muted(audio, some_handle(self), below(self, 2));
    else if (choice < 199)
        rig_status(self->game, some_handle(self));
    else
        make_rare_call(self);
}

static const keyon_engine *engine_of(rig *game)
{
    return &keyon_ps1_of_client(keyon_client_of(&game->audio))->engine;
}

static void check_bookkeeping(rig *game)
{
    const keyon_engine *engine = engine_of(game);
    uint32_t in_use = 0, live = 0, playing = 0;
    for (uint32_t i = 0; i < KEYON_SPU_VOICES; i++) {
        const keyon_voice *voice = &engine->voices[i];
        in_use += voice->state != KEYON_VOICE_FREE;
        assert_true(!voice->owner || voice->owner->record.handle);
    }
    for (uint32_t i = 0; i < KEYON_MOST_INSTANCES; i++) {
        const keyon_instance *instance = &engine->instances[i];
        if (instance->record.handle) {
            assert_ptr_equal(instance->voices[0]->owner, instance);
            live++;
            playing += instance->record.state == KEYON_PLAYING;
        }
    }
    for (const keyon_instance *each = engine->free_instances; each; each = each->next_free)
        live++;
    for (uint32_t bus = 0; bus < KEYON_MOST_BUSES; bus++)
        playing -= engine->buses[bus].playing;
    assert_int_equal(in_use, rig_counters(game).voices_in_use);
    assert_int_equal(live, KEYON_MOST_INSTANCES);
    assert_int_equal(playing, 0);
}

static void tick(monkey *self)
{
    const keyon_engine *engine = engine_of(self->game);
    keyon_handle out_of_reach[KEYON_MOST_INSTANCES];
    for (uint32_t i = 0; i < KEYON_MOST_INSTANCES; i++) {
        const keyon_instance *instance = &engine->instances[i];
        bool is_higher = (int32_t)instance->priority > self->highest_played ||
                         instance->priority == KEYON_PROTECTED;
        out_of_reach[i] = is_higher ? instance->record.handle : KEYON_NO_HANDLE;
    }
    enum { SHORT_FRAME = 176, SHORT_FRAME_US = 3991 };
    int16_t samples[2 * SHORT_FRAME];
    keyon_tick(&self->game->audio, SHORT_FRAME_US);
    keyon_render(&self->game->audio, samples, SHORT_FRAME);
    for (uint32_t i = 0; i < KEYON_MOST_INSTANCES; i++)
        assert_int_not_equal(rig_state(self->game, out_of_reach[i]), KEYON_STOLEN);
    check_bookkeeping(self->game);
    // A deferred stop can hold a play back, so the record is kept until the queue is clear.
    if (!keyon_client_of(&self->game->audio)->deferred_count)
        self->highest_played = 0;
}

static void check_write(void *context, uint32_t sample, uint64_t cycle, uint32_t address,
                        uint32_t value)
{
    (void)context, (void)sample, (void)cycle;
    uint32_t offset = address % 0x400, own = ((1u << VOICE_COUNT) - 1) << FIRST_VOICE;
    if (offset < KEYON_SPU_MAIN_LEFT)
        assert_true(own >> offset / KEYON_SPU_VOICE_STRIDE & 1);
    if (offset >= KEYON_SPU_KEY_ON && offset < KEYON_SPU_ENDED)
        assert_int_equal(value << 8 * (offset % 4) & ~own, 0);
}

TEST(a_million_calls_keep_every_promise)
{
    g_autoptr(rig) game = rig_compile(
        PROJECT, &(keyon_config){.first_voice = FIRST_VOICE, .voice_count = VOICE_COUNT});
    spu_board *board = desktop_board(&game->audio);
    board->trace.write = check_write;
    uint8_t *game_ram = memset((uint8_t *)board->chip.ram + GAME_RAM, GAME_PATTERN, GAME_RAM_BYTES);
    assert_int_equal(rig_load(game, 0), KEYON_OK);

    g_autoptr(GRand) random = g_rand_new_with_seed(2026);
    monkey self = {.game = game, .random = random};
    for (int calls = 0; calls < CALLS; tick(&self)) {
        int burst = below(&self, 20) ? below(&self, 12) : below(&self, 2000);
        for (calls += burst; burst > 0; burst--)
            make_call(&self);
    }
    keyon_stop(&game->audio, KEYON_BUS_MASTER, 0);
    rig_run(game, 30);

    keyon_counters counters = rig_counters(game);
    assert_int_equal(counters.voices_in_use, 0);
    assert_int_equal(counters.hardware_timeouts + counters.hardware_retries, 0);
    assert_true(counters.steals > 1000 && counters.refusals > 1000 && counters.full_queues > 1000);
    for (int i = 0; i < GAME_RAM_BYTES; i++)
        assert_int_equal(game_ram[i], GAME_PATTERN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_calls_keep_every_promise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
