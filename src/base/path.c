#include "remguard/base/path.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "remguard/base/map.h"

const char *path_name(const char *path)
{
    return equal(path, "-") ? STANDARD_INPUT_NAME : path;
}

bool path_is_directory(const char *path)
{
    struct stat status;
    return !equal(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

bool path_has_extension(const char *path, const char *extensions)
{
    return is_one_of(path_extension(path), extensions);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_slice(arena, path, GREATER((size_t)(slash - path), 1)) : ".";
}

const char *path_join(Arena *arena, const char *folder, const char *name)
{
    if (!*name || equal(name, "."))
        return folder;
    if (equal(folder, ".") && *name != '/')
        return name;
    return arena_format(arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

const char *path_clean(Arena *arena, const char *path)
{
    Words kept = {0};
    EACH_OF (name, words_split(arena, path, "/")) {
        if (equal(*name, ".."))
            kept.count -= kept.count > 0;
        else if (!equal(*name, "."))
            PUSH_IN(arena, kept, *name);
    }
    return arena_format(arena, "%s%s", *path == '/' ? "/" : "", words_join(arena, &kept, "/"));
}

/* realpath asks about each step of a path, and a repository has thousands of files in a few folders. */
static const char *real_folder(const char *folder)
{
    static Arena arena;
    static Map known;
    char real[PATH_MAX];
    char *found = map_get(&known, folder);
    if (!found && realpath(folder, real))
        map_put(&known, arena_text(&arena, folder), found = arena_text(&arena, real));
    return found;
}

const char *path_real(Arena *arena, const char *path)
{
    char real[PATH_MAX];
    struct stat status;
    const char *name = path_base(path);
    if (lstat(path, &status) != 0)
        return NULL;
    if (S_ISLNK(status.st_mode) || !name[strspn(name, ".")])
        return realpath(path, real) ? arena_text(arena, real) : NULL;
    const char *folder = real_folder(path_folder(arena, path));
    return folder ? arena_format(arena, "%s/%s", equal(folder, "/") ? "" : folder, name) : NULL;
}

const char *path_below(const char *path, const char *ancestor)
{
    const char *rest = after(path, ancestor);
    if (!rest || !*rest || ends_with(ancestor, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

const char *path_between(Arena *arena, const char *folder, const char *path)
{
    const char *way = ".";
    for (; !path_below(path, folder); folder = path_folder(arena, folder))
        way = path_join(arena, way, "..");
    return path_join(arena, way, path_below(path, folder));
}

bool path_matches(const char *pattern, const char *path)
{
    SCOPED_ARENA arena = {0};
    Words wanted = words_split(&arena, pattern, "/"), names = words_split(&arena, path, "/");
    /* Only the latest "**" need take more names, which keeps the time quadratic. */
    size_t part = 0, name = 0, after_stars = 0, taken = 0;
    while (name < names.count) {
        if (part < wanted.count && equal(wanted.items[part], "**")) {
            after_stars = ++part;
            taken = name;
        } else if (part < wanted.count && fnmatch(wanted.items[part], names.items[name], 0) == 0) {
            part++, name++;
        } else if (after_stars) {
            part = after_stars;
            name = ++taken;
        } else {
            break;
        }
    }
    return name == names.count && part == wanted.count;
}
