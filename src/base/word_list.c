#include "base/word_list.h"

GPtrArray *word_list_new(void)
{
    return g_ptr_array_new_null_terminated(1, NULL, TRUE);
}

void word_list_add(GPtrArray *list, const char *const *words)
{
    for (; words && *words; words++) {
        if (!g_strv_contains(word_list_words(list), *words))
            g_ptr_array_add(list, (void *)*words);
    }
}
