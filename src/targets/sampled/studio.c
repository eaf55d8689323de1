// The PlayStation's and the Dreamcast's recordings, for the studio.

#include "targets/studio.h"
#include "targets/sampled/steps.h"

static const char *const FORMATS[] = {
    [SAMPLE_SPU] = "SPU-ADPCM",  [SAMPLE_AICA] = "Yamaha ADPCM", [SAMPLE_PCM16] = "16-bit PCM",
    [SAMPLE_PCM8] = "8-bit PCM", [SAMPLE_XA] = "XA-ADPCM",
};

static void add_recordings(const sampled_build *build, const sampled_sound *sound,
                           GArray *recordings)
{
    for (unsigned i = 0; i < sound->uses->len; i++) {
        unsigned encoding = ELEMENT(sound->uses, sampled_use, i)->encoding;
        const sample_job *job = ELEMENT(build->jobs, sample_job, encoding);
        studio_recording entry = {sound->declared, &job->recipe, job->result,
                                  FORMATS[job->result->codec]};
        g_array_append_val(recordings, entry);
    }
}

void sampled_describe_for_studio(const target_build *out, studio_description *description)
{
    const sampled_build *build = sampled_of(out);
    description->memory_name = "Sound RAM";
    for (unsigned i = 0; i < build->sounds->len; i++) {
        const sampled_sound *sound = build->sounds->pdata[i];
        if (sound->record.kind != KEYON_KIND_SONG)
            add_recordings(build, sound, description->recordings);
    }
}
