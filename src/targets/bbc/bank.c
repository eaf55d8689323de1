#include "targets/bbc/bank.h"

#include <math.h>
#include <string.h>

static void clear_script(void *script)
{
    g_byte_array_unref(((bbc_script *)script)->bytes);
}

static GArray *script_list_new(void)
{
    GArray *scripts = g_array_new(false, false, sizeof(bbc_script));
    g_array_set_clear_func(scripts, clear_script);
    return scripts;
}

static void free_sound(void *data)
{
    bbc_sound *sound = data;
    g_array_unref(sound->notes);
    g_array_unref(sound->scripts);
    g_free(sound);
}

bbc_bank *bbc_bank_new(project *proj)
{
    bbc_bank *bank = g_new0(bbc_bank, 1);
    bank->proj = proj;
    bank->sounds = g_ptr_array_new_with_free_func(free_sound);
    bank->envelopes = g_array_new(false, false, sizeof(bbc_envelope));
    bank->frames = script_list_new();
    return bank;
}

void bbc_bank_free(bbc_bank *bank)
{
    g_ptr_array_unref(bank->sounds);
    g_array_unref(bank->envelopes);
    g_array_unref(bank->frames);
    project_banks_free(bank->banks);
    g_free(bank);
}

bbc_sound *bbc_bank_add_sound(bbc_bank *bank, const machine_sound *model)
{
    bbc_sound *sound = g_new(bbc_sound, 1);
    *sound = (bbc_sound){
        .source = model->declared,
        .model = model,
        .priority = MIN(model->keys.priority.value, UINT8_MAX),
        .decibels = project_sound_decibels(bank->proj, model),
        .cents = model->keys.pitch.value,
        .notes = g_array_new(false, false, sizeof(bbc_note)),
        .first_note = bank->note_count + 1,
        .scripts = script_list_new(),
    };
    g_ptr_array_add(bank->sounds, sound);
    return sound;
}

unsigned bbc_soften(unsigned loudness, double decibels)
{
    if (loudness == 0)
        return 0;
    return (unsigned)CLAMP((long)loudness + lround(decibels / BBC_DB_PER_STEP), 0, BBC_LOUDEST);
}

unsigned bbc_bank_add_envelope(bbc_bank *bank, bbc_envelope envelope, double decibels)
{
    long levels = lround(decibels / BBC_DB_PER_STEP) * BBC_LEVELS_PER_STEP;
    for (size_t i = 0; levels && i < G_N_ELEMENTS(envelope.target); i++) {
        if (envelope.target[i])
            envelope.target[i] = (uint8_t)CLAMP(envelope.target[i] + levels, 0, BBC_HIGHEST_LEVEL);
    }
    for (unsigned i = 0; i < bank->envelopes->len; i++) {
        if (memcmp(bbc_envelope_at(bank, i), &envelope, sizeof envelope) == 0)
            return i;
    }
    g_array_append_val(bank->envelopes, envelope);
    return bank->envelopes->len - 1;
}

unsigned bbc_bank_add_frames(bbc_bank *bank, bbc_script frames)
{
    for (unsigned i = 0; i < bank->frames->len; i++) {
        const bbc_script *known = &g_array_index(bank->frames, bbc_script, i);
        if (known->loop_offset == frames.loop_offset && known->bytes->len == frames.bytes->len &&
            memcmp(known->bytes->data, frames.bytes->data, frames.bytes->len) == 0) {
            clear_script(&frames);
            return i;
        }
    }
    g_array_append_val(bank->frames, frames);
    return bank->frames->len - 1;
}

static int compare_kinds(const void *first, const void *second)
{
    const bbc_sound *const *a = first, *const *b = second;
    return (int)(*a)->kind - (int)(*b)->kind;
}

// Music yields to an effect of its own priority.
static int weight_of(const bbc_sound *sound)
{
    return 2 * sound->priority + (sound->kind < BBC_TUNE && !sound->is_music_listing);
}

void bbc_bank_number(bbc_bank *bank)
{
    g_ptr_array_sort(bank->sounds, compare_kinds); // stable
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        bbc_sound *sound = bbc_sound_at(bank, i);
        sound->id = i + 1;
        sound->rank = 1;
        for (unsigned other = 0; other < bank->sounds->len; other++)
            sound->rank += weight_of(bbc_sound_at(bank, other)) < weight_of(sound);
    }
}

bool bbc_has_odd_steps(const bbc_bank *bank)
{
    bool found = false;
    for (unsigned i = 0; i < bank->sounds->len; i++)
        found |= bbc_sound_at(bank, i)->effect.is_odd;
    return found;
}

bool bbc_has_looped_sweeps(const bbc_bank *bank)
{
    bool found = false;
    for (unsigned i = 0; i < bank->sounds->len; i++)
        found |= bbc_sound_at(bank, i)->effect.loops;
    return found;
}

unsigned bbc_bank_id(const bbc_bank *bank, const project_sound *source)
{
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        if (bbc_sound_at(bank, i)->source == source)
            return bbc_sound_at(bank, i)->id;
    }
    return 0;
}

unsigned bbc_sound_variants(const bbc_sound *sound)
{
    unsigned count = 1;
    for (unsigned i = 0; i < sound->notes->len; i++)
        count += bbc_note_at(sound, i)->starts_variant;
    return count;
}

unsigned bbc_count_variants(const bbc_bank *bank)
{
    unsigned total = 0;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        unsigned count = bbc_sound_variants(bbc_sound_at(bank, i));
        total += count > 1 ? count : 0;
    }
    return total;
}

unsigned bbc_sound_channels(const bbc_sound *sound)
{
    if (sound->kind == BBC_TUNE || sound->kind == BBC_SEQUENCE)
        return sound->tune_channels;
    unsigned channels = 0;
    for (unsigned i = 0; i < sound->notes->len; i++)
        channels |= 1u << bbc_note_at(sound, i)->channel;
    return channels;
}
