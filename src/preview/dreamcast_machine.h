#pragma once

#include "preview/machine.h"

extern const machine_type DREAMCAST_MACHINE;
