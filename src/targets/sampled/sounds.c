// The keys that every kind of sound has.
#include "targets/sampled/steps.h"
#include "yaml/quantity.h"

#include <math.h>

enum { SILENT_DB = -96, MOST_VARIATION_CENTS = 2400, MOST_VARIATION_DB = 12 };
static const double DB_PER_OCTAVE = 6.0206;

void sampled_sound_free(void *element)
{
    sampled_sound *sound = element;
    g_array_unref(sound->uses);
    g_byte_array_unref(sound->data);
    g_string_free(sound->summary, true);
    json_decref(sound->details);
    g_free(sound->state);
    g_free(sound);
}

sampled_sound *sampled_find_sound(const sampled_build *build, const project_sound *declared)
{
    for (unsigned i = 0; i < build->sounds->len; i++) {
        sampled_sound *sound = build->sounds->pdata[i];
        if (sound->declared == declared)
            return sound;
    }
    return NULL;
}

static bool is_among(const GArray *ambiences, const project_sound *sound)
{
    for (unsigned i = 0; i < ambiences->len; i++) {
        if (ELEMENT(ambiences, sampled_ambience, i)->sound == sound)
            return true;
    }
    return false;
}

bool sampled_is_ambience(const sampled_build *build, const project_sound *sound)
{
    return is_among(build->ambiences, sound) || is_among(build->tags, sound);
}

static void read_bus(sampled_build *build, sampled_sound *sound)
{
    keyon_handle usual = sampled_is_ambience(build, sound->declared) ? KEYON_BUS_AMBIENCE
                         : sound->record.kind == KEYON_KIND_SAMPLE   ? KEYON_BUS_SFX
                                                                     : KEYON_BUS_MUSIC;
    const node *name = node_get(sound->keys, "bus");
    int index = name ? sampled_find_bus(build, name, build->diag) : -1;
    sound->record.bus = index < 0 ? usual - KEYON_BUS(0) : (unsigned)index;
}

bool sampled_read_priority(const node *value, int *priority, diagnostics *diag)
{
    if (!node_is_text(value, "protected"))
        return read_integer(value, 0, KEYON_PROTECTED - 1, priority, diag);
    *priority = KEYON_PROTECTED;
    return true;
}

static void read_voice_use(sampled_build *build, sampled_sound *sound)
{
    keyon_sound *record = &sound->record;
    int priority = record->kind == KEYON_KIND_STREAM ? KEYON_PROTECTED : 0, limit = 0, passes = 0;
    bool may_steal = true;
    sampled_read_priority(node_get(sound->keys, "priority"), &priority, build->diag);
    read_integer(node_get(sound->keys, "limit"), 1, (int)build->machine->voice_count, &limit,
                 build->diag);
    read_bool(node_get(sound->keys, "steal"), &may_steal, build->diag);
    read_integer(node_get(sound->keys, "loop-count"), 1, KEYON_MOST_PASSES, &passes, build->diag);
    record->priority = priority;
    record->limit = limit;
    record->flags = may_steal ? 0 : KEYON_SPARE_VOICES;
    record->passes = passes;
}

static void read_variation(sampled_build *build, sampled_sound *sound)
{
    const node *vary = node_get(sound->keys, "vary");
    double cents = 0, db = 0;
    node_check_keys(vary, WORDS("pitch", "volume"), build->diag);
    read_cents(node_get(vary, "pitch"), 0, MOST_VARIATION_CENTS, &cents, build->diag);
    read_decibels(node_get(vary, "volume"), 0, MOST_VARIATION_DB, &db, build->diag);
    sound->record.vary_pitch = lround(cents / 1200 * KEYON_OCTAVE);
    sound->record.vary_volume = lround(db / DB_PER_OCTAVE * KEYON_OCTAVE);
}

double sampled_highest_cents(const sampled_sound *sound)
{
    return sound->cents + 1200.0 * sound->record.vary_pitch / KEYON_OCTAVE;
}

// How far above its recording's level the sound can play.
static double boost_db(const sampled_sound *sound)
{
    return 20 * log10(sound->gain) + sound->record.vary_volume * DB_PER_OCTAVE / KEYON_OCTAVE;
}

static void read_level(sampled_build *build, sampled_sound *sound)
{
    const node *volume = node_get(sound->keys, "volume");
    double db = 0, pan = 0;
    read_decibels(volume, SILENT_DB, 24, &db, build->diag);
    read_pan(node_get(sound->keys, "pan"), &pan, build->diag);
    read_cents(node_get(sound->keys, "pitch"), -4800, 4800, &sound->cents, build->diag);
    sound->record.pan = (int32_t)lround(pan * KEYON_RIGHT);
    sound->gain = pow(10, db / 20) * ELEMENT(build->buses, sampled_bus, 0)->gain;
    if (sound->record.bus)
        sound->gain *= ELEMENT(build->buses, sampled_bus, sound->record.bus)->gain;
    if (boost_db(sound) > build->headroom_db + 0.01)
        report_error(build->diag, volume ? volume->at : sound->declared->at,
                     "with its bus and its variation '%s' can reach %+.1fdB, and the headroom is "
                     "%gdB; turn it down or raise 'headroom'",
                     sound->declared->name, boost_db(sound), build->headroom_db);
}

bool sampled_read_send(const node *value, int *level, diagnostics *diag)
{
    bool is_on = false;
    double db = 0;
    if (!value)
        return true;
    if (node_is_bool(value) && read_bool(value, &is_on, diag))
        *level = is_on ? KEYON_UNITY : 0;
    else if (read_decibels(value, SILENT_DB, 0, &db, diag))
        *level = (int)lround(KEYON_UNITY * pow(10, db / 20));
    else
        return false;
    return true;
}

static void read_send(sampled_build *build, sampled_sound *sound)
{
    const node *value = node_get(sound->keys, "reverb");
    int level = 0;
    sampled_read_send(value, &level, build->diag);
    sound->record.send = level;
    sound->record.direct = KEYON_UNITY;
    if (value && level && !build->has_reverb)
        report_warning(build->diag, value->at,
                       "'%s' will be dry on %s, which has no reverb; add '%s: {reverb: hall}'",
                       sound->declared->name, build->out->target->schema.name,
                       build->out->target->schema.name);
}

static const sampled_kind *kind_of(const sampled_build *build, const node *keys)
{
    for (const sampled_kind *const *kind = build->machine->kinds; *kind; kind++) {
        if ((*kind)->claims(keys))
            return *kind;
    }
    const node *mode = node_get(keys, "mode");
    int index = -1;
    if (read_choice(mode, WORDS("resident", "stream", "xa", "cdda"), &index, build->diag))
        report_error(build->diag, mode->at,
                     "%s cannot play this in mode '%s'; give it another in a '%s' block",
                     build->out->target->schema.name, mode->text, build->out->target->schema.name);
    return NULL;
}

void sampled_read_sounds(sampled_build *build)
{
    for (unsigned i = 0; i < build->proj->sound_count; i++) {
        const project_sound *declared = &build->proj->sounds[i];
        const node *keys = target_sound_keys(build->out, declared);
        const sampled_kind *kind = keys ? kind_of(build, keys) : NULL;
        if (!kind)
            continue;
        sampled_sound *sound = g_new(sampled_sound, 1);
        *sound = (sampled_sound){
            .declared = declared,
            .keys = keys,
            .kind = kind,
            .record = {.id = sampled_sound_id(declared), .kind = kind->kind},
            .uses = g_array_new(false, true, sizeof(sampled_use)),
            .data = g_byte_array_new(),
            .summary = g_string_new(""),
            .details = json_object(),
        };
        g_ptr_array_add(build->sounds, sound);
        read_bus(build, sound);
        read_voice_use(build, sound);
        read_variation(build, sound);
        read_level(build, sound);
        read_send(build, sound);
        kind->read(build, sound);
    }
}

sample_recipe sampled_read_recipe(sampled_build *build, sampled_sound *sound, sample_recipe recipe,
                                  uint32_t *chip)
{
    recipe.effort = build->effort;
    recipe.compensate = recipe.codec == SAMPLE_SPU;
    recipe.headroom_db = CLAMP(build->headroom_db - boost_db(sound), 0, build->headroom_db);
    recipe.is_counted = node_get(sound->keys, "loop-count");
    if (recipe.is_counted || sampled_is_ambience(build, sound->declared))
        recipe.loop.kind = SAMPLE_LOOP_ALWAYS;
    build->machine->read_voice(build, sound, &recipe, chip);
    sample_keys_read(sound->keys, &recipe, build->diag);
    return recipe;
}

sampled_envelope sampled_read_envelope(const node *value, diagnostics *diag)
{
    sampled_envelope shape = {0};
    node_check_keys(value, WORDS("attack", "decay", "sustain", "fade", "release"), diag);
    read_seconds(node_get(value, "attack"), 0, 8, &shape.attack, diag);
    read_seconds(node_get(value, "decay"), 0, 60, &shape.decay, diag);
    read_decibels(node_get(value, "sustain"), SILENT_DB, 0, &shape.sustain_db, diag);
    read_seconds(node_get(value, "fade"), 0, 60, &shape.fade, diag);
    read_seconds(node_get(value, "release"), 0, 60, &shape.release, diag);
    if (shape.decay > 0 && !node_get(value, "sustain"))
        report_error(diag, node_get(value, "decay")->at,
                     "'decay' needs a 'sustain' level to fall to, such as -12dB or silent");
    return shape;
}
