/* The steps that plans are made of. */
#ifndef REMGUARD_PLAN_H
#define REMGUARD_PLAN_H

#include "remguard/advice/advice.h"

/* Where the list has the same command for another object, it only adds the name. */
void plan_add(Plan *plan, Instructions *list, const char *verb, ObjectId id, const char *rest,
              const char *effect);
/* kubectl's arguments for a merge patch. */
const char *patch_arguments(Arena *arena, const char *json);
/* Keeps what manages the object from undoing an edit. */
void plan_hold_edit(Plan *plan, const Managed *object, bool is_deleted);
/* `threat` is what it would do otherwise, as in "put it back". */
void plan_suspend_manager(Plan *plan, const Managed *manager, const char *threat);
void plan_suspend(Plan *plan, ObjectId owner, const char *effect);
void plan_restart(Plan *plan);
void plan_delete_helm_secrets(Plan *plan, const Release *release);

/* unblocking.c: makes the owner leave alone what it was not allowed to delete. */
void plan_keep_refused(Plan *plan, Instructions *list, const LiveObject *owner);

#endif
