// The keys of the bbc block and of each sound.
#include "targets/bbc/basic.h"
#include "targets/bbc/memory.h"
#include "targets/bbc/pitch.h"
#include "targets/bbc/sources.h"
#include "yaml/quantity.h"

enum {
    DEFAULT_PING_COUNTS = 12,
    LAST_CHANNEL = BBC_CHANNELS - 1,
    EFFECT_CHANNEL = 2,
};

static void read_driver(const node *block, bbc_settings *settings, diagnostics *diag)
{
    int driver = 0, tuning = 0;
    const node *tuning_key = node_get(block, "tuning"), *update_key = node_get(block, "update");
    read_choice(node_get(block, "driver"), WORDS("direct", "mos"), &driver, diag);
    read_choice(tuning_key, WORDS("mos", "equal"), &tuning, diag);
    int update = driver ? BBC_UPDATE_POLLED : BBC_UPDATE_TIMER;
    read_choice(update_key, WORDS("timer", "vsync", "polled", "manual"), &update, diag);
    settings->uses_osword = driver;
    settings->is_equal_tempered = tuning;
    settings->update = (bbc_update)update;

    if (settings->uses_osword && update <= BBC_UPDATE_VSYNC)
        report_error(diag, update_key->at,
                     "OSWORD is not safe inside an interrupt; with 'driver: mos', use polled or "
                     "manual in place of %s",
                     update_key->text);
    if (settings->uses_osword && settings->is_equal_tempered)
        report_error(diag, tuning_key->at,
                     "the operating system has its own tuning; remove 'tuning' or 'driver: mos'");
}

static void read_volume_keys(const target_build *build, const node *keys, bbc_settings *settings,
                             diagnostics *diag)
{
    node_check_keys(keys, WORDS("ping", "every"), diag);
    bbc_read_counts(node_get(keys, "every"), 1, &settings->ping_counts, diag);
    const node *name = node_get(keys, "ping");
    settings->ping = name ? project_find_sound(build->proj, name, diag) : NULL;
    if (settings->ping && !target_sound_keys(build, settings->ping))
        report_error(diag, name->at, "'%s' is not built for bbc; add that to its 'targets'",
                     name->text);
}

static void read_settings(const target_build *build, bbc_bank *bank, diagnostics *diag)
{
    const node *block = target_settings(build);
    bank->settings = (bbc_settings){
        .ping_counts = DEFAULT_PING_COUNTS,
        .at = (block ? block : build->proj->root)->at,
    };
    node_check_keys(block,
                    WORDS("origin", "zero-page", "memory", "vgm-buffer", "update", "driver",
                          "tuning", "envelopes", "volume-keys"),
                    diag);
    read_driver(block, &bank->settings, diag);
    bbc_read_memory(block, &bank->settings, diag);
    read_volume_keys(build, node_get(block, "volume-keys"), &bank->settings, diag);
    bbc_read_envelopes(node_get(block, "envelopes"), &bank->shared, diag);
}

static bbc_channel_choice read_channel(const node *value, diagnostics *diag)
{
    bbc_channel_choice choice = {value, value && !g_ascii_strcasecmp(value->text, "any"), 1,
                                 LAST_CHANNEL};
    if (!choice.is_any && !read_range(value, 1, LAST_CHANNEL, &choice.first, &choice.last, diag))
        choice.given = NULL;
    return choice;
}

static void refuse_keys(const bbc_sound *sound, const char *const *keys, const char *source,
                        diagnostics *diag)
{
    for (; *keys; keys++) {
        const node *key = node_get_key(sound->keys, *keys);
        if (key)
            report_error(diag, key->at, "'%s' does not go with '%s' on the BBC Micro; remove it",
                         *keys, source);
    }
}

// A pitch given at the call moves the tones, and moves the noise only if that is all there is.
static void choose_pitch(bbc_sound *sound, bool is_listing)
{
    bool has_tone = bbc_sound_channels(sound) > 1u << BBC_NOISE_CHANNEL;
    for (unsigned i = sound->notes->len; i-- > 0;) {
        bbc_note *note = bbc_note_at(sound, i);
        note->is_fixed |= has_tone && note->channel == BBC_NOISE_CHANNEL;
        if (!note->is_fixed && !note->hold && is_listing)
            sound->pitch = note->pitch;
    }
}

static void read_waits(const node *value, bbc_effect *effect, diagnostics *diag)
{
    unsigned count = node_list_count(value), first = 1, last = 1;
    if (value && (count == 0 || count > 2))
        report_error(diag, value->at, "'%s' has %u times; give one, or the shortest and longest",
                     value->name, count);
    if (count > 0 && bbc_read_counts(node_list_item(value, 0), 1, &first, diag))
        bbc_read_counts(node_list_item(value, count - 1), 1, &last, diag);
    effect->shortest_wait = MIN(first, last);
    effect->longest_wait = MAX(first, last);
}

static void read_sweep(bbc_sound *sound, const node *sweep, diagnostics *diag)
{
    if (!node_check_keys(sweep, WORDS("from", "to", "step", "wait"), diag))
        return;
    int from = sound->pitch, to = from, step = 1;
    bbc_read_pitch(node_get(sweep, "from"), &from, diag);
    bbc_read_pitch(node_require(sweep, "to", diag), &to, diag);
    read_integer(node_get(sweep, "step"), 1, INT8_MAX, &step, diag);
    read_waits(node_get(sweep, "wait"), &sound->effect, diag);
    sound->effect.step = to < from ? -step : step;
    sound->effect.count = (unsigned)(ABS(to - from) / step + 1);
    if (sound->effect.count > UINT8_MAX)
        report_error(diag, sweep->at, "this sweep has 256 steps; shorten it by one");
    for (unsigned i = 0; i < sound->notes->len; i++) {
        bbc_note *note = bbc_note_at(sound, i);
        note->pitch += note->is_fixed ? 0 : from - sound->pitch;
    }
    sound->pitch = (uint8_t)from;
}

static void read_effect(bbc_sound *sound, diagnostics *diag)
{
    const node *repeat = node_get(sound->keys, "repeat"), *sweep = node_get(sound->keys, "sweep");
    sound->kind = repeat || sweep || sound->delay ? BBC_EFFECT : BBC_SIMPLE;
    sound->effect = (bbc_effect){.count = 1, .shortest_wait = 1, .longest_wait = 1};
    if (sweep) {
        refuse_keys(sound, WORDS("repeat"), "sweep", diag);
        read_sweep(sound, sweep, diag);
    } else if (repeat) {
        sound->effect.count = 0;
        read_waits(repeat, &sound->effect, diag);
    }
}

static void place_on_channel(bbc_sound *sound, bbc_channel_choice choice, diagnostics *diag)
{
    unsigned channels = bbc_sound_channels(sound);
    bool is_one_tone = channels > 1 && (channels & (channels - 1)) == 0;
    // Each step of an effect must replace the last, so it keeps to one channel.
    bool is_stepped = sound->effect.count != 1;
    if (!choice.given && is_stepped && sound->takes_any_channel) {
        choice.first = EFFECT_CHANNEL;
    } else if (!choice.given) {
        return;
    } else if (!is_one_tone) {
        report_error(diag, choice.given->at,
                     "'%s' uses the noise channel or several channels, so it cannot move; remove "
                     "'channel'",
                     sound->source->name);
    } else if (choice.is_any ? is_stepped : choice.first != choice.last) {
        report_error(diag, choice.given->at, "'%s' cannot take channel %s; choose 1, 2 or 3",
                     sound->source->name, choice.given->text);
    }
    sound->takes_any_channel = choice.is_any;
    for (unsigned i = 0; i < sound->notes->len; i++)
        bbc_note_at(sound, i)->channel = (uint8_t)choice.first;
}

static void read_basic_or_synth(bbc_bank *bank, bbc_sound *sound, bbc_channel_choice choice,
                                diagnostics *diag)
{
    const node *listing = node_get(sound->keys, "basic"), *loop = node_get(sound->keys, "loop");
    bool loops = false;
    if (node_is_bool(loop))
        read_bool(loop, &loops, diag);
    refuse_keys(sound, WORDS("instrument", "ring"), listing ? "basic" : "synth", diag);
    if (loops && (listing || bank->settings.uses_osword) && !node_get(sound->keys, "repeat"))
        report_error(diag, loop->at,
                     "SOUND statements cannot loop; give '%s' a 'repeat' time, or 'loop: false', "
                     "in its bbc block",
                     sound->source->name);
    if (listing)
        bbc_read_basic(bank, sound, listing, diag);
    else
        bbc_compile_synth(bank, sound, node_get(sound->keys, "synth"), loops, diag);
    if (sound->notes->len == 0)
        return;
    choose_pitch(sound, listing != NULL);
    read_effect(sound, diag);
    place_on_channel(sound, choice, diag);
}

static void read_sound(bbc_bank *bank, bbc_sound *sound, diagnostics *diag)
{
    const node *keys = sound->keys;
    read_integer(node_get(keys, "priority"), 0, UINT8_MAX, &sound->priority, diag);
    read_decibels(node_get(keys, "volume"), -96, 24, &sound->decibels, diag);
    bbc_read_counts(node_get(keys, "delay"), 0, &sound->delay, diag);
    bbc_channel_choice choice = read_channel(node_get(keys, "channel"), diag);
    if (node_get(keys, "notes")) {
        refuse_keys(sound, WORDS("repeat", "sweep"), "notes", diag);
        bbc_compile_tune(bank, sound, node_get(keys, "notes"), choice, diag);
    } else if (node_get(keys, "file")) {
        refuse_keys(sound, WORDS("repeat", "sweep", "channel", "instrument", "ring"), "file", diag);
        bbc_compile_vgm(bank, sound, node_get(keys, "file"), diag);
    } else {
        read_basic_or_synth(bank, sound, choice, diag);
    }
    bank->note_count += sound->notes->len;
}

static bool check_room(const bbc_bank *bank, const project_sound *latest, diagnostics *diag)
{
    const struct {
        unsigned count, most;
        const char *what;
    } limits[] = {
        {bank->sounds->len, BBC_MOST_SOUNDS, "sounds"},
        {bank->note_count, BBC_MOST_NOTES, "SOUND statements, layers and tunes' note lengths"},
        {bank->envelopes->len, BBC_MOST_ENVELOPES, "different envelopes"},
        {bank->frames->len, BBC_MOST_FRAMES, "different synth layers"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (limits[i].count > limits[i].most)
            return report_error(diag, latest->at,
                                "with '%s' there are %u %s, and the BBC Micro's driver holds %u; "
                                "remove some, or make a project for each part of the game",
                                latest->name, limits[i].count, limits[i].what, limits[i].most);
    }
    return true;
}

bbc_bank *bbc_read_project(const target_build *build, diagnostics *diag)
{
    bbc_bank *bank = bbc_bank_new(build->proj);
    read_settings(build, bank, diag);
    for (unsigned i = 0; i < build->proj->sound_count; i++) {
        const project_sound *source = &build->proj->sounds[i];
        const node *keys = target_sound_keys(build, source);
        if (!keys)
            continue;
        read_sound(bank, bbc_bank_add_sound(bank, source, keys), diag);
        if (!check_room(bank, source, diag))
            break;
    }
    bbc_bank_number(bank);
    return bank;
}
