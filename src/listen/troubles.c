#include "listen/troubles.h"

#include "engine/engine.h"

enum { MOST_WARNINGS = 20, MOST_NAMES = 3, CLIPPING_GAP_MS = 1000 };

// An incident, and its repeats.
typedef struct trouble {
    incident first;
    const char *playing; // the names of the sounds that had the voices
    unsigned repeats;
    uint32_t last_ms;
} trouble;

typedef struct clipping {
    uint32_t at_ms, last_ms, samples;
    const char *loudest;
} clipping;

struct troubles {
    const target_build *build;
    const scene *timeline;
    GArray *incidents;   // trouble
    GArray *clippings;   // clipping
    GArray *overloads;   // machine_overload
    GStringChunk *names; // owns `playing` and `loudest`
};

troubles *troubles_new(const target_build *build, const scene *timeline)
{
    troubles *self = g_new(troubles, 1);
    *self = (troubles){build,
                       timeline,
                       g_array_new(false, false, sizeof(trouble)),
                       g_array_new(false, false, sizeof(clipping)),
                       g_array_new(false, false, sizeof(machine_overload)),
                       g_string_chunk_new(256)};
    return self;
}

void troubles_free(troubles *self)
{
    g_array_unref(self->incidents);
    g_array_unref(self->clippings);
    g_array_unref(self->overloads);
    g_string_chunk_free(self->names);
    g_free(self);
}

// "'shot' (20 voices), 'theme' and 3 others", by their number of voices or by their levels.
static const char *name_playing(troubles *self, const machine_view *view, bool is_by_level)
{
    const project *proj = self->build->proj;
    g_autofree uint32_t *voices = g_new0(uint32_t, proj->sound_count + 1);
    g_autofree uint32_t *weights = g_new0(uint32_t, proj->sound_count + 1);
    unsigned count = 0;
    for (const machine_voice *voice = view->voices; voice < view->voices + view->voice_count;
         voice++) {
        if ((uint32_t)voice->sound >= proj->sound_count || (is_by_level && !voice->level))
            continue;
        count += !voices[voice->sound]++;
        weights[voice->sound] += is_by_level ? voice->level : 1;
    }
    g_autoptr(GString) text = g_string_new("");
    for (unsigned named = 0; named < MIN(count, MOST_NAMES); named++) {
        unsigned most = 0;
        for (unsigned sound = 0; sound < proj->sound_count; sound++)
            most = weights[sound] > weights[most] ? sound : most;
        weights[most] = 0;
        if (named)
            g_string_append(text, named + 1 == count ? " and " : ", ");
        g_string_append_printf(text, "'%s'", proj->sounds[most].name);
        if (voices[most] > 2)
            g_string_append_printf(text, " (%u voices)", voices[most]);
    }
    if (count > MOST_NAMES)
        g_string_append_printf(text, " and %u more", count - MOST_NAMES);
    return g_string_chunk_insert(self->names, text->str);
}

void troubles_add_incident(troubles *self, const incident *what, const machine_view *view)
{
    // The scene reader has already warned of a play whose bank is not loaded.
    if (what->kind == INCIDENT_NO_BANK && what->event && what->event->op == SCENE_PLAY)
        return;
    for (unsigned i = 0; i < self->incidents->len; i++) {
        trouble *known = &g_array_index(self->incidents, trouble, i);
        if (known->first.kind == what->kind && known->first.sound == what->sound &&
            known->first.result == what->result &&
            (!what->result || !what->event || known->first.event->op == what->event->op)) {
            known->repeats++;
            known->last_ms = what->at_ms;
            return;
        }
    }
    g_array_append_val(self->incidents, ((trouble){*what, name_playing(self, view, false), 0, 0}));
}

void troubles_add_clipping(troubles *self, uint32_t at_ms, uint32_t samples,
                           const machine_view *view)
{
    GArray *all = self->clippings;
    if (!all->len || at_ms - g_array_index(all, clipping, all->len - 1).last_ms > CLIPPING_GAP_MS)
        g_array_append_val(all, ((clipping){at_ms, 0, 0, name_playing(self, view, true)}));
    clipping *latest = &g_array_index(all, clipping, all->len - 1);
    latest->last_ms = at_ms;
    latest->samples += samples;
}

void troubles_add_overload(troubles *self, const machine_overload *overload)
{
    g_array_set_size(self->overloads, overload->number);
    g_array_index(self->overloads, machine_overload, overload->number - 1) = *overload;
}

// ---- The warnings ----

static const char *const EXPLANATIONS[INCIDENT_KIND_COUNT] = {
    [INCIDENT_NO_VOICE] = "was refused: no voice was free, and it could take none",
    [INCIDENT_NO_SPARE_VOICE] = "was refused: no voice was free, and it has 'steal: false'",
    [INCIDENT_AT_LIMIT] = "was refused: it was at its 'limit', and could replace none of those",
    [INCIDENT_NO_BANK] = "was refused: no loaded bank has it",
    [INCIDENT_NO_RING] = "was refused: every stream was in use; raise 'count' in 'streams'",
    [INCIDENT_NO_SONG_PLAYER] = "was refused: the driver was playing all the songs that it can",
    [INCIDENT_DISC_IN_USE] = "was refused: other disc audio had the drive; stop that first",
    [INCIDENT_REFUSED_BY_OVERLOAD] = "was refused: the sound CPU had no time for it",
    [INCIDENT_DROPPED_BY_OVERLOAD] = "was cut short: the sound CPU had no time for it",
    [INCIDENT_GAME_HAD_DRIVE] =
        "ran dry: the game kept the drive too long; raise 'buffer' or 'main-ram' in 'streams'",
    [INCIDENT_DISC_AUDIO_HAD_DRIVE] = "ran dry: disc audio had the drive",
    [INCIDENT_BAD_SECTORS] = "ran dry: the drive could not read its sectors",
    [INCIDENT_QUEUED_LATE] = "ran dry: it was queued too late for the drive to reach it",
    [INCIDENT_DRIVE_TOO_SLOW] =
        "ran dry: the drive could not keep up; raise 'main-ram' in 'streams', or play fewer",
    [INCIDENT_FED_TOO_SLOWLY] = "ran dry: it was fed too slowly",
};

static const char *explain_result(keyon_result result)
{
    if (result == KEYON_ERROR_QUEUE_FULL)
        return "the driver's queue was full; spread the calls over more frames";
    if (result == KEYON_ERROR_CONFLICT)
        return "a loaded bank is in its way";
    return keyon_result_text(result);
}

static void report_incident(const troubles *self, const trouble *known, diagnostics *diag)
{
    const incident *what = &known->first;
    const scene_origin *origin = NULL;
    if (what->event)
        origin = &g_array_index(self->timeline->origins, scene_origin,
                                what->event - (const scene_event *)self->timeline->events->data);
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "at %.2f s ", what->at_ms / 1000.0);
    if (what->sound >= 0)
        g_string_append_printf(text, "'%s' ", self->build->proj->sounds[what->sound].name);
    else if (origin)
        g_string_append_printf(text, "'%s' ", origin->words);
    else
        g_string_append(text, "a sound ");
    if (what->kind == INCIDENT_CALL_FAILED)
        g_string_append_printf(text, "failed: %s", explain_result(what->result));
    else
        g_string_append(text, EXPLANATIONS[what->kind]);
    if (what->kind == INCIDENT_NO_VOICE && *known->playing)
        g_string_append_printf(text, " from %s; see their 'priority'", known->playing);
    if (known->repeats)
        g_string_append_printf(text, " (%u times, the last at %.2f s)", known->repeats + 1,
                               known->last_ms / 1000.0);
    report_warning(diag, origin ? origin->at : NOWHERE, "%s", text->str);
}

// Where the scene has the last event before that time. A driver's 4 ms tick may act on it early.
static position position_at(const troubles *self, uint32_t at_ms)
{
    const scene *timeline = self->timeline;
    unsigned count = timeline->events->len;
    while (count > 1 && g_array_index(timeline->events, scene_event, count - 1).at_ms > at_ms + 4)
        count--;
    return count ? g_array_index(timeline->origins, scene_origin, count - 1).at : NOWHERE;
}

static void report_clipping(const troubles *self, const clipping *each, diagnostics *diag)
{
    report_warning(diag, position_at(self, each->at_ms),
                   "at %.2f s the mix clips in %u samples%s%s; lower volumes or raise 'headroom'",
                   each->at_ms / 1000.0, each->samples, *each->loudest ? ", loudest in " : "",
                   each->loudest);
}

static void report_overload(const troubles *self, const machine_overload *overload,
                            diagnostics *diag)
{
    static const char *const CAUSES[KEYON_TASK_COUNT] = {
        [KEYON_TASK_FOLLOWING] = "following the sounds; play fewer, or make short loops longer",
        [KEYON_TASK_REFILLING] = ("copying long sounds; give them a 'limit', a lower 'rate' or "
                                  "'format: adpcm'"),
        [KEYON_TASK_COMMANDS] = "the game's calls; spread them over more frames",
        [KEYON_TASK_FADES] = "fades; fade fewer sounds at once",
        [KEYON_TASK_PLAYERS] = "songs and streams; give the song fewer 'voices'",
        [KEYON_TASK_STARTS] = "starting sounds; spread them over more frames",
    };
    g_autoptr(GString) effect = g_string_new(NULL);
    if (overload->dropped)
        g_string_printf(effect, "it dropped %u sound%s", overload->dropped,
                        overload->dropped == 1 ? "" : "s");
    else
        g_string_printf(effect, "its 4 ms tick took up to %u ms", overload->late_ms);
    report_warning(diag, position_at(self, overload->at_ms),
                   "at %.2f s the sound CPU was overloaded for %u ms, and %s. "
                   "Most of its time went on %s",
                   overload->at_ms / 1000.0, overload->length_ms, effect->str,
                   CAUSES[overload->task]);
}

// Returns how many of `count` to show.
static unsigned limit_warnings(unsigned count, unsigned most, const char *what, diagnostics *diag)
{
    if (count > most)
        report_warning(diag, NOWHERE, "there are %u %s, of which these are the first %u", count,
                       what, most);
    return MIN(count, most);
}

void troubles_report(const troubles *self, diagnostics *diag)
{
    enum { MOST_SPELLS = 5 };
    unsigned count = limit_warnings(self->incidents->len, MOST_WARNINGS, "kinds of trouble", diag);
    for (unsigned i = 0; i < count; i++)
        report_incident(self, &g_array_index(self->incidents, trouble, i), diag);
    count = limit_warnings(self->clippings->len, MOST_SPELLS, "spells of clipping", diag);
    for (unsigned i = 0; i < count; i++)
        report_clipping(self, &g_array_index(self->clippings, clipping, i), diag);
    count = limit_warnings(self->overloads->len, MOST_SPELLS, "spells of overload", diag);
    for (unsigned i = 0; i < count; i++)
        report_overload(self, &g_array_index(self->overloads, machine_overload, i), diag);
}
