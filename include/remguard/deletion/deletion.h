/* What goes, and with what. Each function chooses the first deletions, and one cascade follows them. No I/O.
 */
#pragma once

#include "remguard/deletion/side_effects.h"
#include "remguard/inventory/backups.h"

typedef enum {
    DELETED_AS_ASKED, /* the release of a remedy, which itself stays */
    DELETED_BY_HAND,
    DELETED_BY_PRUNE,
    DELETED_IN_A_MOVE,
    DELETED_BY_FORCE,
    DELETED_FOR_NEW_TARGET, /* a release, which is uninstalled and itself stays */
    DELETED_AS_REMEDY,      /* the same, after an upgrade that must fail */
    DELETED_BY_UPGRADE,
    DELETED_BY_SCALING,
    DELETED_BY_EDIT,    /* the data of a custom resource, which itself stays */
    DELETED_BY_INSTALL, /* the value of a Secret that Helm keeps, and draws again */
    DELETED_AS_HOOK,
    DELETED_WITH_OWNER,
    DELETED_WITH_NAMESPACE,
    DELETED_WITH_CRD,
    DELETED_WITH_SECRET,  /* the copy that a custom resource has made of it; the resource stays */
    DELETED_WITH_STORAGE, /* the data of a claim, which itself stays */
} DeletionCause;

/* What must hold for a deletion to happen, as bits. A deletion with no condition is certain. */
enum {
    ONCE_RESUMED = 1 << 0,
    ONCE_APPLIED = 1 << 1, /* another of the owner's objects is refused, or its new spec doesn't arrive */
    WITH_NEXT_VERSION = 1 << 2, /* of the chart */
    UNLESS_REMOTE_BASE = 1 << 3,
    UNLESS_VALUES = 1 << 4, /* unknown values may bring the object back, or make it safe to delete */
    UNLESS_SAME_TARGET = 1 << 5,
    UNLESS_GUARD_ARRIVED = 1 << 6,
    IF_BUILT = 1 << 7,
    IF_REFUSED = 1 << 8,        /* by a validation rule that can't be read here */
    IF_STILL_RENDERED = 1 << 9, /* the object depends on lookup, or an earlier upgrade may have dropped it */
    IF_PRUNED = 1 << 10,        /* by whatever applies the folder */
    IF_READY = 1 << 11,         /* the Kustomization depends on another that the repository lacks */
    IF_PICKED = 1 << 12,        /* by a hook's script, among the objects that the script lists */
    UNLESS_SCALED = 1 << 13,    /* by something else, which then owns the number of replicas */
    UNDER_OLD_SPEC = 1 << 14,   /* the owner builds the revision before its spec is updated, as is usual */
    IN_A_RACE = 1 << 15,
    IF_OPERATOR_DELETES = 1 << 16,     /* the volumes that its resource no longer asks for */
    IF_WEBHOOK_RUNS = 1 << 17,         /* which is known to refuse the edit */
    ONCE_UNMARKED = 1 << 18,           /* an annotation keeps Flux from applying the edit */
    NEVER_APPLIED = 1 << 19,           /* for good, so that no step has this condition */
    IF_SAME_APP = 1 << 20,             /* a new workload is the old one under another name */
    UNLESS_SERVED_BY_OTHERS = 1 << 21, /* which still see the files, but only now and then or to read them */
    IF_DRAWN = 1 << 22,                /* the Secret's value, which may also have been given */
    IF_WRITTEN_WITH_IT = 1 << 23,      /* the Secret's app has no volume, and only logs in to what has one */
    UNLESS_SAME_VALUE = 1 << 24,       /* is given in place of the drawn one */
    UNLESS_NEVER_APPLIED = 1 << 25,    /* the edit that this one takes back */
    IF_CHART_IS_ALIKE = 1 << 26,       /* to the one at hand, which has another version */
    UNLESS_ALWAYS_GIVEN = 1 << 27, /* by values that are not at hand, as it must have been at each upgrade */
    IF_CLAIM_WAS_MADE = 1 << 28,   /* that an app gives up for the one that it had before */
    UNLESS_MADE_ELSEWHERE = 1 << 29, /* a Secret that nothing here makes any longer */
    IF_SELECTORS_SAY_SO = 1 << 30,   /* of a custom resource, which are not evaluated */

    CONDITIONS_THAT_WAIT = ONCE_RESUMED | ONCE_APPLIED | WITH_NEXT_VERSION | ONCE_UNMARKED | NEVER_APPLIED,
    LIKELY_CONDITIONS = IF_PRUNED | IF_READY | IF_PICKED | UNLESS_SCALED | UNDER_OLD_SPEC | IN_A_RACE |
                        IF_WEBHOOK_RUNS | UNLESS_SERVED_BY_OTHERS | IF_CHART_IS_ALIKE,
};
typedef unsigned Conditions;

/* The level of a set of conditions. A condition that neither waits nor is likely is a guess. */
typedef enum { WAITS, GUESSED, LIKELY, CERTAIN } Certainty;

typedef struct Deletion Deletion;
typedef LIST_OF(Deletion *) Steps;

struct Deletion {
    const Object *object;
    const HookEffect *effect; /* if `object` is a hook that deletes others */
    DeletionCause cause;
    Deletion *because; /* the step before it, or NULL */
    Steps leads_to;
    Gaps gaps;                 /* why those may not be all */
    Objects left_behind;       /* in the old namespace of a release */
    Objects locked_data;       /* that was written with this Secret, and stays; never in a change */
    const SideEffect *unmount; /* if the app goes on with other storage, so that a guard is not enough */
    Conditions conditions;     /* with those of the steps before it */
    const Owner *by;           /* whose reconciliation deletes it; NULL for a later step */
    const Owner *new_owner;    /* in a move */
    const Owner *new_spec;     /* the later form of the Kustomization that deletes it, if its spec changes */
    const char *field; /* whose new value is refused or destroys data; or the StatefulSet that is scaled */
    Target changed;
    Backups backups;
    bool has_known_backups; /* it is data, and they were looked for */
    DataClass holds;
    bool is_retained; /* its volume stays, and a new claim gets another */
    bool is_refused;  /* by the policies of `protect` */
    bool is_spared;   /* since a step before it is refused */
    bool keeps_dependents;
    bool leaves_data;     /* an uninstall, after which data is unmounted or locked */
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
    SideEffects side_effects; /* of a change */
} Deletions;

/* What one merge does to one owner. */
typedef struct {
    const Owner *before;
    const Owner *after; /* NULL if the owner is gone */
    const Owner
        *under_old_spec; /* what the old spec builds from the later revision, unless that is `after` */
    Target changed_target;
    bool is_target_in_doubt;
    bool with_old_values; /* `after` is the later chart under the earlier spec, as a chart mostly arrives
                             first */
    bool has_new_inputs;  /* a release gets another chart or other values even under its earlier spec */
    bool is_chart_held;   /* Flux takes an edit of the chart only with its next version */
} OwnerChange;
/* One for each owner of the earlier inventory, in its order. */
typedef LIST_OF(OwnerChange) OwnerChanges;

/* The first steps that a change sets off in one cluster. */
typedef struct {
    const char *cluster;
    Steps firsts;
    SideEffects side_effects;
} ClusterChange;
typedef LIST_OF(ClusterChange) ClusterChanges;

/* What Helm deletes of a release at these actions. Only an uninstall goes on to its children. */
Deletions deletions_of_remedy(Arena *arena, const Inventory *inventory, const Owner *release,
                              HelmActions actions);
/* The uninstall that a change of target sets off. */
Deletions deletions_of_new_target(Arena *arena, const Inventory *inventory, const Owner *release,
                                  Target changed);
/* Each asked step needs only its `object` and `keeps_dependents`. */
Deletions deletions_by_hand(Arena *arena, const Inventory *inventory, const Steps *asked);
/* What `elsewhere` has, by key, has only moved. */
Deletions deletions_of_change(Arena *arena, const Inventory *before, const Inventory *after,
                              const OwnerChanges *changes, const Map *elsewhere);

/* A Secret that any upgrade of the release draws again, while data that was written with it stays; or NULL.
 */
const Object *secret_lost_by_upgrade(Arena *arena, const Inventory *inventory, const Owner *release);

/* By the API server, which has the CRDs of the inventory. */
bool is_edit_refused(Arena *arena, const Inventory *inventory, const Object *live, const Object *wanted);

/* Gives the steps of data their backups. `after` is NULL unless it is a change, and `now` is then 0. */
void note_backups(Arena *arena, const Deletions *deletions, const Inventory *before, const Inventory *after,
                  Time now);

Deletions deletions_from(Arena *arena, const Steps *firsts, bool with_accepted);
const Deletion *first_step_of(const Deletion *step);
/* The bits of what this step itself destroys. */
LossKinds step_loses(const Deletion *step);
LossKinds deletions_lose(const Deletions *deletions);
Certainty certainty_of(Conditions conditions);
/* The conditions of the surest step that matters, or else of the first step. */
Conditions deletions_conditions(const Deletions *deletions);
bool is_certain(const Deletion *step);
bool removes_cni(const Deletion *step);
bool deletions_remove_cni(const Deletions *deletions);
/* Whether the steps remove a CNI, or lose data that no retained volume keeps. */
bool destroys_data(const Deletions *deletions);
bool deletions_include(const Deletions *deletions, const char *key);
/* Whether the step loses something, or can't be shown to lose nothing. */
bool step_matters(const Deletion *step);
bool leads_to_what_matters(const Deletion *step, bool counts_accepted);
/* Counts only the gaps that could hide data. */
bool deletions_have_gap(const Deletions *deletions);
/* Whether the steps lose something, or have a gap that could hide data. */
bool deletions_may_lose(const Deletions *deletions);
/* Whether a gap or an object of an unknown kind could hide data. */
bool deletions_may_hide_data(const Deletions *deletions);
/* Whether it is a custom resource that stays, while its operator destroys the data. */
bool is_loss_in_place(const Deletion *step);
/* Whether it is a custom resource that stays, and that asks for no storage any longer. */
bool drops_its_storage(const Deletion *step);
/* Whether the step uninstalls a release. */
bool is_uninstall(const Deletion *step);
