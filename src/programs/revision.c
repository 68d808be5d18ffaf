#include "remguard/revision.h"

#include "remguard/escape.h"
#include "remguard/scratch.h"

typedef struct {
    const JobRunner *runner;
    const char *root, *index;
    Job last;
} Git;

/* `words` are separated by spaces, and `operand` is optional. Returns the first line, or NULL on failure. */
static const char *run_git(Git *git, const char *words, const char *operand)
{
    Arena *arena = git->runner->memory;
    Job *job = &git->last;
    *job =
        (Job){.argv = words_split(arena,
                                  arena_format(arena,
                                               "git -C . -c core.hooksPath=/dev/null -c core.fsmonitor=false "
                                               "-c core.splitIndex=false -c core.sparseCheckout=false %s",
                                               words),
                                  " "),
              .environment = words_split(arena, "GIT_TERMINAL_PROMPT=0 GIT_LFS_SKIP_SMUDGE=1", " ")};
    job->argv.items[2] = git->root;
    if (operand)
        PUSH_IN(arena, job->argv, operand);
    PUSH_IN(arena, job->environment, arena_format(arena, "GIT_INDEX_FILE=%s", git->index));
    /* A partial clone would fetch what it lacks. */
    if (!git->runner->may_fetch)
        PUSH_IN(arena, job->environment, "GIT_ALLOW_PROTOCOL=none");
    jobs_run(git->runner, &(Jobs){&job, 1, 0}, 1, "reading the earlier revision");
    return job->output ? arena_slice(arena, job->output, strcspn(job->output, "\n")) : NULL;
}

static bool fail_as_git_did(const Git *git, const char *name, Error *error)
{
    const char *said = git->last.failure;
    return FAIL(error, "--base %s: %.*s", name, (int)strcspn(said, "\n"), said);
}

static const char *shared_commit(Git *git, const char *name, Error *error)
{
    Arena *arena = git->runner->memory;
    const char *shallow = run_git(git, "rev-parse --is-shallow-repository", NULL);
    if (!shallow)
        return fail_as_git_did(git, name, error), NULL;
    const char *commit =
        run_git(git, "rev-parse --verify --quiet --end-of-options", arena_format(arena, "%s^{commit}", name));
    const char *shared = commit ? run_git(git, "merge-base HEAD", commit) : NULL;
    const char *branch = quote_for_shell(arena, after(name, "origin/") ? after(name, "origin/") : name);
    if (!shared && equal(shallow, "true"))
        error_set(
            error, NULL,
            "--base %s: this clone is shallow and doesn't reach back to it; run git fetch --unshallow origin "
            "'+refs/heads/*:refs/remotes/origin/*', or check out with fetch-depth: 0",
            name);
    else if (!commit)
        error_set(error, NULL,
                  "--base %s: git knows no such revision; git branch --all lists the branches, and git fetch "
                  "origin %s brings one",
                  name, branch);
    else
        return shared ? shared : commit;
    return NULL;
}

bool revision_copy(Revision *revision, const JobRunner *runner, const Checkout *checkout, const char *name,
                   Error *error)
{
    Arena *arena = runner->memory;
    if (!checkout->git_root)
        return FAIL(error, "--base needs a git repository, and %s is in none", checkout->given);
    Git git = {.runner = runner, .root = checkout->git_root, .index = scratch_path(arena, "index")};
    *revision = (Revision){checkout, scratch_folder(arena, "revision")};
    const char *commit = shared_commit(&git, name, error);
    if (!commit)
        return false;
    /* Unlike git archive, this minds no export-ignore. */
    if (!run_git(&git, "read-tree", commit) ||
        !run_git(&git, "checkout-index --all", arena_format(arena, "--prefix=%s/", revision->folder)))
        return fail_as_git_did(&git, name, error);
    /* It marks the top of a repository. */
    scratch_write(path_join(arena, revision->folder, ".git"), "");
    return true;
}

const char *revision_path(Arena *arena, const Revision *revision, const char *path)
{
    const char *real = path_real(arena, path),
               *below = real ? path_below(real, revision->checkout->git_root) : NULL;
    const char *copy = below ? path_join(arena, revision->folder, below) : path;
    return path_real(arena, copy) ? copy : NULL;
}

const char *revision_names_restored(Arena *arena, const Revision *revision, const char *text)
{
    Buffer restored = {0};
    for (const char *found = NULL; (found = strstr(text, revision->folder));) {
        const char *rest = found + strlen(revision->folder);
        size_t length = found == text && !strchr(rest, ':') ? strlen(rest) : strcspn(rest, ": ");
        const char *real = arena_format(arena, "%s%.*s", revision->checkout->git_root, (int)length, rest);
        buffer_format(&restored, "%.*s%s", (int)(found - text), text,
                      checkout_name(arena, revision->checkout, real));
        text = rest + length;
    }
    buffer_format(&restored, "%s", text);
    return buffer_finish(&restored, arena);
}
