#include "targets/ps1/ps1.h"

#include "common/stream_format.h"
#include "ps1/format.h"
#include "soundtest/check/ps1/checks.h"
#include "targets/sampled/song/kind.h"

static void read_voice(sampled_build *build, sampled_sound *sound, sample_recipe *recipe,
                       uint32_t *chip)
{
    (void)recipe;
    ((keyon_ps1_sample *)chip)->adsr = sound->vab.shape.spu.is_given
                                           ? sound->vab.shape.spu.adsr
                                           : ps1_read_adsr(sound->keys, build->diag);
}

static const sampled_kind *const KINDS[] = {
    &SAMPLED_SONG, &PS1_DISC_AUDIO, &SAMPLED_STREAM, &SAMPLED_RESIDENT, NULL,
};

static const sampled_machine SPU = {
    .target = KEYON_TARGET_PS1,
    .ram_bytes = KEYON_SPU_RAM_BYTES,
    .first_free = KEYON_PS1_FIRST_FREE,
    .reserved_name = "SPU captures, silent blocks",
    .voice_count = KEYON_SPU_VOICES,
    .chip_words = KEYON_WORDS_OF(keyon_ps1_sample),
    .codec = SAMPLE_SPU,
    .streams = {64 * 1024, KEYON_LEAST_RING_BYTES, KEYON_LEAST_STREAM_MAIN_RAM,
                PS1_DISC_SECTORS_PER_SECOND, .has_costly_uploads = true},
    .songs = &PS1_SONG_CHIP,
    .kinds = KINDS,
    .read_settings = ps1_read_reverb,
    .read_voice = read_voice,
};

static void build(target_build *out, diagnostics *diag)
{
    sampled_begin_build(out, &SPU, diag);
}

static void finish_build(target_build *out)
{
    sampled_finish_build(out);
    ps1_finish_disc(out, sampled_of(out)->diag);
}

static const char *register_name(uint32_t address)
{
    static const char *const OF_VOICE[] = {"volume-left", "volume-right", "pitch",    "start",
                                           "adsr-low",    "adsr-high",    "envelope", "repeat"};
    static const char *const OF_CHIP[] = {
        "main-left",     "main-right",  "reverb-left",   "reverb-right",   "key-on-low",
        "key-on-high",   "key-off-low", "key-off-high",  "modulate-low",   "modulate-high",
        "noise-low",     "noise-high",  "reverb-on-low", "reverb-on-high", "ended-low",
        "ended-high",    NULL,          "reverb-base",   "irq-address",    "transfer-address",
        "transfer-fifo", "control",     "transfer-type", "status",         "cd-left",
        "cd-right"};
    uint32_t offset = address % 0x400, index = (offset - KEYON_SPU_MAIN_LEFT) / 2;
    if (offset < KEYON_SPU_MAIN_LEFT)
        return OF_VOICE[offset % KEYON_SPU_VOICE_STRIDE / 2];
    if (offset >= KEYON_SPU_REVERB_SETTINGS)
        return "reverb-setting";
    return index < G_N_ELEMENTS(OF_CHIP) ? OF_CHIP[index] : NULL;
}

const target PS1_TARGET = {
    .id = MACHINE_PS1,
    .build = build,
    .finish_build = finish_build,
    .scene_features = SCENE_C_RUNTIME | SCENE_DISC_AUDIO,
    .add_scene_names = sampled_add_scene_names,
    .check_scene = sampled_check_scene,
    .machine = &PS1_MACHINE,
    .register_name = register_name,
    .describe_for_studio = sampled_describe_for_studio,
    .soundtest_extensions = WORDS(".exe", ".cue"),
    .soundtest = ps1_soundtest,
    .checks = &PS1_CHECKS,
    .self_check = ps1_self_check,
};
