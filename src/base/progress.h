// A progress line on a terminal; nothing in a pipe.
#pragma once

#include <stddef.h>

// The line is erased when `done` reaches `total`. Safe from any thread.
void progress_show(const char *activity, size_t done, size_t total);
