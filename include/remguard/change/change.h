/* Compares two revisions: what a change deletes, and an account of what was seen of it. */
#pragma once

#include "remguard/inventory/account.h"
#include "remguard/loading/loading.h"

/* Its parts point at one another, so it is never moved. It starts zeroed. */
typedef struct {
    Commits commits;
    Reach reach;
    Map builds;
    LIST_OF(struct Comparison *) comparisons;

    Loaded *earlier; /* the base, as it is written */
    ClusterChanges deletions;
    Account account;
    Gaps untouched_gaps; /* of the owners that the change touches, and that were compared all the same */
    Words remarks;       /* on what was compared */
} Change;

/* Loads `later` too, and sets `commits` and `reach` in the options. With `is_full`, all is built and
 * rendered.
 */
bool change_load(Change *change, LoadOptions *options, BaseChoice base, bool is_full, Loaded *later,
                 Error *error);
void change_free(Change *change);
/* The patterns that its files and its commits give. */
typedef struct {
    Words losses, gaps;
} Accepted;
Accepted accepted_by_change(Commits *commits);

typedef struct {
    BuiltCluster *earlier, *later; /* `later` is NULL if it is gone */
    OwnerChanges owners;
} ClusterPair;
typedef LIST_OF(ClusterPair) ClusterPairs;
/* Sets the `in_other_revision` of the releases of both, and leaves `owners` empty. */
ClusterPairs pair_revisions(ReleaseSet *earlier, ReleaseSet *later);
void mark_untouched_releases(ReleaseSet *earlier, ReleaseSet *later);
