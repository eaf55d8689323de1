#include "targets/bbc/basic.h"

#include "basic/run.h"
#include "targets/tonal/loop.h"

#include <string.h>

static bbc_envelope envelope_of(const basic_envelope *given)
{
    bbc_envelope envelope;
    G_STATIC_ASSERT(sizeof envelope == sizeof given->bytes);
    memcpy(&envelope, given->bytes, sizeof envelope);
    return envelope;
}

void bbc_read_envelopes(const source_span *listing, bbc_envelope_set *set, diagnostics *diag)
{
    if (!listing->text)
        return;
    g_autoptr(basic_program) program = basic_program_from_text(listing);
    g_auto(basic_performance) performance = {0};
    if (!basic_run(program, &(source_span){0}, (basic_timing){0}, &performance, diag))
        return;
    if (performance.notes->len)
        basic_report(program, g_array_index(performance.notes, basic_note, 0).place, true, diag,
                     "'%s' takes only ENVELOPE; put SOUND under a sound's 'basic'", listing->name);
    for (unsigned number = 1; number <= BBC_ENVELOPE_NUMBERS; number++) {
        set->is_defined[number] = performance.envelopes[number].is_defined;
        set->envelopes[number] = envelope_of(&performance.envelopes[number]);
    }
}

static basic_program *load_program(project *proj, const sound_keys *keys, diagnostics *diag)
{
    if (GIVEN(keys->disc_program) &&
        (GIVEN(keys->basic) || !basic_is_disc_image(keys->file.items[0].from.text)))
        report_no_effect(diag, false, keys->disc_program.from, "a listing that is not on a disc",
                         "remove it");
    if (GIVEN(keys->basic))
        return basic_program_from_text(&keys->basic.from);
    if (keys->file.count > 1)
        report_error(diag, keys->file.from.at, "a listing has no variants; give one file");
    source_span file = keys->file.items[0].from;
    const char *path = project_input_path(proj, file, diag);
    return path ? basic_program_load(path, &keys->disc_program.from, file.at, diag) : NULL;
}

static bool lacks_envelope(const bbc_bank *bank, const basic_note *note)
{
    return note->amplitude > 0 && !note->envelope.is_defined &&
           !bank->shared.is_defined[note->amplitude];
}

// The MOS plays such a note with an envelope of zeros, which never makes it any louder.
static void check_envelopes(const bbc_bank *bank, const basic_program *program, const GArray *notes,
                            diagnostics *diag)
{
    const basic_note *lacking[BBC_ENVELOPE_NUMBERS + 1] = {0};
    bool is_heard = false;
    for (unsigned i = notes->len; i-- > 0;) {
        const basic_note *note = &g_array_index(notes, basic_note, i);
        if (lacks_envelope(bank, note))
            lacking[note->amplitude] = note;
        else
            is_heard |= note->amplitude != 0;
    }
    for (int number = 1; number <= BBC_ENVELOPE_NUMBERS; number++) {
        if (lacking[number])
            basic_report(program, lacking[number]->place, !is_heard, diag,
                         "envelope %d is not defined; add its ENVELOPE line here or under the bbc "
                         "block's 'envelopes', or write -%d for a steady level",
                         number, MIN(number, BBC_LOUDEST));
    }
}

static bbc_note note_of(bbc_bank *bank, const basic_note *given, double decibels)
{
    bbc_note note = {.channel = given->channel,
                     .sync = given->sync,
                     .flush = given->flush,
                     .hold = given->hold,
                     .pitch = given->pitch,
                     .duration = given->duration,
                     .tick = given->tick};
    if (given->amplitude <= 0) {
        note.voice_index = bbc_soften((unsigned)-given->amplitude, decibels);
        return note;
    }
    bbc_envelope envelope = given->envelope.is_defined ? envelope_of(&given->envelope)
                                                       : bank->shared.envelopes[given->amplitude];
    note.voice = BBC_ENVELOPE;
    note.voice_index = bbc_bank_add_envelope(bank, envelope, decibels);
    return note;
}

// A loop that is beyond the sound processor is left to the player of timed listings.
static basic_timing timing_for(const sound_keys *keys)
{
    enum { LONGEST_WAIT = UINT8_MAX * BBC_TICK_HERTZ / BBC_COUNT_HERTZ };
    basic_timing timing = {.keeps_times = tonal_wants_loop(keys)};
    bool is_any = GIVEN(keys->bbc_channels) && keys->bbc_channels.first == ANY_CHANNEL;
    if (timing.keeps_times && !GIVEN(keys->repeat) && !GIVEN(keys->sweep) && !is_any)
        timing.from_ticks =
            keys->loop_count.value && keys->loop_count.value <= UINT8_MAX ? LONGEST_WAIT : 1;
    return timing;
}

void bbc_read_basic(bbc_bank *bank, bbc_sound *sound, diagnostics *diag)
{
    const sound_keys *keys = &sound->model->keys;
    g_autoptr(basic_program) program = load_program(bank->proj, keys, diag);
    g_auto(basic_performance) performance = {0};
    if (!program || !basic_run(program, &keys->run.from, timing_for(keys), &performance, diag))
        return;
    const GArray *notes = performance.notes;
    if (notes->len == 0 && GIVEN(keys->run))
        report_error(diag, keys->run.from.at,
                     "this reaches no SOUND statement; choose other lines, or first set any "
                     "variable that turns the game's sound on");
    else if (notes->len == 0)
        report_error(diag, GIVEN(keys->basic) ? keys->basic.from.at : keys->file.from.at,
                     "'%s' has no SOUND statement that is run; add one, such as SOUND 1,-15,53,20, "
                     "or name a procedure with 'run'",
                     sound->source->name);
    check_envelopes(bank, program, notes, diag);
    // Past the limit, which the caller reports, comparing envelopes would only take long.
    for (unsigned i = 0; i < notes->len && bank->envelopes->len <= BBC_MOST_ENVELOPES; i++) {
        bbc_note note = note_of(bank, &g_array_index(notes, basic_note, i), sound->decibels);
        g_array_append_val(sound->notes, note);
    }
    sound->listing_ticks = performance.is_timed ? performance.ticks : 0;
}
