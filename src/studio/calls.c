// What the page needs to make a machine's calls and to read its answers.
#include "studio/parts.h"

#include "engine/engine.h"
#include "targets/scenes.h"

// The page sees an event, and a machine's view, as an array of words.
enum { WORD = sizeof(uint32_t) };

static json_t *describe_key(const scene_key *key, const scene_context *context)
{
    json_t *names = json_array();
    for (unsigned i = 0; key->unit == SCENE_UNIT_NAME && i < context->names[key->list]->len; i++)
        json_array_append_new(names, json_string(context->names[key->list]->pdata[i]));
    return json_pack("{s:s, s:s, s:f, s:f, s:i, s:i, s:o, s:s*, s:b, s:i, s:i, s:i}", "name",
                     key->name, "unit", scene_unit_name(key), "least", key->least, "most",
                     key->most, "scale", key->scale, "offset", key->offset, "names", names, "word",
                     key->words ? key->words->text : NULL, "isOptional",
                     key->presence == SCENE_OPTIONAL, "field", (int)key->field / WORD,
                     "selectorField", (int)key->selector_field / WORD, "selector", key->selector);
}

static json_t *describe_call(const scene_call *call, const scene_context *context)
{
    scene_event event = scene_default_event(call);
    if (event.op == SCENE_PLAY)
        event.options.flags |= SCENE_FETCH_BANK;
    json_t *words = json_array(), *keys = json_array();
    for (size_t i = 0; i < sizeof event / WORD; i++)
        json_array_append_new(words, json_integer(((int32_t *)&event)[i]));
    for (const scene_key *key = call->keys; key->name; key++) {
        if (scene_has_features(context->features, key->features))
            json_array_append_new(keys, describe_key(key, context));
    }
    return json_pack("{s:o, s:o}", "event", words, "keys", keys);
}

json_t *studio_describe_calls(const target_build *build)
{
    g_auto(scene_context) context = target_scene_context(build);
    context.features &= ~(uint32_t)SCENE_CONTROLS; // the page's knobs are in the consoles' units
    json_t *calls = json_array();
    for (const scene_call *call = NULL; (call = scene_next_call(&context, NULL, call));)
        json_array_append_new(calls, describe_call(call, &context));
    return calls;
}

// clang-format off
#define SIZE(object, type)          {object, "words", sizeof(type) / WORD}
#define FIELD(object, type, member) {object, #member, offsetof(type, member) / WORD}
#define EVENT(member)    FIELD("EVENT", scene_event, member)
#define VIEW(member)     FIELD("VIEW", machine_view, member)
#define VOICE(member)    FIELD("VOICE", machine_voice, member)
#define STREAM(member)   FIELD("STREAM", machine_stream, member)
#define OVERLOAD(member) FIELD("OVERLOAD", machine_overload, member)
#define TASK(name)       {"TASK", #name, KEYON_TASK_##name}

// Each object's properties are together.
static const struct {
    const char *object, *property;
    int value;
} LAYOUT[] = {
    {"MACHINE", "rate", MACHINE_RATE}, {"MACHINE", "full_level", MACHINE_FULL_LEVEL},
    {"SCENE", "play_op", SCENE_PLAY}, {"SCENE", "slot_count", SCENE_SLOT_COUNT},
    {"SCENE", "longest_seconds", SCENE_LONGEST_SECONDS},
    SIZE("EVENT", scene_event), EVENT(at_ms), EVENT(op), EVENT(sound), EVENT(slot),
    SIZE("VIEW", machine_view), VIEW(is_busy), VIEW(steals), VIEW(refusals), VIEW(underruns),
    VIEW(voice_count), VIEW(stream_count), VIEW(voices), VIEW(streams), VIEW(disc_sound),
    VIEW(overload), VIEW(halted_at),
    SIZE("VOICE", machine_voice), VOICE(sound), VOICE(priority), VOICE(level), VOICE(millihertz),
    VOICE(variant),
    SIZE("STREAM", machine_stream), STREAM(sound), STREAM(buffered_ms), STREAM(capacity_ms),
    OVERLOAD(number), OVERLOAD(at_ms), OVERLOAD(task),
    TASK(FOLLOWING), TASK(REFILLING), TASK(COMMANDS), TASK(FADES), TASK(PLAYERS), TASK(STARTS),
};
// clang-format on

char *studio_layout_module(void)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(LAYOUT); i++) {
        if (i == 0 || !g_str_equal(LAYOUT[i].object, LAYOUT[i - 1].object))
            g_string_append_printf(text, "export const %s = {};\n", LAYOUT[i].object);
        g_string_append_printf(text, "%s.%s = %d;\n", LAYOUT[i].object, LAYOUT[i].property,
                               LAYOUT[i].value);
    }
    return g_string_free(text, false);
}
