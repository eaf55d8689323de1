// How many rings the ARM can keep filled. A ring that runs dry breaks up, so a sound that would
// make one do so is dropped instead: the least missed first, as with voices.
//
// Work is counted in the ARM's memory cycles, each of eight clocks. `make bench` has the true
// costs.
#include "dreamcast/aica.h"
#include "engine/stealing.h"

enum {
    GUESS_CYCLES = 45, // in each tick
    LOOK_CYCLES = 420, // at each filling, apart from the copying
    PASS_CYCLES = 100, // at each end of the sample's own loop
    WORD_CYCLES = 3,
    COST_BITS = 8,
};

// With COST_BITS of fraction.
static uint32_t cost_of_a_frame(const keyon_aica_channel *channel)
{
    enum { SHORT_LOOP = 4096, SHORT_RING = 1024 };
    const keyon_sample *sample = channel->voice->sample;
    uint32_t loop_frames = sample->loop_end - sample->loop_start;
    // A ring is filled when about half of it has been played.
    uint32_t cost = (LOOK_CYCLES << COST_BITS) / (SHORT_RING / 2) >> (channel->lap > SHORT_RING);
    cost += WORD_CYCLES << COST_BITS >> channel->feeder.word_shift;
    if (loop_frames && loop_frames < SHORT_LOOP)
        cost += (PASS_CYCLES << COST_BITS) / loop_frames;
    return cost;
}

// The ARM could have 64 cycles in a sample. It dodges the DSP's accesses while few channels play,
// but loses a cycle to each once the channels take the slots in between.
static uint32_t cycles_in_a_tick(const keyon_aica *aica)
{
    enum { FREE_CYCLES = 62, LEAST_CYCLES = 8, ALL_SQUARED = AICA_CHANNELS * AICA_CHANNELS };
    uint32_t voices = aica->engine.mailbox.counters.voices_in_use;
    uint32_t lost = aica->dsp_accesses * (voices * voices + ALL_SQUARED / 8) / ALL_SQUARED;
    return (FREE_CYCLES - keyon_min(lost, FREE_CYCLES - LEAST_CYCLES)) * KEYON_AICA_FRAMES_PER_TICK;
}

// The rest is for commands and fades, and for a song's notes to be on time.
static uint32_t most_ring_load(const keyon_aica *aica)
{
    return cycles_in_a_tick(aica) * (aica->songs.player.users ? 2 : 3) / 4;
}

void keyon_aica_forget_ring(keyon_aica *aica, keyon_aica_channel *channel)
{
    keyon_remove_voice(&aica->rings, channel->index);
    aica->ring_load -= channel->load;
    channel->load = 0;
}

// A sound that has not yet been heard counts as refused, and any other as stolen.
static void drop_ring(keyon_aica *aica, keyon_aica_channel *channel)
{
    bool was_heard = channel->state == KEYON_AICA_WATCHED || channel->progress->played;
    keyon_aica_drop(aica, channel,
                    was_heard ? KEYON_STOLEN_BY_OVERLOAD : KEYON_REFUSED_BY_OVERLOAD);
}

KEYON_OUT_OF_LINE static bool drop_least_missed(keyon_aica *aica, uint32_t highest_rank,
                                                const keyon_voice *newcomer)
{
    keyon_voice *voice = keyon_least_missed_voice(&aica->engine, &aica->rings, highest_rank,
                                                  newcomer, newcomer != NULL);
    if (voice)
        drop_ring(aica, voice->chip_state);
    return voice;
}

void keyon_aica_drop_weakest_ring(keyon_aica *aica)
{
    drop_least_missed(aica, UINT32_MAX, NULL);
}

static bool can_make_room(const keyon_aica *aica, const keyon_voice *newcomer,
                          uint32_t highest_rank, uint32_t excess)
{
    uint32_t freed = 0;
    for (const keyon_aica_channel *channel = aica->channels;
         freed < excess && channel < aica->channels + AICA_CHANNELS; channel++) {
        if (channel->load && channel->voice->owner != newcomer->owner &&
            keyon_rank_of(channel->voice) <= highest_rank)
            freed += channel->load;
    }
    return freed >= excess;
}

KEYON_OUT_OF_LINE static void shed_load(keyon_aica *aica, keyon_aica_channel *heavier,
                                        uint32_t most)
{
    const keyon_voice *newcomer = heavier->state == KEYON_AICA_WATCHED ? NULL : heavier->voice;
    uint32_t highest_rank = keyon_highest_rank_for(KEYON_PROTECTED, true);
    // As with voices, a sound that cannot start takes nothing from the others.
    if (newcomer) {
        highest_rank = keyon_highest_rank_for(newcomer->priority,
                                              !(newcomer->owner->flags & KEYON_SPARE_VOICES));
        uint32_t partner_load = newcomer->partner && !newcomer->channel ? heavier->load : 0;
        if (!can_make_room(aica, newcomer, highest_rank, aica->ring_load + partner_load - most)) {
            drop_ring(aica, heavier);
            return;
        }
    }
    while (aica->ring_load > most && drop_least_missed(aica, highest_rank, newcomer))
        continue;
}

void keyon_aica_weigh_ring(keyon_aica *aica, keyon_aica_channel *channel)
{
    keyon_aica_feeder *feeder = &channel->feeder;
    if (!feeder->frame_cost)
        feeder->frame_cost = cost_of_a_frame(channel);
    uint32_t before = channel->load;
    keyon_add_voice(&aica->rings, channel->index);
    feeder->weighed_pace = keyon_aica_pace(channel->voice);
    channel->load = GUESS_CYCLES + (feeder->weighed_pace * feeder->frame_cost >> COST_BITS);
    aica->ring_load += channel->load - before;
    if (channel->load <= before)
        return;
    uint32_t most = most_ring_load(aica);
    if (aica->ring_load > most)
        shed_load(aica, channel, most);
}
