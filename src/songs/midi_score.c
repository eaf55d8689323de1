// Plays a MIDI file on a SoundFont, as a General MIDI synthesiser would, into a score.
#include "songs/midi_outline.h"
#include "songs/soundfont_voice.h"

#include <math.h>
#include <string.h>

enum {
    CC_BANK = 0,
    CC_MODULATION = 1,
    CC_DATA = 6,
    CC_VOLUME = 7,
    CC_PAN = 10,
    CC_EXPRESSION = 11,
    CC_BANK_LOW = 32,
    CC_DATA_LOW = 38,
    CC_SUSTAIN = 64,
    CC_REVERB = 91,
    CC_NRPN_LOW = 98,
    CC_NRPN = 99,
    CC_RPN_LOW = 100,
    CC_RPN = 101,
    CC_SOUND_OFF = 120,
    CC_RESET = 121,
    CC_NOTES_OFF = 123,
};
enum { RPN_BEND_RANGE, RPN_FINE_TUNING, RPN_COARSE_TUNING, RPN_NONE = 0x3FFF, NRPN = -1 };
enum { CHANNELS = 16, DRUM_CHANNEL = 9, CENTRE = 64, WIDE_CENTRE = 0x2000, XG_DRUM_BANK = 127 };

typedef struct playing {
    soundfont_voice voice;
    bool is_key_down;
} playing;

typedef struct channel {
    midi_controls controls;
    int parameter; // that data entry sets
    unsigned bank, program;
    bool is_drums;
    GArray *voices; // playing
    bool is_set[MIDI_VALUES], is_heard[MIDI_VALUES];
} channel;

typedef struct synthesiser {
    voice_maker maker;
    soundfont *font;
    score *song;
    const midi_file *file;
    const unsigned *track_numbers;
    position source;
    diagnostics *diag;
    GHashTable *mentioned; // missing instruments
    bool is_xg;
    uint32_t tick;
    channel channels[CHANNELS];
} synthesiser;

static playing *voice_at(const channel *part, unsigned index)
{
    return &g_array_index(part->voices, playing, index);
}

static score_note *note_of(const synthesiser *synth, const playing *each)
{
    return score_note_at(synth->song, each->voice.note);
}

// Drum parts are often written with no length, which would leave them no time to sound.
static void release(const synthesiser *synth, score_note *note)
{
    static const double SHORTEST_SECONDS = 0.01;
    double earliest = score_seconds(synth->song, note->start) + SHORTEST_SECONDS;
    note->release = MIN(note->release, MAX(synth->tick, score_tick_at(synth->song, earliest)));
}

static void release_unheld(const synthesiser *synth, const channel *part)
{
    for (unsigned i = 0; part->controls.controllers[CC_SUSTAIN] < CENTRE && i < part->voices->len;
         i++)
        if (!voice_at(part, i)->is_key_down)
            release(synth, note_of(synth, voice_at(part, i)));
}

static void lift_keys(const synthesiser *synth, const channel *part, unsigned first, unsigned last)
{
    for (unsigned i = 0; i < part->voices->len; i++) {
        playing *each = voice_at(part, i);
        if (each->voice.key >= first && each->voice.key <= last)
            each->is_key_down = false;
    }
    release_unheld(synth, part);
}

static void forget_silent(const synthesiser *synth, const channel *part)
{
    enum { MOST_VOICES = 128 }; // a pedal that is never lifted would pile them up without end
    double now = score_seconds(synth->song, synth->tick);
    for (unsigned i = part->voices->len; i-- > 0;) {
        score_note *note = note_of(synth, voice_at(part, i));
        if (part->voices->len - i > MOST_VOICES)
            note_cut(note, synth->tick);
        if (note->end <= synth->tick ||
            score_seconds(synth->song, note->release) + note->shape.release <= now) {
            voice_finish(synth->song, &voice_at(part, i)->voice);
            g_array_remove_index(part->voices, i);
        }
    }
}

static void follow_controls(const synthesiser *synth, const channel *part)
{
    forget_silent(synth, part);
    for (unsigned i = 0; i < part->voices->len; i++)
        voice_follow_controls(synth->song, &voice_at(part, i)->voice, &part->controls, synth->tick);
}

// Says where a missing thing was first wanted; NULL if it has been mentioned already.
static char *first_mention(synthesiser *synth, const channel *part, unsigned key)
{
    unsigned bank = part->is_drums ? SOUNDFONT_DRUM_BANK : part->bank;
    if (!g_hash_table_add(synth->mentioned,
                          GUINT_TO_POINTER(bank << 16 | part->program << 8 | key)))
        return NULL;
    return g_strdup_printf("channel %d at %.2f s", (int)(part - synth->channels) + 1,
                           score_seconds(synth->song, synth->tick));
}

// A missing variation or kit falls back on the standard one, as it does on a GS module.
static const soundfont_preset *preset_of(synthesiser *synth, const channel *part)
{
    unsigned bank = part->is_drums ? SOUNDFONT_DRUM_BANK : part->bank;
    const soundfont_preset *preset = soundfont_find(synth->font, bank, part->program);
    if (preset)
        return preset;
    preset = part->is_drums ? soundfont_find(synth->font, bank, 0)
                            : soundfont_find(synth->font, 0, part->program);
    g_autofree char *where = first_mention(synth, part, MIDI_VALUES);
    if (!where)
        return preset;
    g_autofree char *cause = g_strdup_printf(
        "%s plays %s %u (counting from 0) of bank %u, which %s lacks", where,
        part->is_drums ? "drum kit" : "program", part->program, bank, soundfont_path(synth->font));
    if (preset)
        report_warning(synth->diag, synth->source, "%s; '%s' stands in", cause, preset->name);
    else
        report_error(synth->diag, synth->source,
                     "%s; choose another program, or a SoundFont that has it", cause);
    return preset;
}

// An open hi-hat is choked by a closed one, and any key by its own next stroke.
static void make_way(const synthesiser *synth, const channel *part, unsigned older, int group)
{
    static const double CHOKE_SECONDS = 0.1;
    uint32_t choked =
        score_tick_at(synth->song, score_seconds(synth->song, synth->tick) + CHOKE_SECONDS);
    for (unsigned i = 0; group && i < older; i++) {
        const playing *each = voice_at(part, i);
        if (each->voice.region->generators[GEN_EXCLUSIVE_CLASS] == group) {
            release(synth, note_of(synth, each));
            note_cut(note_of(synth, each), choked);
        }
    }
}

static bool start_region(synthesiser *synth, channel *part, const soundfont_region *region,
                         const midi_event *event)
{
    if (region->sample.is_in_rom)
        return report_error(synth->diag, WHOLE_FILE(soundfont_path(synth->font)),
                            "sample '%s' is in a sound card's ROM, not in this file; "
                            "use a SoundFont that holds its own samples",
                            region->sample.name);
    playing started = {{.region = region, .key = event->number, .velocity = event->value}, true};
    if (!voice_start(&synth->maker, &started.voice, &part->controls, synth->tick))
        return false;
    note_of(synth, &started)->track = synth->track_numbers[midi_part(synth->file, event)];
    g_array_append_val(part->voices, started);
    for (unsigned number = 0; number < MIDI_VALUES; number++)
        if (part->is_set[number] && !part->is_heard[number])
            part->is_heard[number] = region_hears_controller(region, number);
    return true;
}

static void note_on(synthesiser *synth, channel *part, const midi_event *event)
{
    const soundfont_preset *preset = preset_of(synth, part);
    if (!preset)
        return;
    forget_silent(synth, part);
    lift_keys(synth, part, event->number, event->number);
    unsigned older = part->voices->len;
    for (unsigned i = 0; i < preset->regions->len; i++) {
        const soundfont_region *region = &g_array_index(preset->regions, soundfont_region, i);
        if (event->number >= region->lowest_key && event->number <= region->highest_key &&
            event->value >= region->lowest_velocity && event->value <= region->highest_velocity &&
            start_region(synth, part, region, event))
            make_way(synth, part, older, region->generators[GEN_EXCLUSIVE_CLASS]);
    }
    if (part->voices->len > older)
        return;
    g_autofree char *where = first_mention(synth, part, event->number);
    if (where)
        report_warning(synth->diag, synth->source,
                       "%s plays key %u, for which '%s' has no sample; "
                       "it is silent until you move it or change the instrument",
                       where, event->number, preset->name);
}

static void reset_controllers(channel *part)
{
    midi_controls *controls = &part->controls;
    controls->controllers[CC_MODULATION] = controls->controllers[CC_SUSTAIN] = 0;
    controls->controllers[CC_EXPRESSION] = MIDI_VALUES - 1;
    controls->controllers[CC_RPN] = controls->controllers[CC_RPN_LOW] = MIDI_VALUES - 1;
    memset(controls->key_pressure, 0, sizeof controls->key_pressure);
    controls->pressure = 0;
    controls->bend = 0;
    part->parameter = RPN_NONE;
}

static void reset_channels(synthesiser *synth)
{
    for (unsigned i = 0; i < CHANNELS; i++) {
        channel *part = &synth->channels[i];
        part->controls = (midi_controls){
            .controllers = {[CC_VOLUME] = 100, [CC_PAN] = CENTRE},
            .bend_range_cents = 200,
        };
        part->bank = part->program = 0;
        part->is_drums = i == DRUM_CHANNEL;
        reset_controllers(part);
    }
}

static void enter_data(const synthesiser *synth, channel *part)
{
    midi_controls *controls = &part->controls;
    int high = controls->controllers[CC_DATA], low = controls->controllers[CC_DATA_LOW];
    if (part->parameter == RPN_BEND_RANGE)
        controls->bend_range_cents = high * 100 + low;
    else if (part->parameter == RPN_FINE_TUNING)
        controls->fine_cents = ((high << 7 | low) - WIDE_CENTRE) * 100.0 / WIDE_CENTRE;
    else if (part->parameter == RPN_COARSE_TUNING)
        controls->coarse_cents = (high - CENTRE) * 100;
    else if (part->parameter == NRPN)
        score_ignore(synth->song, "non-registered parameters");
    else if (part->parameter != RPN_NONE)
        score_ignore(synth->song, "registered parameter %d", part->parameter);
}

static void set_controller(synthesiser *synth, channel *part, unsigned number, uint8_t value)
{
    uint8_t *controllers = part->controls.controllers;
    controllers[number] = value;
    switch (number) {
    case CC_DATA:
        controllers[CC_DATA_LOW] = 0;
        enter_data(synth, part);
        break;
    case CC_DATA_LOW:
        enter_data(synth, part);
        break;
    case CC_RPN:
    case CC_RPN_LOW:
        part->parameter = controllers[CC_RPN] << 7 | controllers[CC_RPN_LOW];
        break;
    case CC_NRPN:
    case CC_NRPN_LOW:
        part->parameter = NRPN;
        break;
    case CC_SOUND_OFF:
        for (unsigned i = 0; i < part->voices->len; i++)
            note_cut(note_of(synth, voice_at(part, i)), synth->tick);
        break;
    case CC_RESET:
        reset_controllers(part);
        break;
    case CC_NOTES_OFF:
        lift_keys(synth, part, 0, MIDI_VALUES);
        break;
    case CC_BANK:
    case CC_SUSTAIN:
    case CONTROLLER_LOOP_START:
        break;
    default:
        part->is_set[number] |= value != 0;
    }
    release_unheld(synth, part);
}

static void set_program(const synthesiser *synth, channel *part, unsigned program)
{
    part->program = program;
    part->bank = part->controls.controllers[CC_BANK];
    if (synth->is_xg) {
        part->is_drums = part->bank == XG_DRUM_BANK || part == &synth->channels[DRUM_CHANNEL];
        part->bank = part->controls.controllers[CC_BANK_LOW];
        part->is_heard[CC_BANK_LOW] = true;
    }
}

// Whether a message is `pattern`, whatever device it is for.
static bool is_message(const midi_event *event, const uint8_t *pattern, size_t size)
{
    return event->size >= size && event->data[0] == pattern[0] &&
           memcmp(event->data + 2, pattern + 2, size - 2) == 0;
}

static void system_exclusive(synthesiser *synth, const midi_event *event)
{
    static const uint8_t GM_ON[] = {0x7E, 0, 0x09}, XG_ON[] = {0x43, 0, 0x4C, 0, 0, 0x7E},
                         GS_ON[] = {0x41, 0, 0x42, 0x12, 0x40, 0, 0x7F},
                         GS_SET[] = {0x41, 0, 0x42, 0x12, 0x40};
    enum { GS_PARTS = 0x10, GS_RHYTHM = 0x15, GS_PART_FIELDS = 3 };
    bool is_xg = is_message(event, XG_ON, sizeof XG_ON);
    if (is_xg || is_message(event, GM_ON, sizeof GM_ON) || is_message(event, GS_ON, sizeof GS_ON)) {
        synth->is_xg = is_xg;
        reset_channels(synth);
        return;
    }
    if (is_message(event, GS_SET, sizeof GS_SET) && event->size >= sizeof GS_SET + GS_PART_FIELDS) {
        const uint8_t *fields = event->data + sizeof GS_SET;
        unsigned part = fields[0] & 0x0F; // the drum channel comes first
        unsigned index = part ? part - (part <= DRUM_CHANNEL) : DRUM_CHANNEL;
        if ((fields[0] & 0xF0) == GS_PARTS && fields[1] == GS_RHYTHM) {
            synth->channels[index].is_drums = fields[2];
            return;
        }
    }
    score_ignore(synth->song, "system-exclusive messages");
}

static void perform(synthesiser *synth, const midi_event *event)
{
    channel *part = &synth->channels[event->channel];
    synth->tick = event->tick;
    if (event->kind == MIDI_NOTE_ON && event->value)
        note_on(synth, part, event);
    else if (event->kind == MIDI_NOTE_ON || event->kind == MIDI_NOTE_OFF)
        lift_keys(synth, part, event->number, event->number);
    else if (event->kind == MIDI_PROGRAM)
        set_program(synth, part, event->number);
    else if (event->kind == MIDI_SYSEX || event->kind == MIDI_ESCAPE)
        system_exclusive(synth, event);
    else if (event->kind != MIDI_META) {
        if (event->kind == MIDI_CONTROLLER)
            set_controller(synth, part, event->number, event->value);
        else if (event->kind == MIDI_BEND)
            part->controls.bend = (double)(event->value << 7 | event->number) / WIDE_CENTRE - 1;
        else if (event->kind == MIDI_KEY_PRESSURE)
            part->controls.key_pressure[event->number] = event->value;
        else
            part->controls.pressure = event->number;
        follow_controls(synth, part);
    }
}

static void list_ignored_controllers(const synthesiser *synth)
{
    static const char *const NAMES[MIDI_VALUES] = {
        [2] = "breath",      [5] = "portamento time", [8] = "balance",     [32] = "bank, low byte",
        [65] = "portamento", [66] = "sostenuto",      [67] = "soft pedal", [71] = "resonance",
        [72] = "release",    [73] = "attack",         [74] = "brightness", [92] = "tremolo",
        [93] = "chorus",     [94] = "detune",         [95] = "phaser",     [126] = "mono mode",
    };
    for (unsigned number = 0; number < MIDI_VALUES; number++) {
        bool is_standard = number == CC_MODULATION || number == CC_VOLUME || number == CC_PAN ||
                           number == CC_EXPRESSION || number == CC_REVERB;
        for (const channel *part = synth->channels; part < synth->channels + CHANNELS; part++) {
            if (is_standard || !part->is_set[number] || part->is_heard[number])
                continue;
            if (NAMES[number])
                score_ignore(synth->song, "controller %u (%s)", number, NAMES[number]);
            else
                score_ignore(synth->song, "controller %u", number);
        }
    }
}

static void perform_all(synthesiser *synth)
{
    const GArray *events = synth->file->events;
    for (unsigned i = 0; i < CHANNELS; i++)
        synth->channels[i].voices = g_array_new(false, false, sizeof(playing));
    reset_channels(synth);
    for (unsigned i = 0; i < events->len && synth->song->notes->len <= SCORE_MOST_NOTES; i++)
        perform(synth, &g_array_index(events, midi_event, i));
    for (channel *part = synth->channels; part < synth->channels + CHANNELS; part++) {
        for (unsigned i = 0; i < part->voices->len; i++) {
            release(synth, note_of(synth, voice_at(part, i)));
            voice_finish(synth->song, &voice_at(part, i)->voice);
        }
        g_array_unref(part->voices);
    }
    list_ignored_controllers(synth);
}

static bool check_note_count(size_t count, const char *path, diagnostics *diag)
{
    return count <= SCORE_MOST_NOTES ||
           report_error(diag, WHOLE_FILE(path), "the song has over a million notes; split it up");
}

static size_t count_key_presses(const midi_file *file)
{
    size_t count = 0;
    for (unsigned i = 0; i < file->events->len; i++) {
        const midi_event *event = &g_array_index(file->events, midi_event, i);
        count += event->kind == MIDI_NOTE_ON && event->value;
    }
    return count;
}

score *score_from_midi(const char *path, soundfont *font, waveform_pool *pool, diagnostics *diag)
{
    unsigned errors = diagnostics_error_count(diag);
    g_autoptr(midi_file) file = midi_file_load(path, diag);
    g_autoptr(score) song = score_new();
    if (!file || !check_note_count(count_key_presses(file), path, diag) ||
        !midi_outline(file, song, WHOLE_FILE(path), diag) || !font)
        return NULL;
    g_autofree unsigned *track_numbers = midi_number_tracks(file, song);
    g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) waveforms =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    synthesiser synth = {
        .maker = {song, font, pool, waveforms},
        .font = font,
        .song = song,
        .file = file,
        .track_numbers = track_numbers,
        .source = WHOLE_FILE(path),
        .diag = diag,
        .mentioned = mentioned,
    };
    perform_all(&synth);
    check_note_count(song->notes->len, path, diag); // a key may sound several
    if (diagnostics_error_count(diag) > errors)
        return NULL;
    score_finish(song);
    return g_steal_pointer(&song);
}
