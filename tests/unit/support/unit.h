// What every unit test includes.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "yaml/document.h"

// Declares a test that needs no fixture.
#define TEST(name) static void name(void **state G_GNUC_UNUSED)

// Parses `text` as the file "test.yaml". It must be well formed.
document *parse_yaml(const char *text, diagnostics *diag);

// Fails, showing the messages, unless one of them contains `expected`.
void assert_reported(diagnostics *diag, const char *expected);
// Fails, showing the messages, if there are any.
void assert_nothing_reported(diagnostics *diag);
