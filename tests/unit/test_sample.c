#include "audio/cache.h"
#include "audio/layout.h"
#include "codecs/aica_adpcm.h"
#include "codecs/spu_adpcm.h"
#include "support/unit.h"

#include <glib/gstdio.h>
#include <math.h>

static clip *tone(double hertz, size_t frames)
{
    clip *audio = clip_new(frames, 1, SAMPLE_OUTPUT_RATE);
    for (size_t i = 0; i < frames; i++)
        audio->samples[i] = (float)(0.5 * sin(2 * G_PI * hertz * (double)i / audio->rate));
    return audio;
}

static clip *hiss(size_t frames)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    clip *audio = clip_new(frames, 1, SAMPLE_OUTPUT_RATE);
    for (size_t i = 0; i < frames; i++)
        audio->samples[i] = (float)g_rand_double_range(random, -0.3, 0.3);
    return audio;
}

TEST(every_loop_length_is_fitted_in_tune_at_every_rate)
{
    const double rates[] = {1000, 5000, 8000, 11025, 22050, 32000, 44100};
    for (size_t length = 1; length < 400000; length += length / 16 + 1) {
        for (size_t i = 0; i < G_N_ELEMENTS(rates) * 2 * SAMPLE_XA; i++) {
            double rate = rates[i / (2 * SAMPLE_XA)];
            sample_recipe recipe = {.codec = i % SAMPLE_XA, .keeps_rate = i / SAMPLE_XA % 2};
            sample_shape shape = {44100, 77 + length, 77, 77 + length, 1};
            sample_layout plan = sample_layout_at(&recipe, &shape, rate);
            double played = (double)(plan.loop_end - plan.loop_start) / plan.loop_repeats /
                            nearest_playable_rate(recipe.codec, plan.rate);
            assert_true(fabs(1200 * log2(played * shape.rate / (double)length)) <= 0.501);
            assert_true(fabs(plan.rate / rate - 1) <= 0.0201);
            assert_int_equal(plan.loop_start % recipe_loop_unit(&recipe), 0);
            assert_int_equal(plan.loop_end % recipe_loop_unit(&recipe), 0);
        }
    }
}

TEST(a_counted_loop_is_not_repeated)
{
    const double rates[] = {9400, 11025, 22050, 44100};
    for (size_t i = 0; i < G_N_ELEMENTS(rates) * SAMPLE_XA; i++) {
        double rate = rates[i / SAMPLE_XA];
        sample_recipe recipe = {.codec = i % SAMPLE_XA, .has_loop_count = true};
        for (size_t length = (size_t)ceil(210 * 44100 / rate); length < 30000; length++) {
            sample_layout plan =
                sample_layout_at(&recipe, &(sample_shape){44100, length, 0, length, 1}, rate);
            assert_int_equal(plan.loop_repeats, 1);
            double played = nearest_playable_rate(recipe.codec, plan.rate);
            assert_true(fabs(1200 * log2(played / plan.rate)) <= 1.001);
            assert_true(plan.rate >= 0.98 * rate && plan.rate <= 1.25 * rate);
        }
    }
}

TEST(the_size_at_another_rate_is_exact)
{
    g_autoptr(clip) audio = tone(441, 3001);
    for (int i = 0; i < 4 * SAMPLE_XA; i++) {
        sample_recipe recipe = {
            .clip = audio, .codec = i / 4, .stream = i & 1, .effort = EFFORT_FAST};
        recipe.loop.kind = i & 2 ? SAMPLE_LOOP_WHOLE : SAMPLE_LOOP_NONE;
        g_autoptr(sample) first = sample_make(&recipe, NULL);
        sample_layout expected = sample_layout_at(&recipe, &first->shape, 12345);
        recipe.rate = 12345;
        g_autoptr(sample) second = sample_make(&recipe, NULL);
        assert_int_equal(second->bytes, expected.bytes);
        assert_int_equal(second->frames, expected.frames);
    }
}

TEST(a_resident_one_shot_closes_with_a_silent_block_and_a_stream_does_not)
{
    g_autoptr(clip) audio = tone(441, 10 * SPU_ADPCM_FRAMES);
    g_autoptr(sample) resident = sample_make(&(sample_recipe){.clip = audio}, NULL);
    const uint8_t closing[SPU_ADPCM_BYTES] = {0, SPU_ADPCM_END | SPU_ADPCM_LOOP_START};
    assert_int_equal(resident->bytes, 11 * SPU_ADPCM_BYTES);
    assert_memory_equal(resident->data[0] + 10 * SPU_ADPCM_BYTES, closing, sizeof closing);

    g_autoptr(sample) stream = sample_make(&(sample_recipe){.clip = audio, .stream = true}, NULL);
    assert_int_equal(stream->bytes, 10 * SPU_ADPCM_BYTES);
    assert_int_equal(stream->data[0][0] >> 4, 0);
    for (int block = 0; block < 10; block++)
        assert_int_equal(stream->data[0][block * SPU_ADPCM_BYTES + SPU_ADPCM_FLAGS_AT], 0);
}

TEST(an_aica_loop_is_closed_and_can_start_at_its_restart_points)
{
    g_autoptr(clip) audio = tone(5000, 4410);
    sample_recipe recipe = {.clip = audio,
                            .codec = SAMPLE_AICA,
                            .loop.kind = SAMPLE_LOOP_WHOLE,
                            .restart_frames = 2048};
    g_autoptr(sample) made = sample_make(&recipe, NULL);
    aica_adpcm_state start = AICA_ADPCM_KEY_ON, end = start, there = start, run_up = start;
    aica_adpcm_decode(made->data[0], made->loop_start, &start, NULL);
    aica_adpcm_decode(made->data[0], made->loop_end, &end, NULL);
    assert_memory_equal(&start, &end, sizeof end);
    assert_int_equal(made->restarts, 3);
    aica_adpcm_decode(made->data[0], 4096, &there, NULL);
    aica_adpcm_decode(made->run_ups[0] + 2 * AICA_ADPCM_RUN_UP_BYTES, AICA_ADPCM_RUN_UP_FRAMES,
                      &run_up, NULL);
    assert_memory_equal(&there, &run_up, sizeof there);
}

TEST(compensation_gives_up_no_more_than_the_headroom)
{
    g_autoptr(clip) audio = tone(16000, 2000);
    for (size_t i = 0; i < audio->frames; i++)
        audio->samples[i] *= 1.9f;
    sample_recipe recipe = {.clip = audio, .compensate = true, .headroom_db = 12};
    g_autoptr(sample) full = sample_make(&recipe, NULL);
    assert_in_range(lround(20 * log10(full->gain)), 5, 7);
    recipe.headroom_db = 2;
    g_autoptr(sample) held = sample_make(&recipe, NULL);
    assert_float_equal(20 * log10(held->gain), 2, 0.001);
}

static size_t bytes_of(const sample_batch *batch, const sample_budget *budget)
{
    size_t total = 0;
    for (size_t i = 0; i < budget->count; i++)
        total += (batch->jobs[budget->jobs[i]].result->bytes + 63) / 64 * 64;
    return total;
}

TEST(fit_lowers_dull_sounds_first_and_fills_every_budget)
{
    enum { DULL, BRIGHT, FIXED, ELSEWHERE, JOBS };
    g_autoptr(clip) dull = tone(200, 22050);
    g_autoptr(clip) bright = hiss(22050);
    sample_job jobs[JOBS] = {{.recipe = {.clip = dull}},
                             {.recipe = {.clip = bright}},
                             {.recipe = {.clip = dull, .rate = 22050}},
                             {.recipe = {.clip = dull}}};
    sample_batch batch = {.jobs = jobs, .count = JOBS, .fits_rates = true};
    sample_budget budgets[] = {{(size_t[]){DULL, BRIGHT, FIXED}, 3, 1000, 64},
                               {(size_t[]){ELSEWHERE, FIXED}, 2, 20000, 64}};
    sample_batch_outline(&batch);
    sample_batch_clear(&batch);
    assert_false(sample_fit(&batch, budgets, 2));
    assert_float_equal(jobs[DULL].recipe.rate, 0, 0);

    budgets[0].bytes = 18000;
    assert_true(sample_fit(&batch, budgets, 2));
    assert_true(sample_batch_encode(&batch));
    assert_in_range(bytes_of(&batch, &budgets[0]), 17500, 18000);
    assert_true(jobs[BRIGHT].result->rate > 3 * jobs[DULL].result->rate);
    assert_true(jobs[DULL].rate_before_fit == 44100);
    assert_float_equal(jobs[FIXED].result->rate, 22050, 0);
    assert_float_equal(jobs[ELSEWHERE].result->rate, 44100, 0);
    sample_batch_clear(&batch);
}

static bool is_cached(const char *directory, sample_recipe recipe)
{
    sample_job job = {.recipe = recipe};
    sample_batch batch = {.jobs = &job, .count = 1, .cache_directory = directory};
    g_autoptr(sample) fresh = sample_make(&recipe, NULL);
    assert_true(sample_batch_encode(&batch));
    assert_int_equal(job.result->bytes, fresh->bytes);
    assert_string_equal(job.result->warning, fresh->warning);
    for (int channel = 0; channel < fresh->channels; channel++) {
        assert_memory_equal(job.result->data[channel], fresh->data[channel], fresh->bytes);
        assert_memory_equal(job.result->run_ups[channel], fresh->run_ups[channel],
                            fresh->restarts * AICA_ADPCM_RUN_UP_BYTES);
    }
    sample_batch_clear(&batch);
    return job.cached;
}

TEST(the_cache_answers_only_for_the_same_audio_and_recipe)
{
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    g_autoptr(clip) audio = tone(441, 500);
    clip_warn(audio, "a warning");
    sample_recipe recipe = {
        .clip = audio, .codec = SAMPLE_AICA, .keys = "", .channels = 2, .restart_frames = 64};
    assert_false(is_cached(directory, recipe));
    assert_true(is_cached(directory, recipe));
    audio->samples[250] = 0.9f;
    assert_false(is_cached(directory, recipe));
    recipe.effort = EFFORT_FAST;
    recipe.keys = "effort: fast";
    assert_false(is_cached(directory, recipe));

    cache_prune(directory, CACHE_MOST_BYTES);
    assert_true(is_cached(directory, recipe));
    cache_prune(directory, 0);
    assert_int_equal(g_rmdir(directory), 0);
}

// A cache made by an earlier Keyon must not answer for this one.
TEST(the_cache_version_is_raised_whenever_the_bytes_change)
{
    g_autoptr(clip) audio = hiss(1500);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (int i = 0; i < 2 * 3 * 2; i++) {
        sample_recipe recipe = {
            .clip = audio, .codec = i / 6, .effort = i % 3, .compensate = i % 2};
        recipe.loop.kind = i % 2 ? SAMPLE_LOOP_NONE : SAMPLE_LOOP_WHOLE;
        g_autoptr(sample) made = sample_make(&recipe, NULL);
        g_checksum_update(sum, made->data[0], (gssize)made->bytes);
    }
    g_autofree char *found = g_strdup_printf("%d %.8s", CACHE_VERSION, g_checksum_get_string(sum));
    assert_string_equal(found, "11 5acf073b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_loop_length_is_fitted_in_tune_at_every_rate),
        cmocka_unit_test(a_counted_loop_is_not_repeated),
        cmocka_unit_test(the_size_at_another_rate_is_exact),
        cmocka_unit_test(a_resident_one_shot_closes_with_a_silent_block_and_a_stream_does_not),
        cmocka_unit_test(an_aica_loop_is_closed_and_can_start_at_its_restart_points),
        cmocka_unit_test(compensation_gives_up_no_more_than_the_headroom),
        cmocka_unit_test(fit_lowers_dull_sounds_first_and_fills_every_budget),
        cmocka_unit_test(the_cache_answers_only_for_the_same_audio_and_recipe),
        cmocka_unit_test(the_cache_version_is_raised_whenever_the_bytes_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
