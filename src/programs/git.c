#include "remguard/programs/git.h"

const char *git_run(Git *git, const char *words, const char *operand)
{
    Arena *arena = git->runner->arena;
    Job *job = &git->last;
    *job = (Job){
        .argv = words_split(
            arena,
            arena_format(arena,
                         "git -C . -c core.hooksPath=/dev/null -c core.fsmonitor=false "
                         "-c core.splitIndex=false -c core.sparseCheckout=false -c core.quotePath=false %s",
                         words),
            " "),
        .environment = words_split(arena, "GIT_TERMINAL_PROMPT=0 GIT_LFS_SKIP_SMUDGE=1", " ")};
    job->argv.items[2] = git->root;
    if (operand)
        PUSH_IN(arena, job->argv, operand);
    if (git->index)
        PUSH_IN(arena, job->environment, arena_format(arena, "GIT_INDEX_FILE=%s", git->index));
    /* In a hook, this may name the outer repository. */
    if (git->is_submodule)
        PUSH_IN(arena, job->environment, "GIT_DIR=.git");
    /* A partial clone would fetch what it lacks. */
    if (!git->runner->may_fetch)
        PUSH_IN(arena, job->environment, "GIT_ALLOW_PROTOCOL=none");
    job_run(git->runner, job, "asking git");
    return job->output ? arena_slice(arena, job->output, strcspn(job->output, "\n")) : NULL;
}

Words git_lines(Git *git, const char *words)
{
    return words_split(git->runner->arena, git_run(git, words, NULL) ? git->last.output : "", "\n");
}
