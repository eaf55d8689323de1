#pragma once

#include "targets/target.h"

extern const target VCS_TARGET;
