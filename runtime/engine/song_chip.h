// What the song player needs of a chip. A song's compiler knows when each note ends and silences
// its voice ahead of the next, so these neither wait for silence nor watch for it.
#pragma once

#include "engine/engine.h"

typedef struct keyon_note_chip {
    // Starts the voice's sample with its level, pan, rate and sends at the end of this tick, even
    // if it is sounding. `envelope` is the chip's two registers, the first in the low half.
    void (*strike)(keyon_engine *engine, keyon_voice *voice, uint32_t envelope);
    // Optional: starts the voices that were struck now, ahead of the rest of a slow tick's work.
    void (*hasten)(keyon_engine *engine);
    void (*update)(keyon_engine *engine, keyon_voice *voice); // level, pan and rate
    // A damped note falls as fast as does not click; any other by its envelope.
    void (*release)(keyon_engine *engine, keyon_voice *voice, bool is_damped);
    int32_t most_updates; // for a song in one tick, or twice as many in a slow game's
} keyon_note_chip;

#ifdef KEYON_CONSOLE
extern const keyon_note_chip KEYON_CONSOLE_NOTE_CHIP;
#define KEYON_NOTE_CHIP(player) (&KEYON_CONSOLE_NOTE_CHIP)
#else
#define KEYON_NOTE_CHIP(player) ((player)->chip)
#endif
