/* Where builds start. Each round takes what the rounds before it left unreached: folders that Flux is
 * bootstrapped on, other Flux Kustomizations, kustomize's own folders, and last single files. */
#include "survey.h"

typedef struct {
    Arena *memory;
    Checkout *checkout;
    Applier applier;
    Survey survey;
    Entries entries;
    size_t settled; /* how many of those are from earlier rounds */
    Map reached;    /* files, by real path */
    Map inclusions; /* a folder, and that folder with each file that its build reads */
} Search;

static bool is_reached(const Search *search, const SourceFile *file)
{
    return map_get(&search->reached, file->path);
}

static Entry *entry_at(Search *search, const char *folder, bool is_unreached, bool *is_new)
{
    Arena *arena = search->memory;
    const char *name = checkout_name(arena, search->checkout, folder);
    *is_new = false;
    for (size_t i = search->settled; i < search->entries.count; i++)
        if (equal(search->entries.items[i]->cluster->name, name))
            return search->entries.items[i];
    Entry *entry = ARENA_NEW(arena, Entry, 1);
    entry->cluster = ARENA_NEW(arena, BuiltCluster, 1);
    /* What is kept for tests may be broken on purpose. */
    const char *below = path_below(folder, search->checkout->folder);
    is_unreached |= below && path_matches("**/testdata/**", path_join(arena, below, "file"));
    *entry->cluster =
        (BuiltCluster){.name = name, .is_unreached = is_unreached, .checkout = search->checkout};
    PUSH_IN(arena, search->entries, entry);
    *is_new = true;
    return entry;
}

static bool applies_roots_of(const Entry *entry, const Entry *other)
{
    EACH (root, other->roots)
        if (!map_get(&entry->files, (*root)->path))
            return false;
    return other->roots.count > 0;
}

/* Only a build shows where a path with variables leads, so some entries turn out to be applied by others. */
static void finish_round(Search *search)
{
    applier_run(&search->applier);
    Entries round = {.count = search->entries.count - search->settled};
    if (round.count)
        round.items = search->entries.items + search->settled;
    for (size_t i = round.count; i-- > 0;)
        EACH (other, round)
            round.items[i]->is_dropped |=
                *other != round.items[i] && !(*other)->is_dropped && applies_roots_of(*other, round.items[i]);
    EACH (entry, round) {
        EACH (root, (*entry)->roots)
            map_put(&search->reached, (*root)->path, *root);
        EACH (file, search->survey.flux_files)
            if (!(*entry)->is_dropped && map_get(&(*entry)->files, (*file)->path))
                map_put(&search->reached, (*file)->path, *file);
        EACH (file, (*entry)->unusual_files) {
            if ((*entry)->is_dropped)
                break;
            map_put(&search->reached, (*file)->path, *file);
            map_put(&search->applier.repositories->read_files, (*file)->path, *file);
        }
    }
    search->settled = search->entries.count;
}

static StagedFolders closure_of(Search *search, const char *folder)
{
    Staging *staging = &search->applier.staging;
    FluxEdits none = {.source = {.path = search->checkout->root, .ignore = ""}};
    return staged_closure(
        staging, stage_folder(staging, folder, kustomization_file(search->memory, folder) ? NULL : &none));
}

static bool includes(Search *search, const char *folder, const SourceFile *file)
{
    Arena *arena = search->memory;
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
static void forget_tops_of_other_sources(Search *search)
{
    const char *root = search->checkout->root;
    EACH (pointer, search->survey.pointers) {
        if (pointer->sync || !pointer->folder || !equal(pointer->folder, root) ||
            equal(pointer->source_name, "flux-system"))
            continue;
        EACH (other, search->survey.pointers)
            if (other->folder && !equal(other->folder, root) &&
                !equal(other->source_name, pointer->source_name) &&
                includes(search, other->folder, pointer->file))
                pointer->folder = NULL;
    }
}

static void start_at_bootstraps(Search *search)
{
    EACH (pointer, search->survey.pointers) {
        if (!pointer->folder || (!pointer->sync && !includes(search, pointer->folder, pointer->file)))
            continue;
        bool is_new = false;
        Entry *entry = entry_at(search, pointer->folder, false, &is_new);
        if (is_new)
            applier_add_folder(&search->applier, entry, pointer->folder, true);
        if (!pointer->sync) {
            PUSH_IN(search->memory, entry->roots, pointer->file);
            continue;
        }
        /* The FluxInstance itself may be applied by hand. */
        EACH (manifest, pointer->file->manifests) {
            controller_read_object(&entry->cluster->controller, manifest->object);
            controller_read_values(&entry->cluster->controller, tree_at(manifest->object, "spec.values"));
        }
    }
    finish_round(search);
}

/* Whether it lies in what another Kustomization applies, where it is either included or left out. */
static bool is_below_another(const Search *search, const Pointer *pointer, bool of_unreached)
{
    EACH (other, search->survey.pointers)
        if (other->folder && other->file != pointer->file && (other->is_whole || !of_unreached) &&
            is_reached(search, other->file) != of_unreached &&
            path_below(pointer->file->path, other->folder) && !equal(other->folder, search->checkout->root))
            return true;
    return false;
}

static Words top_kustomize_folders(Search *search)
{
    Staging *staging = &search->applier.staging;
    Words tops = {0};
    EACH (folder, search->survey.kustomize_folders)
        stage_folder(staging, *folder, NULL);
    EACH (folder, search->survey.kustomize_folders) {
        const StagedFolder *staged = stage_folder(staging, *folder, NULL);
        if (!staged->is_included && !staged->is_component)
            PUSH_IN(search->memory, tops, *folder);
    }
    return tops;
}

/* clusters/NAME, by Flux's convention, for whatever lies below it. */
static const char *cluster_folder(const Search *search, const char *folder)
{
    for (const char *above = folder;
         path_below(above, search->checkout->root) && !equal(above, search->checkout->root);
         above = path_folder(search->memory, above))
        if (equal(path_base(path_folder(search->memory, above)), "clusters"))
            return above;
    return folder;
}

/* With no kustomization file, a root comes with the files beside it and with flux bootstrap's own folder. */
static void add_root_folder(Search *search, Entry *entry, const char *folder)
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

static bool is_in_a_path(const Search *search, const char *real, const char *cluster)
{
    EACH (pointer, search->survey.pointers)
        if (pointer->folder && path_below(real, pointer->folder) && !path_below(cluster, pointer->folder))
            return true;
    return false;
}

/* The roots' variables may lie in any folder of their cluster. */
static void add_config_maps(Search *search, Entry *entry, const char *cluster)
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

static void start_at_root(Search *search, const Words *tops, const Pointer *pointer)
{
    bool is_left_out = is_below_another(search, pointer, false), is_included = false, is_new = false;
    EACH (top, *tops) {
        if (!includes(search, *top, pointer->file))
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

static bool is_included_by_another(Search *search, const Pointer *pointer)
{
    EACH (other, search->survey.pointers)
        if (other->folder && other->is_whole && other->file != pointer->file &&
            !is_reached(search, other->file) && includes(search, other->folder, pointer->file))
            return true;
    return false;
}

static bool is_open(const Search *search, const Pointer *pointer)
{
    return pointer->is_whole && !pointer->sync && !pointer->file->is_patch &&
           !is_reached(search, pointer->file);
}

static bool start_at_roots(Search *search)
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

static bool includes_unreached_release(Search *search, const char *folder)
{
    Staging *staging = &search->applier.staging;
    StagedFolders folders = closure_of(search, folder);
    EACH (staged, folders) {
        if ((*staged)->failure && !search->settled)
            return true;
        EACH (file, (*staged)->files)
            if (!is_reached(search, *file) && strstr(source_text_of(staging, *file), HELM_GROUP "/") &&
                *file != (*staged)->files.items[0])
                return true;
    }
    return false;
}

static void start_at_kustomize_folders(Search *search)
{
    Words tops = top_kustomize_folders(search);
    bool is_new = false;
    EACH (top, tops)
        if (includes_unreached_release(search, *top))
            applier_add_folder(&search->applier, entry_at(search, *top, search->settled > 0, &is_new), *top,
                               false);
    finish_round(search);
}

/* Dumps of a cluster and broken files are left to the reader of single files, which has the words for them.
 */
static void judge_alone(Search *search, Entry *alone, SourceFile *file)
{
    bool is_manifest = source_manifests(&search->applier.staging, file)->count > 0;
    EACH (manifest, file->manifests)
        is_manifest &= !tree_at(manifest->object, "metadata.uid") && !tree_member(manifest->object, "items");
    if (is_manifest)
        applier_add_file(&search->applier, alone, file);
    else if (file->failure && strstr(file->text, KUSTOMIZE_GROUP) && !strstr(file->text, "{{"))
        PUSH_IN(search->memory, alone->failures, file->failure);
}

static void hand_over(Search *search, Entry *entry)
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

static void take_remaining_files(Search *search)
{
    Repositories *repositories = search->applier.repositories;
    Entry alone = {.cluster = repositories->alone};
    bool is_repository = search->survey.pointers.count || search->survey.kustomize_folders.count;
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
    Search search = {.memory = arena, .checkout = checkout};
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
