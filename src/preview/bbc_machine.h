// The BBC Micro's preview. It boots from two files: the driver, and a map of it.
#pragma once

#include "preview/bbc_computer.h"

typedef struct bbc_map {
    uint16_t origin, update;
    uint16_t counter, owners; // the addresses of the driver's variables
    struct bbc_map_sound {
        uint16_t id, priority;
    } sounds[]; // in the project's order
} bbc_map;

// What a scene does besides calling the driver, numbered after its entry points.
enum {
    BBC_SET_COUNTER = BBC_ENTRY_COUNT,
    BBC_KEEP_BUSY, // for A ticks the game neither polls nor calls
};

// The values of every event. One that has a sound passes that in A.
enum { BBC_VALUE_ENTRY, BBC_VALUE_A, BBC_VALUE_Y };

// `id` is the driver's number for the event's sound.
bbc_call bbc_event_call(const scene_event *event, uint8_t id);

// The tick, counted from the first after installing, that an event follows.
static inline uint32_t bbc_event_tick(const scene_event *event)
{
    enum { TICK_MS = 1000 / BBC_TICK_HERTZ };
    return (event->at_ms + TICK_MS - 1) / TICK_MS;
}
