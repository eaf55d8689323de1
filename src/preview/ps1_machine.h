#pragma once

#include "preview/machine.h"

enum { PS1_DISC_SECTORS_PER_SECOND = 150 }; // at double speed

extern const machine_type PS1_MACHINE;
