// Sounds that lie whole in sound RAM.
#include "targets/sampled/steps.h"

#include <float.h>
#include <math.h>

static void read_sound(sampled_build *build, sampled_sound *sound)
{
    uint32_t chip[SAMPLED_MOST_CHIP_WORDS] = {0};
    sample_recipe recipe =
        sampled_read_recipe(build, sound, (sample_recipe){.codec = build->machine->codec}, chip);
    sampled_add_recordings(build, sound, recipe, chip, true);
}

static void check_pitch(sampled_build *build, const sampled_sound *sound, const sample *encoded)
{
    double hertz = encoded->rate * exp2(sound->cents / 1200);
    double most_hertz = (KEYON_MOST_RATE + 1.0) * SAMPLE_OUTPUT_RATE / (1 << KEYON_RATE_BITS);
    if (hertz > most_hertz)
        report_error(
            build->diag, sound->declared->at,
            "'%s' would play at %.0f Hz, and %.0f is the most; lower its 'pitch' or 'rate'",
            sound->declared->name, hertz, most_hertz);
}

static void check_use(sampled_build *build, const sampled_sound *sound, const sample *encoded)
{
    const project_sound *declared = sound->declared;
    if (encoded->channels == 2 && build->project.pools[KEYON_POOL_EFFECTS].count < 2)
        report_error(build->diag, declared->at,
                     "'%s' is stereo, and 'voices' gives the driver only one", declared->name);
    if (sound->model->is_ambience && (!encoded->loop_end || sound->record.passes))
        report_error(
            build->diag, declared->at,
            "'%s' is ambience, so it must loop for ever; remove its 'loop' or 'loop-count'",
            declared->name);
    if (!encoded->loop_end && sound->record.passes)
        report_error(build->diag, declared->at, "'%s' has a 'loop-count' but does not loop",
                     declared->name);
}

void sampled_check_recordings(sampled_build *build, const sampled_sound *sound)
{
    for (unsigned i = 0; i < sound->uses->len; i++) {
        const sample *known = sampled_result(build, ELEMENT(sound->uses, sampled_use, i)->encoding);
        if (known)
            check_use(build, sound, known);
        if (known && !build->fits_rates) // which may yet lower it
            check_pitch(build, sound, known);
    }
}

// By the loudest of its variants. Mastered music comes to about -9 dB.
static uint8_t quietness_of(const sampled_build *build, const sampled_sound *sound)
{
    const double loud_db = -9, step_db = 3;
    double power = DBL_MIN;
    for (unsigned i = 0; i < sound->uses->len; i++)
        power = fmax(
            power,
            sampled_result(build, ELEMENT(sound->uses, sampled_use, i)->encoding)->loudest_power);
    return (uint8_t)CLAMP(lround((loud_db - 10 * log10(power)) / step_db), 0, KEYON_MOST_QUIETNESS);
}

void sampled_describe_recordings(sampled_build *build, sampled_sound *sound)
{
    const sample *first = sampled_result(build, ELEMENT(sound->uses, sampled_use, 0)->encoding);
    for (unsigned i = 0; i < sound->uses->len; i++) {
        const sample *encoded =
            sampled_result(build, ELEMENT(sound->uses, sampled_use, i)->encoding);
        check_pitch(build, sound, encoded);
        uint32_t passes = keyon_stored_passes(sound->record.passes, encoded->loop_repeats);
        double repeats = passes ? (passes - 1.0) * (encoded->loop_end - encoded->loop_start) : 0;
        double seconds = (encoded->frames + repeats) / encoded->rate / exp2(sound->cents / 1200);
        sound->seconds = MAX(sound->seconds, seconds);
        sound->is_endless |= encoded->loop_end && !passes;
    }
    sound->record.flags |= quietness_of(build, sound) << KEYON_QUIETNESS_SHIFT;
    keyon_handle bus = KEYON_BUS(sound->record.bus);
    if (sound->is_endless && (bus == KEYON_BUS_AMBIENCE || bus == KEYON_BUS_MUSIC) &&
        !GIVEN(sound->keys->priority))
        sound->record.priority = KEYON_PROTECTED;

    g_string_append_printf(sound->summary, "%5.0f Hz %7.2f s", first->rate, sound->seconds);
    g_string_append(sound->summary, first->channels == 2 ? "  stereo" : "");
    g_string_append(sound->summary, first->loop_end ? "  loop" : "");
    if (sound->uses->len > 1)
        g_string_append_printf(sound->summary, "  %u variants", sound->uses->len);
}

static void finish(sampled_build *build)
{
    for (unsigned i = 0; i < build->sounds->len; i++) {
        sampled_sound *sound = build->sounds->pdata[i];
        if (sound->kind == &SAMPLED_RESIDENT)
            sampled_describe_recordings(build, sound);
    }
}

const sampled_kind SAMPLED_RESIDENT = {
    .kind = KEYON_KIND_SAMPLE,
    .sources = FROM_AUDIO,
    .modes = IN_RESIDENT,
    .read = read_sound,
    .check = sampled_check_recordings,
    .finish = finish,
};
