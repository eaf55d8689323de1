// Sending commands, and keeping the stops that a full queue has no room for.
#include "client/client.h"

typedef union command_words {
    keyon_command command;
    uint32_t words[KEYON_WORDS_OF(keyon_command)];
} command_words;

uint32_t keyon_read_word(keyon_client *client, const volatile uint32_t *word)
{
    uint32_t value;
    KEYON_LINK(client)->read(client, &value, word, 1);
    return value;
}

static bool has_room(keyon_client *client, uint32_t words)
{
    // The engine's count is a bus away, so it is read only when the last one seen is not enough.
    if (client->queue_written + words - client->queue_taken > KEYON_QUEUE_WORDS)
        client->queue_taken = keyon_read_word(client, &client->mailbox->queue.taken);
    return client->queue_written + words - client->queue_taken <= KEYON_QUEUE_WORDS;
}

static bool enqueue(keyon_client *client, const keyon_command *command)
{
    command_words next = {.command = *command};
    uint32_t count = KEYON_WORDS_OF(keyon_command);
    while (count > 1 && !next.words[count - 1])
        count--;
    next.command.word_count = count;
    if (!has_room(client, count))
        return false;

    keyon_queue *queue = &client->mailbox->queue;
    uint32_t at = client->queue_written % KEYON_QUEUE_WORDS;
    uint32_t before_wrap = keyon_min(count, KEYON_QUEUE_WORDS - at);
    KEYON_LINK(client)->write(client, &queue->words[at], next.words, before_wrap);
    if (count > before_wrap)
        KEYON_LINK(client)->write(client, queue->words, next.words + before_wrap,
                                  count - before_wrap);
    client->queue_written += count;
    KEYON_LINK(client)->write(client, &queue->written, &client->queue_written, 1);
    return true;
}

static bool enqueue_short(keyon_client *client, uint32_t op_and_detail, keyon_handle handle,
                          int32_t first, int32_t second)
{
    keyon_command command;
    keyon_zero(&command, sizeof command);
    command.op = op_and_detail & 0xFF;
    command.detail = op_and_detail >> 8;
    command.handle = handle;
    command.values[0] = first;
    command.values[1] = second;
    return enqueue(client, &command);
}

void keyon_send_deferred_stops(keyon_client *client)
{
    uint32_t lock = keyon_lock(client);
    for (; client->deferred_count; client->deferred_count--) {
        const keyon_deferred_stop *stop = &client->deferred[client->deferred_count - 1];
        if (!enqueue_short(client, KEYON_OP_STOP, stop->handle, stop->fade_ms, 0))
            break;
    }
    keyon_unlock(client, lock);
}

// Nothing overtakes a deferred stop, which may be for a port or a bus.
static bool is_next_in_line(keyon_client *client)
{
    if (client->deferred_count)
        keyon_send_deferred_stops(client);
    return !client->deferred_count;
}

static keyon_result finish_sending(keyon_client *client, bool was_sent, uint32_t lock)
{
    client->full_queues += !was_sent;
    keyon_unlock(client, lock);
    return was_sent ? KEYON_OK : KEYON_ERROR_QUEUE_FULL;
}

keyon_result keyon_send(keyon_client *client, keyon_command *command)
{
    uint32_t lock = keyon_lock(client);
    return finish_sending(client, is_next_in_line(client) && enqueue(client, command), lock);
}

keyon_result keyon_send_short(keyon_client *client, uint32_t op_and_detail, keyon_handle handle,
                              int32_t first, int32_t second)
{
    uint32_t lock = keyon_lock(client);
    bool was_sent =
        is_next_in_line(client) && enqueue_short(client, op_and_detail, handle, first, second);
    return finish_sending(client, was_sent, lock);
}

static bool has_room_for_play(keyon_client *client)
{
    if (client->newest_handle - client->newest_seen >= KEYON_MOST_QUEUED_PLAYS)
        client->newest_seen = keyon_read_word(client, &client->mailbox->newest_handle);
    // Across the handles' wrap the difference also counts the values that are never minted.
    uint32_t skipped = client->newest_handle < client->newest_seen ? KEYON_FIRST_HANDLE : 0;
    return client->newest_handle - client->newest_seen - skipped < KEYON_MOST_QUEUED_PLAYS;
}

keyon_handle keyon_send_play(keyon_client *client, keyon_command *command)
{
    uint32_t lock = keyon_lock(client);
    command->handle = client->newest_handle + 1 ? client->newest_handle + 1 : KEYON_FIRST_HANDLE;
    bool was_sent =
        has_room_for_play(client) && is_next_in_line(client) && enqueue(client, command);
    if (was_sent)
        client->newest_handle = command->handle;
    return finish_sending(client, was_sent, lock) ? KEYON_NO_HANDLE : command->handle;
}

static void defer_stop(keyon_client *client, keyon_handle handle, uint32_t fade_ms)
{
    uint32_t index = 0;
    while (index < client->deferred_count && client->deferred[index].handle != handle)
        index++;
    if (index == KEYON_MOST_DEFERRED_STOPS)
        return; // cannot happen: see that constant
    client->deferred_count += index == client->deferred_count;
    client->deferred[index] = (keyon_deferred_stop){handle, fade_ms};
    client->has_chores = true;
}

void keyon_send_stop(keyon_client *client, keyon_handle handle, uint32_t fade_ms)
{
    uint32_t lock = keyon_lock(client);
    if (!(is_next_in_line(client) && enqueue_short(client, KEYON_OP_STOP, handle, fade_ms, 0)) &&
        (keyon_is_port(handle) || keyon_is_bus(handle) || keyon_is_alive(client, handle)))
        defer_stop(client, handle, fade_ms);
    keyon_unlock(client, lock);
}

keyon_result keyon_send_and_sync(keyon_client *client, keyon_op op, int32_t first, int32_t second)
{
    // An empty queue has room for every deferred stop as well as for this.
    bool was_taken = KEYON_LINK(client)->sync(client) &&
                     keyon_send_short(client, op, KEYON_NO_HANDLE, first, second) == KEYON_OK &&
                     KEYON_LINK(client)->sync(client);
    return was_taken ? KEYON_OK : KEYON_ERROR_HARDWARE;
}
