#include "targets/tonal/arranger/choices.h"

#include "base/suggest.h"
#include "targets/tonal/arranger.h"

#include <math.h>

const char *const ROLE_NAMES[] = {"melody", "bass", "harmony", "drums"};

enum { C1 = 24, B2 = 47 };

// The 2600's tuning moves these again, by octaves, to where the TIA has pitches for them.
static const key_range VCS_RANGES[] = {{66, 82, 52, 98}, {33, 47, 24, 64}, {62, 76, 52, 90}};
// Only the bass can go below B2, and a small speaker plays nothing of its lowest octave.
static const key_range BBC_RANGES[] = {{64, 84, 47, 100}, {33, 55, 28, 72}, {57, 72, 47, 88}};

// A bass in periodic noise is weak even at full volume, so there the others make room for it.
static const double VCS_DECIBELS[] = {0, -2, -6}, BBC_DECIBELS[] = {-2, -4, -8};

int grid_step(const machine_sound *sound, diagnostics *diag)
{
    const whole_key *grid = &sound->keys.arrange.grid;
    if (GIVEN(*grid) && PULSES_A_BEAT % grid->value)
        report_error(diag, grid->from.at,
                     "a beat cannot have %d steps; use 1, 2, 3, 4, 6, 8, 12, 16 or 24",
                     grid->value);
    return GIVEN(*grid) && PULSES_A_BEAT % grid->value == 0 ? PULSES_A_BEAT / grid->value : 0;
}

// Adds the source that has this number in the report, or else all that have this name.
static bool find_sources(const draft *self, source_span name, GPtrArray *found, diagnostics *diag)
{
    guint64 number;
    if (g_ascii_string_to_unsigned(name.text, 10, 1, G_MAXUINT, &number, NULL) &&
        number <= self->sources->len) {
        g_ptr_array_add(found, source_at(self, (unsigned)number - 1));
        return true;
    }
    unsigned before = found->len;
    g_autoptr(GPtrArray) names = word_list_new();
    for (unsigned i = 0; i < self->sources->len; i++) {
        word_list_add(names, WORDS(source_at(self, i)->name));
        if (g_ascii_strcasecmp(source_at(self, i)->name, name.text) == 0)
            g_ptr_array_add(found, source_at(self, i));
    }
    if (found->len > before)
        return true;
    g_autofree char *advice = suggest(name.text, word_list_words(names));
    return report_error(diag, name.at, "the song has no %s '%s', by name or from 1 to %u; %s",
                        draft_is_module(self) ? "instrument" : "track", name.text,
                        self->sources->len, advice);
}

static bool means_none(const text_key *item)
{
    static const char *const NONE[] = {"none", "false", "off", NULL};
    return g_strv_contains(NONE, item->from.text);
}

// NULL if the key is left out.
static GPtrArray *read_sources(const draft *self, const text_key *items, unsigned count,
                               diagnostics *diag)
{
    GPtrArray *found = items ? g_ptr_array_new() : NULL;
    for (unsigned i = 0; items && i < count; i++) {
        if (!means_none(&items[i]))
            find_sources(self, items[i].from, found, diag);
    }
    return found;
}

static const chip_table *read_table(source_span name, const import_request *request)
{
    return name.text ? require_chip_table(request->instruments, name, request->diag) : NULL;
}

static role_choices read_line(const draft *self, const line_keys *keys,
                              const import_request *request)
{
    const chip_table *table = read_table(keys->instrument.from, request);
    if (table && table->is_drum)
        report_error(request->diag, keys->instrument.from.at,
                     "'%s' is a drum, and has no pitch; choose an instrument, such as lead",
                     table->name);
    return (role_choices){
        .sources = read_sources(self, keys->sources.items, keys->sources.count, request->diag),
        .table = table,
        .has_octave = GIVEN(keys->octave),
        .octave = keys->octave.value,
        .decibels = keys->volume.value,
    };
}

static void apply_map(draft *self, const arrange_keys *keys, const import_request *request)
{
    for (unsigned i = 0; i < keys->map.count; i++) {
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        const chip_table *table = read_table(keys->map.items[i].from, request);
        find_sources(self, keys->map.names[i].from, found, request->diag);
        for (unsigned k = 0; table && k < found->len; k++) {
            source *from = found->pdata[k];
            from->table = table;
            from->is_drums = table->is_drum;
            from->is_omitted = false;
        }
    }
}

// `omit` also wins over a role's key, whose name may be that of several sources.
static void apply_omissions(draft *self, choices *chosen, const arrange_keys *keys,
                            diagnostics *diag)
{
    g_autoptr(GPtrArray) omitted = read_sources(self, keys->omit.items, keys->omit.count, diag);
    for (unsigned i = 0; omitted && i < omitted->len; i++) {
        ((source *)omitted->pdata[i])->is_omitted = true;
        for (role each = 0; each < ROLE_COUNT; each++) {
            GPtrArray *named = chosen->roles[each].sources;
            while (named && g_ptr_array_remove(named, omitted->pdata[i]))
                continue;
        }
    }
}

// A source that is named for a role has that kind of notes, whatever it seemed to be.
static void apply_roles(const choices *chosen)
{
    for (role each = 0; each < ROLE_COUNT; each++) {
        const GPtrArray *sources = chosen->roles[each].sources;
        for (unsigned i = 0; sources && i < sources->len; i++) {
            source *from = sources->pdata[i];
            from->is_drums = each == ROLE_DRUMS;
            if (from->table && from->table->is_drum != from->is_drums)
                from->table = NULL;
        }
    }
}

// At the last bar line in time, or within the first bar at the time itself.
static void cut_to_length(draft *self, double seconds)
{
    static const double SLACK_SECONDS = 0.001;
    const beat_map *beats = &self->beats;
    if (seconds == 0 || seconds_at_pulse(beats, self->length) <= seconds + SLACK_SECONDS)
        return;
    unsigned bar = 0;
    while (seconds_at_pulse(beats, bar_start(beats, bar + 1)) <= seconds + SLACK_SECONDS)
        bar++;
    self->is_cut = true;
    self->length = bar ? bar_start(beats, bar)
                       : MAX(1, (int)pulse_at_tick(beats, score_tick_at(self->song, seconds)));
}

// SOUND statements play only plain notes, and only channel 1 can reach below the tones.
static void allow_for_bbc_keys(choices *chosen, const machine_sound *sound)
{
    static const key_range BASS_IN_TONES = {51, 62, 47, 76};
    chosen->is_plain = sound->fit->settings->driver.value || GIVEN(sound->keys.instrument);
    chosen->has_arpeggios &= !chosen->is_plain;
    if (chosen->is_plain || GIVEN(sound->keys.ring) || sound->keys.bbc_channels.first > 1) {
        chosen->ranges[ROLE_BASS] = BASS_IN_TONES;
        chosen->lowest_key = B2;
    }
}

bool choices_read(choices *chosen, draft *self, const machine_sound *sound, unsigned channels,
                  const import_request *request)
{
    const arrange_keys *keys = &sound->keys.arrange;
    diagnostics *diag = request->diag;
    unsigned errors = diagnostics_error_count(diag);
    *chosen = (choices){
        .instruments = request->instruments,
        .channels = channels,
        .has_drum_channel = sound->machine == MACHINE_BBC,
        .lowest_key = C1,
        .lowest_tone = sound->machine == MACHINE_BBC ? B2 : C1,
        .roles = {read_line(self, &keys->melody, request),
                  read_line(self, &keys->bass, request),
                  read_line(self, &keys->harmony, request),
                  {read_sources(self, keys->drums.sources.items, keys->drums.sources.count, diag),
                   .decibels = keys->drums.volume.value}},
        .has_arpeggios = keys->arpeggios.value,
        .chooses_notes = GIVEN(keys->grid),
    };
    for (role each = 0; each < ROLE_DRUMS; each++) {
        chosen->ranges[each] = (sound->machine == MACHINE_BBC ? BBC_RANGES : VCS_RANGES)[each];
        chosen->balance[each] = (sound->machine == MACHINE_BBC ? BBC_DECIBELS : VCS_DECIBELS)[each];
        chosen->chooses_notes |= chosen->roles[each].sources != NULL;
    }
    if (sound->machine == MACHINE_BBC)
        allow_for_bbc_keys(chosen, sound);
    apply_map(self, keys, request);
    apply_roles(chosen);
    apply_omissions(self, chosen, keys, diag);
    cut_to_length(self, sound->fit->limit > 0 ? sound->fit->limit : keys->length.value);
    return diagnostics_error_count(diag) == errors;
}

void choices_clear(choices *chosen)
{
    for (role each = 0; each < ROLE_COUNT; each++)
        g_clear_pointer(&chosen->roles[each].sources, g_ptr_array_unref);
}

static void warn_if_given(const source_span *key, role idle, diagnostics *diag)
{
    g_autofree char *where = g_strdup_printf("an arrangement with no %s", ROLE_NAMES[idle]);
    if (key->text)
        report_no_effect(diag, false, *key, where, "remove it");
}

static const char *why_idle(const choices *chosen, role idle)
{
    if (!chosen->roles[idle].sources->len)
        return "'omit' leaves it out; take it out of one of them";
    if (idle == ROLE_DRUMS && chosen->is_plain)
        return "plain tones have no drums; remove it";
    if ((idle == ROLE_HARMONY && chosen->simple >= NO_HARMONY) ||
        (idle == ROLE_DRUMS && chosen->simple >= NO_DRUMS))
        return "this level of 'simplify' gives that up; allow more memory, or take less 'length'";
    if (idle == ROLE_HARMONY && chosen->channels <= ROLE_HARMONY)
        return "the melody and the bass leave it no long rest; make one of them 'none'";
    return "another line has its notes, or it is silent within 'length'; name another source";
}

static void warn_if_named(const choices *chosen, const text_key *items, unsigned count, role idle,
                          diagnostics *diag)
{
    if (count && !means_none(items))
        report_warning(diag, items->from.at, "'%s' is not heard as the %s, since %s",
                       items->from.text, ROLE_NAMES[idle], why_idle(chosen, idle));
}

void choices_warn_of_idle(const choices *chosen, const machine_sound *sound, const unsigned *counts,
                          bool is_reduced, diagnostics *diag)
{
    const arrange_keys *keys = &sound->keys.arrange;
    const line_keys *lines[] = {&keys->melody, &keys->bass, &keys->harmony};
    for (role each = 0; each < ROLE_DRUMS; each++) {
        if (counts[each])
            continue;
        warn_if_named(chosen, lines[each]->sources.items, lines[each]->sources.count, each, diag);
        warn_if_given(&lines[each]->instrument.from, each, diag);
        warn_if_given(&lines[each]->octave.from, each, diag);
        warn_if_given(&lines[each]->volume.from, each, diag);
    }
    if (GIVEN(keys->arpeggios) && !is_reduced)
        report_no_effect(diag, false, keys->arpeggios.from, "a song that fits the channels",
                         "remove it");
    else if (!counts[ROLE_HARMONY])
        warn_if_given(&keys->arpeggios.from, ROLE_HARMONY, diag);
    if (counts[ROLE_DRUMS])
        return;
    warn_if_named(chosen, keys->drums.sources.items, keys->drums.sources.count, ROLE_DRUMS, diag);
    warn_if_given(&keys->drums.volume.from, ROLE_DRUMS, diag);
}

const chip_table *table_for(const draft *self, const choices *chosen, const draft_note *note,
                            role played_as)
{
    if (note->from->table)
        return note->from->table;
    if (played_as == ROLE_DRUMS)
        return find_chip_table(chosen->instruments, note->drum->name);
    const chip_table *given = chosen->roles[played_as].table;
    if (!given && chosen->is_plain)
        return &STRUCK_TONE;
    return given ? given
                 : find_chip_table(chosen->instruments,
                                   source_instrument(self, note->from, played_as));
}
