/* What helm-controller will do next with a release, going by its status. */
#pragma once

#include "remguard/flux/attempt.h"
#include "remguard/flux/controller.h"

typedef enum {
    NEXT_NOTHING, /* that a person need act on */
    NEXT_END_OF_ATTEMPT,
    NEXT_END_OF_TEARDOWN, /* which is running */
    NEXT_INSTALL_AFTER_TEARDOWN,
    NEXT_UPGRADE_AFTER_UNLOCK, /* of a teardown that was stopped, and that is no longer called for */
    NEXT_TEARDOWN_AGAIN,       /* it failed before it deleted anything, as when a pre-delete hook does */
    NEXT_UNINSTALL,            /* since it is being deleted */
    NEXT_STALLED,
    NEXT_REFUSED, /* each install or upgrade fails, as it may not delete an object */
    NEXT_STUCK_UNINSTALLING,
    NEXT_STUCK_DELETING,
    NEXT_STUCK_TEARDOWN, /* Flux unlocks the release and uninstalls it, in turns, and each uninstall fails */
    NEXT_UPGRADE_ONCE_RESUMED, /* it was suspended in such a teardown */
} Next;

typedef struct {
    Next next;
    RunningAttempt attempt;
    Remedy remedy; /* if the running attempt, or else the next one, fails */
    bool is_retried_in_place;
    bool repeats_uninstall;     /* that is stuck, so it succeeds as soon as nothing stops it */
    bool has_given_up;          /* so that it does so only when something else has it reconciled */
    bool may_be_torn_down_anew; /* once it is resumed */
} Outlook;

/* `spec` is the release's own, as its controller reads it. */
Outlook release_outlook(const Release *release, const Spec *spec);
Outlook controller_outlook(const Controller *controller, const Release *release);
/* Whether the controller last found it in the middle of an uninstall, and went on. */
bool was_uninstall_unlocked(const Release *release);
/* One is running, or follows without anyone's help. */
bool attempt_is_next(Outlook outlook);
bool teardown_is_coming(Outlook outlook);
/* No edit and no restart is sure to stop that. */
bool uninstall_is_running(Outlook outlook);
bool uninstall_is_stuck(Outlook outlook);
/* It is stuck, and the release is meant to stay. */
bool uninstall_is_left_halfway(Outlook outlook);
/* When the running attempt times out, if it is then torn down; otherwise 0. */
Time teardown_due(Outlook outlook);
/* Whether Helm, if it has stored nothing of it now, soon will. */
bool release_is_at_work(const Release *release);

#define BETWEEN_ATTEMPTS_TEXT                                                                                \
    "it is between two attempts, when Helm stores no chart; try again once it is installing"
