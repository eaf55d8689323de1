// The PlayStation's and the Dreamcast's controls and recordings, for the studio.
#include "targets/sampled/studio.h"

#include "soundtest/common/scene_streams.h"
#include "targets/sampled/steps.h"

// clang-format off
#define FADE(key, property, scale) \
    {"fade-" key, "fade", NULL, {.op = SCENE_FADE, .values = {property}}, \
     {{key, 1, scale, 0, 0}, {"over", 2, 1, 0, 0}}}

static const studio_action ACTIONS[] = {
    {"play", "play", NULL, {.op = SCENE_PLAY, .values = {[SCENE_PLAY_FLAGS] = SCENE_FETCH_BANK}},
     {{"volume", SCENE_PLAY_VOLUME, KEYON_UNITY, -KEYON_UNITY, 0},
      {"pan", SCENE_PLAY_PAN, KEYON_RIGHT, 0, 0},
      {"pitch", SCENE_PLAY_PITCH, 1, 0, 0}}},
    {"stop", "stop", NULL, {.op = SCENE_STOP}, {{"over", 0, 1, 0, 0}}},
    {"stop-all", "stop", "all", {.op = SCENE_STOP, .subject = KEYON_BUS_MASTER}, {{0}}},
    FADE("volume", KEYON_VOLUME, KEYON_UNITY),
    FADE("pan", KEYON_PAN, KEYON_RIGHT),
    FADE("pitch", KEYON_PITCH, 1),
    {"dry", "set", NULL, {.op = SCENE_FADE, .values = {KEYON_SEND}}, {{0}}},
    {"bus-volume", "bus-volume", NULL, {.op = SCENE_BUS_VOLUME},
     {{"volume", 0, KEYON_UNITY, 0, 0}}},
    {"mute", "mute", NULL, {.op = SCENE_MUTE, .values = {true}}, {{0}}},
    {"unmute", "unmute", NULL, {.op = SCENE_MUTE}, {{0}}},
    {"load", "load", NULL, {.op = SCENE_LOAD}, {{0}}},
    {"unload", "unload", NULL, {.op = SCENE_UNLOAD}, {{0}}},
    {"drive-busy", "drive-busy", NULL, {.op = SCENE_DRIVE_BUSY}, {{"drive-busy", 0, 1, 0, 0}}},
};
// clang-format on

static const char *const FORMATS[] = {
    [SAMPLE_SPU] = "SPU-ADPCM",  [SAMPLE_AICA] = "Yamaha ADPCM", [SAMPLE_PCM16] = "16-bit PCM",
    [SAMPLE_PCM8] = "8-bit PCM", [SAMPLE_XA] = "XA-ADPCM",
};

static void add_recordings(const sampled_build *build, const sampled_sound *sound,
                           GArray *recordings)
{
    for (unsigned i = 0; i < sound->uses->len; i++) {
        unsigned source = ELEMENT(sound->uses, sampled_use, i)->source;
        const sample_job *job = ELEMENT(build->jobs, sample_job, source);
        studio_recording entry = {sound->declared, &job->recipe, job->result,
                                  FORMATS[job->result->codec]};
        g_array_append_val(recordings, entry);
    }
}

void sampled_describe_for_studio(const target_build *out, studio_description *description)
{
    const sampled_build *build = sampled_of(out);
    description->memory_name = "Sound RAM";
    g_array_append_vals(description->actions, ACTIONS, G_N_ELEMENTS(ACTIONS));
    for (unsigned i = 0; i < build->buses->len; i++) {
        studio_subject bus = {ELEMENT(build->buses, sampled_bus, i)->name, KEYON_BUS(i)};
        g_array_append_val(description->buses, bus);
    }
    for (unsigned i = 0; i < build->banks->len; i++) {
        studio_subject bank = {ELEMENT(build->banks, sampled_bank, i)->name, i};
        g_array_append_val(description->banks, bank);
    }
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (sound->record.kind != KEYON_KIND_SONG)
            add_recordings(build, sound, description->recordings);
    }
}
