/* Builds a repository as Flux does, with the real kustomize and without writing into it. */
#pragma once

#include "remguard/flux/selection.h"
#include "remguard/programs/jobs.h"
#include "remguard/repository/artifact.h"
#include "remguard/repository/built.h"
#include "remguard/repository/commits.h"

typedef struct {
    BuiltCluster *cluster;
    Release *release; /* the taker owns it */
} BuiltRelease;

/* How much more than the change itself is loaded of a cluster, where two revisions are compared. */
typedef enum {
    BUILDS_ALL,  /* and renders each chart that is not known to make no Flux object */
    RENDERS_ALL, /* and builds all */
    REPORTS_ALL, /* as if -f named the whole repository */
    WIDENING_COUNT
} Widening;
typedef struct {
    Words clusters[WIDENING_COUNT]; /* by name; "" stands for all */
    bool uses_cache;
} Reach;
bool reach_has(const Reach *reach, const BuiltCluster *cluster, Widening widening);
/* A NULL cluster stands for all. Returns whether that is new. */
bool reach_widen(Arena *arena, Reach *reach, const BuiltCluster *cluster, Widening widening);

/* The caller sets the first group. */
typedef struct {
    JobRunner runner;
    Assignments sources, variables;
    const Selection *selection;    /* a Kustomization that it ignores may fail to build */
    BuiltCluster *loose_manifests; /* for manifests that no build reaches */
    const ResourceTable *resources;
    Commits *commits;      /* NULL unless two revisions are compared */
    bool follows_pins;     /* a source is built at its tag, its commit or its other branch */
    bool resolves_sources; /* so too a range of versions, and a clone that --source gives */
    Reach *reach;          /* with `commits` */
    bool keeps_all_data, wants_digest, starts_no_program;
    const Revision *revision; /* of which the folders are a copy, or NULL */

    LIST_OF(Checkout *) checkouts;
    LIST_OF(BuiltCluster *) clusters;
    LIST_OF(BuiltRelease) releases;
    LIST_OF(struct ClusterSearch *) searches;
    Map put_off;       /* builds, by their digests */
    Map applied_files; /* that a cluster's builds read, by their real paths in the work tree */
    Map chart_files;   /* the folders and values files of charts, by the same paths */
    Words failures;    /* of builds, once they are listed */
    Map read_files;    /* by real path: those that need not be read alone */
    Map artifacts;
    Owners under_old_specs;
    bool has_pinned_source, has_charts;
    bool may_follow_change; /* a source that is built at another revision may get the change later */
    uint64_t digest;        /* of all that was built, other than releases and Kustomizations */
} Repositories;

/* Builds the whole repository of each folder. Releases that the folders have no part in are marked. */
void repositories_build(Repositories *repositories, const Words *folders);
/* Runs those of the builds that were put off which differ between the two, or which `reach` has. */
void repositories_build_differences(Repositories *earlier, Repositories *later);
/* Whether a build that is put off may refer to an object of this kind and name. */
bool repositories_put_off_user(const Repositories *repositories, const char *kind, const char *name);
/* Whether a folder on the way down from `top` is a chart. */
bool is_in_a_chart(Arena *arena, const char *path, const char *top);
/* Whether any Kustomization or release could read this file of the work tree, wherever it points. */
bool repositories_may_read(const Repositories *repositories, const char *real);
/* Fills in `clusters` and `releases`. Nothing is built for them after that. */
void repositories_finish(Repositories *repositories);
Owners repositories_failed_owners(const Repositories *repositories);
void repositories_add_failures(Repositories *repositories, const Words *failures);
/* What each of these Kustomizations of an earlier revision builds from this checkout, in their order. */
Owners repositories_build_old_specs(Repositories *repositories, Checkout *checkout,
                                    const BuiltCluster *earlier, const Owners *owners);
/* Call it once each cluster's controller is known. */
void repositories_judge_unset_variables(Repositories *repositories);
/* Whether an entry of one of those folders needs no more reading, or is no part of its repository. */
bool repositories_have_read(const Repositories *repositories, const char *path);
void repositories_free(Repositories *repositories);

typedef struct {
    const char *path;         /* real; NULL if it is not at hand */
    const Artifact *artifact; /* NULL if all that is there counts */
    const char *why_not;
    bool is_pinned, is_suspended;
    SourceRevision revision;
} SourceFolder;
/* Where the files of a GitRepository, OCIRepository, Bucket or ExternalArtifact are. */
SourceFolder source_folder(Repositories *repositories, const BuiltCluster *cluster, SourceReference source);
