// A subcommand: its options, its help and the function that runs it.
#pragma once

#include "yaml/quantity.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2, COMMAND_MOST_OPTIONS = 24 };

typedef struct command_option {
    const char *name;
    char letter;            // or 0
    const char *value_name; // NULL for a flag
    const char *help;
} command_option;

typedef struct command command;

typedef struct arguments {
    const command *command;
    const char *operand; // NULL if left out
    const char *values[COMMAND_MOST_OPTIONS];
    bool is_bad_usage;
} arguments;

struct command {
    const char *name, *usage, *summary;
    const char *required_operand; // its name, or NULL if the one operand may be left out
    // Optional: whether several words, joined by spaces, are an operand that was not quoted.
    bool (*is_one_operand)(const char *words);
    command_option options[COMMAND_MOST_OPTIONS];
    // The exit status follows from what it reports.
    void (*run)(arguments *args, diagnostics *diag);
};

// Parses the arguments after the command's name, runs it and returns the exit status.
int command_main(const command *chosen, int argc, char **argv);

// The option's value, "" for a flag that was given, or NULL.
const char *argument(const arguments *args, const char *name);
// The same, but a missing option is a usage error.
const char *argument_or_error(arguments *args, const char *name, diagnostics *diag);
// The same for --output, which must name a WAV file.
const char *wav_output_or_error(arguments *args, diagnostics *diag);

// An option as the project file's readers take it, or NULL if it was not given.
#define OPTION_NODE(option)                                                                        \
    (argument(args, option) ? &(node){.name = "--" option, .text = argument(args, option)} : NULL)

// Reports an error that exits with EXIT_BAD_USAGE. Returns false.
bool usage_error(arguments *args, diagnostics *diag, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Prints a report, which may be NULL, to stdout.
void print_and_free(char *text);

extern const command BUILD_COMMAND;
extern const command DECODE_COMMAND;
extern const command ENCODE_COMMAND;
extern const command FIT_COMMAND;
extern const command INFO_COMMAND;
extern const command INIT_COMMAND;
extern const command KEYS_COMMAND;
extern const command PLAY_COMMAND;
extern const command RENDER_COMMAND;
extern const command SOUNDTEST_COMMAND;
extern const command STUDIO_COMMAND;
