/* Which of the files that the run is to write it has also read, by whatever name. */
#include <sys/stat.h>

#include "remguard/input/input.h"

enum { MOST_GUARDED = 64 };

static struct {
    dev_t device;
    ino_t inode;
    bool was_read;
} guarded[MOST_GUARDED];
static size_t guarded_count;

const bool *file_guard(const char *path)
{
    struct stat status;
    if (guarded_count == MOST_GUARDED)
        die("there are too many reports");
    if (stat(path, &status) != 0)
        return NULL;
    guarded[guarded_count].device = status.st_dev;
    guarded[guarded_count].inode = status.st_ino;
    return &guarded[guarded_count++].was_read;
}

void file_note_read(const char *path)
{
    struct stat status;
    if (!guarded_count || stat(path, &status) != 0)
        return;
    for (size_t i = 0; i < guarded_count; i++)
        guarded[i].was_read |= guarded[i].device == status.st_dev && guarded[i].inode == status.st_ino;
}
