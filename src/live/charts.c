/* What Helm has stored of each release, and the controller that acts on it. */
#include "reading.h"
#include "remguard/base/escape.h"
#include "remguard/cluster/feeds.h"

static Reference storage_of(Live *live, const Release *release)
{
    return release_storage(&live->arena, release, release->namespace);
}

void request_chart(Live *live, const Release *release)
{
    Reference stored = storage_of(live, release);
    const char *key = arena_format(&live->arena, "chart %s/%s", stored.namespace, stored.name);
    if (map_add(&live->requests, key))
        PUSH_IN(&live->arena, live->due_charts, stored);
}

static void add_controller(Live *live, const cJSON *deployment)
{
    Arena *arena = &live->arena;
    Words labels = {0};
    controller_add_shard(&live->controller, deployment);
    EACH_CHILD (label, tree_at(deployment, "spec.selector.matchLabels"))
        PUSH_FORMAT(arena, labels, "%s=%s", label->string, tree_text(label, ""));
    if (labels.count && equal(object_label(deployment, "app.kubernetes.io/component"), "helm-controller"))
        PUSH_FORMAT(arena, live->controller_pods, "-n %s -l %s",
                    quote_for_shell(arena, object_namespace(deployment)),
                    quote_for_shell(arena, words_join(arena, &labels, ",")));
}

static bool take_controller_or_attempt(void *context, const cJSON *object, const Place *place, Error *error)
{
    Live *live = context;
    ObjectHandler secrets = chart_store_handler(&live->charts);
    if (equal(tree_text(object, "kind"), "Deployment"))
        add_controller(live, object);
    return handler_take(&secrets, object, place, error);
}

/* Without these lists the answer is only more cautious, so a user need not be allowed them. */
static bool fetch_controllers(Live *live, Error *error)
{
    SCOPED_FEEDS feeds = {.cluster = live->cluster, .objects = {take_controller_or_attempt, .context = live}};
    if (live->controllers == LIST_DUE)
        feeds_add(&feeds, RESOURCE_CONTROLLERS, "");
    Feed *attempts = live->attempts == LIST_DUE ? feeds_add(&feeds, RESOURCE_HELM_SECRETS, "") : NULL;
    if (attempts)
        attempts->selectors.labels = "status in (pending-install,pending-upgrade,pending-rollback)";
    bool ok = feeds_list(&feeds, &(Words){0}, error);
    live->controllers = LIST_ASKED;
    live->attempts = attempts ? LIST_ASKED : live->attempts;
    live->has_running_attempts |= attempts && attempts->state == FEED_CURRENT;
    return ok;
}

bool fetch_due_charts(Live *live)
{
    bool are_controllers_due = live->controllers == LIST_DUE || live->attempts == LIST_DUE;
    bool was_any_due = live->due_charts.count || are_controllers_due;
    Error error;
    live->charts.added = live->added;
    if (!charts_fetch(&live->charts, live->cluster, &live->due_charts, &(Selection){0}, &error))
        live_add_gap(live, arena_text(&live->arena, error.text));
    if (live->charts.refusal)
        live_add_gap(live, live->charts.refusal);
    if (are_controllers_due && !fetch_controllers(live, &error))
        live_add_gap(live, arena_text(&live->arena, error.text));
    live->due_charts.count = 0;
    return was_any_due;
}

const Chart *live_chart(Live *live, const Release *release)
{
    Reference stored = storage_of(live, release);
    return !release->spec.remote && was_chart_sought(&live->charts, stored)
               ? stored_chart(&live->charts, stored, NULL)
               : NULL;
}

ObjectIds dropped_by_next_upgrade(Live *live, const Release *release)
{
    const Chart *deployed = stored_chart(&live->charts, storage_of(live, release), "deployed"),
                *tried = stored_chart(&live->charts, storage_of(live, release),
                                      "failed pending-upgrade uninstalling");
    const char *namespace = installed_namespace(release);
    ObjectIds dropped = {0};
    /* A rollback stores the old chart once more, after the one that failed. */
    if (!deployed || !tried || tried->version + 1 < deployed->version)
        return dropped;
    SCOPED_MAP rendered = {0};
    EACH (id, tried->uninstalled)
        map_add(&rendered, object_key(&live->arena, "", id_in_cluster(live, *id, namespace)));
    EACH (id, deployed->uninstalled)
        if (!map_get(&rendered, object_key(&live->arena, "", id_in_cluster(live, *id, namespace))))
            PUSH_IN(&live->arena, dropped, id_in_cluster(live, *id, namespace));
    return dropped;
}

static bool may_lose_in_an_upgrade(const Chart *chart)
{
    const HelmActions upgrade = AT_UPGRADE_HOOKS | AT_FIRST_UPGRADE;
    return chart->unreadable ||
           ANY(object, chart->objects, (*object)->deleted_at & upgrade && (*object)->holding.holds) ||
           ANY(effect, chart->effects, effect->kinds && effect->actions & upgrade) ||
           ANY(gap, chart->gaps, gap->actions & upgrade);
}

bool live_restart_is_harmless(Live *live, const Release *release)
{
    const Chart *own = live_chart(live, release);
    return live->controller_pods.count && live->has_running_attempts &&
           !ANY(chart, live->charts.all,
                *chart != own && after((*chart)->status, "pending") && may_lose_in_an_upgrade(*chart));
}
