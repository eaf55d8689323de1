// Following the channels through the chip's monitor: their positions, loops and ends.
#include "dreamcast/aica.h"

enum {
    QUIETEST_ENVELOPE = 0x3C0,
    MONITOR_SETTLE_LOOPS = 16, // about one sample
};

static void plan_next_event(keyon_aica_channel *channel)
{
    keyon_progress now = *channel->progress;
    uint32_t address = channel->address,
             left = keyon_sample_end(channel->voice->sample) - now.position;
    // A ring filled this often outlasts a tick at any pitch, and three at the usual one.
    uint32_t between_fillings = channel->lap * 3 / 8;
    channel->fed_at = now.played;
    channel->origin = (keyon_progress){now.position - address, now.played - address};
    channel->next_event =
        address + (channel->feeder.ring ? keyon_min(left, between_fillings) : left);
}

void keyon_aica_watch(keyon_aica *aica, keyon_aica_channel *channel)
{
    channel->state = KEYON_AICA_WATCHED;
    channel->address = 0;
    channel->watch_slot = aica->watched_count;
    aica->watched[aica->watched_count++] = channel;
    plan_next_event(channel);
}

void keyon_aica_stop_watching(keyon_aica *aica, keyon_aica_channel *channel)
{
    keyon_aica_channel *last = aica->watched[--aica->watched_count];
    last->watch_slot = channel->watch_slot;
    aica->watched[last->watch_slot] = last;
}

static void select_and_settle(const keyon_aica *aica, const keyon_aica_channel *channel)
{
    keyon_aica_bus_monitor(aica->bus, channel->index);
    for (uint32_t i = 0; i < MONITOR_SETTLE_LOOPS; i++)
        __asm__ volatile("");
}

uint32_t keyon_aica_read_envelope(keyon_aica *aica, const keyon_aica_channel *channel)
{
    select_and_settle(aica, channel);
    return keyon_aica_bus_read(aica->bus, AICA_MONITOR_STATE);
}

static bool has_fallen_silent(const keyon_aica_channel *channel, uint32_t state)
{
    if (state & AICA_MONITOR_LOOPED && !(channel->control & AICA_LOOP))
        return true;
    return (state & AICA_MONITOR_SILENT) >= QUIETEST_ENVELOPE &&
           (state >> AICA_MONITOR_PHASE_SHIFT & 3) != AICA_ATTACK;
}

// The monitor shows that there was a wrap but not how many, so the rate decides for a short loop.
// A ring is looked at in every lap.
static uint32_t add_laps(const keyon_aica_channel *channel, int32_t advance, uint32_t elapsed_us)
{
    enum { FRAMES_PER_64_US = 2890 }; // in 1024ths
    if (channel->feeder.ring)
        return advance < 0 ? advance + channel->lap : (uint32_t)advance;
    uint32_t frames = keyon_min(elapsed_us >> 6, 1000) * FRAMES_PER_64_US >> 10;
    int32_t expected =
        (int32_t)(frames * (keyon_min(channel->voice->rate, 4 << KEYON_RATE_BITS) >> 6) >> 10);
    int32_t lap = (int32_t)channel->lap;
    while (lap > 0 && (advance < 0 || advance + lap / 2 < expected))
        advance += lap;
    return advance < 0 ? 0 : (uint32_t)advance;
}

// Returns false if the sound is over.
static bool pass_through_loop(keyon_aica *aica, keyon_aica_channel *channel)
{
    const keyon_sample *sample = channel->voice->sample;
    keyon_progress *progress = channel->progress;
    while (progress->position >= keyon_sample_end(sample)) {
        channel->passes_done++;
        if (!sample->loop_end || (channel->passes && channel->passes_done >= channel->passes)) {
            progress->played -= progress->position - keyon_sample_end(sample);
            progress->position = keyon_sample_end(sample);
            return false;
        }
        progress->position -= sample->loop_end - sample->loop_start;
        keyon_aica_steer_loop(aica, channel);
    }
    return true;
}

KEYON_OUT_OF_LINE static void attend(keyon_aica *aica, keyon_aica_channel *channel, uint32_t state,
                                     uint32_t address, uint32_t elapsed_us)
{
    int32_t advance = (int32_t)(address - channel->address);
    channel->address = address;
    if (has_fallen_silent(channel, state)) {
        keyon_aica_cut(aica, channel);
        return;
    }
    if (advance < 0 || state & AICA_MONITOR_LOOPED)
        advance = (int32_t)add_laps(channel, advance, elapsed_us);
    channel->progress->position += advance;
    channel->progress->played += advance;
    if (!pass_through_loop(aica, channel)) {
        keyon_aica_cut(aica, channel);
        return;
    }
    if (channel->feeder.ring) {
        channel->feeder.room += channel->progress->played - channel->fed_at;
        keyon_aica_feeder_run(&channel->feeder, channel->passes);
    }
    plan_next_event(channel);
    if (channel->is_held | channel->hold_fade)
        keyon_aica_follow_hold(aica, channel);
}

// Whether `origin` is all that it takes to follow the channel to this address.
KEYON_INLINE bool is_routine(keyon_aica_channel *channel, uint32_t state, uint32_t address)
{
    enum { NEARLY_SILENT = AICA_MONITOR_SILENT & ~0x1FF };
    if (KEYON_UNLIKELY(address >= channel->next_event))
        return false;
    if (KEYON_LIKELY(!(state & (AICA_MONITOR_LOOPED | NEARLY_SILENT)) &&
                     address >= channel->address))
        return true;
    if (state & NEARLY_SILENT || !channel->laps_freely)
        return false;
    if (address < channel->address) {
        channel->origin.played += channel->lap;
        channel->passes_done++;
    }
    return true;
}

// The monitor takes time to turn to another channel, so each is selected before the last is dealt
// with. Going backwards lets a channel leave the list.
static void look_at_channels(keyon_aica *aica, uint32_t elapsed_us)
{
    keyon_aica_channel **slot = aica->watched + aica->watched_count - 1;
    keyon_aica_channel *next = *slot;
    select_and_settle(aica, next);
    for (keyon_aica_channel *channel = NULL; channel != next;) {
        // In this order, a wrap that the position shows is never reported again.
        uint32_t address = keyon_aica_bus_read(aica->bus, AICA_MONITOR_POSITION) & 0xFFFF;
        uint32_t state = keyon_aica_bus_read(aica->bus, AICA_MONITOR_STATE);
        channel = next;
        if (slot != aica->watched)
            next = *--slot;
        keyon_aica_bus_monitor(aica->bus, next->index);

        if (KEYON_LIKELY(is_routine(channel, state, address))) {
            keyon_progress origin = channel->origin;
            channel->address = address;
            *channel->progress =
                (keyon_progress){origin.position + address, origin.played + address};
        } else {
            attend(aica, channel, state, address, elapsed_us);
        }
    }
}

KEYON_OUT_OF_LINE void keyon_aica_feed_rings(keyon_aica *aica)
{
    for (uint32_t slot = aica->watched_count; slot--;) {
        keyon_aica_channel *channel = aica->watched[slot];
        // A channel that was keyed on in this tick has yet to start.
        if (!channel->feeder.ring || channel->keyed_on_at == aica->ticks)
            continue;
        select_and_settle(aica, channel);
        uint32_t address = keyon_aica_bus_read(aica->bus, AICA_MONITOR_POSITION) & 0xFFFF;
        if (address >= channel->next_event || address < channel->address)
            attend(aica, channel, keyon_aica_bus_read(aica->bus, AICA_MONITOR_STATE), address, 0);
    }
    aica->rings_fed_at = keyon_aica_ticks_due(aica);
}

void keyon_aica_poll(keyon_engine *engine, uint32_t elapsed_us)
{
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *ended = aica->cut;
    aica->cut = NULL;
    for (; ended; ended = ended->next_cut) {
        ended->state = KEYON_AICA_IDLE;
        keyon_voice_ended(engine, ended->voice);
    }
    if (aica->watched_count)
        look_at_channels(aica, elapsed_us);
}
