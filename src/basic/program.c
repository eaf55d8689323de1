#include "basic/program.h"

basic_program *basic_program_new(void)
{
    basic_program *program = g_new0(basic_program, 1);
    program->code = g_byte_array_new();
    program->offsets = g_array_new(false, false, sizeof(unsigned));
    program->lines = g_array_new(false, false, sizeof(basic_line));
    return program;
}

void basic_program_free(basic_program *program)
{
    g_byte_array_unref(program->code);
    g_array_unref(program->offsets);
    g_array_unref(program->lines);
    g_free(program->file_text);
    g_free(program);
}

void basic_start_line(basic_program *program, int number)
{
    basic_line line = {program->code->len, number};
    g_array_append_val(program->lines, line);
}

void basic_append(basic_program *program, uint8_t byte, size_t offset)
{
    unsigned stored = (unsigned)offset;
    g_byte_array_append(program->code, &byte, 1);
    g_array_append_val(program->offsets, stored);
}

void basic_append_end(basic_program *program)
{
    basic_append(program, TOKEN_END, 0);
    basic_append(program, BASIC_LINE_END, 0);
}

basic_program *basic_program_from_text(const source_span *text)
{
    basic_program *program = basic_program_new();
    program->source = *text;
    basic_tokenise_listing(program, text->text);
    basic_append_end(program);
    program->command_start = program->code->len;
    return program;
}

unsigned basic_line_at(const basic_program *program, unsigned place)
{
    enum { END_LINE_BYTES = 2 };
    if (place + END_LINE_BYTES >= program->command_start)
        return program->lines->len;
    unsigned low = 0, high = program->lines->len;
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        if (basic_line_of(program, middle)->start <= place)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static position position_of(const basic_program *program, unsigned place)
{
    unsigned offset = g_array_index(program->offsets, unsigned, place);
    const source_span *span = place < program->command_start ? &program->source : &program->command;
    if (span->source_start)
        return span_position_at(span, offset);
    if (!span->text)
        return span->at;
    position at = {span->at.file, 1, 1};
    for (unsigned i = 0; i < offset; i++) {
        at.line += span->text[i] == '\n';
        at.column = span->text[i] == '\n' ? 1 : at.column + 1;
    }
    return at;
}

void basic_report(const basic_program *program, unsigned place, bool is_error, diagnostics *diag,
                  const char *format, ...)
{
    g_autoptr(GString) text = g_string_new("");
    unsigned line = basic_line_at(program, place);
    if (line < program->lines->len && basic_line_of(program, line)->number != BASIC_UNNUMBERED)
        g_string_printf(text, "line %d: ", basic_line_of(program, line)->number);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    if (is_error)
        report_error(diag, position_of(program, place), "%s", text->str);
    else
        report_warning(diag, position_of(program, place), "%s", text->str);
}
