// Streams, as one file to add to a game beside keyon_ps1.c.
#ifndef KEYON_CONSOLE
#define KEYON_CONSOLE
#endif

// NOLINTBEGIN(bugprone-suspicious-include)
#include "client/stream_encoder.c"

// That loops over every sample. The rest runs with a cold cache, so as in keyon_ps1.c small is also
// fast. The last option keeps GCC from turning loops into calls of libc.
#if defined(__OPTIMIZE__) && !defined(__clang__)
#pragma GCC optimize("Os", "no-move-loop-invariants", "no-thread-jumps", "schedule-insns",         \
                     "no-tree-loop-distribute-patterns")
#endif
#include "client/stream_drive.c"
#include "client/stream_feeding.c"
#include "client/stream_playlist.c"
#include "client/stream_prefetch.c"
#include "common/stream_format.c"
#include "engine/stream.c"
#include "engine/stream_groups.c"
#include "engine/stream_joins.c"
#include "engine/stream_tracks.c"

// What runs in every tick lies together, so that less of it shares lines of the instruction cache.
#include "client/stream.c"
#include "client/stream_reads.c"
#include "client/stream_uploads.c"
#include "ps1/stream.c"
#include "ps1/stream_position.c"
// NOLINTEND(bugprone-suspicious-include)
