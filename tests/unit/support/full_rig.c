#include "support/full_rig.h"

full_rig *full_rig_new(bool is_dreamcast, const char *text, const keyon_config *config)
{
    full_rig *self = g_new0(full_rig, 1);
    rig *game = self->game =
        is_dreamcast ? rig_compile_hosted_dreamcast(text, config) : rig_compile(text, config);
    const GPtrArray *files = game->build->preview_files;
    assert_true(files->len <= G_N_ELEMENTS(self->files));
    for (guint i = 0; i < files->len; i++) {
        GBytes *bytes = ((output_file *)files->pdata[i])->bytes;
        self->files[i] = (machine_file){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    }
    self->disc = (machine_setup){.files = self->files, .file_count = files->len};
    drive_model_init(&self->drive, &game->audio, &self->disc, 150);
    keyon_stream_config streams = {.words = scene_manifest(&self->disc)->stream_words,
                                   .link = is_dreamcast ? &HOSTED_DREAMCAST_STREAM_LINK : NULL};
    streams.memory = self->stream_memory = g_new(uint32_t, streams.words);
    assert_int_equal(keyon_enable_streams(&game->audio, &streams), KEYON_OK);
    keyon_enable_songs(&game->audio, &self->songs);
    assert_int_equal(rig_load(game, 0), KEYON_OK);
    return self;
}

void full_rig_free(full_rig *self)
{
    rig_free(self->game);
    g_free(self->stream_memory);
    g_free(self);
}

keyon_engine *full_rig_engine(const full_rig *self)
{
    if (self->game->hosted)
        return &self->game->hosted->driver.engine;
    return &keyon_ps1_of_client(keyon_client_of(&self->game->audio))->engine;
}

void full_rig_render(full_rig *self, int16_t *samples, uint32_t frames, uint32_t drive_speed)
{
    if (self->game->hosted)
        hosted_dreamcast_render(self->game->hosted, samples, frames);
    else
        keyon_render(&self->game->audio, samples, frames);
    for (uint32_t left = drive_speed * frames; left;)
        left -= drive_model_advance(&self->drive, left);
}

void full_rig_tick(full_rig *self)
{
    enum { TICK_US = 4014 };
    keyon_tick(&self->game->audio, TICK_US);
    full_rig_render(self, self->heard[0], FULL_RIG_TICK_SAMPLES, 8);
}
