// Songs on the SPU.
#include "engine/song.h"
#include "ps1/ps1.h"

_Static_assert(sizeof(keyon_song_player) <= sizeof(keyon_songs), "KEYON_SONGS_BYTES is too small");

// A voice goes to the reverb whole or not at all.
enum { LEAST_NOTE_SEND = KEYON_UNITY / 10 };

KEYON_OUT_OF_LINE static void write_note_again(keyon_ps1 *ps1, uint32_t offset, uint32_t value)
{
    ps1->engine.mailbox.counters.hardware_retries++;
    keyon_spu_write_checked(ps1, offset, value);
}

KEYON_INLINE void write_note(keyon_ps1 *ps1, uint32_t index, uint32_t offset, uint32_t value)
{
    offset += index * KEYON_SPU_VOICE_STRIDE;
    keyon_spu_write(ps1, offset, value);
    if (KEYON_UNLIKELY(keyon_spu_read(ps1, offset) != value))
        write_note_again(ps1, offset, value);
}

KEYON_INLINE void write_levels(keyon_ps1 *ps1, const keyon_voice *voice, bool is_new)
{
    keyon_spu_levels levels = keyon_spu_levels_of(voice);
    uint32_t index = voice->index;
    write_note(ps1, index, KEYON_SPU_VOLUME_LEFT, levels.left);
    write_note(ps1, index, KEYON_SPU_VOLUME_RIGHT, levels.right);
    if (is_new || ps1->voices[index].pitch != levels.pitch)
        write_note(ps1, index, KEYON_SPU_PITCH, levels.pitch);
    ps1->voices[index].pitch = levels.pitch;
}

KEYON_INLINE void update_note(keyon_engine *engine, keyon_voice *voice)
{
    write_levels(keyon_ps1_of_engine(engine), voice, false);
}

KEYON_INLINE void strike_note(keyon_engine *engine, keyon_voice *voice, uint32_t envelope)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    const keyon_sample *sample = voice->sample;
    uint32_t index = voice->index, bit = 1u << index;
    bool is_wet = voice->send >= LEAST_NOTE_SEND && ps1->has_reverb;
    write_levels(ps1, voice, true);
    write_note(ps1, index, KEYON_SPU_START, sample->address / KEYON_SPU_ADDRESS_UNIT & 0xFFFF);
    write_note(ps1, index, KEYON_SPU_ADSR_LOW, envelope & 0xFFFF);
    write_note(ps1, index, KEYON_SPU_ADSR_HIGH, envelope >> 16);

    // For the check that the key-on took.
    keyon_ps1_voice *state = &ps1->voices[index];
    state->adsr = envelope;
    state->frames = sample->frames;
    state->loop_end = sample->loop_end;
    state->first_frame = state->retries = 0;

    if (is_wet != !!(ps1->reverberant & bit)) {
        ps1->reverberant ^= bit;
        ps1->sends_changed |= bit;
    }
    ps1->to_start |= bit;
}

static void release_note(keyon_engine *engine, keyon_voice *voice, bool is_damped)
{
    keyon_ps1 *ps1 = keyon_ps1_of_engine(engine);
    if (is_damped)
        write_note(ps1, voice->index, KEYON_SPU_ADSR_HIGH, KEYON_SPU_ADSR_GATE >> 16);
    ps1->unconfirmed &= ~(1u << voice->index);
    ps1->notes_off |= 1u << voice->index;
}

#ifdef KEYON_CONSOLE
#define KEYON_PS1_NOTE_CHIP KEYON_CONSOLE_NOTE_CHIP
#endif

const keyon_note_chip KEYON_PS1_NOTE_CHIP = {
    .strike = strike_note,
    .update = update_note,
    .release = release_note,
    .most_updates = 12,
};

void keyon_add_local_song_player(keyon_client *client, void *state)
{
    keyon_song_player_init(state, &keyon_ps1_of_client(client)->engine, &KEYON_PS1_NOTE_CHIP);
}
