// The game that the sound test and the self-check stand in for.
#pragma once

#include "soundtest/common/soundtest.h"

// Starts the machine, and the driver with what the payload's project needs. It loads no bank.
soundtest *game_start(void);
