// The driver's life: starting, ticking and shutting down.
#include "client/client.h"

_Static_assert(sizeof(keyon_client) < sizeof(keyon), "KEYON_STATE_BYTES is too small");

uint32_t keyon_lock(keyon_client *client)
{
    return client->config.lock ? client->config.lock(client->config.lock_context) : 0;
}

void keyon_unlock(keyon_client *client, uint32_t state)
{
    if (client->config.unlock)
        client->config.unlock(client->config.lock_context, state);
}

#ifdef KEYON_CONSOLE
keyon_result keyon_init(keyon *audio, const keyon_config *config)
#else
keyon_result keyon_init_with_link(keyon *audio, const keyon_config *config)
#endif
{
    keyon_client *client = keyon_client_of(audio);
    keyon_zero(client, sizeof *client);
    if (config)
        client->config = *config;
    client->newest_handle = client->newest_seen = KEYON_FIRST_HANDLE - 1;
    client->loader.error = KEYON_ERROR_ARGUMENT;
    for (uint32_t bus = 0; bus < KEYON_MOST_BUSES; bus++)
        client->bus_settings[bus].volume = KEYON_UNITY;

    keyon_result result = KEYON_LINK(client)->open(client);
    return result ? result : keyon_seed(audio, client->config.seed);
}

void keyon_shutdown(keyon *audio)
{
    keyon_client *client = keyon_client_of(audio);
    uint32_t lock = keyon_lock(client);
    for (keyon_extension *each = client->extensions; each; each = each->next) {
        if (each->close)
            each->close(each, client);
    }
    // Calls that come after this find no banks and do nothing.
    client->extensions = NULL;
    client->project = NULL;
    client->config.table_words = 0;
    keyon_zero(client->banks, sizeof client->banks);
    KEYON_LINK(client)->close(client);
    keyon_unlock(client, lock);
}

void keyon_add_extension(keyon_client *client, keyon_extension *extension)
{
    uint32_t lock = keyon_lock(client);
    extension->next = client->extensions;
    client->extensions = extension;
    client->has_tick_work = true;
    keyon_unlock(client, lock);
}

KEYON_OUT_OF_LINE static void tick_client_and_link(keyon_client *client, uint32_t elapsed_us)
{
    uint32_t lock = keyon_lock(client);
    if (client->deferred_count)
        keyon_send_deferred_stops(client);
    for (keyon_extension *each = client->extensions; each; each = each->next) {
        if (each->tick)
            each->tick(each, client, elapsed_us);
    }
    client->has_tick_work = client->extensions || client->deferred_count;
    keyon_unlock(client, lock);
    KEYON_LINK(client)->tick(client, elapsed_us);
}

void keyon_tick(keyon *audio, uint32_t elapsed_us)
{
    keyon_client *client = keyon_client_of(audio);
    if (client->has_tick_work)
        tick_client_and_link(client, elapsed_us);
    else
        KEYON_LINK(client)->tick(client, elapsed_us);
}

const char *keyon_result_text(keyon_result result)
{
    static const char *const TEXTS[] = {
        [KEYON_OK] = "ok",
        [KEYON_ERROR_ARGUMENT] = "bad argument",
        [KEYON_ERROR_QUEUE_FULL] = "queue full",
        [KEYON_ERROR_DAMAGED] = "damaged data",
        [KEYON_ERROR_VERSION] = "made by a newer Keyon",
        [KEYON_ERROR_TARGET] = "made for another machine",
        [KEYON_ERROR_MEMORY] = "does not fit the config",
        [KEYON_ERROR_CONFLICT] = "clashes with a loaded bank",
        [KEYON_ERROR_NO_BANK] = "bank not loaded",
        [KEYON_ERROR_HARDWARE] = "chip not answering",
        [KEYON_ERROR_NO_FILE] = "no such file",
        [KEYON_ERROR_STORAGE] = "no usable disc or card",
        [KEYON_ERROR_STORAGE_FULL] = "card full",
        [KEYON_ERROR_MISMATCH] = "of another build",
        [KEYON_ERROR_FEATURE] = "needs a newer driver's feature",
    };
    return (uint32_t)result < KEYON_COUNT_OF(TEXTS) ? TEXTS[result] : "unknown result";
}
