#include "base/text.h"
#include "cli/command.h"
#include "project/key_json.h"

static void run(arguments *args, diagnostics *diag)
{
    if (args->operand)
        usage_error(args, diag, "'keys' takes no arguments");
    else
        print_and_free(text_from_json(key_table_json(), JSON_REAL_PRECISION(10)));
}

const command KEYS_COMMAND = {
    .name = "keys",
    .usage = "",
    .summary = "Print every key of a project file as JSON, for editors and other tools",
    .run = run,
};
