/* Where charts come from: --rendered, and Helm's Secrets in a cluster. */
#include "remguard/base/terminal.h"
#include "remguard/loading/loading.h"

/* Past this many more than the names given, one list of all namespaces is cheaper than one for each. */
enum { FEW_NAMESPACES = 8 };

static bool read_rendered(ReleaseSet *set, Reference release, const char *path, Error *error)
{
    const char *name = path_name(path), *text = text_of_file(&set->arena, path, error);
    if (text && !*text)
        return FAIL(error, "%s is empty; did helm template fail?", name);
    Chart *chart = text ? chart_from_rendered(&set->resources, name, text, error) : NULL;
    if (chart)
        PUSH_IN(&set->arena, set->renderings,
                (Rendering){release, name, text, release_set_keep_chart(set, chart), false});
    return chart != NULL;
}

bool renderings_read(ReleaseSet *set, const Assignments *renderings, Error *error)
{
    EACH (rendering, *renderings) {
        Selection named = {0};
        if (!selection_add_name(&set->arena, &named, rendering->name, error))
            return FAIL(error, "--rendered takes [NAMESPACE/]NAME=FILE, not \"%s=%s\"", rendering->name,
                        rendering->value);
        Reference name = named.names.items[0];
        EACH (known, set->renderings)
            if (equal(known->release.name, name.name) && equal(known->release.namespace, name.namespace))
                return FAIL(error, "--rendered is given twice for %s", name.name);
        if (!read_rendered(set, name, rendering->value, error))
            return false;
    }
    return true;
}

bool renderings_are_used(ReleaseSet *set, Error *error)
{
    EACH (rendering, set->renderings)
        if (!rendering->used)
            return FAIL(error, "--rendered %s: there is no HelmRelease of that name",
                        reference_text(&set->arena, rendering->release.namespace, rendering->release.name));
    return true;
}

/* `namespace` is "" for all. */
static void add_secrets(Arena *arena, Feeds *feeds, const References *stored, const char *namespace)
{
    Words names = {0};
    EACH (name, *stored)
        if (!*namespace || equal(name->namespace, namespace))
            PUSH_IN(arena, names, name->name);
    feeds_add(feeds, RESOURCE_HELM_SECRETS, namespace)->selectors.labels =
        selector_for_any_of(arena, "name", &names);
}

static bool fetch_secrets(ReleaseSet *set, Cluster *cluster, const Selection *selection,
                          const LintReleases *releases, Error *error)
{
    References stored = release_set_stored_releases(set, releases);
    size_t most = FEW_NAMESPACES + selection->names.count;
    Words namespaces = {0};
    for (size_t i = 0; i < stored.count && namespaces.count <= most; i++)
        words_add_once(&set->arena, &namespaces, stored.items[i].namespace);
    Feeds feeds = {.cluster = cluster, .objects = release_set_secret_handler(set)};
    bool few = namespaces.count <= most;
    for (size_t i = 0; i < (few ? namespaces.count : 1); i++)
        add_secrets(&set->arena, &feeds, &stored, few ? namespaces.items[i] : "");
    /* A user who selected a few namespaces may be allowed those. One list for each of thousands is no way
     * out. */
    Words fallback = selection_namespaces(&set->arena, selection);
    bool ok = feeds_list(&feeds, &fallback, error);
    EACH (feed, feeds.all)
        if ((*feed)->state == FEED_CURRENT)
            PUSH_IN(&set->arena, set->listed_namespaces, (*feed)->namespace);
    feeds_free(&feeds);
    return ok;
}

static bool await_attempts(ReleaseSet *set, Cluster *cluster, const Selection *selection,
                           const LintReleases *releases, Duration end, Error *error)
{
    bool ok = true;
    while (ok && set->awaits_attempts && clock_elapsed() < end) {
        LintReleases awaited = {0};
        EACH (release, *releases)
            if (!(*release)->decoded->whole_spec && is_between_attempts(set, *release))
                PUSH_IN(&set->arena, awaited, *release);
        if (!awaited.count)
            break;
        pause_for_attempt(awaited.items[0]->key);
        ok = fetch_secrets(set, cluster, selection, &awaited, error);
    }
    progress_clear();
    return ok;
}

bool charts_attach(ReleaseSet *set, Cluster *cluster, const Selection *selection, bool *matched, Error *error)
{
    release_set_link(set);
    release_set_select(set, selection, matched);
    /* Each Secret may tell of more children, whose Secrets are then needed too. */
    LintReleases releases;
    Duration end = clock_elapsed() + WAIT_FOR_NEXT_ATTEMPT;
    while (set->live && (releases = release_set_unattached(set, true)).count) {
        if (!fetch_secrets(set, cluster, selection, &releases, error) ||
            !await_attempts(set, cluster, selection, &releases, end, error))
            return false;
        release_set_attach_charts(set, &releases, true);
        release_set_select(set, selection, matched);
    }
    /* A chart may tell of more children, and one of those may be what was asked for. */
    bool all_found = selection->names.count > 0;
    for (size_t i = 0; i < selection->names.count; i++)
        all_found &= matched[i];
    while ((releases = release_set_unattached(set, false)).count)
        release_set_attach_charts(set, &releases, all_found);
    release_set_select(set, selection, matched);
    return release_set_fill_inventories(set, error);
}
