/* Where a run reads from: files, standard input or a cluster. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "remguard/base/escape.h"
#include "run.h"

enum { SILENCE_BEFORE_HINT_MS = 2000 };

static bool input_is_a_pipe(bool or_a_file)
{
    struct stat status;
    return fstat(STDIN_FILENO, &status) == 0 &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || (or_a_file && S_ISREG(status.st_mode)));
}

static bool points_at_a_cluster(const Arguments *arguments)
{
    return arguments->operands.count || argument(arguments, OPTION_NAMESPACE) ||
           has_switch(arguments, OPTION_ALL_NAMESPACES) || argument(arguments, OPTION_SELECTOR) ||
           argument(arguments, OPTION_CONNECTION) || has_switch(arguments, OPTION_CONTROLLER_LOGS);
}

static size_t claims_on_standard_input(const Arguments *arguments)
{
    return COUNT_IF(path, arguments->values[OPTION_FILE], equal(*path, "-")) +
           COUNT_IF(path, arguments->values[OPTION_LOGS], equal(*path, "-")) +
           COUNT_IF(rendering, arguments->values[OPTION_RENDERED], ends_with(*rendering, "=-"));
}

const char *run_origin(const Run *run)
{
    Words names = {0};
    EACH (path, run->files)
        PUSH_IN(run->arena, names, equal(*path, ".") ? "this folder" : path_name(*path));
    return names.count ? words_prose(run->arena, &names, FEW_NAMED) : run->cluster.label;
}

static bool choose_files(Run *run)
{
    if (has_switch(run->arguments, OPTION_CONTROLLER_LOGS))
        return FAIL(&run->error,
                    "--controller-logs asks a cluster, and this run reads %s; give a saved log with --logs",
                    run_origin(run));
    return !argument(run->arguments, OPTION_RECORD) ||
           FAIL(&run->error, "--record saves what a cluster shows, and this run reads %s", run_origin(run));
}

static bool choose_cluster(Run *run)
{
    Selection *selection = &run->criteria.selection;
    if (!cluster_open(&run->cluster, &run->error))
        return false;
    bool needs_namespace = !selection->names.count || ANY(name, selection->names, !*name->namespace);
    if (selection->namespace || has_switch(run->arguments, OPTION_ALL_NAMESPACES) || !needs_namespace)
        return true;
    selection->namespace = cluster_default_namespace(&run->cluster, &run->error);
    return selection->namespace != NULL;
}

bool inputs_choose(Run *run)
{
    const Arguments *arguments = run->arguments;
    size_t claims = claims_on_standard_input(arguments);
    if (claims > 1)
        return FAIL(&run->error, "standard input (-) can be read only once");
    run->files = arguments->values[OPTION_FILE];
    run->takes_standard_input = claims || arguments->command->bit == WATCH;
    if (!run->takes_standard_input && !run->files.count && !points_at_a_cluster(arguments) &&
        input_is_a_pipe(true)) {
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, SILENCE_BEFORE_HINT_MS) == 0)
            diagnose("waiting for standard input; to read a cluster, give a name, -n or -A");
        PUSH_IN(run->arena, run->files, "-");
        run->takes_standard_input = true;
    }
    return run->files.count ? choose_files(run) : choose_cluster(run);
}

void inputs_note_unread_pipe(const Run *run)
{
    int waiting = 0;
    if (run_origin(run) && !run->takes_standard_input && input_is_a_pipe(false) &&
        ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
        diagnose("note: the pipe on standard input was not read; -f - would read it");
}

static void add_flags(Buffer *flags, Arena *arena, const char *flag, const Words *values)
{
    EACH (value, *values)
        buffer_format(flags, " %s %s", flag, quote_for_shell(arena, *value));
}

const char *connection_as_flags(const Run *run)
{
    static const char *const harmless[] = {"kubeconfig", "context", "cluster", "server", "user", "as"};
    Buffer flags = {0};
    EACH_ROW (flag, harmless) {
        const char *value = cluster_flag(&run->cluster, *flag);
        /* An address may hold a password. */
        const char *host = value && equal(*flag, "server") ? strrchr(value, '@') : NULL;
        if (host)
            value = arena_format(run->arena, "%s://%s", after(value, "http:") ? "http" : "https", host + 1);
        if (value)
            buffer_format(&flags, " --%s %s", *flag, quote_for_shell(run->arena, value));
    }
    return buffer_finish(&flags, run->arena);
}

const char *inputs_as_flags(const Run *run)
{
    const Words *values = run->arguments->values;
    Buffer flags = {0};
    if (values[OPTION_RECORD].count) {
        add_flags(&flags, run->arena, "-f", &values[OPTION_RECORD]);
        return buffer_finish(&flags, run->arena);
    }
    add_flags(&flags, run->arena, "-f", &run->files);
    add_flags(&flags, run->arena, "--logs", &values[OPTION_LOGS]);
    add_flags(&flags, run->arena, "--monitor-namespace", &values[OPTION_MONITOR_NAMESPACE]);
    if (has_switch(run->arguments, OPTION_CONTROLLER_LOGS))
        buffer_format(&flags, " --controller-logs");
    buffer_format(&flags, "%s", connection_as_flags(run));
    return buffer_finish(&flags, run->arena);
}
