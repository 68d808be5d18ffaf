#include "remguard/programs/git.h"

const char *git_run(Git *git, const char *words, const char *operand)
{
    Arena *arena = git->runner.arena;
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
    PUSH_ALL_IN(arena, job->environment, git->environment);
    /* A partial clone would fetch what it lacks. */
    if (!git->runner.may_fetch)
        PUSH_IN(arena, job->environment, "GIT_ALLOW_PROTOCOL=none");
    job_run(&git->runner, job, "asking git");
    if (job->failure)
        runner_note_failure(&git->runner, job);
    return job->output ? arena_slice(arena, job->output, strcspn(job->output, "\n")) : NULL;
}

Words git_lines(Git *git, const char *words, const char *operand)
{
    return words_split(git->runner.arena, git_run(git, words, operand) ? git->last.output : "", "\n");
}

const char *git_commit(Git *git, const char *name)
{
    const char *commit = git_run(git, "rev-list --ignore-missing --no-walk -n 1 --end-of-options",
                                 arena_format(git->runner.arena, "%s^{commit}", name));
    return commit && *commit ? commit : NULL;
}

const char *git_parent(Git *git, const char *commit)
{
    return commit ? git_commit(git, arena_format(git->runner.arena, "%s^", commit)) : NULL;
}

const char *git_path(Arena *arena, const char *printed)
{
    const cJSON *quoted = *printed == '"' ? cJSON_Parse(printed) : NULL;
    return quoted ? arena_text(arena, quoted->valuestring) : printed;
}

Git git_with(const Git *git, const char *variable, const char *value)
{
    Arena *arena = git->runner.arena;
    Git other = {.runner = git->runner, .root = git->root};
    PUSH_ALL_IN(arena, other.environment, git->environment);
    PUSH_FORMAT(arena, other.environment, "%s=%s", variable, value);
    return other;
}
