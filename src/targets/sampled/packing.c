// The best layout is hard to find, so this tries ways of making one, plainest first, until one
// fits.
#include "targets/sampled/packing.h"

enum {
    MOST_ROUNDS = 400,
    MOST_COMPARISONS = 1 << 26, // of two blocks, for each way
    HUGE_BYTES = 1 << 30,
};

typedef struct problem {
    const packing_item *items;
    unsigned count;
    const bank_set *sets;
    unsigned set_count;
    const uint32_t *floors;
    uint32_t room;
    bank_set always;
    bank_set partners[PROJECT_MOST_BANKS]; // the banks that share a set with each, itself included
} problem;

typedef struct way {
    bool stores_twice; // even where two banks that are loaded together could share one copy
    bool scatters;     // a bank's samples, to fill gaps
    bank_set movable;  // banks that take turns at the places of one window
} way;

// Copies that lie together.
typedef struct block {
    bank_set banks, partners;
    uint64_t bytes, offset, floor;
    uint32_t places, stride;
    double urgency; // the highest is placed first
} block;

typedef struct draft {
    GArray *copies;                 // packed_copy, with offsets within their blocks
    GPtrArray *homes;               // each one's block
    GPtrArray *blocks;              // owns them
    block *own[PROJECT_MOST_BANKS]; // for each movable bank, what it shares with no other
} draft;

static bank_set partners_of(const problem *task, const bank_set *banks)
{
    bank_set partners = {0};
    EACH_BANK (bank, banks)
        bank_set_add_all(&partners, &task->partners[bank]);
    return partners;
}

// Takes from `rest` the banks that will share the next copy. Those that never meet have nothing to
// gain from one address.
static bank_set take_sharers(const problem *task, const way *how, bank_set *rest)
{
    bank_set sharers = {0};
    bank_set_add(&sharers, bank_set_next(rest, 0));
    bool shares = !how->stores_twice || bank_set_meets(rest, &task->always);
    for (unsigned before = 0; shares && before != bank_set_count(&sharers);) {
        before = bank_set_count(&sharers);
        sharers = bank_set_shared(partners_of(task, &sharers), rest);
    }
    EACH_BANK (bank, &sharers)
        bank_set_remove(rest, bank);
    return sharers;
}

static uint32_t floor_of(const problem *task, const bank_set *set)
{
    return task->floors ? task->floors[set - task->sets] : 0;
}

static uint32_t highest_floor(const problem *task, const bank_set *banks)
{
    uint32_t highest = 0;
    for (const bank_set *set = task->sets; set < task->sets + task->set_count; set++)
        highest = MAX(highest, bank_set_meets(set, banks) ? floor_of(task, set) : 0);
    return highest;
}

static block *add_block(const problem *task, draft *plan, const bank_set *banks)
{
    block *added = g_new(block, 1);
    *added = (block){.banks = *banks, .partners = partners_of(task, banks), .places = 1};
    added->floor = highest_floor(task, banks);
    g_ptr_array_add(plan->blocks, added);
    return added;
}

static draft make_copies(const problem *task, const way *how)
{
    draft plan = {.copies = g_array_new(false, false, sizeof(packed_copy)),
                  .homes = g_ptr_array_new(),
                  .blocks = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) by_banks =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (unsigned item = 0; item < task->count; item++) {
        for (bank_set rest = task->items[item].banks; bank_set_count(&rest);) {
            bank_set banks = take_sharers(task, how, &rest);
            bool moves = bank_set_count(&banks) == 1 && bank_set_meets(&banks, &how->movable);
            GBytes *key = g_bytes_new(&banks, sizeof banks);
            block *home = g_hash_table_lookup(by_banks, key);
            if (!home || (how->scatters && !moves && !bank_set_meets(&banks, &task->always)))
                home = add_block(task, &plan, &banks);
            g_hash_table_insert(by_banks, key, home);
            if (moves)
                plan.own[bank_set_next(&banks, 0)] = home;
            g_array_append_val(plan.copies,
                               ((packed_copy){item, banks, (uint32_t)home->bytes, 1, 0}));
            g_ptr_array_add(plan.homes, home);
            home->bytes += task->items[item].bytes;
        }
    }
    return plan;
}

// Two banks at a time take either end of the window, which wastes nothing. More take equal slots.
static block *open_window(const problem *task, const way *how, draft *plan)
{
    uint64_t fullest = 0, largest = 0;
    unsigned at_once = 0;
    for (const bank_set *set = task->sets; set < task->sets + task->set_count; set++) {
        bank_set moving = bank_set_shared(*set, &how->movable);
        uint64_t bytes = 0;
        unsigned count = 0;
        EACH_BANK (bank, &moving) {
            const block *own = plan->own[bank];
            count += own != NULL;
            bytes += own ? own->bytes : 0;
            largest = MAX(largest, own ? own->bytes : 0);
        }
        fullest = MAX(fullest, bytes);
        at_once = MAX(at_once, count);
    }
    block *window = add_block(task, plan, &how->movable);
    window->bytes = at_once > 2 ? at_once * largest : fullest;
    EACH_BANK (bank, &how->movable) {
        block *own = plan->own[bank];
        if (own) {
            own->places = at_once;
            own->stride = (uint32_t)(at_once > 2 ? largest : fullest - own->bytes);
        }
    }
    return window;
}

static int compare_urgency(const void *first, const void *second)
{
    const block *a = *(const block *const *)first, *b = *(const block *const *)second;
    return (a->urgency < b->urgency) - (a->urgency > b->urgency);
}

// Puts each block in turn at the lowest offset that is clear, and returns the end of the highest.
static uint64_t stack_blocks(GPtrArray *line)
{
    g_ptr_array_sort(line, compare_urgency);
    g_autoptr(GPtrArray) by_offset = g_ptr_array_new();
    uint64_t end = 0;
    for (unsigned i = 0; i < line->len; i++) {
        block *next = line->pdata[i];
        next->offset = next->floor;
        unsigned rank = 0;
        for (; rank < by_offset->len; rank++) {
            const block *other = by_offset->pdata[rank];
            if (other->offset >= next->offset + next->bytes)
                break;
            if (bank_set_meets(&next->partners, &other->banks))
                next->offset = MAX(next->offset, other->offset + other->bytes);
        }
        while (rank && ((block *)by_offset->pdata[rank - 1])->offset > next->offset)
            rank--;
        g_ptr_array_insert(by_offset, (int)rank, next);
        end = MAX(end, next->offset + next->bytes);
    }
    return end;
}

// What most sets need goes first. After that, whatever sticks out is brought forward, by a seeded
// amount so that the rounds do not go in circles.
static uint64_t search_orders(const problem *task, GPtrArray *line, uint64_t room)
{
    for (unsigned i = 0; i < line->len; i++) {
        block *each = line->pdata[i];
        for (unsigned set = 0; set < task->set_count; set++)
            each->urgency += bank_set_meets(&task->sets[set], &each->banks);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t least = stack_blocks(line), comparisons = (uint64_t)line->len * line->len + 1;
    for (uint64_t rounds = MIN(MOST_ROUNDS, MOST_COMPARISONS / comparisons); least > room && rounds;
         rounds--) {
        for (unsigned i = 0; i < line->len; i++) {
            block *each = line->pdata[i];
            each->urgency = line->len - i;
            if (each->offset + each->bytes > room)
                each->urgency += g_rand_double(random) * (i + 1);
        }
        uint64_t end = stack_blocks(line);
        least = MIN(least, end);
    }
    return least;
}

static uint64_t fullest_set_bytes(const problem *task, const draft *plan)
{
    uint64_t fullest = 0;
    for (const bank_set *set = task->sets; set < task->sets + task->set_count; set++) {
        uint64_t bytes = floor_of(task, set);
        for (unsigned i = 0; i < plan->blocks->len; i++) {
            const block *each = plan->blocks->pdata[i];
            bytes += bank_set_meets(set, &each->banks) ? each->bytes : 0;
        }
        fullest = MAX(fullest, bytes);
    }
    return fullest;
}

// Returns the end of the highest block, and through `always_offset` that of the others.
static uint64_t place_blocks(const problem *task, const way *how, draft *plan,
                             uint32_t *always_offset)
{
    block *window = open_window(task, how, plan);
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    uint64_t always_bytes = 0;
    for (unsigned i = 0; i < plan->blocks->len; i++) {
        block *each = plan->blocks->pdata[i];
        if (bank_set_meets(&each->banks, &task->always))
            always_bytes += each->bytes;
        else if (each->bytes && each != plan->own[bank_set_next(&each->banks, 0)])
            g_ptr_array_add(line, each);
    }
    uint64_t end = search_orders(task, line, task->room - MIN(task->room, always_bytes));
    for (const bank_set *set = task->sets; set < task->sets + task->set_count; set++)
        end = MAX(end, floor_of(task, set));
    *always_offset = (uint32_t)end;
    EACH_BANK (bank, &how->movable) {
        if (plan->own[bank])
            plan->own[bank]->offset = window->offset;
    }
    for (unsigned i = 0; i < plan->blocks->len; i++) {
        block *each = plan->blocks->pdata[i];
        if (bank_set_meets(&each->banks, &task->always)) {
            each->offset = end;
            end += each->bytes;
        }
    }
    return end;
}

// `is_hopeless` is set if some set is too large whatever the order.
static packing try_way(const problem *task, const way *how, bool *is_hopeless)
{
    draft plan = make_copies(task, how);
    packing result = {.copies = plan.copies};
    uint64_t end = fullest_set_bytes(task, &plan);
    *is_hopeless = end > task->room;
    if (!*is_hopeless)
        end = place_blocks(task, how, &plan, &result.always_offset);
    result.end = (uint32_t)MIN(end, HUGE_BYTES);
    for (unsigned i = 0; i < plan.copies->len; i++) {
        packed_copy *copy = &g_array_index(plan.copies, packed_copy, i);
        const block *home = plan.homes->pdata[i];
        copy->offset += (uint32_t)home->offset;
        copy->places = home->places;
        copy->stride = home->stride;
    }
    g_ptr_array_unref(plan.homes);
    g_ptr_array_unref(plan.blocks);
    return result;
}

// Those that have partners, but for the ones that are always there. With `only_rivals`, just those
// with two partners that meet each other, and yet never both meet it: any two of several fighters.
static bank_set find_movable(const problem *task, bool only_rivals)
{
    bank_set movable = {0};
    unsigned always_count = bank_set_count(&task->always);
    for (const bank_set *set = task->sets; set < task->sets + task->set_count; set++) {
        if (!only_rivals && bank_set_count(set) > always_count + 1)
            bank_set_add_all(&movable, set);
    }
    for (unsigned bank = 0; only_rivals && bank < PROJECT_MOST_BANKS; bank++) {
        bank_set trios[PROJECT_MOST_BANKS] = {0}; // for each partner, the banks that join those two
        for (const bank_set *set = task->sets; set < task->sets + task->set_count; set++) {
            if (!bank_set_has(set, bank))
                continue;
            EACH_BANK (other, set)
                bank_set_add_all(&trios[other], set);
        }
        EACH_BANK (other, &task->partners[bank]) {
            if (bank_set_count_shared(&task->partners[bank], &task->partners[other]) >
                bank_set_count(&trios[other]))
                bank_set_add(&movable, bank);
        }
    }
    EACH_BANK (bank, &task->always)
        bank_set_remove(&movable, bank);
    return movable;
}

static void try_other_ways(const problem *task, packing *best)
{
    const bank_set movables[] = {{{0}}, find_movable(task, true), find_movable(task, false)};
    for (unsigned i = 1; i < 4 * G_N_ELEMENTS(movables) && best->end > task->room; i++) {
        way how = {.scatters = i & 1, .stores_twice = i & 2, .movable = movables[i / 4]};
        bool is_hopeless;
        packing tried = try_way(task, &how, &is_hopeless);
        if (tried.end <= task->room) {
            g_array_unref(best->copies);
            *best = tried;
        } else {
            g_array_unref(tried.copies);
            best->end = is_hopeless ? best->end : MIN(best->end, tried.end);
        }
    }
}

void add_partners(const GArray *sets, bank_set partners[PROJECT_MOST_BANKS])
{
    for (unsigned i = 0; i < sets->len; i++) {
        const bank_set *set = &g_array_index(sets, bank_set, i);
        EACH_BANK (bank, set)
            bank_set_add_all(&partners[bank], set);
    }
}

packing pack_banks(const packing_item *items, unsigned count, const GArray *sets,
                   const uint32_t *floors, uint32_t room)
{
    problem task = {items, count, (const bank_set *)sets->data, sets->len, floors, .room = room};
    task.always = task.sets[0];
    for (const bank_set *set = task.sets; set < task.sets + task.set_count; set++)
        task.always = bank_set_shared(task.always, set);
    add_partners(sets, task.partners);
    bool is_hopeless;
    packing best = try_way(&task, &(way){0}, &is_hopeless);
    if (best.end > room && !is_hopeless)
        try_other_ways(&task, &best);
    return best;
}
