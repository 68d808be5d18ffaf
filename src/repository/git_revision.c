#include "remguard/repository/revision.h"

#include <sys/stat.h>

#include "remguard/programs/scratch.h"

/* The revision may have a link on the way there, which leads anywhere. */
static bool stays_inside(Arena *arena, const char *path, const char *folder)
{
    const char *real = path_real(arena, path);
    return real ? path_below(real, folder) != NULL : stays_inside(arena, path_folder(arena, path), folder);
}

const char *lfs_pointer_in(Arena *arena, const char *path)
{
    char id[65];
    FILE *file = path_is_file(path) ? fopen(path, "re") : NULL;
    bool is_pointer =
        file && fscanf(file, "version https://git-lfs.github.com/spec/v1 oid sha256:%64[0-9a-f]", id) == 1;
    if (file)
        fclose(file);
    return is_pointer && strlen(id) == sizeof id - 1 ? arena_text(arena, id) : NULL;
}

/* git-lfs itself would download what the clone lacks, and copy files of any size. */
static void copy_lfs_contents(Git *git, const char *folder)
{
    Arena *arena = git->runner.arena;
    Words names = git_lines(
        git, "ls-files -- :(attr:filter=lfs)*.y*ml :(attr:filter=lfs)*.json :(attr:filter=lfs)*.tgz", NULL);
    const char *store =
        names.count ? git_run(git, "rev-parse --path-format=absolute --git-common-dir", NULL) : NULL;
    EACH (name, names) {
        const char *copy = path_join(arena, folder, *name);
        const char *id = store && stays_inside(arena, copy, folder) ? lfs_pointer_in(arena, copy) : NULL;
        if (id)
            scratch_copy(copy, arena_format(arena, "%s/lfs/objects/%.2s/%.2s/%s", store, id, id + 2, id));
    }
}

static bool copy_commit(const Git *repository, const char *commit, const char *folder)
{
    Arena *arena = repository->runner.arena;
    Git git = git_with(repository, "GIT_INDEX_FILE", scratch_path(arena, "index"));
    /* Unlike git archive, this minds no export-ignore. */
    if (!git_run(&git, "read-tree", commit) || !git_run(&git, "-c checkout.workers=0 checkout-index --all",
                                                        arena_format(arena, "--prefix=%s/", folder)))
        return false;
    /* This file marks the top of a repository. */
    scratch_write(path_join(arena, folder, ".git"), "");
    copy_lfs_contents(&git, folder);
    if (!path_is_file(path_join(arena, folder, ".gitmodules")))
        return true;
    Words entries = git_lines(&git, "ls-files --stage", NULL);
    EACH (entry, entries) {
        const char *pinned = after(*entry, "160000 "), *name = strchr(*entry, '\t');
        if (!pinned || !name)
            continue;
        const char *root = path_join(arena, git.root, name + 1), *copy = path_join(arena, folder, name + 1);
        /* In a hook, GIT_DIR may name the outer repository. */
        Git inner = git_with(&(Git){.runner = git.runner, .root = root}, "GIT_DIR", ".git");
        pinned = arena_slice(arena, pinned, strcspn(pinned, " "));
        /* A submodule that is not checked out, or lacks that commit, stays empty. */
        if (stays_inside(arena, copy, folder) && path_real(arena, path_join(arena, root, ".git")) &&
            git_commit(&inner, pinned))
            copy_commit(&inner, pinned, copy);
    }
    return true;
}

/* The highest folder or file on the way to a path that is not there yet. */
static const char *first_absent(Arena *arena, const char *path)
{
    const char *folder = path_folder(arena, path);
    return path_is_directory(folder) ? path : first_absent(arena, folder);
}

static void copy_ignored_files(Arena *arena, Revision *revision, const Words *names)
{
    EACH (name, *names) {
        const char *copy = path_join(arena, revision->folder, *name);
        if (!path_real(arena, copy))
            PUSH_IN(arena, revision->uncommitted, first_absent(arena, copy));
    }
    EACH (name, *names) {
        const char *original = path_join(arena, revision->checkout->git_root, *name),
                   *copy = path_join(arena, revision->folder, *name);
        struct stat status;
        if (lstat(original, &status) == 0 && S_ISREG(status.st_mode) && lstat(copy, &status) != 0 &&
            stays_inside(arena, copy, revision->folder) && make_folders(arena, path_folder(arena, copy)))
            scratch_copy(copy, original);
    }
}

Revision *revision_copy(const Git *git, const Checkout *checkout, const char *commit, const Words *ignored)
{
    Arena *arena = git->runner.arena;
    Revision *revision = ARENA_NEW(arena, Revision, 1);
    *revision = (Revision){checkout, commit, commit, scratch_folder(arena, "revision"), {0}};
    if (commit && !copy_commit(git, commit, revision->folder))
        return NULL;
    copy_ignored_files(arena, revision, ignored);
    return revision;
}

const char *path_in_copy(Arena *arena, const Revision *revision, const char *real)
{
    const char *below = revision ? path_below(real, revision->checkout->git_root) : NULL;
    return below ? path_join(arena, revision->folder, below) : real;
}

const char *revision_path(Arena *arena, const Revision *revision, const char *path)
{
    const char *real = path_real(arena, path);
    if (!real || !path_below(real, revision->checkout->git_root))
        return real ? path : NULL;
    return path_real(arena, path_in_copy(arena, revision, real));
}
