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

static const char *flag_or(const Cluster *cluster, const char *name, const char *otherwise)
{
    const char *value = cluster_flag(cluster, name);
    return value ? value : otherwise;
}

static const cJSON *named(const cJSON *config, const char *list, const char *name)
{
    EACH_CHILD (entry, tree_member(config, list))
        if (equal(tree_text(entry, "name"), name))
            return entry;
    return NULL;
}

static const char *path_of(Arena *arena, const char *url)
{
    const char *host = strstr(url, "://"), *path = strchr(host ? host + strlen("://") : url, '/');
    return path ? arena_slice(arena, path, strlen(path) - ends_with(path, "/")) : "";
}

static bool take_config(void *context, const cJSON *config, const Place *place, Error *error)
{
    (void)place, (void)error;
    Cluster *cluster = context;
    Arena *arena = &cluster->memory;
    const char *name = flag_or(cluster, "context", tree_text(config, "current-context"));
    const cJSON *chosen = named(config, "contexts", name);
    const cJSON *server =
        named(config, "clusters", flag_or(cluster, "cluster", tree_text(chosen, "context.cluster")));
    cluster->path_prefix = path_of(arena, flag_or(cluster, "server", tree_text(server, "cluster.server")));
    if (*name && !cluster_flag(cluster, "server"))
        cluster->label = arena_format(arena, "context %s", name);
    const char *namespace = tree_text(chosen, "context.namespace");
    if (chosen)
        cluster->namespace = *namespace ? arena_text(arena, namespace) : "default";
    return true;
}

static bool run(Cluster *cluster, const Kubectl *kubectl, const char *command, Call *call, Error *error)
{
    Words arguments = words_split(&cluster->memory, command, " ");
    if (!call_start(call, kubectl, &arguments, error))
        return false;
    call_await(call);
    return true;
}

bool cluster_open(Cluster *cluster, Error *error)
{
    cluster->label = "the cluster";
    cluster->path_prefix = "";
    cluster->version = "v2";
    /* `kubectl config` knows only some of the connection flags. */
    Kubectl kubectl = cluster->kubectl;
    kubectl.flags = (Words){0};
    EACH (flag, cluster->kubectl.flags)
        if (after(*flag, "--kubeconfig=") || after(*flag, "--kuberc="))
            PUSH_IN(&cluster->memory, kubectl.flags, *flag);
    Call call;
    bool ok = run(cluster, &kubectl, "config view --output=json --minify=false", &call, error) &&
              (call.status == 0 || call_failure(&call, "read the kubeconfig", error)) &&
              source_read_bytes("kubectl config view", buffer_text(&call.output), call.output.length,
                                &(Sink){take_config, cluster, false}, error);
    call_free(&call);
    return ok;
}

/* In a pod there is no context, and only a request shows which namespace kubectl takes. */
const char *cluster_default_namespace(Cluster *cluster, Error *error)
{
    if (cluster->namespace)
        return cluster->namespace;
    Call call;
    const char *request = "get helmreleases." HELM_GROUP " --output=jsonpath={.items[*].metadata.namespace}";
    if (run(cluster, &cluster->kubectl, request, &call, error) &&
        (call.status == 0 || call_failure(&call, "list HelmReleases", error))) {
        Words namespaces = words_split(&cluster->memory, buffer_text(&call.output), " \n");
        if (namespaces.count)
            cluster->namespace = namespaces.items[0];
        else
            error_set(error, NULL, "no HelmRelease in kubectl's default namespace; name one with -n");
    }
    call_free(&call);
    return cluster->namespace;
}
