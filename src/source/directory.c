#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "remguard/source.h"

const char *path_name(const char *path)
{
    return equal(path, "-") ? STANDARD_INPUT_NAME : path;
}

bool path_is_directory(const char *path)
{
    struct stat status;
    return !equal(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_has_extension(const char *path, const char *extensions)
{
    const char *dot = strrchr(path, '.');
    return dot && is_one_of(dot + 1, extensions);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool add_entry(Arena *arena, const char *path, Words *files, Error *error)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return directory_files(arena, path, files, error);
    /* What can't be examined is kept, so that reading it gives the error. */
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode))
        PUSH_IN(arena, *files, path);
    return true;
}

bool directory_files(Arena *arena, const char *directory, Words *files, Error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, is_visible, alphasort);
    if (count < 0)
        return FAIL(error, "cannot read %s: %s", directory, strerror(errno));
    bool ok = true;
    const char *slash = ends_with(directory, "/") ? "" : "/";
    for (int i = 0; i < count; i++) {
        ok = ok && add_entry(arena, arena_format(arena, "%s%s%s", directory, slash, entries[i]->d_name),
                             files, error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}
