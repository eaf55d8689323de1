// Reads the value of one key of a scene's entry into its event.
#include "scene/reader.h"

#include "base/word_list.h"
#include "preview/bbc_computer.h"
#include "yaml/quantity.h"

#include <math.h>

// ---- Numbers ----

static bool read_whole(const node *value, double least, double most, double *number,
                       diagnostics *diag)
{
    int whole = 0;
    bool is_read = read_integer(value, (int)least, (int)most, &whole, diag);
    *number = whole;
    return is_read;
}

static bool read_any_pan(const node *value, double least G_GNUC_UNUSED, double most G_GNUC_UNUSED,
                         double *pan, diagnostics *diag)
{
    return read_pan(value, pan, diag);
}

static bool read_bbc_pitch(const node *value, double least, double most, double *pitch,
                           diagnostics *diag)
{
    int note;
    const char *end = parse_note_name(value->text, &note);
    if (!end || *end)
        return read_whole(value, least, most, pitch, diag);
    *pitch = (note - BBC_LOWEST_NOTE) * BBC_PITCHES_PER_SEMITONE;
    return (*pitch >= least && *pitch <= most) ||
           report_error(diag, value->at, "the BBC Micro cannot play %s; use B2 to D8", value->text);
}

static bool read_bbc_counts(const node *value, double least, double most, double *counts,
                            diagnostics *diag)
{
    duration time;
    if (!read_video_duration(value, &time, diag))
        return false;
    *counts = round(duration_seconds(time, BBC_COUNT_HERTZ) * BBC_COUNT_HERTZ);
    return *counts <= most ||
           report_error(diag, value->at, "%s does not fit the 50 Hz counter; use %gs to %gs",
                        value->text, least / BBC_COUNT_HERTZ, most / BBC_COUNT_HERTZ);
}

static const struct {
    const char *name;
    bool (*read_number)(const node *value, double least, double most, double *number,
                        diagnostics *diag);
} UNITS[SCENE_UNIT_COUNT] = {
    [SCENE_UNIT_WHOLE] = {"whole", read_whole},
    [SCENE_UNIT_DECIBELS] = {"decibels", read_decibels},
    [SCENE_UNIT_PAN] = {"pan", read_any_pan},
    [SCENE_UNIT_CENTS] = {"cents", read_cents},
    [SCENE_UNIT_RATIO] = {"ratio", read_ratio},
    [SCENE_UNIT_SECONDS] = {"seconds", read_seconds},
    [SCENE_UNIT_HERTZ] = {"hertz", read_hertz},
    [SCENE_UNIT_PITCH] = {"pitch", read_pitch},
    [SCENE_UNIT_BBC_PITCH] = {"SOUND pitch", read_bbc_pitch},
    [SCENE_UNIT_BBC_COUNTS] = {"counts", read_bbc_counts},
    [SCENE_UNIT_PLACE] = {.name = "place"},
    [SCENE_UNIT_WORD] = {.name = "word"},
    [SCENE_UNIT_FLAG] = {.name = "flag"},
    [SCENE_UNIT_TRACK] = {.name = "track"},
    [SCENE_UNIT_SOUND] = {.name = "sound"},
    [SCENE_UNIT_NEW_SOUND] = {.name = "sound"},
    [SCENE_UNIT_LABEL] = {.name = "label"},
    [SCENE_UNIT_HANDLE] = {.name = "handle"},
};

const char *scene_unit_name(const scene_key *key)
{
    static const char *const OF_LIST[SCENE_LIST_COUNT] = {
        [SCENE_BUSES] = "bus",
        [SCENE_BANKS] = "bank",
        [SCENE_AMBIENCES] = "ambience",
        [SCENE_TAGS] = "tag",
    };
    return key->unit == SCENE_UNIT_NAME ? OF_LIST[key->list] : UNITS[key->unit].name;
}

static int32_t read_scaled(const scene_key *key, const node *value, diagnostics *diag)
{
    double number = 0;
    if (!UNITS[key->unit].read_number(value, key->least, key->most, &number, diag))
        return 0;
    if (key->unit == SCENE_UNIT_DECIBELS)
        number = pow(10, number / 20);
    return (int32_t)lround(number * key->scale) + key->offset;
}

static void read_place(const node *value, int32_t *words, diagnostics *diag)
{
    duration place = {0};
    read_audio_duration(value, &place, diag);
    words[0] = (int32_t)lround(MIN(place.amount * (place.is_counted ? 1 : 1000), G_MAXINT));
    words[1] = place.is_counted;
}

// ---- Words and names ----

const scene_word *scene_find_word(const scene_key *key, const node *value)
{
    bool is_bool = node_is_bool(value), truth = false;
    if (is_bool)
        read_bool(value, &truth, NULL);
    for (const scene_word *word = key->words; word && word->text; word++) {
        if (node_is_text(value, word->text) ||
            (is_bool && g_str_equal(word->text, truth ? "true" : "false")))
            return word;
    }
    return NULL;
}

static int index_among(const GPtrArray *names, const node *value, bool heeds_case)
{
    for (unsigned i = 0; i < names->len; i++) {
        if (heeds_case ? g_str_equal(value->text, names->pdata[i])
                       : node_is_text(value, names->pdata[i]))
            return (int)i;
    }
    return -1;
}

int scene_find_name(const scene_reader *reader, const scene_key *key, const node *value)
{
    return key->unit == SCENE_UNIT_NAME
               ? index_among(reader->context->names[key->list], value, false)
               : -1;
}

static void add_words(GPtrArray *choices, const scene_key *key)
{
    for (const scene_word *word = key->words; word && word->text; word++)
        word_list_add(choices, WORDS(word->text));
}

// The choices include the words of every row that has this key for its verb.
static void report_unknown(const scene_reader *reader, const scene_key *key, const node *value)
{
    bool is_name = key->unit == SCENE_UNIT_NAME;
    g_autoptr(GPtrArray) choices = word_list_new();
    word_list_add(choices, is_name ? word_list_words(reader->context->names[key->list]) : NULL);
    add_words(choices, key);
    for (const scene_call *call = NULL; (call = scene_next_call(reader->context, key->name, call));)
        add_words(choices, call->keys);
    if (key->advice)
        report_error(reader->diag, value->at, "'%s' takes only '%s'; %s", key->name,
                     key->words->text, key->advice);
    else
        node_report_unknown(value, is_name ? scene_unit_name(key) : key->name,
                            word_list_words(choices), reader->diag);
}

// ---- Sounds ----

// Returns `sound`, or -1 after reporting that the key does not take its kind.
static int32_t check_kind(const scene_reader *reader, const scene_key *key, const node *value,
                          int32_t sound)
{
    if (sound < 0 || !key->kinds || key->kinds >> reader->context->sounds[sound].kind & 1)
        return sound;
    report_error(reader->diag, value->at, "'%s' is not %s; %s",
                 (char *)reader->context->names[SCENE_SOUNDS]->pdata[sound], key->kind_name,
                 key->advice);
    return -1;
}

// -1 after an error.
static int32_t read_sound(const scene_reader *reader, const scene_key *key, const node *value)
{
    const scene_context *context = reader->context;
    int sound = index_among(context->names[SCENE_SOUNDS], value, true);
    if (sound >= 0 && context->sounds[sound].is_built)
        return check_kind(reader, key, value, sound);
    if (sound >= 0)
        report_error(reader->diag, value->at, "'%s' is not built for %s; add that to its 'targets'",
                     value->text, context->machine);
    else
        node_report_unknown(value, "sound", word_list_words(context->names[SCENE_SOUNDS]),
                            reader->diag);
    return -1;
}

// By its name, or by its number in the ID header.
static int32_t read_track(const scene_reader *reader, const node *value, int32_t song)
{
    if (song < 0)
        return 0;
    const GPtrArray *tracks = reader->context->sounds[song].track_names;
    g_autofree const char **names = g_new0(const char *, tracks->len + 1);
    for (unsigned i = 0; i < tracks->len; i++)
        names[i] = tracks->pdata[i];
    int index = 0;
    if (g_ascii_isdigit(*value->text) && !g_strv_contains(names, value->text))
        read_integer(value, 0, (int)tracks->len - 1, &index, reader->diag);
    else
        read_choice(value, names, &index, reader->diag);
    return index;
}

// ---- Handles ----

// Gives the play a slot if it has none, and gives `event` that slot and the play's sound.
static void refer_to_play(scene_reader *reader, const scene_key *key, const node *value,
                          scene_label *label, scene_event *event)
{
    scene_event *start = &g_array_index(reader->timeline->events, scene_event, label->start);
    if (!start->slot && !label->slot) {
        if (reader->slots_used == SCENE_SLOT_COUNT - 1)
            report_error(reader->diag, value->at,
                         "a scene can refer to %d names; reuse an earlier 'as' name for '%s'",
                         SCENE_SLOT_COUNT - 1, value->text);
        else
            label->slot = ++reader->slots_used;
    }
    if (!start->slot)
        start->slot = label->slot;
    event->handle = start->slot;
    event->sound = check_kind(reader, key, value, start->sound);
}

// KEYON_NO_HANDLE if `value` is not "port N" or "stream-port N".
static keyon_handle read_port(const node *value, diagnostics *diag)
{
    bool is_for_streams = g_str_has_prefix(value->text, "stream-port ");
    if (!is_for_streams && !g_str_has_prefix(value->text, "port "))
        return KEYON_NO_HANDLE;
    node number = *value;
    number.text = strchr(value->text, ' ');
    int index = 0;
    read_integer(&number, 0, (is_for_streams ? KEYON_STREAM_PORT_COUNT : KEYON_PORT_COUNT) - 1,
                 &index, diag);
    return is_for_streams ? KEYON_STREAM_PORT(index) : KEYON_PORT(index);
}

static void read_handle(scene_reader *reader, const scene_key *key, const node *value,
                        scene_event *event)
{
    scene_label *label = g_hash_table_lookup(reader->labels, value->text);
    if (label && key->handles & SCENE_PLAYS) {
        refer_to_play(reader, key, value, label, event);
        return;
    }
    if (key->handles & SCENE_PORTS && (event->handle = read_port(value, reader->diag)))
        return;
    int bus = index_among(reader->context->names[SCENE_BUSES], value, true);
    bool is_bus = bus >= 0 || node_is_text(value, "all");
    if (is_bus && key->handles & SCENE_ANY_BUS) {
        event->handle = bus >= 0 ? KEYON_BUS(bus) : KEYON_BUS_MASTER;
    } else if (!(key->handles & SCENE_PLAYS)) {
        report_error(reader->diag, value->at,
                     "'%s' is not a port; write 'port 0' or 'stream-port 0'", value->text);
    } else if (is_bus && key->kinds) {
        report_error(reader->diag, value->at, "'%s' is a bus; name %s that the scene has played",
                     value->text, key->kind_name);
    } else {
        g_autofree const char **names =
            (const char **)g_hash_table_get_keys_as_array(reader->labels, NULL);
        node_report_unknown(value, "playing sound", names, reader->diag);
    }
}

// ---- Any key ----

static int32_t *word_at(scene_event *event, size_t field)
{
    return (int32_t *)((char *)event + field);
}

void scene_read_value(scene_reader *reader, const scene_key *key, const node *value,
                      scene_event *event)
{
    const char *text;
    if (!read_text(value, &text, reader->diag))
        return;
    if (key->selector_field)
        *word_at(event, key->selector_field) = key->selector;
    int32_t unused, *held = key->field ? word_at(event, key->field) : &unused;
    int name = scene_find_name(reader, key, value);
    const scene_word *word = scene_find_word(key, value);
    if (name >= 0)
        *held = name + key->offset;
    else if (word)
        *held = word->value | (key->unit == SCENE_UNIT_FLAG ? (int32_t)event->options.flags : 0);
    else if (UNITS[key->unit].read_number)
        *held = read_scaled(key, value, reader->diag);
    else if (key->unit == SCENE_UNIT_PLACE)
        read_place(value, word_at(event, key->field), reader->diag);
    else if (key->unit == SCENE_UNIT_TRACK)
        *held = read_track(reader, value, event->sound);
    else if (key->unit == SCENE_UNIT_SOUND || key->unit == SCENE_UNIT_NEW_SOUND)
        *held = read_sound(reader, key, value) + key->offset;
    else if (key->unit == SCENE_UNIT_HANDLE)
        read_handle(reader, key, value, event);
    else if (key->unit == SCENE_UNIT_FLAG)
        read_bool(value, &(bool){false}, reader->diag); // to report it
    else if (key->unit != SCENE_UNIT_LABEL)
        report_unknown(reader, key, value);
}

scene_event scene_default_event(const scene_call *call)
{
    scene_event event = {.op = call->op, .sound = -1, .options = KEYON_PLAY_DEFAULTS};
    for (const scene_key *key = call->keys; key->name; key++) {
        if (!key->default_text)
            continue;
        const node value = {.text = key->default_text};
        const scene_word *word = scene_find_word(key, &value);
        *word_at(&event, key->field) = word ? word->value : read_scaled(key, &value, NULL);
    }
    return event;
}
