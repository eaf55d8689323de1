// Who has the drive. The game comes first, then XA and CD audio, then the streams.
#pragma once

#include "client/client.h"

#include <keyon/drive.h>

typedef struct keyon_drive_user keyon_drive_user;

// Its functions are called under the lock.
struct keyon_drive_user {
    // Set by the user while it has a request under way, and until it has seen the drive at rest.
    bool is_using;
    // Set by the user to keep users of lower rank from starting requests.
    bool is_claiming;
    // Ends its request. It is called again and again until `is_using` is clear.
    void (*yield)(keyon_drive_user *user, keyon_client *client);
    // How long it can do without the drive.
    uint32_t (*spare_ms)(keyon_drive_user *user, keyon_client *client);
    // Optional: a read has just ended.
    void (*service)(keyon_drive_user *user, keyon_client *client);
};

// Returns whether the user at `rank` may start a request now. If only a later user is in the way,
// it is told to yield, so ask again at the next tick.
bool keyon_drive_acquire(keyon_client *client, keyon_drive_rank rank);
