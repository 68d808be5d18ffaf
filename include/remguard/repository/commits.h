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
    Map *builds;              /* kustomize's outputs, which revisions share */
    const char *other_branch; /* that a source of this repository follows, or NULL */
    bool is_followed;         /* by some source */
    Words changed_files;
    bool has_changed_files;
} Commits;

Commits commits_open(const JobRunner *runner, const Revision *base, Map *builds);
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
/* The same for a folder of another repository, at a tag, a commit or a branch. */
const char *path_in_other_repository(Commits *commits, const char *name, const char *real,
                                     Checkout *checkout);
/* With the work tree's names in place of those of any copy. */
const char *work_tree_names_restored(const Commits *commits, const char *text);

/* The commit from which Flux packaged a chart of the base: where its version was set, or its release added.
 */
const char *commit_of_package(Commits *commits, const char *chart, const char *release_file);
/* Those before the base on its line, the latest first. */
Words commits_before_base(Commits *commits, size_t most);
/* The values of this trailer in the commits since the base. */
Words commits_trailers(Commits *commits, const char *key);
/* How many commits the revision that the user named has and the change lacks. */
long commits_missed(Commits *commits);
/* The real paths, in the work tree, of all that is not as in the base. */
const Words *commits_changed_files(Commits *commits);
/* Those that the branch moves, and whose work tree is at another commit than it pins. */
Words commits_stale_submodules(Commits *commits);
/* Between a commit and another, or the work tree for NULL. */
bool commits_differ(Commits *commits, const char *real, const char *commit, const char *other);

#endif
