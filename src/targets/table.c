// A new machine is one entry here.
#include "targets/target.h"
#include "targets/vcs/target.h"

const target *const TARGETS[] = {&VCS_TARGET,
#include "targets/ps1/ps1.h"

                                 const target *const TARGETS[] = {
                                     &PS1_TARGET,
                                     NULL,
                                 };
