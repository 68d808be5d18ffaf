#include "post_render.h"

#include "remguard/scratch.h"

#define INDEX_FIELD "remguard-document"

static bool is_post_rendered(const LintRelease *node, const cJSON *object)
{
    const Controller *controller = &node->cluster->controller;
    const char *strategy = tree_text(node->release->whole_spec, "postRenderStrategy");
    bool with_hooks = *strategy ? !equal(strategy, "nohooks")
                                : controller->helm3_defaults != GATE_ON &&
                                      !controller_is_before(controller, CONTROLLER_VERSION(1, 5, 0));
    return *tree_text(object, "kind") && (with_hooks || !*object_annotation(object, "helm.sh/hook"));
}

static void add_patch(cJSON *patches, const char *text, const cJSON *target)
{
    cJSON_AddItemToArray(patches, patch_entry(text, cJSON_IsObject(target) ? target : NULL));
}

/* Only the fields of Flux's API are copied, so that none can name a file or a program. */
static const char *renderer_folder(Arena *arena, const cJSON *kustomize, const char *input)
{
    cJSON *kustomization = cJSON_CreateObject(), *patches = cJSON_AddArrayToObject(kustomization, "patches");
    cJSON_AddItemToArray(cJSON_AddArrayToObject(kustomization, "resources"),
                         cJSON_CreateString(path_join(arena, "..", path_base(input))));
    EACH_CHILD (patch, tree_member(kustomize, "patches"))
        add_patch(patches, tree_text(patch, "patch"), tree_member(patch, "target"));
    EACH_CHILD (patch, tree_member(kustomize, "patchesStrategicMerge"))
        add_patch(patches, cJSON_PrintUnformatted(patch), NULL);
    EACH_CHILD (patch, tree_member(kustomize, "patchesJson6902"))
        add_patch(patches, cJSON_PrintUnformatted(tree_member(patch, "patch")), tree_member(patch, "target"));
    if (tree_member(kustomize, "images"))
        tree_put(kustomization, "images", tree_clone(tree_arena(), tree_member(kustomize, "images")));
    const char *folder = scratch_folder(arena, "post-renderer");
    scratch_write(path_join(arena, folder, "kustomization.yaml"), cJSON_PrintUnformatted(kustomization));
    return folder;
}

Job *post_render_job(const JobRunner *runner, const LintRelease *node, const RenderedObjects *objects)
{
    Arena *arena = runner->memory;
    const cJSON *renderers = tree_member(node->release->whole_spec, "postRenderers");
    if (!tree_first_child(renderers))
        return NULL;
    ArenaMark mark = arena_mark(tree_arena());
    Buffer text = {0};
    EACH (rendered, *objects) {
        if (!is_post_rendered(node, rendered->object))
            continue;
        cJSON *numbered = tree_clone(tree_arena(), rendered->object);
        cJSON_AddNumberToObject(numbered, INDEX_FIELD, (double)(rendered - objects->items));
        buffer_format(&text, "---\n%s\n", cJSON_PrintUnformatted(numbered));
    }
    const char *input = text.length ? scratch_path(arena, "rendered") : NULL;
    if (input)
        scratch_write(input, buffer_text(&text));
    EACH_CHILD (renderer, input ? renderers : NULL)
        input = renderer_folder(arena, tree_member(renderer, "kustomize"), input);
    buffer_free(&text);
    arena_rewind(tree_arena(), mark);
    return input ? kustomize_job(runner, input) : NULL;
}

/* The lines of kustomize's output are those of no file. */
static void forget_lines(cJSON *node)
{
    tree_set_line(node, 0);
    for (cJSON *child = node->child; child; child = child->next)
        forget_lines(child);
}

bool post_render_finish(Arena *arena, const LintRelease *node, const Job *job, RenderedObjects *objects,
                        Error *error)
{
    Manifests output = {0};
    if (job && !manifests_parse(arena, "kustomize's output", job->output, &output, error))
        return false;
    RenderedObjects result = {0};
    EACH (manifest, output) {
        double index = cJSON_GetNumberValue(tree_member(manifest->object, INDEX_FIELD));
        RenderedObject rendered =
            objects->items[index >= 0 && index < (double)objects->count ? (size_t)index : 0];
        forget_lines(rendered.object = manifest->object);
        PUSH_IN(arena, result, rendered);
    }
    EACH (rendered, *objects)
        if (!job || !is_post_rendered(node, rendered->object))
            PUSH_IN(arena, result, *rendered);
    EACH (rendered, result)
        if (is_post_rendered(node, rendered->object))
            object_add_metadata(rendered->object, tree_member(node->release->whole_spec, "commonMetadata"));
    *objects = result;
    return true;
}
