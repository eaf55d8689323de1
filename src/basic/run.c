#include "basic/run.h"

#include "basic/interpreter.h"

#include <string.h>

// BASIC's generator starts with the letters ARW.
enum { FIRST_RANDOM = 0x575241, FIRST_FREE_ADDRESS = 0x3000 };
// A driver has room for few statements, and for any number of timed notes.
enum { LONGEST_UNTIMED_LOOP = 12, MOST_STATEMENTS = 255 };

static GHashTable *table_by_name(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static interpreter *interpreter_new(const basic_program *program, diagnostics *diag)
{
    interpreter *in = g_new0(interpreter, 1);
    in->program = program;
    in->diag = diag;
    in->variables = table_by_name();
    in->arrays = table_by_name();
    in->definitions = table_by_name();
    in->numbered_lines = g_hash_table_new(NULL, NULL);
    in->sound_places = g_hash_table_new(NULL, NULL);
    in->warned_places = g_hash_table_new(NULL, NULL);
    in->strings = g_string_chunk_new(BASIC_MEMORY_BYTES);
    in->locals = basic_locals_new();
    in->sounds = g_array_new(false, false, sizeof(basic_note));
    in->random = FIRST_RANDOM;
    in->free_address = FIRST_FREE_ADDRESS;
    basic_queues_init(&in->queues);
    for (unsigned i = program->lines->len; i-- > 0;) {
        if (basic_line_of(program, i)->number != BASIC_UNNUMBERED)
            g_hash_table_insert(in->numbered_lines,
                                GINT_TO_POINTER(basic_line_of(program, i)->number),
                                GUINT_TO_POINTER(i));
    }
    basic_index_definitions(in);
    in->next = in->statement = in->data = basic_line_start(in, 0);
    return in;
}

static void interpreter_free(interpreter *in)
{
    GHashTable *tables[] = {in->variables,      in->arrays,       in->definitions,
                            in->numbered_lines, in->sound_places, in->warned_places};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_string_chunk_free(in->strings);
    g_array_unref(in->locals);
    g_array_unref(in->sounds);
    g_array_unref(in->queues.begun);
    g_free(in);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(interpreter, interpreter_free)

// ---- Choosing what to run ----

static bool is_subroutine(const interpreter *in, int number)
{
    const GByteArray *code = in->program->code;
    for (unsigned i = 0; i < in->program->command_start; i++) {
        char *next = (char *)code->data + i;
        for (bool goes_on = code->data[i] == TOKEN_GOSUB; goes_on; goes_on = *next == ',') {
            next += 1 + strspn(next + 1, " ");
            if (g_ascii_isdigit(*next) && g_ascii_strtoll(next, &next, 10) == number)
                return true;
        }
    }
    return false;
}

// They go on until the program leaves them, other than in a call or in a loop that they began.
static void run_lines(interpreter *in, int32_t first, int32_t last)
{
    unsigned line = basic_find_line(in, first);
    code_pointer start = in->next = basic_line_start(in, line);
    bool is_routine = first == last && (basic_peek(in) == TOKEN_DEF || is_subroutine(in, first));
    while (line < in->program->lines->len &&
           (is_routine || basic_line_of(in->program, line)->number <= last))
        line++;
    in->is_excerpt &= start > basic_line_start(in, 0);
    for (code_pointer end = basic_line_start(in, line); !in->has_stopped; basic_run_statement(in)) {
        basic_find_statement(in);
        bool is_within = in->next >= start && in->next < end;
        bool has_open_loop = first == last && (in->for_count || in->repeat_count);
        in->has_stopped |= !is_within && !is_routine && !in->gosub_count && !has_open_loop;
    }
}

static void run_from_next(interpreter *in)
{
    while (!in->has_stopped)
        basic_run_statement(in);
}

static int32_t read_line_number(interpreter *in)
{
    if (!g_ascii_isdigit(basic_peek(in)))
        basic_fail_expecting(in, "a line's number");
    return basic_to_integer(in, basic_read_number(in));
}

// Statements, and then perhaps a line or a range of lines.
static void run_command(interpreter *in)
{
    code_pointer command = in->next = in->program->code->data + in->program->command_start;
    in->is_excerpt = true;
    for (basic_find_statement(in); !in->has_stopped; basic_find_statement(in)) {
        if (in->next < command || !g_ascii_isdigit(*in->next)) {
            basic_run_statement(in);
            continue;
        }
        in->statement = in->next;
        in->unknown = NULL;
        int32_t first = read_line_number(in);
        int32_t last = basic_accept(in, '-') ? read_line_number(in) : first;
        if (!basic_at_statement_end(in))
            basic_fail_expecting(in, "a colon or the end; write lines as 100 or 100-180");
        code_pointer resume = in->next;
        run_lines(in, first, last);
        in->has_stopped = in->has_failed;
        in->for_count = in->repeat_count = in->gosub_count = 0;
        in->next = resume;
    }
}

static void append_command(basic_program *program, const source_span *command)
{
    program->command = *command;
    for (const char *next = command->text; *next;)
        next = basic_tokenise_line(program, command->text, next);
    basic_append_end(program);
}

// ---- The notes ----

// A game defines its envelopes far from the sounds that use them. This tries every ENVELOPE in the
// program, and takes the last of that number before `place`, or else the first after it.
static basic_envelope find_envelope(interpreter *in, int number, unsigned place)
{
    static const char STOPS[] = {(char)TOKEN_ENVELOPE, (char)TOKEN_REM, (char)TOKEN_DATA, '\0'};
    g_autoptr(interpreter) trial = interpreter_new(in->program, in->diag);
    trial->is_trial = trial->is_excerpt = true;
    basic_envelope found = {0}, *tried = &trial->queues.envelopes[number];
    code_pointer chosen = NULL;
    bool is_ambiguous = false;
    for (unsigned line = 0; line < in->program->lines->len; line++) {
        trial->next = basic_line_start(in, line);
        for (basic_skip_to(trial, STOPS); *trial->next == TOKEN_ENVELOPE;
             basic_skip_to(trial, STOPS)) {
            code_pointer start = trial->statement = trial->next++;
            trial->has_stopped = tried->is_defined = false;
            trial->unknown = NULL;
            basic_envelope_statement(trial);
            trial->next = start + 1;
            if (!tried->is_defined)
                continue;
            is_ambiguous |= chosen && memcmp(&found, tried, sizeof found) != 0;
            if (!chosen || basic_place(in, start) < place) {
                found = *tried;
                chosen = start;
            }
        }
    }
    if (is_ambiguous)
        basic_report(in->program, basic_place(in, chosen), false, in->diag,
                     "the program has more than one envelope %d, and this one is used; for "
                     "another, put its line's number first in 'run'",
                     number);
    return found;
}

static void give_envelopes(interpreter *in, GArray *notes)
{
    bool was_sought[BASIC_ENVELOPES + 1] = {0};
    for (unsigned i = 0; i < notes->len; i++) {
        basic_note *note = &g_array_index(notes, basic_note, i);
        if (note->amplitude <= 0 || note->envelope.is_defined)
            continue;
        basic_envelope *envelope = &in->queues.envelopes[note->amplitude];
        if (!envelope->is_defined && !was_sought[note->amplitude])
            *envelope = find_envelope(in, note->amplitude, note->place);
        was_sought[note->amplitude] = true;
        note->envelope = *envelope;
    }
}

// Gives the tick that it took off.
static unsigned count_from_first_note(GArray *notes)
{
    unsigned first = notes->len ? g_array_index(notes, basic_note, 0).tick : 0;
    for (unsigned i = 0; i < notes->len; i++)
        g_array_index(notes, basic_note, i).tick -= first;
    return first;
}

static bool sounds_alike_at_once(const GArray *sounds, const GArray *timed)
{
    basic_queues queues;
    basic_queues_init(&queues);
    g_autoptr(GArray) at_once = queues.begun;
    bool is_alike = true;
    for (unsigned i = 0; i < sounds->len; i++) {
        for (unsigned waited = 0;
             is_alike && !basic_queues_add(&queues, g_array_index(sounds, basic_note, i));
             is_alike = ++waited < UINT16_MAX)
            basic_queues_tick(&queues);
    }
    basic_queues_drain(&queues);
    count_from_first_note(at_once);
    is_alike &= at_once->len == timed->len;
    for (unsigned i = 0; is_alike && i < timed->len; i++) {
        const basic_note *a = &g_array_index(at_once, basic_note, i);
        const basic_note *b = &g_array_index(timed, basic_note, i);
        is_alike = a->tick == b->tick && a->channel == b->channel && a->pitch == b->pitch &&
                   a->amplitude == b->amplitude && a->duration == b->duration;
    }
    return is_alike;
}

static bool has_endless_note(const basic_queues *queues)
{
    bool found = false;
    for (unsigned i = 0; i < BASIC_CHANNELS; i++)
        found |= queues->channels[i].left == BASIC_FOREVER;
    return found;
}

static void finish(interpreter *in, basic_timing timing, basic_performance *performance)
{
    unsigned program_end = in->queues.tick;
    basic_queues_drain(&in->queues);
    GArray *timed = in->queues.begun;
    unsigned start = count_from_first_note(timed);
    performance->ticks = MAX(program_end, in->queues.last_busy_tick) + 1 - start;
    bool is_long = timing.from_ticks && performance->ticks >= timing.from_ticks &&
                   !has_endless_note(&in->queues);
    if (is_long || in->redefines_envelopes || in->has_flushed || in->sounds->len > MOST_STATEMENTS)
        performance->is_timed = true;
    else if (in->needs_timing)
        performance->is_timed = timing.keeps_times || in->sounds->len > LONGEST_UNTIMED_LOOP ||
                                !sounds_alike_at_once(in->sounds, timed);
    performance->notes = g_array_ref(performance->is_timed ? timed : in->sounds);
    give_envelopes(in, performance->notes);
    memcpy(performance->envelopes, in->queues.envelopes, sizeof performance->envelopes);
}

bool basic_run(basic_program *program, const source_span *command, basic_timing timing,
               basic_performance *performance, diagnostics *diag)
{
    if (command->text)
        append_command(program, command);
    g_autoptr(interpreter) in = interpreter_new(program, diag);
    (command->text ? run_command : run_from_next)(in);
    if (!in->has_failed)
        finish(in, timing, performance);
    return !in->has_failed;
}
