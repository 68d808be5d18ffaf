/* Builds that start at a Flux Kustomization which nothing applies, as where flux bootstrap was not used. */
#include "cluster_search.h"

/* Whether it lies in what another Kustomization applies, where it is either included or left out. */
static bool is_below_another(const ClusterSearch *search, const WrittenKustomization *written,
                             bool of_unreached)
{
    return ANY(other, search->survey.kustomizations,
               other->folder && other->file != written->file && (other->has_source || !of_unreached) &&
                   is_reached(search, other->file) != of_unreached &&
                   path_below(written->file->path, other->folder) &&
                   !equal(other->folder, search->checkout->root));
}

/* clusters/NAME, by Flux's convention, for whatever lies below it. */
static const char *cluster_folder(const ClusterSearch *search, const char *folder)
{
    for (const char *above = folder;
         path_below(above, search->checkout->root) && !equal(above, search->checkout->root);
         above = path_folder(search->arena, above))
        if (equal(path_base(path_folder(search->arena, above)), "clusters"))
            return above;
    return folder;
}

/* With no kustomization file, a root comes with the files beside it and with flux bootstrap's own folder. */
static void add_root_folder(ClusterSearch *search, ClusterBuild *cluster_build, const char *folder)
{
    Arena *arena = search->arena;
    Staging *staging = &search->builder.staging;
    Words names = folder_names(arena, folder);
    EACH (name, names) {
        const char *real =
            checkout_resolve(arena, search->checkout, path_join(arena, folder, *name), IGNORED_ERROR);
        if (real && equal(*name, "flux-system") && kustomization_file(arena, real))
            builder_add_folder(&search->builder, cluster_build, real, NULL);
        if (!real || !path_is_file(real) || !path_has_extension(real, "yaml yml json") ||
            work_tree_leaves_out(search->checkout->work_tree, real))
            continue;
        SourceFile *file = source_file(staging, real);
        bool holds_releases_only =
            strstr(source_file_text(staging, file), "HelmRelease") && !strstr(file->text, KUSTOMIZE_GROUP);
        if (!is_reached(search, file) && !file->is_patch && !map_get(&cluster_build->files, real) &&
            source_file_manifests(staging, file)->count &&
            !(holds_releases_only && kustomization_file(arena, folder)))
            builder_add_file(&search->builder, cluster_build, file);
    }
}

static bool is_in_a_path(const ClusterSearch *search, const char *real, const char *cluster)
{
    return ANY(written, search->survey.kustomizations,
               written->folder && path_below(real, written->folder) && !path_below(cluster, written->folder));
}

/* The roots' variables may lie in any folder of their cluster. */
static void add_config_maps(ClusterSearch *search, ClusterBuild *cluster_build, const char *cluster)
{
    Arena *arena = search->arena;
    Staging *staging = &search->builder.staging;
    FolderEntries found = folder_entries(arena, cluster);
    EACH (each, found) {
        const char *real = checkout_resolve(arena, search->checkout, each->path, IGNORED_ERROR);
        if (!real || !path_has_extension(real, "yaml yml") || is_in_a_path(search, real, cluster))
            continue;
        SourceFile *file = source_file(staging, real);
        if (!file->is_patch && strstr(source_file_text(staging, file), "ConfigMap"))
            EACH (manifest, *source_file_manifests(staging, file))
                if (equal(tree_text(manifest->object, "kind"), "ConfigMap"))
                    built_add(arena, cluster_build->cluster, manifest->object, "");
    }
}

static void start_at_root(ClusterSearch *search, const Words *tops, const WrittenKustomization *written)
{
    bool is_left_out = is_below_another(search, written, false), is_included = false, is_new = false;
    EACH (top, *tops) {
        if (!folder_includes(search, *top, written->file))
            continue;
        ClusterBuild *cluster_build = cluster_build_at(search, *top, is_left_out, &is_new);
        if (is_new)
            builder_add_folder(&search->builder, cluster_build, *top, NULL);
        PUSH_IN(search->arena, cluster_build->roots, written->file);
        is_included = true;
    }
    if (is_included)
        return;
    const char *folder = path_folder(search->arena, written->file->path);
    is_left_out |= kustomization_file(search->arena, folder) && search->settled;
    ClusterBuild *cluster_build =
        cluster_build_at(search, is_left_out ? folder : cluster_folder(search, folder), is_left_out, &is_new);
    const char *cluster = cluster_folder(search, folder);
    if (is_new && !is_left_out && equal(path_base(path_folder(search->arena, cluster)), "clusters"))
        add_config_maps(search, cluster_build, cluster);
    if (!map_get(&cluster_build->files, written->file->path))
        add_root_folder(search, cluster_build, folder);
    PUSH_IN(search->arena, cluster_build->roots, written->file);
}

static bool is_included_by_another(ClusterSearch *search, const WrittenKustomization *written)
{
    return ANY(other, search->survey.kustomizations,
               other->folder && other->has_source && other->file != written->file &&
                   !is_reached(search, other->file) && folder_includes(search, other->folder, written->file));
}

static bool needs_a_start(const ClusterSearch *search, const WrittenKustomization *written)
{
    return written->has_source && !written->instance && !written->file->is_patch &&
           !is_reached(search, written->file);
}

bool start_at_roots(ClusterSearch *search)
{
    const WrittenKustomization *first =
        FIND(written, search->survey.kustomizations, needs_a_start(search, written));
    if (!first)
        return false;
    Words tops = top_kustomize_folders(search);
    EACH (written, search->survey.kustomizations)
        if (needs_a_start(search, written) && !is_below_another(search, written, true) &&
            !is_included_by_another(search, written))
            start_at_root(search, &tops, written);
    /* Those that are left apply one another. */
    if (search->cluster_builds.count == search->settled)
        start_at_root(search, &tops, first);
    finish_round(search);
    return true;
}
