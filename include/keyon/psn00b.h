/* Keyon in a PSn00bSDK game: interrupts, the disc and the memory card. All other calls are as in
 * keyon.h, but for keyon_tick(), which the vertical blank makes.
 *
 * The glue runs after the SDK's own handlers for the vertical blank, the CD drive and DMA, so the
 * game keeps VSyncCallback() and the rest. Streams take the callbacks of IRQ_SPU and DMA_SPU.
 * Interrupts: none of these calls is safe in one. */
#ifndef KEYON_PSN00B_H
#define KEYON_PSN00B_H

#include <keyon/disc.h>
#include <keyon/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In place of keyon_init(), after ResetGraph() and SpuInit(). It supplies the config's lock. */
keyon_result keyon_psn00b_init(keyon *audio, const keyon_config *config);
/* In place of keyon_shutdown(). It gives back every handler, and leaves the drive at rest. */
void keyon_psn00b_shutdown(keyon *audio);

/* ---- The disc ---- */

/* After CdInit(): lists the directory that holds what `keyon build` wrote, such as "\\SOUND", in 24
 * bytes of heap a file. From then on, call the SDK's CD functions only between keyon_take_drive()
 * and keyon_return_drive(), and leave no CdReadyCallback() set. Call it again for a new disc. */
keyon_result keyon_psn00b_open_disc(keyon *audio, const char *directory);

/* Loads a BANKFILE_ from that directory through 8 KiB of heap, and returns when it has. It takes
 * the drive meanwhile, if the game has not. */
keyon_result keyon_psn00b_load_bank(keyon *audio, const char *name);

/* In place of keyon_enable_streams(). `words` is NAME_STREAM_WORDS in the generated header. */
keyon_result keyon_psn00b_enable_streams(keyon *audio, uint32_t *memory, uint32_t words);

/* In place of keyon_enable_disc_audio(). `place_block` may be NULL. It is called in the drive's
 * interrupt for each 2,048 bytes of `interleave-data`, and returns where they go, or NULL to pass
 * over them. They are there when the interrupt ends. */
keyon_result keyon_psn00b_enable_disc_audio(keyon *audio, keyon_disc_player *player,
                                            uint32_t *(*place_block)(uint32_t block));

/* ---- The memory card ---- */

/* The settings as a one-block file of their own; a game with a save file can keep the record of
 * keyon_save_settings() in that. `path` is as for the BIOS, such as "bu00:BASLUS-00000SOUND", and
 * needs InitCARD(), StartCARD(), ChangeClearPAD(0) and _bu_init(). Sound goes on while they wait.
 * The file holds the record twice, so a cut in a save leaves the old settings or the new. `title`
 * is for the card manager: up to 32 letters, digits and spaces. */
keyon_result keyon_psn00b_save_settings(keyon *audio, const char *path, const char *title);
keyon_result keyon_psn00b_load_settings(keyon *audio, const char *path);

#ifdef __cplusplus
}
#endif

#endif
