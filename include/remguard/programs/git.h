/* Runs of git that read a repository. They run none of its hooks, and fetch nothing unless the runner may. */
#pragma once

#include "remguard/programs/jobs.h"

typedef struct {
    JobRunner runner;
    const char *root;
    Words environment; /* such as another index than the repository's own */
    Job last;
} Git;

/* `words` are separated by spaces, and `operand` is optional. Returns the first line. A failure gives NULL,
 * and is noted in the runner, so ask in a way that git answers with status 0. */
const char *git_run(Git *git, const char *words, const char *operand);
Words git_lines(Git *git, const char *words, const char *operand);
/* NULL if the repository has no such commit. */
const char *git_commit(Git *git, const char *name);
/* The first parent, or NULL. `commit` may be NULL too. */
const char *git_parent(Git *git, const char *commit);
/* A path as git prints it, which is quoted if it has unusual characters. */
const char *git_path(Arena *arena, const char *printed);
Git git_with(const Git *git, const char *variable, const char *value);
