// Which banks are loaded.
#include "client/client.h"

const keyon_bank *keyon_loaded_tables(keyon_client *client, const keyon_loaded_bank *loaded)
{
    return loaded->table_words ? (const keyon_bank *)(client->config.tables + loaded->table_offset)
                               : NULL;
}

const keyon_sound *keyon_find_sound(keyon_client *client, uint32_t id, const keyon_bank **bank)
{
    const keyon_sound *sound = NULL;
    for (uint32_t slot = 0; !sound && slot < KEYON_MOST_LOADED_BANKS; slot++) {
        *bank = keyon_loaded_tables(client, &client->banks[slot]);
        sound = *bank ? keyon_bank_find_sound(*bank, id) : NULL;
    }
    return sound;
}

keyon_handle keyon_bus_of_sound(keyon_client *client, uint32_t id)
{
    const keyon_bank *bank;
    const keyon_sound *sound = keyon_find_sound(client, id, &bank);
    return sound ? KEYON_BUS(sound->bus) : KEYON_NO_HANDLE;
}

uint32_t keyon_delay_of_sound(keyon_client *client, uint32_t id)
{
    for (uint32_t slot = 0; slot < KEYON_MOST_LOADED_BANKS; slot++) {
        const keyon_loaded_bank *loaded = &client->banks[slot];
        const keyon_bank *bank = keyon_loaded_tables(client, loaded);
        if (!bank)
            continue;
        keyon_span words = keyon_find_section(bank + 1, loaded->sections, KEYON_SECTION_DELAYS);
        const keyon_delay *delay = KEYON_SPAN_ITEMS(const keyon_delay, bank, words);
        for (uint32_t left = words.count / KEYON_WORDS_OF(*delay); left; left--, delay++) {
            if (delay->sound == id)
                return keyon_min(delay->ms, KEYON_MOST_FADE_MS);
        }
    }
    return 0;
}

static keyon_loaded_bank *find_loaded(keyon_client *client, uint32_t id)
{
    for (uint32_t slot = 0; slot < KEYON_MOST_LOADED_BANKS; slot++) {
        if (client->banks[slot].table_words && client->banks[slot].id == id)
            return &client->banks[slot];
    }
    return NULL;
}

bool keyon_bank_is_loaded(keyon *audio, uint32_t bank)
{
    return find_loaded(keyon_client_of(audio), bank) != NULL;
}

keyon_result keyon_unload_bank(keyon *audio, uint32_t bank)
{
    keyon_client *client = keyon_client_of(audio);
    keyon_loaded_bank *loaded = find_loaded(client, bank);
    if (!loaded)
        return KEYON_ERROR_NO_BANK;
    // The engine must have let go before the next bank overwrites this one.
    keyon_result result =
        keyon_send_and_sync(client, KEYON_OP_REMOVE_BANK, (int32_t)(loaded - client->banks), 0);
    if (result)
        return result;
    uint32_t lock = keyon_lock(client);
    for (keyon_extension *each = client->extensions; each; each = each->next) {
        if (each->bank_removed)
            each->bank_removed(each, client, keyon_loaded_tables(client, loaded));
    }
    loaded->table_words = 0;
    keyon_loader *loader = &client->loader;
    if (!loader->error && (loader->relies_on_others || loader->is_loaded))
        loader->error = KEYON_ERROR_CONFLICT;
    keyon_unlock(client, lock);
    return KEYON_OK;
}
