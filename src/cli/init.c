#include "init/init.h"
#include "cli/project_arguments.h"

static void print_first_steps(const arguments *args, const char *written)
{
    printf("Wrote %s. Next:\n\n", written);
    if (args->operand) {
        g_autofree char *quoted = g_shell_quote(args->operand);
        printf("    cd %s\n", quoted);
    }
}

static void run(arguments *args, diagnostics *diag)
{
    const char *directory = args->operand ? args->operand : ".",
               *name = argument(args, "toolchain");
    if (name && argument(args, "target")) {
        usage_error(args, diag, "a toolchain has its own target; give --toolchain or --target");
        return;
    }
    const toolchain *tools = name ? toolchain_named(name, diag) : NULL;
    const target *only = wanted_target(args, diag);
    args->is_bad_usage = diagnostics_error_count(diag);
    if (args->is_bad_usage)
        return;
    if (tools && init_game(directory, tools, diag)) {
        print_first_steps(args, "a small game and its keyon.yaml");
        printf("    %s\n", tools->how_to_build);
    } else if (!tools && init_project(directory, only, diag)) {
        print_first_steps(args, "keyon.yaml and scene.yaml");
        printf("    keyon build\n    keyon play --target %s --scene scene.yaml\n",
               target_name(only ? only : TARGETS[0]));
    }
}

const command INIT_COMMAND = {
    .name = "init",
    .usage = "[DIR] [--target T | --toolchain NAME]",
    .summary = "Start a small project that builds at once",
    .options = {TARGET_OPTION,
                {"toolchain", 0, "NAME",
                 "psn00bsdk, kallistios, sdl2, dasm or beebasm; writes a small game"}},
    .run = run,
};
