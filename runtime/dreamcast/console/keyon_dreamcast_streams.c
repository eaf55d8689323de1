// Streams, as one file to add to a game beside keyon_dreamcast.c.
#ifndef KEYON_CONSOLE
#define KEYON_CONSOLE
#endif

// NOLINTBEGIN(bugprone-suspicious-include)
#include "client/stream.c"
#include "client/stream_encoder.c"
#include "client/stream_feeding.c"
#include "client/stream_orders.c"
#include "client/stream_reads.c"
#include "client/stream_uploads.c"
#include "common/stream_format.c"
// NOLINTEND(bugprone-suspicious-include)

#include "dreamcast/console/g2.h"
#include "dreamcast/format.h"

static keyon_stream_shared *find_shared(keyon_client *client, keyon_streams *streams)
{
    (void)streams;
    const keyon_aica_header *header = (const void *)(KEYON_G2_SOUND_RAM + KEYON_AICA_HEADER);
    return (keyon_stream_shared *)(KEYON_G2_SOUND_RAM + keyon_read_word(client, &header->streams));
}

const keyon_stream_link KEYON_CONSOLE_STREAM_LINK = {
    .formats = KEYON_AICA_STREAM_FORMATS,
    .tail_bytes = KEYON_CHUNK_BYTES,
    .open = find_shared,
};
