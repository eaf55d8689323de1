#include "music/importers.h"

#include <string.h>

static const importer IMPORTERS[] = {
    {"a MIDI file", ".mid .midi .smf .kar .rmi", .needs_soundfont = true, .read = score_from_midi},
    // The reader refuses the other trackers' formats by name.
    {"a module", ".mod .xm .s3m .it", .prefix = "mod.", .read = score_from_mod},
};

static bool has_extension(const char *name, const char *extensions)
{
    g_auto(GStrv) list = g_strsplit(extensions, " ", 0);
    const char *extension = strrchr(name, '.');
    return extension && g_strv_contains((const char *const *)list, extension);
}

const importer *importer_for_path(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_autofree char *name = g_path_get_basename(lower);
    if (has_extension(name, ".wav .aiff .flac .ogg .mp3"))
        return NULL;
    const importer *by_prefix = NULL;
    for (const importer *each = IMPORTERS; each < IMPORTERS + G_N_ELEMENTS(IMPORTERS); each++) {
        if (has_extension(name, each->extensions))
            return each;
        if (each->prefix && g_str_has_prefix(name, each->prefix))
            by_prefix = each;
    }
    return by_prefix;
}
