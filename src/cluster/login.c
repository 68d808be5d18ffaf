/* Each kubectl runs the user's exec credential plugin anew. One that prompts would do so several times at
 * once, and in the middle of a watched command. So kubectl gets a user of ours, whose plugin is a few lines
 * of shell around the real one. They report the credential once, and afterwards take it from the environment.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "remguard/cluster/cluster.h"

#define USER_NAME "kubectl-remguard-login"
#define CREDENTIAL "REMGUARD_CREDENTIAL"
enum { LONGEST_CREDENTIAL = 64 << 10 };

/* While logging in, the credential waits in a pipe, since some builds of kubectl ask for it twice. */
static const char wrapper[] = "credential=$" CREDENTIAL "\n"
                              "[ -z \"$REMGUARD_LOGIN\" ] || credential=$(cat <&3 2>/dev/null)\n"
                              "[ -n \"$credential\" ] || credential=$(\"$@\" 3<&- 4>&-) || exit\n"
                              "[ -z \"$REMGUARD_LOGIN\" ] || printf %s \"$credential\" >&4\n"
                              "printf %s \"$credential\"";

/* A path in the user's entry is relative to a kubeconfig file that we don't know. */
static bool can_be_wrapped(const Cluster *cluster, const cJSON *user)
{
    const char *command = tree_text(user, "exec.command"), *config = cluster_flag(cluster, "kubeconfig");
    return !user->child->next && (*command == '/' || !strchr(command, '/')) &&
           !(config && strchr(config, ':'));
}

static cJSON *wrapped_config(const cJSON *user)
{
    cJSON *config = cJSON_Parse("{\"apiVersion\": \"v1\", \"kind\": \"Config\"}");
    cJSON *entry = tree_append_object(cJSON_AddArrayToObject(config, "users"));
    cJSON *exec = cJSON_Duplicate(tree_member(user, "exec"), true);
    const char *start[] = {"-c", wrapper, "sh", tree_text(user, "exec.command")};
    cJSON *arguments = cJSON_CreateStringArray(start, COUNT_OF(start));
    EACH_CHILD (argument, tree_at(user, "exec.args"))
        cJSON_AddItemToArray(arguments, cJSON_Duplicate(argument, false));
    cJSON_DeleteItemFromObjectCaseSensitive(exec, "args");
    cJSON_DeleteItemFromObjectCaseSensitive(exec, "interactiveMode");
    cJSON_ReplaceItemInObjectCaseSensitive(exec, "command", cJSON_CreateString("/bin/sh"));
    cJSON_AddItemToObject(exec, "args", arguments);
    tree_add_text(exec, "interactiveMode", "IfAvailable");
    tree_add_text(entry, "name", USER_NAME);
    cJSON_AddItemToObject(cJSON_AddObjectToObject(entry, "user"), "exec", exec);
    return config;
}

static bool write_config(Cluster *cluster, const cJSON *user)
{
    char *path =
        arena_format(&cluster->arena, "%s/kubectl-remguard-XXXXXX", environment_or("TMPDIR", "/tmp"));
    int file = mkstemp(path);
    if (file < 0)
        return false;
    cluster->login_config = path;
    bool written = dprintf(file, "%s", cJSON_PrintUnformatted(wrapped_config(user))) > 0;
    return close(file) == 0 && written;
}

static Kubectl wrapped_kubectl(Cluster *cluster)
{
    Arena *arena = &cluster->arena;
    Words configs = kubeconfig_files(arena, &cluster->given_flags);
    PUSH_IN(arena, configs, cluster->login_config);
    Kubectl kubectl = {.options = cluster->kubectl.options};
    kubectl.flags = FILTER(arena, flag, cluster->kubectl.flags,
                           !after(*flag, "--kubeconfig=") && !after(*flag, "--user="));
    PUSH_IN(arena, kubectl.flags, "--user=" USER_NAME);
    PUSH_FORMAT(arena, kubectl.options.environment, "KUBECONFIG=%s", words_join(arena, &configs, ":"));
    return kubectl;
}

/* A person may take any time to answer. */
static bool request_once(Cluster *cluster, Kubectl kubectl, Subprocess *run, Error *error)
{
    Words request = cluster_request(&cluster->arena, cluster, "get", "/version");
    if (isatty(STDIN_FILENO))
        kubectl.options.silence_limit = 0;
    return kubectl_run(run, &kubectl, &request, error);
}

static bool fetch_credential(Cluster *cluster, Subprocess *run, Error *error)
{
    Kubectl wrapped = wrapped_kubectl(cluster), reporting = wrapped;
    int ends[2];
    open_pipe(ends);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    reporting.options.pipe = ends;
    reporting.options.environment.capacity = 0;
    PUSH_IN(&cluster->arena, reporting.options.environment, "REMGUARD_LOGIN=1");
    bool ok = request_once(cluster, reporting, run, error);
    char credential[LONGEST_CREDENTIAL];
    ssize_t length = read(ends[0], credential, sizeof credential);
    close(ends[0]);
    close(ends[1]);
    if (length <= 0)
        return ok;
    PUSH_FORMAT(&cluster->arena, wrapped.options.environment, CREDENTIAL "=%.*s", (int)length, credential);
    cluster->kubectl = wrapped;
    return ok;
}

bool cluster_log_in(Cluster *cluster, const cJSON *user, Error *error)
{
    if (cluster->kubectl.quiet || !cJSON_IsObject(tree_member(user, "exec")) ||
        equal(tree_text(user, "exec.interactiveMode"), "Never") || cluster_flag(cluster, "token"))
        return true;
    SCOPED_RUN run = {0};
    bool wrapped = can_be_wrapped(cluster, user) && write_config(cluster, user);
    bool ok = !wrapped || fetch_credential(cluster, &run, error);
    /* A kuberc may allow only the real plugin. It then at least runs alone first, and can fill its cache. */
    if (ok && (!wrapped || kubectl_error(&run) == KUBECTL_PLUGIN_NOT_ALLOWED)) {
        subprocess_free(&run);
        ok = request_once(cluster, cluster->kubectl, &run, error);
    }
    return ok &&
           (run.status == 0 || kubectl_error(&run) == KUBECTL_FORBIDDEN ||
            kubectl_error(&run) == KUBECTL_NOT_FOUND ||
            kubectl_failure(&run, arena_format(&cluster->arena, "log in to %s", cluster->label), error));
}

void cluster_forget_credential(Cluster *cluster)
{
    Words *environment = &cluster->kubectl.options.environment;
    if (environment->count && after(LAST(*environment), CREDENTIAL "="))
        environment->count--;
}
