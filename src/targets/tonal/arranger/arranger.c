#include "targets/tonal/arranger.h"

#include "targets/tonal/arranger/parts.h"
#include "targets/tonal/arranger/report.h"

score_note *add_arranged_note(score *out, const chip_table *table, const note_state *state,
                              draft_note *origin, role played_as)
{
    score_note *note = score_add_note(out, instrument_of_table(table), state);
    note->track = origin->from->index;
    note->program = played_as;
    note->key = (unsigned)origin->key;
    origin->played_as = played_as;
    return note;
}

static score *empty_score_for(const draft *self)
{
    score *out = score_new();
    out->text.at = self->song->text.at;
    out->has_absolute_levels = true;
    out->has_loop = self->song->has_loop;
    for (unsigned i = 0; i < self->sources->len; i++)
        g_ptr_array_add(out->track_names, g_strdup(source_at(self, i)->name));
    return out;
}

// Returns whether to reduce the song. One that fits the channels gives way only after all others
// have, and a jingle would save too little.
static bool choose_simplicity(const draft *self, const machine_sound *sound, choices *chosen)
{
    static const double JINGLE_SECONDS = 8;
    const whole_key *given = &sound->keys.arrange.simplify;
    bool fits = !chosen->chooses_notes && fits_channels(self, chosen->channels);
    int squeeze = (int)sound->fit->squeeze - (fits ? SIMPLEST + 1 : 0);
    if (fits && score_seconds(self->song, self->song->length) < JINGLE_SECONDS)
        squeeze = -1;
    chosen->simple = (simplicity)(GIVEN(*given) ? given->value : CLAMP(squeeze, 0, SIMPLEST));
    return !fits || (GIVEN(*given) ? given->value > 0 : squeeze >= 0);
}

static void finish(score *out)
{
    out->loop_end = MIN(out->loop_end, out->length);
    if (out->loop_start >= out->loop_end)
        out->loop_start = 0;
    score_finish(out);
    g_autofree const score_note **before = g_new0(const score_note *, out->part_count);
    for (unsigned i = 0; i < out->notes->len; i++) {
        score_note *note = score_note_at(out, i);
        if (note->instrument.is_drum)
            continue;
        if (before[note->part] && note->instrument.table->slide.is_from_before)
            note->instrument.cents_before =
                note_state_at(before[note->part], 0)->pitch - note_state_at(note, 0)->pitch;
        before[note->part] = note;
    }
}

static score *arrange_draft(tonal_tune *tune, draft *self, const machine_sound *sound,
                            choices *chosen)
{
    tune->is_imported = true;
    tune->is_reduced = choose_simplicity(self, sound, chosen);
    score *out = empty_score_for(self);
    (tune->is_reduced ? reduce : keep_whole)(self, chosen, out);
    finish(out);
    unsigned counts[ROLE_COUNT] = {0};
    tune->free_parts = tune->is_reduced ? ~0U : 0;
    for (unsigned i = 0; i < out->notes->len; i++) {
        const score_note *note = score_note_at(out, i);
        counts[note->program]++;
        if (chosen->roles[note->program].has_octave)
            tune->free_parts &= ~(1U << note->part);
    }
    choices_warn_of_idle(chosen, sound, counts, tune->is_reduced, tune->diag);
    json_decref(sound->fit->report);
    sound->fit->report = describe_arrangement(self, chosen, out, !tune->is_reduced);
    return out;
}

static bool has_note_before_cut(const draft *self)
{
    for (unsigned i = 0; i < self->sources->len; i++) {
        if (source_find(source_at(self, i), self->length) > 0)
            return true;
    }
    return false;
}

void arrange(tonal_tune *tune, const machine_sound *sound, unsigned channels,
             const import_request *request)
{
    g_autoptr(score) song = g_steal_pointer(&tune->song);
    g_autoptr(draft) self = draft_new(song, grid_step(sound, tune->diag));
    g_auto(choices) chosen = {0};
    if (!choices_read(&chosen, self, sound, channels, request))
        return;
    g_autoptr(score) out = arrange_draft(tune, self, sound, &chosen);
    if (out->notes->len)
        tune->song = g_steal_pointer(&out);
    else if (GIVEN(sound->keys.arrange.length) && !has_note_before_cut(self))
        report_error(tune->diag, sound->keys.arrange.length.from.at,
                     "the song has no notes in the bars that end by then; give a longer 'length'");
    else
        report_error(
            tune->diag, song->text.at,
            "the song has no notes left for the chip to play; check what 'arrange' leaves "
            "out, 'map' any sound effect to an instrument, or give this machine its own 'notes'");
}

bool is_arranged_bass(const score_note *note)
{
    return note->program == ROLE_BASS;
}
