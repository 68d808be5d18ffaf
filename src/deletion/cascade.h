#pragma once

#include "remguard/deletion/deletion.h"

/* Ranks order sets of conditions by their level, and then by their size. Steps that a refusal spares take the
 * lower half of the work list. */
enum { RANKS_IN_A_LEVEL = 4, SURE_RANKS = (CERTAIN + 1) * RANKS_IN_A_LEVEL, RANK_COUNT = 2 * SURE_RANKS };

/* A work list. It visits an object once, by its surest cause. */
typedef struct {
    Arena *arena;
    const Inventory *before, *after; /* `after` is NULL unless it is a change */
    const OwnerChanges *changes;     /* with `after` */
    const Map *elsewhere;
    HelmActions first_actions; /* of a release that is DELETED_AS_ASKED */
    Steps due[RANK_COUNT];
    size_t next[RANK_COUNT];
    Map visited;
    Steps firsts;
} Cascade;

void cascade_add(Cascade *cascade, Deletion step);
/* May be called again after more steps were added. */
void cascade_run(Cascade *cascade);
Deletions cascade_finish(Cascade *cascade);

/* deletions.c: higher for surer conditions, and below SURE_RANKS. */
size_t rank_of(Conditions conditions);

/* kustomization.c */
/* Returns false if kustomize-controller leaves the live object when `spec` no longer has it. */
bool is_pruned(const Cascade *cascade, const Owner *spec, const Object *live, Deletion *step);
void add_deletions_by_kustomization(Cascade *cascade, const OwnerChange *change, Conditions conditions);
/* The same owner in the earlier revision, or NULL. */
const Owner *earlier_of(const Cascade *cascade, const Owner *later);
/* What must hold for Flux to apply an object of the later revision. */
Conditions conditions_of_applying(const Cascade *cascade, const Object *later);
/* The same for all that a release or a ResourceSet makes. */
Conditions conditions_of_update(const Cascade *cascade, const OwnerChange *change);

/* edits.c */
void add_deletions_by_edits(Cascade *cascade);

/* helm.c */
void add_deletions_of_release(Cascade *cascade, Deletion *release, HelmActions actions);
void add_deletions_by_upgrade(Cascade *cascade, const OwnerChange *change);

/* refusals.c */
bool is_refused(const Cascade *cascade, const Deletion *step);

/* force.c */
typedef struct {
    const char *field; /* NULL if the API server takes the change */
    bool is_sure;
    bool is_by_webhook; /* by a rule that is known, of a webhook that no repository shows */
} InvalidEdit;
InvalidEdit invalid_edit(const Cascade *cascade, const Object *live, const Object *wanted);

/* webhooks.c: for a custom resource whose spec changes. */
InvalidEdit invalid_by_webhook(const Cascade *cascade, const Object *live, const Object *wanted);
