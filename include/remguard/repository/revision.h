/* An earlier revision of a git repository, in the temporary folder. The work tree and the index stay as they
 * are. */
#ifndef REMGUARD_REVISION_H
#define REMGUARD_REVISION_H

#include "remguard/programs/jobs.h"
#include "remguard/repository/checkout.h"

typedef struct {
    const Checkout *checkout;
    const char *name;   /* as the user wrote it */
    const char *commit; /* NULL before the first */
    const char *folder; /* of the copy */
    Words uncommitted;  /* the files and folders in it that git ignores in the work tree */
} Revision;

/* Copies the last commit that `name` and HEAD share, since a merge applies only what came after that. */
bool revision_copy(Revision *revision, const JobRunner *runner, const Checkout *checkout, const char *name,
                   Error *error);
/* NULL if git can't copy it. */
Revision *revision_of_commit(const JobRunner *runner, const Checkout *checkout, const char *commit);
/* Where a path of the work tree is in the copy, or NULL if it is not there. Any other path stays. */
const char *revision_path(Arena *arena, const Revision *revision, const char *path);
/* With the work tree's names in place of those of the copy. */
const char *revision_names_restored(Arena *arena, const Revision *revision, const char *text);

#endif
