#include "audio/coding.h"

#include "audio/treble.h"
#include "base/bytes.h"
#include "codecs/aica_adpcm.h"
#include "codecs/pcm.h"
#include "codecs/xa_adpcm.h"

#include <math.h>

uint8_t sample_xa_coding(const sample *self)
{
    return xa_adpcm_coding((int)self->rate, self->channels) |
           (self->is_8_bit_xa ? XA_CODING_8_BIT : 0);
}

// Returns the squared error, or NAN for a loop, whose encoder does not add it up.
static double encode_spu(const sample *self, const int16_t *pcm, const sample_recipe *recipe,
                         codec_progress progress, uint8_t *out)
{
    spu_adpcm_options options = {.effort = recipe->effort, .progress = progress};
    if (recipe->compensate)
        treble_error_weights(self->rate, options.error_weights);
    // A stream may follow another with no key-on between them, so it cannot count on any history.
    spu_adpcm_history history = {0};
    size_t first = recipe->stream ? 1 : 0, blocks = self->frames / SPU_ADPCM_FRAMES - first;
    double error = first ? spu_adpcm_encode_alone(pcm, &history, out) : 0;
    pcm += first * SPU_ADPCM_FRAMES;
    out += first * SPU_ADPCM_BYTES;
    if (!self->loop_end)
        return error + spu_adpcm_encode(pcm, blocks, &options, &history, out);
    spu_adpcm_encode_loop(pcm, blocks, self->loop_start / SPU_ADPCM_FRAMES - first, &options,
                          history, out);
    return NAN;
}

static void encode_aica(const sample *self, int16_t *pcm, const sample_recipe *recipe,
                        codec_progress progress, uint8_t *out)
{
    aica_adpcm_state state = AICA_ADPCM_KEY_ON, goal = AICA_ADPCM_KEY_ON;
    if (recipe->stream && !self->loop_end)
        aica_adpcm_fade_end(pcm, self->frames);
    aica_adpcm_encode(pcm, self->frames, recipe->effort, progress, &state, out);
    if (!self->loop_end && !recipe->stream)
        return;
    size_t start = self->loop_start;
    aica_adpcm_decode(out, start, &goal, NULL);
    aica_adpcm_close(pcm + start, self->frames - start, recipe->effort, goal, goal,
                     out + start / 2);
}

static double measure_error(const sample *self, int channel, const int16_t *pcm)
{
    g_autofree int16_t *decoded = g_new(int16_t, self->frames);
    coding_decode(self, channel, decoded);
    return pcm_squared_error(pcm, decoded, self->frames);
}

double coding_encode(sample *self, int channel, int16_t *pcm, const sample_recipe *recipe,
                     codec_progress progress)
{
    double error = NAN;
    uint8_t *out = self->data[channel];
    switch (self->codec) {
    case SAMPLE_SPU:
        error = encode_spu(self, pcm, recipe, progress, out);
        break;
    case SAMPLE_AICA:
        encode_aica(self, pcm, recipe, progress, out);
        break;
    case SAMPLE_PCM16:
        pcm16_encode(pcm, self->frames, out);
        break;
    case SAMPLE_PCM8:
        pcm8_encode(pcm, self->frames, out);
        break;
    case SAMPLE_XA:
        xa_adpcm_encode(pcm, self->bytes / XA_ADPCM_BYTES, sample_xa_coding(self), channel,
                        recipe->effort, progress, self->data[0]);
        break;
    }
    return isnan(error) ? measure_error(self, channel, pcm) : error;
}

void coding_decode(const sample *self, int channel, int16_t *pcm)
{
    const uint8_t *data = self->data[channel];
    switch (self->codec) {
    case SAMPLE_SPU:
        spu_adpcm_decode(data, self->frames / SPU_ADPCM_FRAMES, SPU_ADPCM_CONSOLE,
                         &(spu_adpcm_history){0}, pcm);
        break;
    case SAMPLE_AICA:
        aica_adpcm_decode_as(self->aica_rule, data, self->frames, pcm);
        break;
    case SAMPLE_PCM16:
        pcm16_decode(data, self->frames, pcm);
        break;
    case SAMPLE_PCM8:
        pcm8_decode(data, self->frames, pcm);
        break;
    case SAMPLE_XA:
        xa_adpcm_decode(self->data[0], self->bytes / XA_ADPCM_BYTES, sample_xa_coding(self),
                        channel, pcm);
        break;
    }
}

void sample_append_guard(const sample *self, int channel, GByteArray *out)
{
    uint8_t *guard = append_zeros(out, SAMPLE_GUARD_BYTES);
    if (!self->loop_end)
        return;
    size_t start = self->loop_start * self->bytes / self->frames;
    memcpy(guard, self->data[channel] + start, MIN(SAMPLE_GUARD_BYTES, self->bytes - start));
}

static void set_spu_flags(const sample *self, uint8_t *data)
{
    uint8_t *last = data + self->bytes - SPU_ADPCM_BYTES + SPU_ADPCM_FLAGS_AT;
    if (self->loop_end) {
        size_t start = self->loop_start / SPU_ADPCM_FRAMES * SPU_ADPCM_BYTES;
        data[start + SPU_ADPCM_FLAGS_AT] |= SPU_ADPCM_LOOP_START;
        *last |= SPU_ADPCM_END | SPU_ADPCM_REPEAT;
    } else if (!(*last & SPU_ADPCM_END) || *last & SPU_ADPCM_REPEAT) {
        // The end flag silences part of its own block, so that block is an extra one. Jumping to
        // itself keeps the muted voice out of other sounds' memory.
        *last = SPU_ADPCM_END | SPU_ADPCM_LOOP_START;
    }
}

static void encode_aica_exit(sample *self, int channel, codec_effort effort)
{
    enum { FRAMES = AICA_ADPCM_CLOSING_FRAMES };
    size_t kept = self->frames - FRAMES;
    aica_adpcm_state start = AICA_ADPCM_KEY_ON;
    aica_adpcm_decode(self->data[channel], kept, &start, NULL);
    int16_t pcm[FRAMES];
    aica_adpcm_state state = start;
    aica_adpcm_decode(self->data[channel] + kept / 2, FRAMES, &state, pcm);
    aica_adpcm_fade_end(pcm, FRAMES);
    state = start;
    aica_adpcm_encode(pcm, FRAMES, effort, (codec_progress){0}, &state, self->exits[channel]);
    aica_adpcm_close(pcm, FRAMES, effort, start, AICA_ADPCM_KEY_ON, self->exits[channel]);
}

size_t coding_restarts(const sample *self, const sample_recipe *recipe)
{
    size_t interval = self->codec == SAMPLE_AICA ? recipe->restart_frames : 0;
    return interval ? (self->frames + interval - 1) / interval : 0;
}

void coding_finish(sample *self, const sample_recipe *recipe)
{
    self->restarts = coding_restarts(self, recipe);
    for (int channel = 0; channel < self->channels; channel++) {
        if (self->codec == SAMPLE_SPU && !recipe->stream)
            set_spu_flags(self, self->data[channel]);
        if (self->codec == SAMPLE_AICA && recipe->stream && self->loop_end)
            encode_aica_exit(self, channel, recipe->effort);
        if (!self->restarts)
            continue;
        self->run_ups[channel] = g_malloc(self->restarts * AICA_ADPCM_RUN_UP_BYTES);
        aica_adpcm_run_ups(self->data[channel], self->frames, recipe->restart_frames,
                           self->run_ups[channel]);
    }
}
