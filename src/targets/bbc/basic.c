#include "targets/bbc/basic.h"

#include <math.h>
#include <string.h>

enum {
    SOUND_PARAMETERS = 4,
    ENVELOPE_PARAMETERS = 14,
    FIRST_TARGET_PARAMETER = 12,
    DEEPEST_EXPRESSION = 32,
};

// SOUND's first parameter, &HSFC.
enum { WORD_CHANNEL = 0x0003, WORD_FLUSH = 0x00F0, WORD_SYNC = 0x0300, WORD_HOLD = 0x1000 };
enum { LARGEST_WORD = 0x1FFF };

typedef struct parameter {
    int value;
    const char *text;
} parameter;

typedef struct sound_statement {
    parameter word, amplitude, pitch, duration;
} sound_statement;

typedef struct parser {
    const source_span *listing;
    diagnostics *diag;
    const char *next;
    unsigned depth;
    GArray *statements; // sound_statement; NULL where SOUND is not allowed
    bbc_envelope_set *set;
} parser;

static position position_of(const parser *in, const char *text)
{
    return span_position_at(in->listing, (size_t)(text - in->listing->text));
}

static void skip_spaces(parser *in)
{
    while (*in->next != '\n' && g_unichar_isspace(g_utf8_get_char(in->next)))
        in->next = g_utf8_next_char(in->next);
}

static bool accept(parser *in, const char *text)
{
    skip_spaces(in);
    if (g_ascii_strncasecmp(in->next, text, strlen(text)) != 0)
        return false;
    in->next += strlen(text);
    return true;
}

// Web pages and scanned books turn a minus into a dash.
static bool accept_minus(parser *in)
{
    return accept(in, "-") || accept(in, "\u2212") || accept(in, "\u2013") || accept(in, "\u2014");
}

// BASIC takes a full stop for the rest of a keyword, after at least `shortest` letters.
static bool accept_keyword(parser *in, const char *keyword, size_t shortest)
{
    if (accept(in, keyword))
        return true;
    size_t length = strcspn(in->next, ".\n");
    if (in->next[length] != '.' || length < shortest || length >= strlen(keyword) ||
        g_ascii_strncasecmp(in->next, keyword, length) != 0)
        return false;
    in->next += length + 1;
    return true;
}

static bool at_statement_end(parser *in)
{
    skip_spaces(in);
    return strchr(":\n", *in->next) != NULL;
}

static bool fail_here(parser *in, const char *expected)
{
    if (at_statement_end(in))
        return report_error(in->diag, position_of(in, in->next - 1),
                            "this statement stops short; it needs %s", expected);
    return report_error(in->diag, position_of(in, in->next), "found '%.*s' in place of %s",
                        (int)MAX(strcspn(in->next, ",:\n"), 1), in->next, expected);
}

static bool parse_sum(parser *in, double *value);

static bool parse_factor(parser *in, double *value)
{
    bool is_negative = false;
    for (bool minus; (minus = accept_minus(in)) || accept(in, "+");)
        is_negative ^= minus;
    char *end = NULL;
    if (in->depth < DEEPEST_EXPRESSION && accept(in, "(")) {
        in->depth++;
        bool is_closed = parse_sum(in, value) && (accept(in, ")") || fail_here(in, "')'"));
        in->depth--;
        if (!is_closed)
            return false;
    } else if (in->next[0] == '&' && g_ascii_isxdigit(in->next[1])) {
        *value = (int32_t)g_ascii_strtoull(in->next + 1, &end, 16);
    } else if (g_ascii_isdigit(in->next[in->next[0] == '.'])) {
        *value = g_ascii_strtod(in->next, &end);
    } else {
        return fail_here(in, "a number; write the value itself where the listing has a variable");
    }
    in->next = end ? end : in->next;
    *value = is_negative ? -*value : *value;
    return true;
}

static bool parse_product(parser *in, double *value)
{
    static const char *const OPERATORS[] = {"*", "/", "DIV", "MOD"};
    if (!parse_factor(in, value))
        return false;
    for (;;) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(OPERATORS) && !accept(in, OPERATORS[i]))
            i++;
        if (i == G_N_ELEMENTS(OPERATORS))
            return true;
        double left = *value, right = 0;
        if (!parse_factor(in, &right))
            return false;
        double results[] = {left * right, left / right, trunc(trunc(left) / trunc(right)),
                            fmod(trunc(left), trunc(right))};
        *value = results[i];
    }
}

static bool parse_sum(parser *in, double *value)
{
    if (!parse_product(in, value))
        return false;
    for (bool minus; (minus = accept_minus(in)) || accept(in, "+");) {
        double term = 0;
        if (!parse_product(in, &term))
            return false;
        *value += minus ? -term : term;
    }
    return true;
}

static bool parse_parameters(parser *in, const char *keyword, parameter *parameters, int count)
{
    g_autofree char *more = g_strdup_printf("a comma; %s takes %d numbers", keyword, count);
    for (int i = 0; i < count; i++) {
        if (i > 0 && !accept(in, ","))
            return fail_here(in, more);
        // A printed listing may break a long statement after a comma.
        while (i > 0 && accept(in, "\n"))
            continue;
        skip_spaces(in);
        const char *text = in->next;
        double value = 0;
        if (!parse_sum(in, &value))
            return false;
        if (!(fabs(value) <= UINT16_MAX))
            return report_error(in->diag, position_of(in, text),
                                "'%.*s' does not fit in 16 bits; use a smaller number",
                                (int)(in->next - text), text);
        parameters[i] = (parameter){(int16_t)(int)value, text};
    }
    g_autofree char *end = g_strdup_printf("the end; %s takes %d numbers", keyword, count);
    return at_statement_end(in) || fail_here(in, end);
}

static bool check_range(parser *in, parameter given, const char *name, int least, int most)
{
    return (given.value >= least && given.value <= most) ||
           report_error(in->diag, position_of(in, given.text), "%s is %d; use %d to %d", name,
                        given.value, least, most);
}

static uint8_t low_byte(parser *in, parameter given)
{
    if (given.value < INT8_MIN || given.value > UINT8_MAX)
        report_warning(in->diag, position_of(in, given.text),
                       "%d does not fit in a byte, so the machine takes it as %d", given.value,
                       (uint8_t)given.value);
    return (uint8_t)given.value;
}

static bool parse_sound(parser *in, const char *start)
{
    parameter given[SOUND_PARAMETERS] = {0};
    if (!in->statements)
        return report_error(in->diag, position_of(in, start),
                            "'%s' takes only ENVELOPE; put SOUND under a sound's 'basic'",
                            in->listing->name);
    if (!parse_parameters(in, "SOUND", given, SOUND_PARAMETERS))
        return false;
    sound_statement statement = {given[0], given[1], given[2], given[3]};
    if (statement.word.value < 0 || statement.word.value > LARGEST_WORD)
        return report_error(in->diag, position_of(in, statement.word.text),
                            "&%X is not a channel of the sound chip; use &HSFC with H of 0 or 1",
                            (uint16_t)statement.word.value);
    if (!check_range(in, statement.amplitude, "the amplitude", -BBC_LOUDEST, BBC_ENVELOPE_NUMBERS))
        return false;
    g_array_append_val(in->statements, statement);
    return true;
}

static bool parse_envelope(parser *in)
{
    parameter given[ENVELOPE_PARAMETERS] = {0};
    if (!parse_parameters(in, "ENVELOPE", given, ENVELOPE_PARAMETERS) ||
        !check_range(in, given[0], "the envelope's number", 1, BBC_ENVELOPE_NUMBERS))
        return false;
    bbc_envelope envelope;
    for (int i = 1; i < ENVELOPE_PARAMETERS; i++) {
        if (i >= FIRST_TARGET_PARAMETER)
            check_range(in, given[i], "this level", 0, INT8_MAX);
        ((uint8_t *)&envelope)[i - 1] = low_byte(in, given[i]);
    }
    int number = given[0].value;
    if (in->set->is_defined[number] &&
        memcmp(&in->set->envelopes[number], &envelope, sizeof envelope) != 0)
        return report_error(in->diag, position_of(in, given[0].text),
                            "envelope %d is defined twice, which would also change the earlier "
                            "notes; give this one another number",
                            number);
    in->set->is_defined[number] = true;
    in->set->envelopes[number] = envelope;
    return true;
}

static void skip_until(parser *in, const char *stops)
{
    in->next += strcspn(in->next, stops);
}

// A statement may follow a procedure's heading without a colon.
static void skip_heading(parser *in)
{
    if (!accept(in, "DEF"))
        return;
    skip_spaces(in);
    skip_until(in, " (:\n");
    if (accept(in, "(")) {
        skip_until(in, "):\n");
        accept(in, ")");
    }
}

static bool parse_statement(parser *in)
{
    skip_heading(in);
    if (at_statement_end(in))
        return true;
    const char *start = in->next;
    if (accept_keyword(in, "SOUND", 2))
        return parse_sound(in, start);
    if (accept_keyword(in, "ENVELOPE", 3))
        return parse_envelope(in);
    if (accept(in, "REM") || accept(in, "#")) {
        skip_until(in, "\n");
        return true;
    }
    // The end of a routine makes no sound, nor does the command that listed it.
    if ((accept_keyword(in, "ENDPROC", 1) || accept(in, "END") || accept_keyword(in, "RETURN", 1) ||
         accept_keyword(in, "LIST", 1)) &&
        at_statement_end(in))
        return true;
    return report_error(in->diag, position_of(in, start),
                        "'%.*s' is not SOUND, ENVELOPE or REM; for a loop, use the sound's "
                        "'repeat' or 'sweep'",
                        (int)strcspn(start, ":\n"), start);
}

static void parse_listing(parser *in)
{
    in->next = in->listing->text;
    if (!in->next)
        return;
    do {
        accept(in, ">");
        skip_spaces(in);
        in->next += strspn(in->next, "0123456789");
        do {
            if (!parse_statement(in))
                skip_until(in, ":\n");
        } while (accept(in, ":"));
    } while (accept(in, "\n"));
}

void bbc_read_envelopes(const source_span *listing, bbc_envelope_set *set, diagnostics *diag)
{
    parse_listing(&(parser){.listing = listing, .diag = diag, .set = set});
}

static void choose_voice(parser *in, bbc_bank *bank, double decibels, parameter amplitude,
                         bbc_note *note)
{
    int number = amplitude.value;
    if (note->hold)
        return;
    if (number <= 0) {
        note->voice_index = bbc_soften((unsigned)-number, decibels);
        return;
    }
    const bbc_envelope_set *set = in->set->is_defined[number] ? in->set : &bank->shared;
    if (!set->is_defined[number])
        report_error(in->diag, position_of(in, amplitude.text),
                     "envelope %d is not defined; add its ENVELOPE line here or under the bbc "
                     "block's 'envelopes', or write -%d for a steady level",
                     number, MIN(number, BBC_LOUDEST));
    note->voice = BBC_ENVELOPE;
    note->voice_index = bbc_bank_add_envelope(bank, set->envelopes[number], decibels);
}

void bbc_read_basic(bbc_bank *bank, bbc_sound *sound, diagnostics *diag)
{
    g_autoptr(GArray) statements = g_array_new(false, false, sizeof(sound_statement));
    bbc_envelope_set own = {0};
    unsigned errors_before = diagnostics_error_count(diag);
    const source_span *listing = &sound->model->keys.basic.from;
    parser in = {.listing = listing, .diag = diag, .statements = statements, .set = &own};
    parse_listing(&in);
    if (diagnostics_error_count(diag) != errors_before)
        return;
    if (statements->len == 0)
        report_error(diag, listing->at, "'%s' has no SOUND statement; add one, such as %s",
                     sound->source->name, "SOUND 1,-15,53,20");

    for (unsigned i = 0; i < statements->len; i++) {
        const sound_statement *statement = &g_array_index(statements, sound_statement, i);
        int word = statement->word.value;
        bbc_note note = {
            .channel = word & WORD_CHANNEL,
            .sync = (word & WORD_SYNC) >> 8,
            .flush = word & WORD_FLUSH,
            .hold = word & WORD_HOLD,
            .pitch = low_byte(&in, statement->pitch),
            .duration = low_byte(&in, statement->duration),
        };
        choose_voice(&in, bank, sound->decibels, statement->amplitude, &note);
        g_array_append_val(sound->notes, note);
    }
}
