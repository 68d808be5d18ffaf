/* Where a release's chart is: where the user says, in the repository, or at an address. */
#include "locate.h"

#include <fnmatch.h>

bool is_chart_folder(Arena *arena, const char *path)
{
    return path_is_file(path_join(arena, path, "Chart.yaml"));
}

static bool is_subchart(const char *folder, const Words *charts)
{
    return ANY(other, *charts, *other != folder && path_below(folder, *other));
}

void find_charts(Renderer *renderer, const char *root)
{
    Arena *arena = renderer->repositories->runner.arena;
    FolderEntries entries = folder_entries(arena, root);
    Words charts = {0};
    EACH (entry, entries)
        if (equal(path_base(entry->path), "Chart.yaml"))
            PUSH_IN(arena, charts, path_folder(arena, entry->path));
    EACH (folder, charts) {
        if (is_subchart(*folder, &charts))
            continue;
        const cJSON *metadata = first_document(arena, path_join(arena, *folder, "Chart.yaml"));
        PUSH_IN(arena, renderer->found_charts, (Assignment){tree_text(metadata, "name"), *folder});
    }
}

ChartLocation local_chart(const Renderer *renderer, const char *path)
{
    Checkout *checkout = checkout_open(renderer->repositories->runner.arena, path);
    checkout->commits = renderer->repositories->commits;
    /* Without git, nothing tells how far the links of a chart that the user named may lead. */
    if (!checkout->git_root)
        checkout->readable.items[0] = "/";
    return (ChartLocation){.folder = checkout->folder, .checkout = checkout};
}

/* A chart of the release's own repository reads no more than that may, even if the file of settings names it.
 */
static ChartLocation chart_for(const Renderer *renderer, const LintRelease *release, const char *path)
{
    Arena *arena = renderer->repositories->runner.arena;
    ChartLocation location = local_chart(renderer, path);
    const Checkout *own = release->cluster->checkout;
    if (!location.checkout->git_root && own && checkout_resolve(arena, own, path, IGNORED_ERROR))
        location.checkout = own;
    return location;
}

enum { NAMES_OF_A_RELEASE = 4 };

/* The names by which --chart knows a release, the most exact first. */
static bool is_named(const LintRelease *release, size_t which, const char *pattern)
{
    const char *chart = release->decoded->spec.chart;
    const char *names[NAMES_OF_A_RELEASE] = {release->key, release->decoded->name, chart, path_base(chart)};
    return fnmatch(pattern, names[which], 0) == 0;
}

bool chart_name_matches(const ReleaseSet *set, const char *pattern)
{
    EACH (release, set->releases)
        for (size_t i = 0; i < NAMES_OF_A_RELEASE; i++)
            if (is_named(*release, i, pattern))
                return true;
    return false;
}

static ChartLocation given_chart(const Renderer *renderer, const LintRelease *release)
{
    for (size_t i = 0; i < NAMES_OF_A_RELEASE; i++)
        for (size_t n = renderer->charts.count; n-- > 0;)
            if (is_named(release, i, renderer->charts.items[n].name))
                return chart_for(renderer, release, renderer->charts.items[n].value);
    return (ChartLocation){0};
}

static Words charts_named(const Renderer *renderer, const char *name)
{
    bool is_known = ANY(chart, renderer->found_charts, equal(chart->name, name));
    Words folders = {0};
    EACH (chart, renderer->found_charts)
        if (equal(is_known ? chart->name : path_base(chart->value), name))
            PUSH_IN(renderer->repositories->runner.arena, folders, chart->value);
    return folders;
}

/* The name of an ExternalArtifact is often its chart's after a prefix. `version` is as of wanted_version. */
static ChartLocation found_chart(Renderer *renderer, const LintRelease *release, const char *name,
                                 const char *version, bool may_have_prefix)
{
    Arena *arena = renderer->repositories->runner.arena;
    Words folders = charts_named(renderer, name);
    for (const char *dash = name; may_have_prefix && !folders.count && (dash = strchr(dash, '-'));)
        folders = charts_named(renderer, ++dash);
    Words fitting = FILTER(arena, folder, folders,
                           version && version_fits(renderer, version_of_chart(arena, *folder), version));
    folders = fitting.count ? fitting : folders;
    if (folders.count > 1)
        return (ChartLocation){.why_not =
                                   arena_format(arena, "its chart may be %s; choose with --chart %s=DIR",
                                                words_join(arena, &folders, " or "), release->decoded->name)};
    ChartLocation location =
        folders.count ? chart_for(renderer, release, folders.items[0]) : (ChartLocation){0};
    if (folders.count && !fitting.count)
        location.why_not =
            arena_format(arena,
                         "it asks for %s%s of its chart, and %s is %s; add --fetch, or take "
                         "it anyway with --chart NAME=DIR",
                         version ? "version " : "a digest or a filtered version", version ? version : "",
                         folders.items[0], version_of_chart(arena, folders.items[0]));
    return location;
}

const char *holdover_key(Arena *arena, const LintRelease *release)
{
    return arena_format(arena, "%s %s", release->key, release->cluster->name ? release->cluster->name : "");
}

Holdover holdover_of(const Renderer *renderer, const LintRelease *release)
{
    const Holdover *holdover =
        renderer->holdovers
            ? map_get(renderer->holdovers, holdover_key(renderer->repositories->runner.arena, release))
            : NULL;
    return holdover ? *holdover : (Holdover){0};
}

static ChartLocation chart_in_source(Renderer *renderer, const LintRelease *release, SourceReference source,
                                     const char *path)
{
    Arena *arena = renderer->repositories->runner.arena;
    const BuiltCluster *cluster = release->cluster;
    SourceFolder files = source_folder(renderer->repositories, cluster, source);
    const char *root = files.path;
    /* With no Flux Kustomization to tell which source is this repository, the path decides. */
    if (!root && cluster->checkout && !cluster->own_sources.count && path[strspn(path, "./")] &&
        equal(source.kind, "GitRepository")) {
        root = cluster->checkout->root;
    }
    const char *commit = holdover_of(renderer, release).chart_commit;
    if (root && commit && cluster->checkout)
        root = path_at_commit(renderer->repositories->commits, commit, root, cluster->checkout);
    if (root && root != files.path && cluster->checkout)
        files.artifact = artifact_open(arena, cluster->checkout, root, source.kind,
                                       built_find(arena, cluster, source.kind, source.object));
    const char *folder =
        root && cluster->checkout
            ? checkout_resolve(arena, cluster->checkout, path_join(arena, root, path), IGNORED_ERROR)
            : NULL;
    if (!folder || !(is_chart_folder(arena, folder) || path_has_extension(folder, "tgz")))
        return (ChartLocation){0};
    const char *lack = artifact_lacks(files.artifact, path_join(arena, root, path));
    if (lack)
        return (ChartLocation){.why_not = arena_format(arena, "its chart %s %s", path, lack)};
    return (ChartLocation){
        .folder = folder,
        .checkout = cluster->checkout,
        .source_root = root,
        .artifact = files.artifact,
        .is_pinned = files.is_pinned,
        .revision = files.revision,
        .is_of_branch = equal(source.kind, "GitRepository") && !files.is_pinned &&
                        !assigned_folder(&renderer->repositories->sources, source.kind, source.object.name)};
}

static const char *why_not_found(bool is_remote)
{
    return is_remote
               ? "its chart's source is not among the manifests; add it and --fetch, or --charts DIR or "
                 "--rendered NAME=FILE"
               : "its chart is not in this repository; add --source NAME=DIR, --charts DIR or "
                 "--rendered NAME=FILE";
}

static ChartLocation locate(Renderer *renderer, const LintRelease *release, bool may_download)
{
    Arena *arena = renderer->repositories->runner.arena;
    const cJSON *spec = release->decoded->whole_spec, *template = tree_at(spec, "chart.spec");
    SourceReference source = source_reference(tree_member(spec, "chartRef"), release->namespace);
    if (equal(source.kind, "HelmChart"))
        template = tree_member(built_find(arena, release->cluster, source.kind, source.object), "spec");
    if (template)
        source = source_reference(tree_member(template, "sourceRef"), source.object.namespace);
    const cJSON *object = built_find(arena, release->cluster, source.kind, source.object);
    /* helm-controller makes an OCIRepository of such a template, which has the same fields. */
    if (equal(tree_text(spec, "chart.kind"), "OCIRepository")) {
        object = tree_member(spec, "chart");
        source.kind = "OCIRepository";
        template = NULL;
    }
    bool is_remote = equal(source.kind, template ? "HelmRepository" : "OCIRepository");
    const char *name = template ? tree_text(template, "chart") : source.object.name;
    ChartLocation location = given_chart(renderer, release);
    location.is_stand_in = location.folder != NULL;
    if (!location.folder && !is_remote)
        location = chart_in_source(renderer, release, source, template ? name : "");
    if (!location.folder && !location.why_not)
        location = found_chart(
            renderer, release,
            path_base(is_remote && object && !template ? tree_text(object, "spec.url") : name),
            is_remote ? wanted_version(renderer->repositories->runner.arena, object, template) : "",
            equal(source.kind, "ExternalArtifact"));
    location.is_stand_in |= location.folder && !is_remote && !location.is_of_branch && !location.is_pinned;
    if ((!location.folder || location.why_not) && is_remote && object && may_download) {
        ChartLocation remote = remote_chart(renderer, object, template);
        location = remote.folder || !location.why_not ? remote : location;
    }
    if (!location.folder && !location.why_not && *source.kind && !renderer->set->live)
        location.why_not = why_not_found(is_remote);
    location.template = template;
    return location;
}

ChartLocation locate_chart(Renderer *renderer, const LintRelease *release)
{
    return locate(renderer, release, true);
}

ChartLocation locate_local_chart(Renderer *renderer, const LintRelease *release)
{
    return locate(renderer, release, false);
}
