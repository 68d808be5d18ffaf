#include "remguard/programs/jobs.h"

#include <stdlib.h>
#include <unistd.h>

#include "remguard/base/terminal.h"
#include "remguard/input/manifest.h"
#include "remguard/programs/scratch.h"

enum { MOST_AT_ONCE = 16 };
#define PROGRESS_INTERVAL (SECOND / 2)

size_t processor_count(void)
{
    return (size_t)GREATER(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

static Job *new_job(Arena *arena, const char *program, const char *environment)
{
    Job *job = ARENA_NEW(arena, Job, 1);
    job->blames_input = true;
    PUSH_IN(arena, job->argv, program);
    job->environment = words_split(arena, environment, " ");
    /* Go would spend a third of a large build on collecting garbage. */
    PUSH_IN(arena, job->environment, "GOGC=400");
    /* gcloud's kubectl first asks the server for its version, and with no kubeconfig it asks localhost. */
    const char *kubeconfig = path_join(arena, scratch_root(), "kubeconfig");
    if (!path_is_file(kubeconfig))
        scratch_write(kubeconfig, "apiVersion: v1\nkind: Config\ncurrent-context: none\n"
                                  "contexts: [{name: none, context: {cluster: none}}]\n"
                                  "clusters: [{name: none, cluster: {server: 'none://none'}}]\n");
    PUSH_FORMAT(arena, job->environment, "KUBECONFIG=%s", kubeconfig);
    return job;
}

Job *kustomize_job(const JobRunner *runner, const char *folder)
{
    Arena *arena = runner->arena;
    Job *job = new_job(arena, environment_or("KUBECTL_PATH", "kubectl"), "KUBERC=off GIT_TERMINAL_PROMPT=0");
    PUSH_IN(arena, job->environment,
            runner->may_fetch ? "GIT_ALLOW_PROTOCOL=https:http:ssh" : "GIT_ALLOW_PROTOCOL=none");
    PUSH_IN(arena, job->argv, "kustomize");
    PUSH_IN(arena, job->argv, folder);
    PUSH_IN(arena, job->argv, "--load-restrictor=LoadRestrictionsNone");
    return job;
}

Job *helm_job(const JobRunner *runner, const Words *arguments)
{
    Arena *arena = runner->arena;
    Job *job = new_job(arena, "helm", "HELM_DEBUG=false");
    /* A plugin can take over a download. */
    PUSH_FORMAT(arena, job->environment, "HELM_PLUGINS=%s/no-plugins", scratch_root());
    PUSH_FORMAT(arena, job->environment, "HELM_REPOSITORY_CACHE=%s/indexes", scratch_root());
    PUSH_ALL_IN(arena, job->argv, *arguments);
    return job;
}

Job *version_job(const JobRunner *runner, const char *program)
{
    bool is_helm = equal(program, "helm");
    Job *job =
        new_job(runner->arena, is_helm ? program : environment_or("KUBECTL_PATH", program), "KUBERC=off");
    PUSH_IN(runner->arena, job->argv, "version");
    PUSH_IN(runner->arena, job->argv, is_helm ? "--short" : "--client");
    job->blames_input = false;
    return job;
}

static void start(const JobRunner *runner, Job *job, Subprocess *run)
{
    SubprocessOptions unattended = {.environment = job->environment, .background = true};
    if (subprocess_start(run, &job->argv, job->options ? job->options : &unattended))
        return;
    job->is_missing = true;
    job->failure = arena_text(runner->arena, buffer_text(&run->errors));
}

/* gcloud's kubectl logs its error: as err="quoted", or as err=< and then lines that start with a tab. */
static const char *logged_error(Arena *arena, const char *said)
{
    static const char lead[] = "] \"command failed\" err=";
    const char *next = strstr(said, lead);
    if (!next)
        return NULL;
    next += strlen(lead);
    Buffer text = {0};
    if (*next == '"') {
        for (next++; *next && *next != '"'; next++)
            buffer_add(&text, next += *next == '\\' && next[1] && strchr("\"\\", next[1]), 1);
    } else {
        for (next += *next == '<'; after(next, "\n\t"); next += 1 + strcspn(next + 1, "\n"))
            buffer_format(&text, "%.*s\n", (int)strcspn(next + 2, "\n"), next + 2);
    }
    return text.length ? buffer_finish(&text, arena) : NULL;
}

/* Warnings come first. */
static const char *own_error(Arena *arena, const char *said)
{
    const char *logged = logged_error(arena, said);
    for (const char *line = said; !logged && *line; line += strcspn(line, "\n"), line += *line == '\n')
        if (after(line, "error: ") || after(line, "Error: ") || after(line, "fatal: "))
            return arena_text(arena, line + strlen("error: "));
    return logged;
}

static void take_failure(Arena *arena, Job *job, const Subprocess *run)
{
    enum { STATUS_OF_SIGNALS = 128 };
    const char *said = buffer_text(&run->errors), *own = own_error(arena, said);
    bool was_killed = run->status > STATUS_OF_SIGNALS;
    job->has_own_error = own && !was_killed;
    job->partial = was_killed ? NULL : arena_text(arena, buffer_text(&run->output));
    if (was_killed)
        job->failure = arena_format(arena, "it was killed by signal %d", run->status - STATUS_OF_SIGNALS);
    else if (own || *said)
        job->failure = own ? own : arena_text(arena, said);
    else
        job->failure = arena_format(arena, "%s ended with status %d", job->argv.items[0], run->status);
}

void runner_note_failure(const JobRunner *runner, const Job *job)
{
    Arena *arena = runner->arena;
    /* What a crashed kustomize or helm prints may hold values. */
    bool may_quote_values = job->blames_input && job->partial;
    if (runner->failures)
        words_add_once(arena, runner->failures,
                       arena_format(arena, "%s failed: %s", path_base(job->argv.items[0]),
                                    may_quote_values ? "it ended without an error message"
                                                     : failure_masked(arena, job->failure)));
}

static bool has_ended(const JobRunner *runner, Job *job, const Subprocess *run)
{
    Arena *arena = runner->arena;
    const char *program = job->argv.items[0];
    job->timed_out = run->pid && clock_elapsed() - run->started > runner->time_limit;
    if (job->timed_out)
        job->failure = arena_format(arena, "%s took over %s; --timeout changes the limit", program,
                                    duration_text(runner->time_limit).text);
    else if (run->output.length > TEXT_SIZE_LIMIT)
        job->failure =
            arena_format(arena, "%s printed over the limit of %d MiB", program, TEXT_SIZE_LIMIT >> 20);
    else if (run->pid)
        return false;
    else if (run->status != 0)
        take_failure(arena, job, run);
    else if (strlen(buffer_text(&run->output)) != run->output.length)
        job->failure = arena_format(arena, "%s printed a NUL byte", program);
    else
        job->output = arena_text(arena, buffer_text(&run->output));
    return true;
}

/* Returns whether the job is over. */
static bool settle(const JobRunner *runner, Job *job)
{
    if (job->options)
        return !job->run.pid;
    if (!job->is_missing && !has_ended(runner, job, &job->run))
        return false;
    subprocess_free(&job->run);
    if (job->failure && job->blames_input && !job->was_repeated && !job->timed_out) {
        *job = (Job){job->argv, job->environment, .blames_input = true, .was_repeated = true};
        start(runner, job, &job->run);
        return settle(runner, job);
    }
    if (job->failure && job->blames_input && !job->has_own_error)
        runner_note_failure(runner, job);
    return true;
}

/* Returns NULL if all jobs have been started. */
static Job *start_next(const JobRunner *runner, const Jobs *jobs, size_t *started)
{
    if (*started == jobs->count)
        return NULL;
    Job *job = jobs->items[(*started)++];
    start(runner, job, &job->run);
    return job;
}

void jobs_run(const JobRunner *runner, const Jobs *jobs, size_t at_once, const char *doing)
{
    Subprocess *polled[MOST_AT_ONCE];
    Job *running[MOST_AT_ONCE] = {0};
    at_once = LESSER(at_once, MOST_AT_ONCE);
    Duration progress_due = clock_elapsed() + PROGRESS_INTERVAL;
    for (size_t started = 0, ended = 0; ended < jobs->count;) {
        size_t count = 0;
        for (size_t slot = 0; slot < at_once; slot++) {
            while (running[slot] ? settle(runner, running[slot]) : started < jobs->count) {
                ended += running[slot] != NULL;
                running[slot] = start_next(runner, jobs, &started);
            }
            if (running[slot])
                polled[count++] = &running[slot]->run;
        }
        if (count)
            subprocesses_poll(polled, count, -1, PROGRESS_INTERVAL);
        if (doing && clock_elapsed() >= progress_due) {
            progress_show("%s: %zu of %zu", doing, ended, jobs->count);
            progress_due = clock_elapsed() + PROGRESS_INTERVAL;
        }
    }
    if (doing)
        progress_clear();
}

void job_run(const JobRunner *runner, Job *job, const char *doing)
{
    jobs_run(runner, &(Jobs){&job, 1, 0}, 1, doing);
}
