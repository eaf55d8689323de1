// Writes banks in the layout of common/bank_format.h.
#include "base/bytes.h"
#include "player/manifest.h"
#include "targets/sampled/steps.h"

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

// ---- Sections ----

static void write_bus_volumes(const sampled_build *build, unsigned bank, GByteArray *words)
{
    (void)bank;
    bool are_all_unity = true;
    for (unsigned i = 0; i < build->proj->bus_count; i++) {
        uint32_t volume = lround(KEYON_UNITY * build->bus_gains[i]);
        append_le32(words, volume);
        are_all_unity &= volume == KEYON_UNITY;
    }
    if (are_all_unity)
        g_byte_array_set_size(words, 0);
}

static void write_delays(const sampled_build *build, unsigned bank, GByteArray *words)
{
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (sound->delay_ms && bank_set_has(&sound->banks, bank))
            append_data(words, &(keyon_delay){sound->record.id, sound->delay_ms},
                        sizeof(keyon_delay));
    }
}

static void write_feature_names(const sampled_build *build, unsigned bank, GByteArray *words);

// A section that comes out empty is left out, and so is its feature.
static const struct section_writer {
    uint32_t tag;
    bool is_in_project_block;
    void (*write)(const sampled_build *build, unsigned bank, GByteArray *words);
    keyon_feature_name needs; // zero if a driver may pass over the section
} SECTIONS[] = {
    {KEYON_SECTION_BUS_VOLUMES,
     true,
     write_bus_volumes,
     {KEYON_FEATURE_BUS_VOLUMES, "bus volumes"}},
    {KEYON_SECTION_DELAYS, false, write_delays, {KEYON_FEATURE_DELAYS, "delays"}},
    {KEYON_SECTION_FEATURES, false, write_feature_names, {0}},
};

static void write_feature_names(const sampled_build *build, unsigned bank, GByteArray *words)
{
    for (const struct section_writer *each = SECTIONS; each->needs.feature; each++) {
        g_autoptr(GByteArray) section = g_byte_array_new();
        each->write(build, bank, section);
        if (section->len)
            append_data(words, &each->needs, sizeof each->needs);
    }
}

// Returns a block that has room for its head, then its sections. It adds these to `header`.
static GByteArray *begin_block(const sampled_build *build, bool is_project_block, unsigned bank,
                               keyon_bank_header *header)
{
    keyon_section list[G_N_ELEMENTS(SECTIONS)];
    uint16_t *count = is_project_block ? &header->project_sections : &header->table_sections;
    g_autoptr(GByteArray) contents = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(SECTIONS); i++) {
        g_autoptr(GByteArray) words = g_byte_array_new();
        if (SECTIONS[i].is_in_project_block == is_project_block)
            SECTIONS[i].write(build, bank, words);
        if (!words->len)
            continue;
        list[(*count)++] = (keyon_section){SECTIONS[i].tag, append_words(contents, words)};
        header->features |= SECTIONS[i].needs.feature;
    }
    GByteArray *block = g_byte_array_new();
    append_zeros(block, is_project_block ? sizeof(keyon_project) : sizeof(keyon_bank));
    for (unsigned i = 0; i < *count; i++)
        list[i].words.offset += (block->len + *count * sizeof *list) / 4;
    append_data(block, list, *count * sizeof *list);
    append_data(block, contents->data, contents->len);
    return block;
}

// ---- Blocks ----

GByteArray *sampled_project_block(const sampled_build *build, keyon_bank_header *header)
{
    keyon_project head = build->project;
    GByteArray *block = begin_block(build, true, 0, header);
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
    for (unsigned kind = 0; kind < G_N_ELEMENTS(head.players); kind++)
        head.players[kind] = append_words(block, build->player_words[kind]);

    memcpy(block->data, &head, sizeof head);
    append_padding(block, KEYON_BANK_UNIT);
    header->project_words = block->len / 4;
    header->project_checksum = checksum_of(block);
    return block;
}

keyon_sample sampled_sample_record(const sampled_build *build, const sampled_sound *sound,
                                   const sampled_use *use)
{
    const sample *encoded = sampled_result(build, use->encoding);
    double rate = encoded->rate * exp2(use->cents / 1200) / SAMPLE_OUTPUT_RATE;
    double of_buses = build->bus_gains[BUS_MASTER];
    if (sound->record.bus != BUS_MASTER)
        of_buses *= build->bus_gains[sound->record.bus];
    double gain = use->gain * encoded->gain * pow(10, -build->headroom_db / 20) / of_buses;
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

static void append_sample(GByteArray *samples, const sampled_build *build,
                          const sampled_sound *sound, const sampled_use *use, unsigned bank)
{
    const sampled_encoding *encoding = ELEMENT(build->encodings, sampled_encoding, use->encoding);
    const sample *encoded = sampled_result(build, use->encoding);
    struct {
        keyon_sample head;
        uint32_t chip[SAMPLED_MOST_CHIP_WORDS];
    } record = {.head = sampled_sample_record(build, sound, use)};
    if (use->is_resident) {
        record.head.address = sampled_encoding_address(build, use->encoding, bank);
        record.head.channel_bytes = g_bytes_get_size(encoding->data) / encoded->channels;
    }
    memcpy(record.chip, use->chip, sizeof record.chip);
    if (build->machine->finish_sample)
        build->machine->finish_sample(encoded, &record.head);
    append_data(samples, &record, sizeof record.head + 4 * build->machine->chip_words);
}

GByteArray *sampled_bank_tables(const sampled_build *build, unsigned bank,
                                keyon_bank_header *header)
{
    keyon_bank head = {.sample_words = KEYON_WORDS_OF(keyon_sample) + build->machine->chip_words};
    GByteArray *block = begin_block(build, false, bank, header);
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
            append_sample(samples, build, sound, ELEMENT(sound->uses, sampled_use, k), bank);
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
    header->table_words = block->len / 4;
    header->table_checksum = checksum_of(block);
    return block;
}

static GBytes *bank_file(const sampled_build *build, unsigned bank)
{
    keyon_bank_header header = {
        .magic = KEYON_BANK_MAGIC,
        .version = KEYON_BANK_VERSION,
        .target = build->machine->target,
        .bank = bank,
        .table_offset = ELEMENT(build->banks, sampled_bank, bank)->table_offset,
        .project_key = sampled_project_key(build),
        .ids_key = sampled_bank_ids_key(build, bank),
    };
    GByteArray *file = sampled_project_block(build, &header);
    g_autoptr(GByteArray) tables = sampled_bank_tables(build, bank, &header);
    append_data(file, tables->data, tables->len);
    for (unsigned i = 0; i < build->segments->len; i++) {
        const sampled_segment *segment = ELEMENT(build->segments, sampled_segment, i);
        if (!bank_set_has(&segment->banks, bank))
            continue;
        for (unsigned k = 0; k < segment->parts->len; k++)
            append_bytes(file, segment->parts->pdata[k]);
        header.other_places = segment->stride | (segment->places - 1);
    }
    header.total_bytes = sizeof header + file->len;
    uint32_t words[KEYON_WORDS_OF(header)];
    memcpy(words, &header, sizeof header);
    words[G_N_ELEMENTS(words) - 1] = keyon_checksum(0, words, G_N_ELEMENTS(words) - 1);
    g_byte_array_prepend(file, (const uint8_t *)words, sizeof words);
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
    for (unsigned i = 0; i < build->segments->len; i++) {
        sampled_segment *segment = ELEMENT(build->segments, sampled_segment, i);
        for (unsigned k = 0; k < segment->parts->len; k++) {
            size_t size;
            const uint32_t *words = g_bytes_get_data(segment->parts->pdata[k], &size);
            segment->checksum = keyon_checksum(segment->checksum, words, size / 4);
        }
    }
    GPtrArray *preview = build->out->preview_files;
    output_list_add(preview, "manifest", manifest_file(build));
    for (unsigned i = 0; i < build->banks->len; i++) {
        sampled_bank *bank = ELEMENT(build->banks, sampled_bank, i);
        GBytes *file = bank_file(build, i);
        bank->file_bytes = (uint32_t)g_bytes_get_size(file);
        output_list_add(build->out->files, bank->file_name, file);
        output_list_add(preview, bank->file_name, g_bytes_ref(file));
    }
    for (unsigned i = 0; i < build->extra_preview_files->len; i++) {
        const output_file *file = build->extra_preview_files->pdata[i];
        output_list_add(preview, file->name, g_bytes_ref(file->bytes));
    }
}
