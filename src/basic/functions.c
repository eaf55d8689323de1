// BASIC's built-in functions.
#include "basic/interpreter.h"

#include <math.h>
#include <string.h>

enum { PAGE_ADDRESS = 0x1900, HIMEM_ADDRESS = 0x7C00 };

static double real_argument(interpreter *in)
{
    return basic_convert(in, basic_factor(in), TYPE_REAL).number;
}

static int32_t integer_argument(interpreter *in)
{
    return basic_to_integer(in, basic_factor(in));
}

static value string_argument(interpreter *in)
{
    return basic_convert(in, basic_factor(in), TYPE_STRING);
}

static value evaluate_string(interpreter *in)
{
    return basic_convert(in, basic_evaluate(in), TYPE_STRING);
}

// ---- Numbers ----

// BASIC's generator is a shift register of 33 bits, which it steps 32 times.
static uint32_t next_random(interpreter *in)
{
    for (int i = 0; i < 32; i++)
        in->random = in->random << 1 | ((in->random >> 19 ^ in->random >> 32) & 1);
    basic_spend(in, WORK_RANDOM, 1);
    return (uint32_t)in->random;
}

static value random_number(interpreter *in)
{
    if (basic_peek(in) != '(')
        return basic_integer(next_random(in));
    int32_t range = integer_argument(in);
    if (range < 0) {
        in->random = (uint32_t)range;
        return basic_integer(range);
    }
    uint64_t fraction = GUINT32_SWAP_LE_BE(range ? next_random(in) : (uint32_t)in->random);
    if (range <= 1)
        return basic_real(in, ldexp((double)fraction, -32));
    basic_spend(in, WORK_RANDOM_RANGE, 1);
    return basic_integer((int64_t)(fraction * (uint64_t)range >> 32) + 1);
}

static double to_degrees(double radians)
{
    return radians * 180 / G_PI;
}

static double to_radians(double degrees)
{
    return degrees * G_PI / 180;
}

static bool real_function(interpreter *in, uint8_t token, value *result)
{
    static const struct {
        uint8_t token;
        work cost;
        double (*apply)(double);
    } FUNCTIONS[] = {
        {TOKEN_SIN, WORK_SERIES, sin},
        {TOKEN_COS, WORK_SERIES, cos},
        {TOKEN_TAN, WORK_SERIES, tan},
        {TOKEN_ASN, WORK_SERIES, asin},
        {TOKEN_ACS, WORK_SERIES, acos},
        {TOKEN_ATN, WORK_SERIES, atan},
        {TOKEN_EXP, WORK_SERIES, exp},
        {TOKEN_LN, WORK_SERIES, log},
        {TOKEN_LOG, WORK_SERIES, log10},
        {TOKEN_SQR, WORK_ROOT, sqrt},
        {TOKEN_DEG, WORK_REAL_PRODUCT, to_degrees},
        {TOKEN_RAD, WORK_REAL_PRODUCT, to_radians},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++) {
        if (FUNCTIONS[i].token == token) {
            basic_spend(in, FUNCTIONS[i].cost, 1);
            *result = basic_real(in, FUNCTIONS[i].apply(real_argument(in)));
            return true;
        }
    }
    return false;
}

static value magnitude(interpreter *in)
{
    value given = basic_factor(in);
    if (given.type == TYPE_INTEGER)
        return basic_integer((int64_t)fabs(given.number));
    return basic_real(in, fabs(basic_convert(in, given, TYPE_REAL).number));
}

static value sign(double number)
{
    return basic_integer((number > 0) - (number < 0));
}

// ---- Strings ----

// BASIC takes only the low byte of a length or a position.
static unsigned next_byte(interpreter *in)
{
    return (uint8_t)basic_evaluate_integer(in);
}

static value substring(interpreter *in, uint8_t token)
{
    value whole = evaluate_string(in);
    basic_expect(in, ',', "a comma");
    unsigned start = 0, length = next_byte(in);
    if (token == TOKEN_MID) {
        start = MIN(MAX(length, 1) - 1, whole.length);
        length = basic_accept(in, ',') ? next_byte(in) : whole.length;
    }
    length = MIN(length, whole.length - start);
    start = token == TOKEN_RIGHT ? whole.length - length : start;
    basic_expect(in, ')', "')'");
    return basic_string(in, whole.text + start, length);
}

static value find_in_string(interpreter *in)
{
    value whole = evaluate_string(in);
    basic_expect(in, ',', "a comma");
    value part = evaluate_string(in);
    unsigned start = basic_accept(in, ',') ? next_byte(in) : 1;
    basic_expect(in, ')', "')'");
    for (start = MAX(start, 1); start - 1 + part.length <= whole.length; start++) {
        basic_spend(in, WORK_CHARACTER, 1);
        if (memcmp(whole.text + start - 1, part.text, part.length) == 0)
            return basic_integer(start);
    }
    return basic_integer(0);
}

static value repeat_string(interpreter *in)
{
    unsigned count = next_byte(in);
    basic_expect(in, ',', "a comma");
    value part = evaluate_string(in);
    basic_expect(in, ')', "')'");
    g_autoptr(GString) text = g_string_new("");
    while (count-- && text->len <= BASIC_LONGEST_STRING)
        g_string_append_len(text, part.text, part.length);
    return basic_string(in, text->str, text->len);
}

static value number_to_string(interpreter *in)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (basic_accept(in, '~'))
        g_snprintf(text, sizeof text, "%X", (unsigned)integer_argument(in));
    else
        g_ascii_formatd(text, sizeof text, "%.10G", real_argument(in));
    return basic_string(in, text, strlen(text));
}

static value string_to_number(interpreter *in)
{
    value given = string_argument(in);
    code_pointer resume = in->next;
    in->next = (code_pointer)given.text;
    bool is_negative = basic_accept(in, '-');
    if (!is_negative)
        basic_accept(in, '+');
    value number = basic_read_number(in);
    number.number = is_negative ? -number.number : number.number;
    in->next = resume;
    return number;
}

static value evaluate_text(interpreter *in)
{
    const char *text = string_argument(in).text;
    g_autoptr(basic_program) line = basic_program_new();
    basic_tokenise_line(line, text, text);
    code_pointer resume = in->next;
    // An unknown value may point into this code later on.
    in->next = (code_pointer)g_string_chunk_insert_len(in->strings, (char *)line->code->data,
                                                       line->code->len);
    basic_spend(in, WORK_DIGIT, line->code->len);
    value result = basic_evaluate(in);
    in->next = resume;
    return result;
}

static value first_code(value given)
{
    return basic_integer(given.length ? (uint8_t)given.text[0] : -1);
}

// ---- The machine ----

// No key is ever pressed, so INKEY is only a wait.
static void wait_for_key(interpreter *in, code_pointer start)
{
    enum { WHICH_MACHINE = -256 };
    int32_t ticks = integer_argument(in);
    basic_require_known(in);
    if (ticks < 0 && ticks != WHICH_MACHINE)
        basic_fail_on_keyboard(in, start);
    in->key_poll = ticks == 0 ? start : in->key_poll;
    in->has_waited |= ticks > 0 && in->sounds->len > 0;
    basic_spend(in, WORK_SYSTEM_CALL, 1);
    for (; ticks > 0 && !in->has_stopped; ticks--)
        basic_wait_for_tick(in);
    basic_spend(in, WORK_SYSTEM_CALL, 1);
}

static value buffer_space(interpreter *in, code_pointer start)
{
    enum { KEYBOARD_BUFFER = -1, FIRST_SOUND_BUFFER = -5, NOTE_BYTES = 3 };
    int32_t buffer = integer_argument(in);
    int64_t channel = (int64_t)FIRST_SOUND_BUFFER - buffer;
    basic_spend(in, WORK_SYSTEM_CALL, 1);
    if (channel >= 0 && channel < BASIC_CHANNELS)
        return basic_integer(NOTE_BYTES * (BASIC_QUEUE_NOTES - in->queues.channels[channel].count));
    if (buffer == KEYBOARD_BUFFER)
        basic_fail_on_keyboard(in, start);
    basic_note_unknown(in, start);
    return basic_integer(0);
}

static value read_clock(interpreter *in)
{
    basic_spend(in, WORK_SYSTEM_CALL, 1);
    return basic_integer(in->queues.tick - in->time_zero);
}

// The screen, files and machine code are not there to ask.
static bool unknown_function(interpreter *in, uint8_t token, code_pointer start)
{
    switch (token) {
    case TOKEN_POINT:
        basic_evaluate(in);
        basic_expect(in, ',', "a comma");
        basic_evaluate(in);
        basic_expect(in, ')', "')'");
        break;
    case TOKEN_USR:
    case TOKEN_OPENIN:
    case TOKEN_OPENOUT:
    case TOKEN_OPENUP:
    case TOKEN_BGET:
    case TOKEN_EOF:
    case TOKEN_EXT:
    case TOKEN_PTR:
        basic_accept(in, '#');
        basic_factor(in);
        break;
    case TOKEN_POS:
    case TOKEN_VPOS:
    case TOKEN_COUNT:
    case TOKEN_ERR:
    case TOKEN_ERL:
        break;
    default:
        return false;
    }
    basic_note_unknown(in, start);
    return true;
}

static value apply(interpreter *in, uint8_t token, code_pointer start, bool *is_function)
{
    value result = basic_integer(0);
    switch (token) {
    case TOKEN_FN:
        return basic_call(in);
    case TOKEN_TRUE:
        return basic_integer(BASIC_TRUE);
    case TOKEN_FALSE:
        return result;
    case TOKEN_PI:
        return basic_real(in, G_PI);
    case TOKEN_NOT:
        return basic_integer(~integer_argument(in));
    case TOKEN_ABS:
        return magnitude(in);
    case TOKEN_SGN:
        return sign(real_argument(in));
    case TOKEN_INT:
        return basic_convert(in, basic_real(in, floor(real_argument(in))), TYPE_INTEGER);
    case TOKEN_RND:
        return random_number(in);
    case TOKEN_ASC:
        return first_code(string_argument(in));
    case TOKEN_LEN:
        return basic_integer(string_argument(in).length);
    case TOKEN_VAL:
        return string_to_number(in);
    case TOKEN_EVAL:
        return evaluate_text(in);
    case TOKEN_INSTR:
        return find_in_string(in);
    case TOKEN_CHR:
        return basic_string(in, &(char){(char)integer_argument(in)}, 1);
    case TOKEN_STR:
        return number_to_string(in);
    case TOKEN_STRING:
        return repeat_string(in);
    case TOKEN_LEFT:
    case TOKEN_MID:
    case TOKEN_RIGHT:
        return substring(in, token);
    case TOKEN_TIME:
        return read_clock(in);
    case TOKEN_ADVAL:
        return buffer_space(in, start);
    case TOKEN_INKEY:
        wait_for_key(in, start);
        return basic_integer(-1);
    case TOKEN_INKEY_STRING:
        wait_for_key(in, start);
        return basic_string(in, "", 0);
    case TOKEN_GET:
    case TOKEN_GET_STRING:
        basic_fail_on_keyboard(in, start);
        return result;
    case TOKEN_PAGE:
        return basic_integer(PAGE_ADDRESS);
    case TOKEN_HIMEM:
        return basic_integer(HIMEM_ADDRESS);
    case TOKEN_TO: // TOP has no token of its own
        *is_function = basic_accept(in, 'P');
        return basic_integer(in->free_address);
    case TOKEN_LOMEM:
        return basic_integer(in->free_address);
    default:
        *is_function = real_function(in, token, &result) || unknown_function(in, token, start);
        return result;
    }
}

bool basic_function(interpreter *in, uint8_t token, value *result)
{
    if (token < TOKEN_AND)
        return false;
    code_pointer start = in->next++;
    bool is_function = true;
    basic_spend(in, WORK_FUNCTION, 1);
    *result = apply(in, token, start, &is_function);
    in->next = is_function ? in->next : start;
    return is_function;
}
