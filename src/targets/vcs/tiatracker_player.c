// Plays a song as TIATracker's player does on the console. That keeps a channel's instrument and
// divider in one byte, and its envelopes end to end, so a slide can run into the next instrument
// and a pause after a drum plays some other drum. Songs are heard that way, so this does the same.
#include "targets/vcs/tiatracker.h"

#include "base/bytes.h"
#include "base/note_names.h"

#include <math.h>

enum { FIRST_DRUM = 17, DIVIDERS = 32, OFFSET_BIAS = 8, OVERLAY_ENDS = 0x80, NIBBLE = 16 };
enum { MOST_VOICES = 2 * TTT_INSTRUMENTS, MOST_STEPS = TTT_DRUMS * (TTT_LONGEST_ENVELOPE + 2) };
enum { PURE_HIGH = 4, PURE_LOW = 12 };

// An instrument with one waveform. The numbers are steps.
typedef struct voice {
    int audc, attack, sustain, sustain_end;
} voice;

// What TIATracker exports: the instruments and drums that are used, in the order that they come.
typedef struct exported {
    const ttt_song *song;
    ttt_stray *stray;
    bool has_slides;
    voice voices[MOST_VOICES + 1]; // from 1
    int voice_count, voice_of[TTT_INSTRUMENTS];
    int drum_starts[TTT_DRUMS], drum_count, drum_of[TTT_DRUMS];
    int step_count, drum_step_count;
    uint8_t steps[MOST_STEPS];                                 // offset and volume; 0 halts
    uint8_t drum_steps[MOST_STEPS], drum_dividers[MOST_STEPS]; // waveform and volume; 0 halts
} exported;

typedef struct cursor {
    int entry, row; // `entry` is NO_ENTRY after the end
} cursor;
enum { NO_ENTRY = -1 };

// All that decides what a channel plays next. It has no padding, so that it can be a key.
typedef struct channel_state {
    cursor next;
    cursor timing; // channel 0's, where that sets the length of each row
    int playing;   // a drum from FIRST_DRUM, or a voice times DIVIDERS plus a divider; 0 at first
    int step;
    int is_begun; // the next row's note has been started by an overlay
} channel_state;

static void export_instrument(exported *out, int number)
{
    const ttt_envelope *from = &out->song->instruments[number];
    int length = from->length, start = out->step_count;
    while (length > from->release_start + 1 && !from->volumes[length - 1] &&
           !from->frequencies[length - 1])
        length--;
    for (int i = 0; i < length; i++) {
        out->step_count += i == from->release_start; // a zero parts the sustain from the release
        out->steps[out->step_count++] =
            (uint8_t)((from->frequencies[i] + OFFSET_BIAS) * NIBBLE + from->volumes[i]);
    }
    out->step_count++;
    voice added = {from->waveform, start, start + from->sustain_start, start + from->release_start};
    out->voice_of[number] = out->voice_count + 1;
    if (from->waveform == TTT_BOTH_PURE_TONES) {
        added.audc = PURE_HIGH;
        out->voices[++out->voice_count] = added;
        added.audc = PURE_LOW;
    }
    out->voices[++out->voice_count] = added;
}

static void export_drum(exported *out, int number)
{
    const ttt_envelope *from = &out->song->drums[number];
    int length = from->length;
    while (length > 0 && !from->waveforms[length - 1] && !from->volumes[length - 1])
        length--;
    out->drum_of[number] = FIRST_DRUM + out->drum_count;
    out->drum_starts[out->drum_count++] = ++out->drum_step_count;
    for (int i = 0; i < length; i++, out->drum_step_count++) {
        bool overlay_ends = from->is_overlay && i == length - 1;
        out->drum_steps[out->drum_step_count] =
            (uint8_t)(from->waveforms[i] * NIBBLE + from->volumes[i]);
        out->drum_dividers[out->drum_step_count] =
            (uint8_t)(from->frequencies[i] | (overlay_ends ? OVERLAY_ENDS : 0));
    }
}

static void export_channel(exported *out, unsigned channel)
{
    for (unsigned entry = 0; entry < out->song->sequences[channel]->len; entry++) {
        const GArray *rows = ttt_pattern_of(out->song, channel, (int)entry)->rows;
        for (unsigned i = 0; i < rows->len; i++) {
            const ttt_row *row = &g_array_index(rows, ttt_row, i);
            out->has_slides |= row->type == TTT_SLIDE;
            if (row->type == TTT_NOTE && !out->voice_of[row->number])
                export_instrument(out, row->number);
            if (row->type == TTT_DRUM && !out->drum_of[row->number])
                export_drum(out, row->number);
        }
    }
}

static const ttt_row *row_at(const ttt_song *song, unsigned channel, cursor at)
{
    return &g_array_index(ttt_pattern_of(song, channel, at.entry)->rows, ttt_row, at.row);
}

static cursor after(const ttt_song *song, unsigned channel, cursor at)
{
    if (at.row + 1 < (int)ttt_pattern_of(song, channel, at.entry)->rows->len)
        return (cursor){at.entry, at.row + 1};
    int jump = ttt_entry_at(song, channel, at.entry)->goto_target;
    bool is_last = at.entry + 1 == (int)song->sequences[channel]->len;
    return (cursor){jump != TTT_NO_GOTO ? jump : is_last ? NO_ENTRY : at.entry + 1, 0};
}

static const voice *voice_playing(const exported *tables, const channel_state *state)
{
    return &tables->voices[state->playing / DIVIDERS];
}

static int note_of(const exported *tables, const ttt_row *row)
{
    bool is_low = tables->song->instruments[row->number].waveform == TTT_BOTH_PURE_TONES &&
                  row->value >= DIVIDERS;
    return (tables->voice_of[row->number] + is_low) * DIVIDERS + row->value % DIVIDERS;
}

static void release(const exported *tables, channel_state *state)
{
    state->step = 1 + (state->playing >= DIVIDERS ? voice_playing(tables, state)->sustain_end
                                                  : tables->voices[tables->voice_count].sustain);
}

// In a song that has slides, a hold is a slide by nothing. Where the player's sum passes 255, as it
// does for the seventh voice's lowest notes, it goes on to release the note. Returns true for that.
static bool slide(const exported *tables, int distance, channel_state *state)
{
    int slid = state->playing + distance;
    bool overflows = tables->has_slides && tables->voice_count <= TTT_INSTRUMENTS &&
                     (uint8_t)(slid + OFFSET_BIAS) < OFFSET_BIAS;
    state->playing = CLAMP(slid, 0, (MOST_VOICES + 1) * DIVIDERS - 1);
    if (overflows)
        release(tables, state);
    return overflows;
}

// Returns whether anything starts.
static bool start_row(const exported *tables, const ttt_row *row, channel_state *state)
{
    bool is_new = !state->is_begun;
    state->is_begun = false;
    if (row->type == TTT_NOTE) {
        state->playing = note_of(tables, row);
        state->step = is_new ? voice_playing(tables, state)->attack : state->step;
    } else if (row->type == TTT_DRUM) {
        state->playing = tables->drum_of[row->number];
        state->step = tables->drum_starts[state->playing - FIRST_DRUM];
    } else if (row->type == TTT_PAUSE) {
        release(tables, state);
    } else {
        return slide(tables, row->value, state) || row->value;
    }
    return is_new;
}

static vcs_frame play_voice(const exported *tables, channel_state *state)
{
    const voice *playing = voice_playing(tables, state);
    if (state->step == playing->sustain_end)
        state->step = playing->sustain;
    int step = tables->steps[state->step];
    state->step += step != 0;
    return (vcs_frame){(uint8_t)playing->audc,
                       (uint8_t)((state->playing + step / NIBBLE - OFFSET_BIAS) % DIVIDERS),
                       (uint8_t)(step % NIBBLE)};
}

// An overlay hands over to the next row's note, in its sustain, as soon as it ends.
static vcs_frame play_drum(const exported *tables, unsigned channel, channel_state *state)
{
    int step = tables->drum_steps[state->step], divider = tables->drum_dividers[state->step];
    state->step += step != 0;
    const ttt_row *next = divider & OVERLAY_ENDS && state->next.entry != NO_ENTRY
                              ? row_at(tables->song, channel, state->next)
                              : NULL;
    if (next && next->type == TTT_NOTE) {
        state->playing = note_of(tables, next);
        state->step = voice_playing(tables, state)->sustain;
        state->is_begun = true;
    }
    return (vcs_frame){(uint8_t)(step / NIBBLE), (uint8_t)(divider % DIVIDERS),
                       (uint8_t)(step % NIBBLE)};
}

static uint8_t key_of(const exported *tables, const channel_state *state)
{
    unsigned period = TIA_PERIODS[voice_playing(tables, state)->audc];
    if (state->playing < DIVIDERS || period == 0)
        return VCS_NO_KEY;
    double clock = (double)vcs_timing_of(tables->song->is_pal).cpu_hertz / TIA_CYCLES_PER_CLOCK;
    double semitones =
        12 * log2(clock / period / (state->playing % DIVIDERS + 1) / note_to_hertz(0));
    return (uint8_t)CLAMP(lround(semitones), VCS_NO_KEY, UINT8_MAX);
}

static ttt_speed speed_in(const ttt_song *song, int entry)
{
    return song->has_global_speed ? song->speed : ttt_pattern_of(song, 0, entry)->speed;
}

// The first row of a pattern counts as odd.
static int frames_in_row(const ttt_song *song, cursor timing)
{
    ttt_speed speed = speed_in(song, timing.entry);
    return timing.row % 2 ? speed.even : speed.odd;
}

static void play_row(const exported *tables, unsigned channel, channel_state *state, GArray *frames)
{
    const ttt_song *song = tables->song;
    const ttt_row *row = row_at(song, channel, state->next);
    if ((row->type == TTT_PAUSE || row->type == TTT_SLIDE) && state->playing < DIVIDERS &&
        !tables->stray->is_found)
        *tables->stray = (ttt_stray){true, ttt_entry_at(song, channel, state->next.entry)->pattern,
                                     state->next.row};
    bool is_onset = start_row(tables, row, state);
    state->next = after(song, channel, state->next);
    for (int left = frames_in_row(song, state->timing); left > 0; left--) {
        vcs_song_frame frame = {.is_onset = is_onset, .key = key_of(tables, state)};
        bool is_drum = state->playing && state->playing < DIVIDERS;
        if (state->playing)
            frame.registers =
                is_drum ? play_drum(tables, channel, state) : play_voice(tables, state);
        is_onset = is_drum && state->is_begun;
        g_array_append_val(frames, frame);
    }
    state->timing = after(song, 0, state->timing);
}

// Whether the lengths of the rows can be known without following channel 0.
static bool has_regular_rows(const ttt_song *song)
{
    ttt_speed first = speed_in(song, 0);
    for (int entry = 0; entry < (int)song->sequences[0]->len; entry++) {
        ttt_speed speed = speed_in(song, entry);
        if (speed.even != first.even || speed.odd != first.odd ||
            (speed.even != speed.odd && ttt_pattern_of(song, 0, entry)->rows->len % 2))
            return false;
    }
    return true;
}

// Returns the frame in which `state` was first seen, or else remembers it and returns VCS_NO_LOOP.
static int first_seen(GHashTable *frames_by_state, const void *state, size_t size, unsigned frame)
{
    g_autoptr(GBytes) key = g_bytes_new(state, size);
    void *earlier;
    if (g_hash_table_lookup_extended(frames_by_state, key, NULL, &earlier))
        return GPOINTER_TO_INT(earlier);
    g_hash_table_insert(frames_by_state, g_bytes_ref(key), GUINT_TO_POINTER(frame));
    return VCS_NO_LOOP;
}

// Plays until the channel ends, or is as it has been before. Returns the loop that its sequence
// has.
static tonal_loop play_channel(const exported *tables, unsigned channel, vcs_song *played)
{
    const ttt_song *song = tables->song;
    GArray *frames = played->parts[channel];
    channel_state state = {{song->first_entries[channel], 0},
                           .timing = {song->first_entries[0], 0}};
    bool is_regular = has_regular_rows(song);
    tonal_loop written = {.start = VCS_NO_LOOP};
    g_autoptr(GHashTable) seen = bytes_table_new();
    while (state.next.entry != NO_ENTRY && state.timing.entry != NO_ENTRY &&
           frames->len <= VCS_MOST_FRAMES) {
        channel_state now = state;
        if (is_regular)
            now.timing = (cursor){
                0, speed_in(song, 0).even == speed_in(song, 0).odd ? 0 : now.timing.row % 2};
        if (now.next.row == 0 && written.start == VCS_NO_LOOP)
            written = (tonal_loop){first_seen(seen, &now.next, sizeof now.next, frames->len),
                                   .end = (int)frames->len};
        if (now.next.row == 0)
            played->loop_frames[channel] = first_seen(seen, &now, sizeof now, frames->len);
        if (played->loop_frames[channel] != VCS_NO_LOOP)
            return written;
        play_row(tables, channel, &state, frames);
    }
    return (tonal_loop){VCS_NO_LOOP, .end = MIN((int)frames->len, VCS_MOST_FRAMES + 1)};
}

vcs_song *ttt_play(const ttt_song *song, ttt_stray *stray)
{
    g_autofree exported *tables = g_new0(exported, 1);
    tables->song = song;
    tables->stray = stray;
    for (unsigned channel = 0; channel < TIA_CHANNELS; channel++)
        export_channel(tables, channel);
    vcs_song *played = vcs_song_new(TIA_CHANNELS, 0);
    tonal_loop first = play_channel(tables, 0, played), second = play_channel(tables, 1, played);
    // The console would play on into other data. The editor stops when either channel runs out.
    bool first_ends = first.start == VCS_NO_LOOP, second_ends = second.start == VCS_NO_LOOP;
    bool first_decides =
        first_ends != second_ends ? first_ends : (first.end < second.end) == first_ends;
    played->marked = first_decides ? first : second;
    played->length = (unsigned)played->marked.end;
    return played;
}
