// Runs a console's self-checks, on the screen, pad and serial port of common/platform.h.
//
// The code on the screen is kept up to date, so it tells how far a machine got if it hangs. The
// serial port gets "@check NAME pass|fail|not-run [VALUE]" for each check, and "@code CODE" before
// the first listening check and at the end.
#pragma once

#include "soundtest/check/list.h"

// It may take seconds, but every wait in it has a bound. A listening check plays its sound to the
// end and returns a pass, and then the owner is asked. Any other result of it stands.
typedef check_result check_function(void *context);

typedef struct check_program {
    const char *machine_title;
    const check_list *list;           // with the listening checks last
    check_function *const *functions; // one for each of its items
    void *context;
} check_program;

// Runs the checks from `first` on, and fills in their results. The earlier ones are only shown.
void check_run(const check_program *program, uint32_t first, check_result results[CHECK_MOST]);

// Runs every check and prints @END. After that a button repeats the listening checks.
_Noreturn void check_main(const check_program *program);
