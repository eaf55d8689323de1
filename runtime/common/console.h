// The one place where shared code learns which console it is compiled for. It has only what must be
// known at compile time; the rest of a chip's description is its keyon_chip and its keyon_link.
#pragma once

#include <keyon/keyon.h>

// Off a console the limits are the largest of any, so that every driver can run.
#if defined(KEYON_CONSOLE) && defined(__mips__)
enum { KEYON_MOST_VOICES = 24, KEYON_MOST_VOICELESS = 4 };
#else
enum { KEYON_MOST_VOICES = 64, KEYON_MOST_VOICELESS = 3 };
#endif

// Whether this program may hold the engine as well as the client.
#if !defined(KEYON_CONSOLE) || defined(__mips__)
#define KEYON_MAY_HAVE_LOCAL_ENGINE
#endif

// Whether assembly supplies keyon_zero() and keyon_copy_words().
#if defined(KEYON_CONSOLE) && defined(__arm__)
#define KEYON_HAS_OWN_WORD_ROUTINES
#endif
