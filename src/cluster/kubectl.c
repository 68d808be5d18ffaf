#include "remguard/cluster/kubectl.h"

#include <errno.h>

enum { MOST_RUNS_AT_ONCE = 8 };

/* As in "E1225 11:20:07.000000 ...". */
static bool is_klog_line(const char *line)
{
    return strchr("IWE", *line) && strspn(line + 1, "0123456789") == 4;
}

static void show_prompt(const char *said)
{
    SCOPED_ARENA arena = {0};
    EACH_OF (line, words_split(&arena, said, "\r\n"))
        if (!after(*line, "Warning: ") && !is_klog_line(*line))
            diagnose("kubectl says: %s", *line);
}

Job *kubectl_job(Arena *arena, const Kubectl *kubectl, const Words *arguments)
{
    Job *job = ARENA_NEW(arena, Job, 1);
    PUSH_IN(arena, job->argv, environment_or("KUBECTL_PATH", "kubectl"));
    PUSH_ALL_IN(arena, job->argv, *arguments);
    PUSH_ALL_IN(arena, job->argv, kubectl->flags);
    job->options = ARENA_COPY(arena, kubectl->options);
    job->options->show_prompt = kubectl->quiet ? NULL : show_prompt;
    return job;
}

void kubectl_run_all(Arena *arena, const Jobs *jobs)
{
    jobs_run(&(JobRunner){.arena = arena}, jobs, MOST_RUNS_AT_ONCE, NULL);
}

#define ADVICE_IF_MISSING "; install kubectl, or give files with -f"

bool kubectl_run(Subprocess *run, const Kubectl *kubectl, const Words *arguments, Error *error)
{
    SCOPED_ARENA arena = {0};
    Job *job = kubectl_job(&arena, kubectl, arguments);
    kubectl_run_all(&arena, &(Jobs){&job, 1, 0});
    bool ok = !job->is_missing || FAIL(error, "%s" ADVICE_IF_MISSING, job->failure);
    if (!ok)
        subprocess_free(&job->run);
    *run = job->run;
    return ok;
}

bool kubectl_start(Subprocess *run, const Kubectl *kubectl, const Words *arguments, Error *error)
{
    SCOPED_ARENA arena = {0};
    const Job *job = kubectl_job(&arena, kubectl, arguments);
    return subprocess_start(run, &job->argv, job->options) ||
           FAIL(error, "cannot run %s: %s" ADVICE_IF_MISSING, job->argv.items[0], strerror(errno));
}

bool kubectl_read(const Subprocess *run, const ObjectHandler *handler, Error *error)
{
    return input_read_bytes("kubectl's output", buffer_text(&run->output), run->output.length, handler,
                            error);
}

KubectlError kubectl_error(const Subprocess *run)
{
    static const struct {
        const char *words;
        KubectlError error;
    } known[] = {
        {"Error from server (Forbidden)", KUBECTL_FORBIDDEN},
        {"Error from server (NotFound)", KUBECTL_NOT_FOUND},
        {"Error from server (Conflict)", KUBECTL_CONFLICT},
        {"Error from server (AlreadyExists)", KUBECTL_CONFLICT},
        {"Error from server (Expired)", KUBECTL_VERSION_GONE},
        {"Error from server (Gone)", KUBECTL_VERSION_GONE},
        {"Too large resource version", KUBECTL_VERSION_GONE},
        {"You must be logged in", KUBECTL_NOT_LOGGED_IN},
        {"credential plugin allowlist", KUBECTL_PLUGIN_NOT_ALLOWED},
    };
    EACH_ROW (row, known)
        if (run->status != 0 && strstr(buffer_text(&run->errors), row->words))
            return row->error;
    return KUBECTL_OTHER;
}

Words kubectl_complaints(Arena *arena, const Subprocess *run)
{
    Words said = {0}, lines = words_split(arena, buffer_text(&run->errors), "\r\n");
    EACH (line, lines)
        if (!after(*line, "Warning: ") &&
            (!is_klog_line(*line) || (!said.count && line + 1 == lines.items + lines.count)))
            PUSH_IN(arena, said, *line);
    return said;
}

bool kubectl_failure(const Subprocess *run, const char *doing, Error *error)
{
    if (run->timed_out)
        return FAIL(error, "cannot %s: timed out, with no answer for %s; --request-timeout changes the limit",
                    doing, duration_text(run->silence_limit).text);
    SCOPED_ARENA arena = {0};
    Words said = kubectl_complaints(&arena, run);
    if (said.count)
        return FAIL(error, "cannot %s: %s", doing, words_join(&arena, &said, " "));
    return FAIL(error, "cannot %s: kubectl ended with status %d", doing, run->status);
}
