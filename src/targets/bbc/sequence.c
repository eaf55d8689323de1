// Turns each channel's notes into a track of operations.
#include "targets/bbc/sequence.h"

#include <math.h>

// Times are in 65,536ths of a tick, as the player counts them.
enum { TICK = 1 << 16, FIRST_FRACTION = 0x8100, LONGEST_WAIT = 250, HOLD_TICKS = 200 };
enum { UNKNOWN = -1, LONGEST_TAIL_TICKS = 130 * BBC_TICK_HERTZ };

typedef struct track_writer {
    const bbc_sequence *sequence;
    token_table *tokens;
    GArray *line;
    // Lengths with fractions keep to the beat in bytes that repeat. Whole ones are shorter to
    // write.
    bool has_fractions;
    int64_t now;
    long release_tick; // of the note that is sounding
    long settings[BBC_OP_VOLUME + 1];
} track_writer;

static void forget_settings(track_writer *out)
{
    for (size_t i = 0; i < G_N_ELEMENTS(out->settings); i++)
        out->settings[i] = UNKNOWN;
}

static void set(track_writer *out, bbc_op op, unsigned value)
{
    if (out->settings[op] == (long)value)
        return;
    out->settings[op] = value;
    bbc_append_op(out->tokens, out->line, op == BBC_OP_VOLUME ? op + value : op,
                  op == BBC_OP_VOLUME ? 0 : value);
}

static void set_note(track_writer *out, const bbc_played_note *note)
{
    const bbc_sequence *sequence = out->sequence;
    set(out, BBC_OP_LEVELS, bbc_first_row(sequence->levels, note->levels) | note->release << 16);
    set(out, BBC_OP_PITCHES, bbc_first_row(sequence->pitches, note->pitches));
    set(out, BBC_OP_VOLUME, note->volume);
    long last = sequence->tune->loop_tick < 0 ? G_MAXLONG : sequence->tune->end_tick;
    out->release_tick = note->held ? MIN(out->now / TICK + note->held, last) : G_MAXLONG;
}

// Strikes `note`, or if that is NULL holds the last, and waits for `step`.
static void write_event(track_writer *out, const bbc_played_note *note, int64_t step)
{
    if (note)
        set_note(out, note);
    long tick = out->now / TICK, wait = (out->now + step) / TICK - tick;
    set(out, BBC_OP_LENGTH, (unsigned)(step / TICK));
    set(out, BBC_OP_FRACTION, (unsigned)(step % TICK));
    if (out->release_tick > tick || out->settings[BBC_OP_GATE] == UNKNOWN) {
        bool is_due = out->release_tick > tick && out->release_tick - tick <= wait;
        set(out, BBC_OP_GATE, is_due ? (unsigned)(out->release_tick - tick) : 0);
    }
    bbc_append_op(out->tokens, out->line, note ? BBC_OP_NOTE + note->key : BBC_OP_HOLD, 0);
    out->now += step;
}

static void write_span(track_writer *out, const bbc_played_note *note, int64_t step)
{
    for (; step > (int64_t)LONGEST_WAIT * TICK; step -= (int64_t)HOLD_TICKS * TICK, note = NULL)
        write_event(out, note, (int64_t)HOLD_TICKS * TICK);
    write_event(out, note, step);
}

// The length as it is written, unless the roundings of those before would put it on the wrong tick.
static int64_t step_between(const track_writer *out, double from, double to)
{
    long tick = bbc_tick_at(to);
    if (!out->has_fractions)
        return (int64_t)(tick - out->now / TICK) * TICK;
    int64_t step = llround((to - from) * TICK);
    if ((out->now + step) / TICK == tick)
        return step;
    return CLAMP(llround(to * TICK) + FIRST_FRACTION, (int64_t)tick * TICK,
                 (int64_t)tick * TICK + TICK - 1) -
           out->now;
}

// A loop must end at the very fraction of a tick at which it started.
static void write_line(track_writer *out, const GArray *notes, long start, long end)
{
    int64_t finish = out->now + (int64_t)(end - start) * TICK;
    const bbc_played_note *sounding = NULL;
    double from = (double)start;
    forget_settings(out);
    for (unsigned i = 0; i < notes->len; i++) {
        const bbc_played_note *note = &g_array_index(notes, bbc_played_note, i);
        long tick = bbc_tick_at(note->at);
        if (tick < start || tick >= end)
            continue;
        if (tick > start)
            write_span(out, sounding, step_between(out, from, note->at));
        sounding = note;
        from = tick > start ? note->at : from;
    }
    if (end > start)
        write_span(out, sounding, finish - out->now);
}

static GByteArray *write_tracks(const bbc_sequence *sequence, long end, bool has_fractions)
{
    g_auto(token_table) tokens = token_table_new();
    g_autoptr(GPtrArray) lines = line_list_new();
    long loop = MAX(sequence->tune->loop_tick, 0);
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++) {
        const GArray *notes = sequence->notes[channel];
        track_writer out = {sequence, &tokens, line_list_add(lines), has_fractions,
                            .now = FIRST_FRACTION};
        if (notes->len)
            write_line(&out, notes, 0, loop);
        out.line = line_list_add(lines);
        if (notes->len)
            write_line(&out, notes, loop, end);
    }
    return bbc_pack_sequence(sequence, &tokens, lines);
}

static void play_channel(bbc_sequence *sequence, unsigned channel)
{
    bbc_tune *tune = sequence->tune;
    g_autoptr(GPtrArray) strikes = g_ptr_array_new();
    for (unsigned i = 0; i < tune->strikes->len; i++) {
        if (bbc_strike_at(tune->strikes, i)->channel == channel)
            g_ptr_array_add(strikes, bbc_strike_at(tune->strikes, i));
    }
    bool is_used = strikes->len || (channel == BBC_NOISE_CHANNEL && tune->clocks_noise);
    if (!is_used)
        return;
    tune->sound->tune_channels |= 1u << channel;
    if (!strikes->len || bbc_tick_at(((bbc_strike *)strikes->pdata[0])->at) > 0) {
        bbc_played_note silence = bbc_play_silence(sequence);
        g_array_append_val(sequence->notes[channel], silence);
    }
    for (unsigned i = 0; i < strikes->len; i++) {
        const bbc_strike *strike = strikes->pdata[i];
        long next = i + 1 < strikes->len ? bbc_tick_at(((bbc_strike *)strikes->pdata[i + 1])->at)
                                         : tune->end_tick + LONGEST_TAIL_TICKS;
        if (next > bbc_tick_at(strike->at)) {
            bbc_played_note note =
                bbc_play_strike(sequence, strike, next - bbc_tick_at(strike->at));
            g_array_append_val(sequence->notes[channel], note);
        } else if (!strike->note.is_slurred && !tune->has_warned_of_speed) {
            tune->has_warned_of_speed = true;
            tonal_warn(tune->music, &strike->note,
                       "notes here are shorter than 10 ms, so some are lost; lower the tempo");
        }
    }
}

// A tune that ends lets its last notes die away.
static long last_tick(const bbc_sequence *sequence)
{
    long end = sequence->tune->end_tick;
    for (unsigned channel = 0; channel < BBC_CHANNELS && sequence->tune->loop_tick < 0; channel++) {
        const GArray *notes = sequence->notes[channel];
        const bbc_played_note *last =
            notes->len ? &g_array_index(notes, bbc_played_note, notes->len - 1) : NULL;
        end = last ? MAX(end, bbc_tick_at(last->at) + last->ticks) : end;
    }
    return end;
}

static GByteArray *write_smallest(const bbc_sequence *sequence)
{
    long end = last_tick(sequence);
    sequence->tune->sound->seconds = (double)end / BBC_TICK_HERTZ;
    g_autoptr(GByteArray) whole = write_tracks(sequence, end, false);
    g_autoptr(GByteArray) fine = write_tracks(sequence, end, true);
    return g_byte_array_ref(fine->len < whole->len ? fine : whole);
}

void bbc_write_sequence(bbc_tune *tune)
{
    bbc_sound *sound = tune->sound;
    g_autoptr(bbc_rows) levels = bbc_rows_new(false);
    g_autoptr(bbc_rows) pitches = bbc_rows_new(true);
    bbc_sequence sequence = {tune, levels, .pitches = pitches};
    sound->kind = BBC_SEQUENCE;
    sound->needs |= tune->clocks_noise ? BBC_NEEDS_CLOCKED_NOISE : 0;
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++) {
        sequence.notes[channel] = g_array_new(false, false, sizeof(bbc_played_note));
        play_channel(&sequence, channel);
    }
    if (bbc_rows_settle(levels) && bbc_rows_settle(pitches))
        g_array_append_val(sound->scripts, ((bbc_script){write_smallest(&sequence), -1}));
    else
        report_error(tune->diag, sound->source->at,
                     "the slides and changes of level in '%s' take over 32 KiB; make fewer "
                     "different ones",
                     sound->source->name);
    for (unsigned channel = 0; channel < BBC_CHANNELS; channel++)
        g_array_unref(sequence.notes[channel]);
}
