#include "cli/project_arguments.h"

static const char DEFAULT_PROJECT[] = "keyon.yaml";

void selection_clear(selection *chosen)
{
    g_clear_pointer(&chosen->proj, project_free);
}

char *project_operand_path(const arguments *args, diagnostics *diag)
{
    const char *operand = args->operand;
    if (!operand && !g_file_test(DEFAULT_PROJECT, G_FILE_TEST_EXISTS)) {
        report_error(diag, NOWHERE, "there is no %s here; name a project, or run 'keyon init'",
                     DEFAULT_PROJECT);
        return NULL;
    }
    bool names_file = operand && !g_file_test(operand, G_FILE_TEST_IS_DIR);
    return g_build_filename(operand ? operand : "", names_file ? NULL : DEFAULT_PROJECT, NULL);
}

const target *wanted_target(arguments *args, diagnostics *diag)
{
    const char *name = argument(args, "target");
    const target *wanted = name ? target_named(name, diag) : NULL;
    args->is_bad_usage |= name && !wanted;
    return wanted;
}

selection select_targets_without_project(arguments *args, diagnostics *diag)
{
    selection chosen = {0};
    const target *wanted = wanted_target(args, diag);
    for (unsigned i = 0; !args->is_bad_usage && TARGETS[i]; i++) {
        if (!wanted || TARGETS[i] == wanted)
            chosen.targets[chosen.target_count++] = TARGETS[i];
    }
    return chosen;
}

selection select_targets(arguments *args, diagnostics *diag)
{
    selection chosen = {0};
    const target *wanted = wanted_target(args, diag);
    if (!wanted && argument(args, "target"))
        return chosen;
    g_autofree char *path = project_operand_path(args, diag);
    chosen.proj = path ? project_load(path, diag) : NULL;
    for (unsigned i = 0; chosen.proj && i < chosen.proj->target_count; i++) {
        const target *listed = TARGETS[chosen.proj->targets[i]];
        if (!wanted || listed == wanted)
            chosen.targets[chosen.target_count++] = listed;
    }
    if (wanted && chosen.proj)
        target_check_listed(wanted, chosen.proj, diag);
    return chosen;
}

target_build *begin_only_target(const selection *chosen, arguments *args, diagnostics *diag)
{
    if (chosen->target_count > 1)
        usage_error(args, diag, "the project has %u targets; choose one, as in --target %s",
                    chosen->target_count, target_name(chosen->targets[0]));
    if (chosen->target_count != 1)
        return NULL;
    return target_begin_build(chosen->targets[0], chosen->proj, diag);
}
