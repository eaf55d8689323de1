// A target's build, as the page reads it.
#include "studio/parts.h"

#include <math.h>

static json_t *describe_recording(const studio_recording *entry, json_t *source_blob)
{
    const sample *encoded = entry->encoded;
    g_autofree char *file = entry->recipe->path ? g_path_get_basename(entry->recipe->path) : NULL;
    json_t *source = json_pack("{s:o, s:f, s:i}", "blob", source_blob, "rate", encoded->shape.rate,
                               "statedRate", studio_source_stated_rate(encoded));
    return json_pack(
        "{s:o*, s:s, s:f, s:i, s:I, s:I, s:I, s:o*, s:o}", "file",
        file ? studio_json_text(file) : NULL, "format", entry->format, "rate", encoded->rate,
        "channels", encoded->channels, "frames", (json_int_t)encoded->frames, "loopStart",
        (json_int_t)encoded->loop_start, "loopEnd", (json_int_t)encoded->loop_end, "snr",
        isfinite(encoded->snr_db) ? json_real(encoded->snr_db) : NULL, "source", source);
}

// In the project's order, with null for a sound that the machine lacks.
static json_t *describe_sounds(const target_build *build)
{
    static const char *const SHOWN[] = {"bytes", "disc-bytes", "seconds", "endless",
                                        "bus",   "priority",   "banks"};
    json_t *sounds = json_array();
    for (unsigned i = 0; i < build->proj->sound_count; i++) {
        const json_t *reported =
            json_object_get(json_object_get(build->report, "sounds"), build->proj->sounds[i].name);
        json_t *sound = reported ? json_pack("{s:[]}", "recordings") : json_null();
        for (size_t key = 0; reported && key < G_N_ELEMENTS(SHOWN); key++)
            json_object_set(sound, SHOWN[key], json_object_get(reported, SHOWN[key]));
        json_array_append_new(sounds, sound);
    }
    return sounds;
}

static json_t *describe_files(const GPtrArray *files, studio_blobs *blobs)
{
    json_t *names = json_array();
    for (unsigned i = 0; i < files->len; i++)
        json_array_append_new(names,
                              studio_blobs_add(blobs, ((output_file *)files->pdata[i])->bytes));
    return names;
}

json_t *studio_describe_target(const target_build *build, double source_seconds,
                               studio_blobs *blobs, diagnostics *diag)
{
    g_autoptr(GArray) recordings = g_array_new(false, false, sizeof(studio_recording));
    studio_description description = {.recordings = recordings};
    build->target->describe_for_studio(build, &description);
    g_autoptr(GPtrArray) sources = studio_sources_make(recordings, source_seconds, diag);
    if (!sources)
        return NULL;

    json_t *sounds = describe_sounds(build);
    for (unsigned i = 0; i < recordings->len; i++) {
        const studio_recording *entry = &g_array_index(recordings, studio_recording, i);
        json_t *list = json_object_get(json_array_get(sounds, entry->sound->index), "recordings");
        json_array_append_new(
            list, describe_recording(entry, studio_blobs_add(blobs, sources->pdata[i])));
    }
    return json_pack("{s:s, s:s, s:o, s:s, s:i, s:O, s:O*, s:f, s:i, s:o, s:o}", "name",
                     target_name(build->target), "title", MACHINE_TITLES[build->target->id],
                     "files", describe_files(build->preview_files, blobs), "memoryName",
                     description.memory_name, "memoryOrigin", description.memory_origin, "memory",
                     json_object_get(build->report, "memory"), "sets",
                     json_object_get(build->report, "sets"), "toneFrameRate",
                     description.tone_frame_rate, "toneMostVolume", description.tone_most_volume,
                     "calls", studio_describe_calls(build), "sounds", sounds);
}
