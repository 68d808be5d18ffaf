/* Builds a folder in rounds. Each takes what the rounds before it left unreached: folders that Flux is
 * bootstrapped on, other Flux Kustomizations, kustomize's own folders, and last single files. */
#include "entries.h"

/* Dumps of a cluster and broken files are left to the reader of single files, which has the words for them.
 */
static void judge_alone(EntrySearch *search, Entry *alone, SourceFile *file)
{
    bool is_manifest = source_file_manifests(&search->applier.staging, file)->count > 0;
    EACH (manifest, file->manifests)
        is_manifest &= !tree_at(manifest->object, "metadata.uid") && !tree_member(manifest->object, "items");
    if (is_manifest)
        applier_add_file(&search->applier, alone, file);
    else if (file->failure && strstr(file->text, KUSTOMIZE_GROUP) && !strstr(file->text, "{{"))
        PUSH_IN(search->memory, alone->failures, file->failure);
}

static void hand_over(EntrySearch *search, Entry *entry)
{
    Repositories *repositories = search->applier.repositories;
    EACH (release, entry->releases) {
        if (entry->is_dropped)
            release_free(*release);
        else
            PUSH_IN(search->memory, repositories->releases, (BuiltRelease){entry->cluster, *release});
    }
    EACH (failure, entry->failures)
        if (!entry->is_dropped)
            words_add_once(search->memory, &repositories->failures, *failure);
    if (entry->is_dropped)
        built_free(entry->cluster);
    else if (entry->cluster->name)
        PUSH_IN(search->memory, repositories->clusters, entry->cluster);
    map_free(&entry->files);
    map_free(&entry->kustomizations);
}

static void take_remaining_files(EntrySearch *search)
{
    Repositories *repositories = search->applier.repositories;
    Entry alone = {.cluster = repositories->alone};
    bool is_repository = search->survey.kustomizations.count || search->survey.kustomize_folders.count;
    alone.cluster->is_unreached |= search->entries.count > 0;
    EACH (file, search->survey.flux_files) {
        bool is_done = is_reached(search, *file) || (*file)->is_patch || search->applier.lacks_program;
        if (!is_done &&
            (is_repository || repositories->variables.count || strstr((*file)->text, KUSTOMIZE_GROUP)))
            judge_alone(search, &alone, *file);
        if (is_done || map_get(&alone.files, (*file)->path))
            map_put(&repositories->read_files, (*file)->path, *file);
    }
    hand_over(search, &alone);
}

void repositories_build(Repositories *repositories, const char *folder)
{
    Arena *arena = repositories->runner.memory;
    Checkout *checkout = checkout_open(arena, folder);
    EACH (source, repositories->sources)
        PUSH_IN(arena, checkout->readable, source->value);
    EntrySearch search = {.memory = arena, .checkout = checkout};
    search.applier =
        (Applier){.memory = arena,
                  .repositories = repositories,
                  .staging = {.memory = arena,
                              .checkout = checkout,
                              .may_fetch = repositories->runner.may_fetch,
                              .digest = repositories->wants_digest ? &repositories->digest : NULL}};
    search.survey = survey_folder(&search.applier.staging, checkout);
    if (!repositories->alone->checkout)
        repositories->alone->checkout = checkout;
    forget_tops_of_other_sources(&search);
    start_at_bootstraps(&search);
    while (start_at_roots(&search))
        continue;
    start_at_kustomize_folders(&search);
    take_remaining_files(&search);
    EACH (entry, search.entries)
        hand_over(&search, *entry);
    map_free(&search.reached);
    map_free(&search.inclusions);
    map_free(&search.applier.builds);
    staging_free(&search.applier.staging);
}

bool repositories_have_read(const Repositories *repositories, const char *path)
{
    const char *real = path_real(repositories->runner.memory, path);
    return is_one_of(path_base(path), "kustomization.yaml kustomization.yml") ||
           (real && map_get(&repositories->read_files, real));
}

void repositories_free(Repositories *repositories)
{
    EACH (cluster, repositories->clusters)
        built_free(*cluster);
    map_free(&repositories->read_files);
    map_free(&repositories->artifacts);
}
