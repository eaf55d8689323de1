#include "init/init.h"

#include "base/embedded.h"
#include "base/suggest.h"
#include "base/text.h"

#include <string.h>

DECLARE_EMBEDDED(init_project_file);
DECLARE_EMBEDDED(init_scene_file);
DECLARE_EMBEDDED(init_beebasm);
DECLARE_EMBEDDED(init_dasm);
DECLARE_EMBEDDED(init_kallistios);
DECLARE_EMBEDDED(init_psn00bsdk);
DECLARE_EMBEDDED(init_sdl2);

static const toolchain TOOLCHAINS[] = {
    {"psn00bsdk",
     "cmake -B build --toolchain $PSN00BSDK_LIBS/cmake/sdk.cmake && cmake --build build",
     EMBEDDED_TEXT(init_psn00bsdk)},
    {"kallistios", "make", EMBEDDED_TEXT(init_kallistios)},
    {"sdl2", "cmake -B build && cmake --build build && build/game", EMBEDDED_TEXT(init_sdl2)},
    {"dasm", "make", EMBEDDED_TEXT(init_dasm)},
    {"beebasm", "make", EMBEDDED_TEXT(init_beebasm)},
};

const toolchain *toolchain_named(const char *name, diagnostics *diag)
{
    const char *names[G_N_ELEMENTS(TOOLCHAINS) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(TOOLCHAINS); i++) {
        names[i] = TOOLCHAINS[i].name;
        if (g_ascii_strcasecmp(names[i], name) == 0)
            return &TOOLCHAINS[i];
    }
    g_autofree char *advice = suggest(name, names);
    report_error(diag, NOWHERE, "unknown toolchain '%s'; %s", name, advice);
    return NULL;
}

static GString *project_text(const char *directory, const target *only)
{
    g_autofree char *full_path = g_canonicalize_filename(directory, NULL);
    g_autofree char *base = g_path_get_basename(full_path);
    g_autofree char *symbol = text_to_symbol(base);
    bool is_usable = *symbol && !g_str_equal(symbol, PROJECT_RESERVED_SYMBOL);
    g_autofree char *name = g_ascii_strdown(is_usable ? symbol : "sounds", -1);
    g_autoptr(GString) targets = g_string_new("");
    for (unsigned i = 0; TARGETS[i]; i++) {
        if (!only || only == TARGETS[i])
            g_string_append_printf(targets, "%s%s", targets->len ? ", " : "",
                                   target_name(TARGETS[i]));
    }
    GString *text = g_string_new(EMBEDDED_TEXT(init_project_file));
    g_string_replace(text, "@TARGETS@", targets->str, 0);
    g_string_replace(text, "@NAME@", name, 0);
    return text;
}

static bool write_new_files(const GPtrArray *files, diagnostics *diag)
{
    for (unsigned i = 0; i < files->len; i++) {
        const output_file *file = files->pdata[i];
        if (g_file_test(file->name, G_FILE_TEST_EXISTS))
            return report_error(diag, NOWHERE, "'%s' is already there; choose another directory",
                                file->name);
    }
    return write_outputs(files, NULL, diag);
}

bool init_project(const char *directory, const target *only, diagnostics *diag)
{
    g_autofree char *project_file = g_build_filename(directory, "keyon.yaml", NULL);
    g_autofree char *scene_file = g_build_filename(directory, "scene.yaml", NULL);
    g_autoptr(GPtrArray) files = output_list_new();
    output_list_add_text(files, project_file, project_text(directory, only));
    output_list_add_text(files, scene_file, g_string_new(EMBEDDED_TEXT(init_scene_file)));
    return write_new_files(files, diag);
}

bool init_game(const char *directory, const toolchain *tools, diagnostics *diag)
{
    g_autoptr(GPtrArray) files = output_list_new();
    for (const char *name = tools->files; *name;) {
        const char *text = name + strlen(name) + 1;
        g_autofree char *path = g_build_filename(directory, name, NULL);
        output_list_add_text(files, path, g_string_new(text));
        name = text + strlen(text) + 1;
    }
    return write_new_files(files, diag);
}
