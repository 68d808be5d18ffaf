#include "remguard/repository/artifact.h"

#include <fnmatch.h>
#include <sys/stat.h>

#define IGNORE_FILE ".sourceignore"

static const char always_ignored[] = ".git/\n.gitignore\n.gitmodules\n.gitattributes";
static const char ignored_by_default[] =
    "*.jpg\n*.jpeg\n*.gif\n*.png\n*.wmv\n*.flv\n*.tar.gz\n*.zip\n.github/\n.circleci/\n.travis.yml\n"
    ".gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n"
    ".goreleaser.yml\n.sops.yaml\n.flux.yaml";

struct IgnorePattern {
    const char *folder; /* below which it counts */
    const char *glob;   /* of the file, or of a folder above it */
    bool includes, only_folders;
};

static void add_pattern(Arena *arena, Artifact *artifact, const char *folder, const char *line)
{
    IgnorePattern pattern = {.folder = folder, .includes = *line == '!'};
    line += pattern.includes;
    size_t length = strlen(line);
    while (length && line[length - 1] == ' ' && !ends_with(line, "\\ "))
        length--;
    pattern.only_folders = length && line[length - 1] == '/';
    const char *glob = arena_slice(arena, line, length - pattern.only_folders);
    /* Unlike git, Flux takes "apps/" and two stars for the folder itself too. */
    size_t stem = strlen(glob) - (ends_with(glob, "/**") ? strlen("/**") : 0);
    pattern.glob = strchr(glob, '/') ? arena_slice(arena, glob, stem) : path_join(arena, "**", glob);
    if (*glob)
        PUSH_IN(arena, artifact->patterns, pattern);
}

/* Returns how many there were. */
static size_t add_patterns(Arena *arena, Artifact *artifact, const char *folder, const char *text)
{
    size_t before = artifact->patterns.count;
    Words lines = words_split(arena, text, "\r\n");
    EACH (line, lines)
        if (**line != '#')
            add_pattern(arena, artifact, folder, *line);
    return artifact->patterns.count - before;
}

static bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A folder's own come before those below it. */
static void find_ignore_files(Arena *arena, const Checkout *checkout, const char *folder, Words *files)
{
    const char *own = path_join(arena, folder, IGNORE_FILE);
    Words names = folder_names(arena, folder);
    if (words_contain(&names, IGNORE_FILE) && checkout_resolve(arena, checkout, own, IGNORED_ERROR))
        PUSH_IN(arena, *files, own);
    EACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        if (!equal(*name, ".git") && is_real_folder(path) && !work_tree_leaves_out(checkout->work_tree, path))
            find_ignore_files(arena, checkout, path, files);
    }
}

static const Words *ignore_files(Arena *arena, Checkout *checkout, const char *root)
{
    Words *files = map_get(&checkout->ignore_files, root);
    if (!files) {
        map_put(&checkout->ignore_files, root, files = ARENA_NEW(arena, Words, 1));
        find_ignore_files(arena, checkout, root, files);
    }
    return files;
}

static bool is_checked_out(const Artifact *artifact, const char *path, bool is_folder)
{
    const char *rest = path_below(path, artifact->root);
    return ANY(folder, artifact->sparse_folders,
               after(rest, *folder) || (is_folder && (!*rest || path_below(*folder, rest)))) ||
           !artifact->sparse_folders.count;
}

static bool add_own_patterns(Arena *arena, Checkout *checkout, Artifact *artifact, const cJSON *source)
{
    size_t count = 0;
    EACH (file, *ignore_files(arena, checkout, artifact->root)) {
        const char *text =
            is_checked_out(artifact, *file, false) ? text_of_file(arena, *file, IGNORED_ERROR) : NULL;
        count += add_patterns(arena, artifact, path_folder(arena, *file), text ? text : "");
    }
    return count + add_patterns(arena, artifact, artifact->root, tree_text(source, "spec.ignore")) > 0;
}

const Artifact *artifact_open(Arena *arena, Checkout *checkout, const char *root, const char *kind,
                              const cJSON *source)
{
    Artifact wanted = {
        .root = root, .work_tree = checkout->work_tree, .is_from_git = equal(kind, "GitRepository")};
    EACH_CHILD (folder, tree_at(source, "spec.sparseCheckout"))
        PUSH_IN(arena, wanted.sparse_folders, path_clean(arena, tree_text(folder, "")));
    wanted.key =
        arena_format(arena, "%s %s %s\n%s", kind, root, words_join(arena, &wanted.sparse_folders, " "),
                     tree_text(source, "spec.ignore"));
    Artifact *artifact = map_get(&checkout->artifacts, wanted.key);
    if (artifact)
        return artifact;
    artifact = ARENA_NEW(arena, Artifact, 1);
    *artifact = wanted;
    map_put(&checkout->artifacts, wanted.key, artifact);
    add_patterns(arena, artifact, root, always_ignored);
    /* flux push artifact leaves these out before the source's own patterns are read. */
    if (equal(kind, "OCIRepository"))
        add_patterns(arena, artifact, root, ignored_by_default);
    artifact->has_own_patterns = add_own_patterns(arena, checkout, artifact, source);
    if (artifact->is_from_git && !artifact->has_own_patterns)
        add_patterns(arena, artifact, root, ignored_by_default);
    return artifact;
}

static bool matches(Arena *arena, const IgnorePattern *pattern, const char *path, bool is_folder)
{
    const char *rest = path_below(path, pattern->folder);
    /* Most patterns are one name or one ending, which most paths don't have. */
    const char *name = path_base(pattern->glob);
    name += strspn(name, "*");
    if (!rest || !*rest || (!strpbrk(name, "*?[\\") && !strstr(rest, name)))
        return false;
    return ((is_folder || !pattern->only_folders) && path_matches(pattern->glob, rest)) ||
           path_matches(path_join(arena, pattern->glob, "**"), rest);
}

/* The last pattern that fits decides, even below a folder that is ignored. */
static bool is_ignored(Arena *arena, const Artifact *artifact, const char *path, bool is_folder)
{
    for (size_t i = artifact->patterns.count; i-- > 0;)
        if (matches(arena, &artifact->patterns.items[i], path, is_folder))
            return !artifact->patterns.items[i].includes;
    return false;
}

static bool has_any_file(Arena *arena, const Artifact *artifact, const char *folder)
{
    Words names = folder_names(arena, folder);
    EACH (name, names) {
        const char *path = path_join(arena, folder, *name), *real = path_real(arena, path);
        bool is_folder = path_is_directory(path) && real && equal(real, path);
        if (!work_tree_leaves_out(artifact->work_tree, path) &&
            (!is_folder || has_any_file(arena, artifact, path)))
            return true;
    }
    return false;
}

bool artifact_lacks_empty_folder(const Artifact *artifact, const char *folder)
{
    Arena arena = {0};
    bool lacks = artifact && artifact->is_from_git && artifact->work_tree &&
                 !words_contain(&artifact->work_tree->submodules, folder) &&
                 !has_any_file(&arena, artifact, folder);
    arena_free(&arena);
    return lacks;
}

static const char *why_lacking(Arena *arena, const Artifact *artifact, const char *path)
{
    const char *real = path_real(arena, path);
    if (!real || !equal(real, path))
        return "is or lies behind a symbolic link, which Flux drops";
    bool is_folder = path_is_directory(path);
    if (!is_checked_out(artifact, path, is_folder))
        return "is left out by its source's sparseCheckout";
    if (!is_ignored(arena, artifact, path, is_folder))
        return NULL;
    /* A folder comes back with any file in it that a later pattern includes. */
    bool may_come_back = ANY(pattern, artifact->patterns, is_folder && pattern->includes);
    if (may_come_back && artifact_names(arena, artifact, path).count)
        return NULL;
    return artifact->has_own_patterns ? "is hidden from Flux by " IGNORE_FILE " or its source's ignore"
                                      : "is among the files that Flux leaves out by default";
}

const char *artifact_lacks(const Artifact *artifact, const char *path)
{
    if (!artifact)
        return NULL;
    Arena arena = {0};
    path = path_clean(&arena, path);
    const char *why = path_below(path, artifact->root) ? why_lacking(&arena, artifact, path) : NULL;
    arena_free(&arena);
    return why;
}

Words artifact_names(Arena *arena, const Artifact *artifact, const char *folder)
{
    Words names = folder_names(arena, folder), kept = {0};
    EACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        bool is_uncommitted =
            artifact &&
            (artifact->is_from_git ? work_tree_leaves_out : is_other_repository)(artifact->work_tree, path);
        if (!equal(*name, ".git") && !is_uncommitted && !artifact_lacks(artifact, path))
            PUSH_IN(arena, kept, *name);
    }
    return kept;
}
