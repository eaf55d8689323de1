#include "scene/scene.h"

#include "base/word_list.h"
#include "yaml/quantity.h"

#include <math.h>

enum { LONGEST_SECONDS = 2 * 60 * 60 };

typedef struct label {
    uint32_t start; // the index of the latest event that started something under this name
    uint32_t slot;  // given out on first use, since most starts are never referred to
} label;

typedef struct timed_entry {
    uint32_t at_ms;
    const node *event;
} timed_entry;

static void clear_origin(void *element)
{
    g_free(((scene_origin *)element)->words);
}

static scene *scene_new(void)
{
    scene *timeline = g_new0(scene, 1);
    timeline->events = g_array_new(false, true, sizeof(scene_event));
    timeline->origins = g_array_new(false, true, sizeof(scene_origin));
    g_array_set_clear_func(timeline->origins, clear_origin);
    return timeline;
}

void scene_free(scene *timeline)
{
    g_array_unref(timeline->events);
    g_array_unref(timeline->origins);
    g_free(timeline->path);
    g_free(timeline);
}

int32_t scene_read_ms(scene_reader *reader, const node *value)
{
    double seconds = 0;
    read_seconds(value, 0, LONGEST_SECONDS, &seconds, reader->diag);
    return (int32_t)lround(seconds * 1000);
}

scene_event *scene_add(scene_reader *reader, uint32_t op)
{
    scene_origin origin = {reader->verb->at,
                           g_strdup_printf("%s: %s", reader->verb->name, reader->verb->text)};
    origin.at.file = reader->timeline->path;
    g_array_append_val(reader->timeline->origins, origin);
    GArray *events = reader->timeline->events;
    g_array_append_val(events, ((scene_event){.at_ms = reader->at_ms, .op = op}));
    return &g_array_index(events, scene_event, events->len - 1);
}

static void label_next_event(scene_reader *reader, const char *name)
{
    label *entry = g_hash_table_lookup(reader->labels, name);
    if (!entry) {
        entry = g_new0(label, 1);
        g_hash_table_insert(reader->labels, (void *)name, entry);
    }
    entry->start = reader->timeline->events->len;
}

scene_event *scene_add_start(scene_reader *reader, uint32_t op, const node *name)
{
    const target_build *build = reader->build;
    const project_sound *sound = project_find_sound(build->proj, name, reader->diag);
    const char *label_text = name->text;
    read_text(node_get(reader->event, "as"), &label_text, reader->diag);
    // Labelled even after an error, so that one misspelling is reported once.
    label_next_event(reader, label_text);
    label_next_event(reader, name->text);
    scene_event *event = scene_add(reader, op);
    if (!sound)
        return NULL;
    if (!target_sound_keys(build, sound)) {
        report_error(reader->diag, name->at, "'%s' is not built for %s; add that to its 'targets'",
                     sound->name, build->target->schema.name);
        return NULL;
    }
    event->subject = sound->index;
    return event;
}

bool scene_has_started(const scene_reader *reader, const node *label_node)
{
    return g_hash_table_contains(reader->labels, label_node->text);
}

scene_event *scene_add_on_started(scene_reader *reader, uint32_t op, const node *label_node)
{
    const char *name = "";
    if (!read_text(label_node, &name, reader->diag))
        return NULL;
    label *entry = g_hash_table_lookup(reader->labels, name);
    if (!entry) {
        g_autofree const char **names =
            (const char **)g_hash_table_get_keys_as_array(reader->labels, NULL);
        node_report_unknown(label_node, "playing sound", names, reader->diag);
        return NULL;
    }
    scene_event *start = &g_array_index(reader->timeline->events, scene_event, entry->start);
    if (!start->slot && !entry->slot) {
        if (reader->slots_used == SCENE_SLOT_COUNT - 1) {
            report_error(reader->diag, label_node->at,
                         "a scene can refer to %d names; reuse an earlier 'as' name for '%s'",
                         SCENE_SLOT_COUNT - 1, name);
            return NULL;
        }
        entry->slot = ++reader->slots_used;
    }
    if (!start->slot)
        start->slot = entry->slot;
    scene_event started = *start;
    scene_event *event = scene_add(reader, op);
    event->slot = started.slot;
    event->subject = started.subject;
    return event;
}

static const scene_verb *find_verb(const target *machine, const char *name)
{
    for (const scene_verb *const *table = machine->verb_tables; *table; table++) {
        for (const scene_verb *verb = *table; verb->name; verb++) {
            if (g_str_equal(verb->name, name))
                return verb;
        }
    }
    return NULL;
}

// A word can be one event's verb and another's option, as in {play: x, port: 1}.
static const scene_verb *verb_of(const target *machine, const node *event)
{
    const scene_verb *chosen = NULL;
    for (unsigned i = 0; i < event->count; i++) {
        const scene_verb *verb = find_verb(machine, event->keys[i]->text);
        if (verb && (!chosen || (verb->options && g_strv_contains(verb->options, chosen->name))))
            chosen = verb;
    }
    return chosen;
}

static void report_no_verb(scene_reader *reader)
{
    const target *machine = reader->build->target;
    for (unsigned i = 0; TARGETS[i]; i++) {
        const scene_verb *verb = verb_of(TARGETS[i], reader->event);
        if (verb) {
            report_error(reader->diag, node_get_key(reader->event, verb->name)->at,
                         "%s cannot perform '%s'; remove it, or use a scene for each machine",
                         machine->schema.name, verb->name);
            return;
        }
    }
    g_autoptr(GPtrArray) names = word_list_new();
    for (const scene_verb *const *table = machine->verb_tables; *table; table++) {
        for (const scene_verb *verb = *table; verb->name; verb++)
            word_list_add(names, WORDS(verb->name));
    }
    for (unsigned i = 0; i < reader->event->count; i++) {
        const node *key = reader->event->keys[i];
        if (!node_is_text(key, "at")) {
            node_report_unknown(key, "event", word_list_words(names), reader->diag);
            return;
        }
    }
    report_error(reader->diag, reader->event->at, "this event does nothing; add 'play: NAME'");
}

static void read_stop(scene_reader *reader, const node *label_node)
{
    scene_add_on_started(reader, SCENE_STOP, label_node);
}

static void read_stop_all(scene_reader *reader, const node *value G_GNUC_UNUSED)
{
    scene_add(reader, SCENE_STOP_ALL);
}

const scene_verb SCENE_STOP_VERBS[] = {
    {"stop", NULL, read_stop},
    {"stop-all", NULL, read_stop_all},
    {0},
};

// Every machine has this verb, and none gives its value a meaning.
static void check_stop_all(scene_reader *reader)
{
    const node *value = node_get(reader->event, "stop-all");
    bool is_true = false;
    if (value && !(node_is_bool(value) && read_bool(value, &is_true, reader->diag) && is_true))
        report_error(reader->diag, value->at,
                     "'stop-all' takes only 'true'; to stop less than everything, use 'stop'");
}

static void read_event(scene_reader *reader)
{
    const scene_verb *verb = verb_of(reader->build->target, reader->event);
    if (!verb) {
        report_no_verb(reader);
        return;
    }
    g_autoptr(GPtrArray) keys = word_list_new();
    word_list_add(keys, WORDS("at", verb->name));
    word_list_add(keys, verb->options);
    node_check_keys(reader->event, word_list_words(keys), reader->diag);
    check_stop_all(reader);
    reader->verb = node_get(reader->event, verb->name);
    verb->read(reader, reader->verb);
}

static int compare_times(const void *first, const void *second)
{
    const timed_entry *a = first, *b = second;
    return (a->at_ms > b->at_ms) - (a->at_ms < b->at_ms);
}

static void read_events(scene_reader *reader, const node *list)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(timed_entry));
    uint32_t length_ms = reader->timeline->length_ms;
    for (unsigned i = 0; i < node_list_count(list); i++) {
        const node *event = node_list_item(list, i);
        if (!node_expect_map(event, reader->diag))
            continue;
        const node *at = node_require(event, "at", reader->diag);
        timed_entry entry = {(uint32_t)scene_read_ms(reader, at), event};
        if (at && length_ms && entry.at_ms > length_ms)
            report_error(reader->diag, at->at, "%s is after the scene's end; raise 'length'",
                         at->text);
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_times); // stable, so events at one time keep their order
    for (unsigned i = 0; i < entries->len; i++) {
        reader->at_ms = g_array_index(entries, timed_entry, i).at_ms;
        reader->event = g_array_index(entries, timed_entry, i).event;
        read_event(reader);
    }
}

static scene_reader start_reading(const target_build *build, diagnostics *diag)
{
    return (scene_reader){
        .build = build,
        .diag = diag,
        .timeline = scene_new(),
        .labels = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
    };
}

static scene *finish_reading(scene_reader *reader)
{
    g_hash_table_unref(reader->labels);
    g_free(reader->notes);
    if (diagnostics_error_count(reader->diag))
        g_clear_pointer(&reader->timeline, scene_free);
    return reader->timeline;
}

scene *scene_load(const char *path, const target_build *build, diagnostics *diag)
{
    g_ptr_array_add(build->proj->inputs, g_strdup(path));
    g_autoptr(document) doc = document_load(path, diag);
    if (!doc || !node_expect_map(document_root(doc), diag))
        return NULL;
    const node *root = document_root(doc);
    node_check_keys(root, WORDS("length", "events"), diag);

    scene_reader reader = start_reading(build, diag);
    reader.timeline->path = g_strdup(path);
    double seconds = 0;
    read_seconds(node_require(root, "length", diag), 0.001, LONGEST_SECONDS, &seconds, diag);
    reader.timeline->length_ms = (uint32_t)lround(seconds * 1000);
    read_events(&reader, node_require(root, "events", diag));
    return finish_reading(&reader);
}

scene *scene_of_sound(const char *name, const target_build *build, diagnostics *diag)
{
    const node *key = &(node){.name = "key", .text = "play"};
    const node *value = &(node){.name = "--sound", .text = name};
    scene_reader reader = start_reading(build, diag);
    reader.event = &(node){.kind = NODE_MAP, .count = 1, .keys = &key, .items = &value};
    read_event(&reader);
    return finish_reading(&reader);
}
