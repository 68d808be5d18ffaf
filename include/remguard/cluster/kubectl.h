/* The one place that runs kubectl. */
#ifndef REMGUARD_KUBECTL_H
#define REMGUARD_KUBECTL_H

#include "remguard/programs/process.h"

typedef struct {
    Words flags; /* for the connection */
    SubprocessOptions options;
    bool quiet; /* nothing is shown, and nobody is asked to log in */
} Kubectl;

bool kubectl_start(Subprocess *run, const Kubectl *kubectl, const Words *arguments, Error *error);
/* Starts it and waits for its end, showing what it asks of the user meanwhile. */
bool kubectl_run(Subprocess *run, const Kubectl *kubectl, const Words *arguments, Error *error);
/* Shows what a run has said and then gone quiet on, which is a request to log in. `shown` counts the bytes.
 */
void kubectl_show_prompt(const Subprocess *run, size_t *shown);
/* The objects in its output. */
bool kubectl_read(const Subprocess *run, const ObjectHandler *handler, Error *error);

typedef enum {
    KUBECTL_OTHER, /* it succeeded, or failed in another way */
    KUBECTL_FORBIDDEN,
    KUBECTL_NOT_FOUND,
    KUBECTL_CONFLICT, /* with a newer version of the object, or with one that exists */
    KUBECTL_VERSION_GONE,
    KUBECTL_NOT_LOGGED_IN,
    KUBECTL_PLUGIN_NOT_ALLOWED,
} KubectlError;

KubectlError kubectl_error(const Subprocess *run);
/* Its lines on standard error, less its warnings and its log. */
Words kubectl_complaints(Arena *arena, const Subprocess *run);
/* Always false: `doing`, and then kubectl's own words. */
bool kubectl_failure(const Subprocess *run, const char *doing, Error *error);

#endif
