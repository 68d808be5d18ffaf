/* An install or an upgrade that is under way. The controller reads the spec once, before it begins. */
#pragma once

#include "remguard/flux/release.h"

typedef struct {
    Action action;        /* ACTION_NONE if none runs; tests count as a part of theirs */
    Time began, deadline; /* the second is the earliest at which it times out */
    bool has_earlier_spec;
} RunningAttempt;

RunningAttempt running_attempt(const Release *release);
/* "its running install began before the last edit, and may still be ..." */
const char *earlier_spec_text(Arena *arena, RunningAttempt attempt);
/* "run the commands of kubectl remguard explain shop/db before 11:20:07 UTC, ..." */
const char *stopping_text(Arena *arena, const Release *release, RunningAttempt attempt);
