// The commonest pairs of symbols become rules, again and again (the Re-Pair method). Rules that
// do not pay for themselves, or that lie too deep, are then written out in their callers.
#include "targets/tonal/repeats.h"

#include <stdbool.h>

#define NO_SYMBOL G_MAXUINT

typedef struct rule {
    unsigned parts[2]; // the second may be NO_SYMBOL
    bool is_dropped;
    double uses, bytes, profit;
    unsigned rank;         // among those that are kept, by their uses
    unsigned above, below; // the most calls that lead to it, and that it leads to
} rule;

typedef struct grammar {
    GPtrArray *lines;
    const uint8_t *token_bytes;
    unsigned token_count;
    const call_prices *prices;
    GArray *rules; // each has only earlier ones as parts
} grammar;

static unsigned *symbols_of(const GArray *line)
{
    return (unsigned *)line->data;
}

// NULL for a token.
static rule *rule_of(const grammar *all, unsigned symbol)
{
    bool is_rule = symbol >= all->token_count && symbol != NO_SYMBOL;
    return is_rule ? &g_array_index(all->rules, rule, symbol - all->token_count) : NULL;
}

static unsigned add_rule(grammar *all, unsigned first, unsigned second)
{
    g_array_append_val(all->rules, ((rule){.parts = {first, second}}));
    return all->token_count + all->rules->len - 1;
}

// A token of several bytes can be worth a call by itself.
static void wrap_long_tokens(grammar *all)
{
    g_autofree unsigned *wrapped = g_new(unsigned, all->token_count);
    for (unsigned token = 0; token < all->token_count; token++)
        wrapped[token] = all->token_bytes[token] > all->prices->short_call
                             ? add_rule(all, token, NO_SYMBOL)
                             : token;
    for (unsigned i = 0; i < all->lines->len; i++) {
        const GArray *line = all->lines->pdata[i];
        for (unsigned k = 0; k < line->len; k++)
            symbols_of(line)[k] = wrapped[symbols_of(line)[k]];
    }
}

typedef struct pair {
    unsigned first, second;
    unsigned count, symbol;
} pair;

static guint pair_hash(const void *key)
{
    return ((const pair *)key)->first * 40503U + ((const pair *)key)->second;
}

static gboolean pair_equal(const void *a, const void *b)
{
    const pair *one = a, *other = b;
    return one->first == other->first && one->second == other->second;
}

// `pairs` takes them in order of arrival, and has room for all.
static unsigned count_pairs(const grammar *all, pair *pairs, GHashTable *known)
{
    unsigned total = 0;
    for (unsigned i = 0; i < all->lines->len; i++) {
        const GArray *line = all->lines->pdata[i];
        const pair *before = NULL;
        for (unsigned k = 1; k < line->len; k++) {
            pairs[total] = (pair){symbols_of(line)[k - 1], symbols_of(line)[k], 0, NO_SYMBOL};
            pair *found = g_hash_table_lookup(known, &pairs[total]);
            if (!found)
                g_hash_table_add(known, found = &pairs[total++]);
            found->count += found != before; // three in a row are one pair
            before = found != before ? found : NULL;
        }
    }
    return total;
}

static int by_count(const void *a, const void *b)
{
    return (int)(*(pair *const *)b)->count - (int)(*(pair *const *)a)->count;
}

// Takes every pair that is nearly as common as the commonest, and cannot overlap one already taken.
static bool choose_pairs(grammar *all, pair *pairs, unsigned total)
{
    enum { AS_FIRST = 1, AS_SECOND = 2 };
    unsigned most = 0;
    for (unsigned i = 0; i < total; i++)
        most = MAX(most, pairs[i].count);
    g_autoptr(GPtrArray) common = g_ptr_array_new();
    for (unsigned i = 0; i < total; i++) {
        if (pairs[i].count >= MAX(2, most - most / 4))
            g_ptr_array_add(common, &pairs[i]);
    }
    g_ptr_array_sort(common, by_count); // stable
    g_autofree uint8_t *taken = g_new0(uint8_t, all->token_count + all->rules->len);
    for (unsigned i = 0; i < common->len; i++) {
        pair *each = common->pdata[i];
        if (taken[each->first] & AS_SECOND || taken[each->second] & AS_FIRST)
            continue;
        taken[each->first] |= AS_FIRST;
        taken[each->second] |= AS_SECOND;
        each->symbol = add_rule(all, each->first, each->second);
    }
    return common->len;
}

static void replace_pairs(GArray *line, GHashTable *known)
{
    unsigned *symbols = symbols_of(line), length = 0;
    for (unsigned k = 0; k < line->len; k++) {
        const pair *found =
            k + 1 < line->len
                ? g_hash_table_lookup(known, &(pair){symbols[k], .second = symbols[k + 1]})
                : NULL;
        bool is_replaced = found && found->symbol != NO_SYMBOL;
        symbols[length++] = is_replaced ? found->symbol : symbols[k];
        k += is_replaced;
    }
    g_array_set_size(line, length);
}

static bool pair_up(grammar *all)
{
    unsigned room = 1;
    for (unsigned i = 0; i < all->lines->len; i++)
        room += ((const GArray *)all->lines->pdata[i])->len;
    g_autofree pair *pairs = g_new(pair, room);
    g_autoptr(GHashTable) known = g_hash_table_new(pair_hash, pair_equal);
    if (!choose_pairs(all, pairs, count_pairs(all, pairs, known)))
        return false;
    for (unsigned i = 0; i < all->lines->len; i++)
        replace_pairs(all->lines->pdata[i], known);
    return true;
}

static rule *rule_at(const grammar *all, unsigned index)
{
    return &g_array_index(all->rules, rule, index);
}

// A rule that is used only once is dropped on the way, which changes no other's uses.
static void count_uses(grammar *all)
{
    for (unsigned i = 0; i < all->rules->len; i++)
        rule_at(all, i)->uses = rule_at(all, i)->above = 0;
    for (unsigned i = 0; i < all->lines->len; i++) {
        const GArray *line = all->lines->pdata[i];
        for (unsigned k = 0; k < line->len; k++) {
            rule *called = rule_of(all, symbols_of(line)[k]);
            if (called)
                called->uses++;
        }
    }
    for (unsigned i = all->rules->len; i-- > 0;) {
        rule *each = rule_at(all, i);
        each->is_dropped |= each->uses < 2;
        for (size_t k = 0; k < G_N_ELEMENTS(each->parts) && each->uses > 0; k++) {
            rule *called = rule_of(all, each->parts[k]);
            if (!called)
                continue;
            called->uses += each->is_dropped ? each->uses : 1;
            called->above = MAX(called->above, each->above + !each->is_dropped);
        }
    }
}

static int by_uses(const void *a, const void *b)
{
    double first = (*(rule *const *)a)->uses, second = (*(rule *const *)b)->uses;
    return (first < second) - (first > second);
}

static GPtrArray *rank_kept_rules(const grammar *all)
{
    GPtrArray *kept = g_ptr_array_new();
    for (unsigned i = 0; i < all->rules->len; i++) {
        if (!rule_at(all, i)->is_dropped)
            g_ptr_array_add(kept, rule_at(all, i));
    }
    g_ptr_array_sort(kept, by_uses);
    for (unsigned i = 0; i < kept->len; i++)
        ((rule *)kept->pdata[i])->rank = i;
    return kept;
}

static double call_bytes(const call_prices *prices, const rule *called)
{
    return called->rank < prices->short_count ? prices->short_call : prices->long_call;
}

static void price_rule(const grammar *all, rule *each)
{
    const call_prices *prices = all->prices;
    each->bytes = each->below = 0;
    for (size_t k = 0; k < G_N_ELEMENTS(each->parts) && each->parts[k] != NO_SYMBOL; k++) {
        const rule *called = rule_of(all, each->parts[k]);
        if (!called) {
            each->bytes += all->token_bytes[each->parts[k]];
            continue;
        }
        each->bytes += called->is_dropped ? called->bytes : call_bytes(prices, called);
        each->below = MAX(each->below, called->below + !called->is_dropped);
    }
    double own = each->rank < prices->short_count ? prices->short_phrase : prices->long_phrase;
    each->profit = each->uses * (each->bytes - call_bytes(prices, each)) - each->bytes - own;
}

static int by_profit(const void *a, const void *b)
{
    double first = (*(rule *const *)a)->profit, second = (*(rule *const *)b)->profit;
    return (first > second) - (first < second);
}

// Only a few at a time, since each that goes makes those around it worth more.
static bool drop_worst_rules(grammar *all)
{
    enum { SHARE = 12 };
    count_uses(all);
    g_autoptr(GPtrArray) kept = rank_kept_rules(all);
    g_autoptr(GPtrArray) faulty = g_ptr_array_new();
    for (unsigned i = 0; i < all->rules->len; i++) {
        rule *each = rule_at(all, i);
        price_rule(all, each);
        if (!each->is_dropped &&
            (each->profit <= 0 || each->above + 1 + each->below > all->prices->depth))
            g_ptr_array_add(faulty, each);
    }
    g_ptr_array_sort(faulty, by_profit);
    for (unsigned i = 0; i < (faulty->len + SHARE - 1) / SHARE; i++)
        ((rule *)faulty->pdata[i])->is_dropped = true;
    return faulty->len;
}

// NOLINTNEXTLINE(misc-no-recursion): only as deep as there were rounds of pairing
static void write_out(const grammar *all, const unsigned *symbols, unsigned count, GArray *out)
{
    for (unsigned i = 0; i < count && symbols[i] != NO_SYMBOL; i++) {
        const rule *called = rule_of(all, symbols[i]);
        unsigned symbol = called ? all->token_count + called->rank : symbols[i];
        if (called && called->is_dropped)
            write_out(all, called->parts, G_N_ELEMENTS(called->parts), out);
        else
            g_array_append_val(out, symbol);
    }
}

GPtrArray *find_repeats(GPtrArray *lines, const uint8_t *token_bytes, unsigned token_count,
                        const call_prices *prices)
{
    g_autoptr(GArray) rules = g_array_new(false, false, sizeof(rule));
    grammar all = {lines, token_bytes, token_count, prices, rules};
    wrap_long_tokens(&all);
    while (pair_up(&all))
        continue;
    while (drop_worst_rules(&all))
        continue;
    g_autoptr(GPtrArray) kept = rank_kept_rules(&all);
    GPtrArray *phrases = line_list_new();
    for (unsigned i = 0; i < kept->len; i++) {
        const rule *each = kept->pdata[i];
        write_out(&all, each->parts, G_N_ELEMENTS(each->parts), line_list_add(phrases));
    }
    for (unsigned i = 0; i < lines->len; i++) {
        g_autoptr(GArray) paired = g_array_copy(lines->pdata[i]);
        write_out(&all, symbols_of(paired), paired->len, g_array_set_size(lines->pdata[i], 0));
    }
    return phrases;
}

token_table token_table_new(void)
{
    return (token_table){g_hash_table_new(NULL, NULL), g_array_new(false, false, sizeof(unsigned)),
                         g_byte_array_new()};
}

void token_table_clear(token_table *tokens)
{
    g_hash_table_unref(tokens->numbers);
    g_array_unref(tokens->values);
    g_byte_array_unref(tokens->bytes);
}

void token_append(token_table *tokens, GArray *line, unsigned value, uint8_t bytes)
{
    void *number = GUINT_TO_POINTER(tokens->values->len);
    if (!g_hash_table_lookup_extended(tokens->numbers, GUINT_TO_POINTER(value), NULL, &number)) {
        number = GUINT_TO_POINTER(tokens->values->len);
        g_hash_table_insert(tokens->numbers, GUINT_TO_POINTER(value), number);
        g_array_append_val(tokens->values, value);
        g_byte_array_append(tokens->bytes, &bytes, 1);
    }
    unsigned symbol = GPOINTER_TO_UINT(number);
    g_array_append_val(line, symbol);
}

GPtrArray *line_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

GArray *line_list_add(GPtrArray *lines)
{
    GArray *line = g_array_new(false, false, sizeof(unsigned));
    g_ptr_array_add(lines, line);
    return line;
}
