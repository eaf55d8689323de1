// Keeps a channel's ring filled from a sample. The compiler puts loop points on whole words, and
// makes an ADPCM loop end in the state in which it began, so copying is all it takes.
#include "dreamcast/aica.h"

// The channel plays on until the next tick, and holding its last value then does not click.
static uint32_t padding_after(const keyon_aica_feeder *feeder)
{
    uint32_t last = keyon_opaque(feeder->end[-1]);
    if (feeder->word_shift == keyon_aica_word_shift(AICA_PCM16))
        return (last >> 16) * 0x00010001;
    return feeder->word_shift == keyon_aica_word_shift(AICA_PCM8) ? (last >> 24) * 0x01010101
                                                                  : KEYON_AICA_ADPCM_HOLD;
}

static void reach_end(keyon_aica_feeder *feeder, uint32_t passes)
{
    if (feeder->loop && (!passes || feeder->passes_begun < passes)) {
        feeder->passes_begun++;
        feeder->source = feeder->loop;
    } else {
        feeder->is_finished = true;
        feeder->padding = padding_after(feeder);
    }
}

void keyon_aica_feeder_run(keyon_aica_feeder *feeder, uint32_t passes)
{
    uint32_t words = feeder->room >> feeder->word_shift;
    feeder->room -= words << feeder->word_shift;
    while (words) {
        if (feeder->source == feeder->end && !feeder->is_finished)
            reach_end(feeder, passes);
        uint32_t *to = feeder->ring + feeder->next_word;
        uint32_t count = keyon_min(words, feeder->ring_words - feeder->next_word);
        if (feeder->is_finished) {
            for (uint32_t i = 0; i < count; i++)
                to[i] = feeder->padding;
        } else {
            count = keyon_min(count, (uint32_t)(feeder->end - feeder->source));
            keyon_copy_words(to, feeder->source, count);
            feeder->source += count;
        }
        // The chip interpolates towards the sample after the ring's last. And a ring that starts
        // part of the way into its first word ends as far into this copy.
        if (to == feeder->ring)
            to[feeder->ring_words] = *to;
        words -= count;
        feeder->next_word += count;
        if (feeder->next_word == feeder->ring_words)
            feeder->next_word = 0;
    }
}

// Moves to the nearest restart point, and puts its run-up in the ring. Returns the point's frame.
static uint32_t run_up(keyon_aica_channel *channel, const uint32_t *data, uint32_t end)
{
    const keyon_sample *sample = channel->voice->sample;
    uint32_t spacing = keyon_aica_image(sample)->restart_frames;
    uint32_t frame = 0, point = 0;
    if (spacing && spacing % KEYON_AICA_RESTART_GRID == 0) {
        frame = (channel->progress->position + spacing / 2) / spacing * spacing;
        frame = keyon_min(frame, (end - 1) & -KEYON_AICA_RESTART_GRID);
        point = (frame + spacing - 1) / spacing;
    }
    uint32_t run_ups_end = (sample->frames + 7) / 8 + point * KEYON_AICA_RUN_UP_WORDS;
    if (!point || run_ups_end > sample->channel_bytes / 4) {
        channel->progress->position = 0;
        return 0;
    }
    keyon_aica_feeder *feeder = &channel->feeder;
    keyon_copy_words(feeder->ring, data + run_ups_end - KEYON_AICA_RUN_UP_WORDS,
                     KEYON_AICA_RUN_UP_WORDS);
    feeder->next_word = KEYON_AICA_RUN_UP_WORDS;
    feeder->room -= KEYON_RUN_UP_FRAMES;
    channel->progress->position = frame - KEYON_RUN_UP_FRAMES;
    return frame;
}

static bool suits_ring(const keyon_sample *sample, uint32_t shift, uint32_t position)
{
    uint32_t within_word = (1u << shift) - 1;
    return !((sample->loop_start | sample->loop_end) & within_word) &&
           (sample->address | sample->channel_bytes) % 4 == 0 &&
           sample->frames <= sample->channel_bytes / 4 << shift &&
           position < keyon_sample_end(sample);
}

bool keyon_aica_feeder_start(keyon_aica *aica, keyon_aica_channel *channel, uint32_t format,
                             keyon_aica_span *span)
{
    const keyon_sample *sample = channel->voice->sample;
    const keyon_voice_range *pool = &aica->engine.project->pools[KEYON_POOL_EFFECTS];
    uint32_t shift = keyon_aica_word_shift(format), first = channel->progress->position;
    if (!aica->ring_bytes || channel->index - pool->first >= pool->count ||
        !suits_ring(sample, shift, first))
        return false;

    uint32_t address = aica->rings_address + (channel->index - pool->first) * aica->ring_bytes;
    uint32_t end = keyon_sample_end(sample);
    const uint32_t *data = keyon_aica_bus_ram(
        aica->bus, sample->address + channel->voice->channel * sample->channel_bytes);
    keyon_aica_feeder *feeder = &channel->feeder;
    feeder->ring = keyon_aica_bus_ram(aica->bus, address);
    feeder->ring_words = (keyon_aica_ring_frames(aica, shift) >> shift) - 1;
    feeder->next_word = 0;
    feeder->room = feeder->ring_words << shift;
    feeder->word_shift = shift;
    feeder->loop = sample->loop_end ? data + (sample->loop_start >> shift) : NULL;
    feeder->end = data + ((end - 1) >> shift) + 1;
    feeder->passes_begun = channel->passes_done + 1;
    feeder->is_finished = false;
    // A stream starts only where its data needs no run-up, or has its own.
    if (format >= AICA_ADPCM && first && channel->voice->owner->sound->kind != KEYON_KIND_STREAM)
        first = run_up(channel, data, end);
    feeder->source = data + (first >> shift);
    feeder->frame_cost = 0;

    uint32_t skew = first & ((1u << shift) - 1);
    *span = (keyon_aica_span){address + (skew << 2 >> shift), 0, feeder->ring_words << shift};
    return true;
}
