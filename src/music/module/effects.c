// A channel's cell through the ticks of its row: when its note starts, and what its effects set.
#include "music/module/player.h"

#include <math.h>

unsigned recall(module_channel *channel, module_effect effect, unsigned value)
{
    if (value)
        channel->memory[effect] = (uint8_t)value;
    return channel->memory[effect];
}

// Scream Tracker keeps one value for all of these.
static bool shares_memory(module_effect effect)
{
    static const uint8_t SHARING[] = {FX_VOLUME_SLIDE,
                                      FX_SLIDE_UP,
                                      FX_SLIDE_DOWN,
                                      FX_TREMOR,
                                      FX_ARPEGGIO,
                                      FX_VIBRATO_AND_VOLUME,
                                      FX_PORTAMENTO_AND_VOLUME,
                                      FX_MULTI_RETRIGGER,
                                      FX_TREMOLO,
                                      FX_SPECIAL};
    return memchr(SHARING, (int)effect, sizeof SHARING) != NULL;
}

static module_command special_command(const module_player *player, unsigned value)
{
    static const uint8_t EFFECTS[16] = {
        FX_NONE,         FX_GLISSANDO,      FX_FINETUNE,    FX_VIBRATO_WAVE,
        FX_TREMOLO_WAVE, FX_PANBRELLO_WAVE, FX_TICK_DELAY,  FX_INSTRUMENT_CONTROL,
        FX_COARSE_PAN,   FX_SOUND_CONTROL,  FX_HIGH_OFFSET, FX_PATTERN_LOOP,
        FX_NOTE_CUT,     FX_NOTE_DELAY,     FX_ROW_DELAY,   FX_CHOOSE_MACRO,
    };
    module_command command = {EFFECTS[value >> 4], value & 0xF};
    bool is_timed = command.effect == FX_NOTE_CUT || command.effect == FX_NOTE_DELAY;
    if (is_timed && !command.value) // IT takes it for 1, and in S3M its tick never comes
        command.value = is_format(player, FORMAT_IT) ? 1 : UINT8_MAX;
    return command;
}

// Two trackers let something of the last row leak into this one.
static void leave_row(module_player *player, module_channel *channel, module_cell next)
{
    const module *song = player->song;
    module_voice *voice = &channel->voice;
    module_command last = channel->cell.command;
    bool slides = next.command.effect == FX_SLIDE_UP || next.command.effect == FX_SLIDE_DOWN;
    if (song->habits.is_scream_tracker && last.effect == FX_ARPEGGIO && slides && voice->period)
        voice->period = period_of_key(song, voice, channel->arpeggio_key);
    if (!song->habits.is_protracker)
        return;
    if (last.effect == FX_NOTE_DELAY && last.value >= player->speed && channel->cell.key &&
        !next.key)
        voice->period = period_of_key(song, voice, channel->cell.key);
    if (last.effect == FX_TEMPO)
        player->tempo = last.value;
}

void effects_start_row(module_player *player, module_channel *channel, module_cell cell)
{
    module_command *command = &cell.command;
    leave_row(player, channel, cell);
    if (player->song->habits.is_scream_tracker) {
        if (command->value)
            channel->shared_memory = command->value;
        else if (shares_memory(command->effect))
            command->value = channel->shared_memory;
    }
    if (command->effect == FX_SPECIAL)
        *command = special_command(player, recall(channel, FX_SPECIAL, command->value));
    channel->cell = cell;
    channel->vibrato.is_on = channel->tremolo.is_on = false;
}

static void set_oscillator(oscillator *self, unsigned value, int depth_scale)
{
    if (value & 0xF)
        self->depth = (int)(value & 0xF) * depth_scale;
    if (value >> 4)
        self->speed = (int)(value >> 4);
    self->is_on = true;
}

static void set_wave(const module_player *player, oscillator *self, unsigned value)
{
    if (is_format(player, FORMAT_IT))
        self->wave = value < OSCILLATOR_FREE ? value : WAVE_SINE;
    else
        self->wave =
            value % (is_format(player, FORMAT_S3M) ? OSCILLATOR_FREE : 2 * OSCILLATOR_FREE);
}

static void set_pan(module_channel *channel, int pan)
{
    channel->voice.pan = pan;
    channel->voice.pan_swing = channel->panbrello_height = 0;
    channel->voice.is_surround = false;
    channel->own_pan = UNSET;
}

static void set_finetune(module_player *player, module_channel *channel, int value)
{
    enum { MIDDLE = 8, STEP = 16, STEPS_AN_OCTAVE = 96 };
    module_voice *voice = &channel->voice;
    if (has_letter_effects(player))
        voice->rate = USUAL_RATE * exp2((double)(value - MIDDLE) / STEPS_AN_OCTAVE);
    else if (is_format(player, FORMAT_MOD))
        voice->finetune = ((value ^ MIDDLE) - MIDDLE) * STEP;
    else if (is_key(channel->cell.key))
        voice->finetune = (value - MIDDLE) * STEP;
    if (voice->period && voice->key && (has_letter_effects(player) || is_key(channel->cell.key)))
        voice->period = period_of_key(player->song, voice, voice->key);
}

// S90 and S91 set surround, and S9E and S9F the direction.
static void control_sound(module_player *player, module_voice *voice, unsigned value)
{
    enum { SURROUND = 1, FORWARD = 0xE, BACKWARD = 0xF };
    if (value <= SURROUND)
        voice->is_surround = value;
    if (value == SURROUND)
        voice->pan = PAN_CENTRE;
    sample_cursor *cursor = &voice->cursor;
    if (value < FORWARD || !voice->is_playing || cursor->is_backward == (value == BACKWARD))
        return;
    if (value == BACKWARD && cursor->position == 0)
        cursor->position = fmax(cursor->end - 1.0, 0);
    cursor->is_backward = value == BACKWARD;
    voice->play = ++player->plays;
}

static void set_envelope_position(const module_player *player, module_voice *voice, int tick)
{
    voice->envelopes[OF_VOLUME].tick = tick;
    if (!is_fasttracker(player) ||
        (voice->instrument && voice->instrument->envelopes[OF_VOLUME].sustains))
        voice->envelopes[OF_PAN].tick = tick;
}

static void apply_on_first_tick(module_player *player, module_channel *channel,
                                module_command command)
{
    module_voice *voice = &channel->voice;
    switch (command.effect) {
    case FX_VOLUME:
        voice->volume = MIN(command.value, FULL_VOLUME);
        break;
    case FX_CHANNEL_VOLUME:
        voice->channel_volume =
            command.value <= FULL_VOLUME ? command.value : voice->channel_volume;
        break;
    case FX_GLOBAL_VOLUME:
        if (command.value <= FULL_GLOBAL_VOLUME)
            player->global_volume = command.value;
        break;
    case FX_PAN:
        set_pan(channel, command.value + (command.value == UINT8_MAX));
        break;
    case FX_COARSE_PAN:
        set_pan(channel, command.value * PAN_RIGHT / 0xF);
        break;
    case FX_FINETUNE:
        set_finetune(player, channel, command.value);
        break;
    case FX_GLISSANDO:
        channel->has_glissando = command.value;
        break;
    case FX_VIBRATO_WAVE:
        set_wave(player, &channel->vibrato, command.value);
        break;
    case FX_TREMOLO_WAVE:
        set_wave(player, &channel->tremolo, command.value);
        break;
    case FX_PANBRELLO_WAVE:
        set_wave(player, &channel->panbrello, command.value);
        channel->panbrello.phase = 0;
        break;
    case FX_ARPEGGIO:
    case FX_TREMOR:
        recall(channel, command.effect, command.value);
        break;
    case FX_HIGH_OFFSET:
        channel->high_offset = (uint32_t)command.value << 16;
        break;
    case FX_ENVELOPE_POSITION:
        set_envelope_position(player, voice, command.value);
        break;
    case FX_INSTRUMENT_CONTROL:
        control_it_instrument(player, channel, command.value);
        break;
    case FX_SOUND_CONTROL:
        control_sound(player, voice, command.value);
        break;
    case FX_CHOOSE_MACRO:
        channel->macro = command.value;
        break;
    default:
        break;
    }
}

static void cut_note(const module_player *player, module_voice *voice)
{
    if (has_letter_effects(player)) {
        voice->is_fading = true;
        voice->fade = 0;
    } else {
        voice->volume = 0;
    }
}

static void release_by_effect(module_player *player, module_channel *channel)
{
    module_voice *voice = &channel->voice;
    bool has_envelope = voice->instrument && voice->instrument->envelopes[OF_VOLUME].is_on;
    bool keeps_volume = !player->tick && (channel->cell.instrument || channel->cell.column.effect);
    if (is_fasttracker(player) && !has_envelope && !keeps_volume)
        voice->volume = 0;
    voice_release(player, voice);
}

static void apply_command(module_player *player, module_channel *channel, module_command command)
{
    enum { COARSE = 4 };
    module_command volume_slide = {FX_VOLUME_SLIDE, command.value};
    switch (command.effect) {
    case FX_PORTAMENTO:
        apply_portamento(player, channel, command.value);
        break;
    case FX_PORTAMENTO_AND_VOLUME:
        apply_portamento(player, channel, 0);
        apply_level_slide(player, channel, volume_slide);
        break;
    case FX_VIBRATO:
    case FX_FINE_VIBRATO:
        set_oscillator(
            &channel->vibrato, command.value,
            command.effect == FX_VIBRATO || player->song->habits.is_scream_tracker ? COARSE : 1);
        break;
    case FX_VIBRATO_AND_VOLUME:
        channel->vibrato.is_on = true;
        apply_level_slide(player, channel, volume_slide);
        break;
    case FX_TREMOLO:
        set_oscillator(&channel->tremolo, command.value, COARSE);
        break;
    case FX_PANBRELLO:
        set_oscillator(&channel->panbrello, command.value, 1);
        break;
    case FX_RETRIGGER:
    case FX_MULTI_RETRIGGER:
        apply_retrigger(player, channel, command);
        break;
    case FX_NOTE_CUT:
        if (player->tick == command.value)
            cut_note(player, &channel->voice);
        break;
    case FX_KEY_OFF:
        if (player->tick == (is_fasttracker(player) ? command.value : 0))
            release_by_effect(player, channel);
        break;
    default:
        order_apply(player, channel, command);
        apply_pitch_slide(player, channel, command);
        apply_level_slide(player, channel, command);
        if (player->is_first_tick)
            apply_on_first_tick(player, channel, command);
    }
}

static void apply_column(module_player *player, module_channel *channel)
{
    module_command column = channel->cell.column, command = channel->cell.command;
    if (column.effect == FX_PORTAMENTO && command.effect == FX_NOTE_DELAY && command.value &&
        is_fasttracker(player))
        column.value = 0; // the speed would be read with the note, which has no portamento
    if (column.effect == FX_VIBRATO_SPEED && column.value)
        channel->vibrato.speed = column.value;
    else if (column.effect == FX_PORTAMENTO || column.effect == FX_VIBRATO ||
             column.effect == FX_SLIDE_UP || column.effect == FX_SLIDE_DOWN)
        apply_command(player, channel, column);
    else
        apply_column_slide(player, channel, column);
}

static void play_note(module_player *player, module_channel *channel, bool is_delayed)
{
    static void (*const PLAY[])(module_player *, module_channel *, bool) = {
        [FORMAT_MOD] = play_mod_note,
        [FORMAT_S3M] = play_s3m_note,
        [FORMAT_XM] = play_xm_note,
        [FORMAT_IT] = play_it_note,
    };
    const module_cell *cell = &channel->cell;
    bool glides = cell->command.effect == FX_PORTAMENTO || cell->column.effect == FX_PORTAMENTO ||
                  cell->command.effect == FX_PORTAMENTO_AND_VOLUME;
    bool is_fasttracker_delay = is_delayed && is_fasttracker(player);
    glides &= !is_fasttracker_delay;
    PLAY[player->song->format](player, channel, glides);
    channel->is_gliding &= glides || !is_key(cell->key);
    if (cell->column.effect == FX_VOLUME ||
        (cell->column.effect == FX_PAN && !(is_fasttracker_delay && cell->key == KEY_OFF)))
        apply_on_first_tick(player, channel, cell->column);
    if (cell->command.effect == FX_OFFSET && !(glides && is_format(player, FORMAT_XM)))
        apply_offset(player, channel, cell->command.value);
}

static bool is_column_due(const module_player *player, const module_cell *cell, int delay)
{
    if (!delay || !is_fasttracker(player))
        return player->tick >= delay;
    bool acts_with_note = !cell->instrument && cell->column.effect != FX_PORTAMENTO;
    return player->tick && (player->tick != delay || acts_with_note);
}

void effects_run(module_player *player, module_channel *channel)
{
    const module_cell *cell = &channel->cell;
    int delay = cell->command.effect == FX_NOTE_DELAY ? cell->command.value : 0;
    int tick = player->tick % ticks_in_row(player);
    channel->is_first_tick = is_format(player, FORMAT_IT) ? tick == delay : player->is_first_tick;
    if (!player->tick && is_format(player, FORMAT_MOD))
        start_mod_row(player, channel);
    if (delay >= ticks_in_row(player) && is_format(player, FORMAT_IT) && cell->instrument)
        channel->waiting_number = cell->instrument;
    if (delay ? tick == delay : !player->tick) // a delayed note comes again in a repeated row
        play_note(player, channel, delay);
    module_command command = cell->command;
    if (is_column_due(player, cell, delay))
        apply_column(player, channel);
    if (!(is_fasttracker(player) && cell->column.effect == FX_PORTAMENTO &&
          command.effect == FX_PORTAMENTO))
        apply_command(player, channel, command);
    else
        apply_portamento(player, channel, 0); // the column's speed counts twice
}
