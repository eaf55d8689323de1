// Lays out the player's tables, and writes them as source.
#include "targets/vcs/music/music.h"

enum { JUMP_BASE = 0xFF, BEND_SHIFT = 4, BYTES_PER_LINE = 16, ADDRESSES_PER_LINE = 4 };

static void clear_table(void *table)
{
    g_array_unref(((vcs_table *)table)->values);
}

static void clear_music(void *music)
{
    g_array_unref(((vcs_music *)music)->tables);
}

void vcs_music_unref(vcs_music *music)
{
    g_rc_box_release_full(music, clear_music);
}

static GArray *add_table_of(vcs_music *music, vcs_table_kind kind, const char *name,
                            const char *comment)
{
    vcs_table table = {name, comment, kind, g_array_new(false, false, sizeof(unsigned))};
    g_array_append_val(music->tables, table);
    return table.values;
}

static GArray *add_table(vcs_music *music, const char *name, const char *comment)
{
    return add_table_of(music, VCS_BYTES, name, comment);
}

static void put(GArray *values, unsigned value)
{
    g_array_append_val(values, value);
}

static void put_all(GArray *values, const GByteArray *bytes)
{
    for (unsigned i = 0; i < bytes->len; i++)
        put(values, bytes->data[i]);
}

// Adds the value if it is new.
static unsigned index_in(GArray *values, unsigned value)
{
    unsigned index = 0;
    while (index < values->len && g_array_index(values, unsigned, index) != value)
        index++;
    if (index == values->len)
        put(values, value);
    return index;
}

static void add_envelopes(vcs_music *music, const vcs_notes *notes)
{
    vcs_music_features *uses = &music->features;
    const vcs_step *first = (const vcs_step *)notes->steps->data, *end = first + notes->steps->len;
    for (const vcs_step *step = first; step < end; step++) {
        uses->jumps |= step->jump != 0;
        uses->bends |= step->bend != 0;
    }
    GArray *steps = add_table(music, "steps", "the envelopes; the low four bits are AUDV");
    GArray *bends = uses->bends ? add_table(music, "bends", "added to the tone") : NULL;
    for (const vcs_step *step = first; step < end; step++) {
        unsigned bend = 0;
        if (bends && uses->has_wide_steps)
            put(bends, step->bend);
        else if (bends && !step->jump)
            bend = index_in(bends, step->bend);
        put(steps,
            step->jump ? (unsigned)(JUMP_BASE - step->jump) : bend << BEND_SHIFT | step->level);
    }
    if (uses->has_waveforms)
        put_all(add_table(music, "waveforms", "AUDC"), notes->waveforms);
}

static void add_shapes(vcs_music *music, const vcs_notes *notes, const vcs_packing *packed)
{
    GArray *lengths = add_table(music, "shape_lengths", "in frames");
    GArray *steps = add_table(music, "shape_steps", "where each starts in the envelopes");
    for (unsigned i = 0; i < (packed ? packed->shape_count : notes->shape_steps->len); i++) {
        put(lengths, notes->shape_lengths->data[packed ? packed->shapes[i] : i]);
        put(steps, notes->shape_steps->data[packed ? packed->shapes[i] : i]);
    }
}

static vcs_stored_note from_end(const GArray *stored, unsigned index)
{
    return g_array_index(stored, vcs_stored_note, stored->len - 1 - index);
}

static void add_two_byte_notes(vcs_music *music, const GArray *stored)
{
    bool is_one_table = music->features.has_pointer;
    GArray *tones = add_table(music, is_one_table ? "notes" : "tones", "from last to first");
    GArray *shapes = is_one_table ? tones : add_table(music, "shapes", "likewise");
    for (unsigned i = 0; i < stored->len; i++) {
        put(tones, from_end(stored, i).pitch);
        put(shapes, from_end(stored, i).shape);
    }
}

typedef struct kind_of_note {
    vcs_stored_note note;
    unsigned uses;
} kind_of_note;

static unsigned key_of(vcs_stored_note note)
{
    return note.shape * VCS_TABLE_SIZE + note.pitch;
}

static int compare_uses(const void *first, const void *second)
{
    return (int)((const kind_of_note *)second)->uses - (int)((const kind_of_note *)first)->uses;
}

// Lists the commonest kinds. Returns each one's entry by its key, from 1, or 0 for none.
static unsigned *add_dictionary(vcs_music *music, const GArray *stored)
{
    unsigned *entries = g_new0(unsigned, VCS_TABLE_SIZE *VCS_TABLE_SIZE);
    g_autoptr(GArray) kinds = g_array_new(false, false, sizeof(kind_of_note));
    for (unsigned i = 0; i < stored->len; i++) {
        unsigned *entry = &entries[key_of(from_end(stored, i))];
        if (!*entry)
            *entry = g_array_append_vals(kinds, &(kind_of_note){from_end(stored, i), 0}, 1)->len;
        g_array_index(kinds, kind_of_note, *entry - 1).uses++;
    }
    g_array_sort(kinds, compare_uses);
    music->features.escapes = kinds->len >= VCS_TABLE_SIZE;
    GArray *tones = add_table(music, "tones", "of each kind of note");
    GArray *shapes = add_table(music, "shapes", "likewise");
    for (unsigned i = 0; i < kinds->len; i++) {
        vcs_stored_note note = g_array_index(kinds, kind_of_note, i).note;
        entries[key_of(note)] = i + 1 < VCS_TABLE_SIZE ? i + 1 : 0;
        if (entries[key_of(note)]) {
            put(tones, note.pitch);
            put(shapes, note.shape);
        }
    }
    return entries;
}

static void add_dictionary_notes(vcs_music *music, const GArray *stored, unsigned *offsets)
{
    GArray *notes = add_table(music, "notes", "from last to first");
    g_autofree unsigned *entries = add_dictionary(music, stored);
    for (unsigned i = 0; i < stored->len; i++) {
        vcs_stored_note note = from_end(stored, i);
        if (!entries[key_of(note)]) {
            put(notes, note.pitch);
            put(notes, note.shape);
        }
        put(notes, entries[key_of(note)]);
        offsets[i + 1] = notes->len;
    }
}

// With a pointer as well, unpacking would take too long, and save little.
static bool add_packed_notes(vcs_music *music, const vcs_notes *notes, const GArray *stored)
{
    vcs_packing packed;
    if (music->features.has_pointer || !vcs_pack_notes(stored, notes->shape_steps->len, &packed))
        return false;
    music->features.shape_bits = packed.shape_bits;
    music->features.shape_mask = vcs_packing_mask(&packed);
    GArray *bytes = add_table(music, "notes", "from last to first");
    for (unsigned i = 0; i < stored->len; i++)
        put(bytes, vcs_packed_note(&packed, from_end(stored, i)));
    GArray *tones = add_table(music, "tones", "by a note's top bits");
    for (unsigned i = 0; i < packed.pitch_count; i++)
        put(tones, packed.pitches[i]);
    add_shapes(music, notes, &packed);
    return true;
}

// `offsets` gets the bytes that each count of notes takes, from the last note back.
static bool add_notes(vcs_music *music, const vcs_notes *notes, const GArray *stored,
                      unsigned *offsets)
{
    const vcs_music_features *uses = &music->features;
    for (unsigned i = 0; i <= stored->len; i++)
        offsets[i] = uses->has_pointer && uses->coding == VCS_TWO_BYTES ? 2 * i : i;
    if (uses->coding == VCS_PACKED)
        return add_packed_notes(music, notes, stored);
    if (uses->coding == VCS_TWO_BYTES)
        add_two_byte_notes(music, stored);
    else
        add_dictionary_notes(music, stored, offsets);
    add_shapes(music, notes, NULL);
    return true;
}

static bool add_patterns(vcs_music *music, const vcs_patterns *found, const unsigned *offsets)
{
    const vcs_music_features *uses = &music->features;
    GArray *lengths = add_table(music, "pattern_lengths", "in bytes");
    GArray *lows = uses->has_pointer
                       ? add_table_of(music, VCS_LOW_BYTES, "patterns_low",
                                      "the byte before each one's last note")
                       : add_table(music, "patterns", "where each one's last note is");
    GArray *highs =
        uses->has_pointer ? add_table_of(music, VCS_HIGH_BYTES, "patterns_high", "likewise") : NULL;
    GArray *moves = uses->transposes ? add_table(music, "transpositions", "along the scale") : NULL;
    for (unsigned i = 0; i < found->patterns->len; i++) {
        const vcs_pattern *pattern = &g_array_index(found->patterns, vcs_pattern, i);
        unsigned end = found->stored->len - pattern->start, offset = offsets[end - pattern->length];
        if (offsets[end] - offset >= VCS_TABLE_SIZE)
            return false;
        put(lengths, offsets[end] - offset);
        put(lows, offset);
        if (highs)
            put(highs, offset);
        if (moves)
            put(moves, pattern->transposition);
    }
    return true;
}

static void add_orders(vcs_music *music, const vcs_notes *notes, const vcs_patterns *found)
{
    static const char *const FIRST_ORDERS[] = {"first_orders0", "first_orders1"};
    vcs_music_features *uses = &music->features;
    unsigned total = 0;
    g_array_append_vals(add_table(music, "orders", "patterns; then 0, and where the loop starts"),
                        found->orders->data, found->orders->len);
    for (unsigned channel = 0; channel < uses->voices; channel++) {
        GArray *firsts = uses->songs > 1
                             ? add_table(music, FIRST_ORDERS[channel], "of each song, less 1")
                             : NULL;
        for (unsigned line = channel; line < notes->lines->len; line += uses->voices) {
            uses->first_orders[channel] = g_array_index(found->first_orders, unsigned, line) - 1;
            if (firsts)
                put(firsts, uses->first_orders[channel]);
            *(vcs_line_at(notes, line)->loop_note == VCS_NO_LOOP ? &uses->ends : &uses->loops) =
                true;
        }
    }
    for (unsigned line = 0; line < notes->lines->len; line++) {
        const unsigned *order = &g_array_index(
            found->orders, unsigned, g_array_index(found->first_orders, unsigned, line) - 1);
        for (; *order; order++)
            music->order_totals[line / uses->voices] = ++total;
    }
    uses->leap = found->leaps->data[0];
    for (unsigned i = 0; i < found->leaps->len; i++)
        uses->leap = found->leaps->data[i] == uses->leap ? uses->leap : VCS_LEAP_TABLE;
    if (uses->leap == VCS_LEAP_TABLE)
        put_all(add_table(music, "leaps", "for channel 0's orders, the frames in 256 that wait"),
                found->leaps);
}

vcs_music *vcs_music_tabulate(const vcs_notes *notes, const vcs_scale *scale,
                              const vcs_patterns *patterns, vcs_coding coding)
{
    unsigned voices = vcs_line_at(notes, notes->lines->len - 1)->channel + 1;
    g_autoptr(vcs_music) music = g_rc_box_new0(vcs_music);
    music->features = (vcs_music_features){
        .songs = notes->lines->len / voices,
        .voices = voices,
        .has_pointer = patterns->stored->len >= VCS_TABLE_SIZE,
        .coding = coding,
        .has_waveforms = notes->waveforms->len > 0,
        .transposes = scale->tones->len > 0,
        .has_wide_steps = notes->has_wide_steps,
        .first_drum = scale->first_drum,
    };
    music->tables = g_array_new(false, false, sizeof(vcs_table));
    g_array_set_clear_func(music->tables, clear_table);
    add_orders(music, notes, patterns);
    g_autofree unsigned *offsets = g_new(unsigned, patterns->stored->len + 1);
    if (patterns->orders->len > VCS_MOST_ORDERS ||
        !add_notes(music, notes, patterns->stored, offsets) ||
        !add_patterns(music, patterns, offsets))
        return NULL;
    if (music->features.transposes)
        put_all(add_table(music, "scale", "tones"), scale->tones);
    add_envelopes(music, notes);
    for (unsigned i = 0; i < music->tables->len; i++)
        music->data_bytes += g_array_index(music->tables, vcs_table, i).values->len;
    return g_steal_pointer(&music);
}

void vcs_music_write_tables(GString *text, const vcs_music *music)
{
    g_string_append_c(text, '\n');
    for (unsigned i = 0; i < music->tables->len; i++) {
        const vcs_table *table = &g_array_index(music->tables, vcs_table, i);
        unsigned per_line = table->kind == VCS_BYTES ? BYTES_PER_LINE : ADDRESSES_PER_LINE;
        g_string_append_printf(text, "keyon_%s: ; %s", table->name, table->comment);
        for (unsigned k = 0; k < table->values->len; k++) {
            unsigned value = g_array_index(table->values, unsigned, k);
            g_string_append(text, k % per_line ? ", " : "\n        .byte ");
            if (table->kind == VCS_BYTES)
                g_string_append_printf(text, "$%02X", value);
            else
                g_string_append_printf(text, "%c(keyon_notes%+d)",
                                       table->kind == VCS_LOW_BYTES ? '<' : '>', (int)value - 1);
        }
        g_string_append_c(text, '\n');
    }
}
