/* An install or an upgrade that is under way. The controller reads the spec once, before it begins. */
#ifndef REMGUARD_ATTEMPT_H
#define REMGUARD_ATTEMPT_H

#include "remguard/flux/release.h"

#define USUAL_CONTROLLER_PODS "-n flux-system -l app=helm-controller"
#define RESTART_COMMAND "kubectl delete pods " USUAL_CONTROLLER_PODS

typedef struct {
    Action action;        /* ACTION_NONE if none runs; tests count as a part of theirs */
    Time began, deadline; /* the second is the earliest at which it times out */
    bool has_earlier_spec;
} RunningAttempt;

RunningAttempt running_attempt(const Release *release);
/* "its running install began before the last edit, and may still be ..." */
const char *earlier_spec_text(Arena *arena, RunningAttempt attempt);
/* "restart helm-controller before 11:20:07 UTC, ...", without the command. */
const char *restart_text(Arena *arena, RunningAttempt attempt);

#endif
