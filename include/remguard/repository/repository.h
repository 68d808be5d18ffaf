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

/* The caller sets the first group. */
typedef struct {
    JobRunner runner;
    Assignments sources, variables;
    const Selection *selection;    /* a Kustomization that it ignores may fail to build */
    BuiltCluster *loose_manifests; /* for manifests that no build reaches */
    const ResourceTable *resources;
    Commits *commits;  /* NULL unless two revisions are compared */
    bool follows_pins; /* a source is built at its tag, its commit or its other branch */
    bool wants_digest, starts_no_program;
    bool is_copy_of_revision; /* which git can't be asked about */
    Words uncommitted;        /* the files and folders in that copy that git ignores */

    LIST_OF(Checkout *) checkouts;
    LIST_OF(BuiltCluster *) clusters;
    LIST_OF(BuiltRelease) releases;
    Words failures; /* of builds */
    Map read_files; /* by real path: those that need not be read alone */
    Map artifacts;
    Owners interims;
    bool has_pinned_source;
    uint64_t digest; /* of all that was built, other than releases and Kustomizations */
} Repositories;

/* Builds the whole repository of each folder. Releases that the folders have no part in are marked. */
void repositories_build(Repositories *repositories, const Words *folders);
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
} SourceFolder;
/* Where the files of a GitRepository, OCIRepository, Bucket or ExternalArtifact are. */
SourceFolder source_folder(Repositories *repositories, const BuiltCluster *cluster, SourceReference source);

#endif
