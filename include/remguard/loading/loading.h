/* Reads, builds and renders all that lint judges: repositories, charts' folders, single files, or a cluster.
 */
#ifndef REMGUARD_LOADING_H
#define REMGUARD_LOADING_H

#include "remguard/cluster/feeds.h"
#include "remguard/render/render.h"
#include "remguard/repository/revision.h"

typedef struct {
    JobRunner runner; /* its arena must outlive what is loaded */
    Words files;      /* none for a cluster */
    Cluster *cluster;
    Selection selection;
    Assignments sources, variables, charts, renderings;
    Words chart_roots;
    Words values_files;       /* for a chart's folder */
    const cJSON *values;      /* the same, below those */
    const char *release_name; /* the same */
    ResourceTable resources;
    Controller given_gates;
    bool defaults_to_retry, starts_no_program, allows_empty, wants_digest;
    bool follows_given_sources;
    bool builds_on_demand;    /* only what a change reaches is built and rendered */
    const Revision *revision; /* of which the files are a copy, or NULL */
    Commits *commits;         /* NULL unless two revisions are compared */
    const Map
        *holdovers; /* if not NULL, all is loaded as Flux has it: with these, and at its sources' pins */
} LoadOptions;

/* Its parts point at one another, so it is never moved. */
typedef struct {
    LoadOptions options;
    Selection selection; /* for a chart's folder, -n is Helm's flag and selects nothing */
    bool *matched;       /* for each name that was asked for */
    ReleaseSet set;
    Repositories repositories;
    Renderer renderer;
    Reader reader;
} Loaded;

/* `loaded` must be zeroed, and is freed by loaded_free whatever the result. */
bool load(Loaded *loaded, const LoadOptions *options, Error *error);
/* The same in its three steps. */
void load_builds(Loaded *loaded, const LoadOptions *options);
bool load_releases(Loaded *loaded, Error *error);
bool load_charts(Loaded *loaded, Error *error);
void loaded_free(Loaded *loaded);
/* The templates of HelmReleases that were left unrendered. */
Words skipped_templates(const Loaded *loaded);
/* The first input that is no file and no folder, such as a pipe or a cluster, or NULL. */
const char *input_read_once(const LoadOptions *options);

/* earlier.c */
bool revision_of_inputs(Revision *revision, const LoadOptions *options, const char *name, Error *error);
/* The same inputs in that copy. */
LoadOptions earlier_options(const LoadOptions *options, const Revision *revision);

/* With the work tree's names in place of those of the copies. */
void restore_names(Loaded *loaded);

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
typedef struct MergeRequest {
    Revision base;
    Commits commits;
    Loaded earlier;
    Map earlier_holdovers, later_holdovers, interim_holdovers;
    Loaded followed_earlier, followed_later;
    Loaded interim; /* the later charts under the earlier values */
    Map builds;
    ClusterChanges changes;
    Gaps unchecked;             /* what the change touches and can't be seen */
    Words remarks;              /* on what was compared */
    struct MergeRequest *older; /* with the last commit that built, or NULL */
    Loaded *beside_older;
} MergeRequest;
/* Loads `later` too, and sets the options' `commits`. */
bool merge_load(MergeRequest *merge, LoadOptions *options, const char *base, Loaded *later, Error *error);
void merge_free(MergeRequest *merge);

/* failed_builds.c */
/* Leaves only the failures that the change brings, and returns names for the builds that it repairs. */
Words settle_failures(const Comparison *comparison);
bool has_failed_again(const Words *repaired, const Words *repaired_since_older);
void take_from_older(MergeRequest *merge, Loaded *later, const MergeRequest *older, Loaded *beside_older);

/* controllers.c: which helm-controller each cluster runs. */
void settle_controllers(Loaded *loaded);

/* charts.c */
bool renderings_read(ReleaseSet *set, const Assignments *renderings, Error *error);
bool renderings_are_used(ReleaseSet *set, Error *error);
/* Selects, fetches the Secrets that a live run needs, and fills the inventories. */
bool charts_attach(ReleaseSet *set, Cluster *cluster, const Selection *selection, bool *matched,
                   Error *error);

#endif
