// The files in which consoles' codes are kept. A new format is one entry in container.c.
#pragma once

#include "audio/chunks.h"
#include "audio/sample.h"

typedef struct container container;
typedef struct recording recording;

// A zeroed field means its default.
typedef struct container_options {
    // Reading
    const container *format; // default: tell from the contents, or else from the extension
    double rate;             // of a file with no header
    bool may_guess_rate;     // a missing rate is then 44,100 Hz and a warning, not an error
    int channels;            // of a file with no header
    int entry;               // which of several sounds in the file, from 0
    bool wants_loop;         // markers bound a loop even without "loop" in their names
    // Writing
    const char *name; // kept in a VAG's header
    int interleave;   // bytes of one channel in a VAGi chunk
    int sector_bytes; // XA: 2,336 or 2,352
    int xa_file, xa_channel;
} container_options;

struct container {
    const char *name;
    const char *extensions[4]; // ends in NULL
    sample_codec codec;
    int most_channels;
    bool stream;     // whether to encode for it with sample_recipe.stream
    bool keeps_loop; // whether the file can say where its loop is
    // NULL for a format with no header.
    bool (*recognise)(byte_span file);
    // Sets the recording's `encoded`, and its `entries` if a file can hold several sounds.
    bool (*read)(recording *out, byte_span file, const container_options *options, GError **error);
    // NULL for a format that is only read.
    void (*write)(const sample *codes, const container_options *options, GByteArray *out);
};

extern const container VAG_CONTAINER, VAGI_CONTAINER, SPU_CONTAINER, XA_CONTAINER;
extern const container AICA_CONTAINER, AICA_WAV_CONTAINER, OSB_CONTAINER;

// At least one block, up to the first end flag, with the loop that their flags give.
sample *spu_sample_of_blocks(GBytes *blocks, double rate);

// Each gives NULL if there is none.
const container *container_named(const char *name);
const container *container_for_extension(const char *path);
const container *container_of_file(const char *path, byte_span file);

// The names of all formats, or of those that can be written.
GStrv container_names(bool writable);

// For formats with no header: sets the sample's rate from the options.
bool container_give_rate(sample *codes, const container_options *options, GError **error);
// The options' rate, or else the guess of 44,100 Hz.
double container_bare_rate(const container_options *options);

// The whole number of hertz that a header should give.
uint32_t container_header_rate(const sample *codes);
