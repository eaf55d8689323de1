// A note as one byte with no dictionary, for songs that have few shapes and tones. From the top,
// the byte is a tone, a bank and a shape. A bank is a few shapes with the tones that they are
// played at, so the low bits index the shapes and the high bits the tones, and the bank's bits are
// in both.
#include "targets/vcs/music/music.h"

enum { BITS = 8, MOST_BANK_BITS = 3, MOST_SHAPE_BITS = 4, SHAPE_BYTES = 2 };

typedef struct shape_use {
    unsigned pitch_count;
    uint8_t shape;
    bool has_pitch[VCS_TABLE_SIZE];
} shape_use;

typedef struct bank {
    unsigned shape_count, pitch_count;
    bool has_pitch[VCS_TABLE_SIZE];
} bank;

static int compare_uses(const void *first, const void *second)
{
    const shape_use *a = first, *b = second;
    return a->pitch_count != b->pitch_count ? (int)b->pitch_count - (int)a->pitch_count
                                            : a->shape - b->shape;
}

static unsigned count_new_pitches(const bank *into, const shape_use *use)
{
    unsigned count = 0;
    for (unsigned pitch = 0; pitch < VCS_TABLE_SIZE; pitch++)
        count += use->has_pitch[pitch] && !into->has_pitch[pitch];
    return count;
}

// The bank with room that needs the fewest new tones, or -1.
static int choose_bank(const vcs_packing *packed, const bank *banks, const shape_use *use)
{
    unsigned least = UINT_MAX, most_pitches = 1U << (BITS - packed->shape_bits - packed->bank_bits);
    int best = -1;
    for (int i = 0; i < 1 << packed->bank_bits; i++) {
        unsigned added = count_new_pitches(&banks[i], use);
        if (added < least && banks[i].pitch_count + added <= most_pitches &&
            banks[i].shape_count < 1U << packed->shape_bits) {
            least = added;
            best = i;
        }
    }
    return best;
}

static void add_shape(vcs_packing *packed, bank *into, unsigned number, const shape_use *use)
{
    unsigned place = number << packed->shape_bits | into->shape_count++;
    packed->shapes[place] = use->shape;
    packed->shape_count = MAX(packed->shape_count, place + 1);
    for (unsigned pitch = 0; pitch < VCS_TABLE_SIZE; pitch++) {
        if (!use->has_pitch[pitch] || into->has_pitch[pitch])
            continue;
        place = into->pitch_count++ << packed->bank_bits | number;
        into->has_pitch[pitch] = true;
        packed->pitches[place] = (uint8_t)pitch;
        packed->pitch_count = MAX(packed->pitch_count, place + 1);
    }
}

static bool pack(vcs_packing *packed, const shape_use *uses, unsigned count)
{
    bank banks[1 << MOST_BANK_BITS] = {0};
    for (unsigned i = 0; i < count; i++) {
        int number = choose_bank(packed, banks, &uses[i]);
        if (number < 0)
            return false;
        add_shape(packed, &banks[number], (unsigned)number, &uses[i]);
    }
    return true;
}

static unsigned size_of(const vcs_packing *packed)
{
    return SHAPE_BYTES * packed->shape_count + packed->pitch_count + packed->shape_bits;
}

bool vcs_pack_notes(const GArray *stored, unsigned shape_count, vcs_packing *best)
{
    g_autofree shape_use *uses = g_new0(shape_use, shape_count);
    for (unsigned i = 0; i < stored->len; i++) {
        vcs_stored_note note = g_array_index(stored, vcs_stored_note, i);
        uses[note.shape].shape = note.shape;
        uses[note.shape].pitch_count += !uses[note.shape].has_pitch[note.pitch];
        uses[note.shape].has_pitch[note.pitch] = true;
    }
    qsort(uses, shape_count, sizeof *uses, compare_uses);
    bool has_fitted = false;
    for (unsigned bank_bits = 0; bank_bits <= MOST_BANK_BITS; bank_bits++) {
        for (unsigned shape_bits = 0; shape_bits <= MOST_SHAPE_BITS; shape_bits++) {
            vcs_packing packed = {shape_bits, .bank_bits = bank_bits};
            if (shape_count > 1U << (shape_bits + bank_bits) || !pack(&packed, uses, shape_count))
                continue;
            if (!has_fitted || size_of(&packed) < size_of(best))
                *best = packed;
            has_fitted = true;
        }
    }
    return has_fitted;
}

uint8_t vcs_packed_note(const vcs_packing *packed, vcs_stored_note note)
{
    unsigned byte = 0, mask = vcs_packing_mask(packed);
    while ((byte & mask) >= packed->shape_count || packed->shapes[byte & mask] != note.shape ||
           byte >> packed->shape_bits >= packed->pitch_count ||
           packed->pitches[byte >> packed->shape_bits] != note.pitch)
        byte++;
    return (uint8_t)byte;
}
