/* Where charts come from: --rendered, and Helm's Secrets in a cluster. */
#include "run.h"

/* Past this many, one list of all namespaces is cheaper than one for each. */
enum { FEW_NAMESPACES = 8 };

static bool read_rendered(Run *run, ReleaseSet *set, Reference release, const char *path)
{
    const char *name = path_name(path), *text = text_of_file(run->memory, path, &run->error);
    if (text && !*text)
        return FAIL(&run->error, "%s is empty; did helm template fail?", name);
    Chart *chart = text ? chart_from_rendered(name, text, &run->error) : NULL;
    if (chart)
        PUSH_IN(&set->memory, set->renderings,
                (Rendering){release, name, text, release_set_keep_chart(set, chart), false});
    return chart != NULL;
}

bool charts_read_rendered(Run *run, ReleaseSet *set)
{
    EACH (value, run->arguments->values[OPTION_RENDERED]) {
        const char *equals = strchr(*value, '=');
        Selection named = {0};
        if (!equals || !equals[1] ||
            !selection_add_name(run->memory, &named,
                                arena_slice(run->memory, *value, (size_t)(equals - *value)), &run->error))
            return FAIL(&run->error, "--rendered takes [NAMESPACE/]NAME=FILE, not \"%s\"", *value);
        Reference release = named.names.items[0];
        EACH (known, set->renderings)
            if (equal(known->release.name, release.name) &&
                equal(known->release.namespace, release.namespace))
                return FAIL(&run->error, "--rendered is given twice for %s", release.name);
        if (!read_rendered(run, set, release, equals + 1))
            return false;
    }
    return true;
}

static bool fetch_secrets(Run *run, ReleaseSet *set)
{
    Words namespaces = release_set_storage_namespaces(set);
    Feeds feeds = {.cluster = &run->cluster, .objects = release_set_secret_handler(set)};
    bool few = namespaces.count <= FEW_NAMESPACES;
    for (size_t i = 0; i < (few ? namespaces.count : 1); i++)
        feeds_add(&feeds, RESOURCE_HELM_SECRETS, few ? namespaces.items[i] : "");
    /* A user who selected a few namespaces may be allowed those. One list for each of thousands is no way
     * out. */
    Words fallback = selection_namespaces(run->memory, &run->criteria.selection);
    bool ok = feeds_list(&feeds, &fallback, &run->error);
    EACH (feed, feeds.all)
        if ((*feed)->state == FEED_CURRENT)
            PUSH_IN(&set->memory, set->listed_namespaces, (*feed)->namespace);
    feeds_free(&feeds);
    return ok;
}

bool charts_attach(Run *run, ReleaseSet *set, bool *matched)
{
    set->resources =
        (ResourceTable){run->arguments->values[OPTION_HOLDS_DATA], run->arguments->values[OPTION_HARMLESS]};
    release_set_link(set);
    release_set_select(set, &run->criteria.selection, matched);
    if (set->live && !fetch_secrets(run, set))
        return false;
    /* A chart may tell of more children, and one of those may be what was asked for. */
    bool all_found = run->criteria.selection.names.count > 0;
    for (size_t i = 0; i < run->criteria.selection.names.count; i++)
        all_found &= matched[i];
    release_set_attach_charts(set, all_found);
    release_set_select(set, &run->criteria.selection, matched);
    return release_set_sum_losses(set, &run->error);
}
