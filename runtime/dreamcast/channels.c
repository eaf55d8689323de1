// What the engine asks of a channel: starting, steering and releasing it.
#include "dreamcast/aica.h"

enum {
    KEY_SCALE_OFF = AICA_KEY_SCALE_OFF << AICA_KEY_SCALE_SHIFT,
    CUT_RELEASE = KEY_SCALE_OFF | 30, // 70 dB down by the next tick
    SLOWEST_PITCH = 8 << AICA_OCTAVE_SHIFT,
    QUICK_RELEASE = 26, // which is over in six ticks
    THREE_SAMPLES_CLOCKS = 3 * 512,
};

KEYON_INLINE void write_levels(const keyon_aica *aica, const keyon_aica_channel *channel,
                               uint32_t attenuation, int32_t pan, uint32_t pitch)
{
    keyon_aica_write_levels(
        aica, channel, channel->level_bits | attenuation << AICA_ATTENUATION_SHIFT, pan, pitch);
}

KEYON_OUT_OF_LINE void keyon_aica_update(keyon_aica *aica, keyon_aica_channel *channel)
{
    const keyon_voice *voice = channel->voice;
    const uint32_t *control = &keyon_aica_image(voice->sample)->control_and_lfo;
    uint32_t pitch = channel->is_held ? SLOWEST_PITCH : keyon_aica_pitch(voice->rate, control);
    int32_t shift = ((int32_t)(pitch << 17) >> 28) + KEYON_RATE_BITS - AICA_OCTAVE_SHIFT;
    // update_channel()'s short cut does not suit the top octave, where the rate must be limited.
    bool is_plain = shift >= 0 && shift <= KEYON_RATE_BITS - AICA_OCTAVE_SHIFT && !voice->partner &&
                    !(channel->hold_fade | channel->envelope_loss);
    channel->pitch_shift = is_plain ? (uint32_t)shift : 31;
    channel->octave_bits = pitch & ~AICA_FRACTION_MASK;
    // If a sample's edge fell between the pitches of a pair, its halves would drift apart.
    if (voice->partner) {
        uint32_t own = channel->registers;
        uint32_t other = ((const keyon_aica_channel *)voice->partner->chip_state)->registers;
        keyon_aica_bus_write_channel(aica->bus, own, AICA_PITCH, pitch);
        keyon_aica_bus_write_channel(aica->bus, other, AICA_PITCH, pitch);
    }
    uint32_t level =
        voice->level * (KEYON_AICA_HOLD_STEPS - channel->hold_fade) / KEYON_AICA_HOLD_STEPS;
    uint32_t attenuation = keyon_aica_attenuation(level) +
                           channel->envelope_loss / AICA_ENVELOPE_STEPS_PER_ATTENUATION;
    write_levels(aica, channel, keyon_min(attenuation, AICA_ATTENUATION_MUTE), voice->pan, pitch);
}

// The hot path: a lone channel whose pitch is still in the octave that it was.
KEYON_INLINE void update_channel(keyon_engine *engine, keyon_voice *voice)
{
    enum { OCTAVE = AICA_FRACTION_MASK + 1 };
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = voice->chip_state;
    uint32_t fraction = (((voice->rate >> channel->pitch_shift) + 1) >> 1) - OCTAVE;
    if (KEYON_LIKELY(fraction < OCTAVE))
        write_levels(aica, channel, keyon_aica_attenuation(voice->level), voice->pan,
                     channel->octave_bits | fraction);
    else
        keyon_aica_update(aica, channel);
}

// A DSP bus that no channel sends to keeps its last sample for ever, so that must be a zero.
KEYON_OUT_OF_LINE void keyon_aica_leave_bus(const keyon_aica *aica, keyon_aica_channel *channel)
{
    if (channel->send < AICA_DSP_BUSES)
        return;
    keyon_aica_set(aica, channel, AICA_SEND, channel->send % AICA_DSP_BUSES);
    keyon_aica_bus_wait(THREE_SAMPLES_CLOCKS);
}

static void set_channel_sends(keyon_engine *engine, keyon_voice *voice)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = voice->chip_state;
    uint32_t send = keyon_aica_bus_send_level(voice->send, aica->send_shift);
    keyon_aica_set_send(aica, channel, send << AICA_SEND_LEVEL_SHIFT | voice->send_bus);
    channel->direct_bits = keyon_aica_send_level(voice->direct) << AICA_DIRECT_LEVEL_SHIFT;
    keyon_aica_update(aica, channel);
}

// ---- Starting ----

static void write_filter_and_lfo(keyon_aica *aica, keyon_aica_channel *channel,
                                 const keyon_aica_sample *image)
{
    uint32_t lfo = keyon_opaque(image->control_and_lfo) >> 16;
    if (lfo)
        keyon_aica_set(aica, channel, AICA_LFO, lfo | AICA_LFO_RESET);
    keyon_aica_set(aica, channel, AICA_LFO, lfo);

    uint32_t first = keyon_opaque(image->filter[0]);
    channel->level_bits = first & 0xFF;
    if (first & AICA_FILTER_OFF)
        return;
    keyon_aica_set(aica, channel, AICA_CUTOFF, first >> 16);
    for (uint32_t i = 1; i < KEYON_COUNT_OF(image->filter); i++)
        keyon_aica_set_pair(aica, channel, AICA_LEVEL + 2 * i, image->filter[i]);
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
    uint32_t end = keyon_sample_end(sample);
    bool can_reach =
        !first || (format < AICA_ADPCM && (!sample->loop_end || first <= sample->loop_start));
    bool must_count = sample->loop_end && channel->passes;

    keyon_aica_span span;
    channel->feeder.ring = NULL;
    if ((!can_reach || must_count || end - first > AICA_MAX_SAMPLES) &&
        keyon_aica_feeder_start(aica, channel, format, &span)) {
        *control |= AICA_LOOP | (format == AICA_ADPCM ? AICA_FORMAT_BITS : 0);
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

void keyon_aica_key_on(keyon_aica *aica, keyon_aica_channel *channel, uint32_t envelope)
{
    keyon_voice *voice = channel->voice;
    uint32_t control = keyon_aica_image(voice->sample)->control_and_lfo & AICA_FORMAT_BITS;
    keyon_aica_span span = place_channel(aica, channel, &control);
    channel->lap = span.end - span.loop_start;
    channel->state = KEYON_AICA_UNWATCHED;
    if (channel->feeder.ring) {
        keyon_aica_weigh_ring(aica, channel);
        keyon_aica_keep_up(&aica->engine);
        if (channel->state == KEYON_AICA_CUT)
            return;
        keyon_aica_feeder_run(&channel->feeder, channel->passes);
    }
    keyon_aica_set(aica, channel, AICA_ADDRESS_LOW, span.address & 0xFFFF);
    keyon_aica_set(aica, channel, AICA_LOOP_START, span.loop_start);
    keyon_aica_set(aica, channel, AICA_LOOP_END, span.end);
    keyon_aica_set_pair(aica, channel, AICA_ENVELOPE_RATES, envelope);
    set_channel_sends(&aica->engine, voice);
    keyon_aica_set_control(aica, channel, control | span.address >> 16 | AICA_KEY_ON);
    if (voice->progress || voice->partner || channel->feeder.ring) {
        keyon_aica_watch(aica, channel);
        keyon_aica_steer_loop(aica, channel);
    }
}

static void start_channel(keyon_engine *engine, keyon_voice *voice)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = voice->chip_state;
    const keyon_aica_sample *image = keyon_aica_image(voice->sample);
    const keyon_aica_channel *other = voice->partner ? voice->partner->chip_state : NULL;
    keyon_aica_keep_up(engine);
    if (KEYON_UNLIKELY(other && other->dropped_as)) {
        keyon_aica_cut(aica, channel);
        return;
    }
    channel->progress = voice->progress ? voice->progress : &channel->own_progress;
    *channel->progress = (keyon_progress){voice->first_frame, 0};
    channel->passes = voice->passes;
    channel->passes_done = channel->envelope_loss = channel->is_held = channel->hold_fade = 0;
    write_filter_and_lfo(aica, channel, image);
    keyon_aica_key_on(aica, channel, image->envelope);
}

// ---- Loops ----

void keyon_aica_steer_loop(keyon_aica *aica, keyon_aica_channel *channel)
{
    if (channel->feeder.ring || !channel->voice->sample->loop_end)
        return;
    bool goes_on = !channel->passes || channel->passes_done + 1 < channel->passes;
    uint32_t control = (channel->control & ~AICA_LOOP) | (goes_on ? AICA_LOOP : 0);
    if (control != channel->control)
        keyon_aica_set(aica, channel, AICA_CONTROL, channel->control = control);
}

static void set_channel_passes(keyon_engine *engine, keyon_voice *voice)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = voice->chip_state;
    if (channel->state == KEYON_AICA_WATCHED)
        keyon_aica_look(aica, channel);
    bool is_watched = channel->state == KEYON_AICA_WATCHED;
    // Once the ring holds the end, it is too late to add passes.
    if (is_watched && channel->feeder.ring && channel->feeder.is_finished)
        return;
    channel->passes = voice->passes;
    if (is_watched)
        keyon_aica_steer_loop(aica, channel);
}

// ---- Stopping ----

void keyon_aica_hush(keyon_aica *aica, keyon_aica_channel *channel, keyon_aica_state state)
{
    if (channel->state == KEYON_AICA_WATCHED)
        keyon_aica_stop_watching(channel);
    if (channel->load)
        keyon_aica_forget_ring(aica, channel);
    channel->state = state;
    keyon_aica_set(aica, channel, AICA_ENVELOPE_RELEASE, CUT_RELEASE);
    keyon_aica_key_off(aica, channel);
}

void keyon_aica_cut(keyon_aica *aica, keyon_aica_channel *channel)
{
    if (channel->state == KEYON_AICA_CUT)
        return;
    keyon_aica_hush(aica, channel, KEYON_AICA_CUT);
    channel->next_cut = aica->cut;
    aica->cut = channel;
}

void keyon_aica_drop(keyon_aica *aica, keyon_aica_channel *channel, uint32_t outcome)
{
    const keyon_voice *partner = channel->voice->partner;
    channel->dropped_as = outcome;
    keyon_aica_cut(aica, channel);
    if (partner && keyon_voice_is_started(partner)) {
        ((keyon_aica_channel *)partner->chip_state)->dropped_as = outcome;
        keyon_aica_cut(aica, partner->chip_state);
    }
}

static void let_channel_go(keyon_aica *aica, keyon_aica_channel *channel)
{
    uint32_t release = keyon_opaque(keyon_aica_image(channel->voice->sample)->envelope) >> 16;
    keyon_aica_key_off(aica, channel);
    channel->is_exact |= (release & AICA_RATE_MASK) >= QUICK_RELEASE;
    if (channel->is_exact || !channel->feeder.ring)
        keyon_aica_look_soon(channel);
}

static void release_channel(keyon_engine *engine, keyon_voice *voice, keyon_release how)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = voice->chip_state;
    if (how == KEYON_RELEASE_NATURAL && channel->state <= KEYON_AICA_WATCHED)
        let_channel_go(aica, channel);
    else
        keyon_aica_cut(aica, channel);
    if (how == KEYON_RELEASE_ABANDON)
        keyon_aica_set(aica, channel, AICA_PITCH, SLOWEST_PITCH);
}

// ---- The tick's two ends ----

KEYON_OUT_OF_LINE static void end_dropped_sound(keyon_engine *engine, keyon_aica_channel *channel)
{
    uint32_t outcome = channel->dropped_as;
    keyon_voice *voice = channel->voice;
    channel->dropped_as = 0;
    if (!voice->owner || !keyon_voice_is_started(voice))
        return;
    engine->mailbox.counters.overloads++;
    if (keyon_is_leaving(voice->owner))
        outcome = KEYON_ENDED;
    engine->mailbox.counters.refusals += outcome == KEYON_REFUSED_BY_OVERLOAD;
    keyon_instance_finish(engine, voice->owner, outcome);
}

static void report_ended_channels(keyon_engine *engine, uint32_t elapsed_us)
{
    (void)elapsed_us;
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *ended = aica->cut;
    aica->cut = NULL;
    for (; ended; ended = ended->next_cut) {
        if (KEYON_UNLIKELY(ended->dropped_as))
            end_dropped_sound(engine, ended);
        ended->state = KEYON_AICA_IDLE;
        ended->send %= AICA_DSP_BUSES; // it is silent, so it can leave its bus at once
        keyon_voice_ended(engine, ended->voice);
        keyon_aica_keep_up(engine);
    }
}

// The next tick may follow at once, and must find that the chip has taken the keys.
static bool commit_channels(keyon_engine *engine)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    if (aica->has_resumes)
        keyon_aica_resume_channels(aica);
    keyon_aica_commit_keys(aica);
    keyon_aica_follow_channels(aica);
    keyon_aica_commit_keys(aica);
    if (aica->has_committed)
        keyon_aica_bus_wait(KEYON_AICA_KEY_CLOCKS);
    aica->has_committed = false;
    return true;
}

static void note_task(keyon_engine *engine, keyon_task task)
{
    keyon_aica_header_of(keyon_aica_of_engine(engine))->task = task;
}

const keyon_chip KEYON_AICA_CHIP = {
    .voice_count = AICA_CHANNELS,
    .configure = keyon_aica_configure,
    .poll = report_ended_channels,
    .keep_up = keyon_aica_keep_up,
    .note_task = note_task,
    .start = start_channel,
    .update = update_channel,
    .set_sends = set_channel_sends,
    .set_passes = set_channel_passes,
    .set_paused = keyon_aica_set_paused,
    .release = release_channel,
    .commit = commit_channels,
};
