#include "cli/project_arguments.h"
#include "targets/scenes.h"

// The output's extension tells the machine when --target does not.
static bool narrow_by_extension(selection *chosen, const char *path, arguments *args,
                                diagnostics *diag)
{
    g_autoptr(GString) known = g_string_new("");
    for (unsigned i = 0; i < chosen->target_count; i++) {
        const target *machine = chosen->targets[i];
        if (path_has_any_extension(path, machine->soundtest_extensions)) {
            chosen->targets[0] = machine;
            chosen->target_count = 1;
            return true;
        }
        g_autofree char *extensions = g_strjoinv(" or ", (char **)machine->soundtest_extensions);
        g_string_append_printf(known, "%s%s for %s", i ? ", " : "", extensions,
                               target_name(machine));
    }
    return usage_error(args, diag, "'%s' must end in %s", path, known->str);
}

static void write_self_check(arguments *args, const char *path, diagnostics *diag)
{
    if (args->operand || argument(args, "scene")) {
        usage_error(args, diag, "--check has sounds of its own; leave out %s",
                    args->operand ? "the project" : "--scene");
        return;
    }
    selection chosen = select_targets_without_project(args, diag);
    if (!chosen.target_count || !narrow_by_extension(&chosen, path, args, diag))
        return;
    g_autoptr(GPtrArray) outputs = output_list_new();
    chosen.targets[0]->self_check(path, outputs, diag);
    if (!diagnostics_error_count(diag))
        write_outputs(outputs, NULL, diag);
}

static void write_soundtest(arguments *args, const char *path, diagnostics *diag)
{
    g_auto(selection) chosen = select_targets(args, diag);
    if (!chosen.target_count || !narrow_by_extension(&chosen, path, args, diag))
        return;
    g_autoptr(target_build) build = begin_only_target(&chosen, args, diag);
    const char *scene_path = argument(args, "scene");
    g_autoptr(scene) timeline =
        build && scene_path ? target_load_scene(build, scene_path, diag) : NULL;
    check_writable(path, diag);
    if (!build || !target_finish_build(build, diag))
        return;

    g_autoptr(GPtrArray) outputs = output_list_new();
    build->target->soundtest(build, timeline, path, outputs, diag);
    if (!diagnostics_error_count(diag))
        write_outputs(outputs, chosen.proj->inputs, diag);
}

static void run(arguments *args, diagnostics *diag)
{
    const char *path = argument_or_error(args, "output", diag);
    if (path && argument(args, "check"))
        write_self_check(args, path, diag);
    else if (path)
        write_soundtest(args, path, diag);
}

const command SOUNDTEST_COMMAND = {
    .name = "soundtest",
    .usage = "([PROJECT] [--scene FILE] | --check) [--target T] -o FILE",
    .summary = "Make a program that plays the project's sounds on the machine, or checks it",
    .options = {TARGET_OPTION,
                {"scene", 0, "FILE", "play this scene from boot, in place of the menu"},
                {"check", 0, NULL, "test Keyon's assumptions on a real machine; needs no project"},
                {"output", 'o', "FILE", ".exe or .cue; .elf or .bin; .a26; .ssd"}},
    .run = run,
};
