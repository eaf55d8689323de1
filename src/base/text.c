#include "base/text.h"

#include <string.h>

// An accent may be stored with its letter or after it, as macOS does.
static char *to_ascii(const char *text)
{
    g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    return g_str_to_ascii(composed ? composed : text, "C");
}

char *text_to_symbol(const char *name)
{
    g_autofree char *ascii = to_ascii(name);
    GString *symbol = g_string_new("");
    gboolean after_gap = FALSE;
    for (const char *letter = ascii; *letter; letter++) {
        if (g_ascii_isalnum(*letter)) {
            if (after_gap && symbol->len)
                g_string_append_c(symbol, '_');
            g_string_append_c(symbol, g_ascii_toupper(*letter));
        }
        after_gap = !g_ascii_isalnum(*letter);
    }
    return g_string_free(symbol, FALSE);
}

char *text_to_comment(const char *name)
{
    char *comment = to_ascii(name);
    for (char *letter = comment; *letter; letter++) {
        // '?' is here because of the trigraph for a backslash.
        if (!g_ascii_isprint(*letter) || strchr("*\\?", *letter))
            *letter = '_';
    }
    return comment;
}

char *text_with_thousands(size_t number)
{
    GString *digits = g_string_new("");
    g_string_printf(digits, "%zu", number);
    for (gssize at = (gssize)digits->len - 3; at > 0; at -= 3)
        g_string_insert_c(digits, at, ',');
    return g_string_free(digits, FALSE);
}

void text_append_padded(GString *line, const char *text, int width)
{
    int spaces = width - (int)g_utf8_strlen(text, -1);
    g_string_append_printf(line, "%s%*s", text, MAX(spaces, 0), "");
}

char *text_from_json(json_t *value, size_t flags)
{
    g_autofree char *text = json_dumps(value, JSON_INDENT(2) | flags);
    json_decref(value);
    return g_strconcat(text, "\n", NULL);
}
