#include "post_render.h"

#include "remguard/programs/scratch.h"

#define INDEX_FIELD "remguard-document"

/* The API server drops a field that the manifest's version or the controller's doesn't have. */
static const cJSON *field_since(const LintRelease *release, const char *name, Trait trait)
{
    bool exists = !release->spec.is_beta && !controller_lacks(&release->cluster->controller, trait);
    return exists ? tree_member(release->decoded->whole_spec, name) : NULL;
}

static const char *post_render_strategy(const LintRelease *release)
{
    return tree_text(field_since(release, "postRenderStrategy", HAS_POST_RENDER_STRATEGY), "");
}

/* Helm 4 began to post-render hooks in 1.5.0. That was undone in 1.5.4, and became a choice in 1.6. */
static bool post_renders_hooks(const LintRelease *release)
{
    const Controller *controller = &release->cluster->controller;
    if (*post_render_strategy(release))
        return !equal(post_render_strategy(release), "nohooks");
    if (controller_lacks(controller, POST_RENDERS_HOOKS_ONLY_BY_CHOICE))
        return !controller_lacks(controller, HAS_HELM_4);
    return !release->spec.is_beta && !controller_lacks(controller, HAS_POST_RENDER_STRATEGY) &&
           controller->helm3_defaults != GATE_ON;
}

static bool is_post_rendered(const LintRelease *release, const cJSON *object)
{
    return *tree_text(object, "kind") && (!is_hook(object) || post_renders_hooks(release));
}

static void unpack(Arena *arena, const LintRelease *release, RenderedObject rendered, RenderedObjects *result)
{
    if (!is_list(rendered.object) || !is_post_rendered(release, rendered.object)) {
        PUSH_IN(arena, *result, rendered);
        return;
    }
    /* Helm 3 has picked its hooks by now. It creates such an item, and its uninstall passes over it. */
    bool spares_hooks = controller_lacks(&release->cluster->controller, HAS_HELM_4);
    for (cJSON *item = tree_member(rendered.object, "items")->child; item; item = item->next) {
        Place place = {rendered.place.file, GREATER(tree_line(item), rendered.place.line), false};
        if (!spares_hooks || !is_hook(item))
            unpack(arena, release, (RenderedObject){item, place, rendered.template}, result);
    }
}

void post_render_unpack_lists(Arena *arena, const LintRelease *release, RenderedObjects *objects)
{
    RenderedObjects result = {0};
    EACH (rendered, *objects)
        unpack(arena, release, *rendered, &result);
    *objects = result;
}

static void add_patch(cJSON *patches, const char *text, const cJSON *target)
{
    cJSON_AddItemToArray(patches, patch_entry(text, cJSON_IsObject(target) ? target : NULL));
}

/* Only the fields of Flux's API are copied, so that none can name a file or a program. */
static const char *renderer_folder(Arena *arena, const LintRelease *release, const cJSON *kustomize,
                                   const char *input)
{
    cJSON *kustomization = cJSON_CreateObject(), *patches = cJSON_AddArrayToObject(kustomization, "patches");
    cJSON_AddItemToArray(cJSON_AddArrayToObject(kustomization, "resources"),
                         cJSON_CreateString(path_join(arena, "..", path_base(input))));
    EACH_CHILD (patch, tree_member(kustomize, "patches"))
        add_patch(patches, tree_text(patch, "patch"), tree_member(patch, "target"));
    /* helm-controller 1.0 dropped these two. */
    const cJSON *beta =
        release->spec.is_beta && !controller_has(&release->cluster->controller, HAS_ONLY_NEW_PATCHES)
            ? kustomize
            : NULL;
    EACH_CHILD (patch, tree_member(beta, "patchesStrategicMerge"))
        add_patch(patches, cJSON_PrintUnformatted(patch), NULL);
    EACH_CHILD (patch, tree_member(beta, "patchesJson6902"))
        add_patch(patches, cJSON_PrintUnformatted(tree_member(patch, "patch")), tree_member(patch, "target"));
    if (tree_member(kustomize, "images"))
        tree_put(kustomization, "images", tree_clone(tree_arena(), tree_member(kustomize, "images")));
    const char *folder = scratch_folder(arena, "post-renderer");
    scratch_write(path_join(arena, folder, "kustomization.yaml"), cJSON_PrintUnformatted(kustomization));
    return folder;
}

Job *post_render_job(const JobRunner *runner, const LintRelease *release, const RenderedObjects *objects)
{
    Arena *arena = runner->arena;
    const cJSON *renderers = tree_member(release->decoded->whole_spec, "postRenderers");
    if (!tree_first_child(renderers))
        return NULL;
    ArenaMark mark = arena_mark(tree_arena());
    Buffer text = {0};
    EACH (rendered, *objects) {
        if (!is_post_rendered(release, rendered->object))
            continue;
        cJSON *numbered = tree_clone(tree_arena(), rendered->object);
        cJSON_AddNumberToObject(numbered, INDEX_FIELD, (double)(rendered - objects->items));
        buffer_format(&text, "---\n%s\n", cJSON_PrintUnformatted(numbered));
    }
    const char *input = text.length ? scratch_path(arena, "rendered") : NULL;
    if (input)
        scratch_write(input, buffer_text(&text));
    EACH_CHILD (renderer, input ? renderers : NULL)
        input = renderer_folder(arena, release, tree_member(renderer, "kustomize"), input);
    buffer_free(&text);
    arena_rewind(tree_arena(), mark);
    return input ? kustomize_job(runner, input) : NULL;
}

/* The lines of kustomize's output are those of no file. */
static void forget_lines(cJSON *tree)
{
    tree_set_line(tree, 0);
    for (cJSON *child = tree->child; child; child = child->next)
        forget_lines(child);
}

static RenderedObject source_of(const RenderedObjects *input, const cJSON *object)
{
    double index = cJSON_GetNumberValue(tree_member(object, INDEX_FIELD));
    return input->items[index >= 0 && index < (double)input->count ? (size_t)index : 0];
}

/* In all that tells what a hook deletes, and when. */
static bool is_same_hook(const cJSON *a, const cJSON *b)
{
    static const char *const paths[] = {"metadata.annotations", "spec", "rules", "data"};
    return !FIND_ROW(path, paths, tree_at(a, *path) && !tree_equal(tree_at(a, *path), tree_at(b, *path)));
}

/* Whether a hook of the chart came out of the post-renderers changed, or not at all. */
static bool changed_a_hook(const RenderedObjects *input, const Manifests *output)
{
    size_t hooks = COUNT_IF(rendered, *input, is_hook(rendered->object)), unchanged = 0;
    EACH (manifest, *output) {
        const cJSON *before = source_of(input, manifest->object).object;
        unchanged += is_hook(before) && is_same_hook(before, manifest->object);
    }
    return unchanged < hooks;
}

bool post_render_finish(Arena *arena, LintRelease *release, const Job *job, RenderedObjects *objects,
                        Error *error)
{
    Manifests output = {0};
    if (job && !manifests_parse(arena, "kustomize's output", job->output, &output, error))
        return false;
    if (job && !release->cluster->controller.version && !*post_render_strategy(release) &&
        post_renders_hooks(release) && changed_a_hook(objects, &output))
        release->unknown_post_rendering =
            "its hooks without its postRenderers, as most controllers before 1.6 run them";
    RenderedObjects result = {0};
    EACH (manifest, output) {
        RenderedObject rendered = source_of(objects, manifest->object);
        forget_lines(rendered.object = manifest->object);
        PUSH_IN(arena, result, rendered);
    }
    EACH (rendered, *objects)
        if (!job || !is_post_rendered(release, rendered->object))
            PUSH_IN(arena, result, *rendered);
    const cJSON *common_metadata = field_since(release, "commonMetadata", HAS_COMMON_METADATA);
    EACH (rendered, result)
        if (is_post_rendered(release, rendered->object))
            object_add_metadata(rendered->object, common_metadata);
    *objects = result;
    return true;
}
