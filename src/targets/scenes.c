#include "targets/scenes.h"

#include "base/word_list.h"

scene_context target_scene_context(const target_build *build)
{
    const project *proj = build->proj;
    scene_context context = {target_name(build->target), build->target->scene_features,
                             .sounds = g_new0(scene_sound, proj->sound_count)};
    for (unsigned list = 0; list < SCENE_LIST_COUNT; list++)
        context.names[list] = word_list_new();
    for (unsigned i = 0; i < proj->sound_count; i++) {
        g_ptr_array_add(context.names[SCENE_SOUNDS], (void *)proj->sounds[i].name);
        context.sounds[i].is_built = proj->sounds[i].machines >> build->target->id & 1;
    }
    if (build->target->add_scene_names)
        build->target->add_scene_names(build, &context);
    return context;
}

void scene_context_clear(scene_context *context)
{
    for (unsigned list = 0; list < SCENE_LIST_COUNT; list++)
        g_ptr_array_unref(context->names[list]);
    g_free(context->sounds);
}

static scene *keep_if_valid(const target_build *build, scene *timeline, diagnostics *diag)
{
    if (build->target->check_scene)
        build->target->check_scene(build, timeline, diag);
    if (diagnostics_error_count(diag))
        g_clear_pointer(&timeline, scene_free);
    return timeline;
}

scene *target_load_scene(const target_build *build, const char *path, diagnostics *diag)
{
    g_ptr_array_add(build->proj->inputs, g_strdup(path));
    g_auto(scene_context) context = target_scene_context(build);
    return keep_if_valid(build, scene_read(path, &context, diag), diag);
}

scene *target_scene_of_sound(const target_build *build, const char *name, diagnostics *diag)
{
    g_auto(scene_context) context = target_scene_context(build);
    return keep_if_valid(build, scene_of_sound(name, &context, diag), diag);
}
