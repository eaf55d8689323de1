// The bank compiler for machines that play samples. A machine describes its chip, and each kind
// of sound (resident, stream, disc, song) adds its part at the steps below.
//
//     read settings and sounds -> plan -> outline and check -> fit and encode -> finish -> place ->
//     write
#pragma once

#include "audio/sample.h"
#include "common/bank_format.h"
#include "music/envelope.h"
#include "targets/sampled/packing.h"
#include "targets/target.h"

enum { SAMPLED_MOST_CHIP_WORDS = 16 };

typedef struct sampled_build sampled_build;

// Something to encode. Sounds that ask for the same thing share one.
typedef struct sampled_encoding {
    position named_at;
    const char *name;    // for the budget
    bank_set banks;      // that hold it in sound RAM
    GBytes *data;        // as it lies there, if they do
    unsigned same_as;    // the first encoding with the same data, which may be this one
    unsigned first_copy; // of that one, among the build's
    double spare_rate;   // that it may be raised to if there is room, or 0
} sampled_encoding;

// What becomes one keyon_sample.
typedef struct sampled_use {
    unsigned encoding;
    bool is_resident;
    double gain;  // linear; the headroom and the encoder's own gain are added later
    double cents; // on top of the encoding's rate
    uint32_t chip[SAMPLED_MOST_CHIP_WORDS];
} sampled_use;

// What an effect takes from a VAB.
typedef struct vab_effect {
    bool is_source;
    const clip *audio; // NULL after an error
    GBytes *blocks;    // NULL if they would play faster than a bank can say
    double gain;       // 1 for any other sound
    envelope shape;    // zeroed unless the tone's is to be used
} vab_effect;

typedef struct sampled_sound {
    const project_sound *declared;
    const machine_sound *model;
    const sound_keys *keys; // the model's
    const struct sampled_kind *kind;
    bank_set banks;
    keyon_sound record; // less its samples and data, which differ from bank to bank
    double gain;        // its volume and its bus's
    double cents;
    uint32_t delay_ms;
    vab_effect vab;
    GArray *uses;             // sampled_use, which become its run of samples
    GByteArray *data;         // its player's words
    void *state;              // its kind's own, freed with g_free()
    uint32_t part_names_hash; // of any parts that the header numbers, such as a song's tracks

    // For the report. A kind sets the first three, and may set the others.
    double seconds;
    bool is_endless;
    GString *summary;     // a few words for its line of the budget
    size_t outside_bytes; // on the disc, for a sound that is not resident
    json_t *details;      // merged into its JSON
} sampled_sound;

typedef struct sampled_kind {
    keyon_kind kind;
    unsigned sources, modes; // the first kind that has a sound's source and mode takes it
    // Adds the sound's encodings and uses.
    void (*read)(sampled_build *build, sampled_sound *sound);
    // The rest are optional, and are called whether or not the project has such sounds.
    // After all are read. It may still add encodings and uses, and reserve work areas.
    void (*plan)(sampled_build *build);
    // After the machine's plan, for a work area that must be the lowest so that it can grow.
    void (*reserve)(sampled_build *build);
    // For each of its sounds, once its recordings' sizes and loops are known.
    void (*check)(sampled_build *build, const sampled_sound *sound);
    // After encoding: fills in each sound's data and report, and adds its own files.
    void (*finish)(sampled_build *build);
    // Once the banks are placed, with the sound RAM that no set of them uses.
    void (*use_spare_ram)(sampled_build *build, uint32_t bytes);
    void (*write_header)(const sampled_build *build, GString *header);
    void (*write_budget)(const sampled_build *build, GString *budget);
    GDestroyNotify free_state;
} sampled_kind;

// Sizes are in bytes, for each stream.
typedef struct sampled_stream_limits {
    int buffer, least_buffer, main_ram; // the first and last are defaults
    uint32_t sectors_per_second;        // of the drive
    // The chip's own codec can be decoded only from where the file stores the decoder's state.
    bool needs_decoder_state;
    bool has_costly_uploads; // so a stereo stream is better sent in long parts
} sampled_stream_limits;

// What the song compiler must know of a chip. A limit of 0 is no limit.
typedef struct sampled_song_chip {
    // Returns the two envelope registers, the first in the low half. The fit is closest over the
    // first `span` seconds of a held note. The envelope's delay is left to the caller.
    uint32_t (*fit_envelope)(const struct envelope *shape, double span);
    double note_start_seconds; // that the driver takes to start a note, if chords must allow for it
    double changes_a_second;   // that the driver makes to sounding notes; 0 if it keeps up with any
    double slowest_hertz;      // at which a sample plays in tune
    uint32_t most_frames;      // in a sample
} sampled_song_chip;

typedef struct sampled_machine {
    uint32_t target; // for a bank's header
    uint32_t ram_bytes, first_free;
    const char *reserved_name;      // of what lies below first_free
    bool keeps_tables_in_sound_ram; // at first_free
    uint32_t voice_count, chip_words;
    sample_codec codec;
    sampled_stream_limits streams;
    const sampled_song_chip *songs;
    const sampled_kind *const *kinds; // ends in NULL

    // Applies the settings that are its own: reverb, chip words, and any split of the pools.
    void (*read_settings)(sampled_build *build, const machine_keys *settings);
    // Reads the keys of a sound that depend on the chip, into its record, recipe and chip words.
    void (*read_voice)(sampled_build *build, sampled_sound *sound, sample_recipe *recipe,
                       uint32_t *chip);
    // Optional: appends what goes into sound RAM for a channel, if that is more than its data.
    void (*append_channel)(const sample *encoded, int channel, GByteArray *data);
    // Optional: adjusts a finished record, whose chip words follow it.
    void (*finish_sample)(const sample *encoded, keyon_sample *record);
    // Optional: its own part in these steps, after that of each kind.
    void (*plan)(sampled_build *build);
    void (*finish)(sampled_build *build);
} sampled_machine;

typedef struct sampled_bank {
    const char *name;
    const char *file_name;
    position at;
    bool is_always_loaded;
    uint32_t table_offset, table_words, file_bytes;
    uint32_t tables_end; // in sound RAM, where the machine keeps them there
} sampled_bank;

// An entry of the ambience list, or a tag.
typedef struct sampled_ambience {
    const char *name;
    const project_sound *sound;
} sampled_ambience;

typedef struct sampled_area {
    const char *kind, *name; // see target_report_region()
    uint32_t address, bytes;
} sampled_area;

// Samples that the same banks hold, which lie together.
typedef struct sampled_segment {
    bank_set banks;
    uint32_t offset, bytes;  // from the start of the space for samples
    uint32_t places, stride; // see packed_copy
    GPtrArray *parts;        // GBytes
    uint32_t checksum;
} sampled_segment;

struct sampled_build {
    target_build *out;
    project *proj;
    const sampled_machine *machine;
    diagnostics *diag;

    double headroom_db;
    double bus_gains[KEYON_MOST_BUSES]; // what the driver applies, and the samples' gains leave out
    bool fits_rates, has_reverb;
    uint32_t frame_rate; // of the game, in previews
    uint32_t reserve_bytes;
    keyon_project project;                      // less its spans
    GByteArray *chip_words;                     // for project.chip
    GByteArray *player_words[KEYON_KIND_COUNT]; // for project.players
    void *kind_state[KEYON_KIND_COUNT];

    GPtrArray *sounds;        // sampled_sound: those that are for this machine
    GArray *ducks;            // keyon_duck
    GArray *ambiences, *tags; // sampled_ambience
    GArray *banks;            // sampled_bank
    GArray *sets;             // bank_set: each can be loaded at once; scenes start with the first

    GArray *jobs;      // sample_job
    GArray *encodings; // sampled_encoding, one for each job
    GHashTable *encoding_by_recipe, *file_names;
    GPtrArray *clips, *identities; // that recipes point to

    GArray *areas;                       // sampled_area: all sound RAM but the samples
    packing samples;                     // whose items are the encodings
    GArray *segments;                    // sampled_segment
    uint32_t samples_start, samples_end; // the space for them, in the set with the smallest tables
    uint32_t project_words, table_words; // the second is all the table memory that a game needs
    GPtrArray *extra_preview_files;      // output_file, which follow the banks
};

// A machine's two build functions. The result stays in out->state.
void sampled_begin_build(target_build *out, const sampled_machine *machine, diagnostics *diag);
void sampled_finish_build(target_build *out);

static inline const sampled_build *sampled_of(const target_build *out)
{
    return out->state;
}

static inline uint32_t sampled_sound_id(const project_sound *sound)
{
    return sound->index + 1;
}

// The rest of a machine's `target`.
void sampled_add_scene_names(const target_build *out, scene_context *context);
void sampled_check_scene(const target_build *out, const scene *timeline, diagnostics *diag);
void sampled_describe_for_studio(const target_build *out, studio_description *description);

// ---- For kinds and machines ----

extern const sampled_kind SAMPLED_RESIDENT, SAMPLED_STREAM;

// NULL if the machine has none for its source and mode.
const sampled_kind *sampled_kind_of(const sampled_machine *machine, const machine_sound *model);

// Completes `recipe` from the sound's keys, and fills in its chip words.
sample_recipe sampled_read_recipe(sampled_build *build, sampled_sound *sound, sample_recipe recipe,
                                  uint32_t *chip);
// How far above its recording's pitch the project can play the sound.
double sampled_highest_cents(const sampled_sound *sound);
// A send's level as 0 to KEYON_UNITY.
uint32_t sampled_send_level(level_key send);

// Returns the encoding's index. A recipe's clip must outlast the build: see sampled_keep_clip().
unsigned sampled_add_encoding(sampled_build *build, const sample_recipe *recipe, position named_at,
                              const char *name);
const clip *sampled_keep_clip(sampled_build *build, clip *audio);
// Adds an encoding for each of the sound's files, or for its synth recipe, and a use of each.
void sampled_add_recordings(sampled_build *build, sampled_sound *sound, sample_recipe recipe,
                            const uint32_t *chip, bool is_resident);

static inline const sample *sampled_result(const sampled_build *build, unsigned encoding)
{
    return g_array_index(build->jobs, sample_job, encoding).result;
}

// The main RAM that the project's streams need, or 0 if it has none.
uint32_t sampled_stream_words(const sampled_build *build);

// A hash of a name. Saved settings hold these, so it must never change.
uint32_t sampled_name_key(const char *kind, const char *name);

// An upper-case 8.3 name after `name`, as discs need, that no other of the build's files has.
const char *sampled_file_name(sampled_build *build, const char *name, const char *extension);

// Takes sound RAM from the top down, and returns its address. The reverb's must be taken first.
uint32_t sampled_reserve(sampled_build *build, const char *kind, const char *name, uint32_t bytes,
                         position at);
// Extends the last of those downwards by whole units, and returns its new address.
uint32_t sampled_grow_reservation(sampled_build *build, uint32_t bytes);
