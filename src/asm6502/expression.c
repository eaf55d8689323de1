// Scanning a line, and parsing and evaluating expressions.
#include <string.h>

#include "asm6502/program.h"

typedef struct binary_operator {
    const char *text;
    int precedence;
} binary_operator;

// Longer spellings come before their prefixes.
static const binary_operator binary_operators[] = {
    {"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<<", 8}, {">>", 8},
    {"<=", 7}, {">=", 7}, {"<", 7},  {">", 7},  {"|", 3},  {"^", 4},
    {"&", 5},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

static const char *const unary_operators[] = {"-", "~", "!", "<", ">"};

static void skip_spaces(asm_scanner *scanner)
{
    while (g_ascii_isspace(*scanner->next))
        scanner->next++;
}

static const char *take_until(asm_scanner *scanner, const char *end)
{
    const char *start = scanner->next;
    scanner->next = end;
    return g_string_chunk_insert_len(scanner->assembler->strings, start, end - start);
}

asm_position asm_scan_position(asm_scanner *scanner)
{
    skip_spaces(scanner);
    scanner->position.column = (int)(scanner->next - scanner->line) + 1;
    return scanner->position;
}

void asm_scan_fail(asm_scanner *scanner, const char *expected)
{
    if (!scanner->failed)
        asm_error(scanner->assembler, asm_scan_position(scanner), "expected %s", expected);
    scanner->failed = true;
}

bool asm_scan_accept(asm_scanner *scanner, const char *text)
{
    skip_spaces(scanner);
    if (g_ascii_strncasecmp(scanner->next, text, strlen(text)) != 0)
        return false;
    scanner->next += strlen(text);
    return true;
}

bool asm_scan_at_end(asm_scanner *scanner)
{
    skip_spaces(scanner);
    return *scanner->next == '\0' || *scanner->next == ';';
}

void asm_scan_expect_end(asm_scanner *scanner)
{
    if (!asm_scan_at_end(scanner))
        asm_scan_fail(scanner, "the end of the line");
}

const char *asm_scan_word(asm_scanner *scanner)
{
    skip_spaces(scanner);
    const char *end = scanner->next;
    if (!g_ascii_isalpha(*end) && *end != '_' && *end != '@' && *end != '.')
        return NULL;
    do
        end++;
    while (g_ascii_isalnum(*end) || *end == '_');
    return take_until(scanner, end);
}

const char *asm_qualify(asm6502 *assembler, const char *name)
{
    if (name[0] != '@')
        return name;
    g_autofree char *full = g_strconcat(assembler->scope, "_", name + 1, NULL);
    return g_string_chunk_insert_const(assembler->strings, full);
}

static void parse_number(asm_scanner *scanner, asm_expression *number)
{
    const char *start = scanner->next;
    guint base = *start == '$' ? 16 : *start == '%' ? 2 : 10;
    const char *digits = base == 10 ? start : start + 1;
    char *end;
    guint64 value = g_ascii_strtoull(digits, &end, base);
    if (!g_ascii_isxdigit(*digits) || end == digits || value > INT32_MAX) {
        asm_scan_fail(scanner, "a value");
        return;
    }
    number->value = (int32_t)value;
    const char *typed = take_until(scanner, end);
    // dasm would read a leading zero as octal.
    number->text = base == 10 ? NULL : typed;
}

static void parse_text(asm_scanner *scanner, asm_expression *text)
{
    const char *end = strchr(scanner->next, '"');
    if (!end) {
        asm_scan_fail(scanner, "a closing quote");
        return;
    }
    text->term = ASM_TEXT;
    text->text = take_until(scanner, end);
    scanner->next++;
}

static asm_expression *new_expression(asm_scanner *scanner)
{
    asm_expression *expression = g_new0(asm_expression, 1);
    expression->position = asm_scan_position(scanner);
    g_ptr_array_add(scanner->assembler->expressions, expression);
    return expression;
}

static void parse_atom(asm_scanner *scanner, asm_expression *atom)
{
    const char *next = scanner->next;
    const char *word = asm_scan_word(scanner);
    if (word) {
        atom->term = ASM_SYMBOL;
        atom->text = asm_qualify(scanner->assembler, word);
    } else if (!scanner->past_first_item && asm_scan_accept(scanner, "*")) {
        atom->term = ASM_HERE;
        atom->value = scanner->assembler->address;
    } else if (asm_scan_accept(scanner, "\"")) {
        parse_text(scanner, atom);
    } else if (next[0] == '\'' && next[1] && next[2] == '\'') {
        atom->value = (uint8_t)next[1];
        scanner->next += strlen("'c'");
    } else {
        parse_number(scanner, atom);
    }
}

static const asm_expression *parse_unary(asm_scanner *scanner)
{
    if (asm_scan_accept(scanner, "(")) {
        const asm_expression *inner = asm_parse_expression(scanner);
        if (!asm_scan_accept(scanner, ")"))
            asm_scan_fail(scanner, "')'");
        return inner;
    }
    asm_expression *expression = new_expression(scanner);
    for (size_t i = 0; i < G_N_ELEMENTS(unary_operators); i++) {
        if (asm_scan_accept(scanner, unary_operators[i])) {
            expression->term = ASM_UNARY;
            expression->text = unary_operators[i];
            expression->left = parse_unary(scanner);
            return expression;
        }
    }
    parse_atom(scanner, expression);
    return expression;
}

static const binary_operator *next_operator(asm_scanner *scanner)
{
    skip_spaces(scanner);
    for (size_t i = 0; i < G_N_ELEMENTS(binary_operators); i++) {
        if (g_str_has_prefix(scanner->next, binary_operators[i].text))
            return &binary_operators[i];
    }
    return NULL;
}

static const asm_expression *parse_binary(asm_scanner *scanner, int above_precedence)
{
    const asm_expression *left = parse_unary(scanner);
    const binary_operator *found;
    while ((found = next_operator(scanner)) && found->precedence > above_precedence) {
        asm_expression *joined = new_expression(scanner);
        scanner->next += strlen(found->text);
        joined->term = ASM_BINARY;
        joined->text = found->text;
        joined->left = left;
        joined->right = parse_binary(scanner, found->precedence);
        left = joined;
    }
    return left;
}

const asm_expression *asm_parse_expression(asm_scanner *scanner)
{
    return parse_binary(scanner, 0);
}

bool asm_is_known(const asm6502 *assembler, const asm_expression *expression)
{
    if (!expression)
        return true;
    if (expression->term == ASM_SYMBOL)
        return g_hash_table_contains(assembler->symbols_by_name, expression->text);
    return asm_is_known(assembler, expression->left) && asm_is_known(assembler, expression->right);
}

static int64_t apply_unary(char sign, int64_t value)
{
    switch (sign) {
    case '-':
        return -value;
    case '~':
        return ~value;
    case '!':
        return !value;
    case '<':
        return value & UINT8_MAX;
    default:
        return value >> 8 & UINT8_MAX;
    }
}

static int64_t apply_binary(const char *sign, int64_t left, int64_t right)
{
    bool doubled = sign[1] == sign[0];
    bool or_equal = sign[1] == '=';
    int shift = (int)CLAMP(right, 0, 31);
    switch (sign[0]) {
    case '|':
        return doubled ? left || right : left | right;
    case '&':
        return doubled ? left && right : left & right;
    case '<':
        return doubled ? left * ((int64_t)1 << shift) : left < right + or_equal;
    case '>':
        return doubled ? left >> shift : left + or_equal > right;
    case '=':
        return left == right;
    case '!':
        return left != right;
    case '^':
        return left ^ right;
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return right ? left / right : 0;
    default:
        return right ? left % right : 0;
    }
}

static int32_t evaluate_binary(asm6502 *assembler, const asm_expression *expression)
{
    int32_t left = asm_evaluate(assembler, expression->left);
    int32_t right = asm_evaluate(assembler, expression->right);
    if (right == 0 && strchr("/%", expression->text[0]))
        asm_error(assembler, expression->position, "division by zero");
    return (int32_t)apply_binary(expression->text, left, right);
}

int32_t asm_evaluate(asm6502 *assembler, const asm_expression *expression)
{
    switch (expression->term) {
    case ASM_SYMBOL:
        if (asm_is_known(assembler, expression))
            return asm6502_value(assembler, expression->text);
        asm_error(assembler, expression->position, "'%s' is not defined", expression->text);
        return 0;
    case ASM_TEXT:
        asm_error(assembler, expression->position, "expected a number, not text");
        return 0;
    case ASM_UNARY:
        return (int32_t)apply_unary(expression->text[0], asm_evaluate(assembler, expression->left));
    case ASM_BINARY:
        return evaluate_binary(assembler, expression);
    default:
        return expression->value;
    }
}
