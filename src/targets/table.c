// A new machine is one entry here, in the order of machine_id.
#include "targets/bbc/program.h"
#include "targets/dreamcast/dreamcast.h"
#include "targets/ps1/ps1.h"
#include "targets/vcs/program.h"

const target *const TARGETS[] = {
    &PS1_TARGET, &DREAMCAST_TARGET, &VCS_TARGET, &BBC_TARGET, NULL,
};
