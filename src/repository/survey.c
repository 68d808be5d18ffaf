#include "survey.h"

static bool is_a_template(Arena *arena, const char *path, const char *top)
{
    for (const char *folder = path_folder(arena, path); path_below(folder, top) && !equal(folder, top);
         folder = path_folder(arena, folder))
        if (equal(path_base(folder), "templates") && path_is_file(path_join(arena, folder, "../Chart.yaml")))
            return true;
    return false;
}

/* The chart flux-instance takes it in its values, which may be a file of their own. */
static const cJSON *instance_with_sync(const cJSON *object)
{
    const cJSON *values = tree_member(object, "kind") ? tree_at(object, "spec.values") : object;
    const cJSON *instance = object_is(object, OPERATOR_GROUP, "FluxInstance")
                                ? tree_member(object, "spec")
                                : tree_member(values, "instance");
    return *tree_text(instance, "sync.path") ? instance : NULL;
}

static const char *text_or(const cJSON *object, const char *path, const char *otherwise)
{
    return *tree_text(object, path) ? tree_text(object, path) : otherwise;
}

static void add_kustomizations(Staging *staging, Survey *survey, SourceFile *file)
{
    EACH (manifest, *source_file_manifests(staging, file)) {
        const cJSON *object = manifest->object, *instance = instance_with_sync(object);
        const cJSON *source = tree_at(object, "spec.sourceRef");
        /* What has a uid was saved from a cluster, and is no part of a repository. */
        if (tree_at(object, "metadata.uid"))
            continue;
        if (instance)
            PUSH_IN(staging->arena, survey->kustomizations,
                    (WrittenKustomization){file, tree_text(instance, "sync.path"),
                                           text_or(instance, "sync.kind", "GitRepository"),
                                           text_or(instance, "sync.name", "flux-system"), NULL, instance,
                                           true, is_paused_instance(object)});
        else if (is_flux_kustomization(object) && (source || *tree_text(object, "spec.path")))
            PUSH_IN(staging->arena, survey->kustomizations,
                    (WrittenKustomization){file, tree_text(object, "spec.path"), tree_text(source, "kind"),
                                           tree_text(source, "name"), NULL, NULL, source != NULL, false});
    }
}

static void look_at(Staging *staging, Survey *survey, const char *path)
{
    Arena *arena = staging->arena;
    const char *real = checkout_resolve(arena, staging->checkout, path, IGNORED_ERROR);
    if (!real)
        return;
    if (is_a_template(arena, path, survey->top))
        return;
    SourceFile *file = source_file(staging, real);
    const char *text = source_file_text(staging, file);
    survey->has_charts |= equal(path_base(path), "Chart.yaml");
    if (strstr(text, KUSTOMIZE_GROUP) || (strstr(text, "sync") && strcasestr(text, "instance")))
        add_kustomizations(staging, survey, file);
    /* A Flux Kustomization may be saved under kustomize's own file name. */
    if (is_one_of(path_base(path), KUSTOMIZATION_FILES) &&
        !(file->manifests.count &&
          after(tree_text(file->manifests.items[0].object, "apiVersion"), KUSTOMIZE_GROUP)))
        PUSH_IN(arena, survey->kustomize_folders, path_real(arena, path_folder(arena, path)));
    else if (strstr(text, ".fluxcd.io/") || strstr(text, OPERATOR_GROUP))
        PUSH_IN(arena, survey->flux_files, file);
}

static bool is_not_committed(const void *work_tree, const char *path)
{
    return equal(path_base(path), ".git") || work_tree_leaves_out(work_tree, path);
}

static Survey look_below(Staging *staging, const char *top)
{
    Arena *arena = staging->arena;
    Survey survey = {.top = top};
    Map folders = {0};
    FolderEntries entries =
        folder_entries_but(arena, top, (FileFilter){is_not_committed, staging->checkout->work_tree}, true);
    EACH (entry, entries) {
        survey.has_charts |= path_has_extension(entry->path, "tgz");
        if (entry->obstacle || !(path_has_extension(entry->path, "yaml yml json") ||
                                 equal(path_base(entry->path), "Kustomization")))
            continue;
        look_at(staging, &survey, entry->path);
        for (const char *folder = path_folder(arena, entry->path);
             path_below(folder, top) && !map_get(&folders, folder); folder = path_folder(arena, folder)) {
            map_put(&folders, folder, staging);
            PUSH_IN(arena, survey.folders, folder);
        }
    }
    map_free(&folders);
    return survey;
}

/* The highest hidden folder or file on the way down from the top, unless the user named one in it. */
static const char *hidden_part(Arena *arena, const Survey *survey, const Checkout *checkout, const char *path)
{
    const char *rest = path_below(path, survey->top), *dot = rest ? strstr(rest - 1, "/.") : NULL;
    const char *part =
        dot ? arena_slice(arena, path, (size_t)(dot + 1 - path) + strcspn(dot + 1, "/")) : NULL;
    return part && !path_below(checkout->folder, part) ? part : NULL;
}

/* In an archive, most paths lead to what is long gone. */
static bool has_live_paths(const Survey *survey, const char *folder)
{
    size_t count = 0, leading_somewhere = 0;
    EACH (written, survey->kustomizations) {
        bool counts = written->has_source && path_below(written->file->path, folder);
        count += counts;
        leading_somewhere += counts && (written->folder || !*written->path);
    }
    return count && 2 * leading_somewhere >= count;
}

/* .flux may hold clusters. Beside a cluster that is bootstrapped in plain sight, it takes a bootstrap too. */
static bool holds_clusters(Arena *arena, const Survey *survey, const Checkout *checkout, const char *folder)
{
    bool has_visible_bootstrap = false;
    EACH (written, survey->kustomizations) {
        if (!written->folder || (!written->instance && !path_below(written->file->path, written->folder)))
            continue;
        if (path_below(written->folder, folder))
            return true;
        has_visible_bootstrap |= !hidden_part(arena, survey, checkout, written->file->path);
    }
    return !has_visible_bootstrap && has_live_paths(survey, folder);
}

static bool belongs(Arena *arena, const Survey *survey, const Checkout *checkout, const char *path)
{
    const char *hidden = hidden_part(arena, survey, checkout, path);
    bool is_beside_root = path_below(checkout->root, survey->top) && !path_below(path, checkout->root) &&
                          path_below(path, survey->top);
    return !is_beside_root && (!hidden || holds_clusters(arena, survey, checkout, hidden));
}

static Survey without_what_is_not_flux(Arena *arena, const Survey *all, const Checkout *checkout)
{
    Survey survey = {.top = all->top, .has_charts = all->has_charts};
    EACH (written, all->kustomizations) {
        const char *hidden = hidden_part(arena, all, checkout, written->file->path);
        if (belongs(arena, all, checkout, written->file->path))
            PUSH_IN(arena, survey.kustomizations, *written);
        else if (hidden && has_live_paths(all, hidden))
            words_add_once(arena, &survey.doubted_folders, hidden);
    }
    EACH (folder, all->kustomize_folders)
        if (belongs(arena, all, checkout, *folder))
            PUSH_IN(arena, survey.kustomize_folders, *folder);
    EACH (file, all->flux_files)
        if (belongs(arena, all, checkout, (*file)->path))
            PUSH_IN(arena, survey.flux_files, *file);
    return survey;
}

Survey survey_repository(Staging *staging)
{
    Arena *arena = staging->arena;
    Checkout *checkout = staging->checkout;
    Survey survey = look_below(staging, checkout->work_tree ? checkout->git_root : checkout->folder);
    find_source_folders(arena, &survey, checkout);
    checkout->root = root_for(arena, &survey, checkout, checkout->folder);
    /* Without git and without Flux, nothing tells where the repository ends, as for kustomize itself. */
    if (!checkout->git_root)
        checkout->readable.items[0] =
            survey.kustomizations.count || !survey.kustomize_folders.count ? checkout->root : "/";
    if (!checkout->git_root && !equal(checkout->root, survey.top))
        survey = look_below(staging, checkout->root);
    EACH (written, survey.kustomizations) {
        const char *root = checkout_root_of(checkout, written->source_kind, written->source_name);
        written->folder = *written->path ? flux_path(arena, checkout, root, written->path) : NULL;
    }
    return without_what_is_not_flux(arena, &survey, checkout);
}
