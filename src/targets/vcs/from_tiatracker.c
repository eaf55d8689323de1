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

static vcs_song *play(const ttt_song *written, const char *path, diagnostics *diag)
{
    ttt_stray stray = {0};
    g_autoptr(vcs_song) song = ttt_play(written, &stray);
    if (stray.is_found)
        report_warning(diag, WHOLE_FILE(path),
                       "patterns[%d].notes[%d] is a pause or a slide that follows no melodic note, "
                       "so TIATracker's player plays stray data there, which may sound different "
                       "here; make it a hold",
                       stray.pattern, stray.row);
    if (song->length <= VCS_MOST_FRAMES)
        return g_steal_pointer(&song);
    report_error(diag, WHOLE_FILE(path),
                 "the song neither ends nor repeats within %d frames; shorten it, or if its speed "
                 "changes, give the two channels' loops the same number of rows",
                 VCS_MOST_FRAMES);
    return NULL;
}

void vcs_read_tiatracker(const vcs_reader *in, const char *path, vcs_sound *sound)
{
    g_autoptr(ttt_song) written = ttt_read(path, in->diag);
    if (!written)
        return;
    check_region(in, written);
    sound->song = play(written, path, in->diag);
    if (!sound->song)
        return;
    sound->needs_player = true;
    if (!is_heard(sound->song->parts[1]))
        g_array_unref(sound->song->parts[--sound->song->part_count]);
    vcs_song_copy_to_sound(sound->song, sound);
}
