#include "targets/vcs/sound.h"

#include "audio/synth.h"
#include "yaml/quantity.h"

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

void vcs_read_frames(const vcs_reader *in, const node *value, int least, int most, int *frames)
{
    // Every unit of time has one of these letters, and no hexadecimal number does.
    if (!value || !strpbrk(value->text, "msMS")) {
        read_integer(value, least, most, frames, in->diag);
        return;
    }
    duration time;
    if (!read_video_duration(value, &time, in->diag))
        return;
    double rate = vcs_frame_rate(in->timing), asked = round(duration_seconds(time, rate) * rate);
    if (asked < least || asked > most)
        report_error(in->diag, value->at, "%s is out of range; '%s' can be %d to %d frames here",
                     value->text, value->name, least, most);
    else
        *frames = (int)asked;
}

static bool has_this_source(const vcs_reader *in, const node *keys)
{
    const char *const *name = VCS_SOURCE_KEYS;
    while (*name && !node_get(in->keys, *name))
        name++;
    return *name && node_get(keys, *name) == node_get(in->keys, *name);
}

bool vcs_key_serves_another_source(const vcs_reader *in, const char *key)
{
    const node *value = node_get(in->keys, key);
    for (unsigned i = 0; i < in->proj->target_count; i++) {
        const node *keys = in->source->keys[i];
        if (node_get(keys, key) == value && !has_this_source(in, keys))
            return true;
    }
    // The machines that play the recording may be missing from `targets` for now.
    const node *shared = node_get(node_get(in->proj->root, "sounds"), in->source->name);
    return node_get(shared, "file") && node_get(shared, key) == value;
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
        vcs_read_frames(in, node_get(row, "hold"), 1, VCS_MOST_FRAMES, &hold);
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

static void check_bus(const vcs_reader *in, const node *bus)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "master", "music", "ambience", "sfx", NULL);
    const node *buses = node_get(in->proj->root, "buses");
    for (unsigned i = 0; buses && buses->kind == NODE_MAP && i < buses->count; i++)
        g_strv_builder_add(builder, buses->keys[i]->text);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (!g_strv_contains((const char *const *)names, bus->text))
        node_report_unknown(bus, "bus", (const char *const *)names, in->diag);
}

static bool read_is_tune(const vcs_reader *in, const vcs_sound *sound)
{
    const node *bus = node_get(in->keys, "bus");
    if (!bus)
        return node_get(in->keys, "notes") &&
               (sound->loop_frame != VCS_NO_LOOP || sound->part_count > 1);
    check_bus(in, bus);
    return node_is_text(bus, "music") && !sound->routine;
}

static void check_keys_apply(const vcs_reader *in)
{
    if (node_get(in->keys, "notes") || node_get(in->keys, "synth"))
        return;
    const node *audc = node_get_key(in->keys, "audc");
    if (audc)
        report_error(in->diag, audc->at,
                     "'audc' here chooses the waveforms for 'notes' or 'synth'; remove it");
    for (const char *const *name = WORDS("volume", "pitch"); *name; name++) {
        const node *key = node_get_key(in->keys, *name);
        if (key && !vcs_key_serves_another_source(in, *name))
            report_warning(in->diag, key->at,
                           "'%s' changes only 'notes' and 'synth' on the 2600; remove it, and "
                           "write the register values that you want",
                           *name);
    }
}

vcs_sound *vcs_sound_read(vcs_reader in)
{
    const project_sound *source = in.source;
    const node *keys = in.keys;
    diagnostics *diag = in.diag;
    unsigned errors_before = diagnostics_error_count(diag);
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
    vcs_read_loop(&in, sound);
    sound->is_tune = read_is_tune(&in, sound);
    if (vcs_sound_frames(sound) > VCS_MOST_FRAMES)
        report_error(diag, source->at, "'%s' lasts more than %d frames; shorten it, or loop it",
                     source->name, VCS_MOST_FRAMES);
    if (diagnostics_error_count(diag) != errors_before)
        g_clear_pointer(&sound, vcs_sound_free);
    return sound;
}
