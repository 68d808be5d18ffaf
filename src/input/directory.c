#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "remguard/input.h"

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

/* A directory that is being read, and those that it lies in. */
typedef struct Visit {
    const struct Visit *outer;
    struct stat status;
} Visit;

static bool leads_back(const Visit *visit)
{
    for (const Visit *outer = visit->outer; outer; outer = outer->outer)
        if (outer->status.st_dev == visit->status.st_dev && outer->status.st_ino == visit->status.st_ino)
            return true;
    return false;
}

static bool collect(Arena *arena, const char *path, const Visit *outer, Words *files, Error *error)
{
    Visit visit = {.outer = outer};
    /* What can't be examined is kept, so that reading it gives the error. */
    bool is_file = stat(path, &visit.status) != 0 || S_ISREG(visit.status.st_mode);
    if (is_file)
        PUSH_IN(arena, *files, path);
    if (is_file || !S_ISDIR(visit.status.st_mode) || leads_back(&visit))
        return true;
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    bool ok = true;
    const char *slash = ends_with(path, "/") ? "" : "/";
    for (int i = 0; i < count; i++) {
        ok = ok && collect(arena, arena_format(arena, "%s%s%s", path, slash, entries[i]->d_name), &visit,
                           files, error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

bool directory_files(Arena *arena, const char *directory, Words *files, Error *error)
{
    return collect(arena, directory, NULL, files, error);
}
