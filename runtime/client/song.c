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
#if !defined(KEYON_CONSOLE) || defined(__mips__)
    uint32_t lock = keyon_lock(client);
    if (KEYON_LINK(client)->target == KEYON_TARGET_PS1)
        keyon_ps1_enable_songs(client, songs);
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

keyon_handle keyon_switch_song(keyon *audio, keyon_handle song, uint32_t sound, keyon_song_cue cue,
                               uint32_t fade_out_ms, const keyon_play_options *options)
{
    static const keyon_play_options DEFAULTS = KEYON_PLAY_DEFAULTS;
    const keyon_bank *bank;
    const keyon_sound *found = keyon_find_sound(keyon_client_of(audio), sound, &bank);
    if (found && found->kind != KEYON_KIND_SONG) // nothing would ever start it
        return KEYON_NO_HANDLE;
    keyon_play_options waiting = options ? *options : DEFAULTS;
    const int32_t values[4] = {song, keyon_min(cue, KEYON_ON_END),
                               keyon_min(fade_out_ms, KEYON_MOST_FADE_MS),
                               keyon_min(waiting.fade_in_ms, KEYON_MOST_FADE_MS)};
    waiting.fade_in_ms = 0;
    waiting.flags |= KEYON_START_PAUSED;
    keyon_handle next = keyon_play(audio, sound, &waiting);
    if (next && send_to_player(audio, KEYON_SONG_OP_FOLLOW, next, values) != KEYON_OK) {
        keyon_stop(audio, next, 0);
        return KEYON_NO_HANDLE;
    }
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
