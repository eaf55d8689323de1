// A new machine is one entry here.
#include "targets/target.h"

const target *const TARGETS[] = {
    NULL,
};
