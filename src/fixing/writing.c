/* Writes the edited files. All that can fail for lack of room or rights is done before the first is replaced.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

/* Both texts wait beside the file, so that going back takes only a rename. */
typedef struct {
    const EditedFile *file;
    const char *edited, *original;
} Replacement;
typedef LIST_OF(Replacement) Replacements;

static bool write_beside(Arena *arena, const char *real, const char *text, const char **written)
{
    struct stat status;
    char *temporary = arena_format(arena, "%s/.remguard-XXXXXX", path_folder(arena, real));
    int descriptor = stat(real, &status) == 0 ? mkstemp(temporary) : -1;
    if (descriptor < 0)
        return false;
    *written = temporary;
    /* Only root may give a file away. */
    bool ok = (fchown(descriptor, status.st_uid, status.st_gid) == 0 || errno == EPERM) &&
              fchmod(descriptor, status.st_mode & 07777) == 0 && dprintf(descriptor, "%s", text) >= 0 &&
              fsync(descriptor) == 0;
    return close(descriptor) == 0 && ok;
}

static bool fail_to_write(const EditedFile *file, Error *error)
{
    return FAIL(error, "cannot write %s: %s; no file was changed", file->name, strerror(errno));
}

static bool prepare(Arena *arena, Replacement *replacement, Error *error)
{
    const EditedFile *file = replacement->file;
    const char *now = bytes_of_file(arena, file->real);
    if (!now || !equal(now, file->original))
        return FAIL(error, "%s changed while lint ran, so nothing was written", file->name);
    return (write_beside(arena, file->real, file->text, &replacement->edited) &&
            write_beside(arena, file->real, file->original, &replacement->original)) ||
           fail_to_write(file, error);
}

static bool replace_all(Arena *arena, const Replacements *all, Error *error)
{
    size_t done = 0;
    while (done < all->count && rename(all->items[done].edited, all->items[done].file->real) == 0)
        done++;
    if (done == all->count)
        return true;
    fail_to_write(all->items[done].file, error);
    Words changed = {0};
    for (size_t i = 0; i < done; i++)
        if (rename(all->items[i].original, all->items[i].file->real) != 0)
            PUSH_IN(arena, changed, all->items[i].file->name);
    return changed.count && FAIL(error, "cannot write %s, nor take back the change of %s",
                                 all->items[done].file->name, words_prose(arena, &changed, changed.count));
}

bool fixing_write(const Fixing *fixing, Error *error)
{
    Arena *arena = fixing->arena;
    Replacements all = {0};
    EACH_POINTER (file, fixing->files)
        if (file->text != file->original)
            PUSH_IN(arena, all, (Replacement){.file = file});
    sigset_t every, before;
    sigfillset(&every);
    sigprocmask(SIG_BLOCK, &every, &before);
    bool ok = ALL(replacement, all, prepare(arena, replacement, error)) && replace_all(arena, &all, error);
    EACH (replacement, all) {
        if (replacement->edited)
            unlink(replacement->edited);
        if (replacement->original)
            unlink(replacement->original);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}
