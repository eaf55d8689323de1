// Takes a bank as a run of bytes, and sends each part to where the compiler placed it.
#include "client/client.h"

static void share_tables(keyon_client *client, uint32_t offset, uint32_t count)
{
    if (KEYON_LINK(client)->share_tables)
        KEYON_LINK(client)->share_tables(client, offset, count);
}

static keyon_loaded_bank *free_slot(keyon_client *client)
{
    for (uint32_t slot = 0; slot < KEYON_MOST_LOADED_BANKS; slot++) {
        if (!client->banks[slot].table_words)
            return &client->banks[slot];
    }
    return NULL;
}

static keyon_result accept_header(keyon_client *client)
{
    keyon_loader *loader = &client->loader;
    const keyon_bank_header *header = &loader->header;
    keyon_result result = keyon_check_header(client, header);
    if (result)
        return result;
    loader->is_new_project = !client->project ||
                             header->project_checksum != client->project_checksum ||
                             header->project_words != client->project_words ||
                             header->project_key != client->project_key;
    for (uint32_t slot = 0; slot < KEYON_MOST_LOADED_BANKS; slot++) {
        const keyon_loaded_bank *other = &client->banks[slot];
        if (!other->table_words)
            continue;
        loader->is_loaded |= other->checksum == header->header_checksum;
        if (loader->is_new_project || other->id == header->bank ||
            (header->table_offset < other->table_offset + other->table_words &&
             other->table_offset < header->table_offset + header->table_words))
            result = KEYON_ERROR_CONFLICT;
    }
    if (loader->is_loaded)
        return KEYON_OK;
    if (result || !free_slot(client))
        return KEYON_ERROR_CONFLICT;
    if (!loader->is_new_project || !client->project)
        return KEYON_OK;
    client->project = NULL;
    return keyon_send_and_sync(client, KEYON_OP_FORGET_PROJECT, 0, 0);
}

static bool silence_reverb(keyon_client *client, const keyon_project *project)
{
    uint32_t silence[KEYON_STAGING_BYTES / 4];
    for (uint32_t i = 0; i < KEYON_COUNT_OF(silence); i++)
        silence[i] = project->reverb_silence;
    for (uint32_t done = 0; done < project->reverb_bytes; done += sizeof silence) {
        if (!KEYON_LINK(client)->upload(client, project->reverb_address + done, silence,
                                        keyon_min(sizeof silence, project->reverb_bytes - done)))
            return false;
    }
    return true;
}

static keyon_result accept_project(keyon_client *client)
{
    const keyon_bank_header *header = &client->loader.header;
    const keyon_project *project = (const keyon_project *)client->config.tables;
    // A bank that needs a missing feature is read on only as far as its name, in the tables.
    if (!client->loader.is_new_project || header->features & ~KEYON_KNOWN_FEATURES)
        return KEYON_OK;
    keyon_result result = keyon_check_project(client, header, project);
    if (result)
        return result;
    if (!silence_reverb(client, project))
        return KEYON_ERROR_HARDWARE;
    share_tables(client, 0, header->project_words);
    result = keyon_send_and_sync(client, KEYON_OP_CONFIGURE, client->config.first_voice,
                                 client->config.voice_count);
    keyon_span volumes =
        keyon_find_section(project + 1, header->project_sections, KEYON_SECTION_BUS_VOLUMES);
    if (!result && volumes.count)
        result = keyon_send_and_sync(client, KEYON_OP_BUS_VOLUMES, volumes.offset, volumes.count);
    if (!result) {
        keyon_zero(&client->ambience, sizeof client->ambience);
        client->project_checksum = header->project_checksum;
        client->project_words = header->project_words;
        client->project_key = header->project_key;
        client->project = project;
    }
    return result;
}

static keyon_bank *tables_of_load(keyon_client *client)
{
    return (keyon_bank *)(client->config.tables + client->loader.header.table_offset);
}

// Each consume function deals with the start of `count` words, up to the end of the present
// part, and returns how many that was. Errors go in the loader.

static uint32_t consume_block(keyon_client *client, const uint32_t *words, uint32_t count,
                              bool is_project)
{
    keyon_loader *loader = &client->loader;
    const keyon_bank_header *header = &loader->header;
    uint32_t done = (loader->done - sizeof *header) / 4 - (is_project ? 0 : header->project_words);
    uint32_t left = (is_project ? header->project_words : header->table_words) - done;
    count = keyon_min(count, left);
    loader->checksum = keyon_checksum(loader->checksum, words, count);
    if (!is_project || loader->is_new_project)
        keyon_copy_words(client->config.tables + (is_project ? 0 : header->table_offset) + done,
                         words, count);
    if (count < left)
        return count;

    if (loader->checksum != (is_project ? header->project_checksum : header->table_checksum))
        loader->error = KEYON_ERROR_DAMAGED;
    else if (is_project)
        loader->error = accept_project(client);
    else
        loader->error = keyon_check_tables(client, header, tables_of_load(client));
    loader->checksum = 0;
    return count;
}

static uint32_t consume_data(keyon_client *client, const uint32_t *words, uint32_t count)
{
    keyon_loader *loader = &client->loader;
    const keyon_bank *bank = tables_of_load(client);
    const keyon_segment *segment =
        KEYON_SPAN_ITEMS(const keyon_segment, bank, bank->segments) + loader->segment;
    count = keyon_min(count, (segment->bytes - loader->segment_done) / 4);
    loader->checksum = keyon_checksum(loader->checksum, words, count);
    loader->segment_done += 4 * count;
    bool is_complete = loader->segment_done == segment->bytes;
    // One that another bank has loaded is left alone, so a damaged copy cannot spoil it.
    bool is_resident = keyon_find_overlapping_segment(client, segment) != NULL;
    loader->relies_on_others |= is_resident;
    if (is_complete && loader->checksum != segment->checksum)
        loader->error = KEYON_ERROR_DAMAGED;
    else if (!is_resident &&
             !KEYON_LINK(client)->upload(
                 client, segment->address + loader->segment_done - 4 * count, words, 4 * count))
        loader->error = KEYON_ERROR_HARDWARE;
    if (is_complete) {
        loader->segment++;
        loader->segment_done = loader->checksum = 0;
    }
    return count;
}

static void consume_units(keyon_client *client, const uint32_t *words, uint32_t count)
{
    keyon_loader *loader = &client->loader;
    const keyon_bank_header *header = &loader->header;
    while (count && !loader->error) {
        uint32_t used, tables_start = sizeof *header + 4 * header->project_words;
        if (loader->done == 0) {
            used = KEYON_WORDS_OF(*header);
            keyon_copy_words((uint32_t *)&loader->header, words, used);
            loader->error = accept_header(client);
        } else if (loader->is_loaded || loader->done == header->total_bytes) {
            return;
        } else if (loader->done < tables_start + 4 * header->table_words) {
            used = consume_block(client, words, count, loader->done < tables_start);
        } else {
            used = consume_data(client, words, count);
        }
        loader->done += 4 * used;
        words += used;
        count -= used;
    }
}

void keyon_begin_bank(keyon *audio)
{
    keyon_loader *loader = &keyon_client_of(audio)->loader;
    keyon_zero(loader, sizeof *loader);
}

keyon_result keyon_feed_bank(keyon *audio, const void *bytes, size_t size)
{
    keyon_client *client = keyon_client_of(audio);
    keyon_loader *loader = &client->loader;
    uint8_t *staging = (uint8_t *)loader->staging;
    for (const uint8_t *next = bytes; size && !loader->error;) {
        size_t used = size - size % KEYON_BANK_UNIT;
        if (used && !loader->staged && (uintptr_t)next % 4 == 0) {
            consume_units(client, (const uint32_t *)next, used / 4);
        } else {
            for (used = 0; used < size && loader->staged < KEYON_STAGING_BYTES; used++)
                staging[loader->staged++] = next[used];
            uint32_t spare = loader->staged % KEYON_BANK_UNIT, whole = loader->staged - spare;
            consume_units(client, loader->staging, whole / 4);
            keyon_copy_words(loader->staging, loader->staging + whole / 4, (spare + 3) / 4);
            loader->staged = spare;
        }
        next += used;
        size -= used;
    }
    return loader->error;
}

static keyon_result add_loaded_bank(keyon_client *client)
{
    const keyon_bank_header *header = &client->loader.header;
    if (!client->loader.done || client->loader.done != header->total_bytes)
        return KEYON_ERROR_DAMAGED;
    keyon_loaded_bank *slot = free_slot(client);
    share_tables(client, header->table_offset, header->table_words);
    keyon_result result = keyon_send_and_sync(
        client, KEYON_OP_ADD_BANK, (int32_t)(slot - client->banks), header->table_offset);
    client->features |= header->features;
    if (!result)
        *slot = (keyon_loaded_bank){header->bank, header->header_checksum, header->table_offset,
                                    header->table_words, header->table_sections};
    return result;
}

keyon_result keyon_finish_bank(keyon *audio)
{
    keyon_client *client = keyon_client_of(audio);
    keyon_loader *loader = &client->loader;
    keyon_result result =
        loader->error || loader->is_loaded ? loader->error : add_loaded_bank(client);
    loader->error = KEYON_ERROR_ARGUMENT;
    return result;
}

const char *keyon_missing_feature(keyon *audio)
{
    return keyon_client_of(audio)->loader.missing_feature.text;
}

keyon_result keyon_load_bank(keyon *audio, const void *bytes, size_t size)
{
    keyon_begin_bank(audio);
    keyon_feed_bank(audio, bytes, size);
    return keyon_finish_bank(audio);
}
