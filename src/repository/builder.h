/* Follows Flux Kustomizations from a cluster's folder down, as kustomize-controller would apply them. */
#pragma once

#include "kustomize.h"
#include "remguard/flux/substitute.h"

typedef struct KustomizationBuild KustomizationBuild;
typedef LIST_OF(KustomizationBuild *) KustomizationBuilds;

/* A cluster while it is built. */
typedef struct {
    BuiltCluster *cluster;
    SourceFiles roots;         /* the files that it was started for */
    Map files;                 /* all that its builds read, by real path */
    SourceFiles unusual_files; /* those of them that are not named as YAML, and so were not surveyed */
    Map kustomizations;
    LIST_OF(Release *) releases;
    const KustomizeOutput *first_output; /* of its folder */
    KustomizationBuilds put_off;
    SourceReferences wanted;
    bool is_dropped;      /* another cluster applies its roots */
    bool is_beside_scope; /* -f names only folders of other clusters */
} ClusterBuild;
typedef LIST_OF(ClusterBuild *) ClusterBuilds;

/* One Flux Kustomization, the folder of a cluster, or the objects that a FluxInstance or a ResourceSet makes.
 */
struct KustomizationBuild {
    ClusterBuild *cluster_build;
    const cJSON *kustomization; /* NULL for a folder */
    Owner *owner;
    const cJSON *instance;
    Objects providers;        /* of a ResourceSet, all of the type Static */
    const cJSON *spec;        /* what Flux adds to the build, or NULL */
    const Artifact *artifact; /* of a folder that Flux is bootstrapped on */
    Patches patches;
    Place place;
    const char *folder; /* a real path; for a Kustomization, NULL until its source is known */
    bool is_in_scope;   /* by where it is written, or by what applies it */
    bool is_awaited;    /* it brings a ConfigMap that another build lacks */
    size_t depth;
    StagedFolder *staged;
    const char *digest; /* only where two revisions are compared */
    KustomizeOutput *output;
};

typedef struct {
    Arena *arena;
    Repositories *repositories;
    Staging staging;
    Words scope;                       /* the real folders of -f */
    KustomizationBuilds builds;        /* not yet applied */
    KustomizationBuilds resource_sets; /* not yet expanded */
    KustomizationBuilds fed_sets;      /* ResourceSets that wait for their providers */
    KustomizationBuilds taken_up;      /* after they were put off */
    Map outputs;
    bool lacks_program;
    bool only_lists_objects; /* for its builds' owners, and applies nothing to their cluster */
} Builder;

Builder builder_for(Repositories *repositories, Checkout *checkout);
void builder_free(Builder *builder);
bool is_flux_kustomization(const cJSON *object);
/* The real folder of a Kustomization's `path`, or NULL. */
const char *flux_path(Arena *arena, const Checkout *checkout, const char *root, const char *path);

/* With an artifact, the folder may hold the Kustomization that applies it. */
void builder_add_folder(Builder *builder, ClusterBuild *cluster_build, const char *folder,
                        const Artifact *artifact);
/* Takes a file's objects as they are written, with the variables of --var. */
void builder_add_file(Builder *builder, ClusterBuild *cluster_build, SourceFile *file);
/* Gives the build its output, and adds that to `fresh` if it is still to be made. */
void plan_run(Builder *builder, KustomizationBuild *build, KustomizeOutputs *fresh);
/* Builds and applies until nothing is left. */
void builder_run(Builder *builder);

/* Hands the documents of a build to its cluster. Kustomizations among them become builds. */
void apply_documents(Builder *builder, const KustomizationBuild *build);
/* The same for one that is written in no file. */
void apply_made_object(Builder *builder, const KustomizationBuild *build, cJSON *object);
const char *depends_on_variable(Arena *arena, const char *what, const char *name);
void fail_build(Builder *builder, const KustomizationBuild *build, const char *reason);

bool lies_in_scope(const Builder *builder, const char *real);
bool is_build_in_scope(const Builder *builder, const KustomizationBuild *build);
/* For an object of the build that is written at `place`, and whose settings were patched at those origins. */
bool is_object_in_scope(Builder *builder, const KustomizationBuild *build, Place place,
                        const Origins *patched);
/* Whether it could hide something in scope, if it is not built. */
bool may_reach_scope(Builder *builder, const KustomizationBuild *build);

typedef struct {
    bool substitutes;
    Variables likely;  /* with the defaults */
    Variables certain; /* without what an object that is not at hand may override */
} BuildVariables;
/* A build that is no Kustomization has those of --var. */
BuildVariables build_variables(const Builder *builder, const KustomizationBuild *build);
void build_variables_free(BuildVariables *variables);
bool is_substituted(const cJSON *object);
void note_unset_variables(Builder *builder, const KustomizationBuild *build, const Variables *variables);
/* Tells the owners that have such a variable. */
void mark_failing_builds(const BuiltCluster *cluster, const Controller *controller);
/* Whether all that `substituteFrom` names and the repository could hold has been applied. */
bool has_all_variables(const Builder *builder, const KustomizationBuild *build);
/* Sets `is_awaited` in the builds that have run and are not yet applied. */
void mark_awaited_builds(const Builder *builder);
