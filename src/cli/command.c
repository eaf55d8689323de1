#include "cli/command.h"

#include "base/files.h"
#include "base/suggest.h"

#include <getopt.h>
#include <string.h>

// What getopt_long() returns for options that have no letter.
enum { FIRST_LONG_OPTION = 256 };

bool usage_error(arguments *args, diagnostics *diag, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    args->is_bad_usage = true;
    return report_error(diag, NOWHERE, "%s", text);
}

static int option_index(const command *chosen, const char *name)
{
    int index = 0;
    while (chosen->options[index].name && !g_str_equal(chosen->options[index].name, name))
        index++;
    return index;
}

const char *argument(const arguments *args, const char *name)
{
    return args->values[option_index(args->command, name)];
}

const char *argument_or_error(arguments *args, const char *name, diagnostics *diag)
{
    const char *value = argument(args, name);
    const command_option *option = &args->command->options[option_index(args->command, name)];
    if (!value)
        usage_error(args, diag, "'%s' needs --%s %s", args->command->name, name,
                    option->value_name);
    return value;
}

const char *wav_output_or_error(arguments *args, diagnostics *diag)
{
    const char *path = argument_or_error(args, "output", diag);
    if (!path || path_has_extension(path, ".wav"))
        return path;
    usage_error(args, diag, "'%s' writes a WAV file; give '%s' a name that ends in .wav",
                args->command->name, path);
    return NULL;
}

void print_and_free(char *text)
{
    if (text)
        fputs(text, stdout);
    g_free(text);
}

static void print_help(const command *chosen)
{
    printf("usage: keyon %s %s\n\n%s.\n\n", chosen->name, chosen->usage, chosen->summary);
    for (const command_option *option = chosen->options; option->name; option++) {
        char letter[] = {'-', option->letter, ',', 0};
        g_autofree char *form =
            g_strdup_printf("%3s --%s %s", option->letter ? letter : "", option->name,
                            option->value_name ? option->value_name : "");
        printf("  %-26s %s\n", form, option->help);
    }
}

static void report_unknown_option(arguments *args, const char *word, diagnostics *diag)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const command_option *option = args->command->options; option->name; option++) {
        g_autofree char *form = g_strconcat("--", option->name, NULL);
        g_strv_builder_add(builder, form);
    }
    g_auto(GStrv) forms = g_strv_builder_end(builder);
    g_autofree char *advice = suggest(word, (const char *const *)forms);
    usage_error(args, diag, "unknown option '%s'; %s", word, advice);
}

// getopt_long() takes any unique start of a name, which a later option could make ambiguous.
static bool is_abbreviation(const char *word, const char *name)
{
    return g_str_has_prefix(word, "--") && strcspn(word + 2, "=") < strlen(name);
}

static void store_option(arguments *args, int index, const char *word, diagnostics *diag)
{
    const char *name = args->command->options[index].name, *value = optarg ? optarg : "";
    const char *earlier = args->values[index];
    if (is_abbreviation(word, name))
        usage_error(args, diag, "write '%s' in full, as --%s", word, name);
    else if (earlier && !g_str_equal(earlier, value))
        usage_error(args, diag, "--%s is given as both '%s' and '%s'; keep one", name, earlier,
                    value);
    args->values[index] = value;
}

// Returns whether help was asked for.
static bool parse_options(arguments *args, int argc, char **argv, diagnostics *diag)
{
    struct option table[COMMAND_MOST_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    g_autoptr(GString) letters = g_string_new(":h");
    for (int i = 0; args->command->options[i].name; i++) {
        const command_option *option = &args->command->options[i];
        table[i + 1] = (struct option){option->name, option->value_name != NULL, NULL,
                                       option->letter ? option->letter : FIRST_LONG_OPTION + i};
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, option->value_name ? ":" : "");
    }
    for (int code, by_name = -1;
         (code = getopt_long(argc, argv, letters->str, table, &by_name)) != -1; by_name = -1) {
        if (code == 'h')
            return true;
        if (code == ':')
            usage_error(args, diag, "'%s' needs a value", argv[optind - 1]);
        if (code == '?')
            report_unknown_option(args, argv[optind - 1], diag);
        const char *word = by_name < 0 ? "" : argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
        for (int i = 0; table[i + 1].name; i++) {
            if (table[i + 1].val == code)
                store_option(args, i, word, diag);
        }
    }
    return false;
}

int command_main(const command *chosen, int argc, char **argv)
{
    g_autoptr(diagnostics) diag = diagnostics_new();
    arguments args = {.command = chosen};
    if (parse_options(&args, argc, argv, diag)) {
        print_help(chosen);
        return 0;
    }
    args.operand = argv[optind];
    g_autofree char *words = g_strjoinv(" ", argv + optind);
    if (chosen->is_one_operand && chosen->is_one_operand(words))
        args.operand = words;
    else if (!args.is_bad_usage && optind + 1 < argc)
        usage_error(&args, diag, "unexpected argument '%s'", argv[optind + 1]);
    if (!args.operand && chosen->required_operand)
        usage_error(&args, diag, "'%s' needs %s", chosen->name, chosen->required_operand);
    if (!args.is_bad_usage)
        chosen->run(&args, diag);

    diagnostics_flush(diag);
    if (args.is_bad_usage) {
        fprintf(stderr, "usage: keyon %s %s\n", chosen->name, chosen->usage);
        return EXIT_BAD_USAGE;
    }
    return diagnostics_error_count(diag) ? EXIT_BAD_INPUT : 0;
}
