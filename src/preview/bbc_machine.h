// The BBC Micro's preview. It boots from the driver, a map of it, and a file for each bank.
#pragma once

#include "preview/bbc_computer.h"

// The owners of the channels, and then the effect and the music that are in play.
enum { BBC_EFFECT_PLAYER = BBC_CHANNELS, BBC_MUSIC_PLAYER, BBC_PLAYERS };
enum { BBC_MOST_BANKS = 256, BBC_MOST_OVERLAYS = 7, BBC_NOT_LOADED = 0x80 };

typedef struct bbc_map {
    uint16_t origin, update;
    bbc_extra_entries extras;
    // The addresses of the driver's variables. One that it lacks is 0.
    uint16_t counter, players[BBC_PLAYERS], sound_overlays;
    uint16_t listings, listing_count; // the timed listing in each slot
    struct bbc_map_bank {
        uint8_t overlay; // from 1, or 0 if it has no file
        bool starts_loaded;
    } banks[BBC_MOST_BANKS];
    struct bbc_map_sound {
        uint16_t id, priority, bank;
    } sounds[]; // in the project's order
} bbc_map;

// What a scene does besides calling the driver, numbered after its entry points.
enum {
    BBC_SET_COUNTER = BBC_ENTRY_COUNT,
    BBC_KEEP_BUSY, // for A ticks the game neither polls nor calls
};

// The values of every event. One that has a sound passes that in A. A volume is one more than
// X, so that 0 is none.
enum { BBC_VALUE_ENTRY, BBC_VALUE_A, BBC_VALUE_Y, BBC_VALUE_VOLUME };

// `id` is the driver's number for the event's sound.
bbc_call bbc_event_call(const scene_event *event, uint8_t id);

// The tick, counted from the first after installing, that an event follows.
static inline uint32_t bbc_event_tick(const scene_event *event)
{
    enum { TICK_MS = 1000 / BBC_TICK_HERTZ };
    return (event->at_ms + TICK_MS - 1) / TICK_MS;
}
