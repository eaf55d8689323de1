// A note's ticks as the chip's levels and pitches. runtime/bbc/sequence_chip.s plays them.
#include "targets/bbc/sequence.h"

#include "base/note_names.h"
#include "chips/sn76489.h"

#include <math.h>

enum {
    LOWEST_KEY = 23,
    KEYS = BBC_OP_PHRASE - BBC_OP_NOTE,
    CLOCKS_NOISE = 0x80,
    CLOCKS_WHITE = 0x40,
    FRACTION_BITS = 4,
    FULL_FALL = 240,     // sixteenths of a step, from full level to silence
    SLOWEST_RELEASE = 4, // below this the player's rates are too far apart, and rows are used
    LOWEST_CENTS = BBC_LOWEST_NOTE * CENTS_PER_SEMITONE,
    HIGHEST_CENTS = LOWEST_CENTS + (BBC_SEMITONES - 1) * CENTS_PER_SEMITONE,
    BUZZ_SEMITONES = 47, // how far, or nearly, periodic noise is below the tone that clocks it
    HIGHEST_BUZZ_CENTS = 6050, // above middle C, its dividers are too far apart to be in tune
};

// Periodic noise is high for one step in fifteen, which makes it quieter than a square wave.
static const double BUZZ_BOOST_DB = 4;

// What plain notes are as SOUND statements.
static const chip_table PLAIN_TONE = {"plain", .envelope = {0, 0.12, -6, 0, 0.075}};

typedef struct note_player {
    bbc_tune *tune;
    tonal_note note;
    bool may_clock;
    bool is_bass;  // all of it is periodic noise
    int semitones; // by which it is moved into range
} note_player;

static chip_state state_at(const note_player *player, int tick)
{
    chip_state state = tonal_state_at(player->tune->music, &player->note, tick, BBC_TICK_HERTZ);
    state.cents += player->tune->sound->cents + player->semitones * CENTS_PER_SEMITONE;
    return state;
}

// The noise's three fixed rates are an octave apart.
static unsigned drum_register(chip_state state)
{
    double fastest = (double)SN76489_TONE_HERTZ / SN76489_FASTEST_NOISE_DIVIDER;
    double hertz = note_to_hertz(state.cents / CENTS_PER_SEMITONE);
    bool is_white = state.wave == CHIP_NOISE;
    long rate = lround(log2(fastest / (is_white ? 2 : SN76489_NOISE_BITS) / hertz));
    return (is_white ? SN76489_NOISE_WHITE : 0) |
           (unsigned)CLAMP(rate, 0, SN76489_NOISE_FOLLOWS_TONE - 1);
}

// Each step of the fraction takes a 256th off the divider.
static unsigned tone_pitch(double cents)
{
    static const double HALF_STEP_CENTS = 3.4;
    double above = CLAMP(cents, LOWEST_CENTS, HIGHEST_CENTS) - LOWEST_CENTS;
    double semitone = floor((above + HALF_STEP_CENTS) / CENTS_PER_SEMITONE);
    double left = fmax(0, above - semitone * CENTS_PER_SEMITONE);
    return (unsigned)semitone << FRACTION_BITS | (unsigned)lround(256 * (1 - exp2(-left / 1200)));
}

static bool is_buzz(const note_player *player, chip_state state)
{
    return player->may_clock && state.cents < HIGHEST_BUZZ_CENTS && state.wave != CHIP_NOISE &&
           (player->is_bass || state.wave == CHIP_BUZZ);
}

static unsigned pitch_of(const note_player *player, chip_state state)
{
    enum { WIDEST_BEND = 150 };
    if (player->note.table->is_drum)
        return drum_register(state) << FRACTION_BITS;
    if (player->may_clock && state.wave == CHIP_NOISE)
        return tone_pitch(state.cents + 1200) | (CLOCKS_NOISE | CLOCKS_WHITE) << FRACTION_BITS;
    if (is_buzz(player, state))
        return tone_pitch(state.cents + 1200 * log2(SN76489_NOISE_BITS)) | CLOCKS_NOISE
                                                                               << FRACTION_BITS;
    // A slide stops at the end of the range, but a step past it keeps its place in the chord.
    while (!player->note.table->slide.seconds && state.cents < LOWEST_CENTS - WIDEST_BEND / 2.0)
        state.cents += 1200;
    while (!player->note.table->slide.seconds && state.cents > HIGHEST_CENTS + WIDEST_BEND / 2.0)
        state.cents -= 1200;
    return tone_pitch(state.cents);
}

static void find_register(note_player *player)
{
    const chip_table *table = player->note.table;
    int semitone = bbc_settled_semitone(player->tune->sound, &player->note);
    bool is_noise = table->wave.count && table->wave.rows[table->wave.count - 1] == CHIP_NOISE;
    player->is_bass = player->may_clock && semitone < 0;
    if (!(is_noise && player->may_clock))
        player->semitones =
            BBC_OCTAVE * bbc_octaves_to_range(player->tune, &player->note,
                                              semitone + (player->is_bass ? BUZZ_SEMITONES : 0));
    if (is_noise && !player->may_clock && !player->tune->has_warned_of_noise) {
        player->tune->has_warned_of_noise = true;
        tonal_warn(player->tune->music, &player->note,
                   "the BBC Micro has noise for only one voice, on channel 1, so this note and any "
                   "like it are tones; make '%s' a drum, or move it to that voice",
                   table->name);
    }
}

static double loudest_row(const chip_column *volume)
{
    double loudest = volume->count ? -INFINITY : 0;
    for (unsigned i = 0; i < volume->count; i++)
        loudest = fmax(loudest, volume->rows[i]);
    return loudest;
}

static unsigned steps_below(double decibels)
{
    return decibels > -BBC_LOUDEST * BBC_DB_PER_STEP
               ? (unsigned)MAX(0, lround(-decibels / BBC_DB_PER_STEP - 1e-6))
               : BBC_LOUDEST;
}

// Returns the ticks for which it may be heard.
static int add_levels(const note_player *player, bbc_played_note *played, double full, int room,
                      GArray *levels)
{
    const tonal_note *note = &player->note;
    double held = note->is_released ? note->end - note->start : INFINITY;
    // Rows are rounded to whole ticks, which can make them half as long again.
    double longest = 1.5 * chip_table_seconds(note->table, held) * BBC_TICK_HERTZ + 2;
    int count = played->held ? played->held : (int)fmin(room, longest), heard = 1;
    for (int tick = 0; tick < count; tick++) {
        uint16_t level = BBC_LOUDEST - steps_below(state_at(player, tick).decibels - full);
        g_array_append_val(levels, level);
        heard = level ? tick + 1 : heard;
    }
    if (played->held && heard == count)
        return MIN(room, count + FULL_FALL / (int)played->release + 1);
    if (!played->held)
        g_array_set_size(levels, (unsigned)room); // the rest is silence
    return heard;
}

bbc_played_note bbc_play_strike(bbc_sequence *sequence, const bbc_strike *strike, long room)
{
    bbc_tune *tune = sequence->tune;
    note_player player = {tune, strike->note,
                          .may_clock =
                              tune->clocks_noise && strike->channel == BBC_NOISE_CLOCK_CHANNEL};
    tonal_note *note = &player.note;
    if (note->table == &HELD_TONE || note->table == &STRUCK_TONE)
        note->table = &PLAIN_TONE;
    const chip_table *table = note->table;
    if (!table->is_drum)
        find_register(&player);

    double full = note->decibels + loudest_row(&table->volume);
    bool is_boosted = !table->is_drum && is_buzz(&player, state_at(&player, 0));
    double release = FULL_FALL / (table->envelope.release * BBC_TICK_HERTZ);
    int held = tonal_held_frames(note, BBC_TICK_HERTZ);
    bbc_played_note played = {
        .at = strike->at,
        .key = table->is_drum ? 0 : CLAMP(note->key + player.semitones - LOWEST_KEY, 0, KEYS - 1),
        .volume = steps_below(full + tune->sound->decibels + (is_boosted ? BUZZ_BOOST_DB : 0)),
        .release = (unsigned)lround(CLAMP(release, 1, UINT8_MAX)),
        .held = held <= room && release >= SLOWEST_RELEASE ? held : 0,
    };
    g_autoptr(GArray) values = g_array_new(false, true, sizeof(uint16_t));
    played.ticks = add_levels(&player, &played, full, (int)room, values);
    played.levels = bbc_rows_request(sequence->levels, table, values);
    g_array_set_size(values, 0);
    for (int tick = 0; tick < played.ticks; tick++) {
        unsigned pitch = pitch_of(&player, state_at(&player, tick));
        uint16_t value = (pitch - (played.key << FRACTION_BITS)) & 0xFFF;
        g_array_append_val(values, value);
    }
    played.pitches = bbc_rows_request(sequence->pitches, table, values);
    return played;
}

bbc_played_note bbc_play_silence(bbc_sequence *sequence)
{
    g_autoptr(GArray) zeros = g_array_new(false, true, sizeof(uint16_t));
    g_array_set_size(zeros, 1);
    bbc_played_note played = {.release = 1,
                              .pitches = bbc_rows_request(sequence->pitches, NULL, zeros)};
    played.levels = bbc_rows_request(sequence->levels, NULL, zeros);
    return played;
}
