#include "targets/sampled/verbs.h"

#include "soundtest/common/scene_ops.h"
#include "targets/sampled/steps.h"
#include "yaml/quantity.h"

#include <math.h>

static const char *const PROPERTY_KEYS[KEYON_PROPERTY_COUNT] = {
    [KEYON_VOLUME] = "volume", [KEYON_PAN] = "pan",           [KEYON_PITCH] = "pitch",
    [KEYON_SPEED] = "speed",   [KEYON_LEFT_PAN] = "left-pan", [KEYON_RIGHT_PAN] = "right-pan",
    [KEYON_SEND] = "reverb",   [KEYON_DIRECT] = "direct",     [KEYON_SEND_BUS] = "send-bus",
};

static const node *option(const scene_reader *reader, const char *key)
{
    return node_get(reader->event, key);
}

static int32_t read_fade_ms(scene_reader *reader)
{
    double seconds = 0;
    read_seconds(option(reader, "over"), 0, KEYON_MOST_FADE_MS / 1000.0, &seconds, reader->diag);
    return (int32_t)lround(seconds * 1000);
}

int32_t sampled_read_volume(const node *value, diagnostics *diag)
{
    double db = 0;
    read_decibels(value, -120, 0, &db, diag);
    return (int32_t)lround(KEYON_UNITY * pow(10, db / 20));
}

// An absent key gives the property's default, for the four that a play takes.
static int32_t read_property(scene_reader *reader, keyon_property property)
{
    const node *value = option(reader, PROPERTY_KEYS[property]);
    double number = property == KEYON_SPEED;
    int whole = 0;
    switch (property) {
    case KEYON_VOLUME:
        return sampled_read_volume(value, reader->diag);
    case KEYON_PITCH:
        read_cents(value, -4800, 4800, &number, reader->diag);
        return (int32_t)lround(number);
    case KEYON_SPEED:
        read_ratio(value, 0, 4, &number, reader->diag);
        return (int32_t)lround(number * KEYON_UNITY);
    case KEYON_SEND:
    case KEYON_DIRECT:
        sampled_read_send(value, &whole, reader->diag);
        return whole;
    case KEYON_SEND_BUS:
        read_integer(value, 0, 15, &whole, reader->diag);
        return whole;
    default:
        read_pan(value, &number, reader->diag);
        return (int32_t)lround(number * KEYON_RIGHT);
    }
}

static keyon_handle read_port(scene_reader *reader, const node *number, bool is_for_streams)
{
    int index = 0;
    read_integer(number, 0, (is_for_streams ? KEYON_STREAM_PORT_COUNT : KEYON_PORT_COUNT) - 1,
                 &index, reader->diag);
    return is_for_streams ? KEYON_STREAM_PORT(index) : KEYON_PORT(index);
}

// KEYON_NO_HANDLE if `name` is not a port's or a bus's.
static keyon_handle read_fixed_handle(scene_reader *reader, const node *name)
{
    bool is_for_streams = g_str_has_prefix(name->text, "stream-port ");
    if (is_for_streams || g_str_has_prefix(name->text, "port ")) {
        node number = *name;
        number.text = strchr(name->text, ' ');
        return read_port(reader, &number, is_for_streams);
    }
    const GArray *buses = sampled_of(reader->build)->buses;
    for (unsigned i = 0; i < buses->len; i++) {
        if (g_str_equal(ELEMENT(buses, sampled_bus, i)->name, name->text))
            return KEYON_BUS(i);
    }
    return node_is_text(name, "all") ? KEYON_BUS_MASTER : KEYON_NO_HANDLE;
}

scene_event *sampled_add_on_handle(scene_reader *reader, uint32_t op, const node *name)
{
    keyon_handle fixed =
        scene_has_started(reader, name) ? KEYON_NO_HANDLE : read_fixed_handle(reader, name);
    if (!fixed)
        return scene_add_on_started(reader, op, name);
    scene_event *event = scene_add(reader, op);
    event->subject = fixed;
    return event;
}

// Returns the key that it used, or NULL.
static const node *read_loops(scene_reader *reader, int32_t *mode, int32_t *count)
{
    static const char *const KEYS[] = {[KEYON_LOOPS_ADD] = "add-loops",
                                       [KEYON_LOOPS_SCALE] = "scale-loops",
                                       [KEYON_LOOPS_REPLACE] = "loop-count"};
    const node *used = NULL;
    for (int32_t i = 0; i < (int32_t)G_N_ELEMENTS(KEYS); i++) {
        const node *value = option(reader, KEYS[i]);
        if (!value)
            continue;
        if (used)
            report_error(reader->diag, value->at, "give '%s' or '%s', not both", used->name,
                         KEYS[i]);
        used = value;
        *mode = i;
        if (i != KEYON_LOOPS_REPLACE || !node_is_text(value, "endless"))
            read_integer(value, i == KEYON_LOOPS_ADD ? 0 : 1, KEYON_MOST_PASSES, count,
                         reader->diag);
    }
    return used;
}

static int32_t read_play_flags(scene_reader *reader)
{
    bool may_steal = true, has_equal_power = false, is_paused = false;
    read_bool(option(reader, "steal"), &may_steal, reader->diag);
    read_bool(option(reader, "equal-power"), &has_equal_power, reader->diag);
    read_bool(option(reader, "paused"), &is_paused, reader->diag);
    int32_t mode = KEYON_LOOPS_ADD, count = 0;
    read_loops(reader, &mode, &count);
    return (may_steal ? 0 : KEYON_SPARE_VOICES) | (has_equal_power ? KEYON_EQUAL_POWER : 0) |
           (is_paused ? KEYON_START_PAUSED : 0) | mode << SCENE_LOOP_MODE_SHIFT |
           count << SCENE_LOOP_COUNT_SHIFT;
}

// The banks that the events so far leave loaded.
static bank_set *loaded_banks(scene_reader *reader)
{
    if (!reader->notes)
        reader->notes = g_memdup2(sampled_of(reader->build)->sets->data, sizeof(bank_set));
    return reader->notes;
}

static void warn_if_not_loaded(scene_reader *reader, const scene_event *play, const node *name)
{
    const sampled_build *build = sampled_of(reader->build);
    const sampled_sound *sound = sampled_find_sound(build, &build->proj->sounds[play->subject]);
    if (bank_set_count_shared(&sound->banks, loaded_banks(reader)))
        return;
    unsigned bank = 0;
    while (!bank_set_has(&sound->banks, bank))
        bank++;
    report_warning(
        reader->diag, name->at,
        "at %.2f s no loaded bank has '%s', so it will not play; add 'load: %s' before it",
        play->at_ms / 1000.0, name->text, ELEMENT(build->banks, sampled_bank, bank)->name);
}

static void read_play(scene_reader *reader, const node *name)
{
    int32_t values[SCENE_VALUE_COUNT] = {
        [SCENE_PLAY_VOLUME] = read_property(reader, KEYON_VOLUME) - KEYON_UNITY,
        [SCENE_PLAY_PAN] = read_property(reader, KEYON_PAN),
        [SCENE_PLAY_PITCH] = read_property(reader, KEYON_PITCH),
        [SCENE_PLAY_SPEED] = read_property(reader, KEYON_SPEED) - KEYON_UNITY,
        [SCENE_PLAY_FADE_MS] = read_fade_ms(reader),
        [SCENE_PLAY_FLAGS] = read_play_flags(reader),
    };
    int priority = KEYON_OWN;
    sampled_read_priority(option(reader, "priority"), &priority, reader->diag);
    values[SCENE_PLAY_PRIORITY] = priority - KEYON_OWN;
    const node *stream_port = option(reader, "stream-port");
    const node *port = stream_port ? stream_port : option(reader, "port");
    if (stream_port && option(reader, "port"))
        report_error(reader->diag, port->at, "give 'port' or 'stream-port', not both");
    if (port)
        values[SCENE_PLAY_PORT] = (int32_t)read_port(reader, port, stream_port != NULL);
    scene_event *event = scene_add_start(reader, SCENE_PLAY, name);
    if (!event)
        return;
    // With no scene file to load the sound's bank, it has to be fetched.
    if (name->at.file)
        warn_if_not_loaded(reader, event, name);
    else
        values[SCENE_PLAY_FLAGS] |= SCENE_FETCH_BANK;
    memcpy(event->values, values, sizeof values);
}

static void read_stop(scene_reader *reader, const node *name)
{
    int32_t ms = read_fade_ms(reader);
    scene_event *event = sampled_add_on_handle(reader, SCENE_STOP, name);
    if (event)
        event->values[0] = ms;
}

static void read_stop_all(scene_reader *reader, const node *unused)
{
    (void)unused;
    int32_t ms = read_fade_ms(reader);
    scene_add(reader, SCENE_STOP_ALL)->values[0] = ms;
}

static void read_pause(scene_reader *reader, const node *name)
{
    sampled_add_on_handle(reader, SCENE_PAUSE, name);
}

static void read_resume(scene_reader *reader, const node *name)
{
    sampled_add_on_handle(reader, SCENE_RESUME, name);
}

static void read_reset(scene_reader *reader, const node *name)
{
    keyon_handle port = read_fixed_handle(reader, name);
    if (port - KEYON_PORT(0) < KEYON_PORT_COUNT + KEYON_STREAM_PORT_COUNT)
        scene_add(reader, SCENE_RESET_PORT)->subject = port;
    else
        report_error(reader->diag, name->at,
                     "'%s' is not a port; write 'port 0' or 'stream-port 0'", name->text);
}

static void add_fade(scene_reader *reader, const node *name, keyon_property property, int32_t ms)
{
    int32_t value = read_property(reader, property);
    scene_event *event = sampled_add_on_handle(reader, SCENE_FADE, name);
    if (!event)
        return;
    if (!event->slot && event->subject >= KEYON_BUS(0) && property != KEYON_VOLUME)
        report_error(reader->diag, option(reader, PROPERTY_KEYS[property])->at,
                     "a bus has only a 'volume'");
    else if (property > KEYON_SEND && sampled_of(reader->build)->machine->has_fixed_routing)
        report_error(reader->diag, option(reader, PROPERTY_KEYS[property])->at,
                     "%s cannot set '%s'; remove it, or use a scene for each machine",
                     reader->build->target->schema.name, PROPERTY_KEYS[property]);
    event->values[0] = property;
    event->values[1] = value;
    event->values[2] = ms;
}

static void read_change(scene_reader *reader, const node *name)
{
    int32_t ms = read_fade_ms(reader), mode = 0, count = 0;
    bool has_change = read_loops(reader, &mode, &count) != NULL;
    scene_event *event = has_change ? sampled_add_on_handle(reader, SCENE_LOOPS, name) : NULL;
    if (event) {
        event->values[0] = mode;
        event->values[1] = count;
    }
    for (keyon_property property = 0; property < KEYON_PROPERTY_COUNT; property++) {
        if (option(reader, PROPERTY_KEYS[property])) {
            add_fade(reader, name, property, ms);
            has_change = true;
        }
    }
    if (!has_change)
        report_error(reader->diag, name->at, "'%s' needs something to change, such as 'volume'",
                     name->name);
}

static void add_bus_setting(scene_reader *reader, uint32_t op, const node *name, int32_t value)
{
    int bus = sampled_find_bus(sampled_of(reader->build), name, reader->diag);
    scene_event *event = scene_add(reader, op);
    event->subject = KEYON_BUS(bus);
    event->values[0] = value;
}

static void read_bus_volume(scene_reader *reader, const node *name)
{
    const node *volume = node_require(reader->event, "volume", reader->diag);
    add_bus_setting(reader, SCENE_BUS_VOLUME, name, sampled_read_volume(volume, reader->diag));
}

static void read_mute(scene_reader *reader, const node *name)
{
    add_bus_setting(reader, SCENE_MUTE, name, g_str_equal(name->name, "mute"));
}

static bool is_within_a_set(const sampled_build *build, const bank_set *banks)
{
    for (unsigned i = 0; i < build->sets->len; i++) {
        const bank_set *set = ELEMENT(build->sets, bank_set, i);
        if (bank_set_count_shared(banks, set) == bank_set_count(banks))
            return true;
    }
    return false;
}

static void read_load(scene_reader *reader, const node *name)
{
    const sampled_build *build = sampled_of(reader->build);
    int bank = sampled_find_bank(build, name, reader->diag);
    if (bank < 0)
        return;
    scene_add(reader, SCENE_LOAD)->subject = bank;
    bank_set *loaded = loaded_banks(reader);
    bank_set_add(loaded, bank);
    if (is_within_a_set(build, loaded))
        return;
    g_autofree char *names = sampled_set_name(build, loaded);
    report_warning(reader->diag, name->at,
                   "%s is not one of the project's sets, so this load may be refused; 'unload' a "
                   "bank first, or join them by 'with'",
                   names);
}

static void read_unload(scene_reader *reader, const node *name)
{
    int bank = sampled_find_bank(sampled_of(reader->build), name, reader->diag);
    if (bank < 0)
        return;
    scene_add(reader, SCENE_UNLOAD)->subject = bank;
    bank_set_remove(loaded_banks(reader), bank);
}

// The place of `name` among the entries, counted from 1, or else after them among `words`.
static uint32_t read_entry(scene_reader *reader, const node *name, const GArray *entries,
                           const char *const *words)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (unsigned i = 0; i < entries->len; i++)
        g_ptr_array_add(names, (void *)ELEMENT(entries, sampled_ambience, i)->name);
    for (; *words; words++)
        g_ptr_array_add(names, (void *)*words);
    int index = 0;
    read_choice(name, (const char *const *)names->pdata, &index, reader->diag);
    return index + 1;
}

static void read_ambience(scene_reader *reader, const node *name)
{
    enum { OFF = 1, TOGGLE, NEXT };
    const GArray *list = sampled_of(reader->build)->ambiences;
    uint32_t choice = read_entry(reader, name, list, WORDS("off", "toggle", "next", "previous"));
    int word = (int)choice - (int)list->len;
    scene_event *event = scene_add(reader, word <= OFF      ? SCENE_SELECT_AMBIENCE
                                           : word == TOGGLE ? SCENE_TOGGLE_AMBIENCE
                                                            : SCENE_STEP_AMBIENCE);
    event->subject = word < OFF ? choice : KEYON_AMBIENCE_OFF;
    event->values[0] = read_fade_ms(reader);
    event->values[1] = word == NEXT ? 1 : -1;
}

static void read_tag(scene_reader *reader, const node *name)
{
    const GArray *tags = sampled_of(reader->build)->tags;
    uint32_t tag = read_entry(reader, name, tags, WORDS("none"));
    scene_event *event = scene_add(reader, SCENE_TAG_AMBIENCE);
    event->subject = tag <= tags->len ? tag : KEYON_NO_TAG;
    event->values[0] = read_fade_ms(reader);
}

static void read_seed(scene_reader *reader, const node *value)
{
    int seed = 0;
    read_integer(value, 0, G_MAXINT, &seed, reader->diag);
    scene_add(reader, SCENE_SEED)->subject = seed;
}

static void read_settings(scene_reader *reader, const node *value)
{
    int is_load = 0;
    read_choice(value, WORDS("save", "load"), &is_load, reader->diag);
    scene_add(reader, is_load ? SCENE_LOAD_SETTINGS : SCENE_SAVE_SETTINGS);
}

#define FADING_KEYS "volume", "pan", "pitch", "speed"
#define LOOP_KEYS "loop-count", "add-loops", "scale-loops"

const scene_verb SAMPLED_VERBS[] = {
    {"play",
     WORDS("as", FADING_KEYS, LOOP_KEYS, "over", "priority", "port", "stream-port", "steal",
           "equal-power", "paused"),
     read_play},
    {"stop", WORDS("over"), read_stop},
    {"stop-all", WORDS("over"), read_stop_all},
    {"pause", NULL, read_pause},
    {"resume", NULL, read_resume},
    {"reset", NULL, read_reset},
    {"fade", WORDS(FADING_KEYS, "left-pan", "right-pan", "over"), read_change},
    {"set", WORDS(FADING_KEYS, "left-pan", "right-pan", "reverb", "direct", "send-bus", LOOP_KEYS),
     read_change},
    {"bus-volume", WORDS("volume"), read_bus_volume},
    {"mute", NULL, read_mute},
    {"unmute", NULL, read_mute},
    {"ambience", WORDS("over"), read_ambience},
    {"tag", WORDS("over"), read_tag},
    {"load", NULL, read_load},
    {"unload", NULL, read_unload},
    {"seed", NULL, read_seed},
    {"settings", NULL, read_settings},
    {0},
};
