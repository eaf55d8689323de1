#include "player/player.h"

#include "common/arithmetic.h"
#include "common/bank_format.h"

#include <keyon/disc.h>

// The Dreamcast's runtime has no disc audio to link.
#if defined(KEYON_CONSOLE) && defined(__sh__)
enum { LINKED_FEATURES = SCENE_C_RUNTIME };
#else
enum { LINKED_FEATURES = SCENE_C_RUNTIME | SCENE_DISC_AUDIO };
#endif

static const preview_manifest *manifest_of(const scene_player *player)
{
    return (const preview_manifest *)player->files[0].bytes;
}

static const machine_file *bank_file(const scene_player *player, uint32_t bank)
{
    return &player->files[1 + bank];
}

static keyon_result load_bank(scene_player *player, uint32_t bank)
{
    if (bank >= manifest_of(player)->bank_count)
        return KEYON_ERROR_ARGUMENT;
    if (player->load_bank)
        return player->load_bank(player, bank);
    const machine_file *file = bank_file(player, bank);
    return keyon_load_bank(player->audio, file->bytes, file->size);
}

keyon_result scene_player_start(scene_player *player)
{
    const preview_manifest *manifest = manifest_of(player);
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
    uint32_t count = manifest_of(player)->bank_count, wanted = count;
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

static keyon_result remember(scene_player *player, const scene_event *event, keyon_handle started)
{
    if (event->slot)
        player->slots[event->slot % SCENE_SLOT_COUNT] = started;
    return started ? KEYON_OK : KEYON_ERROR_QUEUE_FULL;
}

static keyon_result play(scene_player *player, const scene_event *event)
{
    uint32_t sound_id = event->sound + 1;
    keyon_play_options options = event->options;
    keyon_result fetched =
        options.flags & SCENE_FETCH_BANK ? scene_player_fetch(player, sound_id) : KEYON_OK;
    options.flags &= ~SCENE_FETCH_BANK;
    keyon_result played = remember(player, event, keyon_play(player->audio, sound_id, &options));
    return played ? played : fetched;
}

static keyon_result occupy_drive(scene_player *player, uint32_t ms)
{
    player->drive.occupy(player->drive.context, ms);
    return KEYON_OK;
}

static keyon_result spoil_sectors(scene_player *player, uint32_t fault, uint32_t count)
{
    player->drive.faults[fault % SCENE_DRIVE_FAULTS] += count;
    return KEYON_OK;
}

keyon_handle scene_player_handle(const scene_player *player, const scene_event *event)
{
    return event->handle < SCENE_SLOT_COUNT ? player->slots[event->handle] : event->handle;
}

static keyon_result call(scene_player *player, const scene_event *event)
{
    // The table's expressions use these three, `player` and `event`.
    keyon *audio = player->audio;
    keyon_handle handle = scene_player_handle(player, event);
    const int32_t *value = event->values;
    switch (event->op) {
#define CALL(op, features, expression, ...)                                                        \
    case SCENE_##op:                                                                               \
        return (features) & ~LINKED_FEATURES ? KEYON_ERROR_TARGET : (expression);
#define CALL_6502(...)
#include "player/call_table.h"
    default:
        return KEYON_ERROR_ARGUMENT;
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
    scene_feed_tones(player);
    while (player->next_event < player->event_count &&
           player->events[player->next_event].at_ms <= now_ms)
        scene_player_perform(player, &player->events[player->next_event++]);
    return player->next_event < player->event_count;
}
