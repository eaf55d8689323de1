#include "base/suggest.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_COMPARED = 48, LONGEST_LOOKALIKE = 256, MOST_LISTED = 32 };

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

// Without what a word processor or a web page adds, and with each accent stored in one way.
static char *plain_spelling(const char *text)
{
    g_autofree char *normal = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    GString *plain = g_string_new("");
    for (const char *at = normal ? normal : ""; *at; at = g_utf8_next_char(at)) {
        GUnicodeType type = g_unichar_type(g_utf8_get_char(at));
        if (type != G_UNICODE_FORMAT && type != G_UNICODE_INITIAL_PUNCTUATION &&
            type != G_UNICODE_FINAL_PUNCTUATION)
            g_string_append_unichar(plain, g_utf8_get_char(at));
    }
    return g_strstrip(g_string_free(plain, FALSE));
}

static const char *find_lookalike(const char *word, const char *const *choices)
{
    if (g_str_is_ascii(word) || strlen(word) > LONGEST_LOOKALIKE)
        return NULL;
    g_autofree char *wanted = plain_spelling(word);
    for (; *wanted && *choices; choices++) {
        g_autofree char *plain = plain_spelling(*choices);
        if (g_str_equal(plain, wanted))
            return *choices;
    }
    return NULL;
}

char *suggest(const char *word, const char *const *choices)
{
    const char *nearest = find_lookalike(word, choices);
    if (nearest)
        return g_strdup_printf("it differs from '%s' by curly quotes, an unseen character or the "
                               "form of a letter; copy that spelling",
                               nearest);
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

bool report_unknown(diagnostics *diag, source_span word, const char *what,
                    const char *const *choices)
{
    g_autofree char *advice = suggest(word.text, choices);
    return report_error(diag, word.at, "unknown %s '%.60s'; %s", what, word.text, advice);
}
