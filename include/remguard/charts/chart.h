/* What uninstalling a chart would destroy, read from its rendered manifests or from Helm's release Secret. */
#pragma once

#include "remguard/inventory/inventory.h"

/* Several releases may share a chart, so its objects have no owner, and only the namespace that they name. */
typedef struct Chart {
    Arena arena;
    const char *name;       /* "" if it is not known */
    const char *unreadable; /* why its Secret could not be read, or NULL */
    int64_t version;
    const char *status; /* of that version, as in "deployed"; only from a Secret */
    Objects objects;    /* without the child releases */
    HookEffects effects;
    ObjectIds uninstalled; /* all that an uninstall deletes; only from a Secret */
    Gaps gaps;
    Words doubted_files;       /* the templates whose data depends on something unknown */
    Words files_telling_nulls; /* those whose data depends on whether Helm drops null defaults */
    HelmActions hooks;         /* the actions at which the chart runs a hook */
    const char *cni_daemon_set;
    LIST_OF(Release *) children;
} Chart;
typedef LIST_OF(Chart *) Charts;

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
/* Adds what the chart renders for an upgrade. `as_upgrade` must outlive `chart`, and gives up its new
 * children. */
void chart_add_upgrade(Chart *chart, Chart *as_upgrade);
bool is_helm_secret(const cJSON *object);
/* NAMESPACE/NAME of the Helm release that the Secret stores. NULL if the Secret's name has another form. */
const char *helm_secret_release(Arena *arena, const cJSON *secret, int64_t *version);
/* Never NULL: a Secret that can't be read may belong to a release that nobody asks about. */
Chart *chart_from_secret(const ResourceTable *added, const cJSON *secret, const Place *place);
void chart_free(Chart *chart);

/* secrets.c: the values that could lock data. One that stands in the text `given` is not drawn. */
SecretKeys secret_keys_of(Arena *arena, const cJSON *secret, const char *given);

/* owner.c */
/* Sets the owner's policy from a release, and its gaps from the chart, which may be NULL. The caller adds the
 * objects. */
void owner_set_release(Arena *arena, Owner *owner, const Release *release, const Spec *spec,
                       const Chart *chart);
/* Does nothing if the gap has no detail. */
void owner_add_gap(Arena *arena, Owner *owner, Gap gap);
/* Adds a copy of a chart's hook, with this id. The result lasts until the next call. */
HookEffect *owner_add_hook(Arena *arena, Owner *owner, const HookEffect *in_chart, ObjectId id);

/* What a shell script, or a container's command and args, deletes. */
typedef struct {
    LossKinds kinds;
    HookTargets targets;
} Deleted;
/* Whether the target's kind holds no data, and so matters only for what its objects own. */
bool is_only_an_owner(const HookTarget *target);
void script_deletes(Arena *arena, const ResourceTable *added, const char *script, Deleted *deleted);
void container_deletes(Arena *arena, const ResourceTable *added, const cJSON *container, Deleted *deleted);
