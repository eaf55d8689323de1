#include "support/runtime_rig.h"

#include "audio/clip.h"
#include "targets/dreamcast/dreamcast.h"
#include "targets/ps1/ps1.h"

#include <glib/gstdio.h>
#include <math.h>

static void write_sine(const char *directory, const char *name, double hertz, size_t frames,
                       int channels)
{
    g_autoptr(clip) sine = clip_new(frames, channels, MACHINE_RATE);
    for (size_t i = 0; i < frames * channels; i++) {
        size_t frame = i / channels;
        sine->samples[i] = (float)(0.9 * sin(2 * G_PI * hertz * (double)frame / MACHINE_RATE));
    }
    g_autoptr(GBytes) wav = clip_to_wav(sine);
    g_autofree char *path = g_build_filename(directory, name, NULL);
    assert_true(g_file_set_contents_full(path, g_bytes_get_data(wav, NULL),
                                         (gssize)g_bytes_get_size(wav), 0, 0666, NULL));
}

static void remove_directory(const char *directory)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_unlink(path);
    }
    g_rmdir(directory);
}

static rig *compile_for(const target *machine, const char *project_text, const keyon_config *config)
{
    g_autofree char *directory = g_dir_make_tmp(NULL, NULL);
    write_sine(directory, "hum.wav", 60, MACHINE_RATE, 1);
    write_sine(directory, "sine.wav", 600, MACHINE_RATE, 1);
    write_sine(directory, "tone.wav", 441, MACHINE_RATE / 10, 1);
    write_sine(directory, "blip.wav", 441, MACHINE_RATE / 500, 1);
    write_sine(directory, "pair.wav", 441, MACHINE_RATE / 10, 2);
    g_autofree char *path = g_build_filename(directory, "keyon.yaml", NULL);
    g_autofree char *text = g_strconcat("keyon: 1\neffort: fast\ntargets: [", target_name(machine),
                                        "]\n", project_text, NULL);
    assert_true(g_file_set_contents_full(path, text, -1, 0, 0666, NULL));

    rig *game = g_new0(rig, 1);
    g_autoptr(diagnostics) diag = diagnostics_new();
    game->proj = project_load(path, diag);
    game->build = game->proj ? target_build_project(machine, game->proj, diag) : NULL;
    remove_directory(directory);
    assert_nothing_reported(diag);

    game->left = g_array_new(false, false, sizeof(int16_t));
    game->right = g_array_new(false, false, sizeof(int16_t));
    keyon_config with_tables = config ? *config : (keyon_config){0};
    with_tables.tables = game->tables;
    with_tables.table_words = with_tables.table_words ? with_tables.table_words : RIG_TABLE_WORDS;
    assert_int_equal(keyon_init(&game->audio, &with_tables), KEYON_OK);
    return game;
}

rig *rig_compile(const char *project_text, const keyon_config *config)
{
    return compile_for(&PS1_TARGET, project_text, config);
}

static rig *with_first_bank(rig *game)
{
    assert_int_equal(rig_load(game, 0), KEYON_OK);
    if (game->dreamcast)
        dreamcast_board_begin(game->dreamcast);
    rig_run(game, 1);
    return game;
}

rig *rig_new(const char *project_text)
{
    return with_first_bank(rig_compile(project_text, NULL));
}

rig *rig_compile_dreamcast(const char *project_text, const keyon_config *config)
{
    dreamcast_board *board = g_new(dreamcast_board, 1);
    dreamcast_board_reset(board, AICA_AS_CONSOLE);
    keyon_config linked = config ? *config : (keyon_config){0};
    linked.link = &KEYON_DREAMCAST_LINK;
    linked.link_context = board;
    rig *game = compile_for(&DREAMCAST_TARGET, project_text, &linked);
    game->dreamcast = board;
    return game;
}

rig *rig_compile_hosted_dreamcast(const char *project_text, const keyon_config *config)
{
    hosted_dreamcast *board = g_new(hosted_dreamcast, 1);
    hosted_dreamcast_reset(board);
    keyon_config linked = *config;
    linked.link = &HOSTED_DREAMCAST_LINK;
    linked.link_context = board;
    rig *game = compile_for(&DREAMCAST_TARGET, project_text, &linked);
    game->hosted = board;
    return game;
}

rig *rig_new_dreamcast(const char *project_text)
{
    return with_first_bank(rig_compile_dreamcast(project_text, NULL));
}

void rig_free(rig *game)
{
    g_free(game->dreamcast);
    g_free(game->hosted);
    target_build_free(game->build);
    project_free(game->proj);
    g_array_unref(game->left);
    g_array_unref(game->right);
    g_free(game);
}

GBytes *rig_bank(rig *game, unsigned bank)
{
    return ((output_file *)game->build->preview_files->pdata[1 + bank])->bytes;
}

keyon_result rig_load(rig *game, unsigned bank)
{
    GBytes *bytes = rig_bank(game, bank);
    return keyon_load_bank(&game->audio, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

void rig_run(rig *game, unsigned frames)
{
    int16_t samples[RIG_FRAME_SAMPLES][2];
    while (frames--) {
        keyon_tick(&game->audio, RIG_FRAME_US);
        if (game->dreamcast)
            dreamcast_board_render(game->dreamcast, samples[0], RIG_FRAME_SAMPLES);
        else if (game->hosted)
            hosted_dreamcast_render(game->hosted, samples[0], RIG_FRAME_SAMPLES);
        else
            keyon_render(&game->audio, samples[0], RIG_FRAME_SAMPLES);
        for (unsigned i = 0; i < RIG_FRAME_SAMPLES; i++) {
            g_array_append_val(game->left, samples[i][0]);
            g_array_append_val(game->right, samples[i][1]);
        }
    }
}

keyon_state rig_state(rig *game, keyon_handle handle)
{
    return keyon_get_status(&game->audio, handle, NULL);
}

keyon_status rig_status(rig *game, keyon_handle handle)
{
    keyon_status status;
    keyon_get_status(&game->audio, handle, &status);
    return status;
}

keyon_counters rig_counters(rig *game)
{
    keyon_counters counters;
    keyon_get_counters(&game->audio, &counters);
    return counters;
}

uint16_t rig_voice_register(rig *game, unsigned voice, unsigned offset)
{
    return spu_chip_read(&desktop_board(&game->audio)->chip,
                         voice * KEYON_SPU_VOICE_STRIDE + offset);
}

keyon_handle rig_play_at_priority(rig *game, uint32_t sound, int32_t priority)
{
    keyon_play_options options = KEYON_PLAY_DEFAULTS;
    options.priority = priority;
    return keyon_play(&game->audio, sound, &options);
}

int rig_peak(const rig *game, unsigned frames)
{
    int peak = 0;
    for (unsigned i = game->left->len - frames * RIG_FRAME_SAMPLES; i < game->left->len; i++)
        peak = MAX(peak, ABS(g_array_index(game->left, int16_t, i)));
    return peak;
}

int rig_steepest_step(const rig *game, unsigned frames)
{
    const int16_t *samples = (const int16_t *)game->left->data;
    int steepest = 0;
    for (unsigned i = game->left->len - frames * RIG_FRAME_SAMPLES + 1; i < game->left->len; i++)
        steepest = MAX(steepest, ABS(samples[i] - samples[i - 1]));
    return steepest;
}
