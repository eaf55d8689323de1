// Plays a sequence into a score as libsnd would: on a VAB, or for a machine that plays no samples,
// on a plain tone. Note-offs, bends and controllers act on a program's notes, whatever their
// channel.
#include "audio/coding.h"
#include "audio/container.h"
#include "music/seq.h"
#include "music/spu_envelope.h"

#include <math.h>

enum { MOST_VOICES = 64, MOST_CHANGES = 4 * SCORE_MOST_NOTES };

typedef struct seq_voice {
    unsigned note; // its index in the score
    unsigned tone, velocity;
} seq_voice;

typedef struct sequencer {
    const import_request *request;
    const midi_file *file;
    score *song;
    const unsigned *track_numbers;
    seq_controls controls;
    GArray *voices; // seq_voice, oldest first
    instrument_sample *samples[VAB_MOST_VAGS + 1];
    bool is_mentioned[VAB_PROGRAMS]; // as having been silent
    uint32_t tick;
    size_t changes; // to notes that have started
} sequencer;

static const seq_voice *voice_at(const sequencer *player, unsigned index)
{
    return &g_array_index(player->voices, seq_voice, index);
}

static score_note *note_at(const sequencer *player, unsigned index)
{
    return score_note_at(player->song, voice_at(player, index)->note);
}

// Drum parts are often written with no length, which would leave them no time to sound.
static void release(const sequencer *player, score_note *note)
{
    static const double SHORTEST_SECONDS = 0.01;
    double earliest = score_seconds(player->song, note->start) + SHORTEST_SECONDS;
    note->key_up = MIN(note->key_up, player->tick);
    note->release = MIN(note->release, MAX(player->tick, score_tick_at(player->song, earliest)));
}

// libsnd would leave a note hanging if its channel had changed program.
static void note_off(const sequencer *player, const midi_event *event)
{
    unsigned program = player->controls.channels[event->channel].program;
    for (unsigned i = 0; i < player->voices->len; i++) {
        score_note *note = note_at(player, i);
        if (note->key == event->number &&
            (note->program == program || note->channel == event->channel))
            release(player, note);
    }
}

// Notes that are never released would pile up without end. Released ones are given up first.
static void make_room(sequencer *player)
{
    if (player->voices->len < MOST_VOICES)
        return;
    unsigned chosen = 0;
    for (unsigned i = 1; i < player->voices->len; i++)
        chosen = note_at(player, i)->release < note_at(player, chosen)->release ? i : chosen;
    release(player, note_at(player, chosen));
    g_array_remove_index(player->voices, chosen);
}

static instrument_sample *sample_of(sequencer *player, unsigned vag)
{
    const vab *bank = player->request->vab;
    GBytes *blocks = vab_vag(bank, vag);
    if (!blocks || player->samples[vag])
        return blocks ? player->samples[vag] : NULL;
    g_autoptr(sample) codes = spu_sample_of_blocks(blocks, SAMPLE_OUTPUT_RATE);
    g_autofree int16_t *frames = g_new(int16_t, codes->frames);
    coding_decode(codes, 0, frames);
    g_autofree char *file_name = g_filename_display_basename(bank->header_path);
    g_autofree char *name = g_strdup_printf("%s VAG %u", file_name, vag);
    sample_frames source = {
        .name = name,
        .frames = frames,
        .length = (uint32_t)codes->frames,
        .loop_start = (uint32_t)(codes->loop_end ? codes->loop_start : codes->frames),
        .rate = codes->rate,
    };
    instrument_sample *added = sample_pool_add(player->request->pool, &source);
    if (!added->spu_blocks)
        added->spu_blocks = g_bytes_ref(blocks);
    return player->samples[vag] = added;
}

// Only the VAB knows. Sony's own has its drums last, and converted MIDI files keep theirs on
// channel 10, where GS numbers its kits.
static bool is_likely_drums(const sequencer *player, unsigned index)
{
    enum { KIT_STEP = 8, LAST_KIT = 56, TR_808 = 25 };
    seq_channel channel = player->controls.channels[index];
    bool is_kit = !channel.has_program || channel.program == TR_808 ||
                  (channel.program % KIT_STEP == 0 && channel.program <= LAST_KIT);
    return channel.program == VAB_PROGRAMS - 1 || (index == MIDI_DRUM_CHANNEL && is_kit);
}

// The damper holds no notes. It makes the release of those that start under it four times as long.
static instrument instrument_of(sequencer *player, const vab_tone *tone, unsigned channel)
{
    enum { DAMPER_SHIFTS = 2, SLOWEST_RELEASE = 31 };
    if (!player->request->vab) {
        instrument plain = instrument_of_table(&STRUCK_TONE);
        plain.is_drum = is_likely_drums(player, channel);
        return plain;
    }
    uint32_t shift = adsr_field(tone->adsr, ADSR_RELEASE);
    if (player->controls.controllers[CC_SUSTAIN] >= VAB_CENTRE)
        shift = MIN(shift + DAMPER_SHIFTS, SLOWEST_RELEASE);
    return (instrument){.sample = sample_of(player, tone->vag),
                        .root = vab_tone_root(tone),
                        .shape = spu_envelope(adsr_with(tone->adsr, ADSR_RELEASE, shift))};
}

// With no VAB, pan must not change the level.
static void set_gains(const sequencer *player, const seq_voice *voice, const seq_channel *channel,
                      note_state *state)
{
    const vab *bank = player->request->vab;
    const vab_program *program = &player->controls.programs[channel->program];
    unsigned level = voice->velocity * channel->volume / VAB_FULL;
    vab_gains gains =
        vab_tone_gains(bank ? bank->volume : VAB_FULL, program, &program->tones[voice->tone], level,
                       bank ? channel->pan : VAB_CENTRE);
    state->left = gains.left;
    state->right = gains.right;
}

// A note starts in tune, whatever the last bend was. False if the tone has no VAG.
static bool start_tone(sequencer *player, const midi_event *event, unsigned index)
{
    const seq_channel *channel = &player->controls.channels[event->channel];
    const vab_tone *tone = &player->controls.programs[channel->program].tones[index];
    instrument played = instrument_of(player, tone, event->channel);
    if (!played.sample && !played.table)
        return false;
    make_room(player);
    seq_voice voice = {player->song->notes->len, index, event->value};
    note_state first = {.tick = player->tick, .pitch = event->number * CENTS_PER_SEMITONE};
    set_gains(player, &voice, channel, &first);
    score_note *note = score_add_note(player->song, played, &first);
    note->reverb = tone->mode & VAB_MODE_REVERB ? 1 : 0;
    note->track = player->track_numbers[midi_source_track(player->file, event)];
    note->program = channel->program;
    note->key = event->number;
    note->channel = event->channel;
    g_array_append_val(player->voices, voice);
    return true;
}

static void mention_silence(sequencer *player, const midi_event *event, unsigned program)
{
    const vab *bank = player->request->vab;
    if (!bank || player->is_mentioned[program])
        return;
    player->is_mentioned[program] = true;
    report_warning(player->request->diag, player->song->text.at,
                   "channel %u at %.2f s plays note %u of program %u (counting from 0), for which "
                   "%s has no VAG; such notes are silent, so check that it is the song's VAB",
                   event->channel + 1, score_seconds(player->song, player->tick), event->number,
                   program, bank->header_path);
}

static void note_on(sequencer *player, const midi_event *event)
{
    unsigned number = player->controls.channels[event->channel].program;
    const vab_program *program = &player->controls.programs[number];
    if (!player->request->vab) // a chip has no voices to spare for the same note twice
        note_off(player, event);
    bool has_started = false;
    for (unsigned i = 0; i < program->tone_count; i++) {
        if (vab_tone_covers(&program->tones[i], event->number))
            has_started |= start_tone(player, event, i);
    }
    if (!has_started)
        mention_silence(player, event, number);
}

// Only the bend's high byte counts.
static double bend_cents(const vab_tone *tone, int bend)
{
    bend -= VAB_CENTRE;
    return CENTS_PER_SEMITONE * (bend > 0 ? bend * tone->bend_up / (VAB_CENTRE - 1.0)
                                          : bend * tone->bend_down / (double)VAB_CENTRE);
}

static void change_notes(sequencer *player, const midi_event *event)
{
    const seq_channel *channel = &player->controls.channels[event->channel];
    const vab_tone *tones = player->controls.programs[channel->program].tones;
    double now = score_seconds(player->song, player->tick);
    for (unsigned i = 0; i < player->voices->len; i++) {
        score_note *note = note_at(player, i);
        if (note->program != channel->program ||
            score_seconds(player->song, note->release) + note->instrument.shape.release < now)
            continue;
        note_state state = *note_state_at(note, note->states->len - 1);
        state.tick = player->tick;
        if (event->kind == MIDI_BEND)
            state.pitch = note->key * CENTS_PER_SEMITONE +
                          bend_cents(&tones[voice_at(player, i)->tone], event->value);
        else
            set_gains(player, voice_at(player, i), channel, &state);
        note_set_state(note, &state);
        player->changes++;
    }
}

static void perform(sequencer *player, const midi_event *event)
{
    player->tick = event->tick;
    if (event->kind == MIDI_NOTE_ON && event->value)
        note_on(player, event);
    else if (event->kind == MIDI_NOTE_ON || event->kind == MIDI_NOTE_OFF)
        note_off(player, event);
    else if (event->kind == MIDI_PROGRAM || event->kind == MIDI_CONTROLLER)
        seq_controls_apply(&player->controls, event);
    else if (event->kind == MIDI_KEY_PRESSURE || event->kind == MIDI_CHANNEL_PRESSURE)
        score_ignore(player->song, "pressure");
    else if (event->kind == MIDI_SYSEX || event->kind == MIDI_ESCAPE)
        score_ignore(player->song, "system-exclusive messages");
    bool is_level =
        event->kind == MIDI_CONTROLLER &&
        (event->number == CC_VOLUME || event->number == CC_PAN || event->number == CC_EXPRESSION);
    if (is_level || event->kind == MIDI_BEND)
        change_notes(player, event);
}

static bool perform_all(sequencer *player)
{
    for (unsigned i = 0; i < player->file->events->len; i++) {
        perform(player, midi_event_at(player->file, i));
        if (player->song->notes->len > SCORE_MOST_NOTES || player->changes > MOST_CHANGES)
            return report_error(player->request->diag, player->song->text.at,
                                "the song has over a million notes, or four million changes to "
                                "them; split it up");
    }
    for (unsigned i = 0; i < player->voices->len; i++)
        release(player, note_at(player, i));
    return true;
}

bool seq_play(const import_request *request, midi_file *file, score *song)
{
    if (!seq_expand_loops(file, song, request->diag))
        return false;
    if (request->font)
        return midi_play(request, file, song);
    if (!midi_outline(file, song, request->wants_loop, request->diag) ||
        (request->plays_samples && !request->vab))
        return false;
    g_autofree unsigned *track_numbers = midi_number_tracks(file, song);
    g_autoptr(GArray) voices = g_array_new(false, false, sizeof(seq_voice));
    g_autofree sequencer *player = g_new(sequencer, 1);
    *player = (sequencer){request, file, song, track_numbers, {.song = song}, .voices = voices};
    seq_controls_reset(&player->controls, request->vab);
    return perform_all(player);
}

bool score_from_seq(const import_request *request, score *song)
{
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(midi_event));
    midi_file file = {.events = events};
    return seq_file_read(&file, song, request->subsong, request->diag) &&
           seq_play(request, &file, song);
}
