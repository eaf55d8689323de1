#include "audio/container.h"

#include "audio/layout.h"

#include <math.h>

static const container *const CONTAINERS[] = {
    &VAG_CONTAINER,      //
    &VAGI_CONTAINER,     //
    &SPU_CONTAINER,      //
    &XA_CONTAINER,       //
    &AICA_CONTAINER,     //
    &AICA_WAV_CONTAINER, //
    &OSB_CONTAINER,      //
};

const container *container_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CONTAINERS); i++) {
        if (g_ascii_strcasecmp(CONTAINERS[i]->name, name) == 0)
            return CONTAINERS[i];
    }
    return NULL;
}

const container *container_for_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot : "", -1);
    g_autofree char *between_bars = g_strconcat("|", extension, "|", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(CONTAINERS); i++) {
        if (strstr(CONTAINERS[i]->extensions, between_bars))
            return CONTAINERS[i];
    }
    return NULL;
}

const container *container_of_file(const char *path, byte_span file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CONTAINERS); i++) {
        if (CONTAINERS[i]->recognise && CONTAINERS[i]->recognise(file))
            return CONTAINERS[i];
    }
    const container *named = container_for_extension(path);
    return named && !named->recognise && !is_wav(file) ? named : NULL;
}

GStrv container_names(bool writable)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(CONTAINERS); i++) {
        if (!writable || CONTAINERS[i]->write)
            g_strv_builder_add(names, CONTAINERS[i]->name);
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
