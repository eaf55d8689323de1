#include "base/suggest.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_COMPARED = 48, MOST_LISTED = 32 };

static gboolean same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

// Insertions, deletions, replacements and swaps of neighbours.
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = MIN(strlen(a), LONGEST_COMPARED), b_length = MIN(strlen(b), LONGEST_COMPARED);
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

static char *list_choices(const char *const *choices)
{
    if (!choices[0])
        return g_strdup("there are none to choose from");
    GString *text = g_string_new("choose from ");
    for (size_t i = 0; choices[i]; i++) {
        if (i == MOST_LISTED) {
            g_string_append(text, ", ...");
            break;
        }
        g_string_append_printf(text, "%s%s", i ? ", " : "", choices[i]);
    }
    return g_string_free(text, FALSE);
}

char *suggest(const char *word, const char *const *choices)
{
    const char *nearest = NULL;
    size_t distance_to_beat = MIN(strlen(word) / 4 + 2, 4);
    for (size_t i = 0; choices[i]; i++) {
        size_t distance = edit_distance(word, choices[i]);
        if (distance < distance_to_beat) {
            distance_to_beat = distance;
            nearest = choices[i];
        }
    }
    return nearest ? g_strdup_printf("did you mean '%s'?", nearest) : list_choices(choices);
}
