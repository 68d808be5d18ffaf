#pragma once

#include "remguard/change/change.h"

/* What Flux keeps from earlier commits, each by holdover_key. */
typedef struct {
    Map earlier, later;
    Map old_values; /* under which a new chart is first installed */
    Gaps gaps;      /* where the history that tells of them is cut */
} Holdovers;

/* Two revisions, loaded and compared. */
typedef struct Comparison {
    LoadOptions options; /* of the later revision */
    const Map *earlier_holdovers;
    bool with_old_values; /* the options' holdovers are those */
    Loaded *earlier, *later;
    Holdovers holdovers; /* found only where the options have none */
    ClusterPairs clusters;
    ClusterChanges deletions; /* one for each of those */
    bool alters_inventory;    /* an object or a policy of the earlier revision is gone or differs */
    Words repaired;           /* names for the builds that fail only in the earlier revision */
} Comparison;

/* inputs.c */
bool commits_of_inputs(Commits *commits, const LoadOptions *options, BaseChoice choice, Error *error);
/* The same inputs in the copy of a revision. */
LoadOptions options_at(const LoadOptions *options, const Revision *revision);

/* revisions.c: the first three fields of `wanted` are set, and optionally `later`. NULL on failure. */
Comparison *comparison_load(Change *change, Comparison wanted, Error *error);
void comparison_unload(Comparison *comparison);
/* The same change against an older commit, with no holdovers. NULL if `commit` is, or can't be read. */
Comparison *comparison_with_older(Change *change, const Comparison *at_base, const char *commit);
/* Also removes the copy of that commit. */
void comparison_drop_older(Comparison *older);
/* The earlier side of the pair of this name, or NULL. */
const BuiltCluster *earlier_cluster(const Comparison *comparison, const char *name);

/* comparing.c: pairs the owners, and finds what the change between the two deletes. */
void compare_revisions(Comparison *comparison);
/* holdovers.c: for paired releases. */
void find_holdovers(Comparison *comparison);
/* scope.c: returns whether the two must be loaded again, as the change may reach more than they have. */
bool widen_reach(Comparison *comparison);
bool is_named_by_f(const LoadOptions *options, const char *real);

/* rendered_inputs.c: the ConfigMaps, Secrets and sources that charts render, and that differ. */
SourceReferences inputs_changed_by_charts(Arena *arena, const ClusterPair *pair);
bool references_contain(const SourceReferences *references, SourceReference wanted);

/* unchecked.c: adds a gap for each owner whose inputs differ, and that was not built from them on both sides.
 */
void account_for_owners(const Comparison *comparison, Account *account, Gaps *untouched);
/* NULL if it is. */
const char *why_not_built(const Owner *owner);
SourceRevision revision_of(const Owner *owner);
/* False unless both are at hand. */
bool is_new_revision(SourceRevision earlier, SourceRevision later);
/* unchecked_values.c: why a release's new chart or values can't be judged, or NULL. */
const char *unseen_in_release(Arena *arena, const LintRelease *earlier, const LintRelease *later);
/* changed_files.c */
void account_for_files(const Comparison *comparison, Account *account);
/* Whether a chart reads the file, or no build does though one could. */
bool may_be_read_unbuilt(const Comparison *comparison, const char *path);

/* failed_builds.c */
/* Lists the failures that the change brings, and sets `repaired`. */
void settle_failures(Comparison *comparison);
/* Adds what a comparison with an older commit shows of the owners that don't build at the base. */
void take_from_older(Change *change, const Comparison *written, const Comparison *older,
                     const ClusterChanges *deletions, const Gaps *gaps);

/* forced.c: adds what `force` deletes for an edit that was merged, and refused, before the base. */
void add_earlier_refused_edits(Change *change, const Comparison *at_base);
/* The files of the object's build, and those that the owners above it and their variables are written in. */
void add_files_of(Arena *arena, const BuiltCluster *cluster, const Object *object, Words *files);
/* Only the one that it is written in. */
void add_file_of(Arena *arena, const BuiltCluster *cluster, const Object *object, Words *files);

/* retained.c: takes `is_retained` off each deletion whose class may not have retained when its volume was
 * made. */
void check_retaining_classes(Change *change, const Comparison *at_base);

/* reverted.c: corrects each refused edit, and each new mount, that takes back an earlier one. */
void find_reverted_edits(Change *change, const Comparison *at_base);
