#include "targets/tonal/fit/lens.h"

#include <math.h>

void lens_init(lens *self, int size, double length)
{
    self->transform = spectrum_new((size_t)size);
    self->length = length;
    for (int i = 0; i < size; i++) {
        double place = (i - size / 2.0) / length;
        self->window[i] = fabs(place) < 0.5 ? (float)pow(cos(G_PI * place), 2) : 0;
    }
    for (int i = 0; i < size / 2; i++)
        self->weights[i] = (float)ear_weight((double)i * HEARING_RATE / size);
}

float sample_at(const clip *audio, long index)
{
    long start = (long)audio->loop_start, end = (long)audio->loop_end;
    if (end && (index >= end || (index < 0 && start == 0)))
        index = start + ((index - start) % (end - start) + end - start) % (end - start);
    return index >= 0 && (size_t)index < audio->frames ? audio->samples[index] : 0;
}

static float sample_between(const clip *audio, double place)
{
    long index = (long)floor(place);
    float before = sample_at(audio, index);
    return before + (sample_at(audio, index + 1) - before) * (float)(place - (double)index);
}

void lens_spectrum(const lens *self, const clip *audio, double centre, double glide, float *power)
{
    spectrum *transform = self->transform;
    double growth = glide * G_LN2 / HEARING_RATE, sum = 0, window_sum = 0;
    long middle = lround(centre);
    for (size_t i = 0; i < transform->size; i++) {
        long offset = (long)i - (long)transform->size / 2;
        float value = glide == 0
                          ? sample_at(audio, middle + offset)
                          : sample_between(audio, centre + log1p(growth * (double)offset) / growth);
        transform->bins[i] = value * self->window[i];
        sum += creal(transform->bins[i]);
        window_sum += self->window[i];
    }
    for (size_t i = 0; i < transform->size; i++)
        transform->bins[i] -= sum / window_sum * self->window[i];
    spectrum_transform(transform);
    for (size_t i = 0; i < transform->size / 2; i++)
        power[i] = (float)creal(transform->bins[i] * conj(transform->bins[i]));
}

// The highest peak of the autocorrelation, after its first fall. It is taken from magnitudes and
// not powers, so that one resonance in a noise does not pass for a pitch.
period lens_period(const lens *self, const float *power)
{
    const double clearly_higher = 1.1; // or else it is a multiple of the period
    spectrum *transform = self->transform;
    for (size_t i = 0; i < transform->size; i++)
        transform->bins[i] = i < transform->size / 2 ? sqrtf(power[i] * self->weights[i]) : 0;
    spectrum_transform(transform);
    double whole = creal(transform->bins[0]);
    period best = {0};
    bool has_fallen = false;
    for (int lag = 1; whole > 0 && lag < self->length / 3.5; lag++) {
        double value = creal(transform->bins[lag]), fading = cos(G_PI * lag / self->length);
        double strength = value / whole / (fading * fading);
        has_fallen |= value < 0;
        if (has_fallen && strength > best.strength * clearly_higher &&
            value > creal(transform->bins[lag + 1]))
            best = (period){strength, lag};
    }
    return best;
}
