// Where the SoundFont specification and the players that composers use differ, this follows
// FluidSynth: attenuation counts 0.4 of its stated value, and velocity leaves the filter alone.
#include "music/soundfont_voice.h"

#include <math.h>

enum {
    SOURCE_NONE = 0,
    SOURCE_VELOCITY = 2,
    SOURCE_KEY = 3,
    SOURCE_KEY_PRESSURE = 10,
    SOURCE_PRESSURE = 13,
    SOURCE_BEND = 14,
    SOURCE_BEND_RANGE = 16,
    SOURCE_INDEX = 0x7F,
    SOURCE_IS_CONTROLLER = 0x80,
    SOURCE_IS_REVERSED = 0x100,
    SOURCE_IS_BIPOLAR = 0x200,
    SOURCE_CURVE_SHIFT = 10,
};
enum { CURVE_LINEAR, CURVE_CONCAVE, CURVE_CONVEX, CURVE_SWITCH };
enum { TRANSFORM_ABSOLUTE = 2, MODE_LOOPS = 1, MODE_LOOPS_UNTIL_RELEASE = 3, OPEN_CUTOFF = 13500 };

typedef struct settings {
    double of[GEN_COUNT];
} settings;

static unsigned fixed_or(const soundfont_voice *voice, unsigned generator, unsigned played)
{
    int fixed = voice->region->generators[generator];
    return fixed >= 0 && fixed < MIDI_VALUES ? (unsigned)fixed : played;
}

// From 0 to 128.
static double source_position(unsigned source, const soundfont_voice *voice,
                              const midi_controls *controls)
{
    if (source & SOURCE_IS_CONTROLLER)
        return controls->controllers[source & SOURCE_INDEX];
    switch (source & SOURCE_INDEX) {
    case SOURCE_VELOCITY:
        return fixed_or(voice, GEN_VELOCITY, voice->velocity);
    case SOURCE_KEY:
        return fixed_or(voice, GEN_KEY, voice->key);
    case SOURCE_KEY_PRESSURE:
        return controls->key_pressure[voice->key];
    case SOURCE_PRESSURE:
        return controls->pressure;
    case SOURCE_BEND:
        return (controls->bend + 1) * MIDI_VALUES / 2;
    case SOURCE_BEND_RANGE:
        return controls->bend_range_cents / 100;
    default:
        return 0;
    }
}

// Over 96 dB of attenuation, this makes amplitude the square of a controller's position.
static double concave(double x)
{
    return x >= 1 ? 1 : fmin(1, -40.0 / 96 * log10(1 - x));
}

static double source_value(unsigned source, const soundfont_voice *voice,
                           const midi_controls *controls)
{
    if ((source & (SOURCE_IS_CONTROLLER | SOURCE_INDEX)) == SOURCE_NONE)
        return 1;
    unsigned curve = source >> SOURCE_CURVE_SHIFT;
    bool is_bipolar = source & SOURCE_IS_BIPOLAR;
    double x = source_position(source, voice, controls);
    x = fmin(1, x / (is_bipolar ? MIDI_VALUES : MIDI_VALUES - 1));
    if (source & SOURCE_IS_REVERSED)
        x = 1 - x;
    if (curve == CURVE_SWITCH)
        x = x >= 0.5;
    if (is_bipolar)
        x = 2 * x - 1;
    if (curve == CURVE_CONCAVE)
        return copysign(concave(fabs(x)), x);
    return curve == CURVE_CONVEX ? copysign(1 - concave(1 - fabs(x)), x) : x;
}

static settings settings_of(const soundfont_voice *voice, const midi_controls *controls)
{
    static const double ATTENUATION_SHARE = 0.4;
    settings now;
    for (unsigned i = 0; i < GEN_COUNT; i++)
        now.of[i] = voice->region->generators[i];
    now.of[GEN_ATTENUATION] *= ATTENUATION_SHARE;
    const GArray *modulators = voice->region->modulators;
    for (unsigned i = 0; i < modulators->len; i++) {
        const soundfont_modulator *modulator = &g_array_index(modulators, soundfont_modulator, i);
        double change = modulator->amount * source_value(modulator->source, voice, controls) *
                        source_value(modulator->amount_source, voice, controls);
        now.of[modulator->destination] +=
            modulator->transform == TRANSFORM_ABSOLUTE ? fabs(change) : change;
    }
    return now;
}

bool region_uses_controller(const soundfont_region *region, unsigned number)
{
    enum { WHICH = SOURCE_IS_CONTROLLER | SOURCE_INDEX };
    for (unsigned i = 0; i < region->modulators->len; i++) {
        const soundfont_modulator *each =
            &g_array_index(region->modulators, soundfont_modulator, i);
        bool is_source = (each->source & WHICH) == (SOURCE_IS_CONTROLLER | number) ||
                         (each->amount_source & WHICH) == (SOURCE_IS_CONTROLLER | number);
        bool is_unplayed = each->destination == GEN_CHORUS ||
                           each->destination == GEN_MOD_LFO_TO_VOLUME ||
                           each->destination == GEN_MOD_LFO_TO_CUTOFF;
        if (is_source && each->amount && !is_unplayed)
            return true;
    }
    return false;
}

static double seconds_of(double timecents)
{
    static const double SHORTEST = -12000, LONGEST = 8000;
    return timecents <= SHORTEST ? 0 : exp2(fmin(timecents, LONGEST) / 1200);
}

static envelope envelope_of(const double *stage, unsigned key)
{
    static const double SHORTEST_RELEASE = -7200;
    double keys_below_middle = 60.0 - key;
    return (envelope){
        .delay = seconds_of(stage[STAGE_DELAY]),
        .attack = seconds_of(stage[STAGE_ATTACK]),
        .hold = seconds_of(stage[STAGE_HOLD] + stage[STAGE_KEY_TO_HOLD] * keys_below_middle),
        .decay = seconds_of(stage[STAGE_DECAY] + stage[STAGE_KEY_TO_DECAY] * keys_below_middle),
        .sustain = CLAMP(1 - stage[STAGE_SUSTAIN] / 1000, 0, 1),
        .release = seconds_of(fmax(stage[STAGE_RELEASE], SHORTEST_RELEASE)),
    };
}

static double resonance_db(const settings *now)
{
    return CLAMP(now->of[GEN_RESONANCE] / 10, 0, 96);
}

// How far the key is above the sample's own pitch, before the channel's bend and tuning.
static double sample_cents(const soundfont_voice *voice, const settings *now)
{
    const soundfont_sample *sample = &voice->region->sample;
    double root = fixed_or(voice, GEN_ROOT_KEY, (unsigned)sample->root_key);
    double keys = fixed_or(voice, GEN_KEY, voice->key) - root + sample->correction / 100.0;
    return keys * now->of[GEN_SCALE_TUNING] + now->of[GEN_COARSE_TUNE] * 100 +
           now->of[GEN_FINE_TUNE];
}

static note_state state_of(const soundfont_voice *voice, const settings *now,
                           const midi_controls *controls, uint32_t tick)
{
    static const double WIDEST_CENTS = 12000;
    double cents = sample_cents(voice, now) + controls->bend * controls->bend_range_cents +
                   controls->fine_cents + controls->coarse_cents;
    // As in FluidSynth, a resonant filter lowers the level by half the height of its peak.
    double db = -fmax(0, now->of[GEN_ATTENUATION]) / 10 - resonance_db(now) / 2;
    double gain = pow(10, db / 20), angle = (CLAMP(now->of[GEN_PAN] / 500, -1, 1) + 1) * G_PI / 4;
    return (note_state){
        .tick = tick,
        .left = gain * cos(angle),
        .right = gain * sin(angle),
        .pitch = voice->root + CLAMP(cents, -WIDEST_CENTS, WIDEST_CENTS),
        .vibrato_cents = now->of[voice->lfo_to_pitch],
    };
}

static uint32_t address(const soundfont_sample *sample, uint32_t base, const settings *now,
                        unsigned fine, unsigned coarse)
{
    enum { COARSE_FRAMES = 32768 };
    double frame = base + now->of[fine] + now->of[coarse] * COARSE_FRAMES;
    return (uint32_t)CLAMP(frame, sample->start, sample->end);
}

static instrument_sample *make_sample(voice_maker *maker, const soundfont_voice *voice,
                                      const settings *now)
{
    enum { SHORTEST = 2 };
    const soundfont_sample *sample = &voice->region->sample;
    uint32_t start = address(sample, sample->start, now, GEN_START, GEN_START_COARSE);
    uint32_t end = address(sample, sample->end, now, GEN_END, GEN_END_COARSE);
    uint32_t from = address(sample, sample->loop_start, now, GEN_LOOP_START, GEN_LOOP_START_COARSE);
    uint32_t to = address(sample, sample->loop_end, now, GEN_LOOP_END, GEN_LOOP_END_COARSE);
    bool loops = voice->region->generators[GEN_SAMPLE_MODE] & MODE_LOOPS && to >= from + SHORTEST;
    if (loops) {
        start = MIN(start, from);
        end = to;
    }
    if (end < start + SHORTEST)
        return NULL;
    tone_filter filter = {
        .cutoff = now->of[GEN_CUTOFF],
        .resonance_db = resonance_db(now),
        .sweep_cents = now->of[GEN_MOD_ENVELOPE_TO_CUTOFF],
        .sweep = voice->sweep,
    };
    bool is_open = filter.cutoff + fmin(0, filter.sweep_cents) >= OPEN_CUTOFF;
    g_autofree int16_t *frames = soundfont_copy_frames(maker->font, start, end);
    sample_frames source = {
        .name = sample->name,
        .frames = frames,
        .length = end - start,
        .loop_start = (loops ? from : end) - start,
        .rate = sample->rate,
        .filter = is_open ? NULL : &filter,
    };
    return sample_pool_add(maker->pool, &source);
}

static instrument_sample *cached_sample(voice_maker *maker, const soundfont_voice *voice,
                                        const settings *now)
{
    enum { CUTOFF_STEP_CENTS = 300 };
    intptr_t identity[] = {(intptr_t)voice->region,
                           lround(now->of[GEN_CUTOFF] / CUTOFF_STEP_CENTS)};
    g_autoptr(GBytes) key = g_bytes_new(identity, sizeof identity);
    instrument_sample *played = g_hash_table_lookup(maker->samples, key);
    if (!played) {
        played = make_sample(maker, voice, now);
        g_hash_table_insert(maker->samples, g_steal_pointer(&key), played);
    }
    return played;
}

static void list_ignored(score *song, const soundfont_voice *voice, const settings *now)
{
    if (now->of[GEN_MOD_LFO_TO_VOLUME] != 0)
        score_ignore(song, "SoundFont tremolo");
    if (now->of[GEN_MOD_LFO_TO_CUTOFF] != 0)
        score_ignore(song, "SoundFont filter LFO");
    if (now->of[GEN_CHORUS] > 0)
        score_ignore(song, "SoundFont chorus");
    if (now->of[GEN_MOD_LFO_TO_PITCH] != 0 && now->of[GEN_VIBRATO_TO_PITCH] != 0)
        score_ignore(song, "the weaker of two SoundFont vibratos");
    if (voice->region->generators[GEN_SAMPLE_MODE] == MODE_LOOPS_UNTIL_RELEASE)
        score_ignore(song, "SoundFont audio after a loop");
}

bool voice_start(voice_maker *maker, soundfont_voice *voice, const midi_controls *controls,
                 uint32_t tick)
{
    static const double ZERO_CENTS_HERTZ = 8.176;
    settings now = settings_of(voice, controls);
    unsigned key = fixed_or(voice, GEN_KEY, voice->key);
    bool uses_mod_lfo = fabs(now.of[GEN_MOD_LFO_TO_PITCH]) > fabs(now.of[GEN_VIBRATO_TO_PITCH]);
    const double *lfo = &now.of[uses_mod_lfo ? GEN_MOD_LFO : GEN_VIBRATO];
    voice->lfo_to_pitch = uses_mod_lfo ? GEN_MOD_LFO_TO_PITCH : GEN_VIBRATO_TO_PITCH;
    voice->sweep = envelope_of(&now.of[GEN_MOD_ENVELOPE], key);
    voice->sweep_cents = CLAMP(now.of[GEN_MOD_ENVELOPE_TO_PITCH], -12000, 12000);
    voice->root = round(voice->key * CENTS_PER_SEMITONE - sample_cents(voice, &now));
    instrument played = {
        .table = maker->font ? NULL : &STRUCK_TONE,
        .sample = maker->font ? cached_sample(maker, voice, &now) : NULL,
        .root = voice->root,
        .shape = envelope_of(&now.of[GEN_VOLUME_ENVELOPE], key),
        .vibrato_delay = seconds_of(lfo[0]),
        .vibrato_hertz = ZERO_CENTS_HERTZ * exp2(CLAMP(lfo[1], -16000, 4500) / 1200),
    };
    if (!played.table && !played.sample)
        return false;
    list_ignored(maker->song, voice, &now);

    if (played.shape.delay > 0)
        tick = score_tick_at(maker->song, score_seconds(maker->song, tick) + played.shape.delay);
    played.shape.delay = 0;
    note_state first = state_of(voice, &now, controls, tick);
    voice->note = maker->song->notes->len;
    score_add_note(maker->song, played, &first)->reverb = CLAMP(now.of[GEN_REVERB] / 1000, 0, 1);
    return true;
}

void voice_follow_controls(const score *song, const soundfont_voice *voice,
                           const midi_controls *controls, uint32_t tick)
{
    settings now = settings_of(voice, controls);
    note_state state = state_of(voice, &now, controls, tick);
    note_set_state(score_note_at(song, voice->note), &state);
}

void voice_finish(const score *song, const soundfont_voice *voice)
{
    static const double STEP_SECONDS = 0.02, LEAST_CENTS = 4;
    if (fabs(voice->sweep_cents) < LEAST_CENTS)
        return;
    score_note *note = score_note_at(song, voice->note);
    g_autoptr(GArray) plain = g_array_copy(note->states);
    g_array_set_size(note->states, 1);
    double start = score_seconds(song, note->start), swept = INFINITY;
    double held = score_seconds(song, note->release) - start;
    uint32_t end =
        score_tick_at(song, start + envelope_time_to_fall(&note->instrument.shape, 0, held));
    for (unsigned i = 0; i < plain->len; i++) {
        const note_state *base = &g_array_index(plain, note_state, i);
        uint32_t until = MIN(MIN(end, note->end), i + 1 < plain->len ? base[1].tick : end);
        for (uint32_t tick = base->tick; tick < until;) {
            double seconds = score_seconds(song, tick), middle = seconds - start + STEP_SECONDS / 2;
            double wanted = voice->sweep_cents * envelope_modulation(&voice->sweep, middle, held);
            if (fabs(wanted - swept) >= LEAST_CENTS)
                swept = wanted;
            note_state state = *base;
            state.tick = tick;
            state.pitch += swept;
            note_set_state(note, &state);
            tick = MAX(tick + 1, score_tick_at(song, seconds + STEP_SECONDS));
        }
    }
}
