// Streams, as one file to add to a game beside keyon_ps1.c.
#ifndef KEYON_CONSOLE
#define KEYON_CONSOLE
#endif

// NOLINTBEGIN(bugprone-suspicious-include)
#include "client/stream.c"
#include "client/stream_encoder.c"
#include "client/stream_feeding.c"
#include "client/stream_playlist.c"
#include "client/stream_reads.c"
#include "client/stream_uploads.c"
#include "common/stream_format.c"
#include "engine/stream.c"
#include "engine/stream_groups.c"
#include "engine/stream_tracks.c"
#include "ps1/stream.c"
#include "ps1/stream_position.c"
// NOLINTEND(bugprone-suspicious-include)
