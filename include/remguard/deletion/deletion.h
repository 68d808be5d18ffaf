/* What goes, and with what. Each function chooses the first deletions, and one cascade follows them. No I/O.
 */
#ifndef REMGUARD_DELETION_H
#define REMGUARD_DELETION_H

#include "remguard/inventory/inventory.h"

typedef enum {
    DELETED_AS_ASKED, /* the release of a remedy, which itself stays */
    DELETED_BY_HAND,
    DELETED_BY_PRUNE,
    DELETED_IN_A_MOVE,
    DELETED_BY_FORCE,
    DELETED_FOR_NEW_TARGET, /* a release, which is uninstalled and itself stays */
    DELETED_BY_UPGRADE,
    DELETED_BY_SCALING,
    DELETED_AS_HOOK,
    DELETED_WITH_OWNER,
    DELETED_WITH_NAMESPACE,
    DELETED_WITH_CRD,
} DeletionCause;

/* From the least sure to the surest. */
typedef enum {
    ONCE_RESUMED,
    ONCE_APPLIED,      /* something else of its owner's is refused, or the owner's new spec doesn't arrive */
    WITH_NEXT_VERSION, /* of its chart */
    UNLESS_REMOTE_BASE,
    UNLESS_VALUES, /* that are not known bring it back */
    UNLESS_SAME_TARGET,
    UNLESS_GUARD_ARRIVED,
    IF_BUILT,
    IF_REFUSED,        /* by a rule that can't be read here */
    IF_STILL_RENDERED, /* it depends on lookup, or an earlier upgrade may have dropped it */
    IF_PRUNED,         /* by whatever applies its folder */
    IF_READY,          /* its Kustomization depends on one that the repository lacks */
    IF_PICKED,         /* by the script of a hook, among those that it lists */
    UNLESS_SCALED,     /* by something else, which then owns the number of replicas */
    UNDER_OLD_SPEC,    /* if its owner builds the revision before it is updated, as it mostly does */
    IN_A_RACE,
    CERTAINLY,
    CERTAINTY_COUNT
} Certainty;

typedef struct Deletion Deletion;
typedef LIST_OF(Deletion *) Steps;

struct Deletion {
    const Object *object;
    const HookEffect *effect; /* if `object` is a hook that deletes others */
    DeletionCause cause;
    Deletion *because; /* the step before it, or NULL */
    Steps leads_to;
    Gaps gaps;           /* why those may not be all */
    Objects left_behind; /* in the old namespace of a release */
    Certainty certainty;
    const Owner *by;        /* whose reconciliation deletes it; NULL for a later step */
    const Owner *new_owner; /* in a move */
    const char *field;      /* whose new value is refused; or the StatefulSet that is scaled */
    Target changed;
    DataClass holds;
    bool is_retained; /* its volume stays, and a new claim gets another */
    bool is_refused;  /* by the policies of `protect` */
    bool is_spared;   /* since a step before it is refused */
    bool keeps_dependents;
    bool is_collected;    /* as garbage, by its ownerReferences */
    bool is_release_back; /* so that its install hooks run again */
    bool is_accepted;     /* by the user, who named it or ignores it */
    bool is_reported;     /* in a finding that is not silenced */
    bool is_ignored;      /* as its release is, with all that it leads to */
    size_t depth;
};

/* Some steps, and all that follow from them. */
typedef struct {
    Steps firsts;
    Steps steps; /* each before those that it leads to */
    Gaps gaps;
    Objects left_behind;
} Deletions;

/* The first steps that a change sets off in one cluster. */
typedef struct {
    const char *cluster;
    Steps firsts;
} ClusterChange;
typedef LIST_OF(ClusterChange) ClusterChanges;

/* What Helm deletes of a release at these actions. Only an uninstall goes on to its children. */
Deletions deletions_of_remedy(Arena *arena, const Inventory *inventory, const Owner *release,
                              HelmActions actions);
/* The uninstall that a change of target sets off. */
Deletions deletions_of_new_target(Arena *arena, const Inventory *inventory, const Owner *release,
                                  Target changed);
/* Of each of these, only the object and how it is deleted need be set. */
Deletions deletions_by_hand(Arena *arena, const Inventory *inventory, const Steps *asked);
/* Each owner of `before` must know its `later` and its `interim`. What `elsewhere` has, by key, has only
 * moved. */
Deletions deletions_of_change(Arena *arena, const Inventory *before, const Inventory *after,
                              const Map *elsewhere);

Deletions deletions_from(Arena *arena, const Steps *firsts, bool with_accepted);
const Deletion *first_step_of(const Deletion *step);
/* The bits of what this step itself destroys. */
LossKinds step_loses(const Deletion *step);
LossKinds deletions_lose(const Deletions *deletions);
/* That of the surest step that matters, or else of the first. */
Certainty deletions_certainty(const Deletions *deletions);
bool is_certain(const Deletion *step);
bool removes_cni(const Deletion *step);
bool deletions_remove_cni(const Deletions *deletions);
bool deletions_include(const Deletions *deletions, const char *key);
/* Whether it loses something, or can't be said not to. */
bool step_matters(const Deletion *step);
bool leads_to_what_matters(const Deletion *step, bool counts_accepted);
/* One that could hide data. */
bool deletions_have_gap(const Deletions *deletions);
/* Whether they lose something, or have such a gap. */
bool deletions_may_lose(const Deletions *deletions);
/* By such a gap, or in an object of a kind that is not known. */
bool deletions_may_hide_data(const Deletions *deletions);
/* Whether it is a release, and is uninstalled. */
bool is_uninstall(const Deletion *step);

#endif
