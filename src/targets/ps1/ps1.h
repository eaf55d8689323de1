// The PlayStation as a target.
#pragma once

#include "targets/target.h"

extern const target PS1_TARGET;
