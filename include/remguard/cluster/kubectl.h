/* The one place that runs kubectl. */
#pragma once

#include "remguard/programs/jobs.h"

typedef struct {
    Words flags; /* for the connection */
    SubprocessOptions options;
    bool quiet; /* nothing is shown, and nobody is asked to log in */
} Kubectl;

/* After kubectl_run_all, the caller frees the job's `run`. */
Job *kubectl_job(Arena *arena, const Kubectl *kubectl, const Words *arguments);
void kubectl_run_all(Arena *arena, const Jobs *jobs);
/* Runs one kubectl to its end. Fails only if kubectl can't be started. */
bool kubectl_run(Subprocess *run, const Kubectl *kubectl, const Words *arguments, Error *error);
#define SCOPED_RUN __attribute__((cleanup(subprocess_free))) Subprocess
/* Starts a kubectl that the caller polls, as for a watch. */
bool kubectl_start(Subprocess *run, const Kubectl *kubectl, const Words *arguments, Error *error);
/* Reads the objects that kubectl printed. */
bool kubectl_read(const Subprocess *run, const ObjectHandler *handler, Error *error);

typedef enum {
    KUBECTL_OTHER, /* kubectl succeeded, or failed in another way */
    KUBECTL_FORBIDDEN,
    KUBECTL_NOT_FOUND,
    KUBECTL_CONFLICT, /* with a newer version of the object, or with one that exists */
    KUBECTL_VERSION_GONE,
    KUBECTL_NOT_LOGGED_IN,
    KUBECTL_PLUGIN_NOT_ALLOWED,
} KubectlError;

KubectlError kubectl_error(const Subprocess *run);
/* kubectl's lines on standard error, less its warnings and its log. */
Words kubectl_complaints(Arena *arena, const Subprocess *run);
/* Always false: `doing`, and then kubectl's own words. */
bool kubectl_failure(const Subprocess *run, const char *doing, Error *error);
