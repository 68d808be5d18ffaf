#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "remguard/base/map.h"
#include "remguard/input/input.h"

static bool list_names(Arena *arena, const char *folder, Words *names)
{
    struct dirent **entries = NULL;
    int count = access(folder, X_OK) == 0 ? scandir(folder, &entries, NULL, alphasort) : -1;
    for (int i = 0; i < count; i++) {
        if (!equal(entries[i]->d_name, ".") && !equal(entries[i]->d_name, ".."))
            PUSH_IN(arena, *names, arena_text(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return count >= 0;
}

Words folder_names(Arena *arena, const char *folder)
{
    Words names = {0};
    list_names(arena, folder, &names);
    return names;
}

typedef struct {
    Arena *arena;
    FileFilter skipped;
    bool with_hidden;
    FolderEntries entries;
    Map visited; /* each folder is read once, however many links lead to it */
    Words links; /* to folders; they wait, so that each folder is reached through as few links as it can be */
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
    if (!map_add(&walk->visited, identity))
        return;
    Words names = {0};
    if (!list_names(walk->arena, path, &names))
        add_entry(walk, path, strerror(errno), true);
    EACH (name, names) {
        const char *entry = arena_format(walk->arena, "%s%s%s", path, ends_with(path, "/") ? "" : "/", *name);
        if ((**name != '.' || walk->with_hidden) &&
            !(walk->skipped.holds && walk->skipped.holds(walk->skipped.context, entry)))
            visit(walk, entry);
    }
}

static void visit(Walk *walk, const char *path)
{
    struct stat status, own;
    if (stat(path, &status) != 0)
        add_entry(walk, path, errno == ENOENT ? "a link that leads nowhere" : strerror(errno), false);
    else if (S_ISDIR(status.st_mode) && lstat(path, &own) == 0 && S_ISLNK(own.st_mode))
        PUSH_IN(walk->arena, walk->links, path);
    else if (S_ISDIR(status.st_mode))
        visit_folder(walk, path, &status);
    else if (S_ISFIFO(status.st_mode))
        add_entry(walk, path, "a FIFO, which is read only if -f names it", false);
    else if (S_ISREG(status.st_mode))
        add_entry(walk, path, access(path, R_OK) == 0 ? NULL : strerror(errno), false);
}

FolderEntries folder_entries(Arena *arena, const char *folder)
{
    return folder_entries_but(arena, folder, (FileFilter){0}, false);
}

FolderEntries folder_entries_but(Arena *arena, const char *folder, FileFilter skipped, bool with_hidden)
{
    Walk walk = {.arena = arena, .skipped = skipped, .with_hidden = with_hidden};
    visit(&walk, folder);
    for (size_t i = 0; i < walk.links.count; i++) {
        struct stat status;
        if (stat(walk.links.items[i], &status) == 0)
            visit_folder(&walk, walk.links.items[i], &status);
        else
            add_entry(&walk, walk.links.items[i], strerror(errno), true);
    }
    map_free(&walk.visited);
    return walk.entries;
}
