/* A first look at a repository: where builds could start. */
#pragma once

#include "builder.h"

/* A Flux Kustomization as it is written, or the `sync` of a FluxInstance. */
typedef struct {
    SourceFile *file;
    const char *path, *source_kind, *source_name;
    const char *folder;    /* where that path leads in this repository, or NULL */
    const cJSON *instance; /* the spec that has the `sync`; NULL for a Kustomization */
    bool has_source;       /* and so is no patch */
    bool is_paused;        /* a FluxInstance that its operator leaves alone */
} WrittenKustomization;

typedef struct {
    const char *top;
    LIST_OF(WrittenKustomization) kustomizations;
    Words kustomize_folders;
    SourceFiles flux_files; /* that mention one of Flux's kinds */
    Words folders;          /* all that have YAML files in or below them */
    Words doubted_folders;  /* hidden ones that are passed over, though their paths lead somewhere */
    bool has_charts;
} Survey;

/* Also settles where the paths of the checkout's sources start. */
Survey survey_repository(Staging *staging);

/* flux_instance.c */
bool is_paused_instance(const cJSON *object);
void builder_add_sync(Builder *builder, ClusterBuild *cluster_build, const WrittenKustomization *sync);
/* The Flux Operator annotates the CRDs, the Namespace and the Kustomization that it takes over, so that they
 * are not pruned. */
void keep_objects_of_operator(BuiltCluster *cluster);

/* source_roots.c */
/* Finds the folders of this repository that are pushed as OCI artifacts or into buckets. */
void find_source_folders(Arena *arena, const Survey *survey, Checkout *checkout);
/* The top of the git repository, unless the folder is part of a Flux repository that is kept below that. */
const char *root_for(Arena *arena, const Survey *survey, const Checkout *checkout, const char *folder);
