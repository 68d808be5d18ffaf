#include "remguard/programs/cache.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "remguard/base/encoding.h"
#include "remguard/input/manifest.h"
#include "remguard/programs/scratch.h"

#define RESULTS "results-1"
#define LONGEST_UNUSED (14 * DAY)

const char *cache_folder(Arena *arena, const char *part)
{
    const char *home = environment_or("HOME", NULL);
    const char *cache =
        environment_or("XDG_CACHE_HOME", home ? path_join(arena, home, ".cache") : scratch_root());
    return arena_format(arena, "%s/kubectl-remguard/%s", cache, part);
}

static Duration time_unused(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? clock_now() - status.st_mtime * SECOND : 0;
}

static void remove_unused(Arena *arena)
{
    const char *folder = cache_folder(arena, RESULTS);
    Words names = folder_names(arena, folder);
    EACH (name, names)
        if (time_unused(path_join(arena, folder, *name)) > LONGEST_UNUSED)
            unlink(path_join(arena, folder, *name));
}

void cache_plan_version(const JobRunner *runner, Map *versions, const char *program, Jobs *jobs)
{
    if (map_get(versions, program))
        return;
    PUSH_IN(runner->arena, *jobs, version_job(runner, program));
    map_put(versions, program, jobs->items[jobs->count - 1]);
    remove_unused(runner->arena);
}

const char *program_version(const JobRunner *runner, Map *versions, const char *program)
{
    Jobs jobs = {0};
    cache_plan_version(runner, versions, program, &jobs);
    jobs_run(runner, &jobs, 1, NULL);
    return ((const Job *)map_get(versions, program))->output;
}

const char *cache_key(const JobRunner *runner, Map *versions, const char *program, const char *inputs)
{
    const char *version = program_version(runner, versions, program);
    return version ? sha256_hex(runner->arena, arena_format(runner->arena, "%s\n%s", version, inputs)) : NULL;
}

bool cache_is_empty(Arena *arena)
{
    return !path_is_directory(cache_folder(arena, RESULTS));
}

static const char *checksum(Arena *arena, const char *key, const char *text)
{
    return sha256_hex(arena, arena_format(arena, "%s%s", key, sha256_hex(arena, text)));
}

const char *cache_read(Arena *arena, const char *key)
{
    const char *path = key ? path_join(arena, cache_folder(arena, RESULTS), key) : NULL;
    const char *entry = path && path_is_file(path) ? text_of_file(arena, path, IGNORED_ERROR) : NULL;
    const char *text = entry ? strchr(entry, '\n') : NULL;
    if (!text || !after(entry, checksum(arena, key, text + 1)))
        return NULL;
    if (time_unused(path) > DAY)
        utimes(path, NULL);
    return text + 1;
}

void cache_write(Arena *arena, const char *key, const char *text)
{
    const char *folder = cache_folder(arena, RESULTS);
    char *partial = arena_format(arena, "%s/partial-XXXXXX", folder);
    int descriptor = key && make_folders(arena, folder) ? mkstemp(partial) : -1;
    if (descriptor < 0)
        return;
    bool is_whole = dprintf(descriptor, "%s\n%s", checksum(arena, key, text), text) > 0;
    if (close(descriptor) != 0 || !is_whole || rename(partial, path_join(arena, folder, key)) != 0)
        unlink(partial);
}
