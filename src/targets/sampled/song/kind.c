// A song's keys and files.
#include "targets/sampled/song/kind.h"

#include "music/soundfont.h"
#include "music/vab.h"

static void song_free(void *data)
{
    compiled_song *song = data;
    g_clear_pointer(&song->plan.notes, g_array_unref);
    score_free(song->music);
    sample_pool_free(song->pool);
    g_free(song);
}

static void font_free(void *font)
{
    if (font)
        soundfont_free(font);
}

static void collection_free(void *state)
{
    song_collection *all = state;
    g_ptr_array_unref(all->songs);
    g_hash_table_unref(all->fonts);
    g_free(all);
}

static song_collection *collection_of(sampled_build *build)
{
    if (!songs_of(build)) {
        song_collection *all = g_new(song_collection, 1);
        all->songs = g_ptr_array_new_with_free_func(song_free);
        all->fonts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, font_free);
        build->kind_state[KEYON_KIND_SONG] = all;
    }
    return songs_of(build);
}

static soundfont *read_font(sampled_build *build, source_span name)
{
    const char *path = project_input_path(build->proj, name, build->diag);
    GHashTable *fonts = collection_of(build)->fonts;
    if (path && !g_hash_table_contains(fonts, path))
        g_hash_table_insert(fonts, (void *)path, soundfont_load(path, build->diag));
    return path ? g_hash_table_lookup(fonts, path) : NULL;
}

static void report_no_instruments(const sampled_build *build, const compiled_song *song)
{
    bool is_seq = song->sound->model->format->prefers_vab;
    report_error(build->diag, song->at,
                 is_seq
                     ? "'%s' is a SEQ, so it needs a 'vab'; name a .vab or .vh file here or at "
                       "the top of the project"
                     : "'%s' is a MIDI file, so it needs a 'soundfont'; name an .sf2 or .sf3 file "
                       "here or at the top of the project",
                 song->sound->declared->name);
}

// Sets the request's font, or else returns its VAB. A SEQ that is given neither takes the VAB of
// its own name.
static vab *read_instruments(sampled_build *build, const compiled_song *song,
                             import_request *request)
{
    const sound_keys *keys = song->sound->keys;
    if (GIVEN(keys->soundfont) && GIVEN(keys->vab)) {
        report_no_effect(build->diag, true, keys->vab.from, "a song that has its own 'soundfont'",
                         "remove one of them");
        return NULL;
    }
    if (GIVEN(keys->soundfont) && !path_is_vab(keys->soundfont.from.text)) {
        request->font = read_font(build, keys->soundfont.from);
        return NULL;
    }
    source_span name = GIVEN(keys->vab) ? keys->vab.from : keys->soundfont.from;
    bool looks_beside = !name.text && request->path && song->sound->model->format->prefers_vab;
    g_autofree char *beside = looks_beside ? vab_path_beside(request->path) : NULL;
    const char *path = name.text ? project_input_path(build->proj, name, build->diag) : beside;
    if (!name.text && !beside)
        report_no_instruments(build, song);
    return path ? project_load_vab(build->proj, path, build->diag) : NULL;
}

static score *read_score(sampled_build *build, const compiled_song *song)
{
    const machine_sound *model = song->sound->model;
    import_request request;
    bool is_there = project_score_request(build->proj, model, &request, build->diag);
    request.wants_loop = song->recipe.loop.kind == SAMPLE_LOOP_ALWAYS;
    request.plays_samples = true;
    request.most_frames = build->machine->songs->most_frames;
    request.pool = song->pool;
    g_autoptr(vab) bank =
        model->format->needs_soundfont ? read_instruments(build, song, &request) : NULL;
    request.vab = bank;
    return is_there ? score_import(model->format, &request) : NULL;
}

static void move_loop(score *music, const loop_keys *keys, diagnostics *diag)
{
    static const double ROUNDING_SECONDS = 0.01;
    double seconds = score_seconds(music, music->length);
    if (GIVEN(keys->end) && keys->end.value.amount > seconds + ROUNDING_SECONDS)
        report_warning(diag, keys->end.from.at,
                       "the song ends at %.3f s, so its loop does too; for a rest before it "
                       "repeats, lengthen the song",
                       seconds);
    if (GIVEN(keys->start) || GIVEN(keys->kind))
        music->loop_start = score_tick_at(music, keys->start.value.amount);
    if (GIVEN(keys->end))
        music->loop_end = MIN(score_tick_at(music, keys->end.value.amount), music->length);
    else if (GIVEN(keys->kind) || music->loop_end <= music->loop_start)
        music->loop_end = music->length;
    music->has_ragged_loop = false;
    for (unsigned i = 0; i < music->notes->len; i++) {
        uint32_t start = score_note_at(music, i)->start;
        if (start >= music->loop_start && start < music->loop_end)
            return;
    }
    report_error(diag, keys->from.at, "no note starts within this loop; start it earlier");
}

static void read_loop(const sampled_build *build, compiled_song *song)
{
    sampled_sound *sound = song->sound;
    sample_loop_kind kind = song->recipe.loop.kind;
    song->recipe.loop = (sample_loop){0};
    const loop_keys *keys = &sound->keys->loop;
    if (kind == SAMPLE_LOOP_AUTO || keys->start.value.is_counted || keys->end.value.is_counted)
        report_no_effect(build->diag, true, keys->from, "a song, with 'auto' or in samples",
                         "give its points as times, or mark the loop in the song itself");
    else if (kind == SAMPLE_LOOP_WHOLE || kind == SAMPLE_LOOP_POINTS)
        move_loop(song->music, keys, build->diag);
    if (kind == SAMPLE_LOOP_NONE && sound->record.passes)
        report_error(build->diag, sound->declared->at, "'%s' has a 'loop-count' but does not loop",
                     sound->declared->name);
    if (kind == SAMPLE_LOOP_NONE || (kind == SAMPLE_LOOP_OWN && !song->music->has_loop))
        sound->record.passes = 1;
    if (sound->record.passes != 1 && song->music->has_ragged_loop)
        report_warning(build->diag, song->at,
                       "'%s' ends at %.3f s, in the middle of a bar, so its loop will stumble; "
                       "put a 'loopEnd' marker where it should go back",
                       sound->declared->name, score_seconds(song->music, song->music->length));
}

static void read_song(sampled_build *build, sampled_sound *sound)
{
    bool is_file = sound->model->source != FROM_NOTES;
    compiled_song song = {sound,
                          .at = is_file ? sound->keys->file.from.at : sound->keys->notes.from.at};
    song.recipe = sampled_read_recipe(build, sound, (sample_recipe){.codec = build->machine->codec},
                                      song.chip);
    song.recipe.restart_frames = 0; // notes always play in place, from the start
    if (!GIVEN(sound->keys->reverb) && build->project.reverb_bytes)
        sound->record.send = KEYON_UNITY; // which leaves it to each note
    song.pool = sample_pool_new();
    song.music = read_score(build, &song);
    if (!song.music) {
        sample_pool_free(song.pool);
        return;
    }
    read_loop(build, &song);
    g_ptr_array_add(collection_of(build)->songs, g_memdup2(&song, sizeof song));
}

const sampled_kind SAMPLED_SONG = {
    .kind = KEYON_KIND_SONG,
    .sources = FROM_SCORE,
    .modes = IN_RESIDENT,
    .read = read_song,
    .plan = songs_compile,
    .finish = songs_describe,
    .write_header = songs_write_header,
    .write_budget = songs_write_budget,
    .free_state = collection_free,
};
