/* Builds that start at a Flux Kustomization which nothing applies, as where flux bootstrap was not used. */
#include "entries.h"

/* Whether it lies in what another Kustomization applies, where it is either included or left out. */
static bool is_below_another(const EntrySearch *search, const Pointer *pointer, bool of_unreached)
{
    EACH (other, search->survey.pointers)
        if (other->folder && other->file != pointer->file && (other->is_whole || !of_unreached) &&
            is_reached(search, other->file) != of_unreached &&
            path_below(pointer->file->path, other->folder) && !equal(other->folder, search->checkout->root))
            return true;
    return false;
}

/* clusters/NAME, by Flux's convention, for whatever lies below it. */
static const char *cluster_folder(const EntrySearch *search, const char *folder)
{
    for (const char *above = folder;
         path_below(above, search->checkout->root) && !equal(above, search->checkout->root);
         above = path_folder(search->memory, above))
        if (equal(path_base(path_folder(search->memory, above)), "clusters"))
            return above;
    return folder;
}

/* With no kustomization file, a root comes with the files beside it and with flux bootstrap's own folder. */
static void add_root_folder(EntrySearch *search, Entry *entry, const char *folder)
{
    Arena *arena = search->memory;
    Staging *staging = &search->applier.staging;
    Words names = folder_names(arena, folder);
    EACH (name, names) {
        Error ignored;
        const char *real =
            checkout_resolve(arena, search->checkout, path_join(arena, folder, *name), &ignored);
        if (real && equal(*name, "flux-system") && kustomization_file(arena, real))
            applier_add_folder(&search->applier, entry, real, false);
        if (!real || !path_is_file(real) || !path_has_extension(real, "yaml yml"))
            continue;
        SourceFile *file = source_file(staging, real);
        bool holds_releases_only =
            strstr(source_text_of(staging, file), "HelmRelease") && !strstr(file->text, KUSTOMIZE_GROUP);
        if (!is_reached(search, file) && !file->is_patch && !map_get(&entry->files, real) &&
            source_manifests(staging, file)->count &&
            !(holds_releases_only && kustomization_file(arena, folder)))
            applier_add_file(&search->applier, entry, file);
    }
}

static bool is_in_a_path(const EntrySearch *search, const char *real, const char *cluster)
{
    EACH (pointer, search->survey.pointers)
        if (pointer->folder && path_below(real, pointer->folder) && !path_below(cluster, pointer->folder))
            return true;
    return false;
}

/* The roots' variables may lie in any folder of their cluster. */
static void add_config_maps(EntrySearch *search, Entry *entry, const char *cluster)
{
    Arena *arena = search->memory;
    Staging *staging = &search->applier.staging;
    FolderEntries found = folder_entries(arena, cluster);
    EACH (each, found) {
        Error ignored;
        const char *real = checkout_resolve(arena, search->checkout, each->path, &ignored);
        if (!real || !path_has_extension(real, "yaml yml") || is_in_a_path(search, real, cluster))
            continue;
        SourceFile *file = source_file(staging, real);
        if (!file->is_patch && strstr(source_text_of(staging, file), "ConfigMap"))
            EACH (manifest, *source_manifests(staging, file))
                if (equal(tree_text(manifest->object, "kind"), "ConfigMap"))
                    built_add(arena, entry->cluster, manifest->object, "");
    }
}

static void start_at_root(EntrySearch *search, const Words *tops, const Pointer *pointer)
{
    bool is_left_out = is_below_another(search, pointer, false), is_included = false, is_new = false;
    EACH (top, *tops) {
        if (!folder_includes(search, *top, pointer->file))
            continue;
        Entry *entry = entry_at(search, *top, is_left_out, &is_new);
        if (is_new)
            applier_add_folder(&search->applier, entry, *top, false);
        PUSH_IN(search->memory, entry->roots, pointer->file);
        is_included = true;
    }
    if (is_included)
        return;
    const char *folder = path_folder(search->memory, pointer->file->path);
    is_left_out |= kustomization_file(search->memory, folder) && search->settled;
    Entry *entry =
        entry_at(search, is_left_out ? folder : cluster_folder(search, folder), is_left_out, &is_new);
    const char *cluster = cluster_folder(search, folder);
    if (is_new && !is_left_out && equal(path_base(path_folder(search->memory, cluster)), "clusters"))
        add_config_maps(search, entry, cluster);
    if (!map_get(&entry->files, pointer->file->path))
        add_root_folder(search, entry, folder);
    PUSH_IN(search->memory, entry->roots, pointer->file);
}

static bool is_included_by_another(EntrySearch *search, const Pointer *pointer)
{
    EACH (other, search->survey.pointers)
        if (other->folder && other->is_whole && other->file != pointer->file &&
            !is_reached(search, other->file) && folder_includes(search, other->folder, pointer->file))
            return true;
    return false;
}

static bool is_open(const EntrySearch *search, const Pointer *pointer)
{
    return pointer->is_whole && !pointer->sync && !pointer->file->is_patch &&
           !is_reached(search, pointer->file);
}

bool start_at_roots(EntrySearch *search)
{
    const Pointer *first = NULL;
    EACH (pointer, search->survey.pointers)
        first = !first && is_open(search, pointer) ? pointer : first;
    if (!first)
        return false;
    Words tops = top_kustomize_folders(search);
    EACH (pointer, search->survey.pointers)
        if (is_open(search, pointer) && !is_below_another(search, pointer, true) &&
            !is_included_by_another(search, pointer))
            start_at_root(search, &tops, pointer);
    /* Those that are left apply one another. */
    if (search->entries.count == search->settled)
        start_at_root(search, &tops, first);
    finish_round(search);
    return true;
}
