#include "base/progress.h"

#include <stdio.h>
#include <unistd.h>

void progress_show(const char *activity, size_t done, size_t total)
{
    if (!isatty(STDERR_FILENO))
        return;
    if (done < total)
        fprintf(stderr, "\r%s %zu%%\033[K", activity, done * 100 / total);
    else
        fputs("\r\033[K", stderr);
}
