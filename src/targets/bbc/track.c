#include "targets/bbc/track.h"

#include "targets/bbc/pitch.h"

static const double AUDIBLE_ENVELOPE_ERROR = 1.5;

static bbc_track track_of(const GArray *ticks, unsigned channel)
{
    const bbc_moment *moments = (const bbc_moment *)ticks->data;
    unsigned start = 0, end = ticks->len;
    while (end > 0 && !moments[end - 1].is_used)
        end--;
    while (start < end && !moments[start].is_used)
        start++;
    return (bbc_track){channel, moments + start, start, end - start};
}

void bbc_add_channels(bbc_bank *bank, bbc_sound *sound, GArray *const *channels, int loop_start,
                      diagnostics *diag)
{
    const sound_keys *keys = &sound->model->keys;
    position at = GIVEN(keys->synth) ? keys->synth.from.at : sound->source->at;
    sound->seconds = (double)channels[0]->len / BBC_TICK_HERTZ;
    sound->is_endless = loop_start >= 0;
    for (unsigned channel = BBC_CHANNELS; channel-- > 0;) {
        bbc_track track = track_of(channels[channel], channel);
        if (track.length == 0)
            continue;
        if (sound->notes->len == 0 && channel != BBC_NOISE_CHANNEL)
            sound->pitch = (uint8_t)bbc_pitch_within(&bank->settings, track.moments[0].pitch);
        if (!bank->settings.uses_osword)
            bbc_add_frames_note(bank, sound, track, loop_start, channels[0]->len);
        else if (bbc_add_envelope_notes(bank, sound, track) > AUDIBLE_ENVELOPE_ERROR)
            report_warning(diag, at,
                           "no ENVELOPE comes near '%s'; give it 'basic' in its bbc block, or use "
                           "the direct driver",
                           sound->source->name);
    }
    // A sound that cannot be heard still has its ID.
    if (sound->notes->len == 0)
        g_array_append_val(sound->notes, ((bbc_note){.channel = BBC_CHANNELS - 1}));
    sound->takes_any_channel = bbc_sound_channels(sound) == 1u << (BBC_CHANNELS - 1);
}
