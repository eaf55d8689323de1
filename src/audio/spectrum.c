#include "audio/spectrum.h"

#include <math.h>

spectrum *spectrum_new(size_t size)
{
    spectrum *self = g_new(spectrum, 1);
    *self = (spectrum){size, g_new0(double complex, size), g_new(double complex, size)};
    for (size_t i = 0; i < size; i++)
        self->turns[i] = cexp(-2 * G_PI * I * (double)i / (double)size);
    return self;
}

void spectrum_free(spectrum *self)
{
    g_free(self->bins);
    g_free(self->turns);
    g_free(self);
}

static void reverse_index_bits(spectrum *self)
{
    for (size_t i = 0, reversed = 0; i < self->size; i++) {
        if (i < reversed) {
            double complex held = self->bins[i];
            self->bins[i] = self->bins[reversed];
            self->bins[reversed] = held;
        }
        for (size_t bit = self->size / 2; bit && !((reversed ^= bit) & bit);)
            bit /= 2;
    }
}

void spectrum_transform(spectrum *self)
{
    reverse_index_bits(self);
    for (size_t half = 1, stride = self->size / 2; half < self->size; half *= 2, stride /= 2) {
        for (double complex *low = self->bins; low < self->bins + self->size; low += 2 * half) {
            for (size_t i = 0; i < half; i++) {
                double complex turned = low[half + i] * self->turns[i * stride];
                low[half + i] = low[i] - turned;
                low[i] += turned;
            }
        }
    }
}

static float sample_at(const clip *audio, ptrdiff_t frame, int channel)
{
    if (audio->loop_end && (frame < 0 ? !audio->loop_start : (size_t)frame >= audio->loop_end)) {
        ptrdiff_t start = (ptrdiff_t)audio->loop_start, length = (ptrdiff_t)audio->loop_end - start;
        frame = start + ((frame - start) % length + length) % length;
    }
    return frame < 0 || (size_t)frame >= audio->frames
               ? 0
               : audio->samples[frame * audio->channels + channel];
}

void spectrum_add_power(spectrum *self, const clip *audio, size_t centre, double *power)
{
    ptrdiff_t first = (ptrdiff_t)centre - (ptrdiff_t)self->size / 2;
    for (int channel = 0; channel < audio->channels; channel++) {
        for (size_t i = 0; i < self->size; i++)
            self->bins[i] = sample_at(audio, first + (ptrdiff_t)i, channel) *
                            (1 - creal(self->turns[i])) / (double)self->size;
        spectrum_transform(self);
        for (size_t i = 0; i < self->size / 2; i++)
            power[i] += creal(self->bins[i] * conj(self->bins[i]));
    }
}
