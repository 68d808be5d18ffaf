/* What source-controller does to a chart before Helm gets it, done with links in a temporary folder. */
#include "locate.h"
#include "remguard/programs/scratch.h"

enum { DEEPEST_DEPENDENCY = 5, MOST_DEPENDENCIES = 1000 };

/* helm follows links, and a template can print any file of its chart. Only a .git at the chart's top is kept
 * from helm. */
static bool check_links(Renderer *renderer, const Checkout *checkout, const char *path, bool is_top,
                        Error *error)
{
    Arena *arena = renderer->repositories->runner.arena;
    const char *real = path_real(arena, path);
    if (!real || map_get(&renderer->checked_folders, real))
        return true;
    if (!checkout_resolve(arena, checkout, real, error))
        return FAIL(error, "%s %s", checkout_name(arena, checkout, path), error->text);
    if (!path_is_directory(real))
        return !path_has_extension(real, "tgz") || !lfs_pointer_in(arena, real) ||
               FAIL(error, "%s " LFS_POINTER_TEXT, checkout_name(arena, checkout, path));
    Words names = folder_names(arena, real);
    if (!is_top || !words_contain(&names, ".git"))
        map_put(&renderer->checked_folders, real, renderer);
    EACH (name, names) {
        if (!(is_top && equal(*name, ".git")) &&
            !check_links(renderer, checkout, path_join(arena, real, *name), false, error)) {
            /* What was checked so far may lead back here. */
            map_free(&renderer->checked_folders);
            return false;
        }
    }
    return true;
}

/* What git ignores may stand in for a dependency that Flux fetches, so it stays. */
static bool lacks_any(Arena *arena, const Artifact *artifact, const char *folder)
{
    Words names = folder_names(arena, folder);
    EACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        if (artifact_lacks(artifact, path) || lacks_any(arena, artifact, path))
            return true;
    }
    return false;
}

static void link_what_flux_has(Arena *arena, const Artifact *artifact, const char *from, const char *to)
{
    Words names = folder_names(arena, from);
    EACH (name, names) {
        const char *path = path_join(arena, from, *name);
        if (artifact_lacks(artifact, path))
            continue;
        if (path_is_directory(path))
            link_what_flux_has(arena, artifact, path, path_join(arena, to, *name));
        else
            scratch_link(arena, path_join(arena, to, *name), path);
        file_note_read(path);
    }
}

static void note_read_by_chart(Renderer *renderer, const char *real)
{
    Repositories *repositories = renderer->repositories;
    if (repositories->commits)
        map_put(&repositories->chart_files, path_in_work_tree(repositories->commits, real), renderer);
}

/* The chart's files as Flux gets them, or NULL. */
static const char *files_of(Renderer *renderer, const ChartLocation *location, Error *error)
{
    Arena *arena = renderer->repositories->runner.arena;
    const Checkout *checkout = location->checkout;
    const char *folder = location->folder;
    const char *missing = checkout ? work_tree_missing_below(checkout->work_tree, folder, NULL) : NULL;
    if (missing)
        return error_set(error, NULL, "%s", checkout_sparse_text(arena, checkout, missing)), NULL;
    note_read_by_chart(renderer, folder);
    const char *key =
        location->artifact ? arena_format(arena, "%s\n%s", folder, location->artifact->key) : NULL;
    /* A dependency of a stranger's chart may name any folder. */
    if (checkout && !checkout_resolve(arena, checkout, folder, error))
        return error_set(error, NULL, "%s %s", checkout_name(arena, checkout, folder), error->text), NULL;
    const char *files = key ? map_get(&renderer->chart_files, key) : NULL;
    if (!files && key && path_below(folder, location->artifact->root) &&
        lacks_any(arena, location->artifact, folder))
        link_what_flux_has(arena, location->artifact, folder, files = scratch_folder(arena, "files"));
    files = files ? files : folder;
    if (key)
        map_put(&renderer->chart_files, key, (void *)files);
    /* The links of a copy are our own, and lead to no others. */
    return !checkout || !equal(files, folder) || check_links(renderer, checkout, folder, true, error) ? files
                                                                                                      : NULL;
}

/* A lock file has the exact versions, and Flux goes by it. Charts of apiVersion v1 have files of their own.
 */
static const cJSON *dependencies_of(Arena *arena, const char *chart)
{
    static const char *const files[] = {"Chart.lock", "requirements.lock", "requirements.yaml", "Chart.yaml"};
    const cJSON *document = NULL;
    for (size_t i = 0; i < COUNT_OF(files) && !document; i++)
        document = first_document(arena, path_join(arena, chart, files[i]));
    return tree_member(document, "dependencies");
}

static void link_entries(Arena *arena, const char *from, const char *to, const Words *names)
{
    EACH (name, *names)
        if (!is_one_of(*name, "charts .git"))
            scratch_link(arena, path_join(arena, to, *name), path_join(arena, from, *name));
}

/* The version of the chart `name` in this entry of a folder charts, or NULL if it holds another chart. */
static const char *version_in(Arena *arena, const char *charts, const char *entry, const char *name)
{
    const char *rest = after(entry, name), *folder = path_join(arena, charts, entry);
    if (rest && *rest == '-' && strchr("v0123456789", rest[1]) && ends_with(rest, ".tgz"))
        return arena_slice(arena, rest + 1, strlen(rest + 1) - strlen(".tgz"));
    const cJSON *metadata = first_document(arena, path_join(arena, folder, "Chart.yaml"));
    return equal(tree_text(metadata, "name"), name) ? tree_text(metadata, "version") : NULL;
}

/* The dependency that Flux fetches, and that this entry of the folder `charts` fits. NULL if there is none.
 */
static const cJSON *fitting_dependency(Renderer *renderer, const char *chart, const char *charts,
                                       const char *entry)
{
    Arena *arena = renderer->repositories->runner.arena;
    EACH_CHILD (dependency, dependencies_of(arena, chart)) {
        const char *version = version_in(arena, charts, entry, tree_text(dependency, "name"));
        if (version && !after(tree_text(dependency, "repository"), "file://") &&
            version_fits(renderer, version, tree_text(dependency, "version")))
            return dependency;
    }
    return NULL;
}

/* Flux never sees a subchart that git ignores. It stands in for a dependency that it fits, unless it also
 * fits another that the other revision has in its place. */
static bool is_usable(Renderer *renderer, const char *folder, const char *entry)
{
    Arena *arena = renderer->repositories->runner.arena;
    const Commits *commits = renderer->repositories->commits;
    const char *charts = path_join(arena, folder, "charts"), *path = path_join(arena, charts, entry);
    if (!commits ||
        !commits_ignore(commits, path_is_file(path) ? path : path_join(arena, path, "Chart.yaml")))
        return true;
    const cJSON *own = fitting_dependency(renderer, folder, charts, entry);
    const Revision *sides[] = {commits->base, commits->merged};
    EACH_ROW (side, sides) {
        const cJSON *other = fitting_dependency(
            renderer, path_in_copy(arena, *side, path_in_work_tree(commits, folder)), charts, entry);
        if (other && (!tree_equal(tree_member(own, "version"), tree_member(other, "version")) ||
                      !tree_equal(tree_member(own, "repository"), tree_member(other, "repository"))))
            return false;
    }
    return own;
}

static bool has_dependency(Arena *arena, const char *chart, const Words *subcharts, const char *name)
{
    return ANY(entry, *subcharts, version_in(arena, path_join(arena, chart, "charts"), *entry, name));
}

static const char *package(Renderer *renderer, const ChartLocation *location, int depth, Error *error);

static const char *dependency_of(Renderer *renderer, const ChartLocation *parent, const cJSON *dependency,
                                 int depth, Error *error)
{
    Arena *arena = renderer->repositories->runner.arena;
    const char *address = tree_text(dependency, "repository"), *name = tree_text(dependency, "name");
    if (++renderer->dependencies_packaged > MOST_DEPENDENCIES)
        return error_set(error, NULL, "its chart has over the limit of %d dependencies", MOST_DEPENDENCIES),
               NULL;
    ChartLocation location = {.checkout = parent->checkout, .why_not = "it is not there"};
    if (after(address, "file://")) {
        const char *path = path_join(arena, parent->folder, after(address, "file://"));
        location.artifact = parent->artifact;
        location.folder = path_real(arena, path);
        const char *lack = location.folder ? artifact_lacks(parent->artifact, path) : NULL;
        if (lack)
            return error_set(error, NULL, "it depends on %s, which %s", name, lack), NULL;
    } else {
        location = downloaded_chart(renderer, address, name, tree_text(dependency, "version"), false);
    }
    if (!location.folder || depth > DEEPEST_DEPENDENCY)
        return error_set(error, NULL, "it depends on %s: %s", name,
                         location.folder ? "dependencies go too deep" : location.why_not),
               NULL;
    return package(renderer, &location, depth + 1, error);
}

static bool merge_values_file(Arena *arena, const char *name, const char *path, cJSON *values, Error *error)
{
    Manifests documents = {0};
    const char *text = text_of_file(arena, path, error);
    if (!text || !manifests_parse(arena, name, text, &documents, error))
        return FAIL(error, "its values file can't be read: %s", error->text);
    values_merge(values, documents.count ? documents.items[0].object : NULL);
    return true;
}

/* To source-controller, values.yaml alone means the chart's own, wherever the chart lies in its source. */
static bool names_values_files(const cJSON *template)
{
    const cJSON *first = tree_first_child(tree_member(template, "valuesFiles"));
    return first && (first->next || !is_one_of(tree_text(first, ""), "values.yaml ./values.yaml"));
}

/* They take the place of values.yaml. */
static bool merge_values_files(Renderer *renderer, const ChartLocation *location, const char *target,
                               Error *error)
{
    Arena *arena = renderer->repositories->runner.arena;
    cJSON *values = cJSON_CreateObject();
    Checkout chart_only = {.readable = {(const char **)&location->folder, 1, 0}};
    EACH_CHILD (file, tree_member(location->template, "valuesFiles")) {
        const char *name = tree_text(file, ""),
                   *in_chart = path_below(name, tree_text(location->template, "chart"));
        const char *path = location->source_root
                               ? path_join(arena, location->source_root, name)
                               : path_join(arena, location->folder, in_chart ? in_chart : name);
        const char *real =
            checkout_resolve(arena, location->checkout ? location->checkout : &chart_only, path, error);
        if (real && artifact_lacks(location->artifact, path))
            real = (error_set(error, NULL, "%s", artifact_lacks(location->artifact, path)), NULL);
        if (!real && !cJSON_IsTrue(tree_member(location->template, "ignoreMissingValuesFiles")))
            return FAIL(error, "its values file %s %s", name, error->text);
        note_read_by_chart(renderer, real ? real : path);
        if (real && !merge_values_file(arena, name, real, values, error))
            return false;
    }
    scratch_write(target, cJSON_PrintUnformatted(values));
    return true;
}

static const char *package(Renderer *renderer, const ChartLocation *location, int depth, Error *error)
{
    Arena *arena = renderer->repositories->runner.arena;
    const char *chart = files_of(renderer, location, error);
    if (!chart)
        return NULL;
    bool has_values_files = names_values_files(location->template);
    if (has_values_files && !path_is_directory(chart))
        return error_set(error, NULL, "valuesFiles need its chart as a folder, not as an archive"), NULL;
    Words added = {0}, entries = folder_names(arena, path_join(arena, chart, "charts"));
    Words subcharts = FILTER(arena, entry, entries, is_usable(renderer, location->folder, *entry));
    bool is_whole = true, lacks_some = subcharts.count < entries.count;
    EACH_CHILD (dependency, location->checkout ? dependencies_of(arena, chart) : NULL) {
        if (has_dependency(arena, chart, &subcharts, tree_text(dependency, "name")))
            continue;
        const char *folder = dependency_of(renderer, location, dependency, depth, error);
        if (!folder && after(tree_text(dependency, "repository"), "file://"))
            return NULL;
        if (folder)
            words_add_once(arena, &added, folder);
        is_whole &= folder != NULL;
    }
    if (!is_whole || (!added.count && !lacks_some && !has_values_files &&
                      !path_is_directory(path_join(arena, chart, ".git"))))
        return is_whole ? chart : NULL;
    const char *copy = scratch_folder(arena, "chart"), *charts = path_join(arena, copy, "charts");
    Words names = folder_names(arena, chart);
    link_entries(arena, chart, copy, &names);
    link_entries(arena, path_join(arena, chart, "charts"), charts, &subcharts);
    EACH (folder, added)
        scratch_link(arena, arena_format(arena, "%s/dependency-%td", charts, folder - added.items), *folder);
    return !has_values_files ||
                   merge_values_files(renderer, location, path_join(arena, copy, "values.yaml"), error)
               ? copy
               : NULL;
}

const char *packaged_chart(Renderer *renderer, const ChartLocation *location, Error *error)
{
    renderer->dependencies_packaged = 0;
    return package(renderer, location, 0, error);
}
