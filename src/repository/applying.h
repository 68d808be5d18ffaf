/* Follows Flux Kustomizations from an entry down, as kustomize-controller would apply them. */
#ifndef REMGUARD_APPLYING_H
#define REMGUARD_APPLYING_H

#include "builds.h"
#include "remguard/flux/substitute.h"

/* A cluster while it is built. */
typedef struct {
    BuiltCluster *cluster;
    SourceFiles roots;         /* the files that it was started for */
    Map files;                 /* all that its builds read, by real path */
    SourceFiles unusual_files; /* those of them that are not named as YAML, and so were not surveyed */
    Map kustomizations;
    LIST_OF(Release *) releases;
    Words failures;
    bool is_dropped;      /* another cluster applies its roots */
    bool is_beside_scope; /* -f names only folders of other clusters */
} Entry;
typedef LIST_OF(Entry *) Entries;

/* One Flux Kustomization, one entry folder, or the objects that a FluxInstance makes. */
typedef struct {
    Entry *entry;
    const cJSON *kustomization; /* NULL for a folder */
    Owner *owner;
    const cJSON *instance;
    const cJSON *spec;        /* what Flux adds to the build, or NULL */
    const Artifact *artifact; /* of a folder that Flux is bootstrapped on */
    Patches patches;
    Place place;
    const char *folder; /* a real path; for a Kustomization, NULL until its source is known */
    bool is_in_scope;   /* by where it is written, or by what applies it */
    bool is_awaited;    /* it brings a ConfigMap that another step lacks */
    size_t depth;
    Build *build;
} Step;
typedef LIST_OF(Step *) Steps;

typedef struct {
    Arena *memory;
    Repositories *repositories;
    Staging staging;
    Words scope; /* the real folders of -f */
    Steps steps; /* not yet applied */
    Map builds;
    bool lacks_program;
    bool only_lists_objects; /* for its steps' owners, and applies nothing to their cluster */
} Applier;

Applier applier_for(Repositories *repositories, Checkout *checkout);
void applier_free(Applier *applier);
bool is_flux_kustomization(const cJSON *object);
/* The real folder of a Kustomization's `path`, or NULL. */
const char *flux_path(Arena *arena, const Checkout *checkout, const char *root, const char *path);

/* With an artifact, the folder may hold the Kustomization that applies it. */
void applier_add_folder(Applier *applier, Entry *entry, const char *folder, const Artifact *artifact);
/* Takes a file's objects as they are written, with the variables of --var. */
void applier_add_file(Applier *applier, Entry *entry, SourceFile *file);
/* Builds and applies until no step is left. */
void applier_run(Applier *applier);

/* Hands the documents of a step's build to its cluster. Kustomizations among them become steps. */
void apply_documents(Applier *applier, const Step *step);
const char *depends_on_variable(Arena *arena, const char *what, const char *name);
void fail_step(Applier *applier, const Step *step, const char *reason);

bool lies_in_scope(const Applier *applier, const char *real);
bool is_step_in_scope(const Applier *applier, const Step *step);
/* For an object of the step that is written at `place`, and whose settings were patched at those origins. */
bool is_object_in_scope(Applier *applier, const Step *step, Place place, const Origins *patched);
/* Whether it could hide something in scope, if it is not built. */
bool may_reach_scope(Applier *applier, const Step *step);

typedef struct {
    bool substitutes;
    Variables likely;  /* with the defaults */
    Variables certain; /* without what an object that is not at hand may override */
} StepVariables;
/* A step that is no Kustomization has those of --var. */
StepVariables step_variables(const Applier *applier, const Step *step);
void step_variables_free(StepVariables *variables);
bool is_substituted(const cJSON *object);
void note_unset_variables(Applier *applier, const Step *step, const Variables *variables);
/* Tells the owners that have such a variable. */
void mark_failing_builds(const BuiltCluster *cluster, const Controller *controller);
/* Whether all that `substituteFrom` names and the repository could hold has been applied. */
bool has_all_variables(const Applier *applier, const Step *step);
/* Sets `is_awaited` in the steps that are built and not yet applied. */
void mark_awaited_steps(const Applier *applier);

#endif
