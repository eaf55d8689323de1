// `fit`: writes recordings' fits out as `frames`, to be edited.
#include "audio/sample.h"
#include "cli/project_arguments.h"

static bool is_project(const char *operand)
{
    return !operand || g_file_test(operand, G_FILE_TEST_IS_DIR) ||
           path_has_any_extension(operand, WORDS(".yaml", ".yml", ".json"));
}

// JSON's strings are YAML's too.
static char *quoted(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_t *string = json_string(valid);
    char *written = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    return written;
}

// A project of one sound, which is named after the recording.
static selection select_recording(arguments *args, diagnostics *diag)
{
    const target *wanted = wanted_target(args, diag);
    if (!wanted) {
        if (!args->is_bad_usage)
            usage_error(args, diag, "choose the chip, with --target vcs or --target bbc");
        return (selection){0};
    }
    g_autofree char *file = g_path_get_basename(args->operand), *path = quoted(file);
    char *dot = strrchr(file, '.');
    if (dot && dot != file)
        *dot = '\0';
    g_autofree char *name = quoted(argument(args, "sound") ? argument(args, "sound") : file);
    g_autofree char *text =
        g_strdup_printf("{keyon: 1, name: fit, targets: [%s], sounds: {%s: {file: %s}}}",
                        target_name(wanted), name, path);
    project *proj = project_parse(args->operand, text, diag);
    return (selection){proj, {wanted}, proj != NULL};
}

// A register that stays as it is in the row above is left out.
static void write_row(GString *text, json_t *row, const json_t *above)
{
    const char *separator = "";
    g_string_append(text, "        - {");
    for (void *each = json_object_iter(row); each; each = json_object_iter_next(row, each)) {
        const char *key = json_object_iter_key(each);
        json_t *value = json_object_iter_value(each);
        if (!g_str_equal(key, "hold") && json_equal(value, json_object_get(above, key)))
            continue;
        g_autofree char *written = json_dumps(value, JSON_ENCODE_ANY);
        g_string_append_printf(text, "%s%s: %s", separator, key, written);
        separator = ", ";
    }
    g_string_append(text, "}\n");
}

static const machine_sound *find_model(const target_build *build, const project_sound *sound)
{
    for (unsigned i = 0; i < build->model->sound_count; i++) {
        if (build->model->sounds[i]->declared == sound)
            return build->model->sounds[i];
    }
    return NULL;
}

static void write_block(GString *text, const target_build *build, const project_sound *sound)
{
    const machine_sound *model = find_model(build, sound);
    if (!model || model->source != FROM_RECORDING)
        return;
    json_t *fit = json_object_get(
        json_object_get(json_object_get(build->report, "sounds"), sound->name), "fit");
    g_string_append_printf(text, "    %s: # %d bytes, closeness %.0f%%\n",
                           target_name(build->target),
                           (int)json_integer_value(json_object_get(fit, "bytes")),
                           100 * json_number_value(json_object_get(fit, "closeness")));
    if (model->keys.file.count > 1)
        g_string_append_printf(text, "      # the first of its %u variants\n",
                               model->keys.file.count);
    // The rows already have these.
    g_string_append(text, GIVEN(model->keys.volume) ? "      volume: 0dB\n" : "");
    g_string_append(text, GIVEN(model->keys.pitch) ? "      pitch: 0st\n" : "");
    if (GIVEN(model->keys.loop) && model->keys.loop.kind.value != SAMPLE_LOOP_NONE)
        g_string_append(text, "      loop: true\n");
    g_string_append(text, "      frames:\n");
    json_t *rows = json_object_get(fit, "frames");
    for (size_t i = 0; i < json_array_size(rows); i++)
        write_row(text, json_array_get(rows, i), i ? json_array_get(rows, i - 1) : NULL);
}

static void write_sound(GString *text, const GPtrArray *builds, const project_sound *sound)
{
    g_autoptr(GString) blocks = g_string_new("");
    for (unsigned i = 0; i < builds->len; i++)
        write_block(blocks, builds->pdata[i], sound);
    bool is_plain = g_regex_match_simple("^[A-Za-z][A-Za-z0-9_-]*\\z", sound->name, 0, 0);
    g_autofree char *name = is_plain ? g_strdup(sound->name) : quoted(sound->name);
    if (blocks->len)
        g_string_append_printf(text, "%s  %s:\n%s", text->len ? "" : "sounds:\n", name,
                               blocks->str);
}

static void write_fits(arguments *args, diagnostics *diag)
{
    g_auto(selection) chosen =
        is_project(args->operand) ? select_targets(args, diag) : select_recording(args, diag);
    const char *name = argument(args, "sound"), *path = argument(args, "output");
    const project_sound *only =
        name && chosen.proj ? project_find_sound(chosen.proj, (source_span){.text = name}, diag)
                            : NULL;
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)target_build_free);
    for (unsigned i = 0; i < chosen.target_count && !diagnostics_error_count(diag); i++) {
        target_build *build = ON_TONAL >> chosen.targets[i]->id & 1
                                  ? target_begin_build(chosen.targets[i], chosen.proj, diag)
                                  : NULL;
        if (build)
            g_ptr_array_add(builds, build);
    }
    if (diagnostics_error_count(diag) || !chosen.proj)
        return;
    g_autoptr(GString) text = g_string_new("");
    for (unsigned i = 0; i < chosen.proj->sound_count; i++) {
        if (!only || only == &chosen.proj->sounds[i])
            write_sound(text, builds, &chosen.proj->sounds[i]);
    }
    if (!text->len) {
        report_error(diag, NOWHERE,
                     "there is nothing to fit; that needs a recording, on vcs or bbc");
    } else if (path) {
        g_autoptr(GPtrArray) outputs = output_list_new();
        output_list_add_text(outputs, path, g_steal_pointer(&text));
        write_outputs(outputs, chosen.proj->inputs, diag);
    } else {
        print_and_free(g_strdup(text->str));
    }
}

static void report_without_place(position at G_GNUC_UNUSED, bool is_error, const char *text,
                                 void *diag)
{
    if (is_error)
        report_error(diag, NOWHERE, "%s", text);
    else
        report_warning(diag, NOWHERE, "%s", text);
}

static void run(arguments *args, diagnostics *diag)
{
    if (is_project(args->operand)) {
        write_fits(args, diag);
        return;
    }
    // Lines of the project that stands in for a recording would mean nothing to the user.
    g_autoptr(diagnostics) placed = diagnostics_new();
    write_fits(args, placed);
    diagnostics_for_each(placed, report_without_place, diag);
}

const command FIT_COMMAND = {
    .name = "fit",
    .usage = "[PROJECT | RECORDING] [--target T] [--sound NAME] [-o OUT.yaml]",
    .summary = "Write what recordings become on the 2600 or BBC Micro, as frames to edit",
    .options = {{"target", 't', "T", "vcs or bbc (default: each that the project has)"},
                {"sound", 0, "NAME", "only this sound"},
                {"output", 'o', "FILE", "write the YAML here, and not to standard output"}},
    .run = run,
};
