// The pad and the memory card in the first socket, which share a serial port.
#pragma once

#include "soundtest/common/platform.h"

enum { CARD_FRAME_BYTES = 128 };

// These give PLATFORM_STORE_OK, PLATFORM_STORE_ABSENT or PLATFORM_STORE_DAMAGED, in about 6 ms.
platform_store_result card_read_frame(uint32_t frame, uint8_t *data);
platform_store_result card_write_frame(uint32_t frame, const uint8_t *data);
