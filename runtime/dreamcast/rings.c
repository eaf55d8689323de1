// A stream's ring on the AICA: an endless loop, which the channel follows like any other.
#include "dreamcast/aica.h"

_Static_assert(KEYON_WORDS_OF(keyon_aica_sample) <= KEYON_RING_CHIP_WORDS, "a ring holds these");

static uint32_t describe_ring(keyon_engine *engine, const keyon_ring *ring, uint32_t *chip_words,
                              uint32_t format, bool is_mid_sound)
{
    (void)ring;
    enum { RELEASE = AICA_KEY_SCALE_OFF << AICA_KEY_SCALE_SHIFT | AICA_RATE_FASTEST };
    uint32_t attack = KEYON_AICA_PCM_RESUME_ATTACK;
    if (format == KEYON_SPU_ADPCM)
        return 0;
    if (format == KEYON_AICA_ADPCM) {
        format = AICA_ADPCM_STREAM;
        attack = KEYON_AICA_ADPCM_RESUME_ATTACK;
    } else {
        format = format == KEYON_PCM16 ? AICA_PCM16 : AICA_PCM8;
    }
    keyon_aica_sample *image = (keyon_aica_sample *)chip_words;
    image->control_and_lfo =
        (keyon_opaque(image->control_and_lfo) & ~AICA_FORMAT_BITS) | format << AICA_FORMAT_SHIFT;
    image->envelope = RELEASE << 16 | (is_mid_sound ? attack : AICA_RATE_FASTEST);
    if (!image->filter[0])
        image->filter[0] = AICA_FILTER_OFF;
    return keyon_aica_ring_frames(keyon_aica_of_engine(engine), keyon_aica_word_shift(format));
}

// A pause can leave a channel's count of frames played a little ahead of its position in the ring,
// and it is the position that says what is heard.
static uint32_t frames_played(keyon_engine *engine, const keyon_voice *voice)
{
    const keyon_aica_channel *channel = voice->chip_state;
    if (channel->state != KEYON_AICA_WATCHED)
        return channel->progress->played;
    uint32_t address = keyon_aica_read_address(keyon_aica_of_engine(engine), channel);
    uint32_t since_look =
        address - channel->address + (address < channel->address ? channel->lap : 0);
    const keyon_progress *seen = &channel->seen;
    uint32_t excess = (voice->first_frame + seen->played - seen->position) % voice->sample->frames;
    return seen->played - excess + since_look;
}

const keyon_ring_chip KEYON_AICA_RING_CHIP = {
    .describe = describe_ring,
    .frames_played = frames_played,
    .start_ms = 2,
    .must_match_bits = {~(uint32_t)AICA_FORMAT_BITS, 0, ~0u, ~0u, ~0u,
                        ~0u}, // the LFO and the filter
};
