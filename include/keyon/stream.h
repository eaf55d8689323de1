/* Streams: long sounds that pass through a ring in sound RAM, from the disc or from the game.
 * A stream is played, faded, paused and stopped like any other sound; this header has the rest.
 * A game that does not call keyon_enable_streams() links none of it. */
#ifndef KEYON_STREAM_H
#define KEYON_STREAM_H

#include <keyon/drive.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KEYON_MOST_STREAMS 4
#define KEYON_LEAST_STREAM_MAIN_RAM (16 * 1024)

/* The memory for `count` streams that each have a buffer of `main_ram` bytes. */
#define KEYON_STREAM_WORDS(count, main_ram) ((4096 + (count) * (main_ram)) / 4)

/* A zeroed field means its default. */
typedef struct keyon_stream_config {
    /* Main RAM: NAME_STREAM_WORDS in the generated header. Any more lengthens the buffers. */
    uint32_t *memory;
    uint32_t words;

    /* PlayStation: the game calls the two interrupt entry points below. This needs `lock` in the
     * driver's config. Default: keyon_tick() polls, and makes one upload a call. */
    bool uses_interrupts;

    /* For Keyon's own previews, and not part of the API: leave it zero. */
    const struct keyon_stream_link *link;
} keyon_stream_config;

/* Call it once, after keyon_init(). Streams from the disc also need keyon_set_drive(). */
keyon_result keyon_enable_streams(keyon *audio, const keyon_stream_config *config);

/* PlayStation: for the SPU's interrupt and the end of a transfer on DMA channel 4. The game's
 * handler acknowledges I_STAT and the DMA interrupt register first. Neither waits for DMA. */
void keyon_spu_interrupt(keyon *audio);
void keyon_dma_interrupt(keyon *audio);

/* ---- Streams from the disc ---- */

/* The stream is silent until the drive has fetched the new place. It lands on the last point
 * at or before it where decoding can start, which its status then gives. */
keyon_result keyon_seek(keyon *audio, keyon_handle stream, uint32_t sample);
keyon_result keyon_seek_ms(keyon *audio, keyon_handle stream, uint32_t ms);

/* Has the stream go on to another `mode: stream` sound, with no gap. If the two differ in format,
 * channels, rate or level, it holds the voices of both for a moment. An endless loop ends with its
 * present pass, or with a later one if the drive could not fetch the sound in time. One sound can
 * wait; queueing another replaces it, or follows it if it is too late for that. The handle stays
 * the same, and its status tells which sound is playing. */
keyon_result keyon_queue_stream(keyon *audio, keyon_handle stream, uint32_t sound);

typedef struct keyon_stream_status {
    uint32_t buffered_ms, capacity_ms; /* the ring and main RAM together, at the present speed */
    bool is_waiting;                   /* silent for want of data: starting, seeking or run dry */
    uint32_t wraps;                    /* of the ring, since it started or last sought */
    uint32_t bad_reads;                /* that failed or gave the wrong sector, and were repeated */
} keyon_stream_status;

/* False, with `status` zeroed, unless the sound or port is a stream that has been given a ring. */
bool keyon_get_stream_status(keyon *audio, keyon_handle stream, keyon_stream_status *status);

/* ---- Streams that the game feeds ---- */

typedef enum keyon_stream_format {
    KEYON_PCM16,     /* signed; the PlayStation encodes both kinds of PCM as it is fed */
    KEYON_PCM8,      /* signed */
    KEYON_SPU_ADPCM, /* PlayStation only: blocks of 28 samples, whose flags are ignored */
    KEYON_AICA_ADPCM /* Dreamcast only: two samples a byte */
} keyon_stream_format;

typedef struct keyon_stream_source {
    keyon_stream_format format;
    uint32_t rate;     /* 1,000 to 88,000 Hz */
    uint32_t channels; /* 1 or 2 */
    keyon_handle bus;  /* default: KEYON_BUS_MUSIC */
} keyon_stream_source;

/* The `sound` in such a stream's status. */
#define KEYON_FED_SOUND 0xFFFFFFFEu

/* As keyon_play(). It needs a loaded bank whose project has `streams:`, and plays at full level,
 * without the project's headroom. KEYON_NO_HANDLE also means a source that the chip cannot play. */
keyon_handle keyon_open_stream(keyon *audio, const keyon_stream_source *source,
                               const keyon_play_options *options);

/* How many samples a channel the stream would take now. None while its status is pending. */
uint32_t keyon_get_stream_room(keyon *audio, keyon_handle stream);

/* Both copy what there is room for, and return that number of samples a channel. ADPCM is taken in
 * whole blocks or bytes. `right` is ignored for mono; only PCM can be interleaved. */
uint32_t keyon_feed_stream(keyon *audio, keyon_handle stream, const void *left, const void *right,
                           uint32_t samples);
uint32_t keyon_feed_stream_interleaved(keyon *audio, keyon_handle stream, const void *buffer,
                                       uint32_t samples);

/* There is no more: the stream ends once it has played what it was fed. */
keyon_result keyon_finish_stream(keyon *audio, keyon_handle stream);

#ifdef __cplusplus
}
#endif

#endif
