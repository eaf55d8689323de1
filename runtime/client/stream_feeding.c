// Streams that the game feeds. Its data is copied into chunks, as if it had come from the disc.
#include "client/stream.h"

enum { LEAST_HERTZ = 1000, MOST_HERTZ = 88000, SPU_BLOCK_BYTES = 16, SPU_FLAGS_AT = 1 };

// What is still to be taken of the data that the game has passed.
typedef struct fed_data {
    const uint8_t *channels[2];
    uint32_t spacing; // of PCM: 2 if the channels are interleaved
} fed_data;

keyon_handle keyon_open_stream(keyon *audio, const keyon_stream_source *source,
                               const keyon_play_options *options)
{
    keyon_client *client = keyon_client_of(audio);
    keyon_handle bus = source->bus ? source->bus : KEYON_BUS_MUSIC;
    uint32_t format = source->format, encoded_from = 0;
    if (!client->streams || format > KEYON_AICA_ADPCM || source->channels - 1 > 1 ||
        source->rate < LEAST_HERTZ || source->rate > MOST_HERTZ || !keyon_is_bus(bus))
        return KEYON_NO_HANDLE;
    uint32_t formats = KEYON_STREAM_LINK(client->streams)->formats;
    if (format <= KEYON_PCM8 && !(formats >> format & 1)) {
        encoded_from = format + 1;
        format = KEYON_SPU_ADPCM;
    }
    if (!(formats >> format & 1))
        return KEYON_NO_HANDLE;

    keyon_command command;
    keyon_zero(&command, sizeof command);
    command.op = KEYON_OP_PLAYER + KEYON_KIND_STREAM;
    command.detail = KEYON_STREAM_OPEN;
    command.values[KEYON_PLAY_SOUND] = source->rate | format << KEYON_SOURCE_FORMAT_SHIFT |
                                       (source->channels - 1) << KEYON_SOURCE_STEREO_SHIFT |
                                       (bus - KEYON_BUS(0)) << KEYON_SOURCE_BUS_SHIFT |
                                       encoded_from << KEYON_SOURCE_ENCODED_SHIFT;
    if (!keyon_add_play_options(client, command.values, options))
        return KEYON_NO_HANDLE;
    return keyon_send_play(client, &command);
}

static keyon_streamer *find_open_streamer(keyon_client *client, keyon_handle stream)
{
    keyon_streamer *streamer = keyon_find_streamer(client, stream);
    bool is_open = streamer && streamer->playlist.source && streamer->chunks.capacity &&
                   !streamer->is_closed && !streamer->is_being_fed && !streamer->is_outdated;
    return is_open ? streamer : NULL;
}

static bool is_encoded(const keyon_streamer *streamer)
{
    return streamer->playlist.source >> KEYON_SOURCE_ENCODED_SHIFT;
}

static uint32_t given_format(const keyon_streamer *streamer)
{
    return is_encoded(streamer) ? (streamer->playlist.source >> KEYON_SOURCE_ENCODED_SHIFT) - 1
                                : streamer->chunks.format;
}

static uint32_t room_in(const keyon_streamer *streamer)
{
    return streamer
               ? keyon_streamer_room(streamer) * streamer->chunks.chunk_frames - streamer->filled
               : 0;
}

uint32_t keyon_get_stream_room(keyon *audio, keyon_handle stream)
{
    keyon_client *client = keyon_client_of(audio);
    uint32_t lock = keyon_lock(client);
    uint32_t room = room_in(find_open_streamer(client, stream));
    keyon_unlock(client, lock);
    return room;
}

// The bytes of one channel's `frames`, in any format.
static uint32_t bytes_of(uint32_t format, uint32_t frames)
{
    if (format == KEYON_SPU_ADPCM)
        return frames / KEYON_ENCODER_FRAMES * SPU_BLOCK_BYTES;
    return format == KEYON_PCM16 ? 2 * frames : format == KEYON_PCM8 ? frames : frames / 2;
}

static void copy_bytes(uint8_t *to, const uint8_t *from, uint32_t count)
{
    uint32_t done = ((uintptr_t)to | (uintptr_t)from) % 4 ? 0 : count & ~3u;
    if (done)
        keyon_copy_words((uint32_t *)to, (const uint32_t *)from, done / 4);
    for (; done < count; done++)
        to[done] = from[done];
}

static void encode_pcm(keyon_streamer *streamer, uint32_t channel, uint8_t *audio,
                       const fed_data *data, uint32_t frames)
{
    keyon_spu_encoder *encoder = &streamer->encoders[channel];
    const uint8_t *from = data->channels[channel];
    bool is_wide = given_format(streamer) == KEYON_PCM16;
    uint8_t *block = audio + bytes_of(KEYON_SPU_ADPCM, streamer->filled);
    for (uint32_t held = streamer->filled % KEYON_ENCODER_FRAMES; frames; frames--) {
        encoder->pcm[held++] = (int16_t)(is_wide ? from[0] | from[1] << 8 : from[0] << 8);
        from += data->spacing << is_wide;
        if (held == KEYON_ENCODER_FRAMES) {
            keyon_spu_encode(encoder, block);
            block += SPU_BLOCK_BYTES;
            held = 0;
        }
    }
}

static void copy_channel(const keyon_streamer *streamer, uint8_t *to, const uint8_t *from,
                         uint32_t spacing, uint32_t frames)
{
    uint32_t bytes = bytes_of(streamer->chunks.format, frames);
    if (spacing == 1) {
        copy_bytes(to, from, bytes);
    } else if (streamer->chunks.format == KEYON_PCM16) {
        for (uint32_t at = 0; at < bytes; at += 2, from += 4) {
            to[at] = from[0];
            to[at + 1] = from[1];
        }
    } else {
        for (uint32_t at = 0; at < bytes; at++, from += 2)
            to[at] = *from;
    }
    for (uint32_t at = SPU_FLAGS_AT; streamer->chunks.format == KEYON_SPU_ADPCM && at < bytes;
         at += SPU_BLOCK_BYTES)
        to[at] = 0;
}

// The chunk must have room for `frames`.
static void fill_chunk(keyon_streamer *streamer, uint8_t *chunk, fed_data *data, uint32_t frames)
{
    for (uint32_t channel = 0; channel < streamer->chunks.channels; channel++) {
        uint8_t *audio = chunk + channel * streamer->chunks.part_bytes;
        if (is_encoded(streamer))
            encode_pcm(streamer, channel, audio, data, frames);
        else
            copy_channel(streamer, audio + bytes_of(streamer->chunks.format, streamer->filled),
                         data->channels[channel], data->spacing, frames);
        data->channels[channel] += bytes_of(given_format(streamer), frames) * data->spacing;
    }
    streamer->filled += frames;
}

static void push_filled(keyon_streamer *streamer)
{
    keyon_streamer_push(
        streamer,
        (keyon_chunk_range){0, bytes_of(streamer->chunks.format, streamer->filled), false});
    streamer->fetched += streamer->filled;
    streamer->filled = 0;
}

// Copying and encoding take long, so they are done outside the lock.
static uint32_t take_data(keyon_client *client, keyon_handle stream, fed_data data, uint32_t frames)
{
    uint32_t lock = keyon_lock(client), taken = 0;
    keyon_streamer *streamer = find_open_streamer(client, stream);
    uint32_t format = streamer ? given_format(streamer) : KEYON_PCM16;
    frames = keyon_min(frames, room_in(streamer));
    frames -= frames % (format == KEYON_SPU_ADPCM    ? KEYON_ENCODER_FRAMES
                        : format == KEYON_AICA_ADPCM ? 2
                                                     : 1);
    if (streamer && !data.spacing) {
        data.spacing = streamer->chunks.channels;
        data.channels[1] = data.channels[0] + bytes_of(format, 1);
        frames = format > KEYON_PCM8 && streamer->chunks.channels == 2 ? 0 : frames;
    }
    while (taken < frames && data.channels[streamer->chunks.channels - 1]) {
        uint32_t part = keyon_min(frames - taken, streamer->chunks.chunk_frames - streamer->filled);
        uint8_t *chunk = keyon_streamer_next_chunk(streamer);
        streamer->is_being_fed = true;
        keyon_unlock(client, lock);
        fill_chunk(streamer, chunk, &data, part);
        lock = keyon_lock(client);
        streamer->is_being_fed = false;
        if (streamer->filled == streamer->chunks.chunk_frames)
            push_filled(streamer);
        taken += part;
    }
    keyon_unlock(client, lock);
    return taken;
}

uint32_t keyon_feed_stream(keyon *audio, keyon_handle stream, const void *left, const void *right,
                           uint32_t samples)
{
    return take_data(keyon_client_of(audio), stream, (fed_data){{left, right}, 1}, samples);
}

uint32_t keyon_feed_stream_interleaved(keyon *audio, keyon_handle stream, const void *buffer,
                                       uint32_t samples)
{
    return take_data(keyon_client_of(audio), stream, (fed_data){{buffer, NULL}, 0}, samples);
}

// Pads the last block with silence, or for the AICA's ADPCM with codes that stay where they are.
static void fill_last_block(keyon_streamer *streamer)
{
    static const uint32_t SILENCE[KEYON_ENCODER_FRAMES / 2], HOLD[] = {KEYON_AICA_ADPCM_HOLD};
    const uint8_t *padding =
        (const uint8_t *)(streamer->chunks.format == KEYON_AICA_ADPCM ? HOLD : SILENCE);
    uint32_t block = keyon_block_of(streamer->chunks.format).frames;
    fill_chunk(streamer, keyon_streamer_next_chunk(streamer), &(fed_data){{padding, padding}, 1},
               (block - streamer->filled % block) % block);
}

keyon_result keyon_finish_stream(keyon *audio, keyon_handle stream)
{
    keyon_client *client = keyon_client_of(audio);
    uint32_t lock = keyon_lock(client);
    keyon_streamer *streamer = find_open_streamer(client, stream);
    bool is_known = keyon_find_streamer(client, stream);
    if (streamer && streamer->filled) {
        fill_last_block(streamer);
        push_filled(streamer);
    }
    if (streamer)
        streamer->is_closed = streamer->needs_tail = true;
    keyon_unlock(client, lock);
    if (streamer)
        return KEYON_OK;
    // A stream that has no ring yet cannot have been fed anything, so it is simply stopped.
    return is_known ? KEYON_ERROR_ARGUMENT : keyon_stop(audio, stream, 0);
}
