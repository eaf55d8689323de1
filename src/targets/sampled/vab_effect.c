// A sound whose `file` is a VAB: one of its tones, or a bare VAG.
#include "audio/container.h"
#include "audio/recording.h"
#include "music/spu_envelope.h"
#include "music/vab.h"
#include "targets/sampled/steps.h"

#include <math.h>

typedef struct chooser {
    const vab *bank;
    const sampled_sound *sound;
    const sound_keys *keys;
    diagnostics *diag;
} chooser;

static void refuse(const chooser *in, position at, const char *format, ...) G_GNUC_PRINTF(3, 4);
static void refuse(const chooser *in, position at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    report_error(in->diag, at, "%s; 'keyon info %s' lists the tones", text, in->bank->header_path);
}

static const vab_program *choose_program(const chooser *in)
{
    const whole_key *key = &in->keys->program;
    const vab_program *only = NULL;
    unsigned count = 0;
    for (unsigned i = 0; i < VAB_PROGRAMS; i++) {
        if (in->bank->programs[i].tone_count && (!GIVEN(*key) || key->value == (int)i)) {
            only = &in->bank->programs[i];
            count++;
        }
    }
    if (count != 1 && GIVEN(*key))
        refuse(in, key->from.at, "the VAB has no program %d", key->value);
    else if (count != 1)
        refuse(in, in->keys->file.from.at, "the VAB has %u programs, so '%s' needs a 'program'",
               count, in->sound->declared->name);
    return count == 1 ? only : NULL;
}

// As in Sony's library, a tone that is named plays any note, whatever its range.
static const vab_tone *choose_tone(const chooser *in, const vab_program *program)
{
    const sound_keys *keys = in->keys;
    if (GIVEN(keys->tone) && keys->tone.value >= (int)program->tone_count) {
        refuse(in, keys->tone.from.at, "the program's tones are 0 to %u", program->tone_count - 1);
        return NULL;
    }
    if (GIVEN(keys->tone) || program->tone_count == 1)
        return &program->tones[keys->tone.value];
    const vab_tone *only = NULL;
    unsigned count = 0;
    for (unsigned i = 0; GIVEN(keys->note) && i < program->tone_count; i++) {
        if (vab_tone_covers(&program->tones[i], (unsigned)keys->note.value)) {
            only = &program->tones[i];
            count++;
        }
    }
    if (!GIVEN(keys->note))
        refuse(in, keys->file.from.at,
               "the program has %u tones, so '%s' needs a 'tone' or a 'note'", program->tone_count,
               in->sound->declared->name);
    else if (count != 1)
        refuse(in, keys->note.from.at,
               "%u of the program's tones play note %d, and a sound plays one; give a 'tone'",
               count, keys->note.value);
    return count == 1 ? only : NULL;
}

// The sound's own keys come first, but its `volume` and `pitch` add to the tone's.
static void apply_tone(const sampled_build *build, sampled_sound *sound, const vab *bank,
                       const vab_program *program, const vab_tone *tone)
{
    const sound_keys *keys = sound->keys;
    vab_gains gains = vab_tone_gains(bank->volume, program, tone, VAB_FULL, VAB_CENTRE);
    double louder = fmax(gains.left, gains.right);
    if (louder == 0)
        report_warning(build->diag, keys->file.from.at,
                       "the VAB gives '%s' no volume, so it is silent; choose its 'vag' instead",
                       sound->declared->name);
    sound->vab.gain = louder;
    if (!GIVEN(keys->pan) && louder > 0)
        sound->record.pan = (int32_t)lround((gains.right - gains.left) / louder * KEYON_RIGHT);
    if (!GIVEN(keys->reverb) && !GIVEN(keys->echo) && build->has_reverb &&
        tone->mode & VAB_MODE_REVERB)
        sound->record.send = KEYON_UNITY;
    if (!GIVEN(keys->envelope) && !GIVEN(keys->adsr) && sound->kind == &SAMPLED_RESIDENT)
        sound->vab.shape = spu_envelope(tone->adsr);
}

static void check_release(const sampled_sound *sound, diagnostics *diag)
{
    static const double WAIT_SECONDS = 10, HEARD = 0.1, HELD_SECONDS = 1;
    const envelope *shape = &sound->vab.shape;
    if (shape->spu.is_given && sound->vab.audio->loop_end &&
        envelope_amplitude(shape, HELD_SECONDS + WAIT_SECONDS, HELD_SECONDS) > HEARD)
        report_warning(diag, sound->keys->file.from.at,
                       "'%s' loops, and its tone's release will keep it sounding long after it is "
                       "stopped; stop it with a fade, or give it an 'envelope'",
                       sound->declared->name);
}

// A VAG has no rate of its own.
static double rate_of_vag(const chooser *in)
{
    const sound_keys *keys = in->keys;
    if (GIVEN(keys->rate))
        return keys->rate.value;
    for (unsigned i = 0; i < VAB_PROGRAMS; i++) {
        const vab_program *program = &in->bank->programs[i];
        for (const vab_tone *tone = program->tones; tone < program->tones + program->tone_count;
             tone++) {
            if (tone->vag == (unsigned)keys->vag.value)
                return vab_tone_hertz(tone, vab_tone_usual_note(tone));
        }
    }
    refuse(in, keys->vag.from.at, "no tone plays VAG %d, so it needs a 'rate'", keys->vag.value);
    return 0;
}

static void take_vag(sampled_build *build, sampled_sound *sound, const chooser *in, unsigned vag,
                     double rate)
{
    g_autoptr(sample) codes = spu_sample_of_blocks(vab_vag(in->bank, vag), rate);
    g_autoptr(GError) error = NULL;
    if (!check_audio_size(codes->frames, 1, rate, &error)) {
        refuse(in, in->keys->file.from.at, "'%s' would play at %.0f Hz; give it another 'note'",
               sound->declared->name, rate);
        return;
    }
    sound->vab.audio = sampled_keep_clip(build, sample_decode(codes));
    if (ldexp(rate * exp2(sound->cents / 1200), KEYON_RATE_BITS) / SAMPLE_OUTPUT_RATE <=
        KEYON_MOST_RATE + 1)
        sound->vab.blocks = g_bytes_ref(vab_vag(in->bank, vag));
}

static bool has_vag(const chooser *in, unsigned vag)
{
    if (!vab_vag(in->bank, vag))
        refuse(in, GIVEN(in->keys->vag) ? in->keys->vag.from.at : in->keys->file.from.at,
               "'%s' plays VAG %u, which is empty or not among the VAB's %u",
               in->sound->declared->name, vag, in->bank->vag_count);
    return vab_vag(in->bank, vag);
}

static void choose(sampled_build *build, sampled_sound *sound, const vab *bank)
{
    const sound_keys *keys = sound->keys;
    const chooser *in = &(chooser){bank, sound, keys, build->diag};
    if (GIVEN(keys->vag)) {
        double rate = has_vag(in, (unsigned)keys->vag.value) ? rate_of_vag(in) : 0;
        if (rate)
            take_vag(build, sound, in, (unsigned)keys->vag.value, rate);
        return;
    }
    const vab_program *program = choose_program(in);
    const vab_tone *tone = program ? choose_tone(in, program) : NULL;
    if (!tone || !has_vag(in, tone->vag))
        return;
    unsigned note = GIVEN(keys->note) ? (unsigned)keys->note.value : vab_tone_usual_note(tone);
    take_vag(build, sound, in, tone->vag, vab_tone_hertz(tone, note));
    if (!sound->vab.audio)
        return;
    apply_tone(build, sound, bank, program, tone);
    check_release(sound, build->diag);
}

static void refuse_idle_keys(const sound_keys *keys, bool is_vab, diagnostics *diag)
{
    const whole_key *choices[] = {&keys->program, &keys->tone, &keys->note, &keys->vag};
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        if (GIVEN(*choices[i]) && !is_vab)
            report_no_effect(diag, true, choices[i]->from, "a file that is not a VAB", "remove it");
        else if (GIVEN(*choices[i]) && GIVEN(keys->vag) && choices[i] != &keys->vag)
            report_no_effect(diag, true, choices[i]->from, "a bare 'vag'", "remove one of them");
    }
}

void sampled_read_vab_effect(sampled_build *build, sampled_sound *sound)
{
    const sound_keys *keys = sound->keys;
    sound->vab.gain = 1;
    for (unsigned i = 0; sound->model->source == FROM_RECORDING && i < keys->file.count; i++)
        sound->vab.is_source |= path_is_vab(keys->file.items[i].from.text);
    refuse_idle_keys(keys, sound->vab.is_source, build->diag);
    if (!sound->vab.is_source)
        return;
    if (keys->file.count > 1) {
        report_error(build->diag, keys->file.from.at,
                     "a VAB cannot be one of several variants; make it the sound's only 'file'");
        return;
    }
    const char *path = project_input_path(build->proj, keys->file.items[0].from, build->diag);
    g_autoptr(vab) bank = path ? project_load_vab(build->proj, path, build->diag) : NULL;
    if (bank)
        choose(build, sound, bank);
}
