// How songs lose their voices: to each other's notes, or all at once.
#include "engine/song.h"
#include "engine/stealing.h"

// The lower a song's voice ranks, the sooner another note takes it over.
static uint32_t takeover_rank(const keyon_song *song, const keyon_slot *slot)
{
    if (slot->pending & KEYON_SLOT_FREE)
        return 0;
    return 1 + !song->is_leaving * 2 + slot->is_held;
}

keyon_voice *keyon_song_take_over_voice(keyon_song *song)
{
    keyon_least_missed search = {.rank = UINT32_MAX};
    for (keyon_song *other = song->player->songs; other < song->player->songs + KEYON_MOST_SONGS;
         other++) {
        if (!other->instance ||
            (other->instance->priority > song->instance->priority && !other->is_leaving))
            continue;
        keyon_slot *end = other->slots + other->header->slot_count;
        for (keyon_slot *slot = other->slots; slot < end; slot++) {
            if (!slot->voice || slot->pending & KEYON_SLOT_STRIKE ||
                slot->struck_at == other->clock_us)
                continue;
            uint32_t rank = takeover_rank(other, slot);
            if (rank <= search.rank)
                keyon_offer(&search, slot, rank, slot->voice->level, slot->voice->age);
        }
    }
    keyon_slot *weakest = search.found;
    if (!weakest)
        return NULL;
    keyon_voice *voice = weakest->voice;
    weakest->voice = NULL;
    return voice;
}

void keyon_slot_give_up_voice(keyon_song *song, keyon_slot *slot)
{
    keyon_voice_release(song->engine, slot->voice, KEYON_RELEASE_CUT);
    slot->voice = NULL;
}

void keyon_song_silence(keyon_song *song)
{
    for (keyon_slot *slot = song->slots; slot < song->slots + SONG_MOST_SLOTS; slot++) {
        if (slot->voice)
            keyon_slot_give_up_voice(song, slot);
    }
}
