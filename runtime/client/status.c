// Reading what the engine publishes.
#include "client/client.h"

static const keyon_record *record_at(keyon_client *client, const uint32_t layout[2], uint32_t index)
{
    return (const keyon_record *)((const char *)client->mailbox + layout[0] + index * layout[1]);
}

static keyon_state read_live(keyon_client *client, keyon_handle handle, uint32_t first,
                             keyon_record *record)
{
    uint32_t layout[2];
    KEYON_LINK(client)->read(client, layout, &client->mailbox->first_record, 2);
    for (uint32_t index = first; index < KEYON_MOST_INSTANCES; index++) {
        const keyon_record *live = record_at(client, layout, index);
        if (keyon_read_word(client, &live->handle) != handle)
            continue;
        // In this order: the engine changes the state before it clears the delay.
        bool is_counting_down =
            (int32_t)keyon_read_word(client, (const uint32_t *)&live->delay_ms) > 0;
        keyon_state state =
            is_counting_down ? KEYON_PLAYING : keyon_read_word(client, &live->state);
        if (record) {
            if (KEYON_LINK(client)->refresh)
                KEYON_LINK(client)->refresh(client, index);
            KEYON_LINK(client)->read(client, (uint32_t *)record, live, KEYON_WORDS_OF(*record));
        }
        // An engine on another CPU may have given the record to another sound meanwhile.
        return keyon_read_word(client, &live->handle) == handle ? state : KEYON_ENDED;
    }
    return KEYON_ENDED;
}

bool keyon_has_record(keyon_client *client, keyon_handle handle)
{
    return read_live(client, handle, 0, NULL) != KEYON_ENDED;
}

static keyon_state read_state(keyon_client *client, keyon_handle handle, keyon_record *record)
{
    const keyon_mailbox *mailbox = client->mailbox;
    if (keyon_is_port(handle))
        handle = keyon_read_word(client, &mailbox->port_handles[handle - KEYON_PORT(0)]);
    else if (handle == KEYON_NO_HANDLE)
        return KEYON_REFUSED;
    if (handle < KEYON_FIRST_HANDLE)
        return KEYON_ENDED;
    // Measured back from the newest, so that no age makes a handle seem to be ahead of the engine.
    keyon_handle newest = client->newest_handle;
    if (newest - handle < newest - keyon_read_word(client, &mailbox->newest_handle) &&
        !(client->have_handles_wrapped && keyon_has_record(client, handle)))
        return KEYON_PENDING;

    uint32_t outcome = keyon_outcome_of(
        keyon_read_word(client, &mailbox->outcomes[handle % KEYON_OUTCOMES]), handle);
    if (outcome < KEYON_OUTCOME_LIVE)
        return keyon_state_of(outcome);
    return read_live(client, handle, 2 * (outcome - KEYON_OUTCOME_LIVE), record);
}

keyon_state keyon_read_record(keyon_client *client, keyon_handle handle, keyon_record *record)
{
    uint32_t lock = keyon_lock(client);
    keyon_state state = read_state(client, handle, record);
    keyon_unlock(client, lock);
    return state;
}

bool keyon_is_alive(keyon_client *client, keyon_handle handle)
{
    keyon_state state = keyon_read_record(client, handle, NULL);
    return state == KEYON_PENDING || state == KEYON_PLAYING || state == KEYON_PAUSED;
}

uint32_t keyon_samples_to_ms(uint32_t samples, uint32_t rate)
{
    uint32_t hertz = keyon_rate_to_hertz(rate);
    return hertz ? samples / hertz * 1000 + samples % hertz * 1000 / hertz : 0;
}

keyon_state keyon_get_status(keyon *audio, keyon_handle handle, keyon_status *status)
{
    if (!status)
        return keyon_read_record(keyon_client_of(audio), handle, NULL);
    keyon_record record;
    keyon_zero(&record, sizeof record);
    keyon_state state = keyon_read_record(keyon_client_of(audio), handle, &record);
    keyon_zero(status, sizeof *status);
    status->state = state;
    if (state != KEYON_PLAYING && state != KEYON_PAUSED)
        return state;
    status->sound = record.sound;
    keyon_copy_words((uint32_t *)status->properties, (const uint32_t *)record.properties,
                     KEYON_PROPERTY_COUNT);
    status->properties[KEYON_PITCH] = keyon_pitch_to_cents(record.properties[KEYON_PITCH]);
    status->position = record.progress.position;
    status->position_ms = keyon_samples_to_ms(record.progress.position, record.sample_rate);
    status->played = record.progress.played;
    return state;
}

void keyon_get_counters(keyon *audio, keyon_counters *counters)
{
    keyon_client *client = keyon_client_of(audio);
    KEYON_LINK(client)->read(client, (uint32_t *)counters, &client->mailbox->counters,
                             KEYON_WORDS_OF(*counters));
    counters->refusals += client->bad_plays;
    counters->full_queues = client->full_queues;
}
