/* Runs of other programs, side by side. */
#ifndef REMGUARD_JOBS_H
#define REMGUARD_JOBS_H

#include "remguard/programs/process.h"

typedef struct {
    Words argv, environment;
    /* Optional, for a program that talks to a cluster and may ask for a login. Such a job has no time limit,
     * and its only result is `run`, which the caller frees. */
    SubprocessOptions *options;
    Subprocess run;

    const char *output;  /* NULL if it failed */
    const char *failure; /* its own words, which may quote values: see failure_masked */
    bool is_missing, timed_out;
} Job;
typedef LIST_OF(Job *) Jobs;

typedef struct {
    Arena *arena;
    Duration time_limit;
    bool may_fetch;
} JobRunner;

size_t processor_count(void);
/* `doing` is shown on a terminal, as in "rendering charts". NULL shows nothing. */
void jobs_run(const JobRunner *runner, const Jobs *jobs, size_t at_once, const char *doing);
void job_run(const JobRunner *runner, Job *job, const char *doing);
/* Neither job sees the user's kubeconfig. */
Job *kustomize_job(const JobRunner *runner, const char *folder);
Job *helm_job(const JobRunner *runner, const Words *arguments);

/* One short line, with *** for what it quotes of a manifest or of values. */
const char *failure_masked(Arena *arena, const char *failure);

#endif
