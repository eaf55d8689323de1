// The project's scenes, compiled for the page.
#include "studio/parts.h"

#include "targets/scenes.h"
#include "yaml/document.h"

#include <string.h>

// A file that cannot be parsed may be a scene with a slip in it, which its author should hear of.
static bool may_be_scene(const char *path)
{
    g_autoptr(diagnostics) ignored = diagnostics_new();
    g_autoptr(document) doc = document_load(path, ignored);
    return !doc || node_get(document_root(doc), "events");
}

static void add_yaml_in(GPtrArray *paths, const char *directory)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        // Editors keep their locks and drafts in hidden files.
        if (name[0] == '.' ||
            !(path_has_extension(name, ".yaml") || path_has_extension(name, ".yml")))
            continue;
        g_autofree char *path = g_build_filename(directory, name, NULL);
        g_ptr_array_add(paths, g_strdup(g_str_has_prefix(path, "./") ? path + 2 : path));
    }
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

GPtrArray *studio_list_yaml(const char *project_directory)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *scenes = g_build_filename(project_directory, "scenes", NULL);
    add_yaml_in(paths, project_directory);
    add_yaml_in(paths, scenes);
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

GPtrArray *studio_find_scenes(const char *project_directory)
{
    GPtrArray *paths = studio_list_yaml(project_directory);
    for (unsigned i = paths->len; i--;) {
        if (!may_be_scene(paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    }
    return paths;
}

static json_t *describe_scene(const target_build *build, const char *path, studio_blobs *blobs)
{
    g_autofree char *name = g_path_get_basename(path);
    *strrchr(name, '.') = '\0';
    g_autoptr(diagnostics) diag = diagnostics_new();
    g_autoptr(scene) timeline = target_load_scene(build, path, diag);
    if (!timeline) {
        g_autofree char *problem = diagnostics_text(diag, false);
        return json_pack("{s:o, s:o}", "name", studio_json_text(name), "problem",
                         studio_json_text(g_strchomp(problem)));
    }
    g_autoptr(GBytes) events =
        g_bytes_new(timeline->events->data, timeline->events->len * sizeof(scene_event));
    return json_pack("{s:o, s:i, s:o}", "name", studio_json_text(name), "lengthMs",
                     timeline->length_ms, "events", studio_blobs_add(blobs, events));
}

json_t *studio_describe_scenes(const target_build *build, const GPtrArray *paths,
                               studio_blobs *blobs)
{
    json_t *scenes = json_array();
    for (unsigned i = 0; i < paths->len; i++)
        json_array_append_new(scenes, describe_scene(build, paths->pdata[i], blobs));
    return scenes;
}
