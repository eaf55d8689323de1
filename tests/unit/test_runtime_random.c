// Seeded random calls, with the driver's promises checked after every tick.
#include "engine/late_fade.h"
#include "support/full_rig.h"
#include "support/monkey.h"

#include <string.h>

enum { FIRST_VOICE = 10, VOICE_COUNT = 9, CALLS = 1000000, GAME_PATTERN = 0x5A };

typedef struct trial {
    full_rig *full;
    rig *game;
    monkey caller;
    uint32_t kinds_heard; // a bit for each keyon_kind that has had a voice sounding
} trial;

// ---- No leaked voice ----

static void check_bookkeeping(trial *self)
{
    const keyon_engine *engine = full_rig_engine(self->full);
    uint32_t in_use = 0, live = 0, playing = 0;
    for (uint32_t i = 0; i < KEYON_MOST_VOICES; i++) {
        const keyon_voice *voice = &engine->voices[i];
        in_use += voice->state != KEYON_VOICE_FREE;
        assert_true(!voice->owner || voice->owner->record.handle);
        if (voice->owner && voice->is_sounding)
            self->kinds_heard |= 1u << voice->owner->sound->kind;
    }
    for (uint32_t i = 0; i < KEYON_MOST_INSTANCES; i++) {
        const keyon_instance *instance = &engine->instances[i];
        if (instance->record.handle) {
            if (instance->sound->kind == KEYON_KIND_SAMPLE)
                assert_ptr_equal(instance->voices[0]->owner, instance);
            live++;
            playing += instance->record.state == KEYON_PLAYING;
        }
    }
    for (const keyon_instance *each = engine->free_instances; each; each = each->next_free)
        live++;
    for (uint32_t bus = 0; bus < KEYON_MOST_BUSES; bus++)
        playing -= engine->buses[bus].playing;
    assert_int_equal(in_use, rig_counters(self->game).voices_in_use);
    assert_int_equal(live, KEYON_MOST_INSTANCES);
    assert_int_equal(playing, 0);
}

// By the chip's output, and by what a game can then play, and not only by the driver's count.
static void check_all_voices_come_back(rig *game)
{
    enum { HUM = 1, QUIET = 16 };
    keyon_stop(&game->audio, KEYON_BUS_MASTER, 1);
    for (uint32_t bus = 0; bus < KEYON_MOST_BUSES; bus++) {
        rig_run(game, 1);
        keyon_set_bus_muted(&game->audio, KEYON_BUS(bus), false);
        keyon_set(&game->audio, KEYON_BUS(bus), KEYON_VOLUME, KEYON_UNITY);
    }
    rig_run(game, 120);
    assert_int_equal(rig_counters(game).voices_in_use, 0);
    assert_true(rig_peak(game, 5) < QUIET);

    assert_int_equal(rig_load(game, 0), KEYON_OK);
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.flags = KEYON_SPARE_VOICES;
    for (int i = 0; i <= VOICE_COUNT; i++) {
        keyon_handle hum = keyon_play(&game->audio, HUM, &options);
        rig_run(game, 1);
        assert_int_equal(rig_state(game, hum), i < VOICE_COUNT ? KEYON_PLAYING : KEYON_REFUSED);
    }
}

// ---- No steal from a higher priority ----

typedef bool starter(keyon_player *player, keyon_engine *engine, keyon_instance *instance);
static starter *starters[KEYON_KIND_COUNT];

// A stream or song that the game has stopped gives up its place to a new one, and a protected
// sound that is fading out gives up its voice to another that is protected.
static bool gives_way(const keyon_instance *old, const keyon_instance *newcomer)
{
    if (newcomer->priority == KEYON_PROTECTED && !(newcomer->flags & KEYON_SPARE_VOICES) &&
        keyon_is_fading_out(old))
        return true;
    return old->player == newcomer->player && old->sound->kind != KEYON_KIND_SAMPLE &&
           (old->is_stopping || keyon_is_fading_out(old));
}

// Stands in for each player's start, to see whose voices every single play takes.
static bool start_watched(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    const keyon_voice *voices = engine->voices + FIRST_VOICE;
    const keyon_instance *owners[VOICE_COUNT];
    for (int i = 0; i < VOICE_COUNT; i++)
        owners[i] =
            voices[i].owner && !gives_way(voices[i].owner, instance) ? voices[i].owner : NULL;
    bool has_started = starters[instance->sound->kind](player, engine, instance);
    for (int i = 0; i < VOICE_COUNT; i++) {
        if (owners[i] && voices[i].owner != owners[i])
            assert_true(owners[i]->priority <= MIN(instance->priority, KEYON_PROTECTED - 1) &&
                        !(instance->flags & KEYON_SPARE_VOICES));
    }
    return has_started;
}

static void watch_starts(keyon_engine *engine)
{
    for (int kind = 0; kind < KEYON_KIND_COUNT; kind++) {
        if (engine->players[kind]) {
            starters[kind] = engine->players[kind]->start;
            engine->players[kind]->start = start_watched;
        }
    }
}

// A sound's limit, a song's notes and a stream's restart steal elsewhere than in a start.
static void list_out_of_reach(trial *self, keyon_handle handles[KEYON_MOST_INSTANCES])
{
    const keyon_instance *instances = full_rig_engine(self->full)->instances;
    uint32_t highest = self->caller.highest_played;
    for (uint32_t i = 0; i < KEYON_MOST_INSTANCES; i++) {
        if (instances[i].record.handle && instances[i].sound->kind != KEYON_KIND_SAMPLE)
            highest = MAX(highest, instances[i].priority);
    }
    for (uint32_t i = 0; i < KEYON_MOST_INSTANCES; i++) {
        bool is_higher = instances[i].priority > MIN(highest, KEYON_PROTECTED - 1);
        handles[i] = is_higher ? instances[i].record.handle : KEYON_NO_HANDLE;
    }
}

// ---- Nothing touched that is the game's ----

static void check_spu_write(void *context, uint32_t sample, uint64_t cycle, uint32_t address,
                            uint32_t value)
{
    (void)context, (void)sample, (void)cycle;
    uint32_t offset = address % 0x400, own = ((1u << VOICE_COUNT) - 1) << FIRST_VOICE;
    if (offset < KEYON_SPU_MAIN_LEFT)
        assert_true(own >> offset / KEYON_SPU_VOICE_STRIDE & 1);
    if (offset >= KEYON_SPU_KEY_ON && offset < KEYON_SPU_ENDED)
        assert_int_equal(value << 8 * (offset % 4) & ~own, 0);
}

static void check_aica_write(void *context, uint32_t sample, uint64_t cycle, uint32_t address,
                             uint32_t value)
{
    (void)context, (void)sample, (void)cycle, (void)value;
    uint32_t channel = (address - KEYON_AICA_ARM_REGISTERS) / AICA_CHANNEL_STRIDE;
    assert_true(channel >= AICA_CHANNELS || channel - FIRST_VOICE < VOICE_COUNT);
}

// GAME_PATTERN in every byte that the build's memory map reserves or leaves free; zero elsewhere.
static uint8_t *map_game_ram(rig *game, size_t bytes)
{
    uint8_t *map = memset(g_malloc(bytes), GAME_PATTERN, bytes);
    json_t *regions = json_object_get(json_object_get(game->build->report, "memory"), "regions");
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const char *kind;
        int start, size;
        assert_int_equal(json_unpack(json_array_get(regions, i), "{s:s, s:i, s:i}", "kind", &kind,
                                     "start", &start, "bytes", &size),
                         0);
        if (!g_str_equal(kind, "reserved"))
            memset(map + start, 0, size);
    }
    return map;
}

// ---- The run ----

static void tick(trial *self)
{
    rig *game = self->game;
    keyon_handle out_of_reach[KEYON_MOST_INSTANCES];
    list_out_of_reach(self, out_of_reach);
    full_rig_tick(self->full);
    for (uint32_t i = 0; i < KEYON_MOST_INSTANCES; i++)
        assert_int_not_equal(rig_state(game, out_of_reach[i]), KEYON_STOLEN);
    check_bookkeeping(self);
    // A deferred stop can hold a play back, so the record is kept until the queue is clear.
    if (!keyon_client_of(&game->audio)->deferred_count)
        self->caller.highest_played = 0;
}

static void make_calls(trial *self, guint32 seed, int count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    self->caller = (monkey){.game = self->game, .random = random};
    for (int calls = 0; calls < count; tick(self)) {
        int burst = g_rand_int_range(random, 0, g_rand_int_range(random, 0, 50) ? 64 : 1000);
        for (calls += burst; burst > 0; burst--)
            monkey_call(&self->caller);
    }
}

static void keep_every_promise(full_rig *full, uint8_t *ram, size_t ram_bytes)
{
    rig *game = full->game;
    g_autofree uint8_t *game_ram = map_game_ram(game, ram_bytes);
    for (size_t i = 0; i < ram_bytes; i++)
        ram[i] = game_ram[i] ? game_ram[i] : ram[i];
    trial self = {.full = full, .game = game};
    watch_starts(full_rig_engine(full));
    make_calls(&self, 2026, CALLS);
    keyon_counters counters = rig_counters(game);
    assert_int_equal(counters.hardware_timeouts + counters.hardware_retries, 0);
    assert_true(counters.steals > 1000 && counters.refusals > 1000);
    assert_in_range(counters.full_queues, 1000, CALLS / 4);
    assert_int_equal(self.kinds_heard,
                     1 << KEYON_KIND_SAMPLE | 1 << KEYON_KIND_STREAM | 1 << KEYON_KIND_SONG);
    check_all_voices_come_back(game);
    keyon_shutdown(&game->audio);
    for (size_t i = 0; i < ram_bytes; i++) {
        if (game_ram[i] && ram[i] != GAME_PATTERN)
            fail_msg("sound RAM was written at 0x%zX", i);
    }
}

static const keyon_config CONFIG = {.first_voice = FIRST_VOICE, .voice_count = VOICE_COUNT};

TEST(a_million_calls_on_the_playstation)
{
    g_autoptr(full_rig) full = full_rig_new(false, MONKEY_PROJECT, &CONFIG);
    spu_board *board = desktop_board(&full->game->audio);
    board->trace.write = check_spu_write;
    keep_every_promise(full, (uint8_t *)board->chip.ram, KEYON_SPU_RAM_BYTES);
}

TEST(a_million_calls_on_the_dreamcast)
{
    g_autoptr(full_rig) full = full_rig_new(true, MONKEY_PROJECT, &CONFIG);
    full->game->hosted->trace.write = check_aica_write;
    keep_every_promise(full, (uint8_t *)full->game->hosted->chip.ram, AICA_RAM_BYTES);
}

TEST(a_healthy_spu_never_needs_a_retry_or_times_out)
{
    for (guint32 seed = 0; seed < monkey_seed_count(4); seed++) {
        g_autoptr(full_rig) full = full_rig_new(false, MONKEY_PROJECT, &CONFIG);
        make_calls(&(trial){.full = full, .game = full->game}, seed, CALLS / 10);
        keyon_counters counters = rig_counters(full->game);
        if (counters.hardware_timeouts || counters.hardware_retries)
            fail_msg("seed %u: %u time-outs and %u retries", seed, counters.hardware_timeouts,
                     counters.hardware_retries);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_million_calls_on_the_playstation),
        cmocka_unit_test(a_million_calls_on_the_dreamcast),
        cmocka_unit_test(a_healthy_spu_never_needs_a_retry_or_times_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
