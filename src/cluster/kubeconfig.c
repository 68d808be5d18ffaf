/* What the kubeconfig says of the cluster in use. */
#include <stdlib.h>
#include <unistd.h>

#include "remguard/cluster/cluster.h"
#include "remguard/flux/release.h"

static const char *flag_value(const Words *flags, const char *name)
{
    const char *value = NULL;
    EACH (flag, *flags) {
        const char *rest = after(*flag + strlen("--"), name);
        if (rest && rest[0] == '=')
            value = rest[1] ? rest + 1 : NULL;
    }
    return value;
}

const char *cluster_flag(const Cluster *cluster, const char *name)
{
    return flag_value(&cluster->given_flags, name);
}

Words kubeconfig_files(Arena *arena, const Words *flags)
{
    const char *given = flag_value(flags, "kubeconfig");
    const char *usual = arena_format(arena, "%s/.kube/config", environment_or("HOME", ""));
    return words_split(arena, given ? given : environment_or("KUBECONFIG", usual), given ? "" : ":");
}

static const cJSON *named(const cJSON *config, const char *list, const char *name)
{
    return FIND_CHILD(entry, tree_member(config, list), equal(tree_text(entry, "name"), name));
}

static const char *path_of(Arena *arena, const char *url)
{
    const char *host = strstr(url, "://"), *path = strchr(host ? host + strlen("://") : url, '/');
    return path ? arena_slice(arena, path, strlen(path) - ends_with(path, "/")) : "";
}

/* Before 1.34, --raw drops the path of a server's address. Behind a gateway such as Rancher's, that reaches
 * another cluster. */
static void take_version(void *context, const cJSON *version)
{
    enum { FIRST_TO_KEEP_THE_PATH = 34 };
    if (strtol(tree_text(version, "clientVersion.minor"), NULL, 10) >= FIRST_TO_KEEP_THE_PATH)
        ((Cluster *)context)->path_prefix = "";
}

/* These commands know only some of the connection flags. */
static bool ask_kubectl(Cluster *cluster, const char *request, const char *doing,
                        const ObjectHandler *handler, Error *error)
{
    /* gcloud's kubectl asks the server for its version even here, which must not lead to a prompt. */
    Kubectl kubectl = {
        .options = {.silence_limit = cluster->kubectl.options.silence_limit, .background = true}};
    kubectl.flags = FILTER(&cluster->arena, flag, cluster->given_flags,
                           after(*flag, "--kubeconfig=") || after(*flag, "--kuberc="));
    Words arguments = words_split(&cluster->arena, request, " ");
    SCOPED_RUN run = {0};
    return kubectl_run(&run, &kubectl, &arguments, error) &&
           (run.status == 0 || kubectl_failure(&run, doing, error)) && kubectl_read(&run, handler, error);
}

static bool take_config(void *context, const cJSON *config, const Place *place, Error *error)
{
    (void)place;
    Cluster *cluster = context;
    Arena *arena = &cluster->arena;
    const char *name = or_else(cluster_flag(cluster, "context"), tree_text(config, "current-context"));
    const cJSON *chosen = named(config, "contexts", name);
    const cJSON *server = named(
        config, "clusters", or_else(cluster_flag(cluster, "cluster"), tree_text(chosen, "context.cluster")));
    const cJSON *user =
        named(config, "users", or_else(cluster_flag(cluster, "user"), tree_text(chosen, "context.user")));
    cluster->path_prefix =
        path_of(arena, or_else(cluster_flag(cluster, "server"), tree_text(server, "cluster.server")));
    if (*name && !cluster_flag(cluster, "server"))
        cluster->label = arena_format(arena, "context %s", name);
    if (chosen) {
        cluster->context = arena_text(arena, name);
        cluster->namespace = arena_text(arena, namespace_or_default(tree_text(chosen, "context.namespace")));
    }
    return (!*cluster->path_prefix ||
            ask_kubectl(cluster, "version --client --output=json", "ask kubectl for its version",
                        &(ObjectHandler){.note = take_version, .context = cluster}, error)) &&
           cluster_log_in(cluster, tree_member(user, "user"), error);
}

bool cluster_open(Cluster *cluster, Error *error)
{
    cluster->label = "the cluster";
    cluster->path_prefix = "";
    cluster->version = "v2";
    return ask_kubectl(cluster, "config view --output=json --minify=false", "read the kubeconfig",
                       &(ObjectHandler){.take = take_config, .context = cluster}, error);
}

void cluster_close(Cluster *cluster)
{
    if (cluster->login_config)
        unlink(cluster->login_config);
    arena_free(&cluster->arena);
}

/* In a pod there is no context, and only a request shows which namespace kubectl takes. */
const char *cluster_default_namespace(Cluster *cluster, Error *error)
{
    if (cluster->namespace)
        return cluster->namespace;
    SCOPED_RUN run = {0};
    Words request =
        words_split(&cluster->arena,
                    "get helmreleases." HELM_GROUP " --output=jsonpath={.items[*].metadata.namespace}", " ");
    if (!kubectl_run(&run, &cluster->kubectl, &request, error))
        return NULL;
    if (run.status == 0 || kubectl_failure(&run, "list HelmReleases", error)) {
        Words namespaces = words_split(&cluster->arena, buffer_text(&run.output), " \n");
        if (namespaces.count)
            cluster->namespace = namespaces.items[0];
        else
            error_set(error, NULL, "no HelmRelease in kubectl's default namespace; name one with -n");
    }

    return cluster->namespace;
}

Words cluster_request(Arena *arena, const Cluster *cluster, const char *verb, const char *path)
{
    Words arguments = {0};
    PUSH_IN(arena, arguments, verb);
    PUSH_IN(arena, arguments, "--raw");
    PUSH_FORMAT(arena, arguments, "%s%s", cluster->path_prefix, path);
    return arguments;
}
