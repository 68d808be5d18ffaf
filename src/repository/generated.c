/* What Flux applies from a folder that has no kustomization file. */
#include <sys/stat.h>

#include "staging.h"

/* What source-controller leaves out of every artifact, as far as it is YAML, and our own settings. */
static const char always_ignored[] =
    ".git\n.github\n.circleci\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n"
    "cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n"
    ".sops.yaml\n.flux.yaml\n.remguard.yaml";

typedef struct {
    const char *folder, *patterns;
} IgnoreFile;

typedef struct {
    Arena *arena;
    const char *top;
    SourceFolder source;
    LIST_OF(IgnoreFile) ignore_files; /* from the source's root down to the present folder */
    cJSON *resources;
} Scan;

/* As in .gitignore: the last pattern that fits the file or a folder above it decides. */
static bool is_ignored_by(Arena *arena, IgnoreFile file, const char *path, bool ignored)
{
    const char *rest = path_below(path, file.folder);
    Words patterns = words_split(arena, rest ? file.patterns : "", "\r\n");
    EACH (line, patterns) {
        const char *pattern = *line + (**line == '!'), *slash = strchr(pattern, '/');
        const char *anchored = slash && slash[1] ? pattern : path_join(arena, "**", pattern);
        if (**line != '#' &&
            (path_matches(anchored, rest) || path_matches(path_join(arena, anchored, "**"), rest)))
            ignored = **line != '!';
    }
    return ignored;
}

static bool is_ignored(const Scan *scan, const char *path)
{
    Arena arena = {0};
    bool ignored = is_ignored_by(&arena, (IgnoreFile){scan->source.path, always_ignored}, path, false);
    EACH (file, scan->ignore_files)
        ignored = is_ignored_by(&arena, *file, path, ignored);
    ignored = is_ignored_by(&arena, (IgnoreFile){scan->source.path, scan->source.ignore}, path, ignored);
    arena_free(&arena);
    return ignored;
}

static void read_ignore_file(Scan *scan, const char *folder)
{
    Error ignored;
    const char *path = path_join(scan->arena, folder, ".sourceignore");
    const char *patterns = path_is_file(path) ? text_of_file(scan->arena, path, &ignored) : NULL;
    if (patterns)
        PUSH_IN(scan->arena, scan->ignore_files, (IgnoreFile){folder, patterns});
}

static void scan_folder(Scan *scan, const char *folder)
{
    Arena *arena = scan->arena;
    size_t inherited = scan->ignore_files.count;
    read_ignore_file(scan, folder);
    Words names = folder_names(arena, folder);
    EACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        struct stat status;
        bool is_folder = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
        const char *file = is_folder ? kustomization_file(arena, path) : path;
        if (!file && !equal(*name, ".git"))
            scan_folder(scan, path);
        else if (file && (is_folder || path_has_extension(path, "yaml yml")) && !is_ignored(scan, file))
            cJSON_AddItemToArray(scan->resources, cJSON_CreateString(arena_format(
                                                      arena, "./%s", path_below(path, scan->top))));
    }
    scan->ignore_files.count = inherited;
}

static void read_ignore_files_above(Scan *scan, const char *folder)
{
    if (equal(folder, scan->source.path) || !path_below(folder, scan->source.path))
        return;
    read_ignore_files_above(scan, path_folder(scan->arena, folder));
    read_ignore_file(scan, path_folder(scan->arena, folder));
}

cJSON *generated_resources(Arena *arena, const char *folder, SourceFolder source)
{
    Scan scan = {.arena = arena, .top = folder, .source = source, .resources = cJSON_CreateArray()};
    read_ignore_files_above(&scan, folder);
    scan_folder(&scan, folder);
    return scan.resources;
}
