/* Those objects of a cluster that a deletion reaches, fetched as the cascade asks for them. */
#pragma once

#include "remguard/charts/store.h"
#include "remguard/cluster/kinds.h"
#include "remguard/deletion/deletion.h"
#include "remguard/flux/controller.h"

typedef struct {
    ObjectId id; /* with the namespace of its dependent, which a kind may not have */
    const char *uid;
} OwnerReference;

/* What decides whether a volume and a claim can be bound. */
typedef struct {
    const char *phase;
    const char *size; /* that the claim asks for, or that the volume has */
    const char *storage_class, *attributes_class, *volume_mode;
    bool names_its_volume; /* a claim whose own manifest has volumeName */
    Time since;            /* a volume's last change of phase */
} Binding;

typedef struct {
    const Object *object; /* which no inventory holds */
    const char *uid;
    Labels labels;
    LIST_OF(OwnerReference) references;
    Reference helm_release; /* that owns it, by the marks that Helm sets; "" if it has none */
    bool is_terminating;
    bool is_released;       /* a PersistentVolume that has outlived its claim */
    bool is_last_copy;      /* perhaps: such a volume, also once it has been freed for another claim */
    bool has_finished;      /* a pod */
    bool waits_for_pod;     /* a class that binds a claim only once a pod mounts it */
    const Binding *binding; /* NULL unless it is a claim or a volume */
    Words mounted;          /* the names of a pod's claims */
    const cJSON *manifest;  /* only of what applies others, and without values */
    const char *ready_reason;
    ObjectIds refused; /* whose deletion was refused, by this object's conditions */
    ObjectIds inputs;  /* optional values and providers; the name "" stands for any of a kind */
    Release *release;  /* NULL unless the object is a HelmRelease */
} LiveObject;
typedef LIST_OF(const LiveObject *) LiveObjects;

/* A kind that the cluster serves. */
typedef struct {
    const char *group, *version, *kind, *plural;
    Words short_names;
    bool is_namespaced;
    DataClass holds; /* by its kind alone */
    LiveObjects objects;
} ApiResource;
typedef LIST_OF(ApiResource *) ApiResources;

typedef struct Request Request;
typedef enum { LIST_UNASKED, LIST_DUE, LIST_ASKED } ListState;

/* Start with the first two set. */
typedef struct {
    Cluster *cluster;
    const ResourceTable *added;
    Arena arena;
    ApiResources resources;
    Map resources_by_kind;
    Words failed_groups; /* whose kinds the server could not tell */
    LiveObjects objects, asked;
    Map by_key, readers;
    ChartStore charts;
    References due_charts;
    bool is_survey;
    ListState controllers, attempts;
    bool has_running_attempts; /* the Secrets of all were listed */
    Map requests;
    LIST_OF(Request *) due;
    Gaps gaps; /* of the requests that failed */
    Controller controller;
    Words controller_pods; /* kubectl's arguments that select helm-controller's pods, by Deployment */

    Inventory inventory;
    Deletions deletions;
} Live;

/* One object, as kubectl names it. */
typedef struct {
    const char *type_and_name;
    const char *namespace; /* NULL for kubectl's default */
} Operand;
typedef LIST_OF(Operand) Operands;

/* KIND/NAME or KIND/NAMESPACE/NAME. */
bool operand_parse(Arena *arena, const char *word, const char *namespace, Operand *operand, Error *error);

typedef enum { OF_DELETION, OF_TEARDOWN } Question;
/* Fails if one of the operands can't be read. Any later failure is a gap. */
bool live_read(Live *live, const Operands *operands, Question question, Error *error);
void live_free(Live *live);

/* survey.c: all data of a namespace, or of all for NULL, with all that could delete it or backs it up. Fails
 * if the cluster can't be asked at all. Any later failure is a gap. */
bool live_survey(Live *live, const char *namespace, Error *error);
/* Gives `deletions` their backups. Those change no loss, so it returns false, and adds no gap, if they can't
 * be listed. */
bool live_read_backups(Live *live);
/* Whether volumes, or the objects of a backup tool that the cluster has, could not be listed. */
bool live_has_unseen_recovery(Live *live);

/* claims.c: for giving a volume to a claim. Both fail at the first request that does. */
bool live_read_volumes(Live *live, Error *error);
/* These claims, what makes them and what mounts them. Those that exist are then `asked`. */
bool live_read_claims(Live *live, const ObjectIds *claims, Error *error);
/* Whether the inventory of this Flux object, or its stored chart, has the object. */
bool live_still_applies(Live *live, const LiveObject *owner, ObjectId id);

/* Those of a kind that were read. */
LiveObjects live_all(Live *live, const char *group, const char *kind);
/* NULL if the object doesn't exist, or was not read. */
const LiveObject *live_find(Live *live, ObjectId id);
/* Whether the upgrades that follow a restart of helm-controller were seen to lose no other release's data. */
bool live_restart_is_harmless(Live *live, const Release *release);
/* All that could hide a loss: failed requests, the gaps of the steps, and objects of unknown kinds. */
Gaps live_all_gaps(Live *live);
Deletions live_deletions(Live *live, const Inventory *inventory, const Steps *asked);
/* An inventory of all that was read, which the caller frees. */
Inventory live_inventory(Live *live);

/* An object, and the Flux objects above it, which undo edits to it and put it back. */
typedef struct Managed {
    ObjectId id;
    bool is_suspended;
    bool is_skipped; /* an annotation keeps its Kustomization from applying it */
    const struct Managed *manager;
} Managed;

const Managed *live_managed(Live *live, ObjectId id);
/* An object's manager by its labels alone, where no cluster can be asked. */
const Managed *managed_by_labels(Arena *arena, ObjectId id, const Labels *labels);
