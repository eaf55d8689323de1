#include "studio/studio.h"
#include "cli/project_arguments.h"

enum { DEFAULT_SOURCE_SECONDS = 60, MOST_SOURCE_SECONDS = 600 };

static void run(arguments *args, diagnostics *diag)
{
    studio_options options = {.only_target = wanted_target(args, diag),
                              .source_seconds = DEFAULT_SOURCE_SECONDS};
    read_seconds(OPTION_NODE("source-length"), 1, MOST_SOURCE_SECONDS, &options.source_seconds,
                 diag);
    args->is_bad_usage = diagnostics_error_count(diag);
    if (args->is_bad_usage || !studio_check_installed(diag))
        return;
    g_autofree char *path = project_operand_path(args, diag);
    if (!path)
        return;
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *beside_project = g_build_filename(g_str_equal(directory, ".") ? "" : directory,
                                                       "build", "studio.html", NULL);
    options.project_path = path;
    options.output_path = argument(args, "output") ? argument(args, "output") : beside_project;
    if (argument(args, "watch"))
        studio_watch(&options, diag);
    else if (studio_write(&options, diag))
        printf("%s: open it in a browser\n", options.output_path);
}

const command STUDIO_COMMAND = {
    .name = "studio",
    .usage = "[PROJECT] [--target T] [-o FILE.html] [--watch] [--source-length TIME]",
    .summary = "Write a web page that plays and shows the project on each machine",
    .options = {TARGET_OPTION,
                {"output", 'o', "FILE", "the page (default: build/studio.html beside the project)"},
                {"watch", 'w', NULL, "rebuild on each save, and update the open page"},
                {"source-length", 0, "TIME",
                 "the most of each source kept for A/B (default: 60s)"}},
    .run = run,
};
