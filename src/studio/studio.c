#include "studio/parts.h"

#include <string.h>

enum { MOST_MESSAGES = 100, MOST_QUOTED_BYTES = 400, MOST_FILE_BYTES = 16 << 20 };

static json_t *quote_line(position at)
{
    g_autoptr(diagnostics) ignored = diagnostics_new();
    g_autoptr(GBytes) file = read_input(at.file, MOST_FILE_BYTES, at, ignored);
    const char *line = file ? g_bytes_get_data(file, NULL) : NULL;
    for (int number = 1; line && number < at.line; number++) {
        line = strchr(line, '\n');
        line = line ? line + 1 : NULL;
    }
    if (!line)
        return NULL;
    g_autofree char *text = g_strndup(line, MIN(strcspn(line, "\r\n"), MOST_QUOTED_BYTES));
    return studio_json_text(text);
}

static void add_message(position at, bool is_error, const char *text, void *messages)
{
    if (!is_error && json_array_size(messages) >= MOST_MESSAGES)
        return;
    bool quotes = at.line && json_array_size(messages) < MOST_MESSAGES;
    json_array_append_new(messages, json_pack("{s:o*, s:i, s:i, s:b, s:o, s:o*}", "file",
                                              at.file ? studio_json_text(at.file) : NULL, "line",
                                              at.line, "column", at.column, "isError", is_error,
                                              "text", studio_json_text(text), "quote",
                                              quotes ? quote_line(at) : NULL));
}

static json_t *describe_targets(project *proj, const studio_options *options, studio_blobs *blobs,
                                diagnostics *diag)
{
    json_t *targets = json_array();
    g_autoptr(GPtrArray) scenes = studio_find_scenes(proj->directory);
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)target_build_free);
    for (unsigned i = 0; i < proj->target_count; i++) {
        const target *machine = TARGETS[proj->targets[i]];
        if (options->only_target && machine != options->only_target)
            continue;
        target_build *build = target_begin_build(machine, proj, diag);
        if (build)
            g_ptr_array_add(builds, build);
    }
    for (unsigned i = 0; i < builds->len; i++) {
        target_build *build = builds->pdata[i];
        json_t *entry = target_finish_build(build, diag)
                            ? studio_describe_target(build, options->source_seconds, blobs, diag)
                            : NULL;
        if (!entry)
            continue;
        json_object_set_new(entry, "scenes", studio_describe_scenes(build, scenes, blobs));
        json_array_append_new(targets, entry);
    }
    return targets;
}

static json_t *describe_project(project *proj, const studio_options *options, studio_blobs *blobs,
                                diagnostics *diag)
{
    if (options->only_target)
        target_check_listed(options->only_target, proj, diag);
    json_t *names = json_array();
    for (unsigned i = 0; i < proj->sound_count; i++)
        json_array_append_new(names, json_string(proj->sounds[i].name));
    json_t *data = json_pack("{s:o, s:o, s:o}", "name", studio_json_text(proj->name), "sounds",
                             names, "targets", describe_targets(proj, options, blobs, diag));
    if (diagnostics_error_count(diag))
        g_clear_pointer(&data, json_decref);
    return data;
}

studio_build *studio_build_new(const studio_options *options, diagnostics *diag)
{
    studio_build *build = g_new(studio_build, 1);
    g_autoptr(project) proj = project_load(options->project_path, diag);
    *build = (studio_build){
        .blobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .messages = json_array(),
        .inputs = proj ? g_ptr_array_ref(proj->inputs) : g_ptr_array_new_with_free_func(g_free),
    };
    if (proj)
        build->data = describe_project(proj, options, build->blobs, diag);
    else
        g_ptr_array_add(build->inputs, g_strdup(options->project_path));
    diagnostics_for_each(diag, add_message, build->messages);
    return build;
}

void studio_build_free(studio_build *build)
{
    json_decref(build->data);
    json_decref(build->messages);
    g_hash_table_unref(build->blobs);
    g_ptr_array_unref(build->inputs);
    g_free(build);
}

bool studio_write(const studio_options *options, diagnostics *diag)
{
    g_autoptr(studio_build) build = studio_build_new(options, diag);
    if (!build->data)
        return false;
    json_auto_t *page = json_pack("{s:O, s:O}", "build", build->data, "messages", build->messages);
    return studio_write_page(options->output_path, page, build->blobs, build->inputs, diag);
}
