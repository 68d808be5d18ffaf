/* What Flux would apply to one cluster. Manifests that were read alone, and a live cluster, make one too. */
#ifndef REMGUARD_BUILT_H
#define REMGUARD_BUILT_H

#include "remguard/checkout.h"
#include "remguard/controller.h"
#include "remguard/map.h"

#define KUSTOMIZE_GROUP "kustomize.toolkit.fluxcd.io/"
#define OPERATOR_GROUP "fluxcd.controlplane.io/"

/* Something that was not checked, other than a chart. */
typedef struct {
    const char *kind;
    Reference object;
    const char *reason;
    const char *cluster;
} Omission;
typedef LIST_OF(Omission) Omissions;

typedef struct {
    const char *kind;
    Reference object;
} SourceReference;

typedef struct AppliedKustomization {
    const char *key; /* NAMESPACE/NAME */
    const cJSON *object;
    const struct AppliedKustomization *owner; /* that applies it; NULL for a root */
    bool is_built;
    Words remote_bases; /* that were left out of its build */
} AppliedKustomization;

typedef struct {
    const char *name;     /* the entry folder; NULL if nothing was built */
    bool is_unreached;    /* the repository has Flux Kustomizations, and none of them applies this */
    bool is_bootstrapped; /* Flux applies its entry folder itself */
    Checkout *checkout;   /* may be NULL */
    Controller controller;
    Map objects, kustomizations;
    LIST_OF(const cJSON *) artifact_generators;
    LIST_OF(SourceReference) own_sources; /* those that are this repository */
    Omissions omissions;
    bool still_has_folder; /* for one of an earlier revision */
} BuiltCluster;

void built_free(BuiltCluster *cluster);
/* Whether a release may refer to objects of this kind, or they tell of the controller. */
bool is_supporting_kind(const char *kind);
bool is_resource_set(const cJSON *object);
/* The object must outlive the cluster. `namespace` counts if it has none. */
void built_add(Arena *arena, BuiltCluster *cluster, const cJSON *object, const char *namespace);
/* An object with no namespace is found in any. */
const cJSON *built_find(Arena *arena, const BuiltCluster *cluster, const char *kind, Reference object);
void built_omit(Arena *arena, BuiltCluster *cluster, const cJSON *object, const char *reason);
/* A `sourceRef` or a `chartRef`, in an object of this namespace. */
SourceReference source_reference(const cJSON *reference, const char *namespace);
/* "GitRepository/NAME" */
const char *source_text(Arena *arena, SourceReference source);

typedef struct {
    cJSON *values;
    Words unknown_sources; /* "Secret/NAME", which may set anything */
    Words unknown_values;  /* single ones, by their source or their variable */
} Values;
/* A release's `valuesFrom` and `values`, merged as the controller does it. */
Values release_values(Arena *arena, const BuiltCluster *cluster, const cJSON *spec, const char *namespace);
/* Later values win. Maps are merged, and anything else is replaced. */
void values_merge(cJSON *values, const cJSON *later);

#endif
