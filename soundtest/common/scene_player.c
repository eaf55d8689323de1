#include "soundtest/common/scene_player.h"

#include "common/bank_format.h"
#include "soundtest/common/scene_songs.h"
#include "soundtest/common/scene_streams.h"

static const machine_file *bank_file(const scene_player *player, uint32_t bank)
{
    return &player->setup.files[1 + bank];
}

static keyon_result load_bank(scene_player *player, uint32_t bank)
{
    if (bank >= scene_manifest(&player->setup)->bank_count)
        return KEYON_ERROR_ARGUMENT;
    if (player->load_bank)
        return player->load_bank(player, bank);
    const machine_file *file = bank_file(player, bank);
    return keyon_load_bank(player->audio, file->bytes, file->size);
}

keyon_result scene_player_start(scene_player *player)
{
    const preview_manifest *manifest = scene_manifest(&player->setup);
    keyon_result result = KEYON_OK;
    keyon_enable_songs(player->audio, &player->songs);
    for (uint32_t i = 0; !result && i < manifest->first_bank_count; i++)
        result = load_bank(player, manifest->first_banks[i]);
    return result;
}

static bool bank_has_sound(const scene_player *player, uint32_t bank, uint32_t sound_id)
{
    const keyon_bank_header *header = (const keyon_bank_header *)bank_file(player, bank)->bytes;
    const uint32_t *tables = (const uint32_t *)(header + 1) + header->project_words;
    return keyon_bank_find_sound((const keyon_bank *)tables, sound_id) != NULL;
}

keyon_result scene_player_fetch(scene_player *player, uint32_t sound_id)
{
    uint32_t count = scene_manifest(&player->setup)->bank_count, wanted = count;
    for (uint32_t bank = count; bank--;) {
        if (!bank_has_sound(player, bank, sound_id))
            continue;
        if (keyon_bank_is_loaded(player->audio, bank))
            return KEYON_OK;
        wanted = bank;
    }
    keyon_result result = load_bank(player, wanted);
    if (result != KEYON_ERROR_CONFLICT)
        return result;

    // There is no asking which bank is in the way, so all go and those that can come back.
    uint32_t before[KEYON_MOST_LOADED_BANKS], before_count = 0;
    for (uint32_t bank = 0; bank < count; bank++) {
        if (keyon_unload_bank(player->audio, bank) == KEYON_OK)
            before[before_count++] = bank;
    }
    result = load_bank(player, wanted);
    for (uint32_t i = 0; i < before_count; i++)
        load_bank(player, before[i]);
    return result;
}

static keyon_result play(scene_player *player, const scene_event *event)
{
    const int32_t *values = event->values;
    uint32_t flags = values[SCENE_PLAY_FLAGS], sound_id = event->subject + 1;
    keyon_play_options options = {
        .volume = values[SCENE_PLAY_VOLUME] + KEYON_UNITY,
        .pan = values[SCENE_PLAY_PAN],
        .pitch = values[SCENE_PLAY_PITCH],
        .speed = values[SCENE_PLAY_SPEED] + KEYON_UNITY,
        .priority = values[SCENE_PLAY_PRIORITY] + KEYON_OWN,
        .fade_in_ms = values[SCENE_PLAY_FADE_MS],
        .port = values[SCENE_PLAY_PORT],
        .flags = flags % SCENE_FETCH_BANK,
        .loop_mode = flags >> SCENE_LOOP_MODE_SHIFT & 3,
        .loop_count = flags >> SCENE_LOOP_COUNT_SHIFT,
    };
    keyon_result result =
        flags & SCENE_FETCH_BANK ? scene_player_fetch(player, sound_id) : KEYON_OK;
    keyon_handle handle = keyon_play(player->audio, sound_id, &options);
    player->slots[event->slot % SCENE_SLOT_COUNT] = handle;
    return handle ? result : KEYON_ERROR_QUEUE_FULL;
}

keyon_handle scene_player_handle(const scene_player *player, const scene_event *event)
{
    return event->slot ? player->slots[event->slot % SCENE_SLOT_COUNT] : event->subject;
}

static keyon_result call(scene_player *player, const scene_event *event)
{
    keyon *audio = player->audio;
    keyon_handle handle = scene_player_handle(player, event);
    const int32_t *values = event->values;
    switch (event->op) {
    case SCENE_PLAY:
        return play(player, event);
    case SCENE_STOP:
        return keyon_stop(audio, handle, values[0]);
    case SCENE_STOP_ALL:
        return keyon_stop(audio, KEYON_BUS_MASTER, values[0]);
    case SCENE_PAUSE:
        return keyon_pause(audio, handle);
    case SCENE_RESUME:
        return keyon_resume(audio, handle);
    case SCENE_RESET_PORT:
        return keyon_reset_port(audio, handle);
    case SCENE_FADE:
        return keyon_fade(audio, handle, values[0], values[1], values[2]);
    case SCENE_LOOPS:
        return keyon_set_loops(audio, handle, values[0], values[1]);
    case SCENE_BUS_VOLUME:
        return keyon_set_bus_volume(audio, handle, values[0]);
    case SCENE_MUTE:
        return keyon_set_bus_muted(audio, handle, values[0]);
    case SCENE_SELECT_AMBIENCE:
        return keyon_select_ambience(audio, event->subject, values[0]);
    case SCENE_STEP_AMBIENCE:
        return keyon_step_ambience(audio, values[1], values[0]);
    case SCENE_TOGGLE_AMBIENCE:
        return keyon_toggle_ambience(audio, values[0]);
    case SCENE_TAG_AMBIENCE:
        return keyon_tag_ambience(audio, event->subject, values[0]);
    case SCENE_LOAD:
        return load_bank(player, event->subject);
    case SCENE_UNLOAD:
        return keyon_unload_bank(audio, event->subject);
    case SCENE_SEED:
        return keyon_seed(audio, event->subject);
    case SCENE_SAVE_SETTINGS:
        return keyon_save_settings(audio, player->settings);
    case SCENE_LOAD_SETTINGS:
        return keyon_load_settings(audio, player->settings, sizeof player->settings);
    default:
        if (event->op >= SCENE_SONG_OPS)
            return scene_perform_song(player, event);
        if (event->op >= SCENE_STREAM_OPS && event->op < SCENE_DISC_OPS)
            return scene_perform_stream(player, event);
        return player->fallback ? player->fallback(player, event) : KEYON_ERROR_ARGUMENT;
    }
}

keyon_result scene_player_perform(scene_player *player, const scene_event *event)
{
    keyon_result result = call(player, event);
    player->failed_calls += result != KEYON_OK;
    if (player->performed)
        player->performed(player, event, result);
    return result;
}

bool scene_player_run(scene_player *player, uint32_t now_ms)
{
    scene_feed_streams(player);
    const machine_setup *setup = &player->setup;
    while (player->next_event < setup->event_count &&
           setup->events[player->next_event].at_ms <= now_ms)
        scene_player_perform(player, &setup->events[player->next_event++]);
    return player->next_event < setup->event_count;
}
