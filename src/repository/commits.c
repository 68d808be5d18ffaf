#include "remguard/repository/commits.h"

#include <stdlib.h>
#include <strings.h>

#include "remguard/programs/git.h"

static Git git_of(const Commits *commits)
{
    return (Git){.runner = commits->runner, .root = commits->base->checkout->git_root};
}

Commits commits_open(const JobRunner *runner, const Revision *base, Map *builds)
{
    Commits commits = {.runner = runner, .base = base, .builds = builds};
    Git git = git_of(&commits);
    PUSH_IN(runner->arena, commits.copies, base);
    const char *full =
        git_run(&git, "rev-parse --verify --quiet --symbolic-full-name --end-of-options", base->name);
    const char *remote = full ? after(full, "refs/remotes/") : NULL;
    /* HEAD stands for a branch too, but that may be the change's own. */
    if (full && !equal(base->name, "HEAD"))
        commits.branch = remote && strchr(remote, '/') ? strchr(remote, '/') + 1 : after(full, "refs/heads/");
    const char *current = commits.branch ? NULL : git_run(&git, "symbolic-ref --quiet --short HEAD", NULL);
    if (current && is_one_of(current, "main master"))
        commits.branch = current;
    return commits;
}

void commits_free(Commits *commits)
{
    map_free(&commits->by_name);
}

const char *commit_named(Commits *commits, const char *name)
{
    Arena *arena = commits->runner->arena;
    const char *commit = map_get(&commits->by_name, name);
    if (!commit) {
        Git git = git_of(commits);
        commit = git_run(&git, "rev-parse --verify --quiet --end-of-options",
                         arena_format(arena, "%s^{commit}", name));
        commit = commit ? commit : "";
        map_put(&commits->by_name, arena_text(arena, name), (void *)commit);
    }
    return *commit ? commit : NULL;
}

static const char *either_commit(Commits *commits, const char *first, const char *second, const char *name)
{
    Arena *arena = commits->runner->arena;
    const char *commit = commit_named(commits, arena_format(arena, "%s%s", first, name));
    return commit ? commit : commit_named(commits, arena_format(arena, "%s%s", second, name));
}

const char *commit_of_version(Commits *commits, const char *version)
{
    Words parts = words_split(commits->runner->arena, version, ".");
    bool is_exact = parts.count == 3 && !strpbrk(version, "<>=~^*xX| ");
    return is_exact ? either_commit(commits, "refs/tags/", "refs/tags/v", version) : NULL;
}

const char *commit_of_other_branch(Commits *commits, const char *branch)
{
    bool is_other = commits->branch && *branch && !equal(branch, commits->branch);
    return is_other ? either_commit(commits, "refs/remotes/origin/", "refs/heads/", branch) : NULL;
}

static const char *path_in_repository(const Commits *commits, const char *real)
{
    EACH (copy, commits->copies)
        if (path_below(real, (*copy)->folder))
            return path_below(real, (*copy)->folder);
    return path_below(real, commits->base->checkout->git_root);
}

const char *path_in_work_tree(const Commits *commits, const char *real)
{
    EACH (copy, commits->copies)
        if (path_below(real, (*copy)->folder))
            return path_join(commits->runner->arena, (*copy)->checkout->git_root,
                             path_below(real, (*copy)->folder));
    return real;
}

const char *path_at_commit(Commits *commits, const char *commit, const char *real, Checkout *checkout)
{
    Arena *arena = commits->runner->arena;
    const Revision *found = NULL;
    EACH (copy, commits->copies)
        found = (*copy)->commit && equal((*copy)->commit, commit) ? *copy : found;
    if (!found && (found = revision_of_commit(commits->runner, commits->base->checkout, commit)))
        PUSH_IN(arena, commits->copies, found);
    const char *rest = path_in_repository(commits, real);
    if (!found || !rest)
        return NULL;
    words_add_once(arena, &checkout->readable, found->folder);
    words_add_once(arena, &checkout->copies, found->folder);
    return path_join(arena, found->folder, rest);
}

const char *path_in_other_repository(Commits *commits, const char *name, const char *real, Checkout *checkout)
{
    Arena *arena = commits->runner->arena;
    const char *key = arena_format(arena, "%s\n%s", real, name), *copy = map_get(&commits->by_name, key);
    const Checkout *other = checkout_open(arena, real);
    Git git = {.runner = commits->runner, .root = other->git_root};
    for (int i = 0; i < 2 && !copy && other->git_root; i++) {
        const char *commit = git_run(&git, "rev-parse --verify --quiet --end-of-options",
                                     arena_format(arena, "%s%s^{commit}", i ? "" : "origin/", name));
        const Revision *revision = commit ? revision_of_commit(commits->runner, other, commit) : NULL;
        if (revision)
            PUSH_IN(arena, commits->copies, revision);
        copy = revision ? path_join(arena, revision->folder, path_below(real, other->git_root)) : NULL;
    }
    map_put(&commits->by_name, key, (void *)(copy = copy ? copy : ""));
    if (*copy) {
        words_add_once(arena, &checkout->readable, copy);
        words_add_once(arena, &checkout->copies, copy);
    }
    return *copy ? copy : NULL;
}

Words commits_before_base(Commits *commits, size_t most)
{
    Git git = git_of(commits);
    return git_lines(&git,
                     arena_format(commits->runner->arena, "rev-list --first-parent --skip=1 -n %zu %s --",
                                  most, commits->base->commit));
}

/* A squash puts them in the middle of its message, where git doesn't take them for trailers. */
Words commits_trailers(Commits *commits, const char *key)
{
    Arena *arena = commits->runner->arena;
    Git git = git_of(commits);
    Words values = {0}, lines = {0};
    if (commits->base->commit)
        lines = git_lines(&git, arena_format(arena, "log --no-show-signature --format=%%B %s..HEAD --",
                                             commits->base->commit));
    EACH (line, lines) {
        const char *start = *line + strspn(*line, " \t");
        if (strncasecmp(start, key, strlen(key)) != 0 || start[strlen(key)] != ':')
            continue;
        Words names = words_split(arena, start + strlen(key) + 1, "\t\r,");
        EACH (name, names)
            if ((*name)[strspn(*name, " ")])
                PUSH_IN(arena, values, *name + strspn(*name, " "));
    }
    return values;
}

long commits_missed(Commits *commits)
{
    Git git = git_of(commits);
    const char *count = commits->branch
                            ? git_run(&git, "rev-list --count --end-of-options",
                                      arena_format(commits->runner->arena, "HEAD..%s", commits->base->name))
                            : NULL;
    return count ? strtol(count, NULL, 10) : 0;
}

const char *work_tree_names_restored(const Commits *commits, const char *text)
{
    EACH (copy, commits->copies)
        if (text && strstr(text, (*copy)->folder))
            text = revision_names_restored(commits->runner->arena, *copy, text);
    return text;
}

static const char *version_at(Git *git, const char *commit, const char *file)
{
    Arena *arena = git->runner->arena;
    Manifests documents = {0};
    Error ignored;
    if (git_run(git, "cat-file blob", arena_format(arena, "%s:%s", commit, file)))
        manifests_parse(arena, file, git->last.output, &documents, &ignored);
    return documents.count ? tree_text(documents.items[0].object, "version") : "";
}

const char *commit_of_package(Commits *commits, const char *chart, const char *release_file)
{
    Arena *arena = commits->runner->arena;
    Git git = git_of(commits);
    const char *tip = commits->base->commit, *folder = path_in_repository(commits, chart);
    const char *file = folder ? path_join(arena, *folder ? folder : ".", "Chart.yaml") : NULL;
    if (!file ||
        !git_run(&git, arena_format(arena, "log --first-parent -n 100 --format=%%H %s --", tip), file))
        return tip;
    Words changes = words_split(arena, git.last.output, "\n");
    const char *version = version_at(&git, tip, file), *oldest = tip;
    for (size_t i = 0; i < changes.count && equal(version_at(&git, changes.items[i], file), version); i++)
        oldest = changes.items[i];
    const char *manifest = release_file ? path_in_repository(commits, release_file) : NULL;
    const char *added =
        manifest
            ? git_run(&git,
                      arena_format(arena,
                                   "log --first-parent --follow --diff-filter=A -n 1 --format=%%H %s..%s --",
                                   oldest, tip),
                      manifest)
            : NULL;
    return added && *added ? added : oldest;
}

const Words *commits_changed_files(Commits *commits)
{
    Arena *arena = commits->runner->arena;
    if (commits->has_changed_files || !commits->base->commit)
        return &commits->changed_files;
    commits->has_changed_files = true;
    Git git = git_of(commits);
    Words names = git_lines(
        &git,
        arena_format(
            arena,
            "--no-optional-locks diff --no-ext-diff --no-renames --ignore-submodules=none --name-only %s --",
            commits->base->commit));
    Words added = git_lines(&git, "ls-files --others --exclude-standard");
    PUSH_ALL_IN(arena, names, added);
    EACH (name, names)
        PUSH_IN(arena, commits->changed_files, path_join(arena, git.root, *name));
    return &commits->changed_files;
}

Words commits_stale_submodules(Commits *commits)
{
    Arena *arena = commits->runner->arena;
    Git git = git_of(commits);
    const char *diff =
        "--no-optional-locks diff --no-ext-diff --no-renames --ignore-submodules=dirty --name-only";
    Words stale = {0};
    if (!commits->base->commit || !path_is_file(path_join(arena, git.root, ".gitmodules")))
        return stale;
    Words committed = git_lines(&git, arena_format(arena, "%s %s HEAD --", diff, commits->base->commit));
    Words uncommitted = git_lines(&git, arena_format(arena, "%s HEAD --", diff));
    EACH (name, uncommitted)
        if (words_contain(&committed, *name) && path_is_directory(path_join(arena, git.root, *name)))
            PUSH_IN(arena, stale, *name);
    return stale;
}

bool commits_differ(Commits *commits, const char *real, const char *commit, const char *other)
{
    Arena *arena = commits->runner->arena;
    Git git = git_of(commits);
    const char *path = path_in_repository(commits, real);
    path = path && *path ? path : ".";
    const char *changed =
        git_run(&git,
                arena_format(arena, "--no-optional-locks diff --no-ext-diff --name-only %s %s --", commit,
                             other ? other : ""),
                path);
    if (changed && !*changed && !other)
        changed = git_run(&git, "ls-files --others --exclude-standard --", path);
    return !changed || *changed;
}
