// A song's keys and files.
#include "targets/sampled/song/kind.h"

#include "music/importers.h"
#include "music/soundfont.h"

static const importer *importer_of(const node *file)
{
    return file ? importer_for_path(file->text) : NULL;
}

static bool claims(const node *keys)
{
    return importer_of(node_get(keys, "file"));
}

static void song_free(void *data)
{
    compiled_song *song = data;
    slot_plan_clear(&song->plan);
    score_free(song->music);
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
    waveform_pool_free(all->pool);
    g_free(all);
}

static song_collection *collection_of(sampled_build *build)
{
    if (!songs_of(build)) {
        song_collection *all = g_new(song_collection, 1);
        all->songs = g_ptr_array_new_with_free_func(song_free);
        all->fonts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, font_free);
        all->pool = waveform_pool_new();
        build->kind_state[KEYON_KIND_SONG] = all;
    }
    return songs_of(build);
}

static soundfont *read_font(sampled_build *build, const sampled_sound *sound)
{
    const node *name = node_get(sound->keys, "soundfont");
    if (!name)
        name = node_get(build->proj->root, "soundfont");
    if (!name) {
        report_error(build->diag, node_get(sound->keys, "file")->at,
                     "'%s' is a MIDI file, so it needs a 'soundfont'; name an .sf2 file here or "
                     "at the top of the project",
                     sound->declared->name);
        return NULL;
    }
    const char *path = project_input_path(build->proj, name, build->diag);
    GHashTable *fonts = songs_of(build)->fonts;
    if (path && !g_hash_table_contains(fonts, path))
        g_hash_table_insert(fonts, (void *)path, soundfont_load(path, build->diag));
    return path ? g_hash_table_lookup(fonts, path) : NULL;
}

static score *read_score(sampled_build *build, const sampled_sound *sound, const node *file,
                         bool wants_loop)
{
    waveform_pool *pool = collection_of(build)->pool;
    const char *path = project_input_path(build->proj, file, build->diag);
    soundfont *font = importer_of(file)->needs_soundfont ? read_font(build, sound) : NULL;
    if (!path)
        return NULL;
    import_request request = {path, wants_loop, font, pool, build->diag};
    g_autoptr(score) music = importer_of(file)->read(&request);
    if (music && !music->notes->len) {
        report_error(build->diag, WHOLE_FILE(path),
                     "the song has no notes that can be heard; check its tracks and volumes");
        return NULL;
    }
    return g_steal_pointer(&music);
}

static void check_keys(const sampled_build *build, const sampled_sound *sound,
                       const importer *format)
{
    const char *const *for_songs =
        WORDS("file", "soundfont", "voices", "loop", "loop-count", "bus", "priority", "limit",
              "steal", "volume", "pan", "pitch", "vary", "reverb", "direct", "rate", "format",
              "effort", "compensate");
    for (unsigned i = 0; i < sound->keys->count; i++) {
        const node *key = sound->keys->keys[i];
        bool is_idle_font = !format->needs_soundfont && node_is_text(key, "soundfont");
        bool is_resident =
            node_is_text(key, "mode") && node_is_text(sound->keys->items[i], "resident");
        if (is_idle_font || !(is_resident || g_strv_contains(for_songs, key->text)))
            report_error(build->diag, key->at, "'%s' does not apply to %s; remove it", key->text,
                         format->noun);
    }
}

static void read_loop(const sampled_build *build, compiled_song *song)
{
    sampled_sound *sound = song->sound;
    sample_loop_kind kind = song->recipe.loop.kind;
    song->recipe.loop = (sample_loop){0};
    if (kind > SAMPLE_LOOP_ALWAYS)
        report_error(build->diag, node_get(sound->keys, "loop")->at,
                     "a song's 'loop' is true or false, with no points and no 'auto'; "
                     "mark the loop in the song itself");
    if (kind == SAMPLE_LOOP_NONE && sound->record.passes)
        report_error(build->diag, sound->declared->at, "'%s' has a 'loop-count' but does not loop",
                     sound->declared->name);
    if (kind == SAMPLE_LOOP_NONE || (kind == SAMPLE_LOOP_OWN && !song->music->has_loop))
        sound->record.passes = 1;
    if (sound->record.passes != 1 && song->music->has_ragged_loop)
        report_warning(build->diag, song->file->at,
                       "'%s' ends at %.3f s, in the middle of a bar, so its loop will stumble; "
                       "put a 'loopEnd' marker where it should go back",
                       sound->declared->name, score_seconds(song->music, song->music->length));
}

static void read_song(sampled_build *build, sampled_sound *sound)
{
    compiled_song song = {.sound = sound, .file = node_get(sound->keys, "file")};
    check_keys(build, sound, importer_of(song.file));
    song.recipe = sampled_read_recipe(build, sound, (sample_recipe){.codec = build->machine->codec},
                                      song.chip);
    song.recipe.restart_frames = 0; // notes always play in place, from the start
    if (!node_get(sound->keys, "reverb") && build->project.reverb_bytes)
        sound->record.send = KEYON_UNITY; // which leaves it to each note
    song.music = read_score(build, sound, song.file, song.recipe.loop.kind == SAMPLE_LOOP_ALWAYS);
    if (!song.music)
        return;
    read_loop(build, &song);
    g_ptr_array_add(songs_of(build)->songs, g_memdup2(&song, sizeof song));
}

static void check_other_sounds(const sampled_build *build)
{
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        for (const char *const *name = WORDS("soundfont", "voices"); *name; name++) {
            const node *key = node_get_key(sound->keys, *name);
            if (key && sound->kind != &SAMPLED_SONG)
                report_error(build->diag, key->at,
                             "'%s' is for songs, and '%s' is not one .mid or .mod file", *name,
                             sound->declared->name);
        }
    }
}

static void plan(sampled_build *build)
{
    check_other_sounds(build);
    if (songs_of(build))
        songs_compile(build);
}

const sampled_kind SAMPLED_SONG = {
    .kind = KEYON_KIND_SONG,
    .claims = claims,
    .read = read_song,
    .plan = plan,
    .finish = songs_describe,
    .write_header = songs_write_header,
    .write_budget = songs_write_budget,
    .free_state = collection_free,
};
