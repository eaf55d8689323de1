// Turns a scene's events into the calls of soundtest/vcs/perform.s.
#include "preview/vcs_machine.h"

#include "chips/tia.h"

static void add(vcs_calls *calls, vcs_call call)
{
    calls->items[calls->count++] = call;
}

static void store(vcs_calls *calls, uint8_t address, uint32_t value)
{
    add(calls, (vcs_call){VCS_CALL_STORE, (uint8_t)value, address, 0});
}

vcs_bank_set vcs_banks_after(vcs_bank_set loaded, const scene_event *event)
{
    if (event->op != SCENE_LOAD && event->op != SCENE_UNLOAD)
        return loaded;
    uint32_t bank = 1U << (uint32_t)event->values[0] % VCS_MOST_BANKS;
    return (vcs_bank_set)(event->op == SCENE_LOAD ? loaded | bank : loaded & ~bank);
}

// The sound's copy in a loaded bank, or NULL.
static const uint8_t *find_ids(const vcs_directory_sound *sound, uint32_t loaded)
{
    for (uint32_t bank = 0; bank < VCS_MOST_BANKS; bank++) {
        if (loaded >> bank & 1 && sound->ids[bank][0])
            return sound->ids[bank];
    }
    return NULL;
}

static void play(const vcs_directory *directory, vcs_scene_state *state, const scene_event *event,
                 vcs_calls *calls)
{
    const vcs_directory_sound *sound = &directory->sounds[event->sound];
    const uint8_t *ids =
        find_ids(sound, event->options.flags & SCENE_FETCH_BANK ? UINT32_MAX : state->loaded);
    if (!ids)
        return;
    int32_t channel = event->values[VCS_PLAY_CHANNEL], volume = event->values[VCS_PLAY_VOLUME];
    uint8_t where = channel > 0 && channel <= TIA_CHANNELS ? (uint8_t)(channel - 1) : sound->where;
    uint8_t attenuation = (uint8_t)(volume ? TIA_MOST_AUDV + 1 - volume : 0);
    uint8_t pitch = (uint8_t)event->values[VCS_PLAY_PITCH];
    add(calls, (vcs_call){where, ids[0], ids[1], (uint8_t)event->slot});
    for (uint32_t part = 0; part < TIA_CHANNELS && ids[part]; part++) {
        if (attenuation)
            add(calls,
                (vcs_call){VCS_CALL_SET_NEW, attenuation, directory->attenuation, ids[part]});
        if (pitch)
            add(calls, (vcs_call){VCS_CALL_SET_NEW, pitch, directory->pitch, ids[part]});
    }
    if (sound->song_channels)
        state->music_attenuation = attenuation;
}

static void set(const vcs_directory *directory, vcs_scene_state *state, const scene_event *event,
                vcs_calls *calls)
{
    bool is_volume = event->values[0] == KEYON_VOLUME;
    uint8_t value = (uint8_t)(is_volume ? TIA_MOST_AUDV - event->values[1] : event->values[1]);
    add(calls,
        (vcs_call){VCS_CALL_SET, value, is_volume ? directory->attenuation : directory->pitch,
                   (uint8_t)event->handle});
    if (is_volume && (uint32_t)event->sound < directory->sound_count &&
        directory->sounds[event->sound].song_channels)
        state->music_attenuation = value;
}

// The driver takes a whole number of frames for each step.
static void fade(const vcs_directory *directory, vcs_scene_state *state, const scene_event *event,
                 vcs_calls *calls)
{
    int32_t to = TIA_MOST_AUDV - event->values[VCS_FADE_VOLUME];
    int32_t change = to - state->music_attenuation;
    uint32_t steps = (uint32_t)(change < 0 ? -change : change ? change : 1);
    uint32_t frames =
        vcs_frame_at_ms(vcs_timing_of(directory->region), (uint32_t)event->values[VCS_FADE_MS]);
    uint32_t each = (frames + steps / 2) / steps;
    if (frames == 0)
        store(calls, directory->music_attenuation, (uint32_t)to);
    store(calls, directory->fade_to, (uint32_t)to);
    store(calls, directory->fade, each < 1 ? 1 : each > UINT8_MAX ? UINT8_MAX : each);
    state->music_attenuation = (uint8_t)(to == VCS_FADE_OUT ? 0 : to);
}

// A bank's IDs make a run in each page, and one among the songs.
static void stop_bank(const vcs_directory *directory, int32_t bank, vcs_calls *calls)
{
    for (uint32_t id = 1; id < VCS_ID_COUNT; id++) {
        if (directory->bank_of_id[id] != bank + 1)
            continue;
        if (directory->bank_of_id[id - 1] != bank + 1 && calls->count < VCS_MOST_CALLS)
            add(calls, (vcs_call){.where = VCS_CALL_STOP_IDS, .first = (uint8_t)id});
        calls->items[calls->count - 1].second = (uint8_t)id;
    }
}

static void change_flags(const vcs_directory *directory, const scene_event *event, vcs_calls *calls)
{
    uint8_t bits = (uint8_t)event->values[0];
    bool sets = event->op == SCENE_PAUSE || event->op == SCENE_MUTE;
    add(calls, (vcs_call){VCS_CALL_STORE, sets ? bits : 0, directory->flags, (uint8_t)~bits});
}

vcs_calls vcs_calls_for_event(const vcs_directory *directory, vcs_scene_state *state,
                              const scene_event *event)
{
    vcs_calls calls = {0};
    uint32_t op = event->op;
    state->loaded = vcs_banks_after(state->loaded, event);
    if (op == SCENE_PLAY && (uint32_t)event->sound < directory->sound_count)
        play(directory, state, event, &calls);
    else if (op == SCENE_STOP_ALL)
        add(&calls, (vcs_call){.where = VCS_CALL_STOP});
    else if (op == SCENE_STOP && event->handle)
        add(&calls, (vcs_call){.where = VCS_CALL_STOP, .slot = (uint8_t)event->handle});
    else if (op == SCENE_SET && event->handle)
        set(directory, state, event, &calls);
    else if (op == SCENE_FADE)
        fade(directory, state, event, &calls);
    else if (op == SCENE_UNLOAD)
        stop_bank(directory, event->values[0], &calls);
    else if (op == SCENE_PAUSE || op == SCENE_RESUME || op == SCENE_MUTE || op == SCENE_UNMUTE)
        change_flags(directory, event, &calls);
    return calls;
}
