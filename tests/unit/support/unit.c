#include "support/unit.h"

#include <string.h>

document *parse_yaml(const char *text, diagnostics *diag)
{
    document *doc = document_parse("test.yaml", text, strlen(text), diag);
    assert_non_null(doc);
    return doc;
}

void assert_reported(diagnostics *diag, const char *expected)
{
    g_autofree char *text = diagnostics_text(diag, false);
    if (!strstr(text, expected))
        fail_msg("expected \"%s\" in:\n%s", expected, text);
}

void assert_nothing_reported(diagnostics *diag)
{
    g_autofree char *text = diagnostics_text(diag, false);
    assert_string_equal(text, "");
}
