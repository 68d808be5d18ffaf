/* What Flux's Deployments show of helm-controller, which decides what a spec leads to. */
#include "from_cluster.h"

/* A record gets a Deployment that shows the same, and nothing else. */
static void record_controller(const Collector *collector)
{
    const Controller *controller = &collector->store.controller;
    const char *tag = controller->version ? version_text(tree_arena(), controller->version) : "";
    collector_record_line(
        collector, NULL,
        cJSON_CreateRaw(arena_format(tree_arena(),
                                     "{\"kind\":\"Deployment\",\"spec\":{\"template\":{\"spec\":{"
                                     "\"containers\":[{\"name\":\"manager\","
                                     "\"image\":\"helm-controller:%s\",\"args\":[\"--feature-gates="
                                     "DefaultToRetryOnFailure=%s\"]}]}}}}",
                                     tag, controller->default_to_retry == GATE_ON ? "true" : "false")));
}

void collector_take_deployment(Collector *collector, const cJSON *deployment)
{
    if (controller_add_shard(&collector->store.controller, deployment))
        record_controller(collector);
}

static void take_deployment(void *collector, const cJSON *deployment)
{
    collector_take_deployment(collector, deployment);
}

bool collector_read_controller(Collector *collector, Cluster *cluster)
{
    EvidenceStore *store = &collector->store;
    Controller before = store->controller;
    SCOPED_FEEDS feeds = {.cluster = cluster, .objects = {.note = take_deployment, .context = collector}};
    Feed *feed = feeds_add(&feeds, RESOURCE_CONTROLLERS, "");
    feed->is_optional = true;
    store->controller = (Controller){0};
    feeds_list(&feeds, &(Words){0}, IGNORED_ERROR);
    store->revision += before.version != store->controller.version ||
                       before.default_to_retry != store->controller.default_to_retry;
    return feed->state != FEED_FORBIDDEN;
}
