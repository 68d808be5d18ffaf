/* What Flux applies from a folder that has no kustomization file. */
#include "rewrite.h"

/* Flux takes every YAML file for manifests, and fails on one that holds none. */
static void refuse_settings(const Rewrite *rewrite, const char *path)
{
    Staging *staging = rewrite->staging;
    const Artifact *artifact = rewrite->artifact;
    SourceFile *file = source_file(staging, path);
    if (!source_file_manifests(staging, file)->count || rewrite->folder->failure)
        return;
    rewrite->folder->failure = arena_format(
        staging->arena,
        "Flux takes %s for a manifest, and fails on it; rename it to " SETTINGS_FILE
        ", which Flux never reads, or add the line %s to .sourceignore%s",
        file->name, path_base(path),
        artifact->is_from_git && !artifact->has_own_patterns
            ? ", with .github/, .sops.yaml and any other file that Flux hides only while that has no line"
            : "");
}

static void scan_folder(const Rewrite *rewrite, const char *folder, cJSON *resources)
{
    Arena *arena = rewrite->staging->arena;
    Words names = artifact_names(arena, rewrite->artifact, folder);
    EACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        bool is_settings = rewrite->artifact && is_one_of(*name, SETTINGS_FILES_IN_YAML);
        /* The change that renames it must be able to pass. */
        if (is_settings && rewrite->staging->is_past)
            continue;
        /* A folder that an ArtifactGenerator lays out has links to files, and to nothing else. */
        bool is_folder = path_is_directory(path) && equal(path_real(arena, path), path);
        if (is_folder && !kustomization_file_in(arena, rewrite->artifact, path))
            scan_folder(rewrite, path, resources);
        else if (is_folder || path_has_extension(path, "yaml yml"))
            cJSON_AddItemToArray(resources, cJSON_CreateString(arena_format(
                                                arena, "./%s", path_below(path, rewrite->folder->path))));
        if (is_settings)
            refuse_settings(rewrite, path);
    }
}

cJSON *generated_resources(const Rewrite *rewrite)
{
    Staging *staging = rewrite->staging;
    cJSON *resources = cJSON_CreateArray();
    scan_folder(rewrite, rewrite->folder->path, resources);
    const char *missing =
        work_tree_missing_below(staging->checkout->work_tree, rewrite->folder->path, "yaml yml");
    if (missing)
        rewrite->folder->failure = checkout_sparse_text(staging->arena, staging->checkout, missing);
    return resources;
}
