// Plays a MIDI file on a SoundFont, as a General MIDI synthesiser would, into a score.
#include "music/importers.h"
#include "music/midi_outline.h"
#include "music/midi_parts.h"

typedef struct playing {
    soundfont_voice voice;
    bool is_key_down;
} playing;

typedef struct synthesiser {
    voice_maker maker;
    soundfont *font;
    score *song;
    const midi_file *file;
    const unsigned *track_numbers;
    position source;
    diagnostics *diag;
    GHashTable *mentioned; // missing instruments
    uint32_t tick;
    midi_parts parts;
} synthesiser;

static playing *voice_at(const midi_channel *part, unsigned index)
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

static void release_unheld(const synthesiser *synth, const midi_channel *part)
{
    for (unsigned i = 0; !midi_pedal_is_down(part) && i < part->voices->len; i++)
        if (!voice_at(part, i)->is_key_down)
            release(synth, note_of(synth, voice_at(part, i)));
}

static void lift_keys(const synthesiser *synth, const midi_channel *part, unsigned first,
                      unsigned last)
{
    for (unsigned i = 0; i < part->voices->len; i++) {
        playing *each = voice_at(part, i);
        if (each->voice.key >= first && each->voice.key <= last)
            each->is_key_down = false;
    }
    release_unheld(synth, part);
}

static void forget_silent(const synthesiser *synth, const midi_channel *part)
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

static void follow_controls(const synthesiser *synth, const midi_channel *part)
{
    forget_silent(synth, part);
    for (unsigned i = 0; i < part->voices->len; i++)
        voice_follow_controls(synth->song, &voice_at(part, i)->voice, &part->controls, synth->tick);
}

// Says where a missing thing was first wanted; NULL if it has been mentioned already.
static char *first_mention(synthesiser *synth, const midi_channel *part, unsigned key)
{
    unsigned bank = part->is_drums ? SOUNDFONT_DRUM_BANK : part->bank;
    if (!g_hash_table_add(synth->mentioned,
                          GUINT_TO_POINTER(bank << 16 | part->program << 8 | key)))
        return NULL;
    return g_strdup_printf("channel %d at %.2f s", (int)(part - synth->parts.channels) + 1,
                           score_seconds(synth->song, synth->tick));
}

// A missing variation or kit falls back on the standard one, as it does on a GS module.
static const soundfont_preset *preset_of(synthesiser *synth, const midi_channel *part)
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
static void make_way(const synthesiser *synth, const midi_channel *part, unsigned older, int group)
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

static bool start_region(synthesiser *synth, midi_channel *part, const soundfont_region *region,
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

static void note_on(synthesiser *synth, midi_channel *part, const midi_event *event)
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

static void change_controls(synthesiser *synth, const midi_channel *part, const midi_event *event)
{
    midi_parts_apply(&synth->parts, event);
    if (event->kind == MIDI_CONTROLLER) {
        for (unsigned i = 0; event->number == CC_SOUND_OFF && i < part->voices->len; i++)
            note_cut(note_of(synth, voice_at(part, i)), synth->tick);
        if (event->number == CC_NOTES_OFF)
            lift_keys(synth, part, 0, MIDI_VALUES);
        release_unheld(synth, part);
    }
    follow_controls(synth, part);
}

static void perform(synthesiser *synth, const midi_event *event)
{
    midi_channel *part = &synth->parts.channels[event->channel];
    synth->tick = event->tick;
    if (event->kind == MIDI_NOTE_ON && event->value)
        note_on(synth, part, event);
    else if (event->kind == MIDI_NOTE_ON || event->kind == MIDI_NOTE_OFF)
        lift_keys(synth, part, event->number, event->number);
    else if (event->kind == MIDI_PROGRAM || event->kind == MIDI_SYSEX || event->kind == MIDI_ESCAPE)
        midi_parts_apply(&synth->parts, event);
    else if (event->kind != MIDI_META)
        change_controls(synth, part, event);
}

static void perform_all(synthesiser *synth)
{
    const GArray *events = synth->file->events;
    for (unsigned i = 0; i < MIDI_CHANNELS; i++)
        synth->parts.channels[i].voices = g_array_new(false, false, sizeof(playing));
    midi_parts_reset(&synth->parts);
    for (unsigned i = 0; i < events->len && synth->song->notes->len <= SCORE_MOST_NOTES; i++)
        perform(synth, &g_array_index(events, midi_event, i));
    for (midi_channel *part = synth->parts.channels; part < synth->parts.channels + MIDI_CHANNELS;
         part++) {
        for (unsigned i = 0; i < part->voices->len; i++) {
            release(synth, note_of(synth, voice_at(part, i)));
            voice_finish(synth->song, &voice_at(part, i)->voice);
        }
        g_array_unref(part->voices);
    }
    midi_parts_list_ignored(&synth->parts);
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

score *score_from_midi(const import_request *request)
{
    const char *path = request->path;
    soundfont *font = request->font;
    diagnostics *diag = request->diag;
    unsigned errors = diagnostics_error_count(diag);
    g_autoptr(midi_file) file = midi_file_load(path, diag);
    g_autoptr(score) song = score_new();
    if (!file || !check_note_count(count_key_presses(file), path, diag) ||
        !midi_outline(file, song, request->wants_loop, WHOLE_FILE(path), diag) || !font)
        return NULL;
    g_autofree unsigned *track_numbers = midi_number_tracks(file, song);
    g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) waveforms =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    synthesiser synth = {
        .maker = {song, font, request->pool, waveforms},
        .font = font,
        .song = song,
        .file = file,
        .track_numbers = track_numbers,
        .source = WHOLE_FILE(path),
        .diag = diag,
        .mentioned = mentioned,
        .parts = {.song = song},
    };
    perform_all(&synth);
    check_note_count(song->notes->len, path, diag); // a key may sound several
    if (diagnostics_error_count(diag) > errors)
        return NULL;
    score_finish(song);
    return g_steal_pointer(&song);
}
