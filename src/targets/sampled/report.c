// The memory budget, as text and as JSON.
#include "base/text.h"
#include "targets/sampled/steps.h"

#include <math.h>

enum { NAME_WIDTH = 28 };

void sampled_add_budget_line(GString *budget, const char *name, size_t bytes, const char *remark)
{
    g_autofree char *number = text_with_thousands(bytes);
    g_string_append(budget, "    ");
    text_append_padded(budget, name, NAME_WIDTH);
    g_string_append_printf(budget, " %10s%s%s\n", number, *remark ? "  " : "", remark);
}

// The sound RAM that the sound's samples take, each once, whoever else shares them.
static size_t resident_bytes(const sampled_build *build, const sampled_sound *sound,
                             const char **shared_with)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    size_t bytes = 0;
    for (unsigned i = 0; i < sound->uses->len; i++) {
        const sampled_use *use = ELEMENT(sound->uses, sampled_use, i);
        unsigned first = ELEMENT(build->encodings, sampled_encoding, use->encoding)->same_as;
        sampled_encoding *stored = ELEMENT(build->encodings, sampled_encoding, first);
        if (!use->is_resident || !g_hash_table_add(seen, stored))
            continue;
        bytes += g_bytes_get_size(stored->data);
        if (sound->kind == &SAMPLED_RESIDENT && stored->name != sound->declared->name)
            *shared_with = stored->name;
    }
    return bytes;
}

static void add_sound_line(GString *budget, const sampled_build *build, const sampled_sound *sound)
{
    const char *shared_with = NULL;
    size_t bytes = resident_bytes(build, sound, &shared_with);
    g_autoptr(GString) remark = g_string_new(sound->summary->str);
    if (shared_with)
        g_string_append_printf(remark, "  (shared with %s)", shared_with);
    if (sound->kind == &SAMPLED_RESIDENT) {
        unsigned encoding = ELEMENT(sound->uses, sampled_use, 0)->encoding;
        double before = ELEMENT(build->jobs, sample_job, encoding)->rate_before_fit;
        if (before)
            g_string_append_printf(remark, "  (fitted from %.0f Hz)", before);
    }
    sampled_add_budget_line(budget, sound->declared->name, bytes, remark->str);
}

static void add_bank_lines(GString *budget, const sampled_build *build, unsigned index)
{
    const sampled_bank *bank = ELEMENT(build->banks, sampled_bank, index);
    g_string_append_printf(budget, "  Bank %s (%s)\n", bank->name, bank->file_name);
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (bank_set_has(&sound->banks, index))
            add_sound_line(budget, build, sound);
    }
}

static void add_area(sampled_build *build, sampled_area area)
{
    if (!area.bytes)
        return;
    sampled_add_budget_line(build->out->budget, area.name, area.bytes, "");
    target_report_region(build->out, area.kind, area.name, area.address, area.bytes);
}

static void add_areas(sampled_build *build)
{
    const sampled_machine *machine = build->machine;
    uint32_t reserve_address = build->samples_start - build->reserve_bytes;
    add_area(build, (sampled_area){"driver", machine->reserved_name, 0, machine->first_free});
    add_area(build, (sampled_area){"driver", "tables", machine->first_free,
                                   reserve_address - machine->first_free});
    add_area(build, (sampled_area){"reserved", "reserved by the game", reserve_address,
                                   build->reserve_bytes});
    for (unsigned i = build->areas->len; i--;)
        add_area(build, *ELEMENT(build->areas, sampled_area, i));
}

static json_t *bank_names(const sampled_build *build, const bank_set *set)
{
    json_t *names = json_array();
    for (unsigned i = 0; i < build->banks->len; i++) {
        if (bank_set_has(set, i))
            json_array_append_new(names, json_string(ELEMENT(build->banks, sampled_bank, i)->name));
    }
    return names;
}

static void add_sets(sampled_build *build)
{
    uint32_t room = build->samples_end - build->samples_start, total = build->machine->ram_bytes;
    json_t *sets = json_array();
    for (unsigned i = 0; i < build->sets->len; i++) {
        const bank_set *set = ELEMENT(build->sets, bank_set, i);
        uint32_t bytes = sampled_set_bytes(build, set);
        g_autofree char *name = sampled_set_name(build, set);
        g_autofree char *free_text = text_with_thousands(room - bytes);
        g_autofree char *extra = text_with_thousands(sampled_set_extra_tables(build, set));
        g_autofree char *remark =
            sampled_set_extra_tables(build, set)
                ? g_strdup_printf("leaves %s, counting %s more of tables", free_text, extra)
                : g_strdup_printf("leaves %s", free_text);
        sampled_add_budget_line(build->out->budget, name, bytes,
                                build->sets->len > 1 ? remark : "");
        json_array_append_new(sets, json_pack("{s:o, s:i, s:i}", "banks", bank_names(build, set),
                                              "bytes", bytes, "free", room - bytes));
    }
    json_object_set_new(build->out->report, "sets", sets);

    uint32_t spare = room - sampled_set_bytes(build, sampled_fullest_set(build));
    g_autofree char *total_text = text_with_thousands(total);
    g_autofree char *remark = g_strdup_printf("%.0f%% of %s", 100.0 * spare / total, total_text);
    sampled_add_budget_line(build->out->budget, "free", spare, remark);
    target_report_memory(build->out, total - spare, total);
}

static void describe_sample(json_t *entry, const sampled_build *build, unsigned encoding)
{
    const sample_job *job = ELEMENT(build->jobs, sample_job, encoding);
    const sample *encoded = job->result;
    json_t *loop = encoded->loop_end
                       ? json_pack("{s:I, s:I}", "start", (json_int_t)encoded->loop_start, "end",
                                   (json_int_t)encoded->loop_end)
                       : json_null();
    json_object_update_new(entry, json_pack("{s:f, s:i, s:I, s:o}", "rate", encoded->rate,
                                            "channels", encoded->channels, "samples",
                                            (json_int_t)encoded->frames, "loop", loop));
    if (isfinite(encoded->snr_db))
        json_object_set_new(entry, "snr", json_real(encoded->snr_db));
    if (job->rate_before_fit)
        json_object_set_new(entry, "fitted-from", json_real(job->rate_before_fit));
}

static void describe_sound(sampled_build *build, const sampled_sound *sound)
{
    const char *shared_with = NULL;
    size_t bytes = resident_bytes(build, sound, &shared_with);
    json_t *entry =
        target_report_sound(build->out, sound->declared, bytes,
                            sound->delay_ms / 1000.0 + sound->seconds, sound->is_endless);
    const char *bus = build->proj->buses[sound->record.bus].name;
    json_object_update_new(entry, json_pack("{s:i, s:s, s:i, s:o}", "id", sound->record.id, "bus",
                                            bus, "priority", sound->record.priority, "banks",
                                            bank_names(build, &sound->banks)));
    if (sound->uses->len && sound->record.kind != KEYON_KIND_SONG)
        describe_sample(entry, build, ELEMENT(sound->uses, sampled_use, 0)->encoding);
    if (sound->outside_bytes)
        json_object_set_new(entry, "disc-bytes", json_integer((json_int_t)sound->outside_bytes));
    json_object_update(entry, sound->details);
}

static void describe_banks(sampled_build *build)
{
    json_t *banks = json_object();
    for (unsigned i = 0; i < build->banks->len; i++) {
        const sampled_bank *bank = ELEMENT(build->banks, sampled_bank, i);
        json_object_set_new(banks, bank->name,
                            json_pack("{s:i, s:s, s:i}", "id", i, "file", bank->file_name, "bytes",
                                      bank->file_bytes));
    }
    json_object_set_new(build->out->report, "banks", banks);
    json_object_set_new(build->out->report, "table-bytes", json_integer(4LL * build->table_words));
    for (unsigned i = 0; i < build->samples.copies->len; i++) {
        const packed_copy *copy = ELEMENT(build->samples.copies, packed_copy, i);
        const sampled_encoding *encoding = ELEMENT(build->encodings, sampled_encoding, copy->item);
        json_t *region = target_report_region(build->out, "sound", encoding->name,
                                              build->samples_start + copy->offset,
                                              g_bytes_get_size(encoding->data));
        json_object_set_new(region, "banks", bank_names(build, &copy->banks));
        if (copy->places > 1)
            json_object_update_new(
                region, json_pack("{s:i, s:i}", "places", copy->places, "stride", copy->stride));
    }
}

void sampled_write_report(sampled_build *build)
{
    GString *budget = build->out->budget;
    for (unsigned i = 0; i < build->banks->len; i++)
        add_bank_lines(budget, build, i);
    g_string_append(budget, "  Sound RAM\n");
    add_areas(build);
    add_sets(build);
    g_string_append(budget, "  Main RAM\n");
    sampled_add_budget_line(budget, "tables", 4 * (size_t)build->table_words, "");
    for (const sampled_kind *const *kind = build->machine->kinds; *kind; kind++) {
        if ((*kind)->write_budget)
            (*kind)->write_budget(build, budget);
    }
    describe_banks(build);
    for (unsigned i = 0; i < build->sounds->len; i++)
        describe_sound(build, build->sounds->pdata[i]);
}
