// TIATracker's songs as TIA frames.
#include "targets/vcs/tiatracker.h"

static const char *region_name(bool is_pal)
{
    return is_pal ? "pal" : "ntsc";
}

static void check_region(const vcs_reader *in, const ttt_song *written)
{
    if (in->timing.lines != vcs_timing_of(written->is_pal).lines)
        report_warning(in->diag, in->model->keys.file.items[0].from.at,
                       "this song was written for %s, and as in TIATracker it plays %s on %s; "
                       "set 'region: %s', or change its speed in TIATracker",
                       written->is_pal ? "PAL" : "NTSC", written->is_pal ? "20% fast" : "17% slow",
                       written->is_pal ? "NTSC" : "PAL", region_name(written->is_pal));
}

static bool is_heard(const GArray *frames)
{
    for (unsigned i = 0; i < frames->len; i++) {
        if (vcs_song_frame_at(frames, i)->registers.audv)
            return true;
    }
    return false;
}

void vcs_read_tiatracker(const vcs_reader *in, vcs_sound *sound)
{
    const sound_keys *keys = &in->model->keys;
    if (keys->file.count > 1)
        report_error(in->diag, keys->file.items[1].from.at,
                     "a song has one file; make this another sound");
    const char *path = project_input_path(in->proj, keys->file.items[0].from, in->diag);
    g_autoptr(ttt_song) written = path ? ttt_read(path, in->diag) : NULL;
    if (!written)
        return;
    check_region(in, written);
    sound->song = ttt_play(written);
    sound->needs_player = true;
    if (!is_heard(sound->song->parts[1]))
        g_array_unref(sound->song->parts[--sound->song->part_count]);
    if (sound->song->part_count > vcs_sound_most_parts(sound))
        report_error(in->diag, keys->vcs_channel.from.at,
                     "'%s' takes both channels; remove 'channel'", sound->source->name);
    vcs_song_copy_to_sound(sound->song, sound);
}
