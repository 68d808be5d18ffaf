/* Questions to git about the commits that Flux may have, and the paths in their copies. */
#include "remguard/repository/commits.h"

#include "remguard/programs/versions.h"

static Arena *arena_of(const Commits *commits)
{
    return commits->git.runner.arena;
}

static const char *remembered(Commits *commits, const char *key, const char *answer)
{
    map_put(&commits->by_name, arena_text(arena_of(commits), key), (void *)(answer ? answer : ""));
    return answer ? answer : "";
}

const char *commit_named(Commits *commits, const char *name)
{
    const char *commit = map_get(&commits->by_name, name);
    commit = commit ? commit : remembered(commits, name, git_commit(&commits->git, name));
    return *commit ? commit : NULL;
}

const char *commit_of_branch(Commits *commits, const char *branch)
{
    Arena *arena = arena_of(commits);
    const char *commit = commit_named(commits, arena_format(arena, "refs/remotes/origin/%s", branch));
    return commit ? commit : commit_named(commits, arena_format(arena, "refs/heads/%s", branch));
}

static const char *tag_of_range(Git *git, const char *range)
{
    Words tags = git_lines(git, "tag --list", NULL);
    const char *tag = highest_version_in(&git->runner, &tags, range);
    return tag ? arena_format(git->runner.arena, "refs/tags/%s", tag) : NULL;
}

const char *commit_of_range(Commits *commits, const char *range)
{
    const char *key = arena_format(arena_of(commits), "range\n%s", range),
               *tag = map_get(&commits->by_name, key);
    tag = tag ? tag : remembered(commits, key, tag_of_range(&commits->git, range));
    return *tag ? commit_named(commits, tag) : NULL;
}

static const Revision *copy_holding(const Commits *commits, const char *real)
{
    EACH (copy, commits->copies)
        if (path_below(real, (*copy)->folder))
            return *copy;
    return NULL;
}

const char *path_in_work_tree(const Commits *commits, const char *real)
{
    const Revision *copy = copy_holding(commits, real);
    return copy ? path_join(arena_of(commits), copy->checkout->git_root, path_below(real, copy->folder))
                : real;
}

static const char *path_in_repository(const Commits *commits, const char *real)
{
    return path_below(path_in_work_tree(commits, real), commits->git.root);
}

bool commits_ignore(const Commits *commits, const char *real)
{
    const Revision *copy = copy_holding(commits, real);
    const char *name = path_in_repository(commits, real);
    for (size_t i = 0; copy && i < copy->uncommitted.count; i++)
        if (path_below(real, copy->uncommitted.items[i]))
            return true;
    return !copy && name && words_contain(&commits->ignored, name);
}

static const char *made_readable(Arena *arena, Checkout *checkout, const Revision *copy, const char *rest)
{
    words_add_once(arena, &checkout->readable, copy->folder);
    return path_join(arena, copy->folder, rest);
}

static const Revision *copy_of(Commits *commits, const Git *git, const Checkout *checkout, const char *commit)
{
    EACH (copy, commits->copies)
        if ((*copy)->commit && equal((*copy)->commit, commit))
            return *copy;
    const Revision *copy =
        revision_copy(git, checkout, commit, git == &commits->git ? &commits->ignored : &(Words){0});
    if (copy)
        PUSH_IN(arena_of(commits), commits->copies, copy);
    return copy;
}

const char *path_at_commit(Commits *commits, const char *commit, const char *real, Checkout *checkout)
{
    const char *rest = path_in_repository(commits, real);
    const Revision *copy = rest ? copy_of(commits, &commits->git, commits->base->checkout, commit) : NULL;
    return copy ? made_readable(arena_of(commits), checkout, copy, rest) : NULL;
}

const char *path_in_other_repository(Commits *commits, const char *name, const char *real, Checkout *checkout)
{
    Arena *arena = arena_of(commits);
    const Checkout *other = checkout_open(arena, real);
    Git git = {.runner = commits->git.runner, .root = other->git_root};
    const char *key = arena_format(arena, "%s\n%s", real, name), *commit = map_get(&commits->by_name, key);
    if (!commit && other->git_root) {
        commit = git_commit(&git, after(name, "refs/heads/") ? arena_format(arena, "refs/remotes/origin/%s",
                                                                            after(name, "refs/heads/"))
                                                             : name);
        commit = commit ? commit : git_commit(&git, name);
        const char *tag = commit ? NULL : tag_of_range(&git, name);
        commit = remembered(commits, key, tag ? git_commit(&git, tag) : commit);
    }
    const Revision *copy = commit && *commit ? copy_of(commits, &git, other, commit) : NULL;
    return copy ? made_readable(arena, checkout, copy, path_below(real, other->git_root)) : NULL;
}

Words commits_up_to_base(Commits *commits, size_t most, const Words *files)
{
    Arena *arena = arena_of(commits);
    Words patterns = {0};
    /* git_run splits at spaces, and a wildcard only adds commits. */
    EACH (file, *files) {
        Words parts = words_split(
            arena, path_in_repository(commits, *file) ? path_in_repository(commits, *file) : "", " \\[");
        PUSH_IN(arena, patterns, words_join(arena, &parts, "*"));
    }
    return git_lines(&commits->git,
                     arena_format(arena, "rev-list --first-parent -n %zu %s -- %s", most,
                                  commits->base->commit, words_join(arena, &patterns, " ")),
                     NULL);
}

static const char *version_at(Git *git, const char *commit, const char *file)
{
    Arena *arena = git->runner.arena;
    const char *blob = git_run(git, "rev-parse --revs-only", arena_format(arena, "%s:%s", commit, file));
    Manifests documents = {0};
    if (blob && *blob && git_run(git, "cat-file blob", blob))
        manifests_parse(arena, file, git->last.output, &documents, IGNORED_ERROR);
    return documents.count ? tree_text(documents.items[0].object, "version") : "";
}

const char *commit_of_package(Commits *commits, const char *chart, const char *release_file)
{
    Arena *arena = arena_of(commits);
    Git *git = &commits->git;
    const char *tip = commits->base->commit, *folder = path_in_repository(commits, chart);
    if (!folder)
        return tip;
    const char *file = path_join(arena, *folder ? folder : ".", "Chart.yaml");
    Words changes = git_lines(git, arena_format(arena, "rev-list --first-parent -n 100 %s --", tip), file);
    const char *version = version_at(git, tip, file), *oldest = tip;
    for (size_t i = 0; i < changes.count && equal(version_at(git, changes.items[i], file), version); i++)
        oldest = changes.items[i];
    const char *manifest = release_file ? path_in_repository(commits, release_file) : NULL;
    const char *added =
        manifest
            ? git_run(git,
                      arena_format(arena,
                                   "log --first-parent --follow --diff-filter=A -n 1 --format=%%H %s..%s --",
                                   oldest, tip),
                      manifest)
            : NULL;
    return added && *added ? added : oldest;
}

Words commits_stale_submodules(Commits *commits)
{
    Arena *arena = arena_of(commits);
    Git git = {.runner = commits->git.runner, .root = commits->git.root};
    const char *diff =
        "--no-optional-locks diff --no-ext-diff --no-renames --ignore-submodules=dirty --name-only";
    Words stale = {0};
    if (!commits->base->commit || !path_is_file(path_join(arena, git.root, ".gitmodules")))
        return stale;
    Words committed =
        git_lines(&git, arena_format(arena, "%s %s HEAD --", diff, commits->base->commit), NULL);
    Words uncommitted = git_lines(&git, arena_format(arena, "%s HEAD --", diff), NULL);
    EACH (name, uncommitted)
        if (words_contain(&committed, *name) && path_is_directory(path_join(arena, git.root, *name)))
            PUSH_IN(arena, stale, *name);
    return stale;
}

bool commits_differ(Commits *commits, const char *real, const char *commit, const char *other)
{
    const char *path = path_in_repository(commits, real);
    if (!commit) {
        EACH (changed, commits->changed_files)
            if (path_below(*changed, path_in_work_tree(commits, real)))
                return true;
        return false;
    }
    const char *changed =
        git_run(&commits->git,
                arena_format(arena_of(commits), "diff --no-ext-diff --name-only %s %s --", commit, other),
                path && *path ? path : ".");
    return !changed || *changed;
}
