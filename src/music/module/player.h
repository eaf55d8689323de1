// Plays a module tick by tick, as its tracker would, but makes no audio: it only says what each
// voice is doing. Where trackers and players disagree, it follows libopenmpt.
#pragma once

#include "music/module/module.h"

enum { TRACKER_MIXING_RATE = 44100 };

// A place in a sample, and how it moves on from there.
typedef struct sample_cursor {
    double position;
    module_loop loop;
    uint32_t end; // of this pass, which for the first may lie beyond the loop
    bool is_backward, has_looped;
    bool is_placed; // by the module, and not by where an earlier note had got to
} sample_cursor;

// What a voice sounds like through one tick.
typedef struct voice_output {
    double hertz; // frames a second
    double left, right;
    double cutoff_hertz; // 0 if the filter is off
    int resonance;
} voice_output;

static inline bool is_audible(const voice_output *heard)
{
    return heard->left + heard->right > 0;
}

typedef struct envelope_place {
    int tick;
    bool is_paused;
    bool is_forced; // an effect has turned it on, though the instrument has it off
} envelope_place;

// A sounding note. Each channel has one; in IT, those that it has left behind play on.
typedef struct module_voice {
    unsigned channel;
    const module_instrument *instrument;
    const module_sample *sample;
    unsigned number; // of the instrument or sample
    int key;
    bool is_playing;
    unsigned play; // changes whenever the cursor jumps
    sample_cursor cursor;

    double period; // see pitch.c; 0 if it has none
    double rate;
    int finetune, transposition;

    int volume, channel_volume, fade;
    double instrument_volume; // 0 to 1, with the sample's
    int pan, pan_swing;
    bool is_surround;

    bool is_released, was_released, is_fading;
    note_action new_note_action;
    envelope_place envelopes[ENVELOPE_KINDS];
    int vibrato_phase, vibrato_depth; // the sample's own

    int cutoff, resonance;
    bool is_fresh; // it was struck in this tick
    voice_output heard;
} module_voice;

typedef struct oscillator {
    int speed, depth, phase;
    unsigned wave; // a module_wave, plus OSCILLATOR_FREE if notes do not restart it
    bool is_on;    // in this row
} oscillator;
enum { OSCILLATOR_FREE = 4 };

typedef struct module_channel {
    module_voice voice;
    module_cell cell;
    bool is_first_tick; // for slides, which in IT counts from a delayed note

    unsigned waiting_number; // an instrument that has been named, and has yet to take over
    unsigned last_number;
    int last_key; // that had a sample
    int own_pan;  // to go back to when an instrument's pan no longer applies, or UNSET
    bool own_surround;

    uint8_t memory[FX_COUNT]; // the value that an effect uses when it is given 0
    uint8_t column_memory, shared_memory;
    double target; // a portamento's period, or 0
    bool has_arrived, is_gliding, has_glissando;
    int arpeggio_key; // the last that an arpeggio played
    oscillator vibrato, tremolo, panbrello;
    int panbrello_height;
    uint32_t high_offset, kept_offset;
    int retrigger_count;
    struct {
        int count;
        bool is_on, is_heeded;
    } tremor;
    unsigned macro;
    unsigned loop_row, loop_count;
} module_channel;

typedef struct song_place {
    unsigned order, row;
} song_place;

// What the effects of a row have asked for. The places are UNSET if nothing has.
typedef struct row_requests {
    int jump_order, break_row, loop_row;
    int repeats, extra_ticks;
    bool has_delay, stops;
} row_requests;

typedef struct module_player {
    const module *song;
    module_channel channels[MODULE_MOST_CHANNELS];
    GPtrArray *background; // module_voice
    unsigned plays;
    int speed, tempo, global_volume;

    song_place place;
    unsigned first_order; // of the subsong
    unsigned carried_row; // where the next pattern starts, after a loop in FastTracker
    int tick;             // in the row, through all its repeats
    bool is_first_tick;
    bool has_jumped; // to this row, by an effect or a restart position
    row_requests asked;
} module_player;

static inline bool is_format(const module_player *player, module_format format)
{
    return player->song->format == format;
}

static inline bool is_fasttracker(const module_player *player)
{
    return is_format(player, FORMAT_XM) && !player->song->habits.is_modplug;
}

// S3M and IT share a notation, in which some values of a slide make it a fine one.
static inline bool has_letter_effects(const module_player *player)
{
    return is_format(player, FORMAT_S3M) || is_format(player, FORMAT_IT);
}

static inline int ticks_in_row(const module_player *player)
{
    return player->speed + player->asked.extra_ticks;
}

// ---- player.c ----

// NULL if there is no row to play at or after `order`.
module_player *module_player_new(const module *song, unsigned order);
void module_player_free(module_player *player);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(module_player, module_player_free)

// Reads this tick's notes and effects, and fills in what each voice has `heard`.
void module_player_sound(module_player *player);
double module_player_tick_seconds(const module_player *player);
// Goes on to the next tick. False if the song has stopped.
bool module_player_advance(module_player *player);

// ---- order.c ----

bool order_start(module_player *player, unsigned order);
void order_apply(module_player *player, module_channel *channel, module_command command);
bool order_next_row(module_player *player);
// Equal for two rows only if the song would go on from both in the same way.
guint64 order_row_identity(const module_player *player);

// ---- notes_amiga.c, notes_xm.c and notes_it.c: a cell's key and instrument ----

void start_mod_row(module_player *player, module_channel *channel);
void play_mod_note(module_player *player, module_channel *channel, bool glides);
void play_s3m_note(module_player *player, module_channel *channel, bool glides);
void play_xm_note(module_player *player, module_channel *channel, bool glides);
void play_it_note(module_player *player, module_channel *channel, bool glides);
// For ProTracker, when a sample reaches its end.
void swap_mod_sample(module_player *player, module_channel *channel);
void control_it_instrument(module_player *player, module_channel *channel, unsigned value);

// ---- effects.c, slides.c and retrigger.c ----

// Takes up a row's cell, with the effect that it means.
void effects_start_row(module_player *player, module_channel *channel, module_cell cell);
void effects_run(module_player *player, module_channel *channel);
// The effect's last value that was not 0.
unsigned recall(module_channel *channel, module_effect effect, unsigned value);
void apply_pitch_slide(module_player *player, module_channel *channel, module_command command);
void apply_portamento(module_player *player, module_channel *channel, unsigned value);
void apply_level_slide(module_player *player, module_channel *channel, module_command command);
void apply_column_slide(module_player *player, module_channel *channel, module_command command);
void apply_offset(module_player *player, module_channel *channel, unsigned value);
void apply_retrigger(module_player *player, module_channel *channel, module_command command);

// ---- modulation.c: what a channel's effects add for one tick, and leave no trace of ----

typedef struct modulation {
    double period;
    double volume;
    int pan;
} modulation;

modulation channel_modulation(module_player *player, module_channel *channel);
void restart_oscillators(const module_player *player, module_channel *channel);
// From -64 to 64, over 256 phases.
double wave_height(const module_player *player, module_wave wave, int phase);
// From -1 to 1. It depends on the place in the pattern alone, so that patterns still repeat.
double chance(const module_player *player, unsigned salt);

// ---- pitch.c ----

double period_of_key(const module *song, const module_voice *voice, int key);
// The lowest key that is not below the period.
int key_of_period(const module *song, const module_voice *voice, double period);
double period_hertz(const module *song, double period);
double period_transposed(const module *song, double period, double semitones);
double period_within_amiga(const module *song, const module_voice *voice, double period);

// ---- voice.c ----

// Plays its sample from the start.
void voice_strike(module_player *player, module_voice *voice);
// Goes on from a place in its sample.
void voice_seek(module_player *player, module_voice *voice, double frame);
void voice_release(module_player *player, module_voice *voice);
void voice_restart_envelopes(module_voice *voice);
void voice_restore(module_voice *voice); // from a release and a fade
void voice_sound(module_player *player, module_voice *voice, modulation moved);
// Returns whether it came to the end of the sample or the loop.
bool voice_advance(const module *song, module_voice *voice, double seconds);
// The frames in one turn of a loop.
uint32_t loop_period(const module *song, module_loop loop);

// ---- filter.c ----

void run_macro(module_player *player, module_channel *channel);
// `sweep` is the envelope's value, from 0 to 1.
void update_filter(const module *song, module_voice *voice, double sweep);
