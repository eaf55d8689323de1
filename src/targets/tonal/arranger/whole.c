// A song that has no more notes at once than the chip has channels.
#include "targets/tonal/arranger/parts.h"

#include <math.h>

enum { HIGHEST_KEY = 108 };

// One of the score's notes, for as long as it is heard.
typedef struct span {
    draft_note *first;
    uint32_t start, end;
    int lowest_key;
    unsigned part;
} span;

static span *span_at(const GArray *spans, unsigned index)
{
    return &g_array_index(spans, span, index);
}

static int by_start(const void *a, const void *b)
{
    const span *first = a, *second = b;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->first->written > second->first->written) -
           (first->first->written < second->first->written);
}

static GArray *find_spans(const draft *self, uint32_t length)
{
    GArray *spans = g_array_new(false, false, sizeof(span));
    g_autofree unsigned *places = g_new0(unsigned, self->song->notes->len);
    for (unsigned i = 0; i < self->sources->len; i++) {
        const source *from = source_at(self, i);
        for (unsigned k = 0; !from->is_drums && !from->is_omitted && k < from->notes->len; k++) {
            draft_note *note = draft_note_at(from, k);
            unsigned *place = &places[note->written - score_note_at(self->song, 0)];
            if (note->start_tick >= length)
                continue;
            if (!*place)
                *place = g_array_append_val(spans, ((span){note, .start = note->start_tick,
                                                           .lowest_key = note->key}))
                             ->len;
            span *own = span_at(spans, *place - 1);
            own->lowest_key = MIN(own->lowest_key, note->key);
            own->start = MIN(own->start, note->start_tick);
            own->end = MIN(length, MAX(own->end, note->end_tick));
        }
    }
    g_array_sort(spans, by_start);
    return spans;
}

// A keyboard player lifts one key just after pressing the next, and means one line of notes.
static bool can_follow(const score *song, const span *earlier, const span *note)
{
    static const double LEGATO_SECONDS = 0.03;
    return earlier && earlier->start < note->start &&
           score_seconds(song, earlier->end) <= score_seconds(song, note->start) + LEGATO_SECONDS;
}

// A source keeps its part if it can. Returns `channels` if every part is busy.
static unsigned choose_part(const score *song, span *const *latest, unsigned used,
                            unsigned channels, const span *note)
{
    unsigned best = used;
    for (unsigned part = 0; part < used; part++) {
        if (!can_follow(song, latest[part], note))
            continue;
        if (latest[part]->first->from == note->first->from)
            return part;
        if (used == channels && (best == channels || latest[part]->end < latest[best]->end))
            best = part;
    }
    return best;
}

// A note then rings on, under a pedal, until its part is wanted.
static bool share_out(const score *song, GArray *spans, unsigned channels, uint32_t length,
                      unsigned *used)
{
    g_autofree span **latest = g_new0(span *, channels);
    for (unsigned i = 0; i < spans->len; i++) {
        span *note = span_at(spans, i);
        note->part = choose_part(song, latest, *used, channels, note);
        if (note->part == channels)
            return false;
        latest[note->part] = note;
        *used = MAX(*used, note->part + 1);
    }
    memset(latest, 0, channels * sizeof(span *));
    for (unsigned i = spans->len; i-- > 0;) {
        span *note = span_at(spans, i);
        const score_note *written = note->first->written;
        uint32_t end = written->instrument.sample ? note->end : written->end;
        note->end = MIN(end, latest[note->part] ? latest[note->part]->start : length);
        latest[note->part] = note;
    }
    return true;
}

static int sounding_pulses(const source *from)
{
    int pulses = 0;
    for (unsigned i = 0; i < from->notes->len; i++)
        pulses += draft_note_at(from, i)->end - draft_note_at(from, i)->start;
    return pulses;
}

// The highest source, passing over the bass and those that are seldom heard if there is another.
static const source *find_melody(const draft *self, const role *roles)
{
    enum { SELDOM = 6 }; // sounds for less than one part in this many of the song
    const source *top = NULL;
    int best = G_MININT;
    for (unsigned i = 0; i < self->sources->len; i++) {
        const source *from = source_at(self, i);
        bool is_likely = roles[i] != ROLE_BASS && sounding_pulses(from) >= self->length / SELDOM;
        int rating = from->middle_key + is_likely * HIGHEST_KEY;
        if (!from->is_drums && !from->is_omitted && rating > best) {
            top = from;
            best = rating;
        }
    }
    return top;
}

// Here a role only names a source, for the report and the keys.
static role *choose_roles(const draft *self)
{
    enum { HIGHEST_BASS = 55 };
    role *roles = g_new(role, self->sources->len);
    const source *bottom = NULL;
    for (unsigned i = 0; i < self->sources->len; i++) {
        const source *from = source_at(self, i);
        roles[i] = ROLE_HARMONY;
        if (from->is_drums || from->is_omitted)
            continue;
        bottom = !bottom || from->middle_key < bottom->middle_key ? from : bottom;
    }
    if (bottom && bottom->middle_key <= HIGHEST_BASS)
        roles[bottom->index] = ROLE_BASS;
    const source *top = find_melody(self, roles);
    if (top)
        roles[top->index] = ROLE_MELODY;
    return roles;
}

static double loudest_gain(const GArray *spans)
{
    double loudest = 0;
    for (unsigned i = 0; i < spans->len; i++) {
        const score_note *written = span_at(spans, i)->first->written;
        for (unsigned k = 0; k < written->states->len; k++)
            loudest = fmax(loudest, note_state_gain(note_state_at(written, k)));
    }
    return loudest;
}

typedef struct copier {
    const draft *self;
    const choices *chosen;
    double full_gain;
    bool has_bass;
    unsigned low_part; // the one that may go below the chip's tones
    score *out;
} copier;

// In octaves. A source that lies below the chip's tones makes way for the bass, and then any note
// that is still out of range moves by itself.
static int octave_of(const copier *in, const span *note, role played_as)
{
    const choices *chosen = in->chosen;
    const role_choices *own = &chosen->roles[played_as];
    if (own->has_octave)
        return own->octave;
    int below = chosen->lowest_tone - note->first->from->middle_key;
    int octave =
        below > 0 && in->has_bass && played_as != ROLE_BASS ? (below + OCTAVE / 2) / OCTAVE + 1 : 0;
    int lowest = note->part == in->low_part ? chosen->lowest_key : chosen->lowest_tone;
    while (note->lowest_key + octave * OCTAVE < lowest)
        octave++;
    while (note->first->key + octave * OCTAVE > HIGHEST_KEY &&
           note->lowest_key + (octave - 1) * OCTAVE >= lowest)
        octave--;
    return octave;
}

static unsigned find_low_part(const GArray *spans, const choices *chosen)
{
    g_autofree double *ticks = g_new0(double, chosen->channels);
    unsigned best = 0;
    for (unsigned i = 0; i < spans->len; i++) {
        const span *note = span_at(spans, i);
        ticks[note->part] += note->lowest_key < chosen->lowest_tone ? note->end - note->start : 0;
        best = ticks[note->part] > ticks[best] ? note->part : best;
    }
    return best;
}

static void copy_note(const copier *in, const span *note, role played_as)
{
    static const double SILENT = 0.004;
    const score_note *written = note->first->written;
    const role_choices *own = &in->chosen->roles[played_as];
    const chip_table *table = table_for(in->self, in->chosen, note->first, played_as);
    int octave = octave_of(in, note, played_as);
    double scale = pow(10, own->decibels / 20) / in->full_gain;
    score_note *copy = NULL;
    for (unsigned i = 0; i < written->states->len; i++) {
        note_state state = *note_state_at(written, i);
        if (state.tick >= note->end)
            break;
        if (i + 1 < written->states->len && note_state_at(written, i + 1)->tick <= note->start)
            continue;
        state = (note_state){MAX(state.tick, note->start), fmin(1, scale * note_state_gain(&state)),
                             .pitch = state.pitch + note->first->cents +
                                      octave * OCTAVE * CENTS_PER_SEMITONE};
        if (state.left < SILENT * pow(10, own->decibels / 20)) {
            if (copy)
                copy->release = state.tick;
            copy = NULL;
        } else if (copy) {
            note_set_state(copy, &state);
        } else {
            copy = add_arranged_note(in->out, table, &state, note->first, played_as);
            copy->release = note->end;
            copy->part = note->part;
        }
    }
}

// A part with a rest at `tick`, or else that of the lowest note, if it can spare a moment. Returns
// `channels` if there is none. `next` has each part's first note that has not ended.
static unsigned part_for_drum(const copier *in, const GArray *spans, const unsigned *next,
                              uint32_t tick, bool may_interrupt)
{
    static const double COVERED_SECONDS = 0.05, HEARD_SECONDS = 0.05;
    const score *song = in->self->song;
    double now = score_seconds(song, tick);
    const span *lowest = NULL;
    for (unsigned part = in->chosen->channels; part-- > 0;) {
        const span *note = next[part] < spans->len ? span_at(spans, next[part]) : NULL;
        if (!note || score_seconds(song, note->start) >= now + COVERED_SECONDS)
            return part;
        lowest = !lowest || note->first->key < lowest->first->key ? note : lowest;
    }
    bool can_spare =
        lowest && score_seconds(song, lowest->end) - now >= COVERED_SECONDS + HEARD_SECONDS;
    return may_interrupt && can_spare ? lowest->part : in->chosen->channels;
}

static void add_drums(const copier *in, draft *self, const GArray *spans)
{
    const role_choices *own = &in->chosen->roles[ROLE_DRUMS];
    g_autoptr(GArray) hits = take_drums(self, own->sources, false);
    g_autofree unsigned *next = g_new0(unsigned, in->chosen->channels);
    for (unsigned i = 0; i < hits->len; i++) {
        draft_note *note = line_at(hits, i)->origin;
        for (unsigned part = 0; part < in->chosen->channels; part++) {
            while (next[part] < spans->len && (span_at(spans, next[part])->part != part ||
                                               span_at(spans, next[part])->end <= note->start_tick))
                next[part]++;
        }
        unsigned part =
            in->chosen->has_drum_channel
                ? 0
                : part_for_drum(in, spans, next, note->start_tick, is_main_drum(line_at(hits, i)));
        if (part == in->chosen->channels || note->start_tick >= in->out->length)
            continue;
        note_state state = {note->start_tick, .left = pow(10, own->decibels / 20)};
        score_note *hit = add_arranged_note(in->out, table_for(self, in->chosen, note, ROLE_DRUMS),
                                            &state, note, ROLE_DRUMS);
        hit->release = hit->start + 1;
        hit->part = part;
        in->out->part_count = MAX(in->out->part_count, part + 1);
    }
}

static uint32_t length_in_ticks(const draft *self)
{
    double seconds = seconds_at_pulse(&self->beats, self->length);
    return self->is_cut ? MAX(1, score_tick_at(self->song, seconds)) : self->song->length;
}

bool fits_channels(const draft *self, unsigned channels)
{
    g_autoptr(GArray) spans = find_spans(self, length_in_ticks(self));
    return share_out(self->song, spans, channels, length_in_ticks(self), &(unsigned){0});
}

void keep_whole(draft *self, const choices *chosen, score *out)
{
    const score *song = self->song;
    uint32_t length = length_in_ticks(self);
    g_autoptr(GArray) spans = find_spans(self, length);
    share_out(song, spans, chosen->channels, length, &out->part_count);
    g_array_append_vals(out->tempos, song->tempos->data, song->tempos->len);
    for (unsigned i = 0; i < song->cues->len; i++) {
        const score_cue *cue = &g_array_index(song->cues, score_cue, i);
        if (cue->kind != CUE_MARKER && cue->tick < length)
            score_add_cue(out, cue->tick, cue->kind);
    }
    out->length = length;
    out->loop_start = song->loop_start;
    out->loop_end = song->loop_end;
    g_autofree role *roles = choose_roles(self);
    copier in = {self, chosen, loudest_gain(spans), .low_part = find_low_part(spans, chosen),
                 .out = out};
    for (unsigned i = 0; i < self->sources->len; i++)
        in.has_bass |= roles[i] == ROLE_BASS;
    for (unsigned i = 0; i < spans->len; i++)
        copy_note(&in, span_at(spans, i), roles[span_at(spans, i)->first->from->index]);
    for (unsigned i = 0; i < self->sources->len; i++) {
        const source *from = source_at(self, i);
        for (unsigned k = 0; !from->is_drums && !from->is_omitted && k < from->notes->len; k++) {
            if (draft_note_at(from, k)->start_tick < length)
                draft_note_at(from, k)->played_as = roles[i];
        }
    }
    if (!chosen->is_plain)
        add_drums(&in, self, spans);
}
