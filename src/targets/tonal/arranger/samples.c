// Tells a module's drums from its other samples, by their sound, their names and how they are used.
#include "targets/tonal/arranger/draft.h"

#include <math.h>
#include <string.h>

enum { KEYS = 128 };

typedef struct sample_use {
    sample_reading reading; // first, since the table hands out this
    const score_note *first;
    unsigned notes;
    double speed_cents;        // the sum over its notes
    double detune_x, detune_y; // the same of each one's angle between two semitones
} sample_use;

// How many keys an instrument is played on, without those that are rare.
static unsigned count_keys(const unsigned *uses)
{
    enum { RARE = 25 };
    unsigned total = 0, count = 0;
    for (unsigned key = 0; key < KEYS; key++)
        total += uses[key];
    for (unsigned key = 0; key < KEYS; key++)
        count += uses[key] * RARE > total;
    return count;
}

// NULL if the name does not say.
static const char *drum_of_name(const char *name)
{
    static const char *const PATTERNS[][2] = {
        {"snare", "snare|snr|(?<![a-z])sd(?![a-z])"},
        {"clap", "clap"},
        {"kick", "kick|bass.?dr|b.?drum|(?<![a-z])bd(?![a-z])"},
        {"ride", "(?<![a-z])ride(?![a-z])"},
        {"crash", "crash|cymb|splash"},
        {"tom", "(?<![a-z])tom(?![a-su-z])|conga|bongo"},
        {"open-hat", "open.*h[aih]|(hat|hh).*op"},
        {"hat", "hi.?hat|(?<![a-z])(hat|hh)"},
        {"shaker", "shaker|tamb"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(PATTERNS); i++) {
        if (g_regex_match_simple(PATTERNS[i][1], name, G_REGEX_CASELESS, 0))
            return PATTERNS[i][0];
    }
    return NULL;
}

// Until it has fallen by 20 dB for good.
static double ringing_frames(const instrument_sample *sample)
{
    enum { STEP = 64 };
    double peak = 0, last = 0;
    for (uint32_t frame = 0; frame < sample->length; frame += STEP) {
        double level = instrument_sample_level_at(sample, frame);
        peak = fmax(peak, level);
        last = level > peak / 10 ? frame + STEP : last;
    }
    return last;
}

// Half the rate at which its loud part crosses zero: roughly where its energy lies.
static double crossing_hertz(const instrument_sample *sample, double rate)
{
    uint32_t end = MIN(sample->length, (uint32_t)ringing_frames(sample)), crossings = 0;
    double mean = 0;
    for (uint32_t i = 0; i < end; i++)
        mean += sample->frames[i] / (double)end;
    for (uint32_t i = 1; i < end; i++)
        crossings += (sample->frames[i] < mean) != (sample->frames[i - 1] < mean);
    return crossings * rate / 2 / MAX(end, 1);
}

static const char *drum_of_sound(double hertz, double seconds)
{
    if (hertz < 280)
        return "kick";
    if (hertz < 550)
        return "tom";
    if (hertz < 3000)
        return "snare";
    return seconds < 0.15 ? "hat" : seconds < 0.6 ? "open-hat" : "crash";
}

static void read_sample(const score *song, sample_use *use, unsigned keys)
{
    enum { FEW_KEYS = 2, MANY_KEYS = 4, MANY_NOTES = 16, KICK_HERTZ = 200 };
    static const double KICK_SECONDS = 0.3, TAP_SECONDS = 0.6;
    const instrument *played = &use->first->instrument;
    const GPtrArray *names = song->program_names;
    unsigned program = use->first->program;
    double speed = use->speed_cents / use->notes, rate = played->sample->rate * exp2(speed / 1200);
    double hertz = crossing_hertz(played->sample, rate);
    double seconds = ringing_frames(played->sample) / rate;
    bool loops =
        instrument_sample_loops(played->sample) && seconds * rate > played->sample->loop_start;
    const char *named = drum_of_name(program < names->len ? names->pdata[program] : "");
    use->reading.drum = built_in_table(named ? named : drum_of_sound(hertz, seconds));
    use->reading.seconds = loops ? INFINITY : seconds;
    bool is_thud = keys <= FEW_KEYS && hertz < KICK_HERTZ && seconds < KICK_SECONDS;
    bool is_tapped = keys == 1 && use->notes >= MANY_NOTES && seconds < TAP_SECONDS;
    bool is_played_as_tune = keys >= MANY_KEYS || loops || (keys > 1 && seconds > KICK_SECONDS);
    // Chip musicians draw a waveform over some other sample, and leave its name.
    bool is_held_tone = loops && !played->is_drum;
    bool is_name_likely = named && keys <= (is_held_tone ? FEW_KEYS : MANY_KEYS);
    use->reading.is_drum = is_name_likely || (!loops && (is_thud || is_tapped)) ||
                           (played->is_drum && (named || !is_played_as_tune));
    if (use->reading.is_drum)
        return;
    heard_pitch heard =
        hear_pitch(played->sample, rate, played->is_drum ? 0 : played->root + speed);
    use->reading.is_drum = heard.cents == 0;
    use->reading.cents = heard.cents == 0 ? 0 : heard.cents - speed - played->root;
    use->reading.third = heard.third;
}

static double cents_angle(double cents)
{
    return 2 * G_PI * cents / CENTS_PER_SEMITONE;
}

static double detune_of(const sample_use *use)
{
    return atan2(use->detune_y, use->detune_x) + cents_angle(use->reading.cents);
}

// Samples are tuned to each other and seldom to 440 Hz. One that is a quarter tone out must be
// rounded the same way as the rest.
static void tune_together(const GPtrArray *uses)
{
    double x = 0, y = 0;
    for (unsigned i = 0; i < uses->len; i++) {
        const sample_use *use = uses->pdata[i];
        double weight = use->reading.is_drum ? 0 : hypot(use->detune_x, use->detune_y);
        x += weight * cos(detune_of(use));
        y += weight * sin(detune_of(use));
    }
    double common = atan2(y, x);
    for (unsigned i = 0; i < uses->len; i++) {
        sample_use *use = uses->pdata[i];
        double own = common + remainder(detune_of(use) - common, 2 * G_PI);
        use->reading.cents -= own / cents_angle(1);
    }
}

GHashTable *read_samples(const score *song)
{
    GHashTable *by_sample = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) keys_by_program = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    for (unsigned i = 0; i < song->notes->len; i++) {
        const score_note *note = score_note_at(song, i);
        if (!note->instrument.sample)
            continue;
        sample_use *use = g_hash_table_lookup(by_sample, note->instrument.sample);
        unsigned *keys = g_hash_table_lookup(keys_by_program, GUINT_TO_POINTER(note->program));
        if (!use) {
            g_hash_table_insert(by_sample, note->instrument.sample, use = g_new0(sample_use, 1));
            g_ptr_array_add(uses, use);
            use->first = note;
        }
        if (!keys)
            g_hash_table_insert(keys_by_program, GUINT_TO_POINTER(note->program),
                                keys = g_new0(unsigned, KEYS));
        const note_state *state = note_state_at(note, 0);
        double speed = note_sample_cents(note, state);
        keys[(unsigned)lround(speed / CENTS_PER_SEMITONE) % KEYS]++;
        use->notes++;
        use->speed_cents += speed;
        use->detune_x += cos(cents_angle(state->pitch));
        use->detune_y += sin(cents_angle(state->pitch));
    }
    for (unsigned i = 0; i < uses->len; i++) {
        sample_use *use = uses->pdata[i];
        void *program = GUINT_TO_POINTER(use->first->program);
        read_sample(song, use, count_keys(g_hash_table_lookup(keys_by_program, program)));
    }
    tune_together(uses);
    return by_sample;
}
