#include "music/score.h"

#include <math.h>

static void note_clear(void *note)
{
    g_array_unref(((score_note *)note)->states);
}

score *score_new(void)
{
    score *song = g_new0(score, 1);
    song->notes = g_array_new(false, false, sizeof(score_note));
    g_array_set_clear_func(song->notes, note_clear);
    song->tempos = g_array_new(false, false, sizeof(score_tempo));
    song->cues = g_array_new(false, false, sizeof(score_cue));
    song->track_names = g_ptr_array_new_with_free_func(g_free);
    song->marker_names = g_ptr_array_new_with_free_func(g_free);
    song->program_names = g_ptr_array_new_with_free_func(g_free);
    song->ignored = g_ptr_array_new_with_free_func(g_free);
    return song;
}

void score_free(score *song)
{
    g_array_unref(song->notes);
    g_array_unref(song->tempos);
    g_array_unref(song->cues);
    g_ptr_array_unref(song->track_names);
    g_ptr_array_unref(song->marker_names);
    g_ptr_array_unref(song->program_names);
    g_ptr_array_unref(song->ignored);
    g_bytes_unref(song->file);
    g_free(song);
}

position score_note_position(const score *song, const score_note *note)
{
    return song->text.text ? span_position_at(&song->text, note->offset) : song->text.at;
}

// The last tempo that starts no later than `tick` and no later than `seconds`.
static const score_tempo *tempo_by(const score *song, uint32_t tick, double seconds)
{
    const score_tempo *tempos = &g_array_index(song->tempos, score_tempo, 0);
    unsigned low = 0, high = song->tempos->len;
    while (high - low > 1) {
        unsigned middle = (low + high) / 2;
        if (tempos[middle].tick <= tick && tempos[middle].seconds <= seconds)
            low = middle;
        else
            high = middle;
    }
    return &tempos[low];
}

double score_seconds(const score *song, uint32_t tick)
{
    if (tick == SCORE_NEVER)
        return INFINITY;
    const score_tempo *tempo = tempo_by(song, tick, INFINITY);
    return tempo->seconds + (tick - tempo->tick) * tempo->tick_seconds;
}

uint32_t score_tick_at(const score *song, double seconds)
{
    static const double ROUNDING = 1e-6;
    const score_tempo *tempo = tempo_by(song, SCORE_NEVER, seconds);
    double tick = tempo->tick + ceil((seconds - tempo->seconds) / tempo->tick_seconds - ROUNDING);
    return (uint32_t)CLAMP(tick, 0, SCORE_NEVER);
}

void score_set_tempo(score *song, uint32_t tick, double tick_seconds)
{
    score_tempo tempo = {.tick = tick, .tick_seconds = tick_seconds};
    if (song->tempos->len) {
        score_tempo *last = &g_array_index(song->tempos, score_tempo, song->tempos->len - 1);
        if (last->tick == tick)
            last->tick_seconds = tick_seconds;
        if (last->tick_seconds == tick_seconds)
            return;
        tempo.seconds = score_seconds(song, tick);
    }
    g_array_append_val(song->tempos, tempo);
}

void score_add_cue(score *song, uint32_t tick, cue_kind kind)
{
    score_cue cue = {.tick = tick, .kind = kind};
    g_array_append_val(song->cues, cue);
}

void score_add_marker(score *song, uint32_t tick, const char *name)
{
    score_cue cue = {.tick = tick, .kind = CUE_MARKER, .marker = song->marker_names->len};
    guint earlier;
    if (cue.marker == SCORE_MOST_MARKERS) {
        score_ignore(song, "markers after the first %d", SCORE_MOST_MARKERS);
        return;
    }
    if (g_ptr_array_find_with_equal_func(song->marker_names, name, g_str_equal, &earlier))
        cue.marker = earlier;
    else
        g_ptr_array_add(song->marker_names, g_strdup(name));
    g_array_append_val(song->cues, cue);
}

void score_ignore(score *song, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *phrase = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(song->ignored, phrase, g_str_equal, NULL))
        g_ptr_array_add(song->ignored, g_steal_pointer(&phrase));
}

score_note *score_add_note(score *song, instrument played, const note_state *first)
{
    score_note note = {
        .instrument = played,
        .start = first->tick,
        .key_up = SCORE_NEVER,
        .release = SCORE_NEVER,
        .end = SCORE_NEVER,
        .states = g_array_new(false, false, sizeof(note_state)),
    };
    g_array_append_val(note.states, *first);
    g_array_append_val(song->notes, note);
    return score_note_at(song, song->notes->len - 1);
}

void note_set_state(score_note *note, const note_state *state)
{
    note_state *last = note_state_at(note, note->states->len - 1);
    if (state->tick <= last->tick) {
        uint32_t tick = last->tick;
        *last = *state;
        last->tick = tick;
    } else if (state->left != last->left || state->right != last->right ||
               state->pitch != last->pitch || state->vibrato_cents != last->vibrato_cents) {
        g_array_append_val(note->states, *state);
    }
}

void note_cut(score_note *note, uint32_t tick)
{
    if (tick < note->end) {
        note->end = tick;
        note->is_cut = true;
    }
}

double note_state_gain(const note_state *state)
{
    return hypot(state->left, state->right);
}

static double frames_per_second(const score_note *note, const note_state *state)
{
    return note->instrument.sample->rate * exp2(note_sample_cents(note, state) / 1200);
}

const note_state *note_state_on(const score_note *note, uint32_t tick)
{
    unsigned index = 0;
    while (index + 1 < note->states->len && note_state_at(note, index + 1)->tick <= tick)
        index++;
    return note_state_at(note, index);
}

double score_note_level(const score *song, const score_note *note, uint32_t tick)
{
    const note_state *state = note_state_on(note, tick);
    double start = score_seconds(song, note->start), time = score_seconds(song, tick) - start;
    double held = score_seconds(song, note->release) - start;
    // A note that is still rising counts at the level that it is about to reach.
    double amplitude = envelope_amplitude(&note->instrument.shape,
                                          fmax(time, note->instrument.shape.attack), held);
    return note_state_gain(state) * amplitude *
           instrument_sample_level_at(note->instrument.sample,
                                      time * frames_per_second(note, state));
}

static double note_peak(const score_note *note)
{
    double gain = 0;
    for (unsigned i = 0; i < note->states->len; i++)
        gain = fmax(gain, note_state_gain(note_state_at(note, i)));
    return note->instrument.sample ? gain * note->instrument.sample->peak : 0;
}

// When a sample with no loop runs out.
static double sample_end(const score *song, const score_note *note)
{
    double frames = note->instrument.sample->length;
    for (unsigned i = 0;; i++) {
        const note_state *state = note_state_at(note, i);
        double from = score_seconds(song, state->tick), speed = frames_per_second(note, state);
        uint32_t until = i + 1 < note->states->len ? state[1].tick : SCORE_NEVER;
        double played = (score_seconds(song, until) - from) * speed;
        if (played >= frames)
            return from + frames / speed;
        frames -= played;
    }
}

static void end_note(const score *song, score_note *note, double floor)
{
    double start = score_seconds(song, note->start);
    double held = score_seconds(song, note->release) - start;
    double silent =
        start + envelope_time_to_fall(&note->instrument.shape, floor / note_peak(note), held);
    if (!instrument_sample_loops(note->instrument.sample))
        silent = fmin(silent, sample_end(song, note));
    static const double SHORTEST_SECONDS = 0.021; // a driver may run only 50 times a second
    uint32_t end = score_tick_at(song, fmax(silent, start + SHORTEST_SECONDS));
    if (end <= note->end) {
        note->end = end;
        note->is_cut = false;
    }
    if (note->release >= note->end)
        note->release = SCORE_NEVER;
    unsigned count = 1;
    while (count < note->states->len && note_state_at(note, count)->tick < note->end)
        count++;
    g_array_set_size(note->states, count);
}

static void record_use(const score *song, const score_note *note)
{
    double seconds = score_seconds(song, note->end) - score_seconds(song, note->start);
    double highest = -INFINITY;
    for (unsigned i = 0; i < note->states->len; i++) {
        const note_state *state = note_state_at(note, i);
        highest = fmax(highest, note_sample_cents(note, state) + fabs(state->vibrato_cents));
    }
    static const double LEAST_ENERGY = 1e-12;
    double level =
        note_peak(note) * envelope_amplitude(&note->instrument.shape, seconds / 4, INFINITY);
    double energy = fmax(level * level * seconds, LEAST_ENERGY);
    double cents = note_sample_cents(note, note_state_at(note, 0));
    instrument_sample *played = note->instrument.sample;
    played->energy += energy;
    played->cents_sum += energy * cents;
    played->seconds_sum += energy * seconds;
    played->lowest_cents = fmin(played->lowest_cents, cents);
    played->highest_cents = fmax(played->highest_cents, highest);
    played->frames_played =
        fmax(played->frames_played, seconds * played->rate * exp2(highest / 1200));
}

static int by_start(const void *a, const void *b)
{
    const score_note *first = a, *second = b;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (int)first->part - (int)second->part;
}

int compare_ticks(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

void score_finish(score *song)
{
    static const double INAUDIBLE = 0.002; // 54 dB below the loudest note
    double floor = 0;
    for (unsigned i = 0; i < song->notes->len; i++)
        floor = fmax(floor, note_peak(score_note_at(song, i)) * INAUDIBLE);
    for (unsigned i = 0; i < song->notes->len; i++) {
        score_note *note = score_note_at(song, i);
        if (note->end <= note->start || (note->instrument.sample && note_peak(note) <= floor)) {
            if (note->end > note->start && note_peak(note) > 0)
                score_ignore(song, "notes that are 54 dB below its loudest");
            note->start = SCORE_NEVER;
        } else if (note->instrument.sample) {
            end_note(song, note, floor);
            record_use(song, note);
        } else {
            note->end = MIN(note->end, note->release);
        }
    }
    g_array_sort(song->notes, by_start);
    unsigned count = song->notes->len;
    while (count && score_note_at(song, count - 1)->start == SCORE_NEVER)
        count--;
    g_array_set_size(song->notes, count);
    g_array_sort(song->cues, compare_ticks);
    if (!song->has_loop)
        song->loop_end = song->length;
}
