/* What the kubeconfig says of the cluster in use. */
#include "remguard/cluster.h"

const char *cluster_flag(const Cluster *cluster, const char *name)
{
    const char *value = NULL;
    EACH (flag, cluster->kubectl.flags) {
        const char *rest = after(*flag + strlen("--"), name);
        if (rest && rest[0] == '=')
            value = rest[1] ? rest + 1 : NULL;
    }
    return value;
}

static bool take_config(void *context, const cJSON *config, const Place *place, Error *error)
{
    (void)place, (void)error;
    Cluster *cluster = context;
    Arena *arena = &cluster->memory;
    const char *given = cluster_flag(cluster, "context");
    const char *name = given ? given : tree_text(config, "current-context");
    const cJSON *chosen = tree_first_child(tree_member(config, "contexts"));
    while (chosen && !equal(tree_text(chosen, "name"), name))
        chosen = chosen->next;
    if (*name && !cluster_flag(cluster, "server"))
        cluster->label = arena_format(arena, "context %s", name);
    const char *namespace = tree_text(chosen, "context.namespace");
    if (chosen) {
        cluster->context = arena_text(arena, name);
        cluster->namespace = *namespace ? arena_text(arena, namespace) : "default";
    }
    return true;
}

bool cluster_open(Cluster *cluster, Error *error)
{
    cluster->label = "the cluster";
    cluster->version = "v2";
    /* `kubectl config` knows only some of the connection flags. */
    Kubectl kubectl = cluster->kubectl;
    kubectl.flags = (Words){0};
    EACH (flag, cluster->kubectl.flags)
        if (after(*flag, "--kubeconfig=") || after(*flag, "--kuberc="))
            PUSH_IN(&cluster->memory, kubectl.flags, *flag);
    Words request = words_split(&cluster->memory, "config view --output=json --minify=false", " ");
    return call_start(&cluster->config, &kubectl, &request, error);
}

bool cluster_identify(Cluster *cluster, Error *error)
{
    Call *call = &cluster->config;
    if (!call->pid)
        return true;
    call_await(call);
    bool ok = (call->status == 0 || call_failure(call, "read the kubeconfig", error)) &&
              call_read(call, &(Sink){take_config, cluster, false}, error);
    call_free(call);
    return ok;
}

void cluster_close(Cluster *cluster)
{
    call_free(&cluster->config);
    arena_free(&cluster->memory);
}

/* In a pod there is no context, and only a request shows which namespace kubectl takes. */
const char *cluster_default_namespace(Cluster *cluster, Error *error)
{
    if (!cluster_identify(cluster, error) || cluster->namespace)
        return cluster->namespace;
    Call call;
    Words request =
        words_split(&cluster->memory,
                    "get helmreleases." HELM_GROUP " --output=jsonpath={.items[*].metadata.namespace}", " ");
    if (!call_start(&call, &cluster->kubectl, &request, error))
        return NULL;
    call_await(&call);
    if (call.status == 0 || call_failure(&call, "list HelmReleases", error)) {
        Words namespaces = words_split(&cluster->memory, buffer_text(&call.output), " \n");
        if (namespaces.count)
            cluster->namespace = namespaces.items[0];
        else
            error_set(error, NULL, "no HelmRelease in kubectl's default namespace; name one with -n");
    }
    call_free(&call);
    return cluster->namespace;
}
