#include "base/suggest.h"
#include "cli/command.h"

static const command *const COMMANDS[] = {
    &INIT_COMMAND,      //
    &BUILD_COMMAND,     //
    &RENDER_COMMAND,    //
    &PLAY_COMMAND,      //
    &SOUNDTEST_COMMAND, //
    &STUDIO_COMMAND,    //
    &ENCODE_COMMAND,    //
    &DECODE_COMMAND,    //
    &INFO_COMMAND,      //
};

static void print_commands(FILE *stream)
{
    fputs("usage: keyon COMMAND [ARGUMENTS]\n\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        fprintf(stream, "  %-10s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\n'keyon COMMAND --help' lists a command's options.\n", stream);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_BAD_USAGE;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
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
