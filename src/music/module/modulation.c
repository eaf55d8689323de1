// Arpeggio, vibrato, tremolo, tremor and panbrello.
#include "music/module/player.h"

#include <math.h>

enum { PHASES = 256, HALF = PHASES / 2, WAVE_TOP = 64, PHASE_STEP = 4 };

double chance(const module_player *player, unsigned salt)
{
    guint32 mixed = (salt * MODULE_MOST_ROWS + player->place.row) * 31 + (guint32)player->tick;
    for (int i = 0; i < 3; i++)
        mixed = (mixed ^ mixed >> 15) * 0x9E3779B1U + 1;
    return 2.0 * mixed / UINT32_MAX - 1;
}

double wave_height(const module_player *player, module_wave wave, int phase)
{
    phase &= PHASES - 1;
    switch (wave) {
    case WAVE_RAMP_DOWN:
        return WAVE_TOP - phase / 2.0;
    case WAVE_RAMP_UP:
        return phase / 2.0 - WAVE_TOP;
    case WAVE_SQUARE:
        return phase < HALF ? WAVE_TOP : 0;
    case WAVE_RANDOM:
        return WAVE_TOP * chance(player, (unsigned)phase);
    default:
        return WAVE_TOP * sin(2 * G_PI * phase / PHASES);
    }
}

// From -1 to 1. Outside IT a ramp starts from the middle, and a square swings both ways.
static double height_of(const module_player *player, const oscillator *self)
{
    module_wave wave = self->wave % OSCILLATOR_FREE;
    bool is_it = is_format(player, FORMAT_IT);
    double height =
        wave_height(player, wave, self->phase + (wave == WAVE_RAMP_DOWN && !is_it ? HALF : 0)) /
        WAVE_TOP;
    return wave == WAVE_SQUARE && !is_it ? 2 * height - 1 : height;
}

static void step(const module_player *player, oscillator *self)
{
    bool steps_in_every_tick =
        is_format(player, FORMAT_IT) && !player->song->habits.has_old_effects;
    if (!player->is_first_tick || steps_in_every_tick)
        self->phase = (self->phase + PHASE_STEP * self->speed) % PHASES;
}

void restart_oscillators(const module_player *player, module_channel *channel)
{
    if (channel->vibrato.wave < OSCILLATOR_FREE)
        channel->vibrato.phase = 0;
    if (channel->tremolo.wave < OSCILLATOR_FREE && !is_format(player, FORMAT_IT))
        channel->tremolo.phase = 0;
}

static bool rests(const module_player *player, const oscillator *self)
{
    return !self->is_on || (player->is_first_tick && player->song->habits.is_protracker);
}

// What it adds to the period.
static double run_vibrato(const module_player *player, module_channel *channel)
{
    oscillator *vibrato = &channel->vibrato;
    const module_habits *habits = &player->song->habits;
    if (rests(player, vibrato))
        return 0;
    if (is_format(player, FORMAT_IT)) {
        step(player, vibrato);
        return height_of(player, vibrato) * vibrato->depth * (habits->has_old_effects ? 2 : -1);
    }
    double swing = 2 * height_of(player, vibrato) * vibrato->depth;
    step(player, vibrato);
    if (habits->is_scream_tracker && channel->cell.command.effect == FX_FINE_VIBRATO)
        swing /= 4;
    bool is_ramp = vibrato->wave % OSCILLATOR_FREE == WAVE_RAMP_DOWN;
    return is_ramp && !has_letter_effects(player) ? -swing : swing;
}

// With vibrato in both columns, IT adds the two, and FastTracker goes twice as fast.
static double run_vibratos(const module_player *player, module_channel *channel)
{
    module_effect effect = channel->cell.command.effect;
    bool is_double =
        channel->cell.column.effect == FX_VIBRATO &&
        (effect == FX_VIBRATO || effect == FX_FINE_VIBRATO || effect == FX_VIBRATO_AND_VOLUME);
    if (!is_double)
        return run_vibrato(player, channel);
    if (is_format(player, FORMAT_IT) && channel->cell.column.value)
        channel->vibrato.depth = 4 * channel->cell.column.value;
    double first = run_vibrato(player, channel);
    return run_vibrato(player, channel) + (is_format(player, FORMAT_IT) ? first : 0);
}

// What it adds to the volume.
static double run_tremolo(const module_player *player, module_channel *channel)
{
    oscillator *tremolo = &channel->tremolo;
    if (rests(player, tremolo))
        return 0;
    double height = height_of(player, tremolo);
    if (tremolo->wave % OSCILLATOR_FREE == WAVE_RAMP_DOWN && !has_letter_effects(player)) {
        // By a slip in ProTracker that FastTracker kept, the vibrato sets this ramp's direction.
        double ramp = (double)(tremolo->phase % HALF) / HALF;
        height =
            (channel->vibrato.phase < HALF ? ramp : 1 - ramp) * (tremolo->phase < HALF ? 1 : -1);
    }
    step(player, tremolo);
    if (!channel->voice.volume && !is_format(player, FORMAT_IT))
        return 0;
    return height * tremolo->depth * (has_letter_effects(player) ? 0.5 : 1);
}

// Returns whether the note is in one of its silences. In FastTracker that outlasts the effect.
static bool run_tremor(const module_player *player, module_channel *channel)
{
    bool is_asked = channel->cell.command.effect == FX_TREMOR;
    if (is_asked && (!player->is_first_tick || !is_format(player, FORMAT_XM))) {
        channel->tremor.is_heeded = true;
        if (channel->tremor.count-- == 0) {
            channel->tremor.is_on = !channel->tremor.is_on;
            int ticks = channel->memory[FX_TREMOR] >> (channel->tremor.is_on ? 4 : 0) & 0xF;
            bool is_exact = is_format(player, FORMAT_IT) && !player->song->habits.has_old_effects;
            channel->tremor.count = is_exact ? MAX(ticks - 1, 0) : ticks;
        }
    }
    return (is_asked || is_fasttracker(player)) && channel->tremor.is_heeded &&
           !channel->tremor.is_on;
}

// What it adds to the pan, which it leaves where it stopped.
static int run_panbrello(const module_player *player, module_channel *channel)
{
    oscillator *panbrello = &channel->panbrello;
    if (channel->cell.command.effect == FX_PANBRELLO) {
        bool is_random = panbrello->wave == WAVE_RANDOM; // and then the speed is a time to hold
        if (!is_random || panbrello->phase % MAX(panbrello->speed, 1) == 0)
            channel->panbrello_height =
                (int)wave_height(player, panbrello->wave % OSCILLATOR_FREE, panbrello->phase);
        panbrello->phase = (panbrello->phase + (is_random ? 1 : panbrello->speed)) % PHASES;
    }
    return channel->panbrello_height * panbrello->depth / 8;
}

// FastTracker counts its ticks down, through a table that has only 16 of them.
static int arpeggio_step(const module_player *player)
{
    enum { TABLE_SIZE = 16 };
    if (!is_fasttracker(player))
        return (is_format(player, FORMAT_IT) ? player->tick % ticks_in_row(player) : player->tick) %
               3;
    int left = player->speed - player->tick % player->speed;
    return player->is_first_tick || left == TABLE_SIZE ? 0 : left > TABLE_SIZE ? 2 : left % 3;
}

// Returns the period, or infinity for the one note at which ProTracker is silent.
static double run_arpeggio(const module_player *player, module_channel *channel, double period)
{
    enum { AMIGA_TOP_KEY = KEY_MIDDLE + 24, AMIGA_TABLE = 37, FASTTRACKER_TOP_KEY = 109 };
    const module *song = player->song;
    const module_voice *voice = &channel->voice;
    int step = arpeggio_step(player), value = channel->memory[FX_ARPEGGIO];
    int semitones = step == 1 ? value >> 4 : step == 2 ? value & 0xF : 0;
    if (is_format(player, FORMAT_IT) || (!step && !song->habits.is_scream_tracker))
        return period_transposed(song, period, semitones);
    bool follows_slides = is_format(player, FORMAT_MOD) || is_fasttracker(player);
    int key = (follows_slides ? key_of_period(song, voice, period) : voice->key) + semitones;
    if (song->habits.is_protracker && key == AMIGA_TOP_KEY)
        return INFINITY;
    if (song->habits.is_protracker && key > AMIGA_TOP_KEY)
        key -= AMIGA_TABLE;
    channel->arpeggio_key = key;
    return period_of_key(song, voice, is_fasttracker(player) ? MIN(key, FASTTRACKER_TOP_KEY) : key);
}

static double run_pitch(const module_player *player, module_channel *channel)
{
    enum { SHORTEST_MOD_PERIOD = 56, SHORTEST_S3M_PERIOD = 64, LONGEST_S3M_PERIOD = 32767 };
    const module *song = player->song;
    module_voice *voice = &channel->voice;
    if (is_format(player, FORMAT_MOD))
        voice->period = fmax(voice->period, SHORTEST_MOD_PERIOD);
    if (song->habits.is_scream_tracker)
        voice->period = fmin(voice->period, LONGEST_S3M_PERIOD);
    if (song->habits.has_amiga_limits)
        voice->period = period_within_amiga(song, voice, voice->period);
    double period = voice->period;
    if (channel->has_glissando && channel->is_gliding)
        period = period_of_key(song, voice, key_of_period(song, voice, period));
    if (channel->cell.command.effect == FX_ARPEGGIO)
        period = run_arpeggio(player, channel, period);
    if (song->habits.has_amiga_limits && isfinite(period))
        period = period_within_amiga(song, voice, period);
    period += run_vibratos(player, channel);
    return song->habits.is_scream_tracker ? fmax(period, SHORTEST_S3M_PERIOD) : period;
}

modulation channel_modulation(module_player *player, module_channel *channel)
{
    run_macro(player, channel);
    if (!channel->voice.is_playing || !channel->voice.period) {
        run_vibratos(player, channel);
        return (modulation){0};
    }
    modulation moved = {.volume = channel->voice.volume + run_tremolo(player, channel)};
    moved.period = run_pitch(player, channel);
    moved.pan = run_panbrello(player, channel);
    if (run_tremor(player, channel) || isinf(moved.period))
        moved.volume = 0;
    if (isinf(moved.period))
        moved.period = channel->voice.period;
    return moved;
}
