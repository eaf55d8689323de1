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

// Sent twice running, any command means the same as once, so a repeat need not take up the queue.
static bool is_already_waiting(keyon_client *client, const command_words *next)
{
    return keyon_words_match(next->words, &client->last_sent, next->command.word_count) &&
           !has_room(client, KEYON_QUEUE_WORDS);
}

static bool enqueue(keyon_client *client, const keyon_command *command)
{
    command_words next = {.command = *command};
    uint32_t count = KEYON_WORDS_OF(keyon_command);
    while (count > 1 && !next.words[count - 1])
        count--;
    next.command.word_count = count;
    if (is_already_waiting(client, &next))
        return true;
    if (!has_room(client, count))
        return false;
    client->last_sent = next.command;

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

static void make_short(keyon_command *command, uint32_t op_and_detail, keyon_handle handle,
                       int32_t first, int32_t second)
{
    keyon_zero(command, sizeof *command);
    command->op = op_and_detail & 0xFF;
    command->detail = op_and_detail >> 8;
    command->handle = handle;
    command->values[0] = first;
    command->values[1] = second;
}

static bool enqueue_stop(keyon_client *client, keyon_handle handle, uint32_t fade_ms)
{
    keyon_command command;
    make_short(&command, KEYON_OP_STOP, handle, fade_ms, 0);
    return enqueue(client, &command);
}

// In order: stopping a song starts the one that is waiting to follow it, unless that went first.
void keyon_send_deferred_stops(keyon_client *client)
{
    uint32_t lock = keyon_lock(client), sent = 0;
    for (; sent < client->deferred_count; sent++) {
        keyon_deferred_stop *stop = &client->deferred[sent];
        if (stop->releases && !enqueue_stop(client, stop->handle, 0))
            break;
        if (stop->fade_ms && !enqueue_stop(client, stop->handle, stop->fade_ms))
            break;
    }
    client->deferred_count -= sent;
    for (uint32_t i = 0; i < client->deferred_count; i++)
        client->deferred[i] = client->deferred[sent + i];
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
    if (!keyon_is_handle(command->handle))
        return KEYON_ERROR_ARGUMENT;
    uint32_t lock = keyon_lock(client);
    return finish_sending(client, is_next_in_line(client) && enqueue(client, command), lock);
}

keyon_result keyon_send_short(keyon_client *client, uint32_t op_and_detail, keyon_handle handle,
                              int32_t first, int32_t second)
{
    keyon_command command;
    make_short(&command, op_and_detail, handle, first, second);
    return keyon_send(client, &command);
}

static bool has_room_for_play(keyon_client *client)
{
    if (client->newest_handle - client->newest_seen >= KEYON_MOST_QUEUED_PLAYS)
        client->newest_seen = keyon_read_word(client, &client->mailbox->newest_handle);
    // Across the handles' wrap the difference also counts the values that are never minted.
    uint32_t skipped = client->newest_handle < client->newest_seen ? KEYON_FIRST_HANDLE : 0;
    return client->newest_handle - client->newest_seen - skipped < KEYON_MOST_QUEUED_PLAYS;
}

bool keyon_reserve(keyon_client *client, uint32_t words)
{
    bool fits = has_room_for_play(client) && is_next_in_line(client) &&
                has_room(client, words + KEYON_WORDS_OF(keyon_command));
    client->full_queues += !fits;
    return fits;
}

static bool is_still_known(keyon_client *client, keyon_handle handle)
{
    bool is_known = handle == client->ambience.handle || keyon_has_record(client, handle);
    for (uint32_t port = 0; port < KEYON_ALL_PORTS; port++)
        is_known |= keyon_read_word(client, &client->mailbox->port_handles[port]) == handle;
    return is_known;
}

// After four billion plays the numbers come round again, and a loop can outlast that.
static keyon_handle next_handle(keyon_client *client)
{
    keyon_handle handle = client->newest_handle;
    do {
        if (++handle == KEYON_NO_HANDLE) {
            handle = KEYON_FIRST_HANDLE;
            client->have_handles_wrapped = true;
        }
    } while (client->have_handles_wrapped && is_still_known(client, handle));
    return handle;
}

keyon_handle keyon_send_play(keyon_client *client, keyon_command *command)
{
    uint32_t lock = keyon_lock(client);
    command->handle = next_handle(client);
    bool was_sent =
        has_room_for_play(client) && is_next_in_line(client) && enqueue(client, command);
    if (was_sent)
        client->newest_handle = command->handle;
    if (command->values[KEYON_PLAY_PORT])
        client->newest_on_port = command->handle;
    return finish_sending(client, was_sent, lock) ? KEYON_NO_HANDLE : command->handle;
}

static void defer_stop(keyon_client *client, keyon_handle handle, uint32_t fade_ms)
{
    uint32_t index = 0;
    while (index < client->deferred_count && client->deferred[index].handle != handle)
        index++;
    if (index == KEYON_MOST_DEFERRED_STOPS)
        return; // cannot happen, since the list has room for every live handle
    keyon_deferred_stop *stop = &client->deferred[index];
    if (index == client->deferred_count) {
        *stop = (keyon_deferred_stop){.handle = handle};
        client->deferred_count++;
    }
    if (!fade_ms)
        stop->releases = true;
    else if (!stop->fade_ms || fade_ms < stop->fade_ms)
        stop->fade_ms = fade_ms;
    client->has_tick_work = true;
}

// Later ambience and song calls must know of a stop that the engine has not yet taken.
static void note_stop(keyon_client *client, keyon_handle handle)
{
    keyon_ambience *ambience = &client->ambience;
    if (handle == ambience->handle || handle == ambience->bus || handle == KEYON_BUS_MASTER)
        ambience->sound = 0;
    keyon_song_switch *last = &client->last_switch;
    if (handle == last->next || handle == last->bus || handle == KEYON_BUS_MASTER ||
        handle == KEYON_PORT(last->play[KEYON_PLAY_PORT] - 1))
        last->next = KEYON_NO_HANDLE;
}

void keyon_send_stop(keyon_client *client, keyon_handle handle, uint32_t fade_ms)
{
    uint32_t lock = keyon_lock(client);
    if (handle)
        note_stop(client, handle);
    if (!(is_next_in_line(client) && enqueue_stop(client, handle, fade_ms)) &&
        (keyon_is_port(handle) || keyon_is_bus(handle) || keyon_is_alive(client, handle)))
        defer_stop(client, handle, fade_ms);
    keyon_unlock(client, lock);
}

keyon_result keyon_send_and_sync(keyon_client *client, keyon_op op, int32_t first, int32_t second)
{
    // The deferred stops go first, and can take more than one queue to send.
    bool is_answering = KEYON_LINK(client)->sync(client);
    for (uint32_t round = 0; is_answering && client->deferred_count && round < 2; round++) {
        keyon_send_deferred_stops(client);
        is_answering = KEYON_LINK(client)->sync(client);
    }
    bool was_taken = is_answering &&
                     keyon_send_short(client, op, KEYON_NO_HANDLE, first, second) == KEYON_OK &&
                     KEYON_LINK(client)->sync(client);
    return was_taken ? KEYON_OK : KEYON_ERROR_HARDWARE;
}
