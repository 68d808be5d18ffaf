/* Builds a repository as Flux does, with the real kustomize and without writing into it. */
#ifndef REMGUARD_REPOSITORY_H
#define REMGUARD_REPOSITORY_H

#include "remguard/built.h"
#include "remguard/jobs.h"
#include "remguard/selection.h"

/* A flag's NAME=VALUE. */
typedef struct {
    const char *name, *value;
} Assignment;
typedef LIST_OF(Assignment) Assignments;

typedef struct {
    BuiltCluster *cluster;
    Release *release; /* the taker owns it */
} BuiltRelease;

/* The caller sets the first six. */
typedef struct {
    JobRunner runner;
    Assignments sources, variables;
    const Selection *selection; /* a Kustomization that it ignores may fail to build */
    BuiltCluster *alone;        /* for manifests that no build reaches */
    bool wants_digest;

    LIST_OF(BuiltCluster *) clusters;
    LIST_OF(BuiltRelease) releases;
    Words failures; /* of builds */
    Map read_files; /* by real path: those that need not be read alone */
    Map artifacts;
    uint64_t digest; /* of all that was built, other than releases and Kustomizations */
} Repositories;

void repositories_build(Repositories *repositories, const char *folder);
bool repositories_have_read(const Repositories *repositories, const char *path);
void repositories_free(Repositories *repositories);

typedef struct {
    const char *path;   /* real; NULL if it is not at hand */
    const char *ignore; /* the source's patterns of files to leave out */
    const char *why_not;
} SourceFolder;
/* Where the files of a GitRepository, OCIRepository, Bucket or ExternalArtifact are. */
SourceFolder source_folder(Repositories *repositories, const BuiltCluster *cluster, SourceReference source);

#endif
