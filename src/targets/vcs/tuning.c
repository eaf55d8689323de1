#include "targets/vcs/tuning.h"

#include "base/note_names.h"
#include "targets/vcs/tuning_search.h"

#include <math.h>

typedef enum tuning_method { NEAREST, SEARCH, ALTERNATE } tuning_method;
static const char *const METHODS[] = {"nearest", "search", "alternate"};

enum {
    OCTAVE = 12,
    OCTAVE_CENTS = 1200,
    NEARLY_SQUARE = 3,
    CONCERT_HERTZ = 440,
    HIGHEST_BASS = 52
};

// A buzz fills the gaps between the low pure tones, and is too harsh for a melody unless it must.
typedef enum palette_kind { FOR_PLAIN, FOR_TREBLE, FOR_BASS, FOR_BUZZ, PALETTE_COUNT } palette_kind;
static const vcs_palette PALETTES[PALETTE_COUNT] = {
    [FOR_PLAIN] = {4, {{4, 0}, {12, 0}, {6, NEARLY_SQUARE}, {14, NEARLY_SQUARE}}},
    [FOR_TREBLE] = {5, {{4, 0}, {12, 0}, {6, NEARLY_SQUARE}, {14, NEARLY_SQUARE + 1}, {1, 22}}},
    [FOR_BASS] = {5, {{4, 0}, {12, 0}, {6, 0}, {14, 1}, {1, 2}}},
    [FOR_BUZZ] = {1, {{1, 0}}},
};

struct vcs_tuner {
    const vcs_reader *in;
    tuning_method method;
    vcs_palette palettes[PALETTE_COUNT];
    GArray *tones[PALETTE_COUNT]; // tia_tone
    tuning_problem problem;
    tuning_result result;
    double nearest_error; // of intervals, with the nearest tones in the written key
};

static vcs_tuning nearest_to(const vcs_tuner *tuner, palette_kind kind, double cents)
{
    return vcs_nearest_pitch(&tuner->palettes[kind], note_to_hertz(cents / CENTS_PER_SEMITONE),
                             tuner->in->timing);
}

static vcs_tuning nearest_for(const vcs_tuner *tuner, const tuning_pitch *pitch, int semitones)
{
    return nearest_to(tuner, pitch->is_buzz ? FOR_BUZZ : FOR_PLAIN,
                      pitch->cents + semitones * CENTS_PER_SEMITONE);
}

static tuning_result choose_nearest(const vcs_tuner *tuner)
{
    tuning_result result = tuning_result_new(&tuner->problem);
    for (unsigned i = 0; i < tuner->problem.pitches->len; i++) {
        const tuning_pitch *pitch = tuning_pitch_at(&tuner->problem, i);
        vcs_tuning nearest = nearest_for(tuner, pitch, 0);
        tia_tone tone = {pitch->cents + nearest.cents, nearest.audc, .audf = nearest.audf};
        result.choices[i] = (tuning_choice){tone, .error = nearest.cents};
    }
    result.interval_error = tuning_interval_error(&tuner->problem, result.choices);
    return result;
}

static void offer_tones(vcs_tuner *tuner)
{
    for (palette_kind kind = 0; kind < PALETTE_COUNT; kind++) {
        const vcs_palette *usual = &PALETTES[kind];
        tuner->palettes[kind] = kind == FOR_BUZZ ? *usual : vcs_read_palette(tuner->in, *usual);
        tuner->tones[kind] =
            tia_tones(&tuner->palettes[kind], tuner->in->timing, tuner->method == ALTERNATE);
    }
    for (unsigned i = 0; i < tuner->problem.pitches->len; i++) {
        tuning_pitch *pitch = tuning_pitch_at(&tuner->problem, i);
        const tuning_group *group = tuning_group_at(&tuner->problem, pitch->group);
        bool is_bass = group->is_movable ? group->is_bass : pitch->key <= HIGHEST_BASS;
        pitch->cents = pitch->key * CENTS_PER_SEMITONE + tuner->in->cents;
        pitch->tones = tuner->tones[pitch->is_buzz ? FOR_BUZZ : is_bass ? FOR_BASS : FOR_TREBLE];
    }
}

// Where lines can change octave by themselves, half an octave each way reaches every key.
static tuning_shifts shifts_allowed(const vcs_tuner *tuner, const tuning_keys *keys)
{
    enum { STEP = 4, HALF_SEMITONE = CENTS_PER_SEMITONE / 2 };
    double reach = tuner->problem.tune->is_reduced ? OCTAVE_CENTS / 2 : OCTAVE_CENTS;
    double detune =
        GIVEN(keys->reference) ? OCTAVE_CENTS * log2(keys->reference.value / CONCERT_HERTZ) : 0;
    double slack = GIVEN(keys->reference) ? 0 : HALF_SEMITONE - HALF_SEMITONE % STEP;
    if (GIVEN(keys->transpose))
        return (tuning_shifts){keys->transpose.value + detune, slack, STEP};
    return (tuning_shifts){detune, reach, GIVEN(keys->reference) ? CENTS_PER_SEMITONE : STEP};
}

static tuning_method read_method(const tuning_keys *keys, const tonal_tune *tune, diagnostics *diag)
{
    const source_span *pinned =
        GIVEN(keys->transpose) ? &keys->transpose.from : &keys->reference.from;
    if (fmod(keys->transpose.value, CENTS_PER_SEMITONE) != 0)
        report_error(diag, keys->transpose.from.at,
                     "'transpose' takes whole semitones, such as -3st; for less, set 'reference'");
    if (GIVEN(keys->method) && keys->method.value == NEAREST && pinned->text)
        report_error(diag, pinned->at,
                     "'nearest' keeps the written pitch; use 'pitch' in place of '%s'",
                     pinned->name);
    if (GIVEN(keys->method))
        return (tuning_method)keys->method.value;
    return tune->is_imported || pinned->text ? SEARCH : NEAREST;
}

// A tune whose own key already suits the TIA was probably written for it.
static bool is_in_tune(const vcs_tuner *tuner)
{
    enum { MEAN_CENTS = 12, WORST_CENTS = 25 };
    bool is_near = tuner->nearest_error <= MEAN_CENTS;
    for (unsigned i = 0; i < tuner->problem.pitches->len; i++)
        is_near &= fabs(tuner->result.choices[i].error) <= WORST_CENTS;
    return is_near;
}

vcs_tuner *vcs_tuner_new(const vcs_reader *in, const tonal_tune *tune)
{
    const tuning_keys *keys = &in->model->keys.tuning;
    vcs_tuner *tuner = g_new0(vcs_tuner, 1);
    tuner->in = in;
    tuner->method = read_method(keys, tune, in->diag);
    tuning_problem_init(&tuner->problem, tune);
    offer_tones(tuner);
    tuner->result = choose_nearest(tuner);
    tuner->nearest_error = tuner->result.interval_error;
    if (tuner->method != NEAREST && (GIVEN(*keys) || tune->is_reduced || !is_in_tune(tuner))) {
        tuning_result_clear(&tuner->result);
        tuner->result = tuning_search(&tuner->problem, shifts_allowed(tuner, keys));
    }
    return tuner;
}

void vcs_tuner_free(vcs_tuner *tuner)
{
    for (palette_kind kind = 0; kind < PALETTE_COUNT; kind++)
        g_array_unref(tuner->tones[kind]);
    tuning_problem_clear(&tuner->problem);
    tuning_result_clear(&tuner->result);
    g_free(tuner);
}

vcs_frame vcs_tuner_tone(const vcs_tuner *tuner, const tonal_note *note, chip_state state,
                         unsigned frame)
{
    const tuning_result *result = &tuner->result;
    bool is_buzz = state.wave == CHIP_BUZZ;
    double semitones = state.cents / CENTS_PER_SEMITONE;
    bool is_between = semitones != round(semitones) && !note->chord_size;
    int key = is_between ? note->key : (int)lround(semitones);
    int group = tuning_group_of(&tuner->problem, note);
    int index = group < 0 ? -1 : tuning_pitch_of(&tuner->problem, group, key, is_buzz);
    if (index >= 0) {
        // Vibrato and slides move the divider of the note's own tone, so that the timbre holds.
        tia_tone own = result->choices[index].tone;
        long divisor = lround((own.audf + 1) / exp2((semitones - key) / OCTAVE));
        if (own.alternates && fabs(semitones - key) < 0.5)
            divisor = own.audf + 1 + frame % 2;
        if (divisor >= 1 && divisor <= TIA_MOST_AUDF + 1)
            return (vcs_frame){own.audc, (uint8_t)(divisor - 1), 0};
    }
    double moved = result->shift + (group < 0 ? 0 : result->group_octaves[group] * OCTAVE_CENTS);
    vcs_tuning nearest =
        nearest_to(tuner, is_buzz ? FOR_BUZZ : FOR_PLAIN, state.cents + tuner->in->cents + moved);
    return (vcs_frame){nearest.audc, nearest.audf, 0};
}

static double worst_cents_transposed(const vcs_tuner *tuner, int semitones)
{
    double worst = 0;
    for (unsigned i = 0; i < tuner->problem.pitches->len; i++)
        worst = fmax(
            worst, fabs(nearest_for(tuner, tuning_pitch_at(&tuner->problem, i), semitones).cents));
    return worst;
}

static char *advise(const vcs_tuner *tuner)
{
    if (tuner->method != NEAREST)
        return g_strdup(tuner->method == SEARCH ? "'tuning: alternate' may come nearer"
                                                : "choose another note, or another 'transpose'");
    int best = 0;
    for (int shift = -OCTAVE; shift <= OCTAVE; shift++) {
        if (worst_cents_transposed(tuner, shift) < worst_cents_transposed(tuner, best))
            best = shift;
    }
    if (!best)
        return g_strdup("choose another note, or other waveforms with 'audc'");
    return g_strdup_printf("transposed by %+d semitones, no note would be more than %.0f out, and "
                           "'tuning: search' finds the best key",
                           best, worst_cents_transposed(tuner, best));
}

// An imported song was not written for the TIA, so a few such notes are left to its report.
static void warn_of_worst(const vcs_tuner *tuner)
{
    enum { WARNING_CENTS = 50, IMPORTED_CENTS = 100 };
    const tuning_choice *choices = tuner->result.choices;
    double worst = tuner->problem.tune->is_imported ? IMPORTED_CENTS : WARNING_CENTS;
    int found = -1;
    for (unsigned i = 0; i < tuner->problem.pitches->len; i++) {
        if (fabs(choices[i].error) > worst) {
            worst = fabs(choices[i].error);
            found = (int)i;
        }
    }
    if (found < 0)
        return;
    g_autofree char *advice = advise(tuner);
    tonal_warn(tuner->problem.tune, tuning_pitch_at(&tuner->problem, (unsigned)found)->first,
               "the TIA plays this note %+.0f cents out of tune; %s", choices[found].error, advice);
}

static int by_note(const void *a, const void *b)
{
    const vcs_tuning *first = a, *second = b;
    return first->note != second->note   ? first->note - second->note
           : first->audc != second->audc ? first->audc - second->audc
           : first->audf != second->audf ? first->audf - second->audf
                                         : first->alternates - second->alternates;
}

static void list_notes(const vcs_tuner *tuner, GArray *tunings)
{
    for (unsigned i = 0; i < tuner->problem.pitches->len; i++) {
        const tuning_choice *choice = &tuner->result.choices[i];
        vcs_tuning tuning = {tuning_pitch_at(&tuner->problem, i)->key + OCTAVE * choice->octaves,
                             choice->tone.audc, choice->tone.audf, choice->error,
                             choice->tone.alternates};
        if (!g_array_binary_search(tunings, &tuning, by_note, NULL))
            g_array_sort(g_array_append_val(tunings, tuning), by_note);
    }
}

static double to_tenths(double value)
{
    return round(10 * value) / 10;
}

void vcs_tuner_describe(const vcs_tuner *tuner, vcs_sound *sound)
{
    const tuning_keys *keys = &tuner->in->model->keys.tuning;
    const tuning_result *result = &tuner->result;
    list_notes(tuner, sound->tunings);
    warn_of_worst(tuner);
    json_t *moves = json_array();
    for (unsigned i = 0; i < tuner->problem.groups->len; i++) {
        const tuning_group *group = tuning_group_at(&tuner->problem, i);
        if (result->group_octaves[i])
            json_array_append_new(moves,
                                  json_pack("{s:i, s:b, s:i}", "source", group->track + 1, "bass",
                                            group->is_bass, "octave", result->group_octaves[i]));
    }
    double detune = GIVEN(keys->reference)
                        ? OCTAVE_CENTS * log2(keys->reference.value / CONCERT_HERTZ)
                        : remainder(result->shift, CENTS_PER_SEMITONE);
    sound->tuning =
        json_pack("{s:s, s:i, s:f, s:f, s:f, s:o}", "method", METHODS[tuner->method], "transpose",
                  (int)lround((result->shift - detune) / CENTS_PER_SEMITONE), "reference",
                  to_tenths(CONCERT_HERTZ * exp2(detune / OCTAVE_CENTS)), "interval-error",
                  to_tenths(result->interval_error), "nearest-error",
                  to_tenths(tuner->nearest_error), "moved", moves);
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

void vcs_report_tuning(GString *text, json_t *entry, json_t *tuning)
{
    if (!tuning)
        return;
    json_object_set(entry, "tuning", tuning);
    const char *method = json_string_value(json_object_get(tuning, "method"));
    if (g_str_equal(method, METHODS[NEAREST]))
        return;
    g_string_append_printf(
        text,
        "    tuning '%s': %+.0f semitones, A4 at %.1f Hz; intervals are %.0f cents "
        "out, against %.0f as written\n",
        method, number_at(tuning, "transpose"), number_at(tuning, "reference"),
        number_at(tuning, "interval-error"), number_at(tuning, "nearest-error"));
    const json_t *moves = json_object_get(tuning, "moved");
    for (size_t i = 0; i < json_array_size(moves); i++) {
        const json_t *move = json_array_get(moves, i);
        g_string_append_printf(text, "%s#%.0f%s %+.0f",
                               i ? ", " : "    octaves moved again: ", number_at(move, "source"),
                               json_is_true(json_object_get(move, "bass")) ? " in the bass" : "",
                               number_at(move, "octave"));
    }
    g_string_append(text, json_array_size(moves) ? "\n" : "");
}
