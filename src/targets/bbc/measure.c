// Runs the assembled driver to learn how long each sound lasts and what it costs.
#include "targets/bbc/overlays.h"
#include "targets/bbc/program.h"

// A sound that outlasts what it was given by this much has a release that never ends.
enum { LONGEST_RELEASE_SECONDS = 20 };

// The most that it can last, releases aside; or one pass of an endless sound.
static double estimate_seconds(const bbc_sound *sound)
{
    double seconds = sound->seconds + (double)sound->delay / BBC_COUNT_HERTZ;
    if (sound->kind >= BBC_TUNE)
        return seconds;
    unsigned steps = MAX(sound->effect.count, 1) * MAX(sound->effect.passes, 1);
    seconds += (double)(steps * sound->effect.longest_wait) / BBC_COUNT_HERTZ;
    for (unsigned i = 0; i < sound->notes->len && !sound->listing_ticks; i++) {
        const bbc_note *note = bbc_note_at(sound, i);
        if (note->duration != BBC_FOREVER)
            seconds += (double)note->duration / BBC_DURATION_HERTZ;
    }
    return seconds;
}

static unsigned time_update(bbc_computer *computer)
{
    uint64_t before = computer->cpu.cycles;
    bbc_computer_update(computer, true);
    return (unsigned)(computer->cpu.cycles - before);
}

static bool is_playing(bbc_computer *computer, const bbc_sound *sound)
{
    bbc_computer_call(computer, (bbc_call){.entry = BBC_PLAYING, .a = (uint8_t)sound->id});
    return computer->cpu.a != 0;
}

static void measure_sound(bbc_computer *computer, bbc_sound *sound)
{
    uint64_t before = computer->cpu.cycles;
    bbc_computer_call(computer, (bbc_call){.entry = BBC_PLAY, .a = (uint8_t)sound->id});
    sound->cost.start = (unsigned)(computer->cpu.cycles - before);

    double seconds = estimate_seconds(sound);
    sound->is_endless |= sound->kind < BBC_TUNE && sound->effect.count == 0;
    sound->is_endless |= sound->effect.loops && sound->effect.passes == 0;
    double rate = (double)BBC_TICK_HERTZ / bbc_ticks_per_update(computer->program.update);
    double most = rate * (seconds + (sound->is_endless ? 0 : LONGEST_RELEASE_SECONDS));
    uint64_t total = 0;
    unsigned updates = 0;
    do {
        unsigned cycles = time_update(computer);
        sound->cost.worst = MAX(sound->cost.worst, cycles);
        total += cycles;
    } while (++updates < most && is_playing(computer, sound));
    sound->cost.mean = (unsigned)(total / updates);

    sound->is_endless = sound->is_endless || is_playing(computer, sound);
    sound->seconds = sound->is_endless ? seconds : updates / rate;
}

// A sound has the worst figures of its variants, which are played in turn.
static void measure_variants(bbc_computer *computer, bbc_sound *sound)
{
    const bbc_sound unmeasured = *sound;
    measure_sound(computer, sound);
    for (unsigned i = 1; i < bbc_sound_variants(sound); i++) {
        bbc_sound next = unmeasured;
        bbc_computer_call(computer, (bbc_call){.entry = BBC_STOP, .a = (uint8_t)sound->id});
        measure_sound(computer, &next);
        sound->seconds = MAX(sound->seconds, next.seconds);
        sound->cost = (bbc_cost){MAX(sound->cost.start, next.cost.start),
                                 MAX(sound->cost.mean, next.cost.mean),
                                 MAX(sound->cost.worst, next.cost.worst)};
    }
}

unsigned bbc_measure(bbc_bank *bank, const bbc_program *program, const bbc_bank_files *files)
{
    g_autofree bbc_computer *computer = g_new0(bbc_computer, 1);
    bbc_computer_boot(computer, program);
    unsigned silent = time_update(computer);
    silent = (silent + time_update(computer)) / 2;
    for (unsigned i = 0; i < bank->sounds->len; i++) {
        bbc_computer_call(computer, (bbc_call){.entry = BBC_INSTALL});
        bbc_sound *sound = bbc_sound_at(bank, i);
        if (sound->overlay)
            bbc_computer_load_bank(computer,
                                   bbc_bank_file_at(files, bbc_first_bank_of(bank, sound->source)),
                                   sound->overlay);
        measure_variants(computer, sound);
    }
    return silent;
}
