// A VAB's tones, by the numbers that a project chooses them with.
#include "audio/container.h"
#include "base/text.h"
#include "music/vab.h"

#include <math.h>

static json_t *describe_tone(const vab *self, unsigned program, unsigned index)
{
    const vab_tone *tone = &self->programs[program].tones[index];
    unsigned note = vab_tone_usual_note(tone);
    double hertz = vab_tone_hertz(tone, note);
    GBytes *blocks = vab_vag(self, tone->vag);
    g_autoptr(sample) codes = blocks ? spu_sample_of_blocks(blocks, hertz) : NULL;
    return json_pack("{si si si si si si sI sf sb}", "program", program, "tone", index, "lowest",
                     tone->lowest, "highest", tone->highest, "vag", tone->vag, "note", note, "rate",
                     (json_int_t)llround(hertz), "seconds", codes ? codes->frames / hertz : 0.0,
                     "loop", codes && codes->loop_end);
}

static int field(const json_t *tone, const char *name)
{
    return (int)json_integer_value(json_object_get(tone, name));
}

static void append_tone(GString *text, const json_t *tone)
{
    g_string_append_printf(text, "%7d %4d %4d-%-3d %3d %4d %7d Hz %7.2f s%s\n",
                           field(tone, "program"), field(tone, "tone"), field(tone, "lowest"),
                           field(tone, "highest"), field(tone, "vag"), field(tone, "note"),
                           field(tone, "rate"), json_real_value(json_object_get(tone, "seconds")),
                           json_is_true(json_object_get(tone, "loop")) ? "  loop" : "");
}

char *vab_describe(const vab *self, bool as_json)
{
    json_t *tones = json_array();
    for (unsigned program = 0; program < VAB_PROGRAMS; program++) {
        for (unsigned i = 0; i < self->programs[program].tone_count; i++)
            json_array_append_new(tones, describe_tone(self, program, i));
    }
    if (as_json)
        return text_from_json(
            json_pack("{ss si so}", "format", "vab", "vags", self->vag_count, "tones", tones),
            JSON_REAL_PRECISION(9));
    GString *text = g_string_new("");
    g_string_printf(text, "%s: vab, %zu tones, %u VAGs\nprogram tone   notes  vag note\n",
                    self->header_path, json_array_size(tones), self->vag_count);
    for (size_t i = 0; i < json_array_size(tones); i++)
        append_tone(text, json_array_get(tones, i));
    json_decref(tones);
    return g_string_free(text, false);
}
