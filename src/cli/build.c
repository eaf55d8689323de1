#include "cli/project_arguments.h"

static void add_outputs(GPtrArray *outputs, const target_build *build, const char *directory)
{
    for (unsigned i = 0; i < build->files->len; i++) {
        const output_file *file = build->files->pdata[i];
        g_autofree char *path =
            g_build_filename(directory, build->target->schema.name, file->name, NULL);
        output_list_add(outputs, path, g_bytes_ref(file->bytes));
    }
}

static void print_json(const GPtrArray *builds)
{
    json_t *targets = json_object();
    for (unsigned i = 0; i < builds->len; i++) {
        const target_build *build = builds->pdata[i];
        json_object_set(targets, build->target->schema.name, build->report);
    }
    json_t *report = json_pack("{s:o}", "targets", targets);
    json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(report);
}

static void print_budgets(const GPtrArray *builds, const char *directory)
{
    for (unsigned i = 0; i < builds->len; i++) {
        const target_build *build = builds->pdata[i];
        g_autofree char *path = g_build_filename(directory, build->target->schema.name, NULL);
        printf("%s%s: %s/\n%s", i ? "\n" : "", build->target->title, path, build->budget->str);
    }
}

static void run(arguments *args, diagnostics *diag)
{
    g_auto(selection) chosen = select_targets(args, diag);
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)target_build_free);
    for (unsigned i = 0; i < chosen.target_count; i++) {
        target_build *build = target_build_project(chosen.targets[i], chosen.proj, diag);
        if (build)
            g_ptr_array_add(builds, build);
    }
    if (diagnostics_error_count(diag))
        return;

    g_autofree char *beside_project = project_path(chosen.proj, "build");
    const char *directory = argument(args, "output") ? argument(args, "output") : beside_project;
    g_autoptr(GPtrArray) outputs = output_list_new();
    for (unsigned i = 0; i < builds->len; i++)
        add_outputs(outputs, builds->pdata[i], directory);
    if (!write_outputs(outputs, chosen.proj->inputs, diag))
        return;
    if (argument(args, "json"))
        print_json(builds);
    else
        print_budgets(builds, directory);
}

const command BUILD_COMMAND = {
    .name = "build",
    .usage = "[PROJECT] [--target T] [-o DIR] [--json]",
    .summary = "Compile a project's banks and IDs, and print the memory budget",
    .options = {TARGET_OPTION,
                {"output", 'o', "DIR", "write to DIR/T/ (default: build, beside the project)"},
                {"json", 0, NULL, "print the budget as JSON"}},
    .run = run,
};
