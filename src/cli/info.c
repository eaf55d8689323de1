#include "audio/convert.h"
#include "base/files.h"
#include "check/explain.h"
#include "cli/file_arguments.h"
#include "targets/bank_info.h"
#include "targets/target.h"

static void explain_code(arguments *args, diagnostics *diag)
{
    for (const command_option *option = args->command->options; option->name; option++) {
        if (option->value_name && argument(args, option->name))
            usage_error(args, diag, "--%s does not apply to a self-check's code; leave it out",
                        option->name);
    }
    check_report report;
    if (!args->is_bad_usage && check_code_read(args->operand, TARGETS, &report, diag))
        print_and_free(argument(args, "json") ? check_report_json(&report)
                                              : check_report_text(&report));
}

static bool is_code(const char *operand)
{
    return !g_file_test(operand, G_FILE_TEST_EXISTS) && check_code_is_likely(operand);
}

static void describe_bank(arguments *args, diagnostics *diag)
{
    enum { MOST_BYTES = 16 << 20 };
    g_autoptr(GBytes) file = read_input(args->operand, MOST_BYTES, NOWHERE, diag);
    if (file)
        print_and_free(bank_describe(file, args->operand, argument(args, "json"), diag));
}

static void run_info(arguments *args, diagnostics *diag)
{
    container_options options;
    if (is_code(args->operand))
        explain_code(args, diag);
    else if (path_has_extension(args->operand, ".kyb"))
        describe_bank(args, diag);
    else if (read_input_options(args, &options, diag))
        print_and_free(convert_describe(args->operand, &options, argument(args, "json"), diag));
}

const command INFO_COMMAND = {
    .name = "info",
    .usage = "(FILE | CODE) [--json]",
    .summary = "Describe an audio file or a bank, or explain a self-check's code",
    .required_operand = "FILE or CODE",
    .is_one_operand = is_code,
    .options = {{"json", 0, NULL, "for scripts"}, INPUT_OPTIONS},
    .run = run_info,
};
