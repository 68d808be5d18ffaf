#include "remguard/repository/work_tree.h"

#include <limits.h>
#include <unistd.h>

#include "remguard/input/manifest.h"
#include "remguard/programs/git.h"

static void add_submodules(Arena *arena, WorkTree *tree, const char *top)
{
    const char *path = path_join(arena, top, ".gitmodules");
    const char *text = path_is_file(path) ? text_of_file(arena, path, IGNORED_ERROR) : NULL;
    Words lines = words_split(arena, text ? text : "", "\r\n");
    EACH (line, lines) {
        const char *rest = after(*line + strspn(*line, " \t"), "path");
        if (!rest || rest[strspn(rest, " \t")] != '=')
            continue;
        rest += strspn(rest, " \t=\"");
        const char *folder =
            path_real(arena, path_join(arena, top, arena_slice(arena, rest, strcspn(rest, "\""))));
        if (!folder || !path_below(folder, top) || equal(folder, top) ||
            words_contain(&tree->submodules, folder))
            continue;
        PUSH_IN(arena, tree->submodules, folder);
        if (!folder_names(arena, folder).count)
            PUSH_IN(arena, tree->empty_submodules, folder);
        add_submodules(arena, tree, folder);
    }
}

WorkTree *work_tree_open(Arena *arena, const char *top)
{
    WorkTree *tree = ARENA_NEW(arena, WorkTree, 1);
    tree->top = top;
    add_submodules(arena, tree, top);
    return tree;
}

/* git has their text, unless the clone is partial. What it can't read may hold anything. */
static void find_missing_manifests(Git git, WorkTree *tree)
{
    Arena *arena = git.runner.arena;
    git.runner.failures = NULL;
    Words lines =
        git_lines(&git, "grep --cached --files-without-match -e fluxcd -e HelmRelease -- *.yaml *.yml", NULL);
    Map unrelated = {0};
    EACH (line, lines)
        map_put(&unrelated, path_join(arena, tree->top, *line), tree);
    EACH (path, tree->missing)
        if (path_has_extension(*path, "yaml yml") && !map_get(&unrelated, *path) &&
            !strstr(*path, "/.github/"))
            PUSH_IN(arena, tree->missing_manifests, *path);
    map_free(&unrelated);
}

void work_tree_ask_git(WorkTree *tree, const JobRunner *runner)
{
    Arena *arena = runner->arena;
    Git git = {.runner = *runner, .root = tree->top};
    git.runner.may_fetch = false;
    Words lines = git_lines(&git, "ls-files -t", NULL);
    if (git.last.failure) {
        tree->failure = arena_slice(arena, git.last.failure, strcspn(git.last.failure, "\n"));
        return;
    }
    EACH (line, lines) {
        const char *path = after(*line, "S ") ? path_join(arena, tree->top, after(*line, "S ")) : NULL;
        if (path && access(path, F_OK) != 0)
            PUSH_IN(arena, tree->missing, path);
    }
    if (tree->missing.count)
        find_missing_manifests(git, tree);
    lines = git_lines(&git, "ls-files --others --ignored --exclude-standard --directory", NULL);
    EACH (line, lines)
        map_put(&tree->ignored, path_clean(arena, path_join(arena, tree->top, *line)), tree);
}

bool work_tree_is_sparse(Arena *arena, const WorkTree *tree)
{
    Words files = words_split(arena, ".git/config .git/config.worktree", " ");
    EACH (file, files) {
        const char *text = text_of_file(arena, path_join(arena, tree->top, *file), IGNORED_ERROR);
        if (text && strcasestr(text, "sparseCheckout = true"))
            return true;
    }
    return false;
}

void work_tree_free(WorkTree *tree)
{
    map_free(&tree->ignored);
}

bool is_other_repository(const WorkTree *tree, const char *path)
{
    char git[PATH_MAX];
    snprintf(git, sizeof git, "%s/.git", path);
    return tree && !equal(path, tree->top) && access(git, F_OK) == 0 &&
           !words_contain(&tree->submodules, path);
}

bool work_tree_leaves_out(const WorkTree *tree, const char *path)
{
    return tree && (map_get(&tree->ignored, path) || is_other_repository(tree, path));
}

const char *work_tree_missing_below(const WorkTree *tree, const char *folder, const char *extensions)
{
    for (size_t i = 0; tree && i < tree->missing.count; i++) {
        const char *path = tree->missing.items[i];
        if (path_below(path, folder) && (!extensions || path_has_extension(path, extensions)))
            return path;
    }
    return NULL;
}
