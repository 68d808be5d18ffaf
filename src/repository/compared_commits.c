/* Finds the base, what a merge into it would give, and the files in which the two differ. */
#include <sys/stat.h>
#include <utime.h>

#include "remguard/base/escape.h"
#include "remguard/programs/scratch.h"
#include "remguard/repository/commits.h"

/* git prefers a tag, and then a local branch, of the same name. A merge is into the branch that is published.
 */
static const char *unambiguous_name(Git *git, const char *name)
{
    static const char *const leads[] = {"refs/remotes/", "refs/heads/", "refs/remotes/origin/"};
    Arena *arena = git->runner.arena;
    const char *const *lead =
        after(name, "HEAD")
            ? NULL
            : FIND_ROW(each, leads, git_commit(git, arena_format(arena, "%s%s", *each, name)));
    return lead ? arena_format(arena, "%s%s", *lead, name) : name;
}

/* HEAD stands for a branch too, but that may be the change's own. */
static const char *target_branch(Git *git, const char *name)
{
    const char *full =
        equal(name, "HEAD") ? NULL : git_run(git, "rev-parse --revs-only --symbolic-full-name", name);
    const char *upstream =
        full && after(full, "refs/heads/") ? git_run(git, "for-each-ref --format=%(upstream)", full) : NULL;
    full = upstream && after(upstream, "refs/remotes/") ? upstream : full;
    const char *remote = full ? after(full, "refs/remotes/") : NULL;
    if (remote && strchr(remote, '/'))
        return strchr(remote, '/') + 1;
    if (full && after(full, "refs/heads/"))
        return after(full, "refs/heads/");
    const char *current = git_run(git, "branch --show-current", NULL);
    return current && is_one_of(current, "main master") ? current : NULL;
}

/* Says why git could not find, merge or copy the base. */
static bool fail_for_base(Git *git, const char *name, bool is_known, Error *error)
{
    Arena *arena = git->runner.arena;
    const Words *failures = git->runner.failures;
    const char *said = failures->count ? failures->items[0] : NULL;
    git->runner.failures = NULL;
    const char *shallow = git_run(git, "rev-parse --is-shallow-repository", NULL);
    if (git_run(git, "config --get-regexp ^remote\\..*\\.promisor$", NULL) && is_known && said)
        return FAIL(error,
                    "--base %s: this is a partial clone, which lacks some of its files; add --fetch, or "
                    "clone without --filter (%s)",
                    name, said);
    if (said)
        return FAIL(error, "--base %s: %s", name, said);
    if (shallow && equal(shallow, "true"))
        return FAIL(
            error,
            "--base %s: this clone is shallow and doesn't reach back to it; run git fetch --unshallow origin "
            "'+refs/heads/*:refs/remotes/origin/*', or check out with fetch-depth: 0",
            name);
    if (is_known)
        return FAIL(
            error, "--base %s: it shares no commit with HEAD; to compare the two as they are, add --no-merge",
            name);
    return FAIL(error,
                "--base %s: git knows no such revision; git branch --all lists the branches, and git fetch "
                "origin %s brings one",
                name, quote_for_shell(arena, after(name, "origin/") ? after(name, "origin/") : name));
}

static Words paths_of(Git *git, const char *words, const char *operand)
{
    Words names = git_lines(git, words, operand);
    EACH (name, names)
        *name = git_path(git->runner.arena, *name);
    return names;
}

/* With NULL, the later side is the tracked files of the work tree. */
static Words differing_files(Git *git, const char *commit, const char *tree, const char *filter)
{
    return paths_of(git,
                    arena_format(git->runner.arena,
                                 "diff --no-ext-diff --no-renames "
                                 "--ignore-submodules=none --name-only %s %s %s --",
                                 filter, commit, tree ? tree : ""),
                    NULL);
}

static bool run_on_paths(Git *git, const char *words, const Words *paths)
{
    Arena *arena = git->runner.arena;
    const char *file = scratch_path(arena, "paths");
    Buffer list = {0};
    EACH (path, *paths)
        buffer_add(&list, *path, strlen(*path) + 1);
    scratch_write_bytes(file, buffer_text(&list), list.length);
    buffer_free(&list);
    return !paths->count ||
           git_run(git, arena_format(arena, "--literal-pathspecs %s --pathspec-file-nul", words),
                   arena_format(arena, "--pathspec-from-file=%s", file));
}

/* From here on git writes into the temporary folder, and not into the repository. */
static bool use_own_index(Commits *commits)
{
    Arena *arena = commits->git.runner.arena;
    Git *git = &commits->git;
    Words own = git_lines(git, "rev-parse --git-path objects --git-path index", NULL);
    if (own.count != 2)
        return false;
    EACH (path, own)
        *path = **path == '/' ? *path : path_join(arena, git->root, *path);
    const char *objects = scratch_folder(arena, "objects"), *index = scratch_path(arena, "index");
    make_folders(arena, path_join(arena, objects, "info"));
    scratch_write(path_join(arena, objects, "info/alternates"), own.items[0]);
    scratch_copy(index, own.items[1]);
    /* git trusts a file's size and time only if the file is older than the index. */
    struct stat status;
    if (stat(own.items[1], &status) == 0)
        utime(index, &(struct utimbuf){status.st_mtime, status.st_mtime});
    *git = git_with(git, "GIT_OBJECT_DIRECTORY", objects);
    *git = git_with(git, "GIT_INDEX_FILE", index);
    return true;
}

/* A file that is in conflict is taken as the change has it. */
static const char *merged_tree(Commits *commits, const char *base, const char *tree)
{
    Git *git = &commits->git;
    Arena *arena = git->runner.arena;
    const char *own = git_run(
        git,
        "-c user.name=remguard -c user.email=remguard@invalid commit-tree --no-gpg-sign -m change -p HEAD",
        tree);
    if (!own)
        return NULL;
    /* git ends with status 1 for a conflict, and still prints the tree. */
    Git merge = *git;
    merge.runner.failures = NULL;
    git_run(&merge, arena_format(arena, "merge-tree --write-tree --name-only --no-messages %s", base), own);
    const char *printed = merge.last.output ? merge.last.output : merge.last.partial;
    Words lines = words_split(arena, printed ? printed : "", "\n");
    if (lines.count < (merge.last.output ? 1U : 2U)) {
        merge.last.failure = arena_format(
            arena, "to judge a branch that is behind its base needs git 2.38: %s", merge.last.failure);
        return runner_note_failure(&git->runner, &merge.last), NULL;
    }
    Words conflicts = {0};
    for (size_t i = 1; i < lines.count; i++) {
        PUSH_IN(arena, conflicts, git_path(arena, lines.items[i]));
        PUSH_IN(arena, commits->conflicts, path_join(arena, git->root, conflicts.items[i - 1]));
    }
    return git_run(git, "read-tree", lines.items[0]) &&
                   run_on_paths(git, arena_format(arena, "reset --quiet %s", own), &conflicts)
               ? git_run(git, "write-tree", NULL)
               : NULL;
}

/* A name that ends in a slash is that of another repository. */
static Words without(Arena *arena, const Words *names, const Words *unwanted)
{
    return FILTER(arena, name, *names, !words_contain(unwanted, *name) && !ends_with(*name, "/"));
}

static void list_changed_files(Commits *commits)
{
    Git *git = &commits->git;
    Arena *arena = git->runner.arena;
    const char *base = commits->base->commit;
    Words names =
        base ? differing_files(git, base, commits->merged ? commits->merged->commit : NULL, "") : (Words){0};
    Words untracked =
        commits->merged ? (Words){0} : paths_of(git, "ls-files --others --exclude-standard", NULL);
    untracked = without(arena, &untracked, &(Words){0});
    PUSH_ALL_IN(arena, names, untracked);
    EACH (name, names)
        PUSH_IN(arena, commits->changed_files, path_join(arena, git->root, *name));
    EACH (path, commits->conflicts)
        words_add_once(arena, &commits->changed_files, *path);
}

/* `deleted` are the files that the change deletes, and that are still on disk. */
static bool copy_later_revision(Commits *commits, const Checkout *checkout, const char *base,
                                BaseChoice choice, const Words *deleted)
{
    Git *git = &commits->git;
    Words untracked =
        choice.takes_index ? (Words){0} : paths_of(git, "ls-files --others --exclude-standard", NULL);
    untracked = without(git->runner.arena, &untracked, deleted);
    bool is_staged = (choice.takes_index || git_run(git, "add --update", NULL)) &&
                     run_on_paths(git, "add --sparse", &untracked);
    const char *tree = is_staged ? git_run(git, "write-tree", NULL) : NULL;
    tree = tree && commits->missed ? merged_tree(commits, base, tree) : tree;
    commits->merged = tree ? revision_copy(git, checkout, tree, &commits->ignored) : NULL;
    if (commits->merged)
        PUSH_IN(git->runner.arena, commits->copies, commits->merged);
    return commits->merged;
}

static bool copy_base(Commits *commits, const Checkout *checkout, const char *commit, const char *name)
{
    Revision *base = revision_copy(&commits->git, checkout, commit, &commits->ignored);
    if (!base)
        return false;
    base->name = name;
    PUSH_IN(commits->git.runner.arena, commits->copies, commits->base = base);
    list_changed_files(commits);
    return true;
}

/* NULL if the two share no commit that the clone has. */
static const char *fork_point(Commits *commits, const char *base)
{
    Git *git = &commits->git;
    Words lines =
        git_lines(git, "rev-list --boundary --topo-order", arena_format(git->runner.arena, "HEAD..%s", base));
    EACH (line, lines) {
        if (**line == '-')
            return git_run(git, "merge-base HEAD", base);
        commits->missed++;
    }
    return lines.count || !git->last.output ? NULL : base;
}

bool commits_open(Commits *commits, const JobRunner *runner, const Checkout *checkout, BaseChoice choice,
                  Error *error)
{
    if (!checkout->git_root)
        return FAIL(error, "--base needs a git repository, and %s is in none", checkout->given);
    commits->git = (Git){.runner = *runner, .root = checkout->git_root};
    Git *git = &commits->git;
    const char *name = unambiguous_name(git, choice.name), *base = git_commit(git, name);
    const char *fork = base && !choice.is_replaced ? fork_point(commits, base) : base;
    /* The hook also runs before the first commit, where all is new. */
    if ((!fork && !equal(name, "HEAD")) || !use_own_index(commits))
        return fail_for_base(git, choice.name, base, error);
    commits->branch = base ? target_branch(git, name) : NULL;
    Words deleted = fork ? differing_files(git, fork, "--cached", "--diff-filter=D") : (Words){0};
    REMOVE_IF(file, deleted, !path_is_file(path_join(runner->arena, git->root, *file)));
    Words ignored = paths_of(
        git,
        "ls-files --others --ignored --exclude-standard -- *.yaml *.yml *.tpl *.tgz :(exclude,glob)**/.*/**",
        NULL);
    commits->ignored = without(runner->arena, &ignored, &deleted);
    bool differs = commits->missed || deleted.count || choice.takes_index;
    commits->work_tree_stands_in = differs && choice.keeps_work_tree;
    bool ok = (!differs || choice.keeps_work_tree ||
               copy_later_revision(commits, checkout, base, choice, &deleted)) &&
              copy_base(commits, checkout, choice.keeps_work_tree ? fork : base, choice.name);
    return (ok && !runner->failures->count) || fail_for_base(git, choice.name, true, error);
}

Commits *commits_at_older(const Commits *commits, const char *commit)
{
    Commits *older = ARENA_COPY(commits->git.runner.arena, *commits);
    older->is_older = true;
    older->changed_files = older->conflicts = (Words){0};
    older->copies = FILTER(commits->git.runner.arena, copy, commits->copies, *copy == commits->merged);
    return copy_base(older, commits->base->checkout, commit, commit) ? older : NULL;
}
