// Using a file's own codes, which encoding again could only make worse.
#include "audio/coding.h"
#include "audio/edit.h"
#include "audio/layout.h"
#include "base/bytes.h"
#include "codecs/aica_adpcm.h"
#include "codecs/spu_adpcm.h"

// Whether the decoder ends the loop in the state in which it began it.
static bool aica_loop_is_closed(const sample *codes)
{
    for (int channel = 0; channel < codes->channels; channel++) {
        aica_adpcm_state start = AICA_ADPCM_KEY_ON, end = AICA_ADPCM_KEY_ON;
        aica_adpcm_decode(codes->data[channel], codes->loop_start, &start, NULL);
        aica_adpcm_decode(codes->data[channel], codes->loop_end, &end, NULL);
        if (!aica_adpcm_same_state(start, end))
            return false;
    }
    return true;
}

static bool loop_suits(const sample *codes, const sample_recipe *recipe)
{
    sample_loop_kind kind = recipe->loop.kind;
    if (kind == SAMPLE_LOOP_NONE || (kind == SAMPLE_LOOP_OWN && !codes->loop_end))
        return true;
    if (kind != SAMPLE_LOOP_OWN && kind != SAMPLE_LOOP_ALWAYS)
        return false;
    if (!codes->loop_end) // XA repeats by seeking, which needs nothing of its codes
        return codes->codec == SAMPLE_XA;
    if (codes->codec == SAMPLE_AICA && recipe->stream &&
        codes->loop_end - codes->loop_start < AICA_ADPCM_CLOSING_FRAMES)
        return false; // too short to hold the sample's `exits`
    size_t unit = recipe_loop_unit(recipe);
    return codes->loop_start % unit == 0 && codes->loop_end % unit == 0 &&
           (codes->loop_end == codes->frames || codes->codec == SAMPLE_AICA);
}

static bool suits(const sample *codes, const sample_recipe *recipe)
{
    bool rate_suits = recipe->rate ? recipe->rate == codes->rate
                                   : !recipe->most_rate || codes->rate <= recipe->most_rate;
    return codes->codec == recipe->codec && rate_suits && !codes->is_8_bit_xa &&
           (!recipe->rate_limit || codes->rate <= recipe->rate_limit) &&
           codes->channels == recipe_channels(recipe, codes->channels) && recipe->trim_db >= 0 &&
           recipe->normalize == SAMPLE_LEVEL_KEEP && loop_suits(codes, recipe);
}

// Whether the codes sound the same on a console and in emulators, on every pass. Warns if not.
static bool aica_codes_are_steady(sample *codes, bool loops)
{
    int gap = 0; // the most by which their two decodings differ
    for (int channel = 0; channel < codes->channels; channel++) {
        int own = aica_adpcm_decode(codes->data[channel], codes->frames, &AICA_ADPCM_KEY_ON, NULL);
        gap = MAX(gap, own);
    }
    if (gap > AICA_ADPCM_MOST_GAP)
        audio_warn(&codes->warning,
                   "its ADPCM would drift by %d between a Dreamcast and an emulator, so it was "
                   "encoded again; use the original recording if you have it",
                   gap);
    else if (loops && !aica_loop_is_closed(codes))
        audio_warn(&codes->warning,
                   "its ADPCM loop does not end as it began and would drift, so it was encoded "
                   "again; use the original recording if you have it");
    else
        return true;
    return false;
}

static void grow(sample *codes, size_t bytes)
{
    for (int channel = 0; channel < codes->channels; channel++) {
        codes->data[channel] = g_realloc(codes->data[channel], bytes);
        memset(codes->data[channel] + codes->bytes, 0, bytes - codes->bytes);
    }
    codes->bytes = bytes;
}

static void adapt_spu_flags(sample *codes, const sample_recipe *recipe, bool drops_loop)
{
    for (int channel = 0; channel < codes->channels && (recipe->stream || drops_loop); channel++) {
        for (size_t at = SPU_ADPCM_FLAGS_AT; at < codes->bytes; at += SPU_ADPCM_BYTES)
            codes->data[channel][at] = 0;
    }
    bool has_end =
        codes->data[0][codes->bytes - SPU_ADPCM_BYTES + SPU_ADPCM_FLAGS_AT] & SPU_ADPCM_END;
    if (!recipe->stream && !codes->loop_end && !has_end)
        grow(codes, codes->bytes + SPU_ADPCM_BYTES);
}

// Adds the moment of silence in which an AICA stream returns to the state of key-on.
static void close_aica_stream(sample *codes)
{
    enum { CLOSING_FRAMES = AICA_ADPCM_CLOSING_FRAMES, WORD_FRAMES = 8 };
    static const int16_t silence[CLOSING_FRAMES + WORD_FRAMES];
    size_t frames = codes->bytes * 2,
           added = round_up(frames + CLOSING_FRAMES, WORD_FRAMES) - frames;
    grow(codes, (frames + added) / 2);
    codes->frames = frames + added;
    for (int channel = 0; channel < codes->channels; channel++) {
        uint8_t *tail = codes->data[channel] + frames / 2;
        aica_adpcm_state state = AICA_ADPCM_KEY_ON;
        aica_adpcm_decode(codes->data[channel], frames, &state, NULL);
        aica_adpcm_state end = state;
        aica_adpcm_encode(silence, added, EFFORT_NORMAL, (codec_progress){0}, &end, tail);
        aica_adpcm_close(silence, added, EFFORT_NORMAL, state, AICA_ADPCM_KEY_ON, tail);
    }
}

sample *pass_through(recording *source, const sample_recipe *recipe)
{
    if (!source->encoded || !suits(source->encoded, recipe))
        return NULL;
    sample *codes = source->encoded;
    bool drops_loop = codes->loop_end && recipe->loop.kind == SAMPLE_LOOP_NONE;
    if (codes->codec == SAMPLE_AICA && !aica_codes_are_steady(codes, !drops_loop))
        return NULL;
    if (drops_loop)
        codes->loop_start = codes->loop_end = 0;
    if (codes->codec == SAMPLE_AICA && codes->loop_end) {
        codes->frames = codes->loop_end;
        codes->bytes = codes->frames / 2;
    }
    if (!codes->loop_end && recipe->loop.kind == SAMPLE_LOOP_ALWAYS)
        codes->loop_end = codes->frames;
    codes->loop_repeats = codes->loop_end ? 1 : 0;
    codes->shape = recording_shape(source);
    codes->passed_through = true;
    if (codes->codec == SAMPLE_SPU)
        adapt_spu_flags(codes, recipe, drops_loop);
    if (codes->codec == SAMPLE_AICA && recipe->stream && !codes->loop_end)
        close_aica_stream(codes);
    coding_finish(codes, recipe);
    return g_steal_pointer(&source->encoded);
}
