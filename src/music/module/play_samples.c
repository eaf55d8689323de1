#include "base/bytes.h"
#include "base/note_names.h"
#include "music/module/performance.h"

#include <math.h>

// A little under the 176,400 frames a second that the PlayStation can play.
static const double FASTEST_HERTZ = 160000;

struct play_samples {
    const module *tune;
    const import_request *request;
    GHashTable *made; // from a sample_path to its instrument_sample
    size_t frames;
};

// One way through a sample. It has no padding, so equal paths have equal bytes.
typedef struct sample_path {
    const module_sample *sample;
    uint32_t side, start, end, loop_start, loop_end, is_ping_pong, is_backward;
    uint32_t octaves; // by which the chips must have its rate lowered
} sample_path;

play_samples *play_samples_new(const module *tune, const import_request *request)
{
    play_samples *samples = g_new(play_samples, 1);
    *samples = (play_samples){tune, request, bytes_table_new(), .frames = 0};
    return samples;
}

void play_samples_free(play_samples *samples)
{
    g_hash_table_unref(samples->made);
    g_free(samples);
}

// A note that is too high for the chips gets a thinned copy of its sample, so that the others keep
// their treble. A slide that runs away is not followed for more than two octaves.
unsigned play_octaves_too_high(const sample_play *play)
{
    enum { MOST = 5, OF_A_SLIDE = 2 };
    double highest = 0, first = fmax(play_output(play, 0)->heard.hertz, FASTEST_HERTZ);
    for (unsigned i = 0; i < play->outputs->len; i++) {
        const voice_output *heard = &play_output(play, i)->heard;
        highest = is_audible(heard) ? fmax(highest, heard->hertz) : highest;
    }
    highest = CLAMP(highest, FASTEST_HERTZ, ldexp(first, OF_A_SLIDE));
    return (unsigned)fmin(ceil(log2(highest / FASTEST_HERTZ)), MOST);
}

double play_fastest_hertz(const sample_play *play)
{
    return ldexp(FASTEST_HERTZ, (int)play->octaves);
}

double play_cents(const sample_play *play, double hertz)
{
    return 1200 *
           (log2(CLAMP(hertz, 1, play_fastest_hertz(play)) / play->sample->rate) - play->octaves);
}

// An offset effect's place is kept. Any other is where a voice happened to be, and is rounded so
// that notes can share. Within a short loop, the place cannot be heard.
static uint32_t start_of(const sample_play *play)
{
    enum { SHORT_LOOP = 1024, PLACES = 8 };
    const sample_cursor *from = &play->from;
    uint32_t start = (uint32_t)fmax(from->position, 0), last = MAX(from->end, 1) - 1;
    module_loop loop = from->loop;
    if (loop.end && start >= loop.start && loop.end - loop.start <= SHORT_LOOP &&
        from->end == loop.end)
        return loop.start;
    if (from->is_placed)
        return MIN(start, last);
    module_loop sustain = play->sample->sustain;
    uint32_t step = MAX((sustain.end ? sustain.end - sustain.start : last) / PLACES, SHORT_LOOP);
    uint32_t origin = sustain.end ? sustain.end : loop.start;
    double steps = round(((double)start - origin) / step);
    return (uint32_t)CLAMP(origin + steps * step, 0, last);
}

static void append_run(GArray *out, const int16_t *frames, uint32_t first, uint32_t count, int step)
{
    for (uint32_t i = 0; i < count; i++)
        g_array_append_val(out, frames[(int64_t)first + (int64_t)i * step]);
}

// Returns where the loop starts.
static uint32_t unroll(const module *tune, const sample_path *path, GArray *out)
{
    const int16_t *frames = path->sample->frames + (size_t)path->side * path->sample->length;
    module_loop loop = {path->loop_start, path->loop_end, path->is_ping_pong};
    uint32_t length = loop.end - loop.start, way_back = loop_period(tune, loop) - length;
    if (path->is_backward) {
        uint32_t lowest = path->start >= loop.start ? loop.start : 0;
        append_run(out, frames, path->start, path->start - lowest + 1, -1);
    } else if (loop.end && path->start <= loop.start && path->end == loop.end) {
        append_run(out, frames, path->start, loop.start - path->start, 1);
    } else {
        append_run(out, frames, path->start, path->end - path->start, 1);
        append_run(out, frames, loop.start + way_back - 1, way_back, -1);
    }
    uint32_t loop_start = out->len;
    append_run(out, frames, loop.start, length, 1);
    append_run(out, frames, loop.start + way_back - 1, way_back, -1);
    return loop_start;
}

static char *name_of(const play_samples *samples, const module_sample *sample)
{
    guint index = 0;
    g_ptr_array_find(samples->tune->samples, sample, &index);
    g_autofree char *file = g_filename_display_basename(samples->request->path);
    return g_strdup_printf("%s #%u", file, index + 1);
}

// NULL after reporting an error.
static instrument_sample *sample_of(play_samples *samples, const sample_path *path)
{
    g_autoptr(GBytes) key = g_bytes_new(path, sizeof *path);
    instrument_sample *made = g_hash_table_lookup(samples->made, key);
    if (made)
        return made;
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(int16_t));
    uint32_t loop_start = unroll(samples->tune, path, frames);
    samples->frames += frames->len;
    if (samples->frames > 4 * (size_t)MODULE_MOST_FRAMES) {
        report_error(samples->request->diag, WHOLE_FILE(samples->request->path),
                     "the module starts its long samples from too many places, each of which "
                     "needs a copy; render it to a WAV and stream that");
        return NULL;
    }
    g_autofree char *name = name_of(samples, path->sample);
    // Calling the rate higher changes no pitch, and keeps a copy for high notes apart in the pool.
    sample_frames source = {.name = name,
                            .frames = &g_array_index(frames, int16_t, 0),
                            .length = frames->len,
                            .loop_start = loop_start,
                            .rate = ldexp(path->sample->rate, (int)path->octaves)};
    made = sample_pool_add(samples->request->pool, &source);
    g_hash_table_insert(samples->made, g_steal_pointer(&key), made);
    return made;
}

static sample_path whole_path(const module_sample *sample)
{
    module_loop loop = sample->sustain.end ? sample->sustain : sample->loop;
    return (sample_path){sample, .end = loop.end ? loop.end : sample->length,
                         .loop_start = loop.start, .loop_end = loop.end,
                         .is_ping_pong = loop.is_ping_pong};
}

// A module does not say what pitch a sample has, so it is measured. One that has none is a drum.
bool play_instrument(play_samples *samples, const score *song, const sample_play *play,
                     unsigned side, instrument *made)
{
    const sample_cursor *from = &play->from;
    sample_path path = {
        play->sample,     side,           start_of(play),          from->end,
        from->loop.start, from->loop.end, from->loop.is_ping_pong, from->is_backward,
        play->octaves};
    sample_path whole = whole_path(play->sample);
    instrument_sample *measured = sample_of(samples, &whole);
    instrument_sample *played = measured ? sample_of(samples, &path) : NULL;
    if (!played)
        return false;
    double hertz = instrument_sample_hertz(measured);
    double root = MIDDLE_C_CENTS + (hertz ? round(1200 * log2(hertz / note_to_hertz(60))) : 0);
    *made = (instrument){
        .sample = play_through_filter(samples->request->pool, song, play, played),
        .root = root + 1200.0 * path.octaves,
        .is_drum = !hertz,
        .shape = {.sustain = 1},
    };
    return true;
}
