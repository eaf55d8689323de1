#pragma once

#include "soundtest/check/list.h"

extern const check_list VCS_CHECKS;
