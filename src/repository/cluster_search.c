/* The folders at which builds start, and what each of them reaches. */
#include "cluster_search.h"

bool is_reached(const ClusterSearch *search, const SourceFile *file)
{
    return map_get(&search->reached, file->path);
}

ClusterBuild *cluster_build_at(ClusterSearch *search, const char *folder, bool is_not_applied, bool *is_new)
{
    Arena *arena = search->arena;
    const char *name = checkout_name(arena, search->checkout, folder);
    *is_new = false;
    for (size_t i = search->settled; i < search->cluster_builds.count; i++)
        if (equal(search->cluster_builds.items[i]->cluster->name, name))
            return search->cluster_builds.items[i];
    ClusterBuild *cluster_build = ARENA_NEW(arena, ClusterBuild, 1);
    cluster_build->cluster = ARENA_NEW(arena, BuiltCluster, 1);
    /* What is kept for tests may be broken on purpose. */
    const char *below = path_below(folder, search->checkout->folder);
    below = below ? below : path_below(folder, search->checkout->root);
    is_not_applied |= below && path_matches("**/testdata/**", path_join(arena, below, "file"));
    *cluster_build->cluster =
        (BuiltCluster){.name = name, .is_not_applied = is_not_applied, .checkout = search->checkout};
    PUSH_IN(arena, search->cluster_builds, cluster_build);
    *is_new = true;
    return cluster_build;
}

static bool applies_roots_of(const ClusterBuild *cluster_build, const ClusterBuild *other)
{
    EACH (root, other->roots)
        if (!map_get(&cluster_build->files, (*root)->path))
            return false;
    return other->roots.count > 0;
}

/* Only a build shows where a path with variables leads, so some clusters turn out to be applied by others. */
void finish_round(ClusterSearch *search)
{
    builder_run(&search->builder);
    ClusterBuilds round = {.count = search->cluster_builds.count - search->settled};
    if (round.count)
        round.items = search->cluster_builds.items + search->settled;
    for (size_t i = round.count; i-- > 0;)
        EACH (other, round)
            round.items[i]->is_dropped |=
                *other != round.items[i] && !(*other)->is_dropped && applies_roots_of(*other, round.items[i]);
    EACH (cluster_build, round) {
        KustomizationBuilds *put_off = &(*cluster_build)->put_off;
        while ((*cluster_build)->is_dropped && put_off->count)
            map_remove(&search->builder.repositories->put_off, put_off->items[--put_off->count]->digest);
        EACH (root, (*cluster_build)->roots)
            map_put(&search->reached, (*root)->path, *root);
        EACH (file, search->survey.flux_files)
            if (!(*cluster_build)->is_dropped && map_get(&(*cluster_build)->files, (*file)->path))
                map_put(&search->reached, (*file)->path, *file);
        EACH (file, (*cluster_build)->unusual_files) {
            if ((*cluster_build)->is_dropped)
                break;
            map_put(&search->reached, (*file)->path, *file);
            map_put(&search->builder.repositories->read_files, (*file)->path, *file);
        }
    }
    search->settled = search->cluster_builds.count;
}

static StagedFolders closure_of(ClusterSearch *search, const char *folder)
{
    Staging *staging = &search->builder.staging;
    Checkout *checkout = search->checkout;
    if (kustomization_file(search->arena, folder))
        return staged_closure(staging, stage_folder(staging, NULL, folder, NULL));
    const Artifact *artifact = artifact_open(search->arena, checkout, checkout->root, "GitRepository", NULL);
    /* A source that starts lower down doesn't mind the patterns above it. */
    EACH (source, checkout->source_folders)
        if (path_below(folder, source->value))
            artifact = artifact_open(search->arena, checkout, source->value, "OCIRepository", NULL);
    return staged_closure(staging, stage_folder(staging, artifact, folder, &(FluxEdits){0}));
}

bool folder_includes(ClusterSearch *search, const char *folder, const SourceFile *file)
{
    Arena *arena = search->arena;
    if (!map_get(&search->inclusions, folder)) {
        map_put(&search->inclusions, folder, search);
        StagedFolders folders = closure_of(search, folder);
        EACH (staged, folders)
            EACH (included, (*staged)->files)
                map_put(&search->inclusions, arena_format(arena, "%s\n%s", folder, (*included)->path),
                        search);
    }
    ArenaMark mark = arena_mark(arena);
    bool is_included = map_get(&search->inclusions, arena_format(arena, "%s\n%s", folder, file->path));
    arena_rewind(arena, mark);
    return is_included;
}

/* The path "./" leads somewhere in any repository, and that folder includes the Kustomization itself. Where
 * one for a lower folder applies it, it is an add-on with a source of its own, and no root. */
void forget_tops_of_other_sources(ClusterSearch *search)
{
    const char *root = search->checkout->root;
    EACH (written, search->survey.kustomizations) {
        if (written->instance || !written->folder || !equal(written->folder, root) ||
            equal(written->source_name, "flux-system"))
            continue;
        EACH (other, search->survey.kustomizations)
            if (other->folder && !equal(other->folder, root) &&
                !equal(other->source_name, written->source_name) &&
                folder_includes(search, other->folder, written->file))
                written->folder = NULL;
    }
}

/* flux bootstrap writes the source beside the Kustomization. */
static const Artifact *artifact_beside(ClusterSearch *search, const WrittenKustomization *written)
{
    const cJSON *source = NULL;
    EACH (manifest, written->file->manifests)
        if (object_is(manifest->object, "", written->source_kind) &&
            equal(object_name(manifest->object), written->source_name))
            source = manifest->object;
    return artifact_open(search->arena, search->checkout,
                         checkout_root_of(search->checkout, written->source_kind, written->source_name),
                         written->source_kind, source);
}

/* One who asks about a cluster's own folder doesn't ask about the other clusters. */
static void mark_clusters_beside_scope(const ClusterSearch *search)
{
    EACH (build, search->builder.builds) {
        size_t in_others = 0;
        EACH (asked, search->builder.scope) {
            bool is_in_other =
                ANY(other, search->builder.builds,
                    (*build)->folder && (*other)->folder && path_below(*asked, (*other)->folder) &&
                        !path_below((*build)->folder, (*other)->folder) &&
                        !path_below((*other)->folder, (*build)->folder));
            in_others += is_in_other;
        }
        (*build)->cluster_build->is_beside_scope = in_others == search->builder.scope.count;
    }
}

void start_at_bootstraps(ClusterSearch *search)
{
    bool is_new = false;
    EACH (written, search->survey.kustomizations) {
        if (written->instance || !written->folder || !folder_includes(search, written->folder, written->file))
            continue;
        ClusterBuild *cluster_build = cluster_build_at(search, written->folder, false, &is_new);
        if (is_new)
            builder_add_folder(&search->builder, cluster_build, written->folder,
                               artifact_beside(search, written));
        PUSH_IN(search->arena, cluster_build->roots, written->file);
    }
    EACH (written, search->survey.kustomizations) {
        if (!written->instance || !written->folder)
            continue;
        ClusterBuild *cluster_build = cluster_build_at(search, written->folder, false, &is_new);
        if (is_new)
            builder_add_sync(&search->builder, cluster_build, written);
        PUSH_IN(search->arena, cluster_build->cluster->instance_files, written->file->name);
        cluster_build->cluster->has_paused_instance |= written->is_paused;
        /* The FluxInstance itself may be applied by hand. */
        controller_read_instance(&cluster_build->cluster->controller, written->instance);
    }
    mark_clusters_beside_scope(search);
    finish_round(search);
}

Words top_kustomize_folders(ClusterSearch *search)
{
    Staging *staging = &search->builder.staging;
    Words tops = {0};
    EACH (folder, search->survey.kustomize_folders)
        stage_folder(staging, NULL, *folder, NULL);
    EACH (folder, search->survey.kustomize_folders) {
        if (!source_file(staging, *folder)->is_included &&
            !stage_folder(staging, NULL, *folder, NULL)->is_component)
            PUSH_IN(search->arena, tops, *folder);
    }
    return tops;
}

static bool includes_unreached_release(ClusterSearch *search, const char *folder)
{
    Staging *staging = &search->builder.staging;
    StagedFolders folders = closure_of(search, folder);
    EACH (staged, folders) {
        if ((*staged)->failure && !search->settled)
            return true;
        EACH (file, (*staged)->files)
            if (!is_reached(search, *file) && strstr(source_file_text(staging, *file), HELM_GROUP "/") &&
                *file != (*staged)->files.items[0])
                return true;
    }
    return false;
}

void start_at_kustomize_folders(ClusterSearch *search)
{
    Words tops = top_kustomize_folders(search);
    bool is_new = false;
    EACH (top, tops)
        if (includes_unreached_release(search, *top))
            builder_add_folder(&search->builder, cluster_build_at(search, *top, search->settled > 0, &is_new),
                               *top, NULL);
    finish_round(search);
}
