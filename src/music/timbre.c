#include "music/timbre.h"

#include "audio/spectrum.h"

#include <math.h>

enum { BANDS_AN_OCTAVE = 4 };
static const double BAND_WIDTH = 0.25;       // a little over the bands' spacing
static const float LOUDNESS_EXPONENT = 0.3F; // Stevens's law: ten decibels double the loudness

timbre *timbre_measure(const clip *audio)
{
    enum { WINDOW = 2048, BINS = WINDOW / 2 };
    static const size_t CENTRES[] = {WINDOW / 4, 2 * (size_t)WINDOW};
    g_autoptr(spectrum) transform = spectrum_new(WINDOW);
    double power[BINS] = {0};
    for (unsigned i = 0; i < G_N_ELEMENTS(CENTRES); i++)
        spectrum_add_power(transform, audio, MIN(CENTRES[i], audio->frames / 2), power);
    timbre *self = g_new0(timbre, 1);
    self->rate = audio->rate;
    for (unsigned bin = 1; bin < BINS; bin++) {
        double band = log2((double)BINS / bin) * BANDS_AN_OCTAVE;
        self->power[MIN((unsigned)band, TIMBRE_BANDS - 1)] += power[bin];
    }
    for (unsigned band = 0; band < TIMBRE_BANDS; band++) {
        self->hertz[band] = audio->rate / 2 * exp2(-(band + 0.5) / BANDS_AN_OCTAVE);
        self->loudness[band] = pow(self->power[band], LOUDNESS_EXPONENT);
    }
    return self;
}

static void respond(const timbre *self, const tone_filter *filter, double frame, double *response)
{
    double speed = exp2(filter->pitch / 1200), damping = tone_filter_damping(filter);
    double cutoff = hertz_of_cents(tone_filter_cutoff(filter, frame / self->rate / speed)) / speed;
    for (unsigned band = 0; band < TIMBRE_BANDS; band++)
        response[band] = tone_filter_response(self->hertz[band] / cutoff, damping, BAND_WIDTH);
}

double timbre_filter_gain(const timbre *self, const tone_filter *filter)
{
    static const double SECONDS[] = {0, 0.03, 0.1, 0.3, 1, 2, 4};
    double most = 0;
    for (unsigned i = 0; i < (tone_filter_moves(filter) ? G_N_ELEMENTS(SECONDS) : 1); i++) {
        double response[TIMBRE_BANDS], before = DBL_MIN, after = DBL_MIN;
        respond(self, filter, SECONDS[i] * self->rate, response);
        for (unsigned band = 0; band < TIMBRE_BANDS; band++) {
            before += self->power[band];
            after += self->power[band] * response[band];
        }
        most = fmax(most, after / before);
    }
    return sqrt(most);
}

// The points are closest at the start, where a note is loudest and changes most.
void timbre_filter(const timbre *self, const tone_filter *filter, double frames,
                   filtered_timbre *out)
{
    out->plain = self;
    out->frames = frames;
    out->moves = filter && tone_filter_moves(filter);
    for (unsigned i = 0; i < (out->moves ? TIMBRE_MOMENTS : 1); i++) {
        double response[TIMBRE_BANDS];
        if (filter)
            respond(self, filter, frames * pow((i + 0.5) / TIMBRE_MOMENTS, 2), response);
        out->power[i] = DBL_MIN;
        for (unsigned band = 0; band < TIMBRE_BANDS; band++) {
            double gain = filter ? response[band] : 1;
            out->power[i] += self->power[band] * gain;
            out->loudness[i][band] =
                (float)self->loudness[band] * powf((float)gain, LOUDNESS_EXPONENT);
        }
    }
}

static double distance_at(const filtered_timbre *a, const filtered_timbre *b, unsigned moment)
{
    unsigned in_a = a->moves ? moment : 0, in_b = b->moves ? moment : 0;
    double lesser = DBL_MIN, greater = DBL_MIN;
    for (unsigned band = 0; band < TIMBRE_BANDS; band++) {
        lesser += MIN(a->loudness[in_a][band], b->loudness[in_b][band]);
        greater += MAX(a->loudness[in_a][band], b->loudness[in_b][band]);
    }
    return 10 * fmax(log10(greater / lesser) / LOUDNESS_EXPONENT,
                     fabs(log10(a->power[in_a] / b->power[in_b])));
}

double timbre_distance(const filtered_timbre *wanted, const tone_filter *other)
{
    filtered_timbre got;
    timbre_filter(wanted->plain, other, wanted->frames, &got);
    double worst = 0;
    for (unsigned i = 0; i < (wanted->moves || got.moves ? TIMBRE_MOMENTS : 1); i++)
        worst = fmax(worst, distance_at(wanted, &got, i));
    return worst;
}
