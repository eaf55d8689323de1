#include "targets/vcs/sound.h"

#include "targets/tonal/fit.h"
#include "targets/tonal/level.h"
#include "targets/vcs/pages.h"
#include "targets/vcs/pitch.h"
#include "targets/vcs/song.h"

#include <math.h>

enum { MOST_PRIORITY = 255 };

void vcs_sound_free(vcs_sound *sound)
{
    for (unsigned i = 0; i < sound->part_count; i++)
        g_array_unref(sound->parts[i]);
    g_clear_pointer(&sound->written, g_byte_array_unref);
    g_clear_pointer(&sound->song, vcs_song_free);
    g_array_unref(sound->tunings);
    json_decref(sound->tuning);
    g_free(sound);
}

GArray *vcs_sound_add_part(vcs_sound *sound, unsigned frame_count)
{
    GArray *frames = g_array_new(false, true, sizeof(vcs_frame));
    return sound->parts[sound->part_count++] = g_array_set_size(frames, frame_count);
}

static tonal_rates rates_of(const vcs_reader *in)
{
    return (tonal_rates){vcs_frame_rate(in->timing), vcs_frame_rate(in->timing)};
}

// A row that leaves a register out keeps the value of the row above.
static void read_register(const whole_key *given, bool is_first, uint8_t *held, diagnostics *diag)
{
    if (GIVEN(*given))
        *held = (uint8_t)given->value;
    else if (is_first)
        report_error(diag, given->from.at, "'frames' needs the key '%s'", given->from.name);
}

static bool has_second_part(const vcs_reader *in)
{
    for (unsigned i = 0; i < in->model->keys.frames.count; i++) {
        const frame_keys *row = &in->model->keys.frames.items[i];
        if (GIVEN(row->audc1) || GIVEN(row->audf1) || GIVEN(row->audv1))
            return in->model->keys.vcs_channel.value == VCS_ANY_CHANNEL ||
                   report_error(in->diag, row->from.at,
                                "'%s' takes both channels; remove 'channel'",
                                in->model->declared->name);
    }
    return false;
}

static void read_rows(const vcs_reader *in, vcs_sound *sound)
{
    GArray *frames = vcs_sound_add_part(sound, 0);
    GArray *second_frames = has_second_part(in) ? vcs_sound_add_part(sound, 0) : NULL;
    vcs_frame frame = {0}, second = {0};
    for (unsigned i = 0; i < in->model->keys.frames.count; i++) {
        const frame_keys *row = &in->model->keys.frames.items[i];
        read_register(&row->audc, i == 0, &frame.audc, in->diag);
        read_register(&row->audf, i == 0, &frame.audf, in->diag);
        read_register(&row->audv, i == 0, &frame.audv, in->diag);
        read_register(&row->audc1, false, &second.audc, in->diag);
        read_register(&row->audf1, false, &second.audf, in->diag);
        read_register(&row->audv1, false, &second.audv, in->diag);
        if (row->loop.value && sound->loop_frame != VCS_NO_LOOP)
            report_error(in->diag, row->loop.from.at,
                         "an earlier row already starts the loop; keep one");
        else if (row->loop.value)
            sound->loop_frame = (int)frames->len;
        int hold = tonal_frames(row->hold, rates_of(in), 1, VCS_MOST_FRAMES, 1, in->diag);
        for (; hold > 0 && frames->len <= VCS_MOST_FRAMES; hold--) {
            g_array_append_val(frames, frame);
            if (second_frames)
                g_array_append_val(second_frames, second);
        }
    }
}

// Messages that were written by hand no longer fit frames that have changed.
static void forget_written(vcs_sound *sound)
{
    g_clear_pointer(&sound->written, g_byte_array_unref);
}

// Register values go to the nearest that the TIA has.
static void move_frame(const vcs_reader *in, vcs_frame *frame)
{
    double gain = pow(10, in->decibels / 20) / tia_level(TIA_MOST_AUDV);
    long divisor = lround((frame->audf + 1) / exp2(in->cents / 1200));
    if (frame->audv && (divisor < 1 || divisor > TIA_MOST_AUDF + 1))
        report_warning(in->diag, in->model->keys.pitch.from.at,
                       "AUDF runs from 0 to 31, so '%s' stops short of this pitch",
                       in->model->declared->name);
    frame->audf = (uint8_t)(CLAMP(divisor, 1, TIA_MOST_AUDF + 1) - 1);
    frame->audv = vcs_volume(gain * tia_level(frame->audv));
}

static void apply_volume_and_pitch(const vcs_reader *in, vcs_sound *sound)
{
    if (in->decibels == 0 && in->cents == 0)
        return;
    forget_written(sound);
    for (unsigned part = 0; part < sound->part_count; part++) {
        for (unsigned i = 0; i < vcs_sound_frames(sound); i++)
            move_frame(in, vcs_frame_at(sound->parts[part], i));
        for (unsigned i = 0; sound->song && i < sound->song->parts[part]->len; i++)
            move_frame(in, &vcs_song_frame_at(sound->song->parts[part], i)->registers);
    }
}

static void read_tracker_song(const vcs_reader *in, vcs_sound *sound)
{
    const sound_keys *keys = &in->model->keys;
    if (keys->file.count > 1)
        report_error(in->diag, keys->file.items[1].from.at,
                     "a song has one file; make this another sound");
    const char *path = project_input_path(in->proj, keys->file.items[0].from, in->diag);
    if (path)
        (path_has_extension(path, ".ttt") ? vcs_read_tiatracker : vcs_read_tiuna)(in, path, sound);
    if (sound->part_count > vcs_sound_most_parts(sound))
        report_error(in->diag, keys->vcs_channel.from.at,
                     "'%s' takes both channels; remove 'channel'", sound->source->name);
}

// The fit already has the sound's own volume and pitch.
static void read_recording(const vcs_reader *in, vcs_sound *sound)
{
    vcs_reader buses = *in;
    buses.decibels -= in->model->keys.volume.value;
    buses.cents = 0;
    vcs_read_recording(in, sound);
    apply_volume_and_pitch(&buses, sound);
}

static void read_source(const vcs_reader *in, vcs_sound *sound)
{
    source_kind source = in->model->source;
    if (source == FROM_FRAMES)
        read_rows(in, sound);
    else if (source == FROM_DATA)
        vcs_read_written(in, sound);
    else if (source == FROM_SYNTH)
        vcs_read_synth(in, sound);
    else if (source == FROM_RECORDING)
        read_recording(in, sound);
    else if (source == FROM_ROUTINE)
        sound->routine = VCS_RANDOM_ROUTINE + in->model->keys.routine.value;
    else if (source == FROM_TIATRACKER)
        read_tracker_song(in, sound);
    else
        vcs_read_tune(in, sound);
    if (source & (FROM_FRAMES | FROM_DATA | FROM_TIATRACKER))
        apply_volume_and_pitch(in, sound);
}

static void apply_loop(const vcs_reader *in, vcs_sound *sound)
{
    tonal_loop loop =
        in->model->fitted
            ? vcs_recording_loop(in)
            : tonal_loop_of(in->model, rates_of(in), (int)vcs_sound_frames(sound),
                            (tonal_loop){sound->loop_frame, .end = sound->loop_end_frame},
                            in->diag);
    if (loop.start != VCS_NO_LOOP)
        forget_written(sound);
    if (sound->song)
        vcs_song_set_loop(sound->song, sound, loop);
    for (unsigned i = 0; i < sound->part_count; i++)
        sound->loop_frame = tonal_loop_apply(loop, sound->parts[i]);
}

// The wait is silent frames, so the sound has its channel meanwhile.
static void apply_delay(const vcs_reader *in, vcs_sound *sound)
{
    int count = tonal_frames(in->model->keys.delay, rates_of(in), 0, VCS_MOST_FRAMES, 0, in->diag);
    if (count == 0 || vcs_sound_frames(sound) == 0)
        return;
    forget_written(sound);
    if (sound->song)
        vcs_song_delay(sound->song, (unsigned)count);
    g_autofree vcs_frame *silence = g_new0(vcs_frame, count);
    for (unsigned i = 0; i < sound->part_count; i++)
        g_array_prepend_vals(sound->parts[i], silence, (unsigned)count);
    if (sound->loop_frame != VCS_NO_LOOP)
        sound->loop_frame += count;
}

static void check_volume(const vcs_reader *in, const vcs_sound *sound)
{
    unsigned loudest = 0;
    for (unsigned part = 0; part < sound->part_count; part++) {
        for (unsigned i = 0; i < vcs_sound_frames(sound); i++)
            loudest = MAX(loudest, vcs_frame_at(sound->parts[part], i)->audv);
    }
    // A recipe says for itself which of its layers are too quiet.
    bool is_silent = sound->part_count && loudest == 0 && in->model->source != FROM_SYNTH;
    tonal_check_volume(in->model, MACHINE_VCS, in->decibels, is_silent, loudest == TIA_MOST_AUDV,
                       in->diag);
}

static bool fits_messages(vcs_sound *sound)
{
    g_autoptr(diagnostics) ignored = diagnostics_new();
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, sound);
    vcs_layout *layout = vcs_layout_new(alone, true, ignored);
    if (layout)
        vcs_layout_free(layout);
    return layout;
}

static bool is_tune(const machine_sound *model, vcs_sound *sound)
{
    if (GIVEN(model->keys.bus))
        return model->bus == BUS_MUSIC;
    return model->source & (FROM_SCORE | FROM_TIATRACKER) &&
           (sound->loop_frame != VCS_NO_LOOP || sound->part_count > 1 ||
            model->source == FROM_TIATRACKER || (sound->part_count && !fits_messages(sound)));
}

vcs_sound *vcs_sound_read(const vcs_reader *in)
{
    const project_sound *source = in->model->declared;
    const sound_keys *keys = &in->model->keys;
    unsigned errors_before = diagnostics_error_count(in->diag);
    vcs_sound *sound = g_new(vcs_sound, 1);
    *sound = (vcs_sound){
        .source = source,
        .tunings = g_array_new(false, false, sizeof(vcs_tuning)),
        .loop_frame = VCS_NO_LOOP,
        .channel = keys->vcs_channel.value,
        .priority = MIN(keys->priority.value, MOST_PRIORITY),
        .has_priority = GIVEN(keys->priority),
    };
    read_source(in, sound);
    check_volume(in, sound);
    apply_loop(in, sound);
    apply_delay(in, sound);
    sound->is_tune = is_tune(in->model, sound);
    sound->is_jingle = !sound->is_tune && in->model->source & FROM_SCORE && !GIVEN(keys->bus);
    if (!sound->is_tune)
        g_clear_pointer(&sound->song, vcs_song_free);
    else if (!sound->song && sound->part_count)
        sound->song = vcs_song_from_frames(sound);
    if (vcs_sound_frames(sound) > VCS_MOST_FRAMES)
        report_error(in->diag, source->at, "'%s' lasts more than %d frames; shorten it, or loop it",
                     source->name, VCS_MOST_FRAMES);
    if (diagnostics_error_count(in->diag) != errors_before)
        g_clear_pointer(&sound, vcs_sound_free);
    return sound;
}
