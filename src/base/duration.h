#pragma once

#include <stdbool.h>

// A time that may also be counted, in samples of audio or in frames of video.
typedef struct duration {
    double amount;
    bool is_counted; // otherwise `amount` is in seconds
} duration;

static inline double duration_seconds(duration time, double counts_per_second)
{
    return time.is_counted ? time.amount / counts_per_second : time.amount;
}
