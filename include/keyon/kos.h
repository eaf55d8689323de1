/* Keyon in a KallistiOS game: a lock, the tick, and banks and streams from files. All other calls
 * are as in keyon.h, but for keyon_tick(), which a thread makes. They are safe in any thread, and
 * not in an interrupt.
 *
 * The driver replaces the ARM's program, so do not use snd_init(), snd_sfx_*, snd_stream_* or the
 * players that are built on them. */
#ifndef KEYON_KOS_H
#define KEYON_KOS_H

#include <keyon/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place of keyon_init(). It supplies the config's lock, and starts the thread that ticks. */
keyon_result keyon_kos_init(keyon *audio, const keyon_config *config);
/* In place of keyon_shutdown(). It returns once its threads have ended. */
void keyon_kos_shutdown(keyon *audio);

/* Lists the directory that holds what `keyon build` wrote, such as "/cd/sound" or "/rd", and starts
 * the thread that reads streams. The case of names does not matter. The game may read its own files
 * at any time; keyon_take_drive() spares a long load the seeks to and from the music.
 * Call it once. */
keyon_result keyon_kos_open_directory(keyon *audio, const char *directory);

/* Loads a BANKFILE_ from that directory through 32 KiB of heap, and returns when it has. */
keyon_result keyon_kos_load_bank(keyon *audio, const char *name);

#ifdef __cplusplus
}
#endif

#endif
