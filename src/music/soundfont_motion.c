// What the chips and the player cannot do for a voice is written out as steps of level and pitch.
#include "music/soundfont_record.h"

#include <math.h>

// Finer than the player's own steps, which hold each value for about twice this. So a step takes
// its value from one step ahead.
static const double STEP_SECONDS = 0.008;
static const double LEAST_CENTS = 3, LEAST_DB = 0.3; // that are worth a step
static const double SILENT = 0.001;

typedef struct motion {
    const voice_record *record;
    unsigned played_lfo; // whose vibrato the player makes; LFOS for neither
    bool steps_envelope;
    envelope shape; // if it does
    bool has_steps;
    double cents, decibels; // what the last step added
} motion;

static voice_moment greatest_depths(const voice_record *record)
{
    voice_moment most = {0};
    for (unsigned i = 0; i < record->moments->len; i++) {
        const voice_moment *each = moment_at(record, i);
        for (unsigned k = 0; k < LFOS; k++)
            if (fabs(each->lfo_cents[k]) > fabs(most.lfo_cents[k]))
                most.lfo_cents[k] = each->lfo_cents[k];
        most.tremolo_db = fmax(most.tremolo_db, fabs(each->tremolo_db));
        most.sweep_cents = fmax(most.sweep_cents, fabs(each->sweep_cents));
    }
    return most;
}

// The player's vibrato starts upward. One that starts downward is the same half a turn later, which
// will do if that is soon.
static bool player_can_make(const lfo_wave *wave, double cents)
{
    static const double DEEPEST_CENTS = 298, SLOWEST_HERTZ = 0.1, SLOWEST_TO_DELAY = 3;
    return fabs(cents) <= DEEPEST_CENTS &&
           wave->hertz >= (cents < 0 ? SLOWEST_TO_DELAY : SLOWEST_HERTZ);
}

static void plan_lfos(motion *plan, score *song, instrument *played)
{
    static const double FASTEST_HERTZ = 25;
    const lfo_wave *waves = plan->record->lfos;
    voice_moment most = greatest_depths(plan->record);
    double deepest = 0;
    plan->played_lfo = LFOS;
    for (unsigned i = 0; i < LFOS; i++) {
        double cents = most.lfo_cents[i];
        if (fabs(cents) > deepest && player_can_make(&waves[i], cents)) {
            deepest = fabs(cents);
            plan->played_lfo = i;
            played->vibrato_hertz = waves[i].hertz;
            played->vibrato_delay = fmax(0, waves[i].delay + (cents < 0) / waves[i].hertz / 2);
        }
    }
    for (unsigned i = 0; i < LFOS; i++) {
        bool bends = fabs(most.lfo_cents[i]) >= LEAST_CENTS;
        bool trembles = i == MOD_LFO && most.tremolo_db >= LEAST_DB;
        plan->has_steps |= trembles || (bends && i != plan->played_lfo);
        if ((bends || trembles) && waves[i].hertz > FASTEST_HERTZ)
            score_ignore(song, "the true rate of LFOs above %.0f Hz", FASTEST_HERTZ);
    }
    plan->has_steps |= most.sweep_cents >= LEAST_CENTS;
}

// An estimate from above, for a sample with no loop.
static double sample_seconds(const voice_record *record, const score_note *note)
{
    const instrument_sample *played = note->instrument.sample;
    if (instrument_sample_loops(played))
        return INFINITY;
    return played->length / played->rate /
           exp2((record->lowest_pitch - note->instrument.root) / 1200);
}

bool voice_is_heard(const score *song, const soundfont_voice *voice, uint32_t tick)
{
    const score_note *note = score_note_at(song, voice->note);
    double start = score_seconds(song, note->start), time = score_seconds(song, tick) - start;
    double held = score_seconds(song, note->release) - start;
    return tick < note->end &&
           time < envelope_time_to_fall(&note->instrument.shape, SILENT, held) &&
           (!note->instrument.sample || time < sample_seconds(voice->record, note));
}

// Neither chip can hold at the top. A slow start to the decay passes for a short hold, but not for
// one that is followed by a quick fall.
static void plan_envelope(motion *plan, const score *song, score_note *note)
{
    static const double SHORTEST_HOLD = 0.03, LONGEST_ATTACK = 8, HIGHEST_SUSTAIN = 0.985;
    static const double HOLD_SHARE = 1.0 / 8, GONE_SHARE = 0.3, SAME_RELEASE = 0.25;
    envelope *shape = &note->instrument.shape;
    bool is_abrupt = shape->hold > fmax(SHORTEST_HOLD, shape->decay * HOLD_SHARE) &&
                     shape->sustain < HIGHEST_SUSTAIN;
    if (!is_abrupt && shape->attack <= LONGEST_ATTACK)
        return;
    plan->shape = *shape;
    *shape = (envelope){.attack = shape->attack, .sustain = 1, .release = shape->release};
    double held = plan->record->held, falls = shape->attack + plan->shape.hold;
    bool can_release = isfinite(envelope_time_to_fall(&plan->shape, SILENT, INFINITY)) &&
                       (held > falls + plan->shape.decay * GONE_SHARE ||
                        fabs(shape->release - plan->shape.decay) < SAME_RELEASE * shape->release);
    if (shape->attack > LONGEST_ATTACK) {
        plan->steps_envelope = true;
        shape->attack = 0;
    } else if (fmin(held, sample_seconds(plan->record, note)) <= falls) {
        return;
    } else if (can_release) { // the chip's release then makes the decay
        note->release = score_tick_at(song, score_seconds(song, note->start) + falls);
        shape->release = plan->shape.decay;
    } else {
        plan->steps_envelope = true;
        plan->shape =
            (envelope){.hold = falls, .decay = plan->shape.decay, .sustain = plan->shape.sustain};
    }
    plan->has_steps |= plan->steps_envelope;
}

static void take_step(motion *plan, const voice_moment *moment, double time)
{
    const voice_record *record = plan->record;
    double cents = moment->sweep_cents * envelope_modulation(&record->sweep, time, record->held);
    for (unsigned i = 0; i < LFOS; i++)
        if (i != plan->played_lfo)
            cents += moment->lfo_cents[i] * lfo_height(&record->lfos[i], time);
    double decibels = moment->tremolo_db * lfo_height(&record->lfos[MOD_LFO], time);
    if (plan->steps_envelope) {
        double amplitude = envelope_amplitude(&plan->shape, fmin(time, record->held), INFINITY);
        decibels += 20 * log10(fmax(amplitude, SILENT / 2));
    }
    if (fabs(cents - plan->cents) >= LEAST_CENTS)
        plan->cents = cents;
    if (fabs(decibels - plan->decibels) >= LEAST_DB)
        plan->decibels = decibels;
}

static void set_state(score_note *note, const motion *plan, const voice_moment *moment,
                      uint32_t tick)
{
    double gain = pow(10, plan->decibels / 20);
    note_state state = {
        .tick = tick,
        .left = moment->state.left * gain,
        .right = moment->state.right * gain,
        .pitch = moment->state.pitch + plan->cents,
        .vibrato_cents = plan->played_lfo < LFOS ? moment->lfo_cents[plan->played_lfo] : 0,
    };
    note_set_state(note, &state);
}

// Returns the index of the first moment that is still to be written.
static unsigned write_steps(voice_maker *maker, motion *plan, score_note *note)
{
    enum { MOST_STEPS = 4000000 };
    const voice_record *record = plan->record;
    double start = score_seconds(maker->song, note->start);
    double faded =
        plan->steps_envelope ? envelope_time_to_fall(&plan->shape, SILENT, INFINITY) : INFINITY;
    if (faded < record->held)
        note_cut(note, score_tick_at(maker->song, start + faded));
    double held = score_seconds(maker->song, note->release) - start;
    double seconds = fmin(envelope_time_to_fall(&note->instrument.shape, SILENT, held),
                          sample_seconds(record, note));
    unsigned next = 0;
    for (unsigned step = 0; step * STEP_SECONDS < seconds; step++) {
        uint32_t tick = MAX(note->start, score_tick_at(maker->song, start + step * STEP_SECONDS));
        if (tick >= note->end)
            break;
        if (++maker->steps > MOST_STEPS) {
            score_ignore(maker->song, "tremolo and pitch envelopes after %d steps", MOST_STEPS);
            break;
        }
        for (; next < record->moments->len && moment_at(record, next)->state.tick <= tick; next++)
            set_state(note, plan, moment_at(record, next), moment_at(record, next)->state.tick);
        take_step(plan, moment_at(record, next - 1), (step + 1) * STEP_SECONDS);
        set_state(note, plan, moment_at(record, next - 1), tick);
    }
    return next;
}

void voice_write_states(voice_maker *maker, const soundfont_voice *voice)
{
    const voice_record *record = voice->record;
    score_note *note = score_note_at(maker->song, voice->note);
    motion plan = {.record = record};
    plan_lfos(&plan, maker->song, &note->instrument);
    if (note->instrument.sample)
        plan_envelope(&plan, maker->song, note);
    unsigned next = plan.has_steps && note->instrument.sample ? write_steps(maker, &plan, note) : 0;
    for (; next < record->moments->len; next++)
        set_state(note, &plan, moment_at(record, next), moment_at(record, next)->state.tick);
}
