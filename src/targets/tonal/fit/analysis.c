#include "targets/tonal/fit/analysis.h"

#include "targets/tonal/fit/lens.h"

#include <math.h>

// Against a likeness of at most 1: for a ripple that matches.
static const float SHORT_RIPPLE_MERIT = 0.45F, LONG_RIPPLE_MERIT = 0.2F;
// Powers here are sums of a profile's squares.
static const float MASKING_POWER = 0.015F, UNDERTONE_COST = 6, MOST_UNDERTONE_COST = 0.3F;
// The peaks of autocorrelation that noise reaches by chance, and that a clear pitch has.
static const double NOISY_PEAK = 0.3, PITCHED_PEAK = 0.4, TONAL_PEAK = 0.6;
// Likewise the share of the power that is in steady partials, as it is in a chord or a bell.
static const double NOISY_SHARE = 0.5, TONAL_SHARE = 0.85;
static const float ONSET_LEVEL = 0.03F; // of the peak
// The ends of a frame, which may hold a little of its neighbours, are left out of its level.
static const double FRAME_MARGIN = 0.08;

enum { ALIGNMENTS = 10, ALIGNING_FRAMES = 24 };
static const double ALIGNMENT_MARGIN = 0.004; // by which another must beat the onset's

typedef struct listener {
    const palette *tones;
    const clip *audio;
    double frame_length;                          // in samples
    unsigned short_ripple_size, long_ripple_size; // that the recording fills
    float *short_norms, *long_norms, *products;   // for each tone
    lens short_lens, long_lens, partials_lens;
} listener;

static float ramp(double value, double low, double high)
{
    return (float)CLAMP((value - low) / (high - low), 0, 1);
}

static void measure_pitch(const listener *self, const frame_spectra *spectra, double centre,
                          analysed_frame *frame)
{
    float power[PARTIALS_SIZE / 2] = {0};
    lens_spectrum(&self->partials_lens, self->audio, centre, 0, power);
    for (int i = 0; i < PARTIALS_SIZE / 2; i++)
        power[i] *= self->partials_lens.weights[i];
    frame->steady = find_partials(power);
    period brief = lens_period(&self->short_lens, spectra->short_power);
    period held = lens_period(&self->long_lens, spectra->long_power);
    frame->hertz = held.strength > PITCHED_PEAK ? (float)(HEARING_RATE / held.samples) : 0;
    frame->tonality = fmaxf(ramp(MAX(brief.strength, held.strength), NOISY_PEAK, TONAL_PEAK),
                            ramp(frame->steady.share, NOISY_SHARE, TONAL_SHARE));
}

// A fast sweep has a noise's spectrum, but is heard as a tone. Returns the rate, in octaves a
// second, that shows it as one, or 0.
static double find_glide(const listener *self, double centre)
{
    static const double GLIDES[] = {0, -4, 4, -9, 9, -15, 15, -22, 22, -30, 30, -40, 40};
    const double least_gain = 0.1, steady_peak = 0.8;
    double best = 0, needed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(GLIDES) && needed < steady_peak + least_gain; i++) {
        float power[SHORT_SIZE / 2];
        lens_spectrum(&self->short_lens, self->audio, centre, GLIDES[i], power);
        double strength = lens_period(&self->short_lens, power).strength;
        best = strength > needed ? GLIDES[i] : best;
        needed = i ? MAX(needed, strength) : MAX(TONAL_PEAK, strength + least_gain);
    }
    return best;
}

// Overlapping bands, each wide enough for a few of a voice's harmonics.
static void measure_vowel(const float *power, float *levels)
{
    static const int EDGES[VOWEL_BANDS + 2] = {0, 450, 950, 1500, 2100, 2900, 4000};
    const double floor = 1e-4; // of the whole
    double sums[VOWEL_BANDS] = {0}, whole = DBL_MIN;
    for (int band = 0; band < VOWEL_BANDS; whole += sums[band++]) {
        int low = EDGES[band] * LONG_SIZE / HEARING_RATE;
        int high = EDGES[band + 2] * LONG_SIZE / HEARING_RATE;
        for (int i = low; i < high; i++)
            sums[band] += power[i] * MIN(i - low, high - i);
    }
    for (int band = 0; band < VOWEL_BANDS; band++)
        levels[band] = (float)(10 * log10(sums[band] / whole + floor));
}

static double mean_square(const listener *self, double start, double length)
{
    enum { SETTLING_SAMPLES = 512 };
    double keep = exp(-2 * G_PI * LEVEL_CORNER_HERTZ / HEARING_RATE), sum = 0;
    long first = lround(start), end = lround(start + length);
    double slow[2] = {sample_at(self->audio, first - SETTLING_SAMPLES), 0};
    for (long i = first - SETTLING_SAMPLES; i < end; i++) {
        double fast = sample_at(self->audio, i) - slow[0];
        slow[0] += fast * (1 - keep);
        fast -= slow[1];
        slow[1] += fast * (1 - keep);
        sum += i >= first ? fast * fast : 0;
    }
    return sum / length;
}

static float measure_amplitude(const listener *self, double start)
{
    double length = self->frame_length, whole = mean_square(self, start, length);
    // A click may lie wholly in a margin.
    if (whole > mean_square(self, start - length, length) &&
        whole > mean_square(self, start + length, length))
        return (float)sqrt(whole);
    double margin = FRAME_MARGIN * length;
    return (float)sqrt(mean_square(self, start + margin, length - 2 * margin));
}

// The square of the correlation, so that the small ones of unrelated sounds count for nothing.
static void add_ripple_merit(const listener *self, const float *table, const float *norms,
                             const float *ripple, unsigned size, float worth, float *merit)
{
    float norm = 0;
    for (unsigned i = 0; i < size; i++)
        norm += ripple[i] * ripple[i];
    palette_compare(self->tones, table, ripple, size, self->products);
    for (unsigned i = 0; i < self->tones->count; i++) {
        if (self->products[i] > 0 && isnormal(norm * norms[i]))
            merit[i] += worth * self->products[i] * self->products[i] / (norm * norms[i]);
    }
}

// A sound masks what lies above it and not below, so a tone under a recording's lowest part is
// heard as another pitch, however well its harmonics match.
static void charge_for_undertones(const listener *self, const float *profile, analysed_frame *frame)
{
    float exposed[BROAD_BANDS], below = profile[0] * profile[0];
    for (int i = 0; i < BROAD_BANDS; i++) {
        below += i + 1 < BROAD_BANDS ? profile[i + 1] * profile[i + 1] : 0;
        exposed[i] = MAX(0, 1 - below / MASKING_POWER);
    }
    palette_compare(self->tones, self->tones->broad_powers, exposed, BROAD_BANDS, self->products);
    // Every noise that a chip has reaches down to the bass, which is a fault only in place of a
    // tone.
    for (unsigned i = 0; i < self->tones->count; i++)
        frame->merit[i] -= MIN(MOST_UNDERTONE_COST, UNDERTONE_COST * self->products[i]) *
                           fmaxf(self->tones->tonalities[i], sqrtf(frame->tonality));
}

// Unless it `is_final`, this leaves out what is slow and does not depend on just where it starts.
static analysed_frame analyse_frame(const listener *self, double start, bool is_final)
{
    const palette *tones = self->tones;
    frame_spectra spectra;
    heard_frame heard;
    double centre = start + self->frame_length / 2, glide = is_final ? find_glide(self, centre) : 0;
    lens_spectrum(&self->short_lens, self->audio, centre, glide, spectra.short_power);
    lens_spectrum(&self->long_lens, self->audio, centre, glide, spectra.long_power);
    hear_frame(&spectra, &heard);

    analysed_frame frame = {measure_amplitude(self, start), .likeness = g_new(float, tones->count),
                            .merit = g_new(float, tones->count)};
    if (is_final) {
        measure_pitch(self, &spectra, centre, &frame);
        measure_vowel(spectra.long_power, frame.vowel);
    }
    palette_compare(tones, tones->profiles, heard.profile, PROFILE_SIZE, frame.likeness);
    for (unsigned i = 0; i < tones->count; i++)
        frame.merit[i] = -tones->handicaps[i];
    charge_for_undertones(self, heard.profile, &frame);
    add_ripple_merit(self, tones->short_ripples, self->short_norms, heard.short_ripple,
                     self->short_ripple_size, SHORT_RIPPLE_MERIT, frame.merit);
    add_ripple_merit(self, tones->long_ripples, self->long_norms, heard.long_ripple,
                     self->long_ripple_size, LONG_RIPPLE_MERIT, frame.merit);
    return frame;
}

static void frame_clear(analysed_frame *frame)
{
    g_free(frame->likeness);
    g_free(frame->merit);
}

// How well frames from `start` are matched, each by its best tone.
static double score_alignment(const listener *self, double start)
{
    double sum = 0, total = 0;
    for (int i = 0; i < ALIGNING_FRAMES && start < (double)self->audio->frames; i++) {
        analysed_frame frame = analyse_frame(self, start, false);
        float best = 0;
        for (unsigned tone = 0; tone < self->tones->count; tone++)
            best = MAX(best, frame.likeness[tone] + frame.merit[tone]);
        sum += best * frame.amplitude;
        total += frame.amplitude;
        frame_clear(&frame);
        start += self->frame_length;
    }
    return total > 0 ? sum / total : 0;
}

// Where the first frame starts, within half a frame of the recording. A frame starts with the
// sound, unless the sound changes in steps of its own that lie otherwise.
static double align_frames(const listener *self)
{
    float threshold = ONSET_LEVEL * clip_peak(self->audio);
    size_t onset = 0;
    while (fabsf(self->audio->samples[onset]) < threshold)
        onset++;
    double best = (double)onset, best_score = score_alignment(self, best) + ALIGNMENT_MARGIN;
    for (int i = 1; i < ALIGNMENTS; i++) {
        double start = (double)onset - self->frame_length * i / ALIGNMENTS;
        double tried = score_alignment(self, start);
        best = tried > best_score ? start : best;
        best_score = MAX(tried, best_score);
    }
    return best - self->frame_length * MAX(0, round(best / self->frame_length));
}

static float *find_norms(const palette *tones, const float *table, unsigned size)
{
    float *norms = g_new0(float, tones->count);
    for (unsigned row = 0; row < size; row++) {
        for (unsigned i = 0; i < tones->count; i++, table++)
            norms[i] += *table * *table;
    }
    return norms;
}

static listener *listener_new(const palette *tones, const clip *audio, double top_hertz)
{
    listener *self = g_new(listener, 1);
    *self = (listener){
        tones,
        audio,
        HEARING_RATE / tones->chip->frame_rate,
        .short_ripple_size =
            (unsigned)MIN(SHORT_RIPPLE_SIZE, top_hertz * SHORT_SIZE / HEARING_RATE),
        .long_ripple_size = (unsigned)MIN(LONG_RIPPLE_SIZE, top_hertz * LONG_SIZE / HEARING_RATE),
        .products = g_new(float, tones->count),
    };
    lens_init(&self->short_lens, SHORT_SIZE, SHORT_WINDOW_FRAMES * self->frame_length);
    lens_init(&self->long_lens, LONG_SIZE, LONG_SIZE);
    lens_init(&self->partials_lens, PARTIALS_SIZE, PARTIALS_SIZE);
    self->short_norms = find_norms(tones, tones->short_ripples, self->short_ripple_size);
    self->long_norms = find_norms(tones, tones->long_ripples, self->long_ripple_size);
    return self;
}

static void listener_free(listener *self)
{
    spectrum_free(self->short_lens.transform);
    spectrum_free(self->long_lens.transform);
    spectrum_free(self->partials_lens.transform);
    g_free(self->short_norms);
    g_free(self->long_norms);
    g_free(self->products);
    g_free(self);
}

// A frame in which one note gives way to the next has no period, but is not heard as noise.
static void bridge_note_changes(analysis *self)
{
    enum { LONGEST_CHANGE = 2 }; // in frames
    for (unsigned gap = 1; gap <= LONGEST_CHANGE; gap++) {
        for (unsigned first = 0; first + gap + 1 < self->count; first++) {
            analysed_frame *before = &self->frames[first];
            float around = MIN(before->tonality, before[gap + 1].tonality);
            for (unsigned i = 1; i <= gap; i++)
                before[i].tonality = MAX(before[i].tonality, around);
        }
    }
}

analysis *analysis_new(const palette *tones, const clip *audio, double top_hertz)
{
    listener *ear = listener_new(tones, audio, top_hertz);
    double length = ear->frame_length, start = audio->loop_end ? 0 : align_frames(ear);
    analysis *self = g_new(analysis, 1);
    *self = (analysis){tones, .loop_start = TONAL_NO_LOOP,
                       .count = (unsigned)MAX(1, ceil(((double)audio->frames - start) / length))};
    if (audio->loop_end) {
        double looped = (double)(audio->loop_end - audio->loop_start);
        self->loop_start = (int)lround((double)audio->loop_start / length);
        self->count = (unsigned)(self->loop_start + MAX(1, lround(looped / length)));
    }
    self->frames = g_new(analysed_frame, self->count);
    for (unsigned i = 0; i < self->count; i++)
        self->frames[i] = analyse_frame(ear, start + i * length, true);
    bridge_note_changes(self);
    listener_free(ear);
    return self;
}

void analysis_free(analysis *self)
{
    for (unsigned i = 0; i < self->count; i++)
        frame_clear(&self->frames[i]);
    g_free(self->frames);
    g_free(self);
}
