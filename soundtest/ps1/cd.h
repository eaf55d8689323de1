// The way to the CD drive for ps1/cd/steering.h, through its registers and its interrupt.
#pragma once

#include "ps1/cd/steering.h"

void cd_start(void);
