/* Runs of kustomize and helm on a repository's files, side by side and each with a time limit. */
#ifndef REMGUARD_JOBS_H
#define REMGUARD_JOBS_H

#include "remguard/programs/process.h"

typedef struct {
    Words argv, environment;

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
/* None of them sees the user's kubeconfig. `doing` is shown on a terminal: "rendering charts". */
void jobs_run(const JobRunner *runner, const Jobs *jobs, size_t at_once, const char *doing);
void job_run(const JobRunner *runner, Job *job, const char *doing);
Job *kustomize_job(const JobRunner *runner, const char *folder);
Job *helm_job(const JobRunner *runner, const Words *arguments);

/* One short line, with *** for what it quotes of a manifest or of values. */
const char *failure_masked(Arena *arena, const char *failure);

#endif
