// Streams, as one file to add to a game beside keyon_dreamcast.c.
#ifndef KEYON_CONSOLE
#define KEYON_CONSOLE
#endif

// NOLINTBEGIN(bugprone-suspicious-include)
#include "client/stream.c"
#include "client/stream_drive.c"
#include "client/stream_encoder.c"
#include "client/stream_feeding.c"
#include "client/stream_playlist.c"
#include "client/stream_prefetch.c"
#include "client/stream_reads.c"
#include "client/stream_uploads.c"
#include "common/stream_format.c"
#include "dreamcast/stream_link.c"
// NOLINTEND(bugprone-suspicious-include)
