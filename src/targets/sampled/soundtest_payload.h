// Packs a build for a console's sound test, as soundtest/common/payload.h describes.
#pragma once

#include "targets/target.h"

// `timeline` may be NULL. Banks go in whole, in order, while the payload stays within `room` bytes;
// the rest go in without their samples, and `has_every_bank` becomes false. The payload can still
// come out larger than `room`.
GByteArray *soundtest_payload(const target_build *out, const scene *timeline, size_t room,
                              bool *has_every_bank);
