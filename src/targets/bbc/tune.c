// Gives a tune's notes their channels and times, and chooses the player for them.
#include "targets/bbc/tune.h"

#include "music/built_in.h"
#include "targets/bbc/basic.h"
#include "targets/bbc/sources.h"

#include <math.h>

enum { MOST_STRIKES = 500000, MOST_TICKS = SCORE_MOST_SECONDS * BBC_TICK_HERTZ };

typedef struct tune_planner {
    bbc_tune *tune;
    unsigned first_channel, channel_count;
    unsigned channels[BBC_CHANNELS]; // of each part
    double ring_seconds;             // 0 keeps each part to its own channel
    unsigned played;
    long shift; // ticks to add to the tune's times, in later passes of a loop
} tune_planner;

long bbc_tick_at(double ticks)
{
    static const double OVER_HALF = 0.5 + 1.0 / 256; // as runtime/bbc/sequence.s rounds
    return (long)floor(ticks + OVER_HALF);
}

static long tick_of(double seconds)
{
    return bbc_tick_at(seconds * BBC_TICK_HERTZ);
}

int bbc_settled_semitone(const bbc_sound *sound, const tonal_note *note)
{
    const chip_column *pitch = &note->table->pitch;
    double cents = sound->cents + (pitch->count ? pitch->rows[pitch->count - 1] : 0);
    return note->key + (int)lround(cents / CENTS_PER_SEMITONE) - BBC_LOWEST_NOTE;
}

int bbc_octaves_to_range(bbc_tune *tune, const tonal_note *note, int semitone)
{
    int octaves = 0;
    while (semitone + BBC_OCTAVE * octaves < 0)
        octaves++;
    while (semitone + BBC_OCTAVE * octaves >= BBC_SEMITONES)
        octaves--;
    if (octaves && !tune->has_warned_of_range) {
        tune->has_warned_of_range = true;
        tonal_warn(tune->music, note,
                   "the BBC Micro plays B2 to D8%s, so this note and any like it move by octaves; "
                   "transpose its voice to keep its shape",
                   tune->clocks_noise ? ", and lower in only one voice" : "");
    }
    return octaves;
}

// How much a note would lose by not being played through the noise.
static double need_for_noise(const bbc_sound *sound, const tonal_note *note)
{
    static const double PASSING = 0.01;
    const chip_table *table = note->table;
    double need = bbc_settled_semitone(sound, note) < 0;
    for (unsigned row = 0; row < table->wave.count; row++) {
        if (table->wave.rows[row] >= CHIP_BUZZ)
            need = fmax(need, row + 1 == table->wave.count ? 1 : PASSING);
    }
    return need * (note->end - note->start);
}

// Only channel 1 can clock the noise, so the part that needs that most goes first.
static void give_out_channels(tune_planner *plan, bool may_use_noise)
{
    const tonal_tune *music = plan->tune->music;
    double needs[BBC_CHANNELS] = {0};
    for (unsigned i = 0; i < music->notes->len && may_use_noise; i++)
        needs[tonal_note_at(music, i)->part] +=
            need_for_noise(plan->tune->sound, tonal_note_at(music, i));
    unsigned first = 0;
    for (unsigned part = 1; part < music->part_count; part++)
        first = needs[part] > needs[first] ? part : first;
    plan->tune->clocks_noise = needs[first] > 0;
    for (unsigned part = 0; part < music->part_count; part++)
        plan->channels[part] = plan->first_channel + (part == first ? 0 : part + (part < first));
}

static bool is_held_across(const tonal_note *note, long tick)
{
    return !note->table->is_drum && tick_of(note->start) < tick && tick_of(note->end) > tick;
}

static void add_strike(tune_planner *plan, bbc_strike strike)
{
    tonal_note *note = &strike.note;
    if (note->table->is_drum) {
        strike.channel = BBC_NOISE_CHANNEL;
    } else if (plan->ring_seconds > 0) {
        strike.channel = plan->first_channel + plan->played++ % plan->channel_count;
        note->end = fmax(note->end, note->start + plan->ring_seconds);
        note->is_released = true;
    } else {
        strike.channel = plan->channels[note->part];
    }
    strike.at += (double)plan->shift;
    g_array_append_val(plan->tune->strikes, strike);
}

typedef struct pass {
    long start, end;
    long cut;           // where notes are released, if they have not been
    bool is_after_jump; // notes that are held across `start` are struck there
} pass;

static void add_strikes(tune_planner *plan, const GArray *notes, pass span)
{
    for (unsigned i = 0; i < notes->len; i++) {
        const tonal_note *note = &g_array_index(notes, tonal_note, i);
        bbc_strike strike = {*note, .at = note->start * BBC_TICK_HERTZ,
                             .runs_into_next = !note->is_released};
        if (!note->table->is_drum && tick_of(note->end) >= span.cut) {
            strike.note.end = fmin(note->end, (double)span.cut / BBC_TICK_HERTZ);
            strike.note.is_released = true;
        }
        if (span.is_after_jump && is_held_across(note, span.start)) {
            strike.note.end -= ((double)span.start - strike.at) / BBC_TICK_HERTZ;
            strike.at = (double)span.start;
        }
        if (bbc_tick_at(strike.at) >= span.start && bbc_tick_at(strike.at) < span.end)
            add_strike(plan, strike);
    }
}

static void add_pass(tune_planner *plan, pass span)
{
    add_strikes(plan, plan->tune->music->notes, span);
    add_strikes(plan, plan->tune->music->drums, span);
}

// False if the passes of a counted loop are too many.
static bool write_out_loop(tune_planner *plan, tonal_loop loop, long length)
{
    bbc_tune *tune = plan->tune;
    bool is_endless = loop.start != TONAL_NO_LOOP && !loop.passes, starts_in_note = false;
    long start = MAX(loop.start, 0), cut = is_endless || loop.passes > 1 ? loop.end : G_MAXLONG;
    for (unsigned i = 0; i < tune->music->notes->len; i++)
        starts_in_note |= is_held_across(tonal_note_at(tune->music, i), start);
    // The first pass then differs from the rest, since it strikes that note earlier.
    int passes_before_last = is_endless ? starts_in_note : loop.passes - 1;

    add_pass(plan, (pass){0, start, cut, false});
    for (int done = 0; done < passes_before_last; done++) {
        add_pass(plan, (pass){start, loop.end, cut, done > 0});
        plan->shift += loop.end - start;
        if (!is_endless && (tune->strikes->len > MOST_STRIKES || plan->shift > MOST_TICKS))
            return false;
    }
    long end = is_endless ? loop.end : G_MAXLONG;
    add_pass(plan, (pass){start, end, end, passes_before_last > 0});
    tune->loop_tick = is_endless ? start + plan->shift : -1;
    tune->end_tick = (is_endless ? loop.end : length) + plan->shift;
    return tune->end_tick <= MOST_TICKS;
}

// The first note that SOUND statements cannot play as it is written, or NULL.
static const tonal_note *first_rich_note(const tonal_tune *music)
{
    for (unsigned i = 0; i < music->notes->len; i++) {
        if (!tonal_is_plain(tonal_note_at(music, i)) || !tonal_note_at(music, i)->is_steady)
            return tonal_note_at(music, i);
    }
    return music->drums->len ? tonal_drum_at(music, 0) : NULL;
}

static bool check_statements_suffice(const bbc_tune *tune, const tonal_note *rich)
{
    const sound_keys *keys = &tune->sound->model->keys;
    const char *cause = tune->bank->settings.uses_osword ? "driver: mos" : "instrument";
    if (!tune->music->notes->len)
        return report_error(tune->diag, GIVEN(keys->notes) ? keys->notes.from.at : keys->from.at,
                            "this tune has only drums, which '%s' does not play; remove that",
                            cause);
    if (rich)
        tonal_warn(tune->music, rich,
                   "with '%s' each note is one SOUND statement, so the tune has no instruments, "
                   "arpeggios, drums or changes of level in a note; remove that to hear them",
                   cause);
    return true;
}

static bool read_envelopes(const bbc_bank *bank, const source_span *listing,
                           bbc_envelope_set *envelopes, diagnostics *diag)
{
    if (listing->text && find_chip_table(bank->proj->instruments, listing->text))
        return report_error(diag, listing->at,
                            "this key takes ENVELOPE lines; to choose '%s', write instrument=%s in "
                            "the tune's notes",
                            listing->text, listing->text);
    bbc_read_envelopes(listing, envelopes, diag);
    return true;
}

void bbc_compile_tune(bbc_bank *bank, bbc_sound *sound, diagnostics *diag)
{
    const sound_keys *keys = &sound->model->keys;
    range_key channels = keys->bbc_channels;
    bool takes_all = channels.first < 1;
    g_autoptr(GArray) strikes = g_array_new(false, false, sizeof(bbc_strike));
    bbc_tune tune = {bank, sound, .diag = diag, .strikes = strikes};
    tune_planner plan = {
        .tune = &tune,
        .first_channel = takes_all ? 1 : channels.first,
        .channel_count = takes_all ? BBC_CHANNELS - 1 : channels.last - channels.first + 1,
        .ring_seconds = keys->ring.value,
    };
    sound->kind = BBC_TUNE;
    bbc_envelope_set envelopes = {0};
    if (!read_envelopes(bank, &keys->instrument.from, &envelopes, diag))
        return;
    g_autoptr(tonal_tune) music =
        tonal_tune_read(bank->proj, sound->model, plan.channel_count, diag);
    if (!music)
        return;
    tune.music = music;
    const tonal_note *rich = first_rich_note(music);
    bool needs_statements = bank->settings.uses_osword || GIVEN(keys->instrument);
    if (needs_statements && !check_statements_suffice(&tune, rich))
        return;
    give_out_channels(&plan, !needs_statements && plan.ring_seconds == 0 &&
                                 plan.first_channel == BBC_NOISE_CLOCK_CHANNEL);

    int length = tonal_tune_frames(music, BBC_TICK_HERTZ);
    tonal_loop loop = tonal_loop_of(sound->model, (tonal_rates){BBC_COUNT_HERTZ, BBC_TICK_HERTZ},
                                    length, tonal_tune_loop(music, BBC_TICK_HERTZ), diag);
    if (!write_out_loop(&plan, loop, length)) {
        report_error(diag, sound->source->at,
                     "'%s' has over 2 hours or 500,000 notes; let it loop without a 'loop-count', "
                     "in place of long repeats",
                     sound->source->name);
        return;
    }
    sound->is_endless = tune.loop_tick >= 0;
    sound->seconds = (double)tune.end_tick / BBC_TICK_HERTZ;
    if (!needs_statements && (rich || tune.clocks_noise))
        bbc_write_sequence(&tune);
    else
        bbc_write_tune_script(&tune, &envelopes);
}
