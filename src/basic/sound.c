// SOUND, ENVELOPE and the *FX calls that wait or flush the queues. The MOS refuses no value: it
// takes the bits that it has room for.
#include "basic/interpreter.h"

#include <string.h>

enum { SOUND_PARAMETERS = 4, ENVELOPE_PARAMETERS = 1 + BASIC_ENVELOPE_BYTES };
// SOUND's first parameter, &HSFC. Higher words are for speech and for other ROMs.
enum { WORD_CHANNEL = 0x0003, WORD_FLUSH = 0x00F0, WORD_SYNC = 0x0300, WORD_HOLD = 0x1000 };
enum { LARGEST_WORD = 0x1FFF, LOUDEST = -15, AMPLITUDES = 32 };

typedef struct parameter {
    int32_t value;
    code_pointer at;
} parameter;

static void read_parameters(interpreter *in, const char *keyword, parameter *given, int count)
{
    in->is_in_sound = true;
    for (int i = 0; i < count; i++) {
        basic_peek(in);
        given[i].at = in->next;
        given[i].value = basic_evaluate_integer(in);
        bool is_last = i + 1 == count;
        if (is_last ? basic_at_statement_end(in) : basic_accept(in, ','))
            continue;
        g_autofree char *wanted = g_strdup_printf("%s; %s takes %d numbers",
                                                  is_last ? "the end" : "a comma", keyword, count);
        basic_fail_expecting(in, wanted);
    }
    in->is_in_sound = false;
    basic_require_known(in);
}

static uint8_t low_byte(interpreter *in, parameter given)
{
    if (given.value < INT8_MIN || given.value > UINT8_MAX)
        basic_warn(in, given.at, "%d does not fit in a byte, so the machine takes it as %d",
                   given.value, (uint8_t)given.value);
    return (uint8_t)given.value;
}

static int wrap(interpreter *in, parameter given, const char *name, int least, unsigned count)
{
    int taken = least + (int)(((unsigned)given.value - (unsigned)least) % count);
    if (taken != given.value)
        basic_warn(in, given.at, "%s is %d, which the machine takes as %d", name, given.value,
                   taken);
    return taken;
}

void basic_sound(interpreter *in)
{
    parameter given[SOUND_PARAMETERS];
    read_parameters(in, "SOUND", given, SOUND_PARAMETERS);
    unsigned word = (uint16_t)given[0].value;
    if (word > LARGEST_WORD)
        basic_warn(in, given[0].at, "&%X is not a channel of the sound chip, so this is left out",
                   word);
    if (in->has_stopped || word > LARGEST_WORD)
        return;
    basic_note note = {
        .channel = word & WORD_CHANNEL,
        .sync = (word & WORD_SYNC) >> 8,
        .flush = word & WORD_FLUSH,
        .hold = word & WORD_HOLD,
        .amplitude =
            word & WORD_HOLD ? 0 : wrap(in, given[1], "the amplitude", LOUDEST, AMPLITUDES),
        .pitch = low_byte(in, given[2]),
        .duration = low_byte(in, given[3]),
        .place = basic_place(in, given[1].at),
    };
    in->needs_timing |=
        !g_hash_table_add(in->sound_places, (void *)in->statement) || in->has_waited;
    g_array_append_val(in->sounds, note);
    in->used_channels |= 1u << note.channel;
    basic_spend(in, WORK_SOUND, 1);
    while (!in->has_stopped && !basic_queues_add(&in->queues, note))
        basic_wait_for_tick(in);
}

void basic_envelope_statement(interpreter *in)
{
    parameter given[ENVELOPE_PARAMETERS];
    read_parameters(in, "ENVELOPE", given, ENVELOPE_PARAMETERS);
    basic_envelope envelope = {.is_defined = true};
    for (int i = 0; i < BASIC_ENVELOPE_BYTES; i++)
        envelope.bytes[i] = low_byte(in, given[i + 1]);
    int number = wrap(in, given[0], "the envelope's number", 1, BASIC_ENVELOPES);
    if (in->has_stopped)
        return;
    basic_envelope *old = &in->queues.envelopes[number];
    if (old->is_defined && memcmp(old, &envelope, sizeof envelope) != 0) {
        in->redefines_envelopes |= in->sounds->len > 0;
        for (unsigned i = 0; i < BASIC_CHANNELS; i++) {
            if (in->queues.channels[i].left > 1 && in->queues.channels[i].amplitude == number)
                basic_warn(in, given[0].at,
                           "a note is sounding with envelope %d, and will keep the old one, which "
                           "under the MOS it would not; give this one another number",
                           number);
        }
    }
    *old = envelope;
}

void basic_system_command(interpreter *in, const char *text, size_t length)
{
    enum { FLUSH_ALL_BUFFERS = 15, WAIT_FOR_VSYNC = 19, FLUSH_BUFFER = 21, FIRST_SOUND_BUFFER = 4 };
    basic_spend(in, WORK_DRAWING, 1);
    g_autofree char *command = g_ascii_strup(text, (gssize)length);
    char *next = command + strspn(command, " *");
    if (!g_str_has_prefix(next, "FX"))
        return;
    guint64 call = g_ascii_strtoull(next + strlen("FX"), &next, 10);
    if (call == WAIT_FOR_VSYNC)
        basic_wait_for_vsync(in);
    guint64 buffer = g_ascii_strtoull(next + strspn(next, " ,"), NULL, 10);
    for (unsigned channel = 0; channel < BASIC_CHANNELS; channel++) {
        bool is_named = call == FLUSH_BUFFER ? buffer == FIRST_SOUND_BUFFER + channel
                                             : call == FLUSH_ALL_BUFFERS && buffer == 0;
        // The other channels stay the game's.
        if (is_named && in->used_channels >> channel & 1) {
            basic_queues_silence(&in->queues, channel);
            in->has_flushed = true;
        }
    }
}
