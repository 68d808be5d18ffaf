/* Lets lint build a repository with edits that are not written yet. */
#include <limits.h>
#include <stdlib.h>

#include "remguard/base/map.h"
#include "remguard/input/input.h"

static Map replacements;

void file_read_from(const char *real, const char *replacement)
{
    if (replacement)
        map_put(&replacements, real, (void *)replacement);
    else
        map_remove(&replacements, real);
    if (!replacements.count)
        map_free(&replacements);
}

const char *file_to_read(const char *path)
{
    char real[PATH_MAX];
    return replacements.count && realpath(path, real) ? or_else(map_get(&replacements, real), path) : path;
}
