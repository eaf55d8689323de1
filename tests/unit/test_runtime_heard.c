// Seeded random calls, judged by what comes out of the chip.
#include "support/full_rig.h"
#include "support/monkey.h"

#include <complex.h>
#include <math.h>
#include <string.h>

static const keyon_config CONFIG = {.first_voice = 4, .voice_count = 9};

// ---- Repeating a call changes no sample ----

static monkey_repeat call_by_seed(monkey *caller, guint32 seed)
{
    g_rand_set_seed(caller->random, seed);
    return monkey_call(caller);
}

// The second game makes each call several times, and the last of a burst in every tick until the
// next. Returns how many ticks had sound.
static int compare_with_repeats(bool is_dreamcast, guint32 seed)
{
    enum { BURSTS = 400, MORE_THAN_A_QUEUE = 300 };
    g_autoptr(full_rig) plain = full_rig_new(is_dreamcast, MONKEY_PROJECT, &CONFIG);
    g_autoptr(full_rig) nagged = full_rig_new(is_dreamcast, MONKEY_PROJECT, &CONFIG);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GRand) choices = g_rand_new_with_seed(0);
    monkey once = {.game = plain->game, .random = choices};
    monkey often = {.game = nagged->game, .random = choices};
    int sounding = 0;
    for (int burst = 0; burst < BURSTS; burst++) {
        guint32 call = 0;
        monkey_repeat repeat = MONKEY_NEVER;
        for (int left = g_rand_int_range(random, 1, 24); left; left--) {
            call = g_rand_int(random);
            repeat = call_by_seed(&once, call);
            int times = call % 64 ? 3 : MORE_THAN_A_QUEUE;
            for (int i = 0; i < (repeat == MONKEY_NEVER ? 1 : times); i++)
                call_by_seed(&often, call);
        }
        for (int tick = 0, ticks = g_rand_int_range(random, 1, 12); tick < ticks; tick++) {
            if (repeat == MONKEY_AT_ANY_TIME)
                call_by_seed(&often, call);
            full_rig_tick(plain);
            full_rig_tick(nagged);
            if (memcmp(plain->heard, nagged->heard, sizeof plain->heard) != 0)
                fail_msg("seed %u differs in tick %d after burst %d", seed, tick, burst);
            sounding += plain->heard[0][0] || plain->heard[0][1];
        }
    }
    return sounding;
}

static void check_repeats(bool is_dreamcast)
{
    guint32 seeds = monkey_seed_count(4), sounding = 0;
    for (guint32 seed = 0; seed < seeds; seed++)
        sounding += compare_with_repeats(is_dreamcast, seed);
    assert_true(sounding > 500 * seeds);
}

TEST(repeating_a_call_changes_no_sample_on_the_playstation)
{
    check_repeats(false);
}

TEST(repeating_a_call_changes_no_sample_on_the_dreamcast)
{
    check_repeats(true);
}

// ---- What is reported playing is heard ----

// Each is two semitones above the last.
static const char TONES[] =
    "headroom: 20dB\n"
    "buses: {music: {volume: -2dB}, sfx: {volume: 2dB}}\n"
    "ambience: {list: [a, b], tags: {day: c}}\n"
    "banks: {common: {sounds: [a, b, c, d, e, f], always: true}, one: [g], two: [h]}\n"
    "sounds:\n"
    "  a: &tone {file: sine.wav, rate: 22050, loop: true}\n"
    "  b: {<<: *tone, pitch: 2st, rate: 11025}\n"
    "  c: {<<: *tone, pitch: 4st, volume: -6dB, limit: 2, delay: 20ms}\n"
    "  d: {<<: *tone, pitch: 6st, loop-count: 3, bus: music}\n"
    "  e: {<<: *tone, pitch: 8st, mode: stream, priority: 3, delay: 20ms}\n"
    "  f: {<<: *tone, pitch: 10st, mode: stream, volume: -4dB, loop: {end: 50ms}}\n"
    "  g: {<<: *tone, pitch: 12st, envelope: {attack: 20ms, release: 50ms}}\n"
    "  h: {<<: *tone, pitch: 14st, steal: false}\n";

static double hertz_of(uint32_t sound)
{
    return 600 * exp2((sound - 1) / 6.0);
}

enum { SETTLING_TICKS = 75, STATUS_LAG_TICKS = 17 };
enum { WINDOW_TICKS = 25, WINDOW = WINDOW_TICKS * FULL_RIG_TICK_SAMPLES };

typedef struct expected_tone {
    keyon_handle handle;
    uint32_t sound;
    double hertz, share; // of its own level
} expected_tone;

static void record(full_rig *full, int16_t window[WINDOW][2])
{
    for (size_t tick = 0; tick < WINDOW_TICKS; tick++) {
        full_rig_tick(full);
        memcpy(window[tick * FULL_RIG_TICK_SAMPLES], full->heard, sizeof full->heard);
    }
}

// On the louder side, since a pan only turns the other down.
static double level_at(int16_t window[WINDOW][2], double hertz)
{
    double complex sums[2] = {0};
    for (int i = 0; i < WINDOW; i++) {
        double complex weight =
            (1 - cos(2 * G_PI * i / WINDOW)) * cexp(2 * I * G_PI * hertz * i / MACHINE_RATE);
        sums[0] += weight * window[i][0];
        sums[1] += weight * window[i][1];
    }
    return 2 * fmax(cabs(sums[0]), cabs(sums[1])) / WINDOW;
}

static void settle(full_rig *full)
{
    for (int tick = 0; tick < SETTLING_TICKS; tick++)
        full_rig_tick(full);
}

static void measure_own_levels(full_rig *full, double *levels)
{
    int16_t window[WINDOW][2];
    keyon *audio = &full->game->audio;
    for (uint32_t sound = 1; sound <= MONKEY_SOUNDS; sound++) {
        keyon_unload_bank(audio, 1);
        assert_int_equal(rig_load(full->game, sound == MONKEY_SOUNDS ? 2 : 1), KEYON_OK);
        keyon_handle alone = keyon_play(audio, sound, NULL);
        settle(full);
        record(full, window);
        levels[sound] = level_at(window, hertz_of(sound));
        assert_true(levels[sound] > 1000);
        keyon_stop(audio, alone, 1);
    }
}

static int list_playing(full_rig *full, expected_tone *tones)
{
    int count = 0;
    for (int i = 0; i < KEYON_MOST_INSTANCES; i++) {
        keyon_handle handle = full_rig_engine(full)->instances[i].record.handle;
        keyon_status status = rig_status(full->game, handle);
        if (status.state != KEYON_PLAYING || status.sound > MONKEY_SOUNDS || !status.sound)
            continue;
        const int32_t *values = status.properties;
        double speed = exp2(values[KEYON_PITCH] / 1200.0) * values[KEYON_SPEED] / KEYON_UNITY;
        double direct = full->game->hosted ? (double)values[KEYON_DIRECT] / KEYON_UNITY : 1;
        tones[count++] = (expected_tone){handle, status.sound, hertz_of(status.sound) * speed,
                                         direct * values[KEYON_VOLUME] / KEYON_UNITY};
    }
    return count;
}

// A track that follows itself breaks its tone's phase, and its status does not show the join.
static int count_queued_tracks(full_rig *full)
{
    int count = 0;
    KEYON_EACH_RING (ring, (keyon_stream_player *)full_rig_engine(full)->players[KEYON_KIND_STREAM])
        count += ring->instance && ring->queued != KEYON_NO_TRACK;
    return count;
}

// Returns how many sounds were far enough from the others in pitch to be judged.
static int listen_to_all(full_rig *full, const double *own_levels, guint32 seed)
{
    const double apart_hertz = 40;
    const double most_error_db = full->game->hosted ? 3 : 1; // the AICA's dry level is coarse
    expected_tone tones[KEYON_MOST_INSTANCES];
    int16_t window[WINDOW][2];
    int count = list_playing(full, tones), queued = count_queued_tracks(full), judged = 0;
    record(full, window);
    for (int tick = 0; tick < STATUS_LAG_TICKS; tick++)
        full_rig_tick(full);
    for (const expected_tone *tone = tones; tone < tones + count; tone++) {
        if (rig_status(full->game, tone->handle).sound != tone->sound ||
            count_queued_tracks(full) != queued)
            return 0; // it ended or changed meanwhile
    }
    for (const expected_tone *tone = tones; tone < tones + count; tone++) {
        int near = 0;
        for (const expected_tone *other = tones; other < tones + count; other++)
            near += fabs(other->hertz - tone->hertz) < apart_hertz;
        double error_db =
            20 * log10(level_at(window, tone->hertz) / (tone->share * own_levels[tone->sound]));
        if (near == 1 && fabs(error_db) > most_error_db)
            fail_msg("seed %u: sound %u is %.1f dB out at %.0f Hz", seed, tone->sound, error_db,
                     tone->hertz);
        judged += near == 1;
    }
    return judged;
}

static void check_all_are_heard(bool is_dreamcast)
{
    enum { SEQUENCES = 40, TICKS = 20 };
    for (guint32 seed = 0; seed < monkey_seed_count(2); seed++) {
        g_autoptr(full_rig) full = full_rig_new(is_dreamcast, TONES, &CONFIG);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        monkey caller = {.game = full->game, .random = random, .is_gentle = true};
        double own_levels[MONKEY_SOUNDS + 1];
        measure_own_levels(full, own_levels);
        int judged = 0;
        for (int sequence = 0; sequence < SEQUENCES; sequence++) {
            rig_load(full->game, 0);
            for (int tick = 0; tick < TICKS; tick++, full_rig_tick(full)) {
                for (int left = g_rand_int_range(random, 0, 16); left; left--)
                    monkey_call(&caller);
            }
            // No status tells of a bus's level.
            for (uint32_t bus = 0; bus < KEYON_MOST_BUSES; bus++) {
                keyon_set_bus_muted(&full->game->audio, KEYON_BUS(bus), false);
                keyon_set(&full->game->audio, KEYON_BUS(bus), KEYON_VOLUME, KEYON_UNITY);
            }
            settle(full);
            judged += listen_to_all(full, own_levels, seed);
        }
        assert_true(judged > SEQUENCES / 2);
    }
}

TEST(every_playing_sound_has_its_pitch_and_level_on_the_playstation)
{
    check_all_are_heard(false);
}

TEST(every_playing_sound_has_its_pitch_and_level_on_the_dreamcast)
{
    check_all_are_heard(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeating_a_call_changes_no_sample_on_the_playstation),
        cmocka_unit_test(repeating_a_call_changes_no_sample_on_the_dreamcast),
        cmocka_unit_test(every_playing_sound_has_its_pitch_and_level_on_the_playstation),
        cmocka_unit_test(every_playing_sound_has_its_pitch_and_level_on_the_dreamcast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
