// Which commands the CD drive is given, and when. The sound test and each SDK's glue supply the way
// to the drive. No call waits, and each request replaces whatever went before.
#pragma once

#include <keyon/drive.h>

enum { KEYON_SECTOR_WORDS = KEYON_SECTOR_BYTES / 4 };

// Its functions are called in the interrupt.
typedef struct keyon_cd_reader {
    // Where a sector's data is to go, or NULL to pass over it.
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

// ---- For the way to the drive, which calls these with interrupts held ----

typedef enum keyon_cd_answer {
    KEYON_CD_SECTOR_READY = 1,
    KEYON_CD_COMPLETE,
    KEYON_CD_ACCEPTED,
    KEYON_CD_TRACK_ENDED,
    KEYON_CD_ERROR
} keyon_cd_answer;

enum { KEYON_CD_RESPONSE_BYTES = 8 };

// Whether the data must be asked for if the answer in hand is a sector.
bool keyon_cd_wants_sector(void);
// Once the drive's interrupt has been acknowledged.
void keyon_cd_on_answer(keyon_cd_answer answer, const uint8_t response[KEYON_CD_RESPONSE_BYTES]);
// At least once a video frame.
void keyon_cd_on_clock(uint32_t elapsed_us);

// And defines these.
void keyon_cd_send(uint8_t command, const uint8_t *parameters, uint32_t count);
void keyon_cd_take_words(uint32_t *to, uint32_t count);
