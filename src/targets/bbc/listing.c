// The scripts of listings that take time. runtime/bbc/listing.s has their format.
#include "targets/bbc/basic.h"

enum { LONGEST_WAIT = UINT8_MAX - 1, MOST_SCRIPT_BYTES = 0x10000 };
// A listing that outlasts the sound processor's longest wait is taken for music.
enum { LONGEST_EFFECT_TICKS = UINT8_MAX * BBC_TICK_HERTZ / BBC_COUNT_HERTZ };

static bool is_same_note(const bbc_note *a, const bbc_note *b)
{
    return a->channel == b->channel && a->flush == b->flush && a->hold == b->hold &&
           a->is_fixed == b->is_fixed && a->voice == b->voice && a->voice_index == b->voice_index &&
           a->pitch == b->pitch && a->duration == b->duration;
}

// The script has the pitch, unless that is fixed.
static unsigned number_of(bbc_sound *sound, bbc_note note)
{
    note.pitch = note.is_fixed ? note.pitch : 0;
    unsigned index = 0;
    while (index < sound->notes->len && !is_same_note(bbc_note_at(sound, index), &note))
        index++;
    if (index == sound->notes->len && index <= BBC_MOST_NOTES)
        g_array_append_val(sound->notes, note);
    return sound->first_note + index;
}

static void append_entry(GByteArray *script, unsigned number, uint8_t pitch, unsigned wait)
{
    do {
        unsigned part = MIN(wait, LONGEST_WAIT);
        g_byte_array_append(script, (uint8_t[]){part + 1, pitch, number}, 3);
        wait -= part;
        number = 0;
    } while (wait);
}

void bbc_write_listing(bbc_sound *sound, unsigned passes, diagnostics *diag)
{
    g_autoptr(GArray) played = sound->notes;
    sound->notes = g_array_new(false, false, sizeof(bbc_note));
    bbc_script script = {g_byte_array_new(), passes ? -1 : 0};
    for (unsigned pass = 1; pass <= MAX(passes, 1) && script.bytes->len < MOST_SCRIPT_BYTES;
         pass++) {
        for (unsigned i = 0; i < played->len; i++) {
            const bbc_note *note = &g_array_index(played, bbc_note, i);
            unsigned next = i + 1 < played->len ? note[1].tick
                            : pass == passes    ? note->tick
                                                : sound->listing_ticks;
            append_entry(script.bytes, number_of(sound, *note), note->pitch, next - note->tick);
        }
    }
    g_array_append_val(sound->scripts, script);
    sound->is_endless = passes == 0;
    sound->seconds = (double)sound->listing_ticks * MAX(passes, 1) / BBC_TICK_HERTZ;
    sound->is_music_listing = GIVEN(sound->model->keys.bus)
                                  ? sound->model->bus == BUS_MUSIC
                                  : sound->listing_ticks > LONGEST_EFFECT_TICKS;
    if (sound->seconds > BBC_MOST_LISTING_SECONDS)
        report_error(diag, sound->source->at, "'%s' lasts over an hour; shorten it",
                     sound->source->name);
}

// Two listings of one rank would take turns in a channel's queue, so one must replace the other.
static bool must_share_slot(const bbc_sound *a, const bbc_sound *b)
{
    return (a->is_music_listing && b->is_music_listing) ||
           (a->rank == b->rank && bbc_sound_channels(a) & bbc_sound_channels(b));
}

void bbc_choose_listing_slots(bbc_bank *bank)
{
    unsigned groups[BBC_MOST_SOUNDS + 1], count = MIN(bank->sounds->len, G_N_ELEMENTS(groups));
    for (unsigned i = 0; i < count; i++) {
        groups[i] = i;
        for (unsigned other = 0; other < i && bbc_sound_at(bank, i)->listing_ticks; other++) {
            const bbc_sound *earlier = bbc_sound_at(bank, other);
            if (!earlier->listing_ticks || !must_share_slot(earlier, bbc_sound_at(bank, i)))
                continue;
            unsigned kept = MIN(groups[i], groups[other]), joined = MAX(groups[i], groups[other]);
            for (unsigned each = 0; each <= i; each++)
                groups[each] = groups[each] == joined ? kept : groups[each];
        }
    }
    for (unsigned i = 0; i < count; i++) {
        bbc_sound *sound = bbc_sound_at(bank, i);
        if (sound->listing_ticks && groups[i] == i)
            bank->slot_count = MIN(bank->slot_count + 1, BBC_MOST_SLOTS);
        if (sound->listing_ticks)
            sound->slot = groups[i] == i ? bank->slot_count : bbc_sound_at(bank, groups[i])->slot;
    }
}
