// Writes banks in the layout of common/bank_format.h.
#include "base/bytes.h"
#include "player/manifest.h"
#include "targets/sampled/steps.h"
#include "targets/sampled/stream.h"

#include <math.h>

static keyon_span append_span(GByteArray *block, const void *items, size_t count, size_t item_size)
{
    keyon_span span = {block->len / 4, (uint32_t)count};
    append_data(block, items, count * item_size);
    append_padding(block, 4);
    return span;
}

static keyon_span append_words(GByteArray *block, const GByteArray *words)
{
    keyon_span span = append_span(block, words->data, words->len, 1);
    span.count = block->len / 4 - span.offset;
    return span;
}

static uint32_t checksum_of(const GByteArray *block)
{
    return keyon_checksum(0, (const uint32_t *)block->data, block->len / 4);
}

GByteArray *sampled_project_block(const sampled_build *build)
{
    keyon_project head = build->project;
    GByteArray *block = g_byte_array_new();
    append_zeros(block, sizeof head);

    head.bus_keys = (keyon_span){block->len / 4, build->proj->bus_count};
    for (unsigned i = 0; i < build->proj->bus_count; i++)
        append_le32(block, sampled_name_key("bus", build->proj->buses[i].name));
    head.ducks = append_span(block, build->ducks->data, build->ducks->len, sizeof(keyon_duck));
    head.ambiences = (keyon_span){block->len / 4, build->ambiences->len};
    for (unsigned i = 0; i < build->ambiences->len; i++) {
        const sampled_ambience *each = ELEMENT(build->ambiences, sampled_ambience, i);
        keyon_ambience_entry entry = {sampled_sound_id(each->sound),
                                      sampled_name_key("ambience", each->name)};
        append_data(block, &entry, sizeof entry);
    }
    head.tags = (keyon_span){block->len / 4, build->tags->len};
    for (unsigned i = 0; i < build->tags->len; i++)
        append_le32(block, sampled_sound_id(ELEMENT(build->tags, sampled_ambience, i)->sound));
    head.chip = append_words(block, build->chip_words);
    for (unsigned kind = 0; kind < KEYON_KIND_COUNT; kind++)
        head.players[kind] = append_words(block, build->player_words[kind]);

    memcpy(block->data, &head, sizeof head);
    append_padding(block, KEYON_BANK_UNIT);
    return block;
}

keyon_sample sampled_sample_record(const sampled_build *build, const sampled_use *use)
{
    const sample *encoded = sampled_result(build, use->source);
    double rate = encoded->rate * exp2(use->cents / 1200) / SAMPLE_OUTPUT_RATE;
    double gain = use->gain * encoded->gain * pow(10, -build->headroom_db / 20);
    return (keyon_sample){
        .channels = encoded->channels,
        .frames = encoded->frames,
        .loop_start = encoded->loop_end ? encoded->loop_start : 0,
        .loop_end = encoded->loop_end,
        .loop_repeats = encoded->loop_repeats,
        .rate = MIN(lround(rate * (1 << KEYON_RATE_BITS)), KEYON_MOST_RATE),
        .gain = MIN(lround(gain * KEYON_UNITY), KEYON_MOST_GAIN),
    };
}

static void append_sample(GByteArray *samples, const sampled_build *build, const sampled_use *use,
                          unsigned bank)
{
    const sampled_source *source = ELEMENT(build->sources, sampled_source, use->source);
    const sample *encoded = sampled_result(build, use->source);
    struct {
        keyon_sample head;
        uint32_t chip[SAMPLED_MOST_CHIP_WORDS];
    } record = {.head = sampled_sample_record(build, use)};
    if (use->is_resident) {
        record.head.address = sampled_source_address(build, use->source, bank);
        record.head.channel_bytes = g_bytes_get_size(source->data) / encoded->channels;
    }
    memcpy(record.chip, use->chip, sizeof record.chip);
    if (build->machine->finish_sample)
        build->machine->finish_sample(encoded, &record.head);
    append_data(samples, &record, sizeof record.head + 4 * build->machine->chip_words);
}

static GByteArray *segment_data(const sampled_segment *segment)
{
    GByteArray *data = g_byte_array_new();
    for (unsigned i = 0; i < segment->parts->len; i++)
        append_bytes(data, segment->parts->pdata[i]);
    return data;
}

GByteArray *sampled_bank_tables(const sampled_build *build, unsigned bank)
{
    keyon_bank head = {.sample_words = KEYON_WORDS_OF(keyon_sample) + build->machine->chip_words};
    GByteArray *block = g_byte_array_new();
    append_zeros(block, sizeof head);

    g_autoptr(GArray) records = g_array_new(false, false, sizeof(keyon_sound));
    g_autoptr(GByteArray) samples = g_byte_array_new();
    uint32_t sample_count = 0;
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (!bank_set_has(&sound->banks, bank))
            continue;
        keyon_sound record = sound->record;
        write_le16(record.name_hash, sampled_name_key("sound", sound->declared->symbol));
        record.first_sample = sample_count;
        record.sample_count = sound->uses->len;
        record.data = append_words(block, sound->data);
        g_array_append_val(records, record);
        for (unsigned k = 0; k < sound->uses->len; k++, sample_count++)
            append_sample(samples, build, ELEMENT(sound->uses, sampled_use, k), bank);
    }
    head.sounds = append_span(block, records->data, records->len, sizeof(keyon_sound));
    head.samples = append_span(block, samples->data, sample_count, 4 * head.sample_words);

    head.segments.offset = block->len / 4;
    for (unsigned i = 0; i < build->segments->len; i++) {
        const sampled_segment *segment = ELEMENT(build->segments, sampled_segment, i);
        keyon_segment entry = {build->samples_start + segment->offset, segment->bytes,
                               segment->checksum};
        if (bank_set_has(&segment->banks, bank)) {
            append_data(block, &entry, sizeof entry);
            head.segments.count++;
        }
    }
    memcpy(block->data, &head, sizeof head);
    append_padding(block, KEYON_BANK_UNIT);
    return block;
}

static GBytes *bank_file(const sampled_build *build, unsigned bank, const GPtrArray *segments)
{
    g_autoptr(GByteArray) project_block = sampled_project_block(build);
    g_autoptr(GByteArray) tables = sampled_bank_tables(build, bank);
    GByteArray *file = g_byte_array_new();
    append_zeros(file, sizeof(keyon_bank_header));
    append_data(file, project_block->data, project_block->len);
    append_data(file, tables->data, tables->len);
    uint32_t places = 0;
    for (unsigned i = 0; i < segments->len; i++) {
        const GByteArray *data = segments->pdata[i];
        const sampled_segment *segment = ELEMENT(build->segments, sampled_segment, i);
        if (!bank_set_has(&segment->banks, bank))
            continue;
        append_data(file, data->data, data->len);
        places = segment->stride | (segment->places - 1);
    }
    keyon_bank_header header = {
        .magic = KEYON_BANK_MAGIC,
        .version = KEYON_BANK_VERSION,
        .target = build->machine->target,
        .bank = bank,
        .total_bytes = file->len,
        .project_words = project_block->len / 4,
        .project_checksum = checksum_of(project_block),
        .table_offset = ELEMENT(build->banks, sampled_bank, bank)->table_offset,
        .table_words = tables->len / 4,
        .table_checksum = checksum_of(tables),
        .project_key = sampled_project_key(build),
        .ids_key = sampled_bank_ids_key(build, bank),
        .other_places = places,
    };
    memcpy(file->data, &header, sizeof header);
    write_le32(file->data + offsetof(keyon_bank_header, header_checksum),
               keyon_checksum(0, (const uint32_t *)file->data, KEYON_WORDS_OF(header) - 1));
    return g_byte_array_free_to_bytes(file);
}

static GBytes *manifest_file(const sampled_build *build)
{
    preview_manifest manifest = {
        .bank_count = build->banks->len,
        .disc_file_count = build->extra_preview_files->len,
        .table_words = build->table_words,
        .stream_words = sampled_stream_words(build),
        .frame_rate = build->frame_rate,
    };
    for (unsigned i = 0; i < build->banks->len; i++) {
        if (bank_set_has(ELEMENT(build->sets, bank_set, 0), i))
            manifest.first_banks[manifest.first_bank_count++] = i;
    }
    GByteArray *file = g_byte_array_new();
    append_data(file, &manifest, sizeof manifest);
    for (unsigned i = 0; i < manifest.disc_file_count; i++) {
        char name[PREVIEW_NAME_BYTES] = {0};
        g_strlcpy(name, ((output_file *)build->extra_preview_files->pdata[i])->name, sizeof name);
        append_data(file, name, sizeof name);
    }
    return g_byte_array_free_to_bytes(file);
}

void sampled_write_banks(sampled_build *build)
{
    if (build->table_words > KEYON_MOST_TABLE_WORDS) {
        report_error(build->diag, build->proj->keys.from.at,
                     "the tables need %u bytes of main RAM; split the songs into more 'banks'",
                     4 * build->table_words);
        return;
    }
    g_autoptr(GPtrArray) segments =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
    for (unsigned i = 0; i < build->segments->len; i++) {
        sampled_segment *segment = ELEMENT(build->segments, sampled_segment, i);
        g_ptr_array_add(segments, segment_data(segment));
        segment->checksum = checksum_of(segments->pdata[i]);
    }
    GPtrArray *preview = build->out->preview_files;
    output_list_add(preview, "manifest", manifest_file(build));
    for (unsigned i = 0; i < build->banks->len; i++) {
        sampled_bank *bank = ELEMENT(build->banks, sampled_bank, i);
        GBytes *file = bank_file(build, i, segments);
        bank->file_bytes = (uint32_t)g_bytes_get_size(file);
        output_list_add(build->out->files, bank->file_name, file);
        output_list_add(preview, bank->file_name, g_bytes_ref(file));
    }
    for (unsigned i = 0; i < build->extra_preview_files->len; i++) {
        const output_file *file = build->extra_preview_files->pdata[i];
        output_list_add(preview, file->name, g_bytes_ref(file->bytes));
    }
}
