#include "codecs/aica_adpcm.h"

#include "codecs/memory.h"
#include "codecs/search.h"

// The rest of a search only looks ahead, and is encoded again by the next.
enum { KEPT_FRAMES = 2048 };

void aica_adpcm_decode(const uint8_t *data, size_t frames, aica_adpcm_state *state, int16_t *pcm)
{
    aica_adpcm_state now = *state;
    for (size_t i = 0; i < frames; i++) {
        now = aica_next_state(now, data[i / 2] >> i % 2 * 4 & 15);
        if (pcm)
            pcm[i] = (int16_t)now.level;
    }
    *state = now;
}

void aica_adpcm_encode(const int16_t *pcm, size_t frames, codec_effort effort,
                       codec_progress progress, aica_adpcm_state *state, uint8_t *out)
{
    const searches *search = searches_for_cpu();
    aica_workspace *work = codec_allocate(sizeof *work);
    while (frames) {
        uint8_t codes[AICA_SEARCH_FRAMES];
        size_t searched = frames < AICA_SEARCH_FRAMES ? frames : AICA_SEARCH_FRAMES;
        size_t kept = searched == frames ? frames : KEPT_FRAMES;
        search->aica_trellis(pcm, searched, effort, *state, work, codes);
        aica_pack(codes, kept, out);
        aica_adpcm_decode(out, kept, state, NULL);
        pcm += kept;
        out += kept / 2;
        frames -= kept;
        codec_advance(progress, kept);
    }
    free(work);
}
