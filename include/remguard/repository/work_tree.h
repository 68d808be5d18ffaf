/* How the files on disk differ from those that git has, and so from those that Flux gets. */
#pragma once

#include "remguard/base/map.h"
#include "remguard/programs/jobs.h"

/* All paths are real. */
typedef struct WorkTree {
    const char *top;
    Map ignored; /* by git; nothing below such a folder is listed */
    Words submodules, empty_submodules;
    Words missing;           /* files that a sparse checkout leaves out */
    Words missing_manifests; /* those of them that may hold Flux's objects, or patches of them */
    const char *failure;     /* why git could not be asked, or NULL */
} WorkTree;

/* It starts no program, and so knows only of submodules. */
WorkTree *work_tree_open(Arena *arena, const char *top);
void work_tree_ask_git(WorkTree *tree, const JobRunner *runner);
/* By its settings, for a run that may not ask git. */
bool work_tree_is_sparse(Arena *arena, const WorkTree *tree);
void work_tree_free(WorkTree *tree);

/* These three take a NULL tree, which lacks nothing. */
bool is_other_repository(const WorkTree *tree, const char *path);
/* Whether git ignores this entry of a folder, or it is a work tree or a clone of its own. */
bool work_tree_leaves_out(const WorkTree *tree, const char *path);
/* The first missing file below the folder that has one of these extensions, or any for NULL. */
const char *work_tree_missing_below(const WorkTree *tree, const char *folder, const char *extensions);
