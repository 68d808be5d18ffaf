/* Builds a repository as Flux does, with the real kustomize and without writing into it. */
#ifndef REMGUARD_REPOSITORY_H
#define REMGUARD_REPOSITORY_H

#include "remguard/flux/selection.h"
#include "remguard/programs/jobs.h"
#include "remguard/repository/artifact.h"
#include "remguard/repository/built.h"
#include "remguard/repository/commits.h"

typedef struct {
    BuiltCluster *cluster;
    Release *release; /* the taker owns it */
} BuiltRelease;

/* An object that a build must be run for if its files mention it. "" stands for any kind, or any name. */
typedef struct {
    const char *cluster; /* NULL for all */
    const char *kind, *name;
    bool has_changed; /* so that a Kustomization which refers to it counts too */
} Wanted;
typedef LIST_OF(Wanted) WantedObjects;

/* The caller sets the first group. */
typedef struct {
    JobRunner runner;
    Assignments sources, variables;
    const Selection *selection;    /* a Kustomization that it ignores may fail to build */
    BuiltCluster *loose_manifests; /* for manifests that no build reaches */
    const ResourceTable *resources;
    Commits *commits;           /* NULL unless two revisions are compared */
    bool follows_pins;          /* a source is built at its tag, its commit or its other branch */
    bool follows_given_sources; /* so too a clone that --source gives */
    bool builds_on_demand;
    bool wants_digest, starts_no_program;
    const Revision *revision; /* of which the folders are a copy, or NULL */

    LIST_OF(Checkout *) checkouts;
    LIST_OF(BuiltCluster *) clusters;
    LIST_OF(BuiltRelease) releases;
    LIST_OF(struct ClusterSearch *) searches;
    Map put_off;       /* builds, by their digests */
    Map applied_files; /* that a cluster's builds read, by their real paths in the work tree */
    Words failures;    /* of builds, once they are listed */
    Map read_files;    /* by real path: those that need not be read alone */
    Map artifacts;
    Owners interims;
    bool has_pinned_source, has_charts, has_kustomization_in_chart;
    uint64_t digest; /* of all that was built, other than releases and Kustomizations */
} Repositories;

/* Builds the whole repository of each folder. Releases that the folders have no part in are marked. */
void repositories_build(Repositories *repositories, const Words *folders);
/* Where both were built on demand: runs all that differs or is wanted, and all that this needs. */
void repositories_build_differences(Repositories *earlier, Repositories *later, const WantedObjects *wanted);
/* Fills in `clusters` and `releases`. Nothing is built for them after that. */
void repositories_finish(Repositories *repositories);
bool repositories_have_put_off(Repositories *repositories, const Wanted *wanted);
/* For the builds that are put off, by the manifests as they are written. */
void repositories_add_apis_of_files(Repositories *repositories, BuiltCluster *cluster);
/* Those that its owners have. */
void repositories_list_failures(Repositories *repositories);
/* Gives these Kustomizations of an earlier revision their `interim`: what they build from this checkout. */
void repositories_build_old_specs(Repositories *repositories, Checkout *checkout, const BuiltCluster *earlier,
                                  const Owners *owners);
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
    bool stands_in; /* it was given, and is taken as it is whatever revision the source names */
} SourceFolder;
/* Where the files of a GitRepository, OCIRepository, Bucket or ExternalArtifact are. */
SourceFolder source_folder(Repositories *repositories, const BuiltCluster *cluster, SourceReference source);

#endif
