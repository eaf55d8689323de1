#include "music/importers.h"

#include "base/files.h"
#include "music/table_notes.h"

#include <string.h>

enum { MIB = 1 << 20 };

static const importer IMPORTERS[] = {
#define IMPORTER(...) {__VA_ARGS__},
#include "music/importers.def"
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
    if (has_extension(name, ".wav .aiff .flac .ogg .mp3 .vgm .vgz"))
        return NULL;
    const importer *by_prefix = NULL;
    for (const importer *each = IMPORTERS; each < IMPORTERS + G_N_ELEMENTS(IMPORTERS); each++) {
        if (each->extensions && has_extension(name, each->extensions))
            return each;
        if (each->prefix && g_str_has_prefix(name, each->prefix))
            by_prefix = each;
    }
    return by_prefix;
}

const importer *importer_for_key(const char *key)
{
    for (const importer *each = IMPORTERS; each < IMPORTERS + G_N_ELEMENTS(IMPORTERS); each++) {
        if (g_strcmp0(key, each->key) == 0)
            return each;
    }
    return NULL;
}

score *score_import(const importer *format, const import_request *request)
{
    g_autoptr(score) song = score_new();
    song->text = request->path ? (source_span){.at = WHOLE_FILE(request->path)} : *request->text;
    if (request->path)
        song->file = read_input(request->path, format->most_bytes, song->text.at, request->diag);
    if ((request->path && !song->file) || !format->read(request, song))
        return NULL;
    if (request->plays_samples && !score_play_tables_as_samples(song, request->pool, request->diag))
        return NULL;
    score_finish(song);
    if (song->notes->len)
        return g_steal_pointer(&song);
    report_error(request->diag, song->text.at,
                 "the song has no notes that can be heard; check its tracks and volumes");
    return NULL;
}
