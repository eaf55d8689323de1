// The limits in this file are those of the SoundFont specification, and FluidSynth has them too.
#include "music/soundfont_record.h"

#include <math.h>

static const double WIDEST_CENTS = 12000;

static double seconds_of(double timecents, double longest)
{
    static const double SHORTEST = -12000;
    return timecents <= SHORTEST ? 0 : exp2(fmin(timecents, longest) / 1200);
}

enum { LONGEST_WAIT = 5000, LONGEST_RAMP = 8000 };

static envelope envelope_of(const double *stage, unsigned key)
{
    static const double SHORTEST_RELEASE = -7200;
    double below = (double)SOUNDFONT_MIDDLE_C - key;
    return (envelope){
        .delay = seconds_of(stage[STAGE_DELAY], LONGEST_WAIT),
        .attack = seconds_of(stage[STAGE_ATTACK], LONGEST_RAMP),
        .hold = seconds_of(stage[STAGE_HOLD] + stage[STAGE_KEY_TO_HOLD] * below, LONGEST_WAIT),
        .decay = seconds_of(stage[STAGE_DECAY] + stage[STAGE_KEY_TO_DECAY] * below, LONGEST_RAMP),
        .sustain = CLAMP(1 - stage[STAGE_SUSTAIN] / 1000, 0, 1),
        .release = seconds_of(fmax(stage[STAGE_RELEASE], SHORTEST_RELEASE), LONGEST_RAMP),
    };
}

static unsigned key_of(const soundfont_voice *voice)
{
    return region_fixed_or(voice->region, GEN_KEY, voice->key);
}

// How far the key is above the sample's own pitch.
static double sample_cents(const soundfont_voice *voice, double scale, double coarse, double fine)
{
    const soundfont_sample *sample = &voice->region->sample;
    double root = region_fixed_or(voice->region, GEN_ROOT_KEY, (unsigned)sample->root_key);
    return (key_of(voice) - root + sample->correction / 100.0) * scale + coarse * 100 + fine;
}

static double root_of(const soundfont_voice *voice)
{
    const int *own = voice->region->generators;
    return round(voice->key * CENTS_PER_SEMITONE - sample_cents(voice, own[GEN_SCALE_TUNING],
                                                                own[GEN_COARSE_TUNE],
                                                                own[GEN_FINE_TUNE]));
}

static double pitch_of(score *song, const soundfont_voice *voice, const double *of,
                       const midi_controls *controls)
{
    static const double RESOLUTION = 1024; // so that a whole number of cents stays whole
    double cents =
        sample_cents(voice, of[GEN_SCALE_TUNING], of[GEN_COARSE_TUNE], of[GEN_FINE_TUNE]) +
        of[GEN_PITCH] + controls->fine_cents + controls->coarse_cents;
    if (fabs(cents) > WIDEST_CENTS)
        score_ignore(song, "pitches more than ten octaves from a sample's own");
    cents = round(CLAMP(cents, -WIDEST_CENTS, WIDEST_CENTS) * RESOLUTION) / RESOLUTION;
    return root_of(voice) + cents;
}

static voice_moment moment_of(score *song, const soundfont_voice *voice, const voice_settings *now,
                              const midi_controls *controls, uint32_t tick)
{
    enum { CC_BALANCE = 8 };
    const double *of = now->of;
    // As in FluidSynth, a resonant filter lowers the level by half the height of its peak.
    double db = -fmax(0, of[GEN_ATTENUATION]) / 10 - voice_resonance_db(&voice->record->first) / 2;
    double balance_db = balance_centibels(controls->controllers[CC_BALANCE]) / 10;
    double angle = (CLAMP(of[GEN_PAN] / 500, -1, 1) + 1) * G_PI / 4;
    return (voice_moment){
        .state.tick = tick,
        .state.left = pow(10, (db - fmax(0, balance_db)) / 20) * cos(angle),
        .state.right = pow(10, (db + fmin(0, balance_db)) / 20) * sin(angle),
        .state.pitch = pitch_of(song, voice, of, controls),
        .lfo_cents = {CLAMP(of[GEN_MOD_LFO_TO_PITCH], -WIDEST_CENTS, WIDEST_CENTS),
                      CLAMP(of[GEN_VIBRATO_TO_PITCH], -WIDEST_CENTS, WIDEST_CENTS)},
        .tremolo_db = CLAMP(of[GEN_MOD_LFO_TO_VOLUME] / 10, -96, 96),
        .sweep_cents = CLAMP(of[GEN_MOD_ENVELOPE_TO_PITCH], -WIDEST_CENTS, WIDEST_CENTS),
        .cutoff = of[GEN_CUTOFF],
    };
}

static void add_moment(voice_record *record, const voice_moment *moment)
{
    g_array_append_vals(record->moments, moment, 1);
    record->lowest_pitch =
        fmin(record->lowest_pitch, moment->state.pitch + fmin(0, moment->sweep_cents));
}

// Takes the settings that hold for the whole note.
static void configure(score *song, const soundfont_voice *voice, const voice_settings *now)
{
    voice_record *record = voice->record;
    score_note *note = score_note_at(song, voice->note);
    record->first = *now;
    record->sweep = envelope_of(&now->of[GEN_MOD_ENVELOPE], key_of(voice));
    record->sweep.delay -= record->delay;
    for (unsigned i = 0; i < LFOS; i++) {
        const double *pair = &now->of[i == MOD_LFO ? GEN_MOD_LFO : GEN_VIBRATO];
        record->lfos[i] = (lfo_wave){seconds_of(pair[0], LONGEST_WAIT) - record->delay,
                                     hertz_of_cents(CLAMP(pair[1], -16000, 4500))};
    }
    note->instrument.shape = envelope_of(&now->of[GEN_VOLUME_ENVELOPE], key_of(voice));
    note->instrument.shape.delay = 0;
    note->reverb = CLAMP(now->of[GEN_REVERB] / 1000, 0, 1);
    if (now->of[GEN_CHORUS] > 0)
        score_ignore(song, "SoundFont chorus");
    if (voice->region->has_linked_modulators)
        score_ignore(song, "linked SoundFont modulators");
}

bool voice_start(voice_maker *maker, soundfont_voice *voice, const midi_controls *controls,
                 uint32_t tick)
{
    score *song = maker->song;
    voice_settings now = region_settings(voice->region, voice->key, voice->velocity, controls);
    voice->record = g_new(voice_record, 1);
    *voice->record =
        (voice_record){now, .delay = seconds_of(now.of[GEN_VOLUME_ENVELOPE], LONGEST_WAIT)};
    instrument played = {
        .table = maker->font ? NULL : &STRUCK_TONE,
        .sample = maker->font ? voice_find_sample(maker, voice) : NULL,
        .root = root_of(voice),
    };
    if (!played.table && !played.sample) {
        g_clear_pointer(&voice->record, g_free);
        return false;
    }
    if (voice->record->delay > 0)
        tick = score_tick_at(song, score_seconds(song, tick) + voice->record->delay);
    voice_moment first = moment_of(song, voice, &now, controls, tick);
    voice->record->moments = g_array_new(false, false, sizeof first);
    voice->record->lowest_pitch = INFINITY;
    add_moment(voice->record, &first);
    voice->note = song->notes->len;
    score_add_note(song, played, &first.state);
    configure(song, voice, &now);
    return true;
}

static void list_unfollowed(score *song, const voice_settings *first, const voice_settings *now)
{
    static const struct {
        unsigned first, last;
        const char *name;
    } UNFOLLOWED[] = {
        {GEN_RESONANCE, GEN_MOD_ENVELOPE_TO_CUTOFF, "a filter's resonance or depth"},
        {GEN_REVERB, GEN_REVERB, "reverb"},
        {GEN_MOD_LFO, GEN_VIBRATO + 1, "an LFO's rate"},
        {GEN_MOD_ENVELOPE, GEN_VOLUME_ENVELOPE + STAGE_SUSTAIN, "an envelope"},
    };
    for (unsigned i = 0; i < G_N_ELEMENTS(UNFOLLOWED); i++)
        for (unsigned generator = UNFOLLOWED[i].first; generator <= UNFOLLOWED[i].last; generator++)
            if (now->of[generator] != first->of[generator])
                score_ignore(song, "changes to %s within a note", UNFOLLOWED[i].name);
}

static bool is_same_moment(const voice_moment *a, const voice_moment *b)
{
    return a->state.left == b->state.left && a->state.right == b->state.right &&
           a->state.pitch == b->state.pitch && a->lfo_cents[MOD_LFO] == b->lfo_cents[MOD_LFO] &&
           a->lfo_cents[VIBRATO_LFO] == b->lfo_cents[VIBRATO_LFO] &&
           a->tremolo_db == b->tremolo_db && a->sweep_cents == b->sweep_cents &&
           a->cutoff == b->cutoff;
}

void voice_follow_controls(score *song, const soundfont_voice *voice, const midi_controls *controls,
                           uint32_t tick)
{
    voice_record *record = voice->record;
    score_note *note = score_note_at(song, voice->note);
    voice_settings now = region_settings(voice->region, voice->key, voice->velocity, controls);
    if (tick <= note->start) {
        configure(song, voice, &now);
    } else if (tick < note->release && note->instrument.sample) {
        list_unfollowed(song, &record->first, &now);
        note->instrument.shape.release = envelope_of(&now.of[GEN_VOLUME_ENVELOPE], 0).release;
    }
    voice_moment *last = moment_at(record, record->moments->len - 1);
    voice_moment next = moment_of(song, voice, &now, controls, MAX(tick, last->state.tick));
    if (is_same_moment(last, &next))
        return;
    if (next.state.tick == last->state.tick)
        g_array_set_size(record->moments, record->moments->len - 1);
    add_moment(record, &next);
}

void voice_finish(voice_maker *maker, const soundfont_voice *voice)
{
    const score_note *note = score_note_at(maker->song, voice->note);
    envelope shape = note->instrument.shape;
    voice->record->held =
        score_seconds(maker->song, note->release) - score_seconds(maker->song, note->start);
    if (note->instrument.sample)
        voice_apply_filter(maker, voice);
    voice_write_states(maker, voice);
    if (voice->record->leaves_loop)
        voice_leave_loop(maker, voice, &shape);
    g_array_unref(voice->record->moments);
    g_free(voice->record);
}
