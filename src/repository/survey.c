#include "survey.h"

static bool is_in_a_chart(Arena *arena, const char *path, const char *top)
{
    for (const char *folder = path_folder(arena, path); path_below(folder, top) && !equal(folder, top);
         folder = path_folder(arena, folder))
        if (equal(path_base(folder), "templates") && path_is_file(path_join(arena, folder, "../Chart.yaml")))
            return true;
    return false;
}

static const cJSON *sync_of(const cJSON *object)
{
    return object_is(object, OPERATOR_GROUP, "FluxInstance") ? tree_at(object, "spec.sync")
                                                             : tree_at(object, "spec.values.instance.sync");
}

static void add_kustomizations(Staging *staging, Survey *survey, SourceFile *file)
{
    EACH (manifest, *source_file_manifests(staging, file)) {
        const cJSON *object = manifest->object, *sync = sync_of(object);
        /* What has a uid was saved from a cluster, and is no part of a repository. */
        if (tree_at(object, "metadata.uid") || (!sync && !is_flux_kustomization(object)))
            continue;
        WrittenKustomization written = {.file = file,
                                        .sync = sync,
                                        .path = tree_text(sync ? sync : tree_member(object, "spec"), "path"),
                                        .source_name = tree_text(object, "spec.sourceRef.name"),
                                        .has_source = sync || tree_at(object, "spec.sourceRef")};
        if (*written.path || (written.has_source && !sync))
            PUSH_IN(staging->memory, survey->kustomizations, written);
    }
}

static void look_at(Staging *staging, Survey *survey, const char *path)
{
    Arena *arena = staging->memory;
    Error ignored;
    const char *real = checkout_resolve(arena, staging->checkout, path, &ignored);
    if (!real || is_in_a_chart(arena, path, staging->checkout->folder))
        return;
    SourceFile *file = source_file(staging, real);
    const char *text = source_file_text(staging, file);
    bool is_named_so = is_one_of(path_base(path), "kustomization.yaml kustomization.yml Kustomization");
    if (strstr(text, KUSTOMIZE_GROUP) || strstr(text, "FluxInstance") || strstr(text, "flux-instance"))
        add_kustomizations(staging, survey, file);
    /* A Flux Kustomization may be saved under kustomize's own file name. */
    if (is_named_so && !(file->manifests.count &&
                         after(tree_text(file->manifests.items[0].object, "apiVersion"), KUSTOMIZE_GROUP)))
        PUSH_IN(arena, survey->kustomize_folders, path_real(arena, path_folder(arena, path)));
    else if (strstr(text, ".fluxcd.io/") || strstr(text, OPERATOR_GROUP))
        PUSH_IN(arena, survey->flux_files, file);
}

static size_t paths_that_lead_somewhere(Arena *arena, const Survey *survey, const char *root)
{
    size_t count = 0;
    EACH (written, survey->kustomizations)
        count += written->path[strspn(written->path, "./")] &&
                 path_is_directory(path_join(arena, root, written->path));
    return count;
}

static void choose_root(Arena *arena, const Survey *survey, Checkout *checkout)
{
    const char *top = checkout->git_root ? checkout->git_root : "/";
    size_t most = 0;
    for (const char *root = checkout->folder; !equal(root, "/") && path_below(root, top);
         root = path_folder(arena, root)) {
        size_t count = paths_that_lead_somewhere(arena, survey, root);
        if (count > most || (count && count == most && equal(root, top))) {
            most = count;
            checkout->root = root;
        }
    }
    /* Without git and without Flux, nothing tells where the repository ends, as for kustomize itself. */
    if (!checkout->git_root)
        checkout->readable.items[0] =
            survey->kustomizations.count || !survey->kustomize_folders.count ? checkout->root : "/";
}

Survey survey_folder(Staging *staging, Checkout *checkout)
{
    Arena *arena = staging->memory;
    Survey survey = {0};
    FolderEntries entries = folder_entries(arena, checkout->folder);
    EACH (entry, entries)
        if (!entry->obstacle &&
            (path_has_extension(entry->path, "yaml yml") || equal(path_base(entry->path), "Kustomization")))
            look_at(staging, &survey, entry->path);
    choose_root(arena, &survey, checkout);
    EACH (written, survey.kustomizations)
        written->folder = *written->path ? flux_path(arena, checkout, checkout->root, written->path) : NULL;
    return survey;
}
