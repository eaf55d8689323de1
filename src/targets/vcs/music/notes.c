#include "targets/vcs/music/notes.h"

#include "base/bytes.h"

// A note from one onset to the next, before it is cut to suit the envelopes.
typedef struct written_note {
    vcs_contour *contour;
    unsigned frame;
    uint8_t tone;
    bool starts_section;
} written_note;

typedef struct note_reader {
    vcs_notes *notes;
    GPtrArray *contours;
    GHashTable *contours_by_steps;
    GHashTable *priced; // hashes of what has been added to a contour's price
    GPtrArray *lines;   // for each of the notes' lines, a GArray of written_note
    GHashTable *shapes; // from a first step and a length to the shape's index plus one
    bool lists_waveforms;
} note_reader;

static void free_contour(void *data)
{
    vcs_contour *contour = data;
    g_free(contour->steps);
    g_array_unref(contour->cuts);
    g_free(contour);
}

static void clear_line(void *line)
{
    g_array_unref(((vcs_line *)line)->notes);
}

void vcs_notes_free(vcs_notes *notes)
{
    g_byte_array_unref(notes->waveforms);
    g_clear_pointer(&notes->steps, g_array_unref);
    g_byte_array_unref(notes->shape_lengths);
    g_byte_array_unref(notes->shape_steps);
    g_array_unref(notes->lines);
    g_free(notes);
}

static uint8_t tone_of(note_reader *in, vcs_frame frame)
{
    unsigned waveform = frame.audc / 2;
    if (in->lists_waveforms) {
        GByteArray *known = in->notes->waveforms;
        for (waveform = 0; waveform < known->len && known->data[waveform] != frame.audc;)
            waveform++;
        if (waveform == known->len)
            append_u8(known, frame.audc);
    }
    return (uint8_t)(waveform << VCS_WAVEFORM_SHIFT | frame.audf);
}

// A silent frame keeps the tone before it, or at the start takes the first that is heard.
static uint8_t read_steps(note_reader *in, const vcs_song_frame *frames, vcs_contour *contour)
{
    uint8_t first = 0, last = 0;
    for (unsigned i = 0; i < contour->length; i++) {
        vcs_frame frame = frames[i].registers;
        bool is_odd = in->notes->has_wide_steps && frame.audv && frame.audc % 2;
        contour->steps[i] = (vcs_step){.level = frame.audv | (is_odd ? VCS_ODD_WAVEFORM : 0)};
        if (frame.audv == 0)
            continue;
        uint8_t tone = tone_of(in, frame);
        if (contour->heard_length)
            contour->steps[i - 1].bend = (uint8_t)(tone - last);
        else
            first = tone;
        last = tone;
        contour->heard_length = i + 1;
    }
    return first;
}

static written_note read_note(note_reader *in, const GArray *frames, unsigned start, unsigned end)
{
    vcs_step steps[VCS_LONGEST_NOTE];
    vcs_contour contour = {.length = end - start, .steps = steps};
    written_note note = {.frame = start};
    note.tone = read_steps(in, vcs_song_frame_at(frames, start), &contour);
    g_autoptr(GBytes) key = g_bytes_new(steps, contour.length * sizeof *steps);
    note.contour = g_hash_table_lookup(in->contours_by_steps, key);
    if (!note.contour) {
        contour.steps = g_memdup2(steps, g_bytes_get_size(key));
        contour.cuts = g_array_new(false, false, sizeof(vcs_cut));
        note.contour = g_memdup2(&contour, sizeof contour);
        g_ptr_array_add(in->contours, note.contour);
        g_hash_table_insert(in->contours_by_steps, g_bytes_ref(key), note.contour);
    }
    return note;
}

// Repeats are stored once, so a contour costs a byte for each new context that it comes in, and up
// to two for each new tone.
static void add_to_price(note_reader *in, const GArray *line)
{
    enum { CONTEXT = 4 };
    const written_note *last = &g_array_index(line, written_note, line->len - 1);
    struct {
        const vcs_contour *contour;
        uintptr_t tone;
    } context[CONTEXT] = {0};
    for (unsigned i = 0; i < MIN(CONTEXT, line->len); i++) {
        context[i].contour = (last - i)->contour;
        context[i].tone = (last - i)->tone;
    }
    last->contour->price += g_hash_table_add(in->priced, g_bytes_new(context, sizeof context));
    last->contour->price += g_hash_table_add(in->priced, g_bytes_new(context, sizeof *context));
}

static bool starts_section(const GArray *frames, int loop_frame, unsigned index)
{
    const vcs_song_frame *frame = vcs_song_frame_at(frames, index);
    return index == 0 || (int)index == loop_frame || frame->leap != frame[-1].leap;
}

static GArray *read_line(note_reader *in, const GArray *frames, int loop_frame)
{
    GArray *line = g_array_new(false, false, sizeof(written_note));
    for (unsigned start = 0, end; start < frames->len; start = end) {
        for (end = start + 1; end < MIN(frames->len, start + VCS_LONGEST_NOTE); end++) {
            if (vcs_song_frame_at(frames, end)->is_onset || starts_section(frames, loop_frame, end))
                break;
        }
        written_note note = read_note(in, frames, start, end);
        note.starts_section = starts_section(frames, loop_frame, start);
        g_array_append_val(line, note);
        add_to_price(in, line);
    }
    return line;
}

static uint8_t shape_of(note_reader *in, const vcs_cut *cut)
{
    void *key = GUINT_TO_POINTER(cut->first_step * VCS_TABLE_SIZE + cut->length);
    if (!g_hash_table_contains(in->shapes, key)) {
        append_u8(in->notes->shape_lengths, cut->length);
        append_u8(in->notes->shape_steps, cut->first_step);
        g_hash_table_insert(in->shapes, key, GUINT_TO_POINTER(in->notes->shape_steps->len));
    }
    return (uint8_t)(GPOINTER_TO_UINT(g_hash_table_lookup(in->shapes, key)) - 1);
}

static void cut_line(note_reader *in, const vcs_song *song, unsigned channel)
{
    const GArray *written = in->lines->pdata[in->notes->lines->len];
    vcs_line line = {g_array_new(false, false, sizeof(vcs_note)), VCS_NO_LOOP, channel};
    for (unsigned i = 0; i < written->len; i++) {
        const written_note *whole = &g_array_index(written, written_note, i);
        const vcs_song_frame *frame = vcs_song_frame_at(song->parts[channel], whole->frame);
        if ((int)whole->frame == song->loop_frames[channel])
            line.loop_note = (int)line.notes->len;
        for (unsigned k = 0; k < whole->contour->cuts->len; k++) {
            const vcs_cut *cut = &g_array_index(whole->contour->cuts, vcs_cut, k);
            vcs_note note = {
                .shape = shape_of(in, cut),
                .tone = cut->is_silent ? 0 : (uint8_t)(whole->tone + cut->tone_offset),
                .key = cut->is_silent ? VCS_NO_KEY : frame->key,
                .leap = frame->leap,
                .is_silent = cut->is_silent,
                .starts_section = k == 0 && whole->starts_section,
            };
            g_array_append_val(line.notes, note);
        }
    }
    g_array_append_val(in->notes->lines, line);
}

static bool read_songs(note_reader *in, const GPtrArray *songs, double step_price)
{
    vcs_notes *notes = in->notes;
    for (unsigned i = 0; i < songs->len; i++) {
        const vcs_song *song = songs->pdata[i];
        for (unsigned part = 0; part < song->part_count; part++)
            g_ptr_array_add(in->lines, read_line(in, song->parts[part], song->loop_frames[part]));
    }
    if (notes->waveforms->len > VCS_NARROW_WAVEFORMS)
        return false;
    notes->steps = vcs_fit_envelopes(
        in->contours, notes->has_wide_steps ? VCS_TABLE_SIZE : VCS_NARROW_BENDS, step_price);
    for (unsigned i = 0; notes->steps && i < songs->len; i++) {
        const vcs_song *song = songs->pdata[i];
        for (unsigned part = 0; part < song->part_count; part++)
            cut_line(in, song, part);
    }
    return notes->steps && notes->shape_steps->len <= VCS_TABLE_SIZE;
}

static bool has_odd_waveform(const GPtrArray *songs)
{
    bool is_found = false;
    for (unsigned i = 0; i < songs->len; i++) {
        const vcs_song *song = songs->pdata[i];
        for (unsigned part = 0; part < song->part_count; part++) {
            for (unsigned at = 0; at < song->parts[part]->len; at++) {
                vcs_frame frame = vcs_song_frame_at(song->parts[part], at)->registers;
                is_found |= frame.audv && frame.audc % 2;
            }
        }
    }
    return is_found;
}

vcs_notes *vcs_notes_new(const GPtrArray *songs, bool has_wide_steps, double step_price)
{
    g_autoptr(vcs_notes) notes = g_new(vcs_notes, 1);
    *notes = (vcs_notes){
        .has_wide_steps = has_wide_steps,
        .waveforms = g_byte_array_new(),
        .shape_lengths = g_byte_array_new(),
        .shape_steps = g_byte_array_new(),
        .lines = g_array_new(false, false, sizeof(vcs_line)),
    };
    g_array_set_clear_func(notes->lines, clear_line);
    g_autoptr(GPtrArray) contours = g_ptr_array_new_with_free_func(free_contour);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_steps = bytes_table_new();
    g_autoptr(GHashTable) priced = bytes_table_new();
    g_autoptr(GHashTable) shapes = g_hash_table_new(NULL, NULL);
    note_reader in = {notes,
                      contours,
                      by_steps,
                      priced,
                      lines,
                      shapes,
                      !has_wide_steps && has_odd_waveform(songs)};
    return read_songs(&in, songs, step_price) ? g_steal_pointer(&notes) : NULL;
}
