// Finds the longest path through a routine, in cycles.
#include "asm6502/asm6502.h"

#include "base/endian.h"
#include "chips/m6502.h"
#include "chips/m6502_opcodes.h"

enum { UNBOUNDED = -1, UNKNOWN = -1, MOST_CALLS = 4, JSR_CYCLES = 6, RTS_CYCLES = 6 };
enum { SIGN_AND_ZERO = M6502_NEGATIVE | M6502_ZERO_FLAG };

// What is certain at one point of one path. It has no padding, so that it can be a key.
typedef struct knowledge {
    uint16_t pc;
    int16_t x;
    uint8_t known_flags, flags;
    uint16_t call_depth, returns[MOST_CALLS];
} knowledge;

// The most cycles from one point to the end, for each way of moving the code within its page.
typedef struct tally {
    bool is_bounded; // false while the point is still being explored, which is how a loop shows
    int cycles[M6502_PAGE_SIZE];
} tally;

typedef struct search {
    const GByteArray *code;
    uint16_t origin;
    GHashTable *tallies; // by knowledge
} search;

static const tally *longest_from(search *paths, knowledge state);

static bool holds(const search *paths, uint16_t address, int length)
{
    return address >= paths->origin && address - paths->origin + length <= (int)paths->code->len;
}

static void forget(knowledge *state, uint8_t flags)
{
    state->known_flags &= ~flags;
    state->flags &= ~flags;
}

static void learn(knowledge *state, uint8_t flag, bool is_set)
{
    state->known_flags |= flag;
    state->flags = is_set ? state->flags | flag : state->flags & ~flag;
}

static void learn_result(knowledge *state, int value)
{
    forget(state, SIGN_AND_ZERO);
    if (value == UNKNOWN)
        return;
    learn(state, M6502_ZERO_FLAG, value == 0);
    learn(state, M6502_NEGATIVE, value & M6502_NEGATIVE);
}

static void learn_x(knowledge *state, int value)
{
    state->x = (int16_t)value;
    learn_result(state, value);
}

// `constant` is the immediate operand, or UNKNOWN.
static void apply(knowledge *state, m6502_operation operation, int constant)
{
    bool x_is_known = state->x != UNKNOWN;
    switch (operation) {
    case M6502_STA:
    case M6502_STX:
    case M6502_STY:
    case M6502_PHA:
    case M6502_NOP:
        break;
    case M6502_LDX:
    case M6502_TAX:
    case M6502_TSX:
        learn_x(state, constant);
        break;
    case M6502_DEX:
        learn_x(state, x_is_known ? (uint8_t)(state->x - 1) : UNKNOWN);
        break;
    case M6502_INX:
        learn_x(state, x_is_known ? (uint8_t)(state->x + 1) : UNKNOWN);
        break;
    case M6502_LDA:
    case M6502_LDY:
        learn_result(state, constant);
        break;
    case M6502_CPX:
        forget(state, SIGN_AND_ZERO | M6502_CARRY);
        if (x_is_known && constant != UNKNOWN) {
            learn_result(state, (uint8_t)(state->x - constant));
            learn(state, M6502_CARRY, state->x >= constant);
        }
        break;
    default:
        forget(state, UINT8_MAX);
    }
}

// Counts the path through `next`, which costs `extra` cycles to reach, and one more if `next` is
// on another page than `from`.
static bool follow(search *paths, tally *longest, knowledge next, int extra, uint16_t from)
{
    const tally *rest = longest_from(paths, next);
    for (int shift = 0; rest && shift < M6502_PAGE_SIZE; shift++) {
        bool crosses = (next.pc + shift) / M6502_PAGE_SIZE != (from + shift) / M6502_PAGE_SIZE;
        longest->cycles[shift] = MAX(longest->cycles[shift], extra + crosses + rest->cycles[shift]);
    }
    return rest != NULL;
}

static bool go_on(search *paths, tally *longest, knowledge next, int extra)
{
    return follow(paths, longest, next, extra, next.pc);
}

static bool follow_branch(search *paths, tally *longest, knowledge state,
                          const uint8_t *instruction)
{
    uint8_t flag = m6502_branch_flag(instruction[0]);
    bool is_bounded = true;
    for (int is_set = 0; is_set <= 1; is_set++) {
        if (state.known_flags & flag && ((state.flags & flag) != 0) != is_set)
            continue;
        knowledge next = state;
        learn(&next, flag, is_set);
        bool is_taken = is_set == m6502_branches_if_set(instruction[0]);
        next.pc += is_taken ? (int8_t)instruction[1] : 0;
        is_bounded &= follow(paths, longest, next, is_taken, state.pc);
    }
    return is_bounded;
}

static bool follow_call(search *paths, tally *longest, knowledge state, uint16_t callee)
{
    if (!holds(paths, callee, 1)) {
        forget(&state, UINT8_MAX);
        return go_on(paths, longest, state, RTS_CYCLES);
    }
    if (state.call_depth == MOST_CALLS)
        return false;
    state.returns[state.call_depth++] = state.pc;
    state.pc = callee;
    return go_on(paths, longest, state, 0);
}

// `state` is already past the instruction. Counts what its opcode's own cycles leave out.
static bool follow_instruction(search *paths, tally *longest, knowledge state,
                               const uint8_t *instruction)
{
    m6502_opcode opcode = m6502_opcodes[instruction[0]];
    if (opcode.mode == M6502_RELATIVE)
        return follow_branch(paths, longest, state, instruction);
    switch (opcode.operation) {
    case M6502_UNDOCUMENTED:
    case M6502_BRK:
    case M6502_RTI:
        return false;
    case M6502_JSR:
        return follow_call(paths, longest, state, read_le16(instruction + 1));
    case M6502_JMP:
        state.pc = read_le16(instruction + 1);
        return opcode.mode != M6502_INDIRECT && go_on(paths, longest, state, 0);
    case M6502_RTS:
        if (state.call_depth == 0)
            return true;
        state.pc = state.returns[--state.call_depth];
        state.returns[state.call_depth] = 0;
        return go_on(paths, longest, state, 0);
    default:
        apply(&state, opcode.operation, opcode.mode == M6502_IMMEDIATE ? instruction[1] : UNKNOWN);
        bool is_indexed = opcode.mode == M6502_ABSOLUTE_X || opcode.mode == M6502_ABSOLUTE_Y ||
                          opcode.mode == M6502_INDIRECT_Y;
        return go_on(paths, longest, state, is_indexed && !m6502_writes_operand(opcode.operation));
    }
}

// NULL where there is no bound.
static const tally *longest_from(search *paths, knowledge state)
{
    g_autoptr(GBytes) key = g_bytes_new(&state, sizeof state);
    tally *longest = g_hash_table_lookup(paths->tallies, key);
    if (longest)
        return longest->is_bounded ? longest : NULL;
    if (!holds(paths, state.pc, 1))
        return NULL;
    const uint8_t *instruction = paths->code->data + (state.pc - paths->origin);
    m6502_opcode opcode = m6502_opcodes[instruction[0]];
    if (!holds(paths, state.pc, m6502_length(opcode.mode)))
        return NULL;

    longest = g_new0(tally, 1);
    g_hash_table_insert(paths->tallies, g_bytes_ref(key), longest);
    state.pc += m6502_length(opcode.mode);
    longest->is_bounded = follow_instruction(paths, longest, state, instruction);
    for (int shift = 0; shift < M6502_PAGE_SIZE; shift++)
        longest->cycles[shift] += opcode.cycles;
    return longest->is_bounded ? longest : NULL;
}

int asm6502_cycle_bound(const GByteArray *code, uint16_t origin, uint16_t entry)
{
    g_autoptr(GHashTable) tallies =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    const tally *longest =
        longest_from(&(search){code, origin, tallies}, (knowledge){.pc = entry, .x = UNKNOWN});
    int worst = UNBOUNDED;
    for (int shift = 0; longest && shift < M6502_PAGE_SIZE; shift++)
        worst = MAX(worst, JSR_CYCLES + longest->cycles[shift]);
    return worst;
}
