// A growing, NULL-terminated list of words, each once. It does not own them.
#pragma once

#include <glib.h>

// A fixed one, written in place.
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

GPtrArray *word_list_new(void);
// `words` may be NULL.
void word_list_add(GPtrArray *list, const char *const *words);

static inline const char *const *word_list_words(const GPtrArray *list)
{
    return (const char *const *)list->pdata;
}
