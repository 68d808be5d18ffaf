/* Builds a repository in rounds. Each takes what the rounds before it left unreached: folders that Flux is
 * bootstrapped on, other Flux Kustomizations, kustomize's own folders, and last single files. */
#include "cluster_search.h"

/* Dumps of a cluster and broken files are left to the reader of single files, which has the words for them.
 */
static void add_loose_file(ClusterSearch *search, ClusterBuild *loose, SourceFile *file)
{
    bool is_manifest = source_file_manifests(&search->builder.staging, file)->count > 0;
    EACH (manifest, file->manifests)
        is_manifest &= !tree_at(manifest->object, "metadata.uid") && !tree_member(manifest->object, "items");
    if (is_manifest)
        builder_add_file(&search->builder, loose, file);
    else if (file->failure && !strstr(file->text, "{{") &&
             (strstr(file->text, KUSTOMIZE_GROUP) ||
              (search->builder.repositories->commits && strstr(file->text, "HelmRelease")))) {
        PUSH_IN(search->arena, built_folder_owner(search->arena, loose->cluster)->failures, file->failure);
        map_put(&loose->files, file->path, file);
    }
}

static void hand_over(ClusterSearch *search, ClusterBuild *cluster_build)
{
    Repositories *repositories = search->builder.repositories;
    EACH (release, cluster_build->releases) {
        if (cluster_build->is_dropped)
            release_free(*release);
        else
            PUSH_IN(search->arena, repositories->releases, (BuiltRelease){cluster_build->cluster, *release});
    }
    keep_objects_of_operator(cluster_build->cluster);
    if (cluster_build->is_dropped)
        built_free(cluster_build->cluster);
    else if (cluster_build->cluster->name)
        PUSH_IN(search->arena, repositories->clusters, cluster_build->cluster);
    map_free(&cluster_build->files);
    map_free(&cluster_build->kustomizations);
}

static void take_remaining_files(ClusterSearch *search)
{
    Repositories *repositories = search->builder.repositories;
    ClusterBuild loose = {.cluster = repositories->loose_manifests};
    bool is_repository = search->survey.kustomizations.count || search->survey.kustomize_folders.count;
    loose.cluster->is_not_applied |= search->cluster_builds.count > 0;
    EACH (file, search->survey.flux_files) {
        bool is_done = is_reached(search, *file) || (*file)->is_patch || search->builder.lacks_program;
        if (!is_done && lies_in_scope(&search->builder, (*file)->path) &&
            (is_repository || repositories->variables.count || strstr((*file)->text, KUSTOMIZE_GROUP) ||
             strstr((*file)->text, "ResourceSet")))
            add_loose_file(search, &loose, *file);
        if (is_done || map_get(&loose.files, (*file)->path))
            map_put(&repositories->read_files, (*file)->path, *file);
    }
    builder_run(&search->builder);
    hand_over(search, &loose);
}

/* git is not asked about a folder that it ignores, such as one of generated manifests. */
static void open_work_tree(Repositories *repositories, Checkout *checkout)
{
    Arena *arena = repositories->runner.arena;
    WorkTree *tree = work_tree_open(arena, checkout->git_root);
    if (repositories->revision)
        EACH (path, repositories->revision->uncommitted)
            map_put(&tree->ignored, *path, tree);
    else if (!repositories->starts_no_program)
        work_tree_ask_git(tree, &repositories->runner);
    else if (work_tree_is_sparse(arena, tree))
        tree->failure = "it is a sparse checkout, and --no-build doesn't run git";
    bool is_ignored = false;
    for (const char *above = checkout->folder; !equal(above, tree->top); above = path_folder(arena, above))
        is_ignored |= map_get(&tree->ignored, above) != NULL;
    if (is_ignored)
        work_tree_free(tree);
    else
        checkout->work_tree = tree;
}

static Checkout *open_checkout(Repositories *repositories, const char *folder)
{
    Arena *arena = repositories->runner.arena;
    Checkout *checkout = checkout_open(arena, folder);
    checkout->commits = repositories->commits;
    PUSH_IN(arena, repositories->checkouts, checkout);
    EACH (source, repositories->sources) {
        if (path_below(source->value, checkout->root))
            PUSH_IN(arena, checkout->source_folders, *source);
        PUSH_IN(arena, checkout->readable, source->value);
    }
    if (checkout->git_root)
        open_work_tree(repositories, checkout);
    return checkout;
}

static void add_gap_of_files(Repositories *repositories, const char *kind, const char *name,
                             const char *detail)
{
    built_add_gap(repositories->runner.arena, repositories->loose_manifests, GAP_FILES,
                  (ObjectId){"", kind, "", name}, detail);
}

static void report_what_is_not_on_disk(Repositories *repositories, const Checkout *checkout)
{
    Arena *arena = repositories->runner.arena;
    const WorkTree *tree = checkout->work_tree;
    if (tree->failure)
        add_gap_of_files(
            repositories, "repository", checkout_name(arena, checkout, tree->top),
            arena_format(arena, "git can't say whether all its files are here: %s", tree->failure));
    EACH (folder, tree->empty_submodules)
        if (path_below(*folder, checkout->root))
            add_gap_of_files(repositories, "submodule", checkout_name(arena, checkout, *folder),
                             "it is empty; run git submodule update --init --recursive");
    EACH (path, tree->missing_manifests) {
        if (path_below(*path, checkout->root)) {
            words_add_once(arena, &repositories->failures, checkout_sparse_text(arena, checkout, *path));
            break;
        }
    }
}

/* Folders of one repository share its builds. */
static void take_scope(ClusterSearch *search, const Checkout *const *others, size_t count, bool *is_taken)
{
    const Checkout *first = search->checkout;
    for (size_t i = 0; i < count; i++) {
        const Checkout *other = others[i];
        bool is_part =
            first->work_tree
                ? other->work_tree && equal(other->git_root, first->git_root) &&
                      equal(root_for(search->arena, &search->survey, first, other->folder), first->root)
                : !other->work_tree && path_below(other->folder, search->survey.top);
        if (is_taken[i] || (!is_part && other != first))
            continue;
        is_taken[i] = true;
        PUSH_IN(search->arena, search->builder.scope, other->folder);
    }
}

static void build_checkout(Repositories *repositories, Checkout *checkout, bool *is_taken)
{
    Arena *arena = repositories->runner.arena;
    ClusterSearch *search = ARENA_COPY(
        arena, (ClusterSearch){
                   .arena = arena, .checkout = checkout, .builder = builder_for(repositories, checkout)});
    PUSH_IN(arena, repositories->searches, search);
    search->survey = survey_repository(&search->builder.staging);
    repositories->has_charts |= search->survey.has_charts;
    take_scope(search, (const Checkout *const *)repositories->checkouts.items, repositories->checkouts.count,
               is_taken);
    if (checkout->work_tree)
        report_what_is_not_on_disk(repositories, checkout);
    EACH (folder, search->survey.doubted_folders)
        if (lies_in_scope(&search->builder, *folder))
            add_gap_of_files(
                repositories, "folder", checkout_name(arena, checkout, *folder),
                "it is hidden and no cluster is bootstrapped on it; if it is no archive, name it with -f");
    if (!repositories->loose_manifests->checkout)
        repositories->loose_manifests->checkout = checkout;
    forget_tops_of_other_sources(search);
    start_at_bootstraps(search);
    while (start_at_roots(search))
        continue;
    start_at_kustomize_folders(search);
}

void repositories_finish(Repositories *repositories)
{
    EACH (search, repositories->searches) {
        take_remaining_files(*search);
        EACH (cluster_build, (*search)->cluster_builds)
            hand_over(*search, *cluster_build);
    }
}

Owners repositories_failed_owners(const Repositories *repositories)
{
    Arena *arena = repositories->runner.arena;
    Owners all = {0};
    PUSH_ALL_IN(arena, all, repositories->loose_manifests->inventory.owners);
    EACH (cluster, repositories->clusters)
        PUSH_ALL_IN(arena, all, (*cluster)->inventory.owners);
    return FILTER(arena, owner, all, (*owner)->failures.count);
}

void repositories_add_failures(Repositories *repositories, const Words *failures)
{
    EACH (failure, *failures)
        words_add_once(repositories->runner.arena, &repositories->failures, *failure);
}

void repositories_build(Repositories *repositories, const Words *folders)
{
    bool *is_taken = ARENA_NEW(repositories->runner.arena, bool, folders->count);
    EACH (folder, *folders)
        open_checkout(repositories, *folder);
    for (size_t i = 0; i < folders->count; i++) {
        Checkout *checkout = repositories->checkouts.items[i];
        if (repositories->starts_no_program && checkout->work_tree)
            report_what_is_not_on_disk(repositories, checkout);
        else if (!repositories->starts_no_program && !is_taken[i])
            build_checkout(repositories, checkout, is_taken);
    }
}

bool repositories_have_read(const Repositories *repositories, const char *path)
{
    Arena *arena = repositories->runner.arena;
    EACH (checkout, repositories->checkouts) {
        const char *rest = path_below(path, (*checkout)->given);
        if (rest && work_tree_leaves_out((*checkout)->work_tree, path_join(arena, (*checkout)->folder, rest)))
            return true;
    }
    const char *real = path_real(arena, path);
    return (is_one_of(path_base(path), KUSTOMIZATION_FILES) && !repositories->starts_no_program) ||
           (real && map_get(&repositories->read_files, real));
}

bool is_in_a_chart(Arena *arena, const char *path, const char *top)
{
    for (; path_below(path, top); path = path_folder(arena, path))
        if (path_is_file(path_join(arena, path, "Chart.yaml")))
            return true;
    return false;
}

/* kustomize reads YAML files of objects, and the files that a kustomization names. A chart of the repository
 * reads its folder, and any map as its values. */
bool repositories_may_read(const Repositories *repositories, const char *real)
{
    Arena *arena = repositories->runner.arena;
    const char *path = path_in_copy(arena, repositories->revision, real), *name = path_base(path);
    EACH (search, repositories->searches) {
        Checkout *checkout = (*search)->checkout;
        const SourceFile *file = map_get(&(*search)->builder.staging.files, path);
        if (!path_real(arena, path) || !path_below(path, checkout->root) ||
            is_one_of(name, SETTINGS_FILE " " SETTINGS_FILES_IN_YAML))
            continue;
        if ((file && file->link) || is_in_a_chart(arena, path, checkout->root) ||
            is_one_of(name, ".sourceignore " KUSTOMIZATION_FILES))
            return true;
        if (artifact_lacks(artifact_open(arena, checkout, checkout->root, "GitRepository", NULL), path))
            continue;
        Manifests documents = {0};
        bool is_yaml = path_has_extension(path, "yaml yml");
        if (is_yaml || repositories->has_charts)
            manifests_read(arena, path, &documents, IGNORED_ERROR);
        if (path_is_directory(path) || path_has_extension(path, "tgz") ||
            ANY(document, documents,
                repositories->has_charts
                    ? cJSON_IsObject(document->object)
                    : tree_member(document->object, "metadata") || tree_member(document->object, "items")))
            return true;
    }
    return false;
}

void repositories_free(Repositories *repositories)
{
    EACH (search, repositories->searches) {
        map_free(&(*search)->reached);
        map_free(&(*search)->inclusions);
        builder_free(&(*search)->builder);
    }
    map_free(&repositories->put_off);
    map_free(&repositories->applied_files);
    map_free(&repositories->chart_files);
    EACH (cluster, repositories->clusters)
        built_free(*cluster);
    EACH (checkout, repositories->checkouts)
        checkout_free(*checkout);
    EACH (owner, repositories->under_old_specs)
        map_free(&(*owner)->by_key);
    map_free(&repositories->read_files);
    map_free(&repositories->artifacts);
}
