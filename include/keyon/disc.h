/* PlayStation: sounds that the CD drive plays by itself, which are those of `mode: xa` and
 * `mode: cdda`. They are played, faded, paused and stopped like any other, one at a time, and take
 * no voice. Pitch and speed do not affect them, and streams get no data while one plays.
 * Interrupts: as in keyon.h; keyon_enable_disc_audio() is not safe in one. */
#ifndef KEYON_DISC_H
#define KEYON_DISC_H

#include <keyon/drive.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The player's state. It must stay in place until keyon_shutdown(). */
typedef union keyon_disc_player {
    uint64_t alignment;
    unsigned char opaque[128 + 24 * sizeof(void *)];
} keyon_disc_player;

/* Call it once, after keyon_init(). It also needs keyon_set_drive(), with `play`, `filter` and
 * `position`. A game that never calls it links none of the player. */
keyon_result keyon_enable_disc_audio(keyon *audio, keyon_disc_player *player);

/* Has `track` go on as another XA or CD audio sound, from the same time within it. Between sounds
 * of one `interleave` that takes no seek. The handle, its properties and its bus stay the same. */
keyon_result keyon_switch_track(keyon *audio, keyon_handle track, uint32_t sound);

/* For the game's drive, when a data sector arrives while XA plays: whether it is part of the
 * playing sound's `interleave-data`, and if so which 2,048 bytes of that file it holds. A block can
 * come again after a pause or a loop. */
bool keyon_get_xa_block(const keyon_disc_player *player, uint32_t sector, uint32_t *block);

#ifdef __cplusplus
}
#endif

#endif
