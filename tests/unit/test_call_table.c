// The table of calls: its rows are sound, and docs/scenes.md says what they say.
#include "support/unit.h"

#include "base/word_list.h"
#include "targets/target.h"

static char *join(const GPtrArray *words, const char *separator)
{
    return g_strjoinv(separator, (char **)words->pdata);
}

// With the unit that a scene writes.
static char *range_text(const scene_key *key, const char *unit, double times)
{
    return g_strdup_printf("%.10g%s to %.10g%s", key->least * times, unit, key->most * times, unit);
}

static char *values_text(const scene_key *key)
{
    static const char *const SUFFIXES[SCENE_UNIT_COUNT] = {
        [SCENE_UNIT_WHOLE] = "",   [SCENE_UNIT_DECIBELS] = "dB", [SCENE_UNIT_CENTS] = "ct",
        [SCENE_UNIT_RATIO] = "x",  [SCENE_UNIT_SECONDS] = "s",   [SCENE_UNIT_HERTZ] = "Hz",
        [SCENE_UNIT_PITCH] = "Hz", [SCENE_UNIT_BBC_PITCH] = "",
    };
    const char *sound = key->kind_name ? key->kind_name : "a sound";
    switch (key->unit) {
    case SCENE_UNIT_PAN:
        return range_text(key, "%", 100);
    case SCENE_UNIT_BBC_COUNTS:
        return range_text(key, "s", 1.0 / 50);
    case SCENE_UNIT_PLACE:
        return g_strdup("a time or a number of `samples`");
    case SCENE_UNIT_TRACK:
        return g_strdup("a track's name or number");
    case SCENE_UNIT_LABEL:
        return g_strdup("any name");
    case SCENE_UNIT_NAME:
        return g_strdup_printf("%s name", scene_unit_name(key));
    case SCENE_UNIT_SOUND:
    case SCENE_UNIT_NEW_SOUND:
        return g_strdup(sound);
    case SCENE_UNIT_HANDLE:
        if (!(key->handles & SCENE_PLAYS))
            return g_strdup("a port");
        return g_strconcat("a play", key->kinds ? " of " : "", key->kinds ? sound : "",
                           key->handles & SCENE_PORTS ? ", a port" : "",
                           key->handles & SCENE_ANY_BUS ? ", a bus" : "", NULL);
    default:
        return SUFFIXES[key->unit] ? range_text(key, SUFFIXES[key->unit], 1) : NULL;
    }
}

static char *takes_text(const scene_key *key)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(1, g_free, true);
    char *values = values_text(key);
    if (values)
        g_ptr_array_add(parts, values);
    if (key->unit == SCENE_UNIT_PITCH || key->unit == SCENE_UNIT_BBC_PITCH)
        g_ptr_array_add(parts, g_strdup("a note"));
    for (const scene_word *word = key->words; word && word->text; word++)
        g_ptr_array_add(parts, g_strdup_printf("`%s`", word->text));
    return join(parts, ", ");
}

static char *machines_with(uint32_t features)
{
    g_autoptr(GPtrArray) names = word_list_new();
    for (const target *const *machine = TARGETS; *machine; machine++) {
        if (scene_has_features((*machine)->scene_features, features))
            word_list_add(names, WORDS(target_name(*machine)));
    }
    return join(names, ", ");
}

static char *events_table(void)
{
    GString *text = g_string_new("| Event | Takes | Options | Machines | Call |\n"
                                 "|---|---|---|---|---|\n");
    for (const scene_call *call = SCENE_CALLS; call->keys; call++) {
        g_autofree char *takes = takes_text(call->keys), *machines = machines_with(call->features);
        g_string_append_printf(text, "| `%s` | %s |", call->keys->name, takes);
        for (const scene_key *key = call->keys + 1; key->name; key++)
            g_string_append_printf(text,
                                   key->presence == SCENE_REQUIRED ? " **`%s`**%s" : " `%s`%s",
                                   key->name, key[1].name ? "," : "");
        g_string_append_printf(text, " | %s | %s |\n", machines, call->help);
    }
    return g_string_free(text, false);
}

static int compare_texts(const void *first, const void *second, void *unused)
{
    (void)unused;
    return strcmp(first, second);
}

static gboolean append_option(void *cells, void *verbs, void *text)
{
    g_autofree char *joined = join(verbs, "`, `");
    g_string_append_printf(text, "%s `%s` |\n", (char *)cells, joined);
    return false;
}

// Options that are alike in several events share a line.
static char *options_table(void)
{
    g_autoptr(GTree) lines =
        g_tree_new_full(compare_texts, NULL, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (const scene_call *call = SCENE_CALLS; call->keys; call++) {
        for (const scene_key *key = call->keys + 1; key->name; key++) {
            g_autofree char *takes = takes_text(key);
            g_autofree char *machines = machines_with(call->features | key->features);
            g_autofree char *cells =
                g_strdup_printf("| `%s` | %s | %s | %s |", key->name, takes,
                                key->default_text ? key->default_text : "", machines);
            if (!g_tree_lookup(lines, cells))
                g_tree_insert(lines, g_strdup(cells), word_list_new());
            word_list_add(g_tree_lookup(lines, cells), WORDS(call->keys->name));
        }
    }
    GString *text = g_string_new("| Option | Takes | Default | Machines | In |\n"
                                 "|---|---|---|---|---|\n");
    g_tree_foreach(lines, append_option, text);
    return g_string_free(text, false);
}

static void assert_manual_has(const char *table)
{
    g_autofree char *manual = NULL, *whole = g_strconcat("\n\n", table, "\n", NULL);
    assert_true(g_file_get_contents(KEYON_SOURCE_DIR "/docs/scenes.md", &manual, NULL, NULL));
    if (!strstr(manual, whole)) {
        fputs(whole, stdout);
        fail_msg("docs/scenes.md should hold the table above");
    }
}

TEST(the_manual_lists_every_event)
{
    g_autofree char *table = events_table();
    assert_manual_has(table);
}

TEST(the_manual_lists_every_option)
{
    g_autofree char *table = options_table();
    assert_manual_has(table);
}

static bool may_share_a_field(const scene_key *a, const scene_key *b)
{
    return (a->is_exclusive && b->is_exclusive) ||
           (a->presence == SCENE_CHANGE && b->presence == SCENE_CHANGE) ||
           (a->unit == SCENE_UNIT_FLAG && b->unit == SCENE_UNIT_FLAG);
}

TEST(no_value_is_lost_or_overwritten)
{
    for (const scene_call *call = SCENE_CALLS; call->keys; call++) {
        for (const scene_key *key = call->keys; key->name; key++) {
            bool is_one_word = key->unit == SCENE_UNIT_WORD && !key->words[1].text;
            if (!key->field && !is_one_word && key->unit != SCENE_UNIT_LABEL)
                fail_msg("'%s' of '%s' goes nowhere", key->name, call->keys->name);
            for (const scene_key *other = call->keys; key->field && other < key; other++) {
                if (other->field == key->field && !may_share_a_field(key, other))
                    fail_msg("'%s' overwrites '%s'", key->name, other->name);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manual_lists_every_event),
        cmocka_unit_test(the_manual_lists_every_option),
        cmocka_unit_test(no_value_is_lost_or_overwritten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
