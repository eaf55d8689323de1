// The song player, as one file to add to a game beside keyon_ps1.c.
#ifndef KEYON_CONSOLE
#define KEYON_CONSOLE
#endif

// NOLINTBEGIN(bugprone-suspicious-include)
#include "client/song.c"
#include "engine/song.c"
#include "engine/song_events.c"
#include "engine/song_voices.c"
#include "ps1/notes.c"
// NOLINTEND(bugprone-suspicious-include)
