// A tune as SOUND statements for the sound processor. runtime/bbc/tune.s describes the bytes.
#include "base/bytes.h"
#include "targets/bbc/pitch.h"
#include "targets/bbc/tune.h"
#include "targets/tonal/repeats.h"

#include <math.h>

enum {
    RETURN = 0x3A,
    CALL = 0x3B,
    USE_NOTE = 0x3C,
    SHORTEN_WAIT = USE_NOTE,
    LONGEST_WAIT = RETURN - 1,
    CALL_BYTES = 3,
    CALL_CODE_BYTES = 75, // what the driver grows by
    CHANNEL_SHIFT = 6,
    FURTHEST_CORRECTION = 4,
    CENTS_WORTH_CORRECTING = 10,
    LONGEST_DURATION = BBC_FOREVER - 1,
    TICKS_PER_COUNT = BBC_TICK_HERTZ / BBC_COUNT_HERTZ,
};

// Strikes each note 6 dB above the level that it then holds, so that repeated notes are heard.
static const bbc_envelope DEFAULT_INSTRUMENT = {
    .period = BBC_PITCH_RUNS_ONCE | 1,
    .rate = {127, -2, 0, -16},
    .target = {BBC_HIGHEST_LEVEL, BBC_HIGHEST_LEVEL - 3 * BBC_LEVELS_PER_STEP},
};

typedef struct tune_writer {
    bbc_tune *tune;
    const bbc_envelope_set *envelopes;
    token_table *tokens; // each is its bytes, the first lowest
    GArray *line;
    long now;                      // in ticks, as far as the script has got
    unsigned in_use[BBC_CHANNELS]; // the note that each channel has been told to use, or 0
    long release_at[BBC_CHANNELS]; // for a note that is too long for a duration, or 0
} tune_writer;

static void write_wait(tune_writer *out, long tick)
{
    if (tick > out->now && (tick - out->now) % TICKS_PER_COUNT) {
        out->tune->sound->needs |= BBC_NEEDS_ODD_WAITS;
        token_append(out->tokens, out->line, SHORTEN_WAIT, 1);
        out->now--;
    }
    while (out->now < tick) {
        long counts = MIN((tick - out->now) / TICKS_PER_COUNT, LONGEST_WAIT);
        token_append(out->tokens, out->line, (unsigned)counts, 1);
        out->now += counts * TICKS_PER_COUNT;
    }
}

// Envelope N plays part N, and the lowest-numbered one plays the parts that have none.
static bbc_envelope instrument_for(const tune_writer *out, unsigned part)
{
    if (out->envelopes->is_defined[part + 1])
        return out->envelopes->envelopes[part + 1];
    for (unsigned number = 1; number <= BBC_ENVELOPE_NUMBERS; number++) {
        if (out->envelopes->is_defined[number])
            return out->envelopes->envelopes[number];
    }
    return DEFAULT_INSTRUMENT;
}

static uint8_t duration_of(const bbc_strike *strike)
{
    double beats = (strike->note.end - strike->note.start) * BBC_DURATION_HERTZ;
    // A note that the next one replaces must not start its release just before.
    long whole = lround(beats) + strike->runs_into_next;
    return lround(beats) > LONGEST_DURATION ? BBC_FOREVER
                                            : (uint8_t)CLAMP(whole, 1, LONGEST_DURATION);
}

// The operating system's high notes are flat on channels 2 and 3, and sharp on 1. Returns what to
// add to the semitone's pitch. Each different answer takes a note, so small gains are passed over.
static int correction_for(const bbc_settings *settings, unsigned channel, unsigned semitone,
                          double cents)
{
    double detune = cents - 100 * round(cents / 100);
    int pitch = (int)semitone * BBC_PITCHES_PER_SEMITONE, best = pitch;
    double least = fabs(bbc_cents_above(settings, channel, (unsigned)pitch, semitone) - detune) -
                   CENTS_WORTH_CORRECTING;
    for (int tried = MAX(pitch - FURTHEST_CORRECTION, 0);
         tried <= MIN(pitch + FURTHEST_CORRECTION, BBC_PITCHES - 1); tried++) {
        double error = fabs(bbc_cents_above(settings, channel, (unsigned)tried, semitone) - detune);
        if (error < least) {
            least = error;
            best = tried;
        }
    }
    return best - pitch;
}

// The driver's number for a note of this voice, pitch and duration.
static unsigned note_number(bbc_sound *sound, bbc_note wanted)
{
    for (unsigned i = 0; i < sound->notes->len; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        if (note->voice_index == wanted.voice_index && note->pitch == wanted.pitch &&
            note->duration == wanted.duration && note->hold == wanted.hold)
            return sound->first_note + i;
    }
    g_array_append_val(sound->notes, wanted);
    return sound->first_note + sound->notes->len - 1;
}

static void write_statement(tune_writer *out, unsigned channel, bbc_note wanted, unsigned semitone)
{
    unsigned number = note_number(out->tune->sound, wanted);
    if (out->in_use[channel] != number)
        token_append(out->tokens, out->line, (USE_NOTE + channel) | number << 8, 2);
    out->in_use[channel] = number;
    token_append(out->tokens, out->line, channel << CHANNEL_SHIFT | semitone, 1);
}

// A long note is played for ever, until a dummy note that flushes its channel starts its release.
static void wait_until(tune_writer *out, long tick)
{
    for (;;) {
        unsigned first = 0;
        for (unsigned channel = 1; channel < BBC_CHANNELS; channel++) {
            long due = out->release_at[channel];
            if (due && due <= tick && (!first || due < out->release_at[first]))
                first = channel;
        }
        write_wait(out, first ? out->release_at[first] : tick);
        if (!first)
            return;
        out->release_at[first] = 0;
        write_statement(out, first, (bbc_note){.flush = true, .hold = true, .duration = 1}, 0);
    }
}

static void write_note(tune_writer *out, const bbc_strike *strike)
{
    bbc_sound *sound = out->tune->sound;
    bbc_bank *bank = out->tune->bank;
    const tonal_note *note = &strike->note;
    int semitone = note->key + (int)lround(sound->cents / 100) - BBC_LOWEST_NOTE;
    semitone += BBC_OCTAVE * bbc_octaves_to_range(out->tune, note, semitone);
    bbc_note wanted = {
        .flush = true,
        .voice = BBC_ENVELOPE,
        .voice_index = bbc_bank_add_envelope(bank, instrument_for(out, note->part),
                                             note->decibels + sound->decibels),
        .pitch = (uint8_t)correction_for(&bank->settings, strike->channel, (unsigned)semitone,
                                         sound->cents),
        .duration = duration_of(strike),
    };
    sound->tune_channels |= 1u << strike->channel;
    wait_until(out, bbc_tick_at(strike->at));
    write_statement(out, strike->channel, wanted, (unsigned)semitone);
    out->release_at[strike->channel] = 0;
    if (wanted.duration == BBC_FOREVER) {
        sound->needs |= BBC_NEEDS_LONG_NOTES;
        long end = bbc_tick_at(strike->at + (note->end - note->start) * BBC_TICK_HERTZ);
        out->release_at[strike->channel] = MIN(end, out->tune->end_tick);
    }
}

static void write_notes_between(tune_writer *out, long start, long end)
{
    for (unsigned i = 0; i < out->tune->strikes->len; i++) {
        const bbc_strike *strike = bbc_strike_at(out->tune->strikes, i);
        long tick = bbc_tick_at(strike->at);
        if (strike->channel != BBC_NOISE_CHANNEL && tick >= start && tick < end)
            write_note(out, strike);
    }
}

static void append_call(GByteArray *bytes, unsigned address)
{
    unsigned distance = address - bytes->len;
    append_u8(bytes, CALL);
    append_le16(bytes, distance & UINT16_MAX);
}

static void append_line(GByteArray *bytes, const token_table *tokens, const GArray *line,
                        const unsigned *addresses)
{
    for (unsigned i = 0; i < line->len; i++) {
        unsigned symbol = g_array_index(line, unsigned, i);
        if (symbol >= tokens->values->len) {
            append_call(bytes, addresses[symbol - tokens->values->len]);
            continue;
        }
        for (unsigned k = 0; k < tokens->bytes->data[symbol]; k++)
            append_u8(bytes, g_array_index(tokens->values, unsigned, symbol) >> 8 * k & UINT8_MAX);
    }
}

// `lines` is what comes before the loop, and the loop. Any phrases come first, after a call that
// passes over them and never returns.
static bbc_script pack(const token_table *tokens, const GPtrArray *lines, const GPtrArray *phrases,
                       bool loops)
{
    g_autofree unsigned *addresses = g_new0(unsigned, phrases->len + 1);
    bbc_script script = {g_byte_array_new(), -1};
    // A phrase may call a later one, so a first attempt finds where each lies.
    for (int attempt = 0; attempt < 2 && phrases->len; attempt++) {
        unsigned end = script.bytes->len;
        append_call(g_byte_array_set_size(script.bytes, 0), end);
        for (unsigned i = 0; i < phrases->len; i++) {
            addresses[i] = script.bytes->len;
            append_line(script.bytes, tokens, phrases->pdata[i], addresses);
            append_u8(script.bytes, RETURN);
        }
    }
    append_line(script.bytes, tokens, lines->pdata[0], addresses);
    if (loops)
        script.loop_offset = (int)script.bytes->len;
    append_line(script.bytes, tokens, lines->pdata[1], addresses);
    return script;
}

static bbc_script pack_smallest(bbc_sound *sound, const token_table *tokens, GPtrArray *lines)
{
    static const call_prices PRICES = {BBC_CALL_DEPTH - 1, 0, CALL_BYTES, CALL_BYTES, 1, 1};
    g_autoptr(GPtrArray) none = line_list_new();
    bbc_script whole = pack(tokens, lines, none, sound->is_endless);
    g_autoptr(GPtrArray) phrases =
        find_repeats(lines, tokens->bytes->data, tokens->values->len, &PRICES);
    bbc_script folded = pack(tokens, lines, phrases, sound->is_endless);
    bool pays = folded.bytes->len + CALL_CODE_BYTES < whole.bytes->len;
    sound->needs |= pays ? BBC_NEEDS_TUNE_CALLS : 0;
    g_byte_array_unref(pays ? whole.bytes : folded.bytes);
    return pays ? folded : whole;
}

void bbc_write_tune_script(bbc_tune *tune, const bbc_envelope_set *envelopes)
{
    g_auto(token_table) tokens = token_table_new();
    g_autoptr(GPtrArray) lines = line_list_new();
    tune_writer out = {tune, envelopes, &tokens, .line = line_list_add(lines)};
    long start = MAX(tune->loop_tick, 0);
    write_notes_between(&out, 0, start);
    wait_until(&out, start);
    memset(out.in_use, 0, sizeof out.in_use);
    out.line = line_list_add(lines);
    write_notes_between(&out, start, G_MAXLONG);
    // It has a wait near its end, or a loop could hold the driver for ever.
    wait_until(&out, MAX(tune->end_tick, out.now + 1));
    bbc_script script = pack_smallest(tune->sound, &tokens, lines);
    g_array_append_val(tune->sound->scripts, script);
}
