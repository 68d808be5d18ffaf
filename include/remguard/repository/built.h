/* What Flux would apply to one cluster. Manifests that were read alone, and a live cluster, make one too. */
#pragma once

#include "remguard/base/map.h"
#include "remguard/flux/controller.h"
#include "remguard/inventory/inventory.h"
#include "remguard/repository/checkout.h"

typedef struct {
    const char *kind;
    Reference object;
} SourceReference;
typedef LIST_OF(SourceReference) SourceReferences;

typedef struct {
    const cJSON *kustomization;
    Owner *owner;
    Place place;
    const char *what; /* "${A} in ConfigMap/b is not set" */
} UnsetVariable;

typedef struct {
    const char *name;     /* the folder where its builds start; NULL if nothing was built */
    bool is_not_applied;  /* the repository has Flux Kustomizations, and none of them applies this */
    bool is_bootstrapped; /* Flux applies that folder itself */
    Words instance_files; /* of the FluxInstances that make it so */
    bool has_paused_instance;
    Checkout *checkout; /* may be NULL */
    Controller controller;
    Map objects;                       /* that releases and builds refer to */
    LIST_OF(const cJSON *) supporting; /* the same, in order */
    Map suppliers;                     /* by a ConfigMap's name, an Owner that applies it */
    Inventory inventory;
    Owner *folder; /* of what nothing in the repository applies; NULL until there is any */
    LIST_OF(const cJSON *) artifact_generators;
    SourceReferences own_sources; /* those that are this repository */
    Map apis;       /* that its objects and CRDs show it to have: GROUP/VERSION and GROUP/VERSION/KIND */
    Words api_list; /* the same, in order */
    LIST_OF(UnsetVariable) unset_variables;
    Gaps gaps; /* other than charts */
} BuiltCluster;

void built_free(BuiltCluster *cluster);
/* Whether a release may refer to objects of this kind, or they tell of the controller. */
bool is_supporting_kind(const char *kind);
bool is_resource_set(const cJSON *object);
/* The object must outlive the cluster. `namespace` counts if it has none. */
void built_add(Arena *arena, BuiltCluster *cluster, const cJSON *object, const char *namespace);
/* Adds the API of an object of any kind, and those that it defines if it is a CRD. */
void apis_of_object(Arena *arena, const cJSON *object, Words *apis);
void apis_add(Arena *arena, Words *apis, const char *version, const char *kind);
void built_add_apis(Arena *arena, BuiltCluster *cluster, const Words *apis);

/* Where a variable took its default, or a value that an object not at hand may override, a built object is
 * only a guess. Its twin has those variables as they are written. Any other object is its own twin. */
#define TWIN_FIELD "remguard-without-guesses"
const cJSON *without_guesses(const cJSON *object);
void keep_twin_without_guesses(cJSON *object, cJSON *twin);

/* What the Flux Operator copies this object's data from. The name is NULL if it is no copy. */
Reference original_of(Arena *arena, const cJSON *object);
/* An object with no namespace is found in any. For a copy, the original is found. */
const cJSON *built_find(Arena *arena, const BuiltCluster *cluster, const char *kind, Reference object);
void built_add_gap(Arena *arena, BuiltCluster *cluster, GapReason reason, ObjectId subject,
                   const char *detail);
Owner *built_folder_owner(Arena *arena, BuiltCluster *cluster);
/* Only where Flux's objects are built is a folder known to be a cluster. */
bool is_a_cluster(const BuiltCluster *cluster);
/* A `sourceRef` or a `chartRef`, in an object of this namespace. */
SourceReference source_reference(const cJSON *reference, const char *namespace);
/* The source of its chart, and then those of its values. */
SourceReferences references_of_release(Arena *arena, const BuiltCluster *cluster, const Release *release,
                                       const char *namespace);
/* Its source, and then those of its variables. */
SourceReferences references_of_kustomization(Arena *arena, const cJSON *manifest, const char *namespace);
bool is_referable_kind(const char *kind);
/* The ConfigMaps, Secrets and sources that differ between two revisions of a cluster. */
SourceReferences changed_references(Arena *arena, const BuiltCluster *earlier, const BuiltCluster *later);
/* The kind and the name that are asked for may be patterns too. */
bool patterns_match(const ObjectIds *patterns, const char *kind, const char *name);
/* Of a map, less the fields that those words name. */
uint64_t digest_of_fields(const cJSON *fields, const char *left_out);
/* Of its data, or of what tells a source's files. */
uint64_t digest_of_content(const cJSON *object);
/* The same with the sources that it is made from. Of its name if it is not there. */
uint64_t digest_of_reference(Arena *arena, const BuiltCluster *cluster, SourceReference reference);
/* "GitRepository/NAME" */
const char *source_text(Arena *arena, SourceReference source);

typedef struct {
    cJSON *values;
    cJSON *of_secrets;     /* a list of those that a Secret gave, or NULL */
    Words unknown_sources; /* "Secret/NAME", which may set anything */
    Words unknown_values;  /* single ones, by their source or their variable */
    Words unknown_paths;   /* where those stand, as in "persistence.enabled" */
    uint64_t hidden_sources,
        hidden_values; /* digests of what can't be read: whole sources, and single values */
} Values;
/* A release's `valuesFrom` and `values`, merged as the controller does it. */
Values release_values(Arena *arena, const BuiltCluster *cluster, const Release *release,
                      const char *namespace);
/* Of what a Kustomization's Secrets hold, even encrypted, for the variables that are still written in a tree.
 */
uint64_t digest_of_secret_variables(Arena *arena, const BuiltCluster *cluster, const cJSON *kustomization,
                                    const cJSON *tree);
/* Later values win. Maps are merged, and anything else is replaced. */
void values_merge(cJSON *values, const cJSON *later);
