// A sound's Dreamcast keys, and how its samples lie in a bank.
#include "base/bytes.h"
#include "codecs/aica_adpcm.h"
#include "dreamcast/format.h"
#include "dreamcast/levels.h"
#include "targets/dreamcast/dreamcast.h"

#include <math.h>

_Static_assert((int)AICA_ADPCM_RUN_UP_FRAMES == (int)KEYON_RUN_UP_FRAMES, "run-ups differ");

#define MOST_RESUME_ERROR 0.047 // seconds

static uint32_t format_bits(const sample *encoded)
{
    if (encoded->codec == SAMPLE_AICA)
        return AICA_ADPCM << AICA_FORMAT_SHIFT;
    return (encoded->codec == SAMPLE_PCM8 ? AICA_PCM8 : AICA_PCM16) << AICA_FORMAT_SHIFT;
}

static void choose_send(sampled_build *build, sampled_sound *sound)
{
    const sound_keys *keys = sound->keys;
    const char *name = sound->declared->name;
    uint32_t echo_level = sampled_send_level(keys->echo);
    if (echo_level && sound->record.send)
        report_error(build->diag, keys->echo.from.at,
                     "a channel has one send, so '%s' cannot have both 'reverb' and 'echo'; "
                     "set one of them to false",
                     name);
    if (echo_level && !GIVEN(build->out->model->settings.echo))
        report_warning(build->diag, keys->echo.from.at,
                       "'%s' will be dry, since there is no echo; add 'dreamcast: {echo: 250ms}'",
                       name);
    if (echo_level) {
        sound->record.send = echo_level;
        sound->record.send_bus = DREAMCAST_ECHO_BUS;
    }
    if (!sound->record.direct && !sound->record.send && sound->record.kind != KEYON_KIND_SONG)
        report_warning(build->diag, keys->direct.from.at,
                       "'%s' will be silent, since it has no direct level and no send; add "
                       "'reverb' or 'echo'",
                       name);
}

// The highest rate for a sample that the driver can play at every pitch that the project gives it.
static double rate_limit_of(const sampled_sound *sound, uint32_t control_and_lfo)
{
    double top = ldexp(keyon_aica_top_rate(control_and_lfo), -KEYON_RATE_BITS) * AICA_RATE;
    return top / exp2(sampled_highest_cents(sound) / 1200);
}

static uint32_t fit_vab_envelope(const sampled_sound *sound)
{
    static const double LOOP_SECONDS = 4;
    const clip *audio = sound->vab.audio;
    double span = audio->loop_end ? LOOP_SECONDS : (double)audio->frames / audio->rate;
    return DREAMCAST_SONG_CHIP.fit_envelope(&sound->vab.shape, span);
}

void dreamcast_read_voice(sampled_build *build, sampled_sound *sound, sample_recipe *recipe,
                          uint32_t *chip)
{
    recipe->codec = (sample_codec)sound->keys->format.value;
    if (recipe->codec == SAMPLE_AICA && sound->record.kind == KEYON_KIND_SAMPLE)
        recipe->restart_frames = KEYON_AICA_RESTART_GRID;
    choose_send(build, sound);

    dreamcast_voice voice = dreamcast_voice_read(sound->keys, build->diag);
    keyon_aica_sample *image = (keyon_aica_sample *)chip;
    image->control_and_lfo = (uint32_t)voice.reg[AICA_LFO] << 16;
    if (recipe->codec == SAMPLE_AICA)
        recipe->rate_limit =
            rate_limit_of(sound, image->control_and_lfo | AICA_ADPCM << AICA_FORMAT_SHIFT);
    memcpy(&image->envelope, &voice.reg[AICA_ENVELOPE_RATES], sizeof image->envelope);
    memcpy(image->filter, &voice.reg[AICA_LEVEL], sizeof image->filter);
    if (sound->vab.shape.spu.is_given)
        image->envelope = fit_vab_envelope(sound);
}

void dreamcast_unpack_registers(const uint32_t *chip, const sample *encoded, uint16_t *reg)
{
    const keyon_aica_sample *image = (const keyon_aica_sample *)chip;
    reg[AICA_CONTROL] = (uint16_t)format_bits(encoded);
    reg[AICA_LFO] = (uint16_t)(image->control_and_lfo >> 16);
    memcpy(&reg[AICA_ENVELOPE_RATES], &image->envelope, sizeof image->envelope);
    memcpy(&reg[AICA_LEVEL], image->filter, sizeof image->filter);
}

// How many of the encoder's restart points lie between two that are kept. The driver goes to the
// nearest, so they can be twice the allowed error apart.
static size_t restart_stride(const sample *encoded)
{
    return MAX(1, (size_t)(2 * MOST_RESUME_ERROR * encoded->rate / KEYON_AICA_RESTART_GRID));
}

// The point at the very start needs none.
static bool has_run_ups(const sample *encoded)
{
    return encoded->restarts > 1;
}

void dreamcast_append_channel(const sample *encoded, int channel, GByteArray *data)
{
    append_data(data, encoded->data[channel], encoded->bytes);
    // After a one-shot, the padding or the first run-up's first code is guard enough.
    if (encoded->loop_end || !has_run_ups(encoded))
        sample_append_guard(encoded, channel, data);
    append_padding(data, 4);
    size_t stride = restart_stride(encoded);
    for (size_t before = 0; before + 1 < encoded->restarts; before += stride) {
        size_t point = MIN(before + stride, encoded->restarts - 1);
        append_data(data, encoded->run_ups[channel] + point * AICA_ADPCM_RUN_UP_BYTES,
                    AICA_ADPCM_RUN_UP_BYTES);
    }
}

void dreamcast_finish_sample(const sample *encoded, keyon_sample *record)
{
    keyon_aica_sample *image = (keyon_aica_sample *)(record + 1);
    image->control_and_lfo |= format_bits(encoded);
    // What ordinary ADPCM does at a jump has been measured only for a loop that starts at zero.
    // The long-stream mode just carries on, which suits a closed loop.
    if (encoded->codec == SAMPLE_AICA && encoded->loop_end)
        image->control_and_lfo |= AICA_ADPCM_STREAM << AICA_FORMAT_SHIFT;
    if (encoded->restarts)
        image->restart_frames = (uint32_t)restart_stride(encoded) * KEYON_AICA_RESTART_GRID;
    // The driver finds the run-ups after `frames`, and ends a loop at `loop_end`.
    if (encoded->loop_end && has_run_ups(encoded))
        record->frames += 2 * SAMPLE_GUARD_BYTES;
}
