/* The objects of one cluster that hold data or own others, and who applies each. */
#pragma once

#include "remguard/base/map.h"
#include "remguard/flux/release.h"
#include "remguard/inventory/admission.h"
#include "remguard/inventory/gap.h"
#include "remguard/inventory/kinds.h"

typedef struct Object Object;
typedef struct Owner Owner;
typedef LIST_OF(Object *) Objects;

enum {
    MARK_NOT_PRUNED = 1 << 0,
    MARK_NEVER_APPLIED = 1 << 1, /* so that this mark doesn't reach the live object either */
    MARK_APPLIED_ONCE = 1 << 2,
    MARK_FORCED = 1 << 3,
    MARKS_OF_KUSTOMIZE = MARK_NOT_PRUNED | MARK_NEVER_APPLIED | MARK_APPLIED_ONCE | MARK_FORCED,
    MARK_NO_NAMESPACE = 1 << 4, /* it lives in one, and names none */
    MARK_UNDER_LOOKUP = 1 << 5, /* its chart may leave it out once it exists */
    MARK_RETAINS = 1 << 6,      /* a volume or a class whose data outlives the claim */
    MARK_DEFAULT_CLASS = 1 << 7,
    MARK_CLAIMS_GO_WITH_IT = 1 << 8,
    MARK_CLAIMS_GO_WHEN_SCALED = 1 << 9,
    MARK_OUT_OF_SCOPE = 1 << 10,  /* the folders of -f have no part in it */
    MARK_NO_REPLICAS = 1 << 11,   /* a StatefulSet that leaves their number to the default or to a scaler */
    MARK_CONTENTS_SEEN = 1 << 12, /* a Namespace or a CRD in a cluster, which then loses only those */
    MARK_NOT_PRUNED_BY_OPERATOR = 1 << 13,
    MARK_MAY_BE_DELETED = 1 << 14,   /* in spite of the policies of `protect` */
    MARK_MAY_BE_LOST = 1 << 26,      /* by the annotation remguard/ignore */
    MARK_RELEASED = 1 << 27,         /* a volume that has outlived its claim */
    MARK_OWNS_SNAPSHOTS = 1 << 28,   /* a database whose snapshots go with it */
    MARK_OF_OPERATOR = 1 << 15,      /* a custom resource owns it */
    MARK_KEPT_IN_UPGRADES = 1 << 16, /* by the annotation on the live object */
    MARK_IS_INPUT = 1 << 17,       /* a live owner takes values or inputs from it, and goes on without them */
    MARK_NOT_RECONCILED = 1 << 18, /* never applied, by an annotation that all versions of Flux heed */
    MARK_STOPPED = 1 << 19,        /* a workload with no replicas */
    MARK_LEAVES_ITS_SECRET = 1 << 20, /* a custom resource that makes a Secret, and doesn't own it */
};

/* A place at which a container sees a volume. The paths may be a release's values, and are never printed. */
typedef struct {
    const char *container, *path, *sub_path; /* the paths have no slash at either end */
    const char *volume, *source;             /* its name, and its kind, such as "emptyDir" */
    const char *claim_name;                  /* or that of a claim template; NULL for any other volume */
    Object *claim; /* once the workload is in an inventory; only its id and key if something else makes it */
    bool is_per_replica, is_read_only;
} Mount;
typedef LIST_OF(Mount) Mounts;

typedef struct {
    const char *name, *image; /* that is without its tag, and never printed */
    bool is_init;
} Container;
typedef LIST_OF(Container) Containers;

/* What selectors and backup tools go by. */
typedef struct {
    Labels labels;
    bool is_skipped_by_k8up;
} BackupChoice;

/* One value of a chart's Secret. Neither it nor its digest is ever printed or stored. */
typedef struct {
    const char *name;
    uint64_t digest;
    enum { GIVEN, PERHAPS_DRAWN, DRAWN } origin;
    bool is_found_by_install, is_found_by_upgrade; /* with `lookup`, for as long as the Secret exists */
} SecretKey;
typedef LIST_OF(SecretKey) SecretKeys;

/* An element of one of the `entries` of a kind. It is never printed. */
typedef struct {
    const char *list;
    const char *name;       /* the values of its fields that are texts */
    const cJSON *selectors; /* the others */
} DataEntry;

struct Object {
    ObjectId id;
    const char *key; /* the id as text, with the remote cluster if it is in one */
    const char *remote;
    Place place;
    Holding holding;
    unsigned marks;
    const char *size, *storage_class, *volume; /* each NULL if it names none */
    const cJSON *tree;      /* where two revisions are compared, or in a rendered chart; never of a Secret */
    ObjectId defines;       /* a CRD's group and kind */
    const char *claim_kind; /* a second kind in that group, of a Crossplane definition; or NULL */
    LIST_OF(DataEntry) entries;
    const char
        *destruction;      /* the values of `destroys_anew`, or NULL unless it is destroying; never printed */
    const char *driver;    /* a class's or a volume's, or NULL */
    Words parameters;      /* the values that a class or a volume gives its driver; never printed */
    Words access_modes;    /* a claim's or a volume's */
    ObjectId reserved_for; /* a volume's claimRef; zeroed if it has none */
    Words claim_templates; /* a StatefulSet's */
    int64_t replicas, first_ordinal; /* a StatefulSet's; `replicas` is -1 if it is not known */
    Objects claims;                  /* a StatefulSet's, by ordinal and then by template */
    const char *image;     /* of a workload's first container; NULL unless it is a workload; never printed */
    Containers containers; /* a workload's */
    Mounts mounts;         /* in an inventory, a claim template has one for each replica */
    Words secret_names;    /* that a workload or a database reads */
    const char *made_secret;           /* the name of the Secret that it is, or that it makes; or NULL */
    const char *copied_secret;         /* by `copies_secret` of its kind; or NULL */
    SecretKeys secret_keys;            /* of a Secret in a chart */
    HelmActions deleted_at;            /* in a chart */
    const char *hook_event, *template; /* in a chart; `hook_event` is NULL unless it is a hook */
    Objects dependents;                /* in a cluster: those whose ownerReferences name it */
    Words referenced_owners;           /* in a cluster: the keys that its ownerReferences name */
    const AdmissionPart *admission;
    const struct BackupSign *backup;
    BackupChoice backup_choice;             /* a claim's or a Namespace's */
    LIST_OF(BackupChoice) template_choices; /* one for each of `claim_templates` */
    Time created;                           /* only in a cluster */
    bool is_terminating;
    Owner *owner, *as_owner;
    Object *same_id; /* as another owner applies it */
};

/* The objects that one command of a hook deletes. */
typedef struct {
    LossKinds kinds;
    const char *resource;  /* as kubectl takes it; NULL if the command doesn't show which objects they are */
    const char *namespace; /* NULL for the hook's own, "" for all */
    Requirements selector;
    Words names;      /* none for all that the selector matches */
    bool is_filtered; /* the script may pick only some */
    bool may_be_more;
    bool has_variable;
} HookTarget;
typedef LIST_OF(HookTarget) HookTargets;

/* What a hook deletes by its command, or may delete by its role. */
typedef struct {
    Object *hook;
    LossKinds kinds;
    HelmActions actions;
    const char *role; /* NULL for the command */
    HookTargets targets;
    Objects selected, perhaps_selected; /* in a cluster, where `kinds` then has only what else it deletes */
    bool has_own_account;               /* which is a hook too, and so serves nothing else */
} HookEffect;
typedef LIST_OF(HookEffect) HookEffects;

/* A folder is where builds start. What applies it is not in the repository. */
typedef enum { OWNER_FOLDER, OWNER_KUSTOMIZATION, OWNER_RELEASE, OWNER_RESOURCE_SET } OwnerKind;

/* Which files of a source an owner is built from. It is zeroed if they are not at hand. */
typedef struct {
    const char *folder; /* in the work tree, or the one that --source gives */
    const char *address, *ref;
    const char *unresolved; /* why other files stand in for those of `ref`, or NULL */
    uint64_t additions;     /* a digest of its `include` and `recurseSubmodules`, which are not followed */
} SourceRevision;

/* Constant once its inventory is built. */
struct Owner {
    OwnerKind kind;
    size_t index;       /* among the owners of its inventory */
    Object *self;       /* NULL for a folder */
    const char *remote; /* the cluster that it applies to, by its kubeConfig; "" for its own */
    Objects objects;
    Map by_key;
    Gaps gaps;     /* why those may not be all */
    bool is_built; /* or rendered; otherwise nothing is known of its objects */
    bool is_suspended, prunes, deletes_with_itself, forces;
    bool impersonates; /* a service account of its namespace, without which it deletes nothing */

    /* A Kustomization's, and in part a ResourceSet's */
    const cJSON *manifest;
    const char *source;
    Words depends_on; /* by their keys */
    Words remote_bases;
    bool may_fail_to_build; /* on an unset variable, as newer controllers do */
    bool source_is_suspended;
    Words failures;          /* of its build; a folder has them too */
    bool may_build_for_flux; /* though it fails here, as it needs a download */
    bool may_hide_owners;    /* in what could not be built */

    /* Only where two revisions are compared */
    SourceRevision revision;
    bool is_in_scope;      /* the folders of -f have a part in its build */
    uint64_t files_digest; /* of all that its build reads */
    uint64_t remote_edits; /* of what its build does to the objects of remote bases */
    Words files;           /* that its build reads, by their real paths in the work tree */
    ObjectIds mentions;    /* if it is not built: patterns for all that its objects may refer to */

    /* A release's */
    struct LintRelease *release; /* only for lint */
    const Release *decoded;
    const struct Chart *chart; /* NULL if it is not known */
    HookEffects hooks;
    bool may_be_torn_down;
    bool spares_adopted;
    HelmActions disabled_hooks;
    bool uninstalls_failed_upgrade;
    bool orphans;            /* what its objects own */
    uint64_t upgrade_digest; /* a change of it sets off an upgrade */
    const char *cni;         /* why it is taken for a pod network, or NULL */
};
typedef LIST_OF(Owner *) Owners;

typedef struct {
    Owners owners;
    Map by_key, by_namespace, by_kind, definitions, users, backups;
    const Object *default_class;
    Map secret_makers; /* by the key of the Secret */
    Objects copiers;   /* those with a `copied_secret` */
    Objects stored;    /* claims, and the custom resources that have some */
    Objects volumes;   /* PersistentVolumes */
    Objects admission; /* the policies of `protect`, and their bindings */
} Inventory;

/* object.c */
/* NULL for a built-in object that is no workload, whose deletion loses nothing, and that tells nothing of
 * others. */
Object *object_decode(Arena *arena, const ResourceTable *added, const cJSON *manifest);
/* Never NULL, as any object may own others. */
Object *object_decode_any(Arena *arena, const ResourceTable *added, const cJSON *manifest);
/* For an object of a ResourceSet, whose operator minds other annotations than kustomize-controller. */
void object_read_operator_marks(Object *object, const cJSON *manifest);
/* Whether object_decode could keep an object of this kind, so that most manifests need not be parsed. */
bool kind_may_matter(const char *group, const char *kind);
const char *object_key(Arena *arena, const char *remote, ObjectId id);
/* KIND/NAMESPACE/NAME, or KIND/NAME if it has no namespace. */
const char *object_text(Arena *arena, ObjectId id);
bool is_same_id(ObjectId a, ObjectId b);
/* From the id of an entry in a Flux inventory. The name is NULL if that is none. */
ObjectId inventory_entry_id(Arena *arena, const char *entry);
ObjectId manifest_id(Arena *arena, const cJSON *manifest);

/* inventory.c */
Owner *inventory_add_owner(Arena *arena, Inventory *inventory, OwnerKind kind, Object *self);
/* Sets its key and its owner. With a NULL inventory, only the owner knows of it. */
void inventory_add(Arena *arena, Inventory *inventory, Owner *owner, Object *object);
/* The Secret of this key, or the custom resource that makes it; or NULL. */
const Object *inventory_secret_maker(const Inventory *inventory, const char *key);
Object *owner_find(const Owner *owner, const char *key);
Object *inventory_find(const Inventory *inventory, const char *key);
/* The objects in a Namespace, or of the kind that a CRD defines. */
Objects inventory_contents(Arena *arena, const Inventory *inventory, const Object *container);
/* The CRD of a custom resource, or NULL. */
const Object *inventory_definition(Arena *arena, const Inventory *inventory, const Object *object);
/* The claims that a StatefulSet has for its present replicas. */
Words claim_names(Arena *arena, const Object *set);
Words claim_names_of_template(Arena *arena, const Object *set, const char *template);
/* A claim that no manifest shows, in the namespace of this workload. */
Object *claim_beside(Arena *arena, const Object *workload, const char *name);
/* The key of the Secret of this name, in the object's namespace. */
const char *secret_key_beside(Arena *arena, const Object *object, const char *name);
/* The workloads that mount the claim of this key, or the workloads and databases that read the Secret. */
Objects inventory_users_of(const Inventory *inventory, const char *key);
bool inventory_has_kustomization(const Inventory *inventory);
void inventory_free(Inventory *inventory);

/* Whether it is a Secret with a value that its chart may draw at random. */
static inline bool is_drawn(const Object *object)
{
    return ANY(key, object->secret_keys, key->origin);
}

/* Whether an install draws a value even though the Secret exists. */
static inline bool is_drawn_anew(const Object *secret)
{
    return ANY(key, secret->secret_keys, key->origin && !key->is_found_by_install);
}

/* workloads.c */
bool is_workload_kind(const char *group, const char *kind);
/* Sets the fields of a workload, which may be a custom resource. Any other object is left as it is. */
void workload_read(Arena *arena, Object *object, const cJSON *manifest);
bool mounts_a_claim(const Object *workload);
/* The claims and subPaths of its mounts that a variable of Flux decides, as one text. It is never printed. */
const char *mounts_with_variables(Arena *arena, const Object *workload);
/* Its mounts, each with its `claim`. */
Mounts mounts_with_claims(Arena *arena, const Object *workload);

/* volumes.c */
/* The claims in which a custom resource keeps its data, where a cluster shows them. */
Objects owned_claims(Arena *arena, const Object *object);
/* The volume or the class that decides whether its data outlives it. Its name is NULL if it names none. */
ObjectId backing_of(const Object *object);
/* Whether its volume or its class says that the data outlives it. `later` is NULL unless there is a change.
 */
bool inventory_retains(Arena *arena, const Inventory *inventory, const Inventory *later,
                       const Object *object);
/* That volume or class, also where the claim doesn't name it. NULL if the inventory lacks it. */
const Object *inventory_backing(Arena *arena, const Inventory *inventory, const Object *object);
bool is_a_class(const Object *backing);
/* NULL unless it is a storage driver's object, or the CRD of such. */
const KindInfo *storage_kind_of(const Object *object);
/* The claims and databases whose volumes live on a storage driver's object, or on those of its CRD. */
Objects inventory_stored_on(Arena *arena, const Inventory *inventory, const Object *storage);

/* admission.c: the policies of `protect` that are bound to its namespace. */
AdmissionParts policies_covering(Arena *arena, const Inventory *inventory, const Object *object);

/* owner.c */
void owner_read_resource_set(Owner *owner, const cJSON *manifest);
void owner_read_kustomization(Arena *arena, Owner *owner, const cJSON *manifest);
/* Which cluster a Kustomization or a release of this spec applies to. */
const char *remote_of(Arena *arena, const Object *self, const cJSON *spec);
