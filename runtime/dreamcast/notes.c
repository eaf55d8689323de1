// Songs on the AICA. Instrument samples always play in place, and use no filter or LFO.
#include "dreamcast/aica.h"

KEYON_INLINE void update_note(keyon_engine *engine, keyon_voice *voice)
{
    const keyon_aica_channel *channel = voice->chip_state;
    uint32_t level = keyon_aica_attenuation(voice->level) << AICA_ATTENUATION_SHIFT;
    uint32_t pitch =
        keyon_aica_pitch(voice->rate, &keyon_aica_image(voice->sample)->control_and_lfo);
    keyon_aica_write_levels(keyon_aica_of_engine(engine), channel, level | AICA_FILTER_OFF,
                            voice->pan, pitch);
}

// A key-on counts only after the chip has taken a key-off.
KEYON_OUT_OF_LINE static void end_note_now(keyon_aica *aica, keyon_aica_channel *channel)
{
    keyon_aica_key_off(aica, channel);
    keyon_aica_commit_keys(aica);
    keyon_aica_bus_wait(KEYON_AICA_KEY_CLOCKS);
}

KEYON_INLINE void strike_note(keyon_engine *engine, keyon_voice *voice, uint32_t envelope)
{
    enum { NOTE_FORMAT = AICA_FORMAT_MASK << AICA_FORMAT_SHIFT };
    keyon_aica *aica = keyon_aica_of_engine(engine);
    keyon_aica_channel *channel = voice->chip_state;
    keyon_aica_keep_up(engine);
    bool cuts_a_note = channel->control & AICA_KEY_ON || channel->keyed_off_at == aica->ticks;
    if (KEYON_UNLIKELY(cuts_a_note))
        end_note_now(aica, channel);

    uint32_t send = voice->send ? keyon_aica_bus_send_level(voice->send, aica->send_shift) : 0;
    uint32_t direct =
        voice->direct == KEYON_UNITY ? AICA_SEND_FULL : keyon_aica_send_level(voice->direct);
    channel->direct_bits = direct << AICA_DIRECT_LEVEL_SHIFT;
    keyon_aica_set_send(aica, channel, send << AICA_SEND_LEVEL_SHIFT | voice->send_bus);
    update_note(engine, voice);

    const keyon_sample *sample = voice->sample;
    uint32_t address = keyon_opaque(sample->address);
    keyon_aica_set(aica, channel, AICA_LFO, 0);
    keyon_aica_set_pair(aica, channel, AICA_ENVELOPE_RATES, envelope);
    keyon_aica_set(aica, channel, AICA_LOOP_START, sample->loop_start);
    keyon_aica_set(aica, channel, AICA_LOOP_END, sample->frames); // where a loop ends too
    keyon_aica_set(aica, channel, AICA_ADDRESS_LOW, address & 0xFFFF);
    keyon_aica_set_control(aica, channel,
                           (keyon_aica_image(sample)->control_and_lfo & NOTE_FORMAT) |
                               (sample->loop_end ? AICA_LOOP : 0) | address >> 16 | AICA_KEY_ON);
    // Until then the old note would play the new one's data.
    if (KEYON_UNLIKELY(cuts_a_note))
        keyon_aica_commit_keys(aica);
}

KEYON_INLINE void hasten_notes(keyon_engine *engine)
{
    keyon_aica_commit_keys(keyon_aica_of_engine(engine));
}

static void release_note(keyon_engine *engine, keyon_voice *voice, bool is_damped)
{
    enum { DAMPED = AICA_KEY_SCALE_OFF << AICA_KEY_SCALE_SHIFT | 27 }; // 96 dB in 14 ms
    keyon_aica *aica = keyon_aica_of_engine(engine);
    if (is_damped)
        keyon_aica_set(aica, voice->chip_state, AICA_ENVELOPE_RELEASE, DAMPED);
    keyon_aica_key_off(aica, voice->chip_state);
}

const keyon_note_chip KEYON_DREAMCAST_NOTE_CHIP = {
    .strike = strike_note,
    .hasten = hasten_notes,
    .update = update_note,
    .release = release_note,
    .most_updates = 12,
};
