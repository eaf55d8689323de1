// What there is to encode, and encoding it.
#include "audio/cache.h"
#include "audio/layout.h"
#include "audio/synth.h"
#include "base/bytes.h"
#include "project/recipe.h"
#include "targets/sampled/steps.h"

#include <math.h>

enum { MOST_FIT_ATTEMPTS = 12 };

const clip *sampled_keep_clip(sampled_build *build, clip *audio)
{
    g_ptr_array_add(build->clips, audio);
    return audio;
}

// A limit that neither the recipe's rate nor a default one comes near counts as none.
static double binding_limit(const sample_recipe *recipe)
{
    sample_recipe unlimited = *recipe;
    unlimited.rate_limit = 0;
    bool binds = recipe_rate(recipe, INFINITY) < recipe_rate(&unlimited, INFINITY);
    return binds ? recipe->rate_limit : 0;
}

// Everything that shapes the data, but for the headroom.
static char *describe_recipe(const sample_recipe *recipe)
{
    sample_recipe plain = *recipe;
    plain.headroom_db = 0;
    plain.rate_limit = binding_limit(recipe);
    g_autofree char *identity = recipe_identity(&plain);
    return g_strdup_printf("%s %p %p %s", identity, (const void *)recipe->clip,
                           (void *)recipe->spu_blocks, recipe->path ? recipe->path : "");
}

unsigned sampled_add_encoding(sampled_build *build, const sample_recipe *recipe, position named_at,
                              const char *name)
{
    char *description = describe_recipe(recipe);
    void *found;
    if (g_hash_table_lookup_extended(build->encoding_by_recipe, description, NULL, &found)) {
        // Sounds at different volumes share one encoding, made for the loudest of them.
        sample_recipe *shared = &ELEMENT(build->jobs, sample_job, GPOINTER_TO_UINT(found))->recipe;
        shared->headroom_db = MIN(shared->headroom_db, recipe->headroom_db);
        shared->rate_limit = MIN(shared->rate_limit, recipe->rate_limit);
        g_free(description);
        return GPOINTER_TO_UINT(found);
    }
    unsigned index = build->jobs->len;
    g_hash_table_insert(build->encoding_by_recipe, description, GUINT_TO_POINTER(index));
    g_array_append_val(build->jobs, ((sample_job){.recipe = *recipe}));
    g_array_append_val(build->encodings, ((sampled_encoding){.named_at = named_at, .name = name}));
    return index;
}

static const clip *render_synth(sampled_build *build, const sound_keys *keys,
                                const sample_recipe *recipe)
{
    g_autofree synth *sound = synth_from_keys(keys, SYNTH_RENDER_FRAME_RATE, build->diag);
    if (!sound)
        return NULL;
    double rate = recipe->rate ? recipe->rate : SAMPLE_OUTPUT_RATE;
    sample_loop_kind loop = recipe->loop.kind;
    synth_check_rate(sound, rate, build->diag);
    return sampled_keep_clip(
        build, synth_render(sound, rate, loop == SAMPLE_LOOP_ALWAYS || loop == SAMPLE_LOOP_WHOLE));
}

void sampled_add_recordings(sampled_build *build, sampled_sound *sound, sample_recipe recipe,
                            const uint32_t *chip, bool is_resident)
{
    sampled_use use = {
        .is_resident = is_resident, .gain = sound->gain * sound->vab.gain, .cents = sound->cents};
    recipe.spu_blocks = sound->vab.blocks;
    memcpy(use.chip, chip, sizeof use.chip);
    const sound_keys *keys = sound->keys;
    bool is_synth = sound->model->source == FROM_SYNTH;
    for (unsigned i = 0; i < (is_synth ? 1 : keys->file.count); i++) {
        source_span written = is_synth ? keys->synth.from : keys->file.items[i].from;
        if (is_synth)
            recipe.clip = render_synth(build, keys, &recipe);
        else if (sound->vab.is_source)
            recipe.clip = sound->vab.audio;
        else
            recipe.path = project_input_path(build->proj, written, build->diag);
        if (!recipe.clip && !recipe.path)
            continue;
        use.encoding = sampled_add_encoding(build, &recipe, written.at, sound->declared->name);
        g_array_append_val(sound->uses, use);
    }
}

static void assign_banks(sampled_build *build)
{
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        for (unsigned k = 0; k < sound->uses->len; k++) {
            const sampled_use *use = ELEMENT(sound->uses, sampled_use, k);
            if (use->is_resident)
                bank_set_add_all(&ELEMENT(build->encodings, sampled_encoding, use->encoding)->banks,
                                 &sound->banks);
        }
    }
}

static GBytes *resident_data(const sampled_build *build, const sample *encoded)
{
    GByteArray *data = g_byte_array_new();
    for (int channel = 0; channel < encoded->channels; channel++) {
        if (build->machine->append_channel)
            build->machine->append_channel(encoded, channel, data);
        else
            append_data(data, encoded->data[channel], encoded->bytes);
        append_padding(data, KEYON_BANK_UNIT);
    }
    return g_byte_array_free_to_bytes(data);
}

// Hashing every byte would be the slowest step of a rebuild.
static unsigned hash_middle(const void *data)
{
    enum { HASHED_BYTES = 256 };
    size_t size;
    const uint8_t *bytes = g_bytes_get_data((GBytes *)data, &size);
    g_autoptr(GBytes) middle = g_bytes_new_static(bytes + size / 2, MIN(size / 2, HASHED_BYTES));
    return g_bytes_hash(middle) + (unsigned)size;
}

// Finds the encodings that came to the same bytes, as copies of one file do.
static void collect_data(sampled_build *build)
{
    g_autoptr(GHashTable) first_with = g_hash_table_new(hash_middle, g_bytes_equal);
    for (unsigned i = 0; i < build->encodings->len; i++) {
        sampled_encoding *encoding = ELEMENT(build->encodings, sampled_encoding, i);
        g_clear_pointer(&encoding->data, g_bytes_unref);
        encoding->same_as = i;
        if (!bank_set_count(&encoding->banks))
            continue;
        encoding->data = resident_data(build, sampled_result(build, i));
        void *earlier;
        if (g_hash_table_lookup_extended(first_with, encoding->data, NULL, &earlier))
            encoding->same_as = GPOINTER_TO_UINT(earlier);
        else
            g_hash_table_insert(first_with, encoding->data, GUINT_TO_POINTER(i));
    }
}

static bool fit_rates(const sampled_build *build, const sample_batch *batch, const size_t *rooms)
{
    g_autofree sample_budget *budgets = g_new0(sample_budget, build->sets->len);
    g_autofree size_t *indices = g_new(size_t, build->sets->len * batch->count);
    for (unsigned set = 0; set < build->sets->len; set++) {
        size_t *members = indices + set * batch->count, count = 0;
        for (unsigned i = 0; i < batch->count; i++) {
            if (bank_set_count_shared(&ELEMENT(build->encodings, sampled_encoding, i)->banks,
                                      ELEMENT(build->sets, bank_set, set)))
                members[count++] = i;
        }
        budgets[set] = (sample_budget){members, count, rooms[set], KEYON_BANK_UNIT};
    }
    return sample_fit(batch, budgets, build->sets->len);
}

static size_t less(size_t bytes, size_t taken)
{
    return bytes - MIN(bytes, taken);
}

// Only the sets that overflowed give up room, so that a full level does not dull the others.
static void tighten(const sampled_build *build, size_t *rooms, uint32_t excess, int attempt)
{
    size_t space = less(build->samples_end, build->samples_start);
    size_t fullest = sampled_set_bytes(build, sampled_fullest_set(build));
    // Gaps can overflow while every set is within its room, which must then come down to them.
    size_t ceiling = less(fullest, MAX(excess / 2, (size_t)KEYON_BANK_UNIT << attempt));
    for (unsigned i = 0; i < build->sets->len; i++) {
        const bank_set *set = ELEMENT(build->sets, bank_set, i);
        if (fullest > space)
            rooms[i] = less(rooms[i], less(sampled_set_bytes(build, set), space));
        else
            rooms[i] = MIN(less(rooms[i], (size_t)KEYON_BANK_UNIT << attempt),
                           less(ceiling, sampled_set_extra_tables(build, set)));
    }
}

// The fit knows the samples' sizes but not what the machine adds to them, or gaps between banks.
// Where those overflow, it tries again with that much less.
static void fit_and_encode(sampled_build *build, const sample_batch *batch)
{
    sampled_place(build); // the outlines, to learn the tables' sizes
    g_autofree size_t *rooms = g_new0(size_t, build->sets->len);
    for (unsigned i = 0; i < build->sets->len; i++)
        rooms[i] = less(less(build->samples_end, build->samples_start),
                        sampled_set_extra_tables(build, ELEMENT(build->sets, bank_set, i)));
    sample_batch_clear(batch);
    g_autoptr(GArray) wanted = g_array_copy(build->jobs);
    for (int attempt = 1;; attempt++) {
        bool has_fitted = fit_rates(build, batch, rooms);
        if (!sample_batch_encode(batch))
            return;
        collect_data(build);
        uint32_t excess = sampled_place(build);
        if (!excess || !has_fitted || attempt == MOST_FIT_ATTEMPTS)
            return;
        tighten(build, rooms, excess, attempt);
        sample_batch_clear(batch);
        memcpy(batch->jobs, wanted->data, batch->count * sizeof *batch->jobs);
    }
}

static sample_batch batch_of(const sampled_build *build)
{
    return (sample_batch){.jobs = (sample_job *)build->jobs->data,
                          .count = build->jobs->len,
                          .cache_directory = cache_default_directory(),
                          .fits_rates = build->fits_rates};
}

static void report_jobs(const sampled_build *build)
{
    for (unsigned i = 0; i < build->jobs->len; i++) {
        const sample_job *job = ELEMENT(build->jobs, sample_job, i);
        position at = ELEMENT(build->encodings, sampled_encoding, i)->named_at;
        if (job->error)
            report_error(build->diag, at, "%s", job->error->message);
        else if (job->result->warning)
            report_warning(build->diag, at, "%s", job->result->warning);
    }
}

void sampled_outline(sampled_build *build)
{
    sample_batch batch = batch_of(build);
    assign_banks(build);
    sample_batch_outline(&batch);
    report_jobs(build);
    if (!diagnostics_error_count(build->diag))
        collect_data(build);
}

static void outline_again(sampled_build *build, const sample_batch *batch)
{
    sample_batch_clear(batch);
    sample_batch_outline(batch);
    collect_data(build);
}

// Larger samples can leave larger gaps between banks, and then the rates go back.
static void use_spare_ram(sampled_build *build, const sample_batch *batch)
{
    uint32_t excess = sampled_place(build);
    g_autoptr(GArray) before = g_array_copy(build->jobs);
    if (!sampled_raise_rates(build))
        return;
    outline_again(build, batch);
    if (sampled_place(build) <= excess)
        return;
    for (size_t i = 0; i < batch->count; i++)
        batch->jobs[i].recipe = ELEMENT(before, sample_job, i)->recipe;
    outline_again(build, batch);
}

void sampled_encode(sampled_build *build)
{
    sample_batch batch = batch_of(build);
    if (build->kind_state[KEYON_KIND_SONG])
        use_spare_ram(build, &batch);
    if (build->fits_rates && batch.count) {
        fit_and_encode(build, &batch);
    } else {
        sample_batch_clear(&batch);
        if (sample_batch_encode(&batch))
            collect_data(build);
    }
    report_jobs(build);
}
