/* What uninstalling a chart would destroy, read from its rendered manifests or from Helm's release Secret. */
#ifndef REMGUARD_CHART_H
#define REMGUARD_CHART_H

#include "remguard/manifest.h"
#include "remguard/map.h"
#include "remguard/release.h"

enum { INFLATED_RELEASE_LIMIT = 32 << 20 };

/* Kinds of things that don't come back, as bits. */
enum {
    LOSS_VOLUMES = 1 << 0,
    LOSS_CRDS = 1 << 1,
    LOSS_NAMESPACES = 1 << 2,
    LOSS_RELEASES = 1 << 3,
    LOSS_CUSTOM_RESOURCES = 1 << 4,
    LOSS_SECRETS = 1 << 5,
    LOSS_ANYTHING = (1 << 6) - 1,
    LOSS_UNCLEAR = 1 << 6, /* a deletion whose object can't be told */
};
typedef unsigned LossKinds;

typedef struct {
    LossKinds kinds;
    const char *text;
    bool by_hook;
} Loss;

typedef struct {
    Arena memory;
    const char *name;       /* "" unless it came from a Secret */
    const char *unreadable; /* why its Secret could not be read, or NULL */
    int64_t version;
    LIST_OF(Loss) losses; /* LOSS_UNCLEAR for a hook that deletes who knows what */
    Words not_judged;
    const char *cni_daemon_set;
    LIST_OF(Release *) children;
} Chart;

typedef struct {
    cJSON *object;
    Place place;
    const char *template; /* "chart/templates/a.yaml", or "" */
} RenderedObject;
typedef LIST_OF(RenderedObject) RenderedObjects;

/* What helm template prints, less the files of crds/, which Helm never deletes. */
bool rendered_parse(Arena *arena, const char *name, const char *text, RenderedObjects *objects, Error *error);
/* The caller owns the chart, which is NULL on failure. The names of files must outlive it. */
Chart *chart_from_objects(const RenderedObjects *objects, Error *error);
Chart *chart_from_rendered(const char *name, const char *text, Error *error);
bool is_helm_secret(const cJSON *object);
/* Never NULL: a Secret that can't be read may belong to a release that nobody asks about. */
Chart *chart_from_secret(const cJSON *secret, const Place *place);
void chart_free(Chart *chart);

/* The name under which Helm stores the release. */
const char *helm_release_name(Arena *arena, const Release *release);

/* "volumes and Secrets" */
const char *loss_names(Arena *arena, LossKinds kinds);
/* For a word after `kubectl delete`, such as "pvc" or "clusters.postgresql.cnpg.io". */
LossKinds loss_of_resource(const char *word);
/* For a role's rule; either may be "*". */
LossKinds loss_of_permission(const char *group, const char *resource);
bool is_built_in_group(const char *group);

/* What a shell script, or a container's command and args, deletes. */
LossKinds script_deletes(const char *script);
LossKinds container_deletes(const cJSON *container);

#endif
