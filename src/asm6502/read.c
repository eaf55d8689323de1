// Expands .include, .if, .macro and .repeat, and hands every other line to statement.c.
#include <string.h>

#include "asm6502/program.h"

enum { MAX_DEPTH = 32, MAX_PARAMETERS = 8, MAX_REPEATS = 65536 };

// Whole lines, from `start` up to `end`.
typedef struct block {
    asm_position position;
    const char *start, *end;
} block;

typedef struct bindings {
    int count;
    const char *names[MAX_PARAMETERS], *values[MAX_PARAMETERS];
} bindings;

typedef struct macro {
    block body;
    bindings parameters;
} macro;

static void read_block(asm6502 *assembler, block lines, const bindings *bound);

static const char *bound_value(const bindings *bound, const char *word)
{
    for (int i = bound->count - 1; i >= 0; i--) {
        if (g_str_equal(bound->names[i], word))
            return bound->values[i];
    }
    return word;
}

// Replaces bound names outside strings and comments.
static const char *substitute(asm6502 *assembler, const char *line, const bindings *bound)
{
    g_autoptr(GString) replaced = g_string_new(NULL);
    bool quoted = false;
    while (*line && (quoted || *line != ';')) {
        const char *end = line + 1;
        bool is_word = !quoted && (g_ascii_isalnum(*line) || strchr("_@.$", *line));
        while (is_word && (g_ascii_isalnum(*end) || *end == '_'))
            end++;
        g_autofree char *word = g_strndup(line, (gsize)(end - line));
        g_string_append(replaced, is_word ? bound_value(bound, word) : word);
        quoted ^= *line == '"';
        line = end;
    }
    return g_string_chunk_insert(assembler->strings, g_string_append(replaced, line)->str);
}

static asm_scanner take_line(asm6502 *assembler, block *lines, const bindings *bound)
{
    const char *newline = memchr(lines->start, '\n', (size_t)(lines->end - lines->start));
    const char *end = newline ? newline : lines->end;
    const char *line =
        g_strchomp(g_string_chunk_insert_len(assembler->strings, lines->start, end - lines->start));
    if (bound && bound->count > 0)
        line = substitute(assembler, line, bound);
    asm_scanner scanner = {assembler, lines->position, .line = line, .next = line};
    lines->start = newline ? newline + 1 : end;
    lines->position.line++;
    return scanner;
}

static bool is_word(const char *word, const char *expected)
{
    return word && g_ascii_strcasecmp(word, expected) == 0;
}

// Takes the lines before the matching `closer`, or before an .else or .elseif of the same .if.
// That line is left as the first of `lines`.
static block take_body(asm_scanner *head, block *lines, const char *opener, const char *closer)
{
    block body = *lines;
    for (int depth = 0; lines->start < lines->end;) {
        block before = *lines;
        asm_scanner scanner = take_line(head->assembler, lines, NULL);
        const char *word = asm_scan_word(&scanner);
        bool divides =
            is_word(opener, ".if") && (is_word(word, ".else") || is_word(word, ".elseif"));
        if (depth == 0 && (divides || is_word(word, closer))) {
            *lines = before;
            body.end = before.start;
            return body;
        }
        depth += is_word(word, opener) - is_word(word, closer);
    }
    head->position.column = (int)strspn(head->line, " \t") + 1;
    asm_error(head->assembler, head->position, "%s has no %s", opener, closer);
    head->failed = true;
    body.end = body.start;
    return body;
}

static int32_t read_value(asm_scanner *scanner)
{
    const asm_expression *expression = asm_parse_expression(scanner);
    return scanner->failed ? 0 : asm_evaluate(scanner->assembler, expression);
}

static void read_conditional(asm_scanner scanner, block *lines, const bindings *bound)
{
    bool done = false;
    for (const char *word = ".if"; word && !is_word(word, ".endif");) {
        bool chosen = !done;
        if (chosen && !is_word(word, ".else")) {
            chosen = read_value(&scanner) != 0;
            asm_scan_expect_end(&scanner);
        }
        block body = take_body(&scanner, lines, ".if", ".endif");
        if (chosen)
            read_block(scanner.assembler, body, bound);
        done |= chosen;
        scanner = take_line(scanner.assembler, lines, bound);
        word = asm_scan_word(&scanner);
    }
}

static void bind_next_name(asm_scanner *scanner, bindings *bound, const char *value)
{
    const char *name = asm_scan_word(scanner);
    if (!name || bound->count == MAX_PARAMETERS) {
        asm_scan_fail(scanner, "a name, and no more than 8 of them");
        return;
    }
    bound->names[bound->count] = name;
    bound->values[bound->count++] = value;
}

static void read_repeat(asm_scanner *scanner, block *lines, const bindings *outer)
{
    int32_t count = read_value(scanner);
    char counter[sizeof "-2147483648"];
    bindings bound = *outer;
    if (asm_scan_accept(scanner, ","))
        bind_next_name(scanner, &bound, counter);
    asm_scan_expect_end(scanner);
    if (count < 0 || count > MAX_REPEATS)
        asm_scan_fail(scanner, "a count of 0 to 65536");
    block body = take_body(scanner, lines, ".repeat", ".endrepeat");
    take_line(scanner->assembler, lines, NULL);
    for (int32_t i = 0; i < count && !scanner->failed; i++) {
        g_snprintf(counter, sizeof counter, "%d", i);
        read_block(scanner->assembler, body, &bound);
    }
}

static void define_macro(asm_scanner *scanner, block *lines)
{
    macro defined = {0};
    const char *name = asm_scan_word(scanner);
    if (!name)
        asm_scan_fail(scanner, "the macro's name");
    for (bool more = !asm_scan_at_end(scanner); more; more = asm_scan_accept(scanner, ","))
        bind_next_name(scanner, &defined.parameters, "");
    asm_scan_expect_end(scanner);
    defined.body = take_body(scanner, lines, ".macro", ".endmacro");
    take_line(scanner->assembler, lines, NULL);
    if (name && g_hash_table_contains(scanner->assembler->macros, name))
        asm_error(scanner->assembler, scanner->position, "'%s' is already a macro", name);
    else if (name)
        g_hash_table_insert(scanner->assembler->macros, (char *)name,
                            g_memdup2(&defined, sizeof defined));
}

// An argument's @names are the caller's, so they get their full names before the scope changes.
static const char *take_argument(asm_scanner *scanner)
{
    g_autoptr(GString) argument = g_string_new(NULL);
    while (*scanner->next && !strchr(",;", *scanner->next)) {
        if (*scanner->next == '@')
            g_string_append(argument, asm_qualify(scanner->assembler, asm_scan_word(scanner)));
        else
            g_string_append_c(argument, *scanner->next++);
    }
    return g_strstrip(g_string_chunk_insert(scanner->assembler->strings, argument->str));
}

static void use_macro(asm_scanner *scanner, const macro *used)
{
    asm6502 *assembler = scanner->assembler;
    bindings bound = used->parameters;
    for (int i = 0; i < bound.count; i++) {
        if ((i > 0 && !asm_scan_accept(scanner, ",")) || asm_scan_at_end(scanner))
            asm_scan_fail(scanner, "another argument");
        bound.values[i] = take_argument(scanner);
    }
    asm_scan_expect_end(scanner);
    if (scanner->failed)
        return;
    const char *outer = assembler->scope;
    g_autofree char *scope = g_strdup_printf("%s_%d", outer, ++assembler->macro_uses);
    assembler->scope = g_string_chunk_insert(assembler->strings, scope);
    read_block(assembler, used->body, &bound);
    assembler->scope = outer;
}

static void read_include(asm_scanner *scanner)
{
    const asm_expression *name = asm_parse_expression(scanner);
    if (name->term == ASM_TEXT)
        asm_read_file(scanner->assembler, name->position, name->text);
    else
        asm_scan_fail(scanner, "a file name in quotes");
}

// A macro may follow a label, which then becomes a line of its own.
static void read_plain_line(asm_scanner scanner)
{
    const char *word = asm_scan_word(&scanner);
    const char *label_end = word && asm_scan_accept(&scanner, ":") ? scanner.next : NULL;
    if (label_end)
        word = asm_scan_word(&scanner);
    const macro *used = word ? g_hash_table_lookup(scanner.assembler->macros, word) : NULL;
    asm_scanner statement = scanner;
    if (used && label_end)
        statement.line = g_string_chunk_insert_len(scanner.assembler->strings, scanner.line,
                                                   label_end - scanner.line);
    statement.next = statement.line;
    if (!used || label_end)
        asm_parse_statement(&statement);
    if (used)
        use_macro(&scanner, used);
}

static void read_line(asm6502 *assembler, block *lines, const bindings *bound)
{
    asm_scanner whole = take_line(assembler, lines, bound);
    asm_scanner scanner = whole;
    asm_scan_position(&scanner);
    const char *word = asm_scan_word(&scanner);
    if (is_word(word, ".if"))
        read_conditional(scanner, lines, bound);
    else if (is_word(word, ".repeat"))
        read_repeat(&scanner, lines, bound);
    else if (is_word(word, ".macro"))
        define_macro(&scanner, lines);
    else if (is_word(word, ".include"))
        read_include(&scanner);
    else
        read_plain_line(whole);
}

static void read_block(asm6502 *assembler, block lines, const bindings *bound)
{
    if (assembler->depth == MAX_DEPTH) {
        asm_error(assembler, lines.position, "more than %d levels of nesting", MAX_DEPTH);
        return;
    }
    assembler->depth++;
    while (lines.start < lines.end)
        read_line(assembler, &lines, bound);
    assembler->depth--;
}

void asm_read_file(asm6502 *assembler, asm_position from, const char *name)
{
    gpointer kept_name, text;
    if (!g_hash_table_lookup_extended(assembler->files, name, &kept_name, &text)) {
        asm_error(assembler, from, "there is no file '%s'", name);
        return;
    }
    block lines = {{kept_name, 1, 1}, text, strchr(text, '\0')};
    const char *outer = assembler->file;
    assembler->file = kept_name;
    read_block(assembler, lines, &(bindings){0});
    assembler->file = outer;
}
