#include "targets/bbc/sequence.h"

#include "base/bytes.h"

enum { LONGEST_ROW = 15, LONGEST_PERIOD = 1024, MOST_JOINS_TRIED = 512 };

// Each leads to another, so that a note's rows never run out.
typedef struct row {
    unsigned value, ticks, next;
} row;

// The rows that have served one instrument.
typedef struct row_family {
    GArray *firsts; // unsigned: those that notes start at
    GArray *all;    // unsigned
} row_family;

typedef struct request {
    GBytes *bytes; // its values, and then its family
    const void *family;
    unsigned length, first_row;
} request;

struct bbc_rows {
    bool of_pitch;
    GHashTable *numbers; // of the requests, by their bytes
    GArray *requests, *rows;
    GArray *firsts; // unsigned: every row that a note starts at
};

bbc_rows *bbc_rows_new(bool of_pitch)
{
    bbc_rows *rows = g_new(bbc_rows, 1);
    *rows = (bbc_rows){
        of_pitch,
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        g_array_new(false, false, sizeof(request)),
        g_array_new(false, false, sizeof(row)),
        g_array_new(false, false, sizeof(unsigned)),
    };
    return rows;
}

void bbc_rows_free(bbc_rows *rows)
{
    g_hash_table_unref(rows->numbers);
    g_array_unref(rows->requests);
    g_array_unref(rows->rows);
    g_array_unref(rows->firsts);
    g_free(rows);
}

unsigned bbc_rows_request(bbc_rows *rows, const void *family, const GArray *values)
{
    GByteArray *key = g_byte_array_new();
    append_data(key, values->data, values->len * sizeof(uint16_t));
    append_data(key, (const void *)&family, sizeof family);
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(key);
    void *known;
    if (g_hash_table_lookup_extended(rows->numbers, bytes, NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_hash_table_insert(rows->numbers, g_bytes_ref(bytes), GUINT_TO_POINTER(rows->requests->len));
    g_array_append_val(rows->requests, ((request){bytes, family, values->len, 0}));
    return rows->requests->len - 1;
}

static row *row_at(const bbc_rows *rows, unsigned index)
{
    return &g_array_index(rows->rows, row, index);
}

static bool serves(const bbc_rows *rows, unsigned first, const uint16_t *values, unsigned length)
{
    const row *now = row_at(rows, first);
    for (unsigned i = 0, ticks = 0; i < length; i++, ticks++) {
        if (ticks == now->ticks) {
            now = row_at(rows, now->next);
            ticks = 0;
        }
        if (values[i] != now->value)
            return false;
    }
    return true;
}

// Looks among the first `most` of `candidates` for a row from which the values follow.
static bool find_row(const bbc_rows *rows, const GArray *candidates, unsigned most,
                     const uint16_t *values, unsigned length, unsigned *found)
{
    for (unsigned i = 0; i < MIN(candidates->len, most); i++) {
        if (serves(rows, g_array_index(candidates, unsigned, i), values, length)) {
            *found = g_array_index(candidates, unsigned, i);
            return true;
        }
    }
    return false;
}

// The fewest values that give them all, by going back from `end` to `start`.
typedef struct value_loop {
    unsigned start, end;
} value_loop;

static value_loop shortest_loop(const uint16_t *values, unsigned length)
{
    value_loop best = {length - 1, length};
    for (unsigned period = 1; period < best.end && period <= LONGEST_PERIOD; period++) {
        unsigned start = length - period;
        while (start > 0 && values[start - 1] == values[start - 1 + period])
            start--;
        if (start + period < best.end)
            best = (value_loop){start, start + period};
    }
    return best;
}

// Stops as soon as it can join the family's earlier rows, as slides that lead to one vibrato do.
static void add_rows(bbc_rows *rows, row_family *family, const uint16_t *values, unsigned length)
{
    value_loop loop = shortest_loop(values, length);
    unsigned next = 0, joinable = MIN(family->all->len, MOST_JOINS_TRIED);
    for (unsigned at = 0, ticks; at < loop.end; at += ticks) {
        if (at && find_row(rows, family->all, joinable, values + at, length - at, &next))
            break;
        unsigned end = at < loop.start ? loop.start : loop.end;
        for (ticks = 1; ticks < LONGEST_ROW && at + ticks < end; ticks++) {
            if (values[at + ticks] != values[at])
                break;
        }
        bool holds = at == loop.start && at + ticks == loop.end;
        row added = {values[at], holds ? LONGEST_ROW : ticks, rows->rows->len + 1};
        next = at == loop.start ? rows->rows->len : next;
        g_array_append_val(family->all, rows->rows->len);
        g_array_append_val(rows->rows, added);
    }
    row_at(rows, rows->rows->len - 1)->next = next;
}

// Tries its family's rows first, so that a track seldom has to change them.
static void serve(bbc_rows *rows, row_family *family, request *wanted)
{
    const uint16_t *values = g_bytes_get_data(wanted->bytes, NULL);
    if (find_row(rows, family->firsts, G_MAXUINT, values, wanted->length, &wanted->first_row))
        return;
    if (!find_row(rows, rows->firsts, G_MAXUINT, values, wanted->length, &wanted->first_row)) {
        wanted->first_row = rows->rows->len;
        g_array_append_val(rows->firsts, wanted->first_row);
        add_rows(rows, family, values, wanted->length);
    }
    g_array_append_val(family->firsts, wanted->first_row);
}

static void family_free(void *data)
{
    row_family *family = data;
    g_array_unref(family->firsts);
    g_array_unref(family->all);
    g_free(family);
}

static row_family *family_of(GHashTable *families, const request *wanted)
{
    row_family *family = g_hash_table_lookup(families, wanted->family);
    if (!family) {
        family = g_new(row_family, 1);
        *family = (row_family){g_array_new(false, false, sizeof(unsigned)),
                               g_array_new(false, false, sizeof(unsigned))};
        g_hash_table_insert(families, (void *)wanted->family, family);
    }
    return family;
}

static int by_falling_length(const void *a, const void *b)
{
    return (int)(*(request *const *)b)->length - (int)(*(request *const *)a)->length;
}

bool bbc_rows_settle(bbc_rows *rows)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (unsigned i = 0; i < rows->requests->len; i++)
        g_ptr_array_add(order, &g_array_index(rows->requests, request, i));
    g_ptr_array_sort(order, by_falling_length); // stable
    g_autoptr(GHashTable) families = g_hash_table_new_full(NULL, NULL, NULL, family_free);
    for (unsigned i = 0; i < order->len && rows->rows->len < BBC_MOST_ROWS; i++)
        serve(rows, family_of(families, order->pdata[i]), order->pdata[i]);
    return rows->rows->len < BBC_MOST_ROWS;
}

unsigned bbc_first_row(const bbc_rows *rows, unsigned request_number)
{
    return g_array_index(rows->requests, request, request_number).first_row;
}

GArray *bbc_rows_append(const bbc_rows *rows, GByteArray *bytes)
{
    GArray *addresses = g_array_new(false, false, sizeof(unsigned));
    for (unsigned i = 0; i < rows->rows->len; i++) {
        const row *each = row_at(rows, i);
        g_array_append_val(addresses, bytes->len);
        append_u8(bytes, (each->value & 0x0F) << 4 | each->ticks);
        if (rows->of_pitch)
            append_u8(bytes, ((each->value >> 4) - 1) & UINT8_MAX); // the player adds a carry
        if (each->next <= i) {
            append_u8(bytes, 0);
            append_le16(bytes, g_array_index(addresses, unsigned, each->next) & UINT16_MAX);
        }
    }
    return addresses;
}
