/* The versions of each release that Helm has stored. */
#include "reading.h"

typedef LIST_OF(Chart *) Charts;

void live_add_chart(Live *live, const cJSON *secret)
{
    int64_t version = 0;
    const char *key = is_helm_secret(secret) ? helm_secret_release(&live->arena, secret, &version) : NULL;
    if (!key)
        return;
    Charts *versions = map_get(&live->charts, key);
    if (!versions)
        map_put(&live->charts, key, versions = ARENA_NEW(&live->arena, Charts, 1));
    EACH (known, *versions)
        if ((*known)->version == version)
            return;
    Chart *chart = chart_from_secret(live->added, secret, NULL);
    chart->version = version;
    PUSH_IN(&live->arena, live->all_charts, chart);
    PUSH_IN(&live->arena, *versions, chart);
}

/* With NULL for `statuses`, of any status. */
static const Chart *latest_chart(Live *live, const Release *release, const char *statuses)
{
    Reference stored = release_storage(&live->arena, release, release->namespace);
    const Charts *versions =
        map_get(&live->charts, reference_text(&live->arena, stored.namespace, stored.name));
    const Chart *latest = NULL;
    EACH (chart, *(versions && !release->spec.remote ? versions : &(Charts){0}))
        if ((!statuses || is_one_of((*chart)->status, statuses)) &&
            (!latest || (*chart)->version > latest->version))
            latest = *chart;
    return latest;
}

/* Helm uninstalls with the hooks and the manifest of the latest version. */
const Chart *live_chart(Live *live, const Release *release)
{
    return was_chart_looked_for(live, release_storage(&live->arena, release, release->namespace))
               ? latest_chart(live, release, NULL)
               : NULL;
}

ObjectIds dropped_by_next_upgrade(Live *live, const Release *release)
{
    const Chart *deployed = latest_chart(live, release, "deployed"),
                *tried = latest_chart(live, release, "failed pending-upgrade");
    const char *namespace = installed_namespace(release);
    ObjectIds dropped = {0};
    /* A rollback stores the old chart once more, after the one that failed. */
    if (!deployed || !tried || tried->version + 1 < deployed->version)
        return dropped;
    Map rendered = {0};
    EACH (id, tried->uninstalled)
        map_put(&rendered, object_key(&live->arena, "", id_in_cluster(live, *id, namespace)), &rendered);
    EACH (id, deployed->uninstalled)
        if (!map_get(&rendered, object_key(&live->arena, "", id_in_cluster(live, *id, namespace))))
            PUSH_IN(&live->arena, dropped, id_in_cluster(live, *id, namespace));
    map_free(&rendered);
    return dropped;
}

static bool may_lose_in_an_upgrade(const Chart *chart)
{
    const HelmActions upgrade = AT_UPGRADE_HOOKS | AT_FIRST_UPGRADE;
    bool may_lose = chart->unreadable;
    EACH (object, chart->objects)
        may_lose |= (*object)->deleted_at & upgrade && (*object)->holding.holds;
    EACH (effect, chart->effects)
        may_lose |= (effect->actions & upgrade) != 0;
    EACH (gap, chart->gaps)
        may_lose |= (gap->actions & upgrade) != 0;
    return may_lose;
}

bool live_restart_is_harmless(Live *live, const Release *release)
{
    const Chart *own = live_chart(live, release);
    EACH (chart, live->all_charts)
        if (*chart != own && after((*chart)->status, "pending") && may_lose_in_an_upgrade(*chart))
            return false;
    return live->controller_pods.count && were_running_attempts_listed(live);
}
