// What libsnd makes of a sequence's programs and controllers.
#include "music/seq.h"
#include "music/spu_envelope.h"

// What controller 98 can select, of a tone or of the reverb.
enum {
    EDIT_PRIORITY,
    EDIT_MODE,
    EDIT_LOWEST,
    EDIT_HIGHEST,
    EDIT_ATTACK,
    EDIT_CURVED_ATTACK,
    EDIT_DECAY,
    EDIT_SUSTAIN_LEVEL,
    EDIT_SUSTAIN,
    EDIT_CURVED_SUSTAIN,
    EDIT_RELEASE,
    EDIT_CURVED_RELEASE,
    EDIT_SUSTAIN_DIRECTION,
    EDIT_FIRST_REVERB = 15,
    EDIT_LAST_REVERB = 19,
};

static const char REVERB_SETTINGS[] = "reverb settings (the project's are used)";

static void reset_channel(seq_controls *all, unsigned index)
{
    all->channels[index] = (seq_channel){.program = index, .volume = VAB_FULL, .pan = VAB_CENTRE};
    all->controllers[CC_SUSTAIN] = 0;
}

void seq_controls_reset(seq_controls *all, const vab *bank)
{
    static const vab_program PLAIN = {
        VAB_FULL,
        VAB_CENTRE,
        1,
        {{.volume = VAB_FULL,
          .pan = VAB_CENTRE,
          .highest = VAB_FULL,
          .bend_down = 2,
          .bend_up = 2}},
    };
    for (unsigned i = 0; i < MIDI_CHANNELS; i++)
        reset_channel(all, i);
    for (unsigned i = 0; i < VAB_PROGRAMS; i++)
        all->programs[i] = bank ? bank->programs[i] : PLAIN;
    all->controllers[CC_RPN] = all->controllers[CC_RPN_LOW] = MIDI_VALUES - 1;
}

static uint32_t edited_adsr(uint32_t adsr, unsigned edit, uint8_t value)
{
    static const struct {
        uint32_t field, curve;
        bool is_curved;
    } EDITS[] = {
        [EDIT_ATTACK] = {ADSR_ATTACK, ADSR_ATTACK_CURVED, false},
        [EDIT_CURVED_ATTACK] = {ADSR_ATTACK, ADSR_ATTACK_CURVED, true},
        [EDIT_DECAY] = {ADSR_DECAY, 0, false},
        [EDIT_SUSTAIN_LEVEL] = {ADSR_SUSTAIN_LEVEL, 0, false},
        [EDIT_SUSTAIN] = {ADSR_SUSTAIN, ADSR_SUSTAIN_CURVED, false},
        [EDIT_CURVED_SUSTAIN] = {ADSR_SUSTAIN, ADSR_SUSTAIN_CURVED, true},
        [EDIT_RELEASE] = {ADSR_RELEASE, ADSR_RELEASE_CURVED, false},
        [EDIT_CURVED_RELEASE] = {ADSR_RELEASE, ADSR_RELEASE_CURVED, true},
    };
    if (edit == EDIT_SUSTAIN_DIRECTION)
        return adsr_with(adsr, ADSR_SUSTAIN_FALLS, value >= VAB_CENTRE);
    return adsr_with(adsr_with(adsr, EDITS[edit].field, value), EDITS[edit].curve,
                     EDITS[edit].is_curved);
}

static void edit_tone(vab_tone *tone, unsigned edit, uint8_t value)
{
    if (edit == EDIT_MODE)
        tone->mode = value;
    else if (edit == EDIT_LOWEST)
        tone->lowest = value;
    else if (edit == EDIT_HIGHEST)
        tone->highest = value;
    else
        tone->adsr = edited_adsr(tone->adsr, edit, value);
}

static void edit_program(const seq_controls *all, vab_program *program, uint8_t value)
{
    unsigned tone = all->controllers[CC_NRPN], edit = all->controllers[CC_NRPN_LOW];
    if (tone == SEQ_LOOP_START || tone == SEQ_LOOP_END || tone == SEQ_MARK)
        return;
    if (tone > SEQ_ALL_TONES || edit == EDIT_PRIORITY || edit > EDIT_SUSTAIN_DIRECTION) {
        if (tone <= SEQ_ALL_TONES && edit >= EDIT_FIRST_REVERB && edit <= EDIT_LAST_REVERB)
            score_ignore(all->song, REVERB_SETTINGS);
        else
            score_ignore(all->song, "non-registered parameters");
        return;
    }
    for (unsigned i = 0; i < program->tone_count; i++) {
        if (tone == i || tone == SEQ_ALL_TONES)
            edit_tone(&program->tones[i], edit, value);
    }
}

static void enter_data(const seq_controls *all, vab_program *program, uint8_t value)
{
    if (all->edits_tones) {
        edit_program(all, program, value);
    } else if (all->controllers[CC_RPN] | all->controllers[CC_RPN_LOW]) {
        score_ignore(all->song, "registered parameters other than the bend range");
    } else {
        for (unsigned i = 0; i < program->tone_count; i++)
            program->tones[i].bend_down = program->tones[i].bend_up = value;
    }
}

void seq_controls_apply(seq_controls *all, const midi_event *event)
{
    seq_channel *channel = &all->channels[event->channel];
    if (event->kind == MIDI_PROGRAM) {
        channel->program = event->number;
        channel->has_program = true;
        return;
    }
    all->controllers[event->number] = event->value;
    switch (event->number) {
    case CC_VOLUME:
        channel->volume = event->value;
        break;
    case CC_PAN:
        channel->pan = event->value;
        break;
    case CC_EXPRESSION:
        all->programs[channel->program].volume = event->value;
        break;
    case CC_DATA:
        enter_data(all, &all->programs[channel->program], event->value);
        break;
    case CC_NRPN:
    case CC_NRPN_LOW:
    case CC_RPN:
    case CC_RPN_LOW:
        all->edits_tones = event->number <= CC_NRPN;
        break;
    case CC_RESET:
        reset_channel(all, event->channel);
        break;
    case CC_REVERB:
        score_ignore(all->song, REVERB_SETTINGS);
        break;
    case CC_SUSTAIN:
        break;
    default:
        if (event->value && !midi_may_mark_loop(event->number))
            score_ignore(all->song, "controller %u%s", event->number,
                         event->number == CC_BANK ? " (another VAB)" : "");
    }
}
