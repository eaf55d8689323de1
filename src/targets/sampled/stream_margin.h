// What a stream's buffers let it get through: a busy drive, and other streams' turns at it.
#pragma once

#include "common/stream_format.h"

typedef struct stream_buffers {
    uint32_t ring_bytes, main_bytes; // for each stream
} stream_buffers;

// From the moment the game takes the drive until it is back at the stream, at the worst moment once
// the buffers have filled.
double stream_survival_seconds(stream_buffers buffers, const keyon_track *track);

// Whether the drive can keep `count` such streams fed, wherever they are on the disc.
bool stream_can_play_at_once(stream_buffers buffers, const keyon_track *track, uint32_t count,
                             uint32_t drive_sectors_per_second);
