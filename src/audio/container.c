#include "audio/container.h"

#include "audio/layout.h"
#include "base/files.h"

#include <math.h>

static const container *const CONTAINERS[] = {
    &VAG_CONTAINER,  &VAGI_CONTAINER,     &SPU_CONTAINER, &XA_CONTAINER,
    &AICA_CONTAINER, &AICA_WAV_CONTAINER, &OSB_CONTAINER, NULL,
};

const container *container_named(const char *name)
{
    const container *const *each = CONTAINERS;
    while (*each && g_ascii_strcasecmp((*each)->name, name) != 0)
        each++;
    return *each;
}

const container *container_for_extension(const char *path)
{
    const container *const *each = CONTAINERS;
    while (*each && !path_has_any_extension(path, (*each)->extensions))
        each++;
    return *each;
}

const container *container_of_file(const char *path, byte_span file)
{
    for (const container *const *each = CONTAINERS; *each; each++) {
        if ((*each)->recognise && (*each)->recognise(file))
            return *each;
    }
    const container *named = container_for_extension(path);
    return named && !named->recognise && !is_wav(file) ? named : NULL;
}

GStrv container_names(bool writable)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const container *const *each = CONTAINERS; *each; each++) {
        if (!writable || (*each)->write)
            g_strv_builder_add(names, (*each)->name);
    }
    return g_strv_builder_end(names);
}

double container_bare_rate(const container_options *options)
{
    return options->rate ? options->rate : SAMPLE_OUTPUT_RATE;
}

bool container_give_rate(sample *codes, const container_options *options, GError **error)
{
    codes->rate = container_bare_rate(options);
    if (options->rate)
        return true;
    if (!options->may_guess_rate)
        return audio_fail(error, "the file has no header to give its rate; state the rate");
    codes->warning = g_strdup("the file has no header, so 44,100 Hz is a guess; give --rate");
    return true;
}

uint32_t container_header_rate(const sample *codes)
{
    if (!codes->loop_end || codes->passed_through)
        return (uint32_t)lround(codes->rate);
    // Players turn the rate into a pitch register, some by rounding down. Both ways must be in
    // tune.
    return (uint32_t)ceil(nearest_playable_rate(codes->codec, codes->rate));
}
