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

    /* Only for a change */
    Map stalled; /* the keys of the later owners that have an edit which is refused */
    Objects gone_apps, added_apps;
    SideEffects side_effects;
    Map told; /* those, by their sort and their object */
} Cascade;

void cascade_add(Cascade *cascade, Deletion step);
/* May be called again after more steps were added. */
void cascade_run(Cascade *cascade);
Deletions cascade_finish(Cascade *cascade);

/* Whether the cascade has reached it, and nothing refuses that. */
bool is_deleted(const Cascade *cascade, const Object *object);

/* change.c: of two for one object the graver is kept, and else the first by name. */
void add_side_effect(Cascade *cascade, SideEffect effect);
/* Each of these looks at one object of the earlier revision, and passes over those of other kinds. All but
 * the first need the deletions. */
void add_stall(Cascade *cascade, const Object *live);
void add_unmounted_claims(Cascade *cascade, const Object *workload);
void add_replaced_database(Cascade *cascade, const Object *database);
void add_lost_secret(Cascade *cascade, const Object *live);
void add_drawn_in_place_of_own(Cascade *cascade, const Object *app);
void add_removed_guards(Cascade *cascade, const Object *live);

/* stalls.c */
bool is_stalled(const Cascade *cascade, const Owner *later);
/* What must hold for the later form of an object to reach the cluster, through all its owners. */
Conditions conditions_of_arriving(const Cascade *cascade, const Object *later);

/* successors.c */
/* Or another custom resource that has volumes. */
bool is_database(const Object *object);
void find_gone_and_added_apps(Cascade *cascade);
/* A new owner that is not built, and so may hold what seems to be gone; or NULL. */
const Owner *unseen_owner(const Cascade *cascade);
/* The same workload or database in the later revision, or the new one in its place, or NULL. */
const Object *successor_of(const Cascade *cascade, const Object *app, Conditions *conditions);

/* databases.c: operators name a database's Secrets after it. */
bool reads_secret_of(const Object *workload, const Object *database);

/* secrets.c */
/* Makes each of these steps that takes a drawn Secret from data that stays a loss. */
void note_locked_data(Cascade *cascade, const Steps *steps);

/* deletions.c: higher for surer conditions, and below SURE_RANKS. */
size_t rank_of(Conditions conditions);

/* kustomization.c */
/* Returns false if kustomize-controller leaves the live object when `spec` no longer has it. */
bool is_pruned(const Cascade *cascade, const Owner *spec, const Object *live, Deletion *step);
void add_deletions_by_kustomization(Cascade *cascade, const OwnerChange *change, Conditions conditions);
bool is_forced(const Owner *spec, const Object *live, const Object *wanted);
/* The same owner in the earlier revision, or NULL. */
const Owner *earlier_of(const Cascade *cascade, const Owner *later);
/* What must hold for Flux to apply an object of the later revision. */
Conditions conditions_of_applying(const Cascade *cascade, const Object *later);
/* The same for all that a release or a ResourceSet makes. */
Conditions conditions_of_update(const Cascade *cascade, const OwnerChange *change);

/* edits.c */
void add_deletions_by_edits(Cascade *cascade);

/* copies.c */
bool is_copied(const Cascade *cascade, const Object *maker);
void add_copies_of_deleted_secret(Cascade *cascade, Deletion *step);
/* For two forms of what makes a Secret, or of what copies one. */
void add_copies_of_renamed_secret(Cascade *cascade, const Object *live, const Object *wanted);

/* helm.c */
void add_deletions_of_release(Cascade *cascade, Deletion *release, HelmActions actions);
void add_deletions_by_upgrade(Cascade *cascade, const OwnerChange *change);

/* What must hold for a release to get its later chart and values. */
Conditions conditions_of_upgrade(const Cascade *cascade, const OwnerChange *change);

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

/* cnpg_spec.c: each returns the path of a setting, or NULL. */
const char *cnpg_invalid_setting(const cJSON *spec);
/* One that changes, and whose rules are not known. `path` is that of the two nodes. */
const char *cnpg_unproved_setting(Arena *arena, const cJSON *before, const cJSON *later, const char *path);
