// Variables, arrays, and memory as ?, ! and $ see it.
#include "basic/interpreter.h"

#include <string.h>

enum { MOST_DIMENSIONS = 8, MOST_ELEMENTS = 65536, WORD_BYTES = 4 };

typedef struct array {
    unsigned dimensions, sizes[MOST_DIMENSIONS];
    value elements[];
} array;

typedef struct name {
    code_pointer start;
    char text[BASIC_LONGEST_STRING + 1];
    value_type type;
} name;

void basic_note_unknown(interpreter *in, code_pointer cause)
{
    in->unknown = in->unknown ? in->unknown : cause;
}

static bool starts_name(uint8_t token)
{
    return token == '@' || (basic_is_name_character(token) && !g_ascii_isdigit(token));
}

bool basic_starts_reference(uint8_t token)
{
    return starts_name(token) || token == '?' || token == '!' || token == '$';
}

static void read_name(interpreter *in, name *out)
{
    bool is_name = starts_name(basic_peek(in));
    out->start = in->next;
    if (!is_name)
        basic_fail_expecting(in, "a variable");
    for (in->next += is_name; basic_is_name_character(*in->next);)
        in->next++;
    out->type = *in->next == '%' ? TYPE_INTEGER : *in->next == '$' ? TYPE_STRING : TYPE_REAL;
    in->next += out->type != TYPE_REAL;
    size_t length = MIN((size_t)(in->next - out->start), BASIC_LONGEST_STRING);
    memcpy(out->text, out->start, length);
    out->text[length] = '\0';
}

static value *find_variable(interpreter *in, const name *wanted, bool is_assigned)
{
    // A% to Z% are always there.
    bool is_resident = wanted->text[0] >= '@' && wanted->text[0] <= 'Z' && wanted->text[1] == '%';
    basic_spend(in, is_resident ? WORK_RESIDENT_VARIABLE : WORK_VARIABLE, 1);
    basic_spend(in, WORK_LONGER_NAME, is_resident ? 0 : MAX(strlen(wanted->text), 1) - 1);
    value *variable = g_hash_table_lookup(in->variables, wanted->text);
    if (variable)
        return variable;
    bool is_zero = !in->is_excerpt && (is_resident || is_assigned);
    if (is_zero && in->is_in_sound)
        basic_warn(in, wanted->start, "%s has not been set, so it is 0; give it a value first",
                   wanted->text);
    value first = {.type = wanted->type, .text = "", .unknown = is_zero ? NULL : wanted->start};
    if (!is_zero && !is_assigned) {
        in->spare = first;
        return &in->spare;
    }
    variable = g_memdup2(&first, sizeof first);
    g_hash_table_insert(in->variables, g_strdup(wanted->text), variable);
    return variable;
}

// After the bracket.
static value *find_element(interpreter *in, const name *wanted)
{
    array *found = g_hash_table_lookup(in->arrays, wanted->text);
    unsigned count = 0, index = 0;
    bool is_within = found != NULL;
    basic_spend(in, WORK_VARIABLE, 1);
    basic_descend(in);
    do {
        uint32_t subscript = (uint32_t)basic_evaluate_integer(in);
        is_within = is_within && count < found->dimensions && subscript < found->sizes[count];
        index = is_within ? index * found->sizes[count] + subscript : 0;
        count++;
        basic_spend(in, WORK_SUBSCRIPT, 1);
    } while (basic_accept(in, ','));
    in->depth--;
    basic_expect(in, ')', "')'");
    if (is_within && count == found->dimensions)
        return &found->elements[index];
    if (found)
        basic_fail_on_value(in, "a subscript is outside its array; check it against the DIM");
    in->spare = (value){.type = wanted->type, .text = "", .unknown = wanted->start};
    return &in->spare;
}

static reference read_indirection(interpreter *in, int32_t base)
{
    code_pointer start = in->next++;
    uint32_t address = (uint32_t)base + (uint32_t)basic_to_integer(in, basic_factor(in));
    basic_spend(in, WORK_INTEGER_SUM, 1);
    return (reference){.indirection = start, .address = (uint16_t)address};
}

reference basic_read_reference(interpreter *in, bool is_assigned)
{
    uint8_t token = basic_peek(in);
    if (basic_starts_reference(token) && !starts_name(token))
        return read_indirection(in, 0);
    name wanted;
    read_name(in, &wanted);
    bool is_element = *in->next == '(';
    in->next += is_element;
    reference found = {.variable = is_element ? find_element(in, &wanted)
                                              : find_variable(in, &wanted, is_assigned)};
    if (wanted.type != TYPE_STRING && (*in->next == '?' || *in->next == '!'))
        return read_indirection(in, basic_to_integer(in, basic_fetch(in, found)));
    return found;
}

static uint8_t read_byte(interpreter *in, reference from, unsigned offset)
{
    uint16_t address = (uint16_t)(from.address + offset);
    if (!in->is_known[address])
        basic_note_unknown(in, from.indirection);
    return in->memory[address];
}

value basic_fetch(interpreter *in, reference from)
{
    if (!from.indirection) {
        basic_note_unknown(in, from.variable->unknown);
        if (from.variable->type == TYPE_STRING)
            basic_spend(in, WORK_CHARACTER, from.variable->length);
        return *from.variable;
    }
    if (*from.indirection == '$') {
        char text[BASIC_LONGEST_STRING];
        unsigned length = 0;
        while (length < sizeof text && (text[length] = (char)read_byte(in, from, length)) != '\r')
            length++;
        return basic_string(in, text, length);
    }
    uint32_t word = 0;
    for (unsigned i = *from.indirection == '!' ? WORD_BYTES : 1; i-- > 0;)
        word = word << 8 | read_byte(in, from, i);
    return basic_integer(word);
}

static void write_byte(interpreter *in, unsigned address, uint8_t byte, bool is_known)
{
    in->memory[(uint16_t)address] = byte;
    in->is_known[(uint16_t)address] = is_known;
}

void basic_store(interpreter *in, reference to, value given)
{
    if (!to.indirection) {
        *to.variable = basic_convert(in, given, to.variable->type);
    } else if (*to.indirection == '$') {
        given = basic_convert(in, given, TYPE_STRING);
        for (unsigned i = 0; i <= given.length; i++)
            write_byte(in, to.address + i, i < given.length ? (uint8_t)given.text[i] : '\r',
                       !given.unknown);
    } else {
        uint32_t word = (uint32_t)basic_to_integer(in, given);
        for (unsigned i = 0; i < (*to.indirection == '!' ? WORD_BYTES : 1); i++)
            write_byte(in, to.address + i, (uint8_t)(word >> 8 * i), !given.unknown);
    }
}

static void fail_for_room(interpreter *in)
{
    basic_fail_on_value(in, "there is no room for this DIM, or its size is negative; check it");
}

static void dim_array(interpreter *in, const name *wanted)
{
    array shape = {0};
    uint64_t count = 1;
    do {
        int64_t size = (int64_t)basic_evaluate_integer(in) + 1;
        shape.sizes[shape.dimensions++] = (unsigned)size;
        count = size > 0 ? MIN(count * (uint64_t)size, MOST_ELEMENTS + 1) : MOST_ELEMENTS + 1;
    } while (shape.dimensions < MOST_DIMENSIONS && basic_accept(in, ','));
    basic_expect(in, ')', "')'");
    if (in->unknown || in->element_count + count > MOST_ELEMENTS) {
        fail_for_room(in);
        return;
    }
    if (g_hash_table_contains(in->arrays, wanted->text)) {
        basic_fail(in, wanted->start, "%s() already has a DIM; run that only once", wanted->text);
        return;
    }
    in->element_count += count;
    array *made = g_malloc(sizeof shape + count * sizeof(value));
    *made = shape;
    for (unsigned i = 0; i < count; i++)
        made->elements[i] = (value){.type = wanted->type, .text = ""};
    g_hash_table_insert(in->arrays, g_strdup(wanted->text), made);
}

static void dim_bytes(interpreter *in, const name *wanted)
{
    reference to = {.variable = find_variable(in, wanted, true)};
    int64_t size = (int64_t)basic_evaluate_integer(in) + 1;
    if (size < 0 || in->free_address + size > BASIC_MEMORY_BYTES) {
        fail_for_room(in);
        return;
    }
    basic_store(in, to, basic_integer(in->free_address));
    while (size-- > 0)
        write_byte(in, in->free_address++, 0, true);
}

void basic_dim(interpreter *in)
{
    do {
        name wanted;
        read_name(in, &wanted);
        bool is_array = *in->next == '(';
        in->next += is_array;
        (is_array ? dim_array : dim_bytes)(in, &wanted);
    } while (basic_accept(in, ','));
}
