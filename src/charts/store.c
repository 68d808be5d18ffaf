#include "remguard/charts/store.h"

#include "remguard/flux/outlook.h"

static bool take_secret(void *context, const cJSON *secret, const Place *place, Error *error)
{
    (void)error;
    ChartStore *store = context;
    int64_t version = 0;
    const char *key = is_helm_secret(secret) ? helm_secret_release(&store->arena, secret, &version) : NULL;
    if (!key)
        return true;
    Charts *versions = map_entry(&store->arena, &store->by_release, key, sizeof *versions);
    /* A dump has each release's whole history, and nothing asks for a version that is superseded. */
    bool is_superseded = equal(object_label(secret, "status"), "superseded");
    if (ANY(known, *versions, (*known)->version == version || (is_superseded && (*known)->version > version)))
        return true;
    Chart *chart = chart_from_secret(store->added, secret, store->from_server ? NULL : place);
    chart->version = version;
    PUSH_IN(&store->arena, store->all, chart);
    PUSH_IN(&store->arena, *versions, chart);
    return true;
}

ObjectHandler chart_store_handler(ChartStore *store)
{
    return (ObjectHandler){.take = take_secret, .context = store};
}

const Chart *stored_chart(ChartStore *store, Reference stored, const char *statuses)
{
    const Charts *versions =
        map_get(&store->by_release, reference_text(&store->arena, stored.namespace, stored.name));
    const Chart *latest = NULL;
    EACH_POINTER (chart, *(versions ? versions : &(Charts){0}))
        if ((!statuses || is_one_of(chart->status, statuses)) &&
            (!latest || chart->version > latest->version))
            latest = chart;
    return latest;
}

bool was_chart_sought(ChartStore *store, Reference stored)
{
    return map_get(&store->sought, reference_text(&store->arena, stored.namespace, stored.name));
}

const char *why_no_stored_chart(ChartStore *store, const Release *release, const char *namespace)
{
    if (release->spec.remote)
        return "its chart is stored in the remote cluster of its kubeConfig";
    if (!was_chart_sought(store, release_storage(&store->arena, release, namespace)))
        return store->refusal ? "its chart is in Helm's Secrets, and listing those is forbidden"
                              : "Helm's Secret of it could not be read";
    return release_is_at_work(release) ? BETWEEN_ATTEMPTS_TEXT : NULL;
}

void chart_store_free(ChartStore *store)
{
    EACH (chart, store->all)
        chart_free(*chart);
    map_free(&store->by_release);
    map_free(&store->sought);
    arena_free(&store->arena);
}
