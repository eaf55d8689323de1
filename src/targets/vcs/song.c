#include "targets/vcs/song.h"

#include "targets/vcs/pitch.h"

#include <math.h>
#include <string.h>

static GArray *new_part(unsigned frame_count)
{
    return g_array_set_size(g_array_new(false, true, sizeof(vcs_song_frame)), frame_count);
}

vcs_song *vcs_song_new(unsigned part_count, unsigned frame_count)
{
    vcs_song *song = g_new0(vcs_song, 1);
    song->part_count = part_count;
    song->marked.start = VCS_NO_LOOP;
    song->length = frame_count;
    for (unsigned part = 0; part < part_count; part++) {
        song->parts[part] = new_part(frame_count);
        song->loop_frames[part] = VCS_NO_LOOP;
    }
    return song;
}

void vcs_song_free(vcs_song *song)
{
    for (unsigned part = 0; part < song->part_count; part++)
        g_array_unref(song->parts[part]);
    g_free(song);
}

static bool has_same_tone(const vcs_frame *a, const vcs_frame *b)
{
    return a->audc == b->audc && a->audf == b->audf;
}

// A note starts where the level begins to rise, or where a steady tone gives way to another.
static bool seems_onset(const GArray *frames, unsigned index)
{
    if (index < 2)
        return index == 0;
    const vcs_frame *now = vcs_frame_at(frames, index), *last = now - 1, *before = now - 2;
    if (now->audv > last->audv)
        return last->audv <= before->audv;
    return now->audv && !has_same_tone(now, last) && has_same_tone(last, before);
}

vcs_song *vcs_song_from_frames(const vcs_sound *sound)
{
    vcs_song *song = vcs_song_new(sound->part_count, vcs_sound_frames(sound));
    for (unsigned part = 0; part < sound->part_count; part++) {
        song->loop_frames[part] = sound->loop_frame;
        for (unsigned i = 0; i < vcs_sound_frames(sound); i++)
            *vcs_song_frame_at(song->parts[part], i) =
                (vcs_song_frame){*vcs_frame_at(sound->parts[part], i),
                                 .is_onset = seems_onset(sound->parts[part], i)};
    }
    return song;
}

static bool sounds_the_same(const vcs_song_frame *a, const vcs_song_frame *b)
{
    return a->registers.audv == b->registers.audv && a->leap == b->leap &&
           (a->registers.audv == 0 || has_same_tone(&a->registers, &b->registers));
}

static bool repeats_every(const GArray *frames, unsigned start, unsigned period)
{
    for (unsigned i = start; i + period < frames->len; i++) {
        const vcs_song_frame *frame = vcs_song_frame_at(frames, i);
        if (!sounds_the_same(frame, frame + period) || frame->is_onset != frame[period].is_onset)
            return false;
    }
    return true;
}

// Returns the loop's new start: the earliest note from which the part already repeats.
static unsigned trim_loop(GArray *frames, unsigned start)
{
    unsigned length = frames->len - start, period = 1;
    while (length % period || !repeats_every(frames, start, period))
        period++;
    for (unsigned i = start; i-- > 0;) {
        const vcs_song_frame *frame = vcs_song_frame_at(frames, i);
        if (!sounds_the_same(frame, frame + period))
            break;
        if (frame->is_onset || i == 0)
            start = i;
    }
    g_array_set_size(frames, start + period);
    return start;
}

vcs_song *vcs_song_trimmed(const vcs_song *song, unsigned channel, unsigned part_count)
{
    vcs_song *trimmed = vcs_song_new(part_count, song->parts[0]->len);
    for (unsigned part = 0; part < part_count; part++) {
        bool is_played = part >= channel && part - channel < song->part_count;
        const GArray *source = song->parts[is_played ? part - channel : 0];
        GArray *frames = g_array_set_size(trimmed->parts[part], source->len);
        int loop = song->loop_frames[is_played ? part - channel : 0];
        if (is_played)
            memcpy(frames->data, source->data, source->len * sizeof(vcs_song_frame));
        for (unsigned i = 0; i < frames->len; i++)
            vcs_song_frame_at(frames, i)->leap = part ? 0 : vcs_song_frame_at(source, i)->leap;
        trimmed->loop_frames[part] =
            loop == VCS_NO_LOOP ? VCS_NO_LOOP : (int)trim_loop(frames, (unsigned)loop);
    }
    return trimmed;
}

const vcs_song_frame *vcs_song_played(const vcs_song *song, unsigned part, unsigned index)
{
    const GArray *frames = song->parts[part];
    unsigned loop = (unsigned)song->loop_frames[part];
    return vcs_song_frame_at(
        frames, index < frames->len ? index : loop + (index - loop) % (frames->len - loop));
}

void vcs_song_copy_to_sound(const vcs_song *song, vcs_sound *sound)
{
    sound->loop_frame = song->marked.start;
    sound->loop_end_frame = song->marked.end;
    for (unsigned part = 0; part < song->part_count; part++) {
        GArray *frames = vcs_sound_add_part(sound, song->length);
        for (unsigned i = 0; i < frames->len; i++)
            *vcs_frame_at(frames, i) = vcs_song_played(song, part, i)->registers;
        vcs_carry_tones_through_rests(frames);
    }
}

static double video_frames_of(const vcs_song_frame *frame)
{
    return (double)VCS_LEAP_UNIT / (VCS_LEAP_UNIT - frame->leap);
}

void vcs_song_delay(vcs_song *song, unsigned video_frames)
{
    const vcs_song_frame *first = vcs_song_frame_at(song->parts[0], 0);
    unsigned count = (unsigned)lround(video_frames / video_frames_of(first));
    g_autoptr(GArray) silence = new_part(count);
    for (unsigned i = 0; i < count; i++)
        vcs_song_frame_at(silence, i)->leap = first->leap;
    for (unsigned part = 0; part < song->part_count; part++) {
        g_array_prepend_vals(song->parts[part], silence->data, count);
        if (song->loop_frames[part] != VCS_NO_LOOP)
            song->loop_frames[part] += (int)count;
    }
}

// The frame that starts nearest to a frame of video.
static int frame_near(const vcs_song *song, int video_frame)
{
    unsigned index = 0;
    for (double start = 0; index < song->length; index++) {
        double length = video_frames_of(vcs_song_played(song, 0, index));
        if (start + length / 2 > video_frame)
            break;
        start += length;
    }
    return (int)index;
}

static tonal_loop in_song_frames(const vcs_song *song, const vcs_sound *sound, tonal_loop loop)
{
    int length = (int)song->length;
    if (loop.start != VCS_NO_LOOP)
        loop.start = loop.start == sound->loop_frame
                         ? song->marked.start
                         : MIN(frame_near(song, loop.start), length - 1);
    loop.end = loop.end == (int)vcs_sound_frames(sound) ? length
               : loop.end == sound->loop_end_frame      ? song->marked.end
                                                        : frame_near(song, loop.end);
    loop.end = CLAMP(loop.end, loop.start + 1, length);
    return loop;
}

void vcs_song_set_loop(vcs_song *song, const vcs_sound *sound, tonal_loop loop)
{
    loop = in_song_frames(song, sound, loop);
    bool is_as_marked =
        loop.start == song->marked.start && loop.end == (int)song->length && !loop.passes;
    if (is_as_marked && loop.start != VCS_NO_LOOP && song->loop_frames[0] != VCS_NO_LOOP)
        return;
    for (unsigned part = 0; part < song->part_count; part++) {
        GArray *frames = new_part(song->length);
        for (unsigned i = 0; i < song->length; i++)
            *vcs_song_frame_at(frames, i) = *vcs_song_played(song, part, i);
        g_array_unref(song->parts[part]);
        song->parts[part] = frames;
        song->loop_frames[part] = tonal_loop_apply(loop, frames);
    }
}
