// A BBC BASIC program in tokens, from text, a tokenised file or a disc image.
#pragma once

#include "base/source_span.h"

#include <stdint.h>

enum { BASIC_MOST_BYTES = 1 << 20, BASIC_LINE_END = '\r', BASIC_UNNUMBERED = -1 };

typedef enum basic_token {
#define KEYWORD(name, text, token, kind) TOKEN_##name = (token),
#include "basic/keywords.def"
#undef KEYWORD
} basic_token;

typedef struct basic_line {
    unsigned start; // in the code
    int number;
} basic_line;

typedef struct basic_program {
    GByteArray *code; // lines without their numbers, and then a line that is only END
    GArray *offsets;  // unsigned: where each byte of the code stands in its text
    GArray *lines;    // basic_line, as they were written, without that last one
    // The text is in the project if it has a `source_start`, and NULL for a tokenised file.
    source_span source;
    char *file_text;
    // What to run in place of the whole program. Its code follows the program's.
    source_span command;
    unsigned command_start;
} basic_program;

basic_program *basic_program_from_text(const source_span *text);
bool basic_is_disc_image(const char *path);
// `name` chooses a file on a disc image, and may have no text. NULL after reporting a mistake.
basic_program *basic_program_load(const char *path, const source_span *name, position at,
                                  diagnostics *diag);
void basic_program_free(basic_program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(basic_program, basic_program_free)

// The index of the line that holds byte `place` of the code; the count of lines if none does.
unsigned basic_line_at(const basic_program *program, unsigned place);
// Reports at byte `place` of the code, with its line's number.
void basic_report(const basic_program *program, unsigned place, bool is_error, diagnostics *diag,
                  const char *format, ...) G_GNUC_PRINTF(5, 6);

// ---- Within src/basic ----

basic_program *basic_program_new(void);
void basic_start_line(basic_program *program, int number);
void basic_append(basic_program *program, uint8_t byte, size_t offset);
void basic_append_end(basic_program *program);
// Appends lines of text, which may have numbers.
void basic_tokenise_listing(basic_program *program, const char *text);
// Appends one line of statements, and gives the rest of the text.
const char *basic_tokenise_line(basic_program *program, const char *text, const char *line);
// NULL for a byte that is no token.
const char *basic_keyword(uint8_t token);

static inline bool basic_is_name_character(uint8_t character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '`';
}

static inline const basic_line *basic_line_of(const basic_program *program, unsigned index)
{
    return &g_array_index(program->lines, basic_line, index);
}
