/* Runs of other programs, side by side. */
#pragma once

#include "remguard/programs/process.h"

typedef struct {
    Words argv, environment;
    bool blames_input; /* an error is taken for a fault of the input, if a second run has it too */
    /* Optional, for a program that talks to a cluster and may ask for a login. Such a job has no time limit,
     * and its only result is `run`, which the caller frees. */
    SubprocessOptions *options;
    Subprocess run;

    const char *output;  /* NULL if it failed */
    const char *failure; /* its own words, which may quote values: see failure_masked */
    const char *partial; /* what it printed before it failed, or NULL */
    bool is_missing, timed_out, was_repeated;
    bool has_own_error; /* it ended with a message of its own, and was not killed */
} Job;
typedef LIST_OF(Job *) Jobs;

typedef struct {
    Arena *arena;
    Duration time_limit;
    bool may_fetch;
    Words *failures; /* optional: gets each failure that the input doesn't explain */
} JobRunner;

size_t processor_count(void);
/* `doing` is shown on a terminal, as in "rendering charts". NULL shows nothing. */
void jobs_run(const JobRunner *runner, const Jobs *jobs, size_t at_once, const char *doing);
void job_run(const JobRunner *runner, Job *job, const char *doing);
void runner_note_failure(const JobRunner *runner, const Job *job);
/* Neither job sees the user's kubeconfig. */
Job *kustomize_job(const JobRunner *runner, const char *folder);
Job *helm_job(const JobRunner *runner, const Words *arguments);
/* Of "kubectl" or "helm". */
Job *version_job(const JobRunner *runner, const char *program);

/* One short line, with *** for what it quotes of a manifest or of values. */
const char *failure_masked(Arena *arena, const char *failure);
