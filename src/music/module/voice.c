// One sounding note: its place in its sample, its envelopes and its fade.
#include "music/module/player.h"

#include <math.h>

static void set_loop(sample_cursor *cursor, const module_sample *sample, module_loop loop)
{
    cursor->loop = loop;
    cursor->end = loop.end ? loop.end : sample->length;
}

void voice_strike(module_player *player, module_voice *voice)
{
    const module_sample *sample = voice->sample;
    voice->is_playing = sample && (sample->length || sample->missing || sample->is_fm);
    voice->play = ++player->plays;
    voice->cursor = (sample_cursor){.is_placed = true};
    if (!voice->is_playing)
        return;
    set_loop(&voice->cursor, sample, sample->sustain.end ? sample->sustain : sample->loop);
    if (player->song->habits.plays_before_loop && !sample->loop.start)
        voice->cursor.end = sample->length;
}

void voice_seek(module_player *player, module_voice *voice, double frame)
{
    voice_strike(player, voice);
    voice->cursor.position = frame;
    voice->is_playing &= frame < voice->cursor.end;
}

static void leave_sustain_loop(module_player *player, module_voice *voice)
{
    sample_cursor *cursor = &voice->cursor;
    module_loop loop = voice->sample->loop;
    if (loop.start == cursor->loop.start && loop.end == cursor->loop.end &&
        loop.is_ping_pong == cursor->loop.is_ping_pong)
        return;
    set_loop(cursor, voice->sample, loop);
    if (!cursor->has_looped && cursor->position < cursor->end)
        return; // so far it has played as if there were no sustain loop
    if (loop.end && cursor->position >= loop.end)
        cursor->position = loop.start + fmod(cursor->position - loop.start, loop.end - loop.start);
    cursor->is_backward = cursor->has_looped = false;
    voice->play = ++player->plays;
}

static const module_envelope *envelope_of(const module_voice *voice, envelope_kind kind)
{
    static const module_envelope NONE;
    return voice->instrument ? &voice->instrument->envelopes[kind] : &NONE;
}

void voice_release(module_player *player, module_voice *voice)
{
    if (voice->is_playing && !voice->is_released && voice->sample->sustain.end)
        leave_sustain_loop(player, voice);
    voice->is_released = true;
    const module_envelope *shape = envelope_of(voice, OF_VOLUME);
    bool is_running = shape->is_on && !voice->envelopes[OF_VOLUME].is_paused;
    if (voice->instrument && (!is_running || shape->loops || is_format(player, FORMAT_XM)))
        voice->is_fading = true;
}

void voice_restart_envelopes(module_voice *voice)
{
    for (unsigned kind = 0; kind < ENVELOPE_KINDS; kind++)
        voice->envelopes[kind].tick = 0;
}

void voice_restore(module_voice *voice)
{
    voice->is_released = voice->is_fading = false;
    voice->fade = FULL_FADE;
}

static double envelope_value(const module_envelope *shape, int tick)
{
    unsigned next = 0;
    while (next + 1 < shape->count && shape->points[next].tick < tick)
        next++;
    if (tick >= shape->points[next].tick || !next)
        return (double)shape->points[next].value / ENVELOPE_TOP;
    double left = shape->points[next].tick - tick;
    double span = shape->points[next].tick - shape->points[next - 1].tick;
    double rise = shape->points[next].value - shape->points[next - 1].value;
    return (shape->points[next].value - rise * left / span) / ENVELOPE_TOP;
}

// Both step functions return the tick to play now.
static int step_xm_envelope(const module_player *player, module_voice *voice, envelope_kind kind)
{
    const module_envelope *shape = envelope_of(voice, kind);
    envelope_place *place = &voice->envelopes[kind];
    int now = place->tick, sustain = shape->points[shape->sustain_end].tick;
    if (place->is_paused)
        return now;
    bool escapes = shape->sustains && shape->sustain_end == shape->loop_end && voice->is_released &&
                   is_fasttracker(player);
    if (++place->tick == shape->points[shape->loop_end].tick && shape->loops && !escapes)
        place->tick = shape->points[shape->loop_start].tick;
    if (shape->sustains && !voice->is_released && place->tick == sustain + 1) {
        place->tick = sustain;
        place->is_paused = kind == OF_PAN && is_fasttracker(player); // and is never released
    }
    place->tick = MIN(place->tick, shape->points[shape->count - 1].tick);
    return now;
}

static int step_it_envelope(module_voice *voice, envelope_kind kind)
{
    const module_envelope *shape = envelope_of(voice, kind);
    envelope_place *place = &voice->envelopes[kind];
    if (place->is_paused)
        return place->tick - 1;
    unsigned last = shape->count - 1;
    if (shape->sustains && !voice->was_released) {
        if (place->tick > shape->points[shape->sustain_end].tick)
            place->tick = shape->points[shape->sustain_start].tick;
    } else if (shape->loops) {
        if (place->tick > shape->points[shape->loop_end].tick)
            place->tick = shape->points[shape->loop_start].tick;
    } else if (place->tick > shape->points[last].tick) {
        place->tick = shape->points[last].tick;
        voice->is_fading |= kind == OF_VOLUME;
        voice->fade = kind == OF_VOLUME && !shape->points[last].value ? 0 : voice->fade;
    }
    return place->tick++;
}

// From 0 to 1, or `otherwise` if there is no such envelope.
static double run_envelope(const module_player *player, module_voice *voice, envelope_kind kind,
                           double otherwise)
{
    const module_envelope *shape = envelope_of(voice, kind);
    if (!shape->is_on && !(shape->count && voice->envelopes[kind].is_forced))
        return otherwise;
    int tick = is_format(player, FORMAT_IT) ? step_it_envelope(voice, kind)
                                            : step_xm_envelope(player, voice, kind);
    return tick < 0 ? otherwise : envelope_value(shape, tick);
}

static double run_fade(module_voice *voice)
{
    if (!voice->is_fading)
        return 1;
    voice->fade = voice->instrument ? MAX(voice->fade - voice->instrument->fade_step, 0) : 0;
    return (double)voice->fade / FULL_FADE;
}

static double with_sample_vibrato(const module_player *player, module_voice *voice, double period)
{
    enum { DEPTH_STEP = 256, WAVE_TOP = 64, SEMITONE = 64 };
    const module_sample *sample = voice->sample;
    int full = sample->vibrato.depth * DEPTH_STEP, sweep = sample->vibrato.sweep;
    bool is_it = is_format(player, FORMAT_IT);
    if (!full || (is_it && !sample->vibrato.speed))
        return period;
    if (!is_it) // where the sweep is a time, and not a step
        sweep = !sweep ? full : voice->is_released ? 0 : full / sweep;
    voice->vibrato_depth = MIN(voice->vibrato_depth + sweep, full);
    int phase = voice->vibrato_phase;
    voice->vibrato_phase = (phase + sample->vibrato.speed) & 0xFF;
    module_wave wave = sample->vibrato.wave;
    if (is_it) {
        int depth = voice->vibrato_depth / DEPTH_STEP;
        double height = wave_height(player, wave, phase) / WAVE_TOP;
        return period_transposed(player->song, period, height * depth / SEMITONE);
    }
    // FastTracker's ramps start from the middle, and its square swings both ways.
    bool is_ramp = wave == WAVE_RAMP_DOWN || wave == WAVE_RAMP_UP;
    double height =
        wave_height(player, wave, voice->vibrato_phase + (is_ramp ? 128 : 0)) / WAVE_TOP;
    height = is_ramp ? -height : wave == WAVE_SQUARE ? 2 * height - 1 : height;
    return period - height * voice->vibrato_depth / DEPTH_STEP;
}

// From 0 for the left to 1 for the right.
static double run_pan(const module_player *player, module_voice *voice, int moved)
{
    double pan = CLAMP(voice->pan + voice->pan_swing, 0, PAN_RIGHT);
    pan += (2 * run_envelope(player, voice, OF_PAN, 0.5) - 1) * fmin(pan, PAN_RIGHT - pan);
    return voice->is_surround ? 0.5 : CLAMP(pan + moved, 0, PAN_RIGHT) / PAN_RIGHT;
}

void voice_sound(module_player *player, module_voice *voice, modulation moved)
{
    enum { PITCH_ENVELOPE_SEMITONES = 32 };
    const module *song = player->song;
    if (voice->is_fading && !voice->fade && !is_fasttracker(player))
        voice->is_playing = false;
    voice->is_playing &= voice->period > 0;
    if (voice->is_playing) {
        double gain = CLAMP(moved.volume, 0, FULL_VOLUME) / FULL_VOLUME;
        gain *= run_envelope(player, voice, OF_VOLUME, 1);
        gain *= run_fade(voice) * voice->instrument_volume * voice->channel_volume / FULL_VOLUME;
        gain *= song->gain * player->global_volume / FULL_GLOBAL_VOLUME;
        gain *= !song->channels[voice->channel].is_muted;
        double pan = run_pan(player, voice, moved.pan);
        voice->heard.left = gain * (song->habits.has_equal_power_pan ? sqrt(1 - pan) : 1 - pan);
        voice->heard.right = gain * (song->habits.has_equal_power_pan ? sqrt(pan) : pan);

        bool moves_filter = envelope_of(voice, OF_PITCH)->moves_filter;
        double height = run_envelope(player, voice, OF_PITCH, moves_filter ? 1 : 0.5);
        update_filter(song, voice, moves_filter ? height : 1);
        if (!moves_filter)
            moved.period =
                period_transposed(song, moved.period, (height - 0.5) * PITCH_ENVELOPE_SEMITONES);
        voice->heard.hertz = period_hertz(song, with_sample_vibrato(player, voice, moved.period));
    }
    voice->was_released = voice->is_released;
    voice->is_fresh = false;
}

// Impulse Tracker plays the last frame of a ping-pong loop once, and the others twice.
uint32_t loop_period(const module *song, module_loop loop)
{
    uint32_t length = loop.end - loop.start;
    return loop.is_ping_pong ? 2 * length - (song->format == FORMAT_IT) : length;
}

bool voice_advance(const module *song, module_voice *voice, double seconds)
{
    sample_cursor *cursor = &voice->cursor;
    if (!voice->is_playing)
        return false;
    module_loop loop = cursor->loop;
    double frames = voice->heard.hertz * seconds, period = loop_period(song, loop);
    cursor->is_placed = false;
    cursor->position += cursor->is_backward ? -frames : frames;
    double beyond =
        cursor->is_backward ? loop.start - cursor->position : cursor->position - cursor->end;
    if (beyond < 0)
        return false;
    if (!loop.end) {
        voice->is_playing = false;
        return true;
    }
    double length = loop.end - loop.start;
    double turned = fmod(cursor->is_backward ? beyond : length + beyond, period);
    cursor->is_backward = turned >= length;
    cursor->position = loop.start + (cursor->is_backward ? period - turned : turned);
    cursor->end = loop.end;
    cursor->has_looped = true;
    return true;
}
