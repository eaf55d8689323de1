#include "targets/sampled/stream_file.h"

#include "base/bytes.h"

#include <math.h>

uint32_t stream_file_format(sample_codec codec)
{
    static const uint32_t FORMATS[] = {[SAMPLE_SPU] = KEYON_SPU_ADPCM,
                                       [SAMPLE_AICA] = KEYON_AICA_ADPCM,
                                       [SAMPLE_PCM16] = KEYON_PCM16,
                                       [SAMPLE_PCM8] = KEYON_PCM8};
    return FORMATS[codec];
}

// Differs from file to file, so that a sector of another, or of an older build, is noticed.
static uint32_t key_of(const sample *encoded, const keyon_track *track)
{
    const uint32_t layout[] = {track->part_sectors, track->loop_start, track->loop_copies};
    uint32_t key = keyon_checksum(0, layout, G_N_ELEMENTS(layout));
    for (int channel = 0; channel < encoded->channels; channel++)
        key = keyon_checksum(key, (const uint32_t *)encoded->data[channel], encoded->bytes / 4);
    return key;
}

// Longer parts halve the number of uploads, which can be most of what a stereo stream costs.
// A small ring has no room for them.
static uint32_t choose_part_sectors(const sample *encoded, uint32_t ring_bytes)
{
    enum { LEAST_RING_BYTES = 64 * 1024 };
    bool is_worth_it = encoded->channels == 2 && ring_bytes >= LEAST_RING_BYTES;
    return is_worth_it ? KEYON_MOST_PART_SECTORS : 1;
}

// Each return to the start of a loop costs a seek, so a short one is stored several times over.
static uint32_t count_loop_copies(const sample *encoded)
{
    const double least_seconds = 4;
    if (!encoded->loop_end)
        return 0;
    return (uint32_t)ceil(least_seconds * encoded->rate /
                          (double)(encoded->loop_end - encoded->loop_start));
}

keyon_track stream_file_track(const sample *encoded, const keyon_sample *record,
                              uint32_t ring_bytes, bool has_costly_uploads)
{
    keyon_track track = {
        .format = stream_file_format(encoded->codec),
        .channels = record->channels,
        .part_sectors = has_costly_uploads ? choose_part_sectors(encoded, ring_bytes) : 1,
        .frames = record->frames,
        .loop_start = record->loop_start,
        .loop_copies = count_loop_copies(encoded),
        .loop_repeats = record->loop_repeats,
        .rate = MAX(record->rate, KEYON_LEAST_TRACK_RATE),
        .gain = record->gain,
    };
    if (!keyon_track_loops(&track)) {
        double audible = (double)encoded->shape.frames * encoded->rate / encoded->shape.rate;
        track.frames = (uint32_t)round_up(track.frames, keyon_block_of(track.format).frames);
        track.padding = (uint32_t)MAX(0, round(track.frames - audible));
    }
    track.key = key_of(encoded, &track);
    return track;
}

// Copies a channel's bytes from `from` on, going round the loop after the end.
static void copy_audio(uint8_t *to, const sample *encoded, const keyon_track *track, size_t channel,
                       size_t from, size_t bytes)
{
    size_t loop = keyon_stream_bytes(track->format, track->loop_start);
    if (from >= encoded->bytes)
        from = loop + (from - loop) % (encoded->bytes - loop);
    for (size_t run; bytes; to += run, bytes -= run, from = loop) {
        run = MIN(bytes, encoded->bytes - from);
        memcpy(to, encoded->data[channel] + from, run);
    }
}

GBytes *stream_file_bytes(const sample *encoded, const keyon_track *track)
{
    size_t audio_bytes = keyon_part_audio_bytes(track->part_sectors);
    size_t part_bytes = audio_bytes + KEYON_TRAILER_BYTES;
    size_t bytes = keyon_track_loops(track)
                       ? keyon_stream_bytes(track->format, keyon_stored_frames(track))
                       : encoded->bytes;
    size_t parts = round_up(bytes, audio_bytes) / audio_bytes * encoded->channels;
    uint8_t *file = g_malloc0_n(parts, part_bytes);
    for (size_t index = 0; index < parts; index++) {
        size_t chunk = index / encoded->channels, channel = index % encoded->channels;
        size_t done = chunk * audio_bytes;
        uint8_t *part = file + index * part_bytes;
        keyon_stream_trailer *trailer = (keyon_stream_trailer *)(part + audio_bytes);
        copy_audio(part, encoded, track, channel, done, MIN(audio_bytes, bytes - done));
        if (chunk < encoded->restarts)
            memcpy(trailer->run_up, encoded->run_ups[channel] + chunk * KEYON_RUN_UP_BYTES,
                   KEYON_RUN_UP_BYTES);
        trailer->opening = keyon_part_opening(part);
        trailer->tag = track->key + (uint32_t)index;
    }
    return g_bytes_new_take(file, parts * part_bytes);
}
