/* Lets the planning of fixes run lint again, as often as it needs. */
#include "lint_run.h"

typedef struct {
    Run *run;
    Lint *lint;
} Relint;

static Linted linted(const Loaded *inputs, const LintFindings *found)
{
    return (Linted){&inputs->set, found, inputs->repositories.digest};
}

static Linted lint_again(void *context)
{
    const Relint *relint = context;
    Lint *lint = relint->lint;
    if (lint->edited)
        loaded_free(lint->edited);
    else
        lint->edited = ARENA_NEW(relint->run->arena, Loaded, 1);
    *lint->edited = (Loaded){0};
    bool ok = lint_read_and_find(relint->run, lint, lint->edited, &lint->left) &&
              !lint->edited->repositories.failures.count;
    return ok ? linted(lint->edited, &lint->left) : (Linted){0};
}

void lint_plan_fixes(Run *run, Lint *lint)
{
    Arena *arena = run->arena;
    const char *mode = argument(run->arguments, OPTION_FIX);
    Relint relint = {run, lint};
    lint->fixing = (Fixing){.arena = arena,
                            .trees = editable_trees(run),
                            .keeps_rollbacks = mode && equal(mode, "keep-rollback"),
                            .before = linted(&lint->inputs, &lint->found),
                            .relint = {lint_again, &relint}};
    fixing_plan(&lint->fixing);
    lint->fixing.relint.context = NULL;
}
