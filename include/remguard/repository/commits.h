/* The commits that Flux may have in place of the two that are compared. */
#ifndef REMGUARD_COMMITS_H
#define REMGUARD_COMMITS_H

#include "remguard/repository/revision.h"

typedef struct {
    const JobRunner *runner;
    const Revision *base;
    const char *branch; /* that the change is for; NULL if that can't be told */
    LIST_OF(const Revision *) copies;
    Map by_name;
    Map builds; /* kustomize's outputs, which revisions share */
} Commits;

Commits commits_open(const JobRunner *runner, const Revision *base);
void commits_free(Commits *commits);

/* Each is NULL if the clone has none. */
const char *commit_named(Commits *commits, const char *name);
const char *commit_of_version(Commits *commits, const char *version);
/* The tip of a branch that the change is known not to be for. */
const char *commit_of_other_branch(Commits *commits, const char *branch);

/* Where a real path of any copy is in the work tree. */
const char *path_in_work_tree(const Commits *commits, const char *real);
/* The same path in a copy of this commit, which `checkout` may then read. NULL if git can't make one. */
const char *path_at_commit(Commits *commits, const char *commit, const char *real, Checkout *checkout);
/* With the work tree's names in place of those of any copy. */
const char *work_tree_names_restored(const Commits *commits, const char *text);

/* The commit from which Flux packaged a chart of the base: where its version was set, or its release added.
 */
const char *commit_of_package(Commits *commits, const char *chart, const char *release_file);
/* Between a commit and another, or the work tree for NULL. */
bool commits_differ(Commits *commits, const char *real, const char *commit, const char *other);

#endif
