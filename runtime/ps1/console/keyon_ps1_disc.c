// XA and CD audio, as one file to add to a game beside keyon_ps1.c.
#ifndef KEYON_CONSOLE
#define KEYON_CONSOLE
#endif

#include "ps1/disc_audio.c" // NOLINT(bugprone-suspicious-include)
