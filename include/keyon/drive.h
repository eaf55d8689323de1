/* The disc drive stays the game's. Keyon uses it through the calls below, for streams, XA and CD
 * audio, and hands it back whenever the game asks. */
#ifndef KEYON_DRIVE_H
#define KEYON_DRIVE_H

#include <keyon/keyon.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What the game supplies ---- */

#define KEYON_SECTOR_BYTES 2048

typedef enum keyon_drive_state {
    KEYON_DRIVE_IDLE,  /* the last request is over, and its buffer will not be written again */
    KEYON_DRIVE_BUSY,  /* seeking, reading, playing or coming to rest */
    KEYON_DRIVE_FAILED /* as idle, but the request ended in an error */
} keyon_drive_state;

typedef enum keyon_disc_audio { KEYON_DISC_XA, KEYON_DISC_CDDA } keyon_disc_audio;

/* None of these may wait for the drive. Keyon calls them under its lock, from its tick, its
 * interrupt entry points and the calls below, and starts a request only when the drive is not busy.
 * Sector numbers are the game's own: Keyon only adds to what `find` gave. */
typedef struct keyon_drive {
    void *context;
    /* The longest time from a request to its first sector. Default: 500. */
    uint32_t seek_ms;

    /* The first sector of a file that `keyon build` wrote, such as "THEME.KST". It is called when
     * a sound starts, even while the game has the drive, so answer from a table in memory. */
    bool (*find)(void *context, const char *name, uint32_t *sector);
    /* Starts reading into `buffer`, which is aligned to 32 bytes. False means "not now". */
    bool (*read)(void *context, uint32_t sector, uint32_t count, void *buffer);
    /* `sectors` gets how many of the last read's are in the buffer so far. A drive that cannot
     * tell gives 0 until all of them are. One that was idle for keyon_service_drive() may be busy
     * again as it comes to rest: that holds up keyon_take_drive(), but not the next request. */
    keyon_drive_state (*poll)(void *context, uint32_t *sectors);
    /* Ends the read or the audio early. The drive is busy until it has. */
    void (*pause)(void *context);

    /* The rest is for XA and CD audio, and may be NULL in a game that has neither. */

    /* Plays from `sector` until paused: XA at double speed, through the filter, and CD audio at
     * single speed. Data sectors among the XA are the game's own, to take as they pass. */
    bool (*play)(void *context, keyon_disc_audio kind, uint32_t sector);
    /* Chooses the XA that is heard, before a play or in the course of one. */
    void (*filter)(void *context, uint32_t file, uint32_t channel);
    /* The sector that the last play has reached. False until its seek is over. */
    bool (*position)(void *context, uint32_t *sector);
} keyon_drive;

/* Call it once, after keyon_init(). `drive` must last until keyon_shutdown(). */
void keyon_set_drive(keyon *audio, const keyon_drive *drive);

/* Optional: call it the moment a read has ended, as from the drive's interrupt. If Keyon wants
 * more it calls `read` before returning, and when that carries on from the last sector the drive
 * need not stop. Otherwise the next read waits for a tick. */
void keyon_service_drive(keyon *audio);

/* ---- Sharing it ---- */

#define KEYON_UNLIMITED_MS 0xFFFFFFFFu

/* How much longer the game can have the drive before anything falls silent, with the seeks back
 * allowed for. It is 0 while XA or CD audio plays, and KEYON_UNLIMITED_MS if nothing needs it. */
uint32_t keyon_get_drive_ms(keyon *audio);

/* Stops Keyon's use of the drive, and returns whether it has come to rest; call it until it has.
 * Streams play on from their buffers. XA and CD audio pause, and later resume where they were. */
bool keyon_take_drive(keyon *audio);
void keyon_return_drive(keyon *audio);

#ifdef __cplusplus
}
#endif

#endif
