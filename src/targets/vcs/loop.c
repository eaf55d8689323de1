// A sound's `loop` and `loop-count`, applied to its frames.
#include "targets/vcs/sound.h"

#include "yaml/quantity.h"

#include <string.h>

enum { LEAST_END_SLACK_FRAMES = 3, MOST_END_SLACK_FRAMES = 60 };

// The times of another machine's recording mean nothing here, but frames always do.
static void read_loop_point(const vcs_reader *in, const node *value, int least, int most,
                            int *frame)
{
    if (value && (strstr(value->text, "frame") || !vcs_key_serves_another_source(in, "loop")))
        vcs_read_frames(in, value, least, most, frame);
}

static void check_loop_keys(const vcs_reader *in, const node *loop)
{
    node_check_keys(loop, WORDS("start", "end", "length", "crossfade"), in->diag);
    for (const char *const *name = WORDS("length", "crossfade"); *name; name++) {
        const node *key = node_get_key(loop, *name);
        if (key && !vcs_key_serves_another_source(in, "loop"))
            report_warning(in->diag, key->at,
                           "the 2600 ignores a loop's '%s'; give it 'start' and 'end'", *name);
    }
}

// The driver has no counter, so a loop with an end is written out.
static void repeat_loop(GArray *frames, unsigned start, unsigned end, int passes)
{
    g_autoptr(GArray) original = g_array_copy(frames);
    g_array_set_size(frames, start);
    for (; passes > 0 && frames->len <= VCS_MOST_FRAMES; passes--)
        g_array_append_vals(frames, vcs_frame_at(original, start), end - start);
    g_array_append_vals(frames, vcs_frame_at(original, end), original->len - end);
}

static void read_loop_points(const vcs_reader *in, const node *loop, vcs_sound *sound)
{
    int end = (int)vcs_sound_frames(sound);
    if (sound->loop_frame >= end)
        return;
    read_loop_point(in, node_get(loop, "start"), 0, end - 1, &sound->loop_frame);
    // An end that was rounded up is the sound's end.
    int slack = CLAMP(end / 10, LEAST_END_SLACK_FRAMES, MOST_END_SLACK_FRAMES), asked = end;
    read_loop_point(in, node_get(loop, "end"), sound->loop_frame + 1, end + slack, &asked);
    end = MIN(end, asked);
    int passes = 0;
    read_integer(node_get(in->keys, "loop-count"), 1, VCS_MOST_FRAMES, &passes, in->diag);
    for (unsigned i = 0; i < sound->part_count; i++) {
        if (passes)
            repeat_loop(sound->parts[i], (unsigned)sound->loop_frame, (unsigned)end, passes);
        else
            g_array_set_size(sound->parts[i], (unsigned)end);
    }
    if (passes)
        sound->loop_frame = VCS_NO_LOOP;
}

void vcs_read_loop(const vcs_reader *in, vcs_sound *sound)
{
    const node *loop = node_get(in->keys, "loop"), *count = node_get_key(in->keys, "loop-count");
    bool loops = loop || count || sound->loop_frame != VCS_NO_LOOP;
    if (loop && loop->kind == NODE_MAP)
        check_loop_keys(in, loop);
    else if (loop && !g_strv_contains(WORDS("auto", "whole"), loop->text))
        read_bool(loop, &loops, in->diag);
    if (count && !loops)
        report_error(in->diag, in->source->at, "'%s' has a 'loop-count' but does not loop",
                     in->source->name);
    sound->loop_frame = loops ? MAX(0, sound->loop_frame) : VCS_NO_LOOP;
    if (!loops)
        return;
    // A loop needs other messages than those written, so the sound is encoded from its frames.
    g_clear_pointer(&sound->written, g_byte_array_unref);
    read_loop_points(in, loop, sound);
}
