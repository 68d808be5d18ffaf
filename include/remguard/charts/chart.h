/* What uninstalling a chart would destroy, read from its rendered manifests or from Helm's release Secret. */
#ifndef REMGUARD_CHART_H
#define REMGUARD_CHART_H

#include "remguard/base/map.h"
#include "remguard/flux/release.h"
#include "remguard/input/manifest.h"

/* Kinds of things that don't come back, as bits. */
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

/* When something is deleted, as bits. */
enum {
    AT_UNINSTALL = 1 << 0,
    AT_DELETE_HOOKS = 1 << 1,
    AT_INSTALL_HOOKS = 1 << 2,
    AT_UPGRADE_HOOKS = 1 << 3,
    AT_ROLLBACK_HOOKS = 1 << 4,
    AT_CLEANUP = 1 << 5,       /* of a failed upgrade that added it, which keeps nothing */
    AT_DROP = 1 << 6,          /* by an upgrade or a rollback to a chart that lacks it */
    AT_FIRST_UPGRADE = 1 << 7, /* as the chart renders it only for an install */
};
typedef unsigned Occasions;

typedef struct {
    LossKinds kinds; /* none where it loses nothing, or only the table of custom resources can tell */
    Occasions occasions;
    const char *object;       /* "PersistentVolumeClaim/data", or "volumes, by post-delete hook Job/wipe" */
    const char *text;         /* the same as a sentence, with its ground */
    const char *group, *kind; /* of a custom resource; otherwise NULL */
    bool by_command;          /* of a hook, or by its role */
    bool of_dependents;       /* what goes is not the object but what it owns */
    bool is_unplaced;         /* it lives in a namespace, and names none */
} Loss;

typedef struct {
    Arena memory;
    const char *name;       /* "" if it is not known */
    const char *unreadable; /* why its Secret could not be read, or NULL */
    int64_t version;
    LIST_OF(Loss) losses;    /* LOSS_UNCLEAR for a hook that deletes who knows what */
    Words rights_not_judged; /* of its delete hooks */
    Occasions hooks;         /* at which it runs any */
    const char *cni_daemon_set;
    LIST_OF(Release *) children;
} Chart;

/* What the user adds to the table of custom resources, as globs of GROUP or GROUP/KIND. */
typedef struct {
    Words holding_data, harmless;
} ResourceTable;

typedef struct {
    cJSON *object;
    Place place;
    const char *template; /* "chart/templates/a.yaml", or "" */
} RenderedObject;
typedef LIST_OF(RenderedObject) RenderedObjects;

bool is_hook(const cJSON *object);
bool is_list(const cJSON *object);
/* What helm template prints, less the files of crds/, which Helm never deletes. */
bool rendered_parse(Arena *arena, const char *name, const char *text, RenderedObjects *objects, Error *error);
/* The caller owns the chart, which is NULL on failure. The names of files must outlive it. */
Chart *chart_from_objects(const ResourceTable *added, const RenderedObjects *objects, Error *error);
Chart *chart_from_rendered(const ResourceTable *added, const char *name, const char *text, Error *error);
/* Adds what the same chart renders for an upgrade. That must outlive it, and gives up its new children. */
void chart_add_upgrade(Chart *chart, Chart *as_upgrade);
bool is_helm_secret(const cJSON *object);
/* Never NULL: a Secret that can't be read may belong to a release that nobody asks about. */
Chart *chart_from_secret(const ResourceTable *added, const cJSON *secret, const Place *place);
void chart_free(Chart *chart);

/* "volumes and Secrets" */
const char *loss_names(Arena *arena, LossKinds kinds);
/* For a word after `kubectl delete`, such as "pvc" or "clusters.postgresql.cnpg.io". */
LossKinds loss_of_resource(const ResourceTable *added, const char *word);
/* For a role's rule; either may be "*". */
LossKinds loss_of_permission(const ResourceTable *added, const char *group, const char *resource);
bool is_built_in_group(const char *group);
bool declares_storage(const cJSON *spec);

typedef enum { RESOURCE_NOT_JUDGED, RESOURCE_HARMLESS, RESOURCE_HOLDS_DATA } ResourceClass;
/* The user's word comes first, then what the object declares, and then the built-in table. */
ResourceClass classify_resource(const ResourceTable *added, const char *group, const char *kind,
                                bool declares_storage);
/* The same by a resource's name in lower case, or "*". `group` is "" where a command names none. */
bool is_harmless_resource(const ResourceTable *added, const char *group, const char *resource);

/* What a shell script, or a container's command and args, deletes. */
LossKinds script_deletes(const ResourceTable *added, const char *script);
LossKinds container_deletes(const ResourceTable *added, const cJSON *container);

#endif
