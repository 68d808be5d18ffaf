/* Several runs of kubectl side by side. */
#include <stdlib.h>

#include "reading.h"

enum { MOST_RUNS_AT_ONCE = 8 };

KubectlRun *run_add(Arena *arena, KubectlRuns *runs, const char *words)
{
    KubectlRun *run = ARENA_NEW(arena, KubectlRun, 1);
    run->arguments = words_split(arena, words, " ");
    PUSH_IN(arena, *runs, run);
    return run;
}

static void start(const Cluster *cluster, KubectlRun *run)
{
    Kubectl kubectl = cluster->kubectl;
    kubectl.options.input = run->input;
    if (!kubectl_start(&run->process, &kubectl, &run->arguments, &run->error))
        run->process = (Subprocess){.status = EXIT_FAILURE};
}

void runs_finish(const Cluster *cluster, const KubectlRuns *runs)
{
    for (size_t started = 0;;) {
        Subprocess *running[MOST_RUNS_AT_ONCE];
        size_t count = 0;
        for (size_t i = 0; i < runs->count && count < MOST_RUNS_AT_ONCE; i++) {
            KubectlRun *run = runs->items[i];
            if (i == started)
                start(cluster, runs->items[started++]);
            if (!cluster->kubectl.quiet)
                kubectl_show_prompt(&run->process, &run->prompt_shown);
            if (run->process.pid)
                running[count++] = &run->process;
        }
        if (!count)
            return;
        subprocesses_poll(running, count, -1, SECOND / 2);
    }
}

Words run_failures(Arena *arena, const KubectlRun *run)
{
    if (run->process.status == 0)
        return (Words){0};
    Words failures = run->process.timed_out ? (Words){0} : kubectl_complaints(arena, &run->process);
    Error error = run->error;
    if (!*error.text)
        kubectl_failure(&run->process, "read the cluster", &error);
    if (!failures.count)
        PUSH_IN(arena, failures, arena_text(arena, error.text));
    return failures;
}
