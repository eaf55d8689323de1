// Lays a stream's file out as common/stream_format.h has it.
#pragma once

#include "audio/sample.h"
#include "common/stream_format.h"

// A keyon_stream_format.
uint32_t stream_file_format(sample_codec codec);
// All of its entry in a bank but the file's name.
keyon_track stream_file_track(const sample *encoded, const keyon_sample *record,
                              uint32_t ring_bytes, bool has_costly_uploads);
GBytes *stream_file_bytes(const sample *encoded, const keyon_track *track);
