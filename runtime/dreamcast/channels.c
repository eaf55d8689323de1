// What the engine asks of a channel: starting, steering, pausing and releasing it.
#include "dreamcast/aica.h"
#include "dreamcast/levels.h"

enum {
    KEY_SCALE_OFF = AICA_KEY_SCALE_OFF << AICA_KEY_SCALE_SHIFT,
    CUT_RELEASE = KEY_SCALE_OFF | 30, // 70 dB down by the next tick
    PCM_RESUME_ATTACK = 25,           // 2 ms
    ADPCM_RESUME_ATTACK = 20,         // 12 ms, which also hides the run-up
    SLOWEST_PITCH = 8 << AICA_OCTAVE_SHIFT,
    FORMAT_BITS = AICA_FORMAT_MASK << AICA_FORMAT_SHIFT,
    DECAY_LEVEL_BITS = AICA_RATE_MASK << AICA_DECAY_LEVEL_SHIFT,
};

KEYON_INLINE keyon_aica_channel *channel_of(keyon_engine *engine, const keyon_voice *voice)
{
    return &keyon_aica_of_engine(engine)->channels[voice->index];
}

KEYON_INLINE void update_channel(keyon_engine *engine, keyon_voice *voice)
{
    const keyon_aica *aica = keyon_aica_of_engine(engine);
    const keyon_aica_channel *channel = channel_of(engine, voice);
    uint32_t index = voice->index;
    uint32_t level =
        channel->level_bits + (keyon_aica_attenuation(voice->level) << AICA_ATTENUATION_SHIFT);
    if (level >> 16)
        level = (level & 0xFF) | AICA_ATTENUATION_MUTE << AICA_ATTENUATION_SHIFT;
    uint32_t direct = channel->direct_bits | keyon_aica_pan(voice->pan);
    uint32_t pitch = keyon_aica_pitch(voice->rate);
    keyon_aica_set(aica, index, AICA_LEVEL, level);
    keyon_aica_set(aica, index, AICA_DIRECT, direct);
    keyon_aica_set(aica, index, AICA_PITCH, pitch);
}

static void set_channel_sends(keyon_engine *engine, keyon_voice *voice)
{
    uint32_t send = keyon_aica_send_level(voice->send) << AICA_SEND_LEVEL_SHIFT | voice->send_bus;
    keyon_aica_set(keyon_aica_of_engine(engine), voice->index, AICA_SEND, send);
    channel_of(engine, voice)->direct_bits = keyon_aica_send_level(voice->direct)
                                             << AICA_DIRECT_LEVEL_SHIFT;
    update_channel(engine, voice);
}

// ---- Starting ----

static void write_filter_and_lfo(keyon_aica *aica, keyon_aica_channel *channel,
                                 const keyon_aica_sample *image)
{
    uint32_t index = channel->index;
    uint32_t lfo = keyon_opaque(image->control_and_lfo) >> 16;
    if (lfo)
        keyon_aica_set(aica, index, AICA_LFO, lfo | AICA_LFO_RESET);
    keyon_aica_set(aica, index, AICA_LFO, lfo);

    uint32_t first = keyon_opaque(image->filter[0]);
    channel->level_bits = first & 0xFF;
    if (first & AICA_FILTER_OFF)
        return;
    keyon_aica_set(aica, index, AICA_CUTOFF, first >> 16);
    for (uint32_t i = 1; i < KEYON_COUNT_OF(image->filter); i++)
        keyon_aica_set_pair(aica, index, AICA_LEVEL + 2 * i, image->filter[i]);
}

// Chooses between the sample itself and the ring. If neither can start at the position, it goes
// back to the beginning.
static keyon_aica_span place_channel(keyon_aica *aica, keyon_aica_channel *channel,
                                     uint32_t *control)
{
    const keyon_voice *voice = channel->voice;
    const keyon_sample *sample = voice->sample;
    uint32_t format = *control >> AICA_FORMAT_SHIFT & AICA_FORMAT_MASK;
    uint32_t first = channel->progress->position;
    uint32_t end = sample->loop_end ? sample->loop_end : sample->frames;
    bool can_reach =
        !first || (format < AICA_ADPCM && (!sample->loop_end || first <= sample->loop_start));
    bool must_count = sample->loop_end && channel->passes;

    keyon_aica_span span;
    channel->feeder.ring = NULL;
    if ((!can_reach || must_count || end - first > AICA_MAX_SAMPLES) &&
        keyon_aica_feeder_start(aica, channel, format, &span)) {
        *control |= AICA_LOOP | (format == AICA_ADPCM ? FORMAT_BITS : 0);
        return span;
    }
    if (!can_reach)
        first = channel->progress->position = 0;
    span.address = sample->address + voice->channel * sample->channel_bytes +
                   (format == AICA_PCM16 ? 2 * first : first);
    span.loop_start = sample->loop_end ? sample->loop_start - first : 0;
    span.end = keyon_min(end - first, AICA_MAX_SAMPLES);
    *control |= sample->loop_end ? AICA_LOOP : 0;
    return span;
}

static void key_on(keyon_aica *aica, keyon_aica_channel *channel, uint32_t envelope)
{
    keyon_voice *voice = channel->voice;
    uint32_t index = channel->index;
    uint32_t control = keyon_aica_image(voice->sample)->control_and_lfo & FORMAT_BITS;
    keyon_aica_span span = place_channel(aica, channel, &control);
    keyon_aica_set(aica, index, AICA_ADDRESS_LOW, span.address & 0xFFFF);
    keyon_aica_set(aica, index, AICA_LOOP_START, span.loop_start);
    keyon_aica_set(aica, index, AICA_LOOP_END, span.end);
    keyon_aica_set_pair(aica, index, AICA_ENVELOPE_RATES, envelope);
    set_channel_sends(&aica->engine, voice);
    channel->control = control | span.address >> 16;
    keyon_aica_set_key(aica, channel, AICA_KEY_ON);

    channel->state = KEYON_AICA_UNWATCHED;
    if (voice->progress || voice->partner || channel->feeder.ring) {
        channel->lap = span.end - span.loop_start;
        keyon_aica_watch(aica, channel);
        keyon_aica_steer_loop(aica, channel);
    }
}

static void start_channel(keyon_engine *engine, keyon_voice *voice)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = channel_of(engine, voice);
    const keyon_aica_sample *image = keyon_aica_image(voice->sample);
    channel->progress = voice->progress ? voice->progress : &channel->own_progress;
    *channel->progress = (keyon_progress){voice->first_frame, 0};
    channel->passes = voice->passes;
    channel->passes_done = channel->envelope_loss = 0;
    write_filter_and_lfo(aica, channel, image);
    key_on(aica, channel, image->envelope);
}

// ---- Loops ----

void keyon_aica_steer_loop(keyon_aica *aica, keyon_aica_channel *channel)
{
    if (channel->feeder.ring || !channel->voice->sample->loop_end)
        return;
    bool goes_on = !channel->passes || channel->passes_done + 1 < channel->passes;
    uint32_t control = (channel->control & ~AICA_LOOP) | (goes_on ? AICA_LOOP : 0);
    if (control != channel->control)
        keyon_aica_set(aica, channel->index, AICA_CONTROL, channel->control = control);
}

static void set_channel_passes(keyon_engine *engine, keyon_voice *voice)
{
    keyon_aica_channel *channel = channel_of(engine, voice);
    bool is_watched = channel->state == KEYON_AICA_WATCHED;
    // Once the ring holds the end, it is too late to add passes.
    if (is_watched && channel->feeder.ring && channel->feeder.is_finished)
        return;
    channel->passes = voice->passes;
    if (is_watched)
        keyon_aica_steer_loop(keyon_aica_of_engine(engine), channel);
}

// ---- Stopping ----

static void hush(keyon_aica *aica, keyon_aica_channel *channel, keyon_aica_state state)
{
    if (channel->state == KEYON_AICA_WATCHED)
        keyon_aica_stop_watching(aica, channel);
    channel->state = state;
    keyon_aica_set(aica, channel->index, AICA_ENVELOPE_RELEASE, CUT_RELEASE);
    keyon_aica_set_key(aica, channel, 0);
}

void keyon_aica_cut(keyon_aica *aica, keyon_aica_channel *channel)
{
    if (channel->state == KEYON_AICA_CUT)
        return;
    hush(aica, channel, KEYON_AICA_CUT);
    channel->next_cut = aica->cut;
    aica->cut = channel;
}

static void release_channel(keyon_engine *engine, keyon_voice *voice, keyon_release how)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = channel_of(engine, voice);
    if (how == KEYON_RELEASE_NATURAL && channel->state <= KEYON_AICA_WATCHED)
        keyon_aica_set_key(aica, channel, 0);
    else
        keyon_aica_cut(aica, channel);
    if (how == KEYON_RELEASE_ABANDON)
        keyon_aica_set(aica, channel->index, AICA_PITCH, SLOWEST_PITCH);
}

// ---- Pausing: the chip cannot hold a channel still, so it is keyed off and started again ----

static void pause_channel(keyon_aica *aica, keyon_aica_channel *channel)
{
    const keyon_voice *voice = channel->voice;
    if (channel->state != KEYON_AICA_RESUMING) {
        channel->paused_envelope = keyon_aica_read_envelope(aica, channel);
        channel->paused_at = aica->ticks;
    }
    hush(aica, channel, KEYON_AICA_PAUSED);
    // The two halves of a pair were read a moment apart, and must go on from one place.
    if (voice->partner && voice->channel) {
        const keyon_aica_channel *first = &aica->channels[voice->partner->index];
        *channel->progress = *first->progress;
        channel->passes_done = first->passes_done;
        channel->paused_envelope = first->paused_envelope;
    }
}

static void set_channel_paused(keyon_engine *engine, keyon_voice *voice)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = channel_of(engine, voice);
    if (channel->state == KEYON_AICA_CUT)
        return;
    if (voice->is_paused) {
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
    enum { STEPS_PER_DECAY_LEVEL = 32, STEPS_PER_ATTENUATION = 4 };
    uint32_t rates = keyon_opaque(image->envelope) & 0xFFFF;
    uint32_t release = keyon_opaque(image->envelope) >> 16;
    bool was_attacking = (channel->paused_envelope >> AICA_MONITOR_PHASE_SHIFT & 3) == AICA_ATTACK;
    bool is_adpcm = (image->control_and_lfo & FORMAT_BITS) >= AICA_ADPCM << AICA_FORMAT_SHIFT;
    if (!was_attacking)
        channel->envelope_loss += channel->paused_envelope & AICA_MONITOR_SILENT;
    uint32_t attack = is_adpcm ? ADPCM_RESUME_ATTACK : PCM_RESUME_ATTACK;
    uint32_t level = (release & DECAY_LEVEL_BITS) >> AICA_DECAY_LEVEL_SHIFT;
    level -= keyon_min(level, (channel->envelope_loss + STEPS_PER_DECAY_LEVEL / 2) /
                                  STEPS_PER_DECAY_LEVEL);
    uint32_t loss =
        keyon_min(channel->envelope_loss / STEPS_PER_ATTENUATION, AICA_ATTENUATION_MUTE);
    channel->level_bits = (channel->level_bits & 0xFF) | loss << AICA_ATTENUATION_SHIFT;
    return (rates & ~AICA_RATE_MASK) | attack |
           ((release & ~DECAY_LEVEL_BITS) | level << AICA_DECAY_LEVEL_SHIFT) << 16;
}

static void resume_channel(keyon_aica *aica, keyon_aica_channel *channel)
{
    const keyon_aica_sample *image = keyon_aica_image(channel->voice->sample);
    // The filter's sweep would start again, so it is put at its end.
    for (uint32_t i = 0; i < AICA_RELEASE; i++)
        keyon_aica_set(aica, channel->index, AICA_CUTOFF + i,
                       keyon_opaque(image->filter[2]) & 0xFFFF);
    key_on(aica, channel, resumed_envelope(channel, image));
}

// One that was paused in this very tick has yet to fall silent.
KEYON_OUT_OF_LINE static void resume_channels(keyon_aica *aica)
{
    aica->has_resumes = false;
    for (keyon_aica_channel *channel = aica->channels; channel < aica->channels + AICA_CHANNELS;
         channel++) {
        if (channel->state != KEYON_AICA_RESUMING)
            continue;
        if (channel->paused_at == aica->ticks)
            aica->has_resumes = true;
        else
            resume_channel(aica, channel);
    }
}

static bool commit_channels(keyon_engine *engine)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    if (aica->has_resumes)
        resume_channels(aica);
    if (aica->keyed)
        keyon_aica_set(aica, aica->keyed->index, AICA_CONTROL,
                       aica->keyed->control | AICA_KEY_COMMIT);
    aica->keyed = NULL;
    return true;
}

const keyon_chip KEYON_AICA_CHIP = {
    .voice_count = AICA_CHANNELS,
    .configure = keyon_aica_configure,
    .poll = keyon_aica_poll,
    .start = start_channel,
    .update = update_channel,
    .set_sends = set_channel_sends,
    .set_passes = set_channel_passes,
    .set_paused = set_channel_paused,
    .release = release_channel,
    .commit = commit_channels,
};
