/* What the kubeconfig says of the cluster in use. */
#include <stdlib.h>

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
    if (chosen) {
        cluster->context = arena_text(arena, name);
        cluster->namespace = arena_text(arena, namespace_or_default(namespace));
    }
    return true;
}

/* Before 1.34, --raw drops the path of a server's address. Behind a gateway such as Rancher's, that reaches
 * another cluster. */
static bool take_version(void *context, const cJSON *version, const Place *place, Error *error)
{
    (void)place, (void)error;
    enum { FIRST_TO_KEEP_THE_PATH = 34 };
    if (strtol(tree_text(version, "clientVersion.minor"), NULL, 10) >= FIRST_TO_KEEP_THE_PATH)
        ((Cluster *)context)->path_prefix = "";
    return true;
}

static bool finish(Call *call, const char *doing, const ObjectHandler *handler, Error *error)
{
    call_await(call);
    bool ok = (call->status == 0 || call_failure(call, doing, error)) && call_read(call, handler, error);
    call_free(call);
    return ok;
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
    Words request = words_split(&cluster->memory, "config view --output=json --minify=false", " ");
    return call_start(&cluster->config, &kubectl, &request, error);
}

bool cluster_identify(Cluster *cluster, Error *error)
{
    Call *call = &cluster->config;
    if (!call->pid)
        return true;
    if (!finish(call, "read the kubeconfig", &(ObjectHandler){.take = take_config, .context = cluster},
                error))
        return false;
    Words request = words_split(&cluster->memory, "version --client --output=json", " ");
    return !*cluster->path_prefix ||
           (call_start(call, &(Kubectl){.silence_limit = cluster->kubectl.silence_limit}, &request, error) &&
            finish(call, "ask kubectl for its version",
                   &(ObjectHandler){.take = take_version, .context = cluster}, error));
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
