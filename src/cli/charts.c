/* Where charts come from: --rendered, and Helm's Secrets in a cluster. */
#include "run.h"

/* A chart's comments matter, so it is read whole. */
enum { RENDERED_SIZE_LIMIT = 256 << 20 };
/* Past this many, one list of all namespaces is cheaper than one for each. */
enum { FEW_NAMESPACES = 8 };

static Chart *read_rendered(const char *path, Error *error)
{
    Stream stream;
    if (!stream_open(&stream, path, error))
        return NULL;
    Chart *chart = NULL;
    size_t length = stream_want(&stream, RENDERED_SIZE_LIMIT + 1);
    if (length > RENDERED_SIZE_LIMIT)
        error_set(error, NULL, "%s is larger than the limit of %d MiB", stream.name,
                  RENDERED_SIZE_LIMIT >> 20);
    else if (length == 0)
        error_set(error, NULL, "%s is empty; did helm template fail?", stream.name);
    else
        chart = chart_from_rendered(stream.name, stream.next, length, error);
    if (stream_close(&stream, error))
        return chart;
    chart_free(chart);
    return NULL;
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
        Chart *chart = read_rendered(equals + 1, &run->error);
        if (!chart)
            return false;
        release_set_add_rendering(set, release, chart);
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
    release_set_link(set);
    release_set_select(set, &run->criteria.selection, matched);
    if (set->live && !fetch_secrets(run, set))
        return false;
    /* A chart may tell of more children. */
    release_set_attach_charts(set);
    release_set_select(set, &run->criteria.selection, matched);
    return release_set_sum_losses(set, &run->error);
}
