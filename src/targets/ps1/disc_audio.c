// `mode: xa` and `mode: cdda`: sounds that the CD drive plays by itself.
#include "base/bytes.h"
#include "codecs/xa_adpcm.h"
#include "disc/disc.h"
#include "disc/sector.h"
#include "targets/ps1/ps1.h"
#include "targets/ps1/xa_file.h"

enum {
    CD_AUDIO_RATE = 44100,
    // Silence after a track, in which the driver sees the end and stops the drive.
    RUN_OUT_SECTORS = SECTORS_PER_SECOND,
    SHORTEST_TRACK_SECTORS = 4 * SECTORS_PER_SECOND,
};

static void read_sound(sampled_build *build, sampled_sound *sound)
{
    const sound_keys *keys = sound->keys;
    sample_recipe recipe = {
        .codec = SAMPLE_PCM16, .stream = true, .rate = CD_AUDIO_RATE, .loops_by_seek = true};
    if (keys->mode.value == MODE_XA)
        recipe = (sample_recipe){.codec = SAMPLE_XA, .stream = true, .rate = XA_ADPCM_FULL_RATE};
    uint32_t chip[SAMPLED_MOST_CHIP_WORDS] = {0};
    unsigned errors = diagnostics_error_count(build->diag);
    recipe = sampled_read_recipe(build, sound, recipe, chip);
    if (keys->mode.value == MODE_CDDA && recipe.rate != CD_AUDIO_RATE)
        report_error(build->diag, keys->rate.from.at,
                     "CD audio plays at 44100, not %s; leave 'rate' out", keys->rate.from.text);
    if (GIVEN(keys->interleave_data))
        project_input_path(build->proj, keys->interleave_data.from, build->diag);
    if (diagnostics_error_count(build->diag) == errors)
        sampled_add_recordings(build, sound, recipe, chip, false);
}

static void free_track(void *track)
{
    g_bytes_unref(((disc_track *)track)->data);
    g_free(track);
}

static void set_name(disc_track *track, const char *name)
{
    g_strlcpy((char *)track->placed.name, name, sizeof track->placed.name);
}

// `listed` is its name in the disc's directory.
static void add_file(sampled_build *build, const char *name, const char *listed, GBytes *bytes)
{
    output_list_add(build->out->files, name, bytes);
    output_list_add(build->extra_preview_files, listed, g_bytes_ref(bytes));
}

static void add_audio_track(sampled_build *build, const sampled_sound *sound, disc_track *track)
{
    const sample *audio = track->audio;
    uint32_t sectors = round_up(audio->frames, KEYON_CD_AUDIO_FRAMES) / KEYON_CD_AUDIO_FRAMES;
    size_t frames =
        MAX(sectors + RUN_OUT_SECTORS, SHORTEST_TRACK_SECTORS) * (size_t)KEYON_CD_AUDIO_FRAMES;
    g_autofree int16_t *stereo = g_new0(int16_t, 2 * frames);
    for (size_t i = 0; i < 2 * audio->frames; i++)
        stereo[i] = (int16_t)read_le16(audio->data[i % audio->channels] + i / 2 * 2);
    const char *name = sampled_file_name(build, sound->declared->name, "WAV");
    g_autofree char *listed = g_strdup_printf("%.*s.DA", (int)strcspn(name, "."), name);
    add_file(build, name, listed, wav_from_pcm16(stereo, frames, 2, CD_AUDIO_RATE));
    track->placed =
        (keyon_disc_track){.stride = 1, .sectors = sectors, .sector_frames = KEYON_CD_AUDIO_FRAMES};
    set_name(track, listed);
}

static void read_interleave(sampled_build *build, const sound_keys *keys, guint variant,
                            disc_track *track)
{
    source_span data = keys->interleave_data.from;
    track->group = keys->interleave.from.text;
    track->group_at = keys->interleave.from.at;
    // A group's data goes in once; otherwise each variant has a run, and a copy, of its own.
    if (data.text && (variant == 0 || !GIVEN(keys->interleave))) {
        const char *path = project_input_path(build->proj, data, build->diag);
        track->data =
            read_input(path, (size_t)DISC_MOST_SECTORS * SECTOR_DATA_BYTES, data.at, build->diag);
        track->data_at = data.at;
    }
}

// The track for one of a sound's variants, which is added to `tracks` unless it is there.
static disc_track *track_for(sampled_build *build, GPtrArray *tracks, const sampled_sound *sound,
                             guint variant)
{
    const sample *audio =
        sampled_result(build, g_array_index(sound->uses, sampled_use, variant).encoding);
    disc_track *track = g_new0(disc_track, 1);
    track->audio = audio;
    if (audio->codec == SAMPLE_XA)
        read_interleave(build, sound->keys, variant, track);
    for (guint i = 0; i < tracks->len && !track->data; i++) {
        disc_track *earlier = tracks->pdata[i];
        if (earlier->audio == audio && g_strcmp0(earlier->group, track->group) == 0) {
            free_track(track);
            return earlier;
        }
    }
    if (audio->codec != SAMPLE_XA)
        add_audio_track(build, sound, track);
    g_ptr_array_add(tracks, track);
    return track;
}

static void add_xa_file(sampled_build *build, const GPtrArray *tracks)
{
    g_autoptr(GPtrArray) interleaved = g_ptr_array_new();
    for (guint i = 0; i < tracks->len; i++) {
        disc_track *track = tracks->pdata[i];
        if (track->audio->codec == SAMPLE_XA)
            g_ptr_array_add(interleaved, track);
    }
    if (tracks->len - interleaved->len > DISC_MOST_AUDIO_TRACKS)
        report_error(build->diag, build->proj->keys.from.at,
                     "there are %u CD audio tracks, and a disc holds %d; play some with 'mode: xa'",
                     tracks->len - interleaved->len, DISC_MOST_AUDIO_TRACKS);
    GBytes *file = interleaved->len ? xa_file_make(interleaved, build->diag) : NULL;
    if (!file)
        return;
    const char *name = sampled_file_name(build, build->proj->name, "XA");
    add_file(build, name, name, file);
    for (guint i = 0; i < interleaved->len; i++)
        set_name(interleaved->pdata[i], name);
}

static void add_track_to(sampled_build *build, sampled_sound *sound, const disc_track *track)
{
    const keyon_disc_track *placed = &track->placed;
    const sample *audio = track->audio;
    uint32_t passes = keyon_stored_passes(sound->record.passes, audio->loop_repeats);
    if (passes && !audio->loop_end)
        report_error(build->diag, sound->declared->at, "'%s' has a 'loop-count' but does not loop",
                     sound->declared->name);
    double repeats = passes ? (passes - 1.0) * (audio->frames - audio->loop_start) : 0;
    sound->seconds = MAX(sound->seconds, (audio->frames + repeats) / audio->rate);
    sound->is_endless |= audio->loop_end && !passes;
    sound->outside_bytes += (size_t)placed->sectors * SECTOR_RAW_BYTES;
    if (!sound->data->len) {
        g_string_printf(sound->summary, "%5.0f Hz %7.2f s%s%s  %s", audio->rate, sound->seconds,
                        audio->channels == 2 ? "  stereo" : "", audio->loop_end ? "  loop" : "",
                        (const char *)placed->name);
        json_object_set_new(sound->details, "disc-file", json_string((const char *)placed->name));
    }
    if (!sound->data->len && audio->codec == SAMPLE_XA) {
        g_string_append_printf(sound->summary, " file %u channel %u", placed->xa_file,
                               placed->xa_channel);
        json_object_set_new(sound->details, "xa",
                            json_pack("{sisisisisi}", "file", placed->xa_file, "channel",
                                      placed->xa_channel, "first-sector",
                                      placed->run_start + placed->xa_channel, "stride",
                                      placed->stride, "sectors", placed->sectors));
    }
    append_data(sound->data, placed, sizeof *placed);
}

static void finish(sampled_build *build)
{
    g_autoptr(GPtrArray) tracks = g_ptr_array_new_with_free_func(free_track);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new(); // a sound and then its track, for each use
    for (guint i = 0; i < build->sounds->len; i++) {
        sampled_sound *sound = build->sounds->pdata[i];
        for (guint variant = 0; sound->kind == &PS1_DISC_AUDIO && variant < sound->uses->len;
             variant++) {
            g_ptr_array_add(chosen, sound);
            g_ptr_array_add(chosen, track_for(build, tracks, sound, variant));
        }
    }
    add_xa_file(build, tracks);
    for (guint i = 0; i < chosen->len; i += 2)
        add_track_to(build, chosen->pdata[i], chosen->pdata[i + 1]);
}

const sampled_kind PS1_DISC_AUDIO = {
    .kind = KEYON_KIND_DISC,
    .sources = FROM_AUDIO,
    .modes = IN_XA | 1 << MODE_CDDA,
    .read = read_sound,
    .finish = finish,
};

void ps1_finish_disc(target_build *out, diagnostics *diag)
{
    g_autoptr(GArray) files = disc_files_among(out->files);
    if (diagnostics_error_count(diag) || !disc_check_size(files, 0, out->proj->keys.from.at, diag))
        return;
    target_add_text_file(out, ".xml", disc_mkpsxiso_project(out->proj->name, files));
}
