// Makes two notes of one, the second of which starts where the first had got to.
#include "base/bytes.h"
#include "music/module/performance.h"

#include <math.h>

static sample_cursor cursor_at(const module *tune, const score *song, const sample_play *play,
                               uint32_t tick)
{
    module_voice voice = {.is_playing = true, .cursor = play->from};
    for (unsigned i = 0; i < play->outputs->len && play_output(play, i)->tick < tick; i++) {
        const timed_output *output = play_output(play, i);
        uint32_t until = i + 1 < play->outputs->len ? MIN(output[1].tick, tick) : tick;
        voice.heard = output->heard;
        voice_advance(tune, &voice, score_seconds(song, until) - score_seconds(song, output->tick));
    }
    // Whole, so that notes alike share a sample whatever their times' rounding.
    voice.cursor.position = floor(voice.cursor.position + 0.01);
    voice.cursor.is_placed = true;
    return voice.cursor;
}

sample_play *play_split(const module *tune, const score *song, GPtrArray *plays, sample_play *play,
                        uint32_t tick)
{
    sample_play *rest = plays_add(plays, *play);
    rest->from = cursor_at(tune, song, play, tick);
    rest->start = play->end = tick;
    unsigned kept = 0;
    while (kept < play->outputs->len && play_output(play, kept)->tick <= tick)
        kept++;
    g_array_append_vals(rest->outputs, play_output(play, kept - 1), play->outputs->len - kept + 1);
    play_output(rest, 0)->tick = tick;
    g_array_set_size(play->outputs, kept);
    return rest;
}

// A note's sample holds a quarter more than it plays.
static const double PLAYED_SHARE = 0.73;

// How long a piece can be and keep its treble.
static double piece_seconds(const sample_play *play, uint32_t most_frames)
{
    static const double ENOUGH_HERTZ = 24000;
    return most_frames * PLAYED_SHARE / CLAMP(play_output(play, 0)->heard.hertz, 1, ENOUGH_HERTZ);
}

// A join can be heard a little, so a note that would lose little treble stays whole.
static bool is_too_long(const score *song, const sample_play *play, uint32_t most_frames)
{
    static const double BEARABLE = 1.5;
    double seconds = score_seconds(song, play->end) - score_seconds(song, play->start);
    double whole = play->from.end / play_output(play, 0)->heard.hertz;
    return play->from.end > most_frames && !play->from.is_backward &&
           !play->from.loop.is_ping_pong &&
           fmin(seconds, whole) > BEARABLE * piece_seconds(play, most_frames);
}

// Exact pieces differ with each pitch and each start, so only a few of a sample's can have them.
static bool may_be_exact(GHashTable *ways, GHashTable *counts, const sample_play *play)
{
    enum { MOST_WAYS = 3 };
    struct {
        const module_sample *sample;
        double position, hertz;
    } way = {play->sample, play->from.position, round(play_output(play, 0)->heard.hertz)};
    g_autoptr(GBytes) key = g_bytes_new(&way, sizeof way);
    if (g_hash_table_contains(ways, key))
        return true;
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, play->sample));
    if (count == MOST_WAYS)
        return false;
    g_hash_table_insert(counts, (void *)play->sample, GUINT_TO_POINTER(count + 1));
    return g_hash_table_add(ways, g_steal_pointer(&key));
}

static void split_exactly(const module *tune, const score *song, GPtrArray *plays,
                          sample_play *play, double seconds)
{
    for (;;) {
        uint32_t tick = score_tick_at(song, score_seconds(song, play->start) + seconds);
        if (tick <= play->start || tick >= MIN(play->end, song->length))
            return;
        play = play_split(tune, song, plays, play, tick);
    }
}

// Starts each piece at one of a few fixed places, in the tick that is nearest to it. Every note and
// every turn of the loop can share these.
static void split_at_places(const module *tune, const score *song, GPtrArray *plays,
                            sample_play *play, double frames)
{
    module_voice voice = {.is_playing = true, .cursor = play->from};
    double origin = play->from.loop.start, piece = floor((play->from.position - origin) / frames);
    unsigned output = 0;
    for (uint32_t tick = play->start; tick + 1 < MIN(play->end, song->length); tick++) {
        output += output + 1 < play->outputs->len && play_output(play, output + 1)->tick <= tick;
        voice.heard = play_output(play, output)->heard;
        double seconds = score_seconds(song, tick + 1) - score_seconds(song, tick);
        voice_advance(tune, &voice, seconds);
        module_voice ahead = voice;
        voice_advance(tune, &ahead, seconds / 2);
        double next = floor((ahead.cursor.position - origin) / frames);
        if (next == piece || !ahead.is_playing)
            continue;
        piece = next;
        play = play_split(tune, song, plays, play, tick + 1);
        play->from = ahead.cursor;
        play->from.position = origin + piece * frames;
        play->from.is_placed = true;
        output = 0;
    }
}

void plays_split_long(const module *tune, const score *song, GPtrArray *plays, uint32_t most_frames)
{
    g_autoptr(GHashTable) ways = bytes_table_new();
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0, count = plays->len; i < count; i++) {
        sample_play *play = plays->pdata[i];
        if (!is_too_long(song, play, most_frames))
            continue;
        if (!cursor_at(tune, song, play, play->end - 1).has_looped &&
            may_be_exact(ways, counts, play))
            split_exactly(tune, song, plays, play, piece_seconds(play, most_frames));
        else
            split_at_places(tune, song, plays, play, floor(most_frames * PLAYED_SHARE));
    }
}
