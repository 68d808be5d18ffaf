/* What the objects of each kind hold, and so what is lost when one is deleted. */
#pragma once

#include "remguard/flux/labels.h"
#include "remguard/input/manifest.h"

#define KUSTOMIZE_GROUP "kustomize.toolkit.fluxcd.io/"
#define OPERATOR_GROUP "fluxcd.controlplane.io/"

typedef enum {
    HOLDS_NOTHING, /* that is not simply made again */
    HOLDS_UNKNOWN,
    HOLDS_OBJECTS, /* which Flux deletes with it */
    HOLDS_CLAIMS,  /* as a StatefulSet does */
    HOLDS_SECRET,
    /* From here on, it is data. */
    HOLDS_VOLUME,
    HOLDS_DATABASE,
    HOLDS_BUCKET,
    HOLDS_TOPIC,
    HOLDS_OTHER_DATA,
    HOLDS_NAMESPACE,
    HOLDS_DEFINITION,
    DATA_CLASS_COUNT
} DataClass;

/* What a hook's command or role may delete, as bits. */
enum {
    LOSS_VOLUMES = 1 << 0,
    LOSS_CRDS = 1 << 1,
    LOSS_NAMESPACES = 1 << 2,
    LOSS_RELEASES = 1 << 3,
    LOSS_CUSTOM_RESOURCES = 1 << 4,
    LOSS_SECRETS = 1 << 5,
    LOSS_ANYTHING = (1 << 6) - 1,
    LOSS_UNCLEAR = 1 << 6,       /* a deletion whose object can't be told */
    LOSS_UNREAD = 1 << 7,        /* a program of which it can't be told what it does */
    LOSS_STATEFUL_SETS = 1 << 8, /* which a command deletes with what they own */
};
typedef unsigned LossKinds;

/* The volumes that live on the objects of a kind. */
typedef struct {
    const char *driver; /* a glob; NULL for a kind that backs none */
    enum {
        BACKS_ALL,
        BACKS_BY_NAME,
        BACKS_BY_NAMESPACE
    } which;               /* by the parameters of a class or a volume */
    const char *own_class; /* which the driver makes at its start, or NULL */
} Backs;

/* A condition is PATH=VALUE|VALUE or PATH!=VALUE|VALUE, where * is any value. A path may be @ANNOTATION or
 * #LABEL, and [] in it stands for any element of a list. Those that & joins must all hold; of several such
 * groups, any one will do. */
typedef struct {
    const char *group; /* a glob */
    const char *kinds;
    DataClass holds;
    const char *product;
    const char *only_if, *unless; /* optional: when deleting one loses what it holds */
    const char *names;            /* for kubectl, the plural first; only for those that a role is judged by */
    const char *immutable;        /* paths whose change the API server refuses */
    const char *never_shrinks;    /* the path of a size */
    const char *destroyed_if;     /* optional: when its operator destroys the data, though the object stays */
    const char *destroys_anew; /* paths; under `destroyed_if`, a new value of one destroys data once more */
    /* Where deleting the object loses data, so does dropping an element of one of these lists. Each is
     * LIST[]FIELD,FIELD=DEFAULT, with the fields that tell its elements apart. A field that
     * holds more than a text is a selector, and another one may cover the same. */
    const char *entries;
    const char
        *copies_secret; /* the path of a name; where deleting the object loses data, so does that Secret */
    /* Numbers, each 1 by default, of which a lower one destroys data. */
    struct {
        const char *path, *only_if;
    } scales[2];
    Backs backs;
    bool is_cluster_scoped;
    bool disowns; /* where it is safe to delete, its finalizer takes its ownerReferences off its claims */
    bool has_scratch_claims; /* where it is safe to delete, its claims hold nothing that an app needs */
} KindInfo;
typedef TABLE_OF(KindInfo) KindTable;
extern const KindTable known_kinds;
/* These name no kinds: one setting makes any kind of the group safe to delete. */
extern const KindTable cloud_groups;

typedef struct {
    const char *map; /* "annotations" or "labels", of which `path` is then a key; or NULL */
    const char *path, *path_in_element; /* the second is NULL unless the first leads to a list */
    Words values;                       /* none for any */
    bool is_negated;                    /* for a list: any element has another value */
} KindCondition;
typedef LIST_OF(KindCondition) KindConditions;
typedef LIST_OF(KindConditions) KindAlternatives;
/* `written` may be NULL. */
KindAlternatives alternatives_of(Arena *arena, const char *written);
/* `if_unknown` is the answer where a variable of Flux decides. */
bool meets_any(const cJSON *object, const char *written, bool if_unknown);
typedef struct {
    const char *path;
    Labels fields; /* each a path in the element, with its default */
} EntryList;
typedef LIST_OF(EntryList) EntryLists;
EntryLists entry_lists_of(Arena *arena, const KindInfo *kind);
/* The field that `destroyed_if` is first about. */
const char *destroying_field(Arena *arena, const KindInfo *kind);
/* Crossplane's managementPolicies overrule `only_if` and `unless`, unless they are the default. */
bool has_management_policies(const KindInfo *kind);

/* What the user adds to the table, as globs of GROUP or GROUP/KIND. */
typedef struct {
    Words holding_data, harmless;
} ResourceTable;

typedef struct {
    DataClass holds;
    const KindInfo *kind;  /* NULL if the table lacks it */
    bool declares_storage; /* a custom resource, whose operator then makes claims */
    bool only_by_storage;  /* nothing else says that it holds data */
    bool is_destroying;    /* it meets `destroyed_if` */
    /* A variable of Flux that is not known decides what its deletion, or an edit, loses. The worse is
     * assumed. */
    bool is_deletion_in_doubt, is_edit_in_doubt;
} Holding;

/* "" for the core group. */
const char *group_of_version(Arena *arena, const char *api_version);
bool is_built_in_group(const char *group);
/* NULL if the table lacks it. An empty group also fits a built-in kind whose manifest names no apiVersion. */
const KindInfo *kind_info(const char *group, const char *kind);
/* The user's word comes first, then the table, and then what the object declares. `object` may be NULL. */
Holding holding_of(const ResourceTable *added, const char *group, const char *kind, const cJSON *object);
/* Whether the user's additions say anything of the kind. */
bool table_names(const ResourceTable *added, const char *group, const char *kind);
/* Whether `protect` refuses some edits of it. `kind` may be NULL. */
bool has_destroying_edit(const KindInfo *kind);
/* Whether it is a custom resource that holds data itself, and not in other objects. */
bool is_custom_data(const KindInfo *kind);
/* Whether all that such an object owns is either counted as its own data, or known to hold none. */
bool lets_dependents_go(const KindInfo *kind);
LossKinds loss_of_class(DataClass holds);
/* "a volume", or "volumes". */
const char *data_class_noun(DataClass holds, bool is_plural);

/* storage.c: whether a custom resource asks its operator for volumes, and for what. NULL where it doesn't
 * say. */
bool declares_storage(const char *kind, const cJSON *spec);
const char *declared_size(const cJSON *spec);
const char *declared_storage_class(const cJSON *spec);
/* NAN for what is no quantity. */
double quantity_in(const char *text);
double quantity_of(const cJSON *node);

/* resource_names.c */
/* For a word after `kubectl delete`, such as "pvc" or "clusters.postgresql.cnpg.io". */
LossKinds loss_of_resource(const ResourceTable *added, const char *word);
/* For a role's rule; either may be "*". */
LossKinds loss_of_permission(const ResourceTable *added, const char *group, const char *resource);
bool is_harmless_group(const char *group);
