/* Compares two revisions: what a change deletes, and what could not be seen of it. */
#ifndef REMGUARD_CHANGE_H
#define REMGUARD_CHANGE_H

#include "remguard/loading/loading.h"

/* inputs.c */
bool commits_of_inputs(Commits *commits, const LoadOptions *options, BaseChoice choice, Error *error);
/* The same inputs in the copy of a revision. */
LoadOptions options_at(const LoadOptions *options, const Revision *revision);

/* accepted.c: the patterns that the change's commits and files accept. */
Words accepted_by_change(Commits *commits);

/* pairing.c: sets the `in_other_revision` of the releases of both. */
typedef struct {
    BuiltCluster *earlier, *later; /* `later` is NULL if it is gone */
} ClusterPair;
typedef LIST_OF(ClusterPair) ClusterPairs;
ClusterPairs pair_revisions(ReleaseSet *earlier, ReleaseSet *later);

typedef struct {
    LoadOptions options; /* of the later revision, with `commits` */
    const Map *earlier_holdovers;
    Loaded *earlier, *later;
    ClusterPairs clusters;
    ClusterChanges changes; /* one for each of those */
} Comparison;
/* revisions.c: loads both, which must be zeroed, and compares them. */
bool comparison_load(Comparison *comparison, Error *error);
void mark_untouched_releases(ReleaseSet *earlier, ReleaseSet *later);
/* comparing.c: what the change between the two deletes. */
void compare_revisions(Comparison *comparison);

/* changed_inputs.c: for a pair that has both clusters. */
bool references_contain(const SourceReferences *references, SourceReference wanted);
SourceReferences changed_inputs(Arena *arena, ClusterPair pair);
/* Those that charts render, which no other owner is built with. */
SourceReferences inputs_changed_by_charts(Arena *arena, ClusterPair pair);

/* unchecked.c */
Gaps unchecked_by_comparison(const Comparison *comparison);
/* unchecked_values.c: why a release's new chart or values can't be judged, or NULL. */
const char *unseen_in_release(Arena *arena, const LintRelease *earlier, const LintRelease *later);
/* unchecked_files.c */
void add_unchecked_files(const Comparison *comparison, Gaps *gaps);

/* merge.c: the same by what Flux really has, where a source is pinned, a release holds something over, or the
 * base doesn't build. */
typedef struct Change {
    LoadOptions options;
    Commits commits;
    Loaded earlier;
    Map earlier_holdovers, later_holdovers, interim_holdovers;
    Loaded followed_earlier, followed_later;
    Loaded interim; /* the later charts under the earlier values */
    Map builds;
    ClusterChanges changes;
    Gaps unchecked;       /* what the change touches and can't be seen */
    Words remarks;        /* on what was compared */
    struct Change *older; /* with the last commit that built, or NULL */
    Loaded *beside_older;
} Change;
/* Loads `later` too, and sets the options' `commits`. */
bool merge_load(Change *merge, LoadOptions *options, BaseChoice base, Loaded *later, Error *error);
void merge_free(Change *merge);

/* failed_builds.c */
/* Leaves only the failures that the change brings, and returns names for the builds that it repairs. */
Words settle_failures(const Comparison *comparison);
bool has_failed_again(const Words *repaired, const Words *repaired_since_older);
void take_from_older(Change *merge, Loaded *later, const Change *older, Loaded *beside_older);

#endif
