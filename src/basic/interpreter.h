// What the interpreter's files share. Like BASIC itself, it reads the tokens as it runs them.
//
// A mistake stops it. From then on it reads only line ends, so its functions return without checks.
#pragma once

#include "basic/program.h"
#include "basic/queues.h"

enum {
    BASIC_LONGEST_STRING = 255,
    BASIC_MOST_NESTED = 64, // of FORs, of REPEATs and of GOSUBs
    BASIC_DEEPEST = 200,    // calls and brackets together
    BASIC_MOST_MINUTES = 10,
    BASIC_MEMORY_BYTES = 0x10000,
    BASIC_TRUE = -1,
};

typedef const uint8_t *code_pointer;

typedef enum value_type { TYPE_INTEGER, TYPE_REAL, TYPE_STRING } value_type;

// Part of a game may use variables that the rest would have set. That matters only if they reach a
// sound or a decision, so a value remembers the first such name that went into it.
typedef struct value {
    value_type type;
    unsigned length;
    double number;
    const char *text;
    code_pointer unknown;
} value;

// What can be assigned to: a variable, or memory through ?, ! or $.
typedef struct reference {
    value *variable;
    code_pointer indirection; // where that sign is
    uint16_t address;
} reference;

typedef struct for_loop {
    reference counter;
    double limit, step;
    code_pointer body;
} for_loop;

// The pieces of work whose times add up to BASIC's. clock.c has the cycles of each.
typedef enum work {
    WORK_STATEMENT,
    WORK_LINE,
    WORK_SKIPPED_BYTE,
    WORK_EXPRESSION,
    WORK_DIGIT,
    WORK_DECIMAL_PLACE,
    WORK_RESIDENT_VARIABLE,
    WORK_VARIABLE,
    WORK_LONGER_NAME,
    WORK_SUBSCRIPT,
    WORK_TO_INTEGER,
    WORK_TO_REAL,
    WORK_INTEGER_SUM,
    WORK_REAL_COMPARISON,
    WORK_REAL_SUM,
    WORK_ALIGNING_SHIFT,
    WORK_INTEGER_PRODUCT,
    WORK_REAL_PRODUCT,
    WORK_INTEGER_DIVISION,
    WORK_REAL_DIVISION,
    WORK_FUNCTION,
    WORK_ROOT,
    WORK_SERIES,
    WORK_RANDOM,
    WORK_RANDOM_RANGE,
    WORK_STRING,
    WORK_CHARACTER,
    WORK_SYSTEM_CALL,
    WORK_FOR,
    WORK_INTEGER_NEXT,
    WORK_REAL_NEXT,
    WORK_LINE_PASSED,
    WORK_CALL,
    WORK_LOCAL,
    WORK_READ,
    WORK_SOUND,
    WORK_DRAWING,
    WORK_KINDS,
} work;

typedef struct interpreter {
    const basic_program *program;
    diagnostics *diag;
    code_pointer next, statement;
    bool statement_goes_on; // `next` is at another statement, and needs no colon first
    bool has_stopped, has_failed;
    bool is_trial;        // mistakes are not reported
    bool is_excerpt;      // the rest of the program has not run, so nothing starts at zero
    bool has_placed_data; // by RESTORE or READ
    bool is_in_sound, is_within_data, is_returning, is_in_uncalled_procedure;
    code_pointer unknown; // as in `value`, for all that this statement has read

    GHashTable *variables, *arrays, *definitions, *numbered_lines;
    GStringChunk *strings;
    value spare; // stands for an element that cannot be found
    unsigned element_count, free_address;
    uint8_t memory[BASIC_MEMORY_BYTES];
    bool is_known[BASIC_MEMORY_BYTES];
    uint64_t random;   // 33 bits
    code_pointer data; // a line's start, or what follows the last item read

    for_loop fors[BASIC_MOST_NESTED];
    code_pointer repeats[BASIC_MOST_NESTED], gosubs[BASIC_MOST_NESTED];
    unsigned for_count, repeat_count, gosub_count, call_count, depth;
    GArray *locals; // the values to put back as calls return
    value result;
    code_pointer outermost_loop, outermost_start, key_poll; // for when it never ends
    unsigned outermost_depth;

    basic_queues queues;
    unsigned cycles;    // since the last tick
    uint32_t time_zero; // the tick at which TIME was 0
    GArray *sounds;     // basic_note: every SOUND statement so far
    unsigned used_channels;
    GHashTable *sound_places, *warned_places;
    bool has_waited;   // since the first of them
    bool needs_timing; // a SOUND has followed a wait, or has run twice
    bool redefines_envelopes, has_flushed;
} interpreter;

// ---- cursor.c ----

// The next token or character after any spaces.
uint8_t basic_peek(interpreter *in);
bool basic_accept(interpreter *in, uint8_t token);
void basic_expect(interpreter *in, uint8_t token, const char *description);
bool basic_at_statement_end(interpreter *in);
// Moves to the next of `stops` that is not in quotes, or to the line's end.
void basic_skip_to(interpreter *in, const char *stops);
unsigned basic_place(const interpreter *in, code_pointer at);
code_pointer basic_line_start(const interpreter *in, unsigned index);
void basic_fail(interpreter *in, code_pointer at, const char *format, ...) G_GNUC_PRINTF(3, 4);
void basic_fail_expecting(interpreter *in, const char *description);
void basic_fail_on_keyboard(interpreter *in, code_pointer at);
// Fails unless unknown values are the likely cause.
void basic_fail_on_value(interpreter *in, const char *message);
void basic_warn(interpreter *in, code_pointer at, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Fails if the statement has read an unknown value.
void basic_require_known(interpreter *in);
// Counts a level of `depth`, for the caller to take off again.
void basic_descend(interpreter *in);

// ---- clock.c ----

void basic_spend(interpreter *in, work kind, size_t count);
// Adding two reals takes longer, the more they differ in size.
void basic_spend_on_aligning(interpreter *in, double left, double right);
void basic_wait_for_tick(interpreter *in);
void basic_wait_for_vsync(interpreter *in);
// Notes that the program has gone back to an earlier statement.
void basic_note_loop(interpreter *in, code_pointer start);

// ---- expression.c, functions.c ----

value basic_integer(int64_t number);
value basic_real(interpreter *in, double number);
value basic_string(interpreter *in, const char *text, size_t length);
value basic_convert(interpreter *in, value given, value_type type);
value basic_evaluate(interpreter *in);
value basic_factor(interpreter *in);
value basic_read_number(interpreter *in);
value basic_read_quoted(interpreter *in);
int32_t basic_to_integer(interpreter *in, value given);
int32_t basic_evaluate_integer(interpreter *in);
// False if `token`, which is next, is not a function.
bool basic_function(interpreter *in, uint8_t token, value *result);

// ---- variables.c ----

void basic_note_unknown(interpreter *in, code_pointer cause);
bool basic_starts_reference(uint8_t token);
// With `is_assigned`, a new variable starts at zero.
reference basic_read_reference(interpreter *in, bool is_assigned);
value basic_fetch(interpreter *in, reference from);
void basic_store(interpreter *in, reference to, value given);
void basic_dim(interpreter *in);

// ---- statements.c, control.c, calls.c, sound.c ----

// Moves past colons and line ends.
void basic_find_statement(interpreter *in);
void basic_run_statement(interpreter *in);
// After a condition that is unknown. What the rest of the line assigns to becomes unknown too.
// False if it does more than that and draw.
bool basic_pass_over_branches(interpreter *in);
// The line's index. Fails if there is none of that number.
unsigned basic_find_line(interpreter *in, int32_t number);
void basic_if(interpreter *in);
void basic_for(interpreter *in);
void basic_next(interpreter *in);
void basic_repeat(interpreter *in);
void basic_until(interpreter *in);
void basic_goto(interpreter *in);
void basic_gosub(interpreter *in);
void basic_return(interpreter *in);
void basic_on(interpreter *in);

GArray *basic_locals_new(void);
void basic_index_definitions(interpreter *in);
// After PROC or FN.
value basic_call(interpreter *in);
void basic_def(interpreter *in);
void basic_local(interpreter *in);
void basic_endproc(interpreter *in);
void basic_end_function(interpreter *in);

void basic_sound(interpreter *in);
void basic_envelope_statement(interpreter *in);
// A command for the operating system, after its star.
void basic_system_command(interpreter *in, const char *text, size_t length);
