/* Runs of git that read a repository. They run none of its hooks, and fetch nothing unless the runner may. */
#ifndef REMGUARD_GIT_H
#define REMGUARD_GIT_H

#include "remguard/programs/jobs.h"

typedef struct {
    const JobRunner *runner;
    const char *root, *index; /* without an index, it reads the repository's own */
    bool is_submodule;
    Job last;
} Git;

/* `words` are separated by spaces, and `operand` is optional. Returns the first line, or NULL on failure. */
const char *git_run(Git *git, const char *words, const char *operand);
/* None if it fails. */
Words git_lines(Git *git, const char *words);

#endif
