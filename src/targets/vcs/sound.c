#include "targets/vcs/sound.h"

#include "project/quantity.h"
#include "project/synth.h"

#include <math.h>
#include <string.h>

enum { MOST_PRIORITY = 255, LOUDEST_DB = 24, WIDEST_CENTS = 4800 };

const char *const VCS_SOURCE_KEYS[] = {"frames", "data", "synth", "notes", "routine", NULL};
const char *const VCS_SOUND_KEYS[] = {"loop",   "loop-count", "priority", "channel", "bus",
                                      "volume", "pitch",      "audc",     NULL};

void vcs_sound_free(vcs_sound *sound)
{
    for (unsigned i = 0; i < sound->part_count; i++)
        g_array_unref(sound->parts[i]);
    g_clear_pointer(&sound->written, g_byte_array_unref);
    g_array_unref(sound->tunings);
    g_free(sound);
}

GArray *vcs_sound_add_part(vcs_sound *sound, unsigned frame_count)
{
    GArray *frames = g_array_new(false, true, sizeof(vcs_frame));
    return sound->parts[sound->part_count++] = g_array_set_size(frames, frame_count);
}

// A row that leaves a register out keeps the value of the row above.
static void read_register(const node *row, const char *name, int most, bool is_first, uint8_t *held,
                          diagnostics *diag)
{
    int value = *held;
    read_integer(is_first ? node_require(row, name, diag) : node_get(row, name), 0, most, &value,
                 diag);
    *held = (uint8_t)value;
}

static void read_loop_mark(const node *mark, vcs_sound *sound, diagnostics *diag)
{
    bool is_marked = false;
    read_bool(mark, &is_marked, diag);
    if (is_marked && sound->loop_frame != VCS_NO_LOOP)
        report_error(diag, mark->at, "an earlier row already starts the loop; keep one");
    else if (is_marked)
        sound->loop_frame = (int)vcs_sound_frames(sound);
}

static void read_rows(const vcs_reader *in, const node *rows, vcs_sound *sound)
{
    GArray *frames = vcs_sound_add_part(sound, 0);
    if (node_list_count(rows) == 0)
        report_error(in->diag, rows->at, "'frames' is empty; add rows such as %s",
                     "{audc: 4, audf: 10, audv: 15}");
    vcs_frame frame = {0};
    for (unsigned i = 0; i < node_list_count(rows); i++) {
        const node *row = node_list_item(rows, i);
        if (!node_expect_map(row, in->diag))
            continue;
        bool is_spelt_right =
            node_check_keys(row, WORDS("audc", "audf", "audv", "hold", "loop"), in->diag);
        bool is_first = i == 0 && is_spelt_right;
        read_register(row, "audc", TIA_MOST_AUDC, is_first, &frame.audc, in->diag);
        read_register(row, "audf", TIA_MOST_AUDF, is_first, &frame.audf, in->diag);
        read_register(row, "audv", TIA_MOST_AUDV, is_first, &frame.audv, in->diag);
        read_loop_mark(node_get(row, "loop"), sound, in->diag);
        int hold = 1;
        read_integer(node_get(row, "hold"), 1, VCS_MOST_FRAMES, &hold, in->diag);
        for (; hold > 0 && frames->len <= VCS_MOST_FRAMES; hold--)
            g_array_append_val(frames, frame);
    }
}

static void read_source(const vcs_reader *in, vcs_sound *sound)
{
    const node *value;
    int routine = 0;
    if ((value = node_get(in->keys, "frames")))
        read_rows(in, value, sound);
    else if ((value = node_get(in->keys, "data")))
        vcs_read_written(in, value, sound);
    else if ((value = node_get(in->keys, "synth")))
        vcs_read_synth(in, value, sound);
    else if ((value = node_get(in->keys, "notes")))
        vcs_read_notes(in, value, sound);
    else if (read_choice(node_get(in->keys, "routine"), WORDS("random", "game"), &routine,
                         in->diag))
        sound->routine = VCS_RANDOM_ROUTINE + routine;
}

// A shared `loop` may describe a recording that other machines play. Its times apply here only if
// they are in frames, or if the recipe is shared too.
static void read_loop_point(const vcs_reader *in, const node *value, int least, int most,
                            int *frame)
{
    duration time;
    bool applies = value && (strstr(value->text, "frame") ||
                             (node_get(in->keys, "synth") && !strstr(value->text, "sample")));
    if (!applies || !read_video_duration(value, &time, in->diag))
        return;
    double rate = vcs_frame_rate(in->timing), asked = round(duration_seconds(time, rate) * rate);
    if (asked < least || asked > most)
        report_error(in->diag, value->at, "%s is out of range; '%s' can be %d to %d frames here",
                     value->text, value->name, least, most);
    else
        *frame = (int)asked;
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
    if (sound->loop_frame == VCS_NO_LOOP || sound->loop_frame >= end)
        return;
    read_loop_point(in, node_get(loop, "start"), 0, end - 1, &sound->loop_frame);
    read_loop_point(in, node_get(loop, "end"), sound->loop_frame + 1, end, &end);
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

static void read_loop(const vcs_reader *in, vcs_sound *sound)
{
    const node *loop = node_get(in->keys, "loop");
    bool loops = loop != NULL;
    if (loop && loop->kind != NODE_MAP && !g_strv_contains(WORDS("auto", "whole"), loop->text))
        read_bool(loop, &loops, in->diag);
    if (loop && !loops)
        sound->loop_frame = VCS_NO_LOOP;
    else if (loops && sound->loop_frame == VCS_NO_LOOP)
        sound->loop_frame = 0;
    // A loop needs other messages than those written, so the sound is encoded from its frames.
    if (sound->loop_frame != VCS_NO_LOOP)
        g_clear_pointer(&sound->written, g_byte_array_unref);
    read_loop_points(in, loop, sound);
}

static bool is_tune(const vcs_reader *in, const vcs_sound *sound)
{
    const node *bus = node_get(in->keys, "bus");
    if (bus)
        return node_is_text(bus, "music") && !sound->routine;
    return node_get(in->keys, "notes") &&
           (sound->loop_frame != VCS_NO_LOOP || sound->part_count > 1);
}

static void check_keys_apply(const vcs_reader *in)
{
    const node *audc = node_get_key(in->keys, "audc");
    if (audc && !node_get(in->keys, "notes") && !node_get(in->keys, "synth"))
        report_error(in->diag, audc->at,
                     "'audc' here chooses the waveforms for 'notes' or 'synth'; remove it");
}

vcs_sound *vcs_sound_read(const project_sound *source, const node *keys, vcs_timing timing,
                          diagnostics *diag)
{
    unsigned errors_before = diagnostics_error_count(diag);
    vcs_reader in = {.timing = timing, .keys = keys, .diag = diag};
    vcs_sound *sound = g_new(vcs_sound, 1);
    *sound = (vcs_sound){
        .source = source,
        .tunings = g_array_new(false, false, sizeof(vcs_tuning)),
        .loop_frame = VCS_NO_LOOP,
        .has_priority = node_get(keys, "priority") != NULL,
    };
    int choice = 0;
    read_choice(node_get(keys, "channel"), WORDS("any", "0", "1"), &choice, diag);
    sound->channel = VCS_ANY_CHANNEL + choice;
    if (node_is_text(node_get(keys, "priority"), "protected"))
        sound->priority = MOST_PRIORITY;
    else
        read_integer(node_get(keys, "priority"), 0, MOST_PRIORITY, &sound->priority, diag);
    read_cents(node_get(keys, "pitch"), -WIDEST_CENTS, WIDEST_CENTS, &in.cents, diag);
    read_decibels(node_get(keys, "volume"), 2 * SYNTH_SILENT_DB, LOUDEST_DB, &in.decibels, diag);
    check_keys_apply(&in);
    read_source(&in, sound);
    read_loop(&in, sound);
    sound->is_tune = is_tune(&in, sound);
    if (vcs_sound_frames(sound) > VCS_MOST_FRAMES)
        report_error(diag, source->at, "'%s' lasts more than %d frames; shorten it, or loop it",
                     source->name, VCS_MOST_FRAMES);
    if (diagnostics_error_count(diag) != errors_before)
        g_clear_pointer(&sound, vcs_sound_free);
    return sound;
}
