#include "targets/asm6502/bound.h"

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

typedef struct search {
    const GByteArray *code;
    uint16_t origin, shift;
    GHashTable *longest; // from a knowledge to the cycles left, or UNBOUNDED while it is open
} search;

static int longest_from(search *paths, knowledge state);

static int plus(int cycles, int rest)
{
    return rest == UNBOUNDED ? UNBOUNDED : cycles + rest;
}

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

static int longest_after_branch(search *paths, knowledge state, const uint8_t *instruction)
{
    uint8_t flag = m6502_branch_flag(instruction[0]);
    int longest = 0;
    for (int is_set = 0; is_set <= 1; is_set++) {
        if (state.known_flags & flag && ((state.flags & flag) != 0) != is_set)
            continue;
        knowledge next = state;
        learn(&next, flag, is_set);
        int extra = 0;
        if (is_set == m6502_branches_if_set(instruction[0])) {
            next.pc += (int8_t)instruction[1];
            extra = 1 + ((next.pc + paths->shift) / M6502_PAGE_SIZE !=
                         (state.pc + paths->shift) / M6502_PAGE_SIZE);
        }
        int rest = longest_from(paths, next);
        if (rest == UNBOUNDED)
            return UNBOUNDED;
        longest = MAX(longest, extra + rest);
    }
    return longest;
}

static int longest_after_call(search *paths, knowledge state, uint16_t callee)
{
    if (!holds(paths, callee, 1)) {
        forget(&state, UINT8_MAX);
        return plus(RTS_CYCLES, longest_from(paths, state));
    }
    if (state.call_depth == MOST_CALLS)
        return UNBOUNDED;
    state.returns[state.call_depth++] = state.pc;
    state.pc = callee;
    return longest_from(paths, state);
}

// `state` is already past the instruction. Counts what its opcode's own cycles leave out.
static int longest_after(search *paths, knowledge state, const uint8_t *instruction)
{
    m6502_opcode opcode = m6502_opcodes[instruction[0]];
    if (opcode.mode == M6502_RELATIVE)
        return longest_after_branch(paths, state, instruction);
    switch (opcode.operation) {
    case M6502_UNDOCUMENTED:
    case M6502_BRK:
    case M6502_RTI:
        return UNBOUNDED;
    case M6502_JSR:
        return longest_after_call(paths, state, read_le16(instruction + 1));
    case M6502_JMP:
        state.pc = read_le16(instruction + 1);
        return opcode.mode == M6502_INDIRECT ? UNBOUNDED : longest_from(paths, state);
    case M6502_RTS:
        if (state.call_depth == 0)
            return 0;
        state.pc = state.returns[--state.call_depth];
        state.returns[state.call_depth] = 0;
        return longest_from(paths, state);
    default:
        apply(&state, opcode.operation, opcode.mode == M6502_IMMEDIATE ? instruction[1] : UNKNOWN);
        bool is_indexed = opcode.mode == M6502_ABSOLUTE_X || opcode.mode == M6502_ABSOLUTE_Y ||
                          opcode.mode == M6502_INDIRECT_Y;
        return plus(is_indexed && !m6502_writes_operand(opcode.operation),
                    longest_from(paths, state));
    }
}

static int longest_from(search *paths, knowledge state)
{
    g_autoptr(GBytes) key = g_bytes_new(&state, sizeof state);
    int *cycles = g_hash_table_lookup(paths->longest, key);
    if (cycles)
        return *cycles;
    if (!holds(paths, state.pc, 1))
        return UNBOUNDED;
    const uint8_t *instruction = paths->code->data + (state.pc - paths->origin);
    m6502_opcode opcode = m6502_opcodes[instruction[0]];
    if (!holds(paths, state.pc, m6502_length(opcode.mode)))
        return UNBOUNDED;

    cycles = g_new(int, 1);
    *cycles = UNBOUNDED;
    g_hash_table_insert(paths->longest, g_bytes_ref(key), cycles);
    state.pc += m6502_length(opcode.mode);
    return *cycles = plus(opcode.cycles, longest_after(paths, state, instruction));
}

int asm6502_cycle_bound(const GByteArray *code, uint16_t origin, uint16_t entry)
{
    g_autoptr(GHashTable) longest =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    int worst = 0;
    for (int shift = 0; shift < M6502_PAGE_SIZE && worst != UNBOUNDED; shift++) {
        g_hash_table_remove_all(longest);
        search paths = {code, origin, (uint16_t)shift, longest};
        int cycles = plus(JSR_CYCLES, longest_from(&paths, (knowledge){.pc = entry, .x = UNKNOWN}));
        worst = cycles == UNBOUNDED ? UNBOUNDED : MAX(worst, cycles);
    }
    return worst;
}
