// Shares the operating system's four envelope numbers among a project's envelopes. Numbers 5 to 16
// lie over its serial and cassette buffers, so they are used only when one sound needs them.
#include "targets/bbc/bank.h"

enum { SAFE_NUMBERS = 4 };

// Loading an envelope changes any note that is using its number. That is certain within a sound,
// possible across channels, and unlikely on one channel, where a new sound replaces the old. So
// when numbers are short, an unused one is kept for another channel.
enum { SAME_CHANNEL = 0, UNUSED = 1, OTHER_CHANNEL = 2, SAME_SOUND = 1024 };

typedef struct usage {
    uint64_t companions; // the envelopes that share a sound with it
    unsigned channels;
} usage;

static void note_usage(const bbc_sound *sound, usage *uses)
{
    uint64_t envelopes = 0;
    for (unsigned i = 0; i < sound->notes->len; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        if (note->voice == BBC_ENVELOPE) {
            envelopes |= UINT64_C(1) << note->voice_index;
            uses[note->voice_index].channels |=
                sound->kind == BBC_TUNE ? sound->tune_channels : 1u << note->channel;
        }
    }
    for (unsigned i = 0; i < BBC_MOST_ENVELOPES; i++)
        uses[i].companions |= envelopes >> i & 1 ? envelopes : 0;
}

static unsigned clash(const usage *uses, unsigned first, unsigned second)
{
    if (uses[first].companions >> second & 1)
        return SAME_SOUND;
    return uses[first].channels == uses[second].channels ? SAME_CHANNEL : OTHER_CHANNEL;
}

static unsigned cost_of(const bbc_bank *bank, const usage *uses, unsigned envelope, unsigned number)
{
    unsigned cost = 0;
    bool is_used = false;
    for (unsigned earlier = 0; earlier < envelope; earlier++) {
        if (bank->envelope_numbers[earlier] == number) {
            cost += clash(uses, envelope, earlier);
            is_used = true;
        }
    }
    return is_used ? cost : UNUSED;
}

static unsigned choose_number(bbc_bank *bank, const usage *uses, unsigned envelope)
{
    unsigned best = 1;
    for (unsigned number = 2; number <= bank->number_count; number++) {
        if (cost_of(bank, uses, envelope, number) < cost_of(bank, uses, envelope, best))
            best = number;
    }
    bool needs_another = cost_of(bank, uses, envelope, best) >= SAME_SOUND;
    return needs_another && bank->number_count < BBC_ENVELOPE_NUMBERS ? ++bank->number_count : best;
}

void bbc_number_envelopes(bbc_bank *bank)
{
    usage uses[BBC_MOST_ENVELOPES] = {0};
    for (unsigned i = 0; i < bank->sounds->len; i++)
        note_usage(bbc_sound_at(bank, i), uses);

    bank->number_count = SAFE_NUMBERS;
    bool has_enough = bank->envelopes->len <= SAFE_NUMBERS;
    for (unsigned i = 0; i < bank->envelopes->len; i++)
        bank->envelope_numbers[i] = (uint8_t)(has_enough ? i + 1 : choose_number(bank, uses, i));
}
