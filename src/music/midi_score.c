// Plays a MIDI file into a score, as a General MIDI synthesiser would: on a SoundFont, or for a
// machine that plays no samples, on a plain tone.
#include "base/bytes.h"
#include "music/importers.h"
#include "music/midi.h"
#include "music/seq.h"

typedef struct synthesiser {
    voice_maker maker;
    const soundfont_preset *plain; // plays every program where there is no font
    score *song;
    const midi_file *file;
    const unsigned *track_numbers;
    diagnostics *diag;
    GHashTable *mentioned;   // the missing programs and keys that have been reported
    const midi_event *event; // that is being played
    uint32_t tick;
    midi_channels *ports[MIDI_PORTS]; // NULL until one is used
} synthesiser;

static soundfont_voice *voice_at(const midi_channel *channel, unsigned index)
{
    return &g_array_index(channel->voices, soundfont_voice, index);
}

static score_note *note_of(const synthesiser *synth, const soundfont_voice *each)
{
    return score_note_at(synth->song, each->note);
}

// Drum parts are often written with no length, which would leave them no time to sound.
static void release(const synthesiser *synth, score_note *note)
{
    static const double SHORTEST_SECONDS = 0.01, TRUE_DELAY_SECONDS = 0.05;
    if (score_seconds(synth->song, synth->tick) + TRUE_DELAY_SECONDS <
        score_seconds(synth->song, note->start))
        note_cut(note, note->start); // its envelope's delay is not over
    double earliest = score_seconds(synth->song, note->start) + SHORTEST_SECONDS;
    note->release = MIN(note->release, MAX(synth->tick, score_tick_at(synth->song, earliest)));
}

static bool is_pedal_down(const midi_channel *channel, unsigned pedal)
{
    return channel->controls.controllers[pedal] >= MIDI_VALUES / 2;
}

static void release_unheld(const synthesiser *synth, const midi_channel *channel)
{
    for (unsigned i = 0; i < channel->voices->len; i++) {
        soundfont_voice *each = voice_at(channel, i);
        each->is_in_sostenuto &= is_pedal_down(channel, CC_SOSTENUTO);
        if (!each->is_key_down && !each->is_in_sostenuto && !is_pedal_down(channel, CC_SUSTAIN))
            release(synth, note_of(synth, each));
    }
}

static void lift_keys(const synthesiser *synth, const midi_channel *channel, unsigned first,
                      unsigned last)
{
    for (unsigned i = 0; i < channel->voices->len; i++) {
        soundfont_voice *each = voice_at(channel, i);
        if (each->is_key_down && each->key >= first && each->key <= last) {
            each->is_key_down = false;
            note_of(synth, each)->key_up = synth->tick;
        }
    }
    release_unheld(synth, channel);
}

static void forget_silent(synthesiser *synth, const midi_channel *channel)
{
    enum { MOST_VOICES = 128 }; // a pedal that is never lifted would pile them up without end
    for (unsigned i = channel->voices->len; i-- > 0;) {
        const soundfont_voice *each = voice_at(channel, i);
        if (voice_is_heard(synth->song, each, synth->tick)) {
            if (channel->voices->len - i <= MOST_VOICES)
                continue;
            score_ignore(synth->song, "a channel's oldest notes, past %d", MOST_VOICES);
            note_cut(note_of(synth, each), synth->tick);
        }
        release(synth, note_of(synth, each));
        voice_finish(&synth->maker, each);
        g_array_remove_index(channel->voices, i);
    }
}

// Says where a missing thing was first wanted; NULL if it has been mentioned already.
static char *first_mention(synthesiser *synth, const midi_channel *channel, unsigned key)
{
    unsigned bank = channel->is_drums ? SOUNDFONT_DRUM_BANK : channel->bank;
    if (!g_hash_table_add(synth->mentioned,
                          GUINT_TO_POINTER(bank << 16 | channel->program << 8 | key)))
        return NULL;
    const midi_event *event = synth->event;
    g_autofree char *port = event->port ? g_strdup_printf(" of port %d", event->port + 1) : NULL;
    return g_strdup_printf("channel %d%s at %.2f s", event->channel + 1, port ? port : "",
                           score_seconds(synth->song, synth->tick));
}

// A missing variation or kit falls back on the standard one, as it does on a GS module.
static const soundfont_preset *preset_of(synthesiser *synth, const midi_channel *channel)
{
    unsigned bank = channel->is_drums ? SOUNDFONT_DRUM_BANK : channel->bank;
    const soundfont_preset *preset = synth->maker.font
                                         ? soundfont_find(synth->maker.font, bank, channel->program)
                                         : synth->plain;
    if (preset)
        return preset;
    preset = channel->is_drums ? soundfont_find(synth->maker.font, bank, 0)
                               : soundfont_find(synth->maker.font, 0, channel->program);
    g_autofree char *where = first_mention(synth, channel, MIDI_VALUES);
    if (!where)
        return preset;
    g_autofree char *cause =
        g_strdup_printf("%s plays %s %u (counting from 0) of bank %u, which %s lacks", where,
                        channel->is_drums ? "drum kit" : "program", channel->program, bank,
                        soundfont_path(synth->maker.font));
    if (preset)
        report_warning(synth->diag, synth->song->text.at, "%s; '%s' stands in", cause,
                       preset->name);
    else
        report_error(synth->diag, synth->song->text.at,
                     "%s; choose another program, or a SoundFont that has it", cause);
    return preset;
}

// A note cuts off the older ones of its exclusive class, as a closed hi-hat does an open one.
static void choke_class(const synthesiser *synth, const midi_channel *channel, unsigned older,
                        int group)
{
    static const double CHOKE_SECONDS = 0.1;
    uint32_t choked =
        score_tick_at(synth->song, score_seconds(synth->song, synth->tick) + CHOKE_SECONDS);
    for (unsigned i = 0; group && i < older; i++) {
        const soundfont_voice *each = voice_at(channel, i);
        if (each->region->generators[GEN_EXCLUSIVE_CLASS] == group) {
            release(synth, note_of(synth, each));
            note_cut(note_of(synth, each), choked);
        }
    }
}

static bool start_region(synthesiser *synth, midi_channel *channel, const soundfont_region *region,
                         const midi_event *event)
{
    soundfont_voice started = {region, event->number, event->value, .is_key_down = true};
    if (!voice_start(&synth->maker, &started, &channel->controls, synth->tick))
        return false;
    note_of(synth, &started)->track = synth->track_numbers[midi_source_track(synth->file, event)];
    note_of(synth, &started)->instrument.is_drum = channel->is_drums;
    note_of(synth, &started)->program = channel->program;
    note_of(synth, &started)->key = event->number;
    note_of(synth, &started)->channel = event->channel;
    g_array_append_val(channel->voices, started);
    for (unsigned number = 0; number < MIDI_VALUES; number++)
        if (channel->is_set[number] && !channel->is_used[number])
            channel->is_used[number] = region_uses_controller(region, number);
    return true;
}

static void note_on(synthesiser *synth, midi_channel *channel, const midi_event *event)
{
    const soundfont_preset *preset = preset_of(synth, channel);
    if (!preset)
        return;
    forget_silent(synth, channel);
    lift_keys(synth, channel, event->number, event->number);
    unsigned older = channel->voices->len;
    for (unsigned i = 0; i < preset->regions->len; i++) {
        const soundfont_region *region = &g_array_index(preset->regions, soundfont_region, i);
        if (region_covers(region, event->number, event->value) &&
            start_region(synth, channel, region, event))
            choke_class(synth, channel, older, region->generators[GEN_EXCLUSIVE_CLASS]);
    }
    if (channel->voices->len > older || synth->maker.has_failed)
        return;
    g_autofree char *where = first_mention(synth, channel, event->number);
    if (where)
        report_warning(synth->diag, synth->song->text.at,
                       "%s plays key %u, for which '%s' has no sample; "
                       "it is silent until you move it or change the instrument",
                       where, event->number, preset->name);
}

static void change_controls(synthesiser *synth, const midi_channel *channel,
                            const midi_event *event)
{
    bool had_sostenuto = is_pedal_down(channel, CC_SOSTENUTO);
    midi_channels_apply(synth->ports[event->port], event);
    if (event->kind == MIDI_CONTROLLER) {
        for (unsigned i = 0; !had_sostenuto && i < channel->voices->len; i++)
            voice_at(channel, i)->is_in_sostenuto = voice_at(channel, i)->is_key_down;
        for (unsigned i = 0; event->number == CC_SOUND_OFF && i < channel->voices->len; i++)
            note_cut(note_of(synth, voice_at(channel, i)), synth->tick);
        if (event->number == CC_NOTES_OFF)
            lift_keys(synth, channel, 0, MIDI_VALUES);
        release_unheld(synth, channel);
    }
    forget_silent(synth, channel);
    for (unsigned i = 0; i < channel->voices->len; i++) {
        const soundfont_voice *each = voice_at(channel, i);
        voice_follow_controls(synth->song, each, &channel->controls, synth->tick);
        if (event->kind == MIDI_KEY_PRESSURE && event->value && event->number == each->key &&
            !region_uses_key_pressure(each->region))
            score_ignore(synth->song, "key pressure");
    }
}

static midi_channels *open_port(score *song)
{
    midi_channels *port = g_new0(midi_channels, 1);
    port->song = song;
    for (unsigned i = 0; i < MIDI_CHANNELS; i++)
        port->each[i].voices = g_array_new(false, false, sizeof(soundfont_voice));
    midi_channels_reset(port);
    return port;
}

static void close_port(synthesiser *synth, midi_channels *port)
{
    for (midi_channel *channel = port->each; channel < port->each + MIDI_CHANNELS; channel++) {
        for (unsigned i = 0; i < channel->voices->len; i++) {
            release(synth, note_of(synth, voice_at(channel, i)));
            voice_finish(&synth->maker, voice_at(channel, i));
        }
        g_array_unref(channel->voices);
    }
    midi_channels_list_ignored(port);
    g_free(port);
}

static void perform(synthesiser *synth, const midi_event *event)
{
    if (!synth->ports[event->port])
        synth->ports[event->port] = open_port(synth->song);
    midi_channel *channel = &synth->ports[event->port]->each[event->channel];
    synth->event = event;
    synth->tick = event->tick;
    if (event->kind == MIDI_NOTE_ON && event->value)
        note_on(synth, channel, event);
    else if (event->kind == MIDI_NOTE_ON || event->kind == MIDI_NOTE_OFF)
        lift_keys(synth, channel, event->number, event->number);
    else if (event->kind == MIDI_PROGRAM || event->kind == MIDI_SYSEX || event->kind == MIDI_ESCAPE)
        midi_channels_apply(synth->ports[event->port], event);
    else if (event->kind != MIDI_META)
        change_controls(synth, channel, event);
}

static void perform_all(synthesiser *synth)
{
    const midi_file *file = synth->file;
    for (unsigned i = 0; i < file->events->len && synth->song->notes->len <= SCORE_MOST_NOTES; i++)
        perform(synth, midi_event_at(file, i));
    for (unsigned i = 0; i < MIDI_PORTS; i++)
        if (synth->ports[i])
            close_port(synth, synth->ports[i]);
}

static bool check_note_count(size_t count, const score *song, diagnostics *diag)
{
    return count <= SCORE_MOST_NOTES ||
           report_error(diag, song->text.at, "the song has over a million notes; split it up");
}

bool midi_play(const import_request *request, const midi_file *file, score *song)
{
    diagnostics *diag = request->diag;
    unsigned errors = diagnostics_error_count(diag);
    if (!midi_outline(file, song, request->wants_loop, diag) ||
        (request->plays_samples && !request->font))
        return false;
    g_autofree unsigned *track_numbers = midi_number_tracks(file, song);
    g_autoptr(soundfont_preset) plain = soundfont_plain_preset();
    g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) samples = bytes_table_new();
    synthesiser synth = {
        .maker = {song, request->font, request->pool, samples, .diag = diag},
        .plain = plain,
        .song = song,
        .file = file,
        .track_numbers = track_numbers,
        .diag = diag,
        .mentioned = mentioned,
    };
    perform_all(&synth);
    check_note_count(song->notes->len, song, diag); // one key may start several layers
    return diagnostics_error_count(diag) == errors;
}

bool score_from_midi(const import_request *request, score *song)
{
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(midi_event));
    midi_file file = {.events = events};
    if (!midi_file_read(&file, song, request->diag) ||
        !check_note_count(file.key_presses, song, request->diag))
        return false;
    return request->vab ? seq_play(request, &file, song) : midi_play(request, &file, song);
}
