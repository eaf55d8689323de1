#pragma once

#include "targets/target.h"

extern const target BBC_TARGET;
