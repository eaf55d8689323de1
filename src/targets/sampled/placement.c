// Gives every table and sample its address.
#include "base/bytes.h"
#include "targets/sampled/steps.h"

static void place_samples(sampled_build *build)
{
    unsigned count = build->encodings->len;
    sampled_encoding *encodings = (sampled_encoding *)build->encodings->data;
    g_autofree packing_item *items = g_new0(packing_item, count + 1);
    for (unsigned i = 0; i < count; i++) {
        bank_set_add_all(&items[encodings[i].same_as].banks, &encodings[i].banks);
        items[i].bytes = encodings[i].data ? (uint32_t)g_bytes_get_size(encodings[i].data) : 0;
    }
    g_clear_pointer(&build->samples.copies, g_array_unref);
    g_autofree uint32_t *floors = g_new(uint32_t, build->sets->len);
    for (unsigned i = 0; i < build->sets->len; i++)
        floors[i] = sampled_set_extra_tables(build, ELEMENT(build->sets, bank_set, i));
    build->samples = pack_banks(items, count, build->sets, floors,
                                build->samples_end - MIN(build->samples_start, build->samples_end));
    for (unsigned i = build->samples.copies->len; i--;)
        encodings[ELEMENT(build->samples.copies, packed_copy, i)->item].first_copy = i;
}

// A bank's movable segment must be its last.
static int compare_places(const void *first, const void *second)
{
    const packed_copy *a = first, *b = second;
    if (a->places != b->places)
        return a->places < b->places ? -1 : 1;
    int order = memcmp(&a->banks, &b->banks, sizeof a->banks);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

static void form_segments(sampled_build *build)
{
    g_autoptr(GArray) copies = g_array_copy(build->samples.copies);
    g_array_sort(copies, compare_places);
    g_array_set_size(build->segments, 0);
    sampled_segment *last = NULL;
    for (unsigned i = 0; i < copies->len; i++) {
        const packed_copy *copy = ELEMENT(copies, packed_copy, i);
        if (!last || memcmp(&last->banks, &copy->banks, sizeof copy->banks) != 0 ||
            last->offset + last->bytes != copy->offset) {
            sampled_segment next = {copy->banks,  copy->offset,      0, copy->places,
                                    copy->stride, g_ptr_array_new(), 0};
            g_array_append_val(build->segments, next);
            last = ELEMENT(build->segments, sampled_segment, build->segments->len - 1);
        }
        GBytes *data = ELEMENT(build->encodings, sampled_encoding, copy->item)->data;
        g_ptr_array_add(last->parts, data);
        last->bytes += (uint32_t)g_bytes_get_size(data);
    }
}

static void place_tables(sampled_build *build)
{
    g_autoptr(GByteArray) project_block = sampled_project_block(build, &(keyon_bank_header){0});
    g_autofree packing_item *items = g_new0(packing_item, build->banks->len);
    for (unsigned i = 0; i < build->banks->len; i++) {
        g_autoptr(GByteArray) tables = sampled_bank_tables(build, i, &(keyon_bank_header){0});
        bank_set_add(&items[i].banks, i);
        items[i].bytes = tables->len;
    }
    packing placed = pack_banks(items, build->banks->len, build->sets, NULL, UINT32_MAX);
    build->project_words = project_block->len / 4;
    build->table_words = build->project_words + placed.end / 4;
    for (unsigned i = 0; i < build->banks->len; i++) {
        sampled_bank *bank = ELEMENT(build->banks, sampled_bank, i);
        // What is always loaded goes first, so that each set's tables end as low as they can.
        uint32_t offset = ELEMENT(placed.copies, packed_copy, i)->offset;
        bank->table_offset =
            build->project_words + (offset + placed.end - placed.always_offset) % placed.end / 4;
        bank->table_words = items[i].bytes / 4;
    }
    g_array_unref(placed.copies);
}

static uint32_t tables_end(const sampled_build *build, const bank_set *set)
{
    uint32_t end = build->machine->first_free;
    EACH_BANK (bank, set)
        end = MAX(end, ELEMENT(build->banks, sampled_bank, bank)->tables_end);
    return end;
}

uint32_t sampled_set_extra_tables(const sampled_build *build, const bank_set *set)
{
    return MAX(tables_end(build, set), build->samples_start) - build->samples_start;
}

// Returns whether any bank needed more.
static bool make_room_for_tables(sampled_build *build)
{
    bool has_grown = false;
    for (unsigned i = 0; build->machine->keeps_tables_in_sound_ram && i < build->banks->len; i++) {
        sampled_bank *bank = ELEMENT(build->banks, sampled_bank, i);
        uint32_t end = build->machine->first_free + 4 * (bank->table_offset + bank->table_words);
        has_grown |= end > bank->tables_end;
        bank->tables_end = MAX(bank->tables_end, end);
    }
    return has_grown;
}

// The game's reserve has one address, which must be above the tables of every set.
static uint32_t lowest_sample_address(const sampled_build *build)
{
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (unsigned i = 0; i < build->sets->len; i++) {
        lowest = MIN(lowest, tables_end(build, ELEMENT(build->sets, bank_set, i)));
        highest = MAX(highest, tables_end(build, ELEMENT(build->sets, bank_set, i)));
    }
    return build->reserve_bytes ? highest + build->reserve_bytes : lowest;
}

// The tables list the segments, so where they share sound RAM each depends on the other. The room
// for the tables only ever grows, which ends that.
uint32_t sampled_place(sampled_build *build)
{
    for (unsigned i = 0; i < build->banks->len; i++)
        ELEMENT(build->banks, sampled_bank, i)->tables_end = 0;
    do {
        build->samples_start = lowest_sample_address(build);
        place_samples(build);
        form_segments(build);
        place_tables(build);
    } while (make_room_for_tables(build));
    uint32_t end = build->samples_start + build->samples.end;
    return end > build->samples_end ? end - build->samples_end : 0;
}

uint32_t sampled_spare_bytes(const sampled_build *build)
{
    return build->samples_end - build->samples_start - build->samples.end;
}

// The top quarter is left as it is, for a game that keeps a reverb of its own there.
void sampled_leave_room_to_grow(sampled_build *build)
{
    enum { STEP_BYTES = 64 * 1024 };
    packing *samples = &build->samples;
    uint32_t gap = (uint32_t)round_up(samples->always_offset, STEP_BYTES) - samples->always_offset;
    uint32_t end = build->samples_start + samples->end + gap;
    if (end > MIN(build->samples_end, build->machine->ram_bytes / 4 * 3))
        return;
    for (unsigned i = 0; i < samples->copies->len; i++) {
        packed_copy *copy = ELEMENT(samples->copies, packed_copy, i);
        copy->offset += copy->offset >= samples->always_offset ? gap : 0;
    }
    samples->always_offset += gap;
    samples->end += gap;
    form_segments(build);
}

uint32_t sampled_encoding_address(const sampled_build *build, unsigned encoding, unsigned bank)
{
    const sampled_encoding *encodings = (const sampled_encoding *)build->encodings->data;
    const packed_copy *copy = ELEMENT(build->samples.copies, packed_copy,
                                      encodings[encodings[encoding].same_as].first_copy);
    while (!bank_set_has(&copy->banks, bank))
        copy++;
    return build->samples_start + copy->offset;
}

uint32_t sampled_set_bytes(const sampled_build *build, const bank_set *set)
{
    uint32_t bytes = sampled_set_extra_tables(build, set);
    for (unsigned i = 0; i < build->segments->len; i++) {
        const sampled_segment *segment = ELEMENT(build->segments, sampled_segment, i);
        bytes += bank_set_meets(&segment->banks, set) ? segment->bytes : 0;
    }
    return bytes;
}

const bank_set *sampled_fullest_set(const sampled_build *build)
{
    const bank_set *fullest = ELEMENT(build->sets, bank_set, 0);
    for (unsigned i = 1; i < build->sets->len; i++) {
        const bank_set *set = ELEMENT(build->sets, bank_set, i);
        if (sampled_set_bytes(build, set) > sampled_set_bytes(build, fullest))
            fullest = set;
    }
    return fullest;
}
