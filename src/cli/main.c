#include "base/suggest.h"
#include "cli/command.h"

#include <errno.h>
#include <jansson.h>
#include <unistd.h>

static const command *const COMMANDS[] = {
    &INIT_COMMAND,      //
    &BUILD_COMMAND,     //
    &RENDER_COMMAND,    //
    &PLAY_COMMAND,      //
    &SOUNDTEST_COMMAND, //
    &STUDIO_COMMAND,    //
    &FIT_COMMAND,       //
    &ENCODE_COMMAND,    //
    &DECODE_COMMAND,    //
    &INFO_COMMAND,      //
    &KEYS_COMMAND,      //
};

static void print_commands(FILE *stream)
{
    fputs("usage: keyon COMMAND [ARGUMENTS]\n\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        fprintf(stream, "  %-10s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\n'keyon COMMAND --help' lists a command's options.\n", stream);
}

static int run_command(int argc, char **argv)
{
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_BAD_USAGE;
    }
    if (g_strv_contains(WORDS("--help", "-h", "help"), argv[1])) {
        print_commands(stdout);
        return 0;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("keyon " KEYON_VERSION);
        return 0;
    }
    const char *names[G_N_ELEMENTS(COMMANDS) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        names[i] = COMMANDS[i]->name;
        if (g_str_equal(argv[1], names[i]))
            return command_main(COMMANDS[i], argc - 1, argv + 1);
    }
    g_autofree char *advice = suggest(argv[1], names);
    fprintf(stderr, "keyon: error: unknown command '%s'; %s\n", argv[1], advice);
    return EXIT_BAD_USAGE;
}

// GLib would abort after this message. Outputs are not yet renamed, so the earlier ones stay whole.
static void exit_without_memory(const char *domain G_GNUC_UNUSED,
                                GLogLevelFlags level G_GNUC_UNUSED, const char *message,
                                void *context G_GNUC_UNUSED)
{
    fprintf(stderr, "keyon: error: out of memory; free some, or split the longest recording (%s)\n",
            message);
    _exit(EXIT_BAD_INPUT);
}

int main(int argc, char **argv)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      exit_without_memory, NULL);
    json_set_alloc_funcs(g_malloc, g_free); // or a report would only lose the values that failed
    int status = run_command(argc, argv);
    bool has_failed_now = fflush(stdout) != 0; // an earlier failure's errno is lost
    if (!has_failed_now && !ferror(stdout))
        return status;
    fprintf(stderr, "keyon: error: cannot write the report: %s\n",
            has_failed_now ? g_strerror(errno) : "standard output is full or closed");
    return status ? status : EXIT_BAD_INPUT;
}
