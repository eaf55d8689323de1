#include "base/endian.h"
#include "base/text.h"
#include "music/midi.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_BEAT_US = 500000 };

static bool is_meta(const midi_event *event, unsigned type)
{
    return event->kind == MIDI_META && event->number == type;
}

// MIDI text has no stated encoding. What is not UTF-8 is taken as Latin-1.
static char *event_text(const midi_event *event)
{
    g_autofree char *text = g_strndup((const char *)event->data, event->size);
    g_strstrip(text);
    if (g_utf8_validate(text, -1, NULL))
        return g_steal_pointer(&text);
    return g_convert(text, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
}

// Accepts "loopStart", "Loop Start", "loop_start" and the like.
static void read_text_event(const midi_event *event, score *song, midi_loop *loop)
{
    g_autofree char *text = event_text(event);
    g_autofree char *symbol = text_to_symbol(text);
    if (g_str_equal(symbol, "LOOPSTART") || g_str_equal(symbol, "LOOP_START"))
        loop->start = MIN(loop->start, event->tick);
    else if (g_str_equal(symbol, "LOOPEND") || g_str_equal(symbol, "LOOP_END"))
        loop->end = MIN(loop->end, event->tick);
    else if (event->number != META_TEXT && *text)
        score_add_marker(song, event->tick, text);
}

typedef struct meter {
    uint32_t start;
    unsigned beats_a_bar;
    double beat_ticks;
} meter;

static void add_beats(score *song, const meter *time, uint32_t end)
{
    for (unsigned beat = 0; round(time->start + beat * time->beat_ticks) < end; beat++)
        score_add_cue(song, (uint32_t)round(time->start + beat * time->beat_ticks),
                      beat % time->beats_a_bar ? CUE_BEAT : CUE_BAR);
}

// Returns the meter in which the song ends.
static meter add_bars(const midi_file *file, score *song)
{
    meter time = {.beats_a_bar = 4, .beat_ticks = file->ticks_per_beat};
    for (unsigned i = 0; i < file->events->len; i++) {
        const midi_event *event = midi_event_at(file, i);
        if (!is_meta(event, META_TIME_SIGNATURE))
            continue;
        add_beats(song, &time, event->tick);
        double beat_ticks = ldexp(file->ticks_per_beat * 4, -event->data[1]);
        time = (meter){event->tick, event->data[0], fmax(1, beat_ticks)};
    }
    add_beats(song, &time, song->length);
    return time;
}

// How many beats the loop is short of the nearest whole number of bars; negative if it is over.
static double missing_beats(const score *song, const meter *last)
{
    uint32_t first_bar = 0;
    for (unsigned i = 0; i < song->cues->len; i++) {
        const score_cue *cue = &g_array_index(song->cues, score_cue, i);
        if (cue->kind == CUE_BAR && cue->tick <= song->loop_start)
            first_bar = cue->tick;
    }
    double ticks = (double)song->loop_end - last->start - (song->loop_start - first_bar);
    return -remainder(ticks / last->beat_ticks, last->beats_a_bar);
}

// Many programs end a file at its last note-off, and so leave out the rest of the beat. A larger
// gap may be meant.
static void close_last_bar(score *song, const meter *last)
{
    static const double UNNOTICED_BEATS = 1.0 / 64;
    double missing = missing_beats(song, last);
    if (fabs(missing) < UNNOTICED_BEATS)
        return;
    song->has_ragged_loop = missing < 0 || missing > 1 - UNNOTICED_BEATS;
    if (!song->has_ragged_loop)
        song->loop_end = song->length += (uint32_t)lround(missing * last->beat_ticks);
}

static bool set_loop(score *song, midi_loop loop, diagnostics *diag)
{
    song->has_loop = loop.start != SCORE_NEVER || loop.end != SCORE_NEVER;
    song->loop_start = loop.start == SCORE_NEVER ? 0 : loop.start;
    song->loop_end = MIN(loop.end, song->length);
    return !song->has_loop || song->loop_start < song->loop_end ||
           report_error(diag, song->text.at,
                        "the loop starts at %.3f s but ends at %.3f s; "
                        "put loopStart or controller 111 before loopEnd and the song's end",
                        score_seconds(song, song->loop_start), score_seconds(song, song->loop_end));
}

bool midi_outline(const midi_file *file, score *song, bool wants_loop, diagnostics *diag)
{
    midi_loop loop = {SCORE_NEVER, SCORE_NEVER};
    score_set_tempo(song, 0, DEFAULT_BEAT_US / 1e6 / file->ticks_per_beat);
    for (unsigned i = 0; i < file->events->len; i++) {
        const midi_event *event = midi_event_at(file, i);
        song->length = event->tick;
        if (is_meta(event, META_TEMPO) && !file->is_timecode) {
            uint32_t beat_us = read_be16(event->data) << 8 | event->data[2];
            score_set_tempo(song, event->tick, beat_us / 1e6 / file->ticks_per_beat);
        } else if (is_meta(event, META_MARKER) || is_meta(event, META_CUE) ||
                   is_meta(event, META_TEXT)) {
            read_text_event(event, song, &loop);
        }
    }
    double seconds = score_seconds(song, song->length);
    if (seconds > SCORE_MOST_SECONDS)
        return report_error(diag, song->text.at,
                            "the song lasts %.0f minutes; shorten it to 2 hours", seconds / 60);
    if (song->length / file->ticks_per_beat > SCORE_MOST_NOTES / 16.0)
        return report_error(diag, song->text.at, "the song has %.0f beats; shorten it to %d",
                            song->length / file->ticks_per_beat, SCORE_MOST_NOTES / 16);
    meter last = add_bars(file, song);
    midi_find_controller_loop(file, song, &loop);
    if (!set_loop(song, loop, diag))
        return false;
    if (loop.end == SCORE_NEVER && !file->is_timecode && (wants_loop || song->has_loop))
        close_last_bar(song, &last);
    return true;
}

unsigned *midi_number_tracks(const midi_file *file, score *song)
{
    unsigned count = MAX(file->track_count, MIDI_CHANNELS);
    g_autofree bool *has_notes = g_new0(bool, count);
    g_autofree const midi_event **names = g_new0(const midi_event *, count);
    for (unsigned i = 0; i < file->events->len; i++) {
        const midi_event *event = midi_event_at(file, i);
        if (event->kind == MIDI_NOTE_ON)
            has_notes[midi_source_track(file, event)] = true;
        if (is_meta(event, META_TRACK_NAME) && file->track_count > 1 && !names[event->track])
            names[event->track] = event;
    }
    unsigned *numbers = g_new0(unsigned, count);
    for (unsigned track = 0; track < count; track++) {
        numbers[track] = MIN(song->track_names->len, SCORE_MOST_TRACKS - 1);
        if (!has_notes[track])
            continue;
        if (song->track_names->len == SCORE_MOST_TRACKS) {
            score_ignore(song, "track numbers above %d, which fade with it", SCORE_MOST_TRACKS - 1);
            continue;
        }
        g_autofree char *name = names[track] ? event_text(names[track]) : NULL;
        const char *kind = file->track_count > 1 ? "track" : "channel";
        g_ptr_array_add(song->track_names, name && *name
                                               ? g_steal_pointer(&name)
                                               : g_strdup_printf("%s %u", kind, track + 1));
    }
    return numbers;
}
