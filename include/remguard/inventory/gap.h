/* Something that could not be checked. */
#pragma once

#include "remguard/base/error.h"

/* Flux's own identity of an object. An API version is no part of it. */
typedef struct {
    const char *group, *kind, *namespace, *name;
} ObjectId;
typedef LIST_OF(ObjectId) ObjectIds;

/* What Helm does to a release, as bits. */
enum {
    AT_UNINSTALL = 1 << 0,
    AT_DELETE_HOOKS = 1 << 1,
    AT_INSTALL_HOOKS = 1 << 2,
    AT_UPGRADE_HOOKS = 1 << 3,
    AT_ROLLBACK_HOOKS = 1 << 4,
    AT_CLEANUP = 1 << 5,       /* of a failed upgrade that added an object, which keeps nothing */
    AT_DROP = 1 << 6,          /* an upgrade or a rollback to a chart that lacks an object */
    AT_FIRST_UPGRADE = 1 << 7, /* which drops what the chart renders only for an install */
    AT_TEARDOWN = AT_UNINSTALL | AT_DELETE_HOOKS | AT_INSTALL_HOOKS,
};
typedef unsigned HelmActions;

typedef enum {
    GAP_BUILD, /* it fails, or its source or a variable is not at hand */
    GAP_REMOTE_BASE,
    GAP_FILES,    /* are missing from the work tree */
    GAP_VARIABLE, /* is unknown; the object was judged without it, or the release was skipped */
    GAP_RESOURCE_SET,
    GAP_CHART, /* is not at hand, or only in another version */
    GAP_VALUES,
    GAP_TEMPLATE, /* or a post-renderer, which may do otherwise in the cluster */
    GAP_HOOK,
    GAP_RIGHTS,     /* of a hook, from outside its chart. They alone keep no finding from being a note. */
    GAP_KIND,       /* what the operator of a custom resource deletes is not known */
    GAP_CONTROLLER, /* the outcome depends on a controller's version, which is not known */
    GAP_LIMIT,
    GAP_CONFLICT, /* git can't merge a file */
    GAP_SOURCE,   /* it moves to a revision or an address that is not at hand */
    GAP_INPUT,    /* it can't be read or built, which no flag lets pass */
    GAP_PROGRAM,  /* it failed to run, was killed or timed out, which no flag lets pass either */
    GAP_CLUSTER,  /* a request to it failed, or the objects are in another one */
} GapReason;

typedef struct {
    GapReason reason;
    const char *detail; /* for people; nothing is decided by it */
    ObjectId subject;
    const char *cluster;
    HelmActions actions;       /* for one of a chart: at which it could hide a deletion */
    const struct Owner *owner; /* whose objects it hides, where that is known */
    Place place;               /* only if it is touched; `file` may be NULL */
    bool is_touched;           /* by a change, which could so delete data unseen */
    bool is_accepted;          /* by the author of the change, who named its subject */
    bool is_passing;           /* the release is between two attempts */
} Gap;
typedef LIST_OF(Gap) Gaps;
