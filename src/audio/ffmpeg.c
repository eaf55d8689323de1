#include "audio/ffmpeg.h"

#include <gmodule.h>

#define FILE_OF(name, version) "lib" name ".so." G_STRINGIFY(version)
#define AVUTIL FILE_OF("avutil", LIBAVUTIL_VERSION_MAJOR)
#define SWRESAMPLE FILE_OF("swresample", LIBSWRESAMPLE_VERSION_MAJOR)
#define AVCODEC FILE_OF("avcodec", LIBAVCODEC_VERSION_MAJOR)
#define AVFORMAT FILE_OF("avformat", LIBAVFORMAT_VERSION_MAJOR)

ffmpeg_calls ffmpeg;

static bool find_call(const char *library, const char *name, void *call)
{
    GModule *module = g_module_open(library, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    return module && g_module_symbol(module, name, call);
}

// Returns why it failed, or NULL.
static void *load(void *unused G_GNUC_UNUSED)
{
#define CALL(library, name)                                                                        \
    if (!find_call(library, #name, &ffmpeg.name))                                                  \
        return g_strdup(g_module_error());
#include "audio/ffmpeg_calls.def"
#undef CALL
    // Each family of CPUs has its own routines, which round differently. Plain C gives one result.
    ffmpeg.av_force_cpu_flags(0);
    return NULL;
}

bool ffmpeg_load(GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const char *failure = g_once(&once, load, NULL);
    return !failure || audio_fail(error,
                                  "reading it needs FFmpeg's libraries, which did not load (%s); "
                                  "install " AVFORMAT ", or export the file as a plain WAV",
                                  failure);
}
