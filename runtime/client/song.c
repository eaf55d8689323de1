// The game's song calls.
#include "client/client.h"
#include "common/song_protocol.h"
#include "engine/song_format.h"

keyon_result keyon_enable_songs(keyon *audio, keyon_songs *songs)
{
    keyon_client *client = keyon_client_of(audio);
    if (client->has_songs || !songs)
        return KEYON_ERROR_ARGUMENT;
    client->has_songs = true;
#ifdef KEYON_MAY_HAVE_LOCAL_ENGINE
    uint32_t lock = keyon_lock(client);
    if (KEYON_LINK(client)->has_local_engine)
        keyon_add_local_song_player(client, songs);
    keyon_unlock(client, lock);
#endif
    return KEYON_OK;
}

static keyon_result send_to_player(keyon *audio, keyon_song_op op, keyon_handle song,
                                   const int32_t values[4])
{
    keyon_command command;
    keyon_zero(&command, sizeof command);
    command.op = KEYON_OP_PLAYER + KEYON_KIND_SONG;
    command.detail = op;
    command.handle = song;
    keyon_copy_words((uint32_t *)command.values, (const uint32_t *)values, 4);
    return keyon_send(keyon_client_of(audio), &command);
}

keyon_result keyon_fade_song_tempo(keyon *audio, keyon_handle song, int32_t tempo, uint32_t ms)
{
    return keyon_fade(audio, song, KEYON_SPEED, tempo, ms);
}

keyon_result keyon_fade_song_track(keyon *audio, keyon_handle song, uint32_t track, int32_t volume,
                                   uint32_t ms)
{
    if (track >= SONG_MOST_TRACKS || keyon_is_bus(song))
        return KEYON_ERROR_ARGUMENT;
    const int32_t values[4] = {track, keyon_clamp(volume, 0, KEYON_UNITY),
                               keyon_min(ms, KEYON_MOST_FADE_MS), 0};
    return send_to_player(audio, KEYON_SONG_OP_FADE_TRACK, song, values);
}

static keyon_handle send_switch(keyon_client *client, keyon_command *play, const int32_t follow[4])
{
    keyon_song_switch *last = &client->last_switch;
    if (follow[0] && keyon_words_match(last->follow, follow, KEYON_COUNT_OF(last->follow)) &&
        keyon_words_match(last->play, play->values, KEYON_COMMAND_VALUES) &&
        keyon_is_alive(client, last->next))
        return last->next;
    if (!keyon_reserve(client, KEYON_WORDS_OF(keyon_command)))
        return KEYON_NO_HANDLE;
    last->next = keyon_send_play(client, play);
    last->bus = keyon_bus_of_sound(client, play->values[KEYON_PLAY_SOUND]);
    keyon_copy_words((uint32_t *)last->play, (const uint32_t *)play->values, KEYON_COMMAND_VALUES);
    keyon_copy_words((uint32_t *)last->follow, (const uint32_t *)follow,
                     KEYON_COUNT_OF(last->follow));
    send_to_player((keyon *)client, KEYON_SONG_OP_FOLLOW, last->next, follow);
    return last->next;
}

keyon_handle keyon_switch_song(keyon *audio, keyon_handle song, uint32_t sound, keyon_song_cue cue,
                               uint32_t fade_out_ms, const keyon_play_options *options)
{
    keyon_client *client = keyon_client_of(audio);
    const keyon_bank *bank;
    const keyon_sound *found = keyon_find_sound(client, sound, &bank);
    if ((found && found->kind != KEYON_KIND_SONG) || (uint32_t)cue > KEYON_ON_END ||
        !keyon_is_handle(song) || keyon_is_bus(song)) {
        client->bad_plays++;
        return KEYON_NO_HANDLE;
    }
    keyon_command play;
    if (!keyon_make_play(client, &play, sound, options))
        return KEYON_NO_HANDLE;
    // It waits paused, and fades in from its cue, which takes the place of any delay.
    const int32_t follow[4] = {song, cue, keyon_min(fade_out_ms, KEYON_MOST_FADE_MS),
                               play.values[KEYON_PLAY_FADE_MS]};
    play.values[KEYON_PLAY_FADE_MS] = play.values[KEYON_PLAY_DELAY_MS] = 0;
    play.values[KEYON_PLAY_FLAGS] |= KEYON_START_PAUSED;
    uint32_t lock = keyon_lock(client);
    keyon_handle next = send_switch(client, &play, follow);
    keyon_unlock(client, lock);
    return next;
}

keyon_state keyon_get_song_status(keyon *audio, keyon_handle song, keyon_song_status *status)
{
    keyon_client *client = keyon_client_of(audio);
    keyon_record record;
    keyon_state state = keyon_read_record(client, song, &record);
    bool is_live = state == KEYON_PLAYING || state == KEYON_PAUSED;
    const keyon_bank *bank;
    const keyon_sound *sound = is_live ? keyon_find_sound(client, record.sound, &bank) : NULL;
    if (!sound || sound->kind != KEYON_KIND_SONG)
        keyon_zero(&record, sizeof record);
    const uint32_t *words = record.player_words;
    status->bar = words[KEYON_SONG_WORD_PLACE] >> SONG_BEAT_BITS;
    status->beat = words[KEYON_SONG_WORD_PLACE] % (1 << SONG_BEAT_BITS);
    status->beats = words[KEYON_SONG_WORD_BEATS];
    status->marker = (int32_t)(words[KEYON_SONG_WORD_MARKER] % (1 << KEYON_SONG_MARKER_BITS)) - 1;
    status->markers = words[KEYON_SONG_WORD_MARKER] >> KEYON_SONG_MARKER_BITS;
    status->pass = words[KEYON_SONG_WORD_PASS];
    return state;
}
