// Text to tokens, by BASIC's own rules, with allowances for listings from web pages and books.
#include "basic/program.h"

#include <string.h>

enum { ANYWHERE, WHOLE_WORD };
enum { UNREADABLE = 0x7F, LARGEST_LINE_NUMBER = 999999 };

typedef struct keyword {
    const char *text;
    uint8_t token, kind;
} keyword;

static const keyword KEYWORDS[] = {
#define KEYWORD(name, text, token, kind) {text, token, kind},
#include "basic/keywords.def"
#undef KEYWORD
};

typedef struct tokeniser {
    basic_program *program;
    const char *text, *next;
    bool starts_statement;
    bool is_lower_case; // the line has a statement whose keyword is
    uint8_t statement;  // its first token
} tokeniser;

const char *basic_keyword(uint8_t token)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KEYWORDS); i++) {
        if (KEYWORDS[i].token == token)
            return KEYWORDS[i].text;
    }
    return NULL;
}

static bool at_line_end(const char *next)
{
    return *next == '\0' || *next == '\n' || *next == '\r';
}

// The ASCII that the character at `*next` stands for. Moves past it.
static uint8_t take_character(const char **next)
{
    gunichar character = g_utf8_get_char_validated(*next, -1);
    if (!g_unichar_validate(character)) {
        uint8_t latin = (uint8_t) * (*next)++;
        return g_unichar_isspace(latin) ? ' ' : UNREADABLE;
    }
    *next = g_utf8_next_char(*next);
    if (g_unichar_isspace(character) || g_unichar_iscntrl(character) || character == 0xFEFF)
        return ' ';
    if (character < UNREADABLE)
        return (uint8_t)character;
    if (character == 0x2212 || g_unichar_type(character) == G_UNICODE_DASH_PUNCTUATION)
        return '-';
    if (character == 0x201C || character == 0x201D)
        return '"';
    return character == 0xA3 ? '`' : UNREADABLE; // the BBC Micro's pound sign
}

static const char *past_spaces(const char *next)
{
    for (const char *after = next; !at_line_end(next) && take_character(&after) == ' ';)
        next = after;
    return next;
}

static uint8_t copy_character(tokeniser *in)
{
    size_t offset = (size_t)(in->next - in->text);
    uint8_t character = take_character(&in->next);
    basic_append(in->program, character, offset);
    return character;
}

static void copy_name(tokeniser *in)
{
    while (basic_is_name_character((uint8_t)*in->next))
        copy_character(in);
}

static void copy_rest_of_line(tokeniser *in)
{
    while (!at_line_end(in->next))
        copy_character(in);
}

static bool is_assignment(const char *next)
{
    while (basic_is_name_character((uint8_t)*next))
        next++;
    return (*next && strchr("%$(?!", *next)) || *past_spaces(next) == '=';
}

// How much of the text stands for the keyword, in full or cut short by a full stop; or 0.
static size_t match(const keyword *word, const char *text, bool ignores_case)
{
    size_t length = 0;
    while (word->text[length] &&
           word->text[length] == (ignores_case ? g_ascii_toupper(text[length]) : text[length]))
        length++;
    if (word->text[length])
        return length && text[length] == '.' ? length + 1 : 0;
    return word->kind == WHOLE_WORD && basic_is_name_character((uint8_t)text[length]) ? 0 : length;
}

// Names in lower case often start like keywords, so those count only where no name could stand, or
// as whole words later in such a line.
static size_t match_lower_case(const tokeniser *in, const keyword *word)
{
    bool is_call = word->token == TOKEN_PROC || word->token == TOKEN_FN;
    size_t length = match(word, in->next, true);
    if (in->starts_statement)
        return word->token == TOKEN_PROC && in->is_lower_case ? length
               : is_assignment(in->next)                      ? 0
                                                              : length;
    if (!in->is_lower_case || !length)
        return 0;
    char after = in->next[length];
    bool goes_on = g_ascii_isalpha(after) || after == '%' || after == '$' || after == '_';
    return goes_on && !is_call && g_ascii_isalpha(in->next[length - 1]) ? 0 : length;
}

static uint8_t take_keyword(tokeniser *in)
{
    for (int ignores_case = 0; ignores_case <= 1; ignores_case++) {
        for (size_t i = 0; i < G_N_ELEMENTS(KEYWORDS); i++) {
            size_t length = ignores_case ? match_lower_case(in, &KEYWORDS[i])
                                         : match(&KEYWORDS[i], in->next, false);
            if (length) {
                basic_append(in->program, KEYWORDS[i].token, (size_t)(in->next - in->text));
                in->next += length;
                in->is_lower_case |= ignores_case;
                return KEYWORDS[i].token;
            }
        }
    }
    return 0;
}

// Gives its token, or its first character.
static uint8_t copy_word(tokeniser *in)
{
    uint8_t first = g_ascii_isalpha(*in->next) ? take_keyword(in) : 0;
    first = first ? first : copy_character(in);
    if (first == TOKEN_REM || first == TOKEN_DATA ||
        (in->starts_statement && (first == '*' || first == '#'))) {
        copy_rest_of_line(in);
    } else if (first == '"') {
        while (!at_line_end(in->next) && copy_character(in) != '"')
            continue;
    } else if (first == '&') {
        while (g_ascii_isxdigit(*in->next))
            copy_character(in);
    } else if (first == TOKEN_PROC || first == TOKEN_FN ||
               (basic_is_name_character(first) && !g_ascii_isdigit(first))) {
        copy_name(in);
    }
    return first;
}

const char *basic_tokenise_line(basic_program *program, const char *text, const char *line)
{
    tokeniser in = {.program = program, .text = text, .next = line, .starts_statement = true};
    while (!at_line_end(in.next)) {
        uint8_t word = copy_word(&in);
        if (word == ' ')
            continue;
        if (in.starts_statement || word == TOKEN_SOUND || word == TOKEN_ENVELOPE)
            in.statement = word;
        in.starts_statement =
            word == ':' || word == TOKEN_THEN || word == TOKEN_ELSE || word == TOKEN_REPEAT;
        // A printed listing may break a long statement after a comma.
        if (word == ',' && (in.statement == TOKEN_SOUND || in.statement == TOKEN_ENVELOPE)) {
            in.next = past_spaces(in.next);
            in.next += strspn(in.next, "\r\n");
        }
    }
    basic_append(program, BASIC_LINE_END, (size_t)(MAX(in.next - 1, line) - text));
    return in.next + strspn(in.next, "\r\n");
}

void basic_tokenise_listing(basic_program *program, const char *text)
{
    for (const char *next = text; *next;) {
        next = past_spaces(next);
        bool has_prompt = *next == '>';
        next = past_spaces(next + has_prompt);
        int number = g_ascii_isdigit(*next) ? 0 : BASIC_UNNUMBERED;
        for (; g_ascii_isdigit(*next); next++)
            number = MIN(10 * number + (*next - '0'), LARGEST_LINE_NUMBER);
        // The command that started the program is no part of it.
        if (number == BASIC_UNNUMBERED && g_str_has_prefix(next, "RUN") &&
            at_line_end(past_spaces(next + strlen("RUN"))))
            next += strlen("RUN");
        basic_start_line(program, number);
        next = basic_tokenise_line(program, text, next);
    }
}
