/* The version and the feature gates that helm-controller runs with, and the little that matters of
 * kustomize-controller. */
#pragma once

#include "remguard/flux/release.h"

#define CONTROLLER_VERSION(major, minor, patch) ((major)*1000000L + (minor)*1000L + (patch))
/* Stands for the "x" of "2.7.x". */
enum { LATEST_PART = 999 };

typedef enum { GATE_NOT_SHOWN, GATE_OFF, GATE_ON } Gate;

/* A zeroed Controller is the latest, with no gate set. */
typedef struct {
    long version;
    Gate default_to_retry, helm3_defaults;
    long kustomize_version;
    Gate strict_variables;
} Controller;

/* What a controller does only from some version on. traits.c has the versions. */
typedef enum {
    HAS_RETRY_ON_FAILURE,
    TRIMS_HISTORY_OF_RETRIES, /* without which RetryOnFailure lets it grow without end */
    WAITS_FOR_CHILDREN,
    CHANGES_CHART_IN_PLACE,
    HAS_STRICT_KUSTOMIZE_BESIDE_IT, /* in the same release of Flux */
    UNLOCKS_UNINSTALLS,             /* that failed halfway, and then acts again */
    UNINSTALLS_ONLY_ITS_OWN,        /* by the marks of ownership on each live object, as Helm 4.3 does */
    HAS_ONLY_NEW_PATCHES,
    HAS_COMMON_METADATA,
    HAS_HELM_4,
    INSTALLS_AFTER_LAST_UPGRADE,
    POST_RENDERS_HOOKS_ONLY_BY_CHOICE,
    DROPS_NULL_DEFAULTS, /* of a chart, as Helm 4.2 does */
    HAS_POST_RENDER_STRATEGY,
    HEEDS_SSA_IGNORE_IN_PRUNING,
    FAILS_ON_UNSET_VARIABLES,
    TRAIT_COUNT
} Trait;

/* Both are false if the version is not known. */
bool controller_has(const Controller *controller, Trait trait);
bool controller_lacks(const Controller *controller, Trait trait);
/* A sentence if a controller is of a later minor version than traits.c knows; otherwise NULL. */
const char *controller_newer_text(Arena *arena, const Controller *controller);
/* "v1.7.3" */
const char *version_text(Arena *arena, long version);

/* NAME or NAME=BOOL. Gates that change nothing here are accepted. */
bool controller_set_gate(Controller *controller, const char *setting);
/* Learns from a controller's Deployment or a FluxInstance, and passes over any other object. */
void controller_read_object(Controller *controller, const cJSON *object);
/* Adds one of a cluster's Deployments. Of several shards, only what holds for all is kept. Returns whether it
 * is one of helm-controller. */
bool controller_add_shard(Controller *controller, const cJSON *deployment);
void controller_read_instance(Controller *controller, const cJSON *spec);
/* Learns the version and the gates from the values of the charts flux-instance and flux2. */
void controller_read_values(Controller *controller, const cJSON *values);
/* Takes from `other` what is not shown. */
void controller_fill_in(Controller *controller, const Controller *other);
bool controller_is_before(const Controller *controller, long version);
/* GATE_NOT_SHOWN if nothing tells. */
Gate controller_fails_on_unset_variables(const Controller *controller);
/* The spec as this controller reads it. */
Spec controller_spec(const Controller *controller, const Spec *written);
