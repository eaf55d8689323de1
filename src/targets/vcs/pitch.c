#include "targets/vcs/pitch.h"

#include <math.h>

vcs_palette vcs_read_palette(const vcs_reader *in, vcs_palette usual)
{
    const sound_keys *keys = &in->model->keys;
    vcs_palette chosen = {0};
    unsigned seen = 0;
    for (unsigned i = 0; i < keys->audc.count; i++) {
        int audc = keys->audc.items[i].value;
        if (TIA_PERIODS[audc] == 0)
            report_error(in->diag, keys->audc.items[i].from.at,
                         "AUDC %d has no pitch; choose another, such as 4", audc);
        else if (!(seen >> audc & 1))
            chosen.waveforms[chosen.count++].audc = (uint8_t)audc;
        seen |= 1U << audc;
    }
    return chosen.count ? chosen : usual;
}

vcs_tuning vcs_nearest_pitch(const vcs_palette *palette, double hertz, vcs_timing timing)
{
    double clock = (double)timing.cpu_hertz / TIA_CYCLES_PER_CLOCK, best_cost = INFINITY;
    vcs_tuning best = {0};
    for (unsigned i = 0; i < palette->count; i++) {
        vcs_waveform waveform = palette->waveforms[i];
        double exact = clock / TIA_PERIODS[waveform.audc] / hertz;
        for (int above = 0; above <= 1; above++) {
            double divisor = CLAMP(floor(exact) + above, 1, TIA_MOST_AUDF + 1);
            double cents = 1200 * log2(exact / divisor), cost = fabs(cents) + waveform.handicap;
            if (cost < best_cost) {
                best_cost = cost;
                best = (vcs_tuning){0, waveform.audc, (uint8_t)(divisor - 1), .cents = cents};
            }
        }
    }
    return best;
}

uint8_t vcs_volume(double gain)
{
    double wanted = gain * tia_level(TIA_MOST_AUDV);
    uint8_t audv = 0;
    while (audv < TIA_MOST_AUDV && 2 * wanted > tia_level(audv) + tia_level(audv + 1))
        audv++;
    return audv;
}

void vcs_carry_tones_through_rests(GArray *frames)
{
    vcs_frame tone = {0};
    for (unsigned i = 0; i < frames->len && tone.audv == 0; i++)
        tone = *vcs_frame_at(frames, i);
    for (unsigned i = 0; i < frames->len; i++) {
        vcs_frame *frame = vcs_frame_at(frames, i);
        if (frame->audv == 0)
            *frame = (vcs_frame){tone.audc, tone.audf, 0};
        tone = *frame;
    }
}
