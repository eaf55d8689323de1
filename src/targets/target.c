#include "targets/target.h"

#include "base/suggest.h"

const target *target_named(const char *name, diagnostics *diag)
{
    for (unsigned i = 0; TARGETS[i]; i++) {
        if (g_ascii_strcasecmp(MACHINE_NAMES[i], name) == 0)
            return TARGETS[i];
    }
    report_unknown(diag, (source_span){.text = name}, "target", MACHINE_NAMES);
    return NULL;
}

void target_check_listed(const target *machine, const project *proj, diagnostics *diag)
{
    if (proj->target_count && !project_has_target(proj, machine->id))
        report_error(diag, proj->keys.targets.from.at,
                     "the project is not for %s; add it to 'targets'", target_name(machine));
}

target_build *target_build_new(const target *machine, project *proj, const machine_project *model)
{
    target_build *build = g_new(target_build, 1);
    *build = (target_build){
        .target = machine,
        .proj = proj,
        .model = model,
        .files = output_list_new(),
        .preview_files = output_list_new(),
        .budget = g_string_new(""),
        .report = json_pack("{s:{s:[]}, s:{}}", "memory", "regions", "sounds"),
    };
    return build;
}

target_build *target_begin_build(const target *machine, project *proj, diagnostics *diag)
{
    g_autoptr(target_build) build =
        target_build_new(machine, proj, project_for_machine(proj, machine->id, diag));
    machine->build(build, diag);
    return diagnostics_error_count(diag) ? NULL : g_steal_pointer(&build);
}

bool target_finish_build(target_build *build, diagnostics *diag)
{
    if (build->target->finish_build && !diagnostics_error_count(diag))
        build->target->finish_build(build);
    return !diagnostics_error_count(diag);
}

target_build *target_build_project(const target *machine, project *proj, diagnostics *diag)
{
    g_autoptr(target_build) build = target_begin_build(machine, proj, diag);
    return build && target_finish_build(build, diag) ? g_steal_pointer(&build) : NULL;
}

void target_build_free(target_build *build)
{
    if (build->free_state)
        build->free_state(build->state);
    g_ptr_array_unref(build->files);
    g_ptr_array_unref(build->preview_files);
    g_string_free(build->budget, true);
    json_decref(build->report);
    g_free(build);
}

void target_add_text_file(target_build *build, const char *suffix, GString *text)
{
    g_autofree char *name = g_strconcat(build->proj->name, suffix, NULL);
    output_list_add_text(build->files, name, text);
}

void target_report_memory(target_build *build, size_t used, size_t total)
{
    json_t *memory = json_object_get(build->report, "memory");
    json_object_set_new(memory, "used", json_integer((json_int_t)used));
    json_object_set_new(memory, "total", json_integer((json_int_t)total));
}

json_t *target_report_region(target_build *build, const char *kind, const char *name, size_t start,
                             size_t bytes)
{
    json_t *region = json_pack("{s:s, s:s, s:I, s:I}", "kind", kind, "name", name, "start",
                               (json_int_t)start, "bytes", (json_int_t)bytes);
    json_t *memory = json_object_get(build->report, "memory");
    json_array_append_new(json_object_get(memory, "regions"), region);
    return region;
}

json_t *target_report_sound(target_build *build, const project_sound *sound, size_t bytes,
                            double seconds, bool endless)
{
    json_t *entry = json_pack("{s:I, s:f, s:b}", "bytes", (json_int_t)bytes, "seconds", seconds,
                              "endless", endless);
    json_object_set_new(json_object_get(build->report, "sounds"), sound->name, entry);
    return entry;
}
