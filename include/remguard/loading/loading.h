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
void loaded_free(Loaded *loaded);
/* The templates of HelmReleases that were left unrendered. */
Words skipped_templates(const Loaded *loaded);
/* The first input that is no file and no folder, such as a pipe or a cluster, or NULL. */
const char *input_read_once(const LoadOptions *options);

/* earlier.c */
bool revision_of_inputs(Revision *revision, const LoadOptions *options, const char *name, Error *error);
/* The same inputs in that copy, with the names that files and clusters have in the work tree. */
bool load_earlier(Loaded *earlier, const LoadOptions *options, const Revision *revision, Error *error);

/* With the work tree's names in place of those of the copies. */
void restore_names(Loaded *loaded);

/* pairing.c: sets the `in_other_revision` of the releases of both. */
typedef struct {
    BuiltCluster *earlier, *later; /* `later` is NULL if it is gone */
} ClusterPair;
typedef LIST_OF(ClusterPair) ClusterPairs;
ClusterPairs pair_revisions(ReleaseSet *earlier, ReleaseSet *later);

/* comparing.c: what the change between two loads deletes. */
ClusterChanges compare_revisions(Loaded *earlier, Loaded *later);

/* merge.c: the same by what Flux really has, where a source is pinned or a release holds something over. */
typedef struct {
    Revision base;
    Commits commits;
    Loaded earlier;
    Map earlier_holdovers, later_holdovers, interim_holdovers;
    Loaded followed_earlier, followed_later;
    Loaded interim; /* the later charts under the earlier values */
    ClusterChanges changes;
} MergeRequest;
/* Call it before the later revision is loaded with these options. */
bool merge_begin(MergeRequest *merge, LoadOptions *options, const char *base, Error *error);
bool merge_compare(MergeRequest *merge, Loaded *later, Error *error);
void merge_free(MergeRequest *merge);

/* controllers.c: which helm-controller each cluster runs. */
void settle_controllers(Loaded *loaded);

/* charts.c */
bool renderings_read(ReleaseSet *set, const Assignments *renderings, Error *error);
bool renderings_are_used(ReleaseSet *set, Error *error);
/* Selects, fetches the Secrets that a live run needs, and fills the inventories. */
bool charts_attach(ReleaseSet *set, Cluster *cluster, const Selection *selection, bool *matched,
                   Error *error);

#endif
