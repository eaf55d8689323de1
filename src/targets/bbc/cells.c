// runtime/bbc/notes.s and channels.s describe the cells, and script.s and vgm.s the jumps.
#include "targets/bbc/cells.h"

#include "base/bytes.h"
#include "targets/bbc/overlays.h"

enum {
    NOTE_FLUSH = 0x80,
    NOTE_FIXED = 0x40,
    NOTE_HOLD = 0x20,
    NOTE_SYNC_SHIFT = 3,
    NOTE_HOP_SHIFT = 1,
    NOTE_LAST = 0x01,
    VOICE_FRAMES = 0x02,
    ADDRESS_BYTES = 2,
};

bbc_envelope_places bbc_place_own_envelopes(const bbc_bank *bank)
{
    bbc_envelope_places places = {0};
    for (unsigned i = 0, count = 0; i < bank->envelopes->len; i++) {
        if (!bbc_overlay_of_voice(bank, BBC_ENVELOPE, i))
            places.of[i] = (uint8_t)count++;
    }
    return places;
}

static uint8_t voice_byte(const bbc_bank *bank, const bbc_note *note,
                          const bbc_envelope_places *places, bool uses_osword)
{
    unsigned index = note->voice_index;
    if (note->voice == BBC_STEADY)
        return uses_osword ? -index : (index + 1) * BBC_LEVELS_PER_STEP - 1;
    if (note->voice == BBC_FRAMES)
        return (bbc_has_many_frames(bank) ? 0 : index * BBC_ENVELOPE_ROWS) | VOICE_FRAMES;
    return uses_osword ? index + 1 : (places->of[index] + 1U) * BBC_ENVELOPE_ROWS;
}

static uint8_t flags_byte(const bbc_sound *sound, unsigned index)
{
    const bbc_note *note = bbc_note_at(sound, index);
    bool is_last = sound->kind == BBC_TUNE || sound->listing_ticks ||
                   index + 1 == sound->notes->len || note[1].starts_variant;
    return (note->flush ? NOTE_FLUSH : 0) | (note->is_fixed ? NOTE_FIXED : 0) |
           (note->hold ? NOTE_HOLD : 0) | note->sync << NOTE_SYNC_SHIFT |
           (sound->listing_ticks ? note->channel << NOTE_HOP_SHIFT : 0) |
           (is_last ? NOTE_LAST : (note->channel ^ note[1].channel) << NOTE_HOP_SHIFT);
}

void bbc_append_notes(GByteArray *rows, const bbc_bank *bank, const bbc_sound *sound,
                      const bbc_envelope_places *places, bool uses_osword)
{
    for (unsigned i = 0; i < sound->notes->len; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        uint8_t cells[BBC_NOTE_CELLS] = {flags_byte(sound, i),
                                         voice_byte(bank, note, places, uses_osword), note->pitch,
                                         note->duration, note->voice_index};
        append_data(rows, cells, sizeof cells);
    }
}

void bbc_append_envelope_rows(GByteArray *rows, const bbc_envelope *envelope)
{
    unsigned period = envelope->period & ~BBC_PITCH_RUNS_ONCE;
    for (size_t row = 0; row < BBC_ENVELOPE_ROWS; row++) {
        unsigned goal = 1 + (row < G_N_ELEMENTS(envelope->target) ? envelope->target[row] : 0);
        uint8_t cells[BBC_ENVELOPE_CELLS] = {
            envelope->rate[row], goal ^ ((envelope->rate[row] - 1) & 0x80), period > 1 ? period : 0,
            !(envelope->period & BBC_PITCH_RUNS_ONCE)};
        if (row < G_N_ELEMENTS(envelope->slide)) {
            cells[2] = (uint8_t)envelope->slide[row];
            cells[3] = envelope->steps[row];
        }
        append_data(rows, cells, sizeof cells);
    }
}

// The jump counts from `past_zero` bytes beyond its zero.
static void append_with_jump(GByteArray *bytes, const bbc_script *script, unsigned past_zero)
{
    append_data(bytes, script->bytes->data, script->bytes->len);
    append_u8(bytes, 0);
    unsigned distance = (unsigned)script->loop_offset - script->bytes->len - past_zero;
    append_le16(bytes, script->loop_offset < 0 ? 0 : distance & UINT16_MAX);
}

void bbc_append_script(GByteArray *bytes, const bbc_script *script)
{
    append_with_jump(bytes, script, 0);
}

unsigned bbc_vgm_length(const bbc_sound *sound)
{
    return sound->is_endless ? 0 : sound->vgm_frames + 1;
}

void bbc_append_music(GByteArray *bytes, const bbc_sound *sound)
{
    const bbc_script *scripts = (const bbc_script *)sound->scripts->data;
    if (sound->kind != BBC_VGM) {
        bbc_append_script(bytes, scripts);
        return;
    }
    size_t header = bytes->len;
    append_zeros(bytes, (size_t)ADDRESS_BYTES * BBC_VGM_STREAMS);
    append_u8(bytes, sound->vgm_rate);
    append_le16(bytes, bbc_vgm_length(sound));
    for (size_t i = 0; i < BBC_VGM_STREAMS; i++) {
        write_le16(bytes->data + header + ADDRESS_BYTES * i, (bytes->len - header) & UINT16_MAX);
        append_with_jump(bytes, &scripts[i], ADDRESS_BYTES);
    }
}
