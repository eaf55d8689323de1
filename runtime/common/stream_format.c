// The loader checks only that a player's words lie within the bank, so their values are checked
// here.
#include "common/stream_format.h"

_Static_assert(sizeof(keyon_stream_trailer) == KEYON_TRAILER_BYTES, "a trailer has a fixed size");

uint32_t keyon_frames_in(uint32_t rate, uint32_t ms)
{
    enum { FRAMES_PER_MS = 44, FRACTION = 6, LONGEST_MS = 20000 }; // the product fits 32 bits
    return (keyon_min(rate, 4 << KEYON_RATE_BITS) >> FRACTION) * FRAMES_PER_MS *
               keyon_min(ms, LONGEST_MS) >>
           (KEYON_RATE_BITS - FRACTION);
}

const keyon_stream_rings *keyon_project_rings(const keyon_project *project)
{
    if (!project || project->players[KEYON_KIND_STREAM].count != KEYON_WORDS_OF(keyon_stream_rings))
        return NULL;
    const keyon_stream_rings *rings =
        KEYON_SPAN_ITEMS(const keyon_stream_rings, project, project->players[KEYON_KIND_STREAM]);
    uint32_t offset = rings->address - project->work_address;
    bool is_valid = rings->count - 1 < KEYON_MOST_STREAMS && offset <= project->work_bytes &&
                    rings->address % KEYON_BANK_UNIT == 0 && rings->bytes % KEYON_BANK_UNIT == 0 &&
                    rings->bytes >= KEYON_LEAST_RING_BYTES && rings->bytes <= project->work_bytes &&
                    rings->count * rings->bytes <= project->work_bytes - offset;
    return is_valid ? rings : NULL;
}

static bool has_exits(const keyon_sound *sound)
{
    return sound->data.count ==
           sound->sample_count * (KEYON_WORDS_OF(keyon_track) + KEYON_WORDS_OF(keyon_loop_exit));
}

const keyon_track *keyon_sound_track(const keyon_bank *bank, const keyon_sound *sound,
                                     uint32_t variant)
{
    if (!sound || sound->kind != KEYON_KIND_STREAM || variant >= sound->sample_count ||
        (sound->data.count != sound->sample_count * KEYON_WORDS_OF(keyon_track) &&
         !has_exits(sound)))
        return NULL;
    const keyon_track *track = KEYON_SPAN_ITEMS(const keyon_track, bank, sound->data) + variant;
    uint32_t block = keyon_opaque(keyon_block_of(track->format).frames);
    bool is_valid = track->format <= KEYON_AICA_ADPCM && track->channels - 1 < 2 &&
                    track->part_sectors - 1 < KEYON_MOST_PART_SECTORS &&
                    track->loop_start < track->frames && track->frames < KEYON_FAR_FRAMES &&
                    track->loop_copies <= KEYON_FAR_FRAMES / (track->frames - track->loop_start) &&
                    track->frames % block == 0 && track->loop_start % block == 0 &&
                    track->rate >= KEYON_LEAST_TRACK_RATE && track->rate <= KEYON_MOST_RATE &&
                    track->gain <= KEYON_MOST_GAIN && !track->name[KEYON_STREAM_NAME_BYTES - 1];
    return is_valid ? track : NULL;
}

const keyon_loop_exit *keyon_sound_exit(const keyon_bank *bank, const keyon_sound *sound,
                                        uint32_t variant)
{
    const keyon_track *tracks = KEYON_SPAN_ITEMS(const keyon_track, bank, sound->data);
    const keyon_track *track = &tracks[variant];
    if (!has_exits(sound) || !keyon_track_needs_exit(track) ||
        track->frames - track->loop_start < KEYON_EXIT_FRAMES)
        return NULL;
    return (const keyon_loop_exit *)(tracks + sound->sample_count) + variant;
}
