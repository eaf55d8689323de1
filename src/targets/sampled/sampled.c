// Runs the steps of a sampled build.
#include "base/bytes.h"
#include "base/text.h"
#include "targets/sampled/steps.h"

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "banks are written from structs");

_Static_assert((int)PRIORITY_PROTECTED == KEYON_PROTECTED &&
                   (int)PROJECT_MOST_BUSES == (int)KEYON_MOST_BUSES,
               "the model and the runtime differ");

static GArray *new_array(size_t element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(false, true, (guint)element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

static void clear_encoding(void *element)
{
    g_clear_pointer(&((sampled_encoding *)element)->data, g_bytes_unref);
}

static void clear_segment(void *element)
{
    g_ptr_array_unref(((sampled_segment *)element)->parts);
}

static sampled_build *new_build(target_build *out, const sampled_machine *machine,
                                diagnostics *diag)
{
    sampled_build *build = g_new(sampled_build, 1);
    *build = (sampled_build){
        .out = out,
        .proj = out->proj,
        .machine = machine,
        .diag = diag,
        .headroom_db = out->proj->keys.headroom.value,
        .fits_rates = out->proj->keys.fit.value,
        .chip_words = g_byte_array_new(),
        .sounds = g_ptr_array_new_with_free_func(sampled_sound_free),
        .ducks = new_array(sizeof(keyon_duck), NULL),
        .ambiences = new_array(sizeof(sampled_ambience), NULL),
        .tags = new_array(sizeof(sampled_ambience), NULL),
        .banks = new_array(sizeof(sampled_bank), NULL),
        .sets = new_array(sizeof(bank_set), NULL),
        .jobs = new_array(sizeof(sample_job), NULL),
        .encodings = new_array(sizeof(sampled_encoding), clear_encoding),
        .encoding_by_recipe = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .file_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .clips = g_ptr_array_new_with_free_func((GDestroyNotify)clip_free),
        .identities = g_ptr_array_new_with_free_func(g_free),
        .areas = new_array(sizeof(sampled_area), NULL),
        .segments = new_array(sizeof(sampled_segment), clear_segment),
        .samples_end = machine->ram_bytes,
        .extra_preview_files = output_list_new(),
    };
    for (unsigned kind = 0; kind < KEYON_KIND_COUNT; kind++)
        build->player_words[kind] = g_byte_array_new();
    return build;
}

static void free_build(void *state)
{
    sampled_build *build = state;
    for (const sampled_kind *const *kind = build->machine->kinds; *kind; kind++) {
        if ((*kind)->free_state)
            g_clear_pointer(&build->kind_state[(*kind)->kind], (*kind)->free_state);
    }
    sample_batch_clear(
        &(sample_batch){.jobs = (sample_job *)build->jobs->data, .count = build->jobs->len});
    GArray *arrays[] = {build->ducks, build->ambiences, build->tags,  build->banks,   build->sets,
                        build->jobs,  build->encodings, build->areas, build->segments};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    for (unsigned kind = 0; kind < KEYON_KIND_COUNT; kind++)
        g_byte_array_unref(build->player_words[kind]);
    g_clear_pointer(&build->samples.copies, g_array_unref);
    g_byte_array_unref(build->chip_words);
    g_hash_table_unref(build->encoding_by_recipe);
    g_hash_table_unref(build->file_names);
    g_ptr_array_unref(build->sounds);
    g_ptr_array_unref(build->clips);
    g_ptr_array_unref(build->identities);
    g_ptr_array_unref(build->extra_preview_files);
    g_free(build);
}

const char *sampled_file_name(sampled_build *build, const char *name, const char *extension)
{
    enum { STEM_LENGTH = 8 };
    g_autofree char *symbol = text_to_symbol(name);
    char *file_name = g_strdup_printf("%.*s.%s", STEM_LENGTH, symbol, extension);
    for (unsigned number = 2; g_hash_table_contains(build->file_names, file_name); number++) {
        g_autofree char *suffix = g_strdup_printf("_%u", number);
        g_free(file_name);
        file_name = g_strdup_printf("%.*s%s.%s", STEM_LENGTH - (int)strlen(suffix), symbol, suffix,
                                    extension);
    }
    g_hash_table_add(build->file_names, file_name);
    return file_name;
}

uint32_t sampled_reserve(sampled_build *build, const char *kind, const char *name, uint32_t bytes,
                         position at)
{
    bytes = (uint32_t)round_up(bytes, KEYON_BANK_UNIT);
    uint32_t room = build->samples_end - build->machine->first_free;
    if (bytes > room) {
        report_error(build->diag, at, "%s needs %u bytes of sound RAM, and only %u are left", name,
                     bytes, room);
        return build->samples_end;
    }
    build->samples_end -= bytes;
    g_array_append_val(build->areas, ((sampled_area){kind, name, build->samples_end, bytes}));
    keyon_project *block = &build->project;
    if (g_str_equal(kind, "reverb")) {
        block->reverb_address = build->samples_end;
        block->reverb_bytes += bytes;
    } else {
        block->work_address = build->samples_end;
        block->work_bytes += bytes;
    }
    return build->samples_end;
}

uint32_t sampled_grow_reservation(sampled_build *build, uint32_t bytes)
{
    sampled_area *area = ELEMENT(build->areas, sampled_area, build->areas->len - 1);
    build->samples_end -= bytes;
    build->project.work_bytes += bytes;
    area->bytes += bytes;
    area->address = build->project.work_address = build->samples_end;
    return area->address;
}

static keyon_voice_range usable_voices(const sampled_build *build, range_key given)
{
    uint32_t count = build->machine->voice_count;
    if (GIVEN(given) && given.last < (int)count)
        return (keyon_voice_range){given.first, given.last - given.first + 1};
    if (GIVEN(given))
        report_error(build->diag, given.from.at, "'voices' takes a range within 0-%u, not '%.60s'",
                     count - 1, given.from.text);
    return (keyon_voice_range){0, count};
}

static void read_settings(sampled_build *build)
{
    const machine_keys *settings = &build->out->model->settings;
    for (unsigned pool = 0; pool < KEYON_POOL_COUNT; pool++)
        build->project.pools[pool] = usable_voices(build, settings->voices);
    int room = (int)(build->machine->ram_bytes - build->machine->first_free);
    build->reserve_bytes = (uint32_t)round_up(
        key_within(&settings->reserve, 0, room, 0, build->diag), KEYON_BANK_UNIT);
    build->frame_rate = settings->region.value == REGION_PAL ? 50 : 60;
    build->machine->read_settings(build, settings);
}

// Where the tables share sound RAM, the room that sounds have kept for their words may be too much.
static void check_room(sampled_build *build)
{
    uint32_t excess = sampled_place(build), doubt = 0;
    for (unsigned i = 0; build->machine->keeps_tables_in_sound_ram && i < build->sounds->len; i++)
        doubt += ((const sampled_sound *)build->sounds->pdata[i])->data->len;
    if (excess > round_up(doubt, KEYON_BANK_UNIT))
        sampled_report_overflow(build, excess);
}

void sampled_begin_build(target_build *out, const sampled_machine *machine, diagnostics *diag)
{
    sampled_build *build = new_build(out, machine, diag);
    out->state = build;
    out->free_state = free_build;

    read_settings(build);
    sampled_read_ducks(build);
    sampled_read_ambience(build);
    sampled_read_sounds(build);
    sampled_read_banks(build);
    for (const sampled_kind *const *kind = machine->kinds; *kind; kind++) {
        if ((*kind)->plan)
            (*kind)->plan(build);
    }
    if (machine->plan)
        machine->plan(build);
    for (const sampled_kind *const *kind = machine->kinds; *kind; kind++) {
        if ((*kind)->reserve)
            (*kind)->reserve(build);
    }
    sampled_outline(build);
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (sound->kind && sound->kind->check)
            sound->kind->check(build, sound);
    }
    if (!build->fits_rates && !diagnostics_error_count(diag))
        check_room(build);
}

void sampled_finish_build(target_build *out)
{
    sampled_build *build = out->state;
    const sampled_machine *machine = build->machine;
    diagnostics *diag = build->diag;
    sampled_encode(build);
    for (const sampled_kind *const *kind = machine->kinds; *kind; kind++) {
        if ((*kind)->finish && !diagnostics_error_count(diag))
            (*kind)->finish(build);
    }
    if (machine->finish && !diagnostics_error_count(diag))
        machine->finish(build);
    if (diagnostics_error_count(diag))
        return;

    uint32_t excess = sampled_place(build);
    if (excess) {
        sampled_report_overflow(build, excess);
        return;
    }
    for (const sampled_kind *const *kind = machine->kinds; *kind; kind++) {
        if ((*kind)->use_spare_ram)
            (*kind)->use_spare_ram(build, sampled_spare_bytes(build));
    }
    sampled_leave_room_to_grow(build);
    sampled_write_banks(build);
    sampled_write_header(build);
    sampled_write_report(build);
}
