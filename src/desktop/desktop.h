// The runtime on a desktop: the PlayStation's driver and banks, on the SPU model.
#pragma once

#include "desktop/spu_board.h"

#include <keyon/keyon.h>

// The model within a driver that was started with no link in its config.
spu_board *desktop_board(keyon *audio);
