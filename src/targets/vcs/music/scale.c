// The TIA's dividers cannot be transposed by adding to them, so transposed patterns index a table.
#include "targets/vcs/music/patterns.h"

#include "base/bytes.h"

enum { KEY_COUNT = 256, MOST_RUNS = 8 };

// The tones of rising keys. One key can have several tones, and so a scale has several runs.
typedef struct run {
    bool has_key[KEY_COUNT];
    uint8_t tones[KEY_COUNT];
    unsigned places[KEY_COUNT];
} run;

typedef struct scale_writer {
    vcs_scale *scale;
    run runs[TIA_CHANNELS][MOST_RUNS];
} scale_writer;

void vcs_scale_free(vcs_scale *scale)
{
    g_byte_array_unref(scale->tones);
    g_ptr_array_unref(scale->lines);
    g_free(scale);
}

// The run that has the note, or else takes it. NULL for a note that is not to be transposed.
static run *run_for(scale_writer *out, unsigned channel, const vcs_note *note)
{
    for (run *each = out->runs[channel];
         note->key != VCS_NO_KEY && each < out->runs[channel] + MOST_RUNS; each++) {
        if (each->has_key[note->key] && each->tones[note->key] != note->tone)
            continue;
        each->has_key[note->key] = true;
        each->tones[note->key] = note->tone;
        return each;
    }
    return NULL;
}

static void place_run(GByteArray *tones, run *keys, vcs_scale_kind kind)
{
    int last = -1;
    for (int key = 0; key < KEY_COUNT; key++) {
        if (!keys->has_key[key])
            continue;
        if (kind == VCS_CHROMATIC && last >= 0)
            append_zeros(tones, (size_t)(key - last - 1));
        keys->places[key] = tones->len;
        append_u8(tones, keys->tones[key]);
        last = key;
    }
}

static unsigned place_of(scale_writer *out, unsigned channel, const vcs_note *note)
{
    const run *keys = run_for(out, channel, note);
    if (keys)
        return keys->places[note->key];
    GByteArray *tones = out->scale->tones;
    unsigned place = out->scale->first_drum;
    while (place < tones->len && tones->data[place] != note->tone)
        place++;
    if (place == tones->len)
        append_u8(tones, note->tone);
    return place;
}

static void place_runs(scale_writer *out, const vcs_notes *notes, vcs_scale_kind kind)
{
    for (unsigned i = 0; i < notes->lines->len; i++) {
        const vcs_line *line = vcs_line_at(notes, i);
        for (unsigned k = 0; k < line->notes->len; k++)
            run_for(out, line->channel, vcs_note_at(line, k));
    }
    for (unsigned i = 0; i < TIA_CHANNELS * MOST_RUNS; i++)
        place_run(out->scale->tones, &out->runs[i / MOST_RUNS][i % MOST_RUNS], kind);
    out->scale->first_drum = out->scale->tones->len;
}

vcs_scale *vcs_scale_new(const vcs_notes *notes, vcs_scale_kind kind)
{
    g_autoptr(vcs_scale) scale = g_new0(vcs_scale, 1);
    scale->tones = g_byte_array_new();
    scale->lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree scale_writer *out = g_new0(scale_writer, 1);
    out->scale = scale;
    if (kind != VCS_NO_SCALE)
        place_runs(out, notes, kind);
    for (unsigned i = 0; i < notes->lines->len; i++) {
        const vcs_line *line = vcs_line_at(notes, i);
        GArray *stored = g_array_new(false, false, sizeof(vcs_stored_note));
        for (unsigned k = 0; k < line->notes->len; k++) {
            const vcs_note *note = vcs_note_at(line, k);
            unsigned pitch = kind == VCS_NO_SCALE ? note->tone : place_of(out, line->channel, note);
            g_array_append_vals(stored, &(vcs_stored_note){note->shape, (uint8_t)pitch}, 1);
        }
        g_ptr_array_add(scale->lines, stored);
    }
    bool is_usable = kind == VCS_NO_SCALE || scale->first_drum > 0;
    return is_usable && scale->tones->len < VCS_TABLE_SIZE ? g_steal_pointer(&scale) : NULL;
}
