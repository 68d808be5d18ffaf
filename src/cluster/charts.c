/* Fetches Helm's Secrets of some releases, for lint, explain and impact alike. */
#include "remguard/cluster/feeds.h"

/* Past this many more than the names given, one list of all namespaces is cheaper than one for each. */
enum { FEW_NAMESPACES = 8 };

static bool covers(const Feed *feed, Reference stored)
{
    return !*feed->namespace || equal(feed->namespace, stored.namespace);
}

static void add_feed(Arena *arena, Feeds *feeds, const References *wanted, const char *namespace)
{
    Feed *feed = feeds_add(feeds, RESOURCE_HELM_SECRETS, namespace);
    Words names = {0};
    EACH (stored, *wanted)
        if (covers(feed, *stored))
            PUSH_IN(arena, names, stored->name);
    feed->selectors.labels = selector_for_any_of(arena, "name", &names);
}

bool charts_fetch(ChartStore *store, Cluster *cluster, const References *wanted, const Selection *selection,
                  Error *error)
{
    Arena *arena = &store->arena;
    size_t most = FEW_NAMESPACES + selection->names.count;
    Words namespaces = {0};
    for (size_t i = 0; i < wanted->count && namespaces.count <= most; i++)
        words_add_once(arena, &namespaces, wanted->items[i].namespace);
    SCOPED_FEEDS feeds = {.cluster = cluster, .objects = chart_store_handler(store)};
    bool few = namespaces.count <= most;
    for (size_t i = 0; i < (few ? namespaces.count : 1); i++)
        add_feed(arena, &feeds, wanted, few ? namespaces.items[i] : "");
    /* A user who may not list all namespaces may still be allowed the selected ones. */
    Words fallback = selection_namespaces(arena, selection);
    store->from_server = true;
    bool ok = feeds_list(&feeds, &fallback, error);
    EACH_POINTER (feed, feeds.all) {
        if (ok && feed->refusal)
            store->refusal = feed->refusal;
        EACH (stored, *wanted)
            if (feed->state == FEED_CURRENT && covers(feed, *stored))
                map_add(&store->sought, reference_text(arena, stored->namespace, stored->name));
    }
    return ok;
}
