// Finds what repeats in lines of music, and makes phrases of it that the lines can call.
#pragma once

#include <glib.h>
#include <stdint.h>

// What a player's calls cost, in bytes.
typedef struct call_prices {
    unsigned depth;       // how deeply calls may nest
    unsigned short_count; // the first so many phrases have a short call
    unsigned short_call, long_call;
    unsigned short_phrase, long_phrase; // besides what the phrase holds
} call_prices;

// A line or a phrase is a GArray of unsigned symbols. One below `token_count` is the caller's own,
// of `token_bytes[symbol]`, and the rest call phrase `symbol - token_count`. Rewrites `lines`, and
// returns the phrases, the most often called first.
GPtrArray *find_repeats(GPtrArray *lines, const uint8_t *token_bytes, unsigned token_count,
                        const call_prices *prices);

// Numbers the different tokens of a tune from 0, in order of arrival.
typedef struct token_table {
    GHashTable *numbers;
    GArray *values;    // unsigned
    GByteArray *bytes; // the size of each
} token_table;

token_table token_table_new(void);
void token_table_clear(token_table *tokens);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(token_table, token_table_clear)
void token_append(token_table *tokens, GArray *line, unsigned value, uint8_t bytes);

GPtrArray *line_list_new(void);
GArray *line_list_add(GPtrArray *lines);
