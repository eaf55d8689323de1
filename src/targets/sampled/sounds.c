// The keys that every kind of sound has.
#include "project/recipe.h"
#include "targets/sampled/steps.h"

#include <math.h>

static const double DB_PER_OCTAVE = 6.0206;

void sampled_sound_free(void *element)
{
    sampled_sound *sound = element;
    g_array_unref(sound->uses);
    g_byte_array_unref(sound->data);
    g_string_free(sound->summary, true);
    json_decref(sound->details);
    g_bytes_unref(sound->vab.blocks);
    g_free(sound->state);
    g_free(sound);
}

uint32_t sampled_send_level(level_key send)
{
    return (uint32_t)lround(KEYON_UNITY * pow(10, send.value / 20));
}

static keyon_sound record_of(const sampled_build *build, const machine_sound *model,
                             keyon_kind kind)
{
    const sound_keys *keys = &model->keys;
    bool is_protected = kind == KEYON_KIND_STREAM && !GIVEN(keys->priority);
    return (keyon_sound){
        .id = sampled_sound_id(model->declared),
        .kind = kind,
        .bus = model->bus,
        .priority = is_protected ? KEYON_PROTECTED : keys->priority.value,
        .limit = key_within(&keys->limit, 1, (int)build->machine->voice_count, 0, build->diag),
        .flags = keys->steal.value ? 0 : KEYON_SPARE_VOICES,
        .passes = keys->loop_count.value
                      ? key_within(&keys->loop_count, 1, KEYON_MOST_PASSES, 0, build->diag)
                      : 0,
        .vary_pitch = lround(keys->vary.pitch.value / 1200 * KEYON_OCTAVE),
        .vary_volume = lround(keys->vary.volume.value / DB_PER_OCTAVE * KEYON_OCTAVE),
        .pan = (int32_t)lround(keys->pan.value * KEYON_RIGHT),
        .send = sampled_send_level(keys->reverb),
        .direct = sampled_send_level(keys->direct),
    };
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

static void check_levels(const sampled_build *build, const sampled_sound *sound)
{
    const char *name = sound->declared->name, *machine = target_name(build->out->target);
    if (boost_db(sound) > build->headroom_db + 0.01)
        report_error(build->diag, sound->keys->volume.from.at,
                     "with its bus and its variation '%s' can reach %+.1fdB, and the headroom is "
                     "%gdB; turn it down or raise 'headroom'",
                     name, boost_db(sound), build->headroom_db);
    const envelope_keys *shape = &sound->keys->envelope;
    if (shape->decay.value > 0 && !GIVEN(shape->sustain))
        report_error(build->diag, shape->decay.from.at,
                     "'decay' needs a 'sustain' level to fall to, such as -12dB or silent");
    if (sound->record.send && !build->has_reverb)
        report_warning(build->diag, sound->keys->reverb.from.at,
                       "'%s' will be dry on %s, which has no reverb; add '%s: {reverb: hall}'",
                       name, machine, machine);
}

const sampled_kind *sampled_kind_of(const sampled_machine *machine, const machine_sound *model)
{
    const sampled_kind *const *kind = machine->kinds;
    while (*kind &&
           !((*kind)->sources & model->source && (*kind)->modes >> model->keys.mode.value & 1))
        kind++;
    return *kind;
}

static uint32_t delay_ms_of(const sampled_build *build, time_key delay)
{
    double ms = round(1000 * duration_seconds(delay.value, build->frame_rate));
    if (ms >= 0 && ms <= KEYON_MOST_FADE_MS)
        return (uint32_t)ms;
    report_error(build->diag, delay.from.at, "%s is out of range; 'delay' can be 0s to %ds here",
                 delay.from.text, KEYON_MOST_FADE_MS / 1000);
    return 0;
}

static void add_sound(sampled_build *build, const machine_sound *model, const sampled_kind *kind)
{
    sampled_sound *sound = g_new(sampled_sound, 1);
    *sound = (sampled_sound){
        .declared = model->declared,
        .model = model,
        .keys = &model->keys,
        .kind = kind,
        .record = record_of(build, model, kind->kind),
        .gain = pow(10, project_sound_decibels(build->proj, model) / 20),
        .cents = model->keys.pitch.value,
        .delay_ms = delay_ms_of(build, model->keys.delay),
        .uses = g_array_new(false, true, sizeof(sampled_use)),
        .data = g_byte_array_new(),
        .summary = g_string_new(""),
        .details = json_object(),
    };
    g_ptr_array_add(build->sounds, sound);
    check_levels(build, sound);
    sampled_read_vab_effect(build, sound);
    kind->read(build, sound);
}

// The driver multiplies a sample's gain by its buses' volumes, and each has a limit. So a very loud
// sound on a very quiet bus, or the reverse, moves some decibels from the one to the other.
static void choose_bus_gains(sampled_build *build)
{
    const double most_gain = 0.99 * KEYON_MOST_GAIN / KEYON_UNITY;
    const double most_volume = (double)KEYON_MOST_BUS_VOLUME / KEYON_UNITY;
    double *gains = build->bus_gains;
    for (unsigned bus = 0; bus < build->proj->bus_count; bus++)
        gains[bus] = pow(10, project_bus_decibels(build->proj, bus) / 20);
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        double loudest = fmin(pow(10, boost_db(sound) / 20), 1);
        double of_bus = sound->record.bus == BUS_MASTER ? 1 : gains[sound->record.bus];
        gains[BUS_MASTER] = CLAMP(loudest / most_gain / of_bus, gains[BUS_MASTER], most_volume);
    }
    for (unsigned bus = BUS_MASTER + 1; bus < build->proj->bus_count; bus++)
        gains[bus] = fmin(gains[bus], most_volume / gains[BUS_MASTER]);
}

void sampled_read_sounds(sampled_build *build)
{
    const char *machine = target_name(build->out->target);
    for (unsigned i = 0; i < build->out->model->sound_count; i++) {
        const machine_sound *model = build->out->model->sounds[i];
        const sampled_kind *kind = sampled_kind_of(build->machine, model);
        if (kind)
            add_sound(build, model, kind);
        else if (model->source & FROM_SCORE)
            report_no_effect(build->diag, true, model->keys.mode.from, "a song", "remove it");
        else
            report_error(build->diag, model->keys.mode.from.at,
                         "%s cannot play this in mode '%s'; give it another in a '%s' block",
                         machine, model->keys.mode.from.text, machine);
    }
    choose_bus_gains(build);
}

sample_recipe sampled_read_recipe(sampled_build *build, sampled_sound *sound, sample_recipe recipe,
                                  uint32_t *chip)
{
    sound_keys keys = *sound->keys;
    recipe.headroom_db = CLAMP(build->headroom_db - boost_db(sound), 0, build->headroom_db);
    recipe.has_loop_count = sound->record.passes;
    if (GIVEN(keys.loop_count) || sound->model->is_ambience)
        recipe.loop.kind = SAMPLE_LOOP_ALWAYS;
    build->machine->read_voice(build, sound, &recipe, chip);
    recipe_from_keys(&keys, &recipe, build->diag);
    // A song's loop is not its instruments', which other songs may share.
    if (sound->model->source & FROM_SCORE)
        memset(&keys.loop, 0, sizeof keys.loop);
    recipe.keys = recipe_identity_of_keys(&keys);
    g_ptr_array_add(build->identities, (char *)recipe.keys);
    return recipe;
}
