/* A revision of a git repository, copied into the temporary folder. The repository itself is not changed. */
#pragma once

#include "remguard/programs/git.h"
#include "remguard/repository/checkout.h"

typedef struct {
    const Checkout *checkout;
    const char *name;   /* as the user wrote it */
    const char *commit; /* or a tree; NULL before the first commit */
    const char *folder; /* of the copy */
    Words uncommitted;  /* the files and folders in the copy that git ignores in the work tree */
} Revision;

/* No change brings the files that git ignores, such as a chart's dependencies, so each copy gets `ignored`.
 * NULL if git can't copy the commit. */
Revision *revision_copy(const Git *git, const Checkout *checkout, const char *commit, const Words *ignored);
/* Where a real path of the work tree would be in the copy. A NULL revision is the work tree. */
const char *path_in_copy(Arena *arena, const Revision *revision, const char *real);
/* Where any path of the work tree is in the copy, or NULL if it is not there. Any other path stays. */
const char *revision_path(Arena *arena, const Revision *revision, const char *path);

#define LFS_POINTER_TEXT                                                                                     \
    "is a pointer of Git LFS, and this clone lacks its content; run git lfs pull, and git lfs fetch for "    \
    "the base"
/* The id of the content that a file of Git LFS stands for. NULL for any other file. */
const char *lfs_pointer_in(Arena *arena, const char *path);
