// From a recording to the bytes that a sound chip plays: what the bank compilers call.
#pragma once

#include "audio/clip.h"
#include "codecs/aica_adpcm.h"
#include "codecs/effort.h"

enum { SAMPLE_MOST_CHANNELS = 8, SAMPLE_LEAST_RATE = 1000, SAMPLE_OUTPUT_RATE = 44100 };

typedef enum sample_codec {
    SAMPLE_SPU,
    SAMPLE_AICA,
    SAMPLE_PCM16,
    SAMPLE_PCM8,
    SAMPLE_XA,
} sample_codec;

// A place or a duration in the source, as seconds plus frames; users give one or the other.
typedef struct sample_time {
    double seconds;
    size_t frames;
} sample_time;

typedef enum sample_loop_kind {
    SAMPLE_LOOP_OWN, // the source's, if it has one
    SAMPLE_LOOP_NONE,
    SAMPLE_LOOP_ALWAYS, // the source's if it has one, or else all of it
    SAMPLE_LOOP_WHOLE,
    SAMPLE_LOOP_POINTS, // plays up to `end` (0: the source's end), then from `start`
    SAMPLE_LOOP_CUT,    // only `length` from `start`, with what follows faded into its beginning
    SAMPLE_LOOP_AUTO,   // the best seam that a search finds
} sample_loop_kind;

typedef struct sample_loop {
    sample_loop_kind kind;
    sample_time start, end, length, crossfade;
} sample_loop;

typedef enum sample_side { SAMPLE_BOTH_SIDES, SAMPLE_LEFT, SAMPLE_RIGHT } sample_side;

typedef enum sample_level_kind {
    SAMPLE_LEVEL_KEEP,
    SAMPLE_LEVEL_LOUDNESS, // `level` is in LUFS
    SAMPLE_LEVEL_PEAK,     // `level` is in dB below full scale, so negative
} sample_level_kind;

// Optional. Hears what share of the work is done, in whole percent, each time that it rises. Called
// from any thread, one call at a time.
typedef struct sample_progress {
    void (*show)(int percent, void *context);
    void *context;
} sample_progress;

// What to make. A zeroed field means its default. A recipe owns nothing.
typedef struct sample_recipe {
    const char *path;   // the source's file
    const clip *clip;   // the source in memory, if there is no path
    GBytes *spu_blocks; // that `clip` was decoded from, which are kept if they suit; or NULL
    // Stands for the fields that a project's keys set, in the cache. Without it nothing is cached.
    const char *keys;
    sample_codec codec;
    // A stream has no SPU flags and no closing block. An AICA stream that does not loop ends in the
    // state of key-on, so that another can follow it.
    bool stream;
    double rate;      // default: the source's, up to 44,100 Hz. XA has only 37,800 or 18,900
    int channels;     // default: one, but a stream or XA keeps a stereo source's two
    sample_side side; // of the source, where `channels` is 1
    sample_loop loop;
    bool loops_by_seek; // as XA always does: the loop may be any length, and the rate is fixed
    double trim_db;     // if negative, what is this far below the peak is cut from both ends
    sample_level_kind normalize;
    double level;
    codec_effort effort;
    bool compensate;       // SPU only: boost the treble that the chip's interpolator loses
    double headroom_db;    // how far over full scale the voice can restore a peak
    bool keeps_rate;       // repeat a short loop more often rather than move the rate to fit it
    bool has_loop_count;   // so prefer to move the rate: a repeated loop cannot end on every pass
    double most_rate;      // caps the default rate, from which sample_fit starts
    double rate_limit;     // the chip's highest: caps `rate` too, even once a loop is fitted
    double least_rate;     // the lowest that sample_fit may choose
    double fit_weight;     // how much this sample's loss counts in sample_fit; default 1
    size_t restart_frames; // AICA only: an even distance between points where playback can start
    sample_progress progress; // reaches at most 99%; the caller shows the end
} sample_recipe;

// The source after trimming and cutting its loop, from which its size at any rate follows.
typedef struct sample_shape {
    double rate;
    size_t frames;
    size_t loop_start, loop_end;
    int channels;
} sample_shape;

typedef struct sample {
    sample_codec codec;
    int channels;
    // Each channel's `bytes`, unpadded. A resident SPU sound has its flags, and a one-shot closes
    // with a silent block that mutes the voice and parks it there. XA has only data[0], which holds
    // XA_ADPCM_BYTES for each sector.
    uint8_t *data[SAMPLE_MOST_CHANNELS];
    size_t bytes;
    bool is_8_bit_xa;          // only ever read from a file
    aica_adpcm_rule aica_rule; // what a file's codes were made for, and so are decoded by
    size_t frames;             // not counting a closing block; a loop ends with the last frame
    // Plays in tune at this rate. Fitting a loop to blocks can move it a little from the recipe's,
    // and then leaves it within half a cent of a rate that the chip's pitch register can give,
    // or a whole cent if the recipe has a loop count.
    double rate;
    // The loop may start up to a block later than the source's, and hold a short one several
    // times. No lead-in is added: frame 0 is the source's first frame. An AICA loop ends in the
    // state in which it began, on the console and in emulators, and AICA and PCM loop points fall
    // on multiples of four bytes.
    size_t loop_start, loop_end; // the end is exclusive, and 0 when there is no loop
    int loop_repeats;            // passes of the source's loop in one pass of this one
    double gain;                 // linear, 1 or more: play this much louder to restore the level
    double loudest_power; // the mean square of its loudest tenth of a second; full scale is 1
    double snr_db;        // of the encoding alone; infinite where nothing was lost
    // For every multiple of the recipe's restart_frames below `frames`, 0 included, the
    // AICA_ADPCM_RUN_UP_BYTES to play first when starting there.
    uint8_t *run_ups[SAMPLE_MOST_CHANNELS];
    size_t restarts;
    // For an AICA stream that loops: codes that replace its last frames on the final pass. They
    // leave the decoder as key-on does, so that another stream can follow.
    uint8_t exits[SAMPLE_MOST_CHANNELS][AICA_ADPCM_CLOSING_FRAMES / 2];
    bool passed_through; // the file's own codes, not encoded again
    sample_shape shape;
    char *warning; // for the user, without the file's name; or NULL
} sample;

// Zeroed data, with no loop and nothing lost.
sample *sample_new(sample_codec codec, int channels, size_t bytes, double rate);
sample *sample_make(const sample_recipe *recipe, GError **error);
void sample_free(sample *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sample, sample_free)

// What the chip would decode, up to the end of the first pass.
clip *sample_decode(const sample *self);

// The AICA's interpolator reads one frame past a sample's end, even where it loops. This is the
// word that belongs there: a loop's first frames, or else silence.
enum { SAMPLE_GUARD_BYTES = 4 };
void sample_append_guard(const sample *self, int channel, GByteArray *out);

// XA keeps all its channels in data[0].
static inline int sample_planes(const sample *self)
{
    return self->codec == SAMPLE_XA ? 1 : self->channels;
}

// The coding byte for an XA sample's subheaders.
uint8_t sample_xa_coding(const sample *self);

// A sample's size and loop at one rate. The fields are as in `sample`.
typedef struct sample_layout {
    double rate;
    size_t frames, bytes;
    size_t loop_start, loop_end;
    int loop_repeats;
} sample_layout;

// What the recipe makes of a source of this shape at `rate`. Exact, and cheap.
sample_layout sample_layout_at(const sample_recipe *recipe, const sample_shape *shape, double rate);

// ---- Many samples at once, on all cores and through a cache

enum { FIT_RATE_COUNT = 57 }; // how many rates `fit: auto` chooses from

// What is known of a sample once its source has been read, before it is encoded.
typedef struct sample_outline {
    sample_layout layout;
    sample_shape shape;
    bool passed_through;
    uint32_t checksum;                   // of the audio
    float loudness_lost[FIT_RATE_COUNT]; // at each of those rates, if the batch fits rates
} sample_outline;

typedef struct sample_job {
    sample_recipe recipe;
    sample_outline outline;
    sample *result; // NULL on failure
    GError *error;  // its message starts with the file's name, if there is a file
    bool cached;
    // Set by sample_fit when it lowers the recipe's rate.
    double rate_before_fit;
} sample_job;

typedef struct sample_batch {
    sample_job *jobs;
    size_t count;
    const char *cache_directory; // made when needed; NULL for no cache
    bool fits_rates;             // sample_fit will be called
} sample_batch;

// Gives every job an error, or else its outline and a placeholder result, whose size and loop are
// right but whose data is only a checksum. This finds mistakes without the wait for encoding.
void sample_batch_outline(const sample_batch *batch);

// Gives every job of a new or cleared batch a result or an error. False if any failed.
bool sample_batch_encode(const sample_batch *batch);

// Frees the jobs' results and errors.
void sample_batch_clear(const sample_batch *batch);

// Samples that must be in memory together.
typedef struct sample_budget {
    const size_t *jobs; // indices into the batch; one that is listed twice counts twice
    size_t count;
    size_t bytes;
    size_t alignment; // to which each channel is padded
} sample_budget;

// `fit: auto`, between outlining and encoding. Lowers the rates of recipes that name none, with the
// least loss as heard, until every budget holds. False if one is too small even for the lowest
// rates; its samples are then left as they were.
bool sample_fit(const sample_batch *batch, const sample_budget *budgets, size_t budget_count);
