#include "project/recipe.h"

#include "codecs/xa_adpcm.h"
#include "project/key_reader.h"

#include <math.h>

static sample_time sample_time_of(loop_point_key point)
{
    return point.value.is_counted ? (sample_time){.frames = (size_t)point.value.amount}
                                  : (sample_time){.seconds = point.value.amount};
}

static sample_loop loop_of(const loop_keys *keys, diagnostics *diag)
{
    if (GIVEN(keys->kind))
        return (sample_loop){.kind = (sample_loop_kind)keys->kind.value};
    const loop_point_key *extent = GIVEN(keys->length) ? &keys->length : &keys->end;
    if (GIVEN(keys->length) && GIVEN(keys->end))
        report_error(diag, keys->end.from.at, "a loop has both '%s' and '%s'; keep one",
                     keys->length.from.name, keys->end.from.name);
    else if (GIVEN(*extent) && extent->value.amount == 0)
        report_error(diag, extent->from.at, "'%s' is %.60s, so the loop is empty; raise it",
                     extent->from.name, extent->from.text);
    // With a crossfade alone, the loop is as much of the recording as the fade leaves.
    bool is_cut = GIVEN(keys->length) || (!GIVEN(keys->start) && !GIVEN(keys->end));
    return (sample_loop){is_cut ? SAMPLE_LOOP_CUT : SAMPLE_LOOP_POINTS, sample_time_of(keys->start),
                         sample_time_of(keys->end), sample_time_of(keys->length),
                         sample_time_of(keys->crossfade)};
}

static void set_rate(const hertz_key *rate, sample_recipe *recipe, diagnostics *diag)
{
    // A rate in kHz may miss the whole number of hertz by its last bits.
    double hertz = round(rate->value * 1000) / 1000;
    if (recipe->codec == SAMPLE_XA && hertz != XA_ADPCM_FULL_RATE && hertz != XA_ADPCM_HALF_RATE)
        report_error(diag, rate->from.at, "XA has no rate of %.60s; choose 37800 or 18900",
                     rate->from.text);
    else
        recipe->rate = hertz;
}

void recipe_from_keys(const sound_keys *keys, sample_recipe *recipe, diagnostics *diag)
{
    if (GIVEN(keys->rate))
        set_rate(&keys->rate, recipe, diag);
    if (GIVEN(keys->loop))
        recipe->loop = loop_of(&keys->loop, diag);
    int channels = keys->channels.value;
    recipe->channels = channels < 0 ? 1 : channels;
    recipe->side = channels == CHANNELS_LEFT    ? SAMPLE_LEFT
                   : channels == CHANNELS_RIGHT ? SAMPLE_RIGHT
                                                : SAMPLE_BOTH_SIDES;
    if (keys->normalize.value != NORMALIZE_OFF) {
        recipe->normalize = keys->normalize.is_peak ? SAMPLE_LEVEL_PEAK : SAMPLE_LEVEL_LOUDNESS;
        recipe->level = keys->normalize.value;
    }
    recipe->trim_db = keys->trim.value;
    recipe->effort = (codec_effort)keys->effort.value;
    recipe->compensate = recipe->codec == SAMPLE_SPU && keys->compensate.value;
}

static void append_row(GString *text, const key_row *row, const void *field);

static void append_value(GString *text, const key_type *type, const source_span *value)
{
    // A choice's default is one of its words, but a number's may stand for "none".
    bool has_plain_default = type == &choice_key_TYPE || type == &flag_key_TYPE;
    g_string_append_c(text, value->text && !has_plain_default ? '=' : ' ');
    if (type->members) {
        EACH_ROW (member, type)
            append_row(text, member, key_field(type, member, value));
    } else if (type->storage == AS_TEXT) {
        g_string_append_printf(text, "%s\n", value->text ? value->text : "");
    } else {
        // Fields are zeroed before they are read, so their padding is the same each time.
        g_autofree char *bytes =
            g_base64_encode((const guchar *)(value + 1), type->size - sizeof *value);
        g_string_append(text, bytes);
    }
}

static void append_row(GString *text, const key_row *row, const void *field)
{
    const any_items *list = field;
    if (row->shape == KEY_ONE)
        append_value(text, row->type, field);
    for (unsigned i = 0; row->shape != KEY_ONE && i < list->count; i++) {
        g_string_append_printf(text, ",%s:", list->names ? list->names[i].from.text : "");
        append_value(text, row->type, (const source_span *)(list->items + i * row->type->size));
    }
}

char *recipe_identity_of_keys(const sound_keys *keys)
{
    GString *text = g_string_new("");
    EACH_ROW (row, &sound_keys_TYPE) {
        if (row->affects_encoding)
            append_row(g_string_append(text, row->name), row,
                       key_field(&sound_keys_TYPE, row, keys));
    }
    return g_string_free(text, false);
}
