#ifndef REMGUARD_CASCADE_H
#define REMGUARD_CASCADE_H

#include "remguard/deletion/deletion.h"

/* The certainties of what a refusal spares, and above them those of all else. */
enum { RANK_COUNT = 2 * CERTAINTY_COUNT };

/* A work list. It visits an object once, by its surest cause. */
typedef struct {
    Arena *arena;
    const Inventory *before, *after; /* `after` is NULL unless it is a change */
    const Map *elsewhere;
    HelmActions first_actions; /* of a release that is DELETED_AS_ASKED */
    Steps due[RANK_COUNT];
    size_t next[RANK_COUNT];
    Map visited;
    Steps firsts;
} Cascade;

void cascade_add(Cascade *cascade, Deletion step);
/* It may be run again after more was added. */
void cascade_run(Cascade *cascade);
Deletions cascade_finish(Cascade *cascade);

/* kustomization.c */
/* Returns false if kustomize-controller leaves the live object when `spec` no longer has it. */
bool is_pruned(const Cascade *cascade, const Owner *spec, const Object *live, Deletion *step);
void add_deletions_by_kustomization(Cascade *cascade, const Owner *earlier, Certainty at_most);
/* How sure it is that an object of the later revision is applied. */
Certainty certainty_of_applying(const Cascade *cascade, const Object *later);

/* helm.c */
void add_deletions_of_release(Cascade *cascade, Deletion *release, HelmActions actions);
void add_deletions_by_upgrade(Cascade *cascade, const Owner *earlier);

/* refusals.c */
bool is_refused(const Cascade *cascade, const Deletion *step);

/* force.c */
typedef struct {
    const char *field; /* NULL if the API server takes the change */
    bool is_sure;
} InvalidEdit;
InvalidEdit invalid_edit(const Cascade *cascade, const Object *live, const Object *wanted);

#endif
