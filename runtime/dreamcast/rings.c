// A stream's ring on the AICA: an endless loop, which the channel follows like any other.
#include "dreamcast/aica.h"

_Static_assert(KEYON_WORDS_OF(keyon_aica_sample) <= KEYON_RING_CHIP_WORDS, "a ring holds these");

static uint32_t describe_ring(keyon_engine *engine, keyon_ring *ring, bool is_mid_sound)
{
    enum { RELEASE = AICA_KEY_SCALE_OFF << AICA_KEY_SCALE_SHIFT | AICA_RATE_FASTEST };
    uint32_t format = ring->track.format, attack = KEYON_AICA_PCM_RESUME_ATTACK;
    if (format == KEYON_SPU_ADPCM)
        return 0;
    if (format == KEYON_AICA_ADPCM) {
        format = AICA_ADPCM_STREAM;
        attack = KEYON_AICA_ADPCM_RESUME_ATTACK;
    } else {
        format = format == KEYON_PCM16 ? AICA_PCM16 : AICA_PCM8;
    }
    keyon_aica_sample *image = (keyon_aica_sample *)ring->chip_words;
    image->control_and_lfo =
        (keyon_opaque(image->control_and_lfo) & ~AICA_FORMAT_BITS) | format << AICA_FORMAT_SHIFT;
    image->envelope = RELEASE << 16 | (is_mid_sound ? attack : AICA_RATE_FASTEST);
    if (!image->filter[0])
        image->filter[0] = AICA_FILTER_OFF;
    return keyon_aica_ring_frames(keyon_aica_of_engine(engine), keyon_aica_word_shift(format));
}

const keyon_ring_chip KEYON_AICA_RING_CHIP = {
    .describe = describe_ring,
    .must_match_bits = {~(uint32_t)AICA_FORMAT_BITS, 0, ~0u, ~0u, ~0u,
                        ~0u}, // the LFO and the filter
};
