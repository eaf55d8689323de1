// Takes a song's lines, and shares the chip's channels among them.
#include "targets/tonal/arranger/parts.h"

#include <math.h>

typedef struct reducer {
    draft *self;
    const choices *chosen;
    GArray *lines[ROLE_COUNT];
    score *out;
} reducer;

// A chord that is over before an arpeggio could go round it is its top note.
static void thin_chords(const reducer *in, GArray *line)
{
    static const double SHORTEST_SECONDS = 0.11;
    unsigned kept = 0;
    for (unsigned i = 0, next; i < line->len; i = next) {
        next = line_next(line, i);
        const line_note *note = line_at(line, i);
        bool is_brief =
            note->end - note->start < pulses_in(&in->self->beats, note->start, SHORTEST_SECONDS);
        for (unsigned k = is_brief || !in->chosen->has_arpeggios ? next - 1 : i; k < next; k++)
            *line_at(line, kept++) = *line_at(line, k);
    }
    g_array_set_size(line, kept);
}

// An arpeggio is clearest within an octave, and there a song's chords have few shapes.
static void close_chords(GArray *line)
{
    for (unsigned i = 0, next; i < line->len; i = next) {
        next = line_next(line, i);
        for (unsigned k = i; k < next; k++) {
            int below = line_at(line, next - 1)->key - line_at(line, k)->key;
            line_at(line, k)->key += below / OCTAVE * OCTAVE;
        }
    }
}

static void simplify(const reducer *in, role each)
{
    static const struct {
        simplicity from;
        double likeness;
    } REPEATS[ROLE_COUNT] = {
        {NO_DRUMS, 0.75}, {EVEN_BACKING, 0.7}, {EVEN_BACKING, 0.6}, {EVEN_DRUMS, 0.55}};
    simplicity simple = in->chosen->simple;
    if (each == ROLE_BASS && simple >= BASS_ON_BEATS)
        thin_line(in->lines[each], PULSES_A_BEAT);
    if (simple >= REPEATS[each].from)
        repeat_like_bars(in->self, in->lines[each], REPEATS[each].likeness);
}

static void shape_line(const reducer *in, role each)
{
    static const double LEGATO_SECONDS = 0.07, SIMPLE_LEGATO_SECONDS = 0.5;
    const role_choices *own = &in->chosen->roles[each];
    GArray *line = in->lines[each];
    simplify(in, each);
    tidy_lengths(in->self, line,
                 in->chosen->simple >= NO_HARMONY ? SIMPLE_LEGATO_SECONDS : LEGATO_SECONDS);
    thin_chords(in, line);
    close_chords(line);
    for (unsigned i = 0; own->has_octave && i < line->len; i++)
        line_at(line, i)->key += own->octave * OCTAVE;
    if (!own->has_octave)
        fold_octaves(in->self, line, in->chosen->ranges[each]);
}

// What the keys name is taken first. Otherwise the bass is, since it is the easiest to be sure of.
static void take_lines(reducer *in)
{
    static const role ORDER[] = {ROLE_BASS, ROLE_MELODY, ROLE_HARMONY};
    const choices *chosen = in->chosen;
    for (int is_named = 1; is_named >= 0; is_named--) {
        for (size_t i = 0; i < G_N_ELEMENTS(ORDER); i++) {
            source_choice sources = chosen->roles[ORDER[i]].sources;
            if ((sources != NULL) == is_named)
                in->lines[ORDER[i]] = take_line(in->self, ORDER[i], sources);
        }
    }
    in->lines[ROLE_DRUMS] =
        take_drums(in->self, chosen->roles[ROLE_DRUMS].sources, chosen->simple >= EVEN_BACKING);
    if (chosen->simple >= NO_HARMONY)
        g_array_set_size(in->lines[ROLE_HARMONY], 0);
    if (chosen->simple >= NO_DRUMS || chosen->is_plain)
        g_array_set_size(in->lines[ROLE_DRUMS], 0);
    simplify(in, ROLE_DRUMS);
    for (role each = 0; each < ROLE_DRUMS; each++)
        shape_line(in, each);
}

// Moves to `part` those of a line's notes that start in its long rests.
static void fill_rests(const reducer *in, GArray *part, GArray *line)
{
    static const double LONG_SECONDS = 1.4;
    g_autoptr(GArray) own = g_array_copy(part);
    g_array_set_size(part, 0);
    unsigned kept = 0, next = 0;
    for (unsigned i = 0; i <= own->len; i++) {
        int from = i ? line_at(own, i - 1)->end : 0;
        int to = i < own->len ? line_at(own, i)->start : in->self->length;
        bool is_long = !own->len || to - from >= pulses_in(&in->self->beats, from, LONG_SECONDS);
        for (; next < line->len && line_at(line, next)->start < to; next++) {
            line_note note = *line_at(line, next);
            note.end = MIN(note.end, to);
            if (is_long && note.start >= from)
                g_array_append_val(part, note);
            else
                *line_at(line, kept++) = *line_at(line, next);
        }
        g_array_append_vals(part, line_at(own, MIN(i, own->len)), i < own->len);
    }
    g_array_set_size(line, kept);
}

// A note that is much softer than its source's others stays so.
static double level_of(const reducer *in, const line_note *note)
{
    static const double SOFT_DB = -9, SOFTENED_DB = -6;
    bool is_soft = note->origin->decibels < note->origin->from->decibels + SOFT_DB &&
                   in->chosen->simple == FULL_DETAIL && note->played_as != ROLE_DRUMS;
    return fmin(0, in->chosen->balance[note->played_as] +
                       in->chosen->roles[note->played_as].decibels) +
           is_soft * SOFTENED_DB;
}

// An instrument that swells would lose a quick note, and blur a repeated one.
static const chip_table *table_of(const reducer *in, const line_note *note)
{
    static const double SLOW_SECONDS = 0.05;
    const chip_table *table = table_for(in->self, in->chosen, note->origin, note->played_as);
    bool is_given = note->origin->from->table || in->chosen->roles[note->played_as].table;
    double attack = pulses_in(&in->self->beats, note->start, table->envelope.attack);
    if (is_given || table->envelope.attack < SLOW_SECONDS || note->end - note->start > 4 * attack)
        return table;
    return built_in_table("reed");
}

static void add_note(const reducer *in, const line_note *note, unsigned part)
{
    note_state state = {(uint32_t)note->start, pow(10, level_of(in, note) / 20),
                        .pitch = note->key * CENTS_PER_SEMITONE};
    score_note *added =
        add_arranged_note(in->out, table_of(in, note), &state, note->origin, note->played_as);
    added->release = (uint32_t)note->end;
    added->part = part;
    in->out->part_count = MAX(in->out->part_count, part + 1);
}

// Where drums share a channel, only the main ones interrupt its notes.
static void add_drums(const reducer *in, const GArray *shared, unsigned part)
{
    const GArray *hits = in->lines[ROLE_DRUMS];
    for (unsigned i = 0, next = 0; i < hits->len; i++) {
        const line_note *hit = line_at(hits, i);
        while (next < shared->len && line_at(shared, next)->end <= hit->start)
            next++;
        const line_note *under = next < shared->len ? line_at(shared, next) : NULL;
        bool is_free = !under || under->start > hit->start;
        if (is_free || (is_main_drum(hit) && under->played_as != ROLE_MELODY))
            add_note(in, hit, part);
    }
}

static void copy_time(const draft *self, score *out)
{
    const beat_map *beats = &self->beats;
    for (int pulse = 0; pulse < self->length; pulse += PULSES_A_BEAT) {
        // Rounded, so that beats of one tempo come out the same.
        double seconds =
            seconds_at_pulse(beats, pulse + PULSES_A_BEAT) - seconds_at_pulse(beats, pulse);
        score_set_tempo(out, (uint32_t)pulse, round(seconds * 1e9) / 1e9 / PULSES_A_BEAT);
        score_add_cue(out, (uint32_t)pulse, CUE_BEAT);
    }
    out->length = (uint32_t)self->length;
    out->loop_start = (uint32_t)lround(pulse_at_tick(beats, self->song->loop_start));
    out->loop_end = (uint32_t)lround(pulse_at_tick(beats, self->song->loop_end));
}

void reduce(draft *self, const choices *chosen, score *out)
{
    reducer in = {self, chosen, .out = out};
    take_lines(&in);
    copy_time(self, out);
    // A line that has no channel plays in the others' rests, and the melody's last.
    unsigned parts = MIN(chosen->channels, ROLE_DRUMS);
    for (role each = parts; each < ROLE_DRUMS; each++) {
        for (unsigned part = parts; part-- > 0;)
            fill_rests(&in, in.lines[part], in.lines[each]);
    }
    for (unsigned part = 0; part < parts; part++) {
        for (unsigned i = 0, own = out->part_count; i < in.lines[part]->len; i++)
            add_note(&in, line_at(in.lines[part], i), own);
    }
    g_autoptr(GArray) silence = line_new();
    if (chosen->has_drum_channel)
        add_drums(&in, silence, 0);
    else if (out->part_count < parts)
        add_drums(&in, silence, out->part_count);
    else
        add_drums(&in, in.lines[parts - 1], parts - 1);
    for (role each = 0; each < ROLE_COUNT; each++)
        g_array_unref(in.lines[each]);
}
