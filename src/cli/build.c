#include "base/text.h"
#include "cli/build_record.h"
#include "cli/project_arguments.h"
#include "cli/written_files.h"

static void add_outputs(GPtrArray *outputs, const target_build *build, const char *directory)
{
    for (unsigned i = 0; i < build->files->len; i++) {
        const output_file *file = build->files->pdata[i];
        g_autofree char *path =
            g_build_filename(directory, target_name(build->target), file->name, NULL);
        output_list_add(outputs, path, g_bytes_ref(file->bytes));
    }
}

static char *json_report(const GPtrArray *builds)
{
    json_t *targets = json_object();
    for (unsigned i = 0; i < builds->len; i++) {
        const target_build *build = builds->pdata[i];
        json_t *names = json_array();
        for (unsigned k = 0; k < build->files->len; k++)
            json_array_append_new(names,
                                  json_string(((output_file *)build->files->pdata[k])->name));
        json_object_set_new(build->report, "files", names);
        json_object_set(targets, target_name(build->target), build->report);
    }
    return text_from_json(json_pack("{s:o}", "targets", targets), JSON_REAL_PRECISION(10));
}

static char *budget_report(const GPtrArray *builds, const char *directory)
{
    GString *text = g_string_new("");
    for (unsigned i = 0; i < builds->len; i++) {
        const target_build *build = builds->pdata[i];
        g_autofree char *path = g_build_filename(directory, target_name(build->target), NULL);
        g_string_append_printf(text, "%s%s: %s/\n%s", i ? "\n" : "",
                               MACHINE_TITLES[build->target->id], path, build->budget->str);
    }
    return g_string_free(text, false);
}

// A build gives up if any error has been counted, so other machines' errors are kept from it.
static bool finish_builds(const GPtrArray *builds, diagnostics *diag)
{
    unsigned errors = 0;
    for (unsigned i = 0; i < builds->len; i++) {
        target_finish_build(builds->pdata[i], diag);
        errors += diagnostics_exchange_error_count(diag, 0);
    }
    diagnostics_exchange_error_count(diag, errors);
    return !errors;
}

// Returns the report, or NULL after an error.
static char *build_all(arguments *args, const build_record *record, diagnostics *diag)
{
    g_auto(selection) chosen = select_targets(args, diag);
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)target_build_free);
    for (unsigned i = 0; i < chosen.target_count; i++) {
        target_build *build = target_begin_build(chosen.targets[i], chosen.proj, diag);
        if (build)
            g_ptr_array_add(builds, build);
    }
    if (diagnostics_error_count(diag))
        return NULL;

    g_autofree char *beside_project = project_path(chosen.proj, "build");
    const char *directory = argument(args, "output") ? argument(args, "output") : beside_project;
    check_writable(argument(args, "depfile"), diag);
    for (unsigned i = 0; i < builds->len; i++) {
        const target_build *build = builds->pdata[i];
        g_autofree char *path = g_build_filename(directory, target_name(build->target), NULL);
        check_writable_directory(path, diag);
    }
    if (diagnostics_error_count(diag) || !finish_builds(builds, diag))
        return NULL;
    g_autoptr(GPtrArray) outputs = output_list_new();
    for (unsigned i = 0; i < builds->len; i++)
        add_outputs(outputs, builds->pdata[i], directory);
    const char *depfile = argument(args, "depfile");
    if (depfile)
        output_list_add_text(outputs, depfile, depfile_text(outputs, chosen.proj->inputs));
    if (!replace_written_files(chosen.proj, directory, builds, outputs, diag))
        return NULL;
    char *report = argument(args, "json") ? json_report(builds) : budget_report(builds, directory);
    g_autofree char *warnings = diagnostics_text(diag, false);
    build_record_save(record, chosen.proj->inputs, outputs, report, warnings);
    return report;
}

static void run(arguments *args, diagnostics *diag)
{
    g_autoptr(GString) request = g_string_new(args->operand);
    for (int i = 0; i < COMMAND_MOST_OPTIONS; i++) {
        if (args->values[i])
            g_string_append_printf(request, "\n%d=%s", i, args->values[i]);
    }
    g_autoptr(build_record) record = build_record_open(request->str);
    char *report = build_record_report(record);
    print_and_free(report ? report : build_all(args, record, diag));
}

const command BUILD_COMMAND = {
    .name = "build",
    .usage = "[PROJECT] [--target T] [-o DIR] [--json] [--depfile FILE]",
    .summary = "Compile a project's banks and IDs, and print the memory budget",
    .options = {TARGET_OPTION,
                {"output", 'o', "DIR", "write to DIR/T/ (default: build, beside the project)"},
                {"json", 0, NULL, "print the budget as JSON"},
                {"depfile", 0, "FILE", "write the outputs' dependencies, for Make or Ninja"}},
    .run = run,
};
