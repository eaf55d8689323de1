// Gives every table and sample a fixed address. Things that are never loaded together may overlap.
#include "base/bytes.h"
#include "targets/sampled/steps.h"

static bool can_coexist(const sampled_build *build, const bank_set *a, const bank_set *b)
{
    for (unsigned i = 0; i < build->sets->len; i++) {
        const bank_set *set = ELEMENT(build->sets, bank_set, i);
        if (bank_set_count_shared(set, a) && bank_set_count_shared(set, b))
            return true;
    }
    return false;
}

static unsigned count_sets_with(const sampled_build *build, const bank_set *banks)
{
    unsigned count = 0;
    for (unsigned i = 0; i < build->sets->len; i++)
        count += bank_set_count_shared(ELEMENT(build->sets, bank_set, i), banks) != 0;
    return count;
}

typedef struct block_in_line {
    sampled_segment *block;
    unsigned sets;
} block_in_line;

// What most sets need goes lowest, where it leaves no gaps.
static int compare_need(const void *first, const void *second)
{
    const block_in_line *a = first, *b = second;
    if (a->sets != b->sets)
        return a->sets > b->sets ? -1 : 1;
    return (a->block->bytes < b->block->bytes) - (a->block->bytes > b->block->bytes);
}

// Puts each block at the lowest offset that is clear, and returns the end of the highest.
static uint32_t place_blocks(const sampled_build *build, GArray *blocks)
{
    g_autoptr(GArray) line = g_array_new(false, false, sizeof(block_in_line));
    for (unsigned i = 0; i < blocks->len; i++) {
        sampled_segment *block = ELEMENT(blocks, sampled_segment, i);
        g_array_append_val(line, ((block_in_line){block, count_sets_with(build, &block->banks)}));
    }
    g_array_sort(line, compare_need);

    g_autoptr(GPtrArray) by_offset = g_ptr_array_new();
    uint32_t end = 0;
    for (unsigned i = 0; i < line->len; i++) {
        sampled_segment *block = ELEMENT(line, block_in_line, i)->block;
        block->offset = 0;
        for (unsigned k = 0; k < by_offset->len; k++) {
            const sampled_segment *other = by_offset->pdata[k];
            if (other->offset < block->offset + block->bytes &&
                block->offset < other->offset + other->bytes &&
                can_coexist(build, &block->banks, &other->banks))
                block->offset = other->offset + other->bytes;
        }
        unsigned rank = by_offset->len;
        while (rank && ((sampled_segment *)by_offset->pdata[rank - 1])->offset > block->offset)
            rank--;
        g_ptr_array_insert(by_offset, (int)rank, block);
        end = MAX(end, block->offset + block->bytes);
    }
    return end;
}

static unsigned segment_for(sampled_build *build, const bank_set *banks)
{
    for (unsigned i = 0; i < build->segments->len; i++) {
        if (memcmp(&ELEMENT(build->segments, sampled_segment, i)->banks, banks, sizeof *banks) == 0)
            return i;
    }
    g_array_append_val(build->segments, ((sampled_segment){.banks = *banks}));
    return build->segments->len - 1;
}

static void form_segments(sampled_build *build)
{
    unsigned count = build->sources->len;
    sampled_source *sources = (sampled_source *)build->sources->data;
    g_autofree bank_set *holders = g_new0(bank_set, count + 1);
    for (unsigned i = 0; i < count; i++)
        bank_set_add_all(&holders[sources[i].same_as], &sources[i].banks);

    g_array_set_size(build->segments, 0);
    for (unsigned i = 0; i < count; i++) {
        sampled_source *source = &sources[i];
        if (source->same_as != i) {
            source->segment = sources[source->same_as].segment;
            source->offset = sources[source->same_as].offset;
        } else if (source->data) {
            source->segment = segment_for(build, &holders[i]);
            sampled_segment *segment = ELEMENT(build->segments, sampled_segment, source->segment);
            source->offset = segment->bytes;
            // Saturating keeps a project that is gigabytes too large from wrapping into range.
            segment->bytes = (uint32_t)MIN(segment->bytes + g_bytes_get_size(source->data),
                                           2 * build->machine->ram_bytes);
        }
    }
}

static void place_tables(sampled_build *build)
{
    g_autoptr(GByteArray) project_block = sampled_project_block(build);
    g_autoptr(GArray) blocks = g_array_new(false, true, sizeof(sampled_segment));
    g_array_set_size(blocks, build->banks->len);
    for (unsigned i = 0; i < blocks->len; i++) {
        g_autoptr(GByteArray) tables = sampled_bank_tables(build, i);
        bank_set_add(&ELEMENT(blocks, sampled_segment, i)->banks, i);
        ELEMENT(blocks, sampled_segment, i)->bytes = tables->len;
    }
    build->project_words = project_block->len / 4;
    build->table_words = build->project_words + place_blocks(build, blocks) / 4;
    for (unsigned i = 0; i < blocks->len; i++) {
        const sampled_segment *block = ELEMENT(blocks, sampled_segment, i);
        sampled_bank *bank = ELEMENT(build->banks, sampled_bank, i);
        bank->table_offset = build->project_words + block->offset / 4;
        bank->table_words = block->bytes / 4;
    }
}

uint32_t sampled_place(sampled_build *build)
{
    form_segments(build);
    uint32_t sample_bytes = place_blocks(build, build->segments);
    place_tables(build);
    build->samples_start = build->machine->first_free + build->reserve_bytes +
                           (build->machine->keeps_tables_in_sound_ram ? 4 * build->table_words : 0);
    uint32_t end = build->samples_start + sample_bytes;
    return end > build->samples_end ? end - build->samples_end : 0;
}

uint32_t sampled_set_bytes(const sampled_build *build, const bank_set *set)
{
    uint32_t bytes = 0;
    for (unsigned i = 0; i < build->segments->len; i++) {
        const sampled_segment *segment = ELEMENT(build->segments, sampled_segment, i);
        bytes += bank_set_count_shared(&segment->banks, set) ? segment->bytes : 0;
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
