/* What source-controller does to a chart before Helm gets it, done with links in a temporary folder. */
#include "locate.h"
#include "remguard/scratch.h"

enum { DEEPEST_DEPENDENCY = 5, MOST_DEPENDENCIES = 1000 };

/* helm follows links, and a template can print any file of its chart. Only a .git at the chart's top is kept
 * from helm. */
static bool check_links(Renderer *renderer, const Checkout *checkout, const char *path, bool is_top,
                        Error *error)
{
    Arena *arena = renderer->repositories->runner.memory;
    const char *real = path_real(arena, path);
    if (!real || map_get(&renderer->checked_folders, real))
        return true;
    if (!checkout_resolve(arena, checkout, real, error))
        return FAIL(error, "%s %s", checkout_name(arena, checkout, path), error->text);
    if (!path_is_directory(real))
        return true;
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

static void link_entries(Arena *arena, const char *from, const char *to, const char *but)
{
    Words names = folder_names(arena, from);
    EACH (name, names)
        if (!is_one_of(*name, but))
            scratch_link(arena, path_join(arena, to, *name), path_join(arena, from, *name));
}

static bool has_dependency(Arena *arena, const char *chart, const char *name)
{
    Words present = folder_names(arena, path_join(arena, chart, "charts"));
    EACH (entry, present) {
        const char *rest = after(*entry, name),
                   *path = arena_format(arena, "%s/charts/%s/Chart.yaml", chart, *entry);
        if (equal(tree_text(first_document(arena, path), "name"), name) ||
            (rest && *rest == '-' && strchr("v0123456789", rest[1]) && ends_with(rest, ".tgz")))
            return true;
    }
    return false;
}

static const char *package(Renderer *renderer, const ChartLocation *location, int depth, Error *error);

static const char *dependency_of(Renderer *renderer, const ChartLocation *parent, const cJSON *dependency,
                                 int depth, Error *error)
{
    Arena *arena = renderer->repositories->runner.memory;
    const char *address = tree_text(dependency, "repository"), *name = tree_text(dependency, "name");
    if (++renderer->dependencies_packaged > MOST_DEPENDENCIES)
        return error_set(error, NULL, "its chart has over the limit of %d dependencies", MOST_DEPENDENCIES),
               NULL;
    ChartLocation location = {.checkout = parent->checkout, .why_not = "it is not there"};
    if (after(address, "file://"))
        location.folder = path_real(arena, path_join(arena, parent->folder, after(address, "file://")));
    else
        location = downloaded_chart(renderer, address, name, tree_text(dependency, "version"), false);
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
static bool merge_values_files(Arena *arena, const ChartLocation *location, const char *target, Error *error)
{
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
        if (!real && !cJSON_IsTrue(tree_member(location->template, "ignoreMissingValuesFiles")))
            return FAIL(error, "its values file %s %s", name, error->text);
        if (real && !merge_values_file(arena, name, real, values, error))
            return false;
    }
    scratch_write(target, cJSON_PrintUnformatted(values));
    return true;
}

static const char *package(Renderer *renderer, const ChartLocation *location, int depth, Error *error)
{
    Arena *arena = renderer->repositories->runner.memory;
    const char *chart = location->folder;
    if (location->checkout && !check_links(renderer, location->checkout, chart, true, error))
        return NULL;
    bool has_values_files = names_values_files(location->template);
    if (has_values_files && !path_is_directory(chart))
        return error_set(error, NULL, "valuesFiles need its chart as a folder, not as an archive"), NULL;
    Words added = {0};
    bool is_whole = true;
    const cJSON *metadata =
        location->checkout ? first_document(arena, path_join(arena, chart, "Chart.yaml")) : NULL;
    EACH_CHILD (dependency, tree_member(metadata, "dependencies")) {
        if (has_dependency(arena, chart, tree_text(dependency, "name")))
            continue;
        const char *folder = dependency_of(renderer, location, dependency, depth, error);
        if (!folder && after(tree_text(dependency, "repository"), "file://"))
            return NULL;
        if (folder)
            words_add_once(arena, &added, folder);
        is_whole &= folder != NULL;
    }
    if (!is_whole ||
        (!added.count && !has_values_files && !path_is_directory(path_join(arena, chart, ".git"))))
        return is_whole ? chart : NULL;
    const char *copy = scratch_folder(arena, "chart"), *charts = path_join(arena, copy, "charts");
    link_entries(arena, chart, copy, "charts .git");
    link_entries(arena, path_join(arena, chart, "charts"), charts, "");
    EACH (folder, added)
        scratch_link(arena, arena_format(arena, "%s/dependency-%td", charts, folder - added.items), *folder);
    return !has_values_files ||
                   merge_values_files(arena, location, path_join(arena, copy, "values.yaml"), error)
               ? copy
               : NULL;
}

const char *packaged_chart(Renderer *renderer, const ChartLocation *location, Error *error)
{
    renderer->dependencies_packaged = 0;
    return package(renderer, location, 0, error);
}
