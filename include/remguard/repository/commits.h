/* The two revisions that are compared, and the commits that Flux may have in their place. */
#pragma once

#include "remguard/repository/revision.h"

typedef struct {
    const char *name;     /* of --base */
    bool is_replaced;     /* by the change, as in a forced push; otherwise the change is merged into it */
    bool takes_index;     /* for the change, in place of the work tree */
    bool keeps_work_tree; /* as the later revision, so that it can be edited; the base is then the fork point
                           */
} BaseChoice;

/* All paths are real, and in the work tree. */
typedef struct Commits {
    Git git;
    const Revision *base;
    const Revision *merged;   /* what the merge would give; NULL if the work tree is that */
    bool work_tree_stands_in; /* for such a revision, as `keeps_work_tree` asks */
    const char *branch;       /* that the change is for; NULL if that can't be told */
    bool is_older;            /* than the base that the user named */
    long missed;              /* how many commits the base has and the change lacks */
    Words changed_files;
    Words conflicts; /* changed files that git can't merge, and which are as the change has them */
    Words ignored;   /* the manifests and charts that git ignores, from the top of the repository */
    LIST_OF(const Revision *) copies;
    Map *builds;              /* what git, kustomize and helm have answered, which all revisions share */
    const char *other_branch; /* that a source of this repository follows, or NULL */
    bool is_followed;         /* by some source */
} Commits;

/* compared_commits.c */
bool commits_open(Commits *commits, const JobRunner *runner, const Checkout *checkout, BaseChoice choice,
                  Error *error);
/* The same later revision, with an older commit for its base. NULL if git can't copy that. */
Commits *commits_at_older(const Commits *commits, const char *commit);

/* What a source's `ref` asks for. One of the three is set. */
typedef struct {
    const char *pin, *range, *branch;
    bool is_default; /* the source names nothing */
} Ref;
/* In the repository at `root`. A range gives its highest tag. NULL if the clone has none. */
const char *commit_of_ref(Commits *commits, const char *root, Ref ref);

/* Where a real path of any copy is in the work tree. */
const char *path_in_work_tree(const Commits *commits, const char *real);
/* Whether a real path of any copy is there only because git ignores it in the work tree. */
bool commits_ignore(const Commits *commits, const char *real);
/* The same path in a copy of this commit, which `checkout` may then read. NULL if git can't make one. */
const char *path_at_commit(Commits *commits, const char *commit, const char *real, Checkout *checkout);

/* The commit from which Flux packaged a chart of the base: where its version was set, or its release added.
 */
const char *commit_of_package(Commits *commits, const char *chart, const char *release_file);
/* The base and the commits before it on its line, the latest first. With `files`, only those that touch one.
 */
Words commits_up_to_base(Commits *commits, size_t most, const Words *files);
/* The latest of those that adds or removes a line which fits the regular expression, or NULL. */
const char *last_commit_with_line(Commits *commits, const char *pattern, const Words *files);
/* Whether a shallow clone lacks what came before this commit. */
bool is_history_cut_at(Commits *commits, const char *commit);
/* The submodules that the branch moves, and whose work tree is at another commit than the branch pins. */
Words commits_stale_submodules(Commits *commits);
/* Whether a file or a folder differs between two commits, or between the two revisions for NULL. */
bool commits_differ(Commits *commits, const char *real, const char *commit, const char *other);
