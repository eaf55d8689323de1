// Reads a scene's entries: finds each one's rows in the table of calls, and makes their events.
#include "scene/reader.h"

#include "base/word_list.h"
#include "yaml/document.h"
#include "yaml/quantity.h"

#include <math.h>

typedef struct timed_entry {
    uint32_t at_ms;
    const node *entry;
} timed_entry;

// ---- Finding an entry's rows ----

const scene_call *scene_next_call(const scene_context *context, const char *verb,
                                  const scene_call *after)
{
    for (const scene_call *call = after ? after + 1 : SCENE_CALLS; call->keys; call++) {
        if (scene_has_features(context->features, call->features) &&
            (!verb || g_str_equal(call->keys->name, verb)))
            return call;
    }
    return NULL;
}

static const scene_key *find_key(const scene_call *call, const char *name)
{
    const scene_key *key = call->keys;
    while (key->name && !g_str_equal(key->name, name))
        key++;
    return key->name ? key : NULL;
}

// The first row of the entry's verb. A word can be one call's verb and another's option, as
// `volume` is.
static const scene_call *first_call_of(const scene_context *context, const node *entry)
{
    const scene_call *chosen = NULL;
    for (unsigned i = 0; i < entry->count; i++) {
        const scene_call *call = scene_next_call(context, entry->keys[i]->text, NULL);
        if (call && (!chosen || find_key(call, chosen->keys->name)))
            chosen = call;
    }
    return chosen;
}

// The row that has the verb's value among its words, or else the first. The project's own names
// come before any word.
static const scene_call *choose_by_word(const scene_reader *reader, const scene_call *first)
{
    const char *verb = first->keys->name;
    const node *value = node_get(reader->entry, verb);
    const scene_call *call = scene_find_name(reader, first->keys, value) < 0 ? first : NULL;
    while (call && !scene_find_word(call->keys, value))
        call = scene_next_call(reader->context, verb, call);
    return call ? call : first;
}

static void report_no_verb(const scene_reader *reader)
{
    const node *entry = reader->entry;
    const scene_call *call = first_call_of(&(scene_context){.features = UINT32_MAX}, entry);
    if (call) {
        report_error(reader->diag, node_get_key(entry, call->keys->name)->at,
                     "%s cannot perform '%s'; remove it, or use a scene for each machine",
                     reader->context->machine, call->keys->name);
        return;
    }
    g_autoptr(GPtrArray) verbs = word_list_new();
    while ((call = scene_next_call(reader->context, NULL, call)))
        word_list_add(verbs, WORDS(call->keys->name));
    for (unsigned i = 0; i < entry->count; i++) {
        if (!node_is_text(entry->keys[i], "at")) {
            node_report_unknown(entry->keys[i], "event", word_list_words(verbs), reader->diag);
            return;
        }
    }
    report_error(reader->diag, entry->at, "this event does nothing; add 'play: NAME'");
}

// ---- Making its events ----

static void check_key(const scene_reader *reader, const scene_call *call, const scene_key *key,
                      const node *value)
{
    if (!scene_has_features(reader->context->features, key->features))
        report_error(reader->diag, value->at,
                     "%s cannot set '%s'; remove it, or use a scene for each machine",
                     reader->context->machine, key->name);
    for (const scene_key *other = call->keys; key->is_exclusive && other < key; other++) {
        if (other->field == key->field && node_get(reader->entry, other->name))
            report_error(reader->diag, value->at, "give '%s' or '%s', not both%s%s", other->name,
                         key->name, key->advice ? "; " : "", key->advice ? key->advice : "");
    }
}

static void label_next_event(scene_reader *reader, const char *name)
{
    scene_label *label = g_hash_table_lookup(reader->labels, name);
    if (!label) {
        label = g_new0(scene_label, 1);
        g_hash_table_insert(reader->labels, (void *)name, label);
    }
    label->start = reader->timeline->events->len;
}

// Of the call's changes, it reads only `change`, which may be NULL.
static void add_event(scene_reader *reader, const scene_call *call, const scene_key *change)
{
    unsigned errors = diagnostics_error_count(reader->diag);
    scene_event event = scene_default_event(call);
    event.at_ms = reader->at_ms;
    for (const scene_key *key = call->keys; key->name; key++) {
        const node *value = key->presence == SCENE_REQUIRED
                                ? node_require(reader->entry, key->name, reader->diag)
                                : node_get(reader->entry, key->name);
        if (!value || (key->presence == SCENE_CHANGE && key != change))
            continue;
        check_key(reader, call, key, value);
        scene_read_value(reader, key, value, &event);
        // Labelled even after an error, so that one misspelling is reported once.
        if (key->unit == SCENE_UNIT_NEW_SOUND || key->unit == SCENE_UNIT_LABEL)
            label_next_event(reader, value->text);
    }
    if (diagnostics_error_count(reader->diag) > errors)
        event.op = SCENE_NO_CALL;
    g_array_append_val(reader->timeline->events, event);

    const node *verb = node_get(reader->entry, call->keys->name);
    scene_origin origin = {verb->at, g_strdup_printf("%s: %s", verb->name, verb->text)};
    origin.at.file = reader->timeline->path;
    g_array_append_val(reader->timeline->origins, origin);
}

// Adds the call's event, or one for each of its changes that the entry gives. Returns whether the
// call has changes.
static bool add_events(scene_reader *reader, const scene_call *call, GPtrArray *known_keys)
{
    bool has_changes = false;
    for (const scene_key *key = call->keys; key->name; key++) {
        word_list_add(known_keys, WORDS(key->name));
        has_changes |= key->presence == SCENE_CHANGE;
        if (key->presence == SCENE_CHANGE && node_get(reader->entry, key->name))
            add_event(reader, call, key);
    }
    if (!has_changes)
        add_event(reader, call, NULL);
    return has_changes;
}

static void read_entry(scene_reader *reader)
{
    const scene_call *call = first_call_of(reader->context, reader->entry);
    if (!call) {
        report_no_verb(reader);
        return;
    }
    const char *verb = call->keys->name;
    unsigned events_before = reader->timeline->events->len;
    g_autoptr(GPtrArray) known_keys = word_list_new();
    word_list_add(known_keys, WORDS("at"));
    call = choose_by_word(reader, call);
    while (call && add_events(reader, call, known_keys))
        call = scene_next_call(reader->context, verb, call);
    node_check_keys(reader->entry, word_list_words(known_keys), reader->diag);
    if (reader->timeline->events->len == events_before)
        report_error(reader->diag, node_get(reader->entry, verb)->at,
                     "'%s' needs something to change, such as 'volume'", verb);
}

// ---- The whole scene ----

static uint32_t read_ms(const node *value, double least_seconds, diagnostics *diag)
{
    double seconds = 0;
    read_seconds(value, least_seconds, SCENE_LONGEST_SECONDS, &seconds, diag);
    return (uint32_t)lround(seconds * 1000);
}

static int compare_times(const void *first, const void *second)
{
    const timed_entry *a = first, *b = second;
    return (a->at_ms > b->at_ms) - (a->at_ms < b->at_ms);
}

static void clear_origin(void *element)
{
    g_free(((scene_origin *)element)->words);
}

static scene *read_entries(const char *path, const timed_entry *entries, unsigned count,
                           const scene_context *context, diagnostics *diag)
{
    scene *timeline = g_new(scene, 1);
    *timeline = (scene){.events = g_array_new(false, true, sizeof(scene_event)),
                        .origins = g_array_new(false, true, sizeof(scene_origin)),
                        .path = g_strdup(path)};
    g_array_set_clear_func(timeline->origins, clear_origin);
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    scene_reader reader = {context, diag, timeline, .labels = labels};
    for (unsigned i = 0; i < count; i++) {
        reader.at_ms = entries[i].at_ms;
        reader.entry = entries[i].entry;
        read_entry(&reader);
    }
    return timeline;
}

scene *scene_read(const char *path, const scene_context *context, diagnostics *diag)
{
    g_autoptr(document) doc = document_load(path, diag);
    if (!doc || !node_expect_map(document_root(doc), diag))
        return read_entries(path, NULL, 0, context, diag);
    const node *root = document_root(doc);
    node_check_keys(root, WORDS("length", "events"), diag);
    uint32_t length_ms = read_ms(node_require(root, "length", diag), 0.001, diag);

    const node *list = node_require(root, "events", diag);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(timed_entry));
    for (unsigned i = 0; i < node_list_count(list); i++) {
        const node *entry = node_list_item(list, i);
        if (!node_expect_map(entry, diag))
            continue;
        const node *at = node_require(entry, "at", diag);
        timed_entry timed = {read_ms(at, 0, diag), entry};
        if (at && length_ms && timed.at_ms > length_ms)
            report_error(diag, at->at, "%s is after the scene's end; raise 'length'", at->text);
        g_array_append_val(entries, timed);
    }
    g_array_sort(entries, compare_times); // stable, so events at one time keep their order
    scene *timeline = read_entries(path, (timed_entry *)entries->data, entries->len, context, diag);
    timeline->length_ms = length_ms;
    return timeline;
}

scene *scene_of_sound(const char *name, const scene_context *context, diagnostics *diag)
{
    const node *key = &(node){.name = "key", .text = "play"};
    const node *value = &(node){.name = "--sound", .text = name};
    const node entry = {.kind = NODE_MAP, .count = 1, .keys = &key, .items = &value};
    scene *timeline = read_entries(NULL, &(timed_entry){0, &entry}, 1, context, diag);
    // There is no earlier event to load the sound's bank.
    g_array_index(timeline->events, scene_event, 0).options.flags |= SCENE_FETCH_BANK;
    return timeline;
}

void scene_free(scene *timeline)
{
    g_array_unref(timeline->events);
    g_array_unref(timeline->origins);
    g_free(timeline->path);
    g_free(timeline);
}
