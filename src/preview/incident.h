// Something that went wrong in a preview, for whoever explains it to the user. Freestanding.
#pragma once

#include "player/event.h"

typedef enum incident_kind {
    INCIDENT_NO_VOICE,
    INCIDENT_NO_SPARE_VOICE,
    INCIDENT_AT_LIMIT,
    INCIDENT_NO_BANK,
    INCIDENT_NO_RING,
    INCIDENT_NO_SONG_PLAYER,
    INCIDENT_DISC_IN_USE,
    INCIDENT_REFUSED_BY_OVERLOAD,
    INCIDENT_DROPPED_BY_OVERLOAD,
    // A stream ran dry:
    INCIDENT_GAME_HAD_DRIVE,
    INCIDENT_DISC_AUDIO_HAD_DRIVE,
    INCIDENT_BAD_SECTORS,
    INCIDENT_QUEUED_LATE,
    INCIDENT_DRIVE_TOO_SLOW,
    INCIDENT_FED_TOO_SLOWLY,
    INCIDENT_CALL_FAILED,
    INCIDENT_KIND_COUNT,
} incident_kind;

typedef struct incident {
    incident_kind kind;
    uint32_t at_ms;
    const scene_event *event; // the call, or the one that started the sound; NULL if unknown
    int32_t sound;            // its index in the project, or -1
    uint32_t result;          // a failed call's keyon_result
} incident;

// `hear` is optional, and may inspect the machine.
typedef struct incident_listener {
    void (*hear)(void *context, const incident *what);
    void *context;
} incident_listener;

static inline void incident_tell(const incident_listener *listener, incident what)
{
    if (listener->hear)
        listener->hear(listener->context, &what);
}
