// The CD drive, run from its interrupt. No call waits, and each replaces whatever went before.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CD_SECTOR_BYTES = 2048 };

// Its functions are called in the interrupt.
typedef struct cd_reader {
    // Where a sector's data is to go, or NULL to pass over it.
    uint32_t *(*place)(uint32_t sector);
    void (*arrived)(uint32_t sector);
    // Optional. It may start another read, which needs no seek if it follows on.
    void (*finished)(bool has_succeeded);
} cd_reader;

void cd_start(void);

// Delivers the sectors once each and in order, going back for any that the drive drops.
void cd_read(uint32_t sector, uint32_t count, const cd_reader *reader);
// `reader` gets the data that lies between the XA sectors.
void cd_play_xa(uint32_t sector, const cd_reader *reader);
// To the end of the track at most.
void cd_play_audio(uint32_t sector);
void cd_filter(uint32_t file, uint32_t channel);
void cd_pause(void);

// Whether it is neither at work nor coming to rest.
bool cd_is_at_rest(void);
// The sector that playing has reached, or 0 until the seek is over.
uint32_t cd_position(void);
