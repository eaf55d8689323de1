#include "init/init.h"
#include "cli/project_arguments.h"

static void run(arguments *args, diagnostics *diag)
{
    const char *name = argument(args, "target"), *directory = args->operand ? args->operand : ".";
    const target *only = name ? target_named(name, diag) : NULL;
    args->is_bad_usage = name && !only;
    if (args->is_bad_usage || !init_project(directory, only, diag))
        return;
    g_autofree char *quoted = g_shell_quote(directory);
    printf("Wrote keyon.yaml and scene.yaml. Next:\n\n");
    if (args->operand)
        printf("    cd %s\n", quoted);
    printf("    keyon build\n    keyon play --target %s --scene scene.yaml\n",
           (only ? only : TARGETS[0])->schema.name);
}

const command INIT_COMMAND = {
    .name = "init",
    .usage = "[DIR] [--target T]",
    .summary = "Start a small project that builds at once",
    .options = {TARGET_OPTION},
    .run = run,
};
