#include "init/init.h"
#include "cli/project_arguments.h"

static const char *directory_of(const arguments *args)
{
    return args->operand ? args->operand : ".";
}

static void print_first_steps(const arguments *args, const char *written)
{
    g_autofree char *quoted = g_shell_quote(directory_of(args));
    printf("Wrote %s. Next:\n\n", written);
    if (args->operand)
        printf("    cd %s\n", quoted);
}

static void start_game(arguments *args, const char *name, diagnostics *diag)
{
    const toolchain *tools = toolchain_named(name, diag);
    args->is_bad_usage = !tools;
    if (!tools || !init_game(directory_of(args), tools, diag))
        return;
    print_first_steps(args, "a small game and its keyon.yaml");
    printf("    %s\n", tools->how_to_build);
}

static void start_sounds(arguments *args, const char *name, diagnostics *diag)
{
    const target *only = name ? target_named(name, diag) : NULL;
    args->is_bad_usage = name && !only;
    if (args->is_bad_usage || !init_project(directory_of(args), only, diag))
        return;
    print_first_steps(args, "keyon.yaml and scene.yaml");
    printf("    keyon build\n    keyon play --target %s --scene scene.yaml\n",
           target_name(only ? only : TARGETS[0]));
}

static void run(arguments *args, diagnostics *diag)
{
    const char *tools = argument(args, "toolchain"), *machine = argument(args, "target");
    if (tools && machine)
        usage_error(args, diag, "a toolchain has its own target; give --toolchain or --target");
    else if (tools)
        start_game(args, tools, diag);
    else
        start_sounds(args, machine, diag);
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
