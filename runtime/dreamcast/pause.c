// Pausing. The chip cannot hold a channel still, so it is keyed off and later started again.
//
// That would lose the decoder's state in ADPCM that the game feeds, which has no restart points.
// Such a channel is *held*: faded out, and left to creep at the slowest pitch, 172 samples a
// second.
#include "dreamcast/aica.h"

enum {
    ADPCM_STREAM_BITS = AICA_ADPCM_STREAM << AICA_FORMAT_SHIFT,
    DECAY_LEVEL_BITS = AICA_RATE_MASK << AICA_DECAY_LEVEL_SHIFT,
};

void keyon_aica_follow_hold(keyon_aica *aica, keyon_aica_channel *channel)
{
    int32_t step = channel->is_held ? 1 : -2;
    uint32_t fade = keyon_clamp((int32_t)channel->hold_fade + step, 0, KEYON_AICA_HOLD_STEPS);
    if (fade == channel->hold_fade)
        return;
    channel->hold_fade = fade;
    keyon_aica_update(aica, channel);
}

static void pause_channel(keyon_aica *aica, keyon_aica_channel *channel)
{
    const keyon_voice *voice = channel->voice;
    if (channel->state == KEYON_AICA_WATCHED)
        channel->paused_envelope = keyon_aica_look(aica, channel);
    if (channel->state == KEYON_AICA_CUT)
        return;
    keyon_aica_hush(aica, channel, KEYON_AICA_PAUSED);
    channel->progress->position = channel->seen.position; // a guess may have been ahead
    // The two halves of a pair were read a moment apart, and must go on from one place.
    if (voice->partner && voice->channel) {
        const keyon_aica_channel *first = voice->partner->chip_state;
        *channel->progress = channel->seen = *first->progress;
        channel->passes_done = first->passes_done;
        channel->paused_envelope = first->paused_envelope;
    }
}

void keyon_aica_set_paused(keyon_engine *engine, keyon_voice *voice)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = voice->chip_state;
    keyon_aica_keep_up(engine);
    if (channel->state == KEYON_AICA_CUT)
        return;
    uint32_t format = keyon_aica_image(voice->sample)->control_and_lfo & AICA_FORMAT_BITS;
    if (format == ADPCM_STREAM_BITS && voice->owner->sound->kind == KEYON_KIND_STREAM) {
        channel->is_held = voice->is_paused;
        channel->is_exact = true;
        keyon_aica_look_soon(channel);
        keyon_aica_update(aica, channel);
    } else if (voice->is_paused) {
        pause_channel(aica, channel);
    } else {
        channel->state = KEYON_AICA_RESUMING;
        aica->has_resumes = true;
    }
}

// An envelope cannot be set, so what it had lost moves into the level register, and what was left
// of its decay follows a quick attack.
static uint32_t resumed_envelope(keyon_aica_channel *channel, const keyon_aica_sample *image)
{
    enum { STEPS_PER_DECAY_LEVEL = 32 };
    uint32_t rates = keyon_opaque(image->envelope) & 0xFFFF;
    uint32_t release = keyon_opaque(image->envelope) >> 16;
    bool was_attacking = (channel->paused_envelope >> AICA_MONITOR_PHASE_SHIFT & 3) == AICA_ATTACK;
    bool is_adpcm = (image->control_and_lfo & AICA_FORMAT_BITS) >= AICA_ADPCM << AICA_FORMAT_SHIFT;
    if (!was_attacking)
        channel->envelope_loss += channel->paused_envelope & AICA_MONITOR_SILENT;
    uint32_t attack = is_adpcm ? KEYON_AICA_ADPCM_RESUME_ATTACK : KEYON_AICA_PCM_RESUME_ATTACK;
    uint32_t level = (release & DECAY_LEVEL_BITS) >> AICA_DECAY_LEVEL_SHIFT;
    level -= keyon_min(level, (channel->envelope_loss + STEPS_PER_DECAY_LEVEL / 2) /
                                  STEPS_PER_DECAY_LEVEL);
    return (rates & ~AICA_RATE_MASK) | attack |
           ((release & ~DECAY_LEVEL_BITS) | level << AICA_DECAY_LEVEL_SHIFT) << 16;
}

static void resume_channel(keyon_aica *aica, keyon_aica_channel *channel)
{
    const keyon_aica_sample *image = keyon_aica_image(channel->voice->sample);
    // The filter's sweep would start again, so it is put at its end.
    for (uint32_t i = 0; i < AICA_RELEASE; i++)
        keyon_aica_set(aica, channel, AICA_CUTOFF + i, keyon_opaque(image->filter[2]) & 0xFFFF);
    keyon_aica_key_on(aica, channel, resumed_envelope(channel, image));
}

// One that was paused in this very tick has yet to fall silent.
KEYON_OUT_OF_LINE void keyon_aica_resume_channels(keyon_aica *aica)
{
    aica->has_resumes = false;
    for (keyon_aica_channel *channel = aica->channels; channel < aica->channels + AICA_CHANNELS;
         channel++) {
        keyon_aica_keep_up(&aica->engine);
        if (channel->state != KEYON_AICA_RESUMING)
            continue;
        if (channel->keyed_off_at == aica->ticks)
            aica->has_resumes = true;
        else
            resume_channel(aica, channel);
    }
}
