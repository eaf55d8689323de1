// Values and operators. Integers have 32 bits, and so has a real's mantissa.
#include "basic/interpreter.h"

#include <math.h>
#include <string.h>

enum { MANTISSA_BITS = 32, LARGEST_EXPONENT = 127 };
// The operators of two characters.
enum { NOT_EQUAL = 1, AT_MOST, AT_LEAST };
enum { LEVEL_OR = 1, LEVEL_AND, LEVEL_COMPARISON, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_POWER };

value basic_integer(int64_t number)
{
    return (value){.type = TYPE_INTEGER, .number = (int32_t)(uint32_t)number};
}

value basic_real(interpreter *in, double number)
{
    int exponent = 0;
    double mantissa = round(ldexp(frexp(number, &exponent), MANTISSA_BITS));
    bool is_number = isfinite(number) && exponent <= LARGEST_EXPONENT;
    if (!is_number)
        basic_fail_on_value(in, "this gives a number that is too big, or none, as a division by "
                                "zero does; check its values");
    bool is_zero = !is_number || exponent < -LARGEST_EXPONENT;
    return (value){.type = TYPE_REAL,
                   .number = is_zero ? 0 : ldexp(mantissa, exponent - MANTISSA_BITS)};
}

value basic_string(interpreter *in, const char *text, size_t length)
{
    if (length > BASIC_LONGEST_STRING) {
        basic_fail_on_value(in, "this string is over 255 characters long; shorten it");
        length = 0;
    }
    basic_spend(in, WORK_STRING, 1);
    basic_spend(in, WORK_CHARACTER, length);
    return (value){.type = TYPE_STRING,
                   .text =
                       length ? g_string_chunk_insert_len(in->strings, text, (gssize)length) : "",
                   .length = (unsigned)length};
}

value basic_convert(interpreter *in, value given, value_type type)
{
    if (given.type == type)
        return given;
    value converted = {.type = type, .text = "", .unknown = given.unknown};
    basic_spend(in, type == TYPE_REAL ? WORK_TO_REAL : WORK_TO_INTEGER, 1);
    if (given.type == TYPE_STRING || type == TYPE_STRING)
        basic_fail_on_value(in, "this mixes a string with a number; check its $ signs and quotes");
    else if (type == TYPE_REAL)
        converted.number = given.number;
    else if (given.number > INT32_MIN - 1.0 && given.number < INT32_MAX + 1.0)
        converted.number = (int32_t)given.number;
    else
        basic_fail_on_value(in, "this number does not fit in 32 bits; use a smaller one");
    return converted;
}

int32_t basic_to_integer(interpreter *in, value given)
{
    return (int32_t)basic_convert(in, given, TYPE_INTEGER).number;
}

int32_t basic_evaluate_integer(interpreter *in)
{
    return basic_to_integer(in, basic_evaluate(in));
}

// ---- Factors ----

static size_t skip_digits(interpreter *in)
{
    code_pointer start = in->next;
    while (g_ascii_isdigit(*in->next))
        in->next++;
    return (size_t)(in->next - start);
}

value basic_read_number(interpreter *in)
{
    code_pointer start = in->next;
    basic_spend(in, WORK_DIGIT, skip_digits(in));
    code_pointer whole_end = in->next;
    if (*in->next == '.') {
        in->next++;
        basic_spend(in, WORK_DECIMAL_PLACE, skip_digits(in));
    }
    if (*in->next == 'E') {
        in->next += 1 + (in->next[1] == '-' || in->next[1] == '+');
        skip_digits(in);
    }
    g_autofree char *digits = g_strndup((const char *)start, (size_t)(in->next - start));
    double number = g_ascii_strtod(digits, NULL);
    return in->next == whole_end && number <= INT32_MAX ? basic_integer((int64_t)number)
                                                        : basic_real(in, number);
}

static value read_hexadecimal(interpreter *in)
{
    uint32_t number = 0;
    if (!g_ascii_isxdigit(*in->next))
        basic_fail_expecting(in, "hexadecimal digits");
    for (; g_ascii_isxdigit(*in->next); in->next++) {
        number = number << 4 | (unsigned)g_ascii_xdigit_value((char)*in->next);
        basic_spend(in, WORK_DIGIT, 1);
    }
    return basic_integer(number);
}

// After the opening quote. Two quotes stand for one.
value basic_read_quoted(interpreter *in)
{
    g_autoptr(GString) text = g_string_new("");
    for (; *in->next != BASIC_LINE_END; in->next++) {
        if (*in->next == '"' && *++in->next != '"')
            return basic_string(in, text->str, text->len);
        g_string_append_c(text, (char)*in->next);
    }
    basic_fail_expecting(in, "a closing quote");
    return basic_string(in, "", 0);
}

static value negate(interpreter *in, value given)
{
    if (given.type == TYPE_INTEGER)
        return basic_integer(-(int64_t)given.number);
    return basic_real(in, -basic_convert(in, given, TYPE_REAL).number);
}

static value read_factor(interpreter *in)
{
    uint8_t token = basic_peek(in);
    value result = basic_integer(0);
    if (g_ascii_isdigit(token) || token == '.')
        return basic_read_number(in);
    if (basic_starts_reference(token))
        return basic_fetch(in, basic_read_reference(in, false));
    if (basic_accept(in, '-'))
        return negate(in, basic_factor(in));
    if (basic_accept(in, '+'))
        return basic_factor(in);
    if (basic_accept(in, '&'))
        return read_hexadecimal(in);
    if (basic_accept(in, '"'))
        return basic_read_quoted(in);
    if (basic_accept(in, '(')) {
        result = basic_evaluate(in);
        basic_expect(in, ')', "')'");
    } else if (!basic_function(in, token, &result)) {
        basic_fail_expecting(in, "a value");
    }
    return result;
}

value basic_factor(interpreter *in)
{
    basic_descend(in);
    value result = read_factor(in);
    in->depth--;
    return result;
}

// ---- Operators ----

static value compare(interpreter *in, uint8_t symbol, value left, value right)
{
    int order = (left.number > right.number) - (left.number < right.number);
    if (left.type == TYPE_STRING) {
        order = memcmp(left.text, right.text, MIN(left.length, right.length));
        order = order ? order : (int)left.length - (int)right.length;
    }
    basic_spend(in, left.type == TYPE_REAL ? WORK_REAL_COMPARISON : WORK_INTEGER_SUM, 1);
    bool holds = order < 0   ? symbol == '<' || symbol == AT_MOST || symbol == NOT_EQUAL
                 : order > 0 ? symbol == '>' || symbol == AT_LEAST || symbol == NOT_EQUAL
                             : symbol == '=' || symbol == AT_MOST || symbol == AT_LEAST;
    return basic_integer(holds ? BASIC_TRUE : 0);
}

static value join(interpreter *in, value left, value right)
{
    char text[2 * BASIC_LONGEST_STRING];
    memcpy(text, left.text, left.length);
    memcpy(text + left.length, right.text, right.length);
    return basic_string(in, text, left.length + right.length);
}

static value apply_to_integers(interpreter *in, uint8_t symbol, int64_t left, int64_t right)
{
    bool divides = symbol == TOKEN_DIV || symbol == TOKEN_MOD;
    basic_spend(in, divides ? WORK_INTEGER_DIVISION : WORK_INTEGER_SUM, 1);
    if (divides && right == 0)
        return basic_real(in, NAN);
    switch (symbol) {
    case TOKEN_DIV:
        return basic_integer(left / right);
    case TOKEN_MOD:
        return basic_integer(left % right);
    case TOKEN_AND:
        return basic_integer(left & right);
    case TOKEN_OR:
        return basic_integer(left | right);
    case TOKEN_EOR:
        return basic_integer(left ^ right);
    case '+':
        return basic_integer(left + right);
    default:
        return basic_integer(left - right);
    }
}

static value apply_to_reals(interpreter *in, uint8_t symbol, double left, double right)
{
    enum { LARGEST_MULTIPLIED_POWER = 64 };
    switch (symbol) {
    case '*':
        basic_spend(in, WORK_REAL_PRODUCT, 1);
        return basic_real(in, left * right);
    case '/':
        basic_spend(in, WORK_REAL_DIVISION, 1);
        return basic_real(in, left / right);
    case '^':
        if (right == trunc(right) && fabs(right) <= LARGEST_MULTIPLIED_POWER)
            basic_spend(in, WORK_REAL_PRODUCT, (size_t)fabs(right));
        else
            basic_spend(in, WORK_SERIES, 3);
        return basic_real(in, pow(left, right));
    default:
        basic_spend(in, WORK_REAL_SUM, 1);
        basic_spend_on_aligning(in, left, right);
        return basic_real(in, symbol == '+' ? left + right : left - right);
    }
}

static unsigned level_of(uint8_t symbol)
{
    static const uint8_t LEVELS[UINT8_MAX + 1] = {
        [TOKEN_OR] = LEVEL_OR,    [TOKEN_EOR] = LEVEL_OR,      [TOKEN_AND] = LEVEL_AND,
        ['='] = LEVEL_COMPARISON, ['<'] = LEVEL_COMPARISON,    ['>'] = LEVEL_COMPARISON,
        ['+'] = LEVEL_SUM,        ['-'] = LEVEL_SUM,           ['*'] = LEVEL_PRODUCT,
        ['/'] = LEVEL_PRODUCT,    [TOKEN_DIV] = LEVEL_PRODUCT, [TOKEN_MOD] = LEVEL_PRODUCT,
        ['^'] = LEVEL_POWER,
    };
    return LEVELS[symbol];
}

static value apply(interpreter *in, uint8_t symbol, unsigned level, value left, value right)
{
    if (symbol >= TOKEN_AND) {
        int32_t first = basic_to_integer(in, left);
        return apply_to_integers(in, symbol, first, basic_to_integer(in, right));
    }
    value_type type = MAX(left.type, right.type);
    if (symbol == '/' || symbol == '^' ||
        (type == TYPE_STRING && level != LEVEL_COMPARISON && symbol != '+'))
        type = TYPE_REAL;
    left = basic_convert(in, left, type);
    right = basic_convert(in, right, type);
    if (level == LEVEL_COMPARISON)
        return compare(in, symbol, left, right);
    if (type == TYPE_STRING)
        return join(in, left, right);
    if (type == TYPE_INTEGER && level == LEVEL_SUM)
        return apply_to_integers(in, symbol, (int64_t)left.number, (int64_t)right.number);
    // A sum of integers wraps round, but a product that is too large becomes a real.
    if (type == TYPE_INTEGER && fabs(left.number * right.number) <= INT32_MAX) {
        basic_spend(in, WORK_INTEGER_PRODUCT, 1);
        return basic_integer((int64_t)(left.number * right.number));
    }
    return apply_to_reals(in, symbol, left.number, right.number);
}

static uint8_t take_operator(interpreter *in)
{
    uint8_t first = *in->next++;
    if (first == '<' && basic_accept(in, '>'))
        return NOT_EQUAL;
    if ((first == '<' || first == '>') && basic_accept(in, '='))
        return first == '<' ? AT_MOST : AT_LEAST;
    return first;
}

static value evaluate_from(interpreter *in, unsigned lowest_level)
{
    value left = basic_factor(in);
    // Comparisons do not chain: in "IF A=B =C", the second = ends a function.
    for (unsigned level, last = 0; (level = level_of(basic_peek(in))) >= lowest_level &&
                                   (level != LEVEL_COMPARISON || last == 0 || last > level);
         last = level) {
        uint8_t symbol = take_operator(in);
        left = apply(in, symbol, level, left, evaluate_from(in, level + 1));
    }
    return left;
}

value basic_evaluate(interpreter *in)
{
    code_pointer earlier = in->unknown;
    in->unknown = NULL;
    basic_spend(in, WORK_EXPRESSION, 1);
    value result = evaluate_from(in, LEVEL_OR);
    result.unknown = in->unknown;
    in->unknown = earlier ? earlier : in->unknown;
    return result;
}
