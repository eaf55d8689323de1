#include "targets/tonal/loop.h"

#include "audio/sample.h"

#include <math.h>

enum { LEAST_END_SLACK_FRAMES = 3, MOST_END_SLACK_FRAMES = 60 };

int tonal_frames(time_key time, tonal_rates rates, int least, int most, int usual,
                 diagnostics *diag)
{
    double asked = round(duration_seconds(time.value, rates.video) * rates.own);
    if (GIVEN(time) && asked >= least && asked <= most)
        return (int)asked;
    if (GIVEN(time))
        report_error(diag, time.from.at, "%s is out of range; '%s' can be %.0f to %.0f frames here",
                     time.from.text, time.from.name, ceil(least * (rates.video / rates.own)),
                     floor(most * (rates.video / rates.own)));
    return usual;
}

static bool refuses_loop(const sound_keys *keys)
{
    return keys->loop.kind.value == SAMPLE_LOOP_NONE;
}

bool tonal_wants_loop(const sound_keys *keys)
{
    return (GIVEN(keys->loop) || GIVEN(keys->loop_count)) && !refuses_loop(keys);
}

tonal_loop tonal_loop_of(const machine_sound *sound, tonal_rates rates, int frame_count,
                         tonal_loop marked, diagnostics *diag)
{
    const sound_keys *keys = &sound->keys;
    if (GIVEN(keys->loop_count) && refuses_loop(keys))
        report_error(diag, sound->declared->at, "'%s' has a 'loop-count' but does not loop",
                     sound->declared->name);
    bool loops = tonal_wants_loop(keys) || (marked.start != TONAL_NO_LOOP && !refuses_loop(keys));
    if (!loops || marked.start >= frame_count || frame_count == 0)
        return (tonal_loop){TONAL_NO_LOOP, frame_count, 0};
    if (keys->loop.kind.value == SAMPLE_LOOP_WHOLE)
        marked = (tonal_loop){0};
    int usual = MAX(marked.start, 0), last = frame_count - 1;
    double asked = duration_seconds(keys->loop.start.value, rates.video) * rates.own;
    int start = asked > last && asked < frame_count // which could be rounded to the end
                    ? last
                    : tonal_frames(keys->loop.start, rates, 0, last, usual, diag);
    // An end that was rounded up is the sound's end.
    int slack = CLAMP(frame_count / 10, LEAST_END_SLACK_FRAMES, MOST_END_SLACK_FRAMES);
    int end = marked.end > start ? marked.end : frame_count;
    end = tonal_frames(keys->loop.end, rates, start + 1, frame_count + slack, end, diag);
    return (tonal_loop){start, MIN(end, frame_count), keys->loop_count.value};
}

int tonal_loop_apply(tonal_loop loop, GArray *frames)
{
    if (!loop.passes) {
        g_array_set_size(frames, (unsigned)loop.end);
        return loop.start;
    }
    g_autoptr(GArray) original = g_array_copy(frames);
    size_t size = g_array_get_element_size(frames);
    g_array_set_size(frames, (unsigned)loop.start);
    for (int pass = 0; pass < loop.passes && frames->len <= TONAL_MOST_FRAMES; pass++)
        g_array_append_vals(frames, original->data + loop.start * size, loop.end - loop.start);
    g_array_append_vals(frames, original->data + loop.end * size, original->len - loop.end);
    return TONAL_NO_LOOP;
}
