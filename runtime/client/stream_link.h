// What a machine adds to its link for streams.
#pragma once

#include "client/client.h"
#include "common/stream_protocol.h"

typedef struct keyon_streams keyon_streams;

// A run of one channel's audio, bound for its ring. Address, data and size are word-aligned. The
// size may be rounded up to 64 at both ends of the transfer: there is room for that.
typedef struct keyon_stream_piece {
    uint32_t address;
    uint8_t *data;
    uint32_t bytes;
    bool starts_ring, ends_ring;
    bool ends_abruptly; // new voices take over after it, so its last sample must not linger
} keyon_stream_piece;

// Its functions are called under the lock.
typedef struct keyon_stream_link {
    uint32_t formats;    // a bit for each keyon_stream_format that the chip plays
    uint32_t tail_bytes; // of silence after a track's end, to last until its voices are cut
    bool is_local;       // the engine is on this CPU

    // Returns the player's `shared`, as the client's link reads and writes it.
    keyon_stream_shared *(*open)(keyon_client *client, keyon_streams *streams);

    // The rest is optional. Without `send`, pieces go through the link's upload.
    void (*close)(keyon_streams *streams);
    // Takes over the tick, and calls keyon_streams_tick() whenever there may be work for it.
    void (*tick)(keyon_extension *streams, keyon_client *client, uint32_t elapsed_us);
    // Brings each `played` up to the last tick, if the link's `tick` leaves that until it is
    // needed.
    void (*refresh)(keyon_client *client);
    // Whether the last piece has arrived, and another can be sent.
    bool (*is_ready)(keyon_streams *streams);
    void (*send)(keyon_streams *streams, const keyon_stream_piece *piece);
} keyon_stream_link;

#ifdef KEYON_CONSOLE
extern const keyon_stream_link KEYON_CONSOLE_STREAM_LINK;
#else
extern const keyon_stream_link KEYON_DESKTOP_STREAM_LINK;
#endif
