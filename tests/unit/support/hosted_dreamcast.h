// The Dreamcast's ARM program compiled for the host, where the sanitizers can watch it. It takes no
// time, so unlike the preview it is never overloaded.
#pragma once

#include "chips/aica.h"
#include "client/stream_link.h"
#include "dreamcast/aica.h"
#include "preview/machine.h"

typedef struct hosted_dreamcast {
    keyon_aica_bus bus;
    chip_trace trace; // with no times
    uint32_t frames_to_tick;
    keyon_aica driver;
    aica_chip chip;
} hosted_dreamcast;

// Their link_context is a hosted_dreamcast that has been reset.
extern const keyon_link HOSTED_DREAMCAST_LINK;
extern const keyon_stream_link HOSTED_DREAMCAST_STREAM_LINK;

void hosted_dreamcast_reset(hosted_dreamcast *board);
// Runs the driver's tick every 4 ms on the way.
void hosted_dreamcast_render(hosted_dreamcast *board, int16_t *samples, uint32_t frames);
