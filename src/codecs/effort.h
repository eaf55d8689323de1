#pragma once

// How hard an encoder searches. Every effort gives the same bytes on every CPU.
typedef enum codec_effort { EFFORT_NORMAL, EFFORT_FAST, EFFORT_BEST } codec_effort;
