#pragma once

#include "preview/machine.h"

extern const machine_type PS1_MACHINE;
