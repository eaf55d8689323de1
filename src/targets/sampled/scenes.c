
#include "targets/sampled/song/kind.h"
#include "targets/sampled/steps.h"

// The elements of `named` begin with their names.
static void add_names(GPtrArray *names, GArray *named)
{
    for (unsigned i = 0; i < named->len; i++)
        g_ptr_array_add(names, *(char **)(named->data + i * g_array_get_element_size(named)));
}

void sampled_add_scene_names(const target_build *out, scene_context *context)
{
    const sampled_build *build = sampled_of(out);
    for (unsigned i = 0; i < out->proj->bus_count; i++)
        g_ptr_array_add(context->names[SCENE_BUSES], (void *)out->proj->buses[i].name);
    add_names(context->names[SCENE_BANKS], build->banks);
    add_names(context->names[SCENE_AMBIENCES], build->ambiences);
    add_names(context->names[SCENE_TAGS], build->tags);
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        context->sounds[sound->declared->index].kind = sound->kind->kind;
    }
    const song_collection *all = songs_of(build);
    for (unsigned i = 0; all && i < all->songs->len; i++) {
        const compiled_song *song = all->songs->pdata[i];
        context->sounds[song->sound->declared->index].track_names = song->music->track_names;
    }
}

static void check_play(const sampled_build *build, const scene_event *play, const bank_set *loaded,
                       position at, diagnostics *diag)
{
    sampled_sound *const *found = (sampled_sound *const *)build->sounds->pdata;
    while ((*found)->declared->index != (unsigned)play->sound)
        found++;
    const sampled_sound *sound = *found;
    if (!(play->options.flags & SCENE_FETCH_BANK) && !bank_set_meets(&sound->banks, loaded))
        report_warning(
            diag, at,
            "at %.2f s no loaded bank has '%s', so it will not play; add 'load: %s' before it",
            play->at_ms / 1000.0, sound->declared->name,
            ELEMENT(build->banks, sampled_bank, bank_set_next(&sound->banks, 0))->name);
}

static void check_load(const sampled_build *build, const bank_set *loaded, position at,
                       diagnostics *diag)
{
    for (unsigned i = 0; i < build->sets->len; i++) {
        const bank_set *set = ELEMENT(build->sets, bank_set, i);
        if (bank_set_count_shared(loaded, set) == bank_set_count(loaded))
            return;
    }
    g_autofree char *names = sampled_set_name(build, loaded);
    report_warning(diag, at,
                   "%s is not one of the project's sets, so this load may be refused; 'unload' a "
                   "bank first, or join them by 'with'",
                   names);
}

static void check_feed(const target_build *out, const int32_t *values, position at,
                       diagnostics *diag)
{
    if (!sampled_stream_words(sampled_of(out)))
        report_error(diag, at, "there is no ring to feed; add 'streams: {count: 1}' under '%s'",
                     target_name(out->target));
    double hertz = (double)values[SCENE_FEED_PITCH] / SCENE_ONE_HERTZ;
    if (hertz > values[SCENE_FEED_RATE] / 4.0)
        report_error(diag, at, "'feed' is %gHz, but can be a quarter of the 'rate' at most", hertz);
}

void sampled_check_scene(const target_build *out, const scene *timeline, diagnostics *diag)
{
    const sampled_build *build = sampled_of(out);
    bank_set loaded = *ELEMENT(build->sets, bank_set, 0);
    for (unsigned i = 0; i < timeline->events->len; i++) {
        const scene_event *event = ELEMENT(timeline->events, scene_event, i);
        position at = ELEMENT(timeline->origins, scene_origin, i)->at;
        if (event->op == SCENE_PLAY || event->op == SCENE_SWITCH_SONG) {
            check_play(build, event, &loaded, at, diag);
        } else if (event->op == SCENE_LOAD) {
            bank_set_add(&loaded, event->values[0]);
            check_load(build, &loaded, at, diag);
        } else if (event->op == SCENE_UNLOAD) {
            bank_set_remove(&loaded, event->values[0]);
        } else if (event->op == SCENE_FEED) {
            check_feed(out, event->values, at, diag);
        } else if ((event->op == SCENE_FADE || event->op == SCENE_SET) &&
                   event->handle >= KEYON_BUS(0) && event->values[0] != KEYON_VOLUME) {
            report_error(diag, at, "a bus has only a 'volume'");
        }
    }
}
