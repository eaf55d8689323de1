#include "cli/command.h"
#include "project/key_json.h"

static void run(arguments *args, diagnostics *diag)
{
    if (args->operand) {
        usage_error(args, diag, "'keys' takes no arguments");
        return;
    }
    json_t *table = key_table_json();
    json_dumpf(table, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(table);
}

const command KEYS_COMMAND = {
    .name = "keys",
    .usage = "",
    .summary = "Print every key of a project file as JSON, for editors and other tools",
    .run = run,
};
