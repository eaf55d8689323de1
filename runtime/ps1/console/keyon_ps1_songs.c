// The song player, as one file to add to a game beside keyon_ps1.c.
#ifndef KEYON_CONSOLE
#define KEYON_CONSOLE
#endif

// The chip's calls are inlined through a constant table, which -Og finds too late to do it.
#if defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && !defined(__clang__)
#pragma GCC optimize("O2")
#endif

// NOLINTBEGIN(bugprone-suspicious-include)
#include "client/song.c"
#include "engine/song.c"
#include "engine/song_curves.c"
#include "engine/song_events.c"
#include "engine/song_stealing.c"
#include "engine/song_voices.c"
#include "ps1/notes.c"
// NOLINTEND(bugprone-suspicious-include)
