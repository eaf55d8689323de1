#include "targets/dreamcast/dreamcast.h"

#include "base/bytes.h"
#include "dreamcast/bus.h"
#include "dreamcast/format.h"
#include "preview/dreamcast_disc.h"
#include "soundtest/check/dreamcast/checks.h"
#include "targets/sampled/song/kind.h"

static bool has_sound_of_kind(const sampled_build *build, keyon_kind wanted)
{
    for (unsigned i = 0; i < build->out->model->sound_count; i++) {
        const sampled_kind *kind = sampled_kind_of(build->machine, build->out->model->sounds[i]);
        if (kind && kind->kind == wanted)
            return true;
    }
    return false;
}

// Songs have the lower voices, and by default three quarters of them.
static void split_voices(sampled_build *build, const whole_key *given)
{
    keyon_voice_range *songs = &build->project.pools[KEYON_POOL_SONGS];
    keyon_voice_range *effects = &build->project.pools[KEYON_POOL_EFFECTS];
    bool is_shared = GIVEN(*given) ? given->value == 0 : !has_sound_of_kind(build, KEYON_KIND_SONG);
    if (is_shared)
        return;
    int count = key_within(given, 1, (int)songs->count - 1, (int)songs->count * 3 / 4, build->diag);
    if (count == 0)
        return;
    songs->count = (uint32_t)count;
    effects->first += (uint32_t)count;
    effects->count -= (uint32_t)count;
}

// A ring holds at least a thousand frames, which is five ticks at normal speed.
static uint32_t ring_bytes_for(const sampled_build *build)
{
    bool may_play_pcm = GIVEN(build->out->model->settings.streams);
    for (unsigned i = 0; i < build->jobs->len; i++)
        may_play_pcm |= g_array_index(build->jobs, sample_job, i).recipe.codec != SAMPLE_AICA;
    may_play_pcm |= has_sound_of_kind(build, KEYON_KIND_STREAM);
    return KEYON_AICA_SMALLEST_RING * (may_play_pcm ? 2 : 1);
}

static void read_settings(sampled_build *build, const machine_keys *settings)
{
    split_voices(build, &settings->song_voices);
    append_zeros(build->chip_words, sizeof(keyon_aica_project));

    dreamcast_effects effects = dreamcast_effects_read(settings, build->diag);
    build->has_reverb = effects.reverb.size > 0;
    uint32_t bytes = dreamcast_effects_ring_bytes(&effects);
    if (bytes == 0)
        return;
    uint32_t address = sampled_reserve(build, "reverb", "DSP delays", bytes, settings->from.at);
    build->project.reverb_silence = AICA_DSP_SILENCE << 16 | AICA_DSP_SILENCE;
    g_autoptr(GArray) writes = dreamcast_effects_writes(&effects, address);
    append_data(build->chip_words, writes->data, 4 * (size_t)writes->len);
}

static void reserve_rings(sampled_build *build)
{
    uint32_t bytes = ring_bytes_for(build);
    uint32_t count = build->project.pools[KEYON_POOL_EFFECTS].count;
    uint32_t address =
        sampled_reserve(build, "driver", "voice rings", count * bytes, build->proj->keys.from.at);
    memcpy(build->chip_words->data, &(keyon_aica_project){address, bytes},
           sizeof(keyon_aica_project));
}

static void add_files(sampled_build *build)
{
    if (build->out->model->settings.osb.value)
        dreamcast_export_osb(build);
    dreamcast_add_arm_program(build);
}

static const sampled_kind *const KINDS[] = {
    &SAMPLED_SONG,
    &SAMPLED_STREAM,
    &SAMPLED_RESIDENT,
    NULL,
};

static const sampled_machine AICA = {
    .target = KEYON_TARGET_DREAMCAST,
    .ram_bytes = AICA_RAM_BYTES,
    .first_free = KEYON_AICA_TABLES,
    .reserved_name = "ARM program",
    .keeps_tables_in_sound_ram = true,
    .voice_count = AICA_CHANNELS,
    .chip_words = KEYON_WORDS_OF(keyon_aica_sample),
    .codec = SAMPLE_AICA,
    // Its PCM is up to three and a half times the size of the PlayStation's ADPCM.
    .streams = {128 * 1024, 64 * 1024, 64 * 1024, DREAMCAST_DISC_SECTORS_PER_SECOND,
                .needs_decoder_state = true},
    .songs = &DREAMCAST_SONG_CHIP,
    .kinds = KINDS,
    .read_settings = read_settings,
    .read_voice = dreamcast_read_voice,
    .append_channel = dreamcast_append_channel,
    .finish_sample = dreamcast_finish_sample,
    .plan = reserve_rings,
    .finish = add_files,
};

static void build(target_build *out, diagnostics *diag)
{
    sampled_begin_build(out, &AICA, diag);
}

static const char *register_name(uint32_t address)
{
    static const char *const OF_CHANNEL[AICA_CHANNEL_REGISTERS] = {
        "control",  "address",  "loop-start", "loop-end", "envelope-rates", "envelope-release",
        "pitch",    "lfo",      "send",       "direct",   "level",          "cutoff-0",
        "cutoff-1", "cutoff-2", "cutoff-3",   "cutoff-4", "filter-attack",  "filter-release"};
    static const struct {
        uint32_t first;
        const char *name;
    } SHARED[] = {{AICA_DSP_TEMP, "dsp-word"},      {AICA_DSP_PROGRAM, "dsp-step"},
                  {AICA_DSP_OFFSETS, "dsp-offset"}, {AICA_DSP_COEFFICIENTS, "dsp-coefficient"},
                  {AICA_TIMER_A + 4, NULL},         {AICA_TIMER_A, "timer"},
                  {AICA_DSP_RING + 4, NULL},        {AICA_DSP_RING, "dsp-ring"},
                  {AICA_MASTER, "master"},          {AICA_RETURNS, "dsp-return"}};
    if (address < KEYON_AICA_ARM_REGISTERS)
        return "ticks-done";
    uint32_t offset = address & 0xFFFF, index = offset % AICA_CHANNEL_STRIDE / 4;
    for (size_t i = 0; i < G_N_ELEMENTS(SHARED); i++) {
        if (offset >= SHARED[i].first)
            return SHARED[i].name;
    }
    return index < AICA_CHANNEL_REGISTERS ? OF_CHANNEL[index] : NULL;
}

const target DREAMCAST_TARGET = {
    .id = MACHINE_DREAMCAST,
    .build = build,
    .finish_build = sampled_finish_build,
    .scene_features = SCENE_C_RUNTIME | SCENE_ROUTING,
    .add_scene_names = sampled_add_scene_names,
    .check_scene = sampled_check_scene,
    .machine = &DREAMCAST_MACHINE,
    .register_name = register_name,
    .describe_for_studio = sampled_describe_for_studio,
    .soundtest_extensions = WORDS(".elf", ".bin"),
    .soundtest = dreamcast_soundtest,
    .checks = &DREAMCAST_CHECKS,
    .self_check = dreamcast_self_check,
};
