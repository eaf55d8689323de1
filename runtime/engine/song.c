// A song's life: started, paused, switched for another and stopped; and its clock.
#include "engine/song.h"

enum {
    STOP_RING_MS = 200, // how long released notes may ring
    SWITCH_RING_MS = 1500,
    MOST_AHEAD_US = 10000,
    LONGEST_TICK_US = 1 << 26,
    // A position counts 64 us, so the "sample rate" is 15,625 Hz.
    POSITION_RATE = (15625 << KEYON_RATE_BITS) / 44100 + 1,
};

// Finds the parts of the sound's data, and checks that they lie within it.
static bool open_song(keyon_song *song, const keyon_instance *instance)
{
    const keyon_span data = instance->sound->data;
    const uint32_t *words = KEYON_SPAN_ITEMS(const uint32_t, instance->bank, data);
    const song_header *header = (const song_header *)words;
    if (data.count <= KEYON_WORDS_OF(song_header) || header->patch_count > SONG_MOST_PATCHES ||
        header->tone_count > data.count || header->slot_count > SONG_MOST_SLOTS ||
        words[data.count - 1] ||
        data.count <= KEYON_WORDS_OF(song_header) +
                          header->patch_count * KEYON_WORDS_OF(song_patch) +
                          header->tone_count * KEYON_WORDS_OF(song_tone))
        return false;
    song->header = header;
    song->patches = (const song_patch *)(header + 1);
    song->tones = (const song_tone *)(song->patches + header->patch_count);
    song->next = song->events = (const uint8_t *)(song->tones + header->tone_count);
    song->events_end = (const uint8_t *)(words + data.count - 1);
    song->samples =
        (const uint32_t *)keyon_bank_sample(instance->bank, instance->sound->first_sample);
    song->sample_words = instance->bank->sample_words;
    for (uint32_t i = 0; i < header->patch_count; i++) {
        if (song->patches[i].sample >= instance->sound->sample_count)
            return false;
    }
    return true;
}

static keyon_song *find_room(keyon_song_player *player, keyon_engine *engine)
{
    keyon_song *leaving = NULL;
    for (keyon_song *song = player->songs; song < player->songs + KEYON_MOST_SONGS; song++) {
        if (!song->instance)
            return song;
        if ((song->is_leaving || keyon_is_leaving(song->instance)) &&
            (!leaving || song->instance->level < leaving->instance->level))
            leaving = song;
    }
    if (leaving)
        keyon_instance_finish(engine, leaving->instance, KEYON_ENDED);
    return leaving;
}

static bool start_song(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    keyon_song *song = find_room((keyon_song_player *)player, engine);
    if (!song)
        return false;
    keyon_zero(song, offsetof(keyon_song, track_volumes));
    if (!open_song(song, instance))
        return false;
    song->instance = instance;
    song->player = (keyon_song_player *)player;
    song->engine = engine;
    song->is_fresh = true;
    song->due_us = song->lead_us = (uint8_t)keyon_opaque(song->header->first_lead)
                                   << SONG_TIME_SHIFT;
    for (uint32_t track = 0; track < SONG_MOST_TRACKS; track++)
        song->track_volumes[track] = KEYON_UNITY;
    instance->player_state = song;
    instance->record.sample_rate = POSITION_RATE;
    instance->record.player_words[KEYON_SONG_WORD_PASS] = 1;
    return true;
}

static void update_song(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    (void)player, (void)engine;
    keyon_song *song = instance->player_state;
    uint32_t rate = keyon_transpose(instance->base_rate, instance->record.properties[KEYON_PITCH]);
    song->transposition =
        keyon_min(rate >> (KEYON_RATE_BITS - KEYON_UNITY_BITS), 16 * KEYON_UNITY - 1);
    song->stale_visits = song->is_fresh ? 0 : song->header->slot_count;
    song->is_leaving = keyon_is_fading_out(instance);
}

// A paused song holds no voices, so that another can have them all.
static void pause_song(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    (void)player;
    keyon_song *song = instance->player_state;
    if (song->is_fresh) {
        if (song->is_waiting) // resuming its bus must not start it early
            keyon_instance_set_paused(engine, instance, true);
        return;
    }
    if (instance->record.state == KEYON_PAUSED) {
        keyon_song_silence(song);
        return;
    }
    for (uint32_t i = 0; i < song->header->slot_count; i++) {
        keyon_slot *slot = &song->slots[i];
        if (slot->is_held && keyon_song_patch(song, slot->tone)->sustains)
            keyon_slot_request(song, slot, KEYON_SLOT_STRIKE);
    }
}

static void ring_out(keyon_song *song, uint32_t ms)
{
    song->next = NULL;
    for (uint32_t i = 0; i < song->header->slot_count; i++) {
        keyon_slot *slot = &song->slots[i];
        if (slot->is_held)
            keyon_slot_request(song, slot, KEYON_SLOT_RELEASE);
        slot->is_held = false;
    }
    keyon_instance_stop(song->engine, song->instance, ms);
}

static void start_follower(keyon_song *song)
{
    keyon_song *follower = song->follower;
    song->follower = NULL;
    if (!follower)
        return;
    follower->is_waiting = false;
    keyon_instance_set_paused(follower->engine, follower->instance, false);
    if (follower->fade_in_ms) {
        follower->instance->level = 0;
        keyon_instance_fade(follower->engine, follower->instance, KEYON_PRESENCE, 0, KEYON_UNITY,
                            follower->fade_in_ms);
    }
}

void keyon_song_hand_over(keyon_song *song)
{
    if (!song->follower)
        return;
    song->follower->due_us = song->due_us;
    start_follower(song);
    song->is_leaving = true;
    if (song->fade_out_ms)
        keyon_instance_stop(song->engine, song->instance, song->fade_out_ms);
    else if (!song->has_closed)
        ring_out(song, SWITCH_RING_MS);
}

static void stop_song(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    (void)player, (void)engine;
    start_follower(instance->player_state);
    ring_out(instance->player_state, STOP_RING_MS);
}

static void lose_voice(keyon_player *player, keyon_engine *engine, keyon_instance *instance,
                       keyon_voice *voice, bool was_stolen)
{
    (void)player, (void)engine, (void)was_stolen;
    ((keyon_song *)instance->player_state)->slots[voice->tag].voice = NULL;
}

static void forget_song(keyon_player *player, keyon_engine *engine, keyon_instance *instance)
{
    (void)engine;
    keyon_song *song = instance->player_state, *songs = ((keyon_song_player *)player)->songs;
    song->instance = NULL;
    for (keyon_slot *slot = song->slots; slot < song->slots + SONG_MOST_SLOTS; slot++) {
        slot->voice = NULL;
        slot->pending = slot->is_held = false;
    }
    for (keyon_song *other = songs; other < songs + KEYON_MOST_SONGS; other++) {
        if (other->follower != song)
            continue;
        other->follower = song->follower; // the ended song's follower waits in its place
        song->follower = NULL;
    }
    start_follower(song);
}

// A song that has yet to start has no next beat or bar, so those of the one that is heard serve.
static keyon_song *choose_leader(keyon_song *named, keyon_song_cue cue)
{
    keyon_song *songs = named->player->songs;
    for (keyon_song *other = songs; other < songs + KEYON_MOST_SONGS; other++) {
        if (other->follower == named && cue <= KEYON_ON_BAR)
            return other;
    }
    return named;
}

static void follow_song(keyon_song *song, const int32_t *values)
{
    keyon_instance *instance = keyon_instance_find(song->engine, values[0]);
    bool is_song = instance && instance->player == song->instance->player;
    keyon_song *leader = is_song && instance != song->instance
                             ? choose_leader(instance->player_state, values[1])
                             : NULL;
    song->fade_in_ms = values[3];
    if (!leader || !leader->next || leader->has_closed) {
        song->follower = song;
        start_follower(song);
        return;
    }
    while (leader->follower)
        keyon_instance_finish(song->engine, leader->follower->instance, KEYON_ENDED);
    song->is_waiting = true;
    leader->follower = song;
    leader->follow_cue = values[1];
    leader->fade_out_ms = values[2];
}

static void command_song(keyon_player *player, keyon_engine *engine, keyon_instance *instance,
                         const keyon_command *command)
{
    (void)player;
    if (!instance)
        return;
    keyon_song *song = instance->player_state;
    const int32_t *values = command->values;
    if (command->detail == KEYON_SONG_OP_FOLLOW) {
        follow_song(song, values);
        return;
    }
    uint32_t track = values[0];
    bool is_moving = song->moving_tracks >> track & 1;
    if (is_moving ? keyon_ramp_is_repeated(&song->track_ramps[track], values[1], engine->now_ms,
                                           values[2])
                  : song->track_volumes[track] == values[1])
        return;
    if (!values[2])
        song->track_volumes[track] = values[1];
    else if (is_moving) // the stored volume is a tick behind
        keyon_ramp_follow(&song->track_ramps[track], engine->now_ms, &song->track_volumes[track]);
    keyon_ramp_start(&song->track_ramps[track], song->track_volumes[track], values[1],
                     engine->now_ms, values[2]);
    song->moving_tracks |= 1u << track;
}

static void fade_tracks(keyon_song *song)
{
    for (uint32_t rest = song->moving_tracks; rest; rest &= rest - 1) {
        uint32_t track = keyon_lowest_bit(rest);
        if (!keyon_ramp_follow(&song->track_ramps[track], song->engine->now_ms,
                               &song->track_volumes[track]))
            song->moving_tracks &= ~(1u << track);
    }
    song->stale_visits = song->header->slot_count;
}

// Nothing is rounded away, so a song never drifts, whatever the tick and the tempo.
KEYON_INLINE uint32_t advance_song_clock(keyon_song *song, uint32_t elapsed_us)
{
    keyon_record *record = &song->instance->record;
    uint32_t speed = record->properties[KEYON_SPEED];
    uint32_t low = (elapsed_us & (KEYON_UNITY - 1)) * speed + song->speed_fraction;
    uint32_t us = (elapsed_us >> KEYON_UNITY_BITS) * speed + (low >> KEYON_UNITY_BITS);
    song->speed_fraction = low & (KEYON_UNITY - 1);
    song->clock_us += elapsed_us;
    if (song->is_fresh || song->due_us < -4 * LONGEST_TICK_US || !song->next)
        return us;
    song->due_us -= (int32_t)us;
    uint32_t time = song->time_fraction + us;
    song->time_fraction = time & ((1 << SONG_TIME_SHIFT) - 1);
    record->progress.position += time >> SONG_TIME_SHIFT;
    record->progress.played += time >> SONG_TIME_SHIFT;
    return us;
}

KEYON_OUT_OF_LINE static void advance_song(keyon_song *song, uint32_t elapsed_us)
{
    // An event goes in the tick that is nearest to it, whether before or after.
    int32_t ahead_us = keyon_min(advance_song_clock(song, elapsed_us) / 2, MOST_AHEAD_US);
    int32_t lead_us = song->lead_us;
    bool is_due = song->next && song->due_us <= ahead_us + lead_us;
    song->is_fresh = false;
    if (song->moving_tracks)
        fade_tracks(song);
    if (is_due && !keyon_song_read(song, ahead_us)) {
        keyon_instance_finish(song->engine, song->instance, KEYON_ENDED);
        return;
    }
    if (song->pending)
        keyon_song_sound(song, elapsed_us);
    // A tick that starts a large chord has no time for more.
    if (song->stale_visits | song->vibrato_visits && !(is_due && lead_us))
        keyon_song_visit(song, elapsed_us);
}

KEYON_INLINE bool is_playing(const keyon_song *song)
{
    return song->instance && song->instance->record.state == KEYON_PLAYING;
}

// Songs that start in this tick go last, since one of the others may be what starts them.
static bool tick_songs(keyon_player *player, keyon_engine *engine, uint32_t elapsed_us)
{
    (void)engine;
    keyon_song *songs = ((keyon_song_player *)player)->songs;
    bool is_busy = false;
    elapsed_us = keyon_min(elapsed_us, LONGEST_TICK_US);
    for (keyon_song *song = songs; song < songs + KEYON_MOST_SONGS; song++) {
        if (is_playing(song) && !song->is_fresh)
            advance_song(song, elapsed_us);
    }
    for (keyon_song *song = songs; song < songs + KEYON_MOST_SONGS; song++) {
        if (!is_playing(song))
            continue;
        is_busy = true;
        if (song->is_fresh)
            advance_song(song, elapsed_us);
    }
    return is_busy;
}

void keyon_song_player_init(keyon_song_player *player, keyon_engine *engine,
                            const keyon_note_chip *chip)
{
    keyon_zero(player, sizeof *player);
    player->player.start = start_song;
    player->player.update = update_song;
    player->player.set_paused = pause_song;
    player->player.stop = stop_song;
    player->player.voice_lost = lose_voice;
    player->player.finished = forget_song;
    player->player.command = command_song;
    player->player.tick = tick_songs;
    player->chip = chip;
    for (keyon_song *song = player->songs; song < player->songs + KEYON_MOST_SONGS; song++) {
        for (uint32_t i = 0; i < SONG_MOST_SLOTS; i++)
            song->slots[i].index = i;
    }
    engine->players[KEYON_KIND_SONG] = &player->player;
}
