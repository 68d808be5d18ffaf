#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "remguard/input.h"
#include "remguard/map.h"

const char *path_name(const char *path)
{
    return equal(path, "-") ? STANDARD_INPUT_NAME : path;
}

bool path_is_directory(const char *path)
{
    struct stat status;
    return !equal(path, "-") && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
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

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

typedef struct {
    Arena *arena;
    FolderEntries entries;
    Map visited; /* each folder is read once, however many links lead to it */
} Walk;

static void add_entry(Walk *walk, const char *path, const char *obstacle, bool is_folder)
{
    PUSH_IN(walk->arena, walk->entries,
            (FolderEntry){path, obstacle ? arena_text(walk->arena, obstacle) : NULL, is_folder});
}

static void visit(Walk *walk, const char *path);

static void visit_folder(Walk *walk, const char *path, const struct stat *status)
{
    const char *identity =
        arena_format(walk->arena, "%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    if (map_get(&walk->visited, identity))
        return;
    map_put(&walk->visited, identity, walk);
    struct dirent **names = NULL;
    int count = access(path, X_OK) == 0 ? scandir(path, &names, is_visible, alphasort) : -1;
    if (count < 0)
        add_entry(walk, path, strerror(errno), true);
    for (int i = 0; i < count; i++) {
        visit(walk,
              arena_format(walk->arena, "%s%s%s", path, ends_with(path, "/") ? "" : "/", names[i]->d_name));
        free(names[i]);
    }
    free(names);
}

static void visit(Walk *walk, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        add_entry(walk, path, errno == ENOENT ? "a link that leads nowhere" : strerror(errno), false);
    else if (S_ISDIR(status.st_mode))
        visit_folder(walk, path, &status);
    else if (S_ISFIFO(status.st_mode))
        add_entry(walk, path, "a FIFO, which is read only if -f names it", false);
    else if (S_ISREG(status.st_mode))
        add_entry(walk, path, access(path, R_OK) == 0 ? NULL : strerror(errno), false);
}

FolderEntries folder_entries(Arena *arena, const char *folder)
{
    Walk walk = {.arena = arena};
    visit(&walk, folder);
    map_free(&walk.visited);
    return walk.entries;
}
