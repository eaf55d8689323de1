// Which commands the CD drive is given, and when. The sound test and each SDK's glue pass on the
// interrupts. No call waits, and each request replaces whatever went before.
#pragma once

#include "ps1/cd/port.h"

#include <keyon/drive.h>

enum { KEYON_SECTOR_WORDS = KEYON_SECTOR_BYTES / 4 };

// Its functions are called in the interrupt.
typedef struct keyon_cd_reader {
    // Where a sector's data is to go, or NULL to pass over it. It is asked again if that fails.
    uint32_t *(*place)(uint32_t sector);
    // Optional.
    void (*arrived)(uint32_t sector);
    // Optional. It may start another read, which needs no seek if it follows on.
    void (*finished)(bool has_succeeded);
} keyon_cd_reader;

// Delivers the sectors once each and in order, going back for any that the drive drops.
void keyon_cd_read(uint32_t sector, uint32_t count, const keyon_cd_reader *reader);
// `reader` gets the data that lies between XA sectors. CD audio plays to its track's end at most.
void keyon_cd_play(keyon_disc_audio kind, uint32_t sector, const keyon_cd_reader *reader);
void keyon_cd_pause(void);

// Whether it is neither at work nor coming to rest. If so, others may give the drive commands.
bool keyon_cd_is_at_rest(void);

// A keyon_drive's `filter` and `position`.
void keyon_cd_filter(void *context, uint32_t file, uint32_t channel);
bool keyon_cd_position(void *context, uint32_t *sector);

// ---- For whoever has the interrupts, to call with them held ----

// In the drive's interrupt.
void keyon_cd_on_interrupt(void);
// Call this instead if another handler has taken a KEYON_CD_ERROR.
void keyon_cd_on_error(void);
// At least once a video frame.
void keyon_cd_on_clock(uint32_t elapsed_us);
