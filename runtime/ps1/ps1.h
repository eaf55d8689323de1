// The PlayStation: the SPU back end, and the link to an engine on the game's own CPU.
#pragma once

#include "client/client.h"
#include "engine/engine.h"
#include "ps1/bus.h"
#include "ps1/format.h"

// What the back end knows of a voice. It copies what it needs, as a cut voice's bank may be gone.
typedef struct keyon_ps1_voice {
    uint32_t left, right, pitch; // as last written
    // No register gives the position, so it is reckoned: origin + pitch * the clock's low word.
    uint64_t origin;
    uint32_t repeat, adsr;
    uint32_t loop_start, loop_end, frames, first_frame;
    uint32_t deadline_us; // for the check that is due: after its key-on, or after its cut
    uint32_t retries;
} keyon_ps1_voice;

typedef struct keyon_ps1 {
    uint32_t is_awake; // a tick has more to do than keep time
    uint64_t clock_us;
    uint32_t engine_clock_us; // clock_us when the engine was last told the time
    uint32_t folded_wraps;    // of the clock's low word, which the voices' origins include
    keyon_spu_bus *bus;
    // Set while streams are enabled:
    void (*lend_dma)(keyon_client *client, bool is_lent);
    void (*refresh_streams)(keyon_client *client);

    // A bit for each voice:
    uint32_t owned;
    uint32_t to_start, to_park; // to be keyed on, or silenced, at the end of this tick
    uint32_t unconfirmed;       // keyed on, and not yet seen to sound
    uint32_t one_shots;         // which end at their end flag
    uint32_t counted;           // counted loops that are before their last pass
    uint32_t steered_out;       // counted loops in their last pass
    uint32_t keyed_off;         // released, and over once the envelope reaches zero
    uint32_t cut;               // keyed off, and expected to be silent at once
    uint32_t notes_off;         // a song's, to be keyed off in this tick and not watched
    uint32_t paused;
    uint32_t written;    // level and pitch were set in this tick
    uint32_t unverified; // level and pitch were set earlier, and have not been read back
    uint32_t reverberant, sends_changed;
    bool has_reverb, has_end_bits;
    bool is_first_project; // none has been configured yet
    bool game_has_top_of_ram;

    keyon_ps1_voice voices[KEYON_SPU_VOICES];
    keyon_engine engine;
} keyon_ps1;

#define KEYON_EACH_VOICE(index, voices)                                                            \
    for (uint32_t rest = (voices), index; rest && ((index) = keyon_lowest_bit(rest), true);        \
         rest &= rest - 1)

KEYON_INLINE uint32_t keyon_spu_voice_register(uint32_t index, uint32_t offset)
{
    return index * KEYON_SPU_VOICE_STRIDE + offset;
}

KEYON_INLINE keyon_ps1 *keyon_ps1_of_engine(keyon_engine *engine)
{
    return (keyon_ps1 *)((char *)engine - offsetof(keyon_ps1, engine));
}

KEYON_INLINE keyon_ps1 *keyon_ps1_of_client(keyon_client *client)
{
    return keyon_link_state(client);
}

KEYON_INLINE uint32_t keyon_spu_read(const keyon_ps1 *ps1, uint32_t offset)
{
    return keyon_spu_bus_read(ps1->bus, offset);
}

KEYON_INLINE void keyon_spu_write(const keyon_ps1 *ps1, uint32_t offset, uint32_t value)
{
    keyon_spu_bus_write(ps1->bus, offset, value);
}

typedef struct keyon_spu_levels {
    uint32_t left, right, pitch;
} keyon_spu_levels;

KEYON_INLINE keyon_spu_levels keyon_spu_levels_of(const keyon_voice *voice)
{
    enum { RATE_TO_PITCH_SHIFT = KEYON_RATE_BITS - KEYON_SPU_PITCH_BITS };
    uint32_t left = keyon_min(voice->level, KEYON_SPU_FULL_VOLUME), right = left;
    if (voice->pan > 0)
        left = keyon_scale(left, KEYON_UNITY - voice->pan);
    else
        right = keyon_scale(right, KEYON_UNITY + voice->pan);
    uint32_t pitch = (voice->rate + (1 << (RATE_TO_PITCH_SHIFT - 1))) >> RATE_TO_PITCH_SHIFT;
    return (keyon_spu_levels){left, right, keyon_min(pitch, KEYON_SPU_MOST_PITCH)};
}

// On a console these are the only chip and the only link.
#ifdef KEYON_CONSOLE
#define KEYON_PS1_CHIP KEYON_CONSOLE_CHIP
#define KEYON_PS1_LINK KEYON_CONSOLE_LINK
#else
extern const keyon_chip KEYON_PS1_CHIP;
// Its link_context is a keyon_spu_bus.
extern const keyon_link KEYON_PS1_LINK;
#endif

// ---- access.c ----

// Consoles are known to lose writes, so this reads back and tries again.
void keyon_spu_write_checked(keyon_ps1 *ps1, uint32_t offset, uint32_t value);
void keyon_spu_write_voice(keyon_ps1 *ps1, uint32_t index, uint32_t offset, uint32_t value);
// Writes the halves of a bit-per-voice register that have any bit set.
void keyon_spu_write_keys(keyon_ps1 *ps1, uint32_t offset, uint32_t voices);
// Sets the owned voices' bits to those in `voices`, and leaves the game's as they are.
void keyon_spu_write_owned(keyon_ps1 *ps1, uint32_t offset, uint32_t voices);
void keyon_spu_change_control(keyon_ps1 *ps1, uint32_t clear, uint32_t set);

// ---- transfer.c ----

void keyon_spu_wait_for_status(keyon_ps1 *ps1, uint32_t mask, uint32_t wanted);
// The chip must have been told to leave its transfer mode. It takes up to a sample over each of
// these steps, and work done in between costs nothing.
void keyon_ps1_aim_transfer(keyon_ps1 *ps1, uint32_t address);
void keyon_ps1_start_transfer(keyon_ps1 *ps1, const uint32_t *data, uint32_t bytes);
void keyon_ps1_wait_for_fifo(keyon_ps1 *ps1);
// Waits for the DMA and the FIFO. False if the DMA had to be stopped.
bool keyon_ps1_finish_transfer(keyon_ps1 *ps1, uint32_t bytes);
bool keyon_ps1_upload(keyon_client *client, uint32_t address, const uint32_t *data, uint32_t bytes);

// ---- voices.c ----

// Silences the voices and leaves them reading the parking block.
void keyon_ps1_park(keyon_ps1 *ps1, uint32_t voices);

// ---- watch.c ----

void keyon_ps1_poll(keyon_engine *engine, uint32_t elapsed_us);
// Stops watching the voices, and has them parked at the end of the tick.
void keyon_ps1_forget_voices(keyon_ps1 *ps1, uint32_t voices);

// ---- position.c ----

// Must come between the clock's advance and any change of pitch.
void keyon_ps1_fold_clock(keyon_ps1 *ps1);
uint64_t keyon_ps1_frames_reached(const keyon_ps1 *ps1, const keyon_ps1_voice *state);
keyon_progress keyon_ps1_progress(const keyon_ps1 *ps1, uint32_t index);

// Such a voice never passes the flag that would set its repeat address.
KEYON_INLINE bool keyon_ps1_starts_inside_loop(const keyon_ps1_voice *state)
{
    return state->loop_end && state->first_frame > state->loop_start;
}

// Keeps the reckoned position unbroken across the change, with a single multiplication.
KEYON_INLINE void keyon_ps1_change_pitch(const keyon_ps1 *ps1, keyon_ps1_voice *state,
                                         uint32_t pitch)
{
    uint32_t now_us = (uint32_t)ps1->clock_us, fall = state->pitch - pitch;
    uint32_t borrow = (int32_t)fall < 0 ? now_us : 0;
    state->origin += (uint64_t)fall * now_us - ((uint64_t)borrow << 32);
    state->pitch = pitch;
}

// ---- reverb.c ----

// Sony's BIOS leaves the reverb of its start-up sound running, at this volume.
enum { KEYON_PS1_BIOS_REVERB_VOLUME = 0x5EBC };

// `reverb` is NULL to turn it off, unless it is the game's.
void keyon_ps1_set_reverb(keyon_ps1 *ps1, const keyon_ps1_reverb *reverb);
// Whether the project's reverb, if it has one, stays within its area.
bool keyon_ps1_check_reverb(const keyon_project *project);
void keyon_ps1_stop_reverb(keyon_ps1 *ps1);
// Stops a reverb that is not the project's if it can touch sound RAM below `address`.
void keyon_ps1_keep_reverb_above(keyon_ps1 *ps1, uint32_t address);
