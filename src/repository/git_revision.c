#include "remguard/repository/revision.h"

#include <sys/stat.h>

#include "remguard/base/escape.h"
#include "remguard/programs/git.h"
#include "remguard/programs/scratch.h"

static bool fail_as_git_did(const Git *git, const char *name, Error *error)
{
    const char *said = git->last.failure;
    return FAIL(error, "--base %s: %.*s", name, (int)strcspn(said, "\n"), said);
}

static const char *shared_commit(Git *git, const char *name, Error *error)
{
    Arena *arena = git->runner->arena;
    const char *shallow = git_run(git, "rev-parse --is-shallow-repository", NULL);
    if (!shallow)
        return fail_as_git_did(git, name, error), NULL;
    const char *commit =
        git_run(git, "rev-parse --verify --quiet --end-of-options", arena_format(arena, "%s^{commit}", name));
    const char *shared = commit ? git_run(git, "merge-base HEAD", commit) : NULL;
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

/* The revision may have a link on the way there, which leads anywhere. */
static bool stays_inside(Arena *arena, const char *path, const char *folder)
{
    const char *real = path_real(arena, path);
    return real ? path_below(real, folder) != NULL : stays_inside(arena, path_folder(arena, path), folder);
}

static bool copy_commit(Git *git, const char *commit, const char *folder)
{
    Arena *arena = git->runner->arena;
    /* Unlike git archive, this minds no export-ignore. */
    if (!git_run(git, "read-tree", commit) || !git_run(git, "-c checkout.workers=0 checkout-index --all",
                                                       arena_format(arena, "--prefix=%s/", folder)))
        return false;
    /* It marks the top of a repository. */
    scratch_write(path_join(arena, folder, ".git"), "");
    if (!path_is_file(path_join(arena, folder, ".gitmodules")))
        return true;
    Words entries = git_lines(git, "ls-files --stage");
    EACH (entry, entries) {
        const char *pinned = after(*entry, "160000 "), *name = strchr(*entry, '\t');
        if (!pinned || !name)
            continue;
        Git inner = {.runner = git->runner,
                     .root = path_join(arena, git->root, name + 1),
                     .index = scratch_path(arena, "index"),
                     .is_submodule = true};
        const char *copy = path_join(arena, folder, name + 1);
        /* One that is not checked out, or lacks that commit, stays empty. */
        if (stays_inside(arena, copy, folder))
            copy_commit(&inner, arena_slice(arena, pinned, strcspn(pinned, " ")), copy);
    }
    return true;
}

/* The highest on the way to a file that is not there yet. */
static const char *first_absent(Arena *arena, const char *path)
{
    const char *folder = path_folder(arena, path);
    return path_is_directory(folder) ? path : first_absent(arena, folder);
}

/* No change brought what git ignores, such as a chart's dependencies, so both revisions have it. */
static void copy_ignored_files(const JobRunner *runner, Revision *revision)
{
    Arena *arena = runner->arena;
    Git git = {.runner = runner, .root = revision->checkout->git_root};
    Words names = git_lines(
        &git,
        "ls-files --others --ignored --exclude-standard -- *.yaml *.yml *.tpl *.tgz :(exclude,glob)**/.*/**");
    EACH (name, names) {
        const char *copy = path_join(arena, revision->folder, *name);
        if (!path_real(arena, copy))
            PUSH_IN(arena, revision->uncommitted, first_absent(arena, copy));
    }
    EACH (name, names) {
        const char *original = path_join(arena, git.root, *name),
                   *copy = path_join(arena, revision->folder, *name);
        struct stat status;
        if (lstat(original, &status) == 0 && S_ISREG(status.st_mode) && lstat(copy, &status) != 0 &&
            stays_inside(arena, copy, revision->folder) && make_folders(arena, path_folder(arena, copy)))
            scratch_copy(copy, original);
    }
}

bool revision_copy(Revision *revision, const JobRunner *runner, const Checkout *checkout, const char *name,
                   Error *error)
{
    Arena *arena = runner->arena;
    if (!checkout->git_root)
        return FAIL(error, "--base needs a git repository, and %s is in none", checkout->given);
    Git git = {.runner = runner, .root = checkout->git_root, .index = scratch_path(arena, "index")};
    *revision = (Revision){.checkout = checkout, .name = name, .folder = scratch_folder(arena, "revision")};
    /* The hook also runs before the first commit, where all is new. */
    if (equal(name, "HEAD") && git_run(&git, "symbolic-ref --quiet HEAD", NULL) &&
        !git_run(&git, "rev-parse --verify --quiet HEAD", NULL))
        return true;
    const char *commit = revision->commit = shared_commit(&git, name, error);
    if (!commit)
        return false;
    if (!copy_commit(&git, commit, revision->folder))
        return fail_as_git_did(&git, name, error);
    copy_ignored_files(runner, revision);
    return true;
}

Revision *revision_of_commit(const JobRunner *runner, const Checkout *checkout, const char *commit)
{
    Arena *arena = runner->arena;
    Git git = {.runner = runner, .root = checkout->git_root, .index = scratch_path(arena, "index")};
    Revision *revision = ARENA_NEW(arena, Revision, 1);
    *revision = (Revision){checkout, commit, commit, scratch_folder(arena, "revision"), {0}};
    if (!copy_commit(&git, commit, revision->folder))
        return NULL;
    copy_ignored_files(runner, revision);
    return revision;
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
        /* revision-1 is no part of revision-12. */
        if (*rest >= '0' && *rest <= '9') {
            buffer_add(&restored, text, (size_t)(rest - text));
            text = rest;
            continue;
        }
        size_t length = found == text && !strchr(rest, ':') ? strlen(rest) : strcspn(rest, ": ");
        const char *real = arena_format(arena, "%s%.*s", revision->checkout->git_root, (int)length, rest);
        buffer_format(&restored, "%.*s%s", (int)(found - text), text,
                      checkout_name(arena, revision->checkout, real));
        text = rest + length;
    }
    buffer_format(&restored, "%s", text);
    return buffer_finish(&restored, arena);
}
