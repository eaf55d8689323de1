// A checksum catches damage. These keep even a bank with a good one from reaching outside itself,
// the table memory, or the voices and sound RAM that the game has lent.
#include "client/client.h"

static bool fits(uint32_t start, uint32_t size, uint32_t first, uint32_t end)
{
    return start >= first && start <= end && size <= end - start;
}

static bool overlap(uint32_t a, uint32_t a_size, uint32_t b, uint32_t b_size)
{
    return a_size && b_size && a < b + b_size && b < a + a_size;
}

static bool span_fits(keyon_span span, uint32_t item_words, uint32_t block_words)
{
    return span.count <= block_words && fits(span.offset, span.count * item_words, 0, block_words);
}

bool keyon_sections_fit(const void *block, uint32_t head_words, uint32_t count, uint32_t words)
{
    const keyon_section *list = (const keyon_section *)((const uint32_t *)block + head_words);
    bool is_valid = span_fits((keyon_span){head_words, count}, KEYON_WORDS_OF(*list), words);
    while (is_valid && count--)
        is_valid = span_fits(list[count].words, 1, words);
    return is_valid;
}

static keyon_result check_sound_ram(keyon_client *client, uint32_t address, uint32_t bytes)
{
    const keyon_config *config = &client->config;
    const keyon_link *link = KEYON_LINK(client);
    if (!bytes)
        return KEYON_OK;
    // Where the engine reads its tables from sound RAM, they come first, and must stay as checked.
    const keyon_bank_header *header = &client->loader.header;
    uint32_t tables = link->share_tables ? 4 * (header->table_offset + header->table_words) : 0;
    if ((address | bytes) % KEYON_BANK_UNIT ||
        !fits(address, bytes, link->sound_ram_start + tables, link->sound_ram_end))
        return KEYON_ERROR_DAMAGED;
    uint32_t end = config->sound_ram_bytes ? config->sound_ram_start + config->sound_ram_bytes
                                           : link->sound_ram_end;
    return fits(address, bytes, config->sound_ram_start, end) ? KEYON_OK : KEYON_ERROR_MEMORY;
}

// clang-format off
#define EACH_PLACE(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) \
                       DO(8) DO(9) DO(10) DO(11) DO(12) DO(13) DO(14) DO(15)
// clang-format on
#define DECLARE_KEYS(place) extern KEYON_HEADER_KEYS(place);
#define LIST_KEYS(place) keyon_header_keys_##place,
EACH_PLACE(DECLARE_KEYS)

// A header says nothing of another project's banks. One from Keyon 0.1 names no project, but it is
// older than any header that has keys.
static bool suits_game_header(const keyon_bank_header *header)
{
    enum { PROJECT_KEY, BANK_COUNT, IDS_KEYS };
    static const uint32_t *const PLACES[] = {EACH_PLACE(LIST_KEYS)};
    for (uint32_t i = 0; i < sizeof PLACES / sizeof *PLACES; i++) {
        const uint32_t *keys = PLACES[i];
        if (keys && (!header->project_key || header->project_key == keys[PROJECT_KEY]))
            return header->project_key && header->bank < keys[BANK_COUNT] &&
                   header->ids_key == keys[IDS_KEYS + header->bank];
    }
    return true;
}

keyon_result keyon_check_header(keyon_client *client, const keyon_bank_header *header)
{
    if (header->magic != KEYON_BANK_MAGIC)
        return KEYON_ERROR_DAMAGED;
    if (header->version > KEYON_BANK_VERSION)
        return KEYON_ERROR_VERSION;
    if (keyon_checksum(0, (const uint32_t *)header, KEYON_WORDS_OF(*header) - 1) !=
        header->header_checksum)
        return KEYON_ERROR_DAMAGED;
    if (header->target != KEYON_LINK(client)->target)
        return KEYON_ERROR_TARGET;
    if (!suits_game_header(header))
        return KEYON_ERROR_MISMATCH;

    uint32_t project_words = header->project_words, table_words = header->table_words;
    if ((project_words | table_words) % KEYON_BANK_UNIT_WORDS ||
        header->total_bytes % KEYON_BANK_UNIT || project_words < KEYON_WORDS_OF(keyon_project) ||
        !table_words ||
        !fits(header->table_offset, table_words, project_words, KEYON_MOST_TABLE_WORDS) ||
        header->total_bytes < sizeof *header + 4 * (project_words + table_words))
        return KEYON_ERROR_DAMAGED;
    if (!client->config.tables || header->table_offset + table_words > client->config.table_words)
        return KEYON_ERROR_MEMORY;
    return KEYON_OK;
}

keyon_result keyon_check_project(keyon_client *client, const keyon_bank_header *header,
                                 const keyon_project *project)
{
    uint32_t words = header->project_words;
    bool is_valid =
        keyon_sections_fit(project, KEYON_WORDS_OF(*project), header->project_sections, words) &&
        span_fits(project->bus_keys, 1, words) && project->bus_keys.count <= KEYON_MOST_BUSES &&
        span_fits(project->ducks, KEYON_WORDS_OF(keyon_duck), words) &&
        span_fits(project->ambiences, KEYON_WORDS_OF(keyon_ambience_entry), words) &&
        span_fits(project->tags, 1, words) && span_fits(project->chip, 1, words);
    for (uint32_t kind = 0; kind < KEYON_COUNT_OF(project->players); kind++)
        is_valid &= span_fits(project->players[kind], 1, words);
    for (uint32_t i = 0; is_valid && i < project->ducks.count; i++) {
        const keyon_duck *duck = KEYON_SPAN_ITEMS(const keyon_duck, project, project->ducks) + i;
        is_valid = duck->source < KEYON_MOST_BUSES && duck->level <= KEYON_UNITY &&
                   duck->attack_ms <= KEYON_MOST_FADE_MS && duck->release_ms <= KEYON_MOST_FADE_MS;
    }
    if (!is_valid || !KEYON_LINK(client)->check_chip(project))
        return KEYON_ERROR_DAMAGED;

    const keyon_voice_range *effects = &project->pools[KEYON_POOL_EFFECTS];
    const keyon_config *config = &client->config;
    if (config->voice_count &&
        !overlap(effects->first, effects->count, config->first_voice, config->voice_count))
        return KEYON_ERROR_MEMORY;
    keyon_result result = check_sound_ram(client, project->work_address, project->work_bytes);
    return result ? result
                  : check_sound_ram(client, project->reverb_address, project->reverb_bytes);
}

static const keyon_segment *segments_of(const keyon_bank *bank)
{
    return KEYON_SPAN_ITEMS(const keyon_segment, bank, bank->segments);
}

const keyon_segment *keyon_find_overlapping_segment(keyon_client *client,
                                                    const keyon_segment *segment)
{
    for (uint32_t slot = 0; slot < KEYON_MOST_LOADED_BANKS; slot++) {
        const keyon_bank *bank = keyon_loaded_tables(client, &client->banks[slot]);
        for (uint32_t i = 0; bank && i < bank->segments.count; i++) {
            const keyon_segment *other = segments_of(bank) + i;
            if (overlap(segment->address, segment->bytes, other->address, other->bytes))
                return other;
        }
    }
    return NULL;
}

// Where tables lie in sound RAM, a bank's samples may be where a bank of another set has its
// tables.
static bool tables_meet_samples(keyon_client *client, const keyon_bank_header *header,
                                const keyon_bank *bank)
{
    const keyon_link *link = KEYON_LINK(client);
    keyon_segment tables = {link->sound_ram_start, 4 * (header->table_offset + header->table_words),
                            0};
    if (keyon_find_overlapping_segment(client, &tables))
        return true;
    for (uint32_t slot = 0; slot < KEYON_MOST_LOADED_BANKS; slot++) {
        const keyon_loaded_bank *other = &client->banks[slot];
        uint32_t end = link->sound_ram_start + 4 * (other->table_offset + other->table_words);
        for (uint32_t i = 0; other->table_words && i < bank->segments.count; i++) {
            if (segments_of(bank)[i].address < end)
                return true;
        }
    }
    return false;
}

static keyon_result check_segments(keyon_client *client, const keyon_bank_header *header,
                                   const keyon_bank *bank)
{
    uint32_t bytes_left =
        header->total_bytes - sizeof *header - 4 * (header->project_words + header->table_words);
    for (uint32_t i = 0; i < bank->segments.count; i++) {
        const keyon_segment *segment = segments_of(bank) + i;
        keyon_result result = check_sound_ram(client, segment->address, segment->bytes);
        if (result)
            return result;
        if (!segment->bytes || segment->bytes > bytes_left)
            return KEYON_ERROR_DAMAGED;
        // Two banks may hold the very same segment.
        const keyon_segment *other = keyon_find_overlapping_segment(client, segment);
        if (other && (other->address != segment->address || other->bytes != segment->bytes ||
                      other->checksum != segment->checksum))
            return KEYON_ERROR_CONFLICT;
        bytes_left -= segment->bytes;
    }
    if (bytes_left)
        return KEYON_ERROR_DAMAGED;
    return KEYON_LINK(client)->share_tables && tables_meet_samples(client, header, bank)
               ? KEYON_ERROR_CONFLICT
               : KEYON_OK;
}

static bool is_good_sample(const keyon_link *link, const keyon_sample *sample)
{
    return sample->channels - 1 < 2 && sample->channel_bytes <= link->sound_ram_end &&
           fits(sample->address, sample->channels * sample->channel_bytes, 0,
                link->sound_ram_end) &&
           sample->loop_end <= sample->frames &&
           (!sample->loop_end || sample->loop_start < sample->loop_end) &&
           sample->rate <= KEYON_MOST_RATE && sample->gain <= KEYON_MOST_GAIN;
}

static bool is_good_sound(const keyon_bank *bank, const keyon_sound *sound, uint32_t words)
{
    return sound->kind < KEYON_KIND_COUNT && sound->bus < KEYON_MOST_BUSES &&
           sound->priority <= KEYON_PROTECTED && sound->passes <= KEYON_MOST_PASSES &&
           sound->pan >= KEYON_LEFT && sound->pan <= KEYON_RIGHT && sound->send <= KEYON_UNITY &&
           sound->direct <= KEYON_UNITY && sound->send_bus < 16 && !sound->last_variant &&
           (sound->vary_pitch | sound->vary_volume) < 4 * KEYON_OCTAVE &&
           fits(sound->first_sample, sound->sample_count, 0, bank->samples.count) &&
           (sound->kind != KEYON_KIND_SAMPLE || sound->sample_count - 1 < UINT8_MAX) &&
           span_fits(sound->data, 1, words) &&
           !overlap(sound->data.offset, sound->data.count, bank->sounds.offset,
                    bank->sounds.count * KEYON_WORDS_OF(keyon_sound));
}

static bool agrees_with_loaded_banks(keyon_client *client, const keyon_bank *bank)
{
    for (uint32_t i = 0; i < bank->sounds.count; i++) {
        const keyon_sound *sound = KEYON_SPAN_ITEMS(const keyon_sound, bank, bank->sounds) + i;
        const keyon_bank *holder;
        const keyon_sound *other = keyon_find_sound(client, sound->id, &holder);
        if (other && (other->name_hash[0] != sound->name_hash[0] ||
                      other->name_hash[1] != sound->name_hash[1]))
            return false;
    }
    return true;
}

static void choose_place(keyon_client *client, uint32_t other_places, keyon_bank *bank)
{
    keyon_segment *last = (keyon_segment *)segments_of(bank) + bank->segments.count - 1;
    uint32_t first_address = last->address;
    for (uint32_t left = other_places % KEYON_BANK_UNIT;
         left && keyon_find_overlapping_segment(client, last); left--)
        last->address += other_places & -KEYON_BANK_UNIT;
    for (uint32_t i = 0; i < bank->samples.count; i++) {
        keyon_sample *sample = (keyon_sample *)keyon_bank_sample(bank, i);
        if (sample->address - first_address < last->bytes)
            sample->address += last->address - first_address;
    }
}

static keyon_result name_missing_feature(keyon_loader *loader, const keyon_bank *bank)
{
    keyon_span words =
        keyon_find_section(bank + 1, loader->header.table_sections, KEYON_SECTION_FEATURES);
    const keyon_feature_name *name = KEYON_SPAN_ITEMS(const keyon_feature_name, bank, words);
    for (uint32_t left = words.count / KEYON_WORDS_OF(*name); left; left--, name++) {
        if (name->feature & ~KEYON_KNOWN_FEATURES && !name->text[sizeof name->text - 1]) {
            keyon_copy_words((uint32_t *)&loader->missing_feature, (const uint32_t *)name,
                             KEYON_WORDS_OF(*name));
            return KEYON_ERROR_FEATURE;
        }
    }
    return KEYON_ERROR_DAMAGED;
}

keyon_result keyon_check_tables(keyon_client *client, const keyon_bank_header *header,
                                keyon_bank *bank)
{
    uint32_t words = header->table_words;
    if (!keyon_sections_fit(bank, KEYON_WORDS_OF(*bank), header->table_sections, words))
        return KEYON_ERROR_DAMAGED;
    // The rest may not be as this driver expects, with no damage to it.
    if (header->features & ~KEYON_KNOWN_FEATURES)
        return name_missing_feature(&client->loader, bank);

    bool is_valid = bank->sample_words == KEYON_LINK(client)->sample_words &&
                    span_fits(bank->segments, KEYON_WORDS_OF(keyon_segment), words) &&
                    span_fits(bank->sounds, KEYON_WORDS_OF(keyon_sound), words) &&
                    span_fits(bank->samples, bank->sample_words, words);
    // The engine writes into sounds, so nothing else that was checked may lie over them.
    uint32_t sounds_end = bank->sounds.offset + bank->sounds.count * KEYON_WORDS_OF(keyon_sound);
    uint32_t sections_end =
        KEYON_WORDS_OF(*bank) + header->table_sections * KEYON_WORDS_OF(keyon_section);
    is_valid &= bank->sounds.offset >= sections_end && bank->segments.offset >= sounds_end &&
                bank->samples.offset >= sounds_end;
    if (is_valid && bank->segments.count)
        choose_place(client, header->other_places, bank);
    for (uint32_t i = 0; is_valid && i < bank->samples.count; i++)
        is_valid = is_good_sample(KEYON_LINK(client), keyon_bank_sample(bank, i));
    for (uint32_t i = 0; is_valid && i < bank->sounds.count; i++)
        is_valid =
            is_good_sound(bank, KEYON_SPAN_ITEMS(const keyon_sound, bank, bank->sounds) + i, words);
    if (!is_valid)
        return KEYON_ERROR_DAMAGED;
    return agrees_with_loaded_banks(client, bank) ? check_segments(client, header, bank)
                                                  : KEYON_ERROR_MISMATCH;
}
