/* Questions to git about the commits that Flux may have, and the paths in their copies. */
#include "remguard/repository/commits.h"

#include "remguard/programs/versions.h"

static Arena *arena_of(const Commits *commits)
{
    return commits->git.runner.arena;
}

/* The commit that `find` gives for a name in this repository, which is asked once. */
static const char *remembered(Commits *commits, Git *git, const char *(*find)(Git *, const char *),
                              const char *name)
{
    const char *key =
        arena_format(arena_of(commits), "commit %d %s\n%s", find == git_commit, git->root, name);
    const char *commit = map_get(commits->builds, key);
    if (!commit)
        map_put(commits->builds, key, (void *)((commit = find(git, name)) ? commit : ""));
    return commit && *commit ? commit : NULL;
}

static const char *highest_tag(Git *git, const char *range)
{
    Words tags = git_lines(git, "tag --list", NULL);
    const char *tag = highest_version_in(&git->runner, &tags, range);
    return tag ? git_commit(git, arena_format(git->runner.arena, "refs/tags/%s", tag)) : NULL;
}

const char *commit_of_ref(Commits *commits, const char *root, Ref ref)
{
    Arena *arena = arena_of(commits);
    Git git = {.runner = commits->git.runner, .root = root};
    if (!ref.branch)
        return remembered(commits, &git, ref.pin ? git_commit : highest_tag, ref.pin ? ref.pin : ref.range);
    const char *commit =
        remembered(commits, &git, git_commit, arena_format(arena, "refs/remotes/origin/%s", ref.branch));
    return commit ? commit
                  : remembered(commits, &git, git_commit, arena_format(arena, "refs/heads/%s", ref.branch));
}

static const Revision *copy_holding(const Commits *commits, const char *real)
{
    const Revision **copy = FIND(each, commits->copies, path_below(real, (*each)->folder));
    return copy ? *copy : NULL;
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
    return copy ? ANY(path, copy->uncommitted, path_below(real, *path))
                : name && words_contain(&commits->ignored, name);
}

const char *path_at_commit(Commits *commits, const char *commit, const char *real, Checkout *checkout)
{
    Arena *arena = arena_of(commits);
    real = path_in_work_tree(commits, real);
    const Checkout *own = commits->base->checkout,
                   *holder = path_below(real, own->git_root) ? own : checkout_open(arena, real);
    const Revision **known = FIND(copy, commits->copies, (*copy)->commit && equal((*copy)->commit, commit));
    const Revision *copy =
        known ? *known
              : revision_copy(&(Git){.runner = commits->git.runner, .root = holder->git_root}, holder, commit,
                              holder == own ? &commits->ignored : &(Words){0});
    if (!copy)
        return NULL;
    if (!known)
        PUSH_IN(arena, commits->copies, copy);
    words_add_once(arena, &checkout->readable, copy->folder);
    return path_in_copy(arena, copy, real);
}

static const char *path_patterns(Commits *commits, const Words *files)
{
    Arena *arena = arena_of(commits);
    Words patterns = {0};
    /* git_run splits at spaces, and a wildcard only adds commits. */
    EACH (file, *files) {
        Words parts = words_split(
            arena, path_in_repository(commits, *file) ? path_in_repository(commits, *file) : "", " \\[");
        PUSH_IN(arena, patterns, words_join(arena, &parts, "*"));
    }
    return words_join(arena, &patterns, " ");
}

Words commits_up_to_base(Commits *commits, size_t most, const Words *files)
{
    return git_lines(&commits->git,
                     arena_format(arena_of(commits), "rev-list --first-parent -n %zu %s -- %s", most,
                                  commits->base->commit, path_patterns(commits, files)),
                     NULL);
}

const char *last_commit_with_line(Commits *commits, const char *pattern, const Words *files)
{
    Words found = git_lines(
        &commits->git,
        arena_format(
            arena_of(commits),
            "log --first-parent -m -s --no-textconv --no-show-signature --format=%%H -n 1 -G%s %s -- %s",
            pattern, commits->base->commit, path_patterns(commits, files)),
        NULL);
    return found.count ? found.items[0] : NULL;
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
    const char *version = changes.count > 1 ? version_at(git, tip, file) : "",
               *oldest = changes.count ? changes.items[0] : tip;
    for (size_t i = 1; i < changes.count && equal(version_at(git, changes.items[i], file), version); i++)
        oldest = changes.items[i];
    const char *manifest = release_file ? path_in_repository(commits, release_file) : NULL;
    const char *added =
        manifest && !equal(oldest, tip)
            ? git_run(git,
                      arena_format(arena,
                                   "log --first-parent --follow --diff-filter=A -n 1 --format=%%H %s..%s --",
                                   oldest, tip),
                      manifest)
            : NULL;
    return added && *added ? added : oldest;
}

bool is_history_cut_at(Commits *commits, const char *commit)
{
    const char *shallow = git_run(&commits->git, "rev-parse --is-shallow-repository", NULL);
    return shallow && equal(shallow, "true") && !git_parent(&commits->git, commit);
}

Words commits_stale_submodules(Commits *commits)
{
    Arena *arena = arena_of(commits);
    Git git = commits->git;
    const char *diff = "diff --no-ext-diff --no-renames --ignore-submodules=dirty --name-only";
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
    if (!commit)
        return ANY(changed, commits->changed_files, path_below(*changed, path_in_work_tree(commits, real)));
    const char *changed =
        git_run(&commits->git,
                arena_format(arena_of(commits), "diff --no-ext-diff --name-only %s %s --", commit, other),
                path && *path ? path : ".");
    return !changed || *changed;
}
