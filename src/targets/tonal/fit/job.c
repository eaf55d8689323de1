#include "targets/tonal/fit/job.h"

#include "audio/edit.h"
#include "audio/recording.h"
#include "base/bytes.h"
#include "project/recipe.h"
#include "targets/tonal/fit/search.h"

#include <math.h>

// Raise this with any change to what a fit comes to, or to how it is stored.
enum { FIT_VERSION = 3 };

// A byte's price doubles at each degree of simplicity. The last degrees also shorten a long sound.
static const double LEAST_PRICE = 0.005;
static const double SECONDS[SIMPLEST_FIT + 1] = {30, 30, 30, 30, 30, 30, 30, 30, 30, 15, 8, 4, 2};
enum { FIRST_ON_ONE_PART = 7 };

bool fit_job_init(fit_job *job, fit_workshop *shop, const target_build *build, machine_sound *sound,
                  diagnostics *diag)
{
    const sound_keys *keys = &sound->keys;
    *job = (fit_job){shop, sound, .choice = shop->chip.choose(build, sound),
                     .simplify = (unsigned)keys->fit.simplify.value};
    sample_recipe *recipe = &job->recipe;
    recipe->codec = SAMPLE_PCM16;
    if (GIVEN(keys->loop_count) || sound->is_ambience)
        recipe->loop.kind = SAMPLE_LOOP_ALWAYS;
    recipe_from_keys(keys, recipe, diag);
    if (recipe->channels > 1 && !(sound->declared->machines & ON_SAMPLED))
        report_no_effect(diag, false, keys->channels.from, "a chip, unless it chooses a side",
                         "remove it");
    recipe->channels = 1;
    if (GIVEN(keys->loop_count) && recipe->loop.kind == SAMPLE_LOOP_NONE)
        report_error(diag, sound->declared->at, "'%s' has a 'loop-count' but does not loop",
                     sound->declared->name);
    recipe->path = project_input_path(build->proj, keys->file.items[0].from, diag);
    return recipe->path;
}

static void fitted_free(fitted_sound *fitted)
{
    for (unsigned i = 0; i < FIT_PARTS; i++)
        g_clear_pointer(&fitted->parts[i], g_array_unref);
    g_free(fitted->warning);
    g_free(fitted);
}

void fit_job_clear(fit_job *job)
{
    for (unsigned i = 0; i <= SIMPLEST_FIT; i++)
        g_clear_pointer(&job->fits[i], fitted_free);
    g_clear_pointer(&job->heard, analysis_free);
    g_clear_error(&job->error);
    g_free(job->warning);
    job->sound->fitted = NULL;
}

static double most_seconds(const fit_job *job, unsigned simplify)
{
    const seconds_key *length = &job->sound->keys.fit.length;
    double seconds = GIVEN(*length) ? length->value : SECONDS[simplify];
    return job->shop->chip.most_seconds > 0 ? MIN(seconds, job->shop->chip.most_seconds) : seconds;
}

// Keeps a little more than will be fitted, so that the search can tell that it is cut.
static void keep_start(clip *audio, double seconds)
{
    size_t frames = (size_t)ceil((seconds + 0.1) * audio->rate);
    if (frames >= audio->frames)
        return;
    audio->frames = frames;
    audio->loop_start = audio->loop_start < frames ? audio->loop_start : 0;
    audio->loop_end = audio->loop_end ? frames : 0;
}

static bool resample_for_hearing(clip *audio, const sample_recipe *recipe, GError **error)
{
    double ratio = HEARING_RATE / audio->rate;
    sample_layout plan = {.rate = HEARING_RATE,
                          .loop_start = (size_t)((double)audio->loop_start * ratio),
                          .frames = (size_t)ceil((double)audio->frames * ratio)};
    plan.loop_end = audio->loop_end ? plan.frames : 0;
    if (!waveform_make(audio, &plan, recipe, error))
        return false;
    audio->loop_start = plan.loop_start;
    audio->loop_end = plan.loop_end;
    return true;
}

// An 8-bit file of silence has dither, which is too loud to be told by its level.
static bool is_8_bit_silence(const clip *audio)
{
    for (size_t i = 0; i < audio->frames; i++) {
        if (audio->samples[i] != 0 && fabsf(audio->samples[i]) != 1.0F / 128)
            return false;
    }
    return true;
}

static void *make_palette(void *chip)
{
    return palette_new(chip);
}

static bool analyse(fit_job *job)
{
    const double passed_band = 0.45; // of a recording's rate
    g_autoptr(recording) source = recipe_read_source(&job->recipe, &job->error);
    g_autoptr(clip) audio = source ? recording_take_clip(source) : NULL;
    if (!audio || !edit_clip(audio, &job->recipe, &job->error))
        return false;
    if (is_8_bit_silence(audio))
        clip_amplify(audio, 0);
    audio->rate *= exp2(job->sound->keys.pitch.value / 1200);
    job->source_seconds = (double)audio->frames / audio->rate;
    job->warning = g_steal_pointer(&audio->warning);
    double top_hertz = passed_band * audio->rate;
    keep_start(audio, most_seconds(job, 0));
    if (!resample_for_hearing(audio, &job->recipe, &job->error))
        return false;
    job->heard =
        analysis_new(g_once(&job->shop->palette, make_palette, &job->shop->chip), audio, top_hertz);
    return true;
}

static search_request request_of(const fit_job *job)
{
    const whole_key *parts = &job->sound->keys.fit.parts;
    unsigned usual_parts = job->simplify < FIRST_ON_ONE_PART ? FIT_PARTS : 1;
    return (search_request){job->choice,
                            job->sound->keys.volume.value,
                            ldexp(LEAST_PRICE, (int)job->simplify),
                            most_seconds(job, job->simplify),
                            GIVEN(*parts) ? (unsigned)parts->value : usual_parts,
                            parts->value == FIT_PARTS};
}

static cache_key key_of(const fit_job *job, const search_request *request)
{
    const fit_chip *chip = &job->shop->chip;
    g_autofree char *keys = recipe_identity_of_keys(&job->sound->keys);
    g_autofree char *identity = g_strdup_printf(
        "%s %d %d %a %a %x %x %a %a %a %a %u %d", keys, FIT_VERSION, job->sound->machine,
        chip->frame_rate, job->sound->keys.pitch.value, request->choice.waves[0],
        request->choice.waves[1], request->decibels, request->price, request->seconds,
        most_seconds(job, 0), request->most_parts, request->wants_two_parts);
    sample_recipe recipe = job->recipe;
    recipe.keys = identity;
    return cache_key_of(job->shop->store, &recipe, "fit");
}

// An entry in the cache is this, each part's frames, and then the warning.
typedef struct stored_fit {
    double closeness, source_seconds;
    int32_t loop_start, is_cut, content, unused;
    uint32_t frames[FIT_PARTS];
} stored_fit;

static void store(const cache_key *key, const fitted_sound *fitted)
{
    stored_fit head = {fitted->closeness, fitted->source_seconds, fitted->loop.start,
                       .is_cut = fitted->is_cut, .content = fitted->content};
    for (unsigned i = 0; i < FIT_PARTS; i++)
        head.frames[i] = fitted->parts[i] ? fitted->parts[i]->len : 0;
    g_autoptr(GByteArray) entry = g_byte_array_new();
    append_data(entry, &head, sizeof head);
    for (unsigned i = 0; i < FIT_PARTS; i++) {
        if (fitted->parts[i])
            append_data(entry, fitted->parts[i]->data, head.frames[i] * sizeof(fit_frame));
    }
    if (fitted->warning)
        append_data(entry, fitted->warning, strlen(fitted->warning));
    cache_write(key, entry);
}

static fitted_sound *load(const cache_key *key)
{
    g_autoptr(GBytes) entry = cache_read(key);
    size_t size = 0, at = sizeof(stored_fit);
    const char *data = entry ? g_bytes_get_data(entry, &size) : NULL;
    const stored_fit *head = (const stored_fit *)data;
    if (size < at || size < at + ((size_t)head->frames[0] + head->frames[1]) * sizeof(fit_frame))
        return NULL;
    fitted_sound *fitted = g_new(fitted_sound, 1);
    *fitted = (fitted_sound){.loop = {head->loop_start, (int)MAX(head->frames[0], head->frames[1])},
                             .closeness = head->closeness,
                             .source_seconds = head->source_seconds,
                             .content = head->content,
                             .is_cut = head->is_cut};
    for (unsigned i = 0; i < FIT_PARTS; at += head->frames[i++] * sizeof(fit_frame)) {
        if (head->frames[i])
            fitted->parts[i] = g_array_append_vals(g_array_new(false, false, sizeof(fit_frame)),
                                                   data + at, head->frames[i]);
    }
    fitted->warning = at < size ? g_strndup(data + at, size - at) : NULL;
    return fitted;
}

void fit_job_run(fit_job *job)
{
    if (job->fits[job->simplify] || job->error)
        return;
    search_request request = request_of(job);
    g_auto(cache_key) key = key_of(job, &request);
    fitted_sound *fitted = load(&key);
    if (!fitted && (job->heard || analyse(job))) {
        fitted = g_new0(fitted_sound, 1);
        search_frames(job->heard, &request, fitted);
        fitted->source_seconds = job->source_seconds;
        fitted->warning = g_strdup(job->warning);
        store(&key, fitted);
    }
    if (fitted && fitted->loop.start != TONAL_NO_LOOP)
        fitted->loop.passes = job->sound->keys.loop_count.value;
    job->fits[job->simplify] = fitted;
}
